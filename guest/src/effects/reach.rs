//! What a glob or a recursive search can reach, judged from the notable entries below its folder.

use super::access::{AccessKind, PathAccess, SearchScope};
use super::analyzer::Analyzer;
use super::secrets::{self, Secret};
use crate::path;
use sayso::wire::glob::Glob;
use sayso::wire::{IgnoreState, IsHarmless, Kind, SearchWalk, TrackedFiles, Walk};

/// As deep as a walk can be asked to go.
pub const ANY_DEPTH: u32 = 64;
/// Files that can make `rg` search what it would leave out.
const IGNORE_FILES: [&str; 2] = [".ignore", ".rgignore"];
/// The characters that `xargs` does not take as part of a name.
const SPLITTERS: [char; 6] = [' ', '\t', '\n', '\'', '"', '\\'];
/// What stands in for the ignore files on a host that does not read them: folders of fetched or built files.
const USUALLY_IGNORED: &[&str] = &[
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

/// The notable entries that a glob or a search meets.
pub struct Reach {
    pub exposure: Exposure,
    /// Those that it matches, passes through or reads, as resolved paths. `None` if they are not known.
    pub paths: Option<Vec<String>>,
    /// The first of them that puts it in doubt.
    pub suspect: Option<String>,
    /// The repositories below its folder.
    pub repositories: Vec<String>,
}

impl Reach {
    pub fn unknown() -> Self {
        Self {
            exposure: Exposure::Doubt,
            paths: None,
            suspect: None,
            repositories: Vec::new(),
        }
    }
}

/// How a glob or a search meets one entry.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Contact {
    Missed,
    /// The search reads it, or enters it if it is a folder.
    Searched,
    /// The glob may pass through it.
    Passed,
    Matched,
}

/// A glob, a search, or a search of what a glob matches.
struct Sweep<'a> {
    access: &'a PathAccess,
    /// The glob's names after its folder.
    parts: Vec<&'a str>,
    /// In zsh `**` is any number of folders.
    any_depth: bool,
    scope: Option<SearchScope>,
}

impl Sweep<'_> {
    fn splits_names(&self) -> bool {
        self.scope == Some(SearchScope::Found { split: true })
    }

    /// Whether it leaves out the folders that git ignores. A filter overrides the ignore files for whatever
    /// it matches, which is no folder only if it names an ending.
    fn skips_ignored(&self) -> bool {
        let names_an_ending = |only: &String| {
            let ending = only.rsplit_once('.').map(|(_, ending)| ending);
            only.starts_with('*') && ending.is_some_and(|ending| !path::is_pattern(ending))
        };
        matches!(self.scope, Some(SearchScope::Visible | SearchScope::Hidden))
            && self.parts.is_empty()
            && self.access.only.iter().all(names_an_ending)
    }

    /// `holds_any_name` is for a folder whose every file matters, whatever a filter selects.
    fn contact(&self, entry: &str, state: IgnoreState, holds_any_name: bool) -> Contact {
        let (parts, name) = (&self.parts, path::name(entry));
        let names: Vec<&str> = entry.split('/').collect();
        let on_the_way = parts
            .iter()
            .zip(&names)
            .all(|(part, name)| path::could_expand_to(part, name));
        if self.any_depth {
            // Where `**` is only `*`, any entry that it could pass through may be a link.
            let enters_hidden =
                self.scope.is_some() || parts.iter().any(|part| part.starts_with('.'));
            return match parts.last() {
                Some(last) if path::could_expand_to(last, name) => Contact::Matched,
                _ if !name.starts_with('.') || on_the_way || enters_hidden => Contact::Passed,
                _ => Contact::Missed,
            };
        }
        let searched = names.get(parts.len()..).unwrap_or_default();
        match self.scope {
            _ if !on_the_way => Contact::Missed,
            _ if names.len() == parts.len() => Contact::Matched,
            _ if searched.is_empty() => Contact::Passed,
            Some(scope) if self.reads(scope, searched, state, holds_any_name) => Contact::Searched,
            Some(_) | None => Contact::Missed,
        }
    }

    /// Whether the search reads the entry at `names` below its start.
    fn reads(
        &self,
        scope: SearchScope,
        names: &[&str],
        state: IgnoreState,
        holds_any_name: bool,
    ) -> bool {
        let PathAccess { only, except, .. } = self.access;
        let Some((name, folders)) = names.split_last() else {
            return true;
        };
        let exactly = Glob {
            sets: true,
            ignore_case: false,
            subtree: false,
        };
        let is_left_out = except.iter().any(|except| match except.strip_suffix('/') {
            Some(folder) => {
                let mut folders = folders.iter().chain(holds_any_name.then_some(name));
                folders.any(|name| exactly.matches(folder, name))
            }
            None => !holds_any_name && exactly.matches(except, name),
        });
        let is_found = matches!(scope, SearchScope::Found { .. });
        let tested = || folders.iter().filter(|_| is_found).chain([name]);
        let is_selected = only
            .iter()
            .any(|only| tested().any(|name| path::could_match(only, name)));
        let honours_ignore_files = matches!(scope, SearchScope::Visible | SearchScope::Hidden);
        let is_passed_over = match state {
            IgnoreState::Ignored => honours_ignore_files,
            IgnoreState::Unmentioned => {
                scope == SearchScope::Visible && names.iter().any(|name| name.starts_with('.'))
            }
            IgnoreState::Included => false,
        };
        !is_left_out && (is_selected || ((only.is_empty() || holds_any_name) && !is_passed_over))
    }
}

impl Analyzer<'_> {
    /// What `access` reaches below `folder` through `pattern`, which is empty if it is no glob. Besides
    /// links and secrets, it looks for the entries with one of the `wanted` names.
    pub(super) fn reach(
        &self,
        access: &PathAccess,
        folder: &str,
        pattern: &str,
        wanted: &[String],
    ) -> Reach {
        let sweep = Sweep {
            access,
            parts: pattern.split('/').filter(|part| !part.is_empty()).collect(),
            any_depth: pattern.contains("**"),
            scope: match access.usage {
                AccessKind::Search(scope) => Some(scope),
                _ => None,
            },
        };

        if sweep.parts.is_empty() && sweep.scope.is_none() {
            return Reach {
                exposure: Exposure::Nothing,
                paths: Some(Vec::new()),
                suspect: None,
                repositories: Vec::new(),
            };
        }
        let (entries, target) = (self.entries(&sweep, folder, wanted), self.target(folder));
        let (Some(entries), Some(target)) = (entries, target) else {
            return Reach::unknown();
        };
        // The walk knows a folder by where it leads, so it misses what only the link's name makes secret.
        let linked = Some(path::normal(folder)).filter(|written| **written != target.real);
        let is_renamed = linked.as_deref().is_some_and(secrets::marks);
        // Before bash 5.2, `.*` matches the parent folder.
        let climbs = sweep.parts.iter().any(|part| {
            *part == "." || (path::could_expand_to(part, "..") && part.starts_with('.'))
        });
        let mut exposure = if climbs || is_renamed {
            Exposure::Doubt
        } else {
            Exposure::Nothing
        };
        let (home, mut paths, mut repositories) = (&self.places.home, Vec::new(), Vec::new());
        let mut suspect = None;
        for (entry, state) in entries {
            let real = path::join(&target.real, &entry);
            repositories.extend(
                entry
                    .strip_suffix("/.git")
                    .map(|root| path::join(&target.real, root)),
            );
            let as_written = linked
                .as_deref()
                .and_then(|written| secrets::of(&path::join(written, &entry), home));
            let secret = secrets::of(&real, home).max(as_written);
            let is_wanted = wanted
                .iter()
                .any(|name| Glob::NAME.matches(name, path::name(&entry)));
            let holds_any_name = secret == Some(Secret::Folder)
                || secrets::in_vault(&real.to_ascii_lowercase())
                || (is_wanted
                    && self
                        .target(&real)
                        .is_none_or(|target| target.kind == Kind::Folder));
            let contact = sweep.contact(&entry, state, holds_any_name);

            let is_harmless =
                || self.observer.ask(&IsHarmless { path: real.clone() }) == Some(true);
            let exposed = match (contact, secret) {
                (Contact::Matched, Some(Secret::KeyFile | Secret::Dotenv | Secret::Store)) => {
                    Exposure::Secret
                }
                (Contact::Matched | Contact::Passed, _) => Exposure::Doubt,
                (Contact::Searched, _)
                    if matches!(sweep.scope, Some(SearchScope::Found { .. })) =>
                {
                    Exposure::Doubt
                }
                _ if sweep.splits_names() && entry.contains(SPLITTERS) => Exposure::Doubt,
                (Contact::Searched, _) if sweep.scope == Some(SearchScope::Linked) => {
                    Exposure::Doubt
                }
                (Contact::Searched, Some(Secret::Perhaps)) if is_harmless() => Exposure::Nothing,
                (Contact::Searched, Some(_)) => Exposure::Doubt,
                (Contact::Missed, _) if sweep.scope == Some(SearchScope::Linked) => Exposure::Doubt,
                (Contact::Searched, None) | (Contact::Missed, _) => Exposure::Nothing,
            };
            if exposed > exposure {
                (exposure, suspect) = (exposed, Some(real.clone()));
            }
            paths.extend((contact != Contact::Missed).then_some(real));
        }
        Reach {
            exposure,
            paths: Some(paths),
            suspect,
            repositories,
        }
    }

    /// The notable entries below `folder`, from the most exact question that the host answers.
    fn entries(
        &self,
        sweep: &Sweep,
        folder: &str,
        wanted: &[String],
    ) -> Option<Vec<(String, IgnoreState)>> {
        let others = IGNORE_FILES
            .into_iter()
            .chain(["-*", ".git"])
            .map(String::from);
        let names: Vec<_> = secrets::to_report()
            .chain(others)
            .chain(
                SPLITTERS
                    .iter()
                    .filter(|_| sweep.splits_names())
                    .map(|mark| format!("*{mark}*")),
            )
            .chain(wanted.iter().cloned())
            .collect();
        let unmentioned = |entries: Vec<String>| {
            entries
                .into_iter()
                .map(|entry| (entry, IgnoreState::Unmentioned))
                .collect()
        };
        let skips_ignored = sweep.skips_ignored();
        let exact = match sweep.scope.filter(|_| sweep.parts.is_empty()) {
            Some(scope @ (SearchScope::Tracked | SearchScope::Uncommitted)) => {
                let only_changed = scope == SearchScope::Uncommitted;
                let question = TrackedFiles {
                    path: folder.into(),
                    names: names.clone(),
                    only_changed,
                };
                self.observer.ask_or_decline(&question)?.map(unmentioned)
            }
            Some(SearchScope::Visible | SearchScope::Hidden | SearchScope::All) => {
                let question = SearchWalk {
                    path: folder.into(),
                    names: names.clone(),
                    enters_ignored: !skips_ignored,
                };
                self.observer.ask_or_decline(&question)?
            }
            Some(SearchScope::Shallow | SearchScope::Linked | SearchScope::Found { .. }) | None => {
                None
            }
        };
        let plain = || {
            let levels = match sweep.scope {
                _ if sweep.any_depth => None,
                None => Some(sweep.parts.len()),
                Some(SearchScope::Shallow) => Some(sweep.parts.len() + 1),
                Some(_) => None,
            };
            let skip = match sweep.scope.filter(|_| sweep.parts.is_empty()) {
                Some(SearchScope::Tracked | SearchScope::Uncommitted) => USUALLY_IGNORED,
                Some(_) if skips_ignored => USUALLY_IGNORED,
                Some(SearchScope::Shallow | SearchScope::Linked | SearchScope::Found { .. })
                | None => &[],
                Some(_) => &[".git"],
            };
            let skip = skip.iter().map(|name| (*name).into()).collect();
            let depth = levels
                .and_then(|levels| levels.try_into().ok())
                .unwrap_or(ANY_DEPTH);
            self.observer
                .ask(&Walk {
                    path: folder.into(),
                    names,
                    skip,
                    depth,
                })
                .map(unmentioned)
        };
        let mut entries: Vec<_> = exact.or_else(plain)?;
        if entries
            .iter()
            .any(|(entry, _)| IGNORE_FILES.contains(&path::name(entry)))
        {
            entries
                .iter_mut()
                .for_each(|(_, state)| *state = IgnoreState::Included);
        }
        Some(entries)
    }
}
