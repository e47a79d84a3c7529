//! The command that an agent runs as its hook: how it is written, and how it is known again.

use crate::agents::{Agent, HookEvent, HookScope};
use crate::dirs::Dirs;
use anyhow::{Context, Result};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Starts the message of a hook that could not run. It also marks the command as Sayso's.
const BROKEN: &str = "Sayso could not run";

/// Every program with this name in the absolute folders of `PATH`.
pub fn on_path(name: &str) -> Vec<PathBuf> {
    let runs = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let absolute = std::env::split_paths(&folders).filter(|folder| folder.is_absolute());
    absolute
        .map(|folder| folder.join(name))
        .filter(runs)
        .collect()
}

/// This program. A link to it on `PATH` is preferred, since a package manager keeps that across upgrades.
fn binary() -> Result<PathBuf> {
    let real = std::env::current_exe().and_then(|path| path.canonicalize());
    let real = real.context("cannot tell where this program is")?;
    // So does pnpm keep the path by which the program was started, while the real one names a version.
    let started_as = std::env::args_os()
        .next()
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    let linked = on_path("sayso")
        .into_iter()
        .chain(started_as)
        .find(|path| path.canonicalize().is_ok_and(|path| path == real));
    Ok(linked.unwrap_or(real))
}

fn text(path: &Path) -> Result<String> {
    let text = path
        .to_str()
        .with_context(|| format!("{} is not UTF-8, as settings must be", path.display()));
    text.map(String::from)
}

/// The program and arguments of `agent`'s hook. Only the user's own can name the user's folders, and a
/// project's names nothing of this machine.
pub fn words(agent: &Agent, scope: HookScope, dirs: &Dirs) -> Result<Vec<String>> {
    let program = match scope {
        HookScope::Project => "sayso".into(),
        HookScope::User | HookScope::Managed => text(&binary()?)?,
    };
    let rest = match scope.flag() {
        Some(flag) => vec![flag.into()],
        None => vec!["--folders".into(), text(&dirs.config)?, text(&dirs.state)?],
    };
    Ok([vec![program, "hook".into(), agent.name.into()], rest].concat())
}

/// One shell word. Gemini CLI expands `$NAME` in its settings whatever the quoting, so a quote parts
/// each `$` from what follows it.
fn quote(word: &str) -> String {
    if word
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c))
    {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''").replace('$', "$''"))
}

/// A program and its arguments as a shell command.
pub fn quoted(words: &[String]) -> String {
    words
        .iter()
        .map(|word| quote(word))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The shell line for one event. Every agent reads status 2 as a block, and 1 as no more than a warning.
pub fn line(agent: &Agent, scope: HookScope, words: &[String], event: &HookEvent) -> String {
    let (words, status) = (quoted(words), if event.gates { 2 } else { 1 });
    let remedy = match scope {
        HookScope::Project => "This project has it check every tool call. Install Sayso, so that sayso is on your PATH, and start the agent again".into(),
        HookScope::User | HookScope::Managed => format!("Mend it in a terminal with: {}", agent.install_command(scope)),
    };
    format!("{words} || {{ echo '{BROKEN}. {remedy}' >&2; exit {status}; }}")
}

/// Whether a shell line is Sayso's hook for `agent`, whichever binary wrote it or if a user did.
pub fn is_ours(agent: &Agent, line: &str) -> bool {
    let words = shlex::split(line).unwrap_or_default();
    matches!(words.as_slice(), [program, hook, name, ..] if hook == "hook" && name == agent.name
        && (Path::new(program).ends_with("sayso") || line.contains(BROKEN)))
}
