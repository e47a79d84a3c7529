//! Works out which files a checkout, a stash or applying a stash would change.

use super::objects::{ObjectId, ObjectStore};
use super::{IgnoreRules, Index};
use crate::wire::{GitChanges, GitMove};
use crate::workspace::Repository;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The most paths in an answer.
const MAX_CHANGED: usize = 1_000;
/// The most files and folders that are compared, or looked at.
const MAX_COMPARED: usize = 200_000;
const FOLDER_MODE: &str = "40000";

/// The files that differ between two commits, each with its object in the new one.
fn difference(
    store: &ObjectStore,
    old: Option<&[u8]>,
    new: &[u8],
) -> Option<BTreeMap<String, Option<ObjectId>>> {
    let tree = |commit: &[u8]| store.named(commit, "tree")?.pop();
    let old = match old {
        Some(old) => Some(tree(old)?),
        None => None,
    };
    let (mut open, mut found, mut compared) = (
        vec![(String::new(), [old, Some(tree(new)?)])],
        BTreeMap::new(),
        0,
    );
    while let Some((folder, trees)) = open.pop() {
        let mut entries: BTreeMap<String, [Option<(String, ObjectId)>; 2]> = BTreeMap::new();
        for (side, tree) in trees.iter().enumerate() {
            let listed = tree
                .as_ref()
                .map_or(Some(Vec::new()), |tree| store.tree(tree))?;
            for (name, mode, id) in listed {
                *entries.entry(name).or_default().get_mut(side)? = Some((mode, id));
            }
        }
        compared = Some(compared + entries.len()).filter(|compared| *compared <= MAX_COMPARED)?;
        for (name, sides) in entries.into_iter().filter(|(_, [old, new])| old != new) {
            let of_kind = |is_folder: bool| {
                sides.clone().map(|side| {
                    side.filter(|(mode, _)| (mode == FOLDER_MODE) == is_folder)
                        .map(|(_, id)| id)
                })
            };
            let (folders, [old, new]) = (of_kind(true), of_kind(false));
            if old.is_some() || new.is_some() {
                found.insert(format!("{folder}{name}"), new);
            }
            if folders.iter().any(Option::is_some) {
                open.push((format!("{folder}{name}/"), folders));
            }
        }
    }
    Some(found)
}

/// The commit that `name` stands for, if it can stand for only one.
fn commit_named(store: &ObjectStore, name: &str, guess: bool) -> Option<ObjectId> {
    let mut found = ["heads", "tags", "remotes"]
        .iter()
        .filter_map(|kind| store.reference(&format!("refs/{kind}/{name}")));
    let guessed = || {
        store
            .reference(&format!("refs/remotes/origin/{name}"))
            .filter(|_| guess)
    };
    let id = found
        .next()
        .or_else(guessed)
        .filter(|_| found.next().is_none())?;
    Some(store.named(&id, "object")?.pop().unwrap_or(id))
}

/// The files that git neither tracks nor ignores.
fn untracked(repository: &Repository, index: &Index) -> Option<Vec<String>> {
    let (mut rules, mut open, mut found) = (
        IgnoreRules::of(repository),
        vec![PathBuf::new()],
        Vec::new(),
    );
    let mut seen = 0..MAX_COMPARED;
    while let Some(folder) = open.pop() {
        for entry in fs::read_dir(repository.root.join(&folder)).ok()? {
            let (entry, _) = entry.ok().zip(seen.next())?;
            let (path, is_folder) = (
                folder.join(entry.file_name()),
                entry.file_type().ok()?.is_dir(),
            );
            if entry.file_name() == ".git" || index.tracks(&path) || rules.ignores(&path, is_folder)
            {
                continue;
            }
            if is_folder {
                open.push(path);
            } else {
                found.push(path.to_str()?.to_owned());
            }
        }
    }
    Some(found)
}

/// The files that differ from `head`, in the index or in the work tree.
fn uncommitted(
    repository: &Repository,
    store: &ObjectStore,
    index: &Index,
    head: &[u8],
) -> Option<BTreeSet<String>> {
    let mut committed = difference(store, None, head)?;
    let mut found = BTreeSet::new();
    for path in index.paths_in(Path::new("")) {
        let name = path.to_str()?;
        let is_staged = committed.remove(name).flatten().as_deref() != index.object(path);
        let metadata = repository.root.join(path).symlink_metadata();
        // A folder here is a submodule, which a stash leaves alone.
        if is_staged
            || !metadata.is_ok_and(|file| file.is_dir() || index.state(path, &file).is_in_git())
        {
            found.insert(name.to_owned());
        }
    }
    found.extend(committed.into_keys());
    Some(found)
}

pub fn changes(question: &GitChanges) -> Option<Vec<String>> {
    let repository = Repository::at(question.root.as_ref())?;
    let (store, index) = (ObjectStore::of(&repository), Index::read(&repository).ok()?);
    let head = store.reference(&format!("refs/heads/{}", repository.branches()?.current?))?;
    let mut paths = match &question.by {
        GitMove::Checkout { name, guess } => {
            difference(&store, Some(&head), &commit_named(&store, name, *guess)?)?
                .into_keys()
                .collect()
        }
        GitMove::Stash { .. } => uncommitted(&repository, &store, &index, &head)?,
        GitMove::Unstash => {
            let stash = store.reference("refs/stash")?;
            // Its parents are the commit that it was made on, the index, and perhaps the untracked files.
            let parents = store.named(&stash, "parent")?;
            let mut paths = difference(&store, Some(parents.first()?), &stash)?;
            if let Some(untracked) = parents.get(2) {
                paths.append(&mut difference(&store, None, untracked)?);
            }
            paths.into_keys().collect()
        }
    };
    // Git overwrites an ignored file, or one that stands where a folder must, without a word.
    let is_in_the_way = |path: &String| {
        Path::new(path).ancestors().any(|above| {
            let metadata = repository.root.join(above).symlink_metadata();
            metadata.is_ok_and(|file| {
                if file.is_dir() {
                    above == Path::new(path)
                } else {
                    !index.tracks(above)
                }
            })
        })
    };
    if paths.len() > MAX_CHANGED || paths.iter().any(is_in_the_way) {
        return None;
    }
    if question.by == (GitMove::Stash { untracked: true }) {
        paths.extend(untracked(&repository, &index)?);
    }
    (paths.len() <= MAX_CHANGED).then(|| Vec::from_iter(paths))
}
