//! The APIs that Sayso speaks, and the providers that it knows by name.

use super::api::{self, Api};
use super::environment::var;
use super::failure::unavailable;
use super::http::{ApiKey, Endpoint};
use super::program::{self, Program};
use crate::wire::{Failure, FailureCode};

#[derive(Clone, Copy)]
pub(super) enum Protocol {
    Http(&'static Api),
    Program(&'static Program),
}

/// Every value of `api`.
const PROTOCOLS: &[(&str, Protocol)] = &[
    ("anthropic-messages", Protocol::Http(&api::MESSAGES)),
    ("openai-responses", Protocol::Http(&api::RESPONSES)),
    ("openai-chat", Protocol::Http(&api::CHAT)),
    // The name that pi gives it.
    ("openai-completions", Protocol::Http(&api::CHAT)),
    ("claude-cli", Protocol::Program(&program::CLAUDE)),
    ("codex-cli", Protocol::Program(&program::CODEX)),
];

/// A provider that needs no entry in the config.
pub(super) struct BuiltIn {
    pub name: &'static str,
    pub api: &'static str,
    pub base_url: &'static str,
    pub key_var: Option<&'static str>,
    /// The variable with which the vendor's own tools are pointed at a gateway.
    pub gateway_var: Option<&'static str>,
}

pub(super) const ANTHROPIC: BuiltIn = BuiltIn {
    name: "anthropic",
    api: "anthropic-messages",
    base_url: "https://api.anthropic.com",
    key_var: Some("ANTHROPIC_API_KEY"),
    gateway_var: Some("ANTHROPIC_BASE_URL"),
};
pub(super) const OPENAI: BuiltIn = BuiltIn {
    name: "openai",
    api: "openai-responses",
    base_url: "https://api.openai.com/v1",
    key_var: Some("OPENAI_API_KEY"),
    gateway_var: Some("OPENAI_BASE_URL"),
};
const OLLAMA: BuiltIn = BuiltIn {
    name: "ollama",
    api: "openai-chat",
    base_url: "http://127.0.0.1:11434/v1",
    key_var: None,
    gateway_var: None,
};
pub(super) const BUILT_IN: &[BuiltIn] = &[ANTHROPIC, OPENAI, OLLAMA];

impl BuiltIn {
    /// Whether `url` is on this provider's own server.
    pub fn is_at(&self, url: &str) -> bool {
        let origin = |url| Endpoint::new(url, None).map(|endpoint| endpoint.origin());
        origin(url) == origin(self.base_url)
    }

    /// The key for the provider's own server, unless the environment says that it is for another.
    pub fn key(&self) -> Result<Option<ApiKey>, Failure> {
        if let Some(name) = self
            .gateway_var
            .filter(|name| var(name).is_some_and(|url| !self.is_at(&url)))
        {
            return Err(unavailable(format!(
                "{name} names another server, whose key this may be; to say where the key goes, give \
                 `providers.{}` a `baseUrl` and an `apiKeyEnv`",
                self.name
            )));
        }
        self.key_var.map(key_in).transpose()
    }
}

/// The secret in the variable that the config's `setting` names.
pub(super) fn secret_in(name: &str, setting: &str) -> Result<String, Failure> {
    // The name is not repeated unless it looks like one, since people put the key itself there.
    let shown = if name.bytes().any(|b| b.is_ascii_lowercase()) {
        format!("that `{setting}` names")
    } else {
        name.into()
    };
    var(name).ok_or_else(|| unavailable(format!("the key's variable {shown} is not set")))
}

pub(super) fn key_in(name: &str) -> Result<ApiKey, Failure> {
    secret_in(name, "apiKeyEnv").map(ApiKey::Api)
}

pub(super) fn protocol(api: &str) -> Result<Protocol, Failure> {
    PROTOCOLS
        .iter()
        .find(|(name, _)| *name == api)
        .map(|(_, protocol)| *protocol)
        .ok_or_else(|| {
            let known: Vec<_> = PROTOCOLS.iter().map(|(name, _)| *name).collect();
            FailureCode::UnsupportedApi
                .because(format!("the API `{api}` is none of {}", known.join(", ")))
        })
}
