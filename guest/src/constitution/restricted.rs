//! The paths that deny and ask rules name, so that a glob or a search can be held to them.

use super::Constitution;
use super::index::RESTRICTED;
use super::paths;
use crate::operation::Action;
use crate::path;

/// What one rule names: a path and all that is below it, or the matches of a pattern there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RestrictedPath<'a> {
    /// Absolute, and without wildcards.
    pub base: String,
    /// What must match below `base`, if the rule has wildcards.
    pub pattern: Option<&'a str>,
}

impl RestrictedPath<'_> {
    /// Whether the rule names this absolute path, or a folder above it. Errs towards yes.
    pub fn covers(&self, absolute: &str) -> bool {
        path::below_any_case(absolute, &self.base).is_some_and(|rest| {
            self.pattern
                .is_none_or(|pattern| paths::is_protected(rest, [pattern].into_iter()))
        })
    }
}

impl Constitution {
    /// The paths that deny and ask rules on `action` name, for the project at `root`. A rule may have other
    /// conditions too, so only an operation on such a path says what it needs.
    pub fn restricted_paths<'a>(
        &'a self,
        action: Action,
        root: &'a str,
        _home: &'a str,
    ) -> impl Iterator<Item = RestrictedPath<'a>> {
        let named = self.image.get(RESTRICTED, action.word().as_bytes());
        self.image.list(named.unwrap_or_default()).map(move |blob| {
            let written = self.image.text(blob);
            RestrictedPath {
                base: if written.starts_with('/') {
                    written.into()
                } else {
                    path::join(root, written)
                },
                pattern: None,
            }
        })
    }
}
