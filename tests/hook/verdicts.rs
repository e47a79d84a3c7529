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
            assert_eq!(ran.stdout.contains("is held"), !has_dialog, "{ran:#?}");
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
fn leaving_a_sandbox_is_never_outright() {
    let codex = Agent::new("codex");
    let judge = codex.enforce("defer");
    codex.answers(&codex.dialog("ls"), "nothing");
    assert_eq!(judge.received().len(), 1);

    let claude = Agent::new("claude-code");
    let judge = claude.enforce("defer");
    let unsandboxed = json!({"tool_input": {"command": "ls", "dangerouslyDisableSandbox": true}});
    claude.answers(&with(claude.shell(""), unsandboxed.clone()), "ask");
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
