//! `sayso policy show`: what is in force here, layer by layer, in plain words.

use super::tools::PolicyTools;
use crate::cli::Exit;
use crate::cli::output::{self, BOLD, DIM};
use crate::cli::overrides::Overrides;
use crate::pins::{Slot, organisation};
use crate::store::Source;
use crate::wire::{Layer, RuleSummary, printable};
use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sayso policy show")]
pub struct PolicyShowArgs {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Serialize)]
struct ShownLayer<'a> {
    layer: Layer,
    file: Option<PathBuf>,
    digest: Option<&'a str>,
    rules: Vec<&'a RuleSummary>,
}

pub fn run(args: &PolicyShowArgs) -> Result<Exit> {
    let (tools, text) = PolicyTools::with_text(args.overrides.options_noting_drift()?)?;
    let (options, review) = (&tools.options, tools.review(&text)?);
    let stack = options.constitution_source()?;
    let mut files = stack.files();
    files.extend((review.base == Layer::BuiltIn).then_some((Layer::BuiltIn, &Source::BuiltIn)));
    files.sort_by_key(|(layer, _)| *layer);
    let pinned_from = |layer| {
        let slot = Slot::layers(&options.workspace)
            .into_iter()
            .find(|slot| slot.layer() == layer)?;
        Some(slot.path_of(&slot.get(&options.store()).ok()??))
    };
    let layers = files.into_iter().map(|(layer, source)| {
        let mut rules: Vec<_> = review
            .summaries
            .iter()
            .filter(|rule| rule.layer == layer)
            .collect();
        rules.sort_by_key(|rule| rule.span);
        let file = match source {
            Source::File { path, .. } => Some(path.clone()),
            Source::BuiltIn | Source::Kept(_) | Source::Stack(_) => pinned_from(layer),
        };
        ShownLayer {
            layer,
            file,
            digest: source.digest(),
            rules,
        }
    });
    let layers: Vec<_> = layers.collect();
    let limits = organisation::limits();
    let mut out = output::stdout();
    if args.json {
        let report = json!({
            "layers": layers, "protected_branches": review.branches,
            "enforce": limits.enforce, "lasting_approvals": limits.lasting_approvals,
        });
        output::json_line(&mut out, &report)?;
        out.flush()?;
        return Ok(Exit::Done);
    }
    for ShownLayer {
        layer, file, rules, ..
    } in &layers
    {
        let file = file
            .as_ref()
            .map(|file| format!("  {}", file.display()))
            .unwrap_or_default();
        writeln!(
            out,
            "{BOLD}By {}{BOLD:#}{DIM}{}{DIM:#}",
            layer.title(),
            printable(&file)
        )?;
        for rule in rules {
            writeln!(
                out,
                "  {}  {DIM}({}){DIM:#}",
                printable(&rule.says),
                rule.id
            )?;
        }
        if rules.is_empty() {
            writeln!(out, "  no rule of this file is in force")?;
        }
        let ruled_out = [
            (limits.enforce, "Enforce is"),
            (limits.lasting_approvals, "approvals that last are"),
        ];
        for (_, what) in ruled_out
            .iter()
            .filter(|(open, _)| !open && *layer == Layer::Organisation)
        {
            writeln!(out, "  {what} ruled out")?;
        }
        writeln!(out)?;
    }
    match review.branches.as_slice() {
        [] => writeln!(out, "No branch is protected."),
        branches => writeln!(
            out,
            "Pushing to {} needs you.",
            printable(&branches.join(" or "))
        ),
    }?;
    writeln!(
        out,
        "A deny or ask beats every allow. A high-risk command always needs you, unless you have approved that very\n\
         command: see `sayso approve --list`."
    )?;
    out.flush()?;
    Ok(Exit::Done)
}
