//! World `module` of the contract, bound to a [`Gate`]. The WIT types are `sayso::wire`'s own.

use crate::{Gate, Host, HouseRule, redact};
use ::sayso::wire::{
    AppendError, Assessment, Call, Context, Decision, Diagnostic, Failure, Health,
};
use ::sayso::wire::{FileClass, Pending, Places, Prepared, Question, Reply, Request};
use generated::sayso::gate::{audit_log, model_resolution};
use std::cell::RefCell;

#[allow(
    unsafe_code,
    clippy::all,
    clippy::restriction,
    reason = "generated code"
)]
pub mod generated {
    wit_bindgen::generate!({
        path: "../wit",
        world: "module",
        pub_export_macro: true,
        export_macro_name: "export_gate",
        with: {
            "sayso:gate/audit-log@2.0.0/verdict": ::sayso::wire::Verdict,
            "sayso:gate/audit-log@2.0.0/needs": ::sayso::wire::Needs,
            "sayso:gate/audit-log@2.0.0/mode": ::sayso::wire::Mode,
            "sayso:gate/audit-log@2.0.0/category": ::sayso::wire::Category,
            "sayso:gate/audit-log@2.0.0/risk": ::sayso::wire::Risk,
            "sayso:gate/audit-log@2.0.0/fact": ::sayso::wire::Fact,
            "sayso:gate/audit-log@2.0.0/effect": ::sayso::wire::Effect,
            "sayso:gate/audit-log@2.0.0/assessment": ::sayso::wire::Assessment,
            "sayso:gate/audit-log@2.0.0/opinion": ::sayso::wire::Opinion,
            "sayso:gate/audit-log@2.0.0/judgment": ::sayso::wire::Judgment,
            "sayso:gate/audit-log@2.0.0/health-gate": ::sayso::wire::HealthGate,
            "sayso:gate/audit-log@2.0.0/decision": ::sayso::wire::Decision,
            "sayso:gate/audit-log@2.0.0/health": ::sayso::wire::Health,
            "sayso:gate/audit-log@2.0.0/append-error": ::sayso::wire::AppendError,
            "sayso:gate/model-resolution@2.0.0/question": ::sayso::wire::Question,
            "sayso:gate/model-resolution@2.0.0/reply": ::sayso::wire::Reply,
            "sayso:gate/model-resolution@2.0.0/failure-code": ::sayso::wire::FailureCode,
            "sayso:gate/model-resolution@2.0.0/failure": ::sayso::wire::Failure,
            "sayso:gate/gate@2.0.0/access": ::sayso::wire::Access,
            "sayso:gate/gate@2.0.0/content": ::sayso::wire::Content,
            "sayso:gate/gate@2.0.0/file-access": ::sayso::wire::FileAccess,
            "sayso:gate/gate@2.0.0/operation": ::sayso::wire::Operation,
            "sayso:gate/gate@2.0.0/call": ::sayso::wire::Call,
            "sayso:gate/gate@2.0.0/floor": ::sayso::wire::Floor,
            "sayso:gate/gate@2.0.0/request": ::sayso::wire::Request,
            "sayso:gate/gate@2.0.0/places": ::sayso::wire::Places,
            "sayso:gate/gate@2.0.0/query": ::sayso::wire::Query,
            "sayso:gate/gate@2.0.0/answer": ::sayso::wire::Answer,
            "sayso:gate/gate@2.0.0/prepared": ::sayso::wire::Prepared,
            "sayso:gate/gate@2.0.0/settings": ::sayso::wire::Settings,
            "sayso:gate/gate@2.0.0/config": ::sayso::wire::Config,
            "sayso:gate/gate@2.0.0/stage": ::sayso::wire::Stage,
            "sayso:gate/gate@2.0.0/session": ::sayso::wire::Session,
            "sayso:gate/gate@2.0.0/context": ::sayso::wire::Context,
            "sayso:gate/gate@2.0.0/file-class": ::sayso::wire::FileClass,
            "sayso:gate/gate@2.0.0/span": ::sayso::wire::Span,
            "sayso:gate/gate@2.0.0/diagnostic": ::sayso::wire::Diagnostic,
        },
    });
}

thread_local! {
    static GATE: RefCell<Gate> = const { RefCell::new(Gate::new(None)) };
}

/// Lends this instance's gate to an export.
pub fn with_gate<T>(work: impl FnOnce(&Gate) -> T) -> T {
    GATE.with_borrow(work)
}

/// A component's own part. [`export_module!`](crate::export_module) implements it.
pub trait Module {
    const HOUSE_RULE: Option<HouseRule>;
}

/// Makes this crate a policy module: the standard gate, made stricter by a [`HouseRule`] if one is named.
#[macro_export]
macro_rules! export_module {
    () => {
        $crate::export_module!(@with None);
    };
    (@with $rule:expr) => {
        struct SaysoModule;
        impl $crate::bindings::Module for SaysoModule {
            const HOUSE_RULE: Option<$crate::HouseRule> = $rule;
        }
        // The exports' names are not valid symbols in a native library.
        #[cfg(target_family = "wasm")]
        $crate::bindings::generated::export_gate!(SaysoModule with_types_in $crate::bindings::generated);
        const _: Option<$crate::HouseRule> = <SaysoModule as $crate::bindings::Module>::HOUSE_RULE;
    };
    ($rule:expr) => {
        $crate::export_module!(@with Some($rule));
    };
}

struct WitImports;

impl Host for WitImports {
    fn status(&mut self) -> Health {
        audit_log::status()
    }

    fn append(&mut self, decision: &Decision) -> Result<(), AppendError> {
        audit_log::append(decision)
    }

    fn ask(&mut self, question: &Question) -> Result<Reply, Failure> {
        model_resolution::ask(question)
    }
}

impl<M: Module> generated::exports::sayso::gate::gate::Guest for M {
    fn compile(yaml: Option<Vec<u8>>) -> Result<Vec<u8>, Vec<Diagnostic>> {
        Gate::compile(yaml.as_deref())
    }

    fn load(compiled: Vec<u8>) -> Result<(), String> {
        GATE.with_borrow_mut(|gate| {
            *gate = Gate::new(M::HOUSE_RULE);
            gate.load(compiled)
        })
    }

    fn redact(text: String) -> String {
        redact::text(&text).into_owned()
    }

    fn classify_files(paths: Vec<String>, context: Context) -> Vec<FileClass> {
        with_gate(|gate| gate.classify_files(&paths, &context))
    }

    fn prepare(call: Call, places: Places) -> Prepared {
        with_gate(|gate| gate.prepare(&call, &places))
    }

    fn explain(request: Request, context: Context) -> Pending<Assessment> {
        with_gate(|gate| gate.explain(&request, &context))
    }

    fn decide(request: Request, context: Context) -> Pending<Decision> {
        with_gate(|gate| gate.decide(&request, &context, &mut WitImports))
    }

    fn opine(request: Request, context: Context) -> Pending<Decision> {
        with_gate(|gate| gate.opine(&request, &context, &mut WitImports))
    }
}
