//! `sayso policy pin`: shows what a file would change, and on a human's word puts its bytes in force.

use super::tools::PolicyTools;
use super::{check, scope, screen};
use crate::Options;
use crate::cli::overrides::Overrides;
use crate::cli::{Exit, output, privilege};
use crate::pins::Slot;
use crate::store::Source;
use crate::wire::{MAX_CONSTITUTION_BYTES, check_pin, printable};
use anyhow::{Result, ensure};
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  sayso policy pin            Put this project's .sayso/constitution.yaml in force
  sayso policy pin --user     Put your own in force, for every project
  sayso policy pin --remove   Take the project's out of force";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PinArgs {
    /// The constitution [default: the file that was pinned last, else the one that `init` writes]
    file: Option<PathBuf>,
    /// Pin your rules for every project
    #[arg(long)]
    user: bool,
    /// Pin your rules for this project, which `sayso allow` writes
    #[arg(long, conflicts_with = "user")]
    personal: bool,
    /// Remove the pin
    #[arg(long, conflicts_with_all = ["file", "pin"])]
    remove: bool,
    /// Pin nothing unless the file has this digest
    #[arg(long, value_name = "SHA256")]
    pin: Option<String>,
    /// Do not ask for confirmation; a terminal is still required
    #[arg(long, short)]
    yes: bool,
}

fn read(args: &PinArgs, options: &Options, slot: Slot) -> Result<Source> {
    let file = (args.file.clone()).map_or_else(|| scope::file_of(options, slot), Ok)?;
    ensure!(
        args.file.is_some() || file.exists(),
        "there is no {}; `sayso policy init` writes one",
        file.display()
    );
    let source = Source::file(&file, MAX_CONSTITUTION_BYTES)?;
    check_pin(args.pin.as_deref(), source.digest()).map_err(anyhow::Error::msg)?;
    Ok(source)
}

pub fn run(args: &PinArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let store = options.store();
    let slot = match args {
        PinArgs { user: true, .. } => Slot::User,
        PinArgs { personal: true, .. } => Slot::Personal(&options.workspace),
        PinArgs { .. } => Slot::Project(&options.workspace),
    };
    scope::require_project(&options, slot)?;
    ensure!(
        !(args.remove && matches!(slot.get(&store), Ok(None))),
        "there is no such pin to remove"
    );
    let new = (!args.remove)
        .then(|| read(args, &options, slot))
        .transpose()?;

    let tools = PolicyTools::open(options.clone())?;
    let mut out = output::stdout();
    if let Some(new) = &new {
        let text = tools.text(new)?;
        let review = screen::vet(&tools, &text)?;
        writeln!(out, "{}", printable(&text.name))?;
        check::identity(&mut out, &text, &review)?;
        writeln!(out)?;
    }
    screen::show_changes(&mut out, &tools, slot, new.as_ref())?;

    let admin = privilege::ask(
        &options,
        "pin",
        new.as_ref().and_then(Source::digest).unwrap_or("built-in"),
    )?;
    let question = if args.remove {
        "Remove the pin?"
    } else {
        "Put it in force?"
    };
    if !args.yes && !privilege::confirm(question)? {
        writeln!(out, "Nothing was changed.")?;
        out.flush()?;
        return Ok(Exit::Refused);
    }
    let state = match &new {
        Some(new) => screen::pin(&options, slot, new).map(|()| "now"),
        None => slot.clear(&store).map(|_| "no longer"),
    }?;
    privilege::record(&options, admin);
    writeln!(out, "It is {state} in force {}.", screen::reach(slot))?;
    out.flush()?;
    Ok(Exit::Done)
}
