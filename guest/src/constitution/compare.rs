//! How a condition's values are held against a fact, and under what they are filed in the index.
//!
//! An allow rule compares narrowly and a deny rule widely. For the operators of schema 2, a fact may be
//! several readings of one thing with a NUL between them, and any of them can match.

use super::{command_match, path_match};
use crate::operation::UNKNOWN;
use sayso::wire::glob::Glob;
use std::borrow::Cow;

/// What stands between the readings of a fact.
pub const READING_BREAK: &str = "\0";
/// No value is longer, so no longer part of a fact is looked up.
const MAX_ANCHOR: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Comparison {
    Exact,
    /// The fact is the path, or lies below it. A deny rule's `equals` and `in` compare `path` in this way.
    Subtree,
    /// `starts_with` in an allow rule.
    LeadingWords,
    /// `starts_with` in a deny rule.
    AnyOptions,
    /// `under` in an allow rule.
    Under,
    /// `under` in a deny rule.
    UnderAnyCase,
    /// `matches` in an allow rule.
    Wildcard,
    /// `matches` in a deny rule.
    WildcardAnyCase,
}

impl Comparison {
    pub const ALL: [Self; 8] = [
        Self::Exact,
        Self::Subtree,
        Self::LeadingWords,
        Self::AnyOptions,
        Self::Under,
        Self::UnderAnyCase,
        Self::Wildcard,
        Self::WildcardAnyCase,
    ];

    /// Whether a value matches exactly when [`Self::probe`] leads to its anchor.
    pub fn is_settled_by_anchor(self) -> bool {
        matches!(self, Self::Exact | Self::Subtree)
    }

    pub fn holds(self, value: &str, fact: &[u8]) -> bool {
        let wildcard = |ignore_case| Glob {
            ignore_case,
            ..Glob::NAME
        };
        let any = |matches: &dyn Fn(&str) -> bool| readings(fact).any(matches);
        match self {
            Self::Exact | Self::Subtree => {
                let (anchor, mut found) = (self.anchor(value), false);
                self.probe(fact, &mut |probe| found |= probe == anchor.as_bytes());
                found
            }
            Self::LeadingWords => any(&|words| command_match::leads(value, words)),
            Self::AnyOptions => any(&|words| command_match::invokes(value, words)),
            Self::Under => any(&|path| path_match::is_under(value, path, false)),
            Self::UnderAnyCase => any(&|path| path_match::is_under(value, path, true)),
            Self::Wildcard => any(&|text| wildcard(false).matches(value, text)),
            Self::WildcardAnyCase => any(&|text| wildcard(true).matches(value, text)),
        }
    }

    /// What a value is filed under.
    pub fn anchor(self, value: &str) -> Cow<'_, str> {
        match self {
            Self::Exact | Self::LeadingWords => value.into(),
            Self::Subtree => match value.trim_end_matches('/') {
                "" => value.into(),
                folder => folder.into(),
            },
            Self::AnyOptions => command_match::anchor(value).into(),
            Self::Under | Self::UnderAnyCase => path_match::anchor(value).into(),
            Self::Wildcard | Self::WildcardAnyCase => {
                let mut literals = value.split('*');
                let start = literals.next().filter(|start| !start.is_empty());
                path_match::folded(start.or(literals.next_back()).unwrap_or_default()).into()
            }
        }
    }

    /// Visits the anchor of every value that the fact could match.
    pub fn probe(self, fact: &[u8], visit: &mut dyn FnMut(&[u8])) {
        match self {
            Self::Exact => visit(fact),
            Self::Subtree if fact == UNKNOWN.as_bytes() || fact == b"none" => visit(fact),
            Self::Subtree => {
                visit(if fact.starts_with(b"/") { b"/" } else { b"." });
                prefixes(fact, b'/', visit);
            }
            Self::LeadingWords => {
                readings(fact).for_each(|words| prefixes(words.as_bytes(), b' ', visit));
            }
            Self::AnyOptions => readings(fact)
                .flat_map(command_match::probes)
                .for_each(|probe| visit(probe.as_bytes())),
            Self::Under | Self::UnderAnyCase => {
                for path in readings(fact) {
                    prefixes(path_match::filed(path).as_bytes(), b'/', visit);
                }
            }
            Self::Wildcard | Self::WildcardAnyCase => {
                for text in readings(fact).map(path_match::folded) {
                    let text = text.as_bytes();
                    visit(b"");
                    for length in 1..=text.len().min(MAX_ANCHOR) {
                        let ends = [text.get(..length), text.get(text.len() - length..)];
                        ends.into_iter().flatten().for_each(&mut *visit);
                    }
                }
            }
        }
    }
}

fn readings(fact: &[u8]) -> impl Iterator<Item = &str> {
    let text = str::from_utf8(fact).unwrap_or_default();
    text.split(READING_BREAK).filter(|text| !text.is_empty())
}

/// Visits `text`, and each part of it that ends before a separator.
fn prefixes(text: &[u8], separator: u8, visit: &mut dyn FnMut(&[u8])) {
    visit(text);
    memchr::memchr_iter(separator, text)
        .take_while(|&end| end <= MAX_ANCHOR)
        .filter_map(|end| text.get(..end).filter(|_| end > 0))
        .for_each(visit);
}
