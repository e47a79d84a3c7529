//! What the audit log holds. The envelope and the chain around an [`Entry`] are in `chain`.

use super::{Context, Decision, Failure, Health, Layer, Reply, Request, to_json};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The contents of one record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A call of the component's `decide`.
    Decision(Box<Run>),
    /// A call of `opine`, for the decision that `follows` names.
    Opinion(Box<Run>),
    /// A `defer` that the host gave because the component did not decide.
    Failure(Box<Breakdown>),
    /// What became of a call.
    Outcome(Outcome),
    /// Something a human did to Sayso itself.
    Admin(Admin),
}

impl Entry {
    /// The record's `kind`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Decision(_) => "decision",
            Self::Opinion(_) => "opinion",
            Self::Failure(_) => "failure",
            Self::Outcome(_) => "outcome",
            Self::Admin(_) => "admin",
        }
    }

    /// The record's `body`.
    pub fn body(&self) -> serde_json::Result<String> {
        match self {
            Self::Decision(run) | Self::Opinion(run) => to_json(run),
            Self::Failure(breakdown) => to_json(breakdown),
            Self::Outcome(outcome) => to_json(outcome),
            Self::Admin(admin) => to_json(admin),
        }
    }

    /// The inverse of [`kind`](Self::kind) and [`body`](Self::body).
    pub fn from_body(kind: &str, body: &str) -> serde_json::Result<Self> {
        match kind {
            "decision" => serde_json::from_str(body).map(Self::Decision),
            "opinion" => serde_json::from_str(body).map(Self::Opinion),
            "failure" => serde_json::from_str(body).map(Self::Failure),
            "outcome" => serde_json::from_str(body).map(Self::Outcome),
            "admin" => serde_json::from_str(body).map(Self::Admin),
            _ => Err(serde::de::Error::custom(format_args!(
                "`{kind}` is no kind of record"
            ))),
        }
    }

    /// The call that it is about, if any.
    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Decision(run) | Self::Opinion(run) => Some(&run.origin),
            Self::Failure(breakdown) => Some(&breakdown.origin),
            Self::Outcome(outcome) => Some(&outcome.origin),
            Self::Admin(_) => None,
        }
    }
}

/// Which call a record is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The agent's name, or `check` for the command line.
    pub agent: String,
    /// The agent's id for the session.
    pub session: String,
    /// A keyed hash of the raw call, which is the same in every record about it. Two calls can redact
    /// alike, so the redacted text would not do.
    pub call: String,
}

/// The SHA-256 of what was in force. The state folder keeps the bytes under these names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digests {
    /// The component.
    pub module: String,
    /// The constitution file; none for the component's built-in one.
    pub constitution: Option<String>,
    /// Every layer, that file among them, unless it was named for the run and stood alone.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub layers: BTreeMap<Layer, String>,
    /// The config file; none if there was no valid one.
    pub config: Option<String>,
}

/// One run of the component, with all it takes to run it again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The version of the contract in which `request` and `context` are written.
    #[serde(default = "first_contract")]
    pub contract: String,
    pub origin: Origin,
    /// For an opinion, the sequence number of its decision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<u64>,
    pub digests: Digests,
    pub request: Request,
    pub context: Context,
    /// The imports' answers before the `append` that wrote this record, in order.
    pub exchanges: Vec<Exchange>,
    pub decision: Decision,
    /// Microseconds from the start of the call to the `append`, the model's time included.
    pub micros: u64,
}

fn first_contract() -> String {
    "1.0.0".into()
}

/// One answer that an import gave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exchange {
    Status(Health),
    Ask(Asked),
}

/// One question to the model. Its text follows from the run's inputs, so only its digest is kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asked {
    /// [`Question::digest`](super::Question::digest).
    pub question: String,
    pub answer: Result<Reply, Failure>,
    pub millis: u64,
}

/// A call that the component did not decide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakdown {
    pub origin: Origin,
    pub digests: Digests,
    /// The request, if the component got as far as redacting it.
    pub request: Option<Request>,
    /// The sequence number of a decision that this call had recorded, and that was not honoured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withdraws: Option<u64>,
    pub code: String,
    pub message: String,
}

/// What the agent reported about a call after its decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    pub origin: Origin,
    pub event: Event,
}

/// A step in a call's life that the agent reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A dialog about it was put to a human.
    Asked,
    /// It ran, whether or not it succeeded.
    Ran,
    /// A human refused it.
    Refused,
    /// It was blocked until a human runs `sayso approve`.
    Held,
    /// The turn is over, so a call of this session that has not run will not. `call` is empty.
    TurnEnded,
}

/// A privileged command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Admin {
    /// `pin`, `module_pin`, `approve`, `resume`, `install` or `uninstall`.
    pub command: String,
    /// What it was about: a digest, a call's keyed hash, a break or an agent.
    pub subject: String,
    /// Whether the evaluator let the operator do it.
    pub allowed: bool,
    /// The evaluator's reason code.
    pub reason_code: String,
}
