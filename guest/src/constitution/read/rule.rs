//! Checks the rules and their conditions, and proves that only the human holds a human-only action.
//!
//! The proof needs no search. Nothing is allowed but by an allow rule that lists both the actor and the
//! action, so it is enough that no such rule lists anyone else, whatever its conditions.

use super::shape::{Declared, DeclaredWord, DocumentReader, Vocabulary};
use super::short::verb_of;
use crate::constitution::document::{Condition, HUMAN, Operator, Rule, RuleEffect, type_word};
use crate::constitution::yaml::{Node, YamlValue};
use sayso::wire::{FactType, Layer, excerpt};
use std::collections::{BTreeMap, BTreeSet};

pub const REQUIRED_FIELDS: [&str; 5] = ["rule_id", "effect", "actors", "actions", "resources"];
pub const OPTIONAL_FIELDS: [&str; 3] = ["conditions", "reason_code", "message"];
/// The most triples that the rules may name between them, counting a triple once for each rule.
const MAX_TRIPLES: usize = 250_000;
const MAX_CONDITIONS: usize = 64;
/// What YAML 1.1 reads as a boolean and YAML 1.2 as a string.
const AMBIGUOUS: [&str; 4] = ["yes", "no", "on", "off"];

impl DocumentReader<'_> {
    pub(super) fn rules(&mut self, node: &Node, declared: &mut Declared) -> Option<Vec<Rule>> {
        let mut ids = BTreeSet::new();
        let items = self.list(node, "`rules`")?;
        let (mut rules, mut expanded) = (Vec::new(), Vec::new());
        for item in items {
            match verb_of(item) {
                None => rules.extend(self.rule(item, declared, &mut ids)),
                Some(verb) if declared.is_layer => {
                    expanded.extend(self.short_rule(item, verb).unwrap_or_default())
                }
                Some(verb) => self.report(
                    &item.span,
                    format!("a short `{verb}` rule needs a file with `schema_version: \"2.0.0\"`"),
                    Some(format!(
                        "`sayso {verb}` keeps such rules in a file of their own"
                    )),
                ),
            }
        }
        // No written id has two hyphens in a row.
        let mut uses = BTreeMap::from_iter(ids.iter().map(|id| (id.to_string(), 1)));
        for mut rule in expanded {
            let uses = uses.entry(rule.id.clone()).or_insert(0);
            *uses += 1;
            if *uses > 1 {
                rule.id = format!("{}--{uses}", rule.id);
            }
            rules.push(rule);
        }
        let triples = |rule: &Rule| {
            rule.actors
                .len()
                .saturating_mul(rule.actions.len())
                .saturating_mul(rule.resources.len())
        };
        if rules.iter().map(triples).fold(0, usize::saturating_add) > MAX_TRIPLES {
            let message = format!(
                "the rules name more than {MAX_TRIPLES} combinations of actor, action and resource"
            );
            self.report(&node.span, message, None);
        }
        rules.sort_by(|a, b| a.id.cmp(&b.id));
        // A key's type may come from a rule after the one that tests it with `present`.
        for condition in rules.iter_mut().flat_map(|rule| &mut rule.conditions) {
            condition.kind = *declared
                .types
                .entry(condition.key.clone())
                .or_insert(FactType::Other);
        }
        Some(rules)
    }

    fn rule<'n>(
        &mut self,
        node: &'n Node,
        declared: &mut Declared,
        ids: &mut BTreeSet<&'n str>,
    ) -> Option<Rule> {
        let place = node.entry("rule_id").and_then(Node::as_text).map_or_else(
            || "a rule".into(),
            |id| format!("rule `{}`", excerpt(id, 80)),
        );
        let fields = self.fields(node, &place, &REQUIRED_FIELDS, &OPTIONAL_FIELDS)?;
        let part = |key: &str| Some((fields.get(key)?, format!("`{key}` of {place}")));

        let id = part("rule_id").and_then(|(node, place)| self.rule_id(node, &place, ids));
        let effect = part("effect").and_then(|(node, place)| {
            self.choice(node, &place, &RuleEffect::ALL, RuleEffect::word)
        });
        let mut terms = |key, vocabulary: &Option<Vocabulary>| {
            let words = part(key)
                .and_then(|(node, place)| self.words(node, &place))
                .unwrap_or_default();
            self.check_known(&words, vocabulary.as_ref(), &place);
            words
        };
        let actors = terms("actors", &declared.actors);
        let actions = terms("actions", &declared.actions);
        let resources = terms("resources", &declared.resources);
        let conditions = fields.get("conditions").map(|node| {
            self.conditions(node, &place, effect.unwrap_or(RuleEffect::Deny), declared)
        });
        let reason_code =
            part("reason_code").and_then(|(node, place)| self.reason_code(node, &place));
        let message = part("message").and_then(|(node, place)| self.text(node, &place));

        let (id, effect) = (id?, effect?);
        if effect == RuleEffect::Allow {
            self.check_human_only(&place, &actors, &actions, declared);
        }
        Some(Rule {
            id: id.text.into(),
            span: id.span,
            layer: Layer::Named,
            short: None,
            effect,
            actors: DeclaredWord::texts(actors),
            actions: DeclaredWord::texts(actions),
            resources: DeclaredWord::texts(resources),
            conditions: conditions.unwrap_or_default(),
            reason_code: reason_code.unwrap_or(effect.reason_code()).into(),
            message: message.map(|message| message.trim().into()),
        })
    }

    fn check_human_only(
        &mut self,
        place: &str,
        actors: &[DeclaredWord],
        actions: &[DeclaredWord],
        declared: &Declared,
    ) {
        let reserved = actions
            .iter()
            .find(|action| declared.human_only.iter().any(|only| only == action.text));
        if let Some(action) = reserved
            && let Some(actor) = actors.iter().find(|actor| actor.text != HUMAN)
        {
            let (actor, name) = (actor.text, action.text);
            let message = format!(
                "{place} allows `{actor}` to `{name}`, which only `{HUMAN}` can be allowed"
            );
            self.report(
                &action.span,
                message,
                Some(format!("move `{name}` to a rule for `{HUMAN}` alone")),
            );
        }
    }

    fn rule_id<'n>(
        &mut self,
        node: &'n Node,
        place: &str,
        ids: &mut BTreeSet<&'n str>,
    ) -> Option<DeclaredWord<'n>> {
        let id = self.word(node, place)?;
        let is_word = |word: &str| {
            !word.is_empty()
                && word
                    .bytes()
                    .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        };
        if !id.text.split('-').all(is_word) {
            let help = "use lower-case words and digits joined by `-`, such as `allow-cargo-test`";
            self.report(
                &id.span,
                format!("`{}` cannot be a rule id", id.text),
                Some(help.into()),
            );
        } else if !ids.insert(id.text) {
            self.report(
                &id.span,
                format!("two rules have the id `{}`", id.text),
                Some("rename one".into()),
            );
        }
        Some(id)
    }

    fn reason_code<'n>(&mut self, node: &'n Node, place: &str) -> Option<&'n str> {
        let code = self.text(node, place)?;
        let fits = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
        if !(code.starts_with(|c: char| c.is_ascii_uppercase()) && code.chars().all(fits)) {
            let help = "use capitals, digits and `_`, such as `TESTS_ALLOWED`";
            self.report(
                &node.span,
                format!("`{code}` cannot be a reason code"),
                Some(help.into()),
            );
        }
        Some(code)
    }

    /// Either a list of `{key, operator, value}`, or a mapping in which a value stands for `equals` and a
    /// list for `in`.
    fn conditions(
        &mut self,
        node: &Node,
        rule: &str,
        effect: RuleEffect,
        declared: &mut Declared,
    ) -> Vec<Condition> {
        let place = format!("`conditions` of {rule}");
        let conditions: Vec<_> = match &node.value {
            YamlValue::List(items) => items
                .iter()
                .filter_map(|item| self.long_condition(item, rule, effect, declared))
                .collect(),
            YamlValue::Map(_) => (self.entries(node, &place).unwrap_or_default().into_iter())
                .filter_map(|(key, value)| {
                    let operator = if matches!(value.value, YamlValue::List(_)) {
                        Operator::In
                    } else {
                        Operator::Equals
                    };
                    self.condition(key, operator, Some(value), rule, declared)
                })
                .collect(),
            _ => {
                self.mistyped(
                    node,
                    &place,
                    "a mapping such as `{program: git}`, or a list",
                );
                Vec::new()
            }
        };
        if conditions.len() > MAX_CONDITIONS {
            self.report(
                &node.span,
                format!("{rule} has more than {MAX_CONDITIONS} conditions"),
                None,
            );
        }
        conditions
    }

    fn long_condition(
        &mut self,
        node: &Node,
        rule: &str,
        effect: RuleEffect,
        declared: &mut Declared,
    ) -> Option<Condition> {
        let place = format!("a condition of {rule}");
        let fields = self.fields(node, &place, &["key", "operator"], &["value"])?;
        let key = fields
            .get("key")
            .and_then(|node| self.word(node, &format!("`key` in {place}")));
        let known = |operator: &Operator| declared.is_layer || !operator.takes_patterns();
        let operator = self.choice(
            fields.get("operator")?,
            &format!("`operator` in {place}"),
            &Vec::from_iter(Operator::ALL.into_iter().filter(known)),
            Operator::word,
        );
        let (key, value) = (key?, fields.get("value"));
        let mut condition = self.condition(key.clone(), operator?, value, rule, declared)?;
        if condition.operator.takes_patterns() {
            if declared
                .types
                .get(key.text)
                .is_some_and(|kind| *kind != FactType::Text)
            {
                let message = format!(
                    "`{}` compares strings, and `{}` is none, in {rule}",
                    condition.operator.word(),
                    key.text
                );
                self.report(&key.span, message, Some("use `equals`".into()));
                return None;
            }
            let (node, operator) = (value?, condition.operator);
            let read = |text: &String| self.pattern_values(node, text, key.text, operator, effect);
            let values: BTreeSet<_> = condition.values.iter().filter_map(read).flatten().collect();
            condition.values = values.into_iter().collect();
        }
        Some(condition)
    }

    fn condition(
        &mut self,
        key: DeclaredWord,
        operator: Operator,
        value: Option<&Node>,
        rule: &str,
        declared: &mut Declared,
    ) -> Option<Condition> {
        self.check_known(std::slice::from_ref(&key), declared.keys.as_ref(), rule);
        let place = format!("the value for `{}` in {rule}", key.text);
        let nodes = match (operator, value) {
            (
                Operator::Present,
                None
                | Some(Node {
                    value: YamlValue::Boolean(true) | YamlValue::Null,
                    ..
                }),
            ) => &[],
            (Operator::Present, Some(node)) => {
                self.report(
                    &node.span,
                    format!("`present` takes no value, in {rule}"),
                    Some("remove `value`".into()),
                );
                return None;
            }
            (_, None) => {
                self.report(
                    &key.span,
                    format!("{place} is missing"),
                    Some("add `value`".into()),
                );
                return None;
            }
            (Operator::Equals | Operator::NotEquals, Some(node)) => std::slice::from_ref(node),
            (Operator::In | Operator::NotIn, Some(node)) => self.list(node, &place)?,
            (Operator::StartsWith | Operator::Under | Operator::Matches, Some(node)) => {
                match &node.value {
                    YamlValue::List(items) => items,
                    _ => std::slice::from_ref(node),
                }
            }
        };
        if nodes.is_empty() && operator != Operator::Present {
            self.report(
                &key.span,
                format!("{place} is an empty list"),
                Some("name at least one".into()),
            );
        }
        let values: BTreeSet<_> = nodes
            .iter()
            .filter_map(|node| self.value(node, key.text, &place, declared))
            .collect();
        Some(Condition {
            key: key.text.into(),
            kind: FactType::Other,
            operator,
            values: values.into_iter().collect(),
        })
    }

    fn value(
        &mut self,
        node: &Node,
        key: &str,
        place: &str,
        declared: &mut Declared,
    ) -> Option<String> {
        let (kind, text) = match &node.value {
            YamlValue::Boolean(value) => (FactType::Boolean, value.to_string()),
            YamlValue::Integer(value) => (FactType::Integer, value.to_string()),
            YamlValue::Text(text) if declared.keys.is_none() && self.is_ambiguous(node, text) => {
                let message = format!(
                    "{place} is `{text}`, which some read as a boolean and some as a string"
                );
                self.report(
                    &node.span,
                    message,
                    Some("write `true` or `false`, or put it in quotes".into()),
                );
                return None;
            }
            YamlValue::Text(text) => (FactType::Text, text.to_string()),
            YamlValue::Null | YamlValue::Fraction | YamlValue::List(_) | YamlValue::Map(_) => {
                self.mistyped(node, place, "a boolean, an integer or a string");
                return None;
            }
        };
        let wanted = *declared.types.entry(key.into()).or_insert(kind);
        if kind != wanted {
            let origin = if declared.keys.is_some() {
                "is declared as"
            } else {
                "was first used as"
            };
            let help = match wanted {
                FactType::Text => "put it in quotes",
                FactType::Boolean => "write `true` or `false`, without quotes",
                FactType::Integer | FactType::Other => "write a whole number, without quotes",
            };
            let message = format!(
                "{place} is {}, but the key {origin} `{}`",
                node.kind(),
                type_word(wanted)
            );
            self.report(&node.span, message, Some(help.into()));
        }
        Some(text)
    }

    fn is_ambiguous(&self, node: &Node, text: &str) -> bool {
        let after = node
            .span
            .as_ref()
            .and_then(|span| self.source.get(span.end as usize..));
        AMBIGUOUS.iter().any(|word| word.eq_ignore_ascii_case(text))
            && !after.is_some_and(|after| after.starts_with(['"', '\'']))
    }
}
