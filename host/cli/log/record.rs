//! `sayso log show NUMBER`: one record in full, with those that belong to it.

use super::{store, warn_of_breaks, with_progress};
use crate::cli::check;
use crate::cli::output::BOLD;
use crate::log::walk;
use crate::wire::chain::Record;
use crate::wire::{Entry, Event, Exchange, Run, Verdict, printable};
use anyhow::{Context, Result, ensure};
use std::io::Write;

pub(super) fn read(record: &Record) -> Result<Entry> {
    record
        .entry()
        .with_context(|| format!("cannot read record {}", record.seq))
}

/// The verdict that an entry gave, its code, and what it is about.
pub(super) fn gist(entry: &Entry) -> (Option<Verdict>, &str, String) {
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

pub(super) fn one(out: &mut impl Write, number: u64, json: bool) -> Result<()> {
    let (store, mut found, mut origin, mut over) = (store()?, false, None, false);
    // The bar would be drawn into the text, so that is written afterwards.
    let mut text = Vec::new();
    let audit = with_progress("reading", |progress| {
        walk(&store, progress, |record| {
            if record.seq == number {
                let mut entry = read(record)?;
                if let Entry::Decision(run) | Entry::Opinion(run) = &mut entry
                    && !json
                {
                    **run = crate::log::read_run(&store, record.body)?;
                }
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
