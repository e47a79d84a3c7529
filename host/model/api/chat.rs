//! OpenAI's chat completions, which local servers and gateways speak too.

use super::{Api, Completed, MAX_OUTPUT_TOKENS, Order, SCHEMA_NAME};
use crate::model::failure::{cut_off, parse, refused, unfinished, used_a_tool};
use crate::model::http::ApiConventions;
use crate::wire::Failure;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

pub(in crate::model) const CHAT: Api = Api {
    conventions: ApiConventions {
        path: "/chat/completions",
        adds_version: false,
        key_header: None,
        headers: &[],
    },
    has_json_mode: true,
    low_effort: || json!({"reasoning_effort": "low"}),
    write,
    read,
};

fn write(
    Order {
        endpoint,
        model,
        question,
        ..
    }: &Order<'_>,
    schema: Option<Value>,
) -> Value {
    // OpenAI's reasoning models reject `max_tokens`, and Ollama ignores its successor.
    let hosted = [".openai.com", ".azure.com"]
        .iter()
        .any(|domain| endpoint.host().ends_with(domain));
    let cap = if hosted {
        "max_completion_tokens"
    } else {
        "max_tokens"
    };
    let format = match schema {
        Some(schema) => json!({
            "type": "json_schema",
            "json_schema": {"name": SCHEMA_NAME, "strict": true, "schema": schema},
        }),
        None => json!({"type": "json_object"}),
    };
    json!({
        "model": model,
        "messages": [
            {"role": "system", "content": question.system},
            {"role": "user", "content": question.user},
        ],
        "response_format": format,
        cap: MAX_OUTPUT_TOKENS,
    })
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<ChatChoice>,
    usage: Option<ChatUsage>,
    system_fingerprint: Option<String>,
}

#[derive(Deserialize)]
struct ChatChoice {
    finish_reason: Option<String>,
    message: ChatMessage,
}

#[derive(Deserialize)]
struct ChatMessage {
    content: Option<ChatContent>,
    refusal: Option<String>,
    tool_calls: Option<Vec<IgnoredAny>>,
}

/// Mistral's reasoning models, and some gateways, give a list of parts.
#[derive(Deserialize)]
#[serde(untagged)]
enum ChatContent {
    Text(String),
    Parts(Vec<ChatPart>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ChatPart {
    Text {
        text: String,
    },
    #[serde(alias = "reasoning")]
    Thinking,
    Refusal,
}

impl ChatContent {
    fn text(self) -> Result<String, Failure> {
        let part = |part| match part {
            ChatPart::Text { text } => Ok(text),
            ChatPart::Thinking => Ok(String::new()),
            ChatPart::Refusal => Err(refused()),
        };
        match self {
            Self::Text(text) => Ok(text),
            Self::Parts(parts) => parts.into_iter().map(part).collect(),
        }
    }
}

#[derive(Default, Deserialize)]
struct ChatUsage {
    prompt_tokens: Option<u32>,
    completion_tokens: Option<u32>,
}

fn read(body: &[u8]) -> Result<Completed, Failure> {
    let Completion {
        choices,
        usage,
        system_fingerprint,
    } = parse(body)?;
    let ChatUsage {
        prompt_tokens,
        completion_tokens,
    } = usage.unwrap_or_default();
    Ok(Completed {
        text: choices.into_iter().map(text).collect::<Result<_, _>>()?,
        input_tokens: prompt_tokens,
        output_tokens: completion_tokens,
        from_ollama: system_fingerprint.as_deref() == Some("fp_ollama"),
    })
}

fn text(
    ChatChoice {
        finish_reason,
        message,
    }: ChatChoice,
) -> Result<String, Failure> {
    match finish_reason.as_deref() {
        _ if message.refusal.is_some_and(|refusal| !refusal.is_empty()) => Err(refused()),
        _ if message.tool_calls.is_some_and(|calls| !calls.is_empty()) => Err(used_a_tool()),
        // Together says `eos`, and Hugging Face's server `eos_token`.
        Some("stop" | "eos" | "eos_token") => {
            message.content.map_or(Ok(String::new()), ChatContent::text)
        }
        Some("length" | "model_length") => Err(cut_off()),
        Some("content_filter") => Err(refused()),
        other => Err(unfinished(other)),
    }
}
