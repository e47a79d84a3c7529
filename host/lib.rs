//! Sayso decides whose say-so a coding agent's tool call needs: nobody's, a judge model's, a human's, or
//! whether it is forbidden. The decisions are made by a WebAssembly component, which this crate runs.
//!
//! ```
//! # #[cfg(feature = "runtime")]
//! # fn _example() -> anyhow::Result<()> {
//! use sayso::wire::{Call, Verdict};
//! use sayso::{Ask, Gate, Options};
//!
//! let gate = Gate::open(Options::new("/srv/project")?)?;
//! let call = Call::shell("git push --force", "/srv/project");
//! let decision = gate.decide(Ask::new(call, ["Fix the failing test".into()])).decision;
//! assert_eq!(decision.verdict, Verdict::Defer);
//! # Ok(())
//! # }
//! ```
//!
//! `Options::new` uses the user's own config, pins and log. Set `Options::log` and `Options::model` to
//! bring your own. A `Gate` can be cloned and used from any number of threads, and whatever goes wrong
//! during a call ends in a `defer`.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | none | The formats in [`wire`], and the answers to a component's questions about files in [`probe`] |
//! | `runtime` | `Gate`, wasmtime and the audit log |
//! | `providers` | Judge models over HTTP and through the agents' own programs |
//! | `cli` (default) | The `sayso` program |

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
pub mod git;
#[cfg(feature = "runtime")]
pub mod history;
#[cfg(feature = "cli")]
mod hook;
#[cfg(feature = "runtime")]
pub mod log;
#[cfg(feature = "runtime")]
mod masked_path;
#[cfg(feature = "providers")]
pub mod model;
#[cfg(feature = "cli")]
mod overrides;
#[cfg(feature = "runtime")]
pub mod pins;
#[path = "../wit/rust/probe/mod.rs"]
pub mod probe;
#[cfg(feature = "runtime")]
pub mod replay;
#[cfg(feature = "runtime")]
pub mod report;
#[cfg(feature = "runtime")]
pub mod runtime;
#[cfg(feature = "runtime")]
mod search;
#[cfg(feature = "runtime")]
mod services;
#[cfg(feature = "cli")]
mod session;
#[cfg(feature = "cli")]
mod setup;
#[cfg(feature = "runtime")]
pub mod store;
#[cfg(feature = "runtime")]
pub mod undo;
// The components are built on these formats too, so they stand beside the contract that they mirror.
#[path = "../wit/rust/mod.rs"]
pub mod wire;
#[cfg(feature = "runtime")]
pub mod workspace;

#[cfg(feature = "runtime")]
pub use gate::*;
