//! opencode.

use super::settings::Settings;
use super::{Agent, Hookup};
use serde_json::json;

pub const AGENT: Agent = Agent {
    name: "opencode",
    title: "opencode",
    program: "opencode",
    marks: &["OPENCODE"],
    moved_by: ("XDG_CONFIG_HOME", "opencode"),
    usual_folder: ".config/opencode",
    file: "plugins/sayso.js",
    settings: Settings { variables: &["OPENCODE_PURE"], ..Settings::PLAIN },
    hookup: Hookup::Shim { source: include_str!("shims/opencode.js") },
    limits: &[
        "A plugin cannot open a dialog, so a call that needs you is held for `sayso approve`.",
        "Its dialogs come from your own ask rules, so an allow does not close them.",
    ],
    shell_event: |session, cwd, command| json!({"input": {"tool": "bash", "sessionID": session}, "output": {"args": {"command": command}}, "cwd": cwd}),
    blocked_mark: r#""decision":"block""#,
};
