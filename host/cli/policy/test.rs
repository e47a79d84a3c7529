//! `sayso policy test`: commands and policy requests, with the answers that their author expects.

use super::decide::verdict;
use super::tools::Which;
use super::tools::count;
use crate::Gate;
use crate::cli::output::{self, BAD, GOOD};
use crate::cli::overrides::current_folder;
use crate::cli::{Exit, requests};
use crate::wire::{Call, Needs, PolicyRecord, PolicyRequest, parse_line, printable};
use anyhow::{Result, ensure};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = r#"Example:
  sayso policy test .sayso/fixtures.jsonl

Each line is a case: a command with whose say-so it needs (nobody, judge, human or forbidden),
  {"command": "npm run lint", "needs": "nobody"}
or a request, in which `context`, `reason_code` and `matched_rule` are optional:
  {"case_id": "agent-cannot-merge", "actor": "coding_agent", "action": "merge", "resource": "default_branch", "allowed": false}"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TestArgs {
    /// A JSON Lines file of cases, or `-` for standard input
    fixtures: PathBuf,
    #[command(flatten)]
    which: Which,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
}

/// A command, and what it is expected to need.
#[derive(Deserialize)]
struct CommandCase {
    case_id: Option<String>,
    command: String,
    needs: Needs,
}

enum TestCase {
    Command(CommandCase),
    Request(PolicyRequest, Expectation),
}

impl TestCase {
    fn parse(line: &[u8]) -> Result<Self, String> {
        let keys: BTreeMap<String, IgnoredAny> = parse_line(line).unwrap_or_default();
        if keys.contains_key("command") && !keys.contains_key("actor") {
            return parse_line(line).map(Self::Command);
        }
        Ok(Self::Request(
            PolicyRequest::parse(line)?,
            parse_line(line)?,
        ))
    }

    fn id(&self) -> &str {
        match self {
            Self::Command(case) => case.case_id.as_ref().unwrap_or(&case.command),
            Self::Request(_, case) => &case.case_id,
        }
    }
}

/// What a case's line holds beside its policy request.
#[derive(Deserialize)]
struct Expectation {
    case_id: String,
    allowed: bool,
    reason_code: Option<String>,
    /// Null expects that no rule matches, which is more than saying nothing.
    #[serde(default, deserialize_with = "given")]
    matched_rule: Option<Option<String>>,
}

fn given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

impl Expectation {
    /// What was expected and did not happen.
    fn unmet(&self, record: &PolicyRecord) -> Option<String> {
        if self.allowed != record.allowed {
            return Some(verdict(self.allowed).to_string());
        }
        // A slip in a word is denied too, and would pass for the denial that the case is meant to show.
        if self.reason_code.is_none() && record.reason_code.starts_with("UNKNOWN_") {
            return Some("declared words, or a `reason_code` that says otherwise".into());
        }
        let rule = self
            .matched_rule
            .as_ref()
            .filter(|rule| **rule != record.matched_rule);
        let rule = rule.map(|rule| {
            rule.as_ref()
                .map_or_else(|| "no rule to match".into(), |id| format!("rule `{id}`"))
        });
        self.reason_code
            .clone()
            .filter(|code| *code != record.reason_code)
            .or(rule)
    }
}

pub fn run(args: &TestArgs) -> Result<Exit> {
    let (tools, text) = args.which.open(None)?;
    let mut evaluator = tools.evaluator(&text)?;
    let (mut ids, mut failed) = (BTreeSet::new(), 0);
    let mut out = output::stdout();
    let (mut gate, folder) = (None, current_folder()?);
    let read = |(): &mut (), line: &[u8]| TestCase::parse(line);
    let exit = requests::answer_each(&args.fixtures, args.json, &mut out, read, |case, out| {
        let id = case.id().to_owned();
        if !ids.insert(id.clone()) {
            return Ok(Err(format!("an earlier case has the id `{id}` too")));
        }
        let (failure, record) = match case {
            TestCase::Request(request, case) => {
                let record = evaluator.decide(request)?;
                let got = format!(
                    "{} ({}). {}",
                    verdict(record.allowed),
                    record.reason_code,
                    record.reason
                );
                (
                    case.unmet(&record).map(|expected| (expected, got)),
                    json!(record),
                )
            }
            TestCase::Command(case) => {
                let gate = match &mut gate {
                    Some(gate) => gate,
                    none => none.insert(Gate::open_under(tools.options.clone(), text.source())?),
                };
                let found = gate.explain(&Call::shell(&case.command, folder.to_string_lossy()));
                let got = format!("{} ({}). {}", found.needs, found.code, found.reason);
                (
                    (found.needs != case.needs).then(|| (case.needs.to_string(), got)),
                    json!(found),
                )
            }
        };
        failed += usize::from(failure.is_some());
        if args.json {
            output::json_line(
                out,
                &json!({"case_id": id, "passed": failure.is_none(), "record": record}),
            )?;
        } else if let Some((expected, got)) = failure {
            let what = format!("{id}: expected {expected}, got {got}");
            writeln!(out, "{BAD}failed{BAD:#}  {}", printable(&what))?;
        }
        Ok(Ok(()))
    })?;
    if exit != Exit::Done {
        return Ok(exit);
    }
    ensure!(
        !ids.is_empty(),
        "{} holds no case, so it proves nothing",
        args.fixtures.display()
    );
    if !args.json {
        let (style, cases) = (
            if failed == 0 { GOOD } else { BAD },
            count(ids.len(), "case"),
        );
        writeln!(
            out,
            "{style}{} of {cases} passed{style:#} under {}",
            ids.len() - failed,
            printable(&text.name)
        )?;
        out.flush()?;
    }
    Ok(if failed == 0 {
        Exit::Done
    } else {
        Exit::Refused
    })
}
