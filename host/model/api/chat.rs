//! OpenAI's chat completions, which local servers and gateways speak too.

use super::{
    Api, Completed, MAX_OUTPUT_TOKENS, Order, SCHEMA_NAME, cut_off, parse, refused, unfinished,
    used_a_tool,
};
use crate::wire::Failure;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

pub(in crate::model) const CHAT: Api = Api {
    path: "/chat/completions",
    adds_version: false,
    key_header: None,
    headers: &[],
    write,
    read,
};

fn write(
    Order {
        host,
        model,
        question,
        schema,
    }: &Order<'_>,
) -> Value {
    // OpenAI's reasoning models reject `max_tokens`, and Ollama ignores its successor.
    let hosted = [".openai.com", ".azure.com"]
        .iter()
        .any(|domain| host.ends_with(domain));
    let cap = if hosted {
        "max_completion_tokens"
    } else {
        "max_tokens"
    };
    json!({
        "model": model,
        "messages": [
            {"role": "system", "content": question.system},
            {"role": "user", "content": question.user},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": SCHEMA_NAME, "strict": true, "schema": schema},
        },
        cap: MAX_OUTPUT_TOKENS,
    })
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
    usage: Option<ChatUsage>,
    system_fingerprint: Option<String>,
}

#[derive(Deserialize)]
struct Choice {
    finish_reason: Option<String>,
    message: ChatMessage,
}

#[derive(Deserialize)]
struct ChatMessage {
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<IgnoredAny>>,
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
    Choice {
        finish_reason,
        message,
    }: Choice,
) -> Result<String, Failure> {
    match finish_reason.as_deref() {
        _ if message.refusal.is_some_and(|refusal| !refusal.is_empty()) => Err(refused()),
        _ if message.tool_calls.is_some_and(|calls| !calls.is_empty()) => Err(used_a_tool()),
        Some("stop") => Ok(message.content.unwrap_or_default()),
        Some("length") => Err(cut_off()),
        Some("content_filter") => Err(refused()),
        other => Err(unfinished(other)),
    }
}
