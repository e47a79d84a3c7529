//! The grammar of `find`, whose arguments are an expression and not options.

use crate::path;
use crate::word::{Form, Word};

/// The most paths that stand for what a search finds.
const MAX_FOUND: usize = 32;

/// One `find` command.
#[derive(Default)]
pub struct Find<'a> {
    /// Where it starts. With none, it starts in the current folder.
    pub roots: &'a [Word],
    /// The commands after `-exec` and its kin.
    pub commands: Vec<&'a [Word]>,
    /// Files whose dates it compares.
    pub references: Vec<&'a Word>,
    /// Files that it writes its results to.
    pub outputs: Vec<&'a Word>,
    pub deletes: bool,
    /// True if it has a word that is not known to only select and print.
    pub unknown: bool,
    names: Vec<&'a str>,
    /// True if a test other than the type and the depth selects among the entries.
    narrowed: bool,
    only_folders: bool,
}

impl<'a> Find<'a> {
    pub fn read(args: &'a [Word]) -> Self {
        let flags = args
            .iter()
            .take_while(|word| matches!(word.text.as_str(), "-H" | "-L" | "-P" | "-E"))
            .count();
        let (flags, args) = args.split_at(flags);
        let roots = args
            .iter()
            .take_while(|word| !word.text.starts_with(['-', '(', '!']))
            .count();
        let (roots, mut rest) = args.split_at(roots);
        let mut find = Self {
            roots,
            unknown: flags.iter().any(|flag| flag.text == "-L"),
            ..Self::default()
        };
        let (mut negated, mut group) = (false, false);
        while let Some((word, after)) = rest.split_first() {
            let value = after.first();
            let mut takes = 1;
            group = word.text == "(" || group && word.text != ")";
            match word.text.as_str() {
                "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                    let pruned = matches!(after, [_, prune, or, ..] if prune.text == "-prune" && matches!(or.text.as_str(), "-o" | "-or" | ")"));
                    if !negated && !pruned {
                        find.names
                            .extend(value.map(|value| path::name(&value.text)));
                        find.narrowed = true;
                    }
                }
                "-type" => {
                    let kind = value.map_or("", |kind| kind.text.as_str());
                    find.narrowed |= !matches!(kind, "f" | "d");
                    find.only_folders = kind == "d";
                }
                "-maxdepth" | "-mindepth" | "-printf" => {}
                "-regex" | "-iregex" | "-regextype" | "-size" | "-mtime" | "-mmin" | "-atime"
                | "-amin" | "-ctime" | "-cmin" | "-newermt" | "-perm" | "-user" | "-group"
                | "-uid" | "-gid" | "-links" | "-inum" | "-lname" | "-xtype" => {
                    find.narrowed = true
                }
                "-newer" | "-anewer" | "-cnewer" | "-samefile" => {
                    find.references.extend(value);
                    find.narrowed = true;
                }
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                    find.outputs.extend(value);
                    find.unknown = true;
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let length = after
                        .iter()
                        .take_while(|word| !matches!(word.text.as_str(), ";" | "+"))
                        .count();
                    find.commands.extend(after.get(..length));
                    find.unknown = true;
                    takes = length + 1;
                }
                other => {
                    takes = 0;
                    match other {
                        "-empty" | "-executable" | "-readable" | "-writable" | "-nouser"
                        | "-nogroup" => find.narrowed = true,
                        "-print" | "-print0" | "-ls" | "-prune" | "-quit" | "-depth" | "-xdev"
                        | "-mount" | "-true" | "-false" | "-daystart" | "-o" | "-or" | "-a"
                        | "-and" | "-not" | "!" | "(" | ")" => {}
                        "-delete" => (find.deletes, find.unknown) = (true, true),
                        _ => (find.narrowed, find.unknown) = (true, true),
                    }
                }
            }
            negated = matches!(word.text.as_str(), "-not" | "!") || negated && group;
            rest = after.get(takes..).unwrap_or_default();
        }
        find
    }

    /// Patterns that stand for what it finds. `**` at the end is everything below a folder, and `{}` is
    /// some of it.
    pub fn found(&self) -> Vec<Word> {
        let here = [Word::literal(".")];
        let roots = if self.roots.is_empty() {
            &here
        } else {
            self.roots
        };
        let endings = match self.names.as_slice() {
            // `-delete` takes a folder only if it is empty.
            [] if self.narrowed || self.deletes && self.only_folders => vec!["**/{}".into()],
            [] | ["*"] => vec!["**".into()],
            names => names
                .iter()
                .take(MAX_FOUND)
                .map(|name| path::join("**", name))
                .collect::<Vec<String>>(),
        };
        let paths = roots
            .iter()
            .flat_map(|root| endings.iter().map(|ending| path::join(&root.text, ending)));
        paths
            .take(MAX_FOUND)
            .map(|text| Word {
                text,
                form: Form::Dynamic,
                variables: Vec::new(),
            })
            .collect()
    }
}
