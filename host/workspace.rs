//! Finds the workspace: the git root with its worktrees, else the starting folder.
//!
//! It reads git's files and does not start `git`, which would cost more than the whole hook.

use crate::files::read_at_most;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

/// The folders in which an agent is at home. Fixed when a session starts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    /// The root that the session started in, then the project's other worktrees. Home and the folders
    /// above it are never among them.
    pub roots: Vec<PathBuf>,
    /// What the project's pin is filed under: its main worktree, or its repository if that is bare.
    pub project: Option<PathBuf>,
}

/// A git worktree and the folders that hold its metadata.
#[derive(Clone, Debug)]
pub struct Repository {
    pub root: PathBuf,
    /// Holds this worktree's `HEAD`.
    pub git: PathBuf,
    /// Holds the config and refs that all worktrees share.
    pub common: PathBuf,
}

/// The path that one of git's one-line files names, after `prefix`.
fn named_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = String::from_utf8(read_at_most(file, 4096).ok()?).ok()?;
    fs::canonicalize(file.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
}

impl Repository {
    /// The worktree that holds `folder`, whose links have been resolved.
    pub fn holding(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|root| {
            let entry = root.join(".git");
            if fs::metadata(&entry).ok()?.is_dir() {
                return Some(Self {
                    root: root.into(),
                    git: entry.clone(),
                    common: entry,
                });
            }
            let git = named_in(&entry, "gitdir:")?;
            let common = named_in(&git.join("commondir"), "").unwrap_or_else(|| git.clone());
            Some(Self {
                root: root.into(),
                git,
                common,
            })
        })
    }

    /// The main worktree, or the repository itself if it has none.
    fn project(&self) -> &Path {
        self.common
            .parent()
            .filter(|_| self.common.ends_with(".git"))
            .unwrap_or(&self.common)
    }

    /// The worktrees that the repository lists and that still point back to it.
    fn worktrees(&self) -> Vec<PathBuf> {
        let listed = fs::read_dir(self.common.join("worktrees"))
            .into_iter()
            .flatten()
            .flatten();
        let mut roots: Vec<PathBuf> = listed
            .filter_map(|entry| {
                let pointer = named_in(&entry.path().join("gitdir"), "")?;
                let mutual = named_in(&pointer, "gitdir:")? == entry.path();
                pointer.parent().filter(|_| mutual).map(PathBuf::from)
            })
            .collect();
        roots.sort();
        if self.project() != self.common {
            roots.insert(0, self.project().into());
        }
        roots
    }
}

impl Workspace {
    /// The workspace of a session that starts in `folder`.
    pub fn find(folder: &Path, home: &Path) -> Self {
        let Ok(folder) = fs::canonicalize(folder) else {
            return Self::default();
        };
        let home = fs::canonicalize(home).unwrap_or_else(|_| home.into());
        let eligible = |root: &Path| !home.starts_with(root);
        let alone = |root: PathBuf| Self {
            project: Some(root.clone()),
            roots: vec![root],
        };
        match Repository::holding(&folder).filter(|repository| eligible(&repository.root)) {
            Some(repository) => {
                let mut others = repository.worktrees();
                // A submodule, or a `.git` file that claims another project's repository, stands alone.
                if !others.contains(&repository.root) {
                    return alone(repository.root);
                }
                others.retain(|root| *root != repository.root && eligible(root));
                let project = Some(repository.project().into());
                Self {
                    roots: [vec![repository.root], others].concat(),
                    project,
                }
            }
            None if eligible(&folder) => alone(folder),
            None => Self::default(),
        }
    }
}
