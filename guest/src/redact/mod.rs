//! Takes secrets out of text before it is recorded or shown to a model.
//!
//! A secret is known by its own form (`tokens`, `private_key`) or by what introduces it: a name (`names`), an
//! option or a phrase (`scan`). All of its value becomes `REDACTED` (`whole`), unless that would hide a
//! command: then only what could not be one does (`value`). Time is linear in the input.

mod address;
mod contents;
mod found;
#[cfg(test)]
pub(crate) mod generated;
mod json;
mod private_key;
mod programs;
mod quoting;
mod scan;
mod shape;
#[cfg(test)]
pub(crate) mod tests;
mod tokens;
mod value;
mod variables;
mod whole;

pub use crate::secret_names::is_secret_name;
pub use contents::{
    arguments_without_contents, has_digests, shell_without_contents, text_of, with_contents,
    with_text,
};

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

/// Plain word characters, so that it means nothing to a shell, to JSON or in a URL.
const PLACEHOLDER: &str = "REDACTED";

/// A range of a text, and what takes its place.
type Edit = (Range<usize>, String);

/// What a text is, which decides how far a secret in it can reach.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum TextKind {
    /// Only ever read.
    Prose,
    /// In any language, and it may be run, so even quoted text may hold a command.
    #[default]
    Code,
    /// A shell line.
    Shell,
}

/// A prompt, URL, reply or JSON document without its secrets. JSON stays valid.
pub fn text(input: &str) -> Cow<'_, str> {
    json::redact(input, 0).unwrap_or_else(|| redact(input, TextKind::Prose))
}

/// A shell line without its secrets. Every command in it stays visible.
pub fn shell(input: &str) -> Cow<'_, str> {
    redact(input, TextKind::Shell)
}

/// A path without the tokens in it. Any other name is taken for what it seems.
pub fn path(input: &str) -> Cow<'_, str> {
    let tokens = tokens::all(input).map(|range| (range, PLACEHOLDER.into()));
    splice(input, tokens.collect())
}

/// The vendors' tokens in `input`.
pub fn tokens_in(input: &str) -> impl Iterator<Item = &str> {
    tokens::all(input).filter_map(|range| input.get(range))
}

fn redact(input: &str, kind: TextKind) -> Cow<'_, str> {
    found::remove(input, &scan::secrets(input, kind), kind)
}

/// `input` with each range replaced. One that overlaps an earlier one extends it.
fn splice(input: &str, mut edits: Vec<Edit>) -> Cow<'_, str> {
    edits.retain(|(range, _)| !range.is_empty());
    if edits.is_empty() {
        return input.into();
    }
    edits.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    let (mut output, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        if range.start >= copied {
            output.push_str(input.get(copied..range.start).unwrap_or_default());
            output.push_str(&replacement);
        }
        copied = copied.max(range.end);
    }
    output.push_str(input.get(copied..).unwrap_or_default());
    output.into()
}
