//! Sees that an event gets one decision and one record where Sayso's hooks are installed more than once.
//!
//! A hook leaves an event to one of a higher scope only if that is in its file and is seen to run, because
//! an agent can be told to load some settings and not others.

use super::Hook;
use crate::agents::event::{HookStep, Prompt};
use crate::agents::{HookScope, Hookup};
use crate::history::CANARY_SESSION;
use crate::session::SessionState;
use crate::setup::{self, HookFile};

impl Hook<'_> {
    /// What all hooks that get this very start or prompt have in common.
    pub(super) fn event_mark(&self) -> String {
        match (&self.event.step, &self.agent.hookup) {
            // Each shim makes up its own name for the turn.
            (HookStep::Prompt(Prompt::User(text)), Hookup::Shim { .. }) => text.clone(),
            (_, Hookup::Shim { .. }) => String::new(),
            _ => format!("{:?}", self.payload),
        }
    }

    pub(super) fn is_left_to_another(&self, state: Option<&SessionState>) -> bool {
        // Every hook notes these, which is how the others learn that it runs.
        let is_for_all = matches!(self.event.step, HookStep::Start | HookStep::Prompt(_));
        if is_for_all || self.event.session.starts_with(CANARY_SESSION) {
            return false;
        }
        let name = self.payload.text("hook_event_name");
        let mut higher = HookScope::ALL
            .into_iter()
            .filter(|scope| *scope > self.scope);
        higher.any(|scope| {
            let is_hooked = || {
                let file = HookFile::read(self.agent, scope, &self.dirs, None);
                file.is_ok_and(|file| file.hears(name.as_deref()))
            };
            match state {
                Some(state) => state.heard_alike(scope, self.scope) && is_hooked(),
                // A session is unknown to both when they were installed in the middle of it.
                None => is_hooked() && setup::state_obstacle(&self.store).is_none(),
            }
        })
    }
}
