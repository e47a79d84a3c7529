//! Whose say-so a call needs: puts each operation to the constitution, then applies the limits that no
//! constitution can lift.

use crate::constitution::Constitution;
use crate::operation::{Action, Facts, Resource, ResourceOperation};
use sayso::wire::{
    Assessment, Context, Effect, Fact, FactType, Floor, GATE_FACTS, Given, Ground, Needs, Ruling,
    Shortfall, Stage,
};

/// What settled an operation's needs.
#[derive(Clone, Copy)]
enum Basis {
    /// The agent is allowed.
    Outright,
    /// The agent is allowed once the judge agrees.
    Judged,
    /// Only the operator is allowed.
    Operator,
    /// A deny rule rules the judge out, and the operator is allowed.
    AlwaysAsk,
    /// A deny rule matches the agent, or nobody is allowed.
    Refused,
    UnknownWord,
    NotEffective,
    SelfProtection,
    Risk,
    Caution,
    HumanOnly,
    Sandbox,
}

#[derive(Clone, Copy)]
struct Authorization {
    needs: Needs,
    basis: Basis,
    /// The constitution's answer, unless something else overrode it.
    ruling: Option<Ruling>,
}

/// Says whose say-so the operations of one call need, and why.
pub fn assess(
    constitution: &Constitution,
    operations: Vec<ResourceOperation>,
    floor: Option<&Floor>,
    context: &Context,
) -> Assessment {
    let findings: Vec<_> = operations
        .iter()
        .map(|operation| {
            limit(
                consult(constitution, operation, context),
                operation,
                context,
            )
        })
        .collect();
    let strictest = (0..)
        .zip(operations.iter().zip(&findings))
        .reduce(|best, next| {
            let weight =
                |(_, (operation, finding)): (u32, (&ResourceOperation, &Authorization))| {
                    (finding.needs, operation.risk.is_some())
                };
            if weight(next) > weight(best) {
                next
            } else {
                best
            }
        });
    let (needs, cause, (code, reason)) = match strictest {
        Some((at, (operation, finding))) => (
            finding.needs,
            Some(at),
            explain(constitution, operation, finding, context),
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

fn consult(
    constitution: &Constitution,
    operation: &ResourceOperation,
    context: &Context,
) -> Authorization {
    let ask = |actor: &str, judged| {
        let triple = [actor, operation.action.word(), operation.resource.word()].map(str::as_bytes);
        constitution.evaluate(triple, |key| fact(&operation.facts, judged, key))
    };
    let found = |needs, basis, ruling| Authorization {
        needs,
        basis,
        ruling: Some(ruling),
    };
    // A pinned file may be older than a word, and an upgrade must not lock its user out.
    let unknown = |ruling| {
        found(
            if context.pinned {
                Needs::Human
            } else {
                Needs::Forbidden
            },
            Basis::UnknownWord,
            ruling,
        )
    };

    let alone = ask(&context.agent, false);
    match alone.ground {
        Ground::UnknownActor | Ground::UnknownAction | Ground::UnknownResource => {
            return unknown(alone);
        }
        Ground::NotEffective => return found(Needs::Forbidden, Basis::NotEffective, alone),
        Ground::DenyRule => return found(Needs::Forbidden, Basis::Refused, alone),
        Ground::AllowRule | Ground::DefaultDeny => {}
    }
    let judged = ask(&context.agent, true);
    let always_ask = judged.ground == Ground::DenyRule;
    if alone.allowed() && !always_ask {
        return found(Needs::Nobody, Basis::Outright, alone);
    }
    if judged.allowed() {
        return found(Needs::Judge, Basis::Judged, judged);
    }
    let operator = ask(&context.operator, false);
    match operator.ground {
        Ground::AllowRule if always_ask => found(Needs::Human, Basis::AlwaysAsk, judged),
        Ground::AllowRule => found(Needs::Human, Basis::Operator, operator),
        Ground::UnknownActor | Ground::UnknownAction | Ground::UnknownResource => unknown(operator),
        Ground::DenyRule | Ground::DefaultDeny | Ground::NotEffective => {
            found(Needs::Forbidden, Basis::Refused, operator)
        }
    }
}

fn limit(
    finding: Authorization,
    operation: &ResourceOperation,
    context: &Context,
) -> Authorization {
    let (needs, basis) =
        if operation.resource == Resource::Sayso && operation.action != Action::Read {
            (Needs::Forbidden, Basis::SelfProtection)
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
    Authorization {
        needs,
        basis,
        ruling: None,
    }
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

fn fact<'a>(facts: &'a Facts, judged: bool, key: &[u8]) -> Option<Given<'a>> {
    let text = |value: &'a Option<String>| {
        (
            FactType::Text,
            value.as_deref().unwrap_or("none").as_bytes(),
        )
    };
    let flag = |value| {
        (
            FactType::Boolean,
            if value { "true" } else { "false" }.as_bytes(),
        )
    };
    Some(match key {
        b"program" => text(&facts.program),
        b"subcommand" => text(&facts.subcommand),
        b"tool" => text(&facts.tool),
        b"path" => text(&facts.path),
        b"host" => text(&facts.host),
        b"understood" => flag(facts.understood),
        b"judged" => flag(judged),
        // These two describe a privileged command, and never a tool call.
        b"terminal" | b"inside_agent" => flag(false),
        _ => return None,
    })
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
        ..
    } = operation.facts;
    let understood = understood.then(|| "true".to_owned());
    let facts = GATE_FACTS
        .iter()
        .zip([program, subcommand, tool, path, host, understood]);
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
            .collect(),
        text: operation.text,
        risk: operation.risk,
        needs: finding.needs,
        rule: matched
            .and_then(|ruling| ruling.rule)
            .map(|rule| constitution.rule_id(rule).into()),
    }
}

/// A finding's code, and its sentence.
fn explain(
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
        .map_or("", |rule| constitution.rule_id(rule));
    let (code, mut reason) = match finding.basis {
        Basis::Outright => ("rule_allowed", format!("Rule `{rule}` allows `{text}`.")),
        Basis::Judged => (
            "judge_required",
            format!("`{text}` needs the judge or a human, by rule `{rule}`."),
        ),
        Basis::Operator => (
            "human_required",
            format!(
                "`{text}` needs a human: no rule allows the agent `{action}` on `{resource}`, and rule `{rule}` leaves it to you."
            ),
        ),
        Basis::AlwaysAsk => (
            "always_ask",
            format!("Rule `{rule}` always leaves `{text}` to a human."),
        ),
        Basis::Refused if ground == Some(Ground::DenyRule) => {
            ("rule_denied", format!("Rule `{rule}` forbids `{text}`."))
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
        Basis::SelfProtection => (
            "self_protection",
            format!(
                "`{text}` would change Sayso itself, which only you can do, in your own terminal."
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
