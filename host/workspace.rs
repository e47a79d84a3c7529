//! Finds the workspace: the git root with its worktrees, else the starting folder.

pub use crate::probe::Repository;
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
                let mut others = repository.other_work_trees();
                others.retain(|root| eligible(root));
                let project = Some(repository.project());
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
