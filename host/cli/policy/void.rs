//! Finds the allow rules that do not do what they say, by asking the gate about what each one names.

use crate::store::Source;
use crate::wire::{
    Access, Call, Diagnostic, FileAccess, Layer, Needs, Operation, Review, ShortRule, Span,
    Subject, Verb,
};
use crate::{Gate, Options};
use anyhow::Result;

/// How many rules of one file are tried.
const MAX_TRIED: usize = 300;

/// The plainest call that a rule is meant for.
fn example(rule: &ShortRule, root: &str) -> Option<Call> {
    let value = rule.value.replace('*', "x");
    let file = |access| {
        (
            "file".into(),
            Operation::Files(vec![FileAccess::new(access, value.clone())]),
        )
    };
    let (tool, operation) = match rule.subject {
        Subject::Checks => return None,
        Subject::Command => return Some(Call::shell(&rule.value, root)),
        Subject::Read => file(Access::Read),
        Subject::Write => file(Access::Write),
        Subject::Tool => (value, Operation::Mcp("{}".into())),
        Subject::Host => (
            "fetch".into(),
            Operation::Fetch(format!("https://{value}/")),
        ),
    };
    Some(Call {
        tool,
        cwd: root.into(),
        operation,
    })
}

/// A warning for each allow rule of `layer` whose own example needs a human or is forbidden under `stack`,
/// and for each that is a blanket.
pub fn warnings(
    options: &Options,
    stack: &Source,
    review: &Review,
    layer: Layer,
) -> Result<Vec<Diagnostic>> {
    let is_reported = |span| review.warnings.iter().any(|warning| warning.span == span);
    let rules = (review.summaries.iter())
        .filter(|rule| rule.layer == layer && !is_reported(rule.span))
        .filter_map(|rule| {
            Some((
                rule,
                rule.short
                    .as_ref()
                    .filter(|short| short.verb == Verb::Allow)?,
            ))
        });
    let rules: Vec<_> = rules.take(MAX_TRIED).collect();
    if rules.is_empty() {
        return Ok(Vec::new());
    }
    let gate = Gate::open_under(options.clone(), stack.clone())?;
    let root = options
        .workspace
        .roots
        .first()
        .unwrap_or(&options.dirs.home)
        .to_string_lossy();
    let warning = |(rule, short): (&crate::wire::RuleSummary, &ShortRule)| {
        let assessment = gate.explain(&example(short, &root)?);
        // With nothing after it an interpreter opens a prompt, which says nothing of its other uses.
        if assessment.needs < Needs::Human || assessment.code == "interactive_shell" {
            return rule.blanket.then(|| Diagnostic {
                message: format!(
                    "rule `{}` is so wide that almost anything can be done under it",
                    rule.id
                ),
                span: rule.span.map(|(start, end)| Span { start, end }),
                help: Some("name what you need more closely".into()),
            });
        }
        let help = match (assessment.needs, &assessment.risk) {
            (Needs::Human, Some(_)) => {
                "no rule lifts that; `sayso approve --always` can, for one exact command"
            }
            _ => {
                "a deny or ask rule, a protected file or a protected branch beats every allow rule"
            }
        };
        Some(Diagnostic {
            message: format!(
                "rule `{}` does not let `{}` through: {}",
                rule.id,
                short.value,
                assessment.reason.trim_end_matches('.')
            ),
            span: rule.span.map(|(start, end)| Span { start, end }),
            help: Some(help.into()),
        })
    };
    Ok(rules.into_iter().filter_map(warning).collect())
}
