//! Why a model gave no answer, in the same words whichever provider it was.

use crate::wire::{Failure, FailureCode};
use serde_json::Value;

pub(super) fn unavailable(detail: impl Into<String>) -> Failure {
    FailureCode::JudgeModelUnavailable.because(detail)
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

/// The `error` of a response. Servers agree on little more than that name.
pub(super) struct ApiError(pub Value);

impl ApiError {
    /// The first of `fields` that the body has. Gemini wraps the body in a list, and others the error.
    pub fn in_body(body: &[u8], fields: &[&str]) -> Self {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let body = body.get(0).unwrap_or(&body);
        let error = fields.iter().find_map(|field| body.get(field));
        let error = error.map(|error| error.get(0).unwrap_or(error));
        Self(error.cloned().unwrap_or_default())
    }

    pub fn is(&self, kind: &str) -> bool {
        ["type", "code"]
            .iter()
            .any(|field| self.0.get(field).is_some_and(|value| value == kind))
    }

    pub fn message(&self) -> Option<&str> {
        let message = self.0.get("message").or_else(|| self.0.get("msg"));
        message.unwrap_or(&self.0).as_str()
    }

    pub fn with_status(&self, status: u16) -> Failure {
        let overflowed = self.is("context_length_exceeded") || self.is("exceed_context_size_error");
        let code = match status {
            300..=399 => {
                return FailureCode::ModelError
                    .because(format!("HTTP {status}: redirects are not followed"));
            }
            // The server's own words are left out, because they can hold a part of the key.
            401 => {
                return FailureCode::ModelUnauthorized
                    .because("HTTP 401: the key is missing or wrong");
            }
            403 => FailureCode::ModelUnauthorized,
            404 => FailureCode::JudgeModelUnavailable,
            402 | 429 => FailureCode::ModelRateLimited,
            _ if overflowed || status == 413 => FailureCode::PromptTruncated,
            500.. => FailureCode::ModelServerError,
            _ => FailureCode::ModelError,
        };
        code.because(format!(
            "HTTP {status}{}",
            self.message()
                .map(|it| format!(": {it}"))
                .unwrap_or_default()
        ))
    }
}
