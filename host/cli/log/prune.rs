//! `sayso log prune`.

use super::{moment, with_progress};
use crate::cli::overrides::Overrides;
use crate::cli::{Exit, output, privilege};
use crate::log::FileLog;
use crate::wire::size_in_words;
use anyhow::Result;
use jiff::{Timestamp, civil};
use std::io::Write;

#[derive(clap::Args)]
#[command(after_help = "\
Only a human at a terminal can run this. Records go in whole files of about 8 MiB, and the newest file stays.

Example:
  sayso log prune --before 90d")]
pub struct PruneArgs {
    /// Remove records older than this: 90d, a UTC date, or an RFC 3339 time
    #[arg(long, value_name = "TIME", value_parser = |text: &str| moment(text, civil::Time::MIN))]
    before: Timestamp,
}

pub fn prune(args: &PruneArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let admin = privilege::ask(&options, "prune", &args.before.to_string())?;
    let log = FileLog::new(&options.store());
    let plan = with_progress("verifying", |progress| {
        log.plan_prune(args.before, progress)
    })?;
    let mut out = output::stdout();
    if let Some((first, last)) = plan.records {
        let freed = size_in_words(log.prune(plan, admin)?);
        writeln!(
            out,
            "Removed records {first} to {last}, which freed {freed}."
        )?;
    } else {
        writeln!(
            out,
            "Nothing was removed. Records go in whole files of about 8 MiB, and only the newest file or one with later records is left."
        )?;
    }
    out.flush()?;
    Ok(Exit::Done)
}
