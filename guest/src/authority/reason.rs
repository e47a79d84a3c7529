//! Says why an operation needs what it does, for the human and the agent.

use super::authorization::{Authorization, Basis};
use crate::constitution::Constitution;
use crate::operation::{Action, ResourceOperation};
use sayso::wire::{Context, Ground, Layer, Needs, Ruling, Shortfall};

/// A finding's code, and its sentence.
pub fn explain(
    constitution: &Constitution,
    operation: &ResourceOperation,
    finding: &Authorization,
    context: &Context,
) -> (&'static str, String) {
    let (text, action, resource) = (
        &operation.text,
        operation.action.word(),
        operation.resource.word(),
    );
    let ground = finding.ruling.map(|ruling| ruling.ground);
    let rule = finding
        .ruling
        .and_then(|ruling| ruling.rule)
        .map(|rule| name(constitution, rule, finding))
        .unwrap_or_default();
    let (code, mut reason) = match &finding.basis {
        Basis::Outright => ("rule_allowed", format!("Rule {rule} allows `{text}`.")),
        Basis::Judged => (
            "judge_required",
            format!("`{text}` needs the judge or a human, by rule {rule}."),
        ),
        Basis::Operator | Basis::HumanOnly if operation.action == Action::Merge => (
            "human_required",
            format!("`{text}` merges or pushes to a protected branch, so it needs you."),
        ),
        Basis::Operator if operation.action == Action::ChangeProtectedSurface => (
            "human_required",
            format!(
                "`{text}` changes a protected file, which decides what runs later, so it needs you."
            ),
        ),
        Basis::Operator => (
            "human_required",
            format!(
                "`{text}` needs a human: no rule allows the agent `{action}` on `{resource}`, and rule {rule} leaves it to you."
            ),
        ),
        Basis::AlwaysAsk => (
            "always_ask",
            format!("Rule {rule} always leaves `{text}` to a human."),
        ),
        Basis::Refused if ground == Some(Ground::DenyRule) => {
            ("rule_denied", format!("Rule {rule} forbids `{text}`."))
        }
        Basis::Refused => (
            "default_deny",
            format!(
                "`{text}` is forbidden until a rule allows the agent or the operator `{action}` on `{resource}`."
            ),
        ),
        Basis::UnknownWord => {
            let word = match ground {
                Some(Ground::UnknownAction) => format!("the action `{action}`"),
                Some(Ground::UnknownResource) => format!("the resource class `{resource}`"),
                _ => format!(
                    "both actor classes, `{}` and `{}`",
                    context.agent, context.operator
                ),
            };
            (
                "unknown_word",
                format!("The constitution cannot decide `{text}` until it declares {word}."),
            )
        }
        Basis::NotEffective => (
            "not_effective",
            "The constitution grants nothing until its `lifecycle_state` is `effective`.".into(),
        ),
        Basis::ProtectedBy(root) => (
            "human_required",
            format!("`{text}` changes a file that the rules of {root} protect, so it needs you."),
        ),
        Basis::RulesUnread(root, why) => (
            "rules_unread",
            format!("`{text}` is subject to the rules of {root}, which cannot be read: {why}."),
        ),
        Basis::SelfProtection => (
            "self_protection",
            format!(
                "`{text}` would change Sayso itself, which only you can do, in your own terminal."
            ),
        ),
        Basis::ReadsCopies => (
            "reads_copies",
            format!(
                "`{text}` would read Sayso's copies of files, which no agent may. To bring files back, run a plain `sayso undo` in the project."
            ),
        ),
        Basis::Risk => {
            let says = operation.risk.as_ref().map_or("", |risk| &risk.says);
            (
                "high_risk_override",
                format!("`{text}` {says}, so a human must decide."),
            )
        }
        Basis::Caution => {
            let (code, says) = operation
                .caution
                .as_ref()
                .map_or(("", ""), |caution| (caution.code, &caution.says));
            (code, format!("`{text}` {says}, so a human must decide."))
        }
        Basis::HumanOnly => (
            "human_required",
            format!("`{text}` needs a human: an agent is never allowed `{action}`."),
        ),
        Basis::Sandbox => (
            "judge_required",
            format!(
                "`{text}` may run outside the agent's sandbox, so the judge or a human must agree."
            ),
        ),
    };
    if let Some(ruling) = finding.ruling {
        add_rule_notes(constitution, ruling, &mut reason);
    }
    if let (Basis::Judged, Some(doubt)) = (&finding.basis, &operation.facts.doubt) {
        reason = format!("{reason} It is not allowed outright because {doubt}.");
    }
    if let Some(advice) = operation
        .advice
        .as_ref()
        .filter(|_| finding.needs > Needs::Judge)
    {
        reason = format!("{reason} {advice}");
    }
    (code, reason)
}

/// Adds the rule's own message, and any condition that the gate could not answer.
fn add_rule_notes(constitution: &Constitution, ruling: Ruling, reason: &mut String) {
    let Some(rule) = ruling.rule.filter(|_| ruling.ground != Ground::DefaultDeny) else {
        return;
    };
    if let Some(message) = constitution.message(rule) {
        reason.push(' ');
        reason.push_str(message);
    } else if ruling.ground == Ground::DenyRule {
        reason.push_str(" Only a change to the constitution alters that.");
    }
    if let Some(gap) = ruling
        .gap
        .filter(|gap| matches!(gap.shortfall, Shortfall::Missing | Shortfall::Mistyped))
        && let Some(condition) = constitution
            .cite(rule)
            .conditions
            .get(gap.condition as usize)
    {
        reason.push_str(&format!(
            " The rule applies because the gate has no fact for `{condition}`."
        ));
    }
}

/// A rule's id and, unless there is only one place where it can stand, its layer.
fn name(constitution: &Constitution, rule: u32, finding: &Authorization) -> String {
    let id = constitution.rule_id(rule);
    match (&finding.foreign, constitution.layer(rule)) {
        (Some((root, _)), _) => format!("`{id}` (pinned for {root})"),
        (None, Layer::BuiltIn | Layer::Named) => format!("`{id}`"),
        (None, layer) => format!("`{id}` (in {})", layer.title()),
    }
}
