//! Puts one operation to the rules: those in force, then the denials of each repository that holds it.

use super::authorization::{Authorization, Basis};
use super::facts::FactSheet;
use super::foreign::{ForeignRules, is_own};
use crate::constitution::{AGENT, Constitution};
use crate::observer::Observer;
use crate::operation::{Action, Holder, ResourceOperation};
use sayso::wire::{Context, Ground, Layer, Needs, Triple};

/// The strictest of all answers.
pub fn all(
    constitution: &Constitution,
    operation: &ResourceOperation,
    context: &Context,
) -> Authorization {
    let places = &context.places;
    let own_trees = operation
        .repositories
        .iter()
        .filter(|holder| is_own(holder, places));
    let roots = places
        .workspace
        .iter()
        .chain(own_trees.map(|holder| &holder.root));
    let roots: Vec<_> = roots.map(String::as_str).collect();
    let facts = &operation.facts;
    let sheet = FactSheet::new(facts, facts.path.as_deref(), &roots, &places.home);
    let mut strictest = in_force(constitution, operation, &sheet, context);
    for holder in &operation.repositories {
        // The path as written differs from the fact when a link leads away from it.
        let is_covered = places.workspace.contains(&holder.root)
            && (holder.path.is_none() || holder.path == facts.path);
        if !is_covered {
            for finding in held_by(holder, constitution, operation, context)
                .into_iter()
                .flatten()
            {
                if finding.needs > strictest.needs {
                    strictest = finding;
                }
            }
        }
    }
    strictest
}

fn triple<'a>(actor: &'a str, operation: &ResourceOperation) -> Triple<'a> {
    [actor, operation.action.word(), operation.resource.word()].map(str::as_bytes)
}

fn in_force(
    constitution: &Constitution,
    operation: &ResourceOperation,
    sheet: &FactSheet,
    context: &Context,
) -> Authorization {
    let ask = |actor: &str, judged| {
        constitution.evaluate(triple(actor, operation), |key, how| {
            sheet.get(judged, key, how)
        })
    };
    let found = |needs, basis, ruling| Authorization::new(needs, basis, Some(ruling));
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

/// What a session that started in `holder` would be denied or asked: by the rules in force that are not
/// for another project, and by its own.
fn held_by(
    holder: &Holder,
    constitution: &Constitution,
    operation: &ResourceOperation,
    context: &Context,
) -> [Option<Authorization>; 2] {
    let places = &context.places;
    let path = match holder.path.as_deref() {
        Some("") => Some("."),
        path => path.or(operation.facts.real_path.as_deref()),
    };
    let roots = [holder.root.as_str()];
    let sheet = FactSheet::new(&operation.facts, path, &roots, &places.home);
    // To its own rules, a path in the repository is in the workspace.
    let classes = [operation.resource.word(), "workspace"];
    let classes = classes
        .iter()
        .take(if holder.path.is_some() { 2 } else { 1 });
    let denial = |rules: &Constitution, among: &dyn Fn(Layer) -> bool| {
        let outcomes = [
            (false, Needs::Forbidden, Basis::Refused),
            (true, Needs::Human, Basis::AlwaysAsk),
        ];
        outcomes.into_iter().find_map(|(judged, needs, basis)| {
            let ruling = classes.clone().find_map(|class| {
                let actor = if rules.declares_actor(&context.agent) {
                    &context.agent
                } else {
                    AGENT
                };
                let triple = [actor, operation.action.word(), class].map(str::as_bytes);
                rules.denial(triple, |key, how| sheet.get(judged, key, how), among)
            })?;
            Some(Authorization::new(needs, basis, Some(ruling)))
        })
    };
    let is_own = is_own(holder, places);
    let everywhere = denial(constitution, &|layer| {
        is_own || !matches!(layer, Layer::Project | Layer::Personal)
    });
    let unread = |needs, why| {
        Some(Authorization::new(
            needs,
            Basis::RulesUnread(holder.root.clone(), why),
            None,
        ))
    };
    let its_own = match ForeignRules::of(holder, places, &Observer::new(&context.answers)) {
        ForeignRules::Absent => None,
        ForeignRules::Unknown => unread(Needs::Judge, "they were not looked up".into()),
        ForeignRules::Unusable(why) => unread(Needs::Human, why),
        ForeignRules::Pinned(rules) => {
            let changes = matches!(operation.action, Action::Write | Action::Delete);
            let is_protected = changes
                && holder
                    .path
                    .as_ref()
                    .is_some_and(|path| rules.protects(path));
            let denied = denial(&rules, &|_| true).map(|finding| Authorization {
                foreign: Some((holder.root.clone(), rules.clone())),
                ..finding
            });
            let protected =
                || Authorization::new(Needs::Human, Basis::ProtectedBy(holder.root.clone()), None);
            denied.or_else(|| is_protected.then(protected))
        }
    };
    [everywhere, its_own]
}
