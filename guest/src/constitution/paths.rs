//! Which paths are protected surfaces.
//!
//! Every doubt is settled towards protection: a pattern covers all that lies below a match, `*` crosses
//! `/`, `**/` also stands for no folder, case is ignored, and a backslash is tried both as a separator
//! and as part of a name.

use std::borrow::Cow;

/// The folder of the project's constitution, which no file can leave unprotected.
pub const ALWAYS_PROTECTED: &str = ".sayso";
const ANY_FOLDERS: &str = "**/";

/// A pattern in the form that the matcher takes, or what is wrong with it and what to do.
pub fn pattern(written: &str) -> Result<String, (&'static str, &'static str)> {
    let mut parts: Vec<_> = written
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    if written.starts_with(['/', '\\'])
        || written.starts_with("~/")
        || parts.contains(&"..")
        || parts.is_empty()
    {
        return Err((
            "is not a path inside the repository",
            "write it from the root, such as `deploy/**`",
        ));
    }
    if written.starts_with('!') {
        return Err(("is negated", "a pattern can only add protection"));
    }
    if written
        .split_once('{')
        .is_some_and(|(_, rest)| rest.contains(','))
    {
        return Err(("has alternatives in braces", "write one pattern for each"));
    }
    // A folder covers what is below it anyway, and `folder/**` must cover the folder.
    while parts.len() > 1
        && parts
            .last()
            .is_some_and(|last| last.bytes().all(|byte| byte == b'*'))
    {
        parts.pop();
    }
    let pattern = parts.join("/");
    let mut rest = pattern.as_str();
    while let Some((_, set)) = rest.split_once('[') {
        (_, rest) = split_set(set).ok_or((
            "has a `[` that is not closed",
            "write `[[]` for the character itself",
        ))?;
    }
    Ok(pattern)
}

/// The whole names that a pattern starts with, if any.
pub fn literal_root(pattern: &str) -> Option<&str> {
    let pattern = pattern.trim_start_matches(ANY_FOLDERS);
    match pattern.split_once(['*', '?', '[']) {
        Some((literal, _)) => literal.rsplit_once('/').map(|(root, _)| root),
        None => Some(pattern),
    }
}

pub fn is_protected<'a>(path: &str, mut patterns: impl Iterator<Item = &'a str>) -> bool {
    let Some(plain) = normalise(path) else {
        return true;
    };
    if !path.contains('\\') {
        return patterns.any(|pattern| covers(pattern, &plain));
    }
    let separated = path.replace('\\', "/");
    let Some(separated) = normalise(&separated) else {
        return true;
    };
    patterns.any(|pattern| covers(pattern, &plain) || covers(pattern, &separated))
}

/// The path without `.`, `..` or spare separators; none if it leaves the repository.
fn normalise(path: &str) -> Option<Cow<'_, str>> {
    if path.starts_with('/') {
        return None;
    }
    if !path.split('/').any(|name| matches!(name, "" | "." | "..")) {
        return Some(path.into());
    }
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            name => names.push(name),
        }
    }
    Some(names.join("/").into())
}

/// Whether `pattern` matches `path` or a folder above it.
///
/// What lies between two wildcards has a fixed length, so its earliest match is its best, and only the
/// last wildcard is ever tried again.
fn covers(mut pattern: &str, mut path: &str) -> bool {
    // The pattern after the last wildcard, the path from there, and whether it skips whole names.
    let mut retry = None;
    let mut at_name = true;
    loop {
        if let Some(rest) = pattern.strip_prefix(ANY_FOLDERS).filter(|_| at_name) {
            (pattern, retry) = (rest, Some((rest, path, true)));
        } else if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, retry, at_name) = (rest, Some((rest, path, false)), false);
        } else if pattern.is_empty() && (path.is_empty() || path.starts_with('/')) {
            return true;
        } else if let Some(next) = step(pattern, path) {
            at_name = pattern.starts_with('/');
            (pattern, path) = next;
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
            (pattern, path, at_name, retry) =
                (after, from, whole_names, Some((after, from, whole_names)));
        }
    }
}

fn first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

/// What is left of both once one character has matched.
fn step<'p, 't>(pattern: &'p str, path: &'t str) -> Option<(&'p str, &'t str)> {
    let ((wanted, pattern), (found, path)) = (first(pattern)?, first(path)?);
    match wanted {
        '?' => Some((pattern, path)),
        '[' => {
            let (set, pattern) = split_set(pattern)?;
            [found, upper(found), fold(found)]
                .into_iter()
                .any(|c| in_set(set, c))
                .then_some((pattern, path))
        }
        _ => (wanted == found || fold(wanted) == fold(found)).then_some((pattern, path)),
    }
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
fn split_set(text: &str) -> Option<(&str, &str)> {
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
