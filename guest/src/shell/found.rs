//! The files that a plain `find` hands to another command, by `-exec` or through `xargs`.
//!
//! They stand in that command as one glob for each root. Its text has a NUL, which no real word has, so that
//! whatever does not know of it takes it for a path that cannot be resolved.

use crate::path;
use crate::word::{Form, Word};

const MARK: &str = "/\0";
const MAX_ROOTS: usize = 8;

/// What a search finds below one root.
#[derive(Clone, Debug)]
pub struct FoundFiles {
    pub root: String,
    /// Each has a name that matches one of these, if there are any.
    pub names: Vec<String>,
    /// True if the names are split at blanks and quotes on their way.
    pub is_split: bool,
}

/// What a `find` does with its results.
pub enum FindAction<'a> {
    Prints { with_nul: bool },
    Runs(&'a [Word]),
}

impl FoundFiles {
    pub fn to_word(&self) -> Word {
        let split = if self.is_split { "split" } else { "" };
        let names = self.names.iter().map(String::as_str);
        let parts: Vec<&str> = std::iter::once(split).chain(names).collect();
        Word {
            form: Form::Glob,
            ..Word::literal([&self.root, MARK, &parts.join("\0")].concat())
        }
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let (root, rest) = text.split_once(MARK)?;
        let mut parts = rest.split('\0');
        Some(Self {
            root: root.into(),
            is_split: !parts.next()?.is_empty(),
            names: parts.map(String::from).collect(),
        })
    }
}

/// Reads a `find` whose tests all apply, and come before its one action.
pub fn plain_find(args: &[Word]) -> Option<(Vec<FoundFiles>, FindAction<'_>)> {
    let texts: Vec<&str> = args.iter().map(|word| word.text.as_str()).collect();
    let is_root = |text: &&&str| {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./@".contains(&byte);
        !text.is_empty() && !text.starts_with(['-', '@']) && text.bytes().all(is_plain)
    };
    let (roots, mut rest) = texts.split_at(texts.iter().take_while(is_root).count());
    if roots.is_empty()
        || roots.len() > MAX_ROOTS
        || args.iter().any(|word| word.form != Form::Literal)
    {
        return None;
    }
    let mut names = Vec::new();
    let action = loop {
        rest = match rest {
            [] | ["-print"] => break FindAction::Prints { with_nul: false },
            ["-print0"] => break FindAction::Prints { with_nul: true },
            ["-exec", command @ .., ";" | "+"]
                if !command.iter().any(|word| matches!(*word, ";" | "+")) =>
            {
                break FindAction::Runs(args.get(args.len() - 1 - command.len()..args.len() - 1)?);
            }
            ["-name" | "-iname", name, after @ ..] => {
                names = vec![*name];
                after
            }
            ["(", group @ ..] => {
                let (group, after) = group.split_at(group.iter().position(|word| *word == ")")?);
                let name = |test: &[_]| match *test {
                    ["-name" | "-iname", name] => Some(name),
                    _ => None,
                };
                names = group
                    .split(|word| *word == "-o")
                    .map(name)
                    .collect::<Option<_>>()?;
                after.get(1..)?
            }
            ["-not" | "!", "-name" | "-iname" | "-path", _, after @ ..]
            | [
                "-type" | "-maxdepth" | "-mindepth" | "-path" | "-mtime" | "-mmin" | "-size",
                _,
                after @ ..,
            ] => after,
            _ => return None,
        };
    };
    let found = roots.iter().map(|root| {
        // A root is tested like any other entry.
        let selects_all =
            |name: &&str| name.contains('\\') || path::could_match(name, path::name(root));
        let names = if names.iter().any(selects_all) {
            &[]
        } else {
            names.as_slice()
        };
        FoundFiles {
            root: (*root).into(),
            names: names.iter().map(|name| (*name).into()).collect(),
            is_split: matches!(action, FindAction::Prints { with_nul: false }),
        }
    });
    Some((found.collect(), action))
}

/// `command` with `found` in place of its one `{}`.
pub fn fill(command: &[Word], found: &[Word]) -> Option<Vec<Word>> {
    let at = command
        .iter()
        .position(|word| word.text == "{}")
        .filter(|at| *at > 0)?;
    let (before, after) = (command.get(..at)?, command.get(at + 1..)?);
    let is_plain = before
        .iter()
        .chain(after)
        .all(|word| !word.text.contains("{}"));
    is_plain.then(|| [before, found, after].concat())
}

/// The command that `xargs` with these arguments makes of `found`.
pub fn through_xargs(args: &[Word], found: &[Word]) -> Option<Vec<Word>> {
    let is_split = FoundFiles::from_text(&found.first()?.text)?.is_split;
    let texts: Vec<&str> = args.iter().map(|word| word.text.as_str()).collect();
    let (mut rest, mut with_nul, mut replaces) = (texts.as_slice(), false, false);
    loop {
        rest = match rest {
            ["-0" | "--null", after @ ..] => {
                with_nul = true;
                after
            }
            ["-I{}", after @ ..] | ["-I", "{}", after @ ..] => {
                replaces = true;
                after
            }
            // After `-I`, GNU's version lets a count undo it.
            ["-n1", after @ ..] | ["-n", "1", after @ ..] if !replaces => after,
            ["-r" | "--no-run-if-empty", after @ ..] => after,
            [program, ..] if !program.starts_with('-') && with_nul != is_split => break,
            _ => return None,
        };
    }
    let command = args.get(args.len() - rest.len()..)?;
    if args.iter().any(|word| word.form != Form::Literal) {
        None
    } else if replaces {
        fill(command, found)
    } else {
        Some([command, found].concat())
    }
}
