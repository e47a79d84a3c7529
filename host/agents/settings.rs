//! How an agent reads its settings, and which of them can switch a hook off. `setup` acts on these facts.

use super::settings_file::files_in;
use crate::dirs::absolute_var;
use std::path::{Path, PathBuf};

/// What an agent's reader accepts beyond strict JSON.
#[derive(Clone, Copy, Debug)]
pub struct SettingsSyntax {
    pub byte_order_mark: bool,
    pub comments: bool,
}

/// One agent's settings. A file's name tells its format: `.toml`, `.env`, or else JSON.
#[derive(Debug)]
pub struct AgentSettings {
    pub syntax: SettingsSyntax,
    /// The only keys that it accepts at the top of the hook file, unless it accepts any.
    pub only_keys: Option<&'static [&'static str]>,
    /// The files in its folder that it reads beside the hook file.
    pub user: &'static [&'static str],
    /// The files that it reads in a project.
    pub project: &'static [&'static str],
    /// The administrator's files, by absolute path. A folder, which ends in `.d`, stands for its JSON files.
    pub system: &'static [&'static str],
    /// The environment variables that name further files of the administrator's.
    pub system_variables: &'static [&'static str],
    pub switches: &'static [Switch],
    /// Whether a switch leaves managed hooks on, given its key and whether the administrator threw it.
    pub spares_managed: fn(&str, bool) -> bool,
    /// The environment variables with which it runs no hooks.
    pub variables: &'static [&'static str],
    /// The file in its folder that lists the hooks it trusts, if it runs no others.
    pub trust: Option<&'static str>,
}

/// A setting, by its dotted key, and the value with which it keeps Sayso's hooks from running.
#[derive(Debug)]
pub enum Switch {
    True(&'static str),
    False(&'static str),
    /// When the list holds a text that the function recognises.
    Listing(&'static str, fn(&str) -> bool),
    /// When the list holds the content hash of one of Sayso's hooks.
    Hashes(&'static str),
}

impl AgentSettings {
    /// The administrator's files on this machine.
    pub fn managed_files(&self) -> impl Iterator<Item = PathBuf> {
        let here = |path: &&&str| cfg!(target_os = "macos") || !path.starts_with("/Library/");
        let listed = self
            .system
            .iter()
            .filter(here)
            .flat_map(|path| match path.ends_with(".d") {
                true => files_in(Path::new(path), "json"),
                false => vec![path.into()],
            });
        listed.chain(
            self.system_variables
                .iter()
                .filter_map(|name| absolute_var(name)),
        )
    }

    /// Strict JSON, and nothing that switches a hook off.
    pub(super) const PLAIN: Self = Self {
        syntax: SettingsSyntax {
            byte_order_mark: false,
            comments: false,
        },
        only_keys: None,
        user: &[],
        project: &[],
        system: &[],
        system_variables: &[],
        switches: &[],
        spares_managed: |_, _| false,
        variables: &[],
        trust: None,
    };
}
