//! `sayso approve`: shows a human a call that was put to them, and lets it through once or from now on.

use super::output::{self, BOLD, DIM};
use super::overrides::Overrides;
use super::{Exit, privilege};
use crate::Options;
use crate::approval::{self, ApprovalTerm, Hold, LastingApproval, Status};
use crate::pins::organisation;
use crate::wire::{Call, FileAccess, Mode, Operation, excerpt, printable};
use anyhow::{Context, Result, ensure};
use std::io::Write;

const EXAMPLES: &str = "\
Examples:
  sayso approve                          Let the newest call through once
  sayso approve 3f9a1c07b2 --session     Let that exact call through for the rest of its session
  sayso approve --always                 Stop asking about the newest one in its project
  sayso approve --list
  sayso approve --withdraw 8d02c4e1aa";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ApproveArgs {
    /// The id in the agent's message or in --list [default: the call that was put to you last]
    id: Option<String>,
    /// Let exactly this call through for the rest of its session
    #[arg(long, group = "how")]
    session: bool,
    /// Let exactly this call through from now on, in its project
    #[arg(long, group = "how")]
    always: bool,
    /// List the calls that were put to you and the approvals that last, and approve none
    #[arg(long, group = "how", conflicts_with = "id")]
    list: bool,
    /// End the lasting approval with this id
    #[arg(long, visible_alias = "remove", group = "how", requires = "id")]
    withdraw: bool,
}

pub fn approve(args: &ApproveArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let mut out = output::stdout();
    let exit = match &args.id {
        _ if args.list => list(&mut out, &options),
        Some(id) if args.withdraw => withdraw(&mut out, &options, id),
        Some(_) | None => grant(&mut out, &options, args),
    }?;
    out.flush()?;
    Ok(exit)
}

fn brief(call: &Call) -> String {
    printable(&excerpt(&call.summary(), 100)).into()
}

fn reach(term: &ApprovalTerm) -> String {
    let text = match term {
        ApprovalTerm::Session { agent, .. } => format!("for the rest of that session of {agent}"),
        ApprovalTerm::Always { project } => format!("always in {}", project.display()),
    };
    printable(&text).into()
}

fn list(out: &mut impl Write, options: &Options) -> Result<Exit> {
    let store = options.store();
    let (asked, held): (Vec<_>, Vec<_>) = Hold::waiting(&store)
        .into_iter()
        .partition(|hold| hold.was_shown);
    let line = |hold: &Hold| {
        let agent = printable(&hold.origin.agent);
        format!(
            "{BOLD}{}{BOLD:#}  {agent}  {DIM}{}{DIM:#}  {}",
            hold.id(),
            output::age(hold.since),
            brief(&hold.call)
        )
    };
    held.iter()
        .try_for_each(|hold| writeln!(out, "{}", line(hold)))?;
    if held.is_empty() {
        writeln!(out, "No call is held.")?;
    }
    let lasting = LastingApproval::all(&store).into_iter().map(|approval| {
        format!(
            "{BOLD}{}{BOLD:#}  {}  {DIM}{}{DIM:#}",
            approval.id(),
            brief(&approval.call),
            reach(&approval.term)
        )
    });
    let by_image = approval::leading_words().unwrap_or_else(|error| {
        output::warning(&printable(&format!("{error:#}")));
        Vec::new()
    });
    for (heading, lines) in [
        (
            "Asked in a dialog".into(),
            Vec::from_iter(asked.iter().map(line)),
        ),
        (
            "Approved until you run `sayso approve --withdraw ID`".into(),
            lasting.collect(),
        ),
        (
            format!("Approved by {}", organisation::APPROVALS),
            by_image
                .iter()
                .map(|words| format!("{} …", printable(words)))
                .collect(),
        ),
    ] {
        if !lines.is_empty() {
            writeln!(out, "\n{heading}:\n{}", lines.join("\n"))?;
        }
    }
    if !organisation::limits().lasting_approvals {
        writeln!(
            out,
            "\nNo approval lasts, because {} rules that out.",
            organisation::CONSTITUTION
        )?;
    }
    Ok(Exit::Done)
}

fn withdraw(out: &mut impl Write, options: &Options, id: &str) -> Result<Exit> {
    let store = options.store();
    let approval = LastingApproval::all(&store)
        .into_iter()
        .find(|approval| approval.id() == id);
    let approval = approval.with_context(|| {
        format!("no lasting approval has the id `{id}` (see `sayso approve --list`)")
    })?;
    let granted = privilege::ask(options, "withdraw", id)?;
    approval.withdraw(&store)?;
    privilege::record(options, granted);
    writeln!(
        out,
        "Withdrawn. You will be asked again about: {}",
        brief(&approval.call)
    )?;
    Ok(Exit::Done)
}

/// The approval that the flags ask for, unless that is for once.
fn lasting(args: &ApproveArgs, hold: &Hold) -> Result<Option<LastingApproval>> {
    if !args.session && !args.always {
        return Ok(None);
    }
    let once = format!("`sayso approve {}` lets it through once", hold.id());
    ensure!(
        organisation::limits().lasting_approvals,
        "{} rules out approvals that last; {once}",
        organisation::CONSTITUTION
    );
    let terms = hold
        .terms
        .clone()
        .with_context(|| format!("a merge or a deployment needs you every time; {once}"))?;
    let term = if args.session {
        ensure!(
            !hold.origin.session.is_empty(),
            "the agent named no session; {once}"
        );
        ApprovalTerm::session(&hold.origin)
    } else {
        let project = terms
            .project
            .clone()
            .context("that session is not in a project; use --session")?;
        ApprovalTerm::Always { project }
    };
    Ok(Some(LastingApproval::new(hold, terms, term)))
}

fn grant(out: &mut impl Write, options: &Options, args: &ApproveArgs) -> Result<Exit> {
    let store = options.store();
    let holds = Hold::waiting(&store);
    let hold = match &args.id {
        Some(id) => holds.iter().find(|hold| hold.id() == *id).with_context(|| {
            format!("no call `{id}` is held; it was approved already, or is more than a day old (see `sayso approve --list`)")
        })?,
        None => holds.first().context("no call is held, and none was put to you in the last day")?,
    };
    let lasting = lasting(args, hold)?;
    let granted = match &lasting {
        Some(approval) => privilege::ask(
            options,
            &format!("approve_{}", approval.term.word()),
            &approval.id(),
        ),
        None => privilege::ask(options, "approve", &hold.origin.call),
    }?;
    show(out, hold)?;
    if args.id.is_none() && holds.len() > 1 {
        writeln!(
            out,
            "{DIM}This is the newest of {}; see `sayso approve --list`.{DIM:#}",
            holds.len()
        )?;
    }
    out.flush()?;
    let how_long = lasting
        .as_ref()
        .map_or("once".into(), |approval| reach(&approval.term));
    if !privilege::confirm(&format!("Let it through {how_long}?"))? {
        writeln!(out, "Not approved.")?;
        return Ok(Exit::Refused);
    }
    if let Some(approval) = &lasting {
        approval.grant(&store)?;
        hold.settle(&store);
        writeln!(
            out,
            "Approved {how_long}. To end that: sayso approve --withdraw {}",
            approval.id()
        )?;
    } else {
        hold.put(&store, Status::Approved)?;
        let minutes = Status::Approved.lifetime().as_mins();
        writeln!(
            out,
            "Approved once. Within {minutes} minutes, tell the agent to try the same call again."
        )?;
    }
    if hold.was_shown && options.user_config().consent.mode() == Mode::Shadow {
        writeln!(
            out,
            "In Shadow that lifts only Sayso's question. The agent still asks unless its own rules allow the call."
        )?;
    }
    privilege::record(options, granted);
    Ok(Exit::Done)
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
        output::age(hold.since)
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
