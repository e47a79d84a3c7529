//! Puts a tool call to the gate, and brings the verdict to the agent by whatever means it offers.

use super::{Hook, origin, send};
use crate::agents::event::{Checkpoint, Dialog, HookAnswer, HookReply};
use crate::agents::tools::ToolUse;
use crate::approval::{Hold, Status};
use crate::session::SessionState;
use crate::wire::{
    self, Decision, HealthGate, Mode, Needs, Origin, Session, Stage, Verdict, printable,
};
use crate::{Ask, Decided};
use anyhow::{Error, Result};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::Arc;

impl Hook<'_> {
    pub(super) fn decide(&self, tool: &ToolUse, mut checkpoint: Checkpoint) -> Result<()> {
        if tool.is_bookkeeping() {
            send(self.agent, &HookReply::default());
            return Ok(());
        }
        let call = tool
            .call(&self.cwd, Some(&self.dirs.home))
            .map_err(Error::msg)?;
        let file = self.session();
        let state = file.read();
        let gate = ManuallyDrop::new(self.open_gate(state.as_ref())?);
        // Without a key nothing can have been held, and the gate reports what is wrong with the state folder.
        let origin = origin(self.agent, self.event, gate.name(&call).unwrap_or_default());
        let at_dialog = checkpoint.dialog == Dialog::Coming;
        let project = gate.options().workspace.roots.first().map(PathBuf::as_path);
        if at_dialog
            && self
                .agent
                .has_ask_rule
                .is_some_and(|applies| applies(&call, project))
        {
            checkpoint.stage = Stage::Reserved;
        }
        let approved = Hold::claim(
            &self.store,
            &origin,
            if at_dialog {
                Status::Passing
            } else {
                Status::Approved
            },
        );
        let unseen = || Session {
            observed: false,
            turn_recorded: false,
            prompts: Vec::new(),
        };
        let began = state.as_ref().map(SessionState::generation);
        let decided = gate.decide(Ask {
            call,
            agent: origin.agent.clone(),
            session_id: origin.session.clone(),
            session: state
                .as_ref()
                .map_or_else(unseen, |state| state.facts(self.event.turn.as_deref())),
            drops_unread_prompts: true,
            stage: checkpoint.stage,
            approval: approved.as_ref().map(Hold::id),
            watch: Some(Arc::new(move || {
                began != Some(None) && file.read().as_ref().map(SessionState::generation) == began
            })),
        });
        let Decision {
            verdict,
            message,
            warnings,
            ..
        } = &decided.decision;
        let reason = || format!("Sayso: {}", printable(message));
        let (mut reply, outcome) = match verdict {
            Verdict::Deny => (checkpoint.reply(HookAnswer::Block(reason())), None),
            Verdict::Allow if checkpoint.may_allow => {
                (checkpoint.reply(HookAnswer::Allow(reason())), None)
            }
            Verdict::Allow | Verdict::Abstain => {
                if let Some(hold) = approved.filter(|hold| hold.at_dialog && !at_dialog) {
                    hold.put(&self.store, Status::Passing)?;
                }
                let asked = at_dialog && !(self.agent.is_unattended)();
                (
                    checkpoint.reply(HookAnswer::Nothing),
                    asked.then_some(wire::Event::Asked),
                )
            }
            Verdict::Defer => self.reach_a_human(&decided, &origin, checkpoint, reason())?,
        };
        let news = warnings
            .iter()
            .filter(|warning| !state.as_ref().is_some_and(|state| state.has_told(warning)));
        reply
            .notices
            .extend(news.map(|warning| printable(warning).into_owned()));
        // The outcome goes first, so that it stands in the log before what the agent does next.
        reply.notices.extend(
            outcome
                .and_then(|outcome| self.record(origin, outcome))
                .filter(|_| warnings.is_empty()),
        );
        // What needs a human was asked about before the tool, with its reason in the dialog.
        if at_dialog
            && self.agent.mute_at_dialog
            && decided.decision.assessment.needs != Needs::Human
        {
            self.session().postpone(&reply.notices);
        }
        send(self.agent, &reply);
        if let Some(case) = gate.awaiting_opinion(&decided) {
            super::worker::opine_later(&gate, case);
        }
        Ok(())
    }

    /// The answer to a `defer`, and what becomes of the call by it.
    fn reach_a_human(
        &self,
        decided: &Decided,
        origin: &Origin,
        checkpoint: Checkpoint,
        reason: String,
    ) -> Result<(HookReply, Option<wire::Event>)> {
        let decision = &decided.decision;
        let attended = checkpoint.dialog != Dialog::Unavailable && !(self.agent.is_unattended)();
        let noticed = |reason| HookReply {
            notices: vec![reason],
            ..checkpoint.reply(HookAnswer::Nothing)
        };
        match checkpoint.dialog {
            // Where a dialog event follows, that one records it.
            Dialog::OnRequest if attended => {
                let asked = (checkpoint.stage == Stage::Sole).then_some(wire::Event::Asked);
                return Ok((checkpoint.reply(HookAnswer::Ask(reason)), asked));
            }
            Dialog::Coming if attended => return Ok((noticed(reason), Some(wire::Event::Asked))),
            // The agent will refuse the call itself, and no approval could make Sayso answer its dialog.
            Dialog::Coming
                if decision.mode == Mode::Shadow || checkpoint.stage == Stage::Reserved =>
            {
                return Ok((noticed(reason), None));
            }
            Dialog::OnRequest | Dialog::Coming | Dialog::Unavailable => {}
        }
        let Some(case) = decided
            .case
            .as_deref()
            .filter(|_| can_be_approved(decision))
        else {
            let why = format!(
                "{reason} The user can run it themselves, or run `sayso doctor` to see what is wrong."
            );
            return Ok((checkpoint.reply(HookAnswer::Block(why)), None));
        };
        let at_dialog = checkpoint.dialog == Dialog::Coming;
        let hold = Hold::new(
            origin.clone(),
            case.request.call.clone(),
            decision.message.clone(),
            at_dialog,
        );
        hold.put(&self.store, Status::Waiting)?;
        let why = format!(
            "{reason} The call is held. To let it through once, the user runs `sayso approve {}` in a terminal \
             of their own, and then asks for exactly the same call again. Do not work around this.",
            hold.id()
        );
        Ok((
            checkpoint.reply(HookAnswer::Block(why)),
            Some(wire::Event::Held),
        ))
    }
}

/// An approval lifts neither a breakdown of the component nor, in Enforce, a log that cannot be trusted.
fn can_be_approved(decision: &Decision) -> bool {
    let unlogged = |gate: &HealthGate| {
        matches!(
            gate,
            HealthGate::AuditHealth | HealthGate::ReviewAcknowledgement
        )
    };
    let broke_down = decision.assessment.effects.is_empty();
    !(broke_down || decision.mode == Mode::Enforce && decision.tripped.iter().any(unlogged))
}
