//! A compiled component, and the cache that spares every call but the first the compiling.

use super::imports::{self, State};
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
    pub(super) linked: InstancePre<State>,
    digest: String,
}

/// Compiling and running need the same settings. Setting up the compiler costs time, so running goes without.
fn engine(compiler: bool) -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config
        .consume_fuel(true)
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
        let digest = source.digest().unwrap_or(env!("SAYSO_COMPONENT_SHA256")).to_owned();
        let path = store.path(format!("compiled/{digest}-{}.cwasm", env!("CARGO_PKG_VERSION")));
        let runner = engine(false)?;
        // SAFETY: the file is native code. It lies in a folder that only the user can enter and that the
        // gate forbids an agent to change, and Sayso only ever replaces it by rename.
        let map = || unsafe { Component::deserialize_file(&runner, &path) }.ok();
        let component = match source.unchanged_since(&path, store).then(map).flatten() {
            Some(component) => component,
            None => {
                let bytes = source.bytes(store)?;
                let code = engine(true)?
                    .precompile_component(bytes.as_deref().unwrap_or(BUILT_IN))
                    .map_err(anyhow::Error::from)
                    .context("it is not a WebAssembly component")?;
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
        Ok(Self { linked: linker.instantiate_pre(&component)?, digest })
    }

    /// The SHA-256 of the component's bytes.
    pub fn digest(&self) -> &str {
        &self.digest
    }
}
