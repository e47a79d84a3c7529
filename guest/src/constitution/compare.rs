//! How a condition's values are held against a fact.

use crate::operation::UNKNOWN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Comparison {
    Exact,
    /// The fact is the path, or lies below it. A deny rule compares the gate's `path` in this way.
    Subtree,
}

impl Comparison {
    pub const ALL: [Self; 2] = [Self::Exact, Self::Subtree];

    /// The form of a value that [`Self::probe`] leads to.
    pub fn anchor(self, value: &str) -> &str {
        match (self, value.trim_end_matches('/')) {
            (Self::Exact, _) | (Self::Subtree, "") => value,
            (Self::Subtree, folder) => folder,
        }
    }

    /// Visits the anchor of every value that the fact could match.
    pub fn probe(self, fact: &[u8], visit: &mut dyn FnMut(&[u8])) {
        visit(fact);
        if self == Self::Subtree && fact != UNKNOWN.as_bytes() && fact != b"none" {
            visit(if fact.starts_with(b"/") { b"/" } else { b"." });
            memchr::memchr_iter(b'/', fact)
                .filter_map(|end| fact.get(..end).filter(|_| end > 0))
                .for_each(visit);
        }
    }
}
