//! Git's readers: which paths its commands show, and where a push goes.

use super::access::{AccessKind, PathAccess, PathAccesses, SearchScope};
use super::analyzer::Analyzer;
use super::{readers, secrets};
use crate::path;
use crate::programs::{Arguments, Opt};
use crate::records::PathReader;
use crate::shell::{Command, Folder};
use crate::word::{Form, Word};
use sayso::wire::GitBranches;

/// Adds the repository that a harmless command works in. False if one of its words could be taken for an
/// option: some subcommands sort their arguments, or drop the `--`, before they hand them to another.
pub fn is_plain(args: &Arguments, accesses: &mut PathAccesses) -> bool {
    accesses.here(AccessKind::Repository);
    let is_grep = args.innermost().record.reader == Some(PathReader::GitGrep);
    let values = args
        .own_options()
        .filter(|option| option.is_separate() && !option.is("-m --message -F --file"));
    let mut others = values
        .filter_map(|option| option.value.as_ref())
        .chain(args.own_operands());
    // A format or a sort key can have git check signatures, which runs gpg.
    let verifies = args.texts("--format --pretty --sort").any(|format| {
        ["%G", "%+G", "%-G", "% G", "signature"]
            .iter()
            .any(|field| format.contains(field))
    });
    !verifies && (is_grep || !others.any(|word| word.text.starts_with('-')))
}

pub fn grep<'a>(args: &'a Arguments, accesses: &mut PathAccesses<'a>) -> bool {
    const SEARCH: AccessKind = AccessKind::Search(SearchScope::Tracked);
    readers::search(args, SEARCH, |_| {}, accesses);
    let named = readers::searched(args);
    // A word before `--` may be a revision, and git's wildcards cross folders.
    let is_narrowed = args.separator.is_some_and(|before| {
        (1..=named.len()).contains(&args.operands.len().saturating_sub(before))
    });
    if !named.is_empty() && (!is_narrowed || named.iter().any(|word| path::is_pattern(&word.text)))
    {
        let names = named.iter().map(|word| path::name(&word.text).to_owned());
        let by_ending = is_narrowed && names.clone().all(|name| name.starts_with("*."));
        let only = if by_ending {
            names.collect()
        } else {
            Vec::new()
        };
        accesses.list.push(PathAccess {
            only,
            ..PathAccess::new(&accesses.folder, ".", Form::Literal, SEARCH)
        });
    }
    // A pattern can also lead out of the current folder.
    let is_known = |text: &str| {
        !(could_name_secret(text)
            || text.contains(':')
            || path::is_pattern(text) && (text.starts_with('/') || text.contains("..")))
    };
    named.iter().all(|word| is_known(&word.text))
}

pub fn add<'a>(args: &'a Arguments, accesses: &mut PathAccesses<'a>) {
    // Only by force does git take a secret that the project ignores. `:!name` leaves a name out.
    let is_forced = args.has("-f --force") && !args.has("-n --dry-run");
    let named = args
        .own_operands()
        .iter()
        .filter(|word| !word.text.starts_with(':'));
    let usage = if is_forced {
        AccessKind::Mention
    } else {
        AccessKind::Look
    };
    accesses.words(
        named.filter(|word| is_forced || word.form == Form::Glob),
        usage,
    );
}

/// Whether `log`, `show`, `diff` or one of their kin prints what is in files.
pub fn prints_contents(reader: PathReader, args: &Arguments) -> bool {
    let asks = args
        .has("-p -u --patch -U --unified --word-diff --color-words --check -W --function-context");
    let only_names =
        args.has("--stat --numstat --shortstat --name-only --name-status --quiet --no-patch");
    // To `blame`, `-s` only leaves out the author.
    let is_silent = args.has("-s")
        && args
            .operands
            .first()
            .is_some_and(|verb| verb.text != "blame");
    match reader {
        PathReader::GitLog => asks,
        PathReader::GitDiff | PathReader::GitShow => asks || !(only_names || is_silent),
        _ => false,
    }
}

pub fn history<'a>(
    reader: PathReader,
    args: &'a Arguments,
    accesses: &mut PathAccesses<'a>,
) -> bool {
    (reader == PathReader::GitLog && !prints_contents(reader, args)) || shows(args, accesses)
}

/// Adds the operands whose contents are shown: paths, and revisions such as `HEAD:path`. False if one is a
/// pattern of git's own that could select a secret.
fn shows<'a>(args: &'a Arguments, accesses: &mut PathAccesses<'a>) -> bool {
    let mut plain = true;
    for word in args.own_operands() {
        plain &= !could_name_secret(&word.text);
        match word.text.rsplit_once(':') {
            Some((_, excluded)) if excluded.starts_with(['!', '^']) => {}
            Some((start, file)) => {
                plain &= !file.starts_with('(') && !start.contains('/')
                    || !start.starts_with(['/', '.']) && !start.is_empty();
                accesses.text(file, word.form, AccessKind::Revision);
                accesses.text(&word.text, word.form, AccessKind::Revision);
            }
            None => accesses.words([word], AccessKind::Revision),
        }
    }
    plain
}

fn could_name_secret(pathspec: &str) -> bool {
    let name = path::name(pathspec);
    name.contains('\\')
        || path::is_pattern(name)
            && secrets::names().any(|secret| path::could_match(name, &secret.replace('*', "local")))
}

/// A `git push`, as far as its words tell where it goes.
pub struct Push {
    folder: Folder,
    /// The branches that it names, with `None` for the one that is checked out.
    branches: Vec<Option<String>>,
    /// True if it pushes every branch.
    everything: bool,
    /// True if a branch is known only when it runs.
    dynamic: bool,
}

/// The push that `command` is, if it is one. `checked_out` follows the line's changes of branch.
pub fn push(command: &Command, checked_out: &mut Option<String>) -> Option<Push> {
    let args = &command.parsed;
    let reader = args.innermost().record.reader?;
    if reader == PathReader::GitSwitch {
        let creates = args
            .own_options()
            .filter(|option| option.is("-b -B -c -C --create --force-create"));
        // `git checkout file` changes no branch, so a name that is not new leaves the old one possible.
        if let Some(new) = creates.last().and_then(Opt::text) {
            *checked_out = Some(new.into());
        } else if let ([name], None) = (args.own_operands(), args.separator) {
            let is_branch =
                args.operands.iter().any(|word| word.text == "switch") || !name.text.contains('.');
            *checked_out = is_branch.then(|| name.text.clone());
        }
    }
    if reader != PathReader::GitPush {
        return None;
    }
    if args.has("-n --dry-run -h --help") {
        return None;
    }
    let refspecs = args.own_operands().get(1..).unwrap_or_default();
    let target = |refspec: &Word| {
        let name = refspec
            .text
            .rsplit(':')
            .next()
            .unwrap_or("")
            .trim_start_matches('+');
        let name = name.strip_prefix("refs/").unwrap_or(name);
        let name = name.strip_prefix("heads/").unwrap_or(name);
        // `$(git branch --show-current)` and `$(git rev-parse --abbrev-ref HEAD)` are spellings of HEAD.
        let asks_git = refspec.form == Form::Dynamic
            && name.contains("git ")
            && (name.contains("--show-current") || name.contains(" HEAD"));
        if asks_git || matches!(name, "HEAD" | "@") {
            checked_out.clone()
        } else {
            Some(name.to_owned())
        }
    };
    let mut branches: Vec<_> = refspecs.iter().map(target).collect();
    if refspecs.is_empty() && !args.has("--tags") {
        branches.push(checked_out.clone());
    }
    let everything = args.has("--all --branches --mirror")
        || branches
            .iter()
            .flatten()
            .any(|name| matches!(name.as_str(), "" | "*"));
    let dynamic = args.operands.iter().any(|word| word.form != Form::Literal)
        || args.has("-c --config-env --git-dir");
    Some(Push {
        folder: command.working_folder(),
        branches,
        everything,
        dynamic,
    })
}

impl Push {
    /// Whether it pushes to a protected branch, or `None` if that cannot be told.
    pub fn reaches_default(&self, analyzer: &Analyzer) -> Option<bool> {
        let known = if self.folder.path.starts_with('/') {
            analyzer.observer.ask(&GitBranches {
                path: self.folder.path.to_string(),
            })
        } else {
            None
        };
        let known = known.as_ref();
        let is_default = |name: &String| {
            matches!(name.as_str(), "main" | "master")
                || known.is_some_and(|known| known.defaults.contains(name))
        };
        let current = known.and_then(|known| known.current.as_ref());
        let is_protected = |name: &String| {
            analyzer.protects_branch(&self.folder.path, Some(name), is_default(name))
        };
        if (self.everything && analyzer.protects_branch(&self.folder.path, None, true))
            || self
                .branches
                .iter()
                .any(|branch| branch.as_ref().or(current).is_some_and(is_protected))
        {
            return Some(true);
        }
        (known.is_some() && self.folder.certain && !self.dynamic).then_some(false)
    }
}
