//! One instance of a component, and typed calls into it. After a [`Fault`] it must be dropped.

use super::imports::{ImportBudget, InstanceState};
use super::{CONTRACT, Fault, Imports, Module, admission, compiled, dynamic, interface};
use crate::store::{Source, Store};
use crate::wire::{
    Assessment, Call, Context, Decision, Diagnostic, Pending, Places, Prepared, Request,
};
use anyhow::{Result, anyhow};
use std::any::Any;
use wasmtime::component::{ComponentNamedList, Func, Lift, Lower, TypedFunc, Val};

/// Fuel is about one unit per instruction. It stops a module at the same point on every machine, and a
/// loop within about half a second. An ordinary call uses under a thousandth of this.
const BASE_FUEL: u64 = 500_000_000;
const FUEL_PER_INPUT_BYTE: u64 = 4_000;

/// The most that a call about one tool call may hand to the host at once, as a result or to an import.
const BASE_OUTPUT_BYTES: usize = 8 << 20;
const OUTPUT_PER_INPUT_BYTE: usize = 16;

/// Gives the next call fuel, and time to burn it, in proportion to the bytes it has to work through.
fn refuel(store: &mut wasmtime::Store<InstanceState>, size: usize) -> wasmtime::Result<()> {
    let fuel = BASE_FUEL + FUEL_PER_INPUT_BYTE * size as u64;
    store.data_mut().ticks = admission::ticks(fuel);
    store.set_epoch_deadline(store.data().ticks);
    store.set_fuel(fuel)
}

type Contextual<T> = TypedFunc<(&'static Request, &'static Context), (Pending<T>,)>;

/// The two exports that use the imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Decide,
    Opine,
}

impl Export {
    fn name(self) -> &'static str {
        match self {
            Self::Decide => "decide",
            Self::Opine => "opine",
        }
    }
}

/// A constitution as one module compiled it.
#[derive(Clone, Debug)]
pub struct Rules(Vec<u8>);

/// A constitution that does not compile.
#[derive(Clone, Debug)]
pub struct InvalidConstitution {
    pub source: Source,
    pub mistakes: Vec<Diagnostic>,
}

impl std::fmt::Display for InvalidConstitution {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let first = self
            .mistakes
            .first()
            .map_or("no cause was given", |mistake| &mistake.message);
        write!(
            f,
            "the constitution is not valid: {first} (`sayso policy check` lists every mistake)"
        )
    }
}

impl std::error::Error for InvalidConstitution {}

/// A component with its own memory.
pub struct Instance {
    store: wasmtime::Store<InstanceState>,
    instance: wasmtime::component::Instance,
    /// The module's contract version, if that is not today's.
    other_contract: Option<String>,
    // Finding and type-checking a function costs more than calling it, so each is looked up on first use.
    prepare: Option<TypedFunc<(&'static Call, &'static Places), (Prepared,)>>,
    explain: Option<Contextual<Assessment>>,
    decide: Option<Contextual<Decision>>,
}

impl Module {
    /// The version of the contract that it was built for, if that is not today's.
    pub fn other_contract(&self) -> Option<String> {
        let is_built_in = self.digest() == env!("SAYSO_COMPONENT_SHA256");
        (!is_built_in).then(|| admission::other_contract(self.linked.component()))?
    }

    /// Fails for a module of another contract version, which can only replay its own records.
    pub fn check_contract(&self) -> Result<(), Fault> {
        self.other_contract().map_or(Ok(()), |other| {
            let message = format!(
                "the policy module was built for contract {other}, and this Sayso has {CONTRACT}; rebuild \
                 it and run `sayso module pin FILE`, or run `sayso module pin --remove`"
            );
            Err(Fault::new("contract_mismatch", message))
        })
    }

    /// A fresh instance with no constitution loaded.
    pub fn instantiate(&self) -> Result<Instance, Fault> {
        let mut store = wasmtime::Store::new(self.linked.engine(), InstanceState::default());
        store.limiter(|state| state);
        refuel(&mut store, 0)?;
        let instance = self.linked.instantiate(&mut store)?;
        Ok(Instance {
            store,
            instance,
            other_contract: self.other_contract(),
            prepare: None,
            explain: None,
            decide: None,
        })
    }

    /// An instance with a constitution in force, and that constitution's compiled form for further
    /// instances. The state folder remembers the compiled form, so the YAML is parsed once.
    pub fn with_constitution(&self, source: &Source, store: &Store) -> Result<(Instance, Rules)> {
        self.check_contract()?;
        let name = format!("{}.rules", source.cache_key());
        let path = compiled::path(store, self.digest(), &name);
        if source.unchanged_since(&path, store)
            && let Some(rules) = compiled::read(&path).map(Rules)
            && let Ok(instance) = self.with_rules(&rules)
        {
            return Ok((instance, rules));
        }
        let rules = self.compile(source, store)?;
        compiled::write(store, &path, &rules.0);
        Ok((self.with_rules(&rules)?, rules))
    }

    /// Compiles a constitution and writes nothing. Mistakes in it are an [`InvalidConstitution`].
    pub fn compile(&self, source: &Source, store: &Store) -> Result<Rules> {
        let yaml = source.bytes(store)?;
        // A short rule can name many triples, so every file gets the fuel of the largest.
        let size = crate::wire::MAX_CONSTITUTION_BYTES;
        let mut instance = self.instantiate()?;
        let (compiled,): (Result<Vec<u8>, Vec<Diagnostic>>,) =
            instance.invoke("gate", "compile", size, (yaml,))?;
        compiled.map(Rules).map_err(|mistakes| {
            anyhow!(InvalidConstitution {
                source: source.clone(),
                mistakes
            })
        })
    }

    /// A fresh instance with `rules` in force.
    pub fn with_rules(&self, rules: &Rules) -> Result<Instance, Fault> {
        let mut instance = self.instantiate()?;
        let (loaded,): (Result<(), String>,) =
            instance.invoke("gate", "load", rules.0.len(), (&rules.0[..],))?;
        loaded
            .map(|()| instance)
            .map_err(|why| Fault::new("constitution_unusable", why))
    }
}

impl Instance {
    fn export(&mut self, of: &str, name: &str) -> Result<Func, Fault> {
        let of = interface(of, self.other_contract.as_deref().unwrap_or(CONTRACT));
        let (instance, store) = (&self.instance, &mut self.store);
        (instance.get_export_index(&mut *store, None, &of))
            .and_then(|of| instance.get_export_index(&mut *store, Some(&of), name))
            .and_then(|index| instance.get_func(store, index))
            .ok_or_else(|| {
                let message = format!("`{name}` of {of} is not exported by the policy module");
                Fault::new("contract_mismatch", message)
            })
    }

    /// An exported function of one of the contract's interfaces, checked against these types.
    pub fn function<P, R>(&mut self, of: &str, name: &str) -> Result<TypedFunc<P, R>, Fault>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        self.export(of, name)?.typed(&self.store).map_err(|error| {
            let of = interface(of, CONTRACT);
            let message =
                format!("`{name}` of {of} has another type in the policy module: {error:#}");
            Fault::new("contract_mismatch", message)
        })
    }

    /// Calls a function with fuel in proportion to `size`, the number of bytes it has to work through.
    pub fn call<P, R>(
        &mut self,
        function: TypedFunc<P, R>,
        size: usize,
        params: P,
    ) -> Result<R, Fault>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        refuel(&mut self.store, size)?;
        Ok(function.call(&mut self.store, params)?)
    }

    /// Looks a function up and calls it once.
    pub fn invoke<P, R>(&mut self, of: &str, name: &str, size: usize, params: P) -> Result<R, Fault>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        let function = self.function(of, name)?;
        self.call(function, size, params)
    }

    /// As [`call`](Self::call), where what comes out is recorded and so must stay in proportion to `call`.
    fn call_about<P, R>(
        &mut self,
        function: TypedFunc<P, R>,
        call: &Call,
        params: P,
    ) -> Result<R, Fault>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        let usual = self.store.hostcall_fuel();
        self.store
            .set_hostcall_fuel(BASE_OUTPUT_BYTES + OUTPUT_PER_INPUT_BYTE * call.size());
        let answer = self.call(function, call.size(), params);
        self.store.set_hostcall_fuel(usual);
        answer
    }

    /// Checks that every function of `gate` is there with the contract's types. Calls do so only on first use.
    pub fn check_exports(&mut self) -> Result<(), Fault> {
        self.function::<(Option<Vec<u8>>,), (Result<Vec<u8>, Vec<Diagnostic>>,)>(
            "gate", "compile",
        )?;
        self.function::<(Vec<u8>,), (Result<(), String>,)>("gate", "load")?;
        self.function::<(String,), (String,)>("gate", "redact")?;
        self.prepare = Some(self.function("gate", "prepare")?);
        self.explain = Some(self.function("gate", "explain")?);
        self.decide = Some(self.function("gate", "decide")?);
        self.function("gate", "opine")
            .map(|_: Contextual<Decision>| ())
    }

    pub fn redact(&mut self, text: &str) -> Result<String, Fault> {
        self.invoke("gate", "redact", text.len(), (text,))
            .map(|(redacted,)| redacted)
    }

    pub fn prepare(&mut self, call: &Call, places: &Places) -> Result<Prepared, Fault> {
        let function = self
            .prepare
            .map_or_else(|| self.function("gate", "prepare"), Ok)?;
        self.prepare = Some(function);
        Ok(self.call_about(function, call, (call, places))?.0)
    }

    pub fn explain(
        &mut self,
        request: &Request,
        context: &Context,
    ) -> Result<Pending<Assessment>, Fault> {
        let function = self
            .explain
            .map_or_else(|| self.function("gate", "explain"), Ok)?;
        self.explain = Some(function);
        Ok(self
            .call_about(function, &request.call, (request, context))?
            .0)
    }

    /// Calls `decide` or `opine` with `imports` answering, and hands them back with whatever they noted.
    pub fn run<I: Imports>(
        &mut self,
        export: Export,
        request: &Request,
        context: &Context,
        imports: I,
    ) -> Result<(Pending<Decision>, I), Fault> {
        let function = match export {
            Export::Decide => {
                let function = self
                    .decide
                    .map_or_else(|| self.function("gate", "decide"), Ok)?;
                *self.decide.insert(function)
            }
            Export::Opine => self.function("gate", "opine")?,
        };
        self.granting(imports, |instance| {
            let (answer,) = instance.call_about(function, &request.call, (request, context))?;
            let grant = instance.store.data().grant.as_ref();
            if answer.is_err() && grant.is_some_and(ImportBudget::has_acted) {
                let message = "the policy module used an import while it still had questions";
                return Err(Fault::new("import_misuse", message));
            }
            Ok(answer)
        })
    }

    /// As [`run`](Self::run), in a module of any contract version, for the JSON of a record of its own.
    pub fn rerun<I: Imports>(
        &mut self,
        export: Export,
        record: &str,
        imports: I,
    ) -> Result<(Decision, I), Fault> {
        let function = self.export("gate", export.name())?;
        let call = |store: &mut wasmtime::Store<InstanceState>| {
            refuel(store, record.len())?;
            let record: serde_json::Value = serde_json::from_str(record)?;
            let lower =
                |(name, ty): (&str, _)| dynamic::lower(record.get(name).unwrap_or_default(), &ty);
            let params = function
                .ty(&store)
                .params()
                .map(lower)
                .collect::<wasmtime::Result<Vec<_>>>()?;
            let mut results = [Val::Bool(false)];
            function.call(store, &params, &mut results)?;
            dynamic::from_value(results.first())
        };
        self.granting(imports, |instance| Ok(call(&mut instance.store)?))
    }

    fn granting<I: Imports, T>(
        &mut self,
        imports: I,
        call: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<(T, I), Fault> {
        self.store.data_mut().grant = Some(ImportBudget::new(Box::new(imports)));
        let answer = call(self);
        let grant = self.store.data_mut().grant.take();
        let imports = grant.and_then(|grant| (grant.imports as Box<dyn Any>).downcast().ok());
        let lost = || Fault::new("module_trap", "the call's imports were lost");
        Ok((answer?, *imports.ok_or_else(lost)?))
    }
}
