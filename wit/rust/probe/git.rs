//! Reads a repository's layout and branches from git's own files. Starting `git` would cost more than a hook.

use super::read_at_most;
use crate::wire::Branches;
use std::fs;
use std::path::{Path, PathBuf};

/// The most remotes whose default branch is read.
const MAX_REMOTES: usize = 200;
/// The most bytes read from one of git's one-line files.
const MAX_GIT_LINE: usize = 4096;

/// A git work tree and the folders that hold its metadata.
#[derive(Clone, Debug)]
pub struct Repository {
    pub root: PathBuf,
    /// Holds this work tree's `HEAD`.
    pub git: PathBuf,
    /// Holds the config and refs that all work trees share.
    pub common: PathBuf,
}

fn line(file: &Path) -> Option<String> {
    // Opening a pipe would wait for ever.
    let bytes = read_at_most(Some(file).filter(|file| file.is_file())?, MAX_GIT_LINE).ok()?;
    Some(String::from_utf8(bytes).ok()?.trim_end().into())
}

/// The path that one of git's one-line files names, after `prefix`.
fn named_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let path = file.with_file_name(line(file)?.strip_prefix(prefix)?.trim());
    // WASI cannot resolve the folders above those that it was granted.
    let unresolved = cfg!(target_os = "wasi").then(|| path.clone());
    fs::canonicalize(path).ok().or(unresolved)
}

/// The work tree that `entry`, a folder in a repository's `worktrees`, stands for, if that points back to it.
fn linked_work_tree(entry: &Path) -> Option<PathBuf> {
    let pointer = named_in(&entry.join("gitdir"), "")?;
    let is_mutual = named_in(&pointer, "gitdir:")? == entry;
    pointer.parent().filter(|_| is_mutual).map(PathBuf::from)
}

impl Repository {
    /// The work tree whose top is `root`, which has no links in it.
    pub fn at(root: &Path) -> Option<Self> {
        let entry = root.join(".git");
        let (git, common) = if fs::metadata(&entry).ok()?.is_dir() {
            (entry, None)
        } else {
            let git = named_in(&entry, "gitdir:")?;
            let common = named_in(&git.join("commondir"), "");
            (git, common)
        };
        Some(Self {
            root: root.into(),
            common: common.unwrap_or_else(|| git.clone()),
            git,
        })
    }

    /// The work tree that holds `folder`, whose links have been resolved.
    pub fn holding(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    fn main_work_tree(&self) -> Option<&Path> {
        self.common
            .parent()
            .filter(|_| self.common.ends_with(".git"))
    }

    /// Whether its repository knows it. A submodule, or a `.git` file that claims another project's
    /// repository, stands alone.
    fn is_member(&self) -> bool {
        let is_listed = || {
            self.git.parent() == Some(&self.common.join("worktrees"))
                && linked_work_tree(&self.git).as_ref() == Some(&self.root)
        };
        self.main_work_tree() == Some(&self.root) || is_listed()
    }

    /// What its pins are filed under: the main work tree, or the repository if that is bare.
    pub fn project(&self) -> PathBuf {
        let shared = self.main_work_tree().unwrap_or(&self.common);
        if self.is_member() { shared } else { &self.root }.into()
    }

    /// The project's other work trees, the main one first.
    pub fn other_work_trees(&self) -> Vec<PathBuf> {
        let listed = fs::read_dir(self.common.join("worktrees"));
        let entries = listed.into_iter().flatten().flatten();
        let mut roots: Vec<_> = entries
            .filter_map(|entry| linked_work_tree(&entry.path()))
            .collect();
        roots.sort();
        roots.splice(0..0, self.main_work_tree().map(PathBuf::from));
        let is_member = self.is_member();
        roots.retain(|root| is_member && *root != self.root);
        roots
    }

    pub fn branches(&self) -> Option<Branches> {
        let head = line(&self.git.join("HEAD"))?;
        let current = head.strip_prefix("ref: refs/heads/").map(String::from);
        // With the reftable format, HEAD is a stub and the branches are in binary files.
        if current.as_deref() == Some(".invalid") {
            return None;
        }
        let remotes = fs::read_dir(self.common.join("refs/remotes"));
        let default = |remote: fs::DirEntry| {
            let prefix = format!("ref: refs/remotes/{}/", remote.file_name().to_str()?);
            Some(
                line(&remote.path().join("HEAD"))?
                    .strip_prefix(&prefix)?
                    .to_owned(),
            )
        };
        let remotes = remotes.into_iter().flatten().flatten().take(MAX_REMOTES);
        let mut defaults: Vec<String> = remotes.filter_map(default).collect();
        defaults.sort_unstable();
        defaults.dedup();
        Some(Branches { current, defaults })
    }
}
