//! The cautious reading of a secret, for where taking all of it would hide a command.
//!
//! Quoted text can be run (`eval TOKEN='x; reboot'`), and what looks like an opening quote can be a closing
//! one. So in code no quote, operator, escape, substitution or variable is ever taken, and after an operator
//! or a space only what could not be a command is.

use super::TextKind;
use super::shape::{OPERATORS, is_reference, leading};
use crate::secret_names::listed;
use std::ops::Range;

/// What programs and configuration say in place of a secret.
const NOT_SECRETS: &str = "true false null nil none undefined yes no on off str string int bool boolean \
    number any required optional write read await new lambda function not";

/// The text that follows a secret's name.
#[derive(Clone, Copy)]
pub(super) struct AssignedValue<'a> {
    pub start: usize,
    /// Without its quotes.
    pub text: &'a str,
    pub quote: Option<char>,
}

impl<'a> AssignedValue<'a> {
    /// The quoted string or bare word at `at`.
    pub fn at(input: &'a str, at: usize) -> Self {
        let rest = input.get(at..).unwrap_or_default();
        // Inside double quotes, a JSON string opens with `\"`.
        let opened = rest
            .strip_prefix('\\')
            .or(rest.strip_prefix('$'))
            .unwrap_or(rest);
        let Some(quote) = opened.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
            return Self {
                start: at,
                text: bare_word(rest),
                quote: None,
            };
        };
        let inside = opened.get(1..).unwrap_or_default();
        let start = input.len() - inside.len();
        let text = leading(inside, |c| c != quote && c != '\n');
        if inside
            .get(text.len()..)
            .is_some_and(|after| after.starts_with(quote))
        {
            Self {
                start,
                text: text.trim_end_matches('\\'),
                quote: Some(quote),
            }
        } else {
            Self {
                start,
                text: bare_word(inside),
                quote: None,
            }
        }
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// The part after the first `mark`: the password of `user:password`.
    pub fn after(self, mark: char) -> Option<Self> {
        let (_, text) = self.text.split_once(mark)?;
        Some(Self {
            start: self.end() - text.len(),
            text,
            ..self
        })
    }

    pub fn up_to(self, mark: char) -> Self {
        Self {
            text: leading(self.text, |c| c != mark),
            ..self
        }
    }

    /// False for a reference to a secret, a path, a call, and the like.
    pub fn may_be_secret(&self, input: &str) -> bool {
        let text = self.text;
        let after = input.get(self.end()..).unwrap_or_default();
        let code = self.quote.is_none()
            && (after.starts_with(['(', '[']) && !text.ends_with('$')
                || text.starts_with('#')
                || after.starts_with(['<', '>']) && text.bytes().all(|byte| byte.is_ascii_digit()));
        !text.is_empty()
            && !text.starts_with(|c: char| c.is_whitespace() || OPERATORS.contains(&c) || c == ',')
            && !code
            && !is_never_secret(text)
    }

    /// The ranges to replace.
    pub fn secret_parts(&self, kind: TextKind, parts: &mut Vec<Range<usize>>) {
        if self
            .text
            .strip_prefix('$')
            .is_some_and(|name| name.starts_with(|c: char| !c.is_ascii_digit()))
        {
            return;
        }
        if kind == TextKind::Prose {
            parts.push(self.start..self.end());
            return;
        }
        let one_word = !self.text.contains(char::is_whitespace);
        let (mut rest, mut after_operator) = (self.text, false);
        while let Some(first) = rest.chars().next() {
            let run = leading(rest, is_inert);
            let start = self.end() - rest.len();
            if !run.is_empty() && (!after_operator || cannot_be_a_program(run)) {
                parts.push(start..start + run.len());
            }
            let tail = rest.get(first.len_utf8()..).unwrap_or_default();
            let kept = match first {
                _ if !run.is_empty() => run.len(),
                '$' if tail.starts_with(['(', '{', '[']) => return,
                '$' if tail.starts_with('$') => 2,
                '$' => 1 + leading(tail, |c| c.is_ascii_alphanumeric() || c == '_').len(),
                '\\' if tail.starts_with(|c: char| c.is_ascii_punctuation())
                    && !tail.starts_with('$') =>
                {
                    2
                }
                '*' | '?' | '#' | '[' | ']' => 1,
                _ if one_word
                    && (OPERATORS.contains(&first) || matches!(first, '{' | '}' | '\'' | '"')) =>
                {
                    after_operator = true;
                    1
                }
                _ => return,
            };
            rest = rest.get(kept..).unwrap_or_default();
        }
    }
}

/// True for a reference to a secret, a type, a switch or a small number.
pub(super) fn is_never_secret(text: &str) -> bool {
    let is_small_number = text.len() <= 2 && text.bytes().all(|byte| byte.is_ascii_digit());
    is_small_number || is_reference(text) || listed(NOT_SECRETS, text) || listed("~ . .. -", text)
}

/// Whether `c` means nothing to the shell in the middle of a word.
fn is_inert(c: char) -> bool {
    !c.is_whitespace()
        && !c.is_control()
        && !OPERATORS.contains(&c)
        && !"\"'`$\\{}[]*?#".contains(c)
}

/// Programs are named in lower case, with a digit seldom before a letter.
fn cannot_be_a_program(run: &str) -> bool {
    let digit_then_letter = |pair: &[u8]| matches!(pair, [b'0'..=b'9', b'a'..=b'z']);
    !run.contains(['/', '.'])
        && (run.contains(|c: char| c.is_ascii_uppercase() || "!@%^".contains(c))
            || run.bytes().filter(u8::is_ascii_digit).count() > 1
            || run.as_bytes().windows(2).any(digit_then_letter))
}

/// The unquoted word that `text` begins with.
fn bare_word(text: &str) -> &str {
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        let escapes = c == '\\'
            && chars
                .next_if(|(_, next)| OPERATORS.contains(next) || "!$#*?".contains(*next))
                .is_some();
        if !escapes && !is_inert(c) && !"$*?#".contains(c) {
            return text.get(..at).unwrap_or_default().trim_end_matches(',');
        }
    }
    text
}
