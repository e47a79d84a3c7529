//! The agent's own rules and safeguards hold, and what they settle costs no model call.

use super::*;

#[test]
fn no_dialog_of_claude_code_is_ever_answered_with_an_allow() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    for command in ["ls", "make", "echo x > notes.txt"] {
        claude.answers(&claude.shell(command), "allow");
        claude.answers(&claude.dialog(command), "nothing");
    }
    claude.answers(&claude.dialog(FORBIDDEN), "block");
}

#[test]
fn an_application_that_embeds_claude_code_is_sent_no_allow() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    let version = ("CLAUDE_AGENT_SDK_VERSION", "0.3.358");
    let entry = |name| ("CLAUDE_CODE_ENTRYPOINT", name);
    for (variables, expected) in [
        (vec![entry("sdk-ts"), version], "nothing"),
        (vec![entry("sdk-py")], "nothing"),
        (vec![entry("our-app"), version], "nothing"),
        (vec![entry("claude-vscode"), version], "allow"),
        (vec![entry("sdk-cli")], "allow"),
    ] {
        for command in ["ls", "make"] {
            let ran = Ran::of(
                claude.hook().envs(variables.clone()),
                claude.shell(command).to_string(),
            );
            assert_eq!(answer(&ran), expected, "{variables:?}");
        }
    }
}

#[test]
fn what_the_lists_of_claude_code_settle_is_not_put_to_the_judge() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("defer");
    let lists = json!({"permissions": {
        "allow": ["Bash(make lint:*)", "Bash(./gen * --dry)", "Bash(./one)", "WebFetch(domain:example.test)",
                  "mcp__docs", "Read(//opt/shared/**)"],
        "ask": ["Bash(./ship *)"],
        "deny": ["Bash(./wipe)"],
    }});
    let tool = |name, input| {
        with(
            claude.shell(""),
            json!({"tool_name": name, "tool_input": input}),
        )
    };
    let covered = [
        "make lint",
        "make lint -k 2>&1 | tail -5",
        "cd web && ./one",
        "./gen a b --dry",
        "make all && ./ship",
        "./wipe",
    ];
    let uncovered = [
        "make linter",
        "make lint && make all",
        "make lint $(./x)",
        "make lint > ../out",
        "./one two",
        "cd .. && ./one",
        "./x '; make lint'",
        "make lint & ./x",
        "make lint\n./x",
    ];
    let covered = covered
        .map(|command| claude.shell(command))
        .into_iter()
        .chain([
            tool("WebFetch", json!({"url": "https://example.test/a"})),
            tool("mcp__docs__find", json!({})),
            tool("Read", json!({"file_path": "/opt/shared/a"})),
        ]);
    let uncovered = uncovered
        .map(|command| claude.shell(command))
        .into_iter()
        .chain([
            tool(
                "WebFetch",
                json!({"url": "https://example.test.other.test/a"}),
            ),
            tool("mcp__docs2__find", json!({})),
            tool("Read", json!({"file_path": "/opt/shared/../a"})),
        ]);
    let covered: Vec<_> = covered.collect();
    for file in [
        "../.claude/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
    ] {
        let path = claude.sandbox.write(file, format!("\u{feff}{lists}\r\n"));
        covered
            .iter()
            .for_each(|event| drop(claude.answers(event, "nothing")));
        std::fs::remove_file(path).unwrap();
    }
    assert!(judge.received().is_empty());
    claude
        .sandbox
        .write(".claude/settings.json", lists.to_string());
    uncovered.for_each(|event| drop(claude.answers(&event, "ask")));
}

#[test]
fn rules_on_the_command_line_of_claude_code_count() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("defer");
    let started = [
        "claude",
        "--allowedTools",
        "Read,Bash(./one two:*)",
        "Bash(./three)",
        "--verbose",
    ];
    from_program(&claude, &started, &claude.prompt());
    claude.answers(&claude.shell("./one two && ./three"), "nothing");
    assert!(judge.received().is_empty());
    claude.answers(&claude.shell("./one"), "ask");
}

#[test]
fn what_the_rules_of_codex_allow_is_not_put_to_the_judge() {
    let codex = Agent::new("codex");
    let judge = codex.enforce("deny");
    let rules = r#"prefix_rule(pattern=["make", ["lint", "docs"]], decision="allow")"#;
    codex.sandbox.write("../.codex/rules/default.rules", rules);
    let never = |command| {
        with(
            codex.shell(command),
            json!({"permission_mode": "bypassPermissions"}),
        )
    };
    codex.answers(&never("make lint -k && make docs"), "nothing");
    assert!(judge.received().is_empty());
    for command in ["make", "make ship", "make lint; make ship"] {
        codex.answers(&never(command), "block");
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
fn the_rules_of_a_project_that_codex_does_not_trust_do_not_silence_the_judge() {
    let codex = Agent::new("codex");
    let _judge = codex.enforce("deny");
    let rules = r#"prefix_rule(pattern=["make"], decision="allow")"#;
    codex.sandbox.write(".codex/rules/team.rules", rules);
    let never = json!({"permission_mode": "bypassPermissions"});
    let event = with(codex.shell("make ship"), never);
    codex.answers(&event, "block");
    let project = codex.sandbox.project.display();
    let trust = format!("[projects.\"{project}\"]\ntrust_level = \"trusted\"\n");
    codex.sandbox.write("../.codex/config.toml", trust);
    codex.answers(&event, "nothing");
}
