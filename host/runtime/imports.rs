//! What an instance may ask of the host, and how much of it.

use super::dynamic::{from_value, to_value};
use super::{CONTRACT, Fault, interface};
use crate::wire::{AppendError, Decision, Failure, Health, Question, Reply};
use std::any::Any;
use wasmtime::component::{Linker, LinkerInstance, Val};
use wasmtime::{ResourceLimiter, StoreContextMut};

/// The most linear memory that an instance may have.
const MAX_MEMORY: usize = 512 << 20;
const MAX_TABLE_ELEMENTS: usize = 100_000;
/// The most core instances, memories or tables in one component.
const MAX_PARTS: usize = 32;

/// The answers to one `decide` or `opine`. An error ends the call.
pub trait Imports: Any + Send {
    fn status(&mut self) -> Result<Health, Fault>;
    fn append(&mut self, decision: Decision) -> Result<Result<(), AppendError>, Fault>;
    fn ask(&mut self, question: Question) -> Result<Result<Reply, Failure>, Fault>;
}

/// The imports of the call in progress, and how often each may still be used.
pub(super) struct ImportBudget {
    pub imports: Box<dyn Imports>,
    statuses: u8,
    appends: u8,
    asks: u8,
}

impl ImportBudget {
    pub fn new(imports: Box<dyn Imports>) -> Self {
        Self {
            imports,
            statuses: 8,
            appends: 1,
            asks: 1,
        }
    }

    /// Whether the log has been written to or the model asked.
    pub fn has_acted(&self) -> bool {
        self.appends == 0 || self.asks == 0
    }
}

/// The host's side of one instance.
#[derive(Default)]
pub(super) struct InstanceState {
    /// None during a pure call.
    pub grant: Option<ImportBudget>,
    /// The time that the call in progress gets anew after each use of an import.
    pub ticks: u64,
    memory: usize,
}

impl InstanceState {
    fn spend(
        &mut self,
        name: &str,
        allowance: fn(&mut ImportBudget) -> &mut u8,
    ) -> Result<&mut dyn Imports, Fault> {
        let misuse = |how| {
            Fault::new(
                "import_misuse",
                format!("the policy module called `{name}` {how}"),
            )
        };
        let grant = self
            .grant
            .as_mut()
            .ok_or_else(|| misuse("from a pure function"))?;
        let left = allowance(grant);
        *left = left.checked_sub(1).ok_or_else(|| misuse("too often"))?;
        Ok(grant.imports.as_mut())
    }
}

impl ResourceLimiter for InstanceState {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.memory = self.memory.saturating_add(desired.saturating_sub(current));
        if self.memory > MAX_MEMORY {
            let message = format!(
                "the policy module wanted more than {} MiB of memory",
                MAX_MEMORY >> 20
            );
            return Err(Fault::new("memory_exhausted", message).into());
        }
        Ok(true)
    }

    fn table_growing(
        &mut self,
        _: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }

    fn instances(&self) -> usize {
        MAX_PARTS
    }

    fn memories(&self) -> usize {
        MAX_PARTS
    }

    fn tables(&self) -> usize {
        MAX_PARTS
    }
}

type Caller<'a> = StoreContextMut<'a, InstanceState>;

/// Answers one use of an import. The time that the log or the model takes is not the module's.
fn serve<T>(
    mut caller: Caller,
    name: &str,
    allowance: fn(&mut ImportBudget) -> &mut u8,
    answer: impl FnOnce(&mut dyn Imports) -> Result<T, Fault>,
) -> wasmtime::Result<(T,)> {
    let answer = answer(caller.data_mut().spend(name, allowance)?)?;
    caller.set_epoch_deadline(caller.data().ticks);
    Ok((answer,))
}

fn status(caller: Caller, (): ()) -> wasmtime::Result<(Health,)> {
    serve(
        caller,
        "status",
        |grant| &mut grant.statuses,
        |imports| imports.status(),
    )
}

fn append(
    caller: Caller,
    (decision,): (Decision,),
) -> wasmtime::Result<(Result<(), AppendError>,)> {
    serve(
        caller,
        "append",
        |grant| &mut grant.appends,
        |imports| imports.append(decision),
    )
}

fn ask(caller: Caller, (question,): (Question,)) -> wasmtime::Result<(Result<Reply, Failure>,)> {
    serve(
        caller,
        "ask",
        |grant| &mut grant.asks,
        |imports| imports.ask(question),
    )
}

/// Defines `audit-log` and `model-resolution`.
pub(super) fn link(linker: &mut Linker<InstanceState>) -> wasmtime::Result<()> {
    let mut log = linker.instance(&interface("audit-log", CONTRACT))?;
    log.func_wrap("status", status)?;
    log.func_wrap("append", append)?;
    linker
        .instance(&interface("model-resolution", CONTRACT))?
        .func_wrap("ask", ask)
}

/// Defines them for a module of another `contract`, with whatever types it gives them.
pub(super) fn link_for_replay(
    linker: &mut Linker<InstanceState>,
    contract: &str,
) -> wasmtime::Result<()> {
    fn define<T: serde::Serialize + 'static>(
        interface: &mut LinkerInstance<InstanceState>,
        name: &str,
        import: fn(Caller, Option<&Val>) -> wasmtime::Result<(T,)>,
    ) -> wasmtime::Result<()> {
        interface.func_new(name, move |caller, signature, params, results| {
            let (answer,) = import(caller, params.first())?;
            for (result, ty) in results.iter_mut().zip(signature.results()) {
                *result = to_value(&answer, &ty)?;
            }
            Ok(())
        })
    }
    let mut log = linker.instance(&interface("audit-log", contract))?;
    define(&mut log, "status", |caller, _| status(caller, ()))?;
    define(&mut log, "append", |caller, value| {
        append(caller, (from_value(value)?,))
    })?;
    let mut model = linker.instance(&interface("model-resolution", contract))?;
    define(&mut model, "ask", |caller, value| {
        ask(caller, (from_value(value)?,))
    })
}
