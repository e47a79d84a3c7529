//! What the guest can see of the world: the host's answers so far, and the questions that are still open.
//!
//! Code that needs a fact asks for it, and treats `None` as doubt. If any question was new, its result is
//! thrown away, and it is run again once the host has answered. So a question may depend on an answer.

use sayso::wire::{Answer, Pending, Query, QueryKind, Resolve, Target};
use std::cell::RefCell;

pub struct Observer<'a> {
    answers: &'a [Answer],
    open: RefCell<Vec<Query>>,
}

impl<'a> Observer<'a> {
    pub fn new(answers: &'a [Answer]) -> Self {
        Self {
            answers,
            open: RefCell::default(),
        }
    }

    /// The host's answer. `None` if it could give none, or has not been asked yet.
    pub fn ask<Q: QueryKind>(&self, question: &Q) -> Option<Q::Value> {
        self.ask_or_decline(question).flatten()
    }

    /// As [`ask`](Self::ask), but `Some(None)` once the host has declined, so that it can be asked another way.
    pub fn ask_or_decline<Q: QueryKind>(&self, question: &Q) -> Option<Option<Q::Value>> {
        let id = question.id();
        if let Some(answer) = self.answers.iter().find(|answer| same(&answer.id, &id)) {
            return Some(
                answer
                    .value
                    .as_ref()
                    .and_then(|value| serde_json::from_str(value).ok()),
            );
        }
        let mut open = self.open.borrow_mut();
        let answered = self.answers.iter().map(|answer| &answer.id);
        let all = answered.chain(open.iter().map(|query| &query.id));
        let is_of_kind = |id: &&String| {
            id.strip_prefix(Q::KIND)
                .is_some_and(|key| key.starts_with(' '))
        };
        if !open.iter().any(|query| same(&query.id, &id)) && all.filter(is_of_kind).count() < Q::MAX
        {
            open.push(question.to_query());
        }
        None
    }

    pub fn has_answered(&self, question: &impl QueryKind) -> bool {
        let id = question.id();
        self.answers.iter().any(|answer| same(&answer.id, &id))
    }

    /// Where `path` leads.
    pub fn resolve(&self, path: &str) -> Option<Target> {
        self.ask(&Resolve { path: path.into() })
    }

    /// True if a question is open, so that what is worked out now will be thrown away. A question that
    /// costs the host much, or has it act, waits until this is false.
    pub fn is_waiting(&self) -> bool {
        !self.open.borrow().is_empty()
    }

    /// Hands over the open questions, if there are any.
    pub fn settled(&self) -> Pending<()> {
        let open = self.open.take();
        if open.is_empty() { Ok(()) } else { Err(open) }
    }
}

/// The ids of one call mostly start alike, so they are compared from the end.
fn same(one: &str, other: &str) -> bool {
    one.len() == other.len() && one.bytes().rev().eq(other.bytes().rev())
}
