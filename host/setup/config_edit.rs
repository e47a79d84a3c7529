//! Changes one top-level setting in the text of the user's config, and keeps its comments and layout.
//!
//! The file may be block YAML, flow YAML or JSON. Each way of writing the change is tried in turn, and the
//! first is taken that parses to exactly the old settings with that one change.

use super::json::newline;
use crate::wire::decode;
use serde_yaml::{Mapping, Value};
use std::ops::Range;

/// How many places are tried for a key, and for the end of its value.
const MAX_PLACES: usize = 32;

fn settings(text: &str) -> Option<Mapping> {
    let parsed: Option<Mapping> = serde_yaml::from_str(decode(text.as_bytes()).ok()?).ok()?;
    Some(parsed.unwrap_or_default())
}

/// `text` with `key` set to the scalar `value`, or taken out if there is none.
pub fn with_setting(text: &str, key: &str, value: Option<Value>) -> Option<String> {
    let mut wanted = settings(text)?;
    let old = match &value {
        Some(value) => wanted.insert(key.into(), value.clone()),
        None => wanted.remove(key),
    };
    if old == value {
        return Some(text.into());
    }
    let is_json = serde_json::from_str::<serde_json::Value>(decode(text.as_bytes()).ok()?).is_ok();
    let spell = |value: &Value| {
        let quoted = serde_json::to_string(value).unwrap_or_default();
        if is_json {
            quoted
        } else {
            quoted.trim_matches('"').into()
        }
    };
    let (name, value) = (spell(&key.into()), value.as_ref().map(spell));
    let entries = entries(text, key);
    let candidates: Vec<_> = match (old, value) {
        (None, value) => additions(text, &format!("{name}: {}", value?)),
        (Some(_), None) => entries.iter().flat_map(|it| it.removals(text)).collect(),
        (Some(old), Some(value)) => {
            // What took several keys to say stays behind as a comment, where the format has those.
            let keeps_old = old.is_mapping() && !is_json;
            let noted = entries.iter().filter(|_| keeps_old);
            let noted = noted.filter_map(|it| it.commented_out(text, &format!("{name}: {value}")));
            let replaced = entries
                .iter()
                .map(|it| splice(text, it.value.clone(), &value));
            noted.chain(replaced).collect()
        }
    };
    candidates
        .into_iter()
        .find(|candidate| settings(candidate).as_ref() == Some(&wanted))
}

fn splice(text: &str, range: Range<usize>, new: &str) -> String {
    let mut text = text.to_owned();
    text.replace_range(range, new);
    text
}

/// Where a key and its value may stand.
struct EntrySpan {
    start: usize,
    value: Range<usize>,
}

/// Every reading of `key: value` in the text, shortest value first.
fn entries(text: &str, key: &str) -> Vec<EntrySpan> {
    const QUOTES: [char; 2] = ['"', '\''];
    let colon_after = |(at, _): (usize, &str)| {
        let (before, after) = (text.get(..at)?, text.get(at + key.len()..)?);
        let value = after.trim_start_matches(QUOTES).trim_start_matches(' ');
        let value = value.strip_prefix(':')?.trim_start();
        Some((before.trim_end_matches(QUOTES).len(), value))
    };
    let mut found = Vec::new();
    for (start, value) in text
        .match_indices(key)
        .filter_map(colon_after)
        .take(MAX_PLACES)
    {
        let from = text.len() - value.len();
        let stops = value.match_indices([',', '}', '#', '\n']).map(|(at, _)| at);
        for stop in stops.take(MAX_PLACES).chain([value.len()]) {
            let length = value.get(..stop).unwrap_or_default().trim_end().len();
            found.push(EntrySpan {
                start,
                value: from..from + length,
            });
        }
    }
    found
}

impl EntrySpan {
    /// The text without the entry, and without the line break or the comma that went with it.
    fn removals(&self, text: &str) -> Vec<String> {
        let before = text.get(..self.start).unwrap_or_default();
        let after = text.get(self.value.end..).unwrap_or_default();
        let rests = [
            after
                .strip_prefix(newline(text))
                .map(|after| [before, after]),
            after
                .strip_prefix(',')
                .map(|after| [before, after.trim_start()]),
            before
                .trim_end()
                .strip_suffix(',')
                .map(|before| [before, after]),
            Some([before, after]),
        ];
        rests.iter().flatten().map(|parts| parts.concat()).collect()
    }

    fn commented_out(&self, text: &str, entry: &str) -> Option<String> {
        let old = text.get(self.start..self.value.end)?.replace('\n', "\n# ");
        let new = format!("{entry}{}# {old}", newline(text));
        Some(splice(text, self.start..self.value.end, &new))
    }
}

/// The text with `entry` as a last line, or last inside braces.
fn additions(text: &str, entry: &str) -> Vec<String> {
    let newline = newline(text);
    let is_whole =
        |text: &str| text.ends_with('\n') || text.trim_start_matches('\u{feff}').is_empty();
    let gap = if is_whole(text) { "" } else { newline };
    let mut candidates = vec![format!("{text}{gap}{entry}{newline}")];
    let inside = text.split_once('{').map_or("", |(_, inside)| inside);
    let indent = inside
        .strip_suffix(inside.trim_start())
        .filter(|space| space.contains('\n'));
    let indent = indent.unwrap_or(" ");
    for (at, _) in text.rmatch_indices('}').take(MAX_PLACES) {
        let end = text.get(..at).unwrap_or_default().trim_end().len();
        let members = [format!(",{indent}{entry}"), entry.into()];
        candidates.extend(members.map(|member| splice(text, end..end, &member)));
    }
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_changes_and_nothing_else_does() {
        for (before, key, value, after) in [
            ("", "mode", Some("enforce"), "mode: enforce\n"),
            (
                "# mode: shadow\r\nundo: true",
                "mode",
                Some("enforce"),
                "# mode: shadow\r\nundo: true\r\nmode: enforce\r\n",
            ),
            (
                "\u{feff}# mode: a\nmode:  'shadow' # Why\n\n",
                "mode",
                Some("enforce"),
                "\u{feff}# mode: a\nmode:  enforce # Why\n\n",
            ),
            (
                "a: {mode: b}\nmode: c\n",
                "mode",
                Some("enforce"),
                "a: {mode: b}\nmode: enforce\n",
            ),
            (
                "{undo: true, mode: shadow}",
                "mode",
                Some("enforce"),
                "{undo: true, mode: enforce}",
            ),
            ("{}", "mode", Some("enforce"), "{\"mode\": \"enforce\"}"),
            (
                "{\n  \"undo\": true\n}\n",
                "mode",
                Some("enforce"),
                "{\n  \"undo\": true,\n  \"mode\": \"enforce\"\n}\n",
            ),
            (
                r#"{"model": {"provider": "p", "id": "m"}, "a": 1}"#,
                "model",
                Some("none"),
                r#"{"model": "none", "a": 1}"#,
            ),
            (
                "model: {provider: p, id: m} # Mine\n",
                "model",
                Some("none"),
                "model: none\n# model: {provider: p, id: m} # Mine\n",
            ),
            (
                "model:\n  provider: p # Mine\n  id: m\na: 1\n",
                "model",
                Some("none"),
                "model: none\n# model:\n#   provider: p # Mine\n#   id: m\na: 1\n",
            ),
            ("a: 1\nmodel: none\nb: 2\n", "model", None, "a: 1\nb: 2\n"),
            (r#"{"a": 1, "model": "none"}"#, "model", None, r#"{"a": 1}"#),
        ] {
            assert_eq!(
                with_setting(before, key, value.map(Value::from)).as_deref(),
                Some(after),
                "{before}"
            );
        }
    }
}
