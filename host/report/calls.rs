//! Joins the records about one tool call: its decisions, the model's opinion and what the agent reported.

use super::HumanAnswer;
use super::rules::{self, Wanted};
use crate::wire::{
    Breakdown, Effect, Event, Exchange, HealthGate, Judgment, Mode, Needs, Opinion, Origin,
};
use crate::wire::{Outcome, Request, Stage, Verdict, excerpt};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::{BTreeMap, HashMap};

/// How many calls wait for further records. It bounds the memory that a report takes.
const WINDOW: usize = 20_000;
/// The most characters of a call or a reason that are kept.
const EXCERPT: usize = 200;

/// The parts of a [`Run`](crate::wire::Run) that a report reads. Skipping the rest halves its time.
#[derive(Deserialize)]
pub(super) struct Ran {
    pub origin: Origin,
    follows: Option<u64>,
    request: Request,
    pub context: Setting,
    pub exchanges: Vec<Exchange>,
    pub decision: Ruled,
    pub micros: u64,
}

#[derive(Deserialize)]
pub(super) struct Setting {
    stage: Stage,
    approval: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Ruled {
    verdict: Verdict,
    pub code: String,
    mode: Mode,
    pub assessment: Assessed,
    judgment: Option<Judgment>,
    #[serde(default)]
    pub tripped: Vec<HealthGate>,
}

#[derive(Deserialize)]
pub(super) struct Assessed {
    needs: Needs,
    risk: Option<IgnoredAny>,
    pub effects: Vec<Effect>,
}

/// One tool call, as its latest decision has it.
pub(super) struct ToolCall {
    pub seq: u64,
    origin: Origin,
    pub summary: String,
    /// None if the component did not decide.
    pub mode: Option<Mode>,
    pub stage: Stage,
    pub needs: Needs,
    pub risky: bool,
    pub verdict: Verdict,
    /// Whether the host had to defer it, whatever the component said.
    pub failed: bool,
    pub judgment: Option<(Opinion, String)>,
    pub answer: HumanAnswer,
    /// Whether it waits for `sayso approve`, which outlasts the turn.
    held: bool,
    pub wanted: Wanted,
    /// The number of a second decision about it.
    second: Option<u64>,
}

#[derive(Default)]
pub(super) struct Calls {
    /// By the number of the first record about each.
    waiting: BTreeMap<u64, ToolCall>,
    /// From a second decision's number to the first's.
    seconds: HashMap<u64, u64>,
    /// The calls that may still run, by session and name.
    open: HashMap<String, HashMap<String, u64>>,
}

fn brief(judgment: Option<Judgment>) -> Option<(Opinion, String)> {
    judgment.map(|judgment| (judgment.verdict, excerpt(&judgment.reason, EXCERPT).into()))
}

impl Calls {
    fn open_call(&mut self, origin: &Origin) -> Option<(u64, &mut ToolCall)> {
        let first = *self.open.get(&origin.session)?.get(&origin.call)?;
        Some((first, self.waiting.get_mut(&first)?))
    }

    fn decided_by(&mut self, seq: Option<u64>) -> Option<&mut ToolCall> {
        let seq = seq?;
        self.waiting.get_mut(self.seconds.get(&seq).unwrap_or(&seq))
    }

    fn begin(&mut self, call: ToolCall) {
        let Origin {
            session,
            call: name,
            ..
        } = call.origin.clone();
        self.open.entry(session).or_default().insert(name, call.seq);
        self.waiting.insert(call.seq, call);
    }

    fn close(&mut self, origin: &Origin, first: u64) {
        let Some(session) = self.open.get_mut(&origin.session) else {
            return;
        };
        if session.get(&origin.call) == Some(&first) {
            session.remove(&origin.call);
        }
        if session.is_empty() {
            self.open.remove(&origin.session);
        }
    }

    pub fn decision(&mut self, seq: u64, run: Ran) {
        let Ran {
            origin,
            request,
            context,
            decision,
            ..
        } = run;
        let call = ToolCall {
            seq,
            origin,
            summary: excerpt(&request.call.summary(), EXCERPT).into(),
            mode: Some(decision.mode),
            stage: context.stage,
            needs: decision.assessment.needs,
            risky: decision.assessment.risk.is_some(),
            verdict: decision.verdict,
            failed: false,
            judgment: brief(decision.judgment),
            answer: HumanAnswer::NotAsked,
            held: false,
            wanted: rules::wanted(&decision.assessment.effects),
            second: None,
        };
        let at_dialog = matches!(
            call.stage,
            Stage::Dialog | Stage::SandboxDialog | Stage::Reserved
        );
        match self.open_call(&call.origin) {
            Some((_, earlier)) if earlier.held && context.approval.is_some() => {
                earlier.answer = HumanAnswer::Approved
            }
            Some((first, earlier)) if at_dialog && earlier.stage == Stage::BeforeDialog => {
                let judgment = call.judgment.or(earlier.judgment.take());
                *earlier = ToolCall {
                    judgment,
                    second: Some(seq),
                    ..call
                };
                self.seconds.insert(seq, first);
            }
            // The call was decided before the tool, and this is only the dialog that followed.
            Some((first, earlier))
                if earlier.second.is_none()
                    && (call.stage == Stage::Reserved
                        || (earlier.stage, call.stage) == (Stage::Sole, Stage::Dialog)) =>
            {
                earlier.second = Some(seq);
                self.seconds.insert(seq, first);
            }
            _ => self.begin(call),
        }
    }

    pub fn opinion(&mut self, run: Ran) {
        if let Some(call) = self.decided_by(run.follows) {
            call.judgment = brief(run.decision.judgment).or(call.judgment.take());
        }
    }

    pub fn failure(&mut self, seq: u64, failure: Breakdown) {
        if let Some(call) = self.decided_by(failure.withdraws) {
            (call.verdict, call.failed) = (Verdict::Defer, true);
            return;
        }
        match self.open_call(&failure.origin) {
            Some((_, call)) if call.stage == Stage::BeforeDialog => {
                (call.verdict, call.failed) = (Verdict::Defer, true)
            }
            // A hook that could not read its event names no call.
            _ if failure.origin.call.is_empty() => {}
            _ => self.begin(ToolCall {
                seq,
                origin: failure.origin,
                summary: String::new(),
                mode: None,
                stage: Stage::Sole,
                needs: Needs::Human,
                risky: false,
                verdict: Verdict::Defer,
                failed: true,
                judgment: None,
                answer: HumanAnswer::NotAsked,
                held: false,
                wanted: Wanted::default(),
                second: None,
            }),
        }
    }

    pub fn outcome(&mut self, Outcome { origin, event }: &Outcome) {
        if *event == Event::TurnEnded {
            return self.end_turn(&origin.session);
        }
        let Some((first, call)) = self.open_call(origin) else {
            return;
        };
        call.held |= *event == Event::Held;
        call.answer = match (event, call.answer) {
            (Event::Asked | Event::Held, HumanAnswer::NotAsked) => HumanAnswer::Unknown,
            // A call that runs unasked was let through by the agent's rules or by Sayso, not by a human.
            (Event::Ran, HumanAnswer::Unknown) => HumanAnswer::Approved,
            (Event::Refused, _) => HumanAnswer::NotApproved,
            (_, answer) => answer,
        };
        if matches!(event, Event::Ran | Event::Refused) {
            self.close(origin, first);
        }
    }

    fn end_turn(&mut self, session: &str) {
        let Some(mut open) = self.open.remove(session) else {
            return;
        };
        open.retain(|_, first| {
            let Some(call) = self.waiting.get_mut(first) else {
                return false;
            };
            if call.answer == HumanAnswer::Unknown && !call.held {
                call.answer = HumanAnswer::NotApproved;
            }
            call.held
        });
        if !open.is_empty() {
            self.open.insert(session.into(), open);
        }
    }

    /// Takes the oldest call, if too many are waiting.
    pub fn overdue(&mut self) -> Option<ToolCall> {
        if self.waiting.len() > WINDOW {
            self.oldest()
        } else {
            None
        }
    }

    pub fn oldest(&mut self) -> Option<ToolCall> {
        let (first, call) = self.waiting.pop_first()?;
        self.close(&call.origin, first);
        call.second.and_then(|second| self.seconds.remove(&second));
        Some(call)
    }
}
