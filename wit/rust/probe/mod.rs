//! Answers the small questions about the file system, for the Rust host and the WASI command alike.
//!
//! A question that cannot be answered in full gets no answer, which the component treats as doubt.

mod git;
mod names;
mod presumed;
mod resolver;
#[cfg(test)]
mod tests;
mod walk;

pub use git::Repository;
pub use names::NameFilter;
pub use presumed::presume;
pub use resolver::{Resolver, real_path};
pub use walk::MAX_REPORTED;

use crate::wire::{GitBranches, Kind, PinnedLayers, Query, QueryKind, Repositories, Resolve};
use crate::wire::{SymlinkTarget, Symlinks, Target, Walk, WorkTree};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The most entries that all the questions of one call look at together.
const MAX_LISTED: usize = 20_000;

/// A file's bytes, or an error as soon as there are more than `limit`.
pub fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(limit.min(4096));
    File::open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        let problem = format!("it is larger than the limit of {} KiB", limit / 1024);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
    }
    Ok(bytes)
}

/// A folder that a process can look into, though perhaps not beyond.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// Its absolute path in queries and answers.
    pub name: &'a Path,
    /// The path by which this process opens it.
    pub path: &'a Path,
}

impl View<'_> {
    /// What an answer calls `path`, which lies in this folder.
    fn name_of(&self, path: &Path) -> Option<String> {
        let rest = path.strip_prefix(self.path).ok()?;
        let named: PathBuf = self.name.iter().chain(rest).collect();
        named.into_os_string().into_string().ok()
    }
}

/// Answers the questions of one call.
pub struct Probe<'a> {
    views: Vec<View<'a>>,
    resolver: &'a mut Resolver,
    may_list: usize,
}

impl<'a> Probe<'a> {
    /// `resolver` must be new if the answers are to settle a call, since it does not notice changes.
    pub fn new(resolver: &'a mut Resolver) -> Self {
        let (name, path) = (Path::new("/"), Path::new("/"));
        Self::within(vec![View { name, path }], resolver)
    }

    /// For a process that sees only `views`. A path that leaves the first view that holds it gets no answer.
    pub fn within(views: Vec<View<'a>>, resolver: &'a mut Resolver) -> Self {
        Self {
            views,
            resolver,
            may_list: MAX_LISTED,
        }
    }

    pub fn answer(&mut self, query: &Query) -> Option<String> {
        match query.kind.as_str() {
            Resolve::KIND => query.reply(|Resolve { path }| self.resolve(&path)),
            Symlinks::KIND => query.reply(|links| self.symlinks(links)),
            Walk::KIND => query.reply(|walk: Walk| match self.locate(&walk.path)? {
                (_, real, Kind::Folder) => walk::list(&real, &walk, &mut self.may_list),
                _ => Some(Vec::new()),
            }),
            GitBranches::KIND => query.reply(|GitBranches { path }| {
                Repository::holding(&self.locate(&path)?.1)?.branches()
            }),
            Repositories::KIND => query.reply(|Repositories { path }| self.work_trees(&path)),
            // A host that keeps pins answers this itself.
            PinnedLayers::KIND => query.reply(|PinnedLayers { .. }| Some(Ok(Vec::new()))),
            _ => None,
        }
    }

    pub fn resolve(&mut self, path: &str) -> Option<Target> {
        let (view, real, kind) = self.locate(path)?;
        let real = view.name_of(&real)?;
        Some(Target { real, kind })
    }

    /// The view that holds `path`, and where it leads there.
    fn locate(&mut self, path: &str) -> Option<(View<'a>, PathBuf, Kind)> {
        let inside = |view: &View<'a>| Some((*view, Path::new(path).strip_prefix(view.name).ok()?));
        let (view, rest) = self.views.iter().find_map(inside)?;
        let (real, kind) = self.resolver.resolve(view.path, rest)?;
        Some((view, real, kind))
    }

    fn symlinks(&mut self, Symlinks { path, names }: Symlinks) -> Option<Vec<SymlinkTarget>> {
        self.may_list = self.may_list.checked_sub(names.len())?;
        let (view, folder, kind) = self.locate(&path)?;
        let has_moved = Path::new(&view.name_of(&folder)?) != Path::new(&path);
        let mut targets = Vec::new();
        for name in names {
            let (mut end, mut links) = (folder.clone(), 0);
            let relative = Path::new(name.trim_start_matches('/'));
            self.resolver.follow(relative, &mut end, kind, &mut links)?;
            if has_moved || links > 0 {
                let real = view.name_of(&end)?;
                targets.push(SymlinkTarget { name, real });
            }
        }
        Some(targets)
    }

    /// The folders above the view that holds `path` cannot be seen, and count as no work trees.
    fn work_trees(&mut self, path: &str) -> Option<Vec<WorkTree>> {
        let (view, ..) = self.locate(path)?;
        let mut trees = Vec::new();
        let folders = Path::new(path).ancestors();
        for root in folders.take_while(|root| root.starts_with(view.name)) {
            let root = root.to_str()?;
            let (_, real, kind) = self.locate(root)?;
            if kind != Kind::Folder || self.resolver.file_type(&real.join(".git"))?.is_none() {
                continue;
            }
            let project = Repository::at(&real).and_then(|found| view.name_of(&found.project()));
            trees.push(WorkTree {
                root: root.into(),
                project: project.or_else(|| view.name_of(&real))?,
            });
        }
        Some(trees)
    }
}
