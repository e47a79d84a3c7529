//! The HTTP APIs: one file each, which writes a request and reads a response.
//!
//! Each constrains the output with the question's schema. None forces a tool call or sets a temperature,
//! because recent hosted models reject both.

mod chat;
pub(super) mod messages;
pub(super) mod responses;

pub(super) use chat::CHAT;
pub(super) use messages::MESSAGES;
pub(super) use responses::RESPONSES;

use super::cut;
use super::http::{ApiError, Endpoint};
use crate::wire::{Failure, FailureCode, Question};
use serde_json::Value;
use std::time::Instant;

/// A model's thinking counts against this, so it is far more than a judgment takes.
const MAX_OUTPUT_TOKENS: u32 = 4096;
/// The name under which OpenAI's APIs take the schema.
const SCHEMA_NAME: &str = "judgment";

pub(super) struct Api {
    /// What follows the base URL.
    pub path: &'static str,
    /// Whether a base URL is by custom written without its `/v1`.
    pub adds_version: bool,
    /// The header for a key, if it is not `Authorization`.
    pub key_header: Option<&'static str>,
    pub headers: &'static [(&'static str, &'static str)],
    write: fn(&Order<'_>) -> Value,
    read: fn(&[u8]) -> Result<Completed, Failure>,
}

/// What a request is written from.
struct Order<'a> {
    host: &'a str,
    model: &'a str,
    question: &'a Question,
    schema: Value,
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
    pub fn ask(
        &self,
        to: &Endpoint,
        model: &str,
        question: &Question,
        deadline: Instant,
    ) -> Result<Completed, Failure> {
        let order = Order {
            host: to.host(),
            model,
            question,
            schema: schema(question)?,
        };
        let body = to.post(self, &(self.write)(&order), deadline)?;
        // Gateways report a failure that comes after the headers with status 200.
        let complaint = ApiError::in_body(&body);
        if !complaint.0.is_null() {
            return Err(FailureCode::ModelError.because(
                complaint
                    .message()
                    .unwrap_or("the server reported an error"),
            ));
        }
        let answer = (self.read)(&body)?;
        cut::check(question, &answer, || {
            cut::ollama_context(to, model, deadline)
        })?;
        Ok(answer)
    }
}

pub(super) fn schema(question: &Question) -> Result<Value, Failure> {
    serde_json::from_str(&question.schema)
        .map_err(|_| FailureCode::ModelError.because("the question's schema is not JSON"))
}

pub(super) fn parse<'a, T: serde::Deserialize<'a>>(body: &'a [u8]) -> Result<T, Failure> {
    serde_json::from_slice(body).map_err(|error| {
        FailureCode::ModelError.because(format!(
            "the response is not what its API describes: {error}"
        ))
    })
}

pub(super) fn cut_off() -> Failure {
    FailureCode::ReplyTruncated.because("the model ran out of tokens before it had finished")
}

pub(super) fn refused() -> Failure {
    FailureCode::ModelRefused.because("the model declined to answer")
}

pub(super) fn used_a_tool() -> Failure {
    FailureCode::ModelError.because("the model called a tool, though it was offered none")
}

pub(super) fn unfinished(state: Option<&str>) -> Failure {
    FailureCode::ModelError.because(format!(
        "the reply's state is {}",
        state.unwrap_or("not given")
    ))
}
