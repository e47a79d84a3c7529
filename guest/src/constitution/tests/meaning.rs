//! The review, the diff and the table. The first two are held against every context there is.

use super::model::{self, ModelFacts, ModelRule, cases, naive, random_rule, triples, yaml};
use super::{BUILT_IN, built_in_with, file, rule};
use crate::constitution::{diff, examine, table};
use fastrand::Rng;
use sayso::wire::{Difference, Shift};
use std::collections::BTreeSet;

const KEYS: [&str; 2] = ["flag", "name"];

fn every_context() -> Vec<ModelFacts> {
    let pairs = cases("flag").into_iter().flat_map(|flag| {
        cases("name")
            .into_iter()
            .map(move |name| [flag.clone(), name])
    });
    pairs
        .map(|pair| {
            KEYS.into_iter()
                .zip(pair)
                .filter_map(|(key, value)| Some((key.into(), value?)))
                .collect()
        })
        .collect()
}

fn few_rules(rng: &mut Rng) -> Vec<ModelRule> {
    (0..rng.usize(1..6))
        .map(|_| random_rule(rng, &KEYS, 2))
        .collect()
}

fn between(old: &str, new: &str) -> Difference {
    diff(old.as_bytes(), new.as_bytes()).unwrap()
}

#[test]
fn a_diff_names_exactly_the_triples_on_which_some_decision_changes() {
    let contexts = every_context();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let old = few_rules(rng);
        let mut new = old.clone();
        new.retain(|_| rng.u8(..4) > 0);
        new.extend((0..rng.usize(..3)).map(|_| random_rule(rng, &KEYS, 2)));
        let changes = between(&yaml(&old), &yaml(&new)).changes;
        for triple in triples() {
            for (shift, before, after) in [(Shift::Gains, &old, &new), (Shift::Loses, &new, &old)] {
                let moves = contexts
                    .iter()
                    .any(|facts| !naive(before, triple, facts).0 && naive(after, triple, facts).0);
                let listed = changes
                    .iter()
                    .filter(|change| change.shift == shift)
                    .any(|change| {
                        [&change.actors, &change.actions, &change.resources]
                            .iter()
                            .zip(triple)
                            .all(|(words, word)| words.iter().any(|own| own == word))
                    });
                assert_eq!(listed, moves, "seed {seed}: {shift} {triple:?}");
            }
        }
    }
}

#[test]
fn a_review_counts_the_triples_that_can_be_allowed_and_finds_the_rules_that_never_allow() {
    let contexts = every_context();
    for seed in 0..200 {
        let rules = few_rules(&mut Rng::with_seed(seed));
        let review = examine(yaml(&rules).as_bytes()).unwrap();
        let reachable = |rules: &[ModelRule], actor: Option<&str>| {
            let own = triples().filter(|triple| actor.is_none_or(|actor| triple[0] == actor));
            own.filter(|&triple| contexts.iter().any(|facts| naive(rules, triple, facts).0))
                .count() as u64
        };
        for (reach, actor) in review.reach.iter().zip(model::ACTORS) {
            assert_eq!(
                reach.always + reach.sometimes,
                reachable(&rules, Some(actor)),
                "seed {seed}"
            );
            assert_eq!(reach.always + reach.sometimes + reach.never, 8);
        }
        let alone = |rule: &ModelRule| {
            rules
                .iter()
                .filter(|other| other.deny || other.id == rule.id)
                .cloned()
                .collect::<Vec<_>>()
        };
        let dead: BTreeSet<_> = rules
            .iter()
            .filter(|rule| !rule.deny && reachable(&alone(rule), None) == 0)
            .map(|rule| rule.id.as_str())
            .collect();
        let warned = review
            .warnings
            .iter()
            .filter(|warning| warning.message.contains("can never take effect"));
        assert_eq!(
            warned
                .map(|warning| warning.message.split('`').nth(1).unwrap())
                .collect::<BTreeSet<_>>(),
            dead,
            "seed {seed}"
        );
    }
}

#[test]
fn rewording_is_no_change() {
    let old = file(&[&rule("both", "allow", "{name: [a, b], flag: true}")]);
    let first = rule(
        "one",
        "allow",
        "[{key: flag, operator: not_equals, value: false}, {key: name, operator: equals, value: a}]",
    );
    let new = file(&[
        &rule("two", "allow", "{flag: true, name: b}"),
        &first,
        &rule("idle", "deny", "{name: c}"),
    ]);
    assert_eq!(between(&old, &new), Difference::default());
}

#[test]
fn a_change_says_under_which_facts() {
    let allowing = |conditions| file(&[&rule("r", "allow", conditions)]);
    let denying = file(&[&rule("r", "allow", "{}"), &rule("d", "deny", "{name: a}")]);
    for (old, new, shift, when) in [
        (
            allowing("{name: a}"),
            allowing("{name: [a, b]}"),
            Shift::Gains,
            "name is \"b\"",
        ),
        (
            allowing("{name: a, ok: true}"),
            allowing("{name: a}"),
            Shift::Gains,
            "name is \"a\"; ok is false, or unknown",
        ),
        (
            allowing("{}"),
            denying,
            Shift::Loses,
            "name is \"a\", or unknown",
        ),
        (
            allowing("{}"),
            allowing("[{key: n, operator: present}]"),
            Shift::Loses,
            "n is unknown",
        ),
        (
            allowing("{}"),
            allowing("{}").replace("effective", "draft"),
            Shift::Loses,
            "",
        ),
    ] {
        let changes: Vec<_> = between(&old, &new)
            .changes
            .into_iter()
            .map(|change| (change.shift, change.when.join("; ")))
            .collect();
        assert_eq!(changes, [(shift, when.to_owned())]);
    }
}

#[test]
fn for_the_gate_a_deny_rule_is_a_change_even_where_nothing_was_allowed() {
    let barring = built_in_with(&[
        "rule_id: no, effect: deny, actors: [coding_agent], actions: [merge], resources: [default_branch]",
    ]);
    let shifts = |old: &str, new: &str| {
        between(old, new)
            .changes
            .iter()
            .map(|change| change.shift)
            .collect::<Vec<_>>()
    };
    assert_eq!(shifts(&built_in_with(&[]), &barring), [Shift::Barred]);
    assert_eq!(shifts(&barring, &built_in_with(&[])), [Shift::Unbarred]);
}

#[test]
fn protection_and_human_only_actions_are_compared_too() {
    let old = file(&[]) + "protected_surfaces: [a/**, b]\nhuman_only_actions: [read]";
    let new = file(&[]) + "protected_surfaces: [a, c]\nhuman_only_actions: [write, merge]";
    let Difference {
        protected,
        unprotected,
        reserved,
        released,
        ..
    } = between(&old, &new);
    assert_eq!(
        [protected, unprotected, reserved, released],
        [["c"], ["b"], ["write"], ["read"]]
    );
}

#[test]
fn the_built_in_constitution_has_every_word_of_the_gate_and_no_idle_part() {
    let review = examine(BUILT_IN).unwrap();
    assert!(
        review.lacks.is_empty() && review.warnings.is_empty() && review.inert.is_empty(),
        "{review:?}"
    );
    let novel = built_in_with(&[
        "rule_id: r, effect: deny, actors: [coding_agent], actions: [fetch], resources: [network], conditions: {vpn: true}",
    ]);
    let review = examine(
        novel
            .replace("condition_keys:", "condition_keys:\n  vpn: boolean")
            .as_bytes(),
    )
    .unwrap();
    assert_eq!(
        review.warnings[0].message,
        "rule `r` tests `vpn`, which the gate never supplies"
    );
    let review = examine(file(&[&rule("r", "allow", "{judged: 'true'}")]).as_bytes()).unwrap();
    assert_eq!(review.lacks.last().unwrap(), "`judged` as a boolean");
}

#[test]
fn the_text_of_a_file_cannot_break_out_of_its_cell() {
    let rule = format!(
        r#"{}, message: "a | b\n# `c` <i>""#,
        rule("r", "deny", "{name: 'x|y'}")
    );
    let view = table(file(&[&rule]).as_bytes()).unwrap();
    let row = r#"| `r` | deny | `bot` | `read` | `code` | `name equals "x\|y"` | `RULE_DENIED`: `` a \| b\n# `c` <i> `` |"#;
    assert!(view.lines().any(|line| line == row), "{view}");
}

#[test]
fn the_committed_table_is_fresh() {
    let committed = include_str!("../../../../policy/authority.md");
    assert!(
        table(BUILT_IN).unwrap() == committed,
        "run `sayso policy table policy/constitution.yaml --write`"
    );
}
