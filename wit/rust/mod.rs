//! The wire formats: the contract's types, requests, the config file and the log's records.
//!
//! This module does no I/O and needs no feature, so the components are built on it too.

mod call;
pub mod chain;
mod config;
mod decision;
mod git_kinds;
pub mod glob;
mod mirror;
mod model;
mod patch;
mod policy;
mod policy_request;
mod query;
mod query_kinds;
mod record;
mod request;
mod search_kinds;
mod text;
mod undo;
mod unrecorded;

pub use call::*;
pub use config::*;
pub use decision::*;
pub use git_kinds::*;
pub use model::*;
pub use patch::*;
pub use policy::*;
pub use policy_request::*;
pub use query::*;
pub use query_kinds::*;
pub use record::*;
pub use request::*;
pub use search_kinds::*;
pub use text::*;
pub use undo::*;
pub use unrecorded::*;
