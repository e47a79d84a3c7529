//! Codex. Before a tool it takes only a denial: it treats `allow` and `ask` as a failed hook.

use super::event::{AgentEvent, Checkpoint, Dialog};
use super::own_rules::{self, RuleSources};
use super::payload::Payload;
use super::session_setup::{SHARED_SKILLS, SessionSetup, SetupSources};
use super::settings::{AgentSettings, Switch};
use super::tools::{Tool, Toolbox};
use super::{Agent, HookEvent, Hookup};
use super::{claude_format, process};
use crate::wire::{Call, Stage};
use serde_json::Value;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

/// The longest that Codex waits for a hook when it is stopping. It warns of any longer timeout.
const BRIEFLY: Duration = Duration::from_secs(3);

/// How much of a transcript's end is searched for the turn's settings, which precede the prompt's event.
const TRANSCRIPT_TAIL_BYTES: u64 = 256 * 1024;

pub const AGENT: Agent = Agent {
    name: "codex",
    title: "Codex",
    program: "codex",
    marks: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    moved_by: ("CODEX_HOME", ""),
    usual_folder: ".codex",
    file: "hooks.json",
    project_file: ".codex/hooks.json",
    managed_file: Some(["/etc/codex/hooks.json", "/etc/codex/hooks.json"]),
    settings: AgentSettings {
        only_keys: Some(&["description", "hooks"]),
        user: &["config.toml", "managed_config.toml", ".env"],
        project: &[".codex/config.toml", ".codex/hooks.json"],
        system: &[
            "/etc/codex/config.toml",
            "/etc/codex/hooks.json",
            "/etc/codex/managed_config.toml",
            "/etc/codex/requirements.toml",
        ],
        switches: &[
            Switch::False("features.hooks"),
            Switch::False("features.codex_hooks"),
            Switch::True("allow_managed_hooks_only"),
        ],
        spares_managed: |key, _| key == "allow_managed_hooks_only",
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
        "While Codex has both its sandbox and its prompts on, the judge is asked only where Codex would prompt, and its allow may lift the sandbox.",
        "Input typed into a running process reaches no hook.",
    ],
    shell_event: claude_format::shell_event,
    blocked_mark: claude_format::BLOCKED_MARK,
    read,
    write: |reply| claude_format::text(claude_format::fields(reply)),
    session_setup,
    apply_own_rules,
    reports_dialogs: true,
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
    delegating: &[
        ("spawn_agent", is_plain_message),
        ("send_input", is_plain_message),
        ("send_message", is_plain_message),
        ("followup_task", is_plain_message),
        ("resume_agent", |_| true),
        ("interrupt_agent", |_| true),
        ("close_agent", |_| true),
    ],
    mcp_joint: None,
};

/// `items` can attach files.
fn is_plain_message(arguments: &Payload) -> bool {
    !arguments.has("items")
}

fn read<'a>(payload: &Payload<'a>) -> AgentEvent<'a> {
    // This is how it names `approval_policy = "never"`.
    let never_asks = payload.text("permission_mode").as_deref() == Some("bypassPermissions");
    let before_tool = Checkpoint {
        stage: if never_asks {
            Stage::Sole
        } else {
            Stage::BeforeDialog
        },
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

/// The sandbox that the transcript names for the newest turn.
fn sandbox_policy(transcript: &Path) -> Option<Value> {
    let mut file = File::open(Some(transcript).filter(|path| path.is_file())?).ok()?;
    let start = file
        .metadata()
        .ok()?
        .len()
        .saturating_sub(TRANSCRIPT_TAIL_BYTES);
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut tail = Vec::new();
    file.take(TRANSCRIPT_TAIL_BYTES)
        .read_to_end(&mut tail)
        .ok()?;
    let mut lines = tail.rsplit(|byte| *byte == b'\n').map(Payload::parse);
    let turn = lines.find(|line| line.text("type").as_deref() == Some("turn_context"))?;
    turn.object("payload").get("sandbox_policy")
}

fn session_setup(sources: &SetupSources) -> SessionSetup {
    let transcript = sources.payload.text("transcript_path").unwrap_or_default();
    let sandbox = sandbox_policy(Path::new(&transcript)).unwrap_or_default();
    // These are `--add-dir` and `writable_roots`, and Codex adds folders of its own.
    let roots = sandbox
        .get("writable_roots")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let roots = roots
        .filter_map(Value::as_str)
        .filter(|root| !Path::new(root).starts_with(&sources.folder));
    let mut added = sources.existing(roots);
    added.extend(
        sources.existing(process::AgentArguments::of(AGENT.program).values(&["--add-dir"], 1)),
    );
    added.dedup();
    SessionSetup {
        added,
        notes: sources.skills(&[SHARED_SKILLS]),
        is_unsandboxed: sandbox
            .get("type")
            .is_some_and(|kind| kind == "danger-full-access"),
        ..SessionSetup::default()
    }
}

fn apply_own_rules(checkpoint: &mut Checkpoint, call: &Call, sources: &RuleSources) {
    let is_unsandboxed = sources.setup.is_unsandboxed;
    checkpoint.stage = match checkpoint.stage {
        Stage::SandboxDialog if own_rules::codex::may_have_raised(call, sources) => Stage::Reserved,
        // The judge was asked the same question before the tool, so its answer is used again.
        Stage::SandboxDialog if is_unsandboxed => Stage::Dialog,
        // Without a sandbox to leave, Codex has next to nothing to ask about.
        Stage::BeforeDialog if !is_unsandboxed => Stage::BeforeDialog,
        Stage::Sole | Stage::BeforeDialog if own_rules::codex::allows(call, sources) => {
            Stage::BeforeDialog
        }
        Stage::BeforeDialog => Stage::Sole,
        other => other,
    };
}
