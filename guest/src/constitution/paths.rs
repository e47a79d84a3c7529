//! Which paths are protected surfaces.
//!
//! Every doubt is settled towards protection: a pattern covers all that lies below a match, `*` crosses
//! `/`, `**/` also stands for no folder, case is ignored, and a backslash is tried both as a separator
//! and as part of a name.

use sayso::wire::glob::{Glob, split_set};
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
        return patterns.any(|pattern| Glob::SUBTREE.matches(pattern, &plain));
    }
    let separated = path.replace('\\', "/");
    let Some(separated) = normalise(&separated) else {
        return true;
    };
    patterns.any(|pattern| {
        Glob::SUBTREE.matches(pattern, &plain) || Glob::SUBTREE.matches(pattern, &separated)
    })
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
