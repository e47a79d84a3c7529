//! Holds globs, searches and copies of folders to the rules that deny a path, or ask before it is used.
//!
//! Such a call does not name the path, so an operation on the path is added to it.

use super::access::{AccessKind, PathAccess};
use super::analyzer::Analyzer;
use super::resolve::ResolvedPath;
use super::surfaces::Relation;
use crate::constitution::RestrictedPath;
use crate::operation::{Action, Facts, ResourceOperation};
use crate::path;
use crate::word::Form;
use sayso::wire::Kind;

/// The most restricted paths of one access that become operations.
const MAX_REACHED: usize = 16;

/// What `usage` does to the contents of a path, apart from its own action.
fn actions(usage: AccessKind) -> impl Iterator<Item = Action> {
    let reads = usage.exposes() || usage == AccessKind::Measure;
    let own = usage.changes().then(|| usage.action());
    reads.then_some(Action::Read).into_iter().chain(own)
}

impl<'a> Analyzer<'a> {
    /// The restricted paths at, below or above `resolved`.
    pub(super) fn restrictions(
        &self,
        usage: AccessKind,
        resolved: &ResolvedPath,
    ) -> Vec<(Action, RestrictedPath<'a>)> {
        let holders = resolved.holders.iter().flatten().map(|holder| &holder.root);
        let mut roots: Vec<_> = self.places.workspace.iter().chain(holders).collect();
        roots.sort();
        roots.dedup();
        let mut found = Vec::new();
        for action in actions(usage) {
            for root in &roots {
                let named = self
                    .constitution
                    .restricted_paths(action, root, &self.places.home);
                let is_near = |rule: &RestrictedPath| {
                    resolved.is(Relation::Within, &rule.base)
                        || resolved.is(Relation::Above, &rule.base)
                };
                found.extend(named.filter(is_near).map(|rule| (action, rule)));
            }
        }
        found
    }

    /// Adds an operation for each restricted path that `access` reaches. `reached` are the entries that a
    /// glob or a search meets, if they are known.
    pub(super) fn add_restricted(
        &mut self,
        access: &PathAccess,
        resolved: &ResolvedPath,
        restrictions: &[(Action, RestrictedPath)],
        reached: Option<&[String]>,
        (text, facts): (&str, &Facts),
    ) {
        let is_search = matches!(access.usage, AccessKind::Search(_));
        let takes_tree = is_search || access.usage.takes_tree();
        for (action, rule) in restrictions {
            let mut paths: Vec<&str> = reached
                .into_iter()
                .flatten()
                .map(String::as_str)
                .filter(|path| rule.covers(path))
                .collect();
            let is_inside = resolved.spellings().any(|spelling| rule.covers(spelling));
            let is_surveyed = reached.is_some() && (is_search || !takes_tree);
            let could_reach =
                takes_tree || (resolved.is_pattern && resolved.is(Relation::Within, &rule.base));
            let whole = rule.pattern.map(|pattern| path::join(&rule.base, pattern));
            if is_inside && *action != access.usage.action()
                || is_inside && access.usage.is_indirect()
            {
                paths.extend(
                    resolved
                        .spellings()
                        .filter(|spelling| rule.covers(spelling)),
                );
            } else if !is_inside
                && !is_surveyed
                && could_reach
                && self
                    .target(&rule.base)
                    .is_none_or(|target| target.kind != Kind::Missing)
            {
                paths.push(whole.as_deref().unwrap_or(&rule.base));
            }
            for path in paths.into_iter().take(MAX_REACHED) {
                let usage = match action {
                    Action::Delete => AccessKind::Remove,
                    Action::Write => AccessKind::Edit,
                    _ => AccessKind::Read,
                };
                let target = self.resolve(&PathAccess {
                    path: path.into(),
                    form: Form::Literal,
                    usage,
                    ..access.clone()
                });
                let advice =
                    (!is_inside).then(|| advice(self.path_fact(path), target.kind, is_search));
                let operation =
                    self.operation_on(&target, (*action, self.resource(path, usage)), text, facts);
                self.add(|| ResourceOperation {
                    advice,
                    ..operation
                });
            }
        }
    }
}

/// The names by which a walk finds these paths. A walk knows only `*`.
pub(super) fn names(restrictions: &[(Action, RestrictedPath)]) -> Vec<String> {
    let name = |(_, rule): &(Action, RestrictedPath)| match rule.pattern.map(path::name) {
        Some(pattern) if pattern.contains('[') => "*".into(),
        Some(pattern) => pattern.replace('?', "*").to_ascii_lowercase(),
        None => path::name(&rule.base).to_ascii_lowercase(),
    };
    restrictions.iter().map(name).collect()
}

fn advice(path: &str, kind: Option<Kind>, is_search: bool) -> String {
    let name = path::name(path);
    let option = if kind == Some(Kind::Folder) {
        "--exclude-dir"
    } else {
        "--exclude"
    };
    if is_search {
        format!(
            "The search reaches `{path}`. Search a narrower folder, or leave it out with `{option}={name}` for grep or the glob `!{name}` for rg and search tools."
        )
    } else {
        format!(
            "It reaches `{path}`. Name the other files one by one, or use a pattern that leaves it out."
        )
    }
}
