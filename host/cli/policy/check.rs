//! `sayso policy check`: every mistake in a constitution or, if it has none, what it amounts to.

use super::tools::count;
use super::tools::{PolicyText, PolicyTools, Which};
use super::{git, scope, void};
use crate::cli::Exit;
use crate::cli::output::{self, BOLD, GOOD};
use crate::store::Source;
use crate::wire::{Diagnostic, EFFECTIVE, Layer, Review, Span, printable};
use annotate_snippets::Level;
use anyhow::Result;
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sayso policy check .sayso/constitution.yaml")]
pub struct PolicyCheckArgs {
    /// The same as --constitution
    #[arg(conflicts_with = "constitution")]
    file: Option<PathBuf>,
    #[command(flatten)]
    which: Which,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &PolicyCheckArgs) -> Result<Exit> {
    let (tools, text) = args.which.open(args.file.as_ref())?;
    let mut out = output::stdout();
    if args.json
        && let Err(mistakes) = tools.compile(&text)?
    {
        let report =
            json!({"file": text.name, "valid": false, "mistakes": as_json(&text, &mistakes)});
        output::json_line(&mut out, &report)?;
        out.flush()?;
        return Ok(Exit::Failed);
    }
    let review = tools.review(&text)?;
    let warnings = match &text.path {
        Some(path) if review.lacks.is_empty() => warnings_as(
            &tools,
            &text.source(),
            scope::layer_of(&tools.options, path),
        )?,
        Some(_) | None => warnings(&review),
    };
    if args.json {
        let Review {
            edition,
            lifecycle_state,
            rules,
            reach,
            human_only,
            inert,
            lacks,
            ..
        } = &review;
        let report = json!({
            "file": text.name, "valid": true, "mistakes": [], "warnings": as_json(&text, &warnings),
            "constitution_digest": edition.digest, "constitution_version": edition.version,
            "lifecycle_state": lifecycle_state, "effective_commit": effective_commit(&text, &review),
            "rules": rules, "triples": triples(&review), "reach": reach, "human_only": human_only,
            "not_enforced": inert, "gate_lacks": lacks,
        });
        output::json_line(&mut out, &report)?;
    } else {
        text.show(&Level::WARNING, &warnings);
        summary(&mut out, &text, &review)?;
    }
    out.flush()?;
    Ok(Exit::Done)
}

/// What there is to warn of in a file that the gate can use, once it stands among the other layers.
pub fn warnings_as(tools: &PolicyTools, file: &Source, layer: Layer) -> Result<Vec<Diagnostic>> {
    let stack = scope::stack_with(&tools.options, layer, Some(file))?;
    let review = tools.review(&tools.text(&stack)?)?;
    let mut warnings = warnings(&review);
    warnings.extend(void::warnings(&tools.options, &stack, &review, layer)?);
    Ok(warnings)
}

fn warnings(review: &Review) -> Vec<Diagnostic> {
    let idle = (review.lifecycle_state != EFFECTIVE).then(|| Diagnostic {
        message: format!(
            "it grants nothing, because its `lifecycle_state` is `{}`",
            review.lifecycle_state
        ),
        span: None,
        help: Some(format!("make it `{EFFECTIVE}` once it has been agreed")),
    });
    let rest = review.warnings.iter().map(|warning| Diagnostic {
        message: warning.message.clone(),
        span: warning.span.map(|(start, end)| Span { start, end }),
        help: Some(warning.help.clone()),
    });
    idle.into_iter().chain(rest).collect()
}

fn as_json(text: &PolicyText, remarks: &[Diagnostic]) -> Vec<Value> {
    let object = |Diagnostic {
                      message,
                      span,
                      help,
                  }: &Diagnostic| json!({"message": message, "line": span.as_ref().map(|span| text.line(span.start)), "help": help});
    remarks.iter().map(object).collect()
}

fn triples(review: &Review) -> u64 {
    review
        .reach
        .iter()
        .map(|reach| reach.always + reach.sometimes + reach.never)
        .sum()
}

/// The commit that the file names. `$SELF` is the one that holds these very bytes, if any does.
fn effective_commit(text: &PolicyText, review: &Review) -> Option<String> {
    match review.effective_commit.as_deref()? {
        "$SELF" => git::commit_holding(text.path.as_deref()?, &text.bytes),
        named => Some(named.into()),
    }
}

/// The lines that say which file this is.
pub fn identity(out: &mut impl Write, text: &PolicyText, review: &Review) -> Result<()> {
    writeln!(
        out,
        "  version      {} ({})",
        printable(&review.edition.version),
        review.lifecycle_state
    )?;
    writeln!(out, "  SHA-256      {}", review.edition.digest)?;
    if review.effective_commit.is_some() && text.path.is_some() {
        let commit = effective_commit(text, review);
        writeln!(
            out,
            "  commit       {}",
            printable(commit.as_deref().unwrap_or("none holds these bytes yet"))
        )?;
    }
    Ok(())
}

fn summary(out: &mut impl Write, text: &PolicyText, review: &Review) -> Result<()> {
    let mut rules = count(review.rules as usize, "rule");
    if !review.complete && review.base == Layer::BuiltIn {
        let built_in = review
            .summaries
            .iter()
            .filter(|rule| rule.layer == Layer::BuiltIn);
        rules += &format!(" ({} built in)", built_in.count());
    }
    writeln!(
        out,
        "{GOOD}valid{GOOD:#}  {}: {rules}, {} triples of actor, action and resource",
        printable(&text.name),
        triples(review)
    )?;
    identity(out, text, review)?;
    writeln!(
        out,
        "  human only   {}",
        printable(&review.human_only.join(", "))
    )?;
    if !review.inert.is_empty() {
        writeln!(out, "  not enforced {}", review.inert.join(", "))?;
    }
    if !review.lacks.is_empty() {
        writeln!(
            out,
            "  cannot be pinned, for lack of {} of the gate",
            count(review.lacks.len(), "word")
        )?;
    }
    let names: Vec<_> = review
        .reach
        .iter()
        .map(|reach| printable(&reach.actor))
        .collect();
    let width = names
        .iter()
        .map(|name| name.chars().count())
        .max()
        .unwrap_or(0);
    writeln!(
        out,
        "\n  {BOLD}{:width$}  always  on conditions  never{BOLD:#}",
        "allowed"
    )?;
    for (name, reach) in names.iter().zip(&review.reach) {
        writeln!(
            out,
            "  {name:width$}  {:>6}  {:>13}  {:>5}",
            reach.always, reach.sometimes, reach.never
        )?;
    }
    Ok(())
}
