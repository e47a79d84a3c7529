//! opencode. Its shim, `shims/opencode.js`, passes on a hook's `input` and `output`, or an event of the
//! bus, and adds `cwd`, `turn`, `model` and the `session` that a subagent works for.

use super::event::{AgentEvent, Checkpoint, Dialog, HookStep, Prompt};
use super::payload::Payload;
use super::session_setup::{SHARED_SKILLS, SessionSetup, SetupSources};
use super::settings::AgentSettings;
use super::shim_format;
use super::tools::{Tool, Toolbox, mentions_file};
use super::{Agent, Hookup};
use crate::dirs::absolute_var;
use crate::wire::{self, Stage};
use serde::Deserialize;
use serde_json::json;

pub const AGENT: Agent = Agent {
    name: "opencode",
    title: "opencode",
    program: "opencode",
    marks: &["OPENCODE"],
    moved_by: ("XDG_CONFIG_HOME", "opencode"),
    usual_folder: ".config/opencode",
    file: "plugins/sayso.js",
    project_file: ".opencode/plugins/sayso.js",
    managed_file: None,
    settings: AgentSettings {
        variables: &["OPENCODE_PURE"],
        ..AgentSettings::PLAIN
    },
    hookup: Hookup::Shim {
        source: concat!(
            include_str!("shims/hook.js"),
            include_str!("shims/opencode.js")
        ),
    },
    limits: &[
        "A plugin cannot open a dialog, so a call that needs you is held for `sayso approve`.",
        "Its dialogs come from your own ask rules, so an allow does not close them.",
    ],
    shell_event: |session, cwd, command| json!({"input": {"tool": "bash", "sessionID": session}, "output": {"args": {"command": command}}, "cwd": cwd}),
    blocked_mark: shim_format::BLOCKED_MARK,
    read,
    write: shim_format::write,
    session_setup,
    apply_own_rules: |_, _, _| (),
    reports_dialogs: false,
    is_unattended: || false,
};

const EDIT: Tool = Tool::Edit {
    path: "filePath",
    old: "oldString",
    new: "newString",
};

const TOOLS: Toolbox = Toolbox {
    acting: &[
        ("bash", Tool::Shell("command", Some("workdir"))),
        ("read", Tool::Read("filePath")),
        ("lsp", Tool::Read("filePath")),
        ("list", Tool::List(&["path"])),
        ("glob", Tool::Glob(&["path"])),
        (
            "grep",
            Tool::Search {
                paths: &["path"],
                glob: &["include"],
            },
        ),
        (
            "write",
            Tool::Write {
                path: "filePath",
                text: "content",
            },
        ),
        ("edit", EDIT),
        ("multiedit", EDIT),
        ("apply_patch", Tool::Patch("patchText")),
        ("webfetch", Tool::Fetch(&["url"])),
        ("websearch", Tool::Fetch(&["query"])),
    ],
    bookkeeping: &[
        "question",
        "todowrite",
        "todoread",
        "plan_enter",
        "plan_exit",
        "invalid",
    ],
    delegating: &[
        ("skill", |_| true),
        ("task", |task| !mentions_file(task.text("prompt"))),
    ],
    mcp_joint: Some('_'),
};

/// One part of a message. opencode itself wrote a synthetic one, such as the text of an attached file.
#[derive(Deserialize)]
struct PromptPart {
    text: Option<String>,
    #[serde(default)]
    synthetic: bool,
}

fn prompt(parts: Option<Vec<PromptPart>>) -> Prompt {
    let Some(parts) = parts else {
        return Prompt::Unreadable;
    };
    let texts: Vec<_> = parts
        .into_iter()
        .filter(|part| !part.synthetic)
        .filter_map(|part| part.text)
        .collect();
    if texts.is_empty() {
        Prompt::Injected
    } else {
        Prompt::User(texts.join("\n"))
    }
}

fn read<'a>(payload: &Payload<'a>) -> AgentEvent<'a> {
    let (input, output) = (payload.object("input"), payload.object("output"));
    let properties = payload.object("properties");
    let outcome =
        |event| HookStep::Outcome(TOOLS.using(input.text("tool"), input.raw("args")), event);
    let checkpoint = Checkpoint {
        stage: Stage::Sole,
        may_allow: false,
        dialog: Dialog::Unavailable,
    };
    let step = match payload.text("type").as_deref() {
        Some("session.created") => HookStep::Start,
        Some("session.idle") => HookStep::TurnEnded,
        Some("session.deleted") => HookStep::End,
        // To these the shim adds the `input` of the call that they are about.
        Some("permission.asked") => outcome(wire::Event::Asked),
        Some("permission.replied") if properties.text("reply").as_deref() == Some("reject") => {
            outcome(wire::Event::Refused)
        }
        Some(_) => HookStep::Other,
        None if input.has("args") && !output.has("args") => outcome(wire::Event::Ran),
        None if output.has("parts") => HookStep::Prompt(prompt(output.get("parts"))),
        None => HookStep::Decide(
            TOOLS.using(input.text("tool"), output.raw("args")),
            checkpoint,
        ),
    };
    let session = payload.text("session").or_else(|| input.text("sessionID"));
    AgentEvent {
        session: session
            .or_else(|| properties.text("sessionID"))
            .unwrap_or_default(),
        cwd: payload
            .text("cwd")
            .or_else(|| properties.object("info").text("directory")),
        turn: payload.text("turn"),
        model: shim_format::model(&payload.object("model")),
        has_own_reviewer: false,
        leaves_sandbox: false,
        step,
    }
}

fn session_setup(sources: &SetupSources) -> SessionSetup {
    let data = absolute_var("XDG_DATA_HOME").unwrap_or_else(|| sources.home.join(".local/share"));
    let mut notes = sources.skills(&[SHARED_SKILLS, "~/.claude/skills"]);
    notes.push(data.join("opencode/tool-output"));
    SessionSetup {
        notes,
        plans: vec![data.join("opencode/plans")],
        ..SessionSetup::default()
    }
}
