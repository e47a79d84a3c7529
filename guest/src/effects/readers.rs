//! The readers for harmless programs whose words are a language of their own. Each adds the paths that a
//! command uses, and is false if the command may do more.

use super::access::{AccessKind, PathAccess, PathAccesses, SearchScope};
use super::scripts;
use crate::path;
use crate::programs::Arguments;
use crate::shell::find::Find;
use crate::word::{Form, Word};

pub fn echo<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    accesses.words(
        words.iter().filter(|word| word.form == Form::Glob),
        AccessKind::Look,
    );
    true
}

pub fn printf(words: &[Word]) -> bool {
    let mut texts = words
        .iter()
        .map(|word| word.text.as_str())
        .skip_while(|text| *text == "--");
    texts
        .next()
        .is_some_and(|format| scripts::printf_is_plain(format, texts))
}

pub fn cd<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let [target] = words else { return false };
    accesses.text(&target.text, target.form, AccessKind::Enter);
    // The shell drops `..` from the text first, and the system does not.
    if let Some(access) = accesses
        .list
        .last()
        .filter(|_| target.text.contains(".."))
        .cloned()
    {
        accesses.text(&path::normal(&access.path), access.form, AccessKind::Enter);
    }
    !target.text.starts_with(['-', '+'])
}

pub fn test<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let mut words = words;
    while let [first, rest @ ..] = words
        && first.text == "!"
    {
        words = rest;
    }
    if let [rest @ .., last] = words
        && last.text == "]"
    {
        words = rest;
    }
    let is_number = |word: &Word| word.text.bytes().all(|byte| byte.is_ascii_digit());
    match words {
        [test, operand] => match test.text.as_str() {
            "-e" | "-f" | "-d" | "-s" | "-r" | "-w" | "-x" | "-L" | "-h" => {
                accesses.text(&operand.text, operand.form, AccessKind::Look);
                true
            }
            other => matches!(other, "-n" | "-z"),
        },
        [left, test, right] => match test.text.as_str() {
            "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" => is_number(left) && is_number(right),
            other => matches!(other, "=" | "==" | "!="),
        },
        _ => false,
    }
}

/// The operands of a search that are not its pattern: all of them if an option gave that.
pub fn searched(args: &Arguments) -> &[Word] {
    let pattern = usize::from(!args.has("-e --regexp -f --file --files"));
    args.own_operands().get(pattern..).unwrap_or_default()
}

/// Adds the paths that a search reads.
pub fn search<'a>(
    args: &'a Arguments,
    usage: AccessKind,
    narrow: impl Fn(&mut PathAccess),
    accesses: &mut PathAccesses<'a>,
) {
    let paths = searched(args);
    let start = accesses.list.len();
    accesses.words(paths, usage);
    if paths.is_empty() && usage != AccessKind::Read {
        accesses.here(usage);
    }
    accesses.list.iter_mut().skip(start).for_each(narrow);
}

pub fn grep<'a>(args: &'a Arguments, is_fed: bool, accesses: &mut PathAccesses<'a>) -> bool {
    // `grep` may be ugrep. That reads a folder operand without `-r`, and searches the current folder if it
    // has no input, or is given a filter or a depth such as `-3`.
    let recurses = args.has("-r --recursive -# --include --exclude --exclude-dir");
    let usage = if args.has("-R") {
        AccessKind::Search(SearchScope::Linked)
    } else if !recurses && !searched(args).is_empty() {
        AccessKind::Search(SearchScope::Shallow)
    } else if !recurses && is_fed {
        AccessKind::Read
    } else {
        AccessKind::Search(SearchScope::All)
    };
    let narrow = |access: &mut PathAccess| {
        for option in &args.options {
            let Some(pattern) = option.text() else {
                continue;
            };
            let is_plain_name = !pattern.contains(['/', '\\', '{', '!', '^']);
            match &*option.name {
                // After an `--exclude`, names that match no pattern at all are read too.
                "include" if !args.has("--exclude") => access.only.push(widen(pattern)),
                "include" => access.except.retain(|name| name.ends_with('/')),
                "exclude" if is_plain_name => access.except.push(pattern.into()),
                "exclude-dir" if is_plain_name => access.except.push(format!("{pattern}/")),
                _ => {}
            }
        }
    };
    search(args, usage, narrow, accesses);
    true
}

/// A pattern for names that matches whatever the tool's own pattern does.
fn widen(pattern: &str) -> String {
    if pattern.contains(['\\', '{']) || pattern.is_empty() {
        "*".into()
    } else {
        path::name(pattern).into()
    }
}

pub fn ripgrep<'a>(args: &'a Arguments, is_fed: bool, accesses: &mut PathAccesses<'a>) -> bool {
    /// File types that match only source code.
    const CODE: &str = "rust py python js ts typescript go java kotlin c cpp csharp ruby php swift md markdown html css sql";
    let other_type = args
        .texts("-t --type")
        .any(|name| !CODE.split(' ').any(|code| code == name));
    let usage = if args.has("--files") {
        AccessKind::Look
    } else if is_fed
        && !args.has("-f --file")
        && args.operands.len() == usize::from(!args.has("-e --regexp"))
    {
        AccessKind::Read
    } else if args.has("-u --no-ignore --no-ignore-vcs") {
        AccessKind::Search(SearchScope::All)
    } else if other_type || args.has("-. --hidden") {
        AccessKind::Search(SearchScope::Hidden)
    } else {
        AccessKind::Search(SearchScope::Visible)
    };
    let narrow = |access: &mut PathAccess| {
        // ripgrep applies `--iglob` after every `--glob`.
        let any_case = args.texts("--iglob").filter(|glob| !glob.starts_with('!'));
        access.filter_by_globs(args.texts("-g --glob").chain(any_case));
        if other_type {
            access.only.clear();
        }
    };
    search(args, usage, narrow, accesses);
    // ripgrep drops the `=` in `-f=file`.
    !args.options.iter().any(|option| {
        option.name.len() == 1 && option.text().is_some_and(|value| value.starts_with('='))
    })
}

pub fn find<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let find = Find::read(words);
    accesses.words(find.roots, AccessKind::Look);
    if find.roots.is_empty() {
        accesses.here(AccessKind::Look);
    }
    for (words, usage) in [
        (&find.references, AccessKind::Look),
        (&find.outputs, AccessKind::Overwrite),
    ] {
        for word in words {
            accesses.text(&word.text, word.form, usage);
        }
    }
    if find.deletes {
        for found in find.found() {
            accesses.text(&found.text, found.form, AccessKind::RemoveTree);
        }
    }
    !find.unknown
}

pub fn sed<'a>(args: &'a Arguments, accesses: &mut PathAccesses<'a>) -> bool {
    let edits = args.has("-i --in-place");
    // BSD's sed takes the word after `-i` as the backup's ending.
    let is_bsd = edits && args.operand(0) == Some("");
    let mut operands = args.operands.iter().skip(usize::from(is_bsd));
    let mut scripts: Vec<&str> = args.texts("-e --expression").collect();
    if !args.has("-e --expression -f --file") {
        scripts.extend(operands.next().map(|word| word.text.as_str()));
    }
    // That also makes the first file its script, in which `w` writes a file.
    let could_write = |word: &Word| {
        word.text
            .split(|c: char| !c.is_ascii_alphabetic())
            .any(|part| matches!(part, "w" | "gw" | "pw"))
    };
    let misread = edits
        && (operands.clone().next().is_some_and(could_write) || is_bsd && args.has("-n --quiet"));
    accesses.words(
        operands,
        if edits {
            AccessKind::Edit
        } else {
            AccessKind::Read
        },
    );
    !misread && scripts.into_iter().all(scripts::sed_is_plain)
}
