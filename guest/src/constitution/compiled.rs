//! A compiled constitution, and what it says of paths and branches. `evaluate` asks it about the rest.

use super::compare::Comparison;
use super::image::{Image, Root};
use super::index::{self, ACTOR, RESTRICTED};
use super::{layers, path_match, paths};
use crate::operation::Action;
use crate::path;
use sayso::wire::glob::Glob;
use sayso::wire::{Diagnostic, Edition, Layer};

/// Checks a file or a stack of them, and returns what [`Constitution::load`] reads, or every mistake.
pub fn compile(yaml: &[u8]) -> Result<Vec<u8>, Vec<Diagnostic>> {
    Ok(index::build(&layers::stack(yaml)?))
}

/// A checked constitution, ready to be asked.
pub struct Constitution {
    pub(super) image: Image,
}

/// What one rule names: a path and all that is below it, or the matches of a pattern there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RestrictedPath<'a> {
    /// Absolute, and without wildcards.
    pub base: String,
    /// What must match below `base`, if the rule has wildcards. Only `*` is special in it.
    pub pattern: Option<&'a str>,
}

impl RestrictedPath<'_> {
    /// Whether the rule names this absolute path, or a folder above it. Errs towards yes.
    pub fn covers(&self, absolute: &str) -> bool {
        path::below_any_case(absolute, &self.base)
            .is_some_and(|rest| path_match::covers(self.pattern.unwrap_or_default(), rest, true))
    }
}

impl Constitution {
    /// Takes the result of [`compile`]. Nothing is copied or decoded, however many rules there are.
    pub fn load(compiled: Vec<u8>) -> Result<Self, String> {
        Image::open(compiled).map(|image| Self { image })
    }

    /// What another project's files deny, ask and protect. It allows nothing.
    pub fn restrictions(files: &[(Layer, &[u8])]) -> Option<Self> {
        Self::load(index::build(&layers::restrictions(files).ok()?)).ok()
    }

    /// The digest of the bytes that were parsed, and the version that they give.
    pub fn edition(&self) -> Edition {
        let text = |root| self.image.text(self.image.root(root)).to_owned();
        Edition {
            digest: text(Root::Digest),
            version: text(Root::Version),
        }
    }

    /// The layer of the complete file, to which the others add.
    pub fn base(&self) -> Layer {
        let number = self.image.root(Root::Base) as usize;
        Layer::ALL.get(number).copied().unwrap_or_default()
    }

    pub fn declares_actor(&self, actor: &str) -> bool {
        self.image.get(ACTOR, actor.as_bytes()).is_some()
    }

    /// Whether a path is a protected surface or lies below one. A path that leaves the workspace counts
    /// as protected.
    pub fn protects(&self, workspace_relative: &str) -> bool {
        paths::is_protected(workspace_relative, self.texts(Root::Patterns))
    }

    /// The paths that the patterns start with, before any wildcard.
    pub fn protected_roots(&self) -> impl Iterator<Item = &str> {
        self.texts(Root::Patterns).filter_map(paths::literal_root)
    }

    /// Whether a push to this branch is a merge.
    pub fn protects_branch(&self, name: &str, is_default: bool) -> bool {
        (is_default && self.image.root(Root::DefaultBranch) == 1)
            || (self.texts(Root::Branches)).any(|pattern| Glob::NAME.matches(pattern, name))
    }

    /// Whether a push of every branch is a merge.
    pub fn protects_some_branch(&self) -> bool {
        self.image.root(Root::DefaultBranch) == 1 || self.texts(Root::Branches).next().is_some()
    }

    /// The paths that deny and ask rules on `action` name, for the project at `root`. A rule may have other
    /// conditions too, so only an operation on such a path says what it needs.
    pub fn restricted_paths<'a>(
        &'a self,
        action: Action,
        root: &'a str,
        home: &'a str,
    ) -> impl Iterator<Item = RestrictedPath<'a>> {
        let named = self.image.get(RESTRICTED, action.word().as_bytes());
        let mut pairs = self.image.list(named.unwrap_or_default());
        std::iter::from_fn(move || pairs.take_array()).map(move |[comparison, blob]| {
            let written = self.image.text(blob);
            let (base, pattern) = match written {
                _ if comparison != Comparison::Subtree as u32 => {
                    path_match::locate(written, root, home)
                }
                _ if written.starts_with('/') => (written.into(), None),
                _ => (path::join(root, written), None),
            };
            RestrictedPath { base, pattern }
        })
    }

    fn texts(&self, root: Root) -> impl Iterator<Item = &str> {
        (self.image.list(self.image.root(root))).map(|blob| self.image.text(blob))
    }
}
