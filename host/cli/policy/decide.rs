//! `sayso policy decide`: one policy request or a stream of them, each answered with its normalised record.

use super::tools::PolicyTools;
use crate::cli::overrides::Overrides;
use crate::cli::{Exit, output, requests};
use crate::wire::{Circumstances, PolicyRecord, PolicyRequest, Verdict, parse_line, printable};
use anyhow::{Result, anyhow};
use std::io::Write;
use std::path::PathBuf;

const EXAMPLES: &str = r#"Examples:
  sayso policy decide --actor coding_agent --action merge --resource default_branch
  sayso policy decide --actor coding_agent --action execute --resource program --context '{"judged": true}'
  sayso policy decide --requests petitions.jsonl --json"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct DecideArgs {
    /// Who is asking
    #[arg(long, value_name = "CLASS", required_unless_present = "requests")]
    actor: Option<String>,
    /// To do what
    #[arg(long, required_unless_present = "requests")]
    action: Option<String>,
    /// To what
    #[arg(long, value_name = "CLASS", required_unless_present = "requests")]
    resource: Option<String>,
    /// The facts, as a JSON object
    #[arg(long, value_name = "JSON")]
    context: Option<String>,
    /// Answer each line of a JSON Lines file, or of standard input for `-`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["actor", "action", "resource", "context"])]
    requests: Option<PathBuf>,
    /// Print each record as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overrides: Overrides,
}

/// The facts that `--context` gives.
pub fn context(json: Option<&str>) -> Result<Circumstances> {
    parse_line(json.unwrap_or("{}").as_bytes()).map_err(|problem| {
        anyhow!(r#"--context takes JSON, such as '{{"judged": true}}': {problem}"#)
    })
}

pub fn verdict(allowed: bool) -> Verdict {
    if allowed {
        Verdict::Allow
    } else {
        Verdict::Deny
    }
}

pub fn run(args: &DecideArgs) -> Result<Exit> {
    let facts = context(args.context.as_deref())?;
    let (tools, text) = PolicyTools::with_text(args.overrides.options_noting_drift()?)?;
    let mut evaluator = tools.evaluator(&text)?;
    let mut out = output::stdout();
    if let Some(path) = &args.requests {
        let read = |(): &mut (), line: &[u8]| PolicyRequest::parse(line);
        return requests::answer_each(path, args.json, &mut out, read, |petition, out| {
            print(out, &evaluator.decide(petition)?, args.json).map(Ok)
        });
    }
    let [actor, action, resource] =
        [&args.actor, &args.action, &args.resource].map(|word| word.as_deref().unwrap_or_default());
    let record = evaluator.decide(PolicyRequest::new(actor, action, resource, facts))?;
    print(&mut out, &record, args.json)?;
    out.flush()?;
    Ok(Exit::Verdict(verdict(record.allowed)))
}

fn print(out: &mut impl Write, record: &PolicyRecord, json: bool) -> Result<()> {
    if json {
        return output::json_line(out, record);
    }
    let verdict = verdict(record.allowed);
    let style = output::verdict_style(verdict);
    Ok(writeln!(
        out,
        "{style}{verdict:5}{style:#}  {}  {}",
        record.reason_code,
        printable(&record.reason)
    )?)
}
