//! OpenAI's Responses API.

use super::{
    Api, Completed, MAX_OUTPUT_TOKENS, Order, SCHEMA_NAME, cut_off, parse, refused, unfinished,
    used_a_tool,
};
use crate::wire::Failure;
use serde::Deserialize;
use serde_json::{Value, json};

pub(in crate::model) const RESPONSES: Api = Api {
    path: "/responses",
    adds_version: false,
    key_header: None,
    headers: &[],
    write,
    read,
};

fn write(
    Order {
        model,
        question,
        schema,
        ..
    }: &Order<'_>,
) -> Value {
    json!({
        "model": model,
        "instructions": question.system,
        "input": [{"role": "user", "content": question.user}],
        "text": {"format": {"type": "json_schema", "name": SCHEMA_NAME, "strict": true, "schema": schema}},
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
    usage: Option<Usage>,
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
pub(in crate::model) struct Usage {
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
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
            OutputItem::Message { content } => {
                for part in content {
                    let OutputPart::OutputText { text: more } = part else {
                        return Err(refused());
                    };
                    text.push_str(&more);
                }
            }
            OutputItem::Reasoning => {}
            OutputItem::Tool => return Err(used_a_tool()),
        }
    }
    let Usage {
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
