//! Copies and `sayso undo`, through the real hook. No command is run: each test does the damage itself.

mod commands;
mod properties;
mod restoring;
mod verdicts;

use super::Agent;
use crate::support::Ran;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A mode, and a file's contents or a link's target.
type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

/// All that is below `folder`, apart from git's own files.
fn tree(folder: &Path) -> Tree {
    let mut found = Tree::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, metadata) = (entry.path(), entry.metadata().unwrap());
        let contents = if path.ends_with(".git") {
            continue;
        } else if metadata.is_dir() {
            found.extend(tree(&path));
            Vec::new()
        } else if metadata.is_symlink() {
            let target = fs::read_link(&path).unwrap();
            target.into_os_string().into_encoded_bytes()
        } else {
            fs::read(&path).unwrap()
        };
        found.insert(path, (metadata.mode(), contents));
    }
    found
}

fn claude() -> Agent {
    Agent::new("claude-code")
}

impl Agent {
    /// Writes files that each hold their own name.
    fn files(&self, names: &str) {
        for name in names.split(' ') {
            self.sandbox.write(name, format!("contents of {name}\n"));
        }
    }

    fn explain(&self, command: &str) -> serde_json::Value {
        self.sandbox.sayso(&["explain", "--json", command]).json()
    }

    /// A file that takes no room, and is too large to be copied.
    fn huge(&self, name: &str) {
        let file = fs::File::create(self.sandbox.write(name, "")).unwrap();
        file.set_len(3 << 30).unwrap();
    }

    fn commit(&self) {
        self.sandbox.git(&["add", "."]);
        self.sandbox
            .git(&["commit", "--allow-empty", "-m", "Start"]);
    }

    fn path(&self, name: &str) -> PathBuf {
        self.sandbox.project.join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Shows `command` to the hook, which lets it go on.
    #[track_caller]
    fn lets(&self, command: &str) {
        self.answers(&self.shell(command), "nothing");
    }

    fn undo(&self, args: &[&str]) -> Ran {
        self.sandbox.sayso(&[&["undo"], args].concat())
    }

    /// The ids that `sayso undo --list` gives, newest first.
    fn copies(&self) -> Vec<String> {
        let listed = self.undo(&["--list"]).exits(0).stdout;
        let lines = listed.lines().filter(|line| line.contains("UTC"));
        lines.map(|line| line.chars().take(8).collect()).collect()
    }

    fn store(&self) -> Tree {
        tree(&self.sandbox.dirs.state.join("undo"))
    }

    fn has_stored(&self, text: &str) -> bool {
        let holds =
            |(_, bytes): &(u32, Vec<u8>)| memchr::memmem::find(bytes, text.as_bytes()).is_some();
        self.store().values().any(holds)
    }
}
