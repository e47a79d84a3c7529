//! The files that an agent may mean by a path or a pattern.
//!
//! Agents tidy a path before they open it, each in its own way and differently from one version to the
//! next. Every reading is put to the gate, and the strictest decides.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

/// How many folders are searched for a namesake. Gemini CLI gives up after 50.
const MAX_FOLDERS: usize = 2000;

const TIDYINGS: [fn(&str) -> String; 4] = [
    |path| path.trim().replace('\0', ""),
    |path| path.strip_prefix('@').unwrap_or(path).into(),
    |path| {
        path.strip_prefix("file://localhost")
            .or(path.strip_prefix("file://"))
            .unwrap_or(path)
            .into()
    },
    percent_decoded,
];

/// `path` as it is written, then what any choice of [`TIDYINGS`] and [`folded`] makes of it.
pub(super) fn readings(path: &str) -> Vec<String> {
    let mut readings = vec![path.to_owned()];
    for tidy in TIDYINGS.into_iter().chain([folded as fn(&str) -> String]) {
        for reading in readings.clone() {
            let tidied = tidy(&reading);
            if !tidied.is_empty() && !readings.contains(&tidied) {
                readings.push(tidied);
            }
        }
    }
    readings
}

fn percent_decoded(path: &str) -> String {
    let mut pieces = path.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece
            .split_at_checked(2)
            .and_then(|(digits, rest)| Some((hex::decode(digits).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            None => return path.into(),
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| path.into())
}

/// `path` with each `..` cancelling the name before it, as Node.js has it. The kernel would follow a link
/// of that name first.
pub(super) fn folded(path: &str) -> String {
    if !path.split('/').any(|part| part == "..") {
        return path.into();
    }
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match (part, parts.as_slice()) {
            ("..", [] | ["~"] | [.., ".."]) => parts.push(part),
            ("..", _) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!(
        "{}{}",
        if path.starts_with('/') { "/" } else { "" },
        parts.join("/")
    )
}

/// `path` as seen from `folder`.
pub(super) fn below(folder: &str, path: &str) -> String {
    match path {
        "" | "." => folder.into(),
        _ if folder == "." || path == "~" || path.starts_with('/') || path.starts_with("~/") => {
            path.into()
        }
        _ => format!("{}/{path}", folder.trim_end_matches('/')),
    }
}

/// The path that holds every match of a glob pattern.
pub(super) fn glob_root(pattern: &str) -> &str {
    let Some((literal, rest)) = pattern
        .find(['*', '?', '[', '{', '(', '!', '\\'])
        .and_then(|at| pattern.split_at_checked(at))
    else {
        return pattern;
    };
    let can_leave = rest
        .split(['/', '{', ',', '}', '(', '|', ')'])
        .any(|part| part == "..")
        || ["{/", ",/", "{~", ",~", "{,", ",}", "\\.", "\\/"]
            .iter()
            .any(|start| rest.contains(start));
    match literal.rsplit_once('/') {
        _ if can_leave => "/",
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => ".",
    }
}

/// The files below `folder` whose paths end in `path`, if there is none at `path` itself.
pub(super) fn namesakes(folder: &str, path: &str) -> Vec<String> {
    if path.starts_with('/') || Path::new(folder).join(path).exists() {
        return Vec::new();
    }
    let (mut found, mut folders) = (Vec::new(), VecDeque::from([Path::new(folder).to_owned()]));
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front() else {
            break;
        };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push_back(entry.path());
            } else if Path::new(path).file_name() == Some(&entry.file_name()) {
                found.extend(
                    entry
                        .path()
                        .to_str()
                        .filter(|whole| whole.ends_with(path))
                        .map(String::from),
                );
            }
        }
    }
    found.sort();
    found
}

/// The filters that a search tool's `glob` stands for. Claude Code splits it at blanks and commas, and the
/// others do not, so it narrows the search only as far as both readings do.
pub(super) fn search_filters(glob: &str) -> Vec<String> {
    let separates = |c: char| c.is_whitespace() || (c == ',' && !glob.contains('{'));
    let parts: Vec<_> = glob
        .split(separates)
        .filter(|part| !part.is_empty())
        .collect();
    match parts.iter().filter(|part| part.starts_with('!')).count() {
        _ if parts == [glob] => vec![glob.into()],
        negated if negated == parts.len() => Vec::new(),
        0 => parts.into_iter().chain([glob]).map(String::from).collect(),
        _ => vec!["*".into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_path_has_one_reading() {
        for path in [
            "src/main.rs",
            "/etc/hosts",
            "~/notes",
            "../sibling/a",
            "100%",
            "a b/c@d",
            ".",
        ] {
            assert_eq!(readings(path), [path]);
        }
    }

    #[test]
    fn every_tidied_spelling_is_read() {
        for (written, meant) in [
            (" .env\n", ".env"),
            ("@.env", ".env"),
            (".e\0nv", ".env"),
            ("file:///etc/hosts", "/etc/hosts"),
            ("file://localhost/etc/hosts", "/etc/hosts"),
            ("%2egit/config", ".git/config"),
            ("link/../.env", ".env"),
            ("@a/%2e%2e/%2e%2e/b", "../b"),
            ("~/../other", "~/../other"),
        ] {
            assert!(
                readings(written).contains(&meant.into()),
                "{written:?}: {:?}",
                readings(written)
            );
        }
    }

    #[test]
    fn a_pattern_stays_below_its_root() {
        for (pattern, root) in [
            ("**/*.{ts,tsx}", "."),
            ("src/**/mod.rs", "src"),
            ("src/ma*.rs", "src"),
            ("README.md", "README.md"),
            ("/etc/*.conf", "/etc"),
            ("/*", "/"),
            ("../*", ".."),
            ("*/../../*", "/"),
            ("{src,/etc}/*", "/"),
            ("{..,src}/*", "/"),
        ] {
            assert_eq!(glob_root(pattern), root, "{pattern}");
        }
    }
}
