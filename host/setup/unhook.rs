//! Tells whether a file tool's change to an agent's settings would remove, alter or switch off Sayso's
//! hooks. Such a change is forbidden; any other change to those files is for a human to decide.

use super::edit::target;
use super::entries::{self, HookEntry};
use super::switches;
use super::trust::{self, TrustEntry};
use crate::agents::settings_file::{self, MAX_SETTINGS_BYTES, read};
use crate::agents::{AGENTS, Agent};
use crate::dirs::Dirs;
use crate::probe::real_path;
use serde_json::Value;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// The variables that move Sayso's or an agent's folders, or put other code in the hook's place.
const REDIRECTING: [&str; 10] = [
    "HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_SHELL",
    "CLAUDE_CODE_SHELL_PREFIX",
    "BASH_ENV",
    "ZDOTDIR",
    "LD_PRELOAD",
    "DYLD_INSERT_LIBRARIES",
];
/// The most replacements that are tried out. Each one copies the file.
const MAX_REPLACEMENTS: usize = 256;

/// What a file tool does to a file.
#[derive(Clone, Debug)]
pub enum TextChange<'a> {
    /// Its whole new text.
    Content(Cow<'a, str>),
    /// Old and new text, in order. A patch gives one pair for each hunk, with the context in both.
    Replacements(Vec<(Cow<'a, str>, Cow<'a, str>)>),
    /// It is deleted or moved away.
    Gone,
    /// Its new text cannot be known, as at the target of a move.
    Unknown,
}

/// Whether `change` to the file at the absolute `path` would take Sayso's hooks out of force. For an
/// ordinary source file it costs one `lstat`.
pub fn unhooks(path: &Path, change: &TextChange<'_>) -> bool {
    let name = lower(Path::new(path.file_name().unwrap_or_default()));
    let is_settings = |ending: &&str| {
        name.as_os_str()
            .as_encoded_bytes()
            .ends_with(ending.as_bytes())
    };
    if ![".json", ".jsonc", ".toml", ".env"].iter().any(is_settings) && !path.is_symlink() {
        return false;
    }
    let Ok(Dirs { home, .. }) = Dirs::from_env() else {
        return false;
    };
    let real = |path: &Path| lower(&real_path(&target(path)).unwrap_or_else(|| path.into()));
    let names = [lower(path), real(path)];
    AGENTS.into_iter().any(|agent| {
        let is_target = |file: &PathBuf| {
            // Only a link can lead to a file of another name, and resolving costs more than asking.
            let near = names
                .iter()
                .any(|name| name.file_name() == file.file_name())
                || file.is_symlink();
            near && names.contains(&real(file))
        };
        let in_project = || {
            let known = agent
                .settings
                .project
                .iter()
                .find(|it| names.iter().any(|name| name.ends_with(it)));
            known.map(PathBuf::from)
        };
        let role = switches::user_files(agent, &home)
            .into_iter()
            .find(is_target)
            .or_else(in_project);
        role.is_some_and(|role| {
            SettingsTarget {
                agent,
                home: &home,
                role,
            }
            .is_unhooked_by(path, change)
        })
    })
}

/// File systems on macOS ignore case.
fn lower(path: &Path) -> PathBuf {
    path.as_os_str().to_ascii_lowercase().into()
}

/// One of an agent's settings files.
struct SettingsTarget<'a> {
    agent: &'a Agent,
    home: &'a Path,
    /// The path by which the agent knows it.
    role: PathBuf,
}

/// All that a settings file has to do with Sayso's hooks.
#[derive(Default)]
struct Bearing {
    entries: Vec<HookEntry>,
    switches: Vec<String>,
    environment: Vec<(&'static str, Value)>,
    /// The keys of the events whose entries this file lets the agent run.
    trusted: Vec<String>,
}

impl SettingsTarget<'_> {
    fn is_unhooked_by(&self, path: &Path, change: &TextChange<'_>) -> bool {
        // Most projects with a `.env` have nothing to do with the agents that read it.
        if settings_file::is_dotenv(&self.role) && self.installed().is_empty() {
            return false;
        }
        let old = read(path).ok().flatten().unwrap_or_default();
        let before = self.bearing(&old);
        let loosens = |new: &str| {
            let after = self.bearing(new);
            after.entries != before.entries
                || after
                    .switches
                    .iter()
                    .any(|switch| !before.switches.contains(switch))
                || after
                    .environment
                    .iter()
                    .any(|variable| !before.environment.contains(variable))
                || before
                    .trusted
                    .iter()
                    .any(|event| !after.trusted.contains(event))
        };
        match change {
            TextChange::Content(new) => new.len() > MAX_SETTINGS_BYTES || loosens(new),
            TextChange::Gone | TextChange::Unknown => loosens(""),
            // A tool replaces either the first occurrence or all of them.
            TextChange::Replacements(pairs) => [1, usize::MAX].into_iter().any(|count| {
                let mentions = || {
                    pairs
                        .iter()
                        .any(|(old, new)| self.mentions(old) || self.mentions(new))
                };
                replaced(&old, pairs, count).map_or_else(mentions, |new| loosens(&new))
            }),
        }
    }

    /// The entries in the agent's hook file.
    fn installed(&self) -> Vec<HookEntry> {
        let settings = settings_file::load(&self.agent.hook_file(self.home));
        entries::find(self.agent, &settings.unwrap_or_default())
    }

    fn bearing(&self, text: &str) -> Bearing {
        let Self { agent, home, role } = self;
        let Ok(settings) = settings_file::parse(role, text) else {
            return Bearing::default();
        };
        let hook_file = agent.hook_file(home);
        let variable = |name| Some((name, settings.get("env")?.get(name)?.clone()));
        let mut bearing = Bearing {
            switches: switches::thrown(agent, &settings, &self.installed()),
            environment: REDIRECTING.into_iter().filter_map(variable).collect(),
            ..Bearing::default()
        };
        if *role != hook_file || entries::parse(agent, text).is_ok() {
            bearing.entries = entries::find(agent, &settings);
        }
        // A hook's place matters only where trust is filed under it.
        if agent.settings.trust.is_none() {
            bearing
                .entries
                .iter_mut()
                .for_each(|entry| entry.place.fill(0));
        }
        if trust::file(agent, home).as_ref() == Some(role) {
            for entry in self.installed() {
                let trust_entry = TrustEntry::new(&hook_file, &entry);
                if trust_entry.is_disabled(&settings) {
                    bearing.switches.push(entry.event);
                } else if trust_entry.is_trusted(&settings) {
                    bearing.trusted.push(entry.event);
                }
            }
        }
        bearing
    }

    /// For an edit that cannot be placed: agents match loosely, so it may apply all the same.
    fn mentions(&self, text: &str) -> bool {
        let lower = text.to_ascii_lowercase();
        ["sayso", "hook", "onfailure", "timeout\"", "trusted_hash"]
            .iter()
            .any(|word| lower.contains(word))
            || REDIRECTING
                .iter()
                .chain(self.agent.settings.variables)
                .any(|name| text.contains(name))
    }
}

/// `text` after the replacements, unless one of them has no place in it.
fn replaced(text: &str, pairs: &[(Cow<'_, str>, Cow<'_, str>)], count: usize) -> Option<String> {
    let plain = |text: &str| text.replace("\r\n", "\n");
    (pairs.len() <= MAX_REPLACEMENTS).then_some(())?;
    pairs.iter().try_fold(plain(text), |text, (old, new)| {
        let (old, new) = (plain(old), plain(new));
        if old.is_empty() {
            return Some(format!("{text}\n{new}"));
        }
        let found = text.matches(&old).take(count).count();
        let fits = text.len().saturating_add(found.saturating_mul(new.len())) <= MAX_SETTINGS_BYTES;
        (found > 0 && fits).then(|| text.replacen(&old, &new, count))
    })
}
