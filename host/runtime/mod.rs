//! Runs a policy component under wasmtime, within limits, with the two imports and nothing else to use.

mod admission;
mod compiled;
mod dynamic;
mod evaluator;
mod fault;
mod imports;
mod instance;
mod module;
mod wasi;

pub use compiled::{remove_damaged, suspect_code_in_use};
pub use evaluator::Evaluator;
pub use fault::Fault;
pub use imports::Imports;
pub use instance::{Export, Instance, InvalidConstitution, Rules};
pub use module::{BUILT_IN, MAX_MODULE_BYTES, Module, precompile};

pub use crate::wire::CONTRACT;

/// The full name of one of the contract's interfaces.
fn interface(name: &str, contract: &str) -> String {
    format!("sayso:gate/{name}@{contract}")
}
