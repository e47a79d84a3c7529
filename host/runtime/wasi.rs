//! As much of WASI as a module built for `wasm32-wasip2` needs to start, and nothing it could learn from.
//!
//! Rust's standard library imports WASI whether or not it is used. It reads the environment, which is
//! empty here, and seeds its hash maps, which get a constant. Every other call ends the decision.

use super::Fault;
use super::imports::InstanceState;
use wasmtime::Engine;
use wasmtime::component::types::{ComponentInstance, ComponentItem};
use wasmtime::component::{Linker, ResourceType};

/// Whether an import is one of WASI's interfaces.
pub(super) fn covers(import: &str) -> bool {
    import.starts_with("wasi:")
}

/// Defines the WASI interface `name` with the items that the module expects of it.
pub(super) fn link(
    linker: &mut Linker<InstanceState>,
    engine: &Engine,
    name: &str,
    expected: &ComponentInstance,
) -> wasmtime::Result<()> {
    let unversioned = name
        .split_once('@')
        .map_or(name, |(unversioned, _)| unversioned);
    let mut interface = linker.instance(name)?;
    for (item, export) in expected.exports(engine) {
        match (unversioned, item, export.ty) {
            ("wasi:random/insecure-seed", "insecure-seed", _) => {
                interface.func_wrap(item, |_, (): ()| Ok(((0_u64, 0_u64),)))?;
            }
            ("wasi:cli/environment", "get-environment", _) => {
                interface.func_wrap(item, |_, (): ()| Ok((Vec::<(String, String)>::new(),)))?;
            }
            (_, _, ComponentItem::ComponentFunc(_)) => {
                // A panic is the usual way to get here: it prints its message before it aborts.
                let how = if unversioned == "wasi:cli/stderr" {
                    "panicked, or "
                } else {
                    ""
                };
                let message = format!(
                    "the policy module {how}called `{item}` of {unversioned}, which it may not"
                );
                let fault = Fault::new("wasi_denied", message);
                interface.func_new(item, move |_, _, _, _| Err(fault.clone().into()))?;
            }
            // No function hands out a handle, so there is never one to drop.
            (_, _, ComponentItem::Resource(_)) => {
                interface.resource(item, ResourceType::host::<()>(), |_, _| Ok(()))?;
            }
            _ => {}
        }
    }
    Ok(())
}
