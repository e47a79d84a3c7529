//! Random constitutions, and an evaluator for them that shares nothing with the real one.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub const ACTORS: [&str; 2] = ["human_maintainer", "bot"];
pub const ACTIONS: [&str; 2] = ["read", "write"];
pub const RESOURCES: [&str; 2] = ["code", "docs"];
pub const KEYS: [&str; 4] = ["flag", "level", "name", "team"];
const OPERATORS: [&str; 7] = [
    "equals",
    "equals",
    "in",
    "in",
    "not_equals",
    "not_in",
    "present",
];

pub type ModelFacts = Map<String, Value>;

#[derive(Clone)]
pub struct ModelRule {
    pub id: String,
    pub deny: bool,
    pub terms: [Vec<&'static str>; 3],
    pub conditions: Vec<(&'static str, &'static str, Vec<Value>)>,
}

/// The values that rules name. The strings include the spellings of the other types.
fn named(key: &str) -> Vec<Value> {
    match key {
        "flag" => vec![json!(true), json!(false)],
        "level" => vec![json!(1), json!(-1), json!(10)],
        _ => vec![json!("true"), json!("1"), json!("")],
    }
}

/// Every kind of thing that a fact can be, the absent one first.
pub fn cases(key: &str) -> Vec<Option<Value>> {
    let others = match key {
        "flag" => vec![json!(1), json!("true"), json!(null)],
        "level" => vec![json!(7), json!("1"), json!(1.0)],
        _ => vec![json!("TRUE"), json!(true), json!(["1"])],
    };
    [None]
        .into_iter()
        .chain(named(key).into_iter().chain(others).map(Some))
        .collect()
}

fn some<T: Clone>(rng: &mut Rng, items: &[T]) -> Vec<T> {
    let count = rng.usize(1..=2);
    rng.choose_multiple(items.iter().cloned(), count)
}

pub fn random_rule(rng: &mut Rng, keys: &[&'static str], most_conditions: usize) -> ModelRule {
    let condition = |rng: &mut Rng| {
        let (key, operator) = (*rng.choice(keys).unwrap(), rng.choice(OPERATORS).unwrap());
        (
            key,
            operator,
            if operator.ends_with("in") {
                some(rng, &named(key))
            } else {
                vec![rng.choice(named(key)).unwrap()]
            },
        )
    };
    let deny = rng.u8(..4) == 0;
    // A deny rule with few conditions would hide every other rule.
    let least = if deny && rng.u8(..8) > 0 {
        most_conditions.min(2)
    } else {
        usize::from(rng.u8(..8) > 0)
    };
    ModelRule {
        id: format!("r{}", rng.u64(..)),
        deny,
        terms: [
            some(rng, &ACTORS),
            some(rng, &ACTIONS),
            some(rng, &RESOURCES),
        ],
        conditions: (0..rng.usize(least..=most_conditions))
            .map(|_| condition(rng))
            .collect(),
    }
}

pub fn random_facts(rng: &mut Rng) -> ModelFacts {
    let fact = |key: &str| {
        let value = if rng.u8(..3) > 0 {
            rng.choice(named(key))
        } else {
            rng.choice(cases(key)).unwrap()
        };
        Some((key.to_owned(), value?))
    };
    KEYS.into_iter().filter_map(fact).collect()
}

pub fn triples() -> impl Iterator<Item = [&'static str; 3]> {
    (0..8).map(|n| [ACTORS[n & 1], ACTIONS[n >> 1 & 1], RESOURCES[n >> 2]])
}

pub fn yaml(rules: &[ModelRule]) -> String {
    let condition = |(key, operator, values): &(&str, &str, Vec<Value>)| match *operator {
        "present" => json!({"key": key, "operator": operator}),
        "in" | "not_in" => json!({"key": key, "operator": operator, "value": values}),
        _ => json!({"key": key, "operator": operator, "value": values[0]}),
    };
    let rule = |rule: &ModelRule| {
        json!({
            "rule_id": rule.id, "effect": if rule.deny { "deny" } else { "allow" },
            "actors": rule.terms[0], "actions": rule.terms[1], "resources": rule.terms[2],
            "conditions": rule.conditions.iter().map(condition).collect::<Value>(),
        })
    };
    let keys = "condition_keys: {flag: boolean, level: integer, name: string, team: string}";
    format!(
        "{}{keys}\nrules: {}",
        super::HEAD,
        rules.iter().map(rule).collect::<Value>()
    )
}

fn matches(rule: &ModelRule, triple: [&str; 3], facts: &ModelFacts) -> bool {
    let holds = |(key, operator, values): &(&str, &str, Vec<Value>)| {
        let Some(fact) = facts.get(*key) else {
            return rule.deny && *operator != "present";
        };
        let typed = match *key {
            "flag" => fact.is_boolean(),
            "level" => fact.is_i64(),
            _ => fact.is_string(),
        };
        match *operator {
            _ if !typed => rule.deny,
            "present" => true,
            "equals" | "in" => values.contains(fact),
            _ => !values.contains(fact),
        }
    };
    rule.terms
        .iter()
        .zip(triple)
        .all(|(terms, term)| terms.contains(&term))
        && rule.conditions.iter().all(holds)
}

/// Whether it is allowed, and the id of the rule that matches.
pub fn naive(rules: &[ModelRule], triple: [&str; 3], facts: &ModelFacts) -> (bool, Option<String>) {
    let lowest = |deny| {
        rules
            .iter()
            .filter(|rule| rule.deny == deny && matches(rule, triple, facts))
            .map(|rule| rule.id.clone())
            .min()
    };
    match (lowest(true), lowest(false)) {
        (Some(deny), _) => (false, Some(deny)),
        (None, allow) => (allow.is_some(), allow),
    }
}
