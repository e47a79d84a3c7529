//! `sayso hook AGENT`: one event in, one answer out.
//!
//! Whatever goes wrong, a tool call ends in a dialog or a block, and any other event goes on. The answer
//! is always on standard output with status 0, because agents read other statuses in different ways and
//! most of them let the call run.

mod decide;
mod failsafe;
mod observe;
mod scopes;
pub mod worker;

use crate::agents::event::{AgentEvent, Dialog, HookAnswer, HookReply, HookStep};
use crate::agents::payload::Payload;
use crate::agents::{AGENTS, Agent, HookScope};
use crate::dirs::Dirs;
use crate::log::FileLog;
use crate::overrides::{Overrides, current_folder};
use crate::session::{SessionFile, SessionState};
use crate::store::Store;
use crate::wire::{AppendError, Breakdown, Digests, Entry, MAX_REQUEST_BYTES, Origin, printable};
use crate::workspace::Workspace;
use crate::{AuditLog, Gate, Options, SessionModel, TIME_TO_RECORD};
use anyhow::{Context, Result, anyhow};
use failsafe::LastResort;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// How much of an oversized event is read and dropped, so that the agent's write does not fail.
const MAX_DRAINED_BYTES: u64 = 1 << 30;

/// With `=SESSION` and the hook's folders, this makes `sayso hook AGENT` run [`record_stop`].
pub const STOPPED_FLAG: &str = "--stopped";
const STOPPED: &str = "it ran out of time or was stopped";

/// One run of the hook.
struct Hook<'a> {
    agent: &'static Agent,
    scope: HookScope,
    payload: &'a Payload<'a>,
    event: &'a AgentEvent<'a>,
    overrides: &'a Overrides,
    dirs: Dirs,
    store: Store,
    cwd: String,
}

/// Answers the event on standard input and exits. `overrides` holds what is wrong with the command line, if
/// anything is.
pub fn run(agent: &'static Agent, scope: HookScope, overrides: Result<Overrides, String>) -> ! {
    let folders = overrides
        .as_ref()
        .map(|it| it.folders.clone())
        .unwrap_or_default();
    let last_resort = |event: &AgentEvent| {
        let session = [STOPPED_FLAG, &event.session].join("=");
        let words = ["hook", agent.name, &session]
            .map(OsString::from)
            .into_iter();
        let folders = folders.iter().map(|folder| folder.as_os_str().to_owned());
        LastResort::new(
            (agent.write)(&failure(&event.step, STOPPED)),
            words.chain(folders),
        )
    };
    failsafe::arm(last_resort(&(agent.read)(&Payload::default())));
    let (bytes, unread) = read_input();
    let mut payload = Payload::parse(&bytes);
    payload.flaw = unread.or(payload.flaw);
    let event = (agent.read)(&payload);
    failsafe::prepare(last_resort(&event));
    let (overrides, flaw) = match overrides {
        Ok(overrides) => (overrides, payload.flaw.take()),
        Err(misuse) => (Overrides::default(), Some(misuse)),
    };
    let answered = catch_unwind(AssertUnwindSafe(|| {
        answer(agent, scope, &overrides, &payload, &event, flaw)
    }));
    let error = answered
        .unwrap_or_else(|_| Err(anyhow!("it met a bug of its own")))
        .err();
    if let Some(error) = error {
        let store = overrides.dirs().map(|dirs| Store::new(dirs.state));
        let obstacle = store.as_ref().ok().and_then(crate::setup::state_obstacle);
        let problem = obstacle.map_or_else(|| format!("{error:#}"), |it| it.to_string());
        send(agent, &failure(&event.step, &problem));
        if let (HookStep::Decide(..), Ok(store)) = (&event.step, store) {
            record_failure(
                &store,
                origin(agent, &event, String::new()),
                "hook_failed",
                problem,
            );
        }
    }
    failsafe::exit(0)
}

/// What a hook that was stopped turns into once it has answered, since a signal handler can write no record.
pub fn record_stop(agent: &Agent, session: &str, overrides: &Overrides) -> ! {
    failsafe::exit_within(TIME_TO_RECORD * 2);
    if let Ok(dirs) = overrides.dirs() {
        let origin = Origin {
            agent: agent.name.into(),
            session: session.into(),
            call: String::new(),
        };
        record_failure(
            &Store::new(dirs.state),
            origin,
            "hook_stopped",
            STOPPED.into(),
        );
    }
    failsafe::exit(0)
}

fn answer(
    agent: &'static Agent,
    scope: HookScope,
    overrides: &Overrides,
    payload: &Payload,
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
        scope,
        payload,
        event,
        overrides,
        store: Store::new(&dirs.state),
        dirs,
        cwd,
    };
    let sound = flaw.map_or(Ok(()), |problem| Err(anyhow!("{problem}")));
    let state = hook.session().read();
    let reply = match &event.step {
        _ if hook.is_left_to_another(state.as_ref()) => HookReply::default(),
        HookStep::Decide(tool, checkpoint) => {
            return sound.and_then(|()| hook.decide(tool, *checkpoint, state));
        }
        HookStep::Start => {
            crate::runtime::remove_damaged(&hook.store);
            hook.greet(None, sound)?
        }
        HookStep::Prompt(prompt) => hook.greet(Some(prompt), sound)?,
        HookStep::Outcome(tool, outcome) => hook.note_outcome(tool, *outcome)?,
        HookStep::FolderAdded(folder) => hook.add_folder(folder)?,
        HookStep::TurnEnded => hook.end_turn(),
        HookStep::DialogRefused => hook.note_refusal()?,
        HookStep::End => hook.end_session()?,
        HookStep::Other => HookReply::default(),
    };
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
                Dialog::Unavailable | Dialog::NotForSkills => {
                    checkpoint.reply(HookAnswer::Block(why))
                }
            }
        }
        HookStep::Start | HookStep::Prompt(_) => HookReply {
            notices: vec![format!("Sayso is not working, because {problem}. {mend}")],
            ..HookReply::default()
        },
        _ => HookReply::default(),
    }
}

/// Records a call that never reached the gate, if the log can be written. The user has been told already.
fn record_failure(store: &Store, origin: Origin, code: &str, message: String) {
    let failure = Breakdown {
        origin,
        digests: Digests::default(),
        request: None,
        withdraws: None,
        code: code.into(),
        message,
    };
    let _ = append(store, &Entry::Failure(Box::new(failure)));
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
        let mut options = Options {
            session_model,
            ..Options::with(self.dirs.clone(), workspace)
        };
        if let Some(SessionState { setup, added, .. }) = state {
            options.added = [setup.added.as_slice(), added].concat();
            // A link in the place of one would open whatever it leads to.
            let unlinked = |folders: &[PathBuf]| {
                folders
                    .iter()
                    .filter(|folder| !folder.is_symlink())
                    .cloned()
                    .collect()
            };
            options.notes = unlinked(&setup.notes);
            options.plans = unlinked(&setup.plans);
        }
        Gate::open(self.overrides.apply(options)).context("the gate does not open")
    }
}
