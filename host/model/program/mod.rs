//! An agent's own program as the judge, for people who have a subscription and no key.
//!
//! It runs in an empty folder below the state folder, so no project's settings apply and no agent can
//! plant any. Whatever it starts is killed with it.

pub(super) mod claude;
pub(super) mod codex;

pub(super) use claude::CLAUDE;
pub(super) use codex::CODEX;

use super::api::Completed;
use super::environment::{INSIDE_JUDGE, SESSION_KEY};
use super::failure::unavailable;
use super::limits::{MAX_BODY_BYTES, too_large, within};
use crate::store::Store;
use crate::wire::{Failure, FailureCode, Question};
use rustix::process::{Pid, Signal, kill_process_group};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// Where in the state folder the programs run.
const FOLDER: &str = "judging";

pub(super) struct Program {
    name: &'static str,
    /// Adds the arguments and the environment, and returns what to send on standard input.
    prepare: fn(&mut Command, &ProgramJob<'_>) -> Result<String, Failure>,
    /// Reads standard output, which is not empty.
    read: fn(&[u8]) -> Result<Completed, Failure>,
}

/// One run of a program.
struct ProgramJob<'a> {
    model: &'a str,
    question: &'a Question,
    home: &'a Path,
    folder: &'a Path,
}

impl ProgramJob<'_> {
    /// Writes a file that lasts as long as the run.
    fn file(&self, name: &str, text: &str) -> Result<PathBuf, Failure> {
        let path = self.folder.join(name);
        fs::write(&path, text).map(|()| path).map_err(cannot_run)
    }
}

/// A program that has been found.
pub(super) struct Launcher {
    program: &'static Program,
    path: PathBuf,
    /// What is left of `PATH`, in which the program looks for its interpreter.
    search: Vec<PathBuf>,
    home: PathBuf,
}

fn cannot_run(error: impl std::fmt::Display) -> Failure {
    FailureCode::ModelUnreachable.because(format!("cannot run the agent's program: {error}"))
}

/// The secrets that a program gets from the environment, and so could repeat.
pub(super) fn inherited_keys() -> Vec<String> {
    let is_secret = |name: &str| {
        ["KEY", "TOKEN", "SECRET"]
            .iter()
            .any(|word| name.ends_with(word))
    };
    let secrets = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_secret));
    secrets
        .filter_map(|(_, value)| value.into_string().ok())
        .collect()
}

impl Launcher {
    /// Looks on `PATH`, but not in the workspace, where the agent could write a judge of its own.
    pub fn find(
        program: &'static Program,
        home: &Path,
        workspace: &[PathBuf],
    ) -> Result<Self, Failure> {
        let in_workspace = |path: &Path| {
            let real = crate::probe::real_path(path).unwrap_or_else(|| path.into());
            workspace.iter().any(|root| real.starts_with(root))
        };
        let search: Vec<PathBuf> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .filter(|folder| folder.is_absolute() && !in_workspace(folder))
                .collect();
        let runs = |path: &PathBuf| {
            path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok()
        };
        let path = search
            .iter()
            .map(|folder| folder.join(program.name))
            .find(|it| runs(it) && !in_workspace(it));
        let missing = || {
            unavailable(format!(
                "there is no `{}` on the PATH outside the workspace",
                program.name
            ))
        };
        Ok(Self {
            program,
            path: path.ok_or_else(missing)?,
            search,
            home: home.into(),
        })
    }

    pub fn name(&self) -> &'static str {
        self.program.name
    }

    pub fn ask(
        &self,
        model: &str,
        question: &Question,
        store: &Store,
        deadline: Instant,
    ) -> Result<Completed, Failure> {
        store.create_folder(FOLDER).map_err(cannot_run)?;
        let folder = tempfile::tempdir_in(store.path(FOLDER)).map_err(cannot_run)?;
        let job = ProgramJob {
            model,
            question,
            home: &self.home,
            folder: folder.path(),
        };
        let mut command = Command::new(&self.path);
        let input = (self.program.prepare)(&mut command, &job)?;
        let complaints = job.file("stderr", "")?;
        command
            .current_dir(job.folder)
            .env("PWD", job.folder)
            .env(
                "PATH",
                std::env::join_paths(&self.search).map_err(cannot_run)?,
            )
            .env(INSIDE_JUDGE, "1")
            .env_remove(SESSION_KEY)
            .stdin(File::open(job.file("stdin", &input)?).map_err(cannot_run)?)
            .stderr(File::create(&complaints).map_err(cannot_run)?);
        let output = output_of(&mut command, deadline)?;
        if output.trim_ascii().is_empty() {
            let said = crate::files::read_at_most(&complaints, MAX_BODY_BYTES).unwrap_or_default();
            let detail = format!(
                "`{}` gave no answer: {}",
                self.name(),
                String::from_utf8_lossy(&said).trim()
            );
            return Err(FailureCode::ModelError.because(detail));
        }
        (self.program.read)(&output)
    }
}

/// All that the program prints. Its status adds nothing, since the output says how the turn ended.
fn output_of(command: &mut Command, deadline: Instant) -> Result<Vec<u8>, Failure> {
    let mut child = command
        .stdout(Stdio::piped())
        .process_group(0)
        .spawn()
        .map_err(cannot_run)?;
    let stdout = child.stdout.take();
    let output = within(deadline, move || {
        let mut output = Vec::new();
        let read = stdout.map_or(Ok(0), |it| {
            it.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut output)
        });
        if read.map_err(cannot_run)? > MAX_BODY_BYTES {
            Err(too_large())
        } else {
            Ok(output)
        }
    });
    // The child has not been reaped, so its id still names its group and no other.
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    let _ = child.wait();
    output
}
