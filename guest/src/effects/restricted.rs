//! Holds globs, searches and copies of folders to the rules that deny a path, or ask before it is used.
//!
//! Such a call does not name the path, so an operation on the path is added to it.

use super::access::{AccessKind, PathAccess, SearchScope};
use super::analyzer::Analyzer;
use super::classify::PathClass;
use super::reach::ANY_DEPTH;
use super::resolve::ResolvedPath;
use super::surfaces::Relation;
use crate::authority::ForeignRules;
use crate::constitution::{Constitution, RestrictedPath};
use crate::operation::{Action, Facts, Holder, ResourceOperation};
use crate::path;
use crate::word::Form;
use sayso::wire::{Kind, Repositories, Walk, WorkTree};

/// The most restricted paths of one access that become operations.
const MAX_REACHED: usize = 16;

/// What `usage` does to the contents of a path, apart from its own action.
fn actions(usage: AccessKind) -> impl Iterator<Item = Action> {
    let reads = usage.exposes() || usage == AccessKind::Measure;
    let own = usage.changes().then(|| usage.action());
    reads.then_some(Action::Read).into_iter().chain(own)
}

/// A path that a deny or ask rule on `action` names.
pub(super) struct Restriction {
    action: Action,
    base: String,
    pattern: Option<String>,
}

impl Restriction {
    pub fn covers(&self, path: &str) -> bool {
        RestrictedPath {
            base: self.base.clone(),
            pattern: self.pattern.as_deref(),
        }
        .covers(path)
    }
}

impl Analyzer<'_> {
    /// The paths that the rules in force restrict in the workspace and in these repositories, and those that
    /// the repositories' own rules do.
    pub(super) fn restrictions<'h>(
        &self,
        usage: AccessKind,
        holders: impl Iterator<Item = &'h Holder>,
    ) -> Vec<Restriction> {
        let mut found = Vec::new();
        let mut add = |rules: &Constitution, root: &str| {
            for action in actions(usage) {
                let named = rules.restricted_paths(action, root, &self.places.home);
                found.extend(named.map(|RestrictedPath { base, pattern }| Restriction {
                    action,
                    base,
                    pattern: pattern.map(String::from),
                }));
            }
        };
        for root in &self.places.workspace {
            add(self.constitution, root);
        }
        for holder in holders.filter(|holder| !self.places.workspace.contains(&holder.root)) {
            add(self.constitution, &holder.root);
            if let ForeignRules::Pinned(rules) =
                ForeignRules::of(holder, self.places, self.observer)
            {
                add(&rules, &holder.root);
            }
        }
        found
    }

    /// Classifies a path, with an eye to the restricted paths at, below or above it, which are returned too.
    pub(super) fn classify_with_restrictions(
        &self,
        access: &PathAccess,
        resolved: &ResolvedPath,
    ) -> (PathClass, Vec<Restriction>) {
        let near = |nested: &[Holder]| {
            let mut found = self.restrictions(
                access.usage,
                resolved.holders.iter().flatten().chain(nested),
            );
            found.retain(|rule| {
                resolved.is(Relation::Within, &rule.base)
                    || resolved.is(Relation::Above, &rule.base)
            });
            found
        };
        let restrictions = near(&[]);
        let class = self.classify(access, resolved, &names(&restrictions));
        // A search from above a repository meets that repository's rules.
        let held = |root: &String| {
            self.observer
                .ask(&Repositories { path: root.clone() })?
                .into_iter()
                .next()
        };
        let Some(nested) = class
            .repositories
            .iter()
            .map(held)
            .collect::<Option<Vec<_>>>()
        else {
            return (
                PathClass {
                    trusted: false,
                    ..class
                },
                restrictions,
            );
        };
        let nested = nested.into_iter().map(|WorkTree { root, project }| Holder {
            root,
            project,
            path: None,
        });
        let nested: Vec<_> = nested.collect();
        let is_known = |holder| {
            matches!(
                ForeignRules::of(holder, self.places, self.observer),
                ForeignRules::Absent | ForeignRules::Pinned(_)
            )
        };
        let unknown = nested.iter().filter(|holder| !is_known(holder)).count();
        let more = if nested.is_empty() {
            Vec::new()
        } else {
            near(&nested)
        };
        let (mut class, restrictions) = if more.len() > restrictions.len() {
            (self.classify(access, resolved, &names(&more)), more)
        } else {
            (class, restrictions)
        };
        class.trusted &= unknown == 0;
        (class, restrictions)
    }

    /// False for a folder in which a search's filter, such as `*.py`, selects nothing.
    fn filter_selects_in(&self, access: &PathAccess, path: &str) -> bool {
        let is_plain = |only: &String| !only.contains(['?', '[', '/']);
        if access.only.is_empty()
            || !access.only.iter().all(is_plain)
            || self
                .target(path)
                .is_none_or(|target| target.kind != Kind::Folder)
        {
            return true;
        }
        let walk = Walk {
            path: path.into(),
            names: access
                .only
                .iter()
                .map(|only| only.to_ascii_lowercase())
                .collect(),
            skip: Vec::new(),
            depth: ANY_DEPTH,
        };
        self.observer
            .ask(&walk)
            .is_none_or(|found| !found.is_empty())
    }

    /// Adds an operation for each restricted path that `access` reaches. `reached` are the entries that a
    /// glob or a search meets, if they are known.
    pub(super) fn add_restricted(
        &mut self,
        access: &PathAccess,
        resolved: &ResolvedPath,
        restrictions: &[Restriction],
        reached: Option<&[String]>,
        (text, facts): (&str, &Facts),
    ) {
        let is_search = matches!(access.usage, AccessKind::Search(_));
        let takes_tree = is_search || access.usage.takes_tree();
        for rule in restrictions {
            let action = &rule.action;
            let mut paths: Vec<&str> = reached
                .into_iter()
                .flatten()
                .map(String::as_str)
                .filter(|path| rule.covers(path) && self.filter_selects_in(access, path))
                .collect();
            let is_inside = resolved.spellings().any(|spelling| rule.covers(spelling));
            let is_surveyed = reached.is_some() && (is_search || !takes_tree);
            let could_reach =
                takes_tree || (resolved.is_pattern && resolved.is(Relation::Within, &rule.base));
            let whole = rule
                .pattern
                .as_ref()
                .map(|pattern| path::join(&rule.base, pattern));
            if is_inside && (*action != access.usage.action() || access.usage.is_indirect()) {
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
                    (!is_inside).then(|| advice(self.path_fact(path), target.kind, access.usage));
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

/// The names by which a walk finds these paths.
fn names(restrictions: &[Restriction]) -> Vec<String> {
    let name = |rule: &Restriction| match rule.pattern.as_deref().map(path::name) {
        Some(pattern) => pattern.to_ascii_lowercase(),
        None => path::name(&rule.base).to_ascii_lowercase(),
    };
    restrictions.iter().map(name).collect()
}

fn advice(path: &str, kind: Option<Kind>, usage: AccessKind) -> String {
    let name = path::name(path);
    let option = if kind == Some(Kind::Folder) {
        "--exclude-dir"
    } else {
        "--exclude"
    };
    if matches!(
        usage,
        AccessKind::Search(SearchScope::Tracked | SearchScope::Uncommitted)
    ) {
        format!(
            "Git would print `{path}`. Name the paths that you want after `--`, or use `--stat`."
        )
    } else if matches!(usage, AccessKind::Search(_)) {
        format!(
            "The search reaches `{path}`. Search a narrower folder, or leave it out with `{option}={name}` for grep or the glob `!{name}` for rg and search tools."
        )
    } else {
        format!(
            "It reaches `{path}`. Name the other files one by one, or use a pattern that leaves it out."
        )
    }
}
