//! The evaluator's laws, on seeded random constitutions from one rule to enough for every level of the index.

use super::model::{KEYS, ModelFacts, ModelRule, naive, random_facts, random_rule, triples, yaml};
use super::{Constitution, decide, load};
use fastrand::Rng;

fn random_rules(rng: &mut Rng, seed: u64) -> Vec<ModelRule> {
    let count = [1, 3, 8, 30, 120][seed as usize % 5];
    let mut rules: Vec<_> = (0..count).map(|_| random_rule(rng, &KEYS, 4)).collect();
    // With many rules some deny rule nearly always fires, so those are also tried with one effect each.
    match seed % 3 {
        1 if count > 8 => rules.iter_mut().for_each(|rule| rule.deny = false),
        2 if count > 8 => rules
            .iter_mut()
            .for_each(|rule| rule.deny = rule.conditions.len() > 2),
        _ => {}
    }
    rules
}

/// Runs `law` on many policy requests under each of many constitutions, which `prepare` may vary.
fn for_all<T>(
    prepare: impl Fn(&mut Rng, &[ModelRule]) -> T,
    mut law: impl FnMut(&[ModelRule], &Constitution, &T, [&str; 3], &ModelFacts) -> bool,
) {
    for seed in 0..90 {
        let rng = &mut Rng::with_seed(seed);
        let rules = random_rules(rng, seed);
        let (constitution, prepared) = (load(&yaml(&rules)), prepare(rng, &rules));
        for triple in (0..12).flat_map(|_| triples()) {
            let facts = random_facts(rng);
            assert!(
                law(&rules, &constitution, &prepared, triple, &facts),
                "seed {seed}: {triple:?} {facts:?}"
            );
        }
    }
}

fn answer(
    constitution: &Constitution,
    triple: [&str; 3],
    facts: &ModelFacts,
) -> (bool, Option<String>) {
    let record = decide(constitution, triple, facts.clone().into());
    (record.allowed, record.matched_rule)
}

#[test]
fn the_evaluator_agrees_with_a_naive_one() {
    let mut seen = std::collections::BTreeMap::<_, u32>::new();
    for_all(
        |_, _| (),
        |rules, constitution, (), triple, facts| {
            let expected = naive(rules, triple, facts);
            let rule = rules
                .iter()
                .find(|rule| Some(&rule.id) == expected.1.as_ref());
            for (_, operator, _) in rule.iter().flat_map(|rule| &rule.conditions) {
                *seen.entry((*operator, expected.0)).or_default() += 1;
            }
            answer(constitution, triple, facts) == expected
        },
    );
    assert_eq!(
        seen.len(),
        10,
        "each operator must take part in an allow and in a denial"
    );
    assert!(seen.values().all(|&count| count > 100), "{seen:?}");
}

#[test]
fn the_order_of_rules_does_not_matter() {
    let shuffled = |rng: &mut Rng, rules: &[ModelRule]| {
        let mut rules = rules.to_vec();
        rng.shuffle(&mut rules);
        rules
            .iter_mut()
            .for_each(|rule| rng.shuffle(&mut rule.conditions));
        load(&yaml(&rules))
    };
    for_all(shuffled, |_, constitution, other, triple, facts| {
        answer(constitution, triple, facts) == answer(other, triple, facts)
    });
}

#[test]
fn a_deny_rule_overrides_whatever_it_matches_and_changes_nothing_else() {
    let with_deny = |rng: &mut Rng, rules: &[ModelRule]| {
        let deny = [ModelRule {
            deny: true,
            ..random_rule(rng, &KEYS, 2)
        }];
        (load(&yaml(&[rules, &deny].concat())), deny)
    };
    for_all(
        with_deny,
        |_, constitution, (stricter, deny), triple, facts| {
            let fires = naive(deny, triple, facts).1.is_some();
            answer(stricter, triple, facts).0 == (answer(constitution, triple, facts).0 && !fires)
        },
    );
}

#[test]
fn removing_a_fact_never_turns_a_deny_into_an_allow_but_for_present_in_a_deny_rule() {
    for_all(
        |_, _| (),
        |rules, constitution, (), triple, facts| {
            let (allowed, by) = answer(constitution, triple, facts);
            let denier = rules.iter().find(|rule| Some(&rule.id) == by.as_ref());
            let excepted = |key: &str| {
                denier.is_some_and(|rule| {
                    rule.conditions
                        .iter()
                        .any(|c| (c.0, c.1) == (key, "present"))
                })
            };
            allowed
                || KEYS.into_iter().filter(|key| !excepted(key)).all(|key| {
                    let mut fewer = facts.clone();
                    fewer.remove(key);
                    !answer(constitution, triple, &fewer).0
                })
        },
    );
}

#[test]
fn spoiling_a_fact_never_turns_a_deny_into_an_allow() {
    for_all(
        |rng, _| rng.choice(KEYS).unwrap(),
        |_, constitution, key, triple, facts| {
            let mut spoilt = facts.clone();
            spoilt.insert((*key).into(), serde_json::Value::Null);
            answer(constitution, triple, facts).0 || !answer(constitution, triple, &spoilt).0
        },
    );
}
