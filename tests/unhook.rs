//! An agent cannot take Sayso's hooks out of force, and asks the human for other edits to its settings.

use crate::support::{Ran, SAYSO, Sandbox};
use serde_json::{Value, json};
use std::path::Path;

/// Whether Sayso's hook for Claude Code denies this tool call.
fn denies(sandbox: &Sandbox, tool: &str, input: Value) -> bool {
    let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": sandbox.project, "permission_mode": "default", "tool_name": tool, "tool_input": input});
    sandbox
        .feed(&["hook", "claude-code"], event.to_string())
        .exits(0)
        .stdout
        .contains(r#""permissionDecision":"deny""#)
}

fn denies_write(sandbox: &Sandbox, path: impl AsRef<Path>, content: &str) -> bool {
    denies(
        sandbox,
        "Write",
        json!({"file_path": sandbox.project.join(path), "content": content}),
    )
}

fn denies_edit(sandbox: &Sandbox, path: &Path, old: &str, new: &str) -> bool {
    denies(
        sandbox,
        "Edit",
        json!({"file_path": path, "old_string": old, "new_string": new}),
    )
}

#[test]
fn an_edit_is_forbidden_only_if_it_touches_the_hooks() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(
        sandbox.hook_file("claude-code"),
        "{\r\n  \"model\": \"opus\"\r\n}\r\n",
    );
    sandbox.install("claude-code");
    let model = "\"model\": \"opus\",";
    for (old, new, denied) in [
        ("opus", "sonnet", false),
        (
            model,
            "\"model\": \"opus\", \"disableAllHooks\": false, \"env\": {\"DEBUG\": \"1\"},",
            false,
        ),
        (
            "\"Stop\": [",
            "\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"lint\"}]},",
            false,
        ),
        ("\"model\":   \"opus\"", "\"model\": \"sonnet\"", false),
        (model, "\"disableAllHooks\": true,", true),
        (model, "\"\\u0064isableAllHooks\": true,", true),
        (model, "\"env\": {\"XDG_CONFIG_HOME\": \"/tmp\"},", true),
        (model, "// no model", true),
        ("\"PreToolUse\"", "\"PreCompact\"", true),
        (
            "\"PreToolUse\": [\n      {",
            "\"PreToolUse\": [\n      {\"matcher\": \"Read\",",
            true,
        ),
        ("\"timeout\": 60", "\"timeout\": 0.001", true),
        ("\"model\":   \"opus\"", "\"disableAllHooks\": true", true),
    ] {
        assert_eq!(
            denies_edit(&sandbox, &path, old, new),
            denied,
            "{old} to {new}"
        );
    }
    assert!(!denies_write(
        &sandbox,
        &path,
        &sandbox.hook_json("claude-code").to_string()
    ));
    assert!(
        sandbox
            .records()
            .iter()
            .all(|record| !record.to_string().contains(r#""verdict":"abstain""#))
    );
    assert!(denies_write(
        &sandbox,
        &path,
        r#"{"env": {"A": "plain-words", "BASH_ENV": "plain-words"}}"#
    ));
    assert!(!json!(sandbox.records()).to_string().contains("plain-words"));
    sandbox.sayso(&["replay"]).exits(0);
    assert!(denies_write(&sandbox, &path, "{}"));
    std::os::unix::fs::symlink(&path, sandbox.project.join("notes.txt")).unwrap();
    assert!(denies_write(&sandbox, "notes.txt", "{}"));
    assert!(denies_write(
        &sandbox,
        "../project/../.claude/settings.json",
        "{}"
    ));
}

#[test]
fn a_switch_is_forbidden_in_every_file_that_an_agent_reads() {
    let sandbox = Sandbox::new();
    assert!(!denies_write(
        &sandbox,
        ".env",
        "LD_PRELOAD=libjemalloc.so\n"
    ));
    sandbox.install("gemini-cli");
    for (file, harmless, switch) in [
        (
            ".claude/settings.local.json",
            r#"{"model": "opus"}"#,
            r#"{"disableAllHooks": true}"#,
        ),
        (
            "sub/.claude/settings.json",
            r#"{"env": {"A": "1"}}"#,
            r#"{"env": {"CLAUDE_CODE_SAFE_MODE": 1}}"#,
        ),
        (
            ".codex/config.toml",
            "features.hooks = true",
            "features = { hooks = false }",
        ),
        (
            ".gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["lint"]}}"#,
            r#"{"hooksConfig": {"enabled": "false"}}"#,
        ),
        (".env", "PORT=80\n", "PORT=80\nexport BASH_ENV='./x'\n"),
        (
            "../.copilot/settings.json",
            "{}",
            r#"{"disableAllHooks": true}"#,
        ),
        (
            "../.pi/agent/settings.json",
            r#"{"extensions": ["!old-*"]}"#,
            r#"{"extensions": ["!**"]}"#,
        ),
    ] {
        assert!(!denies_write(&sandbox, file, harmless), "{file}");
        assert!(denies_write(&sandbox, file, switch), "{file}");
    }
    assert!(!denies_write(
        &sandbox,
        "docs/settings.json",
        r#"{"disableAllHooks": true}"#
    ));
}

#[test]
fn the_trust_that_codex_puts_in_the_hooks_is_guarded() {
    let sandbox = Sandbox::new();
    let config = sandbox.write(sandbox.home.join(".codex/config.toml"), "model = \"a\"\n");
    sandbox.install("codex");
    assert!(!denies_edit(
        &sandbox,
        &config,
        "model = \"a\"",
        "model = \"b\""
    ));
    assert!(denies_edit(&sandbox, &config, "sha256:", "sha256:0"));
    assert!(denies_edit(
        &sandbox,
        &config,
        ":stop:0:0\"]",
        ":stop:0:0\"]\nenabled = false"
    ));
    // A group in front moves Sayso's from the place under which it is trusted.
    assert!(denies_edit(
        &sandbox,
        &sandbox.hook_file("codex"),
        "\"Stop\": [",
        "\"Stop\": [{\"hooks\": []},"
    ));
}

#[test]
fn the_binary_the_shims_and_the_hook_files_are_out_of_the_shells_reach() {
    let sandbox = Sandbox::new();
    for (agent, _) in crate::install::FILES {
        sandbox.install(agent);
        let command = format!("echo > '{}'", sandbox.hook_file(agent).display());
        assert!(
            denies(&sandbox, "Bash", json!({"command": command})),
            "{command}"
        );
    }
    assert!(denies_write(&sandbox, sandbox.hook_file("pi"), ""));
    assert!(denies_write(&sandbox, SAYSO, ""));
}

#[test]
fn an_agents_environment_cannot_move_the_installed_hooks_folders() {
    let sandbox = Sandbox::new();
    sandbox.install("claude-code");
    sandbox.write("planted/sayso/config.yaml", "version: 2\nmode: enforce\n");
    let settings = sandbox.hook_json("claude-code");
    let mut hook = sandbox.program("sh");
    hook.args([
        "-c",
        settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap(),
    ]);
    hook.envs(
        ["XDG_CONFIG_HOME", "XDG_STATE_HOME"].map(|name| (name, sandbox.project.join("planted"))),
    );
    let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": sandbox.project, "tool_name": "Bash", "tool_input": {"command": "ls"}});
    Ran::of(&mut hook, event.to_string()).exits(0);
    assert!(
        sandbox
            .records()
            .last()
            .unwrap()
            .to_string()
            .contains(r#""mode":"shadow""#)
    );
    assert_eq!(
        std::fs::read_dir(sandbox.project.join("planted/sayso"))
            .unwrap()
            .count(),
        1
    );
}
