//! `sayso policy import`: an agent's own permission lists, carried over as rules.

use super::edit::{LayerEdit, STARTER};
use super::rule::note_shadow;
use super::scope::ScopeFlags;
use super::tools::{PolicyText, PolicyTools};
use crate::Options;
use crate::agents::{Agent, CarriedRule, LIST_READERS, ListOwners};
use crate::cli::Exit;
use crate::cli::output::{self, BOLD};
use crate::cli::overrides::Overrides;
use crate::pins::Slot;
use crate::wire::{ShortRule, Verb, excerpt, printable};
use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  sayso policy import claude-code          All its lists that apply here, as your rules for this project
  sayso policy import claude-code --user   Your own lists, for every project
  sayso policy import codex --shared       The project's lists, into .sayso/constitution.yaml";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ImportArgs {
    /// Whose lists to read
    #[arg(value_parser = PossibleValuesParser::new(LIST_READERS.map(|(name, _)| name)))]
    agent: String,
    #[command(flatten)]
    scope: ScopeFlags,
    /// Also take rules that let anything run, such as Bash(python:*)
    #[arg(long)]
    include_blanket: bool,
    /// Do not ask for confirmation; a terminal is still required
    #[arg(long, short)]
    yes: bool,
}

/// What becomes of an agent's lists.
#[derive(Default)]
struct Import {
    rules: Vec<ShortRule>,
    /// Each entry that is left out, and why.
    left_out: Vec<(String, String)>,
}

fn read_lists(options: &Options, agent: &Agent, slot: Slot) -> Result<Vec<CarriedRule>> {
    let folder = agent.folder(&options.dirs.home);
    let root = options.workspace.roots.first().map(PathBuf::as_path);
    let owners = ListOwners {
        user: Some(folder.as_path()).filter(|_| !matches!(slot, Slot::Project(_))),
        project: root.filter(|_| !matches!(slot, Slot::User)),
        personal: root.filter(|_| matches!(slot, Slot::Personal(_))),
    };
    let reader = LIST_READERS.iter().find(|(name, _)| *name == agent.name);
    reader.map_or(Ok(Vec::new()), |(_, read)| read(&owners))
}

/// Why each of `rules` that cannot be taken cannot, by its position. The component is the judge of that.
fn objections(
    tools: &PolicyTools,
    rules: &[&ShortRule],
    include_blanket: bool,
) -> Result<BTreeMap<usize, String>> {
    let first_line = STARTER.lines().count() + 1;
    let mut objections = BTreeMap::new();
    loop {
        let line = |(at, rule): (usize, &&ShortRule)| {
            if objections.contains_key(&at) {
                "\n".into()
            } else {
                rule.line() + "\n"
            }
        };
        let lines: String = rules.iter().enumerate().map(line).collect();
        let text = PolicyText {
            name: "the imported rules".into(),
            path: None,
            bytes: [STARTER, &lines].concat().into(),
        };
        let position = |start: u32| text.line(start).checked_sub(first_line);
        let Err(mistakes) = tools.compile(&text)? else {
            for rule in tools
                .review(&text)?
                .summaries
                .iter()
                .filter(|rule| rule.blanket && !include_blanket)
            {
                let why = "it would let anything through; --include-blanket takes it all the same";
                objections.extend(
                    rule.span
                        .and_then(|(start, _)| position(start))
                        .map(|at| (at, why.into())),
                );
            }
            return Ok(objections);
        };
        let known = objections.len();
        objections.extend(
            mistakes
                .into_iter()
                .filter_map(|mistake| Some((position(mistake.span?.start)?, mistake.message))),
        );
        if objections.len() == known {
            return tools.valid(&text).map(|_| objections);
        }
    }
}

impl Import {
    fn of(options: &Options, agent: &Agent, slot: Slot, include_blanket: bool) -> Result<Self> {
        let mut import = Self::default();
        let entries = read_lists(options, agent, slot)?;
        let tools = PolicyTools::open(options.clone())?;
        // The entries that restrict more than what is carried over of them.
        let mut narrowed = Vec::new();
        let mut candidates = Vec::new();
        for entry in &entries {
            candidates.extend(entry.rules.iter().flatten().map(|rule| (entry, rule)));
            if let Some(why) = entry.rules.as_ref().err().or(entry.shortfall.as_ref()) {
                let part = if entry.rules.is_ok() { "part of " } else { "" };
                (import.left_out).push((format!("{part}{}", entry.written), (*why).into()));
                narrowed.push(entry);
            }
        }
        let rules: Vec<_> = candidates.iter().map(|(_, rule)| *rule).collect();
        let mut objections = objections(&tools, &rules, include_blanket)?;
        for (at, (entry, rule)) in candidates.iter().enumerate() {
            // Agents save whole commands in their lists, passwords and all.
            if tools.redact(&rule.value)? != rule.value {
                objections.insert(at, "it holds a secret".into());
            }
            narrowed.extend(objections.contains_key(&at).then_some(*entry));
        }
        for (at, (entry, rule)) in candidates.into_iter().enumerate() {
            let overlapped = narrowed.iter().find(|other| {
                rule.verb == Verb::Allow
                    && (other.restriction.as_ref()).is_some_and(|it| it.overlaps(rule))
            });
            let why = match (objections.remove(&at), overlapped) {
                (Some(why), _) => why,
                (None, Some(other)) => format!(
                    "it overlaps {}, which cannot be carried over whole",
                    tools.redact(&other.written)?
                ),
                (None, None) => {
                    import.rules.push(rule.clone());
                    continue;
                }
            };
            import.left_out.push((entry.written.clone(), why));
        }
        for (written, _) in &mut import.left_out {
            *written = tools.redact(written)?;
        }
        Ok(import)
    }

    fn print_left_out(&self) -> Result<()> {
        let mut out = output::stdout();
        if !self.left_out.is_empty() {
            writeln!(out, "{BOLD}Left out:{BOLD:#}")?;
            for (written, why) in &self.left_out {
                writeln!(
                    out,
                    "  {}: {}",
                    printable(&excerpt(written, 120)),
                    printable(&excerpt(why, 200))
                )?;
            }
            writeln!(out)?;
        }
        Ok(out.flush()?)
    }
}

pub fn run(args: &ImportArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let agent = Agent::named(&args.agent).context("no such agent")?;
    let slot = args.scope.slot(&options)?;
    let import = Import::of(&options, agent, slot, args.include_blanket)?;
    import.print_left_out()?;
    if import.rules.is_empty() {
        writeln!(io::stdout(), "{} has no rule to carry over.", agent.title)?;
        return Ok(Exit::Done);
    }
    let edit = LayerEdit {
        options: &options,
        slot,
        is_confirmed: args.yes,
    };
    let exit = edit.apply(|file| file.add(&import.rules, None))?;
    if exit == Exit::Done {
        note_shadow(&options);
    }
    Ok(exit)
}

/// What `install` offers a user who has no rules yet: each agent's own lists, and the project's checks.
pub fn offer_rules<'a>(
    out: &mut impl Write,
    options: &Options,
    agents: impl Iterator<Item = &'a Agent>,
) -> Result<()> {
    if Slot::User.get(&options.store())?.is_some() {
        return Ok(());
    }
    writeln!(out, "\nFor fewer prompts:")?;
    for agent in agents {
        // `policy import` reports lists that cannot be read.
        let entries = |slot| read_lists(options, agent, slot).map_or(0, |lists| lists.len());
        let (own, all) = (
            entries(Slot::User),
            entries(Slot::Personal(&options.workspace)),
        );
        for (is_offered, flag, whose) in [
            (own > 0, " --user", "your"),
            (all > own, "", "this project's"),
        ] {
            if is_offered {
                writeln!(
                    out,
                    "  {BOLD}sayso policy import {}{flag}{BOLD:#}  carries over {whose} permission lists",
                    agent.name
                )?;
            }
        }
    }
    Ok(writeln!(
        out,
        "  {BOLD}sayso allow --checks --user{BOLD:#}  lets each project's own tests, builds and linters run unasked\n"
    )?)
}
