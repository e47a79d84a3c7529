//! Answers the questions about what a search would print: which notable names lie below a folder, and
//! what git makes of them.

mod listing;
#[cfg(test)]
mod tests;

use crate::git::{FileState, IgnoreRules, Index};
use crate::probe::{MAX_REPORTED, NameFilter, Repository, real_path};
use crate::store::Store;
use crate::wire::{IgnoreState, SearchWalk, TrackedFiles};
use listing::Listing;
use std::path::Path;

pub fn walk(question: &SearchWalk, store: &Store) -> Option<Vec<(String, IgnoreState)>> {
    let folder = real_path(question.path.as_ref())?;
    if !folder.is_dir() {
        return Some(Vec::new());
    }
    let mut entries = Listing::current(&folder, question, store)?.entries_below(&folder);
    entries.sort_by(|one, other| one.0.cmp(&other.0));
    (entries.len() <= MAX_REPORTED).then_some(entries)
}

pub fn tracked(question: &TrackedFiles) -> Option<Vec<String>> {
    let folder = real_path(question.path.as_ref())?;
    let Some(repository) = Repository::holding(&folder) else {
        return Some(Vec::new());
    };
    let index = Index::read(&repository).ok()?;
    let (start, filter) = (
        folder.strip_prefix(&repository.root).ok()?,
        NameFilter::new(&question.names),
    );
    let is_committed = |path: &Path| {
        let metadata = repository.root.join(path).symlink_metadata();
        metadata.is_ok_and(|metadata| index.state(path, &metadata) == FileState::Committed)
    };
    let mut found = Vec::new();
    // The index is sorted, so a folder's names are tried once for all its files.
    let mut last_folder = (Path::new("/"), false);
    for path in index.paths_in(start) {
        let is_wanted = |path: &Path| {
            let name = |path: &Path| {
                path.file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned()
            };
            filter.wants(&path.parent().map(name).unwrap_or_default(), &name(path))
        };
        let parent = path.parent()?;
        if parent.as_os_str() != last_folder.0.as_os_str() {
            last_folder = (parent, parent.ancestors().any(is_wanted));
        }
        if (last_folder.1 || is_wanted(path)) && !(question.only_changed && is_committed(path)) {
            found.push(path.strip_prefix(start).ok()?.to_str()?.to_owned());
        }
        if found.len() > MAX_REPORTED {
            return None;
        }
    }
    Some(found)
}

/// Whether git ignores the file at `path`, which has no links in it.
pub fn is_ignored(path: &Path) -> bool {
    Repository::holding(path).is_some_and(|repository| {
        let relative = path.strip_prefix(&repository.root);
        relative.is_ok_and(|relative| IgnoreRules::of(&repository).ignores(relative, false))
    })
}
