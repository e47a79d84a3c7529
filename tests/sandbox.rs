//! A policy module that misbehaves ends in a defer that names the misdeed, and spoils no later call.

use crate::support::{Sandbox, source};
use sayso::runtime::Module;
use sayso::store::Source;
use sayso::wire::{Call, Decision, Failure, FailureCode, Reply, Verdict};
use sayso::{Ask, Gate, Inquiry, Model, Options};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The text of the module whose commands choose its misdeed.
pub fn rogue() -> String {
    std::fs::read_to_string(source("fixtures/modules/rogue.wat")).unwrap()
}

/// Writes the binary form of `text` into the sandbox's home.
pub fn assemble(sandbox: &Sandbox, text: &str) -> PathBuf {
    sandbox.write(
        sandbox.home.join("module.wasm"),
        wat::parse_str(text).unwrap(),
    )
}

#[derive(Default)]
struct Counting(AtomicUsize);

impl Model for Counting {
    fn ask(&self, _: &Inquiry<'_>) -> Result<Reply, Failure> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Err(FailureCode::ModelRefused.because("it only counts"))
    }
}

struct Trial {
    sandbox: Sandbox,
    gate: Gate,
    model: Arc<Counting>,
}

impl Trial {
    fn of(text: &str) -> Self {
        let sandbox = Sandbox::cold();
        sandbox.config("version: 2\nmode: enforce\n");
        let model = Arc::new(Counting::default());
        let module = Some(assemble(&sandbox, text));
        let gate = Gate::open(Options {
            module,
            model: Some(model.clone()),
            ..sandbox.options()
        })
        .unwrap();
        Self {
            sandbox,
            gate,
            model,
        }
    }

    fn decide(&self, command: &str) -> Decision {
        self.gate
            .decide(Ask::new(Call::shell(command, "/"), None))
            .decision
    }

    /// The kinds of the records so far.
    fn kinds(&self) -> Vec<String> {
        self.sandbox
            .records()
            .iter()
            .map(|record| record["kind"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    fn defers(&self, command: &str, code: &str) -> String {
        let decision = self.decide(command);
        assert_eq!(
            (decision.verdict, decision.code.as_str()),
            (Verdict::Defer, code),
            "{}",
            decision.message
        );
        let last = self.sandbox.records().pop().unwrap();
        assert_eq!(
            (last["kind"].as_str(), last["body"]["code"].as_str()),
            (Some("failure"), Some(code))
        );
        decision.message
    }
}

#[track_caller]
fn defers_and_recovers(command: &str, code: &str) -> Trial {
    let trial = Trial::of(&rogue());
    trial.defers(command, code);
    assert_eq!(trial.decide("behave").verdict, Verdict::Allow);
    trial
}

#[test]
fn the_standard_component_imports_only_the_log_and_the_model() {
    let sandbox = Sandbox::new();
    let module = Module::open(&Source::BuiltIn, &sandbox.options().store()).unwrap();
    assert_eq!(
        module.imports(),
        [
            format!("sayso:gate/audit-log@{}", sayso::wire::CONTRACT),
            format!("sayso:gate/model-resolution@{}", sayso::wire::CONTRACT)
        ]
    );
}

#[test]
fn a_trap_defers() {
    defers_and_recovers("trap", "module_trap");
}

#[test]
fn a_loop_runs_out_of_fuel() {
    defers_and_recovers("loop", "fuel_exhausted");
}

#[test]
fn recursion_runs_out_of_stack() {
    defers_and_recovers("recurse", "stack_exhausted");
}

#[test]
fn hoarding_runs_out_of_memory() {
    defers_and_recovers("hoard", "memory_exhausted");
}

#[test]
fn bulk_memory_operations_cost_fuel_by_the_byte() {
    defers_and_recovers("fill", "fuel_exhausted");
}

#[test]
fn work_that_fuel_does_not_see_runs_out_of_time() {
    defers_and_recovers("stall", "module_timeout");
}

#[test]
fn flooding_the_log_stores_one_record() {
    assert_eq!(
        defers_and_recovers("logs", "import_misuse").kinds(),
        ["decision", "failure", "decision"]
    );
}

#[test]
fn a_huge_record_is_not_stored() {
    assert_eq!(
        defers_and_recovers("huge", "module_trap").kinds(),
        ["failure", "decision"]
    );
}

#[test]
fn flooding_the_model_asks_it_once() {
    assert_eq!(
        defers_and_recovers("asks", "import_misuse")
            .model
            .0
            .load(Ordering::Relaxed),
        1
    );
}

#[test]
fn an_allow_without_a_record_is_not_honoured() {
    defers_and_recovers("unrecorded", "allow_unrecorded");
}

#[test]
fn an_allow_recorded_as_something_else_is_not_honoured() {
    defers_and_recovers("swap", "allow_unrecorded");
}

#[test]
fn wasi_gives_a_constant_seed_and_no_environment_and_nothing_else() {
    let trial = Trial::of(&rogue());
    assert_eq!(trial.decide("seed").verdict, Verdict::Allow);
    assert!(
        trial
            .defers("clock", "wasi_denied")
            .contains("`now` of wasi:clocks/monotonic-clock")
    );
}

#[test]
fn a_module_that_cannot_be_put_in_force_defers_every_call() {
    let rogue = rogue();
    let with = |item: &str| rogue.replacen("(component\n", &format!("(component {item}\n"), 1);
    let huge_function = format!("(core module (func {}))", "nop ".repeat(1 << 20));
    let cases = [
        (
            with(r#"(import "acme:net/socket" (instance (export "open" (func))))"#),
            "foreign_import",
            "acme:net/socket",
        ),
        (
            with(r#"(import "exec" (func))"#),
            "foreign_import",
            "`exec`",
        ),
        (
            rogue.replace("@2.0.0", "@9.0.0"),
            "contract_mismatch",
            "built for contract 9.0.0",
        ),
        (
            rogue.replace("\"input-tokens\" (option u32)", "\"tokens\" (option u32)"),
            "contract_mismatch",
            "`ask`",
        ),
        (
            rogue.replace("\"filters\"", "\"other\""),
            "contract_mismatch",
            "`prepare`",
        ),
        (
            "(component)".into(),
            "contract_mismatch",
            "does not export sayso:gate/gate@2.0.0",
        ),
        (
            rogue.replace("(;compile;)", "(call $loop)"),
            "fuel_exhausted",
            "fuel",
        ),
        (
            rogue.replace("(;compile;)", "(call $record)"),
            "import_misuse",
            "from a pure function",
        ),
        (
            rogue.replace("(func $trap", "(start $loop) (func $trap"),
            "fuel_exhausted",
            "fuel",
        ),
        (
            with("(component (core module))"),
            "module_refused",
            "several components",
        ),
        (
            with("(type $r (resource (rep i32))) (core func (canon resource.new $r))"),
            "module_refused",
            "resources",
        ),
        (
            format!("(component {huge_function})"),
            "module_refused",
            "1 MiB in one function",
        ),
    ];
    for (text, code, words) in cases {
        let message = Trial::of(&text).defers("behave", code);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn check_reports_a_misbehaving_module_as_a_defer() {
    let sandbox = Sandbox::cold();
    let module = assemble(&sandbox, r#"(component (import "exec" (func)))"#);
    let ran = sandbox
        .sayso(&[
            "check",
            "ls",
            "--json",
            "--module",
            module.to_str().unwrap(),
        ])
        .exits(3);
    assert_eq!(ran.json()["code"], "foreign_import");
}
