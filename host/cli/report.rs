//! `sayso report`, on one screen.

use super::Exit;
use super::log::{Times, counted, store, warn_of_breaks, with_progress};
use super::output::{self, BAD, BOLD, CAUTION, DIM, GOOD};
use crate::report::{HumanAnswer, Report, Spread, report};
use crate::wire::{Needs, Opinion, Verdict, excerpt, printable};
use anyhow::Result;
use std::io::Write;

/// The width of a full bar.
const BAR: u64 = 30;
/// How many false allows, and how many failure codes, fit the screen.
const LISTED: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sayso report --since 7d")]
pub struct ReportArgs {
    #[command(flatten)]
    times: Times,
    /// Print the whole report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &ReportArgs) -> Result<Exit> {
    let store = store()?;
    let (report, audit) = with_progress("reading", |progress| {
        report(&store, &args.times.period(), progress)
    })?;
    let mut out = output::stdout();
    if args.json {
        output::json_line(&mut out, &report)?;
    } else if report.calls == 0 && report.failures.is_empty() {
        let rest = if args.times.is_limited() {
            " for that time."
        } else {
            ". `sayso doctor` says whether the gate is on."
        };
        writeln!(out, "No tool call is on record{rest}")?;
    } else {
        overview(&mut out, &report)?;
        judge(&mut out, &report)?;
        costs(&mut out, &report)?;
        rules(&mut out, &report)?;
    }
    out.flush()?;
    warn_of_breaks(&audit);
    Ok(Exit::Done)
}

fn bar(
    out: &mut impl Write,
    label: &str,
    part: u64,
    whole: u64,
    style: anstyle::Style,
) -> Result<()> {
    let full = usize::try_from((part * BAR).div_ceil(whole.max(1)))?;
    let (full, rest) = (
        "█".repeat(full),
        "·".repeat((BAR as usize).saturating_sub(full)),
    );
    let percent = (part * 100 + whole / 2) / whole.max(1);
    Ok(writeln!(
        out,
        "  {label:<22}{style}{full}{style:#}{DIM}{rest}{DIM:#} {part:>6} {percent:>3}%"
    )?)
}

fn overview(out: &mut impl Write, report: &Report) -> Result<()> {
    let [from, to] =
        [&report.from, &report.to].map(|time| printable(time.as_deref().unwrap_or("?")));
    let needs = Needs::ALL
        .iter()
        .filter_map(|needs| Some(format!("{needs} {}", report.needs.get(needs)?)));
    let mut days = vec![format!("{from:.10}"), format!("{to:.10}")];
    days.dedup();
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}, {}",
        counted(report.calls, "tool call"),
        days.join(" to ")
    )?;
    writeln!(out, "  Needed: {}", needs.collect::<Vec<_>>().join(", "))?;
    let (shadow, prompts) = (&report.shadow, &report.prompts);
    let shown = if prompts.total > 0 { prompts } else { shadow };
    if shown.total > 0 {
        let (verb, noun) = if prompts.total > 0 {
            ("saved", "prompt")
        } else {
            ("allowed", "call")
        };
        writeln!(
            out,
            "\n{BOLD}Enforce would have {verb} {} of {}{BOLD:#}",
            shown.allowed(),
            counted(shown.total, noun)
        )?;
        bar(
            out,
            "by the constitution",
            shown.by_constitution,
            shown.total,
            GOOD,
        )?;
        bar(out, "by the judge", shown.by_judge, shown.total, GOOD)?;
        if shown.no_opinion > 0 {
            bar(
                out,
                "no opinion recorded",
                shown.no_opinion,
                shown.total,
                DIM,
            )?;
        }
        bar(
            out,
            "not allowed",
            shown.total - shown.allowed() - shown.no_opinion,
            shown.total,
            CAUTION,
        )?;
    }
    if report.prompts_agent_keeps > 0 {
        let kept = report.prompts_agent_keeps;
        writeln!(
            out,
            "  To save {kept} of them, also tell the agent not to ask: it lets no hook skip a dialog."
        )?;
    }
    if report.prompts_unknown > 0 {
        writeln!(
            out,
            "  Whether you were asked is unknown for {}.",
            counted(report.prompts_unknown, "call")
        )?;
    }
    let allowed = report.verdicts.get(&Verdict::Allow).copied().unwrap_or(0);
    if allowed + report.prompts_in_enforce > 0 {
        let (allowed, asked) = (counted(allowed, "call"), report.prompts_in_enforce);
        writeln!(
            out,
            "\n{BOLD}Enforce allowed {allowed}{BOLD:#} and put {asked} to you"
        )?;
    }
    Ok(())
}

fn judge(out: &mut impl Write, report: &Report) -> Result<()> {
    if report.judge.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "\n{BOLD}The judge against you{BOLD:#}   approved  not approved   unknown  not asked"
    )?;
    let count = |opinion, answer| {
        report
            .judge
            .get(opinion)
            .and_then(|row| row.get(&answer))
            .copied()
            .unwrap_or(0)
    };
    for opinion in Opinion::ALL {
        let [yes, no, unknown, unasked] = [
            HumanAnswer::Approved,
            HumanAnswer::NotApproved,
            HumanAnswer::Unknown,
            HumanAnswer::NotAsked,
        ]
        .map(|answer| count(opinion, answer));
        writeln!(
            out,
            "  it said {opinion:<12}{yes:>10}{no:>14}{unknown:>10}{unasked:>11}"
        )?;
    }
    let wrong = count(&Opinion::Allow, HumanAnswer::NotApproved);
    if wrong > 0 {
        writeln!(
            out,
            "  {BAD}It allowed what you did not approve{BAD:#} (`sayso log show NUMBER`):"
        )?;
    }
    for case in report.false_allows.iter().take(LISTED) {
        let note = if case.risk {
            "  (a risk, so Enforce would have asked)"
        } else {
            ""
        };
        writeln!(
            out,
            "  {:>7}  {}{DIM}{note}{DIM:#}",
            case.seq,
            printable(&excerpt(&case.call, 64))
        )?;
    }
    if let Some(more @ 1..) = wrong.checked_sub(LISTED as u64) {
        writeln!(out, "  and {more} more, which --json lists")?;
    }
    if report.risks_overridden > 0 {
        writeln!(
            out,
            "  A risk overrode its allow for {}.",
            counted(report.risks_overridden, "call")
        )?;
    }
    Ok(())
}

fn costs(out: &mut impl Write, report: &Report) -> Result<()> {
    let mut failures: Vec<_> = report.failures.iter().collect();
    failures.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let mut listed: Vec<_> = failures
        .iter()
        .take(LISTED)
        .map(|(code, count)| format!("{} {count}", printable(code)))
        .collect();
    listed.extend((failures.len() > LISTED).then(|| {
        format!(
            "and {}",
            counted((failures.len() - LISTED) as u64, "other code")
        )
    }));
    writeln!(
        out,
        "\n{BOLD}Failures{BOLD:#}  {}",
        if listed.is_empty() {
            "none".into()
        } else {
            listed.join(", ")
        }
    )?;
    let spread = |spread: &Spread, per_milli: f64, digits: usize| {
        let [p50, p95, max] =
            [spread.p50?, spread.p95?, spread.max?].map(|value| f64::from(value) / per_milli);
        Some(format!(
            "median {p50:.digits$} ms, 95% within {p95:.digits$} ms, at most {max:.digits$} ms"
        ))
    };
    if let Some(times) = spread(&report.gate_micros, 1000.0, 1) {
        writeln!(out, "{BOLD}Gate{BOLD:#}      {times}")?;
    }
    if let Some(times) = spread(&report.model_millis, 1.0, 0) {
        let Report {
            input_tokens,
            output_tokens,
            model_reused,
            ..
        } = report;
        let answers = counted(report.model_millis.count as u64, "answer");
        writeln!(out, "{BOLD}Model{BOLD:#}     {times}")?;
        writeln!(
            out,
            "          {answers}, {model_reused} reused; {input_tokens} tokens in, {output_tokens} out"
        )?;
    }
    Ok(())
}

fn rules(out: &mut impl Write, report: &Report) -> Result<()> {
    if !report.rules.is_empty() {
        writeln!(
            out,
            "\n{BOLD}Rules that would save most.{BOLD:#} Run them in the project that they are for, or add --user:"
        )?;
    }
    for rule in &report.rules {
        let saves = match (rule.prompts, rule.calls) {
            (_, 0) => "is needed with the next".into(),
            (0, calls) => format!("settles {}", counted(calls, "call")),
            (prompts, _) => format!("saves {}", counted(prompts, "prompt")),
        };
        writeln!(out, "{} {DIM}# {saves}{DIM:#}", rule.command)?;
    }
    Ok(())
}
