//! Approvals: a human's answer, given ahead. One lifts a `defer`, never a `deny`.
//!
//! They live in the state folder or in a file of root's, and never in a repository.

mod hold;
mod image;
mod lasting;
mod terms;

pub use hold::{Hold, Status};
pub use image::leading_words;
pub use lasting::{ApprovalTerm, LastingApproval};

use crate::Gate;
use crate::pins::organisation;
use crate::store::Store;
use crate::wire::{Call, Origin};

/// The id of a lasting approval that covers `call`, for the record of its use.
pub fn find_lasting(gate: &Gate, origin: &Origin, call: &Call, at_dialog: bool) -> Option<String> {
    let found = LastingApproval::covering(gate, origin, call, at_dialog);
    let found = found.or_else(|| (!at_dialog).then(|| image::covering(gate, call))?);
    found.filter(|_| organisation::limits().lasting_approvals)
}

/// Removes the files of holds and approvals that have lapsed.
pub fn prune(store: &Store) {
    hold::prune(store);
    lasting::prune(store);
}
