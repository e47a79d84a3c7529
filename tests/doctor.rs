//! `sayso doctor` tells hooks that work from hooks that only look as if they did.

use crate::install::FILES;
use crate::support::{Ran, SAYSO, Sandbox, json_lines};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::{MetadataExt, chown};

/// The codes of the findings about `subject`.
fn codes(ran: &Ran, subject: &str) -> Vec<String> {
    let lines = json_lines(&ran.stdout)
        .into_iter()
        .filter(|line| line["subject"] == subject);
    lines
        .map(|line| line["code"].as_str().unwrap().to_owned())
        .collect()
}

#[track_caller]
fn fails(sandbox: &Sandbox, agent: &str, code: &str) {
    let ran = sandbox.sayso(&["doctor", agent, "--json"]).exits(2);
    assert_eq!(codes(&ran, agent), [code], "{ran:#?}");
    assert!(json_lines(&ran.stdout)[0]["remedy"].is_string());
}

#[test]
fn every_agent_is_enforced_after_install_and_not_before() {
    let sandbox = Sandbox::new();
    sandbox
        .sayso(&["doctor"])
        .exits(2)
        .says("Nothing is enforced");
    for (agent, _) in FILES {
        fails(&sandbox, agent, "not_installed");
        sandbox.install(agent);
    }
    let report = sandbox.sayso(&["report", "--json"]).exits(0).stdout;
    let ran = sandbox.sayso(&["doctor", "--json"]).exits(0);
    for (agent, _) in FILES {
        assert_eq!(codes(&ran, agent), ["enforced"], "{ran:#?}");
    }
    assert!(json_lines(&ran.stdout)[0]["limits"][0].is_string());
    assert_eq!(sandbox.sayso(&["report", "--json"]).exits(0).stdout, report);
}

#[test]
fn a_switch_in_any_file_that_the_agent_reads_is_found() {
    let cases = [
        (
            "claude-code",
            ".claude/settings.local.json",
            r#"{"disableAllHooks": true}"#,
        ),
        (
            "claude-code",
            ".claude/settings.json",
            r#"{"env": {"CLAUDE_CODE_SIMPLE": "1"}}"#,
        ),
        (
            "claude-code",
            "../.claude/remote-settings.json",
            r#"{"strictPluginOnlyCustomization": ["hooks"]}"#,
        ),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
        (
            "gemini-cli",
            ".gemini/settings.json",
            "// off\n{\"hooksConfig\": {\"enabled\": false}}",
        ),
        (
            "copilot-cli",
            "../.copilot/settings.json",
            r#"{"disableAllHooks": true}"#,
        ),
        (
            "pi",
            "../.pi/agent/settings.json",
            r#"{"extensions": ["-extensions/sayso.js"]}"#,
        ),
    ];
    let sandbox = Sandbox::new();
    for (agent, file, text) in cases {
        sandbox.install(agent);
        let file = sandbox.write(file, text);
        fails(&sandbox, agent, "switched_off");
        fs::remove_file(file).unwrap();
    }
    sandbox.install("opencode");
    Ran::of(sandbox.command(&["doctor"]).env("OPENCODE_PURE", "1"), "")
        .exits(2)
        .says("OPENCODE_PURE");
}

#[test]
fn a_hook_that_was_narrowed_or_silenced_fails() {
    let sandbox = Sandbox::new();
    type Spoil = fn(&mut Value);
    let cases: [(Spoil, &str); 4] = [
        (
            |groups| groups[0]["matcher"] = "Read".into(),
            "hook_altered",
        ),
        (
            |groups| groups[0]["hooks"][0]["async"] = true.into(),
            "hook_altered",
        ),
        (|groups| *groups = json!([]), "hook_altered"),
        (
            |groups| {
                let command = &mut groups[0]["hooks"][0]["command"];
                *command = command
                    .as_str()
                    .unwrap()
                    .replace(" ||", " >/dev/null ||")
                    .into();
            },
            "canary_failed",
        ),
    ];
    for (spoil, code) in cases {
        sandbox.install("claude-code");
        sandbox.sayso(&["doctor", "claude-code"]).exits(0);
        let mut settings = sandbox.hook_json("claude-code");
        spoil(&mut settings["hooks"]["PreToolUse"]);
        sandbox.write(sandbox.hook_file("claude-code"), settings.to_string());
        fails(&sandbox, "claude-code", code);
    }
    sandbox.write(sandbox.hook_file("claude-code"), "{");
    fails(&sandbox, "claude-code", "settings_invalid");
    sandbox.install("pi");
    sandbox.write(
        sandbox.hook_file("pi"),
        sandbox
            .hook_text("pi")
            .replace("export default", "const unused ="),
    );
    fails(&sandbox, "pi", "hook_altered");
}

/// The hash is the one that Codex 0.177.4 gave for this hook in its `hooks/list`.
#[test]
fn trust_is_told_by_the_hash_that_codex_computes() {
    let sandbox = Sandbox::new();
    let handler = json!({"type": "command", "command": "sayso hook codex", "timeout": 60, "onFailure": "block"});
    let file = sandbox.write(
        sandbox.hook_file("codex"),
        json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}).to_string(),
    );
    let finds = |state: &str, code: &str| {
        sandbox.write(
            "../.codex/config.toml",
            format!(
                "[hooks.state.\"{}:pre_tool_use:0:0\"]\n{state}",
                file.display()
            ),
        );
        codes(&sandbox.sayso(&["doctor", "codex", "--json"]), "codex")
            .iter()
            .any(|found| found == code)
    };
    let trusted = "trusted_hash = \"sha256:d29f0ec304a1cdf8bc1b9e384b6f9e3b4610791f5b51f79d6830c8b69dabd24c\"\n";
    assert!(finds("", "untrusted"));
    assert!(finds("trusted_hash = \"sha256:00\"", "untrusted"));
    assert!(!finds(trusted, "untrusted"));
    assert!(finds(&format!("{trusted}enabled = false"), "switched_off"));
}

#[test]
fn the_config_the_model_and_the_log_are_examined_and_no_model_is_asked() {
    let sandbox = Sandbox::new();
    sandbox.install("claude-code");
    let found = |exit, subject| codes(&sandbox.sayso(&["doctor", "--json"]).exits(exit), subject);
    assert_eq!(found(0, "model"), ["opinions_off"]);
    let judge = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    judge.set_nonblocking(true).unwrap();
    for mode in ["shadow", "enforce"] {
        sandbox.judge(mode, &format!("http://{}", judge.local_addr().unwrap()));
        assert_eq!(found(0, "mode"), [mode]);
        assert_eq!(found(0, "model"), ["model_resolved"]);
    }
    assert!(judge.accept().is_err());
    sandbox.config("model: {provider: nowhere, id: x}\n");
    assert_eq!(found(0, "model"), ["model_unresolved"]);
    sandbox.config("mode: [\n");
    assert_eq!(found(2, "mode"), ["config_invalid"]);
    sandbox.config("");
    assert_eq!(found(0, "log"), ["healthy"]);
    let log = sandbox.dirs.state.join("log");
    fs::remove_dir_all(&log).unwrap();
    fs::write(log, "").unwrap();
    assert_eq!(found(2, "log"), ["audit_unhealthy"]);
    sandbox
        .sayso(&["doctor"])
        .exits(2)
        .says("but a check above failed");
}

/// Runs `sayso` from a shell that `launcher` starts, after `prelude`.
fn launched(
    sandbox: &Sandbox,
    launcher: &[&str],
    prelude: &str,
    arguments: &[&str],
    input: &str,
) -> Ran {
    let script = format!("{prelude} && exec \"$0\" \"$@\"");
    let mut command = sandbox.program("env");
    command
        .args(launcher)
        .args(["sh", "-c", &script, SAYSO])
        .args(arguments);
    Ran::of(&mut command, input)
}

#[test]
#[ignore = "needs the right to make a private mount namespace"]
fn a_switch_in_the_administrators_files_is_found() {
    let sandbox = Sandbox::new();
    for (agent, file, text) in [
        (
            "claude-code",
            "claude-code/managed-settings.json",
            r#"{"strictPluginOnlyCustomization": true}"#,
        ),
        (
            "claude-code",
            "claude-code/managed-settings.d/10-hooks.json",
            r#"{"allowManagedHooksOnly": true}"#,
        ),
        (
            "codex",
            "codex/managed_config.toml",
            "features.hooks = false",
        ),
        (
            "gemini-cli",
            "gemini-cli/system-defaults.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
        ),
    ] {
        sandbox.install(agent);
        let path = sandbox.write(format!("../etc/{file}"), text);
        let launcher = ["unshare", "--map-root-user", "--mount"];
        launched(
            &sandbox,
            &launcher,
            "mount --bind ../etc /etc",
            &["doctor", agent],
            "",
        )
        .exits(2)
        .says(&format!("/etc/{file} switches the hooks off"));
        fs::remove_file(path).unwrap();
    }
}

/// The hash is the one that Copilot CLI 1.0.102 gave for this hook in its `hooks.discover`.
#[test]
fn a_hook_that_copilot_has_disabled_is_told_by_its_hash() {
    let sandbox = Sandbox::new();
    let handler = json!({"type": "command", "bash": "sayso hook copilot-cli", "timeoutSec": 60});
    let hooks = json!({"version": 1, "hooks": {"preToolUse": [handler]}});
    sandbox.write(sandbox.hook_file("copilot-cli"), hooks.to_string());
    for (hash, is_off) in [
        ("00", false),
        (
            "3f8a75e2636a10f8187ecdf4f3500ac60d63c8e73c1382c913e804217d966020",
            true,
        ),
    ] {
        sandbox.write(
            "../.copilot/settings.json",
            json!({"disabledHooks": [hash]}).to_string(),
        );
        let found = codes(
            &sandbox.sayso(&["doctor", "copilot-cli", "--json"]),
            "copilot-cli",
        );
        assert_eq!(found.contains(&"switched_off".into()), is_off);
    }
}

#[test]
fn what_cannot_be_written_is_named_with_its_cause() {
    let sandbox = Sandbox::new();
    sandbox.install("codex");
    sandbox.judge("enforce", "http://127.0.0.1:1");
    // Root may write anything, unless it gives up that right.
    let is_root = fs::metadata(&sandbox.home).unwrap().uid() == 0;
    let launcher: &[&str] = if is_root {
        &["setpriv", "--bounding-set=-all"]
    } else {
        &[]
    };
    let run = |prelude: &str, arguments: &[&str], input: &str| {
        launched(&sandbox, launcher, prelude, arguments, input)
    };
    let settings = sandbox.write(sandbox.hook_file("claude-code"), "{}");
    let install = ["install", "claude-code", "--yes"];
    let refused = run("chmod a-w ../.claude/settings.json", &install, "");
    refused
        .exits(1)
        .says("settings.json is read-only")
        .says("chmod u+rwX");
    assert_eq!(fs::read_to_string(settings).unwrap(), "{}");

    let call = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": sandbox.project, "tool_name": "Bash", "tool_input": {"command": "ls"}});
    let is_named = |prelude, cause| {
        run(prelude, &["doctor", "codex"], "")
            .exits(2)
            .says(cause)
            .says("Nothing is enforced");
        run(prelude, &install, "").exits(1).says(cause);
        run(prelude, &["hook", "codex"], &call.to_string())
            .says("deny")
            .says(cause);
    };
    is_named(
        "chmod -R a-w ../.local/state/sayso",
        "state/sayso is read-only",
    );
    run("chmod -R u+w ../.local/state/sayso", &["--version"], "");
    if is_root {
        chown(sandbox.dirs.state.join("log"), Some(1), None).unwrap();
        is_named("true", "log belongs to user");
    }
}
