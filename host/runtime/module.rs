//! A compiled component, and the cache that spares every call but the first the compiling.

use super::imports::{self, InstanceState};
use super::{Fault, admission};
use crate::files::Durability;
use crate::store::{Source, Store};
use anyhow::{Context, Result};
use wasmtime::component::{Component, InstancePre, Linker};
use wasmtime::{Config, Engine};

/// The standard component.
pub static BUILT_IN: &[u8] = include_bytes!("../../policy/sayso.wasm");
/// The largest policy module that is read.
pub const MAX_MODULE_BYTES: usize = 64 * 1024 * 1024;

/// A policy component, ready to be instantiated. Cloning it is cheap.
#[derive(Clone)]
pub struct Module {
    pub(super) linked: InstancePre<InstanceState>,
    digest: String,
}

/// Compiling and running need the same settings. Setting up the compiler costs time, so running goes without.
fn engine(compiler: bool, timed: bool) -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .epoch_interruption(timed)
        .wasm_relaxed_simd(false)
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false)
        .enable_compiler(compiler);
    if compiler {
        config.cranelift_nan_canonicalization(true);
    }
    Engine::new(&config)
}

impl Module {
    /// Maps the component's compiled code from the state folder, compiling it first if it is not there.
    pub fn open(source: &Source, store: &Store) -> Result<Self> {
        Self::load(source, store, true)
    }

    /// As [`open`](Self::open), but what it has to compile it does not store.
    pub fn open_read_only(source: &Source, store: &Store) -> Result<Self> {
        Self::load(source, store, false)
    }

    fn load(source: &Source, store: &Store, cache: bool) -> Result<Self> {
        let digest = source
            .digest()
            .unwrap_or(env!("SAYSO_COMPONENT_SHA256"))
            .to_owned();
        let path = store.path(format!(
            "compiled/{digest}-{}.cwasm",
            env!("CARGO_PKG_VERSION")
        ));
        let built_in = digest == env!("SAYSO_COMPONENT_SHA256");
        let runner = engine(false, !built_in)?;
        // SAFETY: the file is native code. It lies in a folder that only the user can enter and that the
        // gate forbids an agent to change, and Sayso only ever replaces it by rename.
        let map = || unsafe { Component::deserialize_file(&runner, &path) }.ok();
        let component = match source.unchanged_since(&path, store).then(map).flatten() {
            Some(component) => component,
            None => {
                let compiler = engine(true, !built_in)?;
                let code = match source.bytes(store)? {
                    Some(bytes) if !built_in => admission::compile(compiler, bytes)?,
                    _ => compiler.precompile_component(BUILT_IN)?,
                };
                if cache {
                    // Without the cache Sayso is slow but right, and the log will report a full disk.
                    let _ = store.write(&path, &code, Durability::Synced);
                }
                // SAFETY: these bytes come straight from the compiler.
                unsafe { Component::deserialize(&runner, &code) }?
            }
        };
        let mut linker = Linker::new(&runner);
        imports::link(&mut linker)?;
        if !built_in {
            admission::link(&mut linker, &component)?;
            admission::keep_time(&runner).context("cannot time it")?;
        }
        let linked = linker.instantiate_pre(&component).map_err(|error| {
            Fault::new(
                "contract_mismatch",
                format!("the policy module's imports do not fit: {error:#}"),
            )
        })?;
        Ok(Self { linked, digest })
    }

    /// The names of the interfaces that it imports.
    pub fn imports(&self) -> Vec<String> {
        let outline = self.linked.component().component_type();
        outline
            .imports(self.linked.engine())
            .map(|(name, _)| name.into())
            .collect()
    }

    /// The names of the interfaces that it exports.
    pub fn exports(&self) -> Vec<String> {
        let outline = self.linked.component().component_type();
        outline
            .exports(self.linked.engine())
            .map(|(name, _)| name.into())
            .collect()
    }

    /// The SHA-256 of the component's bytes.
    pub fn digest(&self) -> &str {
        &self.digest
    }
}
