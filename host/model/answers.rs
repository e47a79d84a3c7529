//! Keeps the model's judgments for a while, so that the same question is not put twice.
//!
//! A kept reply stands in for the model and for nothing else: the component checks it and every gate
//! anew. Whatever goes wrong here only means that the model is asked again.

use super::route::Route;
use crate::files::{Durability, is_younger};
use crate::services::Inquiry;
use crate::store::Store;
use crate::wire::{Reply, sha256};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

const VERSION: u32 = 1;
const FOLDER: &str = "answers";
const LIFETIME: Duration = Duration::from_secs(60 * 60);

#[derive(Serialize, Deserialize)]
struct KeptReply {
    version: u32,
    reply: Reply,
}

/// A digest of all that an answer depends on. Two calls can redact alike, so one with no name has none.
fn key(
    route: &Route,
    Inquiry {
        question,
        origin,
        digests,
        ..
    }: &Inquiry<'_>,
) -> Option<String> {
    let parts = serde_json::to_vec(&(origin, digests, question.digest(), route.identity())).ok()?;
    (!origin.call.is_empty()).then(|| sha256(&parts))
}

fn path(store: &Store, key: &str) -> PathBuf {
    store.path(FOLDER).join(key)
}

pub(super) fn find(store: &Store, route: &Route, inquiry: &Inquiry<'_>) -> Option<Reply> {
    let path =
        Some(path(store, &key(route, inquiry)?)).filter(|path| is_younger(path, LIFETIME))?;
    let KeptReply { version, reply } = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    (version == VERSION).then_some(Reply {
        reused: true,
        input_tokens: None,
        output_tokens: None,
        ..reply
    })
}

pub(super) fn keep(store: &Store, route: &Route, inquiry: &Inquiry<'_>, reply: &Reply) {
    let kept = serde_json::to_vec(&KeptReply {
        version: VERSION,
        reply: reply.clone(),
    });
    let (Some(key), Ok(kept)) = (key(route, inquiry), kept) else {
        return;
    };
    // One write in 256 pays for listing the folder.
    if key.starts_with("00") {
        let files = fs::read_dir(store.path(FOLDER))
            .into_iter()
            .flatten()
            .flatten();
        for stale in files
            .map(|file| file.path())
            .filter(|file| !is_younger(file, LIFETIME))
        {
            let _ = fs::remove_file(stale);
        }
    }
    let _ = store.write(path(store, &key), &kept, Durability::Unsynced);
}
