//! Expands a loss's pattern as a shell would, up to its first `**`. A scan matches the rest.

use crate::wire::Loss;
use crate::wire::glob::Glob;
use std::fs;
use std::path::{Path, PathBuf};

/// The most names that one pattern is tried on.
const MAX_NAMES: usize = 200_000;

pub struct Expansion {
    /// They have no link above their last component, and may not exist.
    pub paths: Vec<PathBuf>,
    /// What a path below those must end in.
    pub ending: Option<Ending>,
}

/// The parts of a pattern after its last `**`.
pub struct Ending(Vec<String>);

impl Ending {
    pub fn matches(&self, path: &Path) -> bool {
        let mut names = path.iter().rev();
        let mut parts = self.0.iter().rev();
        parts.all(|part| {
            names
                .next()
                .is_some_and(|name| fits(part, &name.to_string_lossy()))
        })
    }
}

/// Brackets may have been quoted, as in `"[id]"/*`.
fn fits(part: &str, name: &str) -> bool {
    let glob = |sets| Glob {
        sets,
        ignore_case: false,
        subtree: false,
    };
    glob(true).matches(part, name) || (part.contains('[') && glob(false).matches(part, name))
}

/// `None` if there are too many names.
pub fn expand(loss: &Loss) -> Option<Expansion> {
    let parts: Vec<&str> = loss.pattern.split('/').filter(|p| !p.is_empty()).collect();
    let mut runs = parts.split(|part| *part == "**");
    let mut paths = vec![PathBuf::from(&loss.path)];
    let mut names_left = MAX_NAMES;
    for part in runs.next()? {
        for folder in followed(std::mem::take(&mut paths)) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                names_left = names_left.checked_sub(1)?;
                let name = entry.file_name();
                let name = name.to_string_lossy();
                if (part.starts_with('.') || !name.starts_with('.')) && fits(part, &name) {
                    paths.push(entry.path());
                }
            }
        }
    }
    let ending = runs
        .next_back()
        .map(|parts| Ending(parts.iter().map(|part| (*part).into()).collect()));
    let only_folders = loss.pattern.ends_with('/');
    if ending.is_some() || only_folders || loss.replaces {
        paths = followed(paths).collect();
    }
    paths.retain(|path| !only_folders || path.is_dir());
    paths.sort();
    Some(Expansion { paths, ending })
}

fn followed(paths: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    paths
        .into_iter()
        .filter_map(|path| match path.is_symlink() {
            true => path.canonicalize().ok(),
            false => Some(path),
        })
}
