//! The types of `wit/model-resolution.wit`, which documents each field.

use super::mirror::{wit_enum, wit_record};

wit_record! {
    /// What the model is asked.
    Question { system: String, user: String, schema: String, }
}

wit_record! {
    /// A reply that the provider called complete.
    Reply {
        text: String,
        model: String,
        input_tokens: Option<u32> = "input-tokens",
        output_tokens: Option<u32> = "output-tokens",
        reused: bool,
    }
}

wit_enum! {
    /// Why there is no reply.
    FailureCode {
        NoModel = "no-model",
        JudgeModelUnavailable = "judge-model-unavailable",
        UnsupportedApi = "unsupported-api",
        InsecureEndpoint = "insecure-endpoint",
        ModelUnreachable = "model-unreachable",
        ModelUnauthorized = "model-unauthorized",
        ModelRateLimited = "model-rate-limited",
        ModelServerError = "model-server-error",
        ModelError = "model-error",
        Timeout = "timeout",
        ProviderSuspended = "provider-suspended",
        PromptTruncated = "prompt-truncated",
        ReplyTruncated = "reply-truncated",
        ReplyTooLarge = "reply-too-large",
        ModelRefused = "model-refused",
        NotRecorded = "not-recorded",
    }
}

wit_record! {
    /// A question that got no reply.
    Failure { code: FailureCode, detail: String, }
}

impl FailureCode {
    /// This failure, with its particulars.
    pub fn because(self, detail: impl Into<String>) -> Failure {
        Failure {
            code: self,
            detail: detail.into(),
        }
    }
}

impl Question {
    /// A SHA-256 that two questions share only if they are the same.
    pub fn digest(&self) -> String {
        let parts =
            [&self.system, &self.user, &self.schema].map(|part| super::sha256(part.as_bytes()));
        super::sha256(parts.concat().as_bytes())
    }
}
