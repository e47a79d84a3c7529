//! `sayso log show`: tool calls a line each, or with `--all` and `--json` the records behind them.

use super::record::{gist, one, read};
use super::scope::SelectionArgs;
use super::{counted, store, warn_of_breaks, with_progress};
use crate::cli::Exit;
use crate::cli::output::{self, BAD, BOLD, CAUTION, DIM, GOOD, verdict_style};
use crate::history::{self, CANARY_SESSION, CallReader, Fate, LogSource, ToolCall};
use crate::log::walk;
use crate::wire::chain::Record;
use crate::wire::{Entry, Verdict, excerpt, printable};
use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};
use std::collections::VecDeque;
use std::io::Write;

/// How many lines a listing has, unless the user says otherwise.
const LAST: usize = 50;
/// How many rows are held back, since a failure soon after a decision may withdraw it.
const HELD_BACK: usize = 1000;
/// The most characters of a call in a listing.
const EXCERPT: usize = 100;
/// The most of a project's name.
const PROJECT_CHARS: usize = 24;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sayso log show --since 2h --verdict defer
  sayso log show --project .
  sayso log show 412")]
pub struct ShowArgs {
    /// The number of a record to show in full
    #[arg(conflicts_with_all = ["since", "until", "project", "session", "verdict", "code", "last", "all"])]
    number: Option<u64>,
    #[command(flatten)]
    selected: SelectionArgs,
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
    /// List every record: decisions, opinions, outcomes, privileged commands and `sayso doctor`'s tests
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

fn local(time: Timestamp) -> String {
    TimeZone::system()
        .to_datetime(time)
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string()
}

fn row(record: &Record, entry: &Entry) -> String {
    let (verdict, code, mut about) = gist(entry);
    if entry
        .origin()
        .is_some_and(|origin| origin.session.starts_with(CANARY_SESSION))
    {
        about += "  (a test by `sayso doctor`)";
    }
    let (style, word) = verdict.map_or((DIM, entry.kind().into()), |verdict| {
        (verdict_style(verdict), verdict.to_string())
    });
    let time = record.time.parse().map(local).unwrap_or_default();
    let (code, about) = (printable(code), excerpt(&about, EXCERPT));
    format!(
        "{:>6}  {DIM}{time:.19}{DIM:#}  {style}{word:<7}{style:#}  {code:<19}  {}",
        record.seq,
        printable(&about)
    )
}

impl ShowArgs {
    fn matches(
        &self,
        verdict: Option<Verdict>,
        code: &str,
        risk: Option<&String>,
        session: Option<&String>,
    ) -> bool {
        let in_session = |id: &String| session.is_some_and(|session| session.starts_with(id));
        self.verdict.is_none_or(|wanted| verdict == Some(wanted))
            && self
                .code
                .as_ref()
                .is_none_or(|wanted| wanted == code || risk == Some(wanted))
            && self.session.as_ref().is_none_or(in_session)
    }

    fn wants(&self, entry: &Entry) -> bool {
        let (verdict, code, _) = gist(entry);
        let risk = match entry {
            Entry::Decision(run) => run.decision.assessment.risk.as_ref().map(|risk| &risk.code),
            Entry::Opinion(_) | Entry::Failure(_) | Entry::Outcome(_) | Entry::Admin(_) => None,
        };
        self.matches(
            verdict,
            code,
            risk,
            entry.origin().map(|origin| &origin.session),
        )
    }
}

pub fn show(args: &ShowArgs) -> Result<Exit> {
    let mut out = output::stdout();
    match args.number {
        Some(number) => one(&mut out, number, args.json)?,
        None if args.json || args.all => list_records(&mut out, args)?,
        None => list_calls(&mut out, args)?,
    }
    out.flush()?;
    Ok(Exit::Done)
}

/// Keeps the newest calls that match.
struct CallListing<'a> {
    args: &'a ShowArgs,
    calls: VecDeque<ToolCall>,
    older: u64,
}

impl CallReader for CallListing<'_> {
    type Note = ();

    fn call(&mut self, call: ToolCall) -> Result<()> {
        if self.args.matches(
            Some(call.verdict),
            &call.code,
            call.risk.as_ref(),
            Some(&call.origin.session),
        ) {
            self.calls.push_back(call);
        }
        if self.calls.len() > self.args.last.unwrap_or(LAST) {
            self.calls.pop_front();
            self.older += 1;
        }
        Ok(())
    }
}

fn list_calls(out: &mut impl Write, args: &ShowArgs) -> Result<()> {
    let (logs, selection) = ([LogSource::Own(store()?)], args.selected.selection()?);
    let mut listing = CallListing {
        args,
        calls: VecDeque::new(),
        older: 0,
    };
    let audits = with_progress("reading", |progress| {
        history::read(&logs, &selection, progress, &mut listing)
    })?;
    audits.iter().for_each(|audit| _ = warn_of_breaks(audit));
    if listing.older > 0 {
        writeln!(
            out,
            "{DIM}{} not shown; --last N shows more.{DIM:#}",
            counted(listing.older, "older call")
        )?;
    } else if listing.calls.is_empty() {
        let is_filtered = args.verdict.is_some() || args.code.is_some() || args.session.is_some();
        let why = if is_filtered {
            " that matches."
        } else {
            args.selected.why_empty()
        };
        return Ok(writeln!(out, "No tool call is on record{why}")?);
    }
    let project = |call: &ToolCall| printable(&excerpt(&call.project, PROJECT_CHARS)).into_owned();
    let width = listing
        .calls
        .iter()
        .map(|call| project(call).chars().count())
        .fold("project".len(), usize::max);
    writeln!(
        out,
        "{BOLD}{:>6}  {:19}  {:width$}  {:9}  {:14}  call{BOLD:#}",
        "#", "time", "project", "needed", "then"
    )?;
    for call in &listing.calls {
        let style = match call.fate() {
            Fate::AllowedByRule | Fate::AllowedByJudge => GOOD,
            Fate::LeftToAgent => DIM,
            Fate::Approved | Fate::Unanswered => CAUTION,
            Fate::NotApproved | Fate::Blocked => BAD,
        };
        let about = if call.brief.is_empty() {
            &call.message
        } else {
            &call.brief
        };
        writeln!(
            out,
            "{:>6}  {DIM}{}{DIM:#}  {:width$}  {:9}  {style}{:14}{style:#}  {}",
            call.seq,
            local(call.time),
            project(call),
            call.needed(),
            call.fate().words(),
            printable(&excerpt(about, EXCERPT))
        )?;
    }
    Ok(writeln!(
        out,
        "{DIM}`sayso log show NUMBER` says why.{DIM:#}"
    )?)
}

fn list_records(out: &mut impl Write, args: &ShowArgs) -> Result<()> {
    let (store, selection, last) = (
        store()?,
        args.selected.selection()?,
        args.last.or((!args.json).then_some(LAST)),
    );
    let mut filter = selection.filter();
    let (mut rows, mut dropped) = (VecDeque::<(u64, String)>::new(), 0);
    let audit = with_progress("reading", |progress| {
        walk(&store, progress, |record| {
            if !(filter.keeps(record)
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
