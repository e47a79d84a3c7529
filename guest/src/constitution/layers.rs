//! Stacks files into one document: a complete file as the base, and what the others add to it.
//!
//! Rules are only ever added, and a deny rule beats every allow rule, so no layer lifts another's denial.
//! An allow rule that is added loses every human-only action, so the proof for one file holds for all.

use super::document::{AGENT, Document, HUMAN, RuleEffect};
use super::read;
use sayso::wire::{Diagnostic, Layer, unpack_layers};

/// The constitution that is the base where no complete file is given.
pub const BUILT_IN: &[u8] = include_bytes!("../../../policy/constitution.yaml");

/// Checks one file or a stack. The last file lends the result its digest, and only its mistakes have spans.
pub fn stack(bytes: &[u8]) -> Result<Document, Vec<Diagnostic>> {
    let files = unpack_layers(bytes).ok_or_else(|| {
        vec![Diagnostic {
            message: "the stack of layers is malformed".into(),
            span: None,
            help: None,
        }]
    })?;
    merge(&files, || layer(Layer::BuiltIn, BUILT_IN))
}

/// What another project's files deny, ask and protect. Nothing is allowed by it.
pub fn restrictions(files: &[(Layer, &[u8])]) -> Result<Document, Vec<Diagnostic>> {
    let mut document = merge(files, || Ok(read::vocabulary()))?;
    document
        .rules
        .retain(|rule| rule.effect == RuleEffect::Deny);
    document.is_effective = true;
    Ok(document)
}

fn layer(layer: Layer, bytes: &[u8]) -> Result<Document, Vec<Diagnostic>> {
    let mut document = read::document(bytes)?;
    document.heading.layer = layer;
    document
        .rules
        .iter_mut()
        .for_each(|rule| rule.layer = layer);
    Ok(document)
}

fn merge(
    files: &[(Layer, &[u8])],
    default_base: impl FnOnce() -> Result<Document, Vec<Diagnostic>>,
) -> Result<Document, Vec<Diagnostic>> {
    let mut documents = Vec::new();
    for (position, &(name, bytes)) in files.iter().enumerate() {
        documents.push(layer(name, bytes).map_err(|mut mistakes| {
            for mistake in mistakes.iter_mut().filter(|_| position + 1 < files.len()) {
                mistake.message = format!("in {}, {}", name.title(), mistake.message);
                mistake.span = None;
            }
            mistakes
        })?);
    }
    let heading = documents.last().map(|last| last.heading.clone());
    documents.sort_by_key(|document| document.heading.layer);
    let (mut bases, mut additions): (Vec<_>, Vec<_>) =
        (documents.into_iter()).partition(|document| {
            document.heading.is_complete && document.heading.layer != Layer::Organisation
        });
    let mut merged = bases.pop().map_or_else(default_base, Ok)?;
    // A complete file that is not the base allows nothing, and still restricts.
    for mut displaced in bases {
        displaced
            .rules
            .retain(|rule| rule.effect == RuleEffect::Deny);
        additions.push(displaced);
    }
    if !additions.is_empty() {
        add_all(&mut merged, additions);
    }
    merged.base = merged.heading.layer;
    if let Some(heading) = heading {
        merged.heading = heading;
    }
    Ok(merged)
}

fn add_missing(list: &mut Vec<String>, more: &[String]) {
    let known: std::collections::BTreeSet<_> = list.iter().cloned().collect();
    list.extend(more.iter().filter(|word| !known.contains(*word)).cloned());
}

fn add_all(merged: &mut Document, additions: Vec<Document>) {
    let base_has_agent = merged.actors.iter().any(|actor| actor == AGENT);
    for layer in &additions {
        add_missing(&mut merged.actors, &layer.actors);
        add_missing(&mut merged.actions, &layer.actions);
        add_missing(&mut merged.resources, &layer.resources);
        add_missing(&mut merged.human_only, &layer.human_only);
        add_missing(&mut merged.patterns, &layer.patterns);
        add_missing(&mut merged.branches, &layer.branches);
    }
    let agents: Vec<_> = (merged
        .actors
        .iter()
        .filter(|actor| *actor != HUMAN)
        .cloned())
    .collect();
    for layer in additions {
        let is_organisations = layer.heading.layer == Layer::Organisation;
        let may_grant = !is_organisations && layer.is_effective;
        merged.replaces_default_branch |= may_grant && layer.replaces_default_branch;
        for (key, kind) in layer.keys {
            merged.keys.entry(key).or_insert(kind);
        }
        for mut rule in layer.rules {
            // The user's config chooses the agent's class, and must not choose its way out of a denial.
            let binds_all = match rule.effect {
                RuleEffect::Allow if !may_grant => {
                    merged.dropped.extend(is_organisations.then_some(rule));
                    continue;
                }
                RuleEffect::Allow => rule.short.is_some() && !base_has_agent,
                RuleEffect::Deny => rule.short.is_some() || is_organisations,
            };
            if binds_all && rule.actors.iter().any(|actor| actor != HUMAN) {
                add_missing(&mut rule.actors, &agents);
            }
            merged.rules.push(rule);
        }
    }
    let mut humans_part = Vec::new();
    for rule in &mut merged.rules {
        let is_reserved = |action: &String| merged.human_only.contains(action);
        let grants_others =
            rule.effect == RuleEffect::Allow && rule.actors.iter().any(|actor| actor != HUMAN);
        if grants_others && rule.actions.iter().any(is_reserved) {
            let mut part = rule.clone();
            part.actors.retain(|actor| actor == HUMAN);
            humans_part.extend(Some(part).filter(|part| !part.actors.is_empty()));
            rule.actions.retain(|action| !is_reserved(action));
        }
    }
    merged.rules.extend(humans_part);
    merged.rules.sort_by(|a, b| a.id.cmp(&b.id));
}

/// For the tools that are given a file which has compiled already.
pub fn valid(bytes: &[u8]) -> Result<Document, String> {
    stack(bytes).map_err(|mistakes| {
        mistakes
            .into_iter()
            .take(1)
            .map(|first| first.message)
            .collect()
    })
}
