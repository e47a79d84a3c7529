//! Says why an operation needs what it does, for the human and the agent.

use super::authorization::{Authorization, Basis};
use crate::constitution::Constitution;
use crate::operation::{Action, Resource, ResourceOperation};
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
    // The built-in rules' ids mean nothing to a user, who has to be able to find only their own rules.
    let is_built_in = finding.foreign.is_none()
        && finding
            .ruling
            .and_then(|ruling| ruling.rule)
            .is_none_or(|rule| constitution.layer(rule) == Layer::BuiltIn);
    let does = in_plain_words(operation);
    let (code, mut reason) = match &finding.basis {
        Basis::Outright if is_built_in => ("rule_allowed", format!("The built-in rules allow `{text}`.")),
        Basis::Outright => ("rule_allowed", format!("Rule {rule} allows `{text}`.")),
        Basis::Judged => (
            "judge_required",
            match (is_built_in, &operation.facts.doubt) {
(true, None) => format!("`{text}` {does}, so the judge or you must agree."),
(true, Some(doubt)) => format!("`{text}` needs the judge or you, because {doubt}."),
(false, None) => format!("`{text}` needs the judge or you, by rule {rule}."),
(false, Some(doubt)) => format!("`{text}` needs the judge or you, by rule {rule}, because {doubt}."),
},
        ),
        Basis::Operator | Basis::HumanOnly if operation.action == Action::Merge => (
            "human_required",
            format!("`{text}` merges or pushes to a protected branch, so it needs you."),
        ),
        Basis::Operator | Basis::HumanOnly if operation.action == Action::ActivateProduction => (
            "human_required",
            format!("`{text}` {does}, so it needs you every time."),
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
                "`{text}` {does}. No rule lets the agent do that, so it needs you."
            ),
        ),
        Basis::AlwaysAsk => (
            "always_ask",
            format!("Rule {rule} says to ask you about `{text}` every time."),
        ),
        Basis::Refused if ground == Some(Ground::DenyRule) => {
            ("rule_denied", format!("Rule {rule} forbids `{text}`."))
        }
        Basis::Refused => (
            "default_deny",
            format!(
                "`{text}` {does}, which no rule allows, so it is blocked. To change that, add a rule for `{action}` on `{resource}`."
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
                format!("The constitution cannot decide `{text}` until it declares {word}. Add that, then run `sayso policy pin`."),
            )
        }
        Basis::NotEffective => (
            "not_effective",
            "The constitution grants nothing until its `lifecycle_state` is `effective`. Set that, then run `sayso policy pin`.".into(),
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
            format!("`{text}` {does}, so it needs you every time."),
        ),
        Basis::Sandbox => (
            "judge_required",
            format!(
                "`{text}` may run outside the agent's sandbox, so the judge or you must agree."
            ),
        ),
    };
    if let Some(ruling) = finding.ruling {
        add_rule_notes(constitution, ruling, &mut reason);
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

/// What an operation does, to follow its text in a sentence.
fn in_plain_words(operation: &ResourceOperation) -> String {
    let verb = match operation.action {
        Action::Read => "reads",
        Action::Write | Action::ChangeProtectedSurface => "changes",
        Action::Delete => "removes",
        Action::Execute if operation.facts.understood => return "runs a program".into(),
        Action::Execute => return "is not known to be harmless".into(),
        Action::Fetch => return "uses the network".into(),
        Action::CallTool => return "calls a tool that Sayso cannot see into".into(),
        Action::Merge => return "merges or pushes to a protected branch".into(),
        Action::ActivateProduction => return "deploys".into(),
        Action::Administer => return "changes Sayso itself".into(),
    };
    let object = match operation.resource {
        Resource::Workspace => "files in the project",
        Resource::Temporary => "temporary files",
        Resource::Outside => "files that may be outside the project",
        Resource::ProtectedSurface => "a protected file",
        Resource::Sayso => "Sayso's own files",
        Resource::Program
        | Resource::Network
        | Resource::McpTool
        | Resource::OtherTool
        | Resource::DefaultBranch
        | Resource::Production => "something that is no file",
    };
    format!("{verb} {object}")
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
        reason.push_str(" Only you can change that rule; `sayso policy show` lists it.");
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
