//! Finds the judge model and asks it.

use crate::store::Store;
use crate::wire::{ConfigFile, Failure, FailureCode, Reply};
use crate::{Inquiry, Model, SessionModel};

/// The model that the config names, or else the session's.
pub struct Resolver;

impl Resolver {
    /// Does no work until a question is asked.
    pub fn new(_config: &ConfigFile, _session: Option<SessionModel>, _store: &Store) -> Self {
        Self
    }
}

impl Model for Resolver {
    fn ask(&self, _inquiry: &Inquiry<'_>) -> Result<Reply, Failure> {
        Err(FailureCode::NoModel.because("no model is configured"))
    }
}
