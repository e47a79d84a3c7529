//! Finds the files that a loss puts at stake, and what git knows of each.
//!
//! Folders are listed level by level, so that a limit cuts off the deepest files and the component is asked
//! about many folders at once. No link is followed.

use super::{Classify, glob};
use crate::git::{FileState, IgnoreRules, Index};
use crate::wire::{FileClass, Loss, LossScope, Omission};
use crate::workspace::Repository;
use anyhow::{Result, ensure};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The most entries that one scan lists.
const MAX_LISTED: usize = 500_000;
/// The most that it takes.
const MAX_FOUND: usize = 100_000;
/// The most entries of ignored folders that are listed for unsaved work. A data set has no end.
const MAX_IGNORED: usize = 20_000;
/// A name that only a rule for everything in a folder ignores.
const ANY_NAME: &str = "any name";

/// The order in which files are copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Unsaved,
    Staged,
    Ignored,
    Committed,
}

/// A file, link or folder to copy.
pub struct Found {
    pub path: PathBuf,
    pub metadata: Metadata,
    pub priority: Priority,
    work_tree: Option<usize>,
}

/// What one loss came to.
#[derive(Default)]
pub struct Findings {
    pub found: Vec<Found>,
    /// Folders and files that are at stake, and could not be looked into.
    pub gaps: Vec<(PathBuf, Omission)>,
    pub remade: bool,
    pub partial: bool,
}

struct ScannedRepository {
    repository: Repository,
    index: OnceCell<(Index, bool)>,
    ignore_rules: IgnoreRules,
}

impl ScannedRepository {
    /// With an index that cannot be read, nothing counts as being in git.
    fn index(&self) -> &Index {
        &self.read_index().0
    }

    /// The index, and whether it could be read.
    fn read_index(&self) -> &(Index, bool) {
        self.index.get_or_init(|| {
            Index::read(&self.repository).map_or_else(|_| Default::default(), |it| (it, true))
        })
    }

    /// Expects a path in the work tree. `Path::strip_prefix` would be much of a scan's time.
    fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        let start = self.repository.root.as_os_str().len();
        let rest = path.as_os_str().as_bytes().get(start..).unwrap_or_default();
        Path::new(OsStr::from_bytes(rest.strip_prefix(b"/").unwrap_or(rest)))
    }
}

/// Which entries a scan takes.
struct Selection {
    scope: LossScope,
    replaces: bool,
    /// What a path must end in, if it is not enough to lie below an operand.
    ending: Option<glob::Ending>,
}

/// An entry that has been seen, with what it inherits from the folders above it.
struct Visit {
    path: PathBuf,
    metadata: Metadata,
    within: Within,
}

#[derive(Clone, Copy, Default)]
struct Within {
    work_tree: Option<usize>,
    /// False while a pattern has matched neither the entry nor a folder above it.
    selected: bool,
    remade: bool,
}

pub struct Scanner<'a, 'c> {
    classify: &'a mut Classify<'c>,
    /// The workspace. Nothing above it makes its files ignored or remade.
    root: &'a Path,
    deadline: Instant,
    work_trees: Vec<ScannedRepository>,
    /// For each folder that an operand lies in.
    parents: HashMap<PathBuf, Within>,
    listed: usize,
    listed_ignored: usize,
    taken: usize,
}

impl<'a, 'c> Scanner<'a, 'c> {
    pub fn new(classify: &'a mut Classify<'c>, root: &'a Path, deadline: Instant) -> Self {
        Self {
            classify,
            root,
            deadline,
            work_trees: Vec::new(),
            parents: HashMap::new(),
            listed: 0,
            listed_ignored: 0,
            taken: 0,
        }
    }

    pub fn scan(&mut self, loss: &Loss) -> Result<Findings> {
        match glob::expand(loss) {
            Some(glob::Expansion { paths, ending }) => self.scan_all(
                paths,
                &Selection {
                    scope: loss.scope,
                    replaces: loss.replaces,
                    ending,
                },
            ),
            None => Ok(Findings {
                partial: true,
                ..Findings::default()
            }),
        }
    }

    /// As [`scan`](Self::scan), for a path that need not be text. Nothing counts as committed in an entry.
    pub fn scan_path(&mut self, path: &Path, scope: LossScope) -> Result<Findings> {
        self.scan_all(
            vec![path.into()],
            &Selection {
                scope,
                replaces: true,
                ending: None,
            },
        )
    }

    /// What the workspace holds that is not remade. It does not count against this scanner's limits.
    pub fn workspace_files(&mut self) -> Result<Vec<Found>> {
        let mut scanner = Scanner::new(self.classify, self.root, self.deadline);
        Ok(scanner.scan_path(self.root, LossScope::Tree)?.found)
    }

    pub fn classify(&mut self, paths: &[String]) -> Result<Vec<FileClass>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let classes = (self.classify)(paths)?;
        ensure!(
            classes.len() == paths.len(),
            "the policy module did not classify every file"
        );
        Ok(classes)
    }

    fn scan_all(&mut self, paths: Vec<PathBuf>, selection: &Selection) -> Result<Findings> {
        let mut findings = Findings::default();
        let mut level = Vec::new();
        for path in paths {
            let Some(metadata) = look(&path, fs::symlink_metadata(&path), &mut findings) else {
                continue;
            };
            let mut within = match path.parent().filter(|_| path != self.root) {
                Some(parent) => self.within(parent)?,
                None => Within::default(),
            };
            within.selected = selection.ending.is_none();
            level.push(Visit {
                path,
                metadata,
                within,
            });
        }
        while !level.is_empty() {
            let classes = self.classes(&level)?;
            let mut next = Vec::new();
            for (visit, class) in level.into_iter().zip(classes) {
                if visit.metadata.is_dir() {
                    self.folder(visit, class, selection, &mut next, &mut findings);
                } else {
                    self.file(visit, selection, &mut findings);
                }
            }
            level = next;
        }
        Ok(findings)
    }

    /// Whether git has the present contents of a file that was found.
    pub fn is_in_git(&self, found: &Found) -> bool {
        self.state(found.work_tree, &found.path, &found.metadata)
            .is_in_git()
    }

    /// Whether a file of this class is remade, and so needs no copy.
    pub fn is_remade(&mut self, found: &Found, class: FileClass) -> bool {
        self.remakes(found.work_tree, &found.path, &found.path, class)
            && self.state(found.work_tree, &found.path, &found.metadata) == FileState::Untracked
    }

    /// Whether the entry at `path` is remade. `sample` is the file itself, or any file in the folder.
    fn remakes(
        &mut self,
        work_tree: Option<usize>,
        path: &Path,
        sample: &Path,
        class: FileClass,
    ) -> bool {
        match class {
            FileClass::Work | FileClass::Protected | FileClass::Secret | FileClass::Denied => false,
            FileClass::Cache if work_tree.is_none() => true,
            FileClass::Cache | FileClass::Output => {
                // A rule such as `data/` or `data/*` says nothing about who made `data/vendor`.
                let neighbour = path.with_file_name(ANY_NAME);
                self.is_ignored(work_tree, sample, false)
                    && !self.is_ignored(work_tree, &neighbour, false)
                    && !self.is_ignored(work_tree, &neighbour, path != sample)
            }
        }
    }

    /// `build/*` ignores what is in a folder as well as `build/` does.
    fn remakes_folder(&mut self, work_tree: Option<usize>, path: &Path, class: FileClass) -> bool {
        class != FileClass::Work && self.remakes(work_tree, path, &path.join(ANY_NAME), class)
    }

    fn is_ignored(&mut self, work_tree: Option<usize>, path: &Path, is_folder: bool) -> bool {
        let tree = work_tree.and_then(|at| self.work_trees.get_mut(at));
        tree.is_some_and(|tree| {
            let relative = tree.relative(path);
            tree.ignore_rules.ignores(relative, is_folder)
        })
    }

    fn tree(&self, at: Option<usize>) -> Option<&ScannedRepository> {
        self.work_trees.get(at?)
    }

    fn state(&self, work_tree: Option<usize>, path: &Path, metadata: &Metadata) -> FileState {
        self.tree(work_tree).map_or(FileState::Untracked, |tree| {
            tree.index().state(tree.relative(path), metadata)
        })
    }

    /// Whether `above` lies outside the workspace that holds `folder`.
    fn is_above_root(&self, folder: &Path, above: &Path) -> bool {
        folder.starts_with(self.root) && !above.starts_with(self.root)
    }

    fn work_tree_holding(&mut self, folder: &Path) -> Option<usize> {
        let repository = Repository::holding(folder)
            .filter(|repository| !self.is_above_root(folder, &repository.root))?;
        let mut known = self.work_trees.iter();
        let known = known.position(|tree| tree.repository.root == repository.root);
        known.or_else(|| {
            self.work_trees.push(ScannedRepository {
                ignore_rules: IgnoreRules::of(&repository),
                index: OnceCell::new(),
                repository,
            });
            Some(self.work_trees.len() - 1)
        })
    }

    /// What the entries of `folder` inherit.
    fn within(&mut self, folder: &Path) -> Result<Within> {
        if let Some(known) = self.parents.get(folder) {
            return Ok(*known);
        }
        let work_tree = self.work_tree_holding(folder);
        let root = self
            .tree(work_tree)
            .map(|tree| tree.repository.root.clone());
        let above = folder.ancestors();
        let above: Vec<_> = above
            .take_while(|above| Some(*above) != root.as_deref() && *above != self.root)
            .collect();
        let names: Vec<_> = above.iter().map(|folder| folder_name(folder)).collect();
        let mut classes = above.iter().zip(self.classify(&names)?);
        let within = Within {
            work_tree,
            selected: true,
            remade: classes.any(|(folder, class)| self.remakes_folder(work_tree, folder, class)),
        };
        self.parents.insert(folder.into(), within);
        Ok(within)
    }

    /// The class of each folder. Files are asked about later, and only if they are to be read.
    fn classes(&mut self, level: &[Visit]) -> Result<Vec<FileClass>> {
        let folders = level.iter().filter(|visit| visit.metadata.is_dir());
        let names: Vec<_> = folders.map(|visit| folder_name(&visit.path)).collect();
        let mut classes = self.classify(&names)?.into_iter();
        let class = |visit: &Visit| visit.metadata.is_dir().then(|| classes.next()).flatten();
        let classes = level.iter().map(class);
        Ok(classes.map(|c| c.unwrap_or(FileClass::Work)).collect())
    }

    fn file(&mut self, visit: Visit, selection: &Selection, findings: &mut Findings) {
        let Visit {
            path,
            metadata,
            within,
        } = &visit;
        // A pipe, a socket or a device has no contents to lose.
        if !within.selected || !(metadata.is_file() || metadata.is_symlink()) {
            return;
        }
        // An edit is common, and should not wait for a large index.
        if selection.replaces && selection.scope == LossScope::Entry && !within.remade {
            return self.take(visit, Priority::Unsaved, findings);
        }
        let state = self.state(within.work_tree, path, metadata);
        let priority = match state {
            FileState::Untracked if within.remade => return findings.remade = true,
            FileState::Untracked if self.is_ignored(within.work_tree, path, false) => {
                Priority::Ignored
            }
            FileState::Untracked | FileState::Changed => Priority::Unsaved,
            FileState::Staged => Priority::Staged,
            FileState::Committed => Priority::Committed,
        };
        // Without the index, any file may be a tracked one that has changed.
        let may_be_tracked = (self.tree(within.work_tree)).is_some_and(|tree| !tree.read_index().1);
        if is_in_scope(selection.scope, priority, state != FileState::Untracked)
            || (may_be_tracked && is_in_scope(selection.scope, priority, true))
        {
            self.take(visit, priority, findings);
        }
    }

    fn folder(
        &mut self,
        mut visit: Visit,
        class: FileClass,
        selection: &Selection,
        next: &mut Vec<Visit>,
        findings: &mut Findings,
    ) {
        let (path, within) = (&visit.path, &mut visit.within);
        let pattern = selection.ending.as_ref();
        let seeks_unsaved = matches!(selection.scope, LossScope::Unsaved { .. });
        if path.ends_with(".git") && seeks_unsaved {
            return;
        }
        if selection.scope == LossScope::Entry && pattern.is_none() {
            return self.take(visit, Priority::Unsaved, findings);
        }
        if let Some(why) = Omission::for_class(class) {
            findings.partial |= !within.selected;
            let gap = within.selected.then(|| (path.clone(), why));
            return findings.gaps.extend(gap);
        }
        within.remade |= path != self.root && self.remakes_folder(within.work_tree, path, class);
        let has_tracked = |scanner: &Self, work_tree| {
            let tree = scanner.tree(work_tree);
            tree.is_some_and(|tree| tree.index().paths_in(tree.relative(path)).next().is_some())
        };
        let mut tracked = has_tracked(self, within.work_tree);
        if within.remade && !tracked {
            return findings.remade |= within.selected;
        }
        let mut ignored = !tracked && self.is_ignored(within.work_tree, path, true);
        if ignored && !is_in_scope(selection.scope, Priority::Ignored, false) {
            return;
        }
        // A repository that is removed with its folder gives nothing back.
        let survives = seeks_unsaved || !within.selected;
        if survives && !tracked && path.join(".git").exists() {
            within.work_tree = self.work_tree_holding(path);
            (tracked, ignored) = (has_tracked(self, within.work_tree), false);
        }

        let within = *within;
        let mut gap = |why| match within.selected {
            true => findings.gaps.push((path.clone(), why)),
            false => findings.partial |= why != Omission::Unreadable,
        };
        let entries = match fs::read_dir(path) {
            Ok(_) if Instant::now() > self.deadline => return gap(Omission::OutOfTime),
            Ok(entries) => entries,
            Err(_) => return gap(Omission::Unreadable),
        };
        let mut listed = Vec::new();
        for entry in entries {
            self.listed += 1;
            self.listed_ignored += usize::from(ignored && seeks_unsaved);
            if self.listed > MAX_LISTED || (ignored && self.listed_ignored > MAX_IGNORED) {
                gap(Omission::TooMany);
                break;
            }
            let Ok(entry) = entry else {
                gap(Omission::Unreadable);
                break;
            };
            listed.push((entry.path(), entry.metadata()));
        }
        let inherits = within.selected && selection.scope != LossScope::Entry;
        for (path, metadata) in listed {
            if seeks_unsaved && path.as_os_str().as_bytes().ends_with(b"/.git") {
                continue;
            }
            let selected = inherits || pattern.is_some_and(|pattern| pattern.matches(&path));
            next.extend(look(&path, metadata, findings).map(|metadata| Visit {
                path,
                metadata,
                within: Within { selected, ..within },
            }));
        }
        let priority = match (tracked, ignored) {
            (true, _) => Priority::Committed,
            (false, true) => Priority::Ignored,
            (false, false) => Priority::Unsaved,
        };
        if within.selected && is_in_scope(selection.scope, priority, tracked) {
            self.take(visit, priority, findings);
        }
    }

    fn take(&mut self, visit: Visit, priority: Priority, findings: &mut Findings) {
        self.taken += 1;
        if self.taken <= MAX_FOUND {
            findings.found.push(Found {
                path: visit.path,
                metadata: visit.metadata,
                priority,
                work_tree: visit.within.work_tree,
            });
        } else if priority != Priority::Committed {
            findings.gaps.push((visit.path, Omission::TooMany));
        }
    }
}

fn is_in_scope(scope: LossScope, priority: Priority, is_tracked: bool) -> bool {
    let LossScope::Unsaved {
        changed,
        untracked,
        ignored,
    } = scope
    else {
        return true;
    };
    match priority {
        Priority::Committed => false,
        Priority::Ignored => ignored,
        Priority::Unsaved | Priority::Staged if is_tracked => changed,
        Priority::Unsaved | Priority::Staged => untracked,
    }
}

/// The metadata of an entry that exists.
fn look(
    path: &Path,
    metadata: std::io::Result<Metadata>,
    findings: &mut Findings,
) -> Option<Metadata> {
    if metadata
        .as_ref()
        .is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied)
    {
        findings.gaps.push((path.into(), Omission::Unreadable));
    }
    metadata.ok()
}

fn folder_name(folder: &Path) -> String {
    format!("{}/", folder.to_string_lossy().trim_end_matches('/'))
}
