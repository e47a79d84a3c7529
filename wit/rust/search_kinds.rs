//! The kinds of question that tell what a search would print. A host without them leaves the component
//! to a plain [`Walk`](super::Walk), which knows nothing of git.

use super::{QueryKind, detailed_key};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// As a walk to any depth, but with what git's ignore files say of each entry. It enters no `.git`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchWalk {
    pub path: String,
    pub names: Vec<String>,
    /// Whether to enter the folders that git ignores.
    pub enters_ignored: bool,
}

/// What git's ignore files say of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IgnoreState {
    Unmentioned,
    Ignored,
    /// A `!` line takes it or a folder above it back in, so ripgrep reads it even if it is hidden.
    Included,
}

impl QueryKind for SearchWalk {
    const KIND: &'static str = "search";
    const MAX: usize = 16;
    /// Each entry's path from the folder, sorted.
    type Value = Vec<(String, IgnoreState)>;

    fn key(&self) -> Cow<'_, str> {
        detailed_key(&self.path, (&self.names, self.enters_ignored))
    }
}

/// Which of the files that git tracks at or below a path have one of some names, or lie in a folder that has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrackedFiles {
    pub path: String,
    pub names: Vec<String>,
    /// Whether to leave out those that are as they were committed.
    pub only_changed: bool,
}

impl QueryKind for TrackedFiles {
    const KIND: &'static str = "tracked";
    const MAX: usize = 16;
    /// Their paths from the folder, sorted.
    type Value = Vec<String>;

    fn key(&self) -> Cow<'_, str> {
        detailed_key(&self.path, (&self.names, self.only_changed))
    }
}

/// Whether a file is a small text that git does not ignore, and in which redaction finds no secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IsHarmless {
    pub path: String,
}

impl QueryKind for IsHarmless {
    const KIND: &'static str = "harmless";
    const MAX: usize = 32;
    type Value = bool;

    fn key(&self) -> Cow<'_, str> {
        self.path.as_str().into()
    }
}
