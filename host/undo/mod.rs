//! Copies of the work that an agent could destroy, and their way back.
//!
//! The component says which files may be copied, and what a call puts at stake. This module finds those
//! files, stores them and restores them. Only a restore writes outside the state folder.

mod choice;
mod copier;
mod draft;
mod glob;
mod hard_links;
mod manifest;
mod restore;
mod scan;
mod store;
#[cfg(test)]
mod tests;
mod writer;

pub use choice::Choice;
pub use copier::Copier;
pub use draft::MAX_LEFT_OUT;
pub use manifest::{Cause, Contents, CopyHeader, CopyId, LeftOut, Manifest, SavedFile};
pub use restore::{Change, Difference, RestorePlan, Restored};
pub use store::CopyStore;

use crate::wire::FileClass;

/// The component's `classify-files`: one class for each absolute path. A folder's path ends in `/`.
pub type Classify<'a> = dyn FnMut(&[String]) -> anyhow::Result<Vec<FileClass>> + 'a;
