//! Joins the records about one tool call: its decisions, the model's opinion and what the agent reported.

use super::{
    CANARY_SESSION, CallReader, HumanAnswer, OwnedRecord, RecordedFailure, RecordedRun, ToolCall,
};
use crate::wire::{Event, Origin, Outcome, Stage};
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::collections::{BTreeMap, HashMap};

/// How many calls wait for further records. It bounds the memory that reading takes.
const WINDOW: usize = 20_000;

/// What a record is to the calls before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joined {
    /// It begins a call.
    Begins,
    /// It decides a call again, and takes the place of the decision with this number.
    Replaces(u64),
    /// It adds to a call, or is about none.
    Follows,
}

/// Makes calls of one log's records.
pub struct CallJoiner<Note> {
    log: usize,
    /// By the number of the first record about each.
    waiting: BTreeMap<u64, ToolCall<Note>>,
    /// From a second decision's number to the first's.
    seconds: HashMap<u64, u64>,
    /// The calls that may still run, by session and name.
    open: HashMap<String, HashMap<String, u64>>,
}

impl<Note> CallJoiner<Note> {
    pub fn new(log: usize) -> Self {
        Self {
            log,
            waiting: BTreeMap::new(),
            seconds: HashMap::new(),
            open: HashMap::new(),
        }
    }

    /// Takes the next record, and gives `reader` the calls that have waited long enough.
    pub fn add(
        &mut self,
        record: OwnedRecord,
        reader: &mut impl CallReader<Note = Note>,
    ) -> Result<Joined> {
        let joined = self
            .join(&record, reader)
            .with_context(|| format!("cannot read record {}", record.seq))?;
        self.release(WINDOW, reader)?;
        Ok(joined)
    }

    /// Gives `reader` the calls that are left.
    pub fn finish(mut self, reader: &mut impl CallReader<Note = Note>) -> Result<()> {
        self.release(0, reader)
    }

    fn release(&mut self, keep: usize, reader: &mut impl CallReader<Note = Note>) -> Result<()> {
        while self.waiting.len() > keep
            && let Some((first, call)) = self.waiting.pop_first()
        {
            self.close(&call.origin, first);
            call.second.and_then(|second| self.seconds.remove(&second));
            reader.call(call)?;
        }
        Ok(())
    }

    fn join(
        &mut self,
        record: &OwnedRecord,
        reader: &mut impl CallReader<Note = Note>,
    ) -> Result<Joined> {
        let OwnedRecord {
            seq,
            time,
            kind,
            body,
        } = record;
        let is_real = |origin: &Origin| !origin.session.starts_with(CANARY_SESSION);
        match kind.as_str() {
            "decision" => {
                let run: RecordedRun = serde_json::from_str(body)?;
                if is_real(&run.origin) {
                    let (note, approved) = (reader.decision(&run), run.context.approval.is_some());
                    let call = ToolCall::decided(self.log, *seq, time.parse()?, run, note);
                    return Ok(self.decision(call, approved));
                }
            }
            "opinion" => {
                let run: RecordedRun = serde_json::from_str(body)?;
                reader.opinion(&run);
                if let Some(call) = self.decided_by(run.follows) {
                    call.judgment = run.judgment().or(call.judgment.take());
                    call.last_seq = *seq;
                }
            }
            "failure" => {
                let failure: RecordedFailure = serde_json::from_str(body)?;
                if is_real(&failure.origin) {
                    let note = reader.failure(&failure);
                    return Ok(self.failure(*seq, time.parse()?, failure, note));
                }
            }
            "outcome" => self.outcome(*seq, &serde_json::from_str(body)?),
            _ => {}
        }
        Ok(Joined::Follows)
    }

    fn open_call(&mut self, origin: &Origin) -> Option<(u64, &mut ToolCall<Note>)> {
        let first = *self.open.get(&origin.session)?.get(&origin.call)?;
        Some((first, self.waiting.get_mut(&first)?))
    }

    fn decided_by(&mut self, seq: Option<u64>) -> Option<&mut ToolCall<Note>> {
        let seq = seq?;
        self.waiting.get_mut(self.seconds.get(&seq).unwrap_or(&seq))
    }

    fn begin(&mut self, call: ToolCall<Note>) -> Joined {
        let session = self.open.entry(call.origin.session.clone()).or_default();
        session.insert(call.origin.call.clone(), call.seq);
        self.waiting.insert(call.seq, call);
        Joined::Begins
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

    fn decision(&mut self, call: ToolCall<Note>, approved: bool) -> Joined {
        let seq = call.seq;
        let at_dialog = matches!(
            call.stage,
            Stage::Dialog | Stage::SandboxDialog | Stage::Reserved
        );
        match self.open_call(&call.origin) {
            Some((_, earlier)) if earlier.held && approved => {
                (earlier.answer, earlier.last_seq) = (HumanAnswer::Approved, seq);
                Joined::Follows
            }
            // The dialog that Sayso asked for decides nothing anew.
            Some((first, earlier))
                if at_dialog && earlier.stage == Stage::BeforeDialog && !earlier.raised =>
            {
                *earlier = ToolCall {
                    judgment: call.judgment.or(earlier.judgment.take()),
                    first_seq: first,
                    second: Some(seq),
                    raised: false,
                    ..call
                };
                self.seconds.insert(seq, first);
                Joined::Replaces(first)
            }
            // The call was decided before the tool, and this is only the dialog that followed.
            Some((first, earlier))
                if earlier.second.is_none()
                    && (call.stage == Stage::Reserved
                        || (at_dialog
                            && matches!(earlier.stage, Stage::Sole | Stage::BeforeDialog))) =>
            {
                (earlier.second, earlier.last_seq) = (Some(seq), seq);
                self.seconds.insert(seq, first);
                Joined::Follows
            }
            _ => self.begin(call),
        }
    }

    fn failure(
        &mut self,
        seq: u64,
        time: Timestamp,
        failure: RecordedFailure,
        note: Note,
    ) -> Joined {
        let before_dialog = self
            .open_call(&failure.origin)
            .filter(|(_, call)| call.stage == Stage::BeforeDialog);
        let earlier = failure.withdraws.or(before_dialog.map(|(first, _)| first));
        if let Some(call) = self.decided_by(earlier) {
            call.fail(failure.code, &failure.message);
            call.last_seq = seq;
            return Joined::Follows;
        }
        // A hook that could not read its event names no call.
        if failure.origin.call.is_empty() {
            return Joined::Follows;
        }
        self.begin(ToolCall::undecided(self.log, seq, time, failure, note))
    }

    fn outcome(&mut self, seq: u64, Outcome { origin, event }: &Outcome) {
        if *event == Event::TurnEnded {
            return self.end_turn(&origin.session);
        }
        let Some((first, call)) = self.open_call(origin) else {
            return;
        };
        call.last_seq = seq;
        call.held |= *event == Event::Held;
        call.ran |= *event == Event::Ran;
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
}
