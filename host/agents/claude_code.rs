//! Claude Code. It sends one event before every tool and a second if it would open a dialog.
//!
//! Sayso has its say at the first. A dialog that opens all the same comes from the user's ask rules or from
//! Claude Code's own safeguards, which an allow would override, so none is ever sent there.

use super::event::{AgentEvent, Checkpoint, Dialog, HookReply};
use super::own_rules::{self, RuleSources};
use super::payload::Payload;
use super::session_setup::{SessionSetup, SetupSources};
use super::settings::{AgentSettings, SettingsSyntax, Switch};
use super::tools::{Tool, Toolbox, mentions_file};
use super::{Agent, HookEvent, Hookup};
use super::{claude_format, copilot_cli, process, settings_file};
use crate::dirs::absolute_var;
use crate::wire::{Call, Stage};
use serde_json::Value;
use std::env;
use std::time::Duration;

/// The first version that is known to report a skill's commands, and to open a dialog for a hook's `ask`
/// with its prompts switched off. Some earlier ones run the call.
const VERSION_TRIED: [u32; 3] = [2, 1, 358];

/// A desktop notification, in the two spellings that terminals know, and a bell for the others.
const HELD_ALERT: &str =
    "\x1b]9;Sayso holds a call for you\x07\x1b]777;notify;Sayso;A call is held for you\x07\x07";

/// With this flag, a program answers the dialogs of a run that has no terminal.
const PROMPT_TOOL: &str = "--permission-prompt-tool";

pub const AGENT: Agent = Agent {
    name: "claude-code",
    title: "Claude Code",
    program: "claude",
    marks: &["CLAUDECODE"],
    moved_by: ("CLAUDE_CONFIG_DIR", ""),
    usual_folder: ".claude",
    file: "settings.json",
    project_file: ".claude/settings.json",
    managed_file: Some([
        "/etc/claude-code/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
    ]),
    settings: AgentSettings {
        syntax: SettingsSyntax {
            byte_order_mark: true,
            comments: false,
        },
        user: &["remote-settings.json"],
        project: &[".claude/settings.json", ".claude/settings.local.json"],
        system: &[
            "/etc/claude-code/managed-settings.json",
            "/Library/Application Support/ClaudeCode/managed-settings.json",
            "/etc/claude-code/managed-settings.d",
            "/Library/Application Support/ClaudeCode/managed-settings.d",
        ],
        switches: &[
            Switch::True("disableAllHooks"),
            Switch::True("allowManagedHooksOnly"),
            Switch::True("strictPluginOnlyCustomization"),
            Switch::Listing("strictPluginOnlyCustomization", |surface| {
                surface == "hooks"
            }),
        ],
        spares_managed: |key, is_managed| {
            !(key.starts_with("env.") || (is_managed && key == "disableAllHooks"))
        },
        variables: &["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"],
        ..AgentSettings::PLAIN
    },
    hookup: Hookup::Settings {
        events: &[
            HookEvent {
                status: Some("Sayso is checking this call"),
                ..HookEvent::gating("PreToolUse")
            },
            HookEvent::gating("PreSkillShellCommand"),
            HookEvent::named("PermissionRequest"),
            HookEvent::named("PostToolUse"),
            HookEvent::named("PostToolUseFailure"),
            HookEvent::named("SessionStart"),
            HookEvent::named("UserPromptSubmit"),
            HookEvent::named("Stop"),
            HookEvent::named("Interrupt"),
            HookEvent::named("DirectoryAdded"),
            HookEvent::named("SessionEnd"),
        ],
        timeout_unit: Duration::from_secs(1),
        on_failure: true,
    },
    limits: &["In auto mode Claude Code's own reviewer stands in for the judge."],
    shell_event: claude_format::shell_event,
    blocked_mark: claude_format::BLOCKED_MARK,
    read,
    write,
    session_setup,
    apply_own_rules,
    reports_dialogs: true,
    is_unattended: || {
        env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry.starts_with("sdk-"))
            && !process::started_with(AGENT.program, &[PROMPT_TOOL])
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
        (
            "Grep",
            Tool::Search {
                paths: &["path"],
                glob: &["glob"],
            },
        ),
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
    delegating: &[
        ("Agent", stays_here),
        ("Task", stays_here),
        // An address such as `bridge:ID` is another session's, perhaps on another machine.
        ("SendMessage", |message| {
            !message.has("files") && !message.text("to").unwrap_or_default().contains([':', '@'])
        }),
        ("Skill", |skill| {
            !mentions_file(skill.text("args")) && gates_skill_commands()
        }),
    ],
    mcp_joint: None,
};

fn stays_here(subagent: &Payload) -> bool {
    subagent
        .text("isolation")
        .is_none_or(|isolation| isolation == "worktree")
}

/// False if this version or the user's hooks are too old for the commands in a skill to reach the gate.
fn gates_skill_commands() -> bool {
    let settings =
        env::home_dir().and_then(|home| settings_file::read(&AGENT.hook_file(&home)).ok()?);
    let is_outdated =
        |text: String| text.contains(" hook claude-code") && !text.contains("PreSkillShellCommand");
    version().is_none_or(|version| version.as_slice() >= VERSION_TRIED.as_slice())
        && !settings.is_some_and(is_outdated)
}

fn read<'a>(payload: &Payload<'a>) -> AgentEvent<'a> {
    // Copilot CLI runs the hooks in a project's Claude Code settings too, with its own tools and rules.
    if payload.has("timestamp")
        && !payload.has("permission_mode")
        && !payload.has("transcript_path")
    {
        return copilot_cli::read(payload);
    }
    let unsandboxed = payload.text("tool_name").is_some_and(|tool| tool == "Bash")
        && payload
            .object("tool_input")
            .get("dangerouslyDisableSandbox")
            .is_some_and(|on: Value| on != false);
    let mode = payload.text("permission_mode");
    let (stage, may_allow, dialog) = match mode.as_deref() {
        None | Some("default" | "acceptEdits") if unsandboxed => {
            (Stage::SandboxDialog, true, Dialog::OnRequest)
        }
        None | Some("default" | "acceptEdits") => (Stage::Dialog, true, Dialog::OnRequest),
        Some("auto") => (Stage::BeforeDialog, !unsandboxed, Dialog::OnRequest),
        // Plan mode is the user's rule that nothing is to be changed yet.
        Some("plan") => (Stage::BeforeDialog, false, Dialog::OnRequest),
        Some("dontAsk") => (Stage::BeforeDialog, !unsandboxed, Dialog::Unavailable),
        Some("bypassPermissions") if version() >= Some(VERSION_TRIED.into()) => {
            (Stage::Sole, !unsandboxed, Dialog::OnRequest)
        }
        Some("bypassPermissions") => (Stage::Sole, !unsandboxed, Dialog::Unavailable),
        Some(_) => (Stage::Sole, false, Dialog::Unavailable),
    };
    let before_tool = Checkpoint {
        stage,
        may_allow: may_allow && env::var_os("COPILOT_CLI").is_none() && !is_sdk_application(),
        dialog,
    };
    let at_dialog = Checkpoint {
        stage: Stage::Reserved,
        may_allow: false,
        dialog: Dialog::Coming,
    };
    let mut event = claude_format::read(payload, &TOOLS, before_tool, at_dialog);
    event.has_own_reviewer = mode.as_deref() == Some("auto");
    event.leaves_sandbox = unsandboxed;
    event
}

/// It tells a hook as `claude-code_2-1-358_harness`.
fn version() -> Option<Vec<u32>> {
    let agent = env::var("AI_AGENT").ok()?;
    let numbers = agent.strip_prefix("claude-code_")?.split('_').next()?;
    numbers
        .split('-')
        .map(|number| number.parse().ok())
        .collect()
}

/// Anthropic's editor extensions and desktop app are built on the SDK too, but their dialogs are the user's.
fn is_sdk_application() -> bool {
    match env::var("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default() {
        entry if entry.starts_with("claude-") => false,
        entry if entry.starts_with("sdk-") && entry != "sdk-cli" => true,
        _ => env::var_os("CLAUDE_AGENT_SDK_VERSION").is_some(),
    }
}

fn session_setup(sources: &SetupSources) -> SessionSetup {
    let arguments = process::AgentArguments::of(AGENT.program);
    let is_headless = env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry| entry == "sdk-cli");
    let mut added = sources.existing(arguments.values(&["--add-dir"], usize::MAX));
    // The project's shared settings came with the repository, and are not the user's word.
    let start = absolute_var("CLAUDE_PROJECT_DIR").unwrap_or_else(|| sources.start.into());
    let own = [
        sources.folder.join(AGENT.file),
        start.join(".claude/settings.local.json"),
    ];
    for file in own.into_iter().chain(AGENT.settings.managed_files()) {
        added.extend(sources.listed(&file, "/permissions/additionalDirectories"));
    }
    let mut notes = sources.skills(&[]);
    notes.extend(sources.existing([sources.folder.join("plugins/cache")]));
    if let Some(transcript) = sources.transcript() {
        notes.extend([
            transcript.with_extension("").join("tool-results"),
            transcript.with_file_name("memory"),
        ]);
    }
    SessionSetup {
        added,
        notes,
        plans: vec![sources.folder.join("plans")],
        allowed: own_rules::claude::on_command_line(&arguments),
        is_embedded: is_headless && arguments.has(&[PROMPT_TOOL]),
        ..SessionSetup::default()
    }
}

fn apply_own_rules(checkpoint: &mut Checkpoint, call: &Call, sources: &RuleSources) {
    // Only Claude Code knows whether a name is that of a session on another machine.
    checkpoint.may_allow &= !sources.setup.is_embedded && call.tool != "SendMessage";
    if matches!(checkpoint.stage, Stage::Sole | Stage::Dialog)
        && own_rules::claude::settle(call, sources)
    {
        checkpoint.stage = Stage::BeforeDialog;
    }
}

fn write(reply: &HookReply) -> String {
    let mut fields = claude_format::fields(reply);
    fields.extend(
        reply
            .holds
            .then(|| ("terminalSequence".into(), HELD_ALERT.into())),
    );
    claude_format::text(fields)
}
