//! What the log says of Sayso's worth and cost: prompts saved and added, the judge against the human, and failures.

mod page;
mod prompts;
mod rules;
mod samples;
mod spread;

pub use crate::history::HumanAnswer;
pub use page::{PageExtras, UndoableCopy, page};
pub use prompts::{AddedPrompt, PromptCounts};
pub use rules::Proposal;
pub use spread::Spread;

use crate::history::{
    self, CallReader, Fate, LogSource, RecordedFailure, RecordedRun, Selection, ToolCall,
};
use crate::log::{Audit, Period, Progress};
use crate::store::Store;
use crate::wire::{Exchange, Mode, Needs, Opinion, Stage, Verdict, counted};
use anyhow::Result;
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use prompts::{AddedPrompts, PromptCause};
use samples::Samples;
use serde::Serialize;
use spread::Histogram;
use std::collections::BTreeMap;

/// How many false allows are listed. All are counted.
const MAX_LISTED: usize = 10_000;

/// The report, as `--json` prints it.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The times of the first and the last call.
    pub from: Option<String>,
    pub to: Option<String>,
    /// Tool calls, each counted once however many events it had.
    pub calls: u64,
    pub needs: BTreeMap<Needs, u64>,
    pub verdicts: BTreeMap<Verdict, u64>,
    /// Who had the last word on them.
    pub decided: BTreeMap<Fate, u64>,
    /// How often a human was interrupted, and how often they would have been.
    pub interruptions: PromptCounts,
    /// The prompts that Sayso added, commonest first.
    pub added: Vec<AddedPrompt>,
    /// The interruptions by local day, by project's name, and by `user@machine` where records say.
    pub days: BTreeMap<Date, PromptCounts>,
    pub projects: BTreeMap<String, PromptCounts>,
    pub people: BTreeMap<String, PromptCounts>,
    /// Calls in Shadow, and on whose say-so Enforce would have allowed them.
    pub shadow: Allowable,
    /// The same for those that were put to a human: the prompts that Enforce would have saved.
    pub prompts: Allowable,
    /// Those of them whose agent lets no hook skip a dialog. They are saved only once it is told not to ask.
    pub prompts_agent_keeps: u64,
    /// Calls in Shadow at which the agent may have prompted without telling Sayso.
    pub prompts_unknown: u64,
    /// Calls that were put to a human in Enforce.
    pub prompts_in_enforce: u64,
    /// For each of the judge's verdicts, what the human said.
    pub judge: BTreeMap<Opinion, BTreeMap<HumanAnswer, u64>>,
    /// Calls that the model allowed and the human did not approve.
    pub false_allows: Vec<FalseAllow>,
    /// Calls that the model allowed and a risk kept from being allowed.
    pub risks_overridden: u64,
    pub failures: BTreeMap<String, u64>,
    /// The gate's own time up to its record, without the model's.
    pub gate_micros: Spread,
    pub model_millis: Spread,
    pub model_reused: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub rules: Vec<Proposal>,
    #[serde(skip)]
    samples: Samples,
}

/// Some calls, by what Enforce would have made of them.
#[derive(Debug, Default, Serialize)]
pub struct Allowable {
    pub total: u64,
    pub by_constitution: u64,
    pub by_judge: u64,
    /// They need the judge, which gave no opinion.
    pub no_opinion: u64,
}

#[derive(Debug, Serialize)]
pub struct FalseAllow {
    pub seq: u64,
    pub call: String,
    /// The model's reason.
    pub reason: String,
    /// Whether a risk would have kept Enforce from allowing it.
    pub risk: bool,
}

impl Report {
    /// The first and the last local day.
    pub fn dates(&self) -> String {
        let mut days: Vec<_> = self
            .days
            .keys()
            .take(1)
            .chain(self.days.keys().next_back())
            .map(Date::to_string)
            .collect();
        days.dedup();
        days.join(" to ")
    }

    /// What a reader must know beside the counts of prompts, a sentence each.
    pub fn remarks(&self) -> Vec<String> {
        let (counts, shadow) = (&self.interruptions, &self.shadow);
        let remarks = [
            (
                shadow.total,
                format!(
                    "Enforce would have allowed {} of {}: {} by rule, {} by the judge.",
                    shadow.allowed(),
                    counted(shadow.total, "call"),
                    shadow.by_constitution,
                    shadow.by_judge
                ),
            ),
            (
                counts.maybe_anyway,
                format!(
                    "The agent might have asked about {} of the added ones by itself.",
                    counts.maybe_anyway
                ),
            ),
            (
                counts.unjudged,
                format!(
                    "The judge gave no opinion on {}, so Enforce is taken to change nothing there.",
                    counted(counts.unjudged, "call")
                ),
            ),
            (
                self.prompts_agent_keeps,
                format!(
                    "To save {} more, also tell the agent not to ask: it lets no hook skip a dialog.",
                    self.prompts_agent_keeps
                ),
            ),
            (
                self.prompts_unknown,
                format!(
                    "Whether you were asked is unknown for {}.",
                    counted(self.prompts_unknown, "call")
                ),
            ),
        ];
        remarks
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(_, remark)| remark)
            .collect()
    }
}

impl Allowable {
    /// How many Enforce would have allowed.
    pub fn allowed(&self) -> u64 {
        self.by_constitution + self.by_judge
    }

    fn add(&mut self, call: &ToolCall<CallNote>) {
        self.total += 1;
        match (
            call.needs,
            call.judgment.as_ref().map(|(opinion, _)| opinion),
        ) {
            _ if call.stage == Stage::Reserved || call.failed => {}
            (Needs::Nobody, _) => self.by_constitution += 1,
            (Needs::Judge, Some(Opinion::Allow)) => self.by_judge += 1,
            (Needs::Judge, None) => self.no_opinion += 1,
            (Needs::Judge | Needs::Human | Needs::Forbidden, _) => {}
        }
    }
}

/// What a report keeps of a call's effects.
#[derive(Default)]
struct CallNote {
    wanted: rules::Wanted,
    cause: PromptCause,
}

struct Tally {
    report: Report,
    zone: TimeZone,
    span: Option<(Timestamp, Timestamp)>,
    gate_micros: Histogram,
    model_millis: Histogram,
    candidates: rules::Candidates,
    added: AddedPrompts,
}

impl Tally {
    fn count_failure(&mut self, code: &str) {
        *self.report.failures.entry(code.into()).or_default() += 1;
    }

    /// Counts what the model cost in one run, and whether the run failed. Returns the gate's own microseconds.
    fn count_run(&mut self, run: &RecordedRun) -> u64 {
        let mut micros = run.micros;
        for exchange in &run.exchanges {
            let Exchange::Ask(asked) = exchange else {
                continue;
            };
            micros = micros.saturating_sub(asked.millis.saturating_mul(1000));
            match &asked.answer {
                Ok(reply) if reply.reused => self.report.model_reused += 1,
                Ok(reply) => {
                    self.model_millis.add(asked.millis);
                    self.report.input_tokens += u64::from(reply.input_tokens.unwrap_or(0));
                    self.report.output_tokens += u64::from(reply.output_tokens.unwrap_or(0));
                }
                Err(_) => {}
            }
        }
        if !run.decision.tripped.is_empty() || run.decision.code == "config_invalid" {
            self.count_failure(&run.decision.code);
        }
        micros
    }

    fn count_interruptions(&mut self, call: &ToolCall<CallNote>) {
        let (report, counts) = (&mut self.report, PromptCounts::of(call));
        report.interruptions += counts;
        *report
            .days
            .entry(self.zone.to_datetime(call.time).date())
            .or_default() += counts;
        *report.projects.entry(call.project.clone()).or_default() += counts;
        if let Some((user, machine)) = call.user.as_ref().zip(call.machine.as_ref()) {
            *report
                .people
                .entry(format!("{user}@{machine}"))
                .or_default() += counts;
        }
        if counts.added > 0 {
            self.added.add(call);
        }
    }

    fn count_modes(&mut self, call: &ToolCall<CallNote>) {
        let (report, asked) = (&mut self.report, call.answer != HumanAnswer::NotAsked);
        match call.mode {
            Some(Mode::Shadow) => {
                report.shadow.add(call);
                if asked {
                    let before = report.prompts.allowed();
                    report.prompts.add(call);
                    // An agent that lets a hook answer its dialog has a stage for that.
                    if call.stage == Stage::Sole {
                        report.prompts_agent_keeps += report.prompts.allowed() - before;
                    }
                }
                report.prompts_unknown +=
                    u64::from(!asked && call.stage == Stage::Sole && call.verdict != Verdict::Deny);
            }
            Some(Mode::Enforce) => report.prompts_in_enforce += u64::from(asked),
            None => {}
        }
    }

    fn count_judgment(&mut self, call: &ToolCall<CallNote>) {
        let Some((opinion, reason)) = &call.judgment else {
            return;
        };
        let (report, risk) = (&mut self.report, call.risk.is_some());
        *report
            .judge
            .entry(*opinion)
            .or_default()
            .entry(call.answer)
            .or_default() += 1;
        if *opinion == Opinion::Allow {
            report.risks_overridden += u64::from(risk);
            if call.answer == HumanAnswer::NotApproved && report.false_allows.len() < MAX_LISTED {
                report.false_allows.push(FalseAllow {
                    seq: call.seq,
                    call: call.summary.clone(),
                    reason: reason.clone(),
                    risk,
                });
            }
        }
    }

    fn finish(self) -> Report {
        let [from, to] = [self.span.map(|span| span.0), self.span.map(|span| span.1)]
            .map(|time| Some(format!("{:.3}", time?)));
        Report {
            from,
            to,
            added: self.added.commonest(),
            gate_micros: self.gate_micros.spread(),
            model_millis: self.model_millis.spread(),
            rules: self.candidates.best(),
            ..self.report
        }
    }
}

impl CallReader for Tally {
    type Note = CallNote;

    fn decision(&mut self, run: &RecordedRun) -> CallNote {
        let micros = self.count_run(run);
        self.gate_micros.add(micros);
        self.candidates.see(run);
        CallNote {
            wanted: rules::wanted(&run.decision.assessment.effects),
            cause: PromptCause::of(run),
        }
    }

    fn opinion(&mut self, run: &RecordedRun) {
        self.count_run(run);
    }

    fn failure(&mut self, failure: &RecordedFailure) -> CallNote {
        self.count_failure(&failure.code);
        CallNote::default()
    }

    fn call(&mut self, call: ToolCall<CallNote>) -> Result<()> {
        let (first, last) = self.span.unwrap_or((call.time, call.time));
        self.span = Some((first.min(call.time), last.max(call.time)));
        self.report.calls += 1;
        *self.report.needs.entry(call.needs).or_default() += 1;
        *self.report.verdicts.entry(call.verdict).or_default() += 1;
        *self.report.decided.entry(call.fate()).or_default() += 1;
        self.count_interruptions(&call);
        self.count_modes(&call);
        self.count_judgment(&call);
        self.candidates.add(&call);
        self.report.samples.add(&call);
        Ok(())
    }
}

/// Reports on the selected calls of several logs as one, and says what it found of each chain.
pub fn report_on(
    logs: &[LogSource],
    selection: &Selection,
    progress: Progress,
) -> Result<(Report, Vec<Audit>)> {
    let mut tally = Tally {
        report: Report::default(),
        zone: TimeZone::system(),
        span: None,
        gate_micros: Histogram::default(),
        model_millis: Histogram::default(),
        candidates: rules::Candidates::default(),
        added: AddedPrompts::default(),
    };
    let audits = history::read(logs, selection, progress, &mut tally)?;
    Ok((tally.finish(), audits))
}

/// Reports on the records in `period`.
pub fn report(store: &Store, period: &Period, progress: Progress) -> Result<(Report, Audit)> {
    let selection = Selection {
        period: period.clone(),
        project: None,
    };
    let (report, mut audits) = report_on(&[LogSource::Own(store.clone())], &selection, progress)?;
    Ok((report, audits.pop().unwrap_or_default()))
}
