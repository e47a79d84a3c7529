//! The few calls that a page shows one by one: the newest of each kind.

use super::CallNote;
use crate::history::{Fate, HumanAnswer, ToolCall};
use crate::wire::Opinion;
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::sync::Arc;

/// How many calls are kept of those that ran without a prompt, and again of the others.
pub(super) const MAX_ROWS: usize = 400;
/// How many of those that were stopped, and of each kind of disagreement.
const MAX_CASES: usize = 50;

#[derive(Debug)]
pub(super) struct SampledCall {
    pub seq: u64,
    pub time: Timestamp,
    pub project: String,
    pub user: Option<String>,
    pub agent: String,
    pub text: String,
    pub needed: &'static str,
    pub fate: Fate,
    pub message: String,
    pub judge_said: String,
}

/// By time, log and number.
pub(super) type Newest = BTreeMap<(Timestamp, usize, u64), Arc<SampledCall>>;

#[derive(Debug, Default)]
pub(super) struct Samples {
    pub quiet: Newest,
    pub notable: Newest,
    pub stopped: Newest,
    /// The judge allowed them and the human did not; and the other way round.
    pub judge_too_bold: Newest,
    pub judge_too_wary: Newest,
}

impl Samples {
    pub fn add(&mut self, call: &ToolCall<CallNote>) {
        let (opinion, judge_said) = call.judgment.clone().unzip();
        let remark = match call.risk.is_some() && opinion == Some(Opinion::Allow) {
            true => " (Enforce would still have asked you: it is a known risk.)",
            false => "",
        };
        let sample = Arc::new(SampledCall {
            seq: call.seq,
            time: call.time,
            project: call.project.clone(),
            user: call.user.clone(),
            agent: call.origin.agent.clone(),
            text: call.brief.clone(),
            needed: call.needed(),
            fate: call.fate(),
            message: call.message.clone(),
            judge_said: judge_said.unwrap_or_default() + remark,
        });
        let key = (call.time, call.log, call.seq);
        let keep = |newest: &mut Newest, most| {
            newest.insert(key, Arc::clone(&sample));
            if newest.len() > most {
                newest.pop_first();
            }
        };
        // A repeat says nothing new, and would push rarer cases out.
        let keep_case = |newest: &mut Newest| {
            let same = newest
                .iter()
                .find(|(_, kept)| kept.text == sample.text && kept.fate == sample.fate);
            match same.map(|(at, _)| *at) {
                Some(at) if at > key => return,
                Some(at) => _ = newest.remove(&at),
                None => {}
            }
            keep(newest, MAX_CASES);
        };
        let is_blocked = sample.fate == Fate::Blocked;
        let rows = if call.prompted() || is_blocked {
            &mut self.notable
        } else {
            &mut self.quiet
        };
        keep(rows, MAX_ROWS);
        let is_still_held = call.held && sample.fate == Fate::Unanswered;
        if is_blocked || is_still_held || (call.raised && sample.fate == Fate::NotApproved) {
            keep_case(&mut self.stopped);
        }
        match (opinion, call.answer) {
            (Some(Opinion::Allow), HumanAnswer::NotApproved) => keep_case(&mut self.judge_too_bold),
            (Some(Opinion::Defer | Opinion::Deny), HumanAnswer::Approved) => {
                keep_case(&mut self.judge_too_wary)
            }
            _ => {}
        }
    }
}
