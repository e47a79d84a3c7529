//! Each verdict reaches each agent by the means that it offers, and never overrides the user's own rules.

use super::*;

#[test]
fn a_forbidden_call_is_blocked_and_a_risky_one_reaches_a_human_in_either_mode() {
    for agent in every_agent() {
        agent.sandbox.config("opinions: false");
        let has_dialog = ["claude-code", "gemini-cli", "copilot-cli"].contains(&agent.name);
        let check = || {
            agent.answers(&agent.shell(FORBIDDEN), "block");
            let ran = agent.answers(
                &agent.shell(RISKY),
                if has_dialog { "ask" } else { "block" },
            );
            assert_eq!(
                ran.stdout.contains("sayso approve"),
                !has_dialog,
                "{ran:#?}"
            );
        };
        check();
        let judge = agent.enforce("allow");
        check();
        assert!(judge.received().is_empty());
    }
}

#[test]
fn only_claude_code_is_sent_an_allow_before_a_tool() {
    for agent in every_agent() {
        let judge = agent.enforce("allow");
        agent.answers(
            &agent.shell("ls"),
            if agent.name == "claude-code" {
                "allow"
            } else {
                "nothing"
            },
        );
        assert_eq!(
            agent.last_decision()["decision"]["verdict"],
            "allow",
            "{}",
            agent.name
        );
        assert!(judge.received().is_empty());
    }
}

#[test]
fn the_judge_waits_for_the_dialog_where_there_is_an_event_for_one() {
    for agent in every_agent() {
        let judge = agent.enforce("allow");
        agent.answers(&agent.shell("make"), "nothing");
        if ["claude-code", "codex"].contains(&agent.name) {
            assert!(judge.received().is_empty());
            let output = agent.answers(&agent.dialog("make"), "allow").json();
            let expected =
                json!({"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}});
            assert_eq!(output, json!({"hookSpecificOutput": expected}));
        }
        let [question] = &judge.received()[..] else {
            panic!("{}: not one question", agent.name)
        };
        assert!(
            question
                .body
                .to_string()
                .contains("Please create the marker file.")
        );
    }
}

#[test]
fn a_judge_that_says_no_leaves_the_dialog_open_with_its_reason() {
    for agent in ["claude-code", "codex"].map(Agent::new) {
        let _judge = agent.enforce("deny");
        agent
            .answers(&agent.dialog("make"), "nothing")
            .says("The mock says so.");
        assert_eq!(agent.outcomes(), ["asked"]);
        let repeats = [(); 2].map(|()| {
            agent
                .send(&agent.event("Stop"))
                .stdout
                .contains("The mock says so.")
        });
        assert_eq!(repeats, [agent.name == "claude-code", false]);
    }
}

#[test]
fn a_dialog_that_the_users_own_rule_raised_is_left_to_them() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("allow");
    for command in ["ls", "make"] {
        let mut event = claude.dialog(command);
        claude.answers(
            &with(event.clone(), json!({"permission_suggestions": []})),
            "nothing",
        );
        claude.answers(
            &with(event.clone(), json!({"permission_mode": "plan"})),
            "nothing",
        );
        event
            .as_object_mut()
            .unwrap()
            .remove("permission_suggestions");
        claude.answers(&event, "nothing");
    }
    claude.answers(
        &with(claude.shell("ls"), json!({"permission_mode": "plan"})),
        "nothing",
    );
    assert!(judge.received().is_empty());
}

#[test]
fn an_ask_rule_about_one_part_of_a_command_keeps_the_dialog() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    for file in [
        "../.claude/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
    ] {
        claude.answers(&claude.dialog("make && npm install"), "allow");
        let path = claude.sandbox.write(
            file,
            "\u{feff}{\"permissions\": {\"ask\": [\"Bash(npm install:*)\"]}}\r\n",
        );
        claude.answers(&claude.dialog("make && npm install"), "nothing");
        claude.answers(
            &with(
                claude.dialog("echo $(make)"),
                json!({"permission_suggestions": []}),
            ),
            "allow",
        );
        std::fs::write(
            &path,
            "// mine\n{\"permissions\": {\"ask\": [\"Bash(npm:*)\"]}}",
        )
        .unwrap();
        claude.answers(&claude.dialog("make && npm install"), "nothing");
        std::fs::remove_file(path).unwrap();
    }
}

#[test]
fn a_prompt_rule_of_codex_keeps_the_dialog() {
    let codex = Agent::new("codex");
    let _judge = codex.enforce("allow");
    codex.sandbox.write(
        "../.codex/rules/default.rules",
        r#"prefix_rule(pattern=["npm"], decision="prompt")"#,
    );
    codex.answers(&codex.dialog("make && npm install"), "nothing");
    codex.answers(&codex.dialog("make"), "allow");
}

#[test]
fn a_projects_prompt_rule_holds_in_any_folder_that_the_model_picks() {
    let codex = Agent::new("codex");
    let _judge = codex.enforce("allow");
    let elsewhere = with(
        codex.dialog("npm install"),
        json!({"cwd": codex.sandbox.home}),
    );
    codex.answers(&elsewhere, "allow");
    codex.sandbox.write(
        ".codex/rules/team.rules",
        r#"prefix_rule(pattern=["npm"], decision="prompt")"#,
    );
    codex.answers(&elsewhere, "nothing");
}

#[test]
fn an_ask_rule_about_a_file_keeps_the_dialog() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    claude.sandbox.write(
        ".claude/settings.json",
        r#"{"permissions": {"ask": ["Edit(./marker)"]}}"#,
    );
    claude.answers(&claude.event("PermissionRequest-Write"), "nothing");
    claude.answers(&claude.event("PermissionRequest-Edit"), "allow");
}

#[test]
fn leaving_a_sandbox_is_never_outright() {
    let codex = Agent::new("codex");
    let judge = codex.enforce("defer");
    codex.answers(&codex.dialog("ls"), "nothing");
    assert_eq!(judge.received().len(), 1);

    let claude = Agent::new("claude-code");
    let judge = claude.enforce("defer");
    let unsandboxed = json!({"tool_input": {"command": "ls", "dangerouslyDisableSandbox": true}});
    claude.answers(&with(claude.shell(""), unsandboxed.clone()), "nothing");
    claude.answers(&with(claude.dialog(""), unsandboxed), "nothing");
    assert_eq!(judge.received().len(), 1);
}

#[test]
fn copilot_gets_no_allow_from_the_claude_code_hook() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    assert_eq!(
        answer(&Ran::of(
            claude.hook().env("COPILOT_CLI", "1"),
            claude.shell("ls").to_string()
        )),
        "nothing"
    );
    let mut event = with(
        claude.shell("ls"),
        json!({"timestamp": "2027-01-02T15:01:48.807Z"}),
    );
    event
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["permission_mode", "transcript_path"].contains(&key.as_str()));
    claude.answers(&event, "nothing");
}

#[test]
fn the_judges_own_agent_may_use_no_tool() {
    let claude = Agent::new("claude-code");
    let send = |event: Value| {
        answer(&Ran::of(
            claude.hook().env("SAYSO_JUDGE", "1"),
            event.to_string(),
        ))
    };
    assert_eq!(
        [claude.prompt(), claude.shell("ls"), claude.dialog("ls")].map(send),
        ["nothing", "block", "block"]
    );
    assert!(!claude.sandbox.dirs.state.join("sessions").exists());
}
