//! The one matcher for patterns with wildcards. `*` stands for any text, slashes included.

/// How a pattern is read.
#[derive(Clone, Copy, Debug)]
pub struct Glob {
    /// `?` stands for one character, and `[…]` for one of a set.
    pub sets: bool,
    pub ignore_case: bool,
    /// The text is a path: `**/` also stands for no folder, and a match covers all that lies below it.
    pub subtree: bool,
}

const ANY_FOLDERS: &str = "**/";

impl Glob {
    /// Only `*` is special, and case is ignored.
    pub const NAME: Self = Self {
        sets: false,
        ignore_case: true,
        subtree: false,
    };
    /// A shell's wildcards, in either case, for a path and all below it.
    pub const SUBTREE: Self = Self {
        sets: true,
        ignore_case: true,
        subtree: true,
    };

    /// What lies between two stars has a fixed length, so its earliest match is its best, and only the
    /// last star is ever tried again.
    pub fn matches(self, mut pattern: &str, mut text: &str) -> bool {
        // Long lists of patterns are tried on every path, and most fail on a first or last letter.
        let differs = |wanted: Option<&u8>, found: Option<&u8>| {
            wanted.zip(found).is_some_and(|(wanted, found)| {
                let is_plain = wanted.is_ascii_alphanumeric() || *wanted == b'.';
                is_plain && found.is_ascii() && !wanted.eq_ignore_ascii_case(found)
            })
        };
        let (wanted, found) = (pattern.as_bytes(), text.as_bytes());
        if differs(wanted.first(), found.first())
            || (!self.subtree && differs(wanted.last(), found.last()))
        {
            return false;
        }
        // The pattern after the last star, the text from there, and whether it skips whole names.
        let mut retry = None;
        let mut at_name = self.subtree;
        loop {
            let text_ends = text.is_empty() || (self.subtree && text.starts_with('/'));
            if at_name && let Some(rest) = pattern.strip_prefix(ANY_FOLDERS) {
                (pattern, retry) = (rest, Some((rest, text, true)));
            } else if let Some(rest) = pattern.strip_prefix('*') {
                (pattern, retry, at_name) = (rest, Some((rest, text, false)), false);
            } else if pattern.is_empty() && text_ends {
                return true;
            } else if let Some(next) = self.step(pattern, text) {
                at_name = self.subtree && pattern.starts_with('/');
                (pattern, text) = next;
            } else {
                let Some((after, from, whole_names)) = retry else {
                    return false;
                };
                let skipped = if whole_names {
                    from.split_once('/').map(|(_, rest)| rest)
                } else {
                    first(from).map(|(_, rest)| rest)
                };
                let Some(from) = skipped else { return false };
                (pattern, text, at_name) = (after, from, whole_names);
                retry = Some((after, from, whole_names));
            }
        }
    }

    /// What is left of both once one character has matched.
    fn step<'p, 't>(self, pattern: &'p str, text: &'t str) -> Option<(&'p str, &'t str)> {
        let ((wanted, pattern), (found, text)) = (first(pattern)?, first(text)?);
        match wanted {
            '?' if self.sets => Some((pattern, text)),
            '[' if self.sets
                && let Some((set, pattern)) = split_set(pattern) =>
            {
                let in_other_case = || in_set(set, upper(found)) || in_set(set, fold(found));
                (in_set(set, found) || (self.ignore_case && in_other_case()))
                    .then_some((pattern, text))
            }
            _ => (wanted == found || (self.ignore_case && fold(wanted) == fold(found)))
                .then_some((pattern, text)),
        }
    }
}

fn first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

fn upper(c: char) -> char {
    c.to_uppercase().next().unwrap_or(c)
}

/// By way of upper case, so that `ſ` is `s`, as it is to a file system that ignores case.
fn fold(c: char) -> char {
    if c.is_ascii() {
        c.to_ascii_lowercase()
    } else {
        upper(c).to_lowercase().next().unwrap_or(c)
    }
}

/// Splits what follows a `[` at the `]` that closes it. A `]` that comes first is a member.
pub fn split_set(text: &str) -> Option<(&str, &str)> {
    let (_, after_first) = first(text.strip_prefix('!').unwrap_or(text))?;
    let (_, rest) = after_first.split_once(']')?;
    Some((text.get(..text.len() - rest.len() - 1)?, rest))
}

fn in_set(set: &str, c: char) -> bool {
    let (negated, mut members) = set
        .strip_prefix('!')
        .map_or((false, set), |members| (true, members));
    while let Some((low, rest)) = first(members) {
        let (high, rest) = rest
            .strip_prefix('-')
            .and_then(first)
            .unwrap_or((low, rest));
        if (low..=high).contains(&c) {
            return !negated;
        }
        members = rest;
    }
    negated
}
