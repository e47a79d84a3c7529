//! The hook format that Claude Code defined, which Codex speaks too and Copilot CLI can.

use super::event::{
    AgentEvent, Checkpoint, Dialog, HookAnswer, HookReply, HookStep, Prompt, ReplyTo, model_named,
};
use super::payload::Payload;
use super::tools::Toolbox;
use crate::wire::{self, Stage};
use serde_json::{Map, Value, json};

pub(super) const BLOCKED_MARK: &str = r#""permissionDecision":"deny""#;

pub(super) fn shell_event(session: &str, cwd: &str, command: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": session, "cwd": cwd,
        "tool_name": "Bash", "tool_input": {"command": command},
    })
}

/// Reads an event, given what an answer can do before a tool and at a permission request.
pub(super) fn read<'a>(
    payload: &Payload<'a>,
    toolbox: &'static Toolbox,
    before_tool: Checkpoint,
    at_dialog: Checkpoint,
) -> AgentEvent<'a> {
    let tool = || toolbox.using(payload.text("tool_name"), payload.raw("tool_input"));
    let from_user = !payload.has("agent_id")
        && matches!(
            payload.text("source").as_deref(),
            None | Some("user" | "sdk")
        );
    let says = |key, value| payload.text(key).is_none_or(|text| text == value);
    let step = match payload.text("hook_event_name").as_deref() {
        Some("PreToolUse") => HookStep::Decide(tool(), before_tool),
        Some("PreSkillShellCommand") => HookStep::Decide(
            tool(),
            Checkpoint {
                // No dialog follows, whatever the mode.
                stage: Stage::Sole,
                may_allow: false,
                dialog: Dialog::NotForSkills,
            },
        ),
        Some("PermissionRequest") => HookStep::Decide(tool(), at_dialog),
        Some("PostToolUse" | "PostToolUseFailure") => HookStep::Outcome(tool(), wire::Event::Ran),
        Some("SessionStart") => HookStep::Start,
        Some("UserPromptSubmit") if from_user => {
            HookStep::Prompt(Prompt::of_user(payload.text("prompt")))
        }
        Some("UserPromptSubmit") => HookStep::Prompt(Prompt::Injected),
        // Codex gives no reason.
        Some("Interrupt") if says("reason", "permission_denied") && says("source", "user") => {
            HookStep::DialogRefused
        }
        Some("Stop" | "Interrupt") => HookStep::TurnEnded,
        Some("DirectoryAdded") => payload
            .text("directory")
            .map_or(HookStep::Other, HookStep::FolderAdded),
        Some("SessionEnd") => HookStep::End,
        Some("PermissionDenied") => HookStep::Other,
        Some(_) if !payload.has("tool_name") => HookStep::Other,
        // This answer is void on a prompt, so it is safe whatever the event was.
        Some(_) | None => HookStep::Decide(
            toolbox.unrecognised(),
            Checkpoint {
                stage: Stage::Sole,
                may_allow: false,
                dialog: Dialog::Unavailable,
            },
        ),
    };
    // One of Codex's subagents numbers its own turns.
    let turn = payload
        .text("prompt_id")
        .or_else(|| payload.text("turn_id").filter(|_| !payload.has("agent_id")));
    AgentEvent {
        session: payload.text("session_id").unwrap_or_default(),
        cwd: payload.text("cwd"),
        turn,
        model: model_named(payload.text("model")),
        has_own_reviewer: false,
        leaves_sandbox: false,
        step,
    }
}

/// Codex voids an answer that has any field it does not know, so there are only these.
pub(super) fn fields(reply: &HookReply) -> Map<String, Value> {
    let event = match reply.to {
        ReplyTo::SkillCommand => "PreSkillShellCommand",
        ReplyTo::Tool | ReplyTo::Dialog => "PreToolUse",
    };
    let before_tool = |decision: &str, reason: &str| json!({"hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reason});
    let at_dialog =
        |decision: Value| json!({"hookEventName": "PermissionRequest", "decision": decision});
    let specific = match (&reply.answer, reply.to == ReplyTo::Dialog) {
        (HookAnswer::Nothing, _) | (HookAnswer::Ask(_), true) => None,
        (HookAnswer::Allow(_), true) => Some(at_dialog(json!({"behavior": "allow"}))),
        (HookAnswer::Block(why), true) => {
            Some(at_dialog(json!({"behavior": "deny", "message": why})))
        }
        (HookAnswer::Allow(why), false) => Some(before_tool("allow", why)),
        (HookAnswer::Ask(why), false) => Some(before_tool("ask", why)),
        (HookAnswer::Block(why), false) => Some(before_tool("deny", why)),
    };
    let mut output = Map::new();
    output.extend(specific.map(|specific| ("hookSpecificOutput".into(), specific)));
    output.extend(
        reply
            .message()
            .map(|message| ("systemMessage".into(), message.into())),
    );
    output
}

pub(super) fn text(output: Map<String, Value>) -> String {
    if output.is_empty() {
        String::new()
    } else {
        format!("{}\n", Value::Object(output))
    }
}
