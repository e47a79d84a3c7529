//! `sayso log show`: decisions a line each, or one record in full with those that belong to it.

use super::{Times, counted, store, warn_of_breaks, with_progress};
use crate::cli::output::{self, BOLD, DIM, verdict_style};
use crate::cli::{Exit, check};
use crate::log::walk;
use crate::wire::chain::Record;
use crate::wire::{Entry, Event, Exchange, Run, Verdict, excerpt, printable};
use anyhow::{Context, Result, ensure};
use std::collections::VecDeque;
use std::io::Write;

/// How many lines a listing has, unless the user says otherwise.
const LAST: usize = 50;
/// How many rows are held back, since a failure soon after a decision may withdraw it.
const HELD_BACK: usize = 1000;
/// The most characters of a call in a listing.
const EXCERPT: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sayso log show --since 2h --verdict defer
  sayso log show 412")]
pub struct ShowArgs {
    /// The number of a record to show in full
    #[arg(conflicts_with_all = ["since", "until", "session", "verdict", "code", "last", "all"])]
    number: Option<u64>,
    #[command(flatten)]
    times: Times,
    /// Only sessions whose id starts like this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this verdict: allow, abstain, defer or deny
    #[arg(long, value_parser = verdict)]
    verdict: Option<Verdict>,
    /// Only this code, of the decision or of its risk
    #[arg(long)]
    code: Option<String>,
    /// Only the newest N [default: 50, or every one with --json]
    #[arg(long, short = 'n', value_name = "N")]
    last: Option<usize>,
    /// List opinions, outcomes and privileged commands too
    #[arg(long)]
    all: bool,
    /// Print the records as they are stored
    #[arg(long)]
    json: bool,
}

fn verdict(text: &str) -> Result<Verdict, &'static str> {
    let named = Verdict::ALL
        .iter()
        .find(|verdict| verdict.to_string() == text);
    named
        .copied()
        .ok_or("the verdicts are allow, abstain, defer and deny")
}

fn read(record: &Record) -> Result<Entry> {
    record
        .entry()
        .with_context(|| format!("cannot read record {}", record.seq))
}

/// The verdict that an entry gave, its code, and what it is about.
fn gist(entry: &Entry) -> (Option<Verdict>, &str, String) {
    match entry {
        Entry::Decision(run) => (
            Some(run.decision.verdict),
            &run.decision.code,
            run.request.call.summary(),
        ),
        Entry::Opinion(run) => (None, &run.decision.code, run.request.call.summary()),
        Entry::Failure(failure) => {
            let call = failure
                .request
                .as_ref()
                .map(|request| request.call.summary());
            (
                Some(Verdict::Defer),
                &failure.code,
                call.unwrap_or_else(|| failure.message.clone()),
            )
        }
        Entry::Outcome(outcome) => {
            let code = match outcome.event {
                Event::Asked => "asked",
                Event::Ran => "ran",
                Event::Refused => "refused",
                Event::Held => "held",
                Event::TurnEnded => "turn_ended",
            };
            (None, code, String::new())
        }
        Entry::Admin(admin) => (
            None,
            &admin.reason_code,
            format!("{} {}", admin.command, admin.subject),
        ),
    }
}

fn row(record: &Record, entry: &Entry) -> String {
    let (verdict, code, about) = gist(entry);
    let (style, word) = verdict.map_or((DIM, entry.kind().into()), |verdict| {
        (verdict_style(verdict), verdict.to_string())
    });
    let time = printable(record.time).replace('T', " ");
    let (code, about) = (printable(code), excerpt(&about, EXCERPT));
    format!(
        "{:>6}  {DIM}{time:.19}{DIM:#}  {style}{word:<7}{style:#}  {code:<19}  {}",
        record.seq,
        printable(&about)
    )
}

impl ShowArgs {
    fn wants(&self, entry: &Entry) -> bool {
        let (verdict, code, _) = gist(entry);
        let risk = match entry {
            Entry::Decision(run) => run.decision.assessment.risk.as_ref().map(|risk| &risk.code),
            Entry::Opinion(_) | Entry::Failure(_) | Entry::Outcome(_) | Entry::Admin(_) => None,
        };
        let in_session = |id: &String| {
            entry
                .origin()
                .is_some_and(|origin| origin.session.starts_with(id))
        };
        self.verdict.is_none_or(|wanted| verdict == Some(wanted))
            && self
                .code
                .as_ref()
                .is_none_or(|wanted| wanted == code || risk == Some(wanted))
            && self.session.as_ref().is_none_or(in_session)
    }
}

pub fn show(args: &ShowArgs) -> Result<Exit> {
    let mut out = output::stdout();
    match args.number {
        Some(number) => one(&mut out, number, args.json)?,
        None => list(&mut out, args)?,
    }
    out.flush()?;
    Ok(Exit::Done)
}

fn list(out: &mut impl Write, args: &ShowArgs) -> Result<()> {
    let (store, period, last) = (
        store()?,
        args.times.period(),
        args.last.or((!args.json).then_some(LAST)),
    );
    let (mut rows, mut dropped) = (VecDeque::<(u64, String)>::new(), 0);
    let audit = with_progress("reading", |progress| {
        walk(&store, progress, |record| {
            if !(period.holds(record)
                && (args.all || matches!(record.kind, "decision" | "failure")))
            {
                return Ok(());
            }
            let entry = read(record)?;
            if let Entry::Failure(failure) = &entry
                && failure.withdraws.is_some()
            {
                rows.retain(|(seq, _)| Some(*seq) != failure.withdraws);
            }
            if args.wants(&entry) {
                rows.push_back((
                    record.seq,
                    if args.json {
                        record.line.into()
                    } else {
                        row(record, &entry)
                    },
                ));
            }
            if rows.len() > last.unwrap_or(HELD_BACK)
                && let Some((_, oldest)) = rows.pop_front()
            {
                match last {
                    Some(_) => dropped += 1,
                    None => writeln!(out, "{oldest}")?,
                }
            }
            Ok(())
        })
    })?;
    if !args.json && dropped > 0 {
        writeln!(
            out,
            "{DIM}{} not shown; --last N shows more.{DIM:#}",
            counted(dropped, "older record")
        )?;
    } else if !args.json && rows.is_empty() {
        writeln!(out, "No record matches.")?;
    }
    rows.iter()
        .try_for_each(|(_, row)| writeln!(out, "{row}"))?;
    warn_of_breaks(&audit);
    Ok(())
}

fn one(out: &mut impl Write, number: u64, json: bool) -> Result<()> {
    let (store, mut found, mut origin, mut over) = (store()?, false, None, false);
    // The bar would be drawn into the text, so that is written afterwards.
    let mut text = Vec::new();
    let audit = with_progress("reading", |progress| {
        walk(&store, progress, |record| {
            if record.seq == number {
                let entry = read(record)?;
                (found, origin) = (
                    true,
                    entry
                        .origin()
                        .filter(|origin| !json && !origin.call.is_empty())
                        .cloned(),
                );
                return if json {
                    Ok(writeln!(text, "{}", record.line)?)
                } else {
                    in_full(&mut text, record, &entry)
                };
            }
            if !origin
                .as_ref()
                .is_some_and(|origin| record.body.contains(&origin.call))
            {
                return Ok(());
            }
            let entry = read(record)?;
            let then = match &entry {
                Entry::Opinion(run) if run.follows == Some(number) => {
                    field(
                        &mut text,
                        "opinion",
                        &format!("{} (record {})", run.decision.message, record.seq),
                    )?;
                    return model(&mut text, run);
                }
                Entry::Failure(failure) if failure.withdraws == Some(number) => {
                    return field(
                        &mut text,
                        "withdrawn",
                        &format!("This was not honoured. {}", failure.message),
                    );
                }
                Entry::Outcome(outcome) if !over && entry.origin() == origin.as_ref() => {
                    outcome.event
                }
                _ => return Ok(()),
            };
            over = then != Event::Asked;
            field(
                &mut text,
                "then",
                &format!("{} (record {})", gist(&entry).1, record.seq),
            )
        })
    })?;
    warn_of_breaks(&audit);
    ensure!(
        found,
        "the log has no sound record {number}; its newest is {}",
        audit.head.seq
    );
    Ok(out.write_all(&text)?)
}

fn field(out: &mut impl Write, name: &str, value: &str) -> Result<()> {
    Ok(writeln!(
        out,
        "{BOLD}{name:<13}{BOLD:#}{}",
        printable(value)
    )?)
}

fn model(out: &mut impl Write, run: &Run) -> Result<()> {
    for exchange in &run.exchanges {
        let Exchange::Ask(asked) = exchange else {
            continue;
        };
        let told = match &asked.answer {
            Ok(reply) if reply.reused => format!("{}, an earlier answer reused", reply.model),
            Ok(reply) => match reply.input_tokens.zip(reply.output_tokens) {
                Some((read, written)) => {
                    format!("{}, {read} tokens in and {written} out", reply.model)
                }
                None => reply.model.clone(),
            },
            Err(failure) => format!("{} [{}]", failure.detail, failure.code),
        };
        field(out, "model", &format!("{told}, {} ms", asked.millis))?;
    }
    Ok(())
}

fn in_full(out: &mut impl Write, record: &Record, entry: &Entry) -> Result<()> {
    let (verdict, code, about) = gist(entry);
    field(
        out,
        "record",
        &format!("{} ({}), {}", record.seq, record.kind, record.time),
    )?;
    if let Some(origin) = entry.origin() {
        field(
            out,
            "session",
            &format!("{} {}", origin.agent, origin.session),
        )?;
    }
    if !about.is_empty() {
        field(out, "about", &about)?;
    }
    match verdict {
        Some(verdict) => field(out, "verdict", &format!("{verdict} [{code}]"))?,
        None => field(out, "code", code)?,
    }
    let run = match entry {
        Entry::Decision(run) | Entry::Opinion(run) => run,
        Entry::Failure(failure) => return field(out, "because", &failure.message),
        Entry::Outcome(_) | Entry::Admin(_) => return Ok(()),
    };
    let Run {
        decision,
        digests,
        context,
        request,
        ..
    } = &**run;
    field(out, "because", &decision.message)?;
    field(
        out,
        "needs",
        &format!(
            "{}, in {} at stage {}",
            decision.assessment.needs, decision.mode, context.stage
        ),
    )?;
    if let Some(risk) = &decision.assessment.risk {
        field(
            out,
            "risk",
            &format!("{}: {} [{}]", risk.category, risk.says, risk.code),
        )?;
    }
    field(out, "folder", &request.call.cwd)?;
    context
        .session
        .prompts
        .iter()
        .try_for_each(|prompt| field(out, "user said", prompt))?;
    if let Some(judgment) = &decision.judgment {
        field(
            out,
            "judge",
            &format!("{}: {}", judgment.verdict, judgment.reason),
        )?;
    }
    model(out, run)?;
    let tripped: Vec<_> = decision
        .tripped
        .iter()
        .map(|gate| format!("{gate} did not hold"))
        .collect();
    field(
        out,
        "gates",
        &if tripped.is_empty() {
            "none tripped".into()
        } else {
            tripped.join(", ")
        },
    )?;
    decision
        .warnings
        .iter()
        .try_for_each(|warning| field(out, "warning", warning))?;
    field(
        out,
        "took",
        &format!("{:.1} ms", run.micros as f64 / 1000.0),
    )?;
    field(out, "module", &digests.module)?;
    field(
        out,
        "constitution",
        digests.constitution.as_deref().unwrap_or("built in"),
    )?;
    for (layer, digest) in &digests.layers {
        field(out, "layer", &format!("{digest} ({layer})"))?;
    }
    field(out, "config", digests.config.as_deref().unwrap_or("none"))?;
    check::effects(out, &decision.assessment)?;
    Ok(writeln!(out)?)
}
