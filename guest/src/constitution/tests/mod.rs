//! Tests of the constitution, from a file's text to a ruling.

mod authority;
mod laws;
mod layers;
mod meaning;
mod mistakes;
mod model;
mod operators;
mod paths;
mod rulings;
mod schema;

use super::{BUILT_IN, Constitution, compile};
use sayso::wire::{Circumstances, PolicyRecord, PolicyRequest};
use serde_json::Value;

/// A small vocabulary, to which a test adds sections and rules.
const HEAD: &str = "\
schema_version: 1.0.0
constitution_version: 2.1.0
lifecycle_state: effective
actor_classes: {human_maintainer: {}, bot: {}}
actions: [read, write, merge, activate_production]
resource_classes: [code, docs]
";

/// A file with these rules, each the inside of a flow mapping.
fn file(rules: &[&str]) -> String {
    format!(
        "{HEAD}rules: [\n{}]\n",
        rules
            .iter()
            .map(|rule| format!("  {{{rule}}},\n"))
            .collect::<String>()
    )
}

/// A rule about `bot` reading `code`.
fn rule(id: &str, effect: &str, conditions: &str) -> String {
    format!(
        "rule_id: {id}, effect: {effect}, actors: [bot], actions: [read], resources: [code], conditions: {conditions}"
    )
}

/// The built-in constitution with more rules.
fn built_in_with(rules: &[&str]) -> String {
    let added: String = rules
        .iter()
        .map(|rule| format!("  - {{{rule}}}\n"))
        .collect();
    format!("{}{added}", str::from_utf8(BUILT_IN).unwrap())
}

#[track_caller]
fn load(yaml: &str) -> Constitution {
    Constitution::load(compile(yaml.as_bytes()).unwrap()).unwrap()
}

fn decide(
    constitution: &Constitution,
    [actor, action, resource]: [&str; 3],
    context: Value,
) -> PolicyRecord {
    let context: Circumstances = serde_json::from_value(context).unwrap();
    constitution.decide(PolicyRequest::new(actor, action, resource, context))
}
