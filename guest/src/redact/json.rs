//! Redacts a JSON document one string at a time, so that it stays valid and keeps its layout.

use super::forms::leading;
use super::names::listed;
use super::{PLACEHOLDER, TextKind, is_secret_name, scan, splice};
use serde::de::IgnoredAny;
use std::borrow::Cow;

/// How many times JSON inside a JSON string is unpacked. Deeper text is still scanned.
const MAX_DEPTH: usize = 3;

/// `input` without its secrets, or `None` if it is not a JSON object, array or string.
pub(super) fn redact(input: &str, depth: usize) -> Option<Cow<'_, str>> {
    if depth > MAX_DEPTH || !input.trim_start().starts_with(['{', '[', '"']) {
        return None;
    }
    serde_json::from_str::<IgnoredAny>(input).ok()?;
    let mut edits = Vec::new();
    let mut at = 0;
    // Whether the next string is a secret; and in `{"name": …, "value": …}`, whether the next string is
    // the name, and whether the last name was a secret's.
    let (mut secret, mut naming, mut named) = (false, false, false);
    while let Some((start, literal)) = next_string(input, at) {
        at = start + literal.len();
        let content = literal.get(1..literal.len() - 1)?;
        let after_colon = input
            .get(at..)?
            .trim_start()
            .strip_prefix(':')
            .map(str::trim_start);
        let clean = if std::mem::take(&mut secret) && !content.is_empty() {
            Some(quoted(PLACEHOLDER))
        } else {
            clean_string(literal, content, depth)
        };
        edits.extend(clean.map(|clean| (start..at, clean)));
        if std::mem::take(&mut naming) {
            named = is_secret_name(content);
        }
        let Some(value) = after_colon else { continue };
        naming = listed("name key", content) && value.starts_with('"');
        if is_secret_name(content)
            || listed("authorization cookie", content)
            || named && content == "value"
        {
            secret = value.starts_with('"');
            let number = leading(value, |c| {
                c.is_ascii_digit() || matches!(c, '-' | '+' | '.' | 'e' | 'E')
            });
            let start = input.len() - value.len();
            edits.extend(
                (!number.is_empty()).then(|| (start..start + number.len(), quoted(PLACEHOLDER))),
            );
        }
    }
    Some(splice(
        input,
        edits
            .iter()
            .map(|(range, text)| (range.clone(), text.as_str())),
    ))
}

/// A string literal without its secrets, if it has any. A tool may run its arguments, so they are code.
fn clean_string(literal: &str, content: &str, depth: usize) -> Option<String> {
    let decoded = content
        .contains('\\')
        .then(|| serde_json::from_str::<String>(literal).ok())
        .flatten();
    match decoded {
        Some(text) => {
            let clean =
                redact(&text, depth + 1).unwrap_or_else(|| scan::redact(&text, TextKind::Code));
            (clean != text).then(|| serde_json::Value::from(clean).to_string())
        }
        // Either it has no escapes, or one is half a surrogate pair. Redacted code keeps its escapes.
        None => Some(scan::redact(content, TextKind::Code))
            .filter(|clean| clean != content)
            .map(|clean| quoted(&clean)),
    }
}

fn quoted(content: &str) -> String {
    format!("\"{content}\"")
}

/// The first string literal at or after `from`, with its quotes.
fn next_string(input: &str, from: usize) -> Option<(usize, &str)> {
    let start = from + input.get(from..)?.find('"')?;
    let mut end = start + 1;
    loop {
        end += memchr::memchr2(b'"', b'\\', input.as_bytes().get(end..)?)?;
        if input.as_bytes().get(end) == Some(&b'"') {
            return Some((start, input.get(start..=end)?));
        }
        end += 2;
    }
}
