//! Answers the component's questions about the file system.
//!
//! A question that cannot be answered in full gets no answer, which the component treats as doubt.

mod git;
mod resolver;
#[cfg(test)]
mod tests;
mod walk;

pub use resolver::{Resolver, real_path};

use crate::wire::{Answer, Finding, Kind, Probe, Query, SymlinkTarget, Target};
use std::path::{Path, PathBuf};

/// The most queries of one call that are answered.
const MAX_QUERIES: usize = 1024;
/// The most entries that all the walks and detours of one call look at together.
const MAX_LISTED: usize = 20_000;

/// A folder that a process can look into, though perhaps not beyond.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// Its absolute path in queries and answers.
    pub name: &'a Path,
    /// The path by which this process opens it.
    pub path: &'a Path,
}

impl View<'_> {
    /// What an answer calls `path`, which lies in this folder.
    fn name_of(&self, path: &Path) -> Option<String> {
        let named: PathBuf = self
            .name
            .iter()
            .chain(path.strip_prefix(self.path).ok()?)
            .collect();
        named.into_os_string().into_string().ok()
    }
}

/// The answers to those queries that can be answered in full. `resolver` must be new if they are to
/// settle a call, since it does not notice changes.
pub fn answer(queries: &[Query], resolver: &mut Resolver) -> Vec<Answer> {
    answer_within(
        &[View {
            name: Path::new("/"),
            path: Path::new("/"),
        }],
        queries,
        resolver,
    )
}

/// As [`answer`], for a process that sees only `views`. A path that leaves the first view that holds it
/// gets no answer.
pub fn answer_within(views: &[View], queries: &[Query], resolver: &mut Resolver) -> Vec<Answer> {
    let mut may_list = MAX_LISTED;
    let answer = |query: &Query| {
        let inside = |view: &View| Path::new(&query.path).strip_prefix(view.name).ok();
        let (view, rest) = views.iter().find_map(|view| Some((view, inside(view)?)))?;
        let (real, kind) = resolver.resolve(view.path, rest)?;
        let finding = match &query.probe {
            Probe::Link => Finding::Link(Target {
                real: view.name_of(&real)?,
                kind,
            }),
            Probe::Detours(names) => {
                may_list = may_list.checked_sub(names.len())?;
                let has_moved = Path::new(&view.name_of(&real)?) != Path::new(&query.path);
                let mut detours = Vec::new();
                for name in names {
                    let (mut end, mut links) = (real.clone(), 0);
                    resolver.follow(
                        Path::new(name.trim_start_matches('/')),
                        &mut end,
                        kind,
                        &mut links,
                    )?;
                    if has_moved || links > 0 {
                        detours.push(SymlinkTarget {
                            name: name.clone(),
                            real: view.name_of(&end)?,
                        });
                    }
                }
                Finding::Detours(detours)
            }
            Probe::Walk(walk) if kind == Kind::Folder => {
                Finding::Walk(walk::list(&real, walk, &mut may_list)?)
            }
            Probe::Walk(_) => Finding::Walk(Vec::new()),
            Probe::Branches => Finding::Branches(git::branches(&real)?),
        };
        Some(Answer {
            path: query.path.clone(),
            finding,
        })
    };
    queries
        .iter()
        .take(MAX_QUERIES)
        .filter_map(answer)
        .collect()
}
