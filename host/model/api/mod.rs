//! The HTTP APIs: one file each, which writes a request and reads a response.
//!
//! Each constrains the output with the question's schema. None forces a tool call or sets a temperature,
//! because recent hosted models reject both.

mod chat;
mod cut;
pub(super) mod messages;
pub(super) mod responses;

pub(super) use chat::CHAT;
pub(super) use messages::MESSAGES;
pub(super) use responses::RESPONSES;

use super::failure::unavailable;
use super::http::{ApiConventions, Endpoint, HttpResponse};
use crate::wire::{Failure, FailureCode, Provider, Question, ResponseFormat};
use serde_json::{Map, Value};
use std::time::Instant;

/// A model's thinking counts against this, so it is far more than a judgment takes.
const MAX_OUTPUT_TOKENS: u32 = 4096;
/// The name under which OpenAI's APIs take the schema.
const SCHEMA_NAME: &str = "judgment";

/// The fields that hold the question or decide how it is answered, which a provider's entry cannot set.
const OWN_FIELDS: &[&str] = &[
    "input",
    "instructions",
    "messages",
    "model",
    "stream",
    "system",
];

pub(super) struct Api {
    pub conventions: ApiConventions,
    /// Whether it can ask for any JSON object, where a server takes no schema.
    has_json_mode: bool,
    /// The fields that ask for low reasoning effort.
    low_effort: fn() -> Value,
    /// Writes the request, given the schema unless the provider takes none.
    write: fn(&Order<'_>, Option<Value>) -> Value,
    read: fn(&[u8]) -> Result<Completed, Failure>,
}

/// What a provider's entry in the config changes about a request's body.
#[derive(Default)]
pub(super) struct RequestOptions {
    format: ResponseFormat,
    body: Map<String, Value>,
}

impl RequestOptions {
    pub fn of(provider: &Provider, api: &Api) -> Result<Self, Failure> {
        if provider.response_format == ResponseFormat::JsonObject && !api.has_json_mode {
            return Err(unavailable(format!(
                "`{}` has no `json_object` format",
                provider.api
            )));
        }
        if let Some(field) = OWN_FIELDS
            .iter()
            .find(|field| provider.body.contains_key(**field))
        {
            return Err(unavailable(format!(
                "the provider's `body` cannot set `{field}`"
            )));
        }
        Ok(Self {
            format: provider.response_format,
            body: provider.body.clone(),
        })
    }

    /// Text that differs wherever the options can change an answer. It is empty for the defaults.
    pub fn identity(&self) -> String {
        let format = (self.format == ResponseFormat::JsonObject).then(|| " json_object".to_owned());
        let fields = self
            .body
            .iter()
            .map(|(name, value)| format!(" {name}={value}"));
        format.into_iter().chain(fields).collect()
    }
}

/// What a request is written from.
pub(super) struct Order<'a> {
    pub endpoint: &'a Endpoint,
    pub model: &'a str,
    pub question: &'a Question,
    pub options: &'a RequestOptions,
    /// False for a model that is known to refuse the setting.
    pub low_effort: bool,
}

/// What a provider called a complete reply.
#[derive(Default)]
pub(super) struct Completed {
    /// All of the model's text. Where there are several parts, the component refuses their sum.
    pub text: String,
    /// Cached tokens included.
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
    pub from_ollama: bool,
}

impl Api {
    /// Nothing says in advance whether a model has a reasoning effort, and many that have none refuse the
    /// request. It is then sent without, and `refuses_effort` is told.
    pub fn ask(
        &self,
        order: Order<'_>,
        deadline: Instant,
        refuses_effort: impl FnOnce(),
    ) -> Result<Completed, Failure> {
        let Order {
            endpoint,
            model,
            question,
            options,
            ..
        } = order;
        let constrained = options.format == ResponseFormat::JsonSchema;
        let plain = (self.write)(&order, constrained.then_some(schema(question)?));
        let post = |low_effort: bool| {
            let mut request = plain.clone();
            if low_effort {
                merge(&mut request, (self.low_effort)());
            }
            merge(&mut request, options.body.clone().into());
            endpoint.post(&self.conventions, &request, deadline)
        };
        let received = post(order.low_effort)?;
        let body = if order.low_effort && blames_effort(&received) {
            post(false)?.success().inspect(|_| refuses_effort())?
        } else {
            received.success()?
        };
        let answer = (self.read)(&body)?;
        cut::check(question, &answer, || {
            cut::ollama_context(endpoint, model, deadline)
        })?;
        Ok(answer)
    }
}

/// Servers name the field that they refuse, each in its own way. Ollama calls it thinking.
fn blames_effort(received: &HttpResponse) -> bool {
    matches!(received.status, 400 | 422) && {
        let said = String::from_utf8_lossy(&received.body).to_lowercase();
        ["effort", "reasoning", "think"]
            .iter()
            .any(|word| said.contains(word))
    }
}

/// A JSON merge patch (RFC 7396): objects are merged, and `null` takes a field out.
fn merge(target: &mut Value, patch: Value) {
    let Value::Object(fields) = patch else {
        *target = patch;
        return;
    };
    let mut merged = target.as_object().cloned().unwrap_or_default();
    for (name, value) in fields {
        if value.is_null() {
            merged.remove(&name);
        } else {
            merge(merged.entry(name).or_insert(Value::Null), value);
        }
    }
    *target = merged.into();
}

pub(super) fn schema(question: &Question) -> Result<Value, Failure> {
    serde_json::from_str(&question.schema)
        .map_err(|_| FailureCode::ModelError.because("the question's schema is not JSON"))
}
