//! pi. Its shim, `shims/pi.js`, passes on each event with its context, and draws the dialog.

use super::event::{AgentEvent, Checkpoint, Dialog, HookStep, Prompt};
use super::payload::Payload;
use super::session_setup::{SHARED_SKILLS, SessionSetup, SetupSources};
use super::settings::{AgentSettings, Switch};
use super::shim_format;
use super::tools::{Tool, Toolbox};
use super::{Agent, Hookup};
use crate::wire::{self, Stage};
use serde_json::json;

pub const AGENT: Agent = Agent {
    name: "pi",
    title: "pi",
    program: "pi",
    marks: &["PI_CODING_AGENT"],
    moved_by: ("PI_CODING_AGENT_DIR", ""),
    usual_folder: ".pi/agent",
    file: "extensions/sayso.js",
    project_file: ".pi/extensions/sayso.js",
    managed_file: None,
    settings: AgentSettings {
        user: &["settings.json"],
        project: &[".pi/settings.json"],
        // `-path` leaves out one extension and `!pattern` all that match.
        switches: &[Switch::Listing("extensions", |entry| {
            let Some(excluded) = entry.strip_prefix(['-', '!']) else {
                return false;
            };
            excluded.contains("sayso")
                || excluded
                    .split('/')
                    .all(|part| matches!(part, "extensions" | "*" | "**" | "*.js"))
        })],
        ..AgentSettings::PLAIN
    },
    hookup: Hookup::Shim {
        source: concat!(include_str!("shims/hook.js"), include_str!("shims/pi.js")),
    },
    limits: &["pi has no dialog of its own, so in Shadow a call that needs the judge just runs."],
    shell_event: |session, cwd, command| json!({"event": {"type": "tool_call", "toolName": "bash", "input": {"command": command}}, "ctx": {"cwd": cwd, "sessionId": session}}),
    blocked_mark: shim_format::BLOCKED_MARK,
    read,
    write: shim_format::write,
    session_setup,
    apply_own_rules: |_, _, _| (),
    reports_dialogs: false,
    is_unattended: || false,
};

const TOOLS: Toolbox = Toolbox {
    acting: &[
        ("bash", Tool::Shell("command", None)),
        ("read", Tool::Read("path")),
        ("ls", Tool::List(&["path"])),
        ("find", Tool::Glob(&["path"])),
        (
            "grep",
            Tool::Search {
                paths: &["path"],
                glob: &["glob"],
            },
        ),
        (
            "write",
            Tool::Write {
                path: "path",
                text: "content",
            },
        ),
        (
            "edit",
            Tool::Edit {
                path: "path",
                old: "oldText",
                new: "newText",
            },
        ),
    ],
    bookkeeping: &["tool_search"],
    delegating: &[],
    mcp_joint: None,
};

fn read<'a>(payload: &Payload<'a>) -> AgentEvent<'a> {
    let (event, context) = (payload.object("event"), payload.object("ctx"));
    let tool = || TOOLS.using(event.text("toolName"), event.raw("input"));
    let dialog = if context.get("hasUI") == Some(true) {
        Dialog::OnRequest
    } else {
        Dialog::Unavailable
    };
    let checkpoint = Checkpoint {
        stage: Stage::Sole,
        may_allow: false,
        dialog,
    };
    let step = match event.text("type").as_deref() {
        Some("tool_call") => HookStep::Decide(tool(), checkpoint),
        Some("tool_result") => HookStep::Outcome(tool(), wire::Event::Ran),
        // The shim's own event, for a "no" in its dialog.
        Some("tool_refused") => HookStep::Outcome(tool(), wire::Event::Refused),
        Some("session_start") => HookStep::Start,
        Some("input") if event.text("source").as_deref() == Some("extension") => {
            HookStep::Prompt(Prompt::Injected)
        }
        Some("input") => HookStep::Prompt(Prompt::of_user(event.text("text"))),
        Some("agent_end") => HookStep::TurnEnded,
        Some("session_shutdown") => HookStep::End,
        Some(_) => HookStep::Other,
        None if event.flaw.is_none()
            && payload.raw("event").is_some()
            && !event.has("toolName") =>
        {
            HookStep::Other
        }
        None => HookStep::Decide(TOOLS.unrecognised(), checkpoint),
    };
    AgentEvent {
        session: context
            .text("sessionId")
            .or_else(|| context.text("sessionFile"))
            .unwrap_or_default(),
        cwd: context.text("cwd"),
        turn: context.text("turn"),
        model: shim_format::model(&context.object("model")),
        has_own_reviewer: false,
        leaves_sandbox: false,
        step,
    }
}

fn session_setup(sources: &SetupSources) -> SessionSetup {
    SessionSetup {
        notes: sources.skills(&[SHARED_SKILLS]),
        ..SessionSetup::default()
    }
}
