//! The events that need no verdict: a session's start and end, the user's prompts, and what became of calls.

use super::{Hook, append, origin};
use crate::agents::event::{HookReply, HookStep, Prompt};
use crate::agents::session_setup::{MAX_ADDED_FOLDERS, SetupSources};
use crate::agents::tools::ToolUse;
use crate::log::FileLog;
use crate::session::{PROMPT_BUDGET, SessionState, abridged};
use crate::wire::{self, Entry, Mode, Origin, Outcome, printable};
use crate::{AuditLog, Gate, SessionModel, pins, setup};
use anyhow::{Error, Result, ensure};
use std::mem::ManuallyDrop;
use std::path::Path;

/// How much of a prompt is redacted. It is cut far from the ends that are kept, so no secret is split there.
const MAX_REDACTED_BYTES: usize = 16 * PROMPT_BUDGET;

impl Hook<'_> {
    /// Notes a start or a prompt, and tells the user what they have not been told in this session. Even if
    /// the event or the command line is not `sound`, the session learns that the user has spoken.
    pub(super) fn greet(&self, prompt: Option<&Prompt>, sound: Result<()>) -> Result<HookReply> {
        ensure!(
            !self.event.session.is_empty(),
            "the agent's event names no session"
        );
        let file = self.session();
        let (expected, state) = file.update(
            || self.workspace_here(),
            |state| {
                state.ended = false;
                state.start.get_or_insert_with(|| self.cwd.clone().into());
                // An address may hold a password, and an agent that tells one does so with every event.
                let model = self.event.model.clone().map(|model| SessionModel {
                    base_url: None,
                    ..model
                });
                state.model = model.or(state.model.take());
                if let Some(turn) = self.event.turn.as_deref().filter(|_| prompt.is_some()) {
                    state.begin_turn(turn);
                }
                let is_first = state.hears_first(self.scope, &self.event_mark());
                (is_first && matches!(prompt, Some(Prompt::User(_) | Prompt::Unreadable)))
                    .then(|| state.expect_prompt())
            },
        )?;
        sound?;
        let gate = ManuallyDrop::new(self.open_gate(Some(&state))?);
        let redacted = match prompt {
            // What no model will read is not kept.
            Some(Prompt::User(text)) if gate.config().consent.has_judge() => {
                Some(gate.redact(&abridged(text, MAX_REDACTED_BYTES))?)
            }
            _ => None,
        };
        // A subagent's prompt tells of the subagent's set-up.
        let mut setup = match prompt {
            Some(Prompt::Injected) => state.setup.clone(),
            _ => (self.agent.session_setup)(&self.setup_sources(&state)),
        };
        for rule in &mut setup.allowed {
            *rule = gate.redact(rule)?;
        }
        let mut news = self.news(&gate);
        if prompt.is_some()
            && let Err(error) = gate.keep_unsaved_work(Path::new(&self.cwd))
        {
            let text = format!(
                "Sayso could not copy your unsaved work, so `sayso undo` may not bring it back: {error:#}."
            );
            news.push((text.clone(), text));
        }
        file.update(
            || state.workspace,
            |state| {
                if let Some((generation, text)) = expected.zip(redacted) {
                    state.fill_prompt(generation, &text);
                }
                state.setup = setup;
                news.retain(|(subject, _)| state.tell(subject));
            },
        )?;
        Ok(HookReply {
            notices: news
                .iter()
                .map(|(_, text)| printable(text).into())
                .collect(),
            ..HookReply::default()
        })
    }

    fn setup_sources<'a>(&'a self, state: &'a SessionState) -> SetupSources<'a> {
        SetupSources {
            payload: self.payload,
            folder: self.agent.folder(&self.dirs.home),
            home: &self.dirs.home,
            start: state.start.as_deref().unwrap_or(self.cwd.as_ref()),
        }
    }

    pub(super) fn add_folder(&self, folder: &str) -> Result<HookReply> {
        self.session().amend(|state| {
            let mut added = self.setup_sources(state).existing([folder]);
            added.retain(|folder| {
                !state.added.contains(folder) && state.added.len() < MAX_ADDED_FOLDERS
            });
            state.added.extend(added);
        })?;
        Ok(HookReply::default())
    }

    /// What the user should hear once in a session, each after the subject by which it is remembered.
    fn news(&self, gate: &Gate) -> Vec<(String, String)> {
        let workspace = &gate.options().workspace;
        let drift = match self.overrides.constitution {
            Some(_) => None,
            None => pins::drift(&self.store, workspace)
                .unwrap_or_else(|error| Some(format!("{error:#}"))),
        };
        let fault = FileLog::new(&self.store).fault().map(|fault| {
            format!("Sayso's log is unhealthy: {fault}. Run `sayso log verify`, then `sayso log resume`.")
        });
        let is_start = matches!(self.event.step, HookStep::Start);
        let outdated = is_start
            .then(|| setup::outdated(self.agent, &self.dirs))
            .flatten();
        let reviewer = (self.event.has_own_reviewer
            && gate.config().consent.mode() == Mode::Enforce)
            .then(|| {
                format!(
                    "In auto mode, {}'s own reviewer stands in for Sayso's judge.",
                    self.agent.title
                )
            });
        let warnings = [gate.config().warning(), drift, fault, outdated, reviewer]
            .into_iter()
            .flatten();
        // The notice's wording changes as the session's model becomes known, and that is no news.
        let notice = gate
            .judge_notice()
            .map(|text| (gate.digests().config.clone().unwrap_or_default(), text));
        notice
            .into_iter()
            .chain(warnings.map(|text| (text.clone(), text)))
            .collect()
    }

    /// Appends an outcome to the log, and returns what to tell the user if that fails.
    pub(super) fn record(&self, origin: Origin, event: wire::Event) -> Option<String> {
        let why = append(&self.store, &Entry::Outcome(Outcome { origin, event })).err()?;
        Some(format!(
            "Sayso could not write to its log: {}. Run `sayso doctor`.",
            printable(&why.to_string())
        ))
    }

    fn report(&self, call: String, event: wire::Event) -> HookReply {
        let notices = self
            .record(origin(self.agent, self.event, call), event)
            .into_iter()
            .collect();
        HookReply {
            notices,
            ..HookReply::default()
        }
    }

    pub(super) fn note_outcome(&self, tool: &ToolUse, event: wire::Event) -> Result<HookReply> {
        if tool.is_bookkeeping() {
            return Ok(HookReply::default());
        }
        let (call, _) = tool.call(&self.cwd).map_err(Error::msg)?;
        let name = self.store.key()?.name(&call);
        let answered = matches!(event, wire::Event::Ran | wire::Event::Refused);
        let dialog = answered
            .then(|| self.session().close_dialog(Some(&name)))
            .flatten();
        if let Some(dialog) = dialog.filter(|_| event == wire::Event::Refused) {
            self.remember_refusal(dialog.summary)?;
        }
        Ok(self.report(name, event))
    }

    pub(super) fn note_refusal(&self) -> Result<HookReply> {
        if let Some(dialog) = self.session().close_dialog(None) {
            self.report(dialog.call, wire::Event::Refused);
            self.remember_refusal(dialog.summary)?;
        }
        Ok(self.end_turn())
    }

    fn remember_refusal(&self, summary: String) -> Result<()> {
        self.session().amend(|state| state.note_refusal(summary))
    }

    pub(super) fn end_turn(&self) -> HookReply {
        self.session().close_dialog(None);
        self.report(String::new(), wire::Event::TurnEnded)
    }

    pub(super) fn end_session(&self) -> Result<HookReply> {
        self.session().amend(|state| {
            state.ended = true;
            // An agent that resumes the session has forgotten them.
            state.added.clear();
        })?;
        Ok(self.end_turn())
    }
}
