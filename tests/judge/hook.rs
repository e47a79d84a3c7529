//! The judge as an agent meets it: the notice, Shadow's worker, and allows that are overtaken.

use super::{COMMAND, assert_not_stored};
use crate::support::server::{Server, chat, judgment, respond};
use crate::support::{Ran, SAYSO, Sandbox};
use serde_json::{Value, json};
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

/// A session of an agent that speaks Claude Code's protocol, as Codex does too.
pub struct JudgedSession<'a> {
    sandbox: &'a Sandbox,
    agent: &'a str,
    variables: &'a [(&'a str, &'a str)],
}

impl<'a> JudgedSession<'a> {
    pub fn new(sandbox: &'a Sandbox, agent: &'a str, variables: &'a [(&'a str, &'a str)]) -> Self {
        Self {
            sandbox,
            agent,
            variables,
        }
    }

    fn event(&self, name: &str, turn: &str, mut event: Value) -> String {
        let turn_key = if self.agent == "codex" {
            "turn_id"
        } else {
            "prompt_id"
        };
        let common = json!({
            "hook_event_name": name, "session_id": "s", "cwd": self.sandbox.project, "model": "session-model",
            "permission_mode": "default", turn_key: turn, "transcript_path": self.sandbox.home.join("transcript"),
        });
        event
            .as_object_mut()
            .unwrap()
            .extend(common.as_object().unwrap().clone());
        event.to_string()
    }

    fn send(&self, event: &str) -> String {
        let mut hook = self.sandbox.command(&["hook", self.agent]);
        Ran::of(hook.envs(self.variables.iter().copied()), event)
            .exits(0)
            .stdout
    }

    pub fn start(&self) -> String {
        self.send(&self.event("SessionStart", "", json!({"source": "startup"})))
    }

    pub fn prompt(&self, text: &str, turn: &str) -> String {
        self.send(&self.event("UserPromptSubmit", turn, json!({"prompt": text})))
    }

    fn call(&self, command: &str, turn: &str) -> String {
        let call = json!({
            "tool_name": "Bash", "tool_input": {"command": command, "description": "The agent's own words"},
        });
        // Each agent's judge is asked at another point.
        let is_codex = self.agent == "codex";
        self.event(
            if is_codex {
                "PermissionRequest"
            } else {
                "PreToolUse"
            },
            turn,
            call,
        )
    }

    pub fn is_allowed(&self, turn: &str) -> bool {
        self.send(&self.call(COMMAND, turn)).contains(r#":"allow""#)
    }

    fn bodies(&self, kind: &str) -> Vec<Value> {
        let records = self.sandbox.records().into_iter();
        records
            .filter(|record| record["kind"] == kind)
            .map(|record| record["body"].clone())
            .collect()
    }

    pub fn last_code(&self) -> Value {
        self.bodies("decision").last().unwrap()["decision"]["code"].clone()
    }
}

/// A server that allows, but not while the lock is held for writing.
fn gated() -> (Server, Arc<RwLock<()>>) {
    let lock = Arc::new(RwLock::new(()));
    let shared = lock.clone();
    let server = Server::new(move |_, stream| {
        drop(shared.read());
        respond(stream, 200, &chat(&judgment("allow")));
    });
    (server, lock)
}

#[track_caller]
pub fn wait_until(done: impl Fn() -> bool) {
    let began = Instant::now();
    while !done() {
        assert!(
            began.elapsed() < Duration::from_secs(60),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn the_notice_names_the_judge_once_and_only_in_enforce() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    let session = JudgedSession::new(&sandbox, "claude-code", &[]);
    sandbox.judge("shadow", &server.url);
    assert!(!session.start().contains("judge"));
    sandbox.judge("enforce", &server.url);
    let notice = session.start();
    assert!(
        notice.contains(&format!("local/mock at {}", server.url))
            && notice.contains("you bear that risk")
    );
    assert!(!notice.contains("sandbox") && server.received().is_empty());
    assert!(!session.prompt("Add zod", "turn").contains("risk"));
    assert!(
        !session
            .send(&session.call(COMMAND, "turn"))
            .contains("that risk")
    );
}

#[test]
fn the_model_sees_the_users_words_and_neither_the_agents_nor_a_secret() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    sandbox.judge("enforce", &server.url);
    let session = JudgedSession::new(&sandbox, "claude-code", &[]);
    let token = format!("ghp_{}", "a1B2".repeat(9));
    session.prompt(&format!("My token is {token}"), "one");
    session.prompt("List the issues", "two");
    session.send(&session.call(
        &format!("GH_TOKEN={token} gh issue list && ./report"),
        "two",
    ));
    let sent = server.received()[0].body["messages"][1]["content"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        sent.find("List the issues").unwrap() < sent.find("My token is").unwrap(),
        "{sent}"
    );
    assert!(
        sent.contains("gh issue list && ./report")
            && sent.contains(sandbox.project.to_str().unwrap())
    );
    assert!(
        !sent.contains(&token) && !sent.contains("own words"),
        "{sent}"
    );
    assert_not_stored(&sandbox, &token);
}

#[test]
fn shadow_answers_while_the_model_is_thinking_and_the_opinion_follows() {
    let (sandbox, (server, lock)) = (Sandbox::new(), gated());
    sandbox.judge("shadow", &server.url);
    let session = JudgedSession::new(&sandbox, "claude-code", &[]);
    session.prompt("Add zod", "turn");
    let thinking = lock.write().unwrap();
    // The output is read to its end, which would not come if the worker held descriptor 7 or a standard one.
    let mut hook = sandbox.program("sh");
    hook.args(["-c", "exec \"$0\" hook claude-code 7>&1", SAYSO]);
    assert!(
        !Ran::of(&mut hook, session.call(COMMAND, "turn"))
            .exits(0)
            .stdout
            .contains("permissionDecision")
    );
    wait_until(|| server.received().len() == 1);
    assert!(session.bodies("opinion").is_empty());
    drop(thinking);
    wait_until(|| session.bodies("opinion").len() == 1);
    let opinion = &session.bodies("opinion")[0];
    assert_eq!(opinion["decision"]["judgment"]["verdict"], "allow");
    assert_eq!(opinion["origin"], session.bodies("decision")[0]["origin"]);
}

#[test]
fn workers_are_capped_and_their_slots_come_free() {
    let (sandbox, (server, lock)) = (Sandbox::new(), gated());
    sandbox.judge("shadow", &server.url);
    let session = JudgedSession::new(&sandbox, "claude-code", &[]);
    session.prompt("Build everything", "turn");
    let thinking = lock.write().unwrap();
    for number in 0..11 {
        session.send(&session.call(&format!("make part{number}"), "turn"));
    }
    wait_until(|| server.received().len() == 8);
    drop(thinking);
    wait_until(|| session.bodies("opinion").len() == 8);
    wait_until(|| {
        std::fs::File::open(sandbox.dirs.state.join("workers/0"))
            .unwrap()
            .try_lock()
            .is_ok()
    });
    session.send(&session.call("make more", "turn"));
    wait_until(|| session.bodies("opinion").len() == 9);
    assert_eq!(server.received().len(), 9);
}

#[test]
fn no_worker_starts_without_a_model() {
    let sandbox = Sandbox::new();
    sandbox.config("opinions: true");
    let session = JudgedSession::new(&sandbox, "claude-code", &[("PATH", "/nowhere")]);
    session.prompt("Add zod", "turn");
    assert!(!session.is_allowed("turn"));
    assert_eq!(session.bodies("decision")[0]["decision"]["opine"], true);
    assert!(!sandbox.dirs.state.join("workers").exists());
}

#[test]
fn shadow_records_why_the_configured_model_gave_no_opinion() {
    let sandbox = Sandbox::new();
    sandbox.config("model: {provider: unheard-of, id: m}");
    let session = JudgedSession::new(&sandbox, "claude-code", &[]);
    session.prompt("Add zod", "turn");
    assert!(!session.is_allowed("turn"));
    assert_eq!(
        session.bodies("opinion")[0]["decision"]["code"],
        "judge_model_unavailable"
    );
}

#[test]
fn a_password_in_the_address_of_the_sessions_model_is_not_kept() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    sandbox.config("opinions: true");
    let url = format!("{}?code=opensesame", server.url);
    let model = json!({"provider": "p", "id": "m", "api": "openai-completions", "baseUrl": url});
    let context = json!({"cwd": sandbox.project, "sessionId": "s", "model": model});
    let call = json!({"type": "tool_call", "toolName": "bash", "input": {"command": COMMAND}});
    for event in [json!({"type": "input", "text": "Add zod"}), call] {
        sandbox
            .feed(
                &["hook", "pi"],
                json!({"event": event, "ctx": context}).to_string(),
            )
            .exits(0);
    }
    wait_until(|| {
        JudgedSession::new(&sandbox, "pi", &[])
            .bodies("opinion")
            .len()
            == 1
    });
    assert_eq!(server.received().len(), 1);
    assert_not_stored(&sandbox, "opensesame");
}

#[test]
fn a_prompt_or_a_config_edit_during_the_model_call_voids_the_allow() {
    type Interruption = fn(&JudgedSession, &Server);
    let interruptions: [(Interruption, &str); 3] = [
        (|_, _| (), "verdict_allow"),
        (
            |session, _| drop(session.prompt("Stop!", "next")),
            "generation_stale",
        ),
        (
            |session, server| session.sandbox.judge("shadow", &server.url),
            "generation_stale",
        ),
    ];
    for (interrupt, code) in interruptions {
        let (sandbox, (server, lock)) = (Sandbox::new(), gated());
        sandbox.judge("enforce", &server.url);
        let session = JudgedSession::new(&sandbox, "claude-code", &[]);
        session.prompt("Add zod", "turn");
        let thinking = lock.write().unwrap();
        std::thread::scope(|scope| {
            let pending = scope.spawn(|| session.is_allowed("turn"));
            wait_until(|| server.received().len() == 1);
            interrupt(&session, &server);
            drop(thinking);
            assert_eq!(pending.join().unwrap(), code == "verdict_allow");
        });
        assert_eq!(session.last_code(), code);
    }
}

#[test]
fn a_turn_whose_prompt_was_never_recorded_gets_no_allow_even_a_kept_one() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    sandbox.judge("enforce", &server.url);
    let session = JudgedSession::new(&sandbox, "claude-code", &[]);
    session.prompt("Add zod", "turn");
    assert!(session.is_allowed("turn") && session.is_allowed("turn"));
    assert!(!session.is_allowed("unseen"));
    assert_eq!(
        (session.last_code(), server.received().len()),
        ("generation_stale".into(), 1)
    );
}
