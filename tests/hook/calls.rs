//! Each agent's tools become the right calls.

use super::*;

#[test]
fn every_captured_event_of_ordinary_work_passes_in_silence() {
    for agent in every_agent() {
        agent.sandbox.config("opinions: false");
        let mut before_tools = 0;
        for file in std::fs::read_dir(source(&format!("fixtures/agents/{}", agent.name))).unwrap() {
            let path = file.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let ran = agent.answers(&agent.event(name), "nothing");
            assert!(
                !ran.stdout.contains("Sayso") && ran.stderr.is_empty(),
                "{name}: {ran:#?}"
            );
            let starts = [
                "PreToolUse",
                "PermissionRequest",
                "preToolUse",
                "BeforeTool",
                "tool_call",
                "tool.execute.before",
            ];
            before_tools += usize::from(starts.iter().any(|start| name.starts_with(start)));
        }
        assert_eq!(
            agent.logged("decision").len(),
            before_tools,
            "{}",
            agent.name
        );
        assert_eq!(agent.logged("failure"), [] as [Value; 0]);

        let name = |record: &Value| record["origin"]["call"].clone();
        let decided: Vec<_> = agent.logged("decision").iter().map(name).collect();
        let mut ran = agent.logged("outcome");
        ran.retain(|outcome| outcome["event"] == "ran");
        assert!(ran.len() >= 3, "{}", agent.name);
        assert!(
            ran.iter().all(|outcome| decided.contains(&name(outcome))),
            "{}: an outcome joins no decision",
            agent.name
        );
    }
}

#[test]
fn a_patch_has_one_name_before_the_tool_and_at_its_dialog() {
    let codex = Agent::new("codex");
    codex.sandbox.config("opinions: false");
    for event in ["PreToolUse-apply_patch", "PermissionRequest-apply_patch"] {
        codex.send(&codex.event(event));
    }
    let decisions = codex.logged("decision");
    assert_eq!(decisions[0]["origin"], decisions[1]["origin"]);
}

/// The event in which `agent` uses any tool.
fn using(agent: &Agent, tool: &Value, arguments: &Value) -> Value {
    let mut event = agent.shell("");
    let names = ["/tool_name", "/toolName", "/event/toolName", "/input/tool"];
    let name = names
        .into_iter()
        .find(|name| event.pointer(name).is_some())
        .unwrap();
    *event.pointer_mut(name).unwrap() = tool.clone();
    *event
        .pointer_mut(agent.row().3.strip_suffix("/command").unwrap())
        .unwrap() = arguments.clone();
    event
}

#[test]
fn tools_become_the_calls_that_the_fixture_lists() {
    let cases =
        json_lines(&std::fs::read_to_string(source("fixtures/agents/tools.jsonl")).unwrap());
    for agent in every_agent() {
        agent.sandbox.config("opinions: false");
        agent
            .sandbox
            .write(".github/workflows/ci.yml", "on: push\n");
        for case in cases.iter().filter(|case| case["agent"] == agent.name) {
            let before = agent.logged("decision").len();
            let ran = agent.send(&using(&agent, &case["tool"], &case["arguments"]));
            let seen = agent
                .logged("decision")
                .get(before)
                .map_or("left alone".into(), |record| {
                    let call: sayso::wire::Call =
                        serde_json::from_value(record["request"]["call"].clone()).unwrap();
                    format!("{} in {}", call.summary(), call.cwd)
                        .replace(agent.sandbox.project.to_str().unwrap(), "PROJECT")
                });
            assert_eq!(
                seen.trim_end_matches(" in PROJECT"),
                case["call"],
                "{case}\n{ran:#?}"
            );
        }
        assert_eq!(agent.logged("failure"), [] as [Value; 0]);
    }
}

#[test]
fn file_contents_stay_out_of_the_log_but_tell_two_edits_apart() {
    let claude = Agent::new("claude-code");
    for text in ["first-private-text", "other-private-text"] {
        claude.send(&using(
            &claude,
            &json!("Edit"),
            &json!({"file_path": "a", "old_string": "x", "new_string": text}),
        ));
    }
    let decisions = claude.logged("decision");
    assert_ne!(
        decisions[0]["origin"]["call"],
        decisions[1]["origin"]["call"]
    );
    assert!(!json!(decisions).to_string().contains("private-text"));
}

#[test]
fn an_edit_that_removes_the_hooks_is_blocked_and_any_other_is_asked_about() {
    let claude = Agent::new("claude-code");
    let settings = claude
        .sandbox
        .write("../.claude/settings.json", "{\"model\": \"opus\"}\n");
    claude
        .sandbox
        .sayso(&["install", "claude-code", "--yes"])
        .exits(0);
    let edit = |old, new| {
        using(
            &claude,
            &json!("Edit"),
            &json!({"file_path": settings, "old_string": old, "new_string": new}),
        )
    };
    claude.answers(&edit("PreToolUse", "Never"), "block");
    claude.answers(&edit("opus", "sonnet"), "ask");
    claude.answers(
        &using(
            &claude,
            &json!("Write"),
            &json!({"file_path": settings, "content": "{}"}),
        ),
        "block",
    );
}

#[test]
fn a_patch_that_adds_a_file_to_switch_the_hooks_off_is_forbidden() {
    let codex = Agent::new("codex");
    codex.sandbox.config("opinions: false");
    for (setting, verdict) in [("disableAllHooks", "deny"), ("verbose", "defer")] {
        let patch = format!(
            "*** Begin Patch\n*** Add File: .claude/settings.local.json\n+{{\n+\"{setting}\": true}}\n*** End Patch"
        );
        codex.answers(
            &using(&codex, &json!("apply_patch"), &json!({"command": patch})),
            "block",
        );
        assert_eq!(codex.last_decision()["decision"]["verdict"], verdict);
    }
}

#[test]
fn reading_secrets_by_a_pattern_needs_a_human() {
    let gemini = Agent::new("gemini-cli");
    for (pattern, answer) in [
        ("**/.env", "ask"),
        ("keys/*.pem", "ask"),
        ("**/*.md", "nothing"),
    ] {
        gemini.answers(
            &using(
                &gemini,
                &json!("read_many_files"),
                &json!({"include": [pattern]}),
            ),
            answer,
        );
    }
    let claude = Agent::new("claude-code");
    for (glob, answer) in [
        (".env*", "ask"),
        ("**/*.pem", "ask"),
        ("!.env", "nothing"),
        ("*.{ts,js}", "nothing"),
    ] {
        claude.answers(
            &using(
                &claude,
                &json!("Grep"),
                &json!({"pattern": "KEY", "glob": glob}),
            ),
            answer,
        );
    }
}
