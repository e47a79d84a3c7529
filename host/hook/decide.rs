//! Puts a tool call to the gate, and brings the verdict to the agent by whatever means it offers.

use super::{Hook, origin, send};
use crate::Ask;
use crate::agents::RuleSources;
use crate::agents::event::{Checkpoint, Dialog, HookAnswer, HookReply};
use crate::agents::session_setup::SessionSetup;
use crate::agents::tools::ToolUse;
use crate::approval::{self, Hold, Status};
use crate::session::{OpenDialog, SessionState};
use crate::wire::{
    self, Decision, Delegates, HealthGate, Mode, QueryKind, Session, SettingsChanges, Stage,
    Verdict, excerpt, printable,
};
use anyhow::{Error, Result};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::Arc;

/// How much of a refused call the judge is reminded of.
const MAX_SUMMARY_CHARS: usize = 300;

impl Hook<'_> {
    pub(super) fn decide(
        &self,
        tool: &ToolUse,
        mut checkpoint: Checkpoint,
        state: Option<SessionState>,
    ) -> Result<()> {
        if tool.is_bookkeeping() {
            send(self.agent, &HookReply::default());
            return Ok(());
        }
        let (call, changes) = tool.call(&self.cwd).map_err(Error::msg)?;
        let file = self.session();
        let gate = ManuallyDrop::new(self.open_gate(state.as_ref())?);
        // Without a key nothing can have been held, and the gate reports what is wrong with the state folder.
        let origin = origin(self.agent, self.event, gate.name(&call).unwrap_or_default());
        let at_dialog = checkpoint.dialog == Dialog::Coming;
        let project = gate.options().workspace.roots.first().map(PathBuf::as_path);
        let unknown = SessionSetup::default();
        let sources = RuleSources {
            settings: &self.agent.settings,
            folder: self.agent.folder(&self.dirs.home),
            home: &self.dirs.home,
            project,
            setup: state.as_ref().map_or(&unknown, |state| &state.setup),
        };
        (self.agent.apply_own_rules)(&mut checkpoint, &call, &sources);
        let approved = Hold::claim(
            &self.store,
            &origin,
            if at_dialog {
                Status::Passing
            } else {
                Status::Approved
            },
        );
        // A yes to a call inside the sandbox is no yes to the same call outside it.
        let leaves_sandbox = self.event.leaves_sandbox;
        let approved = approved.filter(|hold| hold.at_dialog || !leaves_sandbox);
        let lasting = || approval::find_lasting(&gate, &origin, &call, at_dialog || leaves_sandbox);
        let approval = approved.as_ref().map(Hold::id).or_else(lasting);
        let unseen = || Session {
            observed: false,
            turn_recorded: false,
            prompts: Vec::new(),
        };
        let began = state.as_ref().map(SessionState::generation);
        let settings_changes = crate::setup::settings_changes(&call, &changes, &self.dirs.home);
        let decided = gate.decide(Ask {
            known: vec![
                SettingsChanges {}.answered(&settings_changes),
                Delegates {}.answered(&tool.delegates()),
            ],
            call: call.clone(),
            agent: origin.agent.clone(),
            session_id: origin.session.clone(),
            session: state
                .as_ref()
                .map_or_else(unseen, |state| state.facts(self.event.turn.as_deref())),
            drops_unread_prompts: true,
            refusals: state
                .iter()
                .flat_map(|state| state.refusals.clone())
                .collect(),
            stage: checkpoint.stage,
            approval,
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
        // A log that cannot be written says only that, which is no help.
        let unlogged =
            decided.seq.is_none() || decided.decision.tripped.contains(&HealthGate::AuditHealth);
        let obstacle = unlogged
            .then(|| crate::setup::state_obstacle(&self.store))
            .flatten();
        let obstacle =
            obstacle.map(|obstacle| format!("Sayso cannot record calls, because {obstacle}"));
        let reason = || match &obstacle {
            Some(obstacle) => printable(&format!("Sayso: {message} {obstacle}")).into_owned(),
            None => format!("Sayso: {}", printable(message)),
        };
        // No answer of Sayso's counts at a dialog that the user's own rule has raised.
        let answers_dialog = leaves_sandbox || (at_dialog && checkpoint.stage != Stage::Reserved);
        let hold = || {
            Hold::new(&gate, &call, &decided, answers_dialog)
                .filter(|_| can_be_approved(&decided.decision))
        };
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
                if let Some(hold) = asked.then(hold).flatten() {
                    hold.note_shown(&self.store);
                }
                (
                    checkpoint.reply(HookAnswer::Nothing),
                    asked.then_some(wire::Event::Asked),
                )
            }
            Verdict::Defer => {
                self.reach_a_human(&decided.decision, hold(), checkpoint, reason())?
            }
        };
        let news = warnings
            .iter()
            .filter(|warning| !state.as_ref().is_some_and(|state| state.has_told(warning)));
        reply.notices.extend(
            news.chain(&obstacle)
                .map(|warning| printable(warning).into_owned()),
        );
        if let (Some(wire::Event::Asked), Some(case)) = (outcome, &decided.case) {
            self.session().note_dialog(&OpenDialog {
                call: origin.call.clone(),
                summary: excerpt(&case.request.call.summary(), MAX_SUMMARY_CHARS).into(),
            });
        }
        // The outcome goes first, so that it stands in the log before what the agent does next.
        reply.notices.extend(
            outcome
                .and_then(|outcome| self.record(origin, outcome))
                .filter(|_| warnings.is_empty()),
        );
        send(self.agent, &reply);
        if let Some(case) = gate.awaiting_opinion(&decided) {
            super::worker::opine_later(&gate, case);
        }
        Ok(())
    }

    /// The answer to a `defer`, and what becomes of the call by it.
    fn reach_a_human(
        &self,
        decision: &Decision,
        hold: Option<Hold>,
        checkpoint: Checkpoint,
        reason: String,
    ) -> Result<(HookReply, Option<wire::Event>)> {
        let attended = matches!(checkpoint.dialog, Dialog::OnRequest | Dialog::Coming)
            && !(self.agent.is_unattended)();
        let noticed = |reason| HookReply {
            notices: vec![reason],
            ..checkpoint.reply(HookAnswer::Nothing)
        };
        let advice = hold
            .as_ref()
            .and_then(|hold| hold.repeat_advice(&self.store))
            .unwrap_or_default();
        if let Some(hold) = hold.as_ref().filter(|_| attended) {
            hold.note_shown(&self.store);
        }
        match checkpoint.dialog {
            // Where a dialog event follows, that one records it.
            Dialog::OnRequest if attended => {
                let asked = (!self.agent.reports_dialogs).then_some(wire::Event::Asked);
                return Ok((checkpoint.reply(HookAnswer::Ask(reason + &advice)), asked));
            }
            Dialog::Coming if attended => {
                // Where Sayso has asked for this dialog, the call is not being repeated.
                let advice = if checkpoint.stage == Stage::Reserved {
                    ""
                } else {
                    &advice
                };
                return Ok((noticed(reason + advice), Some(wire::Event::Asked)));
            }
            // The agent will refuse the call itself, and no approval could make Sayso answer its dialog.
            Dialog::Coming
                if decision.mode == Mode::Shadow || checkpoint.stage == Stage::Reserved =>
            {
                return Ok((noticed(reason), None));
            }
            Dialog::OnRequest | Dialog::Coming | Dialog::Unavailable | Dialog::NotForSkills => {}
        }
        let Some(hold) = hold else {
            let why = format!(
                "{reason} The user can run it themselves, or run `sayso doctor` to see what is wrong."
            );
            return Ok((checkpoint.reply(HookAnswer::Block(why)), None));
        };
        hold.put(&self.store, Status::Waiting)?;
        let why = format!(
            "{reason} The call is held. To let it through once, the user runs `sayso approve {}` in a terminal \
             of their own, and then asks for exactly the same call again. Do not work around this.{advice}",
            hold.id()
        );
        let reply = HookReply {
            holds: true,
            ..checkpoint.reply(HookAnswer::Block(why))
        };
        Ok((reply, Some(wire::Event::Held)))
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
