//! Expands a short rule, such as `allow: {command: npm run lint}`, into ordinary ones.

use super::shape::DocumentReader;
use crate::constitution::command_match::END_OF_WORDS;
use crate::constitution::document::{AGENT, Condition, Operator, Rule, RuleEffect};
use crate::constitution::yaml::{Node, YamlValue};
use crate::operation::{Action, Resource};
use sayso::wire::{FactType, Layer, ShortRule, Subject, Verb};

/// The most characters of a rule's subject that go into its id.
const MAX_ID: usize = 48;

/// The key of a rule that makes it a short one.
pub fn verb_of(rule: &Node) -> Option<Verb> {
    (Verb::ALL.iter().copied()).find(|verb| rule.entry(verb.word()).is_some())
}

impl DocumentReader<'_> {
    /// One rule for each value that the short rule names. Their ids may still clash.
    pub(super) fn short_rule(&mut self, node: &Node, verb: Verb) -> Option<Vec<Rule>> {
        let place = format!("this `{verb}` rule");
        let outer = self.fields(node, &place, &[verb.word()], &["message"])?;
        let body = outer.get(verb.word())?;
        if let YamlValue::Text(text) = &body.value {
            let help = format!(
                "write `{verb}: {{command: {}}}`",
                sayso::wire::excerpt(text, 60)
            );
            let message = format!("{place} does not say what it is about");
            self.report(&body.span, message, Some(help));
            return None;
        }
        let subjects: Vec<_> = Subject::ALL.iter().map(|subject| subject.word()).collect();
        let fields = self.fields(
            body,
            &place,
            &[],
            &[&subjects[..], &["message", "exact"]].concat(),
        )?;
        let named: Vec<_> = (Subject::ALL.iter())
            .filter_map(|&subject| Some((subject, fields.get(subject.word())?)))
            .collect();
        let &[(subject, value)] = named.as_slice() else {
            if !(named.is_empty() && fields.has_other_than("message")) {
                let message = format!(
                    "{place} must have exactly one of `{}`",
                    subjects.join("`, `")
                );
                self.report(&body.span, message, Some("write a rule for each".into()));
            }
            return None;
        };
        let message = (fields.get("message").or(outer.get("message")))
            .and_then(|node| self.text(node, &format!("`message` of {place}")));
        let exact = fields
            .get("exact")
            .is_some_and(|node| self.exact(node, verb, subject));
        let place = format!("`{subject}` of {place}");
        let values = match &value.value {
            YamlValue::List(items) if !items.is_empty() => items.as_slice(),
            _ => std::slice::from_ref(value),
        };
        let rules = values.iter().filter_map(|node| {
            let (written, mut condition) = self.subject(node, subject, verb, &place)?;
            for words in condition.values.iter_mut().filter(|_| exact) {
                words.push_str(END_OF_WORDS);
            }
            let short = ShortRule {
                verb,
                subject,
                value: written.into(),
                exact,
            };
            Some(Rule {
                span: node.span.clone(),
                message: message.map(|message| message.trim().into()),
                ..expand(short, condition)
            })
        });
        Some(rules.collect())
    }

    fn exact(&mut self, node: &Node, verb: Verb, subject: Subject) -> bool {
        match node.value {
            YamlValue::Boolean(exact) if (verb, subject) == (Verb::Allow, Subject::Command) => {
                return exact;
            }
            YamlValue::Boolean(_) => self.report(
                &node.span,
                "only an `allow` rule on a `command` can be `exact`".into(),
                Some("remove `exact`".into()),
            ),
            _ => self.mistyped(node, "`exact`", "`true` or `false`"),
        }
        false
    }

    fn subject<'n>(
        &mut self,
        node: &'n Node,
        subject: Subject,
        verb: Verb,
        place: &str,
    ) -> Option<(&'n str, Condition)> {
        let (key, operator) = match subject {
            Subject::Checks if matches!(node.value, YamlValue::Boolean(true)) => {
                return Some(("", flag("project_check", true)));
            }
            Subject::Checks => {
                let help = "write `checks: true`, or remove the rule".into();
                self.report(
                    &node.span,
                    format!("{place} can only be `true`"),
                    Some(help),
                );
                return None;
            }
            Subject::Command => ("command", Operator::StartsWith),
            Subject::Read | Subject::Write => ("path", Operator::Under),
            Subject::Tool => ("tool", Operator::Matches),
            Subject::Host => ("host", Operator::Matches),
        };
        let written = self.text(node, place)?;
        let condition = Condition {
            key: key.into(),
            kind: FactType::Text,
            operator,
            values: self.pattern_values(node, written, key, operator, effect(verb))?,
        };
        Some((written.trim(), condition))
    }
}

fn effect(verb: Verb) -> RuleEffect {
    match verb {
        Verb::Allow => RuleEffect::Allow,
        Verb::Ask | Verb::Deny => RuleEffect::Deny,
    }
}

fn flag(key: &str, value: bool) -> Condition {
    Condition {
        key: key.into(),
        kind: FactType::Boolean,
        operator: Operator::Equals,
        values: vec![value.to_string()],
    }
}

/// What a short rule speaks of. No allow reaches a protected surface's change, a merge or Sayso itself.
fn scope(subject: Subject, effect: RuleEffect) -> (&'static [Action], &'static [Resource]) {
    use Action::{CallTool, ChangeProtectedSurface, Delete, Execute, Fetch, Read, Write};
    use Resource::{
        McpTool, Network, OtherTool, Outside, Program, ProtectedSurface, Sayso, Temporary,
        Workspace,
    };
    const PLACES: &[Resource] = &[Workspace, Temporary, Outside, ProtectedSurface, Sayso];
    match (subject, effect) {
        (Subject::Command, RuleEffect::Allow) => (
            &[Execute, Fetch, Delete],
            &[Program, Network, Workspace, Temporary],
        ),
        (Subject::Command, RuleEffect::Deny) | (Subject::Checks, _) => (&[Execute], &[Program]),
        (Subject::Read, RuleEffect::Allow) => (&[Read], &[Workspace, Temporary, Outside]),
        (Subject::Read, RuleEffect::Deny) => (&[Read], PLACES),
        (Subject::Write, RuleEffect::Allow) => (&[Read, Write], &[Workspace, Temporary, Outside]),
        (Subject::Write, RuleEffect::Deny) => (&[Write, Delete, ChangeProtectedSurface], PLACES),
        (Subject::Tool, RuleEffect::Allow) => (&[CallTool, Fetch], &[McpTool, OtherTool, Network]),
        (Subject::Tool, RuleEffect::Deny) => (
            &[CallTool, Fetch, Read, Write, Delete, ChangeProtectedSurface],
            &[
                McpTool,
                OtherTool,
                Network,
                Workspace,
                Temporary,
                Outside,
                ProtectedSurface,
                Sayso,
            ],
        ),
        (Subject::Host, _) => (&[Fetch], &[Network]),
    }
}

fn expand(short: ShortRule, condition: Condition) -> Rule {
    let ShortRule {
        verb,
        subject,
        value,
        ..
    } = &short;
    let effect = effect(*verb);
    let (actions, resources) = scope(*subject, effect);
    let mut conditions = vec![condition];
    match (verb, subject) {
        (Verb::Ask, _) => conditions.push(flag("judged", true)),
        (Verb::Allow, Subject::Read | Subject::Write) => conditions.push(flag("doubtful", false)),
        (Verb::Allow | Verb::Deny, _) => {}
    }
    let kind = if *subject == Subject::Command {
        ""
    } else {
        subject.word()
    };
    let name = format!("{verb} {kind} {value}").to_ascii_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let mut id = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    id.truncate(MAX_ID);
    Rule {
        id: id.trim_end_matches('-').into(),
        span: None,
        layer: Layer::Named,
        effect,
        actors: vec![AGENT.into()],
        actions: actions.iter().map(|action| action.word().into()).collect(),
        resources: resources.iter().map(|class| class.word().into()).collect(),
        conditions,
        reason_code: effect.reason_code().into(),
        message: None,
        short: Some(short),
    }
}
