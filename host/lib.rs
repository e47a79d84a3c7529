//! Sayso decides whose say-so a coding agent's tool call needs.

#[cfg(feature = "cli")]
mod agents;
#[cfg(feature = "cli")]
mod approval;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "runtime")]
pub mod dirs;
#[cfg(feature = "runtime")]
pub mod files;
#[cfg(feature = "runtime")]
mod gate;
#[cfg(feature = "runtime")]
pub mod log;
#[cfg(feature = "providers")]
pub mod model;
#[cfg(feature = "runtime")]
pub mod pins;
#[cfg(feature = "runtime")]
mod probe;
#[cfg(feature = "runtime")]
pub mod runtime;
#[cfg(feature = "cli")]
mod session;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "runtime")]
pub mod store;
pub mod wire;
#[cfg(feature = "runtime")]
pub mod workspace;

#[cfg(feature = "runtime")]
pub use gate::*;
