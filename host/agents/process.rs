//! Finds how the agent that runs this hook was started. Most agents tell a hook nothing of whether a
//! human is there to see a dialog, and their command line does.

use std::path::Path;
use std::process::Command;

/// How far up the agent can be: there may be a shell or two between it and the hook.
const MAX_GENERATIONS: usize = 4;

/// Whether the nearest ancestor that runs `program` was given any of `words`.
pub(super) fn started_with(program: &str, words: &[&str]) -> bool {
    let mut pid = std::os::unix::process::parent_id();
    for _ in 0..MAX_GENERATIONS {
        let Some((parent, arguments)) = from_proc(pid).or_else(|| from_ps(pid)) else { break };
        // A script comes after its interpreter and that one's options.
        let mut operands = arguments.iter().filter(|word| !word.starts_with('-')).take(2);
        if operands
            .any(|word| !word.contains(" hook ") && Path::new(word).file_stem() == Some(program.as_ref()))
        {
            return arguments
                .iter()
                .any(|word| word.split('=').next().is_some_and(|word| words.contains(&word)));
        }
        pid = parent;
    }
    false
}

/// A process's parent and arguments, on Linux.
fn from_proc(pid: u32) -> Option<(u32, Vec<String>)> {
    let read = |name| std::fs::read(format!("/proc/{pid}/{name}")).ok();
    let status = read("status")?;
    let parent = String::from_utf8_lossy(&status)
        .lines()
        .find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())?;
    Some((parent, String::from_utf8_lossy(&read("cmdline")?).split('\0').map(String::from).collect()))
}

/// The same elsewhere, where a space within an argument looks like one between two.
fn from_ps(pid: u32) -> Option<(u32, Vec<String>)> {
    let listed =
        Command::new("/bin/ps").args(["-ww", "-o", "ppid=", "-o", "args=", "-p", &pid.to_string()]).output();
    let line = String::from_utf8(listed.ok()?.stdout).ok()?;
    let mut words = line.split_whitespace();
    Some((words.next()?.parse().ok()?, words.map(String::from).collect()))
}
