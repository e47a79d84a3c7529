//! Answers the component's imports during a live call, and notes each answer for replay.

use super::{Gate, Inquiry, Watch};
use crate::runtime::{Export, Fault, Imports};
use crate::wire::{
    AppendError, Asked, Context, Decision, Entry, Exchange, Failure, FailureCode, Health,
};
use crate::wire::{CONTRACT, Origin, Question, Reply, Request, Run};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

pub use crate::services::TIME_TO_RECORD;

/// A call as the component sees it, which is all that a later `opine` needs.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Case {
    pub origin: Origin,
    /// The sequence number of the decision that an opinion follows.
    pub follows: Option<u64>,
    pub request: Request,
    pub context: Context,
    /// The prompts that enter `context` only if the model is asked.
    #[serde(default)]
    pub withheld: Vec<String>,
    /// The user's earlier refusals, which likewise enter it only then.
    #[serde(default)]
    pub refusals: Vec<String>,
    /// Needed only until the decision, whose context holds them.
    #[serde(skip)]
    pub known: Vec<crate::wire::Answer>,
}

pub(super) struct Recorder {
    pub gate: Gate,
    pub export: Export,
    pub case: Case,
    pub watch: Option<Watch>,
    pub started: Instant,
    pub exchanges: Vec<Exchange>,
    /// What the model was asked, and its redacted reply, unless that was a repeat.
    pub fresh: Option<(Question, Reply)>,
    /// The decision that was synced, and its sequence number. It outlives a trap.
    pub stored: Arc<OnceLock<(u64, Decision)>>,
}

impl Recorder {
    fn inquiry<'a>(&'a self, question: &'a Question) -> Inquiry<'a> {
        let deadline = self.started + Duration::from_millis(self.gate.config().file.timeout_ms);
        Inquiry {
            question,
            origin: &self.case.origin,
            digests: self.gate.digests(),
            deadline,
        }
    }

    fn consult(&self, question: &Question) -> Result<Result<Reply, Failure>, Fault> {
        let gate = &self.gate;
        let Some(model) = &gate.0.model else {
            return Ok(Err(
                FailureCode::NoModel.because("this host was given no model")
            ));
        };
        let inquiry = self.inquiry(question);
        let answer = model.ask(&inquiry);
        // The answer is recorded as the component sees it, so it is redacted first.
        Ok(match answer {
            Ok(_) if Instant::now() > inquiry.deadline => {
                Err(FailureCode::Timeout.because("the answer came too late"))
            }
            Ok(reply) => Ok(Reply {
                text: gate.redact(&reply.text)?,
                ..reply
            }),
            Err(failure) => Err(failure.code.because(gate.redact(&failure.detail)?)),
        })
    }
}

impl Imports for Recorder {
    fn status(&mut self) -> Result<Health, Fault> {
        let current =
            self.gate.is_current() && self.watch.as_ref().is_none_or(|unchanged| unchanged());
        let health = Health {
            fault: self.gate.0.log.fault(),
            current,
        };
        self.exchanges.push(Exchange::Status(health.clone()));
        Ok(health)
    }

    fn append(&mut self, decision: Decision) -> Result<Result<(), AppendError>, Fault> {
        if let Err(error) = self.gate.keep_what_is_in_force() {
            // A record that cannot be replayed is a failed write like any other.
            let why = crate::log::FileLog::new(&self.gate.0.store).fail(&format!("{error:#}"));
            return Ok(Err(AppendError::Unavailable(why)));
        }
        let run = Box::new(Run {
            contract: CONTRACT.into(),
            origin: self.case.origin.clone(),
            follows: self.case.follows,
            digests: self.gate.digests().clone(),
            request: self.case.request.clone(),
            context: self.case.context.clone(),
            exchanges: std::mem::take(&mut self.exchanges),
            decision,
            micros: self
                .started
                .elapsed()
                .as_micros()
                .try_into()
                .unwrap_or(u64::MAX),
        });
        let entry = match self.export {
            Export::Decide => Entry::Decision(run),
            Export::Opine => Entry::Opinion(run),
        };
        let appended = self
            .gate
            .0
            .log
            .append(&entry, Instant::now() + TIME_TO_RECORD);
        if let (Ok(seq), Entry::Decision(run) | Entry::Opinion(run)) = (&appended, entry) {
            if let (Some(model), Some((question, reply)), Some(_)) =
                (&self.gate.0.model, &self.fresh, &run.decision.judgment)
            {
                model.remember(&self.inquiry(question), reply);
            }
            self.stored.get_or_init(|| (*seq, run.decision));
        }
        Ok(appended.map(drop))
    }

    fn ask(&mut self, question: Question) -> Result<Result<Reply, Failure>, Fault> {
        let began = Instant::now();
        let answer = self.consult(&question)?;
        let millis = began.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        self.exchanges.push(Exchange::Ask(Asked {
            question: question.digest(),
            answer: answer.clone(),
            millis,
        }));
        self.fresh = answer
            .clone()
            .ok()
            .filter(|reply| !reply.reused)
            .map(|reply| (question, reply));
        Ok(answer)
    }
}
