//! Step one for a path: where it leads, and which repositories hold it.

use super::access::PathAccess;
use super::analyzer::Analyzer;
use super::reach;
use super::surfaces::{Relation, relate};
use crate::operation::Holder;
use crate::path;
use crate::word::Form;
use sayso::wire::{Kind, Repositories, Target, WorkTree};

/// A path, looked up.
pub struct ResolvedPath {
    /// As the call spells it, without `.` and `..`.
    pub written: String,
    /// Where it leads. For a glob, the part before the first wildcard is resolved.
    pub real: Option<String>,
    /// Where it leads if its last component is a link, for a removal, which takes the link itself.
    followed: Option<String>,
    pub kind: Option<Kind>,
    pub is_pattern: bool,
    /// The repositories that hold either spelling, innermost first, or `None` if that is not known.
    pub holders: Option<Vec<Holder>>,
}

impl ResolvedPath {
    /// A file whose path has no link in it.
    pub fn of_real(real: String, holders: Vec<Holder>) -> Self {
        Self {
            written: real.clone(),
            real: Some(real),
            followed: None,
            kind: Some(Kind::File),
            is_pattern: false,
            holders: Some(holders),
        }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.written.as_str())
            .chain(self.real.as_deref().filter(|real| *real != self.written))
    }

    pub fn is(&self, relation: Relation, other: &str) -> bool {
        self.spellings()
            .chain(self.followed.as_deref())
            .any(|text| relate(text, self.is_pattern, other) == relation)
    }
}

impl Analyzer<'_> {
    pub(super) fn resolve(&mut self, access: &PathAccess) -> ResolvedPath {
        let mut resolved = ResolvedPath {
            written: path::normal(&access.path).into_owned(),
            real: None,
            followed: None,
            kind: None,
            is_pattern: access.form != Form::Literal,
            holders: None,
        };
        match access.form {
            Form::Dynamic => {}
            Form::Glob => {
                let (folder, pattern) = reach::split(&access.path);
                let target = self
                    .target(folder)
                    .filter(|target| target.kind != Kind::Dangling);
                resolved.real = target
                    .map(|target| path::normal(&path::join(&target.real, pattern)).into_owned());
            }
            Form::Literal => {
                let target = self.target(&access.path);
                (resolved.real, resolved.kind) =
                    target.map(|target| (target.real, target.kind)).unzip();
                if access.usage.removes()
                    && let Some((folder, name)) = access.path.rsplit_once('/')
                    && !folder.is_empty()
                    && !matches!(name, "" | "." | "..")
                    && !self.places.workspace.contains(&access.path)
                {
                    let entry = self
                        .target(folder)
                        .map(|folder| path::join(&folder.real, name));
                    let is_scratch = entry.as_ref().is_some_and(|entry| {
                        self.in_workspace(entry).is_some() || self.is_temporary(entry)
                    });
                    resolved.followed = resolved.real.take().filter(|_| !is_scratch);
                    resolved.real = entry;
                }
            }
        }
        resolved.holders = self.holders(
            &resolved.written,
            resolved.real.as_deref(),
            resolved.is_pattern,
        );
        resolved
    }

    /// Where `path` leads. The host has resolved the workspace's roots, and they are where most commands look.
    pub(super) fn target(&self, path: &str) -> Option<Target> {
        if self.places.workspace.iter().any(|root| root == path) {
            return Some(Target {
                real: path.into(),
                kind: Kind::Folder,
            });
        }
        self.observer.resolve(path)
    }

    /// Makes `folder` the one in which the next operations run. True if it is known to be in the workspace.
    pub fn enter(&mut self, folder: &str) -> bool {
        let real = folder
            .starts_with('/')
            .then(|| self.target(folder))
            .flatten()
            .map(|target| target.real);
        let holders = self.holders(&path::normal(folder), real.as_deref(), real.is_none());
        let is_placed = holders.is_some();
        let without_path = |holder| Holder {
            path: None,
            ..holder
        };
        self.runs_in = holders.into_iter().flatten().map(without_path).collect();
        is_placed && real.is_some_and(|real| self.in_workspace(&real).is_some())
    }

    fn holders(
        &mut self,
        written: &str,
        real: Option<&str>,
        is_pattern: bool,
    ) -> Option<Vec<Holder>> {
        let mut holders = Vec::new();
        for spelling in real
            .filter(|real| *real != written)
            .into_iter()
            .chain([written])
        {
            let known = if is_pattern {
                known_folder(spelling)
            } else {
                spelling
            };
            let question = known
                .starts_with('/')
                .then(|| Repositories { path: known.into() })?;
            for WorkTree { root, project } in self.observer.ask(&question)? {
                // Dotfiles that are kept in git do not make all of home a project.
                if path::below(&self.places.home, &root).is_some() {
                    continue;
                }
                let is_known = |roots: &[String]| roots.contains(&root);
                if real == Some(spelling)
                    && self.places.workspace.contains(&project)
                    && !is_known(&self.places.workspace)
                    && !is_known(&self.new_work_trees)
                {
                    self.new_work_trees.push(root.clone());
                }
                let path = path::below(spelling, &root).map(String::from);
                holders.push(Holder {
                    root,
                    project,
                    path,
                });
            }
        }
        Some(holders)
    }
}

/// The folder before a pattern's first wildcard or expansion.
fn known_folder(pattern: &str) -> &str {
    let known = pattern
        .split(['*', '?', '[', '$', '`', '{'])
        .next()
        .unwrap_or(pattern);
    match known.rsplit_once('/') {
        _ if known.len() == pattern.len() => pattern,
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => "",
    }
}
