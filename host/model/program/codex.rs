//! `codex exec`, with the user's login and provider, and what Sayso reads of Codex's own settings.

use super::{Program, ProgramJob};
use crate::dirs::absolute_var;
use crate::files::{if_present, read_at_most};
use crate::model::api::Completed;
use crate::model::api::responses::{ResponsesUsage, is_commentary};
use crate::model::failure::{
    ApiError, cut_off, parse, refused, unavailable, unfinished, used_a_tool,
};
use crate::wire::{Failure, FailureCode, decode};
use serde::Deserialize;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use toml_edit::{DocumentMut, Item};

pub(in crate::model) const CODEX: Program = Program {
    name: "codex",
    prepare,
    read,
};

const MAX_SETTINGS_BYTES: usize = 4 * 1024 * 1024;

/// Each brings a tool, a hook or a wait. A name that this Codex does not know is ignored.
const FEATURES_OFF: &[&str] = &[
    "apps",
    "browser_use",
    "code_mode",
    "code_mode_only",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "multi_agent",
    "multi_agent_v2",
    "plugins",
    "request_permissions_tool",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "unified_exec",
    "view_image",
];

const OVERRIDES: &[&str] = &[
    "agents.enabled=false",
    "approval_policy=\"never\"",
    "developer_instructions=\"\"",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "model_reasoning_effort=\"low\"",
    "notify=[]",
    "project_doc_max_bytes=0",
    "project_root_markers=[]",
    "skills.bundled.enabled=false",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "web_search=\"disabled\"",
];

fn folder(home: &Path) -> PathBuf {
    absolute_var("CODEX_HOME").unwrap_or_else(|| home.join(".codex"))
}

pub(in crate::model) fn is_logged_in(home: &Path) -> bool {
    folder(home).join("auth.json").exists()
}

/// The provider that a session's transcript names in its first line.
pub(in crate::model) fn provider_of(transcript: &Path) -> Option<String> {
    let file = File::open(Some(transcript).filter(|path| path.is_file())?).ok()?;
    let first: Value = serde_json::from_str(
        &BufReader::new(file.take(MAX_SETTINGS_BYTES as u64))
            .lines()
            .next()?
            .ok()?,
    )
    .ok()?;
    first
        .pointer("/payload/model_provider")?
        .as_str()
        .map(String::from)
}

/// The user's `config.toml`.
pub(in crate::model) struct CodexSettings(DocumentMut);

impl CodexSettings {
    pub fn read(home: &Path) -> Result<Self, Failure> {
        let path = folder(home).join("config.toml");
        let bytes = if_present(read_at_most(&path, MAX_SETTINGS_BYTES))
            .ok()
            .map(Option::unwrap_or_default);
        // The parser's complaint would quote a line, which can hold a key.
        let document = bytes.and_then(|bytes| decode(&bytes).ok()?.parse().ok());
        document
            .map(Self)
            .ok_or_else(|| unavailable(format!("cannot read {} as TOML", path.display())))
    }

    pub fn provider(&self) -> Option<&str> {
        self.0.get("model_provider")?.as_str()
    }

    pub fn openai_url(&self) -> Option<&str> {
        self.0.get("openai_base_url")?.as_str()
    }

    /// A provider's address and the variable with its key, if Codex sends it nothing more than that key.
    pub fn plain_endpoint(&self, provider: &str) -> Option<(&str, &str)> {
        let provider = self.0.get("model_providers")?.get(provider)?;
        let extras = ["query_params", "http_headers", "env_http_headers"];
        let text = |name: &str| provider.get(name).and_then(Item::as_str);
        text("base_url")
            .zip(text("env_key"))
            .filter(|_| extras.iter().all(|name| provider.get(name).is_none()))
    }

    /// An override is merged into the file's table, so each server has to be switched off by name.
    fn mcp_servers_off(&self) -> String {
        let servers = self
            .0
            .get("mcp_servers")
            .and_then(Item::as_table_like)
            .into_iter()
            .flat_map(|it| it.iter());
        let off: Vec<_> = servers
            .map(|(name, _)| format!("{}={{enabled=false}}", Value::from(name)))
            .collect();
        format!("mcp_servers={{{}}}", off.join(","))
    }
}

/// Some tools come with a model's entry in Codex's catalog and have no switch, so this entry has none.
fn catalog(model: &str) -> Value {
    json!({"models": [{
        "slug": model,
        "display_name": model,
        "base_instructions": "",
        "shell_type": "disabled",
        "experimental_supported_tools": [],
        "supports_parallel_tool_calls": false,
        "supported_reasoning_levels": [],
        "support_verbosity": false,
        "supported_in_api": true,
        "truncation_policy": {"mode": "bytes", "limit": 10_000},
        "visibility": "none",
        "priority": 0,
    }]})
}

fn prepare(command: &mut Command, job: &ProgramJob<'_>) -> Result<String, Failure> {
    let file = |setting: &str, text: &str| {
        job.file(setting, text)
            .map(|path| format!("{setting}={}", Value::from(path.to_string_lossy())))
    };
    let particular = [
        file("model_instructions_file", &job.question.system)?,
        file("model_catalog_json", &catalog(job.model).to_string())?,
        CodexSettings::read(job.home)?.mcp_servers_off(),
    ];
    let features = FEATURES_OFF
        .iter()
        .map(|name| format!("features.{name}=false"));
    command.args([
        "exec",
        "--json",
        "--ephemeral",
        "--skip-git-repo-check",
        "--sandbox",
        "read-only",
    ]);
    for setting in OVERRIDES
        .iter()
        .map(|setting| (*setting).into())
        .chain(features)
        .chain(particular)
    {
        command.arg("-c").arg(setting);
    }
    command
        .arg("--output-schema")
        .arg(job.file("schema.json", &job.question.schema)?);
    command.arg(format!("--model={}", job.model)).arg("-");
    Ok(job.question.user.clone())
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum CodexEvent {
    #[serde(rename = "item.completed")]
    Item { item: CodexItem },
    #[serde(rename = "turn.completed")]
    Completed { usage: ResponsesUsage },
    #[serde(rename = "turn.failed")]
    Failed { error: Value },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CodexItem {
    AgentMessage {
        text: String,
        phase: Option<String>,
    },
    Reasoning,
    /// A warning of Codex's own.
    Error,
    #[serde(other)]
    Tool,
}

fn read(output: &[u8]) -> Result<Completed, Failure> {
    let mut text = String::new();
    for line in output.trim_ascii().split(|byte| *byte == b'\n') {
        match parse(line)? {
            CodexEvent::Item {
                item: CodexItem::AgentMessage { text: more, phase },
            } if !is_commentary(phase.as_deref()) => text.push_str(&more),
            CodexEvent::Item {
                item: CodexItem::Tool,
            } => return Err(used_a_tool()),
            CodexEvent::Item {
                item: CodexItem::AgentMessage { .. } | CodexItem::Reasoning | CodexItem::Error,
            }
            | CodexEvent::Other => {}
            CodexEvent::Failed { error } => return Err(failure(&ApiError(error))),
            CodexEvent::Completed {
                usage:
                    ResponsesUsage {
                        input_tokens,
                        output_tokens,
                    },
            } => {
                return Ok(Completed {
                    text,
                    input_tokens,
                    output_tokens,
                    from_ollama: false,
                });
            }
        }
    }
    Err(unfinished(None))
}

/// Codex reports a failure only as a sentence. Its wording picks the code, and every code defers.
fn failure(error: &ApiError) -> Failure {
    let message = error.message().unwrap_or_default();
    let status = message
        .split_once("status")
        .and_then(|(_, rest)| rest.trim_start_matches([':', ' ']).get(..3));
    match status.and_then(|digits| digits.parse().ok()) {
        Some(status) => error.with_status(status),
        None if message.contains("max_output_tokens") => cut_off(),
        None if message.contains("content_filter") => refused(),
        None if message.contains("usage limit") => FailureCode::ModelRateLimited.because(message),
        None if message.contains("high demand") => FailureCode::ModelServerError.because(message),
        None => FailureCode::ModelError.because(format!("`codex` failed: {message}")),
    }
}
