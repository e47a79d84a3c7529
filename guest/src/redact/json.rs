//! Redacts a JSON document one string at a time, so that it stays valid and keeps its layout.

use super::shape::{leading, looks_random};
use super::{PLACEHOLDER, TextKind, is_secret_name, splice};
use crate::records::{SecretOptions, secret_options};
use crate::secret_names::{Secrecy, listed, secrecy};
use serde::de::IgnoredAny;
use std::borrow::Cow;
use std::ops::Range;

/// How many times JSON inside a JSON string is unpacked. Deeper text is still scanned.
const MAX_DEPTH: usize = 3;

/// One string of a document.
pub(super) struct JsonString<'a> {
    /// With its quotes.
    pub range: Range<usize>,
    /// As it is written between them.
    pub content: &'a str,
    /// The key whose value it is.
    pub key: Option<&'a str>,
    /// If it is a key, the document from its value on.
    value: Option<&'a str>,
}

/// The strings of `input` in order, or `None` if it is not a JSON object, array or string.
pub(super) fn strings(input: &str) -> Option<impl Iterator<Item = JsonString<'_>>> {
    if !input.trim_start().starts_with(['{', '[', '"']) {
        return None;
    }
    serde_json::from_str::<IgnoredAny>(input).ok()?;
    let (mut at, mut next_key) = (0, None);
    Some(std::iter::from_fn(move || {
        let start = at + input.get(at..)?.find('"')?;
        at = start + 1;
        loop {
            at += memchr::memchr2(b'"', b'\\', input.as_bytes().get(at..)?)? + 1;
            if input.as_bytes().get(at - 1) == Some(&b'"') {
                break;
            }
            at += 1;
        }
        let content = input.get(start + 1..at - 1)?;
        let value = input.get(at..)?.trim_start().strip_prefix(':');
        let value = value.map(str::trim_start);
        let is_next_key = value.is_some_and(|value| value.starts_with('"'));
        Some(JsonString {
            range: start..at,
            content,
            key: std::mem::replace(&mut next_key, is_next_key.then_some(content)),
            value,
        })
    }))
}

impl<'a> JsonString<'a> {
    /// Its text, unless it has half a surrogate pair.
    pub fn decoded(&self) -> Option<Cow<'a, str>> {
        if self.content.contains('\\') {
            let text = serde_json::from_str::<String>(&quoted(self.content));
            text.ok().map(Cow::Owned)
        } else {
            Some(self.content.into())
        }
    }

    /// The literal without its secrets, if it has any. A tool may run its arguments, so they are code.
    fn cleaned(&self, depth: usize) -> Option<String> {
        let Some(text) = self.decoded() else {
            let parts = self.content.split('\\');
            let parts: Vec<_> = parts.map(|it| super::redact(it, TextKind::Code)).collect();
            return Some(quoted(&parts.join("\\")));
        };
        let is_command = self
            .key
            .is_some_and(|key| listed("command cmd script", key));
        let kind = if is_command {
            TextKind::Shell
        } else {
            TextKind::Code
        };
        let clean = redact(&text, depth + 1).unwrap_or_else(|| super::redact(&text, kind));
        (clean != text).then(|| serde_json::Value::from(clean).to_string())
    }
}

/// `input` without its secrets, or `None` if it is not a JSON object, array or string.
pub(super) fn redact(input: &str, depth: usize) -> Option<Cow<'_, str>> {
    if depth > MAX_DEPTH {
        return None;
    }
    let mut edits = Vec::new();
    // In `{"name": …, "value": …}`, whether the last name was a secret's.
    let mut named = false;
    // In a list of arguments, the one before, and the options of the last program that was named.
    let (mut previous, mut options) = ("", SecretOptions::default());
    for string in strings(input)? {
        let content = string.content;
        let says = |key: &str| match key {
            "value" if named => Secrecy::Likely,
            _ if listed("authorization cookie", key) => Secrecy::Likely,
            _ => secrecy(key),
        };
        let is_argument = string.key.is_none() && string.value.is_none();
        let follows = |list: &str| is_argument && list.split_whitespace().any(|it| it == previous);
        let secrecy = match string.key {
            Some(key) => says(key),
            None if follows(options.value) => Secrecy::Likely,
            None if is_argument && previous.starts_with('-') && !previous.contains('=') => {
                let is_option = content.starts_with('-');
                match secrecy(previous) {
                    Secrecy::Likely if is_option => Secrecy::Possible,
                    secrecy => secrecy,
                }
            }
            None => Secrecy::None,
        };
        // How much of the start of a secret argument stays.
        let kept = match secrecy {
            Secrecy::Likely => Some(0),
            Secrecy::Possible if looks_random(content) => Some(0),
            _ if follows(options.pair) => content.find(':').map(|colon| colon + 1),
            _ if is_argument => attached_secret(content, options),
            Secrecy::Possible | Secrecy::None => None,
        };
        let clean = match kept.filter(|kept| *kept < content.len()) {
            Some(kept) => Some(quoted(&[content.get(..kept)?, PLACEHOLDER].concat())),
            None => string.cleaned(depth),
        };
        edits.extend(clean.map(|clean| (string.range.clone(), clean)));
        if let Some(value) = string.value.filter(|_| says(content) == Secrecy::Likely) {
            let number = leading(value, |c| c.is_ascii_digit() || "-+.eE".contains(c));
            let start = input.len() - value.len();
            edits.push((start..start + number.len(), quoted(PLACEHOLDER)));
        }
        if string.key.is_some_and(|key| listed("name key", key)) {
            named = is_secret_name(content);
        }
        previous = content;
        options = secret_options(content).unwrap_or(options);
    }
    Some(splice(input, edits))
}

/// Where the secret begins in an argument such as `--password=VALUE` or `-pVALUE`.
fn attached_secret(argument: &str, options: SecretOptions) -> Option<usize> {
    let mut short = options.attached.split_whitespace();
    if let Some(option) = short.find(|option| argument.starts_with(option)) {
        return Some(option.len());
    }
    let (name, _) = argument.split_once('=')?;
    let is_option = name.starts_with("--") && !name.contains([' ', '\\']);
    (is_option && secrecy(name) == Secrecy::Likely).then_some(name.len() + 1)
}

fn quoted(content: &str) -> String {
    format!("\"{content}\"")
}
