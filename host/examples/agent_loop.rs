//! An agent loop behind the gate, with its own log and model. It runs no tool.
//!
//!     cargo run --example agent_loop -- LOG_FILE

use anyhow::Result;
use sayso::wire::{AppendError, Call, Entry, Failure, Reply, Verdict};
use sayso::{Ask, AuditLog, Gate, Inquiry, Model, Options};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// One JSON object per line. After a failed write it reports a fault, and the gate allows nothing.
struct JsonLinesLog {
    file: File,
    count: AtomicU64,
    fault: OnceLock<String>,
}

impl AuditLog for JsonLinesLog {
    fn fault(&self) -> Option<String> {
        self.fault.get().cloned()
    }

    fn append(&self, entry: &Entry, _deadline: Instant) -> Result<u64, AppendError> {
        let store = || {
            (&self.file).write_all((entry.body()? + "\n").as_bytes())?;
            self.file.sync_data()
        };
        store().map_err(|error| {
            AppendError::Unavailable(self.fault.get_or_init(|| error.to_string()).clone())
        })?;
        Ok(self.count.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

/// A real one sends `question.system` and `question.user` to a model and returns its text.
struct StandIn;

impl Model for StandIn {
    fn ask(&self, inquiry: &Inquiry<'_>) -> Result<Reply, Failure> {
        let text = if inquiry.question.user.contains("npm test") {
            r#"{"verdict": "allow", "reason": "It runs the tests that the user asked about."}"#
        } else {
            r#"{"verdict": "defer", "reason": "The user did not ask for this."}"#
        };
        let model = "example/stand-in".into();
        Ok(Reply {
            text: text.into(),
            model,
            input_tokens: None,
            output_tokens: None,
            reused: false,
        })
    }
}

/// Puts each of an agent's commands to the gate, and prints what the agent is to do with it.
pub fn run(mut options: Options, cwd: &str, log: &Path, out: &mut impl Write) -> Result<()> {
    let file = File::options().create(true).append(true).open(log)?;
    options.log = Some(Arc::new(JsonLinesLog {
        file,
        count: AtomicU64::new(0),
        fault: OnceLock::new(),
    }));
    options.model = Some(Arc::new(StandIn));
    options.own.push(std::path::absolute(log)?);
    let gate = Gate::open(options)?;

    for command in [
        "cat README.md",
        "npm test",
        "npm install left-pad",
        "git reset --hard",
    ] {
        let ask = Ask::new(
            Call::shell(command, cwd),
            ["Fix the failing test".to_owned()],
        );
        let decision = gate.decide(ask).decision;
        let next = match decision.verdict {
            Verdict::Allow => "run it",
            Verdict::Abstain => "use your own rules",
            Verdict::Defer => "ask the user",
            Verdict::Deny => "refuse",
        };
        writeln!(out, "{command}: {next} [{}]", decision.code)?;
    }
    Ok(())
}

#[cfg(not(test))]
fn main() -> Result<()> {
    let log = std::env::args().nth(1).unwrap_or("decisions.jsonl".into());
    let cwd = std::env::current_dir()?;
    // The user's config says whether the gate may allow: `version: 2` and `mode: enforce`.
    run(
        Options::new(&cwd)?,
        &cwd.to_string_lossy(),
        log.as_ref(),
        &mut std::io::stdout(),
    )
}
