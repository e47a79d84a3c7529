//! Claude Code. It sends one event before every tool and a second if it would open a dialog.

use super::event::{AgentEvent, Checkpoint, Dialog};
use super::payload::Payload;
use super::settings::{AgentSettings, SettingsSyntax, Switch};
use super::tools::{Tool, Toolbox};
use super::{Agent, HookEvent, Hookup};
use super::{ask_rules, claude_format, copilot_cli, process};
use crate::wire::Stage;
use serde_json::Value;
use std::env;
use std::time::Duration;

pub const AGENT: Agent = Agent {
    name: "claude-code",
    title: "Claude Code",
    program: "claude",
    marks: &["CLAUDECODE"],
    moved_by: ("CLAUDE_CONFIG_DIR", ""),
    usual_folder: ".claude",
    file: "settings.json",
    settings: AgentSettings {
        syntax: SettingsSyntax {
            byte_order_mark: true,
            comments: false,
        },
        project: &[".claude/settings.json", ".claude/settings.local.json"],
        system: &[
            "/etc/claude-code/managed-settings.json",
            "/Library/Application Support/ClaudeCode/managed-settings.json",
        ],
        switches: &[
            Switch::True("disableAllHooks"),
            Switch::True("allowManagedHooksOnly"),
        ],
        variables: &["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"],
        ..AgentSettings::PLAIN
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
    shell_event: claude_format::shell_event,
    blocked_mark: claude_format::BLOCKED_MARK,
    read,
    write: claude_format::write,
    has_ask_rule: None,
    mute_at_dialog: true,
    is_unattended: || {
        env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry.starts_with("sdk-"))
            && !process::started_with(AGENT.program, &["--permission-prompt-tool"])
    },
};

const EDIT: Tool = Tool::Edit {
    path: "file_path",
    old: "old_string",
    new: "new_string",
};

const TOOLS: Toolbox = Toolbox {
    acting: &[
        ("Bash", Tool::Shell("command", None)),
        ("Monitor", Tool::MaybeShell("command")),
        ("Read", Tool::Read("file_path")),
        ("Glob", Tool::Glob(&["path"])),
        ("Grep", Tool::Search(&["path"])),
        (
            "Write",
            Tool::Write {
                path: "file_path",
                text: "content",
            },
        ),
        ("Edit", EDIT),
        ("MultiEdit", EDIT),
        (
            "NotebookEdit",
            Tool::Edit {
                path: "notebook_path",
                old: "old_source",
                new: "new_source",
            },
        ),
        ("WebFetch", Tool::Fetch(&["url"])),
        ("WebSearch", Tool::Fetch(&["query"])),
    ],
    bookkeeping: &[
        "AskUserQuestion",
        "EnterPlanMode",
        "ExitPlanMode",
        "ProposeGoal",
        "ProposeSkills",
        "TodoWrite",
        "TaskCreate",
        "TaskGet",
        "TaskList",
        "TaskUpdate",
        "TaskOutput",
        "TaskStop",
        "ToolSearch",
        "ListAgents",
        "CronList",
        "ReadNotifications",
        "ReportFindings",
        "StructuredOutput",
    ],
    mcp_joint: None,
};

fn read<'a>(payload: &Payload<'a>) -> AgentEvent<'a> {
    // Copilot CLI runs the hooks in a project's Claude Code settings too, with its own tools and rules.
    if payload.has("timestamp")
        && !payload.has("permission_mode")
        && !payload.has("transcript_path")
    {
        return copilot_cli::read(payload);
    }
    let is_claude = env::var_os("COPILOT_CLI").is_none();
    let mode = payload.text("permission_mode");
    // Plan mode is the user's rule that nothing is to be changed yet.
    let planning = mode.as_deref() == Some("plan");
    let unsandboxed = payload.text("tool_name").is_some_and(|tool| tool == "Bash")
        && payload
            .object("tool_input")
            .get("dangerouslyDisableSandbox")
            .is_some_and(|on: Value| on != false);
    let skips_prompts = !matches!(
        mode.as_deref(),
        None | Some("default" | "acceptEdits" | "plan" | "auto")
    );
    let before_tool = Checkpoint {
        stage: Stage::BeforeDialog,
        may_allow: is_claude && !planning && !unsandboxed,
        dialog: if skips_prompts {
            Dialog::Unavailable
        } else {
            Dialog::OnRequest
        },
    };
    let ordinary =
        claude_format::is_dialog(payload) && !ask_rules::claude::may_have_raised(payload);
    let stage = match (ordinary && !planning, unsandboxed) {
        (false, _) => Stage::Reserved,
        (true, true) => Stage::SandboxDialog,
        (true, false) => Stage::Dialog,
    };
    claude_format::read(
        payload,
        &TOOLS,
        before_tool,
        Checkpoint {
            stage,
            may_allow: is_claude,
            dialog: Dialog::Coming,
        },
    )
}
