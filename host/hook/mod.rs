//! `sayso hook AGENT`: one event in, one answer out.
//!
//! Whatever goes wrong, a tool call ends in a dialog or a block, and any other event goes on. The answer
//! is always on standard output with status 0, because agents read other statuses in different ways and
//! most of them let the call run.

mod decide;
mod failsafe;
mod observe;
pub mod worker;

use crate::agents::event::{AgentEvent, Checkpoint, Dialog, HookAnswer, HookReply, HookStep};
use crate::agents::payload::Payload;
use crate::agents::{AGENTS, Agent};
use crate::dirs::Dirs;
use crate::log::FileLog;
use crate::overrides::{Overrides, current_folder};
use crate::session::{SessionFile, SessionState};
use crate::store::Store;
use crate::wire::{AppendError, Breakdown, Digests, Entry, MAX_REQUEST_BYTES, Origin, printable};
use crate::workspace::Workspace;
use crate::{AuditLog, Gate, Options, SessionModel, TIME_TO_RECORD};
use anyhow::{Context, Result, anyhow};
use std::io::{self, IsTerminal, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

/// How much of an oversized event is read and dropped, so that the agent's write does not fail.
const MAX_DRAINED_BYTES: u64 = 1 << 30;

/// One run of the hook.
struct Hook<'a> {
    agent: &'static Agent,
    event: &'a AgentEvent<'a>,
    overrides: &'a Overrides,
    dirs: Dirs,
    store: Store,
    cwd: String,
}

/// Answers the event on standard input and exits. `overrides` holds what is wrong with the command line, if
/// anything is.
pub fn run(agent: &'static Agent, overrides: Result<Overrides, String>) -> ! {
    failsafe::arm(stopped(agent, &(agent.read)(&Payload::default()).step));
    let (bytes, unread) = read_input();
    let mut payload = Payload::parse(&bytes);
    payload.flaw = unread.or(payload.flaw);
    let event = (agent.read)(&payload);
    failsafe::prepare(stopped(agent, &event.step));
    let (overrides, flaw) = match overrides {
        Ok(overrides) => (overrides, payload.flaw.take()),
        Err(misuse) => (Overrides::default(), Some(misuse)),
    };
    let answered = catch_unwind(AssertUnwindSafe(|| answer(agent, &overrides, &event, flaw)));
    let error = answered
        .unwrap_or_else(|_| Err(anyhow!("it met a bug of its own")))
        .err();
    if let Some(error) = error {
        let problem = format!("{error:#}");
        send(agent, &failure(&event.step, &problem));
        record_failure(agent, &overrides, &event, problem);
    }
    failsafe::exit(0)
}

fn answer(
    agent: &'static Agent,
    overrides: &Overrides,
    event: &AgentEvent,
    flaw: Option<String>,
) -> Result<()> {
    if crate::model::is_inside_judge() {
        let why = "Sayso's judge runs no tools. Unset SAYSO_JUDGE if this is not the judge.";
        send(
            agent,
            &match &event.step {
                HookStep::Decide(_, checkpoint) => checkpoint.reply(HookAnswer::Block(why.into())),
                _ => HookReply::default(),
            },
        );
        return Ok(());
    }
    let dirs = overrides.dirs()?;
    let cwd = match event.cwd.as_deref() {
        Some(cwd) if cwd.starts_with('/') => cwd.into(),
        other => current_folder()?
            .join(other.unwrap_or_default())
            .components()
            .as_path()
            .to_string_lossy()
            .into(),
    };
    let hook = Hook {
        agent,
        event,
        overrides,
        store: Store::new(&dirs.state),
        dirs,
        cwd,
    };
    let sound = flaw.map_or(Ok(()), |problem| Err(anyhow!("{problem}")));
    let mut reply = match &event.step {
        HookStep::Decide(tool, checkpoint) => {
            return sound.and_then(|()| hook.decide(tool, *checkpoint));
        }
        HookStep::Start => {
            crate::runtime::remove_damaged(&hook.store);
            hook.greet(None, sound)?
        }
        HookStep::Prompt(prompt) => hook.greet(Some(prompt), sound)?,
        HookStep::Outcome(tool, outcome) => hook.note_outcome(tool, *outcome)?,
        HookStep::TurnEnded => hook.end_turn(),
        HookStep::End => hook.end_session()?,
        HookStep::Other => HookReply::default(),
    };
    if agent.mute_at_dialog && matches!(event.step, HookStep::Prompt(_) | HookStep::TurnEnded) {
        reply.notices.extend(hook.session().take_postponed());
    }
    send(agent, &reply);
    if matches!(event.step, HookStep::Start) {
        crate::session::prune(&hook.store);
        crate::approval::prune(&hook.store);
    }
    Ok(())
}

/// The event, and why it is not whole if it is not.
fn read_input() -> (Vec<u8>, Option<String>) {
    let mut stdin = io::stdin().lock();
    if stdin.is_terminal() {
        return (
            Vec::new(),
            Some("it expects an agent's event on standard input, not a terminal".into()),
        );
    }
    let mut bytes = Vec::with_capacity(16 * 1024);
    let problem = match stdin
        .by_ref()
        .take(MAX_REQUEST_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
    {
        Ok(length) if length <= MAX_REQUEST_BYTES => None,
        Ok(_) => {
            let _ = io::copy(&mut stdin.take(MAX_DRAINED_BYTES), &mut io::sink());
            Some(format!(
                "the agent's event is larger than {} MiB, the most that is read",
                MAX_REQUEST_BYTES >> 20
            ))
        }
        Err(error) => Some(format!("the agent's event cannot be read: {error}")),
    };
    (bytes, problem)
}

/// With no agent there is no format to answer in. Status 2 blocks on all of them, prompts included, so it
/// is kept for what may be a tool call.
pub fn exit_without_agent() -> ! {
    let (bytes, _) = read_input();
    let payload = Payload::parse(&bytes);
    let harmless = !["tool_name", "toolName"].iter().any(|key| payload.has(key))
        && AGENTS.iter().any(|agent| {
            matches!(
                (agent.read)(&payload).step,
                HookStep::Start | HookStep::Prompt(_) | HookStep::TurnEnded
            )
        });
    failsafe::exit(if harmless { 1 } else { 2 })
}

fn send(agent: &Agent, reply: &HookReply) {
    failsafe::answer(&(agent.write)(reply));
}

/// The answer for when the hook is stopped before it has one.
fn stopped(agent: &Agent, step: &HookStep) -> String {
    (agent.write)(&failure(step, "it ran out of time or was stopped"))
}

/// What a broken Sayso says.
fn failure(step: &HookStep, problem: &str) -> HookReply {
    let problem = printable(problem.trim_end_matches('.'));
    let mend = "Run `sayso doctor` in a terminal to see how to mend it.";
    match step {
        HookStep::Decide(tool, _) if tool.is_bookkeeping() => HookReply::default(),
        HookStep::Decide(_, checkpoint) => {
            let why = format!("Sayso cannot decide this call, because {problem}. {mend}");
            match checkpoint.dialog {
                Dialog::OnRequest => checkpoint.reply(HookAnswer::Ask(why)),
                Dialog::Coming => HookReply {
                    notices: vec![why],
                    ..checkpoint.reply(HookAnswer::Nothing)
                },
                Dialog::Unavailable => checkpoint.reply(HookAnswer::Block(why)),
            }
        }
        HookStep::Start | HookStep::Prompt(_) => HookReply {
            notices: vec![format!("Sayso is not working, because {problem}. {mend}")],
            ..HookReply::default()
        },
        HookStep::Outcome(..) | HookStep::TurnEnded | HookStep::End | HookStep::Other => {
            HookReply::default()
        }
    }
}

/// Records a call that never reached the gate, if the log can be written. The user has been told already.
fn record_failure(agent: &Agent, overrides: &Overrides, event: &AgentEvent, message: String) {
    let (HookStep::Decide(..), Ok(dirs)) = (&event.step, overrides.dirs()) else {
        return;
    };
    let _ = append(
        &Store::new(dirs.state),
        &Entry::Failure(Box::new(Breakdown {
            origin: origin(agent, event, String::new()),
            digests: Digests::default(),
            request: None,
            withdraws: None,
            code: "hook_failed".into(),
            message,
        })),
    );
}

fn origin(agent: &Agent, event: &AgentEvent, call: String) -> Origin {
    Origin {
        agent: agent.name.into(),
        session: event.session.clone(),
        call,
    }
}

fn append(store: &Store, entry: &Entry) -> Result<u64, AppendError> {
    FileLog::new(store).append(entry, Instant::now() + TIME_TO_RECORD)
}

impl Checkpoint {
    fn reply(self, answer: HookAnswer) -> HookReply {
        HookReply {
            answer,
            notices: Vec::new(),
            at_dialog: self.dialog == Dialog::Coming,
        }
    }
}

impl Hook<'_> {
    fn session(&self) -> SessionFile {
        SessionFile::new(&self.store, self.agent.name, &self.event.session)
    }

    /// The workspace of a session that would start with this event.
    fn workspace_here(&self) -> Workspace {
        Workspace::find(Path::new(&self.cwd), &self.dirs.home)
    }

    fn open_gate(&self, state: Option<&SessionState>) -> Result<Gate> {
        let workspace =
            state.map_or_else(|| self.workspace_here(), |state| state.workspace.clone());
        let model = self
            .event
            .model
            .as_ref()
            .or(state.and_then(|state| state.model.as_ref()));
        let session_model = Some(SessionModel {
            agent: self.agent.name.into(),
            ..model.cloned().unwrap_or_default()
        });
        let options = Options {
            session_model,
            ..Options::with(self.dirs.clone(), workspace)
        };
        Gate::open(self.overrides.apply(options)).context("the gate does not open")
    }
}
