//! OpenAI's Responses API.

use super::{Api, Completed, MAX_OUTPUT_TOKENS, Order, SCHEMA_NAME};
use crate::model::failure::{cut_off, parse, refused, unfinished, used_a_tool};
use crate::model::http::ApiConventions;
use crate::wire::Failure;
use serde::Deserialize;
use serde_json::{Value, json};

pub(in crate::model) const RESPONSES: Api = Api {
    conventions: ApiConventions {
        path: "/responses",
        adds_version: false,
        key_header: None,
        headers: &[],
    },
    has_json_mode: true,
    low_effort: || json!({"reasoning": {"effort": "low"}}),
    write,
    read,
};

fn write(
    Order {
        model, question, ..
    }: &Order<'_>,
    schema: Option<Value>,
) -> Value {
    let format = match schema {
        Some(schema) => {
            json!({"type": "json_schema", "name": SCHEMA_NAME, "strict": true, "schema": schema})
        }
        None => json!({"type": "json_object"}),
    };
    json!({
        "model": model,
        "instructions": question.system,
        "input": [{"role": "user", "content": question.user}],
        "text": {"format": format},
        "max_output_tokens": MAX_OUTPUT_TOKENS,
        "truncation": "disabled",
        "store": false,
    })
}

#[derive(Deserialize)]
struct Response {
    status: Option<String>,
    incomplete_details: Option<Incomplete>,
    output: Vec<OutputItem>,
    usage: Option<ResponsesUsage>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum OutputItem {
    Message {
        content: Vec<OutputPart>,
        phase: Option<String>,
    },
    Reasoning,
    #[serde(other)]
    Tool,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum OutputPart {
    OutputText { text: String },
    Refusal,
}

/// Codex reports usage in the same words.
#[derive(Default, Deserialize)]
pub(in crate::model) struct ResponsesUsage {
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
}

/// Whether a message is a remark on the way to the answer, and no part of it.
pub(in crate::model) fn is_commentary(phase: Option<&str>) -> bool {
    phase == Some("commentary")
}

fn read(body: &[u8]) -> Result<Completed, Failure> {
    let Response {
        status,
        incomplete_details,
        output,
        usage,
    } = parse(body)?;
    match (
        status.as_deref(),
        incomplete_details
            .and_then(|details| details.reason)
            .as_deref(),
    ) {
        (Some("completed"), _) => {}
        (Some("incomplete"), Some("content_filter")) => return Err(refused()),
        (Some("incomplete"), _) => return Err(cut_off()),
        (other, _) => return Err(unfinished(other)),
    }
    let mut text = String::new();
    for item in output {
        match item {
            OutputItem::Message { content, phase } => {
                for part in content {
                    let OutputPart::OutputText { text: more } = part else {
                        return Err(refused());
                    };
                    if !is_commentary(phase.as_deref()) {
                        text.push_str(&more);
                    }
                }
            }
            OutputItem::Reasoning => {}
            OutputItem::Tool => return Err(used_a_tool()),
        }
    }
    let ResponsesUsage {
        input_tokens,
        output_tokens,
    } = usage.unwrap_or_default();
    Ok(Completed {
        text,
        input_tokens,
        output_tokens,
        from_ollama: false,
    })
}
