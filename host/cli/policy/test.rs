//! `sayso policy test`: policy requests with the answers that their author expects.

use super::count;
use super::decide::verdict;
use super::tools::Which;
use crate::cli::output::{self, BAD, GOOD};
use crate::cli::{Exit, requests};
use crate::wire::{PolicyRecord, PolicyRequest, parse_line, printable};
use anyhow::{Result, ensure};
use serde::{Deserialize, Deserializer};
use serde_json::json;
use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = r#"Example:
  sayso policy test .sayso/fixtures.jsonl

Each line is a case; `context`, `reason_code` and `matched_rule` are optional:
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
    let read = |(): &mut (), line: &[u8]| {
        Ok((
            PolicyRequest::parse(line)?,
            parse_line::<Expectation>(line)?,
        ))
    };
    let exit = requests::answer_each(
        &args.fixtures,
        args.json,
        &mut out,
        read,
        |(petition, case), out| {
            if !ids.insert(case.case_id.clone()) {
                return Ok(Err(format!(
                    "an earlier case has the id `{}` too",
                    case.case_id
                )));
            }
            let record = evaluator.decide(petition)?;
            let unmet = case.unmet(&record);
            failed += usize::from(unmet.is_some());
            if args.json {
                output::json_line(
                    out,
                    &json!({"case_id": case.case_id, "passed": unmet.is_none(), "record": record}),
                )?;
            } else if let Some(expected) = unmet {
                let (id, got) = (&case.case_id, verdict(record.allowed));
                let what = format!(
                    "{id}: expected {expected}, got {got} ({}). {}",
                    record.reason_code, record.reason
                );
                writeln!(out, "{BAD}failed{BAD:#}  {}", printable(&what))?;
            }
            Ok(Ok(()))
        },
    )?;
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
