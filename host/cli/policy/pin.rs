//! `sayso policy pin`: shows what a file would change, and on a human's word puts its bytes in force.

use super::tools::{PolicyTools, Text, project_file, user_file};
use super::{check, diff};
use crate::Options;
use crate::cli::overrides::Overrides;
use crate::cli::{Exit, output, privilege};
use crate::pins::{self, Slot};
use crate::runtime::Module;
use crate::store::Source;
use crate::wire::{EFFECTIVE, Review, printable};
use annotate_snippets::Level;
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  sayso policy pin            Put this project's .sayso/constitution.yaml in force
  sayso policy pin --user     Put your own in force, wherever a project has no pin
  sayso policy pin --remove   Go back to your own, or to the built-in one";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PinArgs {
    /// The constitution [default: the file that was pinned last, else the one that `init` writes]
    file: Option<PathBuf>,
    /// Pin for every project that has no pin of its own
    #[arg(long)]
    user: bool,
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

pub fn run(args: &PinArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let store = options.store();
    let slot = if args.user {
        Slot::User
    } else {
        Slot::Project(&options.workspace)
    };
    ensure!(
        args.user || options.workspace.project.is_some(),
        "this folder is not in a project; use --user to pin for every project"
    );
    let pinned = |slot: Slot| {
        slot.get(&store)
            .map(|pin| pin.map(|pin| Source::Kept(pin.digest)))
    };
    // What is in force where this pin is not.
    let behind = if args.user { None } else { pinned(Slot::User)? }.unwrap_or(Source::BuiltIn);
    let new = if args.remove {
        ensure!(
            !matches!(pinned(slot), Ok(None)),
            "there is no such pin to remove"
        );
        behind.clone()
    } else {
        let last = slot
            .get(&store)
            .ok()
            .flatten()
            .map(|pin| slot.path_of(&pin))
            .filter(|file| file.exists());
        let usual = if args.user {
            user_file(&options)
        } else {
            project_file(&options)?
        };
        let file = args.file.clone().or(last).unwrap_or(usual);
        ensure!(
            args.file.is_some() || file.exists(),
            "there is no {}; `sayso policy init` writes one",
            file.display()
        );
        Options {
            constitution: Some(file),
            pin: args.pin.clone(),
            ..options.clone()
        }
        .constitution_source()?
    };

    let tools = PolicyTools::open(options.clone())?;
    let text = tools.text(&new)?;
    let review = if args.remove {
        tools.review(&text)?
    } else {
        vet(&tools, &text)?
    };
    show(
        &tools,
        pinned(slot).map(|old| old.unwrap_or(behind)),
        &text,
        &review,
    )?;

    let admin = privilege::ask(&options, "pin", new.digest().unwrap_or("built-in"))?;
    if !args.yes && !privilege::confirm("Put it in force?")? {
        writeln!(io::stdout(), "Nothing was changed.")?;
        return Ok(Exit::Refused);
    }
    if args.remove {
        slot.clear(&store).map(drop)
    } else {
        set(&options, slot, &new)
    }?;
    privilege::record(&options, admin);
    let scope = if args.user {
        "wherever a project has no pin of its own"
    } else {
        "in this project and its worktrees"
    };
    writeln!(io::stdout(), "It is now in force {scope}.")?;
    Ok(Exit::Done)
}

/// Checks a file as `policy pin` does and pins it. The caller has made sure of the right to do so.
pub fn put_in_force(options: &Options, slot: Slot, source: &Source) -> Result<()> {
    let tools = PolicyTools::open(Options {
        module: None,
        ..options.clone()
    })?;
    vet(&tools, &tools.text(source)?)?;
    set(options, slot, source)
}

/// Refuses a file under which the gate could decide nothing.
fn vet(tools: &PolicyTools, text: &Text) -> Result<Review> {
    let review = tools.review(text)?;
    let actors = tools.options.user_config().file.actors;
    let absent = [actors.agent, actors.operator]
        .into_iter()
        .filter(|actor| !review.reach.iter().any(|reach| reach.actor == *actor));
    let lacks: Vec<_> = absent
        .map(|actor| format!("actor class `{actor}`"))
        .chain(review.lacks.iter().cloned())
        .collect();
    ensure!(
        lacks.is_empty(),
        "{} lacks words that the gate uses: {}",
        text.name,
        lacks.join(", ")
    );
    let state = &review.lifecycle_state;
    ensure!(
        state == EFFECTIVE,
        "{} would forbid everything, because its `lifecycle_state` is `{state}`",
        text.name
    );
    Ok(review)
}

fn show(tools: &PolicyTools, old: Result<Source>, text: &Text, review: &Review) -> Result<()> {
    text.show(&Level::WARNING, &check::warnings(review));
    // Pinning again is how a damaged pin is mended, so the damage must not stand in the way.
    let old = old
        .and_then(|old| tools.text(&old))
        .and_then(|old| tools.valid(&old).map(|_| old))
        .or_else(|error| {
            output::warning(&printable(&format!(
                "what is pinned now cannot be used: {error:#}"
            )));
            tools.text(&Source::BuiltIn)
        })?;
    let mut out = output::stdout();
    writeln!(out, "{}", printable(&text.name))?;
    check::identity(&mut out, text, review)?;
    writeln!(out, "\nCompared with {}:", old.name)?;
    diff::print(&mut out, &tools.diff(&old, text)?)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Pins a file, and compiles it so that no hook has to.
fn set(options: &Options, slot: Slot, source: &Source) -> Result<()> {
    let store = options.store();
    let module = Module::open(&pins::module(&store)?, &store)?;
    // A pinned module may be stricter about files than the standard one.
    module.compile(source, &store)?;
    let pin = slot.set(&store, source)?;
    module
        .with_constitution(&Source::Kept(pin.digest), &store)
        .map(drop)
}
