//! `sayso policy diff`: who gains and who loses which authority between two files.

use super::tools::PolicyTools;
use crate::cli::Exit;
use crate::cli::output::{self, CAUTION, DIM, NEUTRAL};
use crate::cli::overrides::Overrides;
use crate::store::Source;
use crate::wire::{Change, Consequence, Difference, MAX_CONSTITUTION_BYTES, Shift, printable};
use anyhow::Result;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sayso policy diff <(git show main:.sayso/constitution.yaml) .sayso/constitution.yaml"
)]
pub struct DiffArgs {
    /// The constitution as it was
    old: PathBuf,
    /// The constitution as it would be
    new: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &DiffArgs) -> Result<Exit> {
    let (old, new) = (
        Source::file(&args.old, MAX_CONSTITUTION_BYTES)?,
        Source::file(&args.new, MAX_CONSTITUTION_BYTES)?,
    );
    let tools = PolicyTools::open(Overrides::default().options()?)?;
    let difference = tools.diff(&tools.text(&old)?, &tools.text(&new)?)?;
    let mut out = output::stdout();
    if args.json {
        output::json_line(&mut out, &difference)
    } else {
        print(&mut out, &difference)
    }?;
    out.flush()?;
    Ok(Exit::Done)
}

/// Whatever loosens is marked `+`, and whatever tightens `-`.
fn sign(loosens: bool) -> String {
    if loosens {
        format!("{CAUTION}+{CAUTION:#}")
    } else {
        format!("{NEUTRAL}-{NEUTRAL:#}")
    }
}

/// What the changes mean to the gate, and then each in full.
pub fn print(out: &mut impl Write, difference: &Difference) -> Result<()> {
    print_plainly(out, difference)?;
    if !difference.consequences.is_empty() && !difference.changes.is_empty() {
        writeln!(out, "\nIn full:")?;
        print_changes(out, &difference.changes)?;
    }
    Ok(())
}

/// What the changes mean to the gate. Between other files, they are given in full.
pub fn print_plainly(out: &mut impl Write, difference: &Difference) -> Result<()> {
    if *difference == Difference::default() {
        return Ok(writeln!(out, "Nobody gains or loses any authority.")?);
    }
    for Consequence { loosens, says } in &difference.consequences {
        writeln!(out, "{} {}", sign(*loosens), printable(says))?;
    }
    if difference.consequences.is_empty() {
        print_changes(out, &difference.changes)?;
    }
    print_lists(out, difference)
}

fn print_changes(out: &mut impl Write, changes: &[Change]) -> Result<()> {
    let (looser, tighter) = (sign(true), sign(false));
    for Change {
        shift,
        actors,
        actions,
        resources,
        when,
        exact,
        rule,
    } in changes
    {
        let (sign, verb) = match shift {
            Shift::Gains => (&looser, "gains"),
            Shift::Loses => (&tighter, "loses"),
            Shift::Barred => (&tighter, "is now barred from"),
            Shift::Unbarred => (&looser, "is no longer barred from"),
        };
        let what = format!(
            "{} {verb} {} on {}",
            actors.join(", "),
            actions.join(", "),
            resources.join(", ")
        );
        writeln!(out, "{sign} {}  {DIM}({rule}){DIM:#}", printable(&what))?;
        for (position, phrase) in when.iter().enumerate() {
            writeln!(
                out,
                "    {} {}",
                if position == 0 { "when" } else { " and" },
                printable(phrase)
            )?;
        }
        if !exact {
            writeln!(out, "    except where other rules decide")?;
        }
    }
    Ok(())
}

fn print_lists(out: &mut impl Write, difference: &Difference) -> Result<()> {
    let (looser, tighter) = (sign(true), sign(false));
    for (sign, items, what) in [
        (
            &looser,
            &difference.unprotected,
            "is no longer a protected pattern",
        ),
        (
            &looser,
            &difference.released,
            "is no longer for the human only",
        ),
        (
            &tighter,
            &difference.protected,
            "is now a protected pattern",
        ),
        (&tighter, &difference.reserved, "is now for the human only"),
    ] {
        for item in items {
            writeln!(out, "{sign} {} {what}", printable(item))?;
        }
    }
    Ok(())
}
