//! What a call is judged against, and the three steps that turn one use of a path into an operation.

use super::access::{AccessKind, PathAccess};
use super::secrets;
use crate::authority::{ForeignRules, is_own};
use crate::constitution::Constitution;
use crate::observer::Observer;
use crate::operation::{Facts, Holder, ResourceOperation};
use crate::path;
use sayso::wire::{Places, Repositories};
use std::rc::Rc;

pub struct Analyzer<'a> {
    pub places: &'a Places,
    pub constitution: &'a Constitution,
    pub observer: &'a Observer<'a>,
    pub operations: Vec<ResourceOperation>,
    /// The shell line, if the call is one.
    pub line: Option<Rc<str>>,
    /// The project's work trees that the session did not start with.
    pub(super) new_work_trees: Vec<String>,
    /// The repositories that hold the folder in which the part of the call in hand runs.
    pub(super) runs_in: Vec<Holder>,
}

impl<'a> Analyzer<'a> {
    pub fn new(
        places: &'a Places,
        constitution: &'a Constitution,
        observer: &'a Observer<'a>,
    ) -> Self {
        Self {
            places,
            constitution,
            observer,
            operations: Vec::new(),
            line: None,
            new_work_trees: Vec::new(),
            runs_in: Vec::new(),
        }
    }

    /// Adds an operation, which the repositories around its command's folder have a say in too.
    pub fn add(&mut self, operation: impl FnOnce() -> ResourceOperation) {
        let mut operation = operation();
        for holder in &self.runs_in {
            if !operation
                .repositories
                .iter()
                .any(|known| known.root == holder.root)
            {
                operation.repositories.push(holder.clone());
            }
        }
        if self.operations.last() != Some(&operation) {
            self.operations.push(operation);
        }
    }

    /// Adds the operations for `access`. `text` is the part of the call that does it.
    pub fn access(&mut self, access: &PathAccess, text: &str, facts: &Facts) {
        let is_idle_word = access.usage == AccessKind::Mention && !self.is_notable(&access.path);
        if access.is_stream() || is_idle_word {
            return;
        }
        let resolved = self.resolve(access);
        let (class, restrictions) = self.classify_with_restrictions(access, &resolved);
        if let Some(mut operation) = self.assess(access.usage, &resolved, &class, text, facts) {
            operation.facts.doubt.clone_from(&class.doubt);
            operation.damage = self.damage(access, &resolved, &operation);
            operation.facts.reads_copies = self.reads_copies(access.usage, &resolved);
            self.add(|| operation);
        }
        self.add_restricted(
            access,
            &resolved,
            &restrictions,
            class.reached.as_deref(),
            (text, facts),
        );
    }

    /// `path` from the root of the innermost work tree of the workspace that holds it.
    pub fn in_workspace<'p>(&self, path: &'p str) -> Option<&'p str> {
        let roots = self.places.workspace.iter().chain(&self.new_work_trees);
        roots
            .filter_map(|root| path::below(path, root))
            .min_by_key(|rest| rest.len())
    }

    /// Whether `path` is in a temporary folder, and not in a home that lies there too.
    pub fn is_temporary(&self, path: &str) -> bool {
        let home = &self.places.home;
        self.places.temporary.iter().any(|folder| {
            path::below(path, folder).is_some()
                && (path::below(path, home).is_none() || path::below(home, folder).is_none())
        })
    }

    /// Whether a push from `folder` to this branch, or with none to all of them, is a merge. Only for the
    /// session's own project can the rules in force give up the default branch.
    pub fn protects_branch(&self, folder: &str, branch: Option<&str>, is_default: bool) -> bool {
        let says = |rules: &Constitution| match branch {
            Some(name) => rules.protects_branch(name, is_default),
            None => rules.protects_some_branch(),
        };
        let question = folder.starts_with('/').then(|| Repositories {
            path: path::normal(folder).into(),
        });
        let trees = question.and_then(|question| self.observer.ask(&question));
        let holder = trees.into_iter().flatten().next().map(|tree| Holder {
            root: tree.root,
            project: tree.project,
            path: None,
        });
        let elsewhere = match &holder {
            Some(holder) if is_own(holder, self.places) => false,
            Some(holder) => {
                let rules = ForeignRules::of(holder, self.places, self.observer);
                is_default || matches!(rules, ForeignRules::Pinned(rules) if says(&rules))
            }
            None => is_default,
        };
        elsewhere || says(self.constitution)
    }

    /// Whether a word that may not be a path at all is worth looking up.
    fn is_notable(&self, text: &str) -> bool {
        let text = path::normal(text);
        let is_inside =
            |own: &String| path::below_any_case(&text, own).is_some_and(|rest| !rest.is_empty());
        let restrictions = self.restrictions(AccessKind::Read, self.runs_in.iter());
        restrictions.iter().any(|rule| rule.covers(&text))
            || secrets::of(&text, &self.places.home).is_some()
            || self.places.own.iter().any(is_inside)
    }
}
