//! What Sayso remembers of an agent's session: one small file each, in `sessions/` of the state folder.
//!
//! It is written under a lock, when the session or its user does something. A tool event only reads it.

use crate::SessionModel;
use crate::agents::HookScope;
use crate::agents::session_setup::SessionSetup;
use crate::files::{self, Durability};
use crate::masked_path;
use crate::store::Store;
use crate::wire::{Session, sha256};
use crate::workspace::Workspace;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

const VERSION: u32 = 1;
const FOLDER: &str = "sessions";
/// How many bytes of prompts are kept.
pub const PROMPT_BUDGET: usize = 16 * 1024;
/// How many prompts, turn ids and notices are kept.
const MAX_ITEMS: usize = 32;
const MAX_REFUSALS: usize = 8;
/// The largest session file that is read. JSON can take six bytes for one of a prompt.
const MAX_FILE_BYTES: usize = 1024 * 1024;
/// How long a session that nobody resumes is remembered.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

/// One session's file.
#[derive(Clone, Debug)]
pub struct SessionFile {
    store: Store,
    name: PathBuf,
}

/// What is in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SessionState {
    version: u32,
    /// Fixed at the first event.
    pub workspace: Workspace,
    pub model: Option<SessionModel>,
    pub ended: bool,
    #[serde(default)]
    pub setup: SessionSetup,
    /// The folder that the session started in, from which the user's relative paths start.
    #[serde(default)]
    pub start: Option<PathBuf>,
    /// The folders that the user added while it ran.
    #[serde(default)]
    pub added: Vec<PathBuf>,
    /// The calls that the user said no to, redacted, newest first.
    #[serde(default)]
    pub refusals: Vec<String>,
    /// A digest of the latest start or prompt that the hook of each scope has heard.
    #[serde(default)]
    heard: BTreeMap<HookScope, String>,
    /// How many prompts the user has given.
    generation: u64,
    /// Newest first.
    prompts: Vec<Said>,
    /// Digests of the agent's ids for the latest turns, newest first.
    turns: Vec<String>,
    /// Digests of what the user has been told, newest first.
    told: Vec<String>,
}

/// A call that is before the user.
#[derive(Debug, Serialize, Deserialize)]
pub struct OpenDialog {
    /// Its name in the log.
    pub call: String,
    /// Redacted.
    pub summary: String,
}

/// One of the user's prompts.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Said {
    generation: u64,
    /// Redacted. None until it has been, and for good if that fails.
    text: Option<String>,
}

/// Stands for a text of any length that only has to be recognised.
fn digest(text: &str) -> String {
    let mut digest = sha256(text.as_bytes());
    digest.truncate(32);
    digest
}

/// Puts `text` first in a list of digests, and says whether it is new there.
fn note(list: &mut Vec<String>, text: &str) -> bool {
    let digest = digest(text);
    let new = !list.contains(&digest);
    if new {
        list.insert(0, digest);
        list.truncate(MAX_ITEMS);
    }
    new
}

impl SessionFile {
    /// The file is named by a digest, so no id can make a path of itself.
    pub fn new(store: &Store, agent: &str, session: &str) -> Self {
        let name = Path::new(FOLDER).join(format!("{agent}-{}.json", digest(session)));
        Self {
            store: store.clone(),
            name,
        }
    }

    /// None for a session that was never seen, or whose file is unusable: either way nothing is allowed in it.
    pub fn read(&self) -> Option<SessionState> {
        let bytes = files::read_at_most(&self.store.path(&self.name), MAX_FILE_BYTES).ok()?;
        masked_path::from_json(&bytes)
            .ok()
            .filter(|state: &SessionState| state.version == VERSION)
    }

    /// Changes the state, which begins in `workspace` if there is none yet. If the change cannot be stored
    /// the session is forgotten, so that what the user said before does not pass for their last word.
    pub fn update<T>(
        &self,
        workspace: impl FnOnce() -> Workspace,
        change: impl FnOnce(&mut SessionState) -> T,
    ) -> Result<(T, SessionState)> {
        let updated = self.lock().and_then(|_held| {
            let fresh = || SessionState {
                version: VERSION,
                workspace: workspace(),
                ..SessionState::default()
            };
            let mut state = self.read().unwrap_or_else(fresh);
            let result = change(&mut state);
            // No session outlives a power cut without another start event.
            self.store.write(
                &self.name,
                &masked_path::to_json(&state)?,
                Durability::Unsynced,
            )?;
            Ok((result, state))
        });
        updated.inspect_err(|_| {
            let path = self.store.path(&self.name);
            // In a folder that cannot be written, the file can still be emptied.
            let _ = fs::remove_file(&path)
                .or_else(|_| File::options().write(true).open(&path)?.set_len(0));
        })
    }

    /// Changes the state of a session that is known, and begins none.
    pub fn amend(&self, change: impl FnOnce(&mut SessionState)) -> Result<()> {
        self.read().map_or(Ok(()), |known| {
            self.update(|| known.workspace, change).map(drop)
        })
    }

    /// Notes the call that a dialog is asking about, since an agent may report a no without naming it. It
    /// has a file of its own, which needs no lock. If that cannot be written, a no goes unrecorded.
    pub fn note_dialog(&self, dialog: &OpenDialog) {
        if let Ok(bytes) = serde_json::to_vec(&(VERSION, dialog)) {
            let _ = self
                .store
                .write(self.dialog_file(), &bytes, Durability::Unsynced);
        }
    }

    /// Forgets and returns the dialog that was open, if `call` is the one that it asked about or is none.
    pub fn close_dialog(&self, call: Option<&str>) -> Option<OpenDialog> {
        let bytes = self.store.read(self.dialog_file()).ok()??;
        let (version, dialog): (u32, OpenDialog) = serde_json::from_slice(&bytes).ok()?;
        (version == VERSION && call.is_none_or(|call| call == dialog.call)).then_some(())?;
        fs::remove_file(self.store.path(self.dialog_file())).ok()?;
        Some(dialog)
    }

    fn dialog_file(&self) -> PathBuf {
        self.name.with_extension("dialog")
    }

    /// One lock serves all sessions: it is held only to read and write one small file.
    fn lock(&self) -> Result<File> {
        let path = self.store.path(FOLDER).join("lock");
        let file = self
            .store
            .create_folder(FOLDER)
            .and_then(|()| File::create(&path));
        file.and_then(|file| file.lock().map(|()| file))
            .with_context(|| format!("cannot lock {}", path.display()))
    }
}

impl SessionState {
    /// Changes whenever an answer that is under way stops being wanted.
    pub fn generation(&self) -> Option<u64> {
        (!self.ended).then_some(self.generation)
    }

    /// Notes that the hook of `scope` has heard a start or a prompt. False if another has just had the same.
    pub fn hears_first(&mut self, scope: HookScope, mark: &str) -> bool {
        let mark = digest(mark);
        let is_repeated = self.heard.insert(scope, mark.clone()).as_ref() == Some(&mark);
        is_repeated || self.heard.values().filter(|heard| **heard == mark).count() == 1
    }

    /// Whether the hooks of both scopes heard the latest start or prompt.
    pub fn heard_alike(&self, one: HookScope, other: HookScope) -> bool {
        self.heard
            .get(&one)
            .is_some_and(|heard| self.heard.get(&other) == Some(heard))
    }

    pub fn begin_turn(&mut self, turn: &str) {
        note(&mut self.turns, turn);
    }

    /// Notes that the user has spoken, before anything slow or fallible is done with the words.
    pub fn expect_prompt(&mut self) -> u64 {
        self.generation += 1;
        self.prompts.insert(
            0,
            Said {
                generation: self.generation,
                text: None,
            },
        );
        self.prompts.truncate(MAX_ITEMS);
        self.generation
    }

    /// Stores the words of an expected prompt, and drops the oldest that no longer fit.
    pub fn fill_prompt(&mut self, generation: u64, redacted: &str) {
        if let Some(said) = self
            .prompts
            .iter_mut()
            .find(|said| said.generation == generation)
        {
            said.text = Some(abridged(redacted, PROMPT_BUDGET));
        }
        let mut total = 0;
        self.prompts.retain(|said| {
            total += said.text.as_ref().map_or(0, String::len);
            total <= PROMPT_BUDGET
        });
    }

    pub fn note_refusal(&mut self, summary: String) {
        self.refusals.retain(|earlier| *earlier != summary);
        self.refusals.insert(0, summary);
        self.refusals.truncate(MAX_REFUSALS);
    }

    /// Whether the user has yet to be told this. From now on they have been.
    pub fn tell(&mut self, subject: &str) -> bool {
        note(&mut self.told, subject)
    }

    pub fn has_told(&self, subject: &str) -> bool {
        self.told.contains(&digest(subject))
    }

    /// What the gate is told about a call in `turn`.
    pub fn facts(&self, turn: Option<&str>) -> Session {
        let newest_is_known = self.prompts.first().is_none_or(|said| said.text.is_some());
        Session {
            observed: true,
            turn_recorded: newest_is_known
                && turn.is_none_or(|turn| self.turns.contains(&digest(turn))),
            // A prompt that was lost may have taken back those before it.
            prompts: self
                .prompts
                .iter()
                .map_while(|said| said.text.clone())
                .collect(),
        }
    }
}

/// `text` in at most `most` bytes. Its middle goes, since a request stands before or after what was pasted.
pub fn abridged(text: &str, most: usize) -> String {
    const GAP: &str = "\n[the middle of this message was not kept]\n";
    if text.len() <= most {
        return text.into();
    }
    let each = most.saturating_sub(GAP.len()) / 2;
    let (start, _) = text.split_at(text.floor_char_boundary(each));
    let (_, end) = text.split_at(text.ceil_char_boundary(text.len() - each));
    [start, GAP, end].concat()
}

/// Removes the files of sessions that have long been silent.
pub fn prune(store: &Store) {
    store.prune(FOLDER, KEPT_FOR);
}
