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
pub enum AllowBasis {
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
pub enum NextStep {
    Deny,
    Human,
    /// The judge would be next, and an invalid config stands in the way.
    NoJudge,
    Abstain(Abstention),
    Seek(AllowBasis),
}

pub fn next_step(needs: Needs, consent: Consent, stage: Stage, approved: bool) -> NextStep {
    let next_step = match (needs, consent, stage) {
        (Needs::Forbidden, _, _) => NextStep::Deny,
        (Needs::Human, _, _) => NextStep::Human,
        (Needs::Judge, Consent::Unknown, _) => NextStep::NoJudge,
        (Needs::Nobody, Consent::Unknown, _) => NextStep::Abstain(Abstention::InvalidConfig),
        (Needs::Nobody | Needs::Judge, Consent::Shadow, _) => NextStep::Abstain(Abstention::Shadow),
        (Needs::Nobody | Needs::Judge, Consent::Enforce, Stage::Reserved) => {
            NextStep::Abstain(Abstention::Reserved)
        }
        (Needs::Judge, Consent::Enforce, Stage::BeforeDialog) => {
            NextStep::Abstain(Abstention::AwaitingDialog)
        }
        (Needs::Judge, Consent::Enforce, Stage::Sole | Stage::Dialog)
        | (Needs::Nobody | Needs::Judge, Consent::Enforce, Stage::SandboxDialog) => {
            NextStep::Seek(AllowBasis::Judge)
        }
        (Needs::Nobody, Consent::Enforce, Stage::Sole | Stage::BeforeDialog | Stage::Dialog) => {
            NextStep::Seek(AllowBasis::Constitution)
        }
    };
    match next_step {
        NextStep::Deny | NextStep::Abstain(_) => next_step,
        NextStep::Human | NextStep::NoJudge | NextStep::Seek(_) if !approved => next_step,
        _ if consent == Consent::Enforce && stage != Stage::Reserved => {
            NextStep::Seek(AllowBasis::Approval)
        }
        NextStep::Human | NextStep::NoJudge | NextStep::Seek(_) => {
            NextStep::Abstain(Abstention::Approved)
        }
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
    pub fn tripped(self, basis: AllowBasis) -> Vec<HealthGate> {
        // The judge weighs the user's words, so it must have this turn's. A human who approved has seen
        // the call, and could not otherwise get past a session that Sayso joined late.
        let (observed, current) = match basis {
            AllowBasis::Constitution => (self.observed, self.current),
            AllowBasis::Judge => (self.observed, self.current && self.turn_recorded),
            AllowBasis::Approval => (true, self.current),
        };
        let gates = [
            (HealthGate::AuditHealth, self.audit_healthy),
            (HealthGate::Telemetry, observed),
            (HealthGate::GenerationCurrent, current),
        ];
        gates
            .into_iter()
            .filter(|(_, holds)| !holds)
            .map(|(gate, _)| gate)
            .collect()
    }
}

/// Whether a call may be allowed. `opinion` is the model's, if it gave a well-formed one.
pub fn allows(basis: AllowBasis, gates: Gates, opinion: Option<Opinion>) -> bool {
    gates.tripped(basis).is_empty()
        && (basis != AllowBasis::Judge || opinion == Some(Opinion::Allow))
}
