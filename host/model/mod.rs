//! Finds the judge model and asks it. Keys and addresses go no further than this module.
//!
//! `route` says where a question goes, and its `PROTOCOLS` table is the place to add a provider.

mod addresses;
mod answers;
mod api;
mod breaker;
mod cut;
mod http;
mod limits;
mod notice;
mod program;
mod route;
mod score;
mod session;

pub use notice::{describe, notice};
pub use route::Route;
pub use score::Score;

use crate::store::Store;
use crate::wire::{Config, Failure, FailureCode, ModelName, Provider, Reply};
use crate::{Inquiry, Model, Options, SessionModel, UserConfig};
use breaker::Breaker;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The variable that is set for an agent's program while it serves as the judge.
const INSIDE_JUDGE: &str = "SAYSO_JUDGE";

/// Whether this process descends from a judge. Anyone can claim so, so it may only ever tighten.
pub fn is_inside_judge() -> bool {
    var(INSIDE_JUDGE).is_some()
}

/// An environment variable that is set to something.
fn var(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// The model that the config names, or else the session's.
pub struct Resolver {
    /// An invalid config may have named a model, so it is not the same as one that names none.
    valid: bool,
    configured: Option<ModelName>,
    providers: BTreeMap<String, Provider>,
    session: Option<SessionModel>,
    home: PathBuf,
    workspace: Vec<PathBuf>,
    store: Store,
}

impl Resolver {
    /// Does no work until a question is asked.
    pub fn new(config: &UserConfig, options: &Options) -> Self {
        Self {
            valid: !matches!(config.consent, Config::Invalid(_)),
            configured: config.file.model.clone(),
            providers: config.file.providers.clone(),
            session: options.session_model.clone(),
            home: options.dirs.home.clone(),
            workspace: options.workspace.roots.clone(),
            store: options.store(),
        }
    }

    /// Where a question would go now. It uses no network.
    pub fn resolve(&self) -> Result<Route, Failure> {
        if is_inside_judge() {
            return Err(route::unavailable(format!(
                "{INSIDE_JUDGE} is set, and a judge has no judge"
            )));
        }
        match (&self.configured, &self.session) {
            _ if !self.valid => Err(route::unavailable("the config is not valid")),
            (Some(model), _) => self.named(model),
            (None, Some(session)) => self.follow(session),
            (None, None) => Err(FailureCode::NoModel.because("the config names no `model`")),
        }
    }
}

impl Model for Resolver {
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
