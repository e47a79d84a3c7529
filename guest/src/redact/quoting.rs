//! How each part of a shell line is quoted, and which characters a program receives from it.
//!
//! This only says how far a secret reaches. The shell reader has the last word on what a line runs.

use super::shape::{OPERATORS, leading};
use std::ops::Range;

/// How the shell takes a stretch of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quote {
    Bare,
    Single,
    Double,
    /// `$'…'`
    Escaped,
    /// The body of a heredoc in which variables and commands are expanded.
    Expanded,
    /// Any other heredoc, a comment, or text that is no shell line.
    Verbatim,
}

impl Quote {
    /// What opens it, and what closes it.
    pub fn marks(self) -> (&'static str, &'static str) {
        match self {
            Self::Single => ("'", "'"),
            Self::Double => ("\"", "\""),
            Self::Escaped => ("$'", "'"),
            Self::Bare | Self::Expanded | Self::Verbatim => ("", ""),
        }
    }
}

/// The next thing in a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lexeme {
    Letter(char),
    /// `$NAME`, or an unquoted `*` or `?`.
    Expansion,
    /// `$(`, `${` or a backtick.
    Nesting,
    Requote(Quote),
    /// A blank or an operator, which ends a word.
    Break(char),
    Continuation,
}

/// What `text` begins with when it is quoted by `quote`, and its length.
pub(super) fn next(text: &str, quote: Quote) -> Option<(Lexeme, usize)> {
    use Quote::{Bare, Double, Escaped, Expanded, Single};
    let mut chars = text.chars();
    let (first, second) = (chars.next()?, chars.next());
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    Some(match (quote, first, second) {
        (Single | Escaped, '\'', _) | (Double, '"', _) => (Lexeme::Requote(Bare), 1),
        (Bare, '\'', _) => (Lexeme::Requote(Single), 1),
        (Bare, '"', _) => (Lexeme::Requote(Double), 1),
        (Bare, '$', Some('\'')) => (Lexeme::Requote(Escaped), 2),
        (Bare | Double | Expanded, '\\', Some('\n')) => (Lexeme::Continuation, 2),
        (Bare, '\\', Some(c))
        | (Escaped, '\\', Some(c @ ('\'' | '\\')))
        | (Double, '\\', Some(c @ '"'))
        | (Double | Expanded, '\\', Some(c @ ('$' | '`' | '\\'))) => {
            (Lexeme::Letter(c), 1 + c.len_utf8())
        }
        (Bare | Double | Expanded, '$', Some('(' | '{')) => (Lexeme::Nesting, 2),
        (Bare | Double | Expanded, '`', _) => (Lexeme::Nesting, 1),
        (Bare | Double | Expanded, '$', Some('0'..='9' | '$' | '?' | '!' | '#' | '@' | '*')) => {
            (Lexeme::Expansion, 2)
        }
        (Bare | Double | Expanded, '$', Some(c)) if is_name(c) => (
            Lexeme::Expansion,
            1 + leading(text.get(1..)?, is_name).len(),
        ),
        (Bare, '*' | '?', _) => (Lexeme::Expansion, 1),
        (Bare, c, _) if c.is_ascii_whitespace() || OPERATORS.contains(&c) => (Lexeme::Break(c), 1),
        (_, c, _) => (Lexeme::Letter(c), c.len_utf8()),
    })
}

/// The quoting of a whole line.
#[derive(Default)]
pub(super) struct QuoteMap {
    /// Where each stretch begins, in order.
    stretches: Vec<(usize, Quote)>,
}

impl QuoteMap {
    pub fn of(line: &str) -> Self {
        let mut map = Self::default();
        let (mut at, mut quote, mut starts_word) = (0, Quote::Bare, true);
        // The character that ends each open `(` or backtick, and the quoting that then goes on.
        let mut open: Vec<(char, Quote)> = Vec::new();
        let mut delimiters = Vec::new();
        while let Some(rest) = line.get(at..)
            && let Some((lexeme, length)) = next(rest, quote)
        {
            let before = quote;
            at += length;
            let closer = if rest.starts_with('`') { '`' } else { ')' };
            let closes = quote == Quote::Bare && open.last().is_some_and(|it| it.0 == closer);
            match lexeme {
                Lexeme::Requote(next) => quote = next,
                Lexeme::Nesting | Lexeme::Break(')') if closes && !rest.starts_with('$') => {
                    quote = open.pop().map_or(quote, |(_, outer)| outer);
                }
                Lexeme::Nesting | Lexeme::Break('(') if !rest.starts_with("${") => {
                    open.push((closer, quote));
                    quote = Quote::Bare;
                }
                Lexeme::Break('<') if rest.starts_with("<<<") => at += 2,
                Lexeme::Break('<') if rest.starts_with("<<") => {
                    at += 1;
                    delimiters.extend(rest.get(2..).and_then(delimiter));
                }
                Lexeme::Break('\n') => {
                    for (name, expands) in delimiters.drain(..) {
                        let mut lines = line.get(at..).unwrap_or_default().split_inclusive('\n');
                        let ends = |it: &&str| it.trim_start_matches('\t').trim_end() == name;
                        let length: usize = lines
                            .by_ref()
                            .take_while(|it| !ends(it))
                            .map(str::len)
                            .sum();
                        let quote = if expands {
                            Quote::Expanded
                        } else {
                            Quote::Verbatim
                        };
                        at = map.set_aside(at..at + length, quote);
                        at += line
                            .get(at..)
                            .and_then(|it| it.find('\n'))
                            .map_or(0, |end| end + 1);
                    }
                }
                Lexeme::Letter('#') if starts_word && rest.starts_with('#') => {
                    let end = at - 1 + leading(rest, |c| c != '\n').len();
                    at = map.set_aside(at..end, Quote::Verbatim);
                }
                _ => {}
            }
            starts_word = matches!(lexeme, Lexeme::Break(_));
            if quote != before {
                map.stretches.push((at, quote));
            }
        }
        map
    }

    /// Notes a stretch in which quotes mean nothing, and returns its end.
    fn set_aside(&mut self, range: Range<usize>, quote: Quote) -> usize {
        self.stretches
            .extend([(range.start, quote), (range.end, Quote::Bare)]);
        range.end
    }

    /// Where the stretch that holds `offset` begins, and its quoting.
    pub fn at(&self, offset: usize) -> (usize, Quote) {
        let after = self.stretches.partition_point(|it| it.0 <= offset);
        let found = after.checked_sub(1).and_then(|it| self.stretches.get(it));
        found.copied().unwrap_or((0, Quote::Bare))
    }
}

/// The word that ends a heredoc, from the text after its `<<`, and whether the body is expanded.
pub(super) fn delimiter(text: &str) -> Option<(String, bool)> {
    let text = text
        .strip_prefix('-')
        .unwrap_or(text)
        .trim_start_matches(' ');
    let word = leading(text, |c| !c.is_whitespace() && !OPERATORS.contains(&c));
    let name = word.replace(['\'', '"', '\\'], "");
    let expands = name == word;
    // `$((1 << 2))` is a shift.
    name.contains(|c: char| !c.is_ascii_digit())
        .then_some((name, expands))
}
