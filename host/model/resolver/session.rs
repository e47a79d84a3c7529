//! Follows the session's model: to the endpoint that the agent itself sends its key to or, where that
//! takes more than one key, through the agent's own program.

use super::ModelResolver;
use crate::model::api::{self, Api, RequestOptions};
use crate::model::environment::{SESSION_KEY, var};
use crate::model::failure::unavailable;
use crate::model::http::{ApiKey, Endpoint};
use crate::model::program::{self, claude, codex};
use crate::model::providers::{ANTHROPIC, BUILT_IN, BuiltIn, OPENAI, Protocol, protocol};
use crate::model::route::{Route, Way};
use crate::services::SessionModel;
use crate::wire::{Failure, FailureCode, ModelName};

impl ModelResolver {
    pub(super) fn follow(&self, session: &SessionModel) -> Result<Route, Failure> {
        match (session.agent.as_str(), &session.provider) {
            ("claude-code", _) => self.follow_claude(&session.id),
            ("codex", _) => self.follow_codex(session),
            (_, Some(provider)) => self.follow_reported(provider, session),
            (agent, None) => Err(FailureCode::NoModel.because(format!(
                "{agent} does not say how to reach its model; set `model` in the config"
            ))),
        }
    }

    fn follow_claude(&self, id: &str) -> Result<Route, Failure> {
        let Some(key) = claude::direct_key(&self.home) else {
            return Ok(self.route("claude-cli", id, self.launch(&program::CLAUDE)?));
        };
        // `[1m]` asks Claude Code for a larger context, and is no part of the API's name for the model.
        let id = id.split('[').next().unwrap_or(id);
        let endpoint = Endpoint::new(&session_url(&ANTHROPIC), Some(key))?;
        Ok(self.route(ANTHROPIC.name, id, as_node_would(&api::MESSAGES, endpoint)))
    }

    fn follow_codex(
        &self,
        SessionModel { id, transcript, .. }: &SessionModel,
    ) -> Result<Route, Failure> {
        let settings = codex::CodexSettings::read(&self.home)?;
        let provider = settings.provider().unwrap_or(OPENAI.name);
        // After `--oss` or a profile, the usual provider would be shown a session that is none of its business.
        if transcript
            .as_deref()
            .and_then(codex::provider_of)
            .is_some_and(|actual| actual != provider)
        {
            return Err(FailureCode::NoModel.because(
                "the session does not use the provider in Codex's config.toml; set `model` in the config",
            ));
        }
        let direct = if provider == OPENAI.name {
            let url = settings
                .openai_url()
                .map_or_else(|| session_url(&OPENAI), String::from);
            // A login outranks OPENAI_API_KEY, which is then some other tool's to spend.
            let shared = OPENAI
                .key_var
                .and_then(var)
                .filter(|_| !codex::is_logged_in(&self.home));
            var("CODEX_API_KEY").or(shared).map(|key| (url, key))
        } else {
            settings
                .plain_endpoint(provider)
                .and_then(|(url, key_var)| Some((url.into(), var(key_var)?)))
        };
        let Some((url, key)) = direct else {
            return Ok(self.route("codex-cli", id, self.launch(&program::CODEX)?));
        };
        Ok(self.route(
            provider,
            id,
            Way::Http(
                &api::RESPONSES,
                Endpoint::new(&url, Some(ApiKey::Api(key)))?,
                RequestOptions::default(),
            ),
        ))
    }

    /// For an agent whose shim reports the provider, and perhaps its API and address.
    fn follow_reported(&self, provider: &str, session: &SessionModel) -> Result<Route, Failure> {
        let Some(url) = &session.base_url else {
            // The agent may have put another server behind a built-in name.
            if self.entry(provider).is_none() {
                return Err(FailureCode::NoModel.because(format!(
                    "the session does not say where `{provider}` is; set `model` in the config"
                )));
            }
            return self.named(&ModelName {
                provider: provider.into(),
                id: session.id.clone(),
            });
        };
        let Some(Protocol::Http(api)) = session.api.as_deref().map(protocol).transpose()? else {
            return Err(
                FailureCode::UnsupportedApi.because("the session does not name an HTTP API")
            );
        };
        let key = match (
            var(SESSION_KEY),
            BUILT_IN.iter().find(|built_in| built_in.is_at(url)),
        ) {
            (Some(key), _) => Some(ApiKey::Api(key)),
            (None, Some(built_in)) => built_in.key()?,
            (None, None) => None,
        };
        let endpoint = Endpoint::new(url, key)?;
        if endpoint.secrets().next().is_none() && !endpoint.is_loopback() {
            return Err(unavailable(
                "the session's key does not reach Sayso; set `model` in the config",
            ));
        }
        Ok(self.route(provider, &session.id, as_node_would(api, endpoint)))
    }
}

/// For an agent that runs on Node or Bun, and so trusts the certificates that their variable names too.
fn as_node_would(api: &'static Api, mut endpoint: Endpoint) -> Way {
    endpoint.extra_roots = var("NODE_EXTRA_CA_CERTS").map(Into::into);
    Way::Http(api, endpoint, RequestOptions::default())
}

/// Where the agent that started this hook sends the provider's key.
fn session_url(provider: &BuiltIn) -> String {
    provider
        .gateway_var
        .and_then(var)
        .unwrap_or_else(|| provider.base_url.into())
}
