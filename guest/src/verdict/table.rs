//! The truth table: from whose say-so a call needs, the user's consent and the gates to a verdict.
//!
//! It is the only place where an `allow` is made.

use sayso::wire::{Config, HealthGate, Mode, Needs, Opinion, Stage};

/// What the user's config permits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Shadow,
    Enforce,
    /// The config is invalid. It may have meant Enforce, so the judge's calls are not left to the agent.
    Unknown,
}

impl Consent {
    pub fn of(config: &Config) -> Self {
        match (config, config.mode()) {
            (Config::Invalid(_), _) => Self::Unknown,
            (Config::Absent | Config::Valid(_), Mode::Shadow) => Self::Shadow,
            (Config::Absent | Config::Valid(_), Mode::Enforce) => Self::Enforce,
        }
    }
}

/// On whose say-so a call may be allowed, if the gates hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warrant {
    Constitution,
    Judge,
    Approval,
}

/// Why Sayso leaves a call to the agent's own permission flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abstention {
    Shadow,
    InvalidConfig,
    /// The judge is asked if the agent opens a dialog.
    AwaitingDialog,
    /// The user's own rule asks for the dialog.
    Reserved,
    /// A human has approved, and without Enforce that only withdraws Sayso's objection.
    Approved,
}

/// What is to be done with a call, before any gate or model is consulted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    Deny,
    Human,
    /// The judge would be next, and an invalid config stands in the way.
    NoJudge,
    Abstain(Abstention),
    Seek(Warrant),
}

pub fn course(needs: Needs, consent: Consent, stage: Stage, approved: bool) -> Course {
    let course = match (needs, consent, stage) {
        (Needs::Forbidden, _, _) => Course::Deny,
        (Needs::Human, _, _) => Course::Human,
        (Needs::Judge, Consent::Unknown, _) => Course::NoJudge,
        (Needs::Nobody, Consent::Unknown, _) => Course::Abstain(Abstention::InvalidConfig),
        (Needs::Nobody | Needs::Judge, Consent::Shadow, _) => Course::Abstain(Abstention::Shadow),
        (Needs::Nobody | Needs::Judge, Consent::Enforce, Stage::Reserved) => {
            Course::Abstain(Abstention::Reserved)
        }
        (Needs::Judge, Consent::Enforce, Stage::BeforeDialog) => Course::Abstain(Abstention::AwaitingDialog),
        (Needs::Judge, Consent::Enforce, Stage::Sole | Stage::Dialog)
        | (Needs::Nobody | Needs::Judge, Consent::Enforce, Stage::SandboxDialog) => {
            Course::Seek(Warrant::Judge)
        }
        (Needs::Nobody, Consent::Enforce, Stage::Sole | Stage::BeforeDialog | Stage::Dialog) => {
            Course::Seek(Warrant::Constitution)
        }
    };
    match course {
        Course::Deny | Course::Abstain(_) => course,
        Course::Human | Course::NoJudge | Course::Seek(_) if !approved => course,
        _ if consent == Consent::Enforce && stage != Stage::Reserved => Course::Seek(Warrant::Approval),
        Course::Human | Course::NoJudge | Course::Seek(_) => Course::Abstain(Abstention::Approved),
    }
}

/// Whether the model's opinion is wanted for the record. A risk is put to it as well, so that the report
/// can show what the override saved.
pub fn wants_opinion(needs: Needs, risky: bool, consent: Consent, stage: Stage) -> bool {
    let asked = match needs {
        Needs::Judge => stage != Stage::BeforeDialog,
        Needs::Human => risky,
        Needs::Nobody | Needs::Forbidden => false,
    };
    asked && consent == Consent::Shadow && stage != Stage::Reserved
}

/// The gates' inputs, but for the record's acknowledgement, which comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gates {
    pub audit_healthy: bool,
    pub observed: bool,
    pub current: bool,
    pub turn_recorded: bool,
}

impl Gates {
    /// The gates that stand in the way of an allow on `warrant`.
    pub fn tripped(self, warrant: Warrant) -> Vec<HealthGate> {
        // The judge weighs the user's words, so it must have this turn's. A human who approved has seen
        // the call, and could not otherwise get past a session that Sayso joined late.
        let (observed, current) = match warrant {
            Warrant::Constitution => (self.observed, self.current),
            Warrant::Judge => (self.observed, self.current && self.turn_recorded),
            Warrant::Approval => (true, self.current),
        };
        let gates = [
            (HealthGate::AuditHealth, self.audit_healthy),
            (HealthGate::Telemetry, observed),
            (HealthGate::GenerationCurrent, current),
        ];
        gates.into_iter().filter(|(_, holds)| !holds).map(|(gate, _)| gate).collect()
    }
}

/// Whether a call may be allowed. `opinion` is the model's, if it gave a well-formed one.
pub fn allows(warrant: Warrant, gates: Gates, opinion: Option<Opinion>) -> bool {
    gates.tripped(warrant).is_empty() && (warrant != Warrant::Judge || opinion == Some(Opinion::Allow))
}
