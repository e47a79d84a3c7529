//! What git knows of a work tree's files, read from git's own files.
//!
//! No program is started: `git status` runs whatever the repository's config names as a filter or a file
//! monitor. Nothing is written. Paths are relative to the work tree's root.

mod changes;
mod config;
mod ignore_rules;
mod index;
mod objects;
#[cfg(test)]
mod tests;

pub use changes::changes;
pub use config::setup;
pub use ignore_rules::IgnoreRules;
pub use index::{FileState, Index};
