//! `claude -p`, with the user's login and nothing else of theirs, and how Claude Code picks its key.

use super::{Program, ProgramJob};
use crate::dirs::absolute_var;
use crate::files::read_at_most;
use crate::model::api::messages::{MessageEnding, output_config};
use crate::model::api::{Completed, schema};
use crate::model::environment::var;
use crate::model::failure::{ApiError, cut_off, parse, refused, used_a_tool};
use crate::model::http::ApiKey;
use crate::wire::{Failure, FailureCode, decode};
use serde::Deserialize;
use serde_json::json;
use std::path::Path;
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

const KEY_VAR: &str = "ANTHROPIC_API_KEY";
/// Claude Code's state file can hold the history of every project.
const MAX_STATE_BYTES: usize = 256 << 20;

/// Each cloud route has a variable that starts like this, and new ones keep coming.
const ROUTE_PREFIX: &str = "CLAUDE_CODE_USE_";
/// What follows the prefix in variables that are known to choose no route.
const NOT_ROUTES: &[&str] = &["COWORK_PLUGINS", "NATIVE_FILE_SEARCH", "POWERSHELL_TOOL"];
/// With any of these set too, Claude Code does more than send a key to `ANTHROPIC_BASE_URL`.
const DETOURS: &[&str] = &[
    "ANTHROPIC_CUSTOM_HEADERS",
    "ANTHROPIC_UNIX_SOCKET",
    "CLAUDE_CODE_CLIENT_CERT",
];

/// The session's key, if sending that to the session's address is all that Claude Code does.
pub(in crate::model) fn direct_key(home: &Path) -> Option<ApiKey> {
    let is_detour = |name: &str| {
        let route = name.strip_prefix(ROUTE_PREFIX);
        DETOURS.contains(&name) || route.is_some_and(|route| !NOT_ROUTES.contains(&route))
    };
    let mut names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    if names.any(|name| is_detour(&name) && var(&name).is_some()) {
        return None;
    }
    let token = var("ANTHROPIC_AUTH_TOKEN").map(ApiKey::Bearer);
    token.or_else(|| {
        var(KEY_VAR)
            .filter(|_| !key_is_declined(home))
            .map(ApiKey::Api)
    })
}

/// Whether the user said no when Claude Code offered to use the key in the environment. It remembers the
/// answer under the key's last characters.
fn key_is_declined(home: &Path) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ClaudeState {
        custom_api_key_responses: KeyResponses,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct KeyResponses {
        approved: Vec<String>,
        rejected: Vec<String>,
    }
    let declined = |key: String| {
        let folder = absolute_var("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.into());
        let bytes = read_at_most(&folder.join(".claude.json"), MAX_STATE_BYTES).ok()?;
        let state: ClaudeState = serde_json::from_str(decode(&bytes).ok()?).ok()?;
        let KeyResponses { approved, rejected } = state.custom_api_key_responses;
        let listed = |endings: &[String]| endings.iter().any(|ending| key.ends_with(ending));
        Some(listed(&rejected) && !listed(&approved))
    };
    var(KEY_VAR).and_then(declined).unwrap_or(false)
}

fn prepare(command: &mut Command, job: &ProgramJob<'_>) -> Result<String, Failure> {
    // Under `-p` a declined key is used after all, be it from the environment or the user's settings.
    let settings = if key_is_declined(job.home) {
        command.env_remove(KEY_VAR);
        json!({"disableAllHooks": true, "env": {KEY_VAR: ""}})
    } else {
        json!({"disableAllHooks": true})
    };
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
            &settings.to_string(),
        ])
        .arg(format!("--model={}", job.model))
        .arg(format!("--system-prompt={}", job.question.system))
        // `--json-schema` would offer a tool, and ask again until the model used it.
        .env(
            "CLAUDE_CODE_EXTRA_BODY",
            json!({"output_config": output_config(&schema(job.question)?)}).to_string(),
        )
        .env("CLAUDE_CODE_EFFORT_LEVEL", "low")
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
    ending: MessageEnding,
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
