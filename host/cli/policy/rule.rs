//! `sayso allow`, `ask` and `deny`: one short rule, added or taken out.

use super::edit::LayerEdit;
use super::scope::ScopeFlags;
use crate::Options;
use crate::cli::overrides::{Overrides, current_folder};
use crate::cli::{Exit, output};
use crate::wire::{Mode, ShortRule, Subject, Verb};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Component, Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  sayso allow 'npm run lint'
  sayso allow --checks
  sayso allow --read ../shared-lib
  sayso allow --tool 'mcp__linear__get_*'
  sayso ask 'git push' --user
  sayso deny 'npm install' --message 'Use pnpm.' --shared
  sayso deny --read customer-data --remove

The rule is yours for this project, unless --shared or --user is given.";

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct SubjectArgs {
    /// A command's leading words; the rule covers whatever follows them
    command: Vec<String>,
    /// The project's own tests, builds, linters and formatters
    #[arg(long)]
    checks: bool,
    /// Reading this path, and all below it
    #[arg(long, value_name = "PATH")]
    read: Option<String>,
    /// Changing this path, and all below it
    #[arg(long, value_name = "PATH")]
    write: Option<String>,
    /// Calling this tool; * stands for any text
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Fetching from this host, with curl too; * stands for any text
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct RuleArgs {
    #[command(flatten)]
    subject: SubjectArgs,
    #[command(flatten)]
    scope: ScopeFlags,
    /// What to tell the agent when the rule applies
    #[arg(long, value_name = "TEXT", conflicts_with = "remove")]
    message: Option<String>,
    /// Allow the command only with no further words
    #[arg(long, requires = "command")]
    exact: bool,
    /// Take the rule out
    #[arg(long)]
    remove: bool,
    /// Do not ask for confirmation; a terminal is still required
    #[arg(long, short)]
    yes: bool,
}

/// `path` without `.` and `..`, whatever links it passes.
fn lexical(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}

/// How rules name a path that was typed in the current folder. A rule goes by where a path really leads,
/// and a denial by the name of a link too.
fn paths(typed: &str, verb: Verb, options: &Options) -> Result<Vec<String>> {
    let here = current_folder()?;
    let root = options.workspace.roots.first().unwrap_or(&here);
    let in_home = Path::new(typed).strip_prefix("~").ok();
    let absolute = in_home.map_or_else(|| here.join(typed), |rest| options.dirs.home.join(rest));
    let plain = lexical(&absolute);
    let written = if typed.starts_with(['/', '~', '$']) || here == *root {
        typed.into()
    } else {
        let shared = root
            .ancestors()
            .enumerate()
            .find_map(|(up, folder)| Some((up, plain.strip_prefix(folder).ok()?)));
        let (up, rest) = shared.context("the path is not on this file system")?;
        let from_root: PathBuf = std::iter::repeat_n("..".as_ref(), up).chain(rest).collect();
        Some(from_root.to_string_lossy().into_owned())
            .filter(|path| !path.is_empty())
            .unwrap_or(".".into())
    };
    let real = fs::canonicalize(&absolute)
        .ok()
        .filter(|real| *real != plain);
    let real = real.map(|real| real.to_string_lossy().into_owned());
    let written = Some(written).filter(|_| real.is_none() || verb != Verb::Allow);
    Ok(written.into_iter().chain(real).collect())
}

impl SubjectArgs {
    fn rules(&self, verb: Verb, options: &Options) -> Result<Vec<ShortRule>> {
        let (subject, values) = match self {
            Self { checks: true, .. } => (Subject::Checks, vec![String::new()]),
            Self {
                read: Some(path), ..
            } => (Subject::Read, paths(path, verb, options)?),
            Self {
                write: Some(path), ..
            } => (Subject::Write, paths(path, verb, options)?),
            Self {
                tool: Some(name), ..
            } => (Subject::Tool, vec![name.clone()]),
            Self {
                host: Some(name), ..
            } => (Subject::Host, vec![name.clone()]),
            Self { command, .. } => match command.as_slice() {
                [whole] => (Subject::Command, vec![whole.trim().into()]),
                words => (
                    Subject::Command,
                    vec![shlex::try_join(words.iter().map(String::as_str))?],
                ),
            },
        };
        Ok(values
            .into_iter()
            .map(|value| ShortRule::new(verb, subject, &value))
            .collect())
    }
}

pub fn run(verb: Verb, args: &RuleArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let mut rules = args.subject.rules(verb, &options)?;
    rules.iter_mut().for_each(|rule| rule.exact = args.exact);
    let edit = LayerEdit {
        options: &options,
        slot: args.scope.slot(&options)?,
        is_confirmed: args.yes,
    };
    let exit = edit.apply(|file| {
        if !args.remove {
            // A new message takes the place of the old one.
            for rule in rules.iter().filter(|_| args.message.is_some()) {
                file.remove(rule)?;
            }
            return file.add(&rules, args.message.as_deref());
        }
        let removed: Vec<_> = rules
            .iter()
            .map(|rule| file.remove(rule))
            .collect::<Result<_>>()?;
        ensure!(
            removed.contains(&true),
            "it has no such rule; `sayso policy show` lists each rule with its file"
        );
        Ok(())
    })?;
    if exit == Exit::Done && verb == Verb::Allow && !args.remove {
        note_shadow(&options);
    }
    Ok(exit)
}

/// In Shadow an allow rule saves no prompt, which its author would not expect.
pub fn note_shadow(options: &Options) {
    if options.user_config().consent.mode() == Mode::Shadow {
        output::warning(
            "Sayso is in Shadow, so your agent still asks as it did. `sayso mode enforce --no-judge` lets your rules answer for you.",
        );
    }
}
