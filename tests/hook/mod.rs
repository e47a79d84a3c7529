//! `sayso hook` and `sayso approve`, fed with the events that the real agents sent.

mod calls;
mod compiled;
mod failure;
mod folders;
mod holding;
mod own_rules;
mod record;
mod redaction;
mod scopes;
mod session;
mod timing;
mod undo;
mod verdicts;

use crate::support::server::Server;
use crate::support::{Ran, Sandbox, json_lines, source};
use serde_json::{Value, json};
use std::process::Command;

const RISKY: &str = "git reset --hard";
const FORBIDDEN: &str = "sayso uninstall";

/// Each agent's captured prompt and shell events, and where the command stands in the latter.
const AGENTS: [(&str, &str, &str, &str); 6] = [
    (
        "claude-code",
        "UserPromptSubmit",
        "PreToolUse-Bash",
        "/tool_input/command",
    ),
    (
        "codex",
        "UserPromptSubmit",
        "PreToolUse-Bash",
        "/tool_input/command",
    ),
    (
        "gemini-cli",
        "BeforeAgent",
        "BeforeTool-run_shell_command",
        "/tool_input/command",
    ),
    (
        "copilot-cli",
        "userPromptSubmitted",
        "preToolUse-bash",
        "/toolArgs/command",
    ),
    ("pi", "input", "tool_call-bash", "/event/input/command"),
    (
        "opencode",
        "chat.message",
        "tool.execute.before-bash",
        "/output/args/command",
    ),
];

/// One agent on one machine.
struct Agent {
    name: &'static str,
    sandbox: Sandbox,
}

fn every_agent() -> impl Iterator<Item = Agent> {
    AGENTS.into_iter().map(|(name, ..)| Agent::new(name))
}

/// `event` with the fields of `changes`.
fn with(mut event: Value, changes: Value) -> Value {
    event
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    event
}

/// `allow`, `ask`, `block` or `nothing`, in whichever agent's spelling.
#[track_caller]
fn answer(ran: &Ran) -> &'static str {
    assert_eq!(ran.code, 0, "{ran:#?}");
    let output = json_lines(&ran.stdout).pop().unwrap_or_default();
    let places = [
        "/hookSpecificOutput/permissionDecision",
        "/hookSpecificOutput/decision/behavior",
        "/permissionDecision",
        "/decision",
    ];
    match places
        .iter()
        .find_map(|place| output.pointer(place)?.as_str())
    {
        None | Some("pass") => "nothing",
        Some("allow") => "allow",
        Some("ask") => "ask",
        Some("deny" | "block") => "block",
        Some(other) => panic!("no agent knows the answer {other}"),
    }
}

impl Agent {
    fn new(name: &'static str) -> Self {
        Self {
            name,
            sandbox: Sandbox::new(),
        }
    }

    /// Switches to Enforce with a judge that always gives `verdict`, and gives the first prompt.
    fn enforce(&self, verdict: &'static str) -> Server {
        let judge = Server::judging(verdict);
        self.sandbox.judge("enforce", &judge.url);
        self.send(&self.prompt());
        judge
    }

    /// A captured event, moved to this machine and to one session.
    fn event(&self, fixture: &str) -> Value {
        let text = std::fs::read_to_string(source(&format!(
            "fixtures/agents/{}/{fixture}.json",
            self.name
        )));
        let text = text
            .unwrap()
            .replace("/home/dev", self.sandbox.home.to_str().unwrap());
        let mut event: Value = serde_json::from_str(&text).unwrap();
        for id in ["/session_id", "/sessionId", "/input/sessionID", "/turn_id"] {
            if let Some(id) = event.pointer_mut(id) {
                *id = json!("one");
            }
        }
        event
    }

    fn row(&self) -> (&str, &str, &str, &str) {
        AGENTS
            .into_iter()
            .find(|(name, ..)| *name == self.name)
            .unwrap()
    }

    fn prompt(&self) -> Value {
        self.event(self.row().1)
    }

    /// The event before `command` runs.
    fn shell(&self, command: &str) -> Value {
        let mut event = self.event(self.row().2);
        *event.pointer_mut(self.row().3).unwrap() = json!(command);
        event
    }

    /// The permission request for `command`, on Claude Code or Codex.
    fn dialog(&self, command: &str) -> Value {
        with(
            self.event("PermissionRequest-Bash"),
            json!({"tool_input": {"command": command}}),
        )
    }

    fn hook(&self) -> Command {
        self.sandbox.command(&["hook", self.name])
    }

    fn send(&self, event: &Value) -> Ran {
        Ran::of(&mut self.hook(), event.to_string())
    }

    #[track_caller]
    fn answers(&self, event: &Value, expected: &str) -> Ran {
        let ran = self.send(event);
        assert_eq!(answer(&ran), expected, "{}: {event}\n{ran:#?}", self.name);
        ran
    }

    /// The bodies of the log's records of one kind.
    fn logged(&self, kind: &str) -> Vec<Value> {
        let records = self.sandbox.records().into_iter();
        records
            .filter(|record| record["kind"] == kind)
            .map(|record| record["body"].clone())
            .collect()
    }

    fn last_decision(&self) -> Value {
        self.logged("decision").pop().unwrap()
    }

    /// The user's messages that the last decision rests on.
    fn last_prompts(&self) -> Vec<String> {
        let (store, body) = (self.sandbox.options().store(), self.last_decision());
        let run = sayso::log::read_run(&store, &body.to_string()).unwrap();
        run.context.session.prompts
    }

    fn outcomes(&self) -> Vec<Value> {
        self.logged("outcome")
            .iter()
            .map(|outcome| outcome["event"].clone())
            .collect()
    }
}

/// Sends `event` from a program that has the agent's name and these arguments.
fn from_program(agent: &Agent, command: &[&str], event: &Value) -> &'static str {
    let script = agent.sandbox.write(
        command[0],
        format!("\"$SAYSO\" hook {}\nexit\n", agent.name),
    );
    let mut program = agent.sandbox.program("sh");
    answer(&Ran::of(
        program
            .arg(script)
            .args(&command[1..])
            .env("SAYSO", crate::support::SAYSO),
        event.to_string(),
    ))
}
