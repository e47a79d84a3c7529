//! Answers the component's questions about the file system.

use crate::wire::{Answer, Query};
use std::path::{Path, PathBuf};

/// The answers to those queries that can be answered in full.
pub fn answer(_queries: &[Query]) -> Vec<Answer> {
    Vec::new()
}

/// `path` with the links resolved in as much of it as exists.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    std::fs::canonicalize(path).ok().or_else(|| Some(real_path(path.parent()?)?.join(path.file_name()?)))
}
