//! Fetches Shadow's opinion in a process that outlives the hook, so that the agent never waits for it.
//!
//! There is a fixed number of slot files. The hook locks a free one, writes the job into it, and starts the
//! worker with that file as its standard input. The lock goes with the descriptor and ends with the worker.

use crate::overrides::Overrides;
use crate::workspace::Workspace;
use crate::{Case, Gate, Options, SessionModel};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const VERSION: u32 = 1;
const FOLDER: &str = "workers";
/// While this many are at work, further calls get no opinion.
const MAX_WORKERS: usize = 8;

/// A redacted call, and what the hook's gate was opened with.
#[derive(Serialize, Deserialize)]
struct OpinionJob {
    version: u32,
    case: Case,
    workspace: Workspace,
    folders: Vec<PathBuf>,
    session_model: Option<SessionModel>,
    config: Option<PathBuf>,
    constitution: Option<PathBuf>,
    module: Option<PathBuf>,
    pin: Option<String>,
}

/// Starts a worker for `case`, if a model resolves and a slot is free. If the config names a model that
/// does not resolve, the log is told why, which takes no waiting.
pub fn opine_later(gate: &Gate, case: Case) {
    if gate.judge_route().is_ok() {
        let _ = start(gate.options(), case);
    } else if gate.config().file.model.is_some() {
        gate.opine(case);
    }
}

fn start(options: &Options, case: Case) -> Result<()> {
    let slot = free_slot(options)?;
    let absolute = |path: &Option<PathBuf>| path.as_ref().map(std::path::absolute).transpose();
    let job = OpinionJob {
        version: VERSION,
        case,
        workspace: options.workspace.clone(),
        folders: vec![options.dirs.config.clone(), options.dirs.state.clone()],
        session_model: options.session_model.clone(),
        config: absolute(&options.config)?,
        constitution: absolute(&options.constitution)?,
        module: absolute(&options.module)?,
        pin: options.pin.clone(),
    };
    slot.set_len(0)?;
    slot.write_all_at(&serde_json::to_vec(&job)?, 0)?;
    let mut worker = Command::new(std::env::current_exe()?);
    worker
        .args(["judge", "opine"])
        .current_dir("/")
        .stdin(slot)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // A session of its own keeps it alive when the agent kills the hook's process group.
    // SAFETY: `setsid` is async-signal-safe, and the closure allocates nothing.
    unsafe { worker.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    // The hook is about to exit, after which init reaps the worker.
    Ok(worker.spawn().map(drop)?)
}

fn free_slot(options: &Options) -> Result<File> {
    let store = options.store();
    store.create_folder(FOLDER)?;
    let mut open = OpenOptions::new();
    open.read(true).write(true).create(true).mode(0o600);
    (0..MAX_WORKERS)
        .filter_map(|number| open.open(store.path(format!("{FOLDER}/{number}"))).ok())
        .find(|slot| slot.try_lock().is_ok())
        .context("every worker is busy")
}

/// The worker's whole life.
pub fn work() -> Result<()> {
    close_inherited();
    let job: OpinionJob =
        serde_json::from_reader(io::stdin().lock()).context("standard input holds no job")?;
    // The address of the session's model may hold a password.
    let _ = rustix::fs::ftruncate(io::stdin(), 0);
    ensure!(
        job.version == VERSION,
        "the job is from another version of Sayso"
    );
    let OpinionJob {
        case,
        workspace,
        folders,
        session_model,
        config,
        constitution,
        module,
        pin,
        version: _,
    } = job;
    let options = Options::with(
        Overrides {
            folders,
            ..Overrides::default()
        }
        .dirs()?,
        workspace,
    );
    Gate::open(Options {
        session_model,
        config,
        constitution,
        module,
        pin,
        ..options
    })?
    .opine(case);
    Ok(())
}

/// An agent that waits for the end of a pipe that it gave the hook would otherwise wait for the model.
fn close_inherited() {
    let listed = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let descriptors: Vec<i32> = listed
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    // The listing's own descriptor is among them, and is closed by now.
    let is_open = |descriptor: &i32| fs::symlink_metadata(format!("/dev/fd/{descriptor}")).is_ok();
    for descriptor in descriptors
        .into_iter()
        .filter(|descriptor| *descriptor > 2)
        .filter(is_open)
    {
        // SAFETY: the worker has opened nothing yet and has one thread, so nothing owns the descriptor.
        unsafe { rustix::io::close(descriptor) };
    }
}
