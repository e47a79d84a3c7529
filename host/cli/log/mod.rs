//! `sayso log`, and what the commands that read the log have in common.

mod export;
mod prune;
mod record;
pub mod scope;
mod show;

use super::output::{self, BAD, DIM, GOOD};
use super::overrides::Overrides;
use super::{Exit, privilege};
use crate::AuditLog;
use crate::dirs::Dirs;
use crate::log::{Audit, FileLog, Period, Progress, walk};
use crate::store::Store;
use crate::wire::printable;
use anyhow::{Result, ensure};
use jiff::{Span, SpanRelativeTo, Timestamp, civil, tz::TimeZone};
use std::io::Write;

/// The most breaks that are listed for people. `--json` has them all.
const BREAKS: usize = 20;

#[derive(clap::Subcommand)]
pub enum LogCommand {
    /// List tool calls and what became of them, or show one in full
    Show(show::ShowArgs),
    /// Check that no record has been edited, removed or reordered
    Verify(VerifyArgs),
    /// Acknowledge a failed write or a break, so that Sayso may allow again
    #[command(
        after_help = "Only a human at a terminal can run this.\n\nExample:\n  sayso log resume"
    )]
    Resume,
    /// Print one flat row for each tool call, as JSON Lines or CSV
    Export(export::ExportArgs),
    /// Remove old records, and the files that only they needed
    Prune(prune::PruneArgs),
}

#[derive(clap::Args)]
#[command(after_help = "\
Exits 0 if the chain holds and 2 if not. A break turns audit health off until `sayso log resume`.

Example:
  sayso log verify --head \"$(cat /media/backup/sayso-head)\"")]
pub struct VerifyArgs {
    /// A head digest that an earlier run printed, which the log must still hold
    #[arg(long, value_name = "SHA256")]
    head: Option<String>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

/// The flags that choose records by their time.
#[derive(clap::Args)]
pub struct Times {
    /// Only from this time on: 2h, 7d, a UTC date, or an RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = |text: &str| moment(text, civil::Time::MIN))]
    since: Option<Timestamp>,
    /// Only up to this time; a date includes its day
    #[arg(long, value_name = "TIME", value_parser = |text: &str| moment(text, civil::Time::MAX))]
    until: Option<Timestamp>,
}

impl Times {
    pub fn period(&self) -> Period {
        Period::new(self.since, self.until)
    }

    pub fn is_limited(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }
}

/// Reads a time. A bare date stands for `time_of_day` on it.
fn moment(text: &str, time_of_day: civil::Time) -> Result<Timestamp, &'static str> {
    let in_utc = || {
        let time: civil::DateTime = text.parse().ok()?;
        let time = if text.contains(':') {
            time
        } else {
            time.date().to_datetime(time_of_day)
        };
        TimeZone::UTC.to_timestamp(time).ok()
    };
    let ago = || {
        let span = text
            .parse::<Span>()
            .ok()?
            .abs()
            .to_duration(SpanRelativeTo::days_are_24_hours())
            .ok()?;
        Timestamp::now().checked_sub(span).ok()
    };
    text.parse()
        .ok()
        .or_else(in_utc)
        .or_else(ago)
        .ok_or("write it as 2h, 7d, 2027-01-31 or 2027-01-31T09:00:00+01:00")
}

pub fn store() -> Result<Store> {
    Ok(Store::new(Dirs::from_env()?.state))
}

/// Runs `work` with a progress bar.
pub fn with_progress<T>(doing: &'static str, work: impl FnOnce(Progress) -> T) -> T {
    let bar = output::progress(doing, Some(u64::MAX));
    work(&|done, total| {
        bar.set_length(total);
        bar.set_position(done);
    })
}

/// Tells the reader of another command's output that the log behind it is broken. True if it is.
pub fn warn_of_breaks(audit: &Audit) -> bool {
    let first = audit.open_breaks().next();
    first
        .inspect(|found| {
            output::warning(&format!(
                "the log is broken: {found}; run `sayso log verify`"
            ))
        })
        .is_some()
}

/// "1 record", or "2 records".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn run(command: &LogCommand) -> Result<Exit> {
    match command {
        LogCommand::Show(args) => show::show(args),
        LogCommand::Verify(args) => verify(args),
        LogCommand::Resume => resume(),
        LogCommand::Export(args) => export::export(args),
        LogCommand::Prune(args) => prune::prune(args),
    }
}

fn verify(VerifyArgs { head, json }: &VerifyArgs) -> Result<Exit> {
    let kept = head.as_ref().map(|head| head.trim().to_lowercase());
    let is_digest =
        |text: &String| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    ensure!(
        kept.as_ref().is_none_or(is_digest),
        "`--head` takes the 64 digits that `sayso log verify` printed"
    );
    let (store, kept) = (store()?, kept.as_deref());
    let mut held = false;
    let audit = with_progress("verifying", |progress| {
        walk(&store, progress, |record| {
            held |= kept == Some(record.hash) || kept == Some(record.prev);
            Ok(())
        })
    })?;
    let moved = audit.first.is_some_and(|first| first > 1);
    let lost = kept
        .filter(|kept| !held && *kept != audit.head.hash)
        .map(|kept| {
            let or_moved = if moved {
                ", or its segment moved away"
            } else {
                ""
            };
            format!("no record has the digest {kept}: the log was cut short or rewritten{or_moved}")
        });
    let log = FileLog::new(&store);
    let first = audit.open_breaks().next().map(ToString::to_string);
    if let Some(why) = first.as_ref().or(lost.as_ref().filter(|_| !moved)) {
        log.fail(why);
    }
    let (intact, fault) = (first.is_none() && lost.is_none(), log.fault());

    let mut out = output::stdout();
    if *json {
        #[derive(serde::Serialize)]
        struct Verified<'a> {
            intact: bool,
            #[serde(flatten)]
            audit: &'a Audit,
            head_missing: bool,
            fault: Option<String>,
        }
        output::json_line(
            &mut out,
            &Verified {
                intact,
                audit: &audit,
                head_missing: lost.is_some(),
                fault,
            },
        )?;
    } else {
        describe(&mut out, &audit, lost, intact)?;
        if let Some(fault) = fault {
            writeln!(
                out,
                "Sayso allows nothing until you run `sayso log resume`: {}.",
                printable(&fault)
            )?;
        }
    }
    out.flush()?;
    Ok(if intact { Exit::Done } else { Exit::Refused })
}

fn describe(out: &mut impl Write, audit: &Audit, lost: Option<String>, intact: bool) -> Result<()> {
    let open = audit.open_breaks().count();
    for problem in audit
        .open_breaks()
        .take(BREAKS)
        .map(ToString::to_string)
        .chain(lost)
    {
        writeln!(out, "{BAD}broken{BAD:#}  {problem}")?;
    }
    if open > BREAKS {
        writeln!(
            out,
            "        and {} more, which --json lists",
            open - BREAKS
        )?;
    }
    let mut facts = vec![counted(audit.records, "record")];
    facts.extend(
        audit
            .first
            .filter(|first| *first > 1)
            .map(|first| format!("from number {first} on")),
    );
    for (count, noun) in [
        (audit.unfinished, "unfinished line"),
        ((audit.breaks.len() - open) as u64, "acknowledged break"),
    ] {
        facts.extend((count > 0).then(|| counted(count, noun)));
    }
    let (style, word) = if intact {
        (GOOD, "intact")
    } else {
        (DIM, "sound ")
    };
    writeln!(out, "{style}{word}{style:#}  {}", facts.join(", "))?;
    Ok(writeln!(out, "head    {}", audit.head.hash)?)
}

fn resume() -> Result<Exit> {
    let options = Overrides::default().options()?;
    let fault = FileLog::new(&options.store()).fault();
    let admin = privilege::ask(&options, "resume", fault.as_deref().unwrap_or_default())?;
    let breaks = with_progress("verifying", |progress| {
        FileLog::new(&options.store()).resume(&admin, progress)
    })?;
    let mut out = output::stdout();
    let acknowledged = breaks.iter().take(BREAKS).map(ToString::to_string);
    for what in acknowledged.chain(fault.filter(|_| breaks.is_empty())) {
        writeln!(out, "Acknowledged: {}.", printable(&what))?;
    }
    if breaks.len() > BREAKS {
        writeln!(out, "And {} more.", breaks.len() - BREAKS)?;
    }
    writeln!(out, "The log is healthy.")?;
    out.flush()?;
    Ok(Exit::Done)
}
