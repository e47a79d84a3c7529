//! `sayso approve`: shows a held call to a human, and lets it through once.

use super::output::{self, BOLD, DIM};
use super::overrides::Overrides;
use super::{Exit, privilege};
use crate::approval::{Hold, Status};
use crate::wire::{FileAccess, Operation, excerpt, printable};
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::io::Write;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sayso approve\n  sayso approve 3f9a1c07b2\n  sayso approve --list"
)]
pub struct ApproveArgs {
    /// The id in the agent's message [default: the call that was held last]
    id: Option<String>,
    /// List the calls that are held, and approve none
    #[arg(long, conflicts_with = "id")]
    list: bool,
}

pub fn approve(args: &ApproveArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let store = options.store();
    let holds = Hold::waiting(&store);
    let mut out = output::stdout();
    if args.list {
        for hold in &holds {
            let summary = hold.call.summary();
            let (id, agent, call) = (
                hold.id(),
                printable(&hold.origin.agent),
                excerpt(&summary, 100),
            );
            writeln!(
                out,
                "{BOLD}{id}{BOLD:#}  {agent}  {DIM}{}{DIM:#}  {}",
                age(hold),
                printable(&call)
            )?;
        }
        if holds.is_empty() {
            writeln!(out, "No call is held.")?;
        }
        out.flush()?;
        return Ok(Exit::Done);
    }
    let hold = match &args.id {
        Some(id) => holds.iter().find(|hold| hold.id() == *id).with_context(|| {
            format!("no call `{id}` is held; it was approved already, or is more than a day old (see `sayso approve --list`)")
        })?,
        None => holds.first().context("no call is held")?,
    };
    let granted = privilege::ask(&options, "approve", &hold.origin.call)?;
    show(&mut out, hold)?;
    if args.id.is_none() && holds.len() > 1 {
        writeln!(
            out,
            "{DIM}This is the newest of {}; see `sayso approve --list`.{DIM:#}",
            holds.len()
        )?;
    }
    out.flush()?;
    if !privilege::confirm("Let it through once?")? {
        writeln!(out, "Not approved.")?;
        out.flush()?;
        return Ok(Exit::Refused);
    }
    hold.put(&store, Status::Approved)?;
    privilege::record(&options, granted);
    let minutes = Status::Approved.lifetime().as_mins();
    writeln!(
        out,
        "Approved once. Within {minutes} minutes, tell the agent to try the same call again."
    )?;
    out.flush()?;
    Ok(Exit::Done)
}

fn age(hold: &Hold) -> String {
    match Timestamp::now().duration_since(hold.since).as_mins() {
        ..1 => "just now".into(),
        minutes @ 1..120 => format!("{minutes} min ago"),
        minutes => format!("{} hours ago", minutes / 60),
    }
}

/// The whole call, however long: what is left out could be the part that matters.
fn show(out: &mut impl Write, hold: &Hold) -> Result<()> {
    let Hold {
        origin,
        call,
        reason,
        at_dialog,
        ..
    } = hold;
    let lines = match &call.operation {
        Operation::Files(files) => {
            let size = |bytes| format!(" ({bytes} bytes, not shown)");
            let line = |file: &FileAccess| {
                let content = file
                    .content
                    .as_ref()
                    .map(|content| size(content.bytes))
                    .unwrap_or_default();
                format!("{} {}{content}", file.access, file.path)
            };
            files.iter().map(line).collect()
        }
        Operation::Shell(command) => command.split('\n').map(String::from).collect(),
        Operation::Fetch(_) | Operation::Mcp(_) | Operation::Other(_) | Operation::Bookkeeping => {
            vec![call.summary()]
        }
    };
    writeln!(
        out,
        "{} asked {} to run:\n",
        printable(&origin.agent),
        age(hold)
    )?;
    for line in lines {
        writeln!(out, "  | {BOLD}{}{BOLD:#}", printable(&line))?;
    }
    writeln!(out, "\nFolder:   {}", printable(&call.cwd))?;
    writeln!(out, "Session:  {}", printable(&origin.session))?;
    writeln!(out, "Held:     {}", printable(reason))?;
    if *at_dialog {
        writeln!(
            out,
            "Your yes answers the agent's own permission request, which may be to leave its sandbox."
        )?;
    }
    Ok(())
}
