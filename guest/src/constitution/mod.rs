//! The constitution: who may do what, denied unless a rule allows it.
//!
//! A file becomes a tree (`yaml`), then a checked `Document` (`read`). Several are stacked into one
//! (`layers`), which becomes flat bytes (`index`, `image`) that the evaluator uses as they stand
//! (`evaluate`). Only files without mistakes get that far. `review`, `diff` and `table` work on the
//! `Document`, and are not on the path of a decision.

mod command_match;
mod compare;
mod compiled;
mod diff;
mod document;
mod evaluate;
mod flatten;
mod image;
mod index;
mod layers;
mod path_match;
mod paths;
mod read;
mod region;
mod review;
mod table;
mod wording;
mod yaml;

pub use command_match::{join as join_words, narrow_reading};
pub use compare::{Comparison, READING_BREAK};
pub use compiled::{Constitution, RestrictedPath, compile};
pub use diff::diff;
pub use document::AGENT;
pub use layers::BUILT_IN;
pub use path_match::spell as spell_path;
pub use review::examine;
pub use table::table;

#[cfg(test)]
mod tests;
