//! Paths as text. Nothing here looks at a file system, so links are the caller's concern.

use sayso::wire::glob::Glob;
use std::borrow::Cow;

/// No system opens a longer path.
pub const MAX_BYTES: usize = 4096;

pub fn join(folder: &str, name: &str) -> String {
    if name == "." {
        return folder.into();
    }
    let mut path = String::with_capacity(folder.len() + name.len() + 1);
    path.extend([folder.trim_end_matches('/'), "/", name]);
    path
}

/// The last component.
pub fn name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `path` without `.`, `..` and repeated or trailing slashes.
pub fn normal(path: &str) -> Cow<'_, str> {
    if path
        .as_bytes()
        .split(|byte| *byte == b'/')
        .skip(1)
        .all(|part| !matches!(part, b"" | b"." | b".."))
    {
        return path.into();
    }
    let absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            // A relative path starts at an unknown folder, which `..` must not cancel.
            ".." if absolute || parts.len() > 1 => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    [if absolute { "/" } else { "" }, &parts.join("/")]
        .concat()
        .into()
}

/// The rest of `path` below `folder`, which is empty for the folder itself.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// As [`below`], on a file system that ignores case.
pub fn below_any_case<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    below(rest, "").filter(|_| start.eq_ignore_ascii_case(folder))
}

pub fn is_pattern(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

/// Whether `pattern` could match `name` in either case. Brackets match any character, whatever they
/// list, so the answer errs towards yes.
pub fn could_match(pattern: &str, name: &str) -> bool {
    let mut pattern = Cow::from(pattern);
    if let Some((start, rest)) = pattern.split_once('[')
        && let Some((set, end)) = rest.rsplit_once(']').filter(|(set, _)| !set.is_empty())
    {
        // Brackets in the name may have been quoted in the pattern.
        let is_one_character = !set.contains(['[', ']', '*', '?']) && !name.contains(['[', ']']);
        pattern = [start, if is_one_character { "?" } else { "*" }, end]
            .concat()
            .into();
    }
    // In some locales a `?` stands for a byte, and in others for a character.
    if !name.is_ascii() {
        pattern = pattern.replace('?', "*").into();
    }
    Glob {
        sets: true,
        ..Glob::NAME
    }
    .matches(&pattern, name)
}

/// As [`could_match`] for a shell's glob, which matches a hidden name only by a leading dot.
pub fn could_expand_to(pattern: &str, name: &str) -> bool {
    (!name.starts_with('.') || pattern.starts_with('.')) && could_match(pattern, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_form_has_no_dots() {
        for (path, expected) in [
            ("/a/./b//c/../", "/a/b"),
            ("/../a", "/a"),
            ("/", "/"),
            ("$X/../a", "$X/../a"),
            ("$X/a/..", "$X"),
        ] {
            assert_eq!(normal(path), expected);
        }
    }

    #[test]
    fn below_compares_whole_components() {
        assert_eq!(below("/a/b", "/a"), Some("b"));
        assert_eq!(below("/a", "/"), Some("a"));
        assert_eq!(below("/ab", "/a"), None);
        assert_eq!(below("/A/b", "/a"), None);
        assert_eq!(below_any_case("/A/b", "/a"), Some("b"));
        assert_eq!(below_any_case("/Ab", "/a"), None);
    }

    #[test]
    fn patterns_err_towards_a_match() {
        for (pattern, name) in [
            (".en*", ".ENV"),
            (".e?v", ".env"),
            (".[!x]nv", ".env"),
            ("?.key", "é.key"),
        ] {
            assert!(could_expand_to(pattern, name), "{pattern}");
        }
        for (pattern, name) in [
            ("*", ".env"),
            ("*.rs", "a.key"),
            ("a?", "a"),
            ("[file]", "a.key"),
            ("a", "ab"),
        ] {
            assert!(!could_expand_to(pattern, name), "{pattern}");
        }
    }
}
