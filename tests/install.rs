//! `sayso install` and `sayso uninstall`, on settings files as people really keep them.

use crate::support::{Ran, SAYSO, Sandbox};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

pub const FILES: [(&str, &str); 6] = [
    ("claude-code", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini-cli", ".gemini/settings.json"),
    ("copilot-cli", ".copilot/hooks/sayso.json"),
    ("pi", ".pi/agent/extensions/sayso.js"),
    ("opencode", ".config/opencode/plugins/sayso.js"),
];

impl Sandbox {
    pub fn hook_file(&self, agent: &str) -> PathBuf {
        self.home
            .join(FILES.iter().find(|(name, _)| *name == agent).unwrap().1)
    }

    pub fn hook_text(&self, agent: &str) -> String {
        fs::read_to_string(self.hook_file(agent)).unwrap()
    }

    pub fn hook_json(&self, agent: &str) -> Value {
        serde_json::from_str(&self.hook_text(agent)).unwrap()
    }

    #[track_caller]
    pub fn install(&self, agent: &str) -> Ran {
        self.sayso(&["install", agent, "--yes", "--trust"]).exits(0)
    }

    #[track_caller]
    fn uninstall(&self) -> Ran {
        self.at_terminal(&["uninstall", "--yes"], "").exits(0)
    }

    /// Every file and folder in the home but Sayso's own.
    fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let (mut found, mut pending) = (BTreeMap::new(), vec![self.home.clone()]);
        while let Some(path) = pending.pop() {
            if ![&self.dirs.state, &self.dirs.config].contains(&&path) {
                pending.extend(
                    fs::read_dir(&path)
                        .into_iter()
                        .flatten()
                        .map(|entry| entry.unwrap().path()),
                );
                found.insert(path.clone(), fs::read(path).ok());
            }
        }
        found
    }
}

#[test]
fn uninstall_leaves_no_file_or_folder_that_install_made() {
    let sandbox = Sandbox::new();
    sandbox.config("opinions: false\n");
    let before = sandbox.snapshot();
    for (agent, _) in FILES {
        sandbox.install(agent).says("Installed for");
        assert!(sandbox.hook_text(agent).contains(agent));
    }
    let installed = sandbox.snapshot();
    for (agent, _) in FILES {
        sandbox.install(agent).says("already");
    }
    assert_eq!(sandbox.snapshot(), installed);
    sandbox.uninstall();
    assert_eq!(sandbox.snapshot(), before);
    let log = serde_json::to_string(&sandbox.records()).unwrap();
    assert_eq!(log.matches(r#""command":"install""#).count(), 6);
    assert!(log.contains(r#""command":"uninstall""#));
}

#[test]
fn install_then_uninstall_is_byte_for_byte() {
    let theirs = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint hook claude-code"}]}"#;
    let plain = [
        "",
        "\n",
        "{}",
        "{ }\n",
        "{\n}\n",
        "{\"hooks\":{}}",
        "{\n  \"hooks\": {}\n}\n",
        "{\n  \"hooks\": {\n\n  }\n}",
        "{\n\t\"hooks\": {\n\t\t\"SessionStart\": [ ],\n\t\t\"Other\": []\n\t}\n}\n\n",
        "{\r\n    \"description\": \"caf\\u00e9 é\"\r\n}\r\n",
        &format!("{{\"hooks\":{{\"SessionStart\":[{theirs}]}},\"description\":\"x\"}}"),
        &format!("{{\n \"hooks\": {{\n  \"SessionStart\": [\n   {theirs}\n  ]  \n }}\n}}\n"),
    ];
    let commented = [
        "// mine\n{\n  \"a\": 1 // last\n  // more\n}\n",
        "{ // nothing yet\n}",
        "{\n  \"hooks\": { /* none */ }, // trailing\n  \"b\": \"//\"\n}",
        "{\"hooks\": {\"BeforeTool\": [ // soon\r\n]}}\r\n",
    ];
    let cases = ["claude-code", "codex", "gemini-cli"]
        .into_iter()
        .flat_map(|agent| plain.map(|text| (agent, text)));
    let particular = [("claude-code", "\u{feff}{\r\n  \"model\": \"opus\"\r\n}")];
    let sandbox = Sandbox::new();
    for (agent, text) in cases
        .chain(commented.map(|text| ("gemini-cli", text)))
        .chain(particular)
    {
        sandbox.write(sandbox.hook_file(agent), text);
        sandbox.install(agent);
        let installed = sandbox.hook_text(agent);
        assert!(
            installed.contains(&format!("hook {agent} --folders")),
            "{installed}"
        );
        if text.contains("\r\n") {
            assert_eq!(
                installed.matches('\n').count(),
                installed.matches("\r\n").count(),
                "{installed:?}"
            );
        }
        sandbox.install(agent).says("already");
        sandbox.uninstall();
        assert_eq!(
            sandbox.hook_text(agent),
            text,
            "{agent}, by way of {installed}"
        );
    }
}

#[test]
fn trust_goes_into_the_codex_config_and_out_again_byte_for_byte() {
    let sandbox = Sandbox::new();
    let config = sandbox.home.join(".codex/config.toml");
    for text in [
        "",
        "model = \"x\"",
        "# mine\r\n[features]\r\napps = false\r\n",
        "[hooks.state.\"a:stop:0:0\"]\ntrusted_hash = \"b\"\n\n",
    ] {
        sandbox.write(&config, text);
        sandbox
            .sayso(&["install", "codex", "--yes"])
            .exits(0)
            .says("Not on yet");
        assert_eq!(fs::read_to_string(&config).unwrap(), text);
        assert!(!sandbox.install("codex").stdout.contains("Not on yet"));
        sandbox.uninstall();
        assert_eq!(fs::read_to_string(&config).unwrap(), text);
    }
}

#[test]
fn edits_made_in_between_survive() {
    let sandbox = Sandbox::new();
    sandbox.install("claude-code");
    let theirs = json!({"type": "command", "command": "lint"});
    let mut settings = sandbox.hook_json("claude-code");
    settings["model"] = "opus".into();
    settings["hooks"]["Stop"]
        .as_array_mut()
        .unwrap()
        .push(json!({"hooks": [theirs]}));
    settings["hooks"]["PreToolUse"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(theirs.clone());
    sandbox.write(sandbox.hook_file("claude-code"), format!("{settings:#}"));
    sandbox.uninstall();
    let left = json!({"model": "opus", "hooks": {"Stop": [{"hooks": [theirs]}], "PreToolUse": [{"hooks": [theirs]}]}});
    assert_eq!(sandbox.hook_text("claude-code"), format!("{left:#}"));
}

#[test]
fn a_link_stays_a_link_and_its_target_keeps_its_mode() {
    let sandbox = Sandbox::new();
    let target = sandbox.write(sandbox.home.join("dotfiles/claude.json"), "{}\n");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o664)).unwrap();
    fs::create_dir(sandbox.home.join(".claude")).unwrap();
    symlink("../dotfiles/claude.json", sandbox.hook_file("claude-code")).unwrap();
    sandbox.install("claude-code");
    assert!(fs::read_to_string(&target).unwrap().contains("PreToolUse"));
    sandbox.uninstall();
    assert!(sandbox.hook_file("claude-code").is_symlink());
    assert_eq!(fs::read_to_string(&target).unwrap(), "{}\n");
    assert_eq!(
        fs::metadata(&target).unwrap().permissions().mode() & 0o777,
        0o664
    );
}

#[test]
fn a_file_that_the_agent_would_not_parse_is_left_untouched() {
    let deep = "[".repeat(100_000);
    let cases: [(&str, &[u8], &str); 14] = [
        ("claude-code", b"{\"a\": 1,}", "line 1"),
        ("claude-code", b"// note\n{}", "omments"),
        ("claude-code", b"{\"a\": 1 \"b\": 2}", "line 1"),
        ("claude-code", b"{'a': 1}", "line 1"),
        ("claude-code", b"{\"a\": \"\t\"}", "control character"),
        ("claude-code", b"[]", "JSON object"),
        (
            "claude-code",
            b"{\"hooks\": []}",
            "`hooks` is not an object",
        ),
        (
            "claude-code",
            b"{\"hooks\": {\"Stop\": {}}}",
            "`hooks.Stop` is not a list",
        ),
        ("claude-code", b"{\"hooks\": {}, \"hooks\": {}}", "twice"),
        ("claude-code", b"\xff\xfe{\0}\0", "UTF-8"),
        ("claude-code", deep.as_bytes(), "depth"),
        ("codex", b"{\"model\": 1}", "`model`"),
        ("gemini-cli", b"\xef\xbb\xbf{}", "byte order mark"),
        ("pi", b"export default mine;", "not Sayso's"),
    ];
    let sandbox = Sandbox::new();
    for (agent, bytes, cause) in cases {
        let path = sandbox.write(sandbox.hook_file(agent), bytes);
        sandbox
            .sayso(&["install", agent, "--yes"])
            .exits(1)
            .says(cause)
            .says(path.to_str().unwrap());
        assert_eq!(fs::read(path).unwrap(), bytes);
    }
    sandbox
        .sayso(&["install", "claude-code", "opencode", "--yes"])
        .exits(1)
        .says("Installed for opencode");
}

/// A copy of the binary at `path`. A link would resolve to the original.
pub fn copy_of_sayso(path: &Path) -> &Path {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    Ran::of(std::process::Command::new("cp").arg(SAYSO).arg(path), "").exits(0);
    path
}

#[test]
fn a_missing_binary_blocks_tools_but_not_prompts_and_reinstalling_replaces_it() {
    let sandbox = Sandbox::new();
    let old = sandbox.home.join("it's $HOME `x` \"y\"/gate");
    Ran::of(
        sandbox.program(copy_of_sayso(&old)).args([
            "install",
            "claude-code",
            "gemini-cli",
            "--yes",
        ]),
        "",
    )
    .exits(0);
    sandbox
        .sayso(&["doctor", "claude-code"])
        .exits(0)
        .says("not those that this binary would install");
    assert!(!sandbox.hook_text("gemini-cli").contains("$HOME"));
    fs::remove_file(old).unwrap();
    for (event, groups) in sandbox.hook_json("claude-code")["hooks"]
        .as_object()
        .unwrap()
    {
        let (handler, gates) = (&groups[0]["hooks"][0], event.starts_with("Pre"));
        let ran = Ran::of(
            sandbox
                .program("sh")
                .args(["-c", handler["command"].as_str().unwrap()]),
            "{}",
        );
        ran.exits(if gates { 2 } else { 1 })
            .says("sayso install claude-code");
        assert_eq!(handler["onFailure"] == "block", gates, "{event}");
    }
    sandbox
        .sayso(&["doctor", "claude-code"])
        .exits(2)
        .says("Remedy: sayso install claude-code");
    sandbox.install("claude-code");
    let groups = &sandbox.hook_json("claude-code")["hooks"]["PreToolUse"];
    assert_eq!(groups.as_array().unwrap().len(), 1);
    assert!(
        groups[0]["hooks"][0]["command"]
            .as_str()
            .unwrap()
            .contains(SAYSO)
    );
    assert_eq!(groups[0]["hooks"][0]["timeout"], 60);
    assert_eq!(
        sandbox.hook_json("gemini-cli")["hooks"]["BeforeTool"][0]["hooks"][0]["timeout"],
        60_000
    );
    sandbox.uninstall();
    assert!(!sandbox.home.join(".claude").exists() && !sandbox.home.join(".gemini").exists());
}

#[test]
fn replacing_trusted_hooks_keeps_them_trusted() {
    let sandbox = Sandbox::new();
    let mut elsewhere = sandbox.command(&["install", "codex", "--yes", "--trust"]);
    Ran::of(
        elsewhere.env("XDG_CONFIG_HOME", sandbox.home.join("elsewhere")),
        "",
    )
    .exits(0);
    sandbox
        .sayso(&["install", "codex", "--yes"])
        .exits(0)
        .says("trusted_hash");
    sandbox.sayso(&["doctor", "codex"]).exits(0);
    sandbox.uninstall();
    assert!(!sandbox.home.join(".codex").exists());
}

#[test]
fn nothing_changes_without_a_yes() {
    let sandbox = Sandbox::new();
    let before = sandbox.snapshot();
    sandbox
        .feed(&["install", "claude-code"], "y\n")
        .exits(1)
        .says("--yes");
    sandbox
        .sayso(&["install", "claude-code", "--dry-run"])
        .exits(0)
        .says(r#"+     "PreToolUse": ["#);
    sandbox
        .at_terminal(&["install", "claude-code"], "\n")
        .exits(2)
        .says("Nothing was changed");
    assert_eq!(sandbox.snapshot(), before);
    sandbox.install("claude-code");
    sandbox.sayso(&["uninstall", "--yes"]).says("terminal");
    assert!(sandbox.hook_file("claude-code").exists());
}

#[test]
fn only_the_agents_that_are_there_are_set_up() {
    let sandbox = Sandbox::new();
    let install = || {
        Ran::of(
            sandbox
                .command(&["install", "--yes"])
                .env("PATH", sandbox.home.join("bin")),
            "",
        )
    };
    install().exits(1).says("found no agent");
    fs::create_dir(sandbox.home.join(".gemini")).unwrap();
    fs::set_permissions(
        sandbox.write("../bin/pi", ""),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    install().exits(0);
    let installed = FILES.map(|(agent, _)| sandbox.hook_file(agent).exists());
    assert_eq!(installed, [false, false, true, false, true, false]);
}

#[test]
fn the_summary_shows_none_of_the_users_settings() {
    let sandbox = Sandbox::new();
    for text in [
        "{\"env\":{\"KEY\":\"hunter2\"}}\n",
        "{\n  \"key\": \"hunter2\"\n}\n",
        "{\n  \"key\": \"hunter2\"}",
    ] {
        sandbox.write(sandbox.hook_file("claude-code"), text);
        for ran in [sandbox.install("claude-code"), sandbox.uninstall()] {
            assert!(!ran.says("PreToolUse").stdout.contains("hunter2"), "{text}");
        }
    }
}

#[test]
fn shadow_spends_nothing_without_consent_and_the_config_keeps_its_text() {
    let sandbox = Sandbox::new();
    let config = || fs::read_to_string(sandbox.dirs.config_file()).unwrap();
    let opinions = || sandbox.options().user_config().file.asks_model();
    sandbox.install("pi").says("asks no model");
    assert!(!opinions());
    for (text, kept) in [
        ("# mine\r\nversion: 2", "# mine\r\nversion: 2\r\n"),
        ("{\"version\": 2}", "{\"version\": 2,"),
        ("{version: 2}", "{version: 2,"),
    ] {
        sandbox.config(text);
        sandbox.install("pi");
        assert!(!opinions() && config().contains(kept), "{}", config());
    }
    for settled in [
        "opinions: true\n",
        "version: 2\nmode: enforce\n",
        "model: {provider: ollama, id: x}\n",
    ] {
        sandbox.config(settled);
        sandbox.install("pi");
        assert_eq!(config(), settled);
    }
    for (typed, answer) in [("y\n", true), ("\n", false)] {
        sandbox.config("");
        sandbox
            .at_terminal(&["install", "pi"], typed)
            .exits(0)
            .says("May it?");
        assert!(config().ends_with(&format!("opinions: {answer}\n")));
    }
}

#[test]
fn a_constitution_is_pinned_without_a_terminal_but_not_from_inside_an_agent() {
    let sandbox = Sandbox::new();
    sandbox.sayso(&["policy", "init"]).exits(0);
    let file = ".sayso/constitution.yaml";
    let digest = sayso::wire::sha256(&fs::read(sandbox.project.join(file)).unwrap());
    let install = |file, pin| {
        sandbox.command(&[
            "install",
            "claude-code",
            "--yes",
            "--constitution",
            file,
            "--pin",
            pin,
        ])
    };
    let invalid =
        sayso::wire::sha256(&fs::read(sandbox.write("invalid.yaml", "rules: 3\n")).unwrap());
    Ran::of(&mut install(file, &invalid), "")
        .exits(1)
        .says(&digest);
    Ran::of(&mut install("invalid.yaml", &invalid), "").exits(1);
    assert_ne!(
        Ran::of(install(file, &digest).env("CLAUDECODE", "1"), "").code,
        0
    );
    assert!(!sandbox.hook_file("claude-code").exists());
    assert_eq!(sandbox.gate().digests().constitution, None);
    sandbox
        .sayso(&["doctor", "--pin", &digest])
        .exits(2)
        .says("Nothing is enforced");

    Ran::of(&mut install(file, &digest), "").exits(0);
    assert_eq!(
        sandbox.gate().digests().constitution.as_ref(),
        Some(&digest)
    );
    sandbox.sayso(&["doctor", "--pin", &digest]).exits(0);
    sandbox.sayso(&["doctor", "--pin", &invalid]).exits(2);
    sandbox.write(file, "# changed\n");
    sandbox.sayso(&["doctor"]).exits(0).says("sayso policy pin");
}
