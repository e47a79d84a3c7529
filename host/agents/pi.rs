//! pi.

use super::settings::{Settings, Switch};
use super::{Agent, Hookup};
use serde_json::json;

pub const AGENT: Agent = Agent {
    name: "pi",
    title: "pi",
    program: "pi",
    marks: &["PI_CODING_AGENT"],
    moved_by: ("PI_CODING_AGENT_DIR", ""),
    usual_folder: ".pi/agent",
    file: "extensions/sayso.js",
    settings: Settings {
        user: &["settings.json"],
        project: &[".pi/settings.json"],
        // `-path` leaves out one extension and `!pattern` all that match.
        switches: &[Switch::WhenListing("extensions", |entry| {
            let Some(excluded) = entry.strip_prefix(['-', '!']) else { return false };
            excluded.contains("sayso")
                || excluded.split('/').all(|part| matches!(part, "extensions" | "*" | "**" | "*.js"))
        })],
        ..Settings::PLAIN
    },
    hookup: Hookup::Shim { source: include_str!("shims/pi.js") },
    limits: &["pi has no dialog of its own, so in Shadow a call that needs the judge just runs."],
    shell_event: |session, cwd, command| json!({"event": {"type": "tool_call", "toolName": "bash", "input": {"command": command}}, "ctx": {"cwd": cwd, "sessionId": session}}),
    blocked_mark: r#""decision":"block""#,
};
