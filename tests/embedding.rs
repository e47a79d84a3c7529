//! The library as an embedder uses it.

#[path = "../host/examples/agent_loop.rs"]
mod agent_loop;

use crate::support::{Sandbox, json_lines};
use sayso::Ask;
use sayso::wire::{Call, Verdict};

#[test]
fn the_example_agent_loop_uses_its_own_log_and_model() {
    let sandbox = Sandbox::new();
    sandbox.config("version: 2\nmode: enforce\n");
    sandbox.write("README.md", "");
    let (log, mut out) = (sandbox.home.join("decisions.jsonl"), Vec::new());
    agent_loop::run(
        sandbox.options(),
        sandbox.project.to_str().unwrap(),
        &log,
        &mut out,
    )
    .unwrap();

    let out = String::from_utf8(out).unwrap();
    let lines: Vec<_> = out.lines().collect();
    assert!(lines[0].starts_with("cat README.md: run it"), "{out}");
    let rest = [
        "npm test: run it [verdict_allow]",
        "npm install left-pad: ask the user [verdict_defer]",
        "git reset --hard: ask the user [high_risk_override]",
    ];
    assert_eq!(lines[1..], rest);
    assert_eq!(json_lines(&std::fs::read_to_string(log).unwrap()).len(), 4);
    assert!(sandbox.records().is_empty());
}

#[test]
fn one_gate_serves_many_threads() {
    let sandbox = Sandbox::new();
    sandbox.config("version: 2\nmode: enforce\n");
    let (gate, cwd) = (sandbox.gate(), sandbox.project.to_str().unwrap());
    let cases = [
        ("echo hello > notes.txt", Verdict::Allow),
        ("git reset --hard", Verdict::Defer),
    ];
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let gate = &gate;
            scope.spawn(move || {
                for (command, verdict) in cases.into_iter().cycle().skip(thread).take(10) {
                    assert_eq!(
                        gate.decide(Ask::new(Call::shell(command, cwd), None))
                            .decision
                            .verdict,
                        verdict
                    );
                }
            });
        }
    });
    assert_eq!(sandbox.records().len(), 80);
}
