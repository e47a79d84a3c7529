//! Finds what a file tool's change to an agent's settings has to do with Sayso's hooks. The component decides
//! from that. Only digests and the names of switches go to it, since settings may hold keys.

use super::edit::target;
use super::entries::{self, HookEntry};
use super::switches;
use super::trust::{self, TrustEntry};
use crate::agents::settings_file::{self, MAX_SETTINGS_BYTES, read};
use crate::agents::tools::TextChange;
use crate::agents::{AGENTS, Agent};
use crate::probe::real_path;
use crate::wire::{Call, HookSettings, Operation, SettingsChange, sha256};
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

/// The changes that `call` makes to agents' settings. `changes` has one item for each of its files.
pub fn settings_changes(
    call: &Call,
    changes: &[Option<TextChange>],
    home: &Path,
) -> Vec<SettingsChange> {
    let Operation::Files(files) = &call.operation else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (index, (file, change)) in files.iter().zip(changes).enumerate() {
        let Some(change) = change else { continue };
        let in_home = file.path.strip_prefix("~/").map(|rest| home.join(rest));
        let path = in_home.unwrap_or_else(|| Path::new(&call.cwd).join(&file.path));
        let targets = targets(&path, home).into_iter();
        found.extend(targets.map(|target| target.change(index, &path, change)));
    }
    found
}

/// What the file at `path` is to each agent that reads it. For an ordinary source file it costs one `lstat`.
fn targets<'a>(path: &Path, home: &'a Path) -> Vec<SettingsTarget<'a>> {
    let name = lower(Path::new(path.file_name().unwrap_or_default()));
    let is_settings = |ending: &&str| {
        name.as_os_str()
            .as_encoded_bytes()
            .ends_with(ending.as_bytes())
    };
    if ![".json", ".jsonc", ".toml", ".env"].iter().any(is_settings) && !path.is_symlink() {
        return Vec::new();
    }
    let real = |path: &Path| lower(&real_path(&target(path)).unwrap_or_else(|| path.into()));
    let names = [lower(path), real(path)];
    let target_for = |agent: &'static Agent| {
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
        let role = switches::user_files(agent, home)
            .into_iter()
            .find(is_target)
            .or_else(in_project);
        let target = SettingsTarget {
            agent,
            home,
            role: role?,
        };
        // Most projects with a `.env` have nothing to do with the agents that read it.
        (!settings_file::is_dotenv(&target.role) || !target.installed().is_empty())
            .then_some(target)
    };
    AGENTS.into_iter().filter_map(target_for).collect()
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

impl SettingsTarget<'_> {
    fn change(&self, file: usize, path: &Path, change: &TextChange) -> SettingsChange {
        let old = read(path).ok().flatten().unwrap_or_default();
        let (texts, may_touch_hooks) = match change {
            TextChange::Content(new) => (vec![new.clone()], new.len() > MAX_SETTINGS_BYTES),
            TextChange::Unknown => (vec![String::new()], false),
            TextChange::Replacements(pairs) => {
                // A tool replaces either the first occurrence or all of them.
                let tried = [1, usize::MAX].map(|count| replaced(&old, pairs, count));
                let mentions =
                    |(old, new): &(String, String)| self.mentions(old) || self.mentions(new);
                let may_touch_hooks = tried.contains(&None) && pairs.iter().any(mentions);
                (tried.into_iter().flatten().collect(), may_touch_hooks)
            }
        };
        SettingsChange {
            file,
            before: self.hook_settings(&old),
            after: texts.iter().map(|text| self.hook_settings(text)).collect(),
            may_touch_hooks,
        }
    }

    /// The entries in the agent's hook file.
    fn installed(&self) -> Vec<HookEntry> {
        let settings = settings_file::load(&self.agent.hook_file(self.home));
        entries::find(self.agent, &settings.unwrap_or_default())
    }

    fn hook_settings(&self, text: &str) -> HookSettings {
        let Self { agent, home, role } = self;
        let settings = settings_file::parse(role, text).unwrap_or_default();
        let (hook_file, installed) = (agent.hook_file(home), self.installed());
        let mut found = HookSettings {
            switches: switches::thrown(agent, &settings, &installed),
            ..HookSettings::default()
        };
        found.switches.extend(REDIRECTING.iter().filter_map(|name| {
            let value = settings.get("env")?.get(name)?.to_string();
            Some(format!("env.{name} {}", sha256(value.as_bytes())))
        }));
        if *role != hook_file || entries::parse(agent, text).is_ok() {
            for mut entry in entries::find(agent, &settings) {
                // A hook's place matters only where trust is filed under it.
                entry.place.retain(|_| agent.settings.trust.is_some());
                found.hooks.push(sha256(format!("{entry:?}").as_bytes()));
            }
        }
        if trust::file(agent, home).as_ref() == Some(role) {
            for entry in installed {
                let trust_entry = TrustEntry::new(&hook_file, &entry);
                if trust_entry.is_disabled(&settings) {
                    found.switches.push(entry.event);
                } else if trust_entry.is_trusted(&settings) {
                    found.trusted.push(entry.event);
                }
            }
        }
        found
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
fn replaced(text: &str, pairs: &[(String, String)], count: usize) -> Option<String> {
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
