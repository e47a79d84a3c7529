//! The pinned rules of a repository other than the session's own. They can only restrict.

use crate::constitution::Constitution;
use crate::observer::Observer;
use crate::operation::{Holder, ResourceOperation};
use sayso::wire::{LayerText, PinnedLayers, Places};
use std::cell::RefCell;
use std::rc::Rc;

/// How many projects' rules stay compiled between the rounds of a call.
const MAX_REMEMBERED: usize = 8;

/// What is known of a repository's own rules.
#[derive(Clone)]
pub enum ForeignRules {
    /// It has none, or they are those in force.
    Absent,
    Pinned(Rc<Constitution>),
    /// The host did not say.
    Unknown,
    /// It has some that cannot be read, for this reason.
    Unusable(String),
}

thread_local! {
    static COMPILED: RefCell<Vec<(Vec<LayerText>, ForeignRules)>> = const { RefCell::new(Vec::new()) };
}

/// Whether a repository is the session's project, in any of its work trees.
pub fn is_own(holder: &Holder, places: &Places) -> bool {
    (places.workspace.iter()).any(|root| *root == holder.root || *root == holder.project)
}

impl ForeignRules {
    /// The rules that are pinned for `holder`.
    pub fn of(holder: &Holder, places: &Places, observer: &Observer) -> Self {
        if is_own(holder, places) {
            return Self::Absent;
        }
        let project = holder.project.clone();
        match observer.ask(&PinnedLayers { project }) {
            None => Self::Unknown,
            Some(Err(why)) => Self::Unusable(why),
            Some(Ok(files)) if files.is_empty() => Self::Absent,
            Some(Ok(files)) => Self::compile(files),
        }
    }

    /// Puts the questions whose answers [`assess`](super::assess) will read.
    pub fn ask_about(operations: &[ResourceOperation], places: &Places, observer: &Observer) {
        for holder in operations
            .iter()
            .flat_map(|operation| &operation.repositories)
        {
            Self::of(holder, places, observer);
        }
    }

    fn compile(files: Vec<LayerText>) -> Self {
        COMPILED.with_borrow_mut(|compiled| {
            if let Some((_, rules)) = compiled.iter().find(|(known, _)| *known == files) {
                return rules.clone();
            }
            let stack = Vec::from_iter(files.iter().map(|file| (file.layer, file.text.as_bytes())));
            let rules = match Constitution::restrictions(&stack) {
                Some(restrictions) => Self::Pinned(Rc::new(restrictions)),
                None => Self::Unusable("they have a mistake".into()),
            };
            if compiled.len() == MAX_REMEMBERED {
                compiled.clear();
            }
            compiled.push((files, rules.clone()));
            rules
        })
    }
}
