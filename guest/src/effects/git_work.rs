//! What a git command that its record calls harmless would do in its repository, which only the host can
//! tell: the secrets that it would show or stage, the files that it would change and the hooks that it would run.

use super::access::{AccessKind, PathAccess, SearchScope};
use super::analyzer::Analyzer;
use super::reach::{self, Exposure};
use super::resolve::ResolvedPath;
use super::secrets;
use crate::operation::Facts;
use crate::path;
use crate::programs::{Arguments, quoted};
use crate::records::{PathReader, Tier};
use crate::shell::{Command, Folder};
use crate::word::{Form, Word};
use sayso::wire::{GitChanges, GitConfig, GitMove, Kind};

/// Hooks that any change to the index or to a ref can run.
const COMMON_HOOKS: &str = "* reference-transaction post-index-change pre-auto-gc";
const COMMIT_HOOKS: &str = "pre-commit prepare-commit-msg commit-msg post-commit";
const CHECKOUT_HOOKS: &str = "post-checkout";

/// Whether git would run a file of this name during local work. `core.hooksPath` can name any folder.
pub fn is_hook(name: &str) -> bool {
    let lists = [COMMON_HOOKS, COMMIT_HOOKS, CHECKOUT_HOOKS];
    let mut hooks = lists.into_iter().flat_map(|list| list.split(' '));
    hooks.any(|hook| hook.eq_ignore_ascii_case(name))
}

/// What the earlier git commands of a line have done, which the host's answers will not show.
#[derive(Default)]
pub struct GitHistory {
    /// The branch that was checked out.
    pub branch: Option<String>,
    /// True once a ref or the index may have changed.
    has_written: bool,
    /// True once any file of the work tree may have.
    pub has_changed_files: bool,
    /// True once a secret may no longer be ignored.
    pub has_unhidden: bool,
    /// True once a hook may have been written, or a folder of them moved into place.
    pub may_have_new_hook: bool,
}

/// A git command that changes its repository.
#[derive(Default)]
pub struct GitWork {
    /// Its own hooks.
    hooks: &'static str,
    /// The files and folders that it stages. `None` stands for the whole work tree.
    stages: Vec<Option<PathAccess>>,
    commits: bool,
    moves: Option<GitMove>,
    /// The remote that it contacts, or `""` for the usual one.
    remote: Option<String>,
    /// True if an earlier command of the line may have changed what it would do.
    is_unforeseeable: bool,
}

fn pathspec(folder: &Folder, word: &Word) -> PathAccess {
    // Git reads wildcards itself, and they cross folders.
    let form = if path::is_pattern(&word.text) {
        Form::Glob
    } else {
        word.form
    };
    let form = if word.text.starts_with(':') || word.text.contains('\\') {
        Form::Dynamic
    } else {
        form
    };
    PathAccess::new(folder, &word.text, form, AccessKind::Look)
}

fn checkout(args: &Arguments) -> Option<GitMove> {
    let creates = args.has("-b -c --create");
    let name = args.operand(0).filter(|name| *name != "HEAD")?;
    // To `checkout`, a name that is no local branch may be a file to overwrite.
    let guess = !creates
        && args
            .operands
            .first()
            .is_some_and(|verb| verb.text == "switch");
    Some(GitMove::Checkout {
        name: name.into(),
        guess,
    })
}

impl GitWork {
    pub fn of(command: &Command, history: &mut GitHistory) -> Option<Self> {
        let (args, folder) = (&command.parsed, command.working_folder());
        let operands = args.own_operands();
        let mut work = Self::default();
        match args.innermost().record.reader? {
            PathReader::GitAdd if operands.is_empty() => work.stages.push(None),
            PathReader::GitAdd => {
                work.stages = operands
                    .iter()
                    .map(|word| Some(pathspec(&folder, word)))
                    .collect()
            }
            PathReader::GitCommit => (work.hooks, work.commits) = (COMMIT_HOOKS, true),
            PathReader::GitFetch => work.remote = Some(args.operand(0).unwrap_or_default().into()),
            PathReader::GitRef
                if operands.is_empty() || args.has("-l --list --merged --no-merged") =>
            {
                return None;
            }
            PathReader::GitRef => {}
            PathReader::GitStash => {
                work.moves = Some(GitMove::Stash {
                    untracked: args.has("-u --include-untracked"),
                })
            }
            PathReader::GitUnstash => work.moves = Some(GitMove::Unstash),
            PathReader::GitSwitch => (work.hooks, work.moves) = (CHECKOUT_HOOKS, checkout(args)),
            PathReader::GitWorktree => {
                (work.hooks, history.has_changed_files) = (CHECKOUT_HOOKS, true)
            }
            _ => return None,
        }
        let takes_files = !work.stages.is_empty() || work.moves.is_some();
        work.is_unforeseeable = history.may_have_new_hook
            || takes_files && history.has_unhidden
            || work.moves.is_some() && history.has_written;
        history.has_written = true;
        history.has_changed_files |= work.moves.is_some();
        history.has_unhidden |= work.moves.is_some();
        Some(work)
    }

    /// `Safe`, `Check` if it would run a hook, or else why it is neither.
    pub fn tier(&self, analyzer: &mut Analyzer) -> Result<Tier, String> {
        // Asked about at once, so that it shows if redaction has changed one of them.
        for staged in self.stages.iter().flatten() {
            analyzer.resolve(staged);
        }
        let root = analyzer.runs_in.first().map(|holder| holder.root.clone());
        let root = root.filter(|root| analyzer.in_workspace(root).is_some());
        let root = root.ok_or("its repository is not known to be the workspace's")?;
        if self.is_unforeseeable {
            return Err("an earlier command of the line may change what it does".into());
        }
        let setup = analyzer.observer.ask(&GitConfig { root: root.clone() });
        let setup = setup.ok_or("the repository's hooks could not be read")?;
        if let Some(remote) = &self.remote
            && !setup
                .remotes
                .iter()
                .any(|known| known == remote || remote.is_empty())
        {
            return Err(format!(
                "{} is not one of the repository's remotes",
                quoted(remote)
            ));
        }
        // All are tried before any may fail, so that their questions share a round.
        let staged = self
            .stages
            .iter()
            .map(|staged| analyzer.check_staging(&root, staged.as_ref()));
        Vec::from_iter(staged)
            .into_iter()
            .collect::<Result<(), _>>()?;
        if self.commits
            && analyzer
                .secrets_in(&root, SearchScope::Uncommitted)
                .is_none_or(|found| !found.is_empty())
        {
            return Err("it may commit a secret".into());
        }
        if let Some(by) = self.moves.clone() {
            let paths = analyzer.observer.ask(&GitChanges {
                root: root.clone(),
                by,
            });
            analyzer.check_changes(
                &root,
                &paths.ok_or("the files that it would change are not known to be in git")?,
            )?;
        }
        let mut hooks = COMMON_HOOKS.split(' ').chain(self.hooks.split(' '));
        let runs_hook = hooks.any(|hook| setup.hooks.iter().any(|installed| installed == hook));
        Ok(if runs_hook { Tier::Check } else { Tier::Safe })
    }
}

/// A git command that prints the contents of files.
pub struct GitShowing {
    /// Its operands, each of which may be a revision, and whether it follows `--`.
    operands: Vec<(PathAccess, bool)>,
    is_diff: bool,
    /// True if a word may select more than the paths among `operands`, as `:/api` and `HEAD:api` do.
    is_widened: bool,
}

impl GitShowing {
    pub fn of(command: &Command) -> Option<Self> {
        let (args, folder) = (&command.parsed, command.working_folder());
        let reader = args.innermost().record.reader?;
        let first = args.innermost().start;
        let operands = args
            .own_operands()
            .iter()
            .zip(first..)
            .filter(|(word, _)| !word.text.contains(':') && word.text != "HEAD");
        let operands: Vec<_> = operands
            .map(|(word, at)| {
                (
                    pathspec(&folder, word),
                    args.separator.is_some_and(|before| at >= before),
                )
            })
            .collect();
        // `git show HEAD:README.md` prints only the file that it names.
        // To `diff` such a word may be a folder, and in braces a colon is part of a commit's name.
        let names_files = reader == PathReader::GitShow
            && !args.own_operands().is_empty()
            && args.own_operands().iter().all(|word| {
                word.text.contains(':') && !word.text.starts_with(':') && !word.text.contains('{')
            });
        let widens = |word: &Word| {
            let is_left_out = word.text.starts_with(":!") || word.text.starts_with(":^");
            // Before `--`, a folder's name stands for the branch of that name.
            let is_revision = args.separator == Some(args.operands.len());
            word.text.contains(':') && !is_left_out || is_revision && word.text != "HEAD"
        };
        let is_widened = args.own_operands().iter().any(widens);
        (super::git::prints_contents(reader, args) && !names_files).then_some(Self {
            operands,
            is_diff: reader == PathReader::GitDiff,
            is_widened,
        })
    }

    /// Adds the searches that it amounts to.
    pub fn survey(&self, text: &str, facts: &Facts, analyzer: &mut Analyzer) {
        let root = analyzer.runs_in.first().map(|holder| holder.root.clone());
        let (mut paths, mut has_revision, mut leaves_root) =
            (Vec::new(), self.is_widened, root.is_none());
        for (operand, is_path) in &self.operands {
            let resolved = analyzer.resolve(operand);
            if *is_path || resolved.kind != Some(Kind::Missing) {
                leaves_root |= resolved
                    .real
                    .zip(root.as_ref())
                    .is_some_and(|(real, root)| path::below(&real, root).is_none());
                paths.push((operand, resolved.kind));
            } else {
                has_revision = true;
            }
        }
        let scope = match self.is_diff {
            // Outside a repository, or with a path outside it, `git diff A B` prints every file in two folders.
            true if leaves_root => SearchScope::All,
            true if !has_revision => SearchScope::Uncommitted,
            _ => SearchScope::Tracked,
        };
        let is_narrowed = !self.is_widened
            && !paths.is_empty()
            && paths
                .iter()
                .all(|(operand, _)| operand.form == Form::Literal);
        let whole = root.filter(|_| !is_narrowed).map(|root| {
            PathAccess::new(&Folder::at(&root), &root, Form::Literal, AccessKind::Look)
        });
        // A file is an operation of its own already.
        let folders = paths.into_iter().filter(|(_, kind)| {
            scope == SearchScope::All || is_narrowed && *kind != Some(Kind::File)
        });
        for access in folders.map(|(operand, _)| operand).chain(&whole) {
            analyzer.access(
                &PathAccess {
                    usage: AccessKind::Search(scope),
                    ..access.clone()
                },
                text,
                facts,
            );
        }
    }
}

impl Analyzer<'_> {
    /// The secrets that a search of `folder` meets, or `None` if they are not known.
    fn secrets_in(&self, folder: &str, scope: SearchScope) -> Option<Vec<String>> {
        let search = PathAccess::new(
            &Folder::at(folder),
            folder,
            Form::Literal,
            AccessKind::Search(scope),
        );
        let reach = self.reach(&search, folder, "", &[]);
        let mut paths = reach.paths?;
        paths.retain(|path| {
            reach.exposure != Exposure::Nothing && secrets::of(path, &self.places.home).is_some()
        });
        Some(paths)
    }

    fn check_staging(&mut self, root: &str, staged: Option<&PathAccess>) -> Result<(), String> {
        let mut folder = root.to_owned();
        if let Some(access) = staged {
            let resolved = self.resolve(access);
            let real = resolved
                .real
                .as_deref()
                .filter(|real| path::below(real, root).is_some());
            let real = real.ok_or_else(|| {
                format!(
                    "{} is not known to be in the repository",
                    quoted(&access.path)
                )
            })?;
            if resolved
                .spellings()
                .any(|text| secrets::of(text, &self.places.home).is_some())
            {
                return Err(format!(
                    "it would stage {}, which may be a secret",
                    quoted(&access.path)
                ));
            }
            folder = match resolved.kind {
                _ if resolved.is_pattern => reach::split(real).0.into(),
                Some(Kind::File | Kind::Missing) => return Ok(()),
                _ => real.into(),
            };
        }
        let secrets = |scope| {
            self.secrets_in(&folder, scope)
                .ok_or("the files that it would stage are not known")
        };
        let (visible, changed) = (
            secrets(SearchScope::Hidden),
            secrets(SearchScope::Uncommitted),
        );
        let mut staged = visible?;
        if !staged.is_empty() {
            let tracked = secrets(SearchScope::Tracked)?;
            staged.retain(|secret| !tracked.contains(secret));
        }
        match staged.iter().chain(&changed?).next() {
            Some(secret) => Err(format!(
                "it would stage {}, which may be a secret",
                quoted(secret)
            )),
            None => Ok(()),
        }
    }

    fn check_changes(&self, root: &str, paths: &[String]) -> Result<(), String> {
        let usages = [AccessKind::Overwrite, AccessKind::Remove];
        let restrictions: Vec<_> = usages
            .into_iter()
            .flat_map(|usage| self.restrictions(usage, self.runs_in.iter()))
            .collect();
        for relative in paths {
            let file = ResolvedPath::of_real(path::join(root, relative), self.runs_in.clone());
            let is_guarded = self.is_protected(&file, AccessKind::Overwrite) != Some(false)
                || is_hook(path::name(relative))
                || self.tampers(&file, AccessKind::Overwrite)
                || secrets::of(&file.written, &self.places.home).is_some()
                || restrictions
                    .iter()
                    .any(|restriction| restriction.covers(&file.written));
            if is_guarded {
                return Err(format!(
                    "it would change {}, which is protected or secret",
                    quoted(relative)
                ));
            }
        }
        Ok(())
    }
}
