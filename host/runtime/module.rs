//! A compiled component, and the cache that spares every call but the first the compiling.

use super::imports::{self, InstanceState};
use super::{Fault, admission, compiled};
use crate::store::{Source, Store};
use anyhow::{Context, Result};
use rustix::process::{Resource, getrlimit};
use std::path::Path;
use wasmtime::component::{Component, InstancePre, Linker};
use wasmtime::{Config, Engine};

/// The standard component.
pub static BUILT_IN: &[u8] = include_bytes!("../../policy/sayso.wasm");
/// Its native code in a release, and empty in any other build.
static PRECOMPILED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/precompiled.cwasm"));
/// The largest policy module that is read.
pub const MAX_MODULE_BYTES: usize = 64 * 1024 * 1024;
/// The address space that a memory reserves at a time where that is limited.
const FRUGAL_RESERVATION: u64 = 64 << 20;

/// A policy component, ready to be instantiated. Cloning it is cheap.
#[derive(Clone)]
pub struct Module {
    pub(super) linked: InstancePre<InstanceState>,
    digest: String,
}

/// What compiling and running must agree on.
#[derive(Clone, Copy)]
struct EngineSettings {
    /// Whether the module is held to the clock as well as to its fuel.
    timed: bool,
    /// Whether address space is limited (`ulimit -v`). Otherwise each instance reserves 4 GiB of it, which
    /// spares the code a check at every access.
    frugal: bool,
}

impl EngineSettings {
    /// Setting up the compiler costs time, so running goes without.
    fn config(self, compiler: bool) -> Config {
        let mut config = Config::new();
        config
            .consume_fuel(true)
            .epoch_interruption(self.timed)
            .wasm_relaxed_simd(false)
            .wasm_backtrace_max_frames(None)
            .generate_address_map(false)
            .native_unwind_info(false)
            .enable_compiler(compiler);
        if self.frugal {
            config
                .memory_reservation(FRUGAL_RESERVATION)
                .memory_reservation_for_growth(FRUGAL_RESERVATION);
        }
        if compiler {
            config.cranelift_nan_canonicalization(true);
        }
        config
    }
}

/// The built-in component's native code for any processor of `target`, which a release embeds.
pub fn precompile(target: &str) -> Result<Vec<u8>> {
    let settings = EngineSettings {
        timed: false,
        frugal: false,
    };
    Ok(Engine::new(settings.config(true).target(target)?)?.precompile_component(BUILT_IN)?)
}

/// The code at `path`, mapped or, where the folder is mounted `noexec`, copied.
fn stored_code(runner: &Engine, path: &Path) -> Option<Component> {
    // SAFETY: the file is native code. It lies in a folder that only the user can enter and that the gate
    // forbids an agent to change, and Sayso only ever replaces it by rename.
    unsafe {
        Component::deserialize_file(runner, path)
            .ok()
            .or_else(|| Component::deserialize(runner, compiled::read(path)?).ok())
    }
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
        let built_in = digest == env!("SAYSO_COMPONENT_SHA256");
        let settings = EngineSettings {
            timed: !built_in,
            frugal: getrlimit(Resource::As).current.is_some(),
        };
        let variant = if settings.frugal { "-frugal" } else { "" };
        let name = format!("{}{variant}.cwasm", env!("CARGO_PKG_VERSION"));
        let path = compiled::path(store, &digest, &name);
        let runner = Engine::new(&settings.config(false))?;
        let stored = || {
            let current = source.unchanged_since(&path, store);
            current.then(|| stored_code(&runner, &path)).flatten()
        };
        let compile = || -> Result<Component> {
            let _turn = cache.then(|| compiled::take_turn(store));
            if cache {
                compiled::clear_suspect(store, &path);
            }
            if let Some(component) = stored() {
                return Ok(component);
            }
            let compiler = Engine::new(&settings.config(true))?;
            let code = match source.bytes(store)? {
                Some(bytes) if !built_in => admission::compile(compiler, bytes)?,
                // SAFETY: `precompile` made these bytes. Under other settings they are refused.
                _ if unsafe { Component::deserialize(&runner, PRECOMPILED) }.is_ok() => {
                    PRECOMPILED.to_vec()
                }
                _ => compiler.precompile_component(BUILT_IN)?,
            };
            if cache {
                compiled::write(store, &path, &code);
                if built_in {
                    compiled::remove_superseded(store, &digest, &path);
                }
            }
            // SAFETY: these bytes come straight from the compiler.
            Ok(unsafe { Component::deserialize(&runner, &code) }?)
        };
        compiled::note_in_use(&path);
        let component = stored().map_or_else(compile, Ok)?;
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
