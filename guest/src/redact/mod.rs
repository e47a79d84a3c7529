//! Takes secrets out of text before it is recorded or shown to a model.
//!
//! A secret is known by its own form (`forms`) or by what introduces it: a name (`names`), an option or a
//! phrase (`scan`). Its characters become `REDACTED`. In anything that may be run, the shell's syntax stays
//! as it was, and so does whatever could be a command (`value`). Time is linear in the input.

mod forms;
mod json;
mod names;
mod scan;
#[cfg(test)]
pub(crate) mod tests;
mod value;

pub use names::is_secret_name;

use std::borrow::Cow;

/// Plain word characters, so that it means nothing to a shell, to JSON or in a URL.
const PLACEHOLDER: &str = "REDACTED";

/// What a text is, which decides how far a secret in it can reach.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum TextKind {
    /// Only ever read, so a secret is all that stands between its quotes.
    Prose,
    /// It may be run, so even quoted text may hold a command.
    #[default]
    Code,
}

/// A prompt, URL, reply or JSON document without its secrets. JSON stays valid.
pub fn text(input: &str) -> Cow<'_, str> {
    json::redact(input, 0).unwrap_or_else(|| scan::redact(input, TextKind::Prose))
}

/// A shell line without its secrets. Every command in it stays visible.
pub fn shell(input: &str) -> Cow<'_, str> {
    scan::redact(input, TextKind::Code)
}

/// `input` with each range replaced. The ranges are in order; one that overlaps the last extends it.
fn splice<'a, 'b>(
    input: &'a str,
    edits: impl IntoIterator<Item = (std::ops::Range<usize>, &'b str)>,
) -> Cow<'a, str> {
    let (mut output, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        if range.start >= copied {
            output.push_str(input.get(copied..range.start).unwrap_or_default());
            output.push_str(replacement);
        }
        copied = copied.max(range.end);
    }
    if copied == 0 {
        return input.into();
    }
    output.push_str(input.get(copied..).unwrap_or_default());
    output.into()
}
