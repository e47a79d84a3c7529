//! Claude Code.

use super::settings::{Settings, Switch, Syntax};
use super::{Agent, HookEvent, Hookup};
use serde_json::json;
use std::time::Duration;

pub const AGENT: Agent = Agent {
    name: "claude-code",
    title: "Claude Code",
    program: "claude",
    marks: &["CLAUDECODE"],
    moved_by: ("CLAUDE_CONFIG_DIR", ""),
    usual_folder: ".claude",
    file: "settings.json",
    settings: Settings {
        syntax: Syntax { byte_order_mark: true, comments: false },
        project: &[".claude/settings.json", ".claude/settings.local.json"],
        system: &[
            "/etc/claude-code/managed-settings.json",
            "/Library/Application Support/ClaudeCode/managed-settings.json",
        ],
        switches: &[Switch::WhenTrue("disableAllHooks"), Switch::WhenTrue("allowManagedHooksOnly")],
        variables: &["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"],
        ..Settings::PLAIN
    },
    hookup: Hookup::Settings {
        events: &[
            HookEvent::gating("PreToolUse"),
            HookEvent::named("PermissionRequest"),
            HookEvent::named("PostToolUse"),
            HookEvent::named("PostToolUseFailure"),
            HookEvent::named("SessionStart"),
            HookEvent::named("UserPromptSubmit"),
            HookEvent::named("Stop"),
            HookEvent::named("SessionEnd"),
        ],
        timeout_unit: Duration::from_secs(1),
        on_failure: true,
    },
    limits: &[
        "The judge is asked only where Claude Code would open a dialog, so not in its auto and bypass modes.",
    ],
    shell_event: |session, cwd, command| json!({"hook_event_name": "PreToolUse", "session_id": session, "cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command}}),
    blocked_mark: r#""permissionDecision":"deny""#,
};
