//! The constitution: who may do what, denied unless a rule allows it.
//!
//! A file becomes a tree (`yaml`), then a checked `Document` (`read`), then flat bytes (`index`, `image`)
//! that the evaluator uses as they stand (`evaluate`). Only a file without mistakes gets that far.
//! `review`, `diff` and `table` work on the `Document`, and are not on the path of a decision.

mod compare;
mod diff;
mod document;
mod evaluate;
mod image;
mod index;
mod paths;
mod read;
mod region;
mod restricted;
mod review;
mod table;
mod yaml;

pub use diff::diff;
pub use restricted::RestrictedPath;
pub use review::examine;
pub use table::table;

use image::{Image, Root};
use sayso::wire::{Diagnostic, Edition, Ground, Packed, PolicyRecord, PolicyRequest, Ruling};

/// The constitution that is in force where none is pinned.
pub const BUILT_IN: &[u8] = include_bytes!("../../../policy/constitution.yaml");

/// Checks a constitution file and returns what [`Constitution::load`] reads, or every mistake in it.
pub fn compile(yaml: &[u8]) -> Result<Vec<u8>, Vec<Diagnostic>> {
    Ok(index::build(&read::document(yaml)?))
}

/// For the tools that are given a file which has compiled already.
fn valid(yaml: &[u8]) -> Result<document::Document, String> {
    read::document(yaml).map_err(|mistakes| {
        mistakes
            .into_iter()
            .take(1)
            .map(|first| first.message)
            .collect()
    })
}

/// A checked constitution, ready to be asked.
pub struct Constitution {
    image: Image,
}

impl Constitution {
    /// Takes the result of [`compile`]. Nothing is copied or decoded, however many rules there are.
    pub fn load(compiled: Vec<u8>) -> Result<Self, String> {
        Image::open(compiled).map(|image| Self { image })
    }

    /// The digest of the bytes that were parsed, and the version that they give.
    pub fn edition(&self) -> Edition {
        let text = |root| self.image.text(self.image.root(root)).to_owned();
        Edition {
            digest: text(Root::Digest),
            version: text(Root::Version),
        }
    }

    /// Decides a policy request as [`PolicyRequest::pack`] wrote it.
    pub fn evaluate_packed(&self, petition: &[u8]) -> Ruling {
        match Packed::read(petition) {
            Some(packed) => self.evaluate(packed.triple, |key| packed.fact(key)),
            None => Ruling::bare(Ground::UnknownActor),
        }
    }

    /// Decides a policy request and writes its normalised record.
    pub fn decide(&self, petition: PolicyRequest) -> PolicyRecord {
        let ruling = self.evaluate_packed(&petition.pack());
        PolicyRecord::new(
            petition,
            ruling,
            ruling.rule.map(|rule| self.cite(rule)).as_ref(),
            &self.edition(),
        )
    }

    /// Whether a path is a protected surface or lies below one. A path that leaves the workspace counts
    /// as protected.
    pub fn protects(&self, workspace_relative: &str) -> bool {
        paths::is_protected(workspace_relative, self.patterns())
    }

    /// The paths that the patterns start with, before any wildcard.
    pub fn protected_roots(&self) -> impl Iterator<Item = &str> {
        self.patterns().filter_map(paths::literal_root)
    }

    fn patterns(&self) -> impl Iterator<Item = &str> {
        self.image
            .list(self.image.root(Root::Patterns))
            .map(|pattern| self.image.text(pattern))
    }
}

#[cfg(test)]
mod tests;
