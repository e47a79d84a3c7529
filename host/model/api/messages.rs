//! Anthropic's Messages API.

use super::{Api, Completed, MAX_OUTPUT_TOKENS, Order};
use crate::model::failure::{cut_off, parse, refused, unfinished, used_a_tool};
use crate::model::http::ApiConventions;
use crate::wire::Failure;
use serde::Deserialize;
use serde_json::{Value, json};

pub(in crate::model) const MESSAGES: Api = Api {
    conventions: ApiConventions {
        path: "/messages",
        adds_version: true,
        key_header: Some("x-api-key"),
        headers: &[("anthropic-version", "2023-06-01")],
    },
    has_json_mode: false,
    low_effort: || json!({"output_config": {"effort": "low"}}),
    write,
    read,
};

fn write(
    Order {
        model, question, ..
    }: &Order<'_>,
    schema: Option<Value>,
) -> Value {
    json!({
        "model": model,
        "system": question.system,
        "messages": [{"role": "user", "content": question.user}],
        "output_config": schema.as_ref().map(output_config),
        "max_tokens": MAX_OUTPUT_TOKENS,
    })
}

pub(in crate::model) fn output_config(schema: &Value) -> Value {
    json!({"format": {"type": "json_schema", "schema": schema}})
}

#[derive(Deserialize)]
struct Message {
    content: Vec<ContentBlock>,
    #[serde(flatten)]
    ending: MessageEnding,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ContentBlock {
    Text {
        text: String,
    },
    Thinking,
    RedactedThinking,
    #[serde(other)]
    Tool,
}

/// How a message ended, which Claude Code reports in the same words.
#[derive(Deserialize)]
pub(in crate::model) struct MessageEnding {
    pub stop_reason: Option<String>,
    usage: Option<MessagesUsage>,
}

#[derive(Default, Deserialize)]
struct MessagesUsage {
    input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    output_tokens: Option<u32>,
}

impl MessageEnding {
    /// The answer, if `text` is all that the model meant to say.
    pub fn of(self, text: Result<String, Failure>) -> Result<Completed, Failure> {
        let usage = self.usage.unwrap_or_default();
        let read = [
            usage.input_tokens,
            usage.cache_creation_input_tokens,
            usage.cache_read_input_tokens,
        ];
        let input_tokens = read.into_iter().flatten().reduce(u32::saturating_add);
        match self.stop_reason.as_deref() {
            Some("end_turn") => Ok(Completed {
                text: text?,
                input_tokens,
                output_tokens: usage.output_tokens,
                from_ollama: false,
            }),
            Some("max_tokens" | "model_context_window_exceeded") => Err(cut_off()),
            Some("refusal") => Err(refused()),
            Some("tool_use") => Err(used_a_tool()),
            other => Err(unfinished(other)),
        }
    }
}

fn read(body: &[u8]) -> Result<Completed, Failure> {
    let Message { content, ending } = parse(body)?;
    let parts = content.into_iter().map(|block| match block {
        ContentBlock::Text { text } => Ok(text),
        ContentBlock::Thinking | ContentBlock::RedactedThinking => Ok(String::new()),
        ContentBlock::Tool => Err(used_a_tool()),
    });
    ending.of(parts.collect())
}
