//! Lays a document out as an image, so that a decision looks only at rules that could match.
//!
//! The table leads from an actor, an action and a resource to a cell. Where a cell has many rules, they
//! are filed again under the values that they ask for.
//!
//! | List | Holds |
//! | --- | --- |
//! | rule | id, reason code, message, layer, then a condition each. A lower offset means a lower id |
//! | condition | key, type, operator, comparison, list of values in order |
//! | cell | node of deny rules, node of allow rules, list of the first few allow rules |
//! | node | list of rules that are not filed further, then a split each |
//! | split | in line: key, type, comparison, the tag that leads from a value to a node, the node for no usable value |

use super::compare::Comparison;
use super::document::{Condition, Document, Rule, RuleEffect};
use super::image::{Root, Writer};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// Tags whose keys are words, and whose values are the words' numbers.
pub const ACTOR: u32 = 0;
pub const ACTION: u32 = 1;
pub const RESOURCE: u32 = 2;
/// The tag whose keys are `cell_key`s. With `ANY` for a word, the value is an allow rule for the other two.
pub const CELL: u32 = 3;
/// The tag whose keys are actions, and whose values list a comparison and a path for each that deny
/// rules on them name.
pub const RESTRICTED: u32 = 4;
pub const ANY: u32 = 0;

/// So few rules are tried faster than they are looked up.
const FEW: usize = 4;
/// How many allow rules of a cell are weighed as the nearest, beside those that the index leads to.
const NEAREST: usize = 8;
const MAX_DEPTH: usize = 4;
/// How often rules may be filed in all. Past it the rest stay in plain lists, which is slower but right.
const MAX_FILINGS: usize = 400_000;

pub fn cell_key(words: [u32; 3]) -> [[u8; 4]; 3] {
    words.map(u32::to_le_bytes)
}

/// A value as a condition's list holds it.
fn stored(comparison: Comparison, value: &str) -> Cow<'_, str> {
    if comparison.is_settled_by_anchor() {
        comparison.anchor(value)
    } else {
        value.into()
    }
}

/// A rule and where it has been written.
type StoredRule<'a> = (u32, &'a Rule);

struct IndexBuilder {
    out: Writer,
    last_tag: u32,
    filings: usize,
}

pub fn build(document: &Document) -> Vec<u8> {
    let mut builder = IndexBuilder {
        out: Writer::new(),
        last_tag: RESTRICTED,
        filings: 0,
    };
    let out = &mut builder.out;
    let [patterns, branches] = [&document.patterns, &document.branches]
        .map(|texts| Vec::from_iter(texts.iter().map(|text| out.blob(text))));
    for (root, value) in [
        (Root::Effective, document.is_effective.into()),
        (Root::Digest, out.blob(&document.heading.digest)),
        (Root::Version, out.blob(&document.heading.version)),
        (Root::Base, document.base as u32),
        (
            Root::DefaultBranch,
            (!document.replaces_default_branch).into(),
        ),
        (Root::Branches, out.list(&branches)),
        (Root::Patterns, out.list(&patterns)),
    ] {
        out.set(root, value);
    }
    for (tag, words) in [
        (ACTOR, &document.actors),
        (ACTION, &document.actions),
        (RESOURCE, &document.resources),
    ] {
        for word in words {
            let number = out.blob(word);
            out.insert(tag, word.as_bytes(), number);
        }
    }
    builder.restricted(document);
    builder.cells(document);
    builder.out.finish()
}

impl IndexBuilder {
    fn rule(&mut self, rule: &Rule) -> u32 {
        let out = &mut self.out;
        let message = rule.message.as_ref().map_or(0, |message| out.blob(message));
        let mut fields = vec![
            out.blob(&rule.id),
            out.blob(&rule.reason_code),
            message,
            rule.layer as u32,
        ];
        for condition in &rule.conditions {
            let comparison = rule.comparison(condition);
            let stored = condition
                .values
                .iter()
                .map(|value| stored(comparison, value));
            let values: BTreeSet<_> = stored.collect();
            let values: Vec<_> = values.iter().map(|value| out.blob(&**value)).collect();
            let condition = [
                out.blob(&condition.key),
                condition.kind as u32,
                condition.operator as u32,
                comparison as u32,
                out.list(&values),
            ];
            fields.push(out.list(&condition));
        }
        out.new_list(&fields)
    }

    fn restricted(&mut self, document: &Document) {
        let mut by_action = BTreeMap::<_, BTreeSet<_>>::new();
        for rule in &document.rules {
            for condition in rule
                .conditions
                .iter()
                .filter(|condition| condition.key == "path")
            {
                let comparison = rule.comparison(condition);
                if !matches!(comparison, Comparison::Subtree | Comparison::UnderAnyCase) {
                    continue;
                }
                for value in &condition.values {
                    let path = self.out.blob(&*stored(comparison, value));
                    for action in &rule.actions {
                        by_action
                            .entry(action)
                            .or_default()
                            .insert([comparison as u32, path]);
                    }
                }
            }
        }
        for (action, paths) in by_action {
            let paths = self.out.list(Vec::from_iter(paths).as_flattened());
            self.out.insert(RESTRICTED, action.as_bytes(), paths);
        }
    }

    fn cells(&mut self, document: &Document) {
        let written: Vec<StoredRule> = document
            .rules
            .iter()
            .map(|rule| (self.rule(rule), rule))
            .collect();
        let mut built = BTreeMap::new();
        let mut neighbours = BTreeMap::new();
        for (words, positions) in document.cells() {
            let (cell, first_allow) = *built.entry(positions).or_insert_with_key(|positions| {
                let rules = positions.iter().filter_map(|&at| written.get(at).copied());
                let (allows, denies): (Vec<_>, Vec<_>) =
                    rules.partition(|(_, rule)| rule.effect == RuleEffect::Allow);
                let first: Vec<_> = allows
                    .iter()
                    .take(NEAREST)
                    .map(|&(offset, _)| offset)
                    .collect();
                let cell = [
                    self.node(&denies, &[]),
                    self.node(&allows, &[]),
                    self.out.list(&first),
                ];
                (self.out.list(&cell), first.first().copied())
            });
            let [actor, action, resource] = words.map(|word| self.out.blob(word));
            self.out.insert(
                CELL,
                cell_key([actor, action, resource]).as_flattened(),
                cell,
            );
            if let Some(rule) = first_allow {
                neighbours.entry([ANY, action, resource]).or_insert(rule);
                neighbours.entry([actor, action, ANY]).or_insert(rule);
            }
        }
        for (words, rule) in neighbours {
            self.out.insert(CELL, cell_key(words).as_flattened(), rule);
        }
    }

    /// Files each rule under the condition that the fewest others share, leaving out keys in `settled`.
    fn node(&mut self, rules: &[StoredRule], settled: &[&str]) -> u32 {
        let mut sharers = BTreeMap::<(&str, &str), usize>::new();
        let worth_filing =
            rules.len() > FEW && settled.len() < MAX_DEPTH && self.filings < MAX_FILINGS;
        let usable = |condition: &&Condition| {
            worth_filing
                && condition.operator.selects()
                && !settled.contains(&condition.key.as_str())
        };
        for condition in rules
            .iter()
            .flat_map(|(_, rule)| &rule.conditions)
            .filter(usable)
        {
            self.filings += condition.values.len();
            for value in &condition.values {
                *sharers.entry((&condition.key, value)).or_default() += 1;
            }
        }
        let crowd = |condition: &&Condition| {
            condition
                .values
                .iter()
                .filter_map(|value| sharers.get(&(&condition.key, value)))
                .max()
                .copied()
        };
        let mut plain = Vec::new();
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for &(offset, rule) in rules {
            match rule.conditions.iter().filter(usable).min_by_key(crowd) {
                Some(best) => by_key
                    .entry((best.key.as_str(), best.kind, rule.comparison(best)))
                    .or_default()
                    .push(((offset, rule), best)),
                None => plain.push(offset),
            }
        }
        let mut fields = vec![self.out.list(&plain)];
        for ((key, kind, comparison), filed) in by_key {
            let (tag, without_value) = self.split(&filed, &[settled, &[key]].concat());
            fields.extend([
                self.out.blob(key),
                kind as u32,
                comparison as u32,
                tag,
                without_value,
            ]);
        }
        self.out.list(&fields)
    }

    fn split(&mut self, filed: &[(StoredRule, &Condition)], settled: &[&str]) -> (u32, u32) {
        self.last_tag += 1;
        let tag = self.last_tag;
        let mut by_value = BTreeMap::<_, Vec<_>>::new();
        for &(rule, condition) in filed {
            for value in &condition.values {
                by_value
                    .entry(rule.1.comparison(condition).anchor(value))
                    .or_default()
                    .push(rule);
            }
        }
        for (value, rules) in by_value {
            let node = self.node(&rules, settled);
            self.out.insert(tag, value.as_bytes(), node);
        }
        // Without a usable value no allow rule can match, and every deny rule still can.
        let denies: Vec<_> = filed
            .iter()
            .map(|&(rule, _)| rule)
            .filter(|(_, rule)| rule.effect == RuleEffect::Deny)
            .collect();
        (tag, self.node(&denies, settled))
    }
}
