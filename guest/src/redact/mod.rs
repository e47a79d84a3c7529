//! Takes secrets out of text before it is recorded or shown to a model.

use std::borrow::Cow;

/// `input` without its secrets. JSON stays valid.
pub fn text(input: &str) -> Cow<'_, str> {
    let is_token =
        |word: &str| word.len() > 20 && ["ghp_", "sk-", "AKIA"].iter().any(|start| word.starts_with(start));
    let words = input.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'));
    words
        .filter(|word| is_token(word))
        .fold(input.into(), |text, token| text.replace(token, "REDACTED").into())
}

/// A shell line without its secrets. Every command in it stays visible.
pub fn shell(input: &str) -> Cow<'_, str> {
    text(input)
}
