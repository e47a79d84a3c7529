//! What the hooks leave in the state folder, and what `sayso report` makes of it.

use super::{Agent, RISKY, every_agent, with};
use crate::support::server::Server;
use crate::support::{json_lines, source};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

impl Agent {
    fn report(&self) -> Value {
        self.sandbox.sayso(&["report", "--json"]).exits(0).json()
    }

    /// Claude Code's events for one command: before it, at its dialog, and after it.
    fn goes_through(&self, command: &str, dialog: bool, ran: bool) {
        self.send(&self.shell(command));
        if dialog {
            self.send(&self.dialog(command));
        }
        if ran {
            self.send(&with(
                self.event("PostToolUse-Bash"),
                json!({"tool_input": {"command": command}}),
            ));
        }
    }
}

#[test]
fn the_report_counts_each_call_once_and_only_a_humans_answer_as_one() {
    let (claude, judge) = (Agent::new("claude-code"), Server::judging("allow"));
    claude.sandbox.judge("shadow", &judge.url);
    claude.send(&claude.prompt());
    claude.goes_through("cargo test", true, true);
    claude.goes_through("cargo test", true, true);
    claude.goes_through("pwd", true, true);
    claude.goes_through("make unprompted", false, true);
    claude.goes_through("make clean", true, true);
    claude.goes_through("make clean", true, false);
    claude.send(&claude.event("Stop"));
    claude.goes_through("make pending", true, false);
    let patience = Instant::now() + Duration::from_secs(60);
    while claude
        .sandbox
        .state()
        .iter()
        .filter(|(path, _)| path.extension().is_some_and(|end| end == "jsonl"))
        .all(|(_, bytes)| {
            String::from_utf8_lossy(bytes)
                .matches(r#""kind":"opinion""#)
                .count()
                < 6
        })
    {
        assert!(Instant::now() < patience, "{}", claude.report());
        std::thread::sleep(Duration::from_millis(50));
    }

    let report = claude.report();
    assert_eq!(report["calls"], 7);
    assert_eq!(report["prompts_agent_keeps"], 0);
    assert_eq!(
        report["prompts"],
        json!({"total": 6, "by_constitution": 1, "by_judge": 5, "no_opinion": 0})
    );
    assert_eq!(
        report["judge"],
        json!({"allow": {"approved": 3, "not_approved": 1, "not_asked": 1, "unknown": 1}})
    );
    assert_eq!(report["false_allows"][0]["call"], "make clean");
    assert_eq!(
        report["rules"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rule| &rule["prompts"])
            .collect::<Vec<_>>(),
        [2]
    );
    let screen = claude
        .sandbox
        .sayso(&["report"])
        .exits(0)
        .says("0  6 fewer, 0 more")
        .says("make clean")
        .stdout;
    assert!(screen.lines().count() <= 30, "{screen}");
    claude.sandbox.sayso(&["replay"]).exits(0);
    claude
        .sandbox
        .write("enforce.yaml", "version: 2\nmode: enforce\n");
    let what_if = claude
        .sandbox
        .sayso(&["replay", "--json", "--config", "enforce.yaml"])
        .exits(2);
    let totals = json_lines(&what_if.stdout).pop().unwrap();
    assert_eq!(
        (&totals["loosened"], &totals["unknown"]),
        (&json!(7), &json!(0)),
        "{what_if:#?}"
    );
}

#[test]
fn the_report_says_when_a_prompt_is_one_that_no_hook_can_skip() {
    let gemini = Agent::new("gemini-cli");
    gemini.send(&gemini.shell("pwd"));
    gemini.send(&with(
        gemini.event("Notification"),
        json!({"details": {"command": "pwd"}}),
    ));
    gemini
        .sandbox
        .sayso(&["report"])
        .exits(0)
        .says("1  0 fewer, 0 more")
        .says("To save 1 more, also tell");
}

#[test]
fn the_report_owns_up_to_the_prompts_that_sayso_added() {
    let claude = Agent::new("claude-code");
    claude.send(&claude.prompt());
    claude.goes_through("pwd", true, true);
    claude.goes_through("cargo test", true, true);
    for command in [RISKY, RISKY, "git push origin main"] {
        claude.goes_through(command, true, true);
    }
    let report = claude.report();
    let counts = [
        "without_sayso",
        "with_sayso",
        "under_enforce",
        "added",
        "saved",
    ];
    assert_eq!(
        counts.map(|name| &report["interruptions"][name]),
        [2, 5, 4, 3, 0]
    );
    assert_eq!(report["added"][0]["prompts"], 2);
    let screen = claude.sandbox.sayso(&["report"]).exits(0);
    screen
        .says("3 added, 0 saved")
        .says("sayso approve --always")
        .says("protected_branches");

    claude.goes_through("terraform destroy", true, false);
    claude.send(&claude.event("Stop"));
    claude.sandbox.sayso(&["report"]).says("You turned it down");

    // The remedy works.
    claude.goes_through(RISKY, true, true);
    claude
        .sandbox
        .at_terminal(&["approve", "--always"], "y\n")
        .exits(0);
    claude.goes_through(RISKY, false, true);
    assert_eq!(claude.report()["interruptions"]["added"], 5);
}

#[test]
fn enforce_saves_only_prompts_that_the_agent_would_have_opened() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    claude.goes_through("cargo test", false, true);
    claude.goes_through("pwd", false, true);
    let unasked = with(
        claude.shell("make"),
        json!({"permission_mode": "bypassPermissions"}),
    );
    claude.answers(&unasked, "allow");
    let counts = &claude.report()["interruptions"];
    assert_eq!(
        ["calls", "saved", "with_sayso"].map(|name| &counts[name]),
        [3, 1, 0]
    );
}

#[test]
fn a_call_with_a_dialog_is_listed_and_replayed_once() {
    for name in ["claude-code", "codex"] {
        let agent = Agent::new(name);
        let command = format!("cat {}/notes.txt", agent.sandbox.project.display());
        agent.goes_through(&command, true, true);
        assert_eq!(agent.logged("decision").len(), 2);
        let screen = agent
            .sandbox
            .sayso(&["log", "show"])
            .exits(0)
            .says("you approved")
            .stdout;
        assert_eq!(screen.matches("cat ./notes.txt").count(), 1, "{screen}");
        agent.sandbox.write(
            "new.yaml",
            "schema_version: \"2.0.0\"\nrules:\n  - deny: {command: cat}\n",
        );
        let what_if = agent
            .sandbox
            .sayso(&["replay", "--constitution", "new.yaml"]);
        what_if
            .exits(2)
            .says("Replayed 1 call: 0 unchanged, 1 tightened.");
    }
}

#[test]
fn what_the_judge_allowed_in_enforce_is_no_agreement_by_a_human() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    claude.goes_through("cargo test", false, true);
    claude.goes_through(RISKY, true, true);
    let report = claude.report();
    assert_eq!(report["judge"], json!({"allow": {"not_asked": 1}}));
    assert_eq!(
        (&report["verdicts"], &report["prompts_in_enforce"]),
        (&json!({"allow": 1, "defer": 1}), &json!(1))
    );
}

#[test]
fn secrets_and_file_contents_that_pass_through_a_hook_reach_no_file_in_the_state_folder() {
    const CONTENTS: &str = "what-the-file-says";
    let cases = json_lines(&std::fs::read_to_string(source("fixtures/secrets.jsonl")).unwrap());
    for (turn, agent) in every_agent().enumerate() {
        let _judge = agent.enforce("defer");
        let mut secrets = vec![CONTENTS.to_owned()];
        for case in cases.iter().skip(turn).step_by(6) {
            let secret: String = case["parts"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(Value::as_str)
                .collect();
            let text = case["text"]
                .as_str()
                .unwrap()
                .replace("{secret}", &secret)
                .replace("{marker}", "PRIVATE KEY");
            agent.send(&with(agent.prompt(), json!({"prompt": text})));
            agent.send(&agent.shell(if case["kind"] == "shell" {
                &text
            } else {
                "make"
            }));
            secrets.push(secret);
        }
        if agent.name == "claude-code" {
            let input = json!({"file_path": "/etc/notes", "content": CONTENTS});
            for event in [
                "PreToolUse-Write",
                "PermissionRequest-Write",
                "PostToolUse-Write",
            ] {
                agent.send(&with(
                    agent.event(event),
                    json!({"tool_input": input, "tool_response": input}),
                ));
            }
        }
        assert!(agent.logged("decision").len() >= secrets.len() - 1);
        // The component and its compiled code are large, and were there before any secret.
        for (path, bytes) in agent
            .sandbox
            .state()
            .iter()
            .filter(|(_, bytes)| !bytes.starts_with(b"\0asm") && !bytes.starts_with(b"\x7fELF"))
        {
            let text = String::from_utf8_lossy(bytes);
            assert_eq!(
                secrets.iter().find(|secret| text.contains(*secret)),
                None,
                "in {}",
                path.display()
            );
        }
    }
}
