//! Reused answers and the suspension of a model that keeps timing out.

use super::{COMMAND, assert_code, assert_not_stored, check, enforce, over_http};
use crate::support::Sandbox;
use crate::support::server::{Server, chat, judgment, respond};
use sayso::wire::{AppendError, Call, Entry, Verdict};
use sayso::{Ask, AuditLog, Gate, Options};
use serde_json::json;
use std::fs::{self, File};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

fn ask(sandbox: &Sandbox, command: &str, intent: &str, session: &str) -> Ask {
    let call = Call::shell(command, sandbox.project.to_str().unwrap());
    Ask {
        session_id: session.into(),
        ..Ask::new(call, [intent.into()])
    }
}

/// Makes the files in a folder of the state folder two hours old.
fn age(sandbox: &Sandbox, folder: &str) {
    for file in fs::read_dir(sandbox.dirs.state.join(folder)).unwrap() {
        File::open(file.unwrap().path())
            .unwrap()
            .set_modified(SystemTime::now() - Duration::from_secs(7200))
            .unwrap();
    }
}

#[test]
fn an_answer_is_reused_only_while_nothing_has_changed() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    sandbox.judge("enforce", &server.url);
    let asks_the_model = |command: &str, intent: &str, session: &str| {
        let before = server.received().len();
        assert_eq!(
            sandbox
                .gate()
                .decide(ask(&sandbox, command, intent, session))
                .decision
                .verdict,
            Verdict::Allow
        );
        server.received().len() > before
    };
    assert!(asks_the_model(COMMAND, "Add zod", "a"));
    assert!(!asks_the_model(COMMAND, "Add zod", "a"));
    assert!(
        sandbox
            .records()
            .last()
            .unwrap()
            .to_string()
            .contains(r#""reused":true"#)
    );
    assert!(asks_the_model(COMMAND, "Add nothing", "a"));
    assert!(asks_the_model(COMMAND, "Add zod", "b"));
    for secret in ["a1B2", "c3D4"] {
        assert!(asks_the_model(
            &format!("GH_TOKEN=ghp_{} gh issue list", secret.repeat(9)),
            "List",
            "a"
        ));
    }
    assert_eq!(
        server.received()[3].body,
        server.received()[4].body,
        "the two calls should redact alike"
    );
    age(&sandbox, "answers");
    assert!(asks_the_model(COMMAND, "Add zod", "a"));
    sandbox.config(fs::read_to_string(sandbox.dirs.config_file()).unwrap() + "timeoutMs: 20000\n");
    assert!(asks_the_model(COMMAND, "Add zod", "a"));
}

#[test]
fn only_a_judgment_is_kept_and_without_its_secrets() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let leaky = json!({"verdict": "defer", "reason": format!("It uses {token}")}).to_string();
    for (text, requests) in [(leaky, 1), ("Probably fine.".into(), 2)] {
        let (sandbox, server) = (
            Sandbox::new(),
            Server::new(move |_, stream| respond(stream, 200, &chat(&text))),
        );
        sandbox.judge("enforce", &server.url);
        for _ in 0..2 {
            assert_eq!(
                sandbox
                    .gate()
                    .decide(ask(&sandbox, COMMAND, "Add zod", "a"))
                    .decision
                    .verdict,
                Verdict::Defer
            );
        }
        assert_eq!(server.received().len(), requests);
        assert_not_stored(&sandbox, &token);
    }
}

#[test]
fn a_reused_allow_still_needs_its_own_record() {
    struct Full;
    impl AuditLog for Full {
        fn fault(&self) -> Option<String> {
            None
        }
        fn append(&self, _: &Entry, _: Instant) -> Result<u64, AppendError> {
            Err(AppendError::Busy)
        }
    }
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    sandbox.judge("enforce", &server.url);
    let code = |gate: Gate| {
        gate.decide(ask(&sandbox, COMMAND, "Add zod", "a"))
            .decision
            .code
    };
    assert_eq!(code(sandbox.gate()), "verdict_allow");
    let unlogged = Gate::open(Options {
        log: Some(Arc::new(Full)),
        ..sandbox.options()
    })
    .unwrap();
    assert_eq!(
        (&*code(unlogged), server.received().len()),
        ("review_unacknowledged", 1)
    );
}

#[test]
fn a_model_that_keeps_timing_out_is_suspended_and_later_tried_again() {
    let stuck = Arc::new(AtomicBool::new(true));
    let is_stuck = stuck.clone();
    let server = Server::new(move |_, stream| {
        if is_stuck.load(Ordering::SeqCst) {
            std::thread::sleep(Duration::from_secs(20));
        }
        respond(stream, 200, &chat(&judgment("allow")));
    });
    let sandbox = Sandbox::new();
    enforce(&sandbox, &over_http("openai-chat", &server.url), 1000);
    let expect = |codes: &[&str]| {
        codes
            .iter()
            .for_each(|code| assert_code(&check(&sandbox, &[]), code, ""))
    };
    expect(&[
        "timeout",
        "timeout",
        "timeout",
        "provider_suspended",
        "provider_suspended",
    ]);
    assert_eq!(server.received().len(), 3);
    age(&sandbox, "timeouts");
    expect(&["timeout", "provider_suspended"]);
    age(&sandbox, "timeouts");
    stuck.store(false, Ordering::SeqCst);
    expect(&["verdict_allow", "verdict_allow"]);
}
