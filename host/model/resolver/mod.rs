//! Turns a model's name into the way to reach it.
//!
//! A named provider's address comes from the user's config or from the built-in table, never from the
//! environment, which a project's settings can fill for an agent's hooks.

mod session;

use super::answers;
use super::api::RequestOptions;
use super::breaker::Breaker;
use super::environment::{INSIDE_JUDGE, is_inside_judge};
use super::failure::unavailable;
use super::http::Endpoint;
use super::program::{Launcher, Program};
use super::providers::{BUILT_IN, BuiltIn, Protocol, key_in, protocol, secret_in};
use super::route::{Route, Way};
use crate::services::{Inquiry, Model, SessionModel};
use crate::store::Store;
use crate::wire::{ConfigFile, Failure, FailureCode, HeaderSource, ModelName, Provider, Reply};
use std::path::PathBuf;

/// The model that the config names, or else the session's. It does no work until a question is asked.
pub struct ModelResolver {
    /// `None` if it is invalid. It may have named a model, so that is not the same as naming none.
    pub(crate) config: Option<ConfigFile>,
    pub(crate) session: Option<SessionModel>,
    pub(crate) home: PathBuf,
    pub(crate) workspace: Vec<PathBuf>,
    pub(crate) store: Store,
}

impl ModelResolver {
    /// Where a question would go now. It uses no network.
    pub fn resolve(&self) -> Result<Route, Failure> {
        if is_inside_judge() {
            return Err(unavailable(format!(
                "{INSIDE_JUDGE} is set, and a judge has no judge"
            )));
        }
        let config = self.config.as_ref();
        let config = config.ok_or_else(|| unavailable("the config is not valid"))?;
        match (&config.model, &self.session) {
            _ if config.no_judge => {
                Err(FailureCode::NoModel.because("the config says `model: none`"))
            }
            (Some(model), _) => self.named(model),
            (None, Some(session)) => self.follow(session),
            (None, None) => Err(FailureCode::NoModel.because("the config names no `model`")),
        }
    }

    /// The route to a model at a provider that the config declares or that is built in.
    pub fn named(&self, ModelName { provider, id }: &ModelName) -> Result<Route, Failure> {
        let built_in = BUILT_IN.iter().find(|built_in| built_in.name == provider);
        let way = match (self.entry(provider), built_in, protocol(provider)) {
            (Some(declared), ..) => self.declared(declared, built_in)?,
            (None, Some(built_in), _) => {
                self.declared(&Provider::plain(built_in.api), Some(built_in))?
            }
            (None, None, Ok(Protocol::Program(program))) => self.launch(program)?,
            (None, None, _) => {
                return Err(unavailable(format!(
                    "`{provider}` is neither built in nor under `providers`"
                )));
            }
        };
        Ok(self.route(provider, id, way))
    }

    fn entry(&self, provider: &str) -> Option<&Provider> {
        self.config.as_ref()?.providers.get(provider)
    }

    fn declared(&self, provider: &Provider, built_in: Option<&BuiltIn>) -> Result<Way, Failure> {
        let api = match protocol(&provider.api)? {
            Protocol::Http(api) => api,
            Protocol::Program(_) if *provider != Provider::plain(&provider.api) => {
                return Err(unavailable(format!(
                    "`{}` takes no `baseUrl`, `apiKeyEnv` or other setting",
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
        let mut endpoint = Endpoint::new(url, key)?;
        for (name, source) in &provider.headers {
            match source {
                HeaderSource::Text(value) => endpoint.add_header(name, value)?,
                HeaderSource::Variable { env } => {
                    endpoint.add_secret_header(name, secret_in(env, "env")?)?;
                }
            }
        }
        Ok(Way::Http(api, endpoint, RequestOptions::of(provider, api)?))
    }

    fn launch(&self, program: &'static Program) -> Result<Way, Failure> {
        Launcher::find(program, &self.home, &self.workspace).map(Way::Program)
    }

    fn route(&self, provider: &str, id: &str, way: Way) -> Route {
        Route::new(provider, id, way, &self.store)
    }
}

impl Model for ModelResolver {
    fn ask(&self, inquiry: &Inquiry<'_>) -> Result<Reply, Failure> {
        let route = self.resolve()?;
        if let Some(reply) = answers::find(&self.store, &route, inquiry) {
            return Ok(reply);
        }
        Breaker::new(&self.store, &route, inquiry.digests)
            .guard(|| route.ask(inquiry.question, inquiry.deadline))
    }

    fn remember(&self, inquiry: &Inquiry<'_>, reply: &Reply) {
        if let Ok(route) = self.resolve() {
            answers::keep(&self.store, &route, inquiry, reply);
        }
    }
}
