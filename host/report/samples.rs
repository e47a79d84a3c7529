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
            judge_said: judge_said.unwrap_or_default(),
        });
        let keep = |newest: &mut Newest, most| {
            newest.insert((call.time, call.log, call.seq), Arc::clone(&sample));
            if newest.len() > most {
                newest.pop_first();
            }
        };
        let is_blocked = sample.fate == Fate::Blocked;
        keep(
            if call.prompted() || is_blocked {
                &mut self.notable
            } else {
                &mut self.quiet
            },
            MAX_ROWS,
        );
        let is_still_held = call.held && sample.fate == Fate::Unanswered;
        if is_blocked || is_still_held || (call.raised && sample.fate == Fate::NotApproved) {
            keep(&mut self.stopped, MAX_CASES);
        }
        match (opinion, call.answer) {
            (Some(Opinion::Allow), HumanAnswer::NotApproved) => {
                keep(&mut self.judge_too_bold, MAX_CASES)
            }
            (Some(Opinion::Defer | Opinion::Deny), HumanAnswer::Approved) => {
                keep(&mut self.judge_too_wary, MAX_CASES)
            }
            _ => {}
        }
    }
}
