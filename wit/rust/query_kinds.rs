//! The kinds of question about files and the session. `wit/gate.wit` specifies the small ones, which
//! every host answers.

use super::{QueryKind, detailed_key};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Where a path leads once links are resolved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resolve {
    pub path: String,
}

/// What stands at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Folder,
    /// A device, pipe or socket.
    Special,
    /// Nothing yet.
    Missing,
    /// A link on the way leads to nothing.
    Dangling,
}

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub real: String,
    pub kind: Kind,
}

impl QueryKind for Resolve {
    const KIND: &'static str = "resolve";
    type Value = Target;

    fn key(&self) -> Cow<'_, str> {
        self.path.as_str().into()
    }
}

/// Which of these relative paths below a folder lead somewhere else.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symlinks {
    pub path: String,
    pub names: Vec<String>,
}

/// A path that does not lead where it says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SymlinkTarget {
    pub name: String,
    pub real: String,
}

impl QueryKind for Symlinks {
    const KIND: &'static str = "symlinks";
    const MAX: usize = 32;
    type Value = Vec<SymlinkTarget>;

    fn key(&self) -> Cow<'_, str> {
        detailed_key(&self.path, &self.names)
    }
}

/// Which entries below a folder are links or have one of some names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Walk {
    pub path: String,
    pub names: Vec<String>,
    pub skip: Vec<String>,
    pub depth: u32,
}

impl QueryKind for Walk {
    const KIND: &'static str = "walk";
    /// Each may list many folders.
    const MAX: usize = 16;
    type Value = Vec<String>;

    fn key(&self) -> Cow<'_, str> {
        detailed_key(&self.path, (&self.names, &self.skip, self.depth))
    }
}

/// Which branches the repository that holds a path has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GitBranches {
    pub path: String,
}

/// The branches that a `git push` depends on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branches {
    pub current: Option<String>,
    pub defaults: Vec<String>,
}

impl QueryKind for GitBranches {
    const KIND: &'static str = "branches";
    type Value = Branches;

    fn key(&self) -> Cow<'_, str> {
        self.path.as_str().into()
    }
}

/// Which folders at or above a path, as it is spelled, are git work trees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repositories {
    pub path: String,
}

/// A git work tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkTree {
    /// Its top folder, spelled as in the question.
    pub root: String,
    /// What its pins are filed under: the main work tree, with links resolved.
    pub project: String,
}

impl QueryKind for Repositories {
    const KIND: &'static str = "repositories";
    const MAX: usize = 512;
    /// Innermost first.
    type Value = Vec<WorkTree>;

    fn key(&self) -> Cow<'_, str> {
        self.path.as_str().into()
    }
}

/// The text of a small regular file, with its secrets redacted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadText {
    pub path: String,
    /// A larger file gets no answer.
    pub max_bytes: u32,
    /// If the file is a JSON object, only this member of it, as JSON. The rest then stays out of the
    /// record. A member that is an object is given as a list of `{entry, text}`.
    #[serde(default)]
    pub member: Option<String>,
}

impl ReadText {
    /// The answer for a file with these bytes, before it is redacted.
    pub fn text_of(&self, bytes: &[u8]) -> Option<String> {
        let text = super::decode(bytes).ok();
        let text =
            text.filter(|text| bytes.len() <= self.max_bytes as usize && !text.contains('\0'))?;
        let Some(member) = &self.member else {
            return Some(text.replace("\r\n", "\n"));
        };
        let object: serde_json::Value = serde_json::from_str(text).ok()?;
        let value = object.get(member).cloned().unwrap_or_default();
        let Some(entries) = value.as_object() else {
            return Some(value.to_string());
        };
        // Under its own name, a script called `token` would be taken for a secret.
        let entry = |(entry, text)| serde_json::json!({"entry": entry, "text": text});
        Some(serde_json::Value::from_iter(entries.iter().map(entry)).to_string())
    }
}

impl QueryKind for ReadText {
    const KIND: &'static str = "read";
    const MAX: usize = 16;
    type Value = String;

    fn key(&self) -> Cow<'_, str> {
        detailed_key(&self.path, (self.max_bytes, &self.member))
    }
}

/// The model is about to be asked, so a host that has held back the session's prompts now adds them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prompts {}

impl QueryKind for Prompts {
    const KIND: &'static str = "prompts";
    /// How many there are.
    type Value = usize;

    fn key(&self) -> Cow<'_, str> {
        "of the session".into()
    }
}

/// Which calls the user has said no to in this session. Only the model is shown them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusals {}

impl QueryKind for Refusals {
    const KIND: &'static str = "refusals";
    /// A redacted summary of each, newest first.
    type Value = Vec<String>;

    fn key(&self) -> Cow<'_, str> {
        "of the session".into()
    }
}

/// Which of a file tool's changes are to an agent's settings, and what they have to do with Sayso's hooks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SettingsChanges {}

/// One change to a file that an agent reads its settings from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SettingsChange {
    /// Its index among the call's files.
    pub file: usize,
    pub before: HookSettings,
    /// One for each text that the tool may leave.
    pub after: Vec<HookSettings>,
    /// The change could not be tried out, and it speaks of hooks or is too large to read.
    pub may_touch_hooks: bool,
}

/// What one text of a settings file says of Sayso's hooks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HookSettings {
    /// A digest of each of Sayso's entries.
    pub hooks: Vec<String>,
    /// What switches them off or puts other code in their place.
    pub switches: Vec<String>,
    /// The events whose hooks it marks as trusted.
    pub trusted: Vec<String>,
}

impl QueryKind for SettingsChanges {
    const KIND: &'static str = "settings";
    type Value = Vec<SettingsChange>;

    fn key(&self) -> Cow<'_, str> {
        "changed".into()
    }
}

/// Whether one of the agent's own tools only starts a subagent, messages one or loads a skill, so that
/// whatever follows reaches the gate as calls of its own.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Delegates {}

impl QueryKind for Delegates {
    const KIND: &'static str = "delegates";
    type Value = bool;

    fn key(&self) -> Cow<'_, str> {
        "this call".into()
    }
}
