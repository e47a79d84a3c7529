//! The operators of schema 2 on seeded random rules, against an evaluator that shares nothing with the real one.

use super::{decide, load};
use crate::constitution::diff;
use fastrand::Rng;
use sayso::wire::Shift;
use serde_json::{Map, Value, json};

/// Each key, its operator, and what stands between the names in its values.
const KEYS: [(&str, &str, &str); 3] = [
    ("command", "starts_with", " "),
    ("path", "under", "/"),
    ("tool", "matches", "_"),
];
const TRIPLE: [&str; 3] = ["bot", "read", "workspace"];

#[derive(Clone)]
struct PatternRule {
    id: String,
    deny: bool,
    /// A position in `KEYS`, and the leading names that the fact must have.
    conditions: Vec<(usize, Vec<&'static str>)>,
}

fn names(rng: &mut Rng, most: usize) -> Vec<&'static str> {
    (0..rng.usize(1..=most))
        .map(|_| rng.choice(["a", "ab", "b", "c"]).unwrap())
        .collect()
}

fn random_rules(rng: &mut Rng, count: usize) -> Vec<PatternRule> {
    let mut rule = |_| {
        let deny = rng.u8(..4) == 0;
        let count = if deny {
            rng.usize(2..=3)
        } else {
            rng.usize(1..=2)
        };
        let keys = rng.choose_multiple(0..KEYS.len(), count);
        let conditions = keys.into_iter().map(|key| (key, names(rng, 2))).collect();
        PatternRule {
            id: format!("r{}", rng.u64(..)),
            deny,
            conditions,
        }
    };
    (0..count).map(&mut rule).collect()
}

fn yaml(rules: &[PatternRule]) -> String {
    let condition = |(at, names): &(usize, Vec<&str>)| {
        let (key, operator, joint) = KEYS[*at];
        let value = names.join(joint) + if key == "tool" { "_*" } else { "" };
        json!({"key": key, "operator": operator, "value": value})
    };
    let rule = |rule: &PatternRule| {
        json!({
            "rule_id": rule.id, "effect": if rule.deny { "deny" } else { "allow" },
            "actors": ["bot"], "actions": ["read"], "resources": ["workspace"],
            "conditions": rule.conditions.iter().map(condition).collect::<Value>(),
        })
    };
    format!(
        "schema_version: 2.0.0\nactor_classes: {{bot: {{}}}}\nrules: {}",
        rules.iter().map(rule).collect::<Value>()
    )
}

fn random_facts(rng: &mut Rng) -> Map<String, Value> {
    let fact = |(key, _, joint): (&str, &str, &str)| {
        let value = match rng.u8(..12) {
            0 => return None,
            1 => rng.choice([json!(1), json!(true), json!(["a"])]).unwrap(),
            _ => json!(names(rng, 3).join(joint) + if key == "tool" { "_" } else { "" }),
        };
        Some((key.to_owned(), value))
    };
    KEYS.into_iter().filter_map(fact).collect()
}

fn naive(rules: &[PatternRule], facts: &Map<String, Value>) -> (bool, Option<String>) {
    let matches = |rule: &&PatternRule| {
        rule.conditions.iter().all(|(at, names)| {
            let (key, _, joint) = KEYS[*at];
            let text = facts.get(key).and_then(Value::as_str);
            text.map_or(rule.deny, |text| {
                Vec::from_iter(text.split(joint)).starts_with(names)
            })
        })
    };
    let lowest = |deny| {
        rules
            .iter()
            .filter(|rule| rule.deny == deny)
            .filter(matches)
            .map(|rule| rule.id.clone())
            .min()
    };
    lowest(true).map_or_else(
        || (lowest(false).is_some(), lowest(false)),
        |id| (false, Some(id)),
    )
}

#[test]
fn the_new_operators_agree_with_a_naive_evaluator_and_a_missing_fact_never_helps() {
    let mut seen = [0; 3];
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let rules = random_rules(rng, [2, 12, 80][seed as usize % 3]);
        let constitution = load(&yaml(&rules));
        for facts in (0..60).map(|_| random_facts(rng)) {
            let record = decide(&constitution, TRIPLE, facts.clone().into());
            seen[usize::from(record.allowed) + usize::from(record.matched_rule.is_some())] += 1;
            assert_eq!(
                (record.allowed, record.matched_rule),
                naive(&rules, &facts),
                "seed {seed}: {facts:?}"
            );
            for (key, ..) in KEYS.iter().filter(|_| !record.allowed) {
                let mut fewer = facts.clone();
                fewer.remove(*key);
                assert!(
                    !decide(&constitution, TRIPLE, fewer.into()).allowed,
                    "seed {seed}: {facts:?} without {key}"
                );
            }
        }
    }
    assert!(seen.iter().all(|count| *count > 100), "{seen:?}");
}

#[test]
fn diff_misses_no_gain_among_patterns() {
    let mut gains = 0;
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let old = random_rules(rng, 8);
        let new = [&old[2..], &random_rules(rng, 1)].concat();
        let changes = diff(yaml(&old).as_bytes(), yaml(&new).as_bytes())
            .unwrap()
            .changes;
        if (0..400)
            .map(|_| random_facts(rng))
            .any(|facts| naive(&new, &facts).0 && !naive(&old, &facts).0)
        {
            gains += 1;
            assert!(
                changes.iter().any(|change| change.shift == Shift::Gains),
                "seed {seed}"
            );
        }
    }
    assert!(gains > 10, "{gains}");
}
