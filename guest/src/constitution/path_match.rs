//! Holds a rule's path against the spellings of a path that a call uses.
//!
//! A path starts at the project's root, at a folder above it (`..`), at home (`~`) or at `/`. A rule
//! matches only a spelling with the same start, so that no wildcard leads out of the folder that it names.

use crate::path;
use sayso::wire::glob::Glob;

/// A rule's path without spare dots and slashes, or what is wrong with it and what to do.
pub fn pattern(written: &str) -> Result<String, (&'static str, &'static str)> {
    let mut names: Vec<_> = (written.split('/'))
        .filter(|name| !matches!(*name, "" | "."))
        .collect();
    let climbs = names.iter().take_while(|name| **name == "..").count();
    let is_absolute = written.starts_with('/');
    if names
        .iter()
        .skip(if is_absolute { 0 } else { climbs })
        .any(|name| *name == "..")
    {
        return Err((
            "has `..` after its start",
            "write the path that it leads to",
        ));
    }
    if written.starts_with('!') {
        return Err((
            "is negated",
            "write a `deny` or `ask` rule for the exception",
        ));
    }
    let is_others_home = written.starts_with('~') && path::below(written, "~").is_none();
    if is_others_home || written.starts_with('$') {
        return Err((
            "is not expanded",
            "start it with `~/` for your home, or write it in full",
        ));
    }
    if (written.split_once('{')).is_some_and(|(_, rest)| rest.contains(',')) {
        return Err(("has alternatives in braces", "write one path for each"));
    }
    // A folder covers what is below it anyway.
    while names
        .last()
        .is_some_and(|last| last.bytes().all(|byte| byte == b'*'))
    {
        names.pop();
    }
    let names = names.join("/");
    Ok(match written {
        _ if is_absolute => format!("/{names}"),
        _ if names.is_empty() => ".".into(),
        _ if names.starts_with('~') && !written.starts_with('~') => format!("./{names}"),
        _ => names,
    })
}

/// Where a path starts, and the rest of it.
fn split(text: &str) -> (&str, &str) {
    let mut rest = text;
    while let Some(after) = path::below(rest, "..") {
        rest = after;
    }
    if let Some(climb) = text.strip_suffix(rest).filter(|climb| !climb.is_empty()) {
        return (climb.trim_end_matches('/'), rest);
    }
    let started = |start| Some((start, path::below(text, start)?));
    (["/", "~", "."].into_iter().find_map(started)).unwrap_or((".", text))
}

/// The names before a pattern's first wildcard, and the pattern from there.
fn split_at_wildcard(rest: &str) -> (&str, Option<&str>) {
    match rest
        .split_once('*')
        .map(|(before, _)| before.rsplit_once('/'))
    {
        None => (rest, None),
        Some(None) => ("", Some(rest)),
        Some(Some((literal, _))) => (literal, path::below(rest, literal)),
    }
}

/// Only `*` is special, since brackets are common in the names of web projects' folders.
pub fn covers(pattern: &str, rest: &str, ignore_case: bool) -> bool {
    let glob = Glob {
        sets: false,
        ignore_case,
        subtree: true,
    };
    pattern.is_empty() || glob.matches(pattern, rest)
}

pub fn is_under(rule: &str, spelling: &str, ignore_case: bool) -> bool {
    let ((start, pattern), (its_start, rest)) = (split(rule), split(spelling));
    start == its_start && covers(pattern, rest, ignore_case)
}

/// One form for all that differs only in case.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let upper = text.chars().filter_map(|c| c.to_uppercase().next());
    upper.filter_map(|c| c.to_lowercase().next()).collect()
}

fn with_start(start: &str, rest: &str) -> String {
    let start = start.replace('/', "|");
    folded(path::join(&start, rest).trim_end_matches('/'))
}

/// A spelling in the form whose leading names are anchors.
pub fn filed(spelling: &str) -> String {
    let (start, rest) = split(spelling);
    with_start(start, rest)
}

/// What a rule's path is filed under.
pub fn anchor(rule: &str) -> String {
    let (start, rest) = split(rule);
    with_start(start, split_at_wildcard(rest).0)
}

/// Adds every way in which a rule could name an absolute path.
pub fn spell(absolute: &str, roots: &[&str], home: &str, spellings: &mut Vec<String>) {
    spellings.push(absolute.into());
    spellings.extend(path::below(absolute, home).map(|rest| path::join("~", rest)));
    for root in roots {
        let mut start = String::from(".");
        let mut folder = Some(*root);
        while let Some(here) = folder {
            spellings.extend(path::below(absolute, here).map(|rest| path::join(&start, rest)));
            start = if start == "." {
                "..".into()
            } else {
                start + "/.."
            };
            folder = here.rsplit_once('/').map(|(parent, _)| parent);
        }
    }
}

/// The absolute path that a rule names before its first wildcard, and the pattern below that.
pub fn locate<'a>(rule: &'a str, root: &str, home: &str) -> (String, Option<&'a str>) {
    let (start, rest) = split(rule);
    let (literal, pattern) = split_at_wildcard(rest);
    let folder = match start {
        "/" => start.into(),
        "~" => home.into(),
        _ => path::join(root, start),
    };
    (path::normal(&path::join(&folder, literal)).into(), pattern)
}
