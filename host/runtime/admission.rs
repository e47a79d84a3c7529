//! What a module other than the built-in one must satisfy, and the limits that fuel cannot enforce.
//!
//! Fuel counts instructions. It does not count compiling, calls into the runtime or cache misses, so
//! such a module is also held to a shape and to the clock. The built-in one pays for none of this.

use super::imports::{self, InstanceState};
use super::{CONTRACT, Fault, interface, wasi};
use anyhow::{Context, Result, bail};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use wasmparser::{CanonicalFunction, Encoding, Parser, Payload};
use wasmtime::Engine;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Linker};

const INVALID: &str = "it is not a valid WebAssembly component";
/// The most code in a module, and in one function. An unoptimised build of the example is well inside both.
const MAX_CODE_BYTES: usize = 16 << 20;
const MAX_FUNCTION_BYTES: usize = 1 << 20;
/// The built-in component takes a few seconds.
const MAX_COMPILE_TIME: Duration = Duration::from_secs(60);
/// How often a running module's time is counted.
const TICK: Duration = Duration::from_millis(100);
/// The time that a module has until it returns or uses an import: ten times what its fuel should last.
const FUEL_PER_TICK: u64 = 10_000_000;

/// The ticks that a call with this much fuel may take.
pub(super) fn ticks(fuel: u64) -> u64 {
    fuel / FUEL_PER_TICK
}

/// Counts time for the modules of `engine`, for as long as it exists.
pub(super) fn keep_time(engine: &Engine) -> std::io::Result<()> {
    let engine = engine.weak();
    let count = move || {
        while engine
            .upgrade()
            .map(|engine| engine.increment_epoch())
            .is_some()
        {
            std::thread::sleep(TICK);
        }
    };
    std::thread::Builder::new().spawn(count).map(drop)
}

/// Refuses a shape that costs time or memory which no limit sees. No toolchain emits one for this contract.
fn check_shape(bytes: &[u8]) -> Result<()> {
    let refuse =
        |how: &str| Err(Fault::new("module_refused", format!("the policy module {how}")).into());
    let (mut depth, mut code) = (0_u32, 0);
    for payload in Parser::new(0).parse_all(bytes) {
        match payload.context(INVALID)? {
            Payload::Version {
                encoding: Encoding::Module,
                ..
            } if depth == 0 => {
                bail!("it is a core module and not a component; build it for `wasm32-wasip2`")
            }
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            // Each level of nesting can double the code that is generated.
            Payload::ModuleSection { .. }
            | Payload::ComponentSection { .. }
            | Payload::ComponentInstanceSection(_)
                if depth > 1 =>
            {
                return refuse("is composed of several components");
            }
            // Handles live in the host's memory, outside the module's allowance.
            Payload::ComponentCanonicalSection(functions) => {
                for function in functions {
                    if matches!(
                        function.context(INVALID)?,
                        CanonicalFunction::ResourceNew { .. }
                    ) {
                        return refuse("defines resources, which the contract has no use for");
                    }
                }
            }
            Payload::CodeSectionEntry(function) => {
                let size = function.as_bytes().len();
                code += size;
                if size > MAX_FUNCTION_BYTES || code > MAX_CODE_BYTES {
                    let (all, one) = (MAX_CODE_BYTES >> 20, MAX_FUNCTION_BYTES >> 20);
                    return refuse(&format!(
                        "has more than {all} MiB of code, or {one} MiB in one function"
                    ));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Compiles a module, or gives up on it. The compiler cannot be stopped, so it is then left to finish alone.
pub(super) fn compile(compiler: Engine, bytes: Vec<u8>) -> Result<Vec<u8>> {
    if !bytes.starts_with(b"\0asm") {
        bail!("it is not a WebAssembly file");
    }
    check_shape(&bytes)?;
    let (done, result) = mpsc::channel();
    std::thread::Builder::new()
        .spawn(move || done.send(compiler.precompile_component(&bytes)).ok())?;
    match result.recv_timeout(MAX_COMPILE_TIME) {
        Ok(code) => code.map_err(anyhow::Error::from).context(INVALID),
        Err(RecvTimeoutError::Disconnected) => bail!("the compiler failed on it"),
        Err(RecvTimeoutError::Timeout) => {
            let message = format!(
                "the policy module did not compile in {} s",
                MAX_COMPILE_TIME.as_secs()
            );
            Err(Fault::new("module_timeout", message).into())
        }
    }
}

/// The version of the contract that a module was built for, if that is not today's.
pub(super) fn other_contract(component: &Component) -> Option<String> {
    let (engine, outline) = (component.engine(), component.component_type());
    let names = outline.imports(engine).chain(outline.exports(engine));
    let mut versions =
        names.filter_map(|(name, _)| Some(name.strip_prefix("sayso:gate/")?.split_once('@')?.1));
    versions
        .find(|version| *version != CONTRACT)
        .map(String::from)
}

/// Checks the names that a module imports and exports, and defines its WASI imports in `linker`. A
/// module of another contract version is linked too, since its records must replay.
pub(super) fn link(linker: &mut Linker<InstanceState>, component: &Component) -> Result<(), Fault> {
    let (engine, outline) = (component.engine(), component.component_type());
    let other = other_contract(component);
    if let Some(contract) = &other {
        imports::link_for_replay(linker, contract)?;
    }
    let interface = |name| interface(name, other.as_deref().unwrap_or(CONTRACT));
    let ours = ["audit-log", "model-resolution"].map(interface);
    for (name, import) in outline.imports(engine) {
        match &import.ty {
            ComponentItem::ComponentInstance(expected) if wasi::covers(name) => {
                wasi::link(linker, engine, name, expected)?;
            }
            _ if ours.iter().any(|ours| ours == name) => {}
            _ => {
                let message = format!(
                    "the policy module imports `{name}`, and may import only audit-log, model-resolution and WASI"
                );
                return Err(Fault::new("foreign_import", message));
            }
        }
    }
    let gate = interface("gate");
    match outline.get_export(engine, &gate) {
        Some(_) => Ok(()),
        None => Err(Fault::new(
            "contract_mismatch",
            format!("the policy module does not export {gate}"),
        )),
    }
}
