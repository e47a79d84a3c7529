//! Git: which of its commands only read, which paths they show, and where a push goes.

use super::access::{AccessKind, PathAccess, PathAccesses, SearchScope};
use super::analyzer::Analyzer;
use super::programs;
use super::secrets;
use crate::options::{Args, Syntax};
use crate::path;
use crate::shell::{Command, Folder};
use crate::word::{Form, Word};
use sayso::wire::GitBranches;

const GLOBAL: Syntax = Syntax::new(
    "-C= -P --no-pager --no-optional-locks --version -c= --git-dir= --work-tree= --namespace=",
)
.options_first();

/// The options that `log`, `show`, `diff` and their kin share. None writes a file or runs a program.
const HISTORY: Syntax = Syntax::new(
    "-# -n= --oneline --stat=? -p --name-only --name-status --cached --staged --graph --all --decorate=? --format=? --pretty=? \
     -s -u -w -b -i -E -F -z -r -m -R -M=? -C=? -U=? -S= -G= --patch --no-patch --numstat --shortstat --summary --raw --check \
     --quiet --exit-code --unified=? --color=? --no-color --color-words=? --word-diff=? --diff-filter= --ignore-all-space \
     --ignore-space-change --no-renames --find-renames=? --no-ext-diff --no-textconv --merge-base --no-commit-id --max-count= \
     --skip= --since= --until= --after= --before= --author= --committer= --grep= --date= --abbrev=? --abbrev-commit \
     --no-decorate --no-merges --merges --first-parent --follow --reverse --left-right --cherry-pick --count --branches=? \
     --tags=? --remotes=? --topo-order --date-order --full-history --ancestry-path --not --parents \
     -P -W --function-context --compact-summary --dirstat=? --minimal --patience --histogram --ignore-blank-lines \
     --no-prefix --relative-date --regexp-ignore-case --pickaxe-regex --all-match --no-walk --simplify-by-decoration",
);

/// Settings that hold no secret.
const PLAIN_SETTINGS: &str = "user.name user.email remote.origin.url init.defaultBranch core.autocrlf core.hooksPath pull.rebase";

/// Git's global options, and the folder after them.
fn global<'a>(words: &'a [Word], folder: &Folder) -> (Args<'a>, Folder) {
    let args = GLOBAL.read(words);
    let moves = args.options.iter().filter(|option| option.name == "C");
    let folder = moves.fold(folder.clone(), |folder, option| {
        folder.enter(option.value.unwrap_or("."), option.word.form)
    });
    (args, folder)
}

/// Adds the paths that a git command shows or changes. True if it only reads the repository.
pub fn read<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    let (global, folder) = global(words, &accesses.folder);
    accesses.folder = folder;
    let Some((subcommand, words)) = global.rest.split_first() else {
        return global.unknown.is_none() && global.has("--version");
    };
    let reads = subcommand_reads(&subcommand.text, words, accesses);
    if reads {
        accesses.here(AccessKind::Repository);
    }
    reads && global.unknown.is_none() && !global.has("-c --git-dir --work-tree --namespace")
}

fn subcommand_reads<'a>(
    subcommand: &str,
    words: &'a [Word],
    accesses: &mut PathAccesses<'a>,
) -> bool {
    let known = |options| Some(Syntax::new(options).read(words)).filter(is_plain);
    let lists = |args: Args| args.operands.is_empty() || args.has("-l --list");
    let verb = words.first().map(|word| word.text.as_str());
    let after_verb = words.get(1..).unwrap_or_default();
    match subcommand {
        "log" | "rev-list" => history(words, false, accesses),
        "show" | "diff-tree" => history(words, true, accesses),
        "diff" => {
            let reads = history(words, true, accesses);
            compares_folders(&HISTORY.read(words), accesses);
            reads
        }
        "stash" => matches!(verb, Some("list" | "show")) && history(after_verb, false, accesses),
        "reflog" => verb.is_none_or(|verb| verb == "show" || verb.starts_with('-') && verb != "--") && history(words, false, accesses)
            && !words.iter().any(|word| matches!(word.text.as_str(), "expire" | "delete" | "drop" | "write")),
        "blame" | "cat-file" => {
            let args = Syntax::new("-L= -e -l -p -s -t -w --date= --porcelain --line-porcelain").read(words);
            shows(&args, accesses) && is_plain(&args) }
        "grep" => grep(words, accesses),
        "status" => known("-s -b -u=? -z --show-stash --short --branch --porcelain=? --untracked-files=? --ignored=? --long").is_some(),
        "branch" => known(
            "-a -r -v -l --all --remotes --verbose --list --show-current --contains= --merged --no-merged --points-at= --sort= \
             --format= --no-color",
        )
        .is_some_and(|args| args.has("--merged --no-merged") && args.operands.len() == 1 || lists(args)),
        "tag" => known("-l -n=? --list --contains= --points-at= --sort= --format=").is_some_and(lists),
        "remote" => known("-v --verbose").is_some_and(|args| matches!(args.operand(0), None | Some("get-url"))),
        "worktree" => known("--porcelain").is_some_and(|args| args.operand(0) == Some("list")),
        "rev-parse" => known(
            "-q --abbrev-ref=? --short=? --verify --quiet --show-toplevel --show-prefix --git-dir --git-common-dir \
             --is-inside-work-tree --symbolic-full-name",
        )
        .is_some(),
        "ls-files" => known("-c -d -m -o -s -z --cached --deleted --modified --others --stage --exclude-standard --error-unmatch").is_some(),
        "ls-tree" => known("-d -l -r -t --name-only --full-tree").is_some(),
        "describe" => known("--all --always --tags --long --dirty=? --abbrev=? --exact-match --match=").is_some(),
        "shortlog" => known("-s -n -e --all --no-merges --summary --numbered --since=").is_some(),
        "merge-base" => known("--all --is-ancestor --fork-point").is_some(),
        "show-ref" => known("--heads --tags --verify").is_some(),
        "for-each-ref" => known("--format= --sort= --count=").is_some(),
        "count-objects" => known("-v -H").is_some(),
"name-rev" | "show-branch" | "cherry" | "version" => known("-v --name-only").is_some(),
"symbolic-ref" => known("-q --short").is_some_and(|args| args.operands.len() == 1),
"submodule" => verb == Some("status") && after_verb.is_empty(),
"check-ignore" => known("-q -v").is_some(),
        "config" => {
            accesses.values(&Syntax::new("-f= --file=").read(words).options, "-f --file", AccessKind::Mention);
            known("--get --local --global").is_some_and(|args| {
                matches!(args.operands.as_slice(), [key] if PLAIN_SETTINGS.split(' ').any(|plain| plain == key.text))
            })
        }
        "clone" => {
            let args = Syntax::new("-b= --branch= --depth= -o= -c= --filter=").read(words);
            accesses.words(args.operands.get(1).copied(), AccessKind::Fill);
            false
        }
        "add" => {
            let args = Syntax::new("").read(words);
            // Only by force does git take a secret that the project ignores. `:!name` leaves a name out.
            if args.has("-f --force") && !args.has("-n --dry-run") {
                let taken = args.operands.iter().copied().filter(|word| !word.text.starts_with(':'));
                accesses.words(taken, AccessKind::Mention);
            }
            false
        }
        "rm" | "mv" => {
            let args = Syntax::new("").read(words);
            if !args.has("--cached -n --dry-run") {
                accesses.words(args.operands.iter().copied(), AccessKind::Remove);
            }
            false
        }
        _ => false,
    }
}

/// Whether every option is known, and no other word could be taken for one. Some subcommands sort their
/// arguments, or drop the `--`, before they hand them to another.
fn is_plain(args: &Args) -> bool {
    let values = args
        .options
        .iter()
        .filter_map(|option| option.value.filter(|value| *value == option.word.text));
    let mut others = values.chain(args.operands.iter().map(|word| word.text.as_str()));
    // A format or a sort key can have git check signatures, which runs gpg.
    let verifies = args.values("--format --pretty --sort").any(|format| {
        ["%G", "%+G", "%-G", "% G", "signature"]
            .iter()
            .any(|field| format.contains(field))
    });
    args.unknown.is_none() && !verifies && !others.any(|text| text.starts_with('-'))
}

fn grep<'a>(words: &'a [Word], accesses: &mut PathAccesses<'a>) -> bool {
    const GREP: Syntax = Syntax::new(
        "-n -i -l -c -w -v -E -F -P -I -h -o -q -e= -A= -B= -C= --line-number --ignore-case --name-only --count --cached",
    );
    // It reads hidden files if they are tracked, and any of them may be.
    const SEARCH: AccessKind = AccessKind::Search(SearchScope::Hidden);
    let args = GREP.read(words);
    programs::search(&args, SEARCH, &[], accesses);
    let named = programs::searched(&args);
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
    args.unknown.is_none() && named.iter().all(|word| is_known(&word.text))
}

fn history<'a>(words: &'a [Word], shows_contents: bool, accesses: &mut PathAccesses<'a>) -> bool {
    let args = HISTORY.read(words);
    accesses.values(&args.options, "--output", AccessKind::Overwrite);
    let shows_contents =
        shows_contents || args.has("-p -u --patch -U --unified --word-diff --color-words");
    (!shows_contents || shows(&args, accesses)) && is_plain(&args)
}

/// Outside a repository, or with a path outside it, `git diff A B` prints every file in two folders.
fn compares_folders(args: &Args, accesses: &mut PathAccesses) {
    let is_pair =
        args.operands.len() > 1 || args.operands.iter().any(|word| word.form == Form::Glob);
    if is_pair && !args.has("--cached --staged --stat --name-only --name-status")
        || is_pair && args.has("-p -u --patch -U --unified --word-diff --color-words --check")
    {
        for word in args.operands.iter().take(2) {
            accesses.text(&word.text, word.form, AccessKind::Search(SearchScope::All));
        }
    }
}

/// Adds the operands whose contents are shown: paths, and revisions such as `HEAD:path`. False if one is a
/// pattern of git's own that could select a secret.
fn shows<'a>(args: &Args<'a>, accesses: &mut PathAccesses<'a>) -> bool {
    let mut plain = true;
    for word in args.operands.iter().copied() {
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
    if command.program != "git" {
        return None;
    }
    let (global, folder) = global(&command.args, &command.folder);
    let (subcommand, words) = global.rest.split_first()?;
    if matches!(subcommand.text.as_str(), "checkout" | "switch") {
        let args = Syntax::new("-b= -B= -c= -C= --create=").read(words);
        // `git checkout file` changes no branch, so a name that is not new leaves the old one possible.
        if let Some(new) = args.value("-b -B -c -C --create") {
            *checked_out = Some(new.into());
        } else if let (Some(name), None, 1) = (args.operand(0), args.separator, args.operands.len())
        {
            *checked_out =
                Some(name.into()).filter(|_| subcommand.text == "switch" || !name.contains('.'));
        }
    }
    if subcommand.text != "push" {
        return None;
    }
    let args = Syntax::new(
        "-o= --push-option= --repo= --receive-pack= --exec= --dry-run --mirror --all --tags",
    )
    .abbreviated()
    .read(words);
    if args.has("-n --dry-run -h --help") {
        return None;
    }
    let refspecs = args.operands.get(1..).unwrap_or_default();
    let target = |refspec: &&Word| {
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
    let dynamic =
        args.operands.iter().any(|word| word.form != Form::Literal) || global.has("-c --git-dir");
    Some(Push {
        folder,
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
