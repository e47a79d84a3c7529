//! Adds and removes short rules in a file's text, and leaves its comments and layout as they are.
//!
//! Each edit is read back. One that did anything but what was meant is refused.

use crate::wire::{ShortRule, Subject, yaml_scalar};
use anyhow::{Context, Result, bail, ensure};
use serde_yaml::{Mapping, Value};
use std::ops::Range;

/// The text of a schema 2 file, without any byte order mark.
pub struct RuleFile(pub String);

fn value_of(rule: &ShortRule) -> Value {
    match rule.subject {
        Subject::Checks => true.into(),
        _ => rule.value.as_str().into(),
    }
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => yaml_scalar(text),
        Value::Sequence(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(flow)).join(", "))
        }
        Value::Mapping(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| format!("{}: {}", flow(key), flow(value)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        other => serde_json::to_string(other).unwrap_or_default(),
    }
}

/// A rule as it stands after its dash.
fn block(item: &Value) -> String {
    match item
        .as_mapping()
        .map(|entries| Vec::from_iter(entries.iter()))
        .as_deref()
    {
        Some([(verb, body)]) => format!("{}: {}", flow(verb), flow(body)),
        _ => flow(item),
    }
}

fn item(rule: &ShortRule, message: Option<&str>) -> Value {
    let mut body = Mapping::from_iter([(rule.subject.word().into(), value_of(rule))]);
    body.extend(rule.exact.then(|| ("exact".into(), true.into())));
    body.extend(message.map(|message| ("message".into(), message.into())));
    Mapping::from_iter([(rule.verb.word().into(), body.into())]).into()
}

fn is_filler(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Where the list stands among a file's lines.
struct ListLayout {
    /// The line of the key `rules`.
    key: usize,
    /// The lines of each item, if the list is written with dashes.
    items: Vec<Range<usize>>,
    indent: usize,
}

impl ListLayout {
    fn of(lines: &[String]) -> Option<Self> {
        let is_key = |line: &String| {
            line.split_once(':')
                .is_some_and(|(key, _)| key.trim_end().trim_matches(['"', '\'']) == "rules")
        };
        let key = lines.iter().position(is_key)?;
        let mut layout = Self {
            key,
            items: Vec::new(),
            indent: 2,
        };
        for (at, line) in lines
            .iter()
            .enumerate()
            .skip(key + 1)
            .filter(|(_, line)| !is_filler(line))
        {
            let has_dash = line.split_whitespace().next() == Some("-");
            match layout.items.last_mut() {
                Some(item) if indent(line) > layout.indent => item.end = at + 1,
                _ if has_dash => {
                    layout.indent = indent(line);
                    layout.items.push(at..at + 1);
                }
                _ => break,
            }
        }
        Some(layout)
    }
}

impl RuleFile {
    /// The file without its rules, and those.
    fn parts(&self) -> Result<(Mapping, Vec<Value>)> {
        let mut file: Mapping = serde_yaml::from_str(&self.0)?;
        let rules = file.remove("rules").unwrap_or_default();
        Ok((file, rules.as_sequence().cloned().unwrap_or_default()))
    }

    fn line_ending(&self) -> &'static str {
        if self.0.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    fn lines(&self) -> Vec<String> {
        let ended = |line: &str| {
            if line.ends_with('\n') {
                line.into()
            } else {
                [line, self.line_ending()].concat()
            }
        };
        self.0.split_inclusive('\n').map(ended).collect()
    }

    fn become_text(&mut self, lines: &[String], expected: &(Mapping, Vec<Value>)) -> Result<()> {
        let edited = Self(lines.concat());
        ensure!(
            edited.parts().is_ok_and(|parts| parts == *expected),
            "its rules are not a list with one `-` for each; write them so, or make the change by hand"
        );
        *self = edited;
        Ok(())
    }

    /// The position of the item that holds `rule`, and what is left of that item without it.
    fn find<'a>(
        rules: impl IntoIterator<Item = &'a Value>,
        rule: &ShortRule,
    ) -> Option<(usize, Option<Value>)> {
        let (verb, subject, wanted) = (rule.verb.word(), rule.subject.word(), value_of(rule));
        let is_wanted = |value: &Value| match value.as_str().zip(wanted.as_str()) {
            Some((found, wanted)) if rule.subject == Subject::Command => {
                shlex::split(found) == shlex::split(wanted)
            }
            Some((found, wanted)) => found.trim_end_matches('/') == wanted.trim_end_matches('/'),
            None => *value == wanted,
        };
        rules.into_iter().enumerate().find_map(|(at, item)| {
            let mut rest = item.clone();
            let named = rest.get_mut(verb)?.get_mut(subject)?;
            let Some(values) = named.as_sequence_mut() else {
                return is_wanted(named).then_some((at, None));
            };
            values.remove(values.iter().position(is_wanted)?);
            Some((at, (!values.is_empty()).then_some(rest)))
        })
    }

    /// Adds the rules that are not there yet, after the last one.
    pub fn add(&mut self, rules: &[ShortRule], message: Option<&str>) -> Result<()> {
        let mut expected = self.parts()?;
        let known = expected.1.len();
        for rule in rules {
            // An exact rule does not make a wider one needless.
            let is_wide = |item: &&Value| {
                item.get(rule.verb.word())
                    .is_none_or(|body| body.get("exact") != Some(&true.into()))
            };
            let rivals = expected.1.iter().filter(|item| rule.exact || is_wide(item));
            if Self::find(rivals, rule).is_none() {
                expected.1.push(item(rule, message));
            }
        }
        if expected.1.len() == known {
            return Ok(());
        }
        let (mut lines, ending) = (self.lines(), self.line_ending());
        if ListLayout::of(&lines).is_none() {
            lines.push(format!("rules:{ending}"));
        }
        let layout = ListLayout::of(&lines).context("it has no `rules`")?;
        let key = lines.get_mut(layout.key).context("it has no `rules`")?;
        let added = expected.1.iter().skip(known);
        match key
            .split_once('[')
            .filter(|(before, _)| !before.contains('#'))
        {
            Some((before, after)) if known > 0 || !after.trim_start().starts_with(']') => {
                // At the start of a list in brackets, no comma or comment can be in the way.
                *key = format!(
                    "{before}[{}{after}",
                    String::from_iter(added.map(|item| flow(item) + ", "))
                );
                expected.1.rotate_left(known);
            }
            brackets => {
                if let Some((before, after)) = brackets {
                    *key = [
                        before.trim_end(),
                        after.trim_start_matches([' ']).trim_start_matches(']'),
                    ]
                    .concat();
                }
                let at = layout.items.last().map_or(layout.key + 1, |item| item.end);
                let margin = " ".repeat(layout.indent);
                lines.splice(
                    at..at,
                    added.map(|item| format!("{margin}- {}{ending}", block(item))),
                );
            }
        }
        self.become_text(&lines, &expected)
    }

    /// Takes a rule out, and says whether it was there.
    pub fn remove(&mut self, rule: &ShortRule) -> Result<bool> {
        let mut expected = self.parts()?;
        let Some((at, rest)) = Self::find(&expected.1, rule) else {
            return Ok(false);
        };
        let mut lines = self.lines();
        let layout = ListLayout::of(&lines).context("it has no `rules`")?;
        let Some(range) = layout.items.get(at).cloned() else {
            bail!("its rules are not a list with one `-` for each; take the rule out by hand")
        };
        let margin = " ".repeat(layout.indent);
        let rewritten = rest
            .iter()
            .map(|item| format!("{margin}- {}{}", block(item), self.line_ending()));
        let comments = lines
            .iter()
            .take(range.end)
            .skip(range.start)
            .filter(|line| is_filler(line));
        let kept: Vec<_> = comments.cloned().chain(rewritten).collect();
        lines.splice(range, kept);
        expected.1.splice(at..=at, rest);
        self.become_text(&lines, &expected)?;
        // It may be there twice.
        self.remove(rule).map(|_| true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Verb;

    fn rule(value: &str) -> ShortRule {
        ShortRule::new(Verb::Allow, Subject::Command, value)
    }

    #[test]
    fn a_rule_is_added_in_the_layout_that_the_file_has() {
        for (before, after) in [
            ("v: 2", "v: 2\nrules:\n  - allow: {command: a b}\n"),
            (
                "rules: [] # none\nv: 2\n",
                "rules: # none\n  - allow: {command: a b}\nv: 2\n",
            ),
            (
                "rules:\r\n# why\r\n- ask:\r\n    tool: x # so\r\n\r\n# end\r\nv: 2\r\n",
                "rules:\r\n# why\r\n- ask:\r\n    tool: x # so\r\n- allow: {command: a b}\r\n\r\n# end\r\nv: 2\r\n",
            ),
            (
                "rules: [{ask: {tool: x}}]\n",
                "rules: [{allow: {command: a b}}, {ask: {tool: x}}]\n",
            ),
            (
                "rules:\n    - allow: {command: [c, 'a  b']}\n",
                "rules:\n    - allow: {command: [c, 'a  b']}\n",
            ),
        ] {
            let mut file = RuleFile(before.into());
            file.add(&[rule("a b")], None).unwrap();
            assert_eq!(file.0, after);
        }
        assert!(RuleFile("{v: 2}".into()).add(&[rule("a")], None).is_err());
    }

    #[test]
    fn any_text_is_added_as_text_and_can_be_taken_out_again() {
        let before = "v: 2 # mine\nrules:\n  # first\n  - ask: {tool: x}\n";
        for value in [
            "true",
            "7",
            "a: b",
            "a #b",
            "a, b}",
            "'a' \"b\"",
            "- a",
            "a\\b",
            "é",
        ] {
            let mut file = RuleFile(before.into());
            file.add(&[rule(value)], Some("No: {x}")).unwrap();
            assert!(file.remove(&rule(value)).unwrap(), "{value}");
            assert_eq!(file.0, before);
        }
        let mut file = RuleFile("rules:\n  - allow:\n      # both\n      command: [a, b]\n".into());
        assert!(file.remove(&rule("a")).unwrap() && !file.remove(&rule("c")).unwrap());
        assert_eq!(file.0, "rules:\n      # both\n  - allow: {command: [b]}\n");
    }
}
