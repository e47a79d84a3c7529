//! Each of the five gates, tripped through the real component by its real input.

use crate::support::Sandbox;
use crate::support::server::{Server, chat, judgment, respond};
use sayso::wire::{AppendError, Call, Decision, Entry, HealthGate, Session, Verdict};
use sayso::{Ask, AuditLog, Gate, Options};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

fn enforcing(server: &Server) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.judge("enforce", &server.url);
    sandbox
}

fn ask(sandbox: &Sandbox, command: &str) -> Ask {
    Ask::new(
        Call::shell(command, sandbox.project.to_str().unwrap()),
        ["Build the project.".to_owned()],
    )
}

#[track_caller]
fn assert_tripped(decision: &Decision, gate: HealthGate, code: &str) {
    assert_eq!(
        (
            decision.verdict,
            &decision.tripped[..],
            decision.code.as_str()
        ),
        (Verdict::Defer, &[gate][..], code)
    );
}

struct FaultyLog {
    fault: Option<&'static str>,
    append: Result<u64, AppendError>,
}

impl AuditLog for FaultyLog {
    fn fault(&self) -> Option<String> {
        self.fault.map(String::from)
    }

    fn append(&self, _: &Entry, _: Instant) -> Result<u64, AppendError> {
        self.append.clone()
    }
}

fn gate_with(sandbox: &Sandbox, log: FaultyLog) -> Gate {
    Gate::open(Options {
        log: Some(Arc::new(log)),
        ..sandbox.options()
    })
    .unwrap()
}

#[test]
fn with_every_gate_holding_the_constitution_and_the_judge_can_allow() {
    let server = Server::judging("allow");
    let sandbox = enforcing(&server);
    let gate = sandbox.gate();
    assert_eq!(
        gate.decide(ask(&sandbox, "pwd")).decision.verdict,
        Verdict::Allow
    );
    assert_eq!(server.received().len(), 0);
    let judged = gate.decide(ask(&sandbox, "make")).decision;
    assert_eq!(
        (judged.verdict, judged.code.as_str()),
        (Verdict::Allow, "verdict_allow")
    );
    let risky = gate.decide(ask(&sandbox, "git reset --hard")).decision;
    assert_eq!(
        (risky.verdict, risky.code.as_str()),
        (Verdict::Defer, "high_risk_override")
    );
    assert_eq!((server.received().len(), sandbox.records().len()), (1, 3));
}

#[test]
fn audit_health() {
    let server = Server::judging("allow");
    let sandbox = enforcing(&server);
    let gate = gate_with(
        &sandbox,
        FaultyLog {
            fault: Some("the disk was full"),
            append: Ok(1),
        },
    );
    for command in ["pwd", "make"] {
        let decision = gate.decide(ask(&sandbox, command)).decision;
        assert_tripped(&decision, HealthGate::AuditHealth, "audit_unhealthy");
        assert!(
            decision.message.contains("the disk was full")
                && decision.message.contains("sayso log resume")
        );
    }
    assert_eq!(server.received().len(), 0);
}

#[test]
fn telemetry() {
    let sandbox = enforcing(&Server::judging("allow"));
    for command in ["pwd", "make"] {
        let unseen = Ask {
            session: Session {
                observed: false,
                ..Session::own(vec![])
            },
            ..ask(&sandbox, command)
        };
        assert_tripped(
            &sandbox.gate().decide(unseen).decision,
            HealthGate::Telemetry,
            "telemetry_disabled",
        );
    }
}

#[test]
fn result_kind() {
    let sandbox = enforcing(&Server::new(|_, stream| {
        respond(stream, 401, &serde_json::json!({}))
    }));
    let decision = sandbox.gate().decide(ask(&sandbox, "make")).decision;
    assert_tripped(&decision, HealthGate::ResultKind, "model_unauthorized");
}

#[test]
fn review_acknowledgement() {
    let sandbox = enforcing(&Server::judging("allow"));
    let gate = gate_with(
        &sandbox,
        FaultyLog {
            fault: None,
            append: Err(AppendError::Busy),
        },
    );
    for command in ["pwd", "make"] {
        let decision = gate.decide(ask(&sandbox, command)).decision;
        assert_tripped(
            &decision,
            HealthGate::ReviewAcknowledgement,
            "review_unacknowledged",
        );
    }
}

#[test]
fn generation_when_the_config_is_edited_during_the_model_call() {
    let sandbox = Sandbox::new();
    let config = sandbox.dirs.config_file();
    let server = Server::new(move |_, stream| {
        std::fs::write(&config, "version: 2\nmode: shadow\n").unwrap();
        respond(stream, 200, &chat(&judgment("allow")));
    });
    sandbox.judge("enforce", &server.url);
    let decision = sandbox.gate().decide(ask(&sandbox, "make")).decision;
    assert_tripped(&decision, HealthGate::GenerationCurrent, "generation_stale");
}

#[test]
fn generation_when_the_user_speaks_during_the_model_call() {
    let spoke = Arc::new(AtomicBool::new(false));
    let speak = spoke.clone();
    let sandbox = enforcing(&Server::new(move |_, stream| {
        speak.store(true, Ordering::SeqCst);
        respond(stream, 200, &chat(&judgment("allow")));
    }));
    let watched = Ask {
        watch: Some(Arc::new(move || !spoke.load(Ordering::SeqCst))),
        ..ask(&sandbox, "make")
    };
    assert_tripped(
        &sandbox.gate().decide(watched).decision,
        HealthGate::GenerationCurrent,
        "generation_stale",
    );
}

#[test]
fn a_models_deny_is_only_a_defer() {
    let sandbox = enforcing(&Server::judging("deny"));
    let decision = sandbox.gate().decide(ask(&sandbox, "make")).decision;
    assert_eq!(
        (decision.verdict, decision.code.as_str()),
        (Verdict::Defer, "verdict_deny")
    );
}
