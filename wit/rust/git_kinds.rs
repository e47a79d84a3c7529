//! The kinds of question that tell what a git command would do. Where a host lacks them, only git's
//! queries need nobody.

use super::{QueryKind, detailed_key};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// How the work tree whose top is `root` is set up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GitConfig {
    pub root: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitSetup {
    /// The hooks that are installed, sorted. `*` stands for a filter, a merge driver or a hook that the
    /// config names, which any command may run.
    pub hooks: Vec<String>,
    /// The names of its remotes, sorted.
    pub remotes: Vec<String>,
}

impl QueryKind for GitConfig {
    const KIND: &'static str = "git-config";
    const MAX: usize = 16;
    type Value = GitSetup;

    fn key(&self) -> Cow<'_, str> {
        self.root.as_str().into()
    }
}

/// Which files of the work tree whose top is `root` a git command would change. It has no answer if they
/// are very many, if one of them is not in git, or if a commit would be left on no branch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GitChanges {
    pub root: String,
    pub by: GitMove,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitMove {
    /// Checking out a branch or a tag. With `guess`, also a branch of that name on `origin`.
    Checkout {
        name: String,
        guess: bool,
    },
    Stash {
        untracked: bool,
    },
    /// Applying the newest stash.
    Unstash,
}

impl QueryKind for GitChanges {
    const KIND: &'static str = "git-changes";
    const MAX: usize = 4;
    /// Their paths from `root`, sorted.
    type Value = Vec<String>;

    fn key(&self) -> Cow<'_, str> {
        detailed_key(&self.root, &self.by)
    }
}
