//! Finds the judge model and asks it. Keys and addresses go no further than this module.
//!
//! `resolver` says where a question goes, and `providers` is the place to add a provider.

mod addresses;
mod answers;
mod api;
mod breaker;
mod environment;
mod failure;
mod http;
mod limits;
mod program;
mod providers;
mod resolver;
mod route;
mod score;

pub use environment::is_inside_judge;
pub use resolver::ModelResolver;
pub use route::Route;
pub use score::Score;
