//! Rewrites the conditions that match patterns as lists of exact values, so that regions can compare them.
//!
//! Each value that some rule names stands for all that it matches and that no narrower one does. A pattern
//! then lists the values that it matches. Two patterns that overlap without one covering the other count
//! as apart, so a change is sooner reported too widely than missed.

use super::compare::Comparison;
use super::document::{Operator, Rule};
use std::collections::{BTreeMap, BTreeSet};

/// A key, how it is compared, and a value or its anchor.
type Keyed<'a, T> = (&'a str, Comparison, T);

/// For each pattern in some rules, the names of the values that it matches.
pub struct PatternLists<'a>(BTreeMap<Keyed<'a, &'a str>, BTreeSet<String>>);

/// What a value is called in a list.
fn name(comparison: Comparison, value: &str) -> String {
    match comparison {
        Comparison::LeadingWords | Comparison::AnyOptions => format!("{value} …"),
        Comparison::Under | Comparison::UnderAnyCase => crate::path::join(value, "**"),
        Comparison::Exact
        | Comparison::Subtree
        | Comparison::Wildcard
        | Comparison::WildcardAnyCase => value.into(),
    }
}

impl<'a> PatternLists<'a> {
    pub fn of(rules: impl Iterator<Item = &'a Rule>) -> Self {
        let mut values = BTreeSet::<Keyed<&str>>::new();
        for rule in rules {
            for condition in &rule.conditions {
                let (key, comparison) = (condition.key.as_str(), rule.comparison(condition));
                values.extend(
                    (condition.values.iter()).map(|value| (key, comparison, value.as_str())),
                );
            }
        }
        let mut filed = BTreeMap::<Keyed<Vec<u8>>, Vec<&str>>::new();
        let mut lists = BTreeMap::<_, BTreeSet<_>>::new();
        let mut ways = BTreeSet::new();
        for &(key, comparison, value) in values.iter().filter(|value| value.1 != Comparison::Exact)
        {
            let anchor = comparison.anchor(value).as_bytes().to_vec();
            filed
                .entry((key, comparison, anchor))
                .or_default()
                .push(value);
            lists.insert((key, comparison, value), [name(comparison, value)].into());
            ways.insert((key, comparison));
        }
        for &(key, own, value) in &values {
            for &(_, comparison) in ways.iter().filter(|(its_key, _)| *its_key == key) {
                comparison.probe(value.as_bytes(), &mut |anchor| {
                    let patterns = filed.get(&(key, comparison, anchor.to_vec()));
                    for &pattern in patterns.into_iter().flatten() {
                        if comparison.holds(pattern, value.as_bytes()) {
                            let list = lists.entry((key, comparison, pattern)).or_default();
                            list.insert(name(own, value));
                        }
                    }
                });
            }
        }
        Self(lists)
    }

    /// The same rules, with exact conditions only.
    pub fn flatten(&self, rules: &'a [Rule]) -> Vec<Rule> {
        let flat = |rule: &'a Rule| {
            let mut flat = rule.clone();
            for (condition, written) in flat.conditions.iter_mut().zip(&rule.conditions) {
                let comparison = rule.comparison(written);
                if comparison != Comparison::Exact {
                    let list = |value: &'a String| self.0.get(&(&written.key, comparison, value));
                    let names: BTreeSet<_> =
                        written.values.iter().filter_map(list).flatten().collect();
                    condition.values = names.into_iter().cloned().collect();
                    condition.operator = Operator::In;
                }
            }
            flat
        };
        rules.iter().map(flat).collect()
    }
}
