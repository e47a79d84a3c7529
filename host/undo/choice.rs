//! Which copy `sayso undo` means, and which of its files.

use super::manifest::{CopyId, Manifest};
use super::restore::RestorePlan;
use super::store::CopyStore;
use crate::workspace::Repository;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

/// The copies that `sayso undo` reaches from one folder, and the files that its operands name.
pub struct Choice<'a> {
    store: &'a CopyStore,
    /// Newest first.
    copies: Vec<CopyId>,
    /// Those of which only the files in this project count.
    confined: BTreeSet<CopyId>,
    paths: Vec<PathBuf>,
    /// True if an operand named the copy.
    pub is_named: bool,
}

impl<'a> Choice<'a> {
    /// `operands` are an optional id, and paths from `folder`. `everywhere` lets an id name another
    /// project's copy.
    pub fn new(
        store: &'a CopyStore,
        folder: &Path,
        operands: &[impl AsRef<OsStr>],
        everywhere: bool,
    ) -> Result<Self> {
        // A session that started further up has copied this project's files too.
        let is_repository = Repository::holding(&store.root).is_some_and(|r| r.root == store.root);
        let above = store.root.ancestors().skip(1);
        let mut copies: Vec<_> = above
            .flat_map(|root| store.for_root(root).copies())
            .collect();
        let confined = BTreeSet::from_iter(copies.iter().filter(|_| is_repository).cloned());
        copies.extend(store.copies());
        copies.sort_unstable_by(|one, other| other.cmp(one));

        let folder = folder
            .canonicalize()
            .context("cannot find the current folder")?;
        let paths = |operands: &[_]| {
            let paths = operands.iter().map(|path| folder.join(OsStr::new(path)));
            paths.flat_map(|path| spellings(&path)).collect()
        };
        let mut choice = Self {
            paths: Vec::new(),
            is_named: false,
            store,
            copies,
            confined,
        };
        if let Some((first, rest)) = operands.split_first()
            && let Some(word) = first.as_ref().to_str()
            && CopyId::is_short(word)
        {
            let reached = match everywhere {
                true => store.all_copies()?.into_iter().map(|(id, _)| id).collect(),
                false => choice.copies.clone(),
            };
            if let Some(id) = (reached.into_iter()).find(|id| word.eq_ignore_ascii_case(&id.short))
            {
                choice.confined.retain(|_| !everywhere);
                (choice.copies, choice.paths, choice.is_named) = (vec![id], paths(rest), true);
                return Ok(choice);
            }
            // A name such as `20240101` only looks like an id.
            choice.paths = paths(std::slice::from_ref(first));
            let knows = |plan: RestorePlan| {
                let Manifest { files, left_out } = &plan.manifest;
                !(plan.changes.is_empty() && files.is_empty() && left_out.is_empty())
            };
            let place = if everywhere { "" } else { " in this project" };
            ensure!(
                choice.plans().flatten().any(knows),
                "there is no copy {word}{place}, and none holds a file of that name; it may have expired (see `sayso undo --list`)"
            );
        }
        choice.paths = paths(operands);
        Ok(choice)
    }

    pub fn names_paths(&self) -> bool {
        !self.paths.is_empty()
    }

    pub fn copies(&self) -> impl Iterator<Item = &CopyId> {
        self.copies.iter()
    }

    /// For each copy, newest first, what restoring it would do.
    pub fn plans(&self) -> impl Iterator<Item = Result<RestorePlan>> {
        self.copies().map(|id| self.plan_of(id))
    }

    /// Expects one of [`copies`](Self::copies).
    pub fn plan_of(&self, id: &CopyId) -> Result<RestorePlan> {
        let is_confined = self.confined.contains(id);
        RestorePlan::new(self.store, id, |path| {
            let is_named = self.paths.is_empty() || self.paths.iter().any(|p| path.starts_with(p));
            is_named && (!is_confined || path.starts_with(&self.store.root))
        })
    }

    /// The plan for the named copy, or else for the newest that differs from what is on disk.
    pub fn plan(&self) -> Result<Option<RestorePlan>> {
        let is_idle = |plan: &RestorePlan| !self.is_named && plan.changes.is_empty();
        self.plans()
            .find(|plan| !plan.as_ref().is_ok_and(is_idle))
            .transpose()
    }
}

/// `path` without `..`, and where its folder leads. It may be gone, or be a link by now.
fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    let real = plain.parent().zip(plain.file_name());
    let real = real.and_then(|(folder, name)| Some(crate::probe::real_path(folder)?.join(name)));
    real.into_iter().chain([plain])
}
