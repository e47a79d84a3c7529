//! Codex.

use super::settings::{Settings, Switch};
use super::{Agent, HookEvent, Hookup};
use serde_json::json;
use std::time::Duration;

pub const AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    program: "codex",
    marks: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    moved_by: ("CODEX_HOME", ""),
    usual_folder: ".codex",
    file: "hooks.json",
    settings: Settings {
        only_keys: Some(&["description", "hooks"]),
        user: &["config.toml", ".env"],
        project: &[".codex/config.toml", ".codex/hooks.json"],
        system: &["/etc/codex/config.toml", "/etc/codex/requirements.toml"],
        switches: &[
            Switch::WhenFalse("features.hooks"),
            Switch::WhenFalse("features.codex_hooks"),
            Switch::WhenTrue("allow_managed_hooks_only"),
        ],
        trust: Some("config.toml"),
        ..Settings::PLAIN
    },
    hookup: Hookup::Settings {
        events: &[
            HookEvent::gating("PreToolUse"),
            HookEvent::named("PermissionRequest"),
            HookEvent::named("PostToolUse"),
            HookEvent::named("SessionStart"),
            HookEvent::named("UserPromptSubmit"),
            HookEvent::named("Stop"),
        ],
        timeout_unit: Duration::from_secs(1),
        on_failure: true,
    },
    limits: &[
        "A hook cannot open a dialog, so a call that needs you is held for `sayso approve`.",
        "An allow by the judge may also lift the sandbox.",
        "Input typed into a running process reaches no hook.",
    ],
    shell_event: |session, cwd, command| json!({"hook_event_name": "PreToolUse", "session_id": session, "cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command}}),
    blocked_mark: r#""permissionDecision":"deny""#,
};
