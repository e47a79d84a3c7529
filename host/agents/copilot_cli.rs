//! Copilot CLI. An allow would override the user's own deny rules, so none is ever sent.

use super::event::{
    AgentEvent, Checkpoint, Dialog, HookAnswer, HookReply, HookStep, Prompt, ReplyTo,
};
use super::payload::Payload;
use super::session_setup::{SHARED_SKILLS, SessionSetup, SetupSources};
use super::settings::{AgentSettings, Switch};
use super::tools::{Tool, Toolbox};
use super::{Agent, HookEvent, Hookup};
use super::{claude_format, process};
use crate::wire::{self, Stage};
use serde_json::json;

pub const AGENT: Agent = Agent {
    name: "copilot-cli",
    title: "Copilot CLI",
    program: "copilot",
    marks: &["COPILOT_CLI"],
    moved_by: ("COPILOT_HOME", ""),
    usual_folder: ".copilot",
    file: "hooks/sayso.json",
    project_file: ".github/hooks/sayso.json",
    managed_file: Some([
        "/etc/github-copilot/policy.d/sayso.json",
        "/etc/github-copilot/policy.d/sayso.json",
    ]),
    settings: AgentSettings {
        user: &["settings.json", "config.json"],
        project: &[
            ".github/hooks/sayso.json",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
        ],
        switches: &[
            Switch::True("disableAllHooks"),
            Switch::Hashes("disabledHooks"),
        ],
        spares_managed: |_, _| true,
        ..AgentSettings::PLAIN
    },
    hookup: Hookup::HookFile {
        events: &[
            HookEvent::gating("preToolUse"),
            HookEvent::named("postToolUse"),
            HookEvent::named("postToolUseFailure"),
            HookEvent::named("notification"),
            HookEvent::named("sessionStart"),
            HookEvent::named("userPromptSubmitted"),
            HookEvent::named("agentStop"),
            HookEvent::named("sessionEnd"),
        ],
    },
    limits: &[
        "An allow would override your deny rules, so none is sent and Copilot CLI still asks as usual.",
        "A call runs if the hook is frozen past its timeout.",
        "It does not say how to reach its model, so there is no judge unless your config names one.",
    ],
    shell_event: |session, cwd, command| json!({"sessionId": session, "cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}),
    blocked_mark: claude_format::BLOCKED_MARK,
    read,
    write,
    session_setup,
    apply_own_rules: |_, _, _| (),
    reports_dialogs: false,
    is_unattended: || {
        process::is_one_shot(
            AGENT.program,
            &["--acp", "--headless", "--server", "--stdio"],
        )
    },
};

const SHELL: Tool = Tool::Shell("command", None);
const VIEW: Tool = Tool::Read("path");
const GLOB: Tool = Tool::Glob(&["path", "paths"]);
const GREP: Tool = Tool::Search {
    paths: &["path", "paths"],
    glob: &["glob"],
};
const CREATE: Tool = Tool::Write {
    path: "path",
    text: "file_text",
};
const EDIT: Tool = Tool::Edit {
    path: "path",
    old: "old_str",
    new: "new_str",
};

/// The capitalised names are those that it uses in Claude Code's format.
const TOOLS: Toolbox = Toolbox {
    acting: &[
        ("bash", SHELL),
        ("Bash", SHELL),
        ("write_bash", Tool::MaybeShell("input")),
        ("view", VIEW),
        ("Read", VIEW),
        ("glob", GLOB),
        ("Glob", GLOB),
        ("grep", GREP),
        ("rg", GREP),
        ("Grep", GREP),
        ("create", CREATE),
        ("Write", CREATE),
        ("edit", EDIT),
        ("Edit", EDIT),
        ("str_replace_editor", EDIT),
        ("apply_patch", Tool::Patch("input")),
        ("web_fetch", Tool::Fetch(&["url"])),
        ("WebFetch", Tool::Fetch(&["url"])),
        ("web_search", Tool::Fetch(&["query"])),
    ],
    bookkeeping: &[
        "ask_user",
        "AskUserQuestion",
        "exit_plan_mode",
        "update_todo",
        "report_intent",
        "task_complete",
        "sql",
        "read_bash",
        "list_bash",
        "stop_bash",
        "read_agent",
        "list_agents",
        "fetch_copilot_cli_documentation",
    ],
    delegating: &[
        ("skill", |_| true),
        ("task", |_| true),
        ("write_agent", |_| true),
    ],
    mcp_joint: Some('-'),
};

/// Its events carry no name, so their fields tell them apart.
pub(super) fn read<'a>(payload: &Payload<'a>) -> AgentEvent<'a> {
    let checkpoint = Checkpoint {
        stage: Stage::Sole,
        may_allow: false,
        dialog: Dialog::OnRequest,
    };
    if payload.has("session_id") {
        let at_dialog = Checkpoint {
            stage: Stage::Reserved,
            dialog: Dialog::Coming,
            ..checkpoint
        };
        return claude_format::read(payload, &TOOLS, checkpoint, at_dialog);
    }
    let tool = || TOOLS.using(payload.text("toolName"), payload.raw("toolArgs"));
    let has = |key| payload.has(key);
    let step = match () {
        // `permissionRequest` comes before the rules, for a call that `preToolUse` has had already.
        () if has("hookName") && has("toolInput") => HookStep::Other,
        () if has("toolName") && (has("toolResult") || has("error")) => {
            HookStep::Outcome(tool(), wire::Event::Ran)
        }
        () if has("toolName") || has("toolArgs") => HookStep::Decide(tool(), checkpoint),
        () if has("prompt") && has("parentAgentId") => HookStep::Prompt(Prompt::Injected),
        () if has("parentAgentId") => HookStep::Other,
        () if has("prompt") => HookStep::Prompt(Prompt::of_user(payload.text("prompt"))),
        () if has("source") => HookStep::Start,
        () if has("stopReason") => HookStep::TurnEnded,
        () if has("reason") => HookStep::End,
        () if has("notification_type") => {
            let message = payload.text("message").unwrap_or_default();
            let command = message.strip_prefix("Run command: ");
            command.map_or(HookStep::Other, |command| {
                HookStep::Outcome(TOOLS.running("bash", command), wire::Event::Asked)
            })
        }
        // Only `preToolUse` heeds a decision, so this is safe whatever the event was.
        () => HookStep::Decide(TOOLS.unrecognised(), checkpoint),
    };
    // A subagent has a session of its own, whose prompt another model wrote.
    let session = payload
        .text("parentAgentId")
        .or_else(|| payload.text("sessionId"))
        .unwrap_or_default();
    AgentEvent {
        session,
        cwd: payload.text("cwd"),
        turn: None,
        model: None,
        has_own_reviewer: false,
        leaves_sandbox: false,
        step,
    }
}

fn write(reply: &HookReply) -> String {
    let notices = reply
        .notices
        .iter()
        .map(|notice| json!({"type": "progress", "message": notice}));
    let decision = match (&reply.answer, reply.to == ReplyTo::Dialog) {
        (HookAnswer::Nothing | HookAnswer::Allow(_), _) | (HookAnswer::Ask(_), true) => None,
        (HookAnswer::Block(why), true) => Some(json!({"behavior": "deny", "message": why})),
        (HookAnswer::Ask(why), false) => {
            Some(json!({"permissionDecision": "ask", "permissionDecisionReason": why}))
        }
        (HookAnswer::Block(why), false) => {
            Some(json!({"permissionDecision": "deny", "permissionDecisionReason": why}))
        }
    };
    notices
        .chain(decision)
        .map(|line| format!("{line}\n"))
        .collect()
}

fn session_setup(sources: &SetupSources) -> SessionSetup {
    let arguments = process::AgentArguments::of(AGENT.program);
    let own = sources
        .session_name("sessionId")
        .map(|id| sources.folder.join("session-state").join(id));
    let mut notes = sources.skills(&[SHARED_SKILLS]);
    notes.extend(own.iter().map(|own| own.join("files")));
    SessionSetup {
        added: sources.existing(arguments.values(&["--add-dir"], 1)),
        notes,
        // The rest of that folder is the session's history, which holds the user's approvals.
        plans: Vec::from_iter(own.map(|own| own.join("plan.md"))),
        ..SessionSetup::default()
    }
}
