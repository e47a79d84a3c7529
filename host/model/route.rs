//! A model that has been found, and putting one question to it.

use super::api::{Api, Completed, Order, RequestOptions};
use super::http::Endpoint;
use super::program::{self, Launcher};
use crate::files::{Durability, is_younger};
use crate::store::Store;
use crate::wire::{Failure, FailureCode, Question, Reply, excerpt, sha256};
use std::time::{Duration, Instant};

/// The longest reply text that is passed on, and so recorded. A judgment takes a few hundred bytes.
const MAX_REPLY_BYTES: usize = 16 * 1024;
/// The most characters of a failure's particulars.
const MAX_DETAIL: usize = 300;
/// A shorter key is a local server's placeholder, and replacing it would only garble the text.
const SHORTEST_SECRET: usize = 8;
/// How long it is remembered that a model takes no reasoning effort.
const EFFORT_MEMORY: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// A model that has been resolved.
pub struct Route {
    provider: String,
    /// Empty while the session has not named its model.
    id: String,
    way: Way,
    store: Store,
}

pub(super) enum Way {
    Http(&'static Api, Endpoint, RequestOptions),
    Program(Launcher),
}

impl Route {
    pub(super) fn new(provider: &str, id: &str, way: Way, store: &Store) -> Self {
        Self {
            provider: provider.into(),
            id: id.into(),
            way,
            store: store.clone(),
        }
    }

    /// `provider/id`
    pub fn name(&self) -> String {
        format!("{}/{}", self.provider, self.id)
    }

    /// A digest that two routes share only if they lead to the same model in the same way.
    pub(super) fn identity(&self) -> String {
        let place = match &self.way {
            Way::Http(api, endpoint, options) => {
                endpoint.url(&api.conventions) + &options.identity()
            }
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
            Way::Http(api, endpoint, options) => {
                let note = self.store.path("no-effort").join(self.identity());
                let order = Order {
                    endpoint,
                    model: &self.id,
                    question,
                    options,
                    low_effort: !is_younger(&note, EFFORT_MEMORY),
                };
                api.ask(order, deadline, || {
                    let _ = self.store.write(&note, &[], Durability::Unsynced);
                })?
            }
            Way::Program(launcher) => launcher.ask(&self.id, question, &self.store, deadline)?,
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
            Way::Http(_, endpoint, _) => endpoint.secrets().map(String::from).collect(),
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
            Way::Http(_, endpoint, _) => write!(f, " at {}", endpoint.origin()),
            Way::Program(launcher) => write!(f, " through the `{}` program", launcher.name()),
        }
    }
}
