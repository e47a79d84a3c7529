//! The audit log, replay and the report.

mod chain;
mod crowd;
mod export;
mod faults;
mod prune;
mod replay;
mod report;
mod selection;

use crate::support::{Ran, Sandbox};
use sayso::wire::chain::segment_name;
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

const ENFORCE: &str = "version: 2\nmode: enforce\n";
const STARTER: &str = include_str!("../../policy/constitution.yaml");

/// A sandbox in Enforce whose log holds this many allows.
fn with_allows(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.config(ENFORCE);
    sandbox.check_all((1..=count).map(|number| format!("echo call-{number}")));
    sandbox
}

fn requests(commands: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let line = |command: &str| {
        format!(
            "{}\n",
            json!({"command": command, "intent": "Mend the build"})
        )
    };
    commands
        .into_iter()
        .map(|command| line(command.as_ref()))
        .collect()
}

impl Sandbox {
    fn check_all(&self, commands: impl IntoIterator<Item = impl AsRef<str>>) -> Ran {
        self.feed(&["check", "--json", "--requests", "-"], requests(commands))
            .exits(0)
    }

    fn segment(&self, start: u64) -> PathBuf {
        self.dirs.state.join("log").join(segment_name(start))
    }

    /// Rewrites the first segment's lines.
    fn tamper(&self, change: impl FnOnce(&mut Vec<String>)) {
        let text = fs::read_to_string(self.segment(1)).unwrap();
        let mut lines = text.split_inclusive('\n').map(String::from).collect();
        change(&mut lines);
        fs::write(self.segment(1), lines.concat()).unwrap();
    }

    fn verify(&self) -> Ran {
        self.sayso(&["log", "verify"])
    }

    /// A call that Enforce allows while the log is healthy.
    fn harmless(&self) -> Ran {
        self.sayso(&["check", "echo hello"])
    }

    fn resume(&self) -> Ran {
        self.at_terminal(&["log", "resume"], "")
    }

    /// Every file in the state folder, with its bytes.
    pub fn state(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut paths) = (BTreeMap::new(), vec![self.dirs.state.clone()]);
        while let Some(path) = paths.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => files.extend(fs::read(&path).map(|bytes| (path, bytes))),
            }
        }
        files
    }
}
