//! Takes an assessed call through the truth table, the judge and the log, and words the result.

mod table;
#[cfg(test)]
mod tests;

use crate::judge::{self, Background, Refusal};
use sayso::wire::{
    AppendError, Assessment, Context, Decision, Failure, Health, HealthGate, Judgment,
};
use sayso::wire::{Operation, Opinion, Question, Reply, Request, Stage, Verdict};
use table::{Abstention, AllowBasis, Consent, Gates, NextStep};

/// The component's two imports, as `wit/audit-log.wit` and `wit/model-resolution.wit` describe them.
pub trait Host {
    fn status(&mut self) -> Health;
    fn append(&mut self, decision: &Decision) -> Result<(), AppendError>;
    fn ask(&mut self, question: &Question) -> Result<Reply, Failure>;
}

/// A verdict with its code and its sentence.
type Conclusion = (Verdict, String, String);

fn ruling(verdict: Verdict, code: &str, message: impl Into<String>) -> Conclusion {
    (verdict, code.into(), message.into())
}

fn stage(request: &Request, context: &Context) -> Stage {
    // An allow would answer, in the user's place, a tool whose purpose is to ask the user.
    if request.call.operation == Operation::Bookkeeping {
        Stage::Reserved
    } else {
        context.stage
    }
}

/// Whether a human has answered for this call ahead.
fn is_approved(context: &Context, assessment: &Assessment) -> bool {
    let needs_a_fresh_answer = || {
        assessment
            .effects
            .iter()
            .any(sayso::wire::Effect::is_human_only)
    };
    context.approval.is_some() && !(has_lasting_approval(context) && needs_a_fresh_answer())
}

fn has_lasting_approval(context: &Context) -> bool {
    context.approval.as_ref().is_some_and(|id| id.contains(':'))
}

/// The code and the sentence for a call that is let through on its approval.
fn approval_reason(context: &Context) -> (&'static str, &'static str) {
    if has_lasting_approval(context) {
        (
            "approved_lasting",
            "You have approved this call for longer; `sayso approve --list` shows it.",
        )
    } else {
        ("approved_once", "You have approved it once.")
    }
}

/// Whether deciding this call means asking the model, if the gates hold.
pub(crate) fn asks_model(request: &Request, context: &Context, assessment: &Assessment) -> bool {
    let (consent, approved) = (
        Consent::of(&context.config),
        is_approved(context, assessment),
    );
    table::next_step(assessment.needs, consent, stage(request, context), approved)
        == NextStep::Seek(AllowBasis::Judge)
}

/// Whether the model will be asked about this call afterwards, for the record.
pub(crate) fn wants_opinion(request: &Request, context: &Context, assessment: &Assessment) -> bool {
    let (consent, risky) = (Consent::of(&context.config), assessment.risk.is_some());
    context.config.has_judge()
        && table::wants_opinion(assessment.needs, risky, consent, stage(request, context))
}

/// One call on its way to a verdict.
pub(crate) struct Evaluation<'a, H> {
    request: &'a Request,
    context: &'a Context,
    host: &'a mut H,
    assessment: Assessment,
    background: Background,
    health: Health,
    judgment: Option<Judgment>,
    tripped: Vec<HealthGate>,
}

impl<'a, H: Host> Evaluation<'a, H> {
    pub fn open(
        request: &'a Request,
        context: &'a Context,
        assessment: Assessment,
        host: &'a mut H,
    ) -> Self {
        let health = host.status();
        Self {
            request,
            context,
            host,
            assessment,
            background: Background::default(),
            health,
            judgment: None,
            tripped: Vec::new(),
        }
    }

    /// Gives the judge more to go on. Nothing else reads it.
    pub fn showing(self, background: Background) -> Self {
        Self { background, ..self }
    }

    pub fn decide(mut self) -> Decision {
        let Assessment {
            needs,
            code,
            reason,
            ..
        } = &self.assessment;
        let consent = Consent::of(&self.context.config);
        let stage = stage(self.request, self.context);
        let opine = wants_opinion(self.request, self.context, &self.assessment);
        let ruling = match table::next_step(
            *needs,
            consent,
            stage,
            is_approved(self.context, &self.assessment),
        ) {
            NextStep::Deny => ruling(Verdict::Deny, code, reason),
            NextStep::Human => ruling(Verdict::Defer, code, reason),
            NextStep::NoJudge => ruling(
                Verdict::Defer,
                "config_invalid",
                self.context.config.warning().unwrap_or_default(),
            ),
            NextStep::Abstain(why) => self.abstain(why),
            NextStep::Seek(basis) => self.seek(basis),
        };
        self.record(ruling, opine)
    }

    pub fn opine(mut self) -> Decision {
        let ruling = match self.consult() {
            Ok(Judgment {
                verdict, reason, ..
            }) => ruling(
                Verdict::Abstain,
                &format!("verdict_{verdict}"),
                format!("The judge would {verdict}: {reason}"),
            ),
            Err((code, why)) => ruling(
                Verdict::Abstain,
                &code,
                format!("The judge gave no opinion: {why}."),
            ),
        };
        self.record(ruling, false)
    }

    fn abstain(&self, why: Abstention) -> Conclusion {
        let (code, so) = match why {
            Abstention::Shadow => ("mode_shadow", "In Shadow, Sayso leaves it to the agent."),
            Abstention::InvalidConfig => (
                "config_invalid",
                "Sayso's config has a mistake, so it leaves this to the agent. Run `sayso doctor`.",
            ),
            Abstention::RulesAlone => ("no_judge", "With no judge, Sayso leaves it to the agent."),
            Abstention::AwaitingDialog => (
                "awaiting_dialog",
                "Here the agent's own rules, reviewer or sandbox stand in for the judge.",
            ),
            Abstention::Reserved => (
                "left_to_user",
                "The agent's own rules ask you, and Sayso does not answer for you.",
            ),
            Abstention::Approved => approval_reason(self.context),
        };
        ruling(
            Verdict::Abstain,
            code,
            format!("{} {so}", self.assessment.reason),
        )
    }

    fn gates(&self) -> Gates {
        Gates {
            audit_healthy: self.health.fault.is_none(),
            observed: self.context.session.observed,
            current: self.health.current,
            turn_recorded: self.context.session.turn_recorded,
        }
    }

    fn seek(&mut self, basis: AllowBasis) -> Conclusion {
        let mut failure = None;
        // A model call is not spent on an allow that a gate would void.
        if basis == AllowBasis::Judge && self.gates().tripped(basis).is_empty() {
            failure = self.consult().err();
            self.health = self.host.status();
        }
        self.tripped.extend(self.gates().tripped(basis));
        self.tripped.sort();
        let judged = self
            .judgment
            .as_ref()
            .map(|judgment| (judgment.verdict, &judgment.reason));
        if table::allows(basis, self.gates(), judged.map(|(opinion, _)| opinion)) {
            return match (basis, judged) {
                (_, Some((_, reason))) => ruling(
                    Verdict::Allow,
                    "verdict_allow",
                    format!("The judge allows it: {reason}"),
                ),
                (AllowBasis::Approval, None) => {
                    let (code, reason) = approval_reason(self.context);
                    ruling(Verdict::Allow, code, reason)
                }
                (_, None) => ruling(
                    Verdict::Allow,
                    &self.assessment.code,
                    &self.assessment.reason,
                ),
            };
        }
        let (code, why) = match (self.tripped.first(), failure, judged) {
            (Some(HealthGate::AuditHealth), ..) => {
                ("audit_unhealthy".into(), self.audit_fault().unwrap_or_default())
            }
            (Some(HealthGate::Telemetry), ..) => (
                "telemetry_disabled".into(),
                "Sayso does not see this session's prompts, so it allows nothing. Run `sayso doctor`.".into(),
            ),
            (_, Some((code, why)), _) => {
                (code, format!("The judge gave no verdict, so a human must decide: {why}."))
            }
            (_, _, Some((opinion @ (Opinion::Defer | Opinion::Deny), reason))) => (
                format!("verdict_{opinion}"),
                format!("The judge does not allow it, so a human must decide: {reason}"),
            ),
            _ if self.health.current => (
                "generation_stale".into(),
                "Sayso never saw this turn's prompt, so the judge cannot weigh the call and it needs you. Your next prompt mends that.".into(),
            ),
            _ => (
                "generation_stale".into(),
                "The session, the config or the constitution changed while this was being decided, so it needs you.".into(),
            ),
        };
        (Verdict::Defer, code, why)
    }

    /// Asks the model. Without a judgment the result-kind gate is tripped, and the error is a code and why.
    fn consult(&mut self) -> Result<Judgment, (String, String)> {
        let refused = |refusal: Refusal| (refusal.code.to_owned(), refusal.says);
        let judgment = judge::question(
            self.request,
            self.context,
            &self.assessment,
            &self.background,
        )
        .map_err(refused)
        .and_then(|question| {
            let reply = self
                .host
                .ask(&question)
                .map_err(|failure| (failure.code.to_string(), failure.detail))?;
            judge::check(&reply.text).map_err(refused)
        });
        self.judgment = judgment.as_ref().ok().cloned();
        self.tripped
            .extend(judgment.is_err().then_some(HealthGate::ResultKind));
        judgment
    }

    fn audit_fault(&self) -> Option<String> {
        let fault = self.health.fault.as_ref()?;
        Some(format!(
            "Sayso allows nothing while its log is unhealthy: {fault}. Look into it, then run `sayso log resume`."
        ))
    }

    /// The last gate: an allow stands only once its record is synced.
    fn record(self, (verdict, code, message): Conclusion, opine: bool) -> Decision {
        let warnings = self
            .context
            .config
            .warning()
            .into_iter()
            .chain(self.audit_fault());
        let mut decision = Decision {
            warnings: warnings.filter(|warning| *warning != message).collect(),
            verdict,
            code,
            message,
            mode: self.context.config.mode(),
            assessment: self.assessment,
            judgment: self.judgment,
            tripped: self.tripped,
            opine,
        };
        if let Err(why) = self.host.append(&decision) {
            decision.tripped.push(HealthGate::ReviewAcknowledgement);
            decision.opine = false;
            if verdict == Verdict::Allow {
                decision.verdict = Verdict::Defer;
                decision.code = "review_unacknowledged".into();
                decision.message =
                    format!("A human must decide, because the decision was not recorded: {why}.");
            } else {
                decision
                    .warnings
                    .push(format!("This decision was not recorded: {why}."));
            }
        }
        decision
    }
}
