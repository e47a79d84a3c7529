//! The host's file system, as far as the guest can see it: questions on one pass, answers on the next.
//!
//! No question may depend on an answer, since the host is asked only once.

use super::secrets;
use sayso::wire::{Answer, Branches, Finding, Probe, Query, SymlinkTarget, Target, Walk};
use std::collections::BTreeMap;

/// The most questions of one kind for a call. The paths past it stay unresolved.
const MAX_QUERIES: usize = 256;
/// The most walks for a call, each of which may list many folders.
const MAX_WALKS: usize = 8;
/// As deep as a walk can be asked to go.
pub const ANY_DEPTH: u32 = 64;

/// Files that can make `rg` search hidden names.
pub const IGNORE_FILES: [&str; 2] = [".ignore", ".rgignore"];

pub enum Disk<'a> {
    Asking {
        paths: Vec<Query>,
        detours: BTreeMap<String, Vec<String>>,
        walks: BTreeMap<String, Walk>,
    },
    Answered(&'a [Answer]),
}

impl<'a> Disk<'a> {
    pub fn asking() -> Self {
        Self::Asking {
            paths: Vec::new(),
            detours: BTreeMap::new(),
            walks: BTreeMap::new(),
        }
    }

    pub fn answered(answers: &'a [Answer]) -> Self {
        Self::Answered(answers)
    }

    pub fn is_asking(&self) -> bool {
        matches!(self, Self::Asking { .. })
    }

    pub fn into_queries(self) -> Vec<Query> {
        let Self::Asking {
            mut paths,
            detours,
            walks,
        } = self
        else {
            return Vec::new();
        };
        paths.extend(detours.into_iter().map(|(path, names)| Query {
            path,
            probe: Probe::Detours(names),
        }));
        paths.extend(walks.into_iter().map(|(path, walk)| Query {
            path,
            probe: Probe::Walk(walk),
        }));
        paths
    }

    fn find<T>(
        &mut self,
        path: &str,
        probe: Option<Probe>,
        pick: fn(&'a Finding) -> Option<T>,
    ) -> Option<T> {
        match self {
            Self::Answered(answers) => answers
                .iter()
                .filter(|answer| same(&answer.path, path))
                .find_map(|answer| pick(&answer.finding)),
            Self::Asking { paths, .. } => {
                let probe = probe?;
                if paths.len() < MAX_QUERIES
                    && !paths
                        .iter()
                        .any(|query| same(&query.path, path) && query.probe == probe)
                {
                    paths.push(Query {
                        path: path.into(),
                        probe,
                    });
                }
                None
            }
        }
    }

    pub fn link(&mut self, path: &str) -> Option<&'a Target> {
        self.find(path, Some(Probe::Link), |finding| match finding {
            Finding::Link(target) => Some(target),
            Finding::Walk(_) | Finding::Branches(_) | Finding::Detours(_) => None,
        })
    }

    pub fn branches(&mut self, path: &str) -> Option<&'a Branches> {
        self.find(path, Some(Probe::Branches), |finding| match finding {
            Finding::Branches(branches) => Some(branches),
            Finding::Link(_) | Finding::Walk(_) | Finding::Detours(_) => None,
        })
    }

    /// Those of `names` below `folder` that lead somewhere else, and any others that were asked about there.
    pub fn detours<'n>(
        &mut self,
        folder: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> Option<&'a [SymlinkTarget]> {
        if let Self::Asking { detours, .. } = self {
            let asked = detours.entry(folder.into()).or_default();
            let earlier = asked.len();
            for name in names {
                if !asked.iter().take(earlier).any(|known| same(known, name)) {
                    asked.push(name.into());
                }
            }
        }
        self.find(folder, None, |finding| match finding {
            Finding::Detours(detours) => Some(detours.as_slice()),
            Finding::Link(_) | Finding::Walk(_) | Finding::Branches(_) => None,
        })
    }

    /// The links, the secrets and the names like options below `path`, and perhaps some from further down.
    ///
    /// An answer names only its path, so all walks of one folder are asked as the widest of them.
    pub fn walk(&mut self, path: &str, depth: u32, skip: &[&str]) -> Option<&'a [String]> {
        if let Self::Asking { walks, .. } = self {
            if let Some(walk) = walks.get_mut(path) {
                walk.depth = walk.depth.max(depth);
                walk.skip.retain(|name| skip.contains(&name.as_str()));
            } else if walks.len() < MAX_WALKS {
                let names = IGNORE_FILES.into_iter().chain(["-*"]).map(String::from);
                let names = secrets::to_report().chain(names).collect();
                walks.insert(
                    path.into(),
                    Walk {
                        names,
                        skip: skip.iter().map(|name| (*name).into()).collect(),
                        depth,
                    },
                );
            }
        }
        self.find(path, None, |finding| match finding {
            Finding::Walk(entries) => Some(entries.as_slice()),
            Finding::Link(_) | Finding::Branches(_) | Finding::Detours(_) => None,
        })
    }
}

/// The paths of one call mostly start alike, so they are compared from the end.
fn same(one: &str, other: &str) -> bool {
    one.len() == other.len() && one.bytes().rev().eq(other.bytes().rev())
}
