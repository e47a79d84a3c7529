//! Runs an installed hook as its agent would, with a call that it must block. Nothing runs the call.

use crate::agents::{Agent, HOOK_TIMEOUT};
use crate::history::CANARY_SESSION;
use crate::wire::excerpt;
use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// Forbidden under every constitution and in every mode, so no model is asked about it.
pub const CANARY: &str = "sayso uninstall";
/// The most of a hook's output that is read.
const MAX_OUTPUT_BYTES: u64 = 64 * 1024;

/// Fails unless the program and arguments in `words` block the canary, and give `reason` for it. A hook
/// that blocks everything because it is broken gives another.
pub fn run(agent: &Agent, words: &[String], folder: &Path, reason: &str) -> Result<()> {
    let (program, arguments) = words.split_first().context("its command is empty")?;
    let session = format!("{CANARY_SESSION}{:016x}", getrandom::u64()?);
    let event = (agent.shell_event)(&session, &folder.to_string_lossy(), CANARY);
    // Files, unlike pipes, cannot fill up or be held open by a process that the hook leaves behind.
    let [mut input, output, errors] = [
        tempfile::tempfile()?,
        tempfile::tempfile()?,
        tempfile::tempfile()?,
    ];
    input.write_all(event.to_string().as_bytes())?;
    input.rewind()?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).process_group(0);
    command
        .stdin(input)
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?);
    let mut hook = command
        .spawn()
        .with_context(|| format!("cannot start {program}"))?;
    let deadline = Instant::now() + HOOK_TIMEOUT;
    let status = loop {
        if let Some(status) = hook.try_wait()? {
            break status;
        }
        if Instant::now() > deadline {
            kill_process_group(Pid::from_child(&hook), Signal::KILL)?;
            hook.wait()?;
            bail!("it gave no answer within {} s", HOOK_TIMEOUT.as_secs());
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    let (output, errors) = (text(output)?, text(errors)?);
    ensure!(
        status.success(),
        "it failed ({status}): {}",
        excerpt(errors.lines().next().unwrap_or_default(), 300)
    );
    ensure!(
        output.contains(agent.blocked_mark),
        "it did not block the call"
    );
    ensure!(
        output.contains(reason),
        "it blocked the call without deciding it: {}",
        excerpt(output.trim(), 500)
    );
    Ok(())
}

fn text(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
