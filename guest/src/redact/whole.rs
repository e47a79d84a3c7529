//! Reads a secret as the program would receive it, so that all of it goes, whatever marks it holds.

use super::quoting::{self, Lexeme, Quote};
use super::shape::{self, leading, looks_random};
use super::{Edit, PLACEHOLDER};
use crate::secret_names::listed;
use std::ops::Range;

/// The most bytes that are read for a whole argument or a quoted string.
const MAX_QUOTED: usize = 8192;
/// The most bytes that are read for any other value.
const MAX_BARE: usize = 400;

/// Where one byte of a value was written.
#[derive(Clone)]
struct Written {
    source: Range<usize>,
    quote: Quote,
    /// True in a variable or a wildcard, which stays.
    expands: bool,
}

/// A value without its shell quoting.
#[derive(Clone, Default)]
pub(super) struct WholeValue {
    pub text: String,
    /// One for each byte of `text`.
    written: Vec<Written>,
    /// True if quotes say where it ends.
    pub delimited: bool,
}

/// What surrounds a value.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub quote: Quote,
    /// What precedes it within the same quotes and line.
    pub before: &'a str,
    pub is_prose: bool,
}

impl WholeValue {
    /// The text from `at` to the end of its shell word or line. `in_braces`, it ends at a `}` instead.
    pub fn read(input: &str, mut at: usize, outer: Quote, in_braces: bool) -> Self {
        let (mut value, mut quote) = (Self::default(), outer);
        let opens = input
            .get(at..)
            .is_some_and(|it| it.starts_with(['\'', '"', '\\', '$']));
        let limit = if opens { MAX_QUOTED } else { MAX_BARE };
        while let Some(rest) = input.get(at..).filter(|_| value.text.len() < limit)
            && let Some((lexeme, length)) = quoting::next(rest, quote)
        {
            let source = at..at + length;
            at += length;
            let raw = rest.get(..length).unwrap_or_default();
            match lexeme {
                Lexeme::Letter(_) if in_braces && raw == "}" && quote == outer => break,
                Lexeme::Letter('\n' | '\r') if outer != Quote::Bare => break,
                Lexeme::Letter(c) => value.push(c, source, quote, false),
                Lexeme::Break(c) if in_braces && c != '\n' => value.push(c, source, quote, false),
                Lexeme::Expansion => {
                    for (offset, c) in raw.char_indices() {
                        // Its author meant `"pa$Kx81mmZq"` as a password, whatever the shell makes of it.
                        let expands = offset == 0 || !is_password_part(raw);
                        let start = source.start + offset;
                        value.push(c, start..start + 1, quote, expands);
                    }
                }
                Lexeme::Requote(next) => {
                    value.delimited |= outer == Quote::Bare;
                    quote = next;
                }
                Lexeme::Continuation => {}
                Lexeme::Nesting | Lexeme::Break(_) => break,
            }
        }
        value
    }

    /// The value that begins at `at`, unless it cannot be told where it ends.
    pub fn at(input: &str, at: usize, around: Surroundings) -> Option<Self> {
        let mut value = Self::read(input, at, around.quote, false);
        if value.text.len() >= MAX_QUOTED {
            return None;
        }
        if around.quote != Quote::Bare {
            value = value.within_text(around)?;
        } else if !value.delimited && value.text.len() >= MAX_BARE {
            return None;
        }
        if !around.is_prose {
            value = value.before_command();
        }
        Some(value)
    }

    /// The value at the start of a longer text: quoted in its turn, or ending at a blank.
    fn within_text(&self, around: Surroundings) -> Option<Self> {
        let text = self.text.as_str();
        let escape = usize::from(text.starts_with("\\\"") && around.before.contains("\\\""));
        let opener = text.chars().nth(escape);
        let opener = opener.filter(|c| "'\"".contains(*c) || (*c == '`' && around.is_prose));
        // In `-e 'PASSWORD=…'` and in prose, nobody escapes the quotes in a password.
        let is_setting = around.before.trim_end().ends_with([':', '='])
            && !around.before.contains(['"', '\'', '{', '(', '[']);
        let is_loose = is_setting || around.is_prose;
        let enclosing = ['"', '\'', '`']
            .into_iter()
            .find(|mark| is_open(around.before, *mark));
        if let Some(mark) = opener.filter(|mark| enclosing != Some(*mark))
            && let Some(length) = closing(text.get(escape + 1..)?, mark, escape, is_loose)
        {
            return Some(Self {
                delimited: true,
                ..self.part(escape + 1..escape + 1 + length)
            });
        }
        let end = enclosing.and_then(|mark| closing(text, mark, 0, around.is_prose));
        let text = text.get(..end.unwrap_or(text.len()))?;
        let text = text.get(..next_field(text, around.before).unwrap_or(text.len()))?;
        let word = text.get(..unquoted_end(text))?;
        if word.len() >= MAX_BARE {
            return None;
        }
        let kept = word.trim_end_matches([',', '.', ';', ')', ']', '}', '"', '\'', '\\', '`']);
        Some(self.part(0..kept.len().max(word.len().saturating_sub(4))))
    }

    /// The value up to any command in it.
    pub fn before_command(self) -> Self {
        match shape::command_start(&self.text, !self.delimited) {
            Some(end) => self.part(0..end),
            None => self,
        }
    }

    fn push(&mut self, c: char, source: Range<usize>, quote: Quote, expands: bool) {
        self.text.push(c);
        let written = Written {
            source,
            quote,
            expands,
        };
        self.written.resize(self.text.len(), written);
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        Self {
            text: self.text.get(range.clone()).unwrap_or_default().into(),
            written: self.written.get(range).unwrap_or_default().into(),
            delimited: self.delimited,
        }
    }

    /// The part after the first of `marks`: the password of `user:password`.
    pub fn after(&self, marks: &[char]) -> Option<Self> {
        Some(self.part(self.text.find(marks)? + 1..self.text.len()))
    }

    /// Where it ends in the input.
    pub fn end(&self) -> Option<usize> {
        self.written.last().map(|written| written.source.end)
    }

    /// What takes it out, and leaves the quotes around it balanced.
    pub fn edits(&self) -> Vec<Edit> {
        let runs = self.written.chunk_by(|a, b| a.expands == b.expands);
        runs.filter_map(|run| {
            let (first, last) = (run.first().filter(|it| !it.expands)?, run.last()?);
            let requote = if first.quote == last.quote {
                String::new()
            } else {
                [first.quote.marks().1, last.quote.marks().0].concat()
            };
            let range = first.source.start..last.source.end;
            Some((range, format!("{PLACEHOLDER}{requote}")))
        })
        .collect()
    }
}

/// Whether `variable` is named as no variable would be.
fn is_password_part(variable: &str) -> bool {
    !shape::is_reference(variable) && looks_random(variable)
}

/// Whether `text` leaves a string open that `mark` began. The mark in `it's` begins none.
fn is_open(text: &str, mark: char) -> bool {
    let marks = text.match_indices(mark).filter(|&(at, _)| {
        let (before, after) = text.split_at(at);
        !(before.ends_with(char::is_alphabetic)
            && after.chars().nth(1).is_some_and(char::is_alphabetic))
    });
    marks.count() % 2 == 1
}

/// Where the string ends that `mark` opened just before `text`. With `escape`, it ends at `\"`.
fn closing(text: &str, mark: char, escape: usize, is_loose: bool) -> Option<usize> {
    let mut at = 0;
    let mut fallback = None;
    while let Some(rest) = text.get(at..)
        && let Some(c) = rest.chars().next()
    {
        // How shells, SQL and most languages put a quote in a quoted string.
        let inner = ["'\\''", "'\"'\"'", "''", "\\\\", "\\\"", "\\'"]
            .into_iter()
            .find(|it| rest.starts_with(it) && (it.starts_with('\\') || mark == '\''));
        let after = rest.get(1 + escape..).unwrap_or_default();
        let is_mark = rest.chars().nth(escape) == Some(mark) && (escape == 0 || c == '\\');
        if is_mark && (inner.is_none() || escape == 1) {
            let tail = leading(after, |c| !c.is_whitespace());
            let is_delimiter = |c: char| ",;:.)]}&|>\\\"'".contains(c);
            let goes_on = is_loose && unquoted_end(after) > 3;
            if (tail.is_empty() || tail.starts_with(is_delimiter)) && !goes_on {
                return Some(at);
            }
            fallback = Some(at);
        } else if inner.is_some_and(|it| it.ends_with(mark)) {
            fallback = fallback.or(Some(at + 1));
        }
        at += inner.map_or(c.len_utf8(), str::len);
    }
    // A quote that much follows was part of a password that only begins with one.
    fallback.filter(|at| {
        text.get(at + 1..).is_some_and(|after| {
            let tail = after.get(..unquoted_end(after)).unwrap_or_default();
            tail.len() < 6 || !(is_loose || looks_random(tail))
        })
    })
}

/// Where the next field of a query, a connection string or a `printf` begins.
fn next_field(text: &str, before: &str) -> Option<usize> {
    let word = before.rsplit(' ').next().unwrap_or_default();
    let in_query = word.contains(['?', '&']);
    let (at, _) = text.match_indices(['&', ';', '\\']).find(|&(at, mark)| {
        let rest = text.get(at + 1..).unwrap_or_default();
        let rest = match (mark, rest.strip_prefix('n')) {
            ("\\", Some(line)) => line,
            ("\\", None) => return false,
            _ => rest,
        };
        let name = leading(rest, |c| c.is_ascii_alphabetic() || c == '_');
        let assigns = rest
            .get(name.len()..)
            .is_some_and(|it| it.starts_with(['=', ':']));
        let least = if in_query && mark == "&" { 1 } else { 4 };
        let is_word = !looks_random(rest.get(..rest.floor_char_boundary(12)).unwrap_or_default());
        (mark == "\\" && rest.is_empty())
            || (assigns && name.len() >= least && (is_word || least == 1))
    })?;
    Some(at)
}

/// Where an unquoted value ends: at a blank, unless what follows is more of the same password.
fn unquoted_end(text: &str) -> usize {
    let is_plain = |c: char| c.is_alphabetic() || "._-/,\"'".contains(c);
    let first = leading(text, |c| !c.is_whitespace());
    let (mut end, mut at) = (first.len(), first.len());
    if listed("is was to for in of and or as at on", first) {
        return end;
    }
    let rest = text.get(end..).and_then(|rest| rest.strip_prefix(' '));
    for word in rest.into_iter().flat_map(|rest| rest.split(' ')).take(4) {
        at += 1 + word.len();
        let name = leading(word, |c| c.is_ascii_uppercase() || c == '_');
        let assigns = name.len() > 2 && word.starts_with(&format!("{name}="));
        let bare = word
            .trim_start_matches(['2', '>', '<'])
            .trim_matches(['"', '\'']);
        let is_option = word.strip_prefix("--").and_then(shape::program).is_some();
        if shape::program(bare) == Some(bare) || assigns || is_option || shape::is_reference(bare) {
            break;
        }
        let more = text.get(end..at).unwrap_or_default();
        let is_odd = looks_random(more) || (more.len() > 5 && !word.chars().all(is_plain));
        if is_odd && text.get(..at).is_some_and(looks_random) {
            end = at;
        }
    }
    end
}
