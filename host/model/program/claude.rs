//! `claude -p`, with the user's login and nothing else of theirs.

use super::{Program, ProgramJob};
use crate::model::api::messages::{Ending, output_config};
use crate::model::api::{Completed, cut_off, parse, refused, schema, used_a_tool};
use crate::model::http::ApiError;
use crate::wire::{Failure, FailureCode};
use serde::Deserialize;
use serde_json::json;
use std::process::Command;

pub(in crate::model) const CLAUDE: Program = Program {
    name: "claude",
    prepare,
    read,
};

/// What ties a process to the session that started the hook.
const SESSION_VARS: &[&str] = &[
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_PROJECT_DIR",
    "CLAUDE_ENV_FILE",
];

fn prepare(command: &mut Command, job: &ProgramJob<'_>) -> Result<String, Failure> {
    // `--bare` would skip the login too. The user's settings stay, since they can say how to log in.
    command
        .args([
            "-p",
            "--output-format",
            "json",
            "--max-turns",
            "1",
            "--no-session-persistence",
        ])
        .args([
            "--tools",
            "",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--safe-mode",
        ])
        .args([
            "--setting-sources",
            "user",
            "--settings",
            r#"{"disableAllHooks":true}"#,
        ])
        .arg(format!("--model={}", job.model))
        .arg(format!("--system-prompt={}", job.question.system))
        // `--json-schema` would offer a tool, and ask again until the model used it.
        .env(
            "CLAUDE_CODE_EXTRA_BODY",
            json!({"output_config": output_config(&schema(job.question)?)}).to_string(),
        )
        .env("CLAUDE_CODE_MAX_RETRIES", "1")
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        // Otherwise `@path` in the call under judgment would send that file to the model.
        .env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    for name in SESSION_VARS {
        command.env_remove(name);
    }
    Ok(job.question.user.clone())
}

#[derive(Deserialize)]
struct ClaudeResult {
    is_error: bool,
    num_turns: u32,
    #[serde(default)]
    result: String,
    api_error: Option<String>,
    api_error_status: Option<u16>,
    #[serde(flatten)]
    ending: Ending,
}

/// With `verbose` in the user's settings, the outcome is the last of a list of events.
#[derive(Deserialize)]
#[serde(untagged)]
enum Printed {
    Events(Vec<serde_json::Value>),
    Outcome(serde_json::Value),
}

fn read(output: &[u8]) -> Result<Completed, Failure> {
    let last = match parse(output)? {
        Printed::Events(mut events) => events.pop().unwrap_or_default(),
        Printed::Outcome(outcome) => outcome,
    };
    let ClaudeResult {
        is_error,
        num_turns,
        result,
        api_error,
        api_error_status,
        ending,
    } = parse(last.to_string().as_bytes())?;
    match (
        api_error_status,
        api_error.as_deref(),
        ending.stop_reason.as_deref(),
    ) {
        (Some(status), ..) => Err(ApiError(result.into()).with_status(status)),
        (_, Some("max_output_tokens"), _) => Err(cut_off()),
        (.., Some("refusal")) => Err(refused()),
        (.., Some("tool_use")) => Err(used_a_tool()),
        _ if is_error => Err(FailureCode::ModelError.because(format!("`claude` failed: {result}"))),
        // It prompts a model that broke off to go on, and `result` is then only the last part.
        _ if num_turns != 1 => {
            Err(FailureCode::ModelError.because("the model took more than one turn"))
        }
        _ => ending.of(Ok(result)),
    }
}
