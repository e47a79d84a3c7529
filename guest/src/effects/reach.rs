//! What a glob or a recursive search can reach, judged from a walk of the folder that it starts in.

use super::access::{AccessKind, PathAccess, SearchScope};

use super::secrets::{self, Secret};
use crate::observer::Observer;
use crate::path;
use sayso::wire::Walk;

/// As deep as a walk can be asked to go.
const ANY_DEPTH: u32 = 64;
/// Files that can make `rg` search hidden names.
const IGNORE_FILES: [&str; 2] = [".ignore", ".rgignore"];

/// Folders that hold fetched or built files, which searches that honour ignore files leave out.
const IGNORED: &[&str] = &[
    ".git",
    "node_modules",
    "target",
    ".venv",
    "venv",
    "__pycache__",
    ".next",
    ".tox",
];

/// What lies within reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// Only ordinary files and folders.
    Nothing,
    /// A link, a name like an option or a possible secret, or else the walk was not answered.
    Doubt,
    /// A secret that the glob itself matches.
    Secret,
}

/// Splits a glob into the folder before its first wildcard and the pattern from there on.
pub fn split(glob: &str) -> (&str, &str) {
    let wildcard = glob.find(['*', '?', '[']).unwrap_or(glob.len());
    let slash = glob
        .get(..wildcard)
        .and_then(|start| start.rfind('/'))
        .unwrap_or(0);
    let (folder, pattern) = glob.split_at(slash);
    (
        if folder.is_empty() { "/" } else { folder },
        pattern.trim_start_matches('/'),
    )
}

/// What `access` reaches below `folder` through `pattern`, which is empty if it is no glob.
pub fn survey(
    access: &PathAccess,
    folder: &str,
    pattern: &str,
    home: &str,
    observer: &Observer,
) -> Exposure {
    let parts: Vec<&str> = pattern.split('/').filter(|part| !part.is_empty()).collect();
    let search = match access.usage {
        AccessKind::Search(reach) => Some(reach),
        _ => None,
    };
    if parts.is_empty() && search.is_none() {
        return Exposure::Nothing;
    }
    // In zsh `**` is any number of folders.
    let any_depth = pattern.contains("**");
    let is_shallow = search == Some(SearchScope::Shallow);
    let depth = if any_depth || search.is_some() && !is_shallow {
        ANY_DEPTH
    } else {
        (parts.len() + usize::from(is_shallow))
            .try_into()
            .unwrap_or(ANY_DEPTH)
    };
    let skip = match search {
        Some(SearchScope::Visible | SearchScope::Hidden) if parts.is_empty() => IGNORED,
        Some(SearchScope::All) if parts.is_empty() => &[".git"],
        Some(_) | None => &[],
    };
    let others = IGNORE_FILES.into_iter().chain(["-*"]).map(String::from);
    let walk = Walk {
        path: folder.into(),
        names: secrets::to_report().chain(others).collect(),
        skip: skip.iter().map(|name| (*name).into()).collect(),
        depth,
    };
    let (entries, target) = (observer.ask(&walk), observer.resolve(folder));
    let (Some(entries), Some(target)) = (entries, target) else {
        return Exposure::Doubt;
    };
    // The walk knows a folder by where it leads, so it misses what only the link's name makes secret.
    let linked = Some(path::normal(folder)).filter(|written| **written != target.real);
    let is_renamed = linked.as_deref().is_some_and(secrets::marks);
    // Before bash 5.2, `.*` matches the parent folder.
    let climbs = parts
        .iter()
        .any(|part| *part == "." || path::could_expand_to(part, "..") && part.starts_with('.'));
    let unhides = entries
        .iter()
        .any(|entry| IGNORE_FILES.contains(&path::name(entry)));

    let of_entry = |entry: &String| {
        let names: Vec<&str> = entry.split('/').collect();
        let name = path::name(entry);
        let real = path::join(&target.real, entry);
        let as_written = linked
            .as_deref()
            .and_then(|written| secrets::of(&path::join(written, entry), home));
        let secret = secrets::of(&real, home).max(as_written);
        let on_the_way = parts
            .iter()
            .zip(&names)
            .all(|(part, name)| path::could_expand_to(part, name));
        let matched = if any_depth {
            parts
                .last()
                .is_some_and(|last| path::could_expand_to(last, name))
        } else {
            on_the_way && names.len() == parts.len()
        };
        if matched
            && secret.is_some_and(|secret| !matches!(secret, Secret::Perhaps | Secret::Folder))
        {
            return Exposure::Secret;
        }
        // Where `**` is only `*`, any entry that it could pass through may be a link.
        let passed = if any_depth {
            !name.starts_with('.') || on_the_way
        } else {
            on_the_way && names.len() <= parts.len()
        };
        if matched
            || passed
            || any_depth && (search.is_some() || parts.iter().any(|part| part.starts_with('.')))
        {
            return Exposure::Doubt;
        }
        let Some(reach) = search.filter(|_| on_the_way) else {
            return Exposure::Nothing;
        };
        let selected = access.only.iter().any(|only| path::could_match(only, name));
        let hidden = names
            .iter()
            .skip(parts.len())
            .any(|name| name.starts_with('.'));
        let holds_any_name =
            || secret == Some(Secret::Folder) || secrets::in_vault(&real.to_ascii_lowercase());
        let read = secret.is_some()
            && (selected || access.only.is_empty() || holds_any_name())
            && (reach != SearchScope::Visible || !hidden || selected || unhides);
        if read || reach == SearchScope::Linked {
            Exposure::Doubt
        } else {
            Exposure::Nothing
        }
    };
    entries
        .iter()
        .map(of_entry)
        .chain((climbs || is_renamed).then_some(Exposure::Doubt))
        .max()
        .unwrap_or(Exposure::Nothing)
}
