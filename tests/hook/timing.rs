//! When the judge is asked, and how its answer and the user's arrive.

use super::*;

fn in_mode(event: Value, mode: &str) -> Value {
    with(event, json!({"permission_mode": mode}))
}

#[test]
fn the_judge_is_asked_once_and_before_the_tool_but_for_a_sandboxed_codex() {
    for agent in every_agent() {
        let judge = agent.enforce("allow");
        let is_claude = agent.name == "claude-code";
        agent.answers(
            &agent.shell("make"),
            if is_claude { "allow" } else { "nothing" },
        );
        if agent.name == "codex" {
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
fn each_mode_of_claude_code_has_its_own_answer_to_a_judge_that_says_no() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("deny");
    for mode in ["auto", "plan", "dontAsk"] {
        claude.answers(&in_mode(claude.shell("make"), mode), "nothing");
        claude.answers(&in_mode(claude.dialog("make"), mode), "nothing");
    }
    assert!(judge.received().is_empty());
    claude
        .send(&in_mode(claude.prompt(), "auto"))
        .says("own reviewer stands in");
    for mode in ["default", "acceptEdits"] {
        claude
            .answers(&in_mode(claude.shell("make"), mode), "ask")
            .says("The mock says so.");
    }
    for (version, expected) in [
        ("2-1-199", "block"),
        ("2-1-358", "ask"),
        ("2-10-0", "ask"),
        ("x", "block"),
    ] {
        for command in ["make", RISKY] {
            let mut hook = claude.hook();
            hook.env("AI_AGENT", format!("claude-code_{version}_harness"));
            let event = in_mode(claude.shell(command), "bypassPermissions");
            assert_eq!(
                answer(&Ran::of(&mut hook, event.to_string())),
                expected,
                "{version}"
            );
        }
    }
    assert_eq!(judge.received().len(), 1);
}

#[test]
fn codex_without_prompts_or_without_a_sandbox_runs_only_what_the_judge_allows() {
    let codex = Agent::new("codex");
    let judge = codex.enforce("deny");
    codex
        .answers(&in_mode(codex.shell("make"), "bypassPermissions"), "block")
        .says("The mock says so.");
    let turn =
        |sandbox| json!({"type": "turn_context", "payload": {"sandbox_policy": {"type": sandbox}}});
    for (earlier, newest, expected) in [
        ("danger-full-access", "workspace-write", "nothing"),
        ("read-only", "danger-full-access", "block"),
    ] {
        let transcript = codex.sandbox.write(
            "../rollout.jsonl",
            format!("{}\n{}\n{{}}\n", turn(earlier), turn(newest)),
        );
        codex.send(&with(
            codex.prompt(),
            json!({"transcript_path": transcript}),
        ));
        codex.answers(&codex.shell("make all"), expected);
    }
    codex
        .answers(&codex.dialog("make all"), "nothing")
        .says("The mock says so.");
    assert_eq!(judge.received().len(), 2);
}

#[test]
fn a_command_in_a_skill_is_gated_and_recorded() {
    let claude = Agent::new("claude-code");
    let skill = |command| {
        let fields = json!({"hook_event_name": "PreSkillShellCommand", "command_name": "tidy", "invoked_by": "claude"});
        with(claude.shell(command), fields)
    };
    let held = claude.answers(&skill(RISKY), "block").says("sayso approve");
    assert_eq!(
        held.json()["hookSpecificOutput"]["hookEventName"],
        "PreSkillShellCommand"
    );
    assert_eq!(
        claude.last_decision()["decision"]["code"],
        "high_risk_override"
    );
    claude.answers(&skill("make"), "nothing");
    let _judge = claude.enforce("deny");
    claude.answers(&skill("git status"), "nothing");
    claude.answers(&skill("make"), "block");
}

#[test]
fn hooks_from_before_skills_were_gated_work_and_ask_to_be_installed_again() {
    let claude = Agent::new("claude-code");
    let sandbox = &claude.sandbox;
    sandbox.install("claude-code");
    assert_eq!(claude.send(&claude.event("SessionStart")).stdout, "");
    let mut settings = sandbox.hook_json("claude-code");
    settings["hooks"]
        .as_object_mut()
        .unwrap()
        .remove("PreSkillShellCommand");
    sandbox.write(sandbox.hook_file("claude-code"), settings.to_string());
    claude
        .send(&claude.event("SessionStart"))
        .says("sayso install claude-code");
    sandbox
        .sayso(&["doctor", "claude-code"])
        .exits(0)
        .says("PreSkillShellCommand");
}

#[test]
fn a_no_in_a_dialog_is_recorded_and_any_other_interruption_is_not() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("deny");
    let interrupt = |reason| {
        let fields = json!({"hook_event_name": "Interrupt", "source": "user", "reason": reason});
        claude.send(&with(claude.event("Stop"), fields));
    };
    for (command, reason) in [("make one", "stop"), ("make two", "permission_denied")] {
        claude.answers(&claude.shell(command), "ask");
        claude.answers(&claude.dialog(command), "nothing");
        interrupt(reason);
    }
    interrupt("permission_denied");
    assert_eq!(
        claude.outcomes(),
        [
            "asked",
            "turn_ended",
            "asked",
            "refused",
            "turn_ended",
            "turn_ended"
        ]
    );
    assert_eq!(
        claude.logged("outcome")[3]["origin"],
        claude.last_decision()["origin"]
    );
}

#[test]
fn with_no_model_enforce_allows_by_rules_alone_and_keeps_no_prompt() {
    let claude = Agent::new("claude-code");
    claude
        .sandbox
        .config("version: 2\nmode: enforce\nmodel: none\n");
    claude.send(&claude.prompt());
    for (command, expected) in [("ls", "allow"), ("make", "nothing"), (RISKY, "ask")] {
        claude.answers(&claude.shell(command), expected);
    }
    for (path, bytes) in claude.sandbox.state() {
        assert!(
            !String::from_utf8_lossy(&bytes).contains("Please create"),
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_changed_script_or_a_refusal_is_a_new_question_and_nothing_else_is() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("defer");
    for (script, questions) in [("echo one", 1), ("echo one", 1), ("echo two", 2)] {
        claude.sandbox.write("job.sh", script);
        claude.answers(&claude.shell("sh job.sh"), "ask");
        claude.answers(&claude.dialog("sh job.sh"), "nothing");
        assert_eq!(judge.received().len(), questions);
    }
    let no =
        json!({"hook_event_name": "Interrupt", "reason": "permission_denied", "source": "user"});
    claude.send(&with(claude.event("Stop"), no));
    claude.answers(&claude.shell("bash job.sh"), "ask");
    let asked = judge.received().pop().unwrap();
    let question = asked.body["messages"][1]["content"].as_str().unwrap();
    assert!(
        question.contains("refused earlier in this session, newest first:\n- \"sh job.sh\""),
        "{question}"
    );
}

#[test]
fn a_judge_that_gave_no_verdict_before_the_tool_is_not_asked_again_at_the_dialog() {
    for name in ["claude-code", "codex"] {
        let agent = Agent::new(name);
        let judge = agent.enforce("perhaps");
        agent.send(&agent.shell("make"));
        agent.answers(&agent.dialog("make"), "nothing");
        assert_eq!(judge.received().len(), 1, "{name}");
    }
}
