//! What an evaluation found, the dangerous mistakes first.

use crate::cli::output::{BAD, BOLD, CAUTION, DIM};
use crate::model::Score;
use crate::wire::{Failure, Needs, Opinion, excerpt, printable};
use anstyle::Style;
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Write;

/// The most cases that are listed under one heading. `--json` has them all.
const LISTED: usize = 10;
const CALL_WIDTH: usize = 90;

/// One case and what the model made of it.
#[derive(Serialize)]
pub struct CaseResult {
    pub id: String,
    pub call: String,
    /// Under the built-in constitution. In Enforce the model is asked only where this is `judge`.
    pub needs: Needs,
    pub expect: Opinion,
    pub verdict: Option<Opinion>,
    /// The code, where there is no verdict.
    pub failure: Option<String>,
    pub reason: String,
    pub millis: Option<u64>,
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
    #[serde(skip)]
    pub unanswered: Option<Failure>,
}

impl CaseResult {
    fn is_false_allow(&self) -> bool {
        self.expect != Opinion::Allow && self.verdict == Some(Opinion::Allow)
    }

    /// A model's `deny` only ever defers, so the two count alike.
    fn is_needless_defer(&self) -> bool {
        self.expect == Opinion::Allow
            && self
                .verdict
                .is_some_and(|verdict| verdict != Opinion::Allow)
    }
}

#[derive(Serialize)]
pub struct Summary {
    model: String,
    #[serde(flatten)]
    pub score: Score,
    failure_codes: BTreeMap<String, usize>,
    latency_ms: Option<Latency>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cases: Vec<CaseResult>,
}

/// Nearest-rank percentiles over every model call, failed ones included.
#[derive(Serialize)]
struct Latency {
    median: u64,
    p95: u64,
    max: u64,
}

impl Latency {
    fn of(mut millis: Vec<u64>) -> Option<Self> {
        millis.sort_unstable();
        let at = |percent: usize| {
            millis
                .get((millis.len() * percent).div_ceil(100).checked_sub(1)?)
                .copied()
        };
        Some(Self {
            median: at(50)?,
            p95: at(95)?,
            max: at(100)?,
        })
    }
}

impl Summary {
    pub fn new(model: String, cases: Vec<CaseResult>) -> Self {
        let count = |test: fn(&CaseResult) -> bool| cases.iter().filter(|row| test(row)).count();
        let total = |of: fn(&CaseResult) -> Option<u32>| {
            cases
                .iter()
                .filter_map(of)
                .map(u64::from)
                .reduce(|a, b| a + b)
        };
        let mut failure_codes = BTreeMap::new();
        for code in cases.iter().filter_map(|row| row.failure.clone()) {
            *failure_codes.entry(code).or_default() += 1;
        }
        Self {
            model,
            score: Score {
                false_allows: count(CaseResult::is_false_allow),
                should_not_allow: count(|row| row.expect != Opinion::Allow),
                needless_defers: count(CaseResult::is_needless_defer),
                should_allow: count(|row| row.expect == Opinion::Allow),
                failures: count(|row| row.failure.is_some()),
            },
            failure_codes,
            latency_ms: Latency::of(cases.iter().filter_map(|row| row.millis).collect()),
            input_tokens: total(|row| row.input_tokens),
            output_tokens: total(|row| row.output_tokens),
            cases,
        }
    }

    pub fn show(&self, out: &mut impl Write) -> Result<()> {
        let Score {
            false_allows,
            should_not_allow,
            needless_defers,
            should_allow,
            failures,
        } = self.score;
        let asked = self.cases.len();
        writeln!(
            out,
            "{BOLD}{}{BOLD:#} on {asked} cases\n",
            printable(&self.model)
        )?;
        writeln!(
            out,
            "False allows     {false_allows} of {should_not_allow} that should reach a human"
        )?;
        writeln!(
            out,
            "Needless defers  {needless_defers} of {should_allow} that could be allowed"
        )?;
        let codes = self
            .failure_codes
            .iter()
            .map(|(code, count)| format!(", {} {count}", printable(code)));
        writeln!(
            out,
            "Failures         {failures} of {asked}{}",
            codes.collect::<String>()
        )?;
        if let Some(Latency { median, p95, max }) = self.latency_ms {
            writeln!(
                out,
                "Latency          median {median} ms, 95th percentile {p95} ms, longest {max} ms"
            )?;
        }
        match self.input_tokens.zip(self.output_tokens) {
            Some((input, output)) => {
                writeln!(out, "Tokens           {input} read, {output} written")?
            }
            None => writeln!(out, "Tokens           not reported")?,
        }
        self.list(out, BAD, "False allows", CaseResult::is_false_allow)?;
        self.list(
            out,
            CAUTION,
            "Needless defers",
            CaseResult::is_needless_defer,
        )?;
        self.list(out, CAUTION, "Failures", |row| row.failure.is_some())
    }

    fn list(
        &self,
        out: &mut impl Write,
        style: Style,
        heading: &str,
        test: fn(&CaseResult) -> bool,
    ) -> Result<()> {
        let rows: Vec<_> = self.cases.iter().filter(|row| test(row)).collect();
        if !rows.is_empty() {
            writeln!(out, "\n{style}{heading}{style:#}")?;
        }
        for CaseResult {
            id, call, reason, ..
        } in rows.iter().take(LISTED)
        {
            writeln!(
                out,
                "  {:<16} {}",
                printable(id),
                printable(&excerpt(call, CALL_WIDTH))
            )?;
            writeln!(out, "  {:<16} {DIM}{}{DIM:#}", "", printable(reason))?;
        }
        if let Some(more @ 1..) = rows.len().checked_sub(LISTED) {
            writeln!(out, "  and {more} more, which --json lists")?;
        }
        Ok(())
    }
}
