//! `sayso policy changes`: decides each path that a branch changes under the constitution at its base.
//!
//! Nothing of the branch is read but the names of its files and its links, so a change cannot authorise itself.

use super::decide::{context, verdict};
use super::git::{self, Changed};
use super::links::Links;
use super::tools::count;
use super::tools::{PolicyText, PolicyTools};
use crate::cli::overrides::Overrides;
use crate::cli::{Exit, output};
use crate::runtime::Evaluator;
use crate::store::Source;
use crate::wire::{
    CONSTITUTION_PATH, Circumstances, FactType, GATE_FACTS, Ground, PolicyRecord, PolicyRequest,
};
use crate::wire::{printable, sha256};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use std::io::Write;

const EXAMPLES: &str = r#"Examples:
  sayso policy changes --base origin/main --actor coding_agent
  sayso policy changes --base main --actor human_maintainer --context '{"authenticated": true}'"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ChangesArgs {
    /// The commit that the changes would be merged into, whose constitution decides
    #[arg(long, value_name = "REV")]
    base: String,
    /// The commit that holds the changes
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    head: String,
    /// The author's actor class, as your CI has authenticated it
    #[arg(long, value_name = "CLASS")]
    actor: String,
    /// Further facts, as a JSON object
    #[arg(long, value_name = "JSON")]
    context: Option<String>,
    /// The constitution's path from the repository's root [default: .sayso/constitution.yaml]
    #[arg(long, value_name = "PATH")]
    constitution: Option<String>,
    /// Decide nothing unless the constitution at the base has this digest
    #[arg(long, value_name = "SHA256")]
    pin: Option<String>,
    /// What a change to an unprotected path is [default: write:workspace, if those are declared]
    #[arg(long, value_name = "ACTION:RESOURCE")]
    ordinary: Option<String>,
    /// Print one JSON object for each path
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Class {
    Constitution,
    ProtectedSurface,
    Ordinary,
}

#[derive(Serialize)]
struct ChangedPath<'a> {
    path: &'a str,
    change: &'a str,
    class: Class,
    allowed: bool,
    /// None for an ordinary path under a constitution that has no words for one.
    record: Option<PolicyRecord>,
}

struct ChangeReview<'a> {
    evaluator: Evaluator,
    actor: &'a str,
    facts: Circumstances,
    ordinary: Option<(&'a str, &'a str)>,
}

pub fn run(args: &ChangesArgs) -> Result<Exit> {
    let ordinary = args
        .ordinary
        .as_deref()
        .map(|pair| {
            pair.split_once(':')
                .context("--ordinary takes ACTION:RESOURCE")
        })
        .transpose()?;
    let mut facts = context(args.context.as_deref())?;
    for (key, kind) in GATE_FACTS {
        facts
            .0
            .entry(key.into())
            .or_insert(if kind == FactType::Boolean {
                false.into()
            } else {
                "none".into()
            });
    }
    let (base, head) = (git::commit(&args.base)?, git::commit(&args.head)?);
    let changed = git::changed(&base, &head)?;
    let file = from_root(args.constitution.as_deref().unwrap_or(CONSTITUTION_PATH))?;
    let tools = PolicyTools::open(Overrides::default().options()?)?;
    let text = at_base(args, &tools, &base, &file)?;

    let mut review = ChangeReview {
        evaluator: tools.evaluator(&text)?,
        actor: &args.actor,
        facts,
        ordinary,
    };
    ensure!(
        review.ground("", "")? != Ground::UnknownActor,
        "`{}` is not an actor class of {}",
        args.actor,
        text.name
    );
    let links = Links::new(&git::entries(&base)?, &git::entries(&head)?);
    let mut out = output::stdout();
    let mut refused = 0;
    for one in &changed {
        let names = links.names(&one.path);
        let protected = review
            .evaluator
            .protects(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
        let protected = protected.contains(&true) || links.is_open(&one.path);
        let class = match (names.contains(&file.to_lowercase()), protected) {
            (true, _) => Class::Constitution,
            (false, true) => Class::ProtectedSurface,
            (false, false) => Class::Ordinary,
        };
        let record = review.decide(one, class)?;
        let allowed = record.as_ref().is_none_or(|record| record.allowed);
        refused += usize::from(!allowed);
        let line = ChangedPath {
            path: &one.path,
            change: one.change,
            class,
            allowed,
            record,
        };
        if args.json {
            output::json_line(&mut out, &line)
        } else {
            print(&mut out, &line)
        }?;
    }
    if !args.json {
        let summary = format!(
            "{refused} of {} refused to {} under {}.",
            count(changed.len(), "changed path"),
            args.actor,
            text.name
        );
        writeln!(out, "{}", printable(&summary))?;
    }
    out.flush()?;
    Ok(if refused == 0 {
        Exit::Done
    } else {
        Exit::Refused
    })
}

/// A path as git spells it, so that the constitution is recognised among the changes.
fn from_root(path: &str) -> Result<String> {
    let names: Vec<_> = path
        .split('/')
        .filter(|name| !matches!(*name, "" | "."))
        .collect();
    let inside = !path.starts_with('/') && !names.contains(&"..") && !names.is_empty();
    ensure!(
        inside,
        "--constitution is read from the base commit, so it takes a path from the repository's root"
    );
    Ok(names.join("/"))
}

fn at_base(args: &ChangesArgs, tools: &PolicyTools, base: &str, file: &str) -> Result<PolicyText> {
    let text = match git::file_at(base, file)? {
        Some(bytes) => PolicyText {
            name: format!("{}:{file}", args.base),
            path: None,
            bytes,
        },
        None if args.constitution.is_some() => bail!("there is no {file} at `{}`", args.base),
        None => {
            output::warning(&printable(&format!(
                "there is no {file} at `{}`, so the built-in constitution decides",
                args.base
            )));
            tools.text(&Source::BuiltIn)?
        }
    };
    if let Some(wanted) = &args.pin {
        let found = sha256(&text.bytes);
        ensure!(
            wanted.eq_ignore_ascii_case(&found),
            "the SHA-256 of {} is {found}, not {wanted}, so nothing is decided",
            text.name
        );
    }
    Ok(text)
}

impl ChangeReview<'_> {
    fn petition(&self, action: &str, resource: &str) -> PolicyRequest {
        PolicyRequest::new(self.actor, action, resource, self.facts.clone())
    }

    fn ground(&mut self, action: &str, resource: &str) -> Result<Ground> {
        Ok(self
            .evaluator
            .evaluate(&self.petition(action, resource))?
            .ground)
    }

    fn declares(&mut self, action: &str, resource: &str) -> Result<bool> {
        Ok(!matches!(
            self.ground(action, resource)?,
            Ground::UnknownAction | Ground::UnknownResource
        ))
    }

    fn decide(&mut self, changed: &Changed, class: Class) -> Result<Option<PolicyRecord>> {
        self.facts
            .0
            .insert("path".into(), changed.path.as_str().into());
        let (action, resource) = match (class, self.ordinary) {
            (Class::Constitution, _) if self.declares("amend_constitution", "constitution")? => {
                ("amend_constitution", "constitution")
            }
            (Class::Constitution | Class::ProtectedSurface, _) => {
                ("change_protected_surface", "protected_surface")
            }
            (Class::Ordinary, Some(named)) => named,
            // History keeps what a branch deletes, so that is a write unless a rule speaks against it.
            (Class::Ordinary, None)
                if changed.change == "deleted"
                    && self.ground("delete", "workspace")? == Ground::DenyRule =>
            {
                ("delete", "workspace")
            }
            (Class::Ordinary, None) if self.declares("write", "workspace")? => {
                ("write", "workspace")
            }
            (Class::Ordinary, None) => {
                let grounds = [
                    self.ground("amend_constitution", "constitution")?,
                    self.ground("change_protected_surface", "protected_surface")?,
                ];
                let effective = !grounds.contains(&Ground::NotEffective);
                ensure!(
                    effective,
                    "the constitution at the base is not `effective`, so it grants nothing"
                );
                return Ok(None);
            }
        };
        Ok(Some(
            self.evaluator.decide(self.petition(action, resource))?,
        ))
    }
}

fn print(out: &mut impl Write, line: &ChangedPath) -> Result<()> {
    let verdict = verdict(line.allowed);
    let style = output::verdict_style(verdict);
    let class = match line.class {
        Class::Constitution => "constitution",
        Class::ProtectedSurface => "protected",
        Class::Ordinary => "ordinary",
    };
    writeln!(
        out,
        "{style}{verdict:5}{style:#}  {class:12}  {:8}  {}",
        line.change,
        printable(line.path)
    )?;
    if let Some(record) = line.record.as_ref().filter(|record| !record.allowed) {
        writeln!(
            out,
            "       {}",
            printable(&format!(
                "{} on {}: {}",
                record.action, record.resource, record.reason
            ))
        )?;
    }
    Ok(())
}
