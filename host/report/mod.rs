//! What the log says about turning Enforce on: prompts, the judge against the human, failures and cost.

mod calls;
mod rules;

pub use rules::Proposal;

use crate::log::{Audit, Period, Progress, walk};
use crate::store::Store;
use crate::wire::{Entry, Exchange, Mode, Needs, Opinion, Stage, Verdict};
use anyhow::{Context, Result, anyhow};
use calls::{Calls, Ran, ToolCall};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::mpsc;

/// How many false allows are listed. All are counted.
const MAX_LISTED: usize = 10_000;
/// About how many bytes of records pass between the two threads at a time.
const BATCH_BYTES: usize = 256 << 10;
/// How the sessions of `sayso doctor` start. Their calls are canaries.
const CANARY: &str = "doctor-";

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

/// What a human said to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HumanAnswer {
    Approved,
    /// It was refused, or the turn ended without it.
    NotApproved,
    /// A human was asked, and the log does not show the answer.
    Unknown,
    /// As far as the log shows, nobody was asked.
    NotAsked,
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

/// Nearest-rank percentiles.
#[derive(Debug, Default, Serialize)]
pub struct Spread {
    pub count: usize,
    pub p50: Option<u32>,
    pub p95: Option<u32>,
    pub max: Option<u32>,
}

impl Spread {
    fn of(mut values: Vec<u32>) -> Self {
        values.sort_unstable();
        let rank = |percent: usize| {
            values
                .get((values.len() * percent).div_ceil(100).checked_sub(1)?)
                .copied()
        };
        Self {
            count: values.len(),
            p50: rank(50),
            p95: rank(95),
            max: rank(100),
        }
    }
}

impl Allowable {
    /// How many Enforce would have allowed.
    pub fn allowed(&self) -> u64 {
        self.by_constitution + self.by_judge
    }

    fn add(&mut self, call: &ToolCall) {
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

#[derive(Default)]
struct Tally {
    report: Report,
    gate_micros: Vec<u32>,
    model_millis: Vec<u32>,
    candidates: rules::Candidates,
}

impl Tally {
    fn failure(&mut self, code: &str) {
        *self.report.failures.entry(code.into()).or_default() += 1;
    }

    /// Counts what one run of the component cost, and whether it failed.
    fn run(&mut self, run: &Ran, is_decision: bool) {
        let small = |value: u64| u32::try_from(value).unwrap_or(u32::MAX);
        let mut micros = run.micros;
        for exchange in &run.exchanges {
            let Exchange::Ask(asked) = exchange else {
                continue;
            };
            micros = micros.saturating_sub(asked.millis.saturating_mul(1000));
            match &asked.answer {
                Ok(reply) if reply.reused => self.report.model_reused += 1,
                Ok(reply) => {
                    self.model_millis.push(small(asked.millis));
                    self.report.input_tokens += u64::from(reply.input_tokens.unwrap_or(0));
                    self.report.output_tokens += u64::from(reply.output_tokens.unwrap_or(0));
                }
                Err(_) => {}
            }
        }
        self.gate_micros.extend(is_decision.then(|| small(micros)));
        if !run.decision.tripped.is_empty() || run.decision.code == "config_invalid" {
            self.failure(&run.decision.code);
        }
    }

    /// Counts a call about which nothing more will be heard.
    fn call(&mut self, call: ToolCall) {
        let report = &mut self.report;
        report.calls += 1;
        *report.needs.entry(call.needs).or_default() += 1;
        *report.verdicts.entry(call.verdict).or_default() += 1;
        let asked = call.answer != HumanAnswer::NotAsked;
        match call.mode {
            Some(Mode::Shadow) => {
                report.shadow.add(&call);
                if asked {
                    let before = report.prompts.allowed();
                    report.prompts.add(&call);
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
        self.candidates.add(&call);
        let Some((opinion, reason)) = call.judgment else {
            return;
        };
        *report
            .judge
            .entry(opinion)
            .or_default()
            .entry(call.answer)
            .or_default() += 1;
        if opinion == Opinion::Allow {
            report.risks_overridden += u64::from(call.risky);
            if call.answer == HumanAnswer::NotApproved && report.false_allows.len() < MAX_LISTED {
                report.false_allows.push(FalseAllow {
                    seq: call.seq,
                    call: call.summary,
                    reason,
                    risk: call.risky,
                });
            }
        }
    }

    fn record(
        &mut self,
        calls: &mut Calls,
        Copied {
            seq,
            time,
            kind,
            body,
        }: Copied,
    ) -> serde_json::Result<()> {
        if kind == "decision" || kind == "opinion" {
            let run: Ran = serde_json::from_str(&body)?;
            if run.origin.session.starts_with(CANARY) {
                return Ok(());
            }
            self.run(&run, kind == "decision");
            if kind == "opinion" {
                calls.opinion(run);
                return Ok(());
            }
            self.report.from.get_or_insert_with(|| time.clone());
            self.report.to = Some(time);
            self.candidates.see(&run);
            calls.decision(seq, run);
            return Ok(());
        }
        match Entry::from_body(&kind, &body)? {
            entry
                if entry
                    .origin()
                    .is_some_and(|origin| origin.session.starts_with(CANARY)) => {}
            Entry::Failure(failure) => {
                self.failure(&failure.code);
                calls.failure(seq, *failure);
            }
            Entry::Outcome(outcome) => calls.outcome(&outcome),
            Entry::Decision(_) | Entry::Opinion(_) | Entry::Admin(_) => {}
        }
        Ok(())
    }
}

/// A record on its way from the thread that checks the chain to the one that counts.
struct Copied {
    seq: u64,
    time: String,
    kind: String,
    body: String,
}

fn count(records: impl Iterator<Item = Copied>) -> Result<Report> {
    let (mut tally, mut calls) = (Tally::default(), Calls::default());
    for record in records {
        let seq = record.seq;
        tally
            .record(&mut calls, record)
            .with_context(|| format!("cannot read record {seq}"))?;
        while let Some(call) = calls.overdue() {
            tally.call(call);
        }
    }
    while let Some(call) = calls.oldest() {
        tally.call(call);
    }
    let Tally {
        report,
        gate_micros,
        model_millis,
        candidates,
    } = tally;
    let (gate_micros, model_millis) = (Spread::of(gate_micros), Spread::of(model_millis));
    Ok(Report {
        gate_micros,
        model_millis,
        rules: candidates.best(),
        ..report
    })
}

/// Reports on the records in `period`.
pub fn report(store: &Store, period: &Period, progress: Progress) -> Result<(Report, Audit)> {
    std::thread::scope(|scope| {
        let (send, receive) = mpsc::sync_channel::<Vec<Copied>>(2);
        let counter = scope.spawn(|| count(receive.into_iter().flatten()));
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let audit = walk(store, progress, |record| {
            if period.holds(record) {
                let [time, kind, body] = [record.time, record.kind, record.body].map(String::from);
                bytes += body.len();
                batch.push(Copied {
                    seq: record.seq,
                    time,
                    kind,
                    body,
                });
            }
            if bytes > BATCH_BYTES {
                bytes = 0;
                send.send(std::mem::take(&mut batch))?;
            }
            Ok(())
        });
        // A counter that has stopped listening says why below.
        let _ = send.send(batch);
        drop(send);
        let report = counter
            .join()
            .map_err(|_| anyhow!("the report could not be counted"))??;
        Ok((report, audit?))
    })
}
