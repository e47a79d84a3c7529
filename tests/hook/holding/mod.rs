//! Where no dialog can be opened, a call is held until a human lets it through once.

mod lasting;

use super::*;
use std::fs;

fn approve(agent: &Agent, typed: &str) -> Ran {
    agent.sandbox.at_terminal(&["approve"], typed)
}

fn held(agent: &Agent, event: &Value) -> Ran {
    agent.answers(event, "block").says("sayso approve ")
}

fn codex() -> Agent {
    let codex = Agent::new("codex");
    codex.sandbox.config("opinions: false");
    codex.send(&codex.prompt());
    codex
}

#[test]
fn an_approval_survives_the_next_prompt_and_works_once() {
    let codex = codex();
    held(&codex, &codex.shell(RISKY));
    approve(&codex, "y\n")
        .exits(0)
        .says(RISKY)
        .says(codex.sandbox.project.to_str().unwrap());
    codex.send(&with(codex.prompt(), json!({"prompt": "Try again"})));
    codex.answers(&codex.shell(RISKY), "nothing");
    assert_eq!(codex.last_decision()["decision"]["code"], "approved_once");
    held(&codex, &codex.shell(RISKY));
    assert_eq!(codex.outcomes(), ["held", "held"]);
    assert_eq!(
        codex.logged("admin")[0]["subject"],
        codex.last_decision()["origin"]["call"]
    );
}

#[test]
fn an_approval_fits_no_other_call_folder_or_session() {
    let codex = codex();
    held(&codex, &codex.shell(RISKY));
    approve(&codex, "y\n").exits(0);
    held(&codex, &codex.shell("git reset --hard HEAD~1"));
    held(
        &codex,
        &with(
            codex.shell(RISKY),
            json!({"cwd": codex.sandbox.project.join("sub")}),
        ),
    );
    held(
        &codex,
        &with(codex.shell(RISKY), json!({"session_id": "two"})),
    );
    codex.answers(&codex.shell(RISKY), "nothing");
}

#[test]
fn parallel_retries_cannot_share_an_approval() {
    let codex = codex();
    held(&codex, &codex.shell(RISKY));
    approve(&codex, "y\n").exits(0);
    let passed = std::thread::scope(|scope| {
        let retries = [(); 8].map(|()| scope.spawn(|| answer(&codex.send(&codex.shell(RISKY)))));
        retries
            .map(|retry| retry.join().unwrap())
            .iter()
            .filter(|answer| **answer == "nothing")
            .count()
    });
    assert_eq!(passed, 1);
}

#[test]
fn an_approval_lapses() {
    let codex = codex();
    for minutes in [-11, 5] {
        held(&codex, &codex.shell(RISKY));
        approve(&codex, "y\n").exits(0);
        let path = fs::read_dir(codex.sandbox.dirs.state.join("held"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let since = jiff::Timestamp::now() + jiff::SignedDuration::from_mins(minutes);
        let approval = with(
            serde_json::from_slice(&fs::read(&path).unwrap()).unwrap(),
            json!({"since": since}),
        );
        fs::write(path, approval.to_string()).unwrap();
        held(&codex, &codex.shell(RISKY));
    }
}

#[test]
fn only_a_humans_yes_approves() {
    let codex = codex();
    approve(&codex, "y\n").exits(1).says("no call is held");
    codex.answers(&codex.shell(FORBIDDEN), "block");
    codex
        .sandbox
        .sayso(&["approve", "--list"])
        .exits(0)
        .says("No call is held.");
    held(&codex, &codex.shell(RISKY));
    codex
        .sandbox
        .feed(&["approve"], "y\n")
        .exits(1)
        .says("only a human");
    approve(&codex, "\n").exits(2);
    codex
        .sandbox
        .at_terminal(&["approve", "../key"], "y\n")
        .exits(1);
    held(&codex, &codex.shell(RISKY));
}

#[test]
fn the_id_in_the_message_picks_the_call() {
    let codex = codex();
    let message = held(&codex, &codex.shell(RISKY)).stdout;
    let id = message
        .split("sayso approve ")
        .nth(1)
        .and_then(|rest| rest.split('`').next())
        .unwrap();
    held(&codex, &codex.shell("git push --force"));
    codex
        .sandbox
        .sayso(&["approve", "--list"])
        .says(id)
        .says("git push --force");
    codex.sandbox.at_terminal(&["approve", id], "y\n").exits(0);
    held(&codex, &codex.shell("git push --force"));
    codex.answers(&codex.shell(RISKY), "nothing");
}

#[test]
fn a_held_call_is_stored_without_its_secret_and_shown_as_text() {
    let codex = codex();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    held(
        &codex,
        &codex.shell(&format!(
            "git push --force https://{token}@example.com/a.git # \x1b[2K"
        )),
    );
    let file = fs::read_dir(codex.sandbox.dirs.state.join("held"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let shown = approve(&codex, "n\n").says("git push --force").stdout;
    assert!(!(fs::read_to_string(file.path()).unwrap() + &shown).contains(&token));
    assert!(!shown.contains("\x1b[2K"));
}

#[test]
fn claude_code_holds_in_modes_that_skip_prompts_and_with_nobody_there() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("defer");
    for mode in ["bypassPermissions", "dontAsk", "aModeOfTomorrow"] {
        held(
            &claude,
            &with(claude.shell(RISKY), json!({"permission_mode": mode})),
        );
    }
    let headless = |event: Value| {
        Ran::of(
            claude.hook().env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"),
            event.to_string(),
        )
    };
    assert_eq!(
        answer(
            &headless(claude.shell("make"))
                .says("sayso approve")
                .says("terminalSequence")
        ),
        "block"
    );
    approve(&claude, "y\n").exits(0);
    assert_eq!(answer(&headless(claude.shell("make"))), "allow");
    assert_eq!(answer(&headless(claude.shell("make"))), "block");
    assert!(!claude.outcomes().contains(&json!("asked")));
}

#[test]
fn an_agent_that_was_started_with_a_prompt_to_print_has_nobody_to_ask() {
    for (name, program) in [("gemini-cli", "gemini"), ("copilot-cli", "copilot")] {
        let agent = Agent::new(name);
        agent.sandbox.config("opinions: false");
        assert_eq!(
            from_program(&agent, &[program, "--prompt=Go"], &agent.shell(RISKY)),
            "block"
        );
        assert_eq!(
            from_program(&agent, &[program], &agent.shell(RISKY)),
            "block"
        );
        assert_eq!(
            from_program(
                &agent,
                &[program, "--acp", "mkdir -p a"],
                &agent.shell(RISKY)
            ),
            "ask"
        );
    }
}

#[test]
fn an_approval_of_a_permission_request_is_carried_to_it_once() {
    let codex = Agent::new("codex");
    let _judge = codex.enforce("defer");
    let exec = |event: Value| from_program(&codex, &["codex", "exec"], &event);
    let attempt = || [codex.shell("make"), codex.dialog("make")].map(exec);
    assert_eq!(attempt(), ["nothing", "block"]);
    approve(&codex, "y\n").exits(0).says("sandbox");
    assert_eq!(attempt(), ["nothing", "allow"]);
    assert_eq!(attempt(), ["nothing", "block"]);
}

#[test]
fn a_held_command_that_starts_with_a_path_is_shown_whole() {
    let codex = codex();
    let command = "/usr/bin/git push --force origin 3f9a1c07aa11bb22:main; ls ./a/./b//";
    held(&codex, &codex.shell(command));
    approve(&codex, "n\n").says(&format!(" {command}"));
}
