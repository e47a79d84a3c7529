//! Who may run the commands that change Sayso itself.
//!
//! Each asks the evaluator, as the operator, with facts that this process found out for itself. It asks
//! under the built-in constitution, so that no pinned file can widen this or lock its user out.

use super::output;
use crate::agents::AGENTS;
use crate::log::FileLog;
use crate::runtime::{Evaluator, Module};
use crate::store::Source;
use crate::wire::{Actors, Admin, Circumstances, Entry, PolicyRequest, printable};
use crate::{AuditLog, Options};
use anyhow::{Result, bail};
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// How long to wait for another writer of the log.
const PATIENCE: Duration = Duration::from_secs(5);
/// Set by several agents, Sayso's own and others, for the commands that they run.
const ANY_AGENT: &str = "AI_AGENT";

/// Fails unless a human is asking, and records the answer either way. `command` and `subject` are those
/// of [`Admin`].
pub fn require(options: &Options, command: &str, subject: &str) -> Result<()> {
    record(options, ask(options, command, subject)?);
    Ok(())
}

/// As [`require`], but leaves it to the caller to [`record`] an allow, once the thing is really done.
pub fn ask(options: &Options, command: &str, subject: &str) -> Result<Admin> {
    petition(options, command, subject, io::stdin().is_terminal())
}

/// As [`ask`], to pin a file in a container or CI job. The digest, which whoever wrote the job has
/// vouched for, stands in for the terminal. An agent is refused all the same.
pub fn ask_by_digest(options: &Options, digest: &str) -> Result<Admin> {
    petition(options, "pin", digest, true)
}

/// The environment variable which shows that an agent started this command, if one does.
pub fn agent_mark() -> Option<&'static str> {
    let mut marks = AGENTS
        .iter()
        .flat_map(|agent| agent.marks)
        .chain([&ANY_AGENT]);
    marks
        .find(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
        .copied()
}

fn petition(options: &Options, command: &str, subject: &str, terminal: bool) -> Result<Admin> {
    let mark = agent_mark();
    let facts = [("terminal", terminal), ("inside_agent", mark.is_some())];
    let facts = Circumstances(facts.map(|(key, value)| (key.into(), value.into())).into());

    let store = options.store();
    let (instance, _) =
        Module::open(&Source::BuiltIn, &store)?.with_constitution(&Source::BuiltIn, &store)?;
    let petition = PolicyRequest::new(&Actors::default().operator, "administer", "sayso", facts);
    let answer = Evaluator::new(instance)?.decide(petition)?;
    let admin = Admin {
        command: command.into(),
        subject: subject.into(),
        allowed: answer.allowed,
        reason_code: answer.reason_code,
    };
    if admin.allowed {
        return Ok(admin);
    }
    record(options, admin);
    let why = match mark {
        Some(name) => format!("this one was started by an agent ({name} is set)"),
        None => "standard input is not a terminal".into(),
    };
    bail!(
        "only a human can run this command, and {why}; run it yourself, in a terminal of your own"
    )
}

/// Adds a privileged command to the log. A log that is broken must not keep its owner from mending or
/// removing Sayso, so a failure is only a warning.
pub fn record(options: &Options, admin: Admin) {
    if let Err(error) =
        FileLog::new(&options.store()).append(&Entry::Admin(admin), Instant::now() + PATIENCE)
    {
        output::warning(&printable(&format!(
            "this command was not recorded: {error}"
        )));
    }
}

/// Puts a question to the human at the terminal. Anything but a yes is a no.
pub fn confirm(question: &str) -> Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
