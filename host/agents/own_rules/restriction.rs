//! What an agent's own deny or ask could cover, so that no allow is carried over into it.

use crate::wire::{ShortRule, Subject};

/// At least all that one entry restricts.
pub enum Restriction {
    Everything,
    /// The commands of a pattern in which `*` is a wildcard.
    Commands(String),
    Paths,
    Hosts,
    /// The tools whose names start so.
    Tools(String),
}

impl Restriction {
    /// False only if `allow` lets none of it through.
    pub fn overlaps(&self, allow: &ShortRule) -> bool {
        match (self, allow.subject) {
            (Self::Everything, _)
            | (Self::Paths, Subject::Read | Subject::Write)
            | (Self::Hosts, Subject::Host) => true,
            (Self::Commands(pattern), Subject::Command) => commands_overlap(pattern, allow),
            (Self::Tools(start), Subject::Tool) => {
                let allowed = before_wildcard(&allow.value);
                allowed.starts_with(start) || start.starts_with(allowed)
            }
            _ => false,
        }
    }
}

pub(super) fn before_wildcard(pattern: &str) -> &str {
    pattern.split('*').next().unwrap_or_default()
}

/// An allow also matches behind a runner, a setting or options, so only plain leading words tell two apart.
fn commands_overlap(pattern: &str, allow: &ShortRule) -> bool {
    let words = shlex::split(&allow.value).unwrap_or_default();
    let allowed = words.join(" ") + " ";
    let written: Vec<_> = pattern.split_whitespace().collect();
    let overlaps_from = |start: usize| {
        let rest = written.iter().skip(start);
        let rest = rest.take_while(|word| !word.starts_with(['-', '+']));
        let rest: String = rest.flat_map(|word| [*word, " "]).collect();
        let plain = rest.split(|c| "*'\"\\|&;<>()`$".contains(c)).next();
        let plain = plain.unwrap_or_default();
        allowed.starts_with(plain) || (!allow.exact && plain.starts_with(&allowed))
    };
    let is_program = |word: &str| {
        (words.first()).is_some_and(|program| program.starts_with(before_wildcard(word)))
            && !word.starts_with('*')
    };
    let mut starts = written.iter().enumerate();
    overlaps_from(0) || starts.any(|(at, word)| is_program(word) && overlaps_from(at))
}
