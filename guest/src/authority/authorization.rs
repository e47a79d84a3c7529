//! Whose say-so one operation needs, and what settled that.

use crate::constitution::Constitution;
use sayso::wire::{Needs, Ruling};
use std::rc::Rc;

#[derive(Clone)]
pub enum Basis {
    /// The agent is allowed.
    Outright,
    /// The agent is allowed once the judge agrees.
    Judged,
    /// Only the operator is allowed.
    Operator,
    /// A deny rule rules the judge out, and the operator is allowed.
    AlwaysAsk,
    /// A deny rule matches the agent, or nobody is allowed.
    Refused,
    UnknownWord,
    NotEffective,
    /// The repository at this root protects the path.
    ProtectedBy(String),
    /// The rules of the repository at this root cannot be had, for this reason.
    RulesUnread(String, String),
    SelfProtection,
    ReadsCopies,
    Risk,
    Caution,
    HumanOnly,
    Sandbox,
}

#[derive(Clone)]
pub struct Authorization {
    pub needs: Needs,
    pub basis: Basis,
    /// The constitution's answer, unless something else overrode it.
    pub ruling: Option<Ruling>,
    /// The root and the rules of another repository, if the ruling is theirs.
    pub foreign: Option<(String, Rc<Constitution>)>,
}

impl Authorization {
    pub fn new(needs: Needs, basis: Basis, ruling: Option<Ruling>) -> Self {
        Self {
            needs,
            basis,
            ruling,
            foreign: None,
        }
    }

    /// The constitution that gave the ruling.
    pub fn rules<'a>(&'a self, in_force: &'a Constitution) -> &'a Constitution {
        self.foreign.as_ref().map_or(in_force, |(_, rules)| rules)
    }
}
