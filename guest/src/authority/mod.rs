//! Whose say-so a call needs: puts each operation to the constitution and to the rules of the repositories
//! that hold it, then applies the limits that no constitution can lift.

mod authorization;
mod consult;
mod facts;
mod foreign;
mod leading_words;
mod reason;

pub use foreign::{ForeignRules, is_own};

use crate::constitution::Constitution;
use crate::operation::{Action, Facts, Resource, ResourceOperation};
use authorization::{Authorization, Basis};
use sayso::wire::{Assessment, Context, Effect, Fact, Floor, GATE_FACTS, Ground, Needs, Stage};

/// Says whose say-so the operations of one call need, and why.
pub fn assess(
    constitution: &Constitution,
    operations: Vec<ResourceOperation>,
    floor: Option<&Floor>,
    context: &Context,
) -> Assessment {
    let authorize = |operation| {
        let finding = consult::all(constitution, operation, context);
        let by_command = (finding.needs == Needs::Judge)
            .then(|| as_its_command(operation))
            .flatten()
            .map(|command| consult::all(constitution, &command, context))
            .filter(|command| command.needs == Needs::Nobody);
        limit(by_command.unwrap_or(finding), operation, context)
    };
    let findings: Vec<_> = operations.iter().map(authorize).collect();
    // Among equals, a risk says most, and then a rule that someone added.
    let weight = |(at, (operation, finding)): &(u32, (&ResourceOperation, &Authorization))| {
        let rule = finding.ruling.and_then(|ruling| ruling.rule);
        let is_added =
            rule.is_some_and(|rule| finding.rules(constitution).layer(rule) != constitution.base());
        (
            finding.needs,
            operation.risk.is_some(),
            is_added,
            std::cmp::Reverse(*at),
        )
    };
    let strictest = (0..)
        .zip(operations.iter().zip(&findings))
        .max_by_key(weight);
    let (needs, cause, (code, reason)) = match strictest {
        Some((at, (operation, finding))) => (
            finding.needs,
            Some(at),
            reason::explain(finding.rules(constitution), operation, finding, context),
        ),
        None => (
            Needs::Nobody,
            None,
            (
                "no_effect",
                "The call has no effect outside the agent.".into(),
            ),
        ),
    };
    let risk = operations
        .iter()
        .find_map(|operation| operation.risk.clone());
    let effects = operations
        .into_iter()
        .zip(findings)
        .map(|(operation, finding)| effect(constitution, operation, finding))
        .collect();
    let mut assessment = Assessment {
        needs,
        risk,
        code: code.into(),
        reason,
        cause,
        effects,
    };
    if let Some(floor) = floor {
        raise_to(floor, &mut assessment);
    }
    assessment
}

/// For a fetch by a command such as `curl`, that command. A rule that allows it by name has allowed it to
/// fetch, so only a rule against the host stands in its way.
fn as_its_command(fetch: &ResourceOperation) -> Option<ResourceOperation> {
    (fetch.action == Action::Fetch && fetch.facts.program.is_some()).then(|| ResourceOperation {
        action: Action::Execute,
        resource: Resource::Program,
        facts: Facts {
            host: None,
            understood: false,
            ..fetch.facts.clone()
        },
        ..fetch.clone()
    })
}

fn limit(
    finding: Authorization,
    operation: &ResourceOperation,
    context: &Context,
) -> Authorization {
    let (needs, basis) =
        if operation.resource == Resource::Sayso && operation.action != Action::Read {
            (Needs::Forbidden, Basis::SelfProtection)
        } else if operation.facts.reads_copies {
            (Needs::Forbidden, Basis::ReadsCopies)
        } else if finding.needs == Needs::Forbidden {
            return finding;
        } else if operation.risk.is_some() {
            (Needs::Human, Basis::Risk)
        } else if operation.caution.is_some() {
            (Needs::Human, Basis::Caution)
        } else if finding.needs < Needs::Human
            && matches!(operation.action, Action::Merge | Action::ActivateProduction)
        {
            (Needs::Human, Basis::HumanOnly)
        } else if finding.needs == Needs::Nobody && context.stage == Stage::SandboxDialog {
            (Needs::Judge, Basis::Sandbox)
        } else {
            return finding;
        };
    Authorization::new(needs, basis, None)
}

fn raise_to(floor: &Floor, assessment: &mut Assessment) {
    let needs = if floor.risk.is_some() {
        floor.needs.max(Needs::Human)
    } else {
        floor.needs
    };
    if assessment.risk.is_none() {
        assessment.risk.clone_from(&floor.risk);
    }
    if needs > assessment.needs {
        let (code, reason) = match &floor.risk {
            Some(risk) if needs == Needs::Human => (
                "high_risk_override",
                format!(
                    "A redacted part of the call {}, so a human must decide.",
                    risk.says
                ),
            ),
            _ => (
                "redacted_input",
                "Redacting a secret changed how the call reads, so the stricter reading stands."
                    .into(),
            ),
        };
        (
            assessment.needs,
            assessment.code,
            assessment.reason,
            assessment.cause,
        ) = (needs, code.into(), reason, None);
    }
}

fn effect(
    constitution: &Constitution,
    operation: ResourceOperation,
    finding: Authorization,
) -> Effect {
    let Facts {
        program,
        subcommand,
        tool,
        path,
        host,
        understood,
        area,
        kept,
        command,
        ..
    } = operation.facts;
    let named = command.filter(|_| operation.action == Action::Execute && !understood);
    let command = named
        .and_then(|words| leading_words::of(&words))
        .map(|value| Fact {
            key: "command".into(),
            value,
        });
    let [understood, kept] = [understood, kept].map(|flag| flag.then(|| "true".to_owned()));
    let facts = GATE_FACTS.iter().zip([
        program,
        subcommand,
        tool,
        path,
        host,
        understood,
        area.map(String::from),
        kept,
    ]);
    let matched = finding
        .ruling
        .filter(|ruling| ruling.ground != Ground::DefaultDeny);
    Effect {
        action: operation.action.word().into(),
        resource: operation.resource.word().into(),
        facts: facts
            .filter_map(|(&(key, _), value)| {
                Some(Fact {
                    value: value?,
                    key: key.into(),
                })
            })
            .chain(command)
            .collect(),
        text: operation.text,
        risk: operation.risk,
        needs: finding.needs,
        rule: matched
            .and_then(|ruling| ruling.rule)
            .map(|rule| finding.rules(constitution).rule_id(rule).into()),
    }
}
