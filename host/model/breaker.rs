//! Stops asking a model that keeps timing out, for a minute at a time.
//!
//! It can only turn a slow `defer` into a quick one, so its file is neither locked nor synced.

use super::route::Route;
use crate::files::{Durability, is_younger};
use crate::store::Store;
use crate::wire::{Digests, Failure, FailureCode, Reply};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

const VERSION: u32 = 1;
/// A local model that is still loading can miss a deadline or two.
const PATIENCE: u32 = 3;
const PAUSE: Duration = Duration::from_secs(60);

/// The file's time of modification is that of the last attempt.
#[derive(Serialize, Deserialize)]
struct Streak {
    version: u32,
    /// An edit of the config, such as a longer `timeoutMs`, starts the count again.
    config: Option<String>,
    timeouts: u32,
}

pub(super) struct Breaker<'a> {
    store: &'a Store,
    path: PathBuf,
    config: &'a Option<String>,
}

impl<'a> Breaker<'a> {
    pub fn new(store: &'a Store, route: &Route, digests: &'a Digests) -> Self {
        Self {
            store,
            path: store.path("timeouts").join(route.identity()),
            config: &digests.config,
        }
    }

    /// Calls `ask` unless the model is suspended, and notes how that went.
    pub fn guard(&self, ask: impl FnOnce() -> Result<Reply, Failure>) -> Result<Reply, Failure> {
        let timeouts = self.timeouts();
        if timeouts >= PATIENCE {
            if is_younger(&self.path, PAUSE) {
                return Err(FailureCode::ProviderSuspended.because(format!(
                    "it timed out {timeouts} times in a row, and is tried again within {} seconds",
                    PAUSE.as_secs()
                )));
            }
            // This call is the trial, and those beside it need not wait for the outcome.
            self.note(timeouts);
        }
        let answer = ask();
        match &answer {
            Err(Failure {
                code: FailureCode::Timeout,
                ..
            }) => self.note(self.timeouts().saturating_add(1)),
            Ok(_) | Err(_) => drop(std::fs::remove_file(&self.path)),
        }
        answer
    }

    fn timeouts(&self) -> u32 {
        let bytes = std::fs::read(&self.path).unwrap_or_default();
        let streak = serde_json::from_slice::<Streak>(&bytes).ok();
        streak
            .filter(|it| it.version == VERSION && it.config == *self.config)
            .map_or(0, |it| it.timeouts)
    }

    fn note(&self, timeouts: u32) {
        if let Ok(bytes) = serde_json::to_vec(&Streak {
            version: VERSION,
            config: self.config.clone(),
            timeouts,
        }) {
            let _ = self.store.write(&self.path, &bytes, Durability::Unsynced);
        }
    }
}
