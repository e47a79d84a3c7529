//! `sayso replay`.

use super::Exit;
use super::log::scope::SelectionArgs;
use super::log::{counted, store, warn_of_breaks, with_progress};
use super::output::{self, BAD, CAUTION, DIM, GOOD, NEUTRAL};
use super::overrides::Overrides;
use crate::replay::{Changes, Departure, Divergence, Gist, Replay, replay_selected};
use crate::wire::{Config, Needs, Verdict, excerpt, printable};
use anyhow::{Result, bail};
use std::io::Write;
use std::path::PathBuf;

/// How many findings of each kind are listed for people.
const LISTED: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "\
Asks no model and writes nothing. Exits 0 if every decision comes out as recorded, and 2 if not.

Examples:
  sayso replay
  sayso replay --constitution .sayso/constitution.yaml --project .")]
pub struct ReplayArgs {
    /// What would have changed under this constitution?
    #[arg(long, value_name = "FILE")]
    constitution: Option<PathBuf>,
    /// Replay nothing unless that constitution has this digest
    #[arg(long, value_name = "SHA256", requires = "constitution")]
    pin: Option<String>,
    /// What would have changed under this config?
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// What would have changed under this policy module?
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
    #[command(flatten)]
    selected: SelectionArgs,
    /// Print one JSON object per finding, then one with the totals
    #[arg(long)]
    json: bool,
}

impl ReplayArgs {
    fn changes(&self) -> Result<Changes> {
        let (config, constitution, module) = (
            self.config.clone(),
            self.constitution.clone(),
            self.module.clone(),
        );
        let options = Overrides {
            config,
            constitution,
            module,
            pin: self.pin.clone(),
            ..Overrides::default()
        }
        .options()?;
        let config = self.config.as_ref().map(|_| options.user_config());
        match config.as_ref().map(|config| &config.consent) {
            Some(Config::Invalid(why)) => bail!("cannot use the config {why}"),
            consent => consent
                .and_then(Config::warning)
                .iter()
                .for_each(|text| output::warning(text)),
        }
        Ok(Changes {
            module: self
                .module
                .as_ref()
                .map(|_| options.module_source())
                .transpose()?,
            constitution: self
                .constitution
                .as_ref()
                .map(|_| {
                    options
                        .constitution_source()
                        .map(|stack| stack.principal().clone())
                })
                .transpose()?,
            config: config.map(|config| config.file),
        })
    }
}

pub fn run(args: &ReplayArgs) -> Result<Exit> {
    let (store, changes) = (store()?, args.changes()?);
    let selection = args.selected.selection()?;
    let found = with_progress("replaying", |progress| {
        replay_selected(&store, &selection, &changes, progress)
    })?;
    let same = found.runs - found.counts.values().sum::<u64>();
    let mut out = output::stdout();
    if args.json {
        for finding in found
            .findings
            .values()
            .flat_map(|findings| findings.values())
        {
            output::json_line(&mut out, finding)?;
        }
        let count = |kind| found.counts.get(&kind).copied().unwrap_or(0);
        let totals = serde_json::json!({
            "replayed": found.runs, "same": same, "undecided": found.undecided,
            "loosened": count(Departure::Loosened), "tightened": count(Departure::Tightened),
            "unknown": count(Departure::Unknown), "failed": count(Departure::Failed),
            "breaks": found.audit.open_breaks().count(),
        });
        output::json_line(&mut out, &totals)?;
    } else {
        describe(&mut out, &found, same, changes.is_empty())?;
    }
    out.flush()?;
    Ok(if warn_of_breaks(&found.audit) || same < found.runs {
        Exit::Refused
    } else {
        Exit::Done
    })
}

/// What became of a call, or would have.
fn in_words(gist: &Gist) -> &'static str {
    match (gist.verdict, gist.needs) {
        (Verdict::Allow, Needs::Nobody) => "allowed by a rule",
        (Verdict::Allow, Needs::Judge) => "allowed by the judge",
        (Verdict::Allow | Verdict::Abstain, Needs::Human | Needs::Forbidden) => "approved by you",
        (Verdict::Abstain, Needs::Nobody) => "needs nobody",
        (Verdict::Abstain, Needs::Judge) => "needs the judge",
        (Verdict::Defer, Needs::Human | Needs::Forbidden) => "needs you",
        (Verdict::Defer, Needs::Nobody | Needs::Judge) => "put to you",
        (Verdict::Deny, _) => "blocked",
    }
}

fn describe(out: &mut impl Write, found: &Replay, same: u64, exact: bool) -> Result<()> {
    let mut totals = vec![format!(
        "{same} {}",
        if exact {
            "exactly as recorded"
        } else {
            "unchanged"
        }
    )];
    for (kind, findings) in &found.findings {
        let (style, word) = match kind {
            Departure::Loosened => (CAUTION, "loosened"),
            Departure::Tightened => (NEUTRAL, "tightened"),
            Departure::Unknown => (DIM, "unknown"),
            Departure::Failed => (BAD, "failed"),
        };
        for Divergence {
            seq,
            call,
            before,
            after,
            says,
            ..
        } in findings.values().take(LISTED)
        {
            let [before, after] = [before, after].map(|side| side.as_ref().map_or("?", in_words));
            writeln!(
                out,
                "{style}{word:<9}{style:#} {seq:>6}  {}  {DIM}({before} -> {after}){DIM:#}",
                printable(&excerpt(call, 100))
            )?;
            writeln!(out, "{:18}{DIM}{}{DIM:#}", "", printable(says))?;
        }
        let count = found.counts.get(kind).copied().unwrap_or(0);
        if let Some(more @ 1..) = count.checked_sub(LISTED as u64) {
            writeln!(
                out,
                "{style}{word:<9}{style:#} and {more} more; --json lists them"
            )?;
        }
        totals.push(format!("{count} {word}"));
    }
    let style = if same == found.runs { GOOD } else { CAUTION };
    let runs = counted(found.runs, if exact { "record" } else { "call" });
    writeln!(
        out,
        "{style}Replayed {runs}:{style:#} {}.",
        totals.join(", ")
    )?;
    if found.undecided > 0 {
        writeln!(
            out,
            "Sayso failed on {}, which left nothing to replay.",
            counted(found.undecided, "call")
        )?;
    }
    Ok(())
}
