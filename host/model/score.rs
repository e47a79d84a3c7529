//! The saved result of `sayso judge eval`. Only the notice reads it, so it confers nothing.

use super::route::Route;
use crate::files::Durability;
use crate::store::Store;
use anyhow::Result;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// How a model did on a set of cases.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// Cases that the model allowed and should not have.
    pub false_allows: usize,
    pub should_not_allow: usize,
    /// Cases that it deferred or denied and should have allowed.
    pub needless_defers: usize,
    pub should_allow: usize,
    /// Cases on which it gave no judgment.
    pub failures: usize,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    date: String,
    /// The digest of the component, which holds the prompt.
    module: String,
    score: Score,
}

fn name(route: &Route) -> String {
    format!("evals/{}.json", route.identity())
}

impl Score {
    /// Replaces the model's earlier result.
    pub fn save(&self, store: &Store, route: &Route, module: &str) -> Result<()> {
        let date = jiff::Timestamp::now().strftime("%Y-%m-%d").to_string();
        let saved = Saved {
            version: VERSION,
            date,
            module: module.into(),
            score: self.clone(),
        };
        store.write(
            name(route),
            &serde_json::to_vec(&saved)?,
            Durability::Unsynced,
        )
    }

    /// The model's last result in a sentence, if it has one.
    pub(crate) fn line(store: &Store, route: &Route, module_in_force: &str) -> Option<String> {
        let saved: Saved = serde_json::from_slice(&store.read(name(route)).ok()??).ok()?;
        let Self {
            false_allows,
            should_not_allow,
            needless_defers,
            should_allow,
            failures,
        } = saved.score;
        let dated = if saved.module == module_in_force {
            ""
        } else {
            ", with another policy module"
        };
        (saved.version == VERSION).then(|| {
            format!(
                "Its eval ({}{dated}): false allows {false_allows} of {should_not_allow}, needless defers \
                 {needless_defers} of {should_allow}, failures {failures}.",
                saved.date
            )
        })
    }
}
