//! The two things that a host gives the component, as traits that an embedder can supply.

use crate::wire::{AppendError, Digests, Entry, Failure, Origin, Question, Reply};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long a record may wait for the log. With the model's time, it stays inside an agent's hook timeout.
pub const TIME_TO_RECORD: Duration = Duration::from_secs(3);

/// Where decisions are recorded.
pub trait AuditLog: Send + Sync {
    /// Why the log cannot be trusted, if it cannot. While it says so, nothing is allowed.
    fn fault(&self) -> Option<String>;

    /// Stores `entry` and returns its sequence number once it would survive a power cut.
    fn append(&self, entry: &Entry, deadline: Instant) -> Result<u64, AppendError>;
}

/// The judge.
pub trait Model: Send + Sync {
    /// Returns the model's text. The component checks it, so this need not.
    fn ask(&self, inquiry: &Inquiry<'_>) -> Result<Reply, Failure>;

    /// Called with the redacted reply once the component has found a judgment in it and recorded that.
    /// A judge that repeats its answers keeps this one, not the text that it returned.
    fn remember(&self, _inquiry: &Inquiry<'_>, _reply: &Reply) {}
}

/// One question to the judge.
#[derive(Clone, Copy, Debug)]
pub struct Inquiry<'a> {
    pub question: &'a Question,
    /// The call that it is about.
    pub origin: &'a Origin,
    /// What was in force.
    pub digests: &'a Digests,
    /// An answer that comes later than this is not used.
    pub deadline: Instant,
}

/// The model that an agent's session runs on, as far as the agent tells.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct SessionModel {
    /// The agent's name, such as `claude-code`.
    pub agent: String,
    pub id: String,
    pub provider: Option<String>,
    pub api: Option<String>,
    pub base_url: Option<String>,
    /// The session's transcript, where only that names the provider.
    pub transcript: Option<PathBuf>,
}
