//! Codex. Before a tool it takes only a denial: it treats `allow` and `ask` as a failed hook.

use super::event::{AgentEvent, Checkpoint, Dialog};
use super::payload::Payload;
use super::settings::{AgentSettings, Switch};
use super::tools::{Tool, Toolbox};
use super::{Agent, HookEvent, Hookup};
use super::{ask_rules, claude_format, process};
use crate::wire::Stage;
use std::time::Duration;

/// The longest that Codex waits for a hook when it is stopping. It warns of any longer timeout.
const BRIEFLY: Duration = Duration::from_secs(3);

pub const AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    program: "codex",
    marks: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    moved_by: ("CODEX_HOME", ""),
    usual_folder: ".codex",
    file: "hooks.json",
    settings: AgentSettings {
        only_keys: Some(&["description", "hooks"]),
        user: &["config.toml", ".env"],
        project: &[".codex/config.toml", ".codex/hooks.json"],
        system: &["/etc/codex/config.toml", "/etc/codex/requirements.toml"],
        switches: &[
            Switch::False("features.hooks"),
            Switch::False("features.codex_hooks"),
            Switch::True("allow_managed_hooks_only"),
        ],
        trust: Some("config.toml"),
        ..AgentSettings::PLAIN
    },
    hookup: Hookup::Settings {
        events: &[
            HookEvent::gating("PreToolUse"),
            HookEvent::named("PermissionRequest"),
            HookEvent::named("PostToolUse"),
            HookEvent::named("SessionStart"),
            HookEvent::named("UserPromptSubmit"),
            HookEvent::named("Stop"),
            HookEvent {
                timeout: BRIEFLY,
                ..HookEvent::named("Interrupt")
            },
            HookEvent {
                timeout: BRIEFLY,
                ..HookEvent::named("SessionEnd")
            },
        ],
        timeout_unit: Duration::from_secs(1),
        on_failure: true,
    },
    limits: &[
        "A hook cannot open a dialog, so a call that needs you is held for `sayso approve`.",
        "An allow by the judge may also lift the sandbox.",
        "Input typed into a running process reaches no hook.",
    ],
    shell_event: claude_format::shell_event,
    blocked_mark: claude_format::BLOCKED_MARK,
    read,
    write: claude_format::write,
    has_ask_rule: Some(ask_rules::codex::may_have_raised),
    mute_at_dialog: false,
    is_unattended: || process::started_with(AGENT.program, &["exec", "e"]),
};

const TOOLS: Toolbox = Toolbox {
    acting: &[
        ("Bash", Tool::Shell("command", None)),
        ("apply_patch", Tool::Patch("command")),
        ("view_image", Tool::Read("path")),
    ],
    bookkeeping: &[
        "update_plan",
        "request_user_input",
        "request_permissions",
        "tool_search",
        "list_agent_models",
        "list_agents",
        "wait_agent",
        "get_goal",
        "create_goal",
        "update_goal",
    ],
    mcp_joint: None,
};

fn read<'a>(payload: &Payload<'a>) -> AgentEvent<'a> {
    let before_tool = Checkpoint {
        stage: Stage::BeforeDialog,
        may_allow: false,
        dialog: Dialog::Unavailable,
    };
    // No field says whether the request is to leave the sandbox, so each is taken to be.
    let at_dialog = Checkpoint {
        stage: Stage::SandboxDialog,
        may_allow: true,
        dialog: Dialog::Coming,
    };
    let mut event = claude_format::read(payload, &TOOLS, before_tool, at_dialog);
    if let Some(model) = &mut event.model {
        model.transcript = payload.text("transcript_path").map(Into::into);
    }
    event
}
