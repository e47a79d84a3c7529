//! Copilot CLI.

use super::settings::{Settings, Switch};
use super::{Agent, HookEvent, Hookup};
use serde_json::json;

pub const AGENT: Agent = Agent {
    name: "copilot-cli",
    title: "Copilot CLI",
    program: "copilot",
    marks: &["COPILOT_CLI"],
    moved_by: ("COPILOT_HOME", ""),
    usual_folder: ".copilot",
    file: "hooks/sayso.json",
    settings: Settings {
        user: &["settings.json", "config.json"],
        project: &[
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
        ],
        switches: &[Switch::WhenTrue("disableAllHooks")],
        ..Settings::PLAIN
    },
    hookup: Hookup::HookFile {
        events: &[
            HookEvent::gating("preToolUse"),
            HookEvent::named("postToolUse"),
            HookEvent::named("postToolUseFailure"),
            HookEvent::named("sessionStart"),
            HookEvent::named("userPromptSubmitted"),
            HookEvent::named("agentStop"),
            HookEvent::named("sessionEnd"),
        ],
    },
    limits: &[
        "An allow would override your deny rules, so none is sent and Copilot CLI still asks as usual.",
        "A call runs if the hook is frozen past its timeout.",
    ],
    shell_event: |session, cwd, command| json!({"sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}),
    blocked_mark: r#""permissionDecision":"deny""#,
};
