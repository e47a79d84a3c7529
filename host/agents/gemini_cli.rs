//! Gemini CLI. A hook can block a call or force a dialog, but not skip one.

use super::event::{AgentEvent, Checkpoint, Dialog, HookAnswer, HookReply, HookStep, Prompt};
use super::payload::Payload;
use super::process;
use super::session_setup::{SHARED_SKILLS, SessionSetup, SetupSources};
use super::settings::{AgentSettings, SettingsSyntax, Switch};
use super::tools::{Tool, Toolbox};
use super::{Agent, HookEvent, Hookup};
use crate::wire::{self, Stage};
use serde_json::json;
use std::path::Path;
use std::time::Duration;

pub const AGENT: Agent = Agent {
    name: "gemini-cli",
    title: "Gemini CLI",
    program: "gemini",
    marks: &["GEMINI_CLI"],
    moved_by: ("GEMINI_CLI_HOME", ".gemini"),
    usual_folder: ".gemini",
    file: "settings.json",
    project_file: ".gemini/settings.json",
    managed_file: Some([
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
    ]),
    settings: AgentSettings {
        syntax: SettingsSyntax {
            byte_order_mark: false,
            comments: true,
        },
        user: &[".env"],
        project: &[".gemini/settings.json", ".gemini/.env", ".env"],
        system: &[
            "/etc/gemini-cli/settings.json",
            "/Library/Application Support/GeminiCli/settings.json",
            "/etc/gemini-cli/system-defaults.json",
            "/Library/Application Support/GeminiCli/system-defaults.json",
        ],
        system_variables: &[
            "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
            "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
        ],
        switches: &[
            Switch::False("hooksConfig.enabled"),
            Switch::Listing("hooksConfig.disabled", |name| {
                name.contains(" hook gemini-cli")
            }),
        ],
        ..AgentSettings::PLAIN
    },
    hookup: Hookup::Settings {
        events: &[
            HookEvent::gating("BeforeTool"),
            HookEvent::named("AfterTool"),
            HookEvent::named("Notification"),
            HookEvent::named("SessionStart"),
            HookEvent::named("BeforeAgent"),
            HookEvent::named("AfterAgent"),
            HookEvent::named("SessionEnd"),
        ],
        timeout_unit: Duration::from_millis(1),
        on_failure: false,
    },
    limits: &[
        "Gemini CLI runs no hooks in a folder that you have told it not to trust.",
        "A hook cannot skip a dialog, so an allow saves a prompt only where Gemini CLI would not ask.",
        "A call runs if the hook is frozen past its timeout.",
        "It does not say how to reach its model, so there is no judge unless your config names one.",
    ],
    shell_event: |session, cwd, command| json!({"hook_event_name": "BeforeTool", "session_id": session, "cwd": cwd, "tool_name": "run_shell_command", "tool_input": {"command": command}}),
    blocked_mark: r#""decision":"deny""#,
    read,
    write,
    session_setup,
    apply_own_rules: |_, _, _| (),
    reports_dialogs: false,
    is_unattended: || process::is_one_shot(AGENT.program, &["--acp", "--experimental-acp"]),
};

const TOOLS: Toolbox = Toolbox {
    acting: &[
        (
            "run_shell_command",
            Tool::Shell("command", Some("dir_path")),
        ),
        ("read_file", Tool::Read("file_path")),
        ("read_many_files", Tool::ReadMatches("include")),
        ("list_directory", Tool::List(&["dir_path"])),
        ("glob", Tool::Glob(&["dir_path"])),
        (
            "grep_search",
            Tool::Search {
                paths: &["dir_path"],
                glob: &["include_pattern"],
            },
        ),
        (
            "search_file_content",
            Tool::Search {
                paths: &["dir_path"],
                glob: &["include_pattern"],
            },
        ),
        (
            "write_file",
            Tool::Write {
                path: "file_path",
                text: "content",
            },
        ),
        (
            "replace",
            Tool::LooseEdit {
                path: "file_path",
                old: "old_string",
                new: "new_string",
            },
        ),
        ("web_fetch", Tool::Fetch(&["url", "prompt"])),
        ("google_web_search", Tool::Fetch(&["query"])),
    ],
    bookkeeping: &[
        "ask_user",
        "enter_plan_mode",
        "exit_plan_mode",
        "write_todos",
        "update_topic",
        "complete_task",
        "get_internal_docs",
        "list_background_processes",
        "read_background_output",
        "tracker_add_dependency",
        "tracker_create_task",
        "tracker_get_task",
        "tracker_list_tasks",
        "tracker_update_task",
        "tracker_visualize",
    ],
    delegating: &[
        ("activate_skill", |_| true),
        // Any other may be a remote agent, or drive a browser.
        ("invoke_agent", |call| {
            let name = call.text("agent_name").unwrap_or_default();
            ["generalist", "codebase_investigator", "cli_help"].contains(&name.as_str())
        }),
    ],
    mcp_joint: None,
};

fn read<'a>(payload: &Payload<'a>) -> AgentEvent<'a> {
    let tool = || {
        let mcp = payload.object("mcp_context");
        let mcp = mcp.text("server_name").zip(mcp.text("tool_name"));
        let name = mcp.map(|(server, tool)| format!("mcp__{server}__{tool}"));
        TOOLS.using(
            name.or_else(|| payload.text("tool_name")),
            payload.raw("tool_input"),
        )
    };
    let checkpoint = Checkpoint {
        stage: Stage::Sole,
        may_allow: false,
        dialog: Dialog::OnRequest,
    };
    let step = match payload.text("hook_event_name").as_deref() {
        Some("BeforeTool") => HookStep::Decide(tool(), checkpoint),
        Some("AfterTool") => HookStep::Outcome(tool(), wire::Event::Ran),
        // Only the notice of a shell command's dialog says enough to tell which call it is about.
        Some("Notification") => {
            payload
                .object("details")
                .text("command")
                .map_or(HookStep::Other, |command| {
                    HookStep::Outcome(
                        TOOLS.running("run_shell_command", &command),
                        wire::Event::Asked,
                    )
                })
        }
        Some("SessionStart") => HookStep::Start,
        Some("BeforeAgent") => HookStep::Prompt(Prompt::of_user(payload.text("prompt"))),
        Some("AfterAgent") => HookStep::TurnEnded,
        Some("SessionEnd") => HookStep::End,
        Some(_) if !payload.has("tool_name") => HookStep::Other,
        // `ask` is void on a prompt, where `deny` would block it.
        Some(_) | None => HookStep::Decide(TOOLS.unrecognised(), checkpoint),
    };
    let session = payload.text("session_id").unwrap_or_default();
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

/// Never empty, or Gemini CLI would read standard error as the answer.
fn write(reply: &HookReply) -> String {
    let (mut output, shown) = match &reply.answer {
        HookAnswer::Nothing | HookAnswer::Allow(_) => (json!({}), None),
        // Its dialog shows the message and not the reason.
        HookAnswer::Ask(why) => (json!({"decision": "ask", "reason": why}), Some(why.clone())),
        HookAnswer::Block(why) => (json!({"decision": "deny", "reason": why}), None),
    };
    let lines: Vec<String> = shown.into_iter().chain(reply.message()).collect();
    if let Some(fields) = output.as_object_mut().filter(|_| !lines.is_empty()) {
        fields.insert("systemMessage".into(), lines.join("\n").into());
    }
    format!("{output}\n")
}

fn session_setup(sources: &SetupSources) -> SessionSetup {
    let arguments = process::AgentArguments::of(AGENT.program);
    let flags = arguments.values(&["--include-directories"], 1);
    let mut added = sources.existing(flags.iter().flat_map(|list| list.split(',').map(str::trim)));
    added.extend(sources.listed(
        &sources.folder.join(AGENT.file),
        "/context/includeDirectories",
    ));
    let mut setup = SessionSetup {
        added,
        notes: sources.skills(&[SHARED_SKILLS]),
        ..SessionSetup::default()
    };
    // The transcript is `tmp/PROJECT/chats/NAME`.
    let transcript = sources.transcript().unwrap_or_default();
    let project = transcript
        .parent()
        .filter(|chats| chats.ends_with("chats"))
        .and_then(Path::parent);
    if let Some((project, id)) = project.zip(sources.session_name("session_id")) {
        setup
            .notes
            .push(project.join(format!("tool-outputs/session-{id}")));
        setup.plans.push(project.join(id).join("plans"));
    }
    setup
}
