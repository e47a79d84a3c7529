//! `sayso explain` and `sayso check`.

use super::output::{self, DIM, needs_style, verdict_style};
use super::overrides::{Overrides, current_folder};
use super::{Exit, requests};
use crate::probe::Resolver;
use crate::wire::{Assessment, Call, CheckLine, Decision, Effect, UserRequest, excerpt, printable};
use crate::{Ask, Gate};
use anyhow::Result;
use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

/// The most characters of a call that a heading repeats.
const HEADING: usize = 200;
/// The most effects that are listed for people. `--json` has them all.
const EFFECTS: usize = 40;

#[derive(clap::Args)]
struct Input {
    /// The shell command, as one argument
    #[arg(required_unless_present = "requests", conflicts_with = "requests")]
    command: Option<String>,
    /// Answer each line of this JSON Lines file; `-` is standard input
    #[arg(long, value_name = "FILE")]
    requests: Option<PathBuf>,
    /// Print one JSON object per answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sayso explain 'cargo test && git push --force'
  echo '{\"write\": \".github/workflows/ci.yml\"}' | sayso explain --json --requests -")]
pub struct ExplainArgs {
    #[command(flatten)]
    input: Input,
}

#[derive(clap::Args)]
#[command(after_help = "\
Exits 0 for allow, 2 for deny, 3 for defer, 4 for abstain and 1 on an error. With --requests it exits 0
when every line was decided. The command is never run.

Example:
  sayso check 'npm install zod' --intent 'Add zod to the project'")]
pub struct CheckArgs {
    #[command(flatten)]
    input: Input,
    /// What the user asked for, which the judge weighs the command against
    #[arg(long, value_name = "TEXT")]
    intent: Option<String>,
}

impl Input {
    /// Gives the one command or each request to `ahead`, which must have no effect, and its result to
    /// `answer`. Only for one command is that exit the program's.
    fn each<S: Default, T: Send, W: Write>(
        &self,
        out: &mut W,
        ahead: impl Fn(&mut S, UserRequest) -> T + Sync,
        mut answer: impl FnMut(T, &mut W) -> Result<Exit>,
    ) -> Result<Exit> {
        let cwd = current_folder()?.to_string_lossy().into_owned();
        if let Some(path) = &self.requests {
            let read =
                |notes: &mut S, line: &[u8]| Ok(ahead(notes, UserRequest::parse(line, &cwd)?));
            return requests::answer_each(path, self.json, out, read, |request, out| {
                answer(request, out).map(|_| Ok(()))
            });
        }
        let call = Call::shell(self.command.clone().unwrap_or_default(), cwd);
        let exit = answer(
            ahead(&mut S::default(), UserRequest { call, intent: None }),
            out,
        )?;
        out.flush()?;
        Ok(exit)
    }
}

pub fn explain(ExplainArgs { input }: &ExplainArgs) -> Result<Exit> {
    let gate = Gate::open(input.overrides.options_noting_drift()?)?;
    if let Some(warning) = gate.config().warning() {
        output::warning(&printable(&warning));
    }
    let explained = |resolver: &mut Resolver, UserRequest { call, .. }| -> Result<Vec<u8>> {
        let (assessment, mut text) = (gate.explain_with(&call, resolver), Vec::new());
        if input.json {
            output::json_line(&mut text, &assessment)?;
        } else {
            let style = needs_style(assessment.needs);
            writeln!(
                text,
                "{style}{:<9}{style:#} {}",
                assessment.needs,
                heading(&gate, &call)
            )?;
            sentence(&mut text, &assessment.reason, &assessment.code)?;
            if input.requests.is_none() {
                effects(&mut text, &assessment)?;
            }
        }
        Ok(text)
    };
    // Looking for colours to drop takes time, and JSON has none.
    let mut out: Box<dyn Write> = if input.json {
        Box::new(BufWriter::new(io::stdout()))
    } else {
        Box::new(output::stdout())
    };
    input.each(&mut out, explained, |text, out| {
        Ok(out.write_all(&text?).map(|()| Exit::Done)?)
    })
}

pub fn check(CheckArgs { input, intent }: &CheckArgs) -> Result<Exit> {
    let gate = Gate::open(input.overrides.options_noting_drift()?)?;
    let session_id = format!("check-{:016x}", getrandom::u64()?);
    let mut warned = BTreeSet::new();
    let unchanged = |(): &mut (), request| request;
    input.each(&mut output::stdout(), unchanged, |request, out| {
        let heading = (!input.json).then(|| heading(&gate, &request.call));
        let ask = Ask::new(request.call, request.intent.or_else(|| intent.clone()));
        let decided = gate.decide(Ask {
            agent: "check".into(),
            session_id: session_id.clone(),
            ..ask
        });
        // No agent is waiting here, so Shadow's opinion is fetched at once. There is no session to follow.
        let case = gate
            .awaiting_opinion(&decided)
            .filter(|_| gate.config().file.model.is_some());
        let opinion = case.map(|case| gate.opine(case).decision);
        let mut decision = decided.decision;
        if let Some(opinion) = opinion {
            decision.warnings.extend(
                opinion
                    .judgment
                    .is_none()
                    .then(|| format!("{} [{}]", opinion.message, opinion.code)),
            );
            decision.judgment = opinion.judgment;
        }
        match heading {
            Some(heading) => show(out, &heading, &decision)?,
            None => output::json_line(out, &CheckLine::from(&decision))?,
        }
        for warning in decision.warnings {
            if warned.insert(warning.clone()) {
                out.flush()?;
                output::warning(&printable(&warning));
            }
        }
        Ok(Exit::Verdict(decision.verdict))
    })
}

fn heading(gate: &Gate, call: &Call) -> String {
    // Redacting comes first, since half a secret may no longer look like one.
    let summary = gate
        .redact(&excerpt(&call.summary(), 64 * HEADING))
        .unwrap_or_default();
    printable(&excerpt(&summary, HEADING)).into_owned()
}

fn sentence(out: &mut impl Write, text: &str, code: &str) -> Result<()> {
    Ok(writeln!(
        out,
        "{:9} {} {DIM}[{}]{DIM:#}",
        "",
        printable(text),
        printable(code)
    )?)
}

fn show(out: &mut impl Write, heading: &str, decision: &Decision) -> Result<()> {
    let style = verdict_style(decision.verdict);
    writeln!(out, "{style}{:<9}{style:#} {heading}", decision.verdict)?;
    sentence(out, &decision.message, &decision.code)?;
    if let Some(judgment) = decision.judgment.as_ref().filter(|_| decision.opine) {
        writeln!(
            out,
            "{:9} The judge would {}: {}",
            "",
            judgment.verdict,
            printable(&judgment.reason)
        )?;
    }
    Ok(())
}

/// One row per effect: what it needs, the words that a rule would name it by, and the rule that applied.
pub(super) fn effects(out: &mut impl Write, assessment: &Assessment) -> Result<()> {
    let words = |effect: &Effect| {
        let facts = effect
            .facts
            .iter()
            .filter(|fact| fact.key != crate::wire::AT_STAKE)
            .map(|fact| format!(" {}={}", fact.key, fact.value));
        printable(&format!(
            "{} {}{}",
            effect.action,
            effect.resource,
            facts.collect::<String>()
        ))
        .into_owned()
    };
    let rows: Vec<_> = assessment
        .effects
        .iter()
        .take(EFFECTS)
        .map(|effect| (effect, words(effect)))
        .collect();
    let width = rows
        .iter()
        .map(|(_, words)| words.chars().count())
        .max()
        .unwrap_or(0)
        .min(70);
    if !rows.is_empty() {
        writeln!(out)?;
    }
    for (effect, words) in rows {
        let style = needs_style(effect.needs);
        let settled_by = effect
            .risk
            .as_ref()
            .map(|risk| &risk.code)
            .or(effect.rule.as_ref());
        let settled_by = printable(settled_by.map_or("", String::as_str));
        writeln!(
            out,
            "  {style}{:<9}{style:#} {words:width$}  {DIM}{settled_by}{DIM:#}",
            effect.needs
        )?;
    }
    if let Some(more @ 1..) = assessment.effects.len().checked_sub(EFFECTS) {
        writeln!(out, "  and {more} more")?;
    }
    Ok(())
}
