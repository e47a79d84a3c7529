//! How the user set a session up, beyond what its events say.
//!
//! Finding out takes the agent's command line, settings or transcript, so it is done at each prompt and
//! kept in the session for the calls that follow.

use super::payload::Payload;
use super::settings_file;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The most folders that count as added. Each is resolved at every call.
pub const MAX_ADDED_FOLDERS: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionSetup {
    /// The allow rules on the agent's command line, in the agent's own spelling.
    pub allowed: Vec<String>,
    /// Whether a program that embeds the agent decides its permissions, which an allow would skip.
    pub is_embedded: bool,
    /// Whether an agent that has a sandbox is known to run without it.
    pub is_unsandboxed: bool,
    /// The folders that the user added to the session.
    pub added: Vec<PathBuf>,
    /// The folders of the agent's own skills and tool results.
    pub notes: Vec<PathBuf>,
    /// The folders of the agent's own plans.
    pub plans: Vec<PathBuf>,
}

/// What an agent's set-up is found from.
pub struct SetupSources<'a> {
    /// A start or a prompt.
    pub payload: &'a Payload<'a>,
    /// The agent's own folder.
    pub folder: PathBuf,
    pub home: &'a Path,
    /// The folder that the session started in.
    pub start: &'a Path,
}

impl SetupSources<'_> {
    /// The folders that the user named, with links resolved. Home and those above it are never among them,
    /// just as they are never a workspace.
    pub fn existing(&self, named: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
        let home = self
            .home
            .canonicalize()
            .unwrap_or_else(|_| self.home.into());
        let named = named
            .into_iter()
            .filter(|path| !path.as_ref().as_os_str().is_empty());
        let whole = named.map(|path| match path.as_ref().strip_prefix("~") {
            Ok(rest) => home.join(rest),
            Err(_) => self.start.join(path),
        });
        let real = whole.filter_map(|path| path.canonicalize().ok());
        let folders = real.filter(|path| path.is_dir() && !home.starts_with(path));
        folders.take(MAX_ADDED_FOLDERS).collect()
    }

    /// The folders that a settings file lists at this JSON pointer.
    pub(super) fn listed(&self, file: &Path, pointer: &str) -> Vec<PathBuf> {
        let settings = settings_file::load(file).unwrap_or_default();
        let list = settings.pointer(pointer).and_then(Value::as_array);
        self.existing(list.into_iter().flatten().filter_map(Value::as_str))
    }

    /// The user's folders of skills: the agent's own, and these others.
    pub(super) fn skills(&self, others: &[&str]) -> Vec<PathBuf> {
        self.existing(
            others
                .iter()
                .map(PathBuf::from)
                .chain([self.folder.join("skills")]),
        )
    }

    /// The session's transcript, if it is in the agent's folder.
    pub(super) fn transcript(&self) -> Option<PathBuf> {
        let path = PathBuf::from(self.payload.text("transcript_path")?);
        path.starts_with(&self.folder).then_some(path)
    }

    /// The session's id, if it can be the name of a folder.
    pub(super) fn session_name(&self, key: &str) -> Option<String> {
        let is_plain = |id: &String| {
            !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        self.payload.text(key).filter(is_plain)
    }
}

/// Where several agents look for the user's skills.
pub(super) const SHARED_SKILLS: &str = "~/.agents/skills";
