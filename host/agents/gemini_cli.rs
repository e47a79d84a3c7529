//! Gemini CLI.

use super::settings::{Settings, Switch, Syntax};
use super::{Agent, HookEvent, Hookup};
use serde_json::json;
use std::time::Duration;

pub const AGENT: Agent = Agent {
    name: "gemini-cli",
    title: "Gemini CLI",
    program: "gemini",
    marks: &["GEMINI_CLI"],
    moved_by: ("GEMINI_CLI_HOME", ".gemini"),
    usual_folder: ".gemini",
    file: "settings.json",
    settings: Settings {
        syntax: Syntax { byte_order_mark: false, comments: true },
        user: &[".env"],
        project: &[".gemini/settings.json", ".gemini/.env", ".env"],
        system: &["/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json"],
        switches: &[
            Switch::WhenFalse("hooksConfig.enabled"),
            Switch::WhenListing("hooksConfig.disabled", |name| name.contains(" hook gemini-cli")),
        ],
        ..Settings::PLAIN
    },
    hookup: Hookup::Settings {
        events: &[
            HookEvent::gating("BeforeTool"),
            HookEvent::named("AfterTool"),
            HookEvent::named("SessionStart"),
            HookEvent::named("BeforeAgent"),
            HookEvent::named("AfterAgent"),
            HookEvent::named("SessionEnd"),
        ],
        timeout_unit: Duration::from_millis(1),
        on_failure: false,
    },
    limits: &[
        "A hook cannot skip a dialog, so an allow saves a prompt only where Gemini CLI would not ask.",
        "A call runs if the hook is frozen past its timeout.",
    ],
    shell_event: |session, cwd, command| json!({"hook_event_name": "BeforeTool", "session_id": session, "cwd": cwd, "tool_name": "run_shell_command", "tool_input": {"command": command}}),
    blocked_mark: r#""decision":"deny""#,
};
