//! Calls that were put to a human, in a dialog or a hold, and the one-time approvals that release them.
//!
//! Each is a file in `held/` of the state folder, whose ending says how far it has come. Whoever removes
//! an approval's file has it, so two retries cannot share one.

use super::terms::CallTerms;
use crate::files::Durability;
use crate::pins::organisation;
use crate::store::Store;
use crate::wire::{Call, Origin, sha256};
use crate::{Decided, Gate, masked_path};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const FOLDER: &str = "held";

/// How far a held call has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Waiting,
    Approved,
    /// The retry has passed the event before the tool, and is on its way to the dialog that held it.
    Passing,
}

impl Status {
    pub const fn lifetime(self) -> SignedDuration {
        match self {
            Self::Waiting => SignedDuration::from_hours(24),
            Self::Approved => SignedDuration::from_mins(10),
            Self::Passing => SignedDuration::from_mins(1),
        }
    }

    fn file(self, id: &str) -> PathBuf {
        let ending = match self {
            Self::Waiting => "waiting",
            Self::Approved => "approved",
            Self::Passing => "passing",
        };
        Path::new(FOLDER).join(format!("{id}.{ending}"))
    }
}

/// One call in one session and folder. It holds nothing secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hold {
    version: u32,
    pub origin: Origin,
    /// Redacted.
    pub call: Call,
    /// Why a human must decide.
    pub reason: String,
    /// Whether it was held in place of the agent's own dialog, and not before it.
    pub at_dialog: bool,
    /// True if a dialog put it to the human, so that nothing is held.
    #[serde(default)]
    pub was_shown: bool,
    /// What an approval that lasts would cover. None if it can only be approved once.
    #[serde(default)]
    pub terms: Option<CallTerms>,
    /// When it reached its status.
    pub since: Timestamp,
}

/// What a human types to name the hold. A retry of the same call has the same one.
fn id(origin: &Origin) -> String {
    let mut id = sha256(
        [origin.agent.as_str(), &origin.call, &origin.session]
            .join("\n")
            .as_bytes(),
    );
    id.truncate(10);
    id
}

impl Hold {
    /// For a call that the gate has decided. None if it never got as far as redacting it.
    pub fn new(gate: &Gate, raw: &Call, decided: &Decided, at_dialog: bool) -> Option<Self> {
        let (case, decision) = (decided.case.as_deref()?, &decided.decision);
        Some(Self {
            version: VERSION,
            origin: case.origin.clone(),
            call: case.request.call.clone(),
            reason: decision.message.clone(),
            at_dialog,
            was_shown: false,
            terms: CallTerms::of(gate, raw, &decision.assessment),
            since: Timestamp::now(),
        })
    }

    pub fn id(&self) -> String {
        id(&self.origin)
    }

    /// Gives the hold this status, from now.
    pub fn put(&self, store: &Store, status: Status) -> Result<()> {
        let bytes = masked_path::to_json(&Self {
            since: Timestamp::now(),
            ..self.clone()
        })?;
        store.write(status.file(&self.id()), &bytes, Durability::Unsynced)?;
        if status == Status::Approved {
            self.settle(store);
        }
        Ok(())
    }

    /// Takes it off the list of those that wait. If it stays, it is only listed once too often.
    pub fn settle(&self, store: &Store) {
        let _ = fs::remove_file(store.path(Status::Waiting.file(&self.id())));
    }

    /// What to tell a human who has been asked about this very call before, in this session or another.
    pub fn repeat_advice(&self, store: &Store) -> Option<String> {
        let is_same = |earlier: &Self| earlier.terms.is_some() && earlier.terms == self.terms;
        let applies =
            Self::waiting(store).iter().any(is_same) && organisation::limits().lasting_approvals;
        applies.then(|| format!(
            " To stop being asked about exactly this call, the user can run `sayso approve {} --session` or \
             `--always` in a terminal of their own.",
            self.id()
        ))
    }

    /// Notes that a dialog has put it to the human, who may want to approve it for longer.
    pub fn note_shown(&self, store: &Store) {
        let hold = Self {
            was_shown: true,
            ..self.clone()
        };
        // The dialog is answered either way.
        let _ = hold.put(store, Status::Waiting);
    }

    fn read(store: &Store, id: &str, status: Status) -> Option<Self> {
        let hold: Self = masked_path::from_json(&store.read(status.file(id)).ok()??).ok()?;
        // A clock that was set back must not make an approval last.
        let age = Timestamp::now().duration_since(hold.since);
        (hold.version == VERSION && !age.is_negative() && age < status.lifetime()).then_some(hold)
    }

    /// Uses up the approval of this very call, if there is one.
    pub fn claim(store: &Store, origin: &Origin, status: Status) -> Option<Self> {
        let id = id(origin);
        let hold = Self::read(store, &id, status).filter(|hold| hold.origin == *origin)?;
        fs::remove_file(store.path(status.file(&id)))
            .is_ok()
            .then_some(hold)
    }

    /// The calls that wait for a human, newest first.
    pub fn waiting(store: &Store) -> Vec<Self> {
        let files = fs::read_dir(store.path(FOLDER))
            .into_iter()
            .flatten()
            .flatten();
        let read = |name: &str| Self::read(store, name.strip_suffix(".waiting")?, Status::Waiting);
        let mut holds: Vec<_> = files
            .filter_map(|file| read(file.file_name().to_str()?))
            .collect();
        holds.sort_by_key(|hold| std::cmp::Reverse(hold.since));
        holds
    }
}

/// Removes the files of holds and approvals that have lapsed.
pub fn prune(store: &Store) {
    store.prune(FOLDER, Status::Waiting.lifetime().unsigned_abs());
}
