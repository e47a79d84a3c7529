//! Turns a model's name into the way to reach it.
//!
//! A named provider's address comes from the user's config or from the table here, never from the
//! environment, which a project's settings can fill for an agent's hooks.

use super::api::{self, Api, Completed};
use super::http::{ApiKey, Endpoint};
use super::program::{self, Launcher, Program};
use super::{Resolver, var};
use crate::wire::{Failure, FailureCode, ModelName, Provider, Question, Reply, excerpt, sha256};
use std::time::Instant;

/// The longest reply text that is passed on, and so recorded. A judgment takes a few hundred bytes.
const MAX_REPLY_BYTES: usize = 16 * 1024;
/// The most characters of a failure's particulars.
const MAX_DETAIL: usize = 300;
/// A shorter key is a local server's placeholder, and replacing it would only garble the text.
const SHORTEST_SECRET: usize = 8;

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
    api: &'static str,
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

/// A model that has been resolved.
pub struct Route {
    provider: String,
    /// Empty while the session has not named its model.
    id: String,
    way: Way,
}

pub(super) enum Way {
    Http(&'static Api, Endpoint),
    Program(Launcher),
}

pub(super) fn unavailable(detail: impl Into<String>) -> Failure {
    FailureCode::JudgeModelUnavailable.because(detail)
}

fn key_in(name: &str) -> Result<ApiKey, Failure> {
    // The name is not repeated unless it looks like one, since people put the key itself there.
    let shown = if name.bytes().any(|b| b.is_ascii_lowercase()) {
        "that `apiKeyEnv` names"
    } else {
        name
    };
    var(name)
        .map(ApiKey::Api)
        .ok_or_else(|| unavailable(format!("the key's variable {shown} is not set")))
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

impl Resolver {
    /// The route to a model at a provider that the config declares or that is built in.
    pub fn named(&self, ModelName { provider, id }: &ModelName) -> Result<Route, Failure> {
        let built_in = BUILT_IN.iter().find(|built_in| built_in.name == provider);
        let way = match (self.providers.get(provider), built_in, protocol(provider)) {
            (Some(declared), ..) => self.declared(declared, built_in)?,
            (None, Some(built_in), _) => {
                let plain = Provider {
                    api: built_in.api.into(),
                    base_url: None,
                    api_key_env: None,
                };
                self.declared(&plain, Some(built_in))?
            }
            (None, None, Ok(Protocol::Program(program))) => self.launch(program)?,
            (None, None, _) => {
                return Err(unavailable(format!(
                    "`{provider}` is neither built in nor under `providers`"
                )));
            }
        };
        Ok(Route::new(provider, id, way))
    }

    fn declared(&self, provider: &Provider, built_in: Option<&BuiltIn>) -> Result<Way, Failure> {
        let api = match protocol(&provider.api)? {
            Protocol::Http(api) => api,
            Protocol::Program(_)
                if provider.base_url.is_some() || provider.api_key_env.is_some() =>
            {
                return Err(unavailable(format!(
                    "`{}` takes no `baseUrl` or `apiKeyEnv`",
                    provider.api
                )));
            }
            Protocol::Program(program) => return self.launch(program),
        };
        let url = provider
            .base_url
            .as_deref()
            .or(built_in.map(|built_in| built_in.base_url));
        let url = url.ok_or_else(|| unavailable("the provider has no `baseUrl`"))?;
        let key = match (&provider.api_key_env, built_in) {
            (Some(name), _) => Some(key_in(name)?),
            (None, Some(built_in)) if built_in.is_at(url) => built_in.key()?,
            (None, _) => None,
        };
        Ok(Way::Http(api, Endpoint::new(url, key)?))
    }

    pub(super) fn launch(&self, program: &'static Program) -> Result<Way, Failure> {
        Launcher::find(program, &self.home, &self.workspace, &self.store).map(Way::Program)
    }
}

impl Route {
    pub(super) fn new(provider: &str, id: &str, way: Way) -> Self {
        Self {
            provider: provider.into(),
            id: id.into(),
            way,
        }
    }

    /// `provider/id`
    pub fn name(&self) -> String {
        format!("{}/{}", self.provider, self.id)
    }

    /// A digest that two routes share only if they lead to the same model in the same way.
    pub(super) fn identity(&self) -> String {
        let place = match &self.way {
            Way::Http(api, endpoint) => endpoint.url(api),
            Way::Program(launcher) => launcher.name().into(),
        };
        sha256(format!("{place}\n{}", self.id).as_bytes())
    }

    /// Puts one question, with no reuse and no regard for earlier timeouts.
    pub fn ask(&self, question: &Question, deadline: Instant) -> Result<Reply, Failure> {
        let Completed {
            text,
            input_tokens,
            output_tokens,
            ..
        } = self.answer(question, deadline).map_err(|failure| {
            failure
                .code
                .because(excerpt(&self.without_keys(failure.detail), MAX_DETAIL))
        })?;
        Ok(Reply {
            text: self.without_keys(text),
            model: self.name(),
            input_tokens,
            output_tokens,
            reused: false,
        })
    }

    fn answer(&self, question: &Question, deadline: Instant) -> Result<Completed, Failure> {
        if self.id.is_empty() {
            return Err(
                FailureCode::NoModel.because("the session has not named its model; set `model`")
            );
        }
        let answer = match &self.way {
            Way::Http(api, endpoint) => api.ask(endpoint, &self.id, question, deadline)?,
            Way::Program(launcher) => launcher.ask(&self.id, question, deadline)?,
        };
        if answer.text.len() > MAX_REPLY_BYTES {
            let detail = format!("the reply is over {} KiB", MAX_REPLY_BYTES / 1024);
            return Err(FailureCode::ReplyTooLarge.because(detail));
        }
        Ok(answer)
    }

    /// Servers repeat what they were sent, and a key need not look like one to the redactor.
    fn without_keys(&self, text: String) -> String {
        let keys = match &self.way {
            Way::Http(_, endpoint) => endpoint.key().map(String::from).into_iter().collect(),
            Way::Program(_) => program::inherited_keys(),
        };
        keys.iter()
            .filter(|key| key.len() >= SHORTEST_SECRET)
            .fold(text, |text, key| text.replace(key, "REDACTED"))
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&if self.id.is_empty() {
            "the session's model".into()
        } else {
            self.name()
        })?;
        match &self.way {
            Way::Http(_, endpoint) => write!(f, " at {}", endpoint.origin()),
            Way::Program(launcher) => write!(f, " through the `{}` program", launcher.name()),
        }
    }
}
