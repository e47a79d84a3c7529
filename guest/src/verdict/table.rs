//! The truth table: from whose say-so a call needs, the user's consent and the gates to a verdict.
//!
//! It is the only place where an `allow` is made.

use sayso::wire::{Config, HealthGate, Mode, Needs, Opinion, Stage};

/// What the user's config permits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Shadow,
    Enforce,
    /// Enforce with no model: the constitution may allow, and what needs the judge is left to the agent.
    RulesAlone,
    /// The config is invalid. It may have meant Enforce, so the judge's calls are not left to the agent.
    Unknown,
}

impl Consent {
    pub fn of(config: &Config) -> Self {
        match (config, config.mode()) {
            (Config::Invalid(_), _) => Self::Unknown,
            (Config::Absent | Config::Valid(_), Mode::Shadow) => Self::Shadow,
            (_, Mode::Enforce) if config.has_judge() => Self::Enforce,
            (Config::Absent | Config::Valid(_), Mode::Enforce) => Self::RulesAlone,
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
    /// The user has chosen to have no judge.
    RulesAlone,
    /// The agent's own rules, reviewer or sandbox stand in for the judge.
    AwaitingDialog,
    /// The user's own rule or the agent's safeguard asks for the dialog.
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

/// Why Sayso may allow nothing at all here, if so.
fn no_allow(consent: Consent, stage: Stage) -> Option<Abstention> {
    match consent {
        Consent::Unknown => Some(Abstention::InvalidConfig),
        Consent::Shadow => Some(Abstention::Shadow),
        Consent::Enforce | Consent::RulesAlone => {
            (stage == Stage::Reserved).then_some(Abstention::Reserved)
        }
    }
}

/// Why the judge may allow nothing here, if so.
fn no_judge(consent: Consent, stage: Stage) -> Option<Abstention> {
    no_allow(consent, stage)
        .or((consent == Consent::RulesAlone).then_some(Abstention::RulesAlone))
        .or((stage == Stage::BeforeDialog).then_some(Abstention::AwaitingDialog))
}

/// `needs` is at least the judge where an allow would lift a sandbox: `authority` has seen to that.
pub fn next_step(needs: Needs, consent: Consent, stage: Stage, approved: bool) -> NextStep {
    let unless =
        |why: Option<Abstention>, basis| why.map_or(NextStep::Seek(basis), NextStep::Abstain);
    let next_step = match needs {
        Needs::Forbidden => NextStep::Deny,
        Needs::Human => NextStep::Human,
        Needs::Judge if consent == Consent::Unknown => NextStep::NoJudge,
        Needs::Judge => unless(no_judge(consent, stage), AllowBasis::Judge),
        Needs::Nobody => unless(no_allow(consent, stage), AllowBasis::Constitution),
    };
    match next_step {
        NextStep::Human | NextStep::NoJudge | NextStep::Seek(_) if approved => unless(
            no_allow(consent, stage).map(|_| Abstention::Approved),
            AllowBasis::Approval,
        ),
        NextStep::Deny
        | NextStep::Abstain(_)
        | NextStep::Human
        | NextStep::NoJudge
        | NextStep::Seek(_) => next_step,
    }
}

/// Whether the model's opinion is wanted for the record: in Shadow, wherever Enforce would ask it. A risk
/// is put to it as well, so that the report can show what the override saved.
pub fn wants_opinion(needs: Needs, risky: bool, consent: Consent, stage: Stage) -> bool {
    let withheld = match needs {
        Needs::Judge => no_judge(Consent::Enforce, stage),
        Needs::Human if risky => no_allow(Consent::Enforce, stage),
        Needs::Human | Needs::Nobody | Needs::Forbidden => return false,
    };
    consent == Consent::Shadow && withheld.is_none()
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
