//! `sayso report`, on one screen or as a page.

use super::Exit;
use super::log::scope::{LogFolders, SelectionArgs, warn_of_broken};
use super::log::{counted, with_progress};
use super::output::{self, BAD, BOLD, CAUTION, DIM, GOOD};
use super::overrides::Overrides;
use crate::history::{Fate, LogSource, Selection};
use crate::report::{
    HumanAnswer, PageExtras, PromptCounts, Report, Spread, UndoableCopy, page, report_on,
};
use crate::undo::{Cause, CopyStore};
use crate::wire::{Opinion, excerpt, printable};
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

/// The width of a full bar.
const BAR: u64 = 30;
/// How many items of a list fit the screen.
const LISTED: usize = 5;
/// How many copies a page lists.
const COPIES: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sayso report --since 7d --project .
  sayso report --html report.html
  sayso report --log team/*/log")]
pub struct ReportArgs {
    #[command(flatten)]
    selected: SelectionArgs,
    #[command(flatten)]
    logs: LogFolders,
    /// Print the whole report as one JSON object
    #[arg(long)]
    json: bool,
    /// Write it as one web page, which needs no network
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    html: Option<PathBuf>,
}

pub fn run(args: &ReportArgs) -> Result<Exit> {
    let (logs, selection) = (args.logs.sources()?, args.selected.selection()?);
    let (report, audits) =
        with_progress("reading", |progress| report_on(&logs, &selection, progress))?;
    let mut out = output::stdout();
    if args.json {
        output::json_line(&mut out, &report)?;
    } else if let Some(file) = &args.html {
        let is_own = matches!(logs[..], [LogSource::Own(_)]);
        let extras = PageExtras {
            copies: is_own.then(|| copies(&selection)).transpose()?,
            breaks: audits.iter().flat_map(|audit| audit.open_breaks()).count(),
        };
        std::fs::write(file, page(&report, &extras)?)
            .with_context(|| format!("cannot write {}", file.display()))?;
        writeln!(
            out,
            "Wrote {}, on {}. Open it in a browser.",
            printable(&file.to_string_lossy()),
            counted(report.calls, "tool call")
        )?;
    } else if report.calls == 0 && report.failures.is_empty() {
        writeln!(
            out,
            "No tool call is on record{}",
            args.selected.why_empty()
        )?;
    } else {
        overview(&mut out, &report)?;
        prompts(&mut out, &report)?;
        added(&mut out, &report)?;
        breakdown(&mut out, "By person", &report.people)?;
        breakdown(&mut out, "By project", &report.projects)?;
        judge(&mut out, &report)?;
        costs(&mut out, &report)?;
        rules(&mut out, &report)?;
    }
    out.flush()?;
    warn_of_broken(&logs, &audits);
    Ok(Exit::Done)
}

/// The newest copies that `sayso undo` can still bring back.
fn copies(selection: &Selection) -> Result<Vec<UndoableCopy>> {
    let options = Overrides::default().options()?;
    let store = CopyStore::new(
        options.store(),
        None,
        options.user_config().file.undo_limits,
    );
    let all = store
        .all_copies()
        .context("cannot list the copies for `sayso undo`")?;
    let listed = all.into_iter().filter_map(|(id, _)| {
        let header = store.header(&id).ok()?;
        let project: String = Path::new(&header.root)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
        let roots = std::slice::from_ref(&header.root);
        let is_wanted = selection
            .project
            .as_ref()
            .is_none_or(|wanted| wanted.matches(&project, roots));
        (is_wanted && header.files > 0).then(|| UndoableCopy {
            occasion: match id.cause {
                Cause::Call => format!("before `{}`", excerpt(&header.call, 200)),
                Cause::Prompt => "when you sent a prompt".into(),
                Cause::Undo => "before an undo".into(),
            },
            id: id.short,
            time: id.time,
            project,
            files: header.files,
            bytes: header.bytes,
        })
    });
    Ok(listed.take(COPIES).collect())
}

fn overview(out: &mut impl Write, report: &Report) -> Result<()> {
    writeln!(
        out,
        "{BOLD}{}{BOLD:#}, {}",
        counted(report.calls, "tool call"),
        report.dates()
    )?;
    let decided = report.decided.iter().map(|(fate, count)| match fate {
        Fate::Unanswered => format!("put to you {count}"),
        _ => format!("{} {count}", fate.words()),
    });
    Ok(writeln!(
        out,
        "  {}",
        decided.collect::<Vec<_>>().join(", ")
    )?)
}

fn prompts(out: &mut impl Write, report: &Report) -> Result<()> {
    let counts = &report.interruptions;
    let PromptCounts { added, saved, .. } = counts;
    let mut rows = vec![
        ("without Sayso", counts.without_sayso, DIM, String::new()),
        (
            "with Sayso",
            counts.with_sayso,
            CAUTION,
            format!("{added} added, {saved} saved"),
        ),
    ];
    if report.shadow.total > 0 {
        let note = format!(
            "{} fewer, {} more",
            counts.enforce_would_save, counts.enforce_would_add
        );
        rows.push(("under Enforce", counts.under_enforce, GOOD, note));
    }
    let most = rows.iter().map(|row| row.1).fold(1, u64::max);
    writeln!(out, "\n{BOLD}Prompts{BOLD:#}")?;
    for (label, count, style, note) in rows {
        let full = usize::try_from((count * BAR).div_ceil(most))?;
        let (full, rest) = (
            "█".repeat(full),
            "·".repeat((BAR as usize).saturating_sub(full)),
        );
        let row =
            format!("  {label:<15}{style}{full}{style:#}{DIM}{rest}{DIM:#} {count:>6}  {note}");
        writeln!(out, "{}", row.trim_end())?;
    }
    for remark in report.remarks() {
        writeln!(out, "  {remark}")?;
    }
    Ok(())
}

fn added(out: &mut impl Write, report: &Report) -> Result<()> {
    if report.added.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{BOLD}Prompts that Sayso added{BOLD:#}")?;
    for added in report.added.iter().take(LISTED) {
        writeln!(
            out,
            "  {:>5}  {}",
            added.prompts,
            printable(&excerpt(&added.call, 100))
        )?;
        writeln!(out, "         {DIM}{}{DIM:#}", printable(&added.remedy))?;
    }
    let listed: u64 = report
        .added
        .iter()
        .take(LISTED)
        .map(|added| added.prompts)
        .sum();
    if let Some(more @ 1..) = report.interruptions.added.checked_sub(listed) {
        writeln!(
            out,
            "  {more:>5}  others; `sayso report --html FILE` has a longer list"
        )?;
    }
    Ok(())
}

/// The busiest people or projects, if there is more than one.
fn breakdown(
    out: &mut impl Write,
    title: &str,
    groups: &BTreeMap<String, PromptCounts>,
) -> Result<()> {
    if groups.len() < 2 {
        return Ok(());
    }
    writeln!(
        out,
        "\n{BOLD}{title:<28}{BOLD:#}   calls  prompts   added   saved"
    )?;
    for (name, counts) in PromptCounts::busiest(groups).take(LISTED) {
        let PromptCounts {
            calls,
            with_sayso,
            added,
            saved,
            ..
        } = counts;
        writeln!(
            out,
            "  {:<26}{calls:>8}{with_sayso:>9}{added:>8}{saved:>8}",
            printable(&excerpt(name, 25))
        )?;
    }
    if let Some(more @ 1..) = groups.len().checked_sub(LISTED) {
        writeln!(out, "  and {more} more, which --json lists")?;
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
            listed.join(", ") + "; `sayso log show --code CODE` lists them"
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
        let saves = rule.saving();
        writeln!(out, "{} {DIM}# {saves}{DIM:#}", rule.command)?;
    }
    Ok(())
}
