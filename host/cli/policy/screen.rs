//! What comes between a changed file and its pin: checking it, showing what it changes, and pinning it.

use super::tools::{PolicyText, PolicyTools};
use super::{check, diff, scope};
use crate::Options;
use crate::cli::output;
use crate::pins::{self, Slot};
use crate::runtime::Module;
use crate::store::Source;
use crate::wire::{EFFECTIVE, Review, printable};
use anyhow::{Result, ensure};
use std::io::Write;

/// Refuses a file under which the gate could decide nothing.
pub fn vet(tools: &PolicyTools, text: &PolicyText) -> Result<Review> {
    let review = tools.review(text)?;
    let actors = tools.options.user_config().file.actors;
    // A layer takes its actors from the base.
    let absent = [actors.agent, actors.operator]
        .into_iter()
        .filter(|actor| review.complete && !review.reach.iter().any(|reach| reach.actor == *actor));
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
    let outcome = if review.complete {
        "forbid everything"
    } else {
        "allow nothing"
    };
    ensure!(
        state == EFFECTIVE,
        "{} would {outcome}, because its `lifecycle_state` is `{state}`",
        text.name
    );
    Ok(review)
}

/// Shows what would change with `new` in the slot, or with nothing there.
pub fn show_changes(
    out: &mut impl Write,
    tools: &PolicyTools,
    slot: Slot,
    new: Option<&Source>,
) -> Result<()> {
    let options = &tools.options;
    let stack =
        |file: Option<&Source>| tools.text(&scope::stack_with(options, slot.layer(), file)?);
    let pinned = slot
        .get(&options.store())
        .map(|pin| pin.map(|pin| Source::Kept(pin.digest)));
    // Pinning again is how a damaged pin is mended, so the damage must not stand in the way.
    let old = (pinned.and_then(|old| stack(old.as_ref())))
        .and_then(|old| tools.valid(&old).map(|_| old))
        .or_else(|error| {
            output::warning(&printable(&format!(
                "what is pinned now cannot be used: {error:#}"
            )));
            stack(None)
        })?;
    writeln!(out, "Compared with {}:", printable(&old.name))?;
    diff::print_plainly(out, &tools.diff(&old, &stack(new)?)?)?;
    writeln!(out)?;
    out.flush()?;
    if let Some(new) = new {
        let warnings = check::warnings_as(tools, new, slot.layer())?;
        tools
            .text(new)?
            .show(&annotate_snippets::Level::WARNING, &warnings);
    }
    Ok(())
}

/// Checks a file as `policy pin` does and pins it. The caller has made sure of the right to do so.
pub fn put_in_force(options: &Options, slot: Slot, source: &Source) -> Result<()> {
    let tools = PolicyTools::open(Options {
        module: None,
        ..options.clone()
    })?;
    vet(&tools, &tools.text(source)?)?;
    pin(options, slot, source)
}

/// Pins a file, and compiles the layers so that no hook has to.
pub fn pin(options: &Options, slot: Slot, source: &Source) -> Result<()> {
    let store = options.store();
    let module = Module::open(&pins::module(&store)?, &store)?;
    // A pinned module may be stricter about files than the standard one.
    module.compile(source, &store)?;
    slot.set(&store, source)?;
    let compiled =
        (options.constitution_source()).and_then(|stack| module.with_constitution(&stack, &store));
    if let Err(error) = compiled {
        output::warning(&printable(&format!(
            "another layer cannot be used: {error:#}"
        )));
    }
    Ok(())
}

/// Where a layer is in force, as the end of a sentence.
pub fn reach(slot: Slot) -> &'static str {
    match slot {
        Slot::Project(_) => "in this project and its worktrees",
        Slot::Personal(_) => "for you in this project and its worktrees",
        Slot::User | Slot::Module => "in all your projects",
    }
}
