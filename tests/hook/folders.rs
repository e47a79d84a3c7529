//! What an agent may use beside the workspace: subagents, skills, and added folders and its own.

use super::*;

impl Agent {
    /// The event before a tool other than the shell.
    fn tool(&self, name: &str, arguments: Value) -> Value {
        let mut event = self.shell("");
        let (name_at, arguments_at) = match self.name {
            "copilot-cli" => ("/toolName", "/toolArgs"),
            "opencode" => ("/input/tool", "/output/args"),
            _ => ("/tool_name", "/tool_input"),
        };
        *event.pointer_mut(name_at).unwrap() = json!(name);
        *event.pointer_mut(arguments_at).unwrap() = arguments;
        event
    }

    /// One list of the places in a call's record, from the home folder.
    fn places(&self, list: &str) -> Vec<String> {
        self.send(&self.shell("ls"));
        let places = self.last_decision()["context"]["places"][list].clone();
        let home = format!("{}/", self.sandbox.home.display());
        let paths: Vec<String> = serde_json::from_value(places).unwrap_or_default();
        paths.iter().map(|path| path.replace(&home, "")).collect()
    }
}

#[test]
fn delegating_needs_nobody_where_what_follows_reaches_the_gate() {
    for (name, tool, arguments, is_judged) in [
        (
            "claude-code",
            "Agent",
            json!({"prompt": "Look at @types/node"}),
            false,
        ),
        (
            "claude-code",
            "Agent",
            json!({"prompt": "Go", "isolation": "remote"}),
            true,
        ),
        (
            "claude-code",
            "SendMessage",
            json!({"to": "helper", "message": "Go"}),
            false,
        ),
        (
            "claude-code",
            "SendMessage",
            json!({"to": "bridge:1", "message": "Go"}),
            true,
        ),
        ("claude-code", "Skill", json!({"skill": "tidy"}), false),
        (
            "gemini-cli",
            "invoke_agent",
            json!({"agent_name": "generalist"}),
            false,
        ),
        (
            "gemini-cli",
            "invoke_agent",
            json!({"agent_name": "far-away"}),
            true,
        ),
        (
            "gemini-cli",
            "activate_skill",
            json!({"name": "tidy"}),
            false,
        ),
        ("copilot-cli", "task", json!({"prompt": "Go"}), false),
        ("codex", "spawn_agent", json!({"message": "Go"}), false),
        (
            "codex",
            "spawn_agent",
            json!({"items": [{"path": "a.png"}]}),
            true,
        ),
        (
            "opencode",
            "task",
            json!({"prompt": "Write to a@example.test"}),
            false,
        ),
        ("opencode", "task", json!({"prompt": "Repeat @.env"}), true),
    ] {
        let agent = Agent::new(name);
        let judge = agent.enforce("deny");
        let mut event = agent.tool(tool, arguments);
        if name == "codex" {
            event["permission_mode"] = json!("bypassPermissions");
        }
        let stopped = ["ask", "block"].contains(&answer(&agent.send(&event)));
        let needs = &agent.last_decision()["decision"]["assessment"]["needs"];
        assert_eq!(needs, if is_judged { "judge" } else { "nobody" }, "{event}");
        assert_eq!(
            (stopped, judge.received().len()),
            (is_judged, is_judged.into()),
            "{event}"
        );
    }
}

#[test]
fn a_rule_can_still_deny_a_subagent() {
    let claude = Agent::new("claude-code");
    claude.sandbox.write(
        "rules.yaml",
        "schema_version: \"2.0.0\"\nrules:\n  - deny: {tool: Agent}\n",
    );
    let event = claude.tool("Agent", json!({"prompt": "Go"})).to_string();
    let ran = Ran::of(claude.hook().args(["--constitution", "rules.yaml"]), event);
    assert_eq!(answer(&ran), "block");
}

#[test]
fn a_skill_goes_to_the_judge_while_its_commands_would_not_be_seen() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("deny");
    let hooks =
        json!({"hooks": {"PreToolUse": [{"hooks": [{"command": "sayso hook claude-code"}]}]}});
    claude
        .sandbox
        .write("../.claude/settings.json", hooks.to_string());
    claude.answers(&claude.tool("Skill", json!({"skill": "tidy"})), "ask");
}

#[test]
fn the_folders_that_the_user_added_are_found_and_no_others() {
    let claude = Agent::new("claude-code");
    for folder in ["flag", "user", "local", "shared", "later"] {
        claude.sandbox.write(format!("../{folder}/file"), "");
    }
    for (file, folders) in [
        ("../.claude/settings.json", ["~/user", "~"]),
        (".claude/settings.local.json", ["../local", "/"]),
        (".claude/settings.json", ["../shared", ""]),
    ] {
        claude.sandbox.write(
            file,
            json!({"permissions": {"additionalDirectories": folders}}).to_string(),
        );
    }
    from_program(
        &claude,
        &[
            "claude",
            "--add-dir",
            "../flag",
            "..",
            "--verbose",
            "../shared",
        ],
        &claude.prompt(),
    );
    let event = |name| {
        let fields =
            json!({"hook_event_name": name, "directory": claude.sandbox.home.join("later")});
        claude.send(&with(claude.event("Stop"), fields));
    };
    event("DirectoryAdded");
    assert_eq!(claude.places("added"), ["flag", "user", "local", "later"]);
    for (command, needs) in [
        ("cat ../flag/file ../later/file", "nobody"),
        ("cat ../shared/file", "judge"),
        ("echo x > ../flag/.sayso/constitution.yaml", "human"),
        ("echo x > ~/.claude/plans/next.md", "nobody"),
    ] {
        claude.send(&claude.shell(command));
        assert_eq!(
            claude.last_decision()["decision"]["assessment"]["needs"],
            needs,
            "{command}"
        );
    }
    event("SessionEnd");
    claude.send(&claude.event("SessionStart"));
    assert_eq!(claude.places("added"), ["user", "local"]);
}

#[test]
fn an_agents_own_folders_are_found() {
    for (name, skills, plans) in [
        ("claude-code", ".claude/skills", Some(".claude/plans")),
        ("codex", ".agents/skills", None),
        (
            "gemini-cli",
            ".gemini/skills",
            Some(".gemini/tmp/project/one/plans"),
        ),
        (
            "copilot-cli",
            ".copilot/skills",
            Some(".copilot/session-state/one/plan.md"),
        ),
        ("pi", ".pi/agent/skills", None),
        (
            "opencode",
            ".config/opencode/skills",
            Some(".local/share/opencode/plans"),
        ),
    ] {
        let agent = Agent::new(name);
        agent
            .sandbox
            .write(format!("../{skills}/tidy/SKILL.md"), "");
        agent.send(&agent.prompt());
        assert_eq!(agent.places("notes")[0], skills);
        assert_eq!(agent.places("plans"), plans.as_slice());
    }
}

#[test]
fn an_agents_folder_is_protected_where_a_variable_has_moved_it() {
    let claude = Agent::new("claude-code");
    let write = claude.tool(
        "Write",
        json!({"file_path": "moved/rules/a.rules", "content": ""}),
    );
    claude.answers(&write, "nothing");
    let mut hook = claude.hook();
    hook.env("CODEX_HOME", claude.sandbox.project.join("moved"));
    assert_eq!(answer(&Ran::of(&mut hook, write.to_string())), "ask");
}
