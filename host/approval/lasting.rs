//! Approvals of one exact call that last for a session, or always in a project. Each is a file in
//! `approvals/` of the state folder, named for what it covers, so that finding one takes no search.

use super::hold::Hold;
use super::terms::{self, CallTerms};
use crate::files::{Durability, if_present};
use crate::store::Store;
use crate::wire::{Call, Origin, sha256};
use crate::{Gate, masked_path};
use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
const FOLDER: &str = "approvals";
/// Agents do not say when a session is over for good, since it can be resumed.
const LONGEST_SESSION: SignedDuration = SignedDuration::from_hours(7 * 24);

/// How long an approval lasts, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalTerm {
    Session { agent: String, id: String },
    Always { project: PathBuf },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastingApproval {
    version: u32,
    pub term: ApprovalTerm,
    terms: CallTerms,
    /// Whether it also answers the agent's own permission request, which may be to leave its sandbox.
    at_dialog: bool,
    /// Redacted.
    pub call: Call,
    pub since: Timestamp,
}

impl ApprovalTerm {
    pub fn session(origin: &Origin) -> Self {
        Self::Session {
            agent: origin.agent.clone(),
            id: origin.session.clone(),
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Session { .. } => "session",
            Self::Always { .. } => "always",
        }
    }

    fn id(&self, name: &str) -> String {
        let mut id = sha256(&serde_json::to_vec(&(self, name)).unwrap_or_default());
        id.truncate(10);
        id
    }
}

fn file(id: &str) -> PathBuf {
    Path::new(FOLDER).join(format!("{id}.json"))
}

impl LastingApproval {
    pub fn new(hold: &Hold, terms: CallTerms, term: ApprovalTerm) -> Self {
        Self {
            version: VERSION,
            term,
            terms,
            at_dialog: hold.at_dialog,
            call: hold.call.clone(),
            since: Timestamp::now(),
        }
    }

    pub fn id(&self) -> String {
        self.term.id(&self.terms.name)
    }

    pub fn grant(&self, store: &Store) -> Result<()> {
        store.write(
            file(&self.id()),
            &masked_path::to_json(self)?,
            Durability::Synced,
        )
    }

    pub fn withdraw(&self, store: &Store) -> Result<()> {
        let path = store.path(file(&self.id()));
        if_present(fs::remove_file(&path))
            .with_context(|| format!("cannot remove {}", path.display()))?;
        Ok(())
    }

    fn has_lapsed(&self) -> bool {
        let age = Timestamp::now().duration_since(self.since);
        matches!(self.term, ApprovalTerm::Session { .. }) && age.abs() > LONGEST_SESSION
    }

    fn read(store: &Store, id: &str) -> Option<Self> {
        let approval: Self = masked_path::from_json(&store.read(file(id)).ok()??).ok()?;
        (approval.version == VERSION).then_some(approval)
    }

    fn stored(store: &Store) -> impl Iterator<Item = Self> {
        let files = fs::read_dir(store.path(FOLDER))
            .into_iter()
            .flatten()
            .flatten();
        files
            .filter_map(|file| Self::read(store, file.file_name().to_str()?.strip_suffix(".json")?))
    }

    /// Those in force, newest first.
    pub fn all(store: &Store) -> Vec<Self> {
        let mut approvals: Vec<_> = Self::stored(store)
            .filter(|approval| !approval.has_lapsed())
            .collect();
        approvals.sort_by_key(|approval| std::cmp::Reverse(approval.since));
        approvals
    }

    /// The term and id of the one that covers `call`.
    pub(super) fn covering(
        gate: &Gate,
        origin: &Origin,
        call: &Call,
        at_dialog: bool,
    ) -> Option<String> {
        let store = gate.options().store();
        let name = store
            .path(FOLDER)
            .exists()
            .then(|| terms::name(gate, call))??;
        let always = gate
            .options()
            .workspace
            .project
            .clone()
            .map(|project| ApprovalTerm::Always { project });
        always
            .into_iter()
            .chain([ApprovalTerm::session(origin)])
            .find_map(|term| {
                let approval = Self::read(&store, &term.id(&name))?;
                let covers = approval.term == term
                    && (approval.at_dialog || !at_dialog)
                    && !approval.has_lapsed()
                    && CallTerms::of(gate, call, &gate.explain(call))? == approval.terms;
                covers.then(|| format!("{}:{}", term.word(), approval.id()))
            })
    }
}

pub(super) fn prune(store: &Store) {
    for approval in LastingApproval::stored(store).filter(LastingApproval::has_lapsed) {
        // One that stays covers nothing, and is tried again next time.
        let _ = approval.withdraw(store);
    }
}
