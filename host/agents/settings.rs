//! How an agent reads its settings, and which of them can switch a hook off. `setup` acts on these facts.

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
    /// The administrator's files, by absolute path.
    pub system: &'static [&'static str],
    pub switches: &'static [Switch],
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
}

impl AgentSettings {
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
        switches: &[],
        variables: &[],
        trust: None,
    };
}
