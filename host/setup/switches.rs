//! Finds what in an agent's settings would keep Sayso's hooks from running.

use super::entries::HookEntry;
use crate::agents::Agent;
use crate::agents::settings::Switch;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The files outside any project in which `agent` looks for settings, its hook file first.
pub fn user_files(agent: &Agent, home: &Path) -> Vec<PathBuf> {
    let folder = agent.folder(home);
    let user = agent.settings.user.iter().map(|name| folder.join(name));
    std::iter::once(agent.hook_file(home))
        .chain(user)
        .chain(agent.settings.managed_files())
        .collect()
}

/// Whether an environment variable with this value counts as set.
pub fn is_set(value: &str) -> bool {
    !matches!(value.to_ascii_lowercase().as_str(), "" | "0" | "false")
}

/// The dotted keys in `settings` that switch off Sayso's hooks, whose entries are `installed`.
pub fn thrown(agent: &Agent, settings: &Value, installed: &[HookEntry]) -> Vec<String> {
    let get = |key: &str| {
        key.split('.')
            .try_fold(settings, |value, step| value.get(step))
    };
    // Gemini CLI takes the texts "true" and "false" for booleans.
    let is = |key, state: bool| {
        get(key).is_some_and(|it| {
            *it == state || it.as_str().and_then(|text| text.parse().ok()) == Some(state)
        })
    };
    let switches = agent
        .settings
        .switches
        .iter()
        .filter_map(|switch| match *switch {
            Switch::True(key) => is(key, true).then_some(key),
            Switch::False(key) => is(key, false).then_some(key),
            Switch::Listing(key, ours) => get(key)?
                .as_array()?
                .iter()
                .filter_map(Value::as_str)
                .any(ours)
                .then_some(key),
            Switch::Hashes(key) => {
                let listed = get(key)?.as_array()?;
                let mut hashes = installed.iter().map(HookEntry::content_hash);
                hashes
                    .any(|hash| listed.contains(&hash.into()))
                    .then_some(key)
            }
        });
    let variables = agent
        .settings
        .variables
        .iter()
        .map(|name| format!("env.{name}"));
    let set =
        |key: &String| get(key).is_some_and(|value| is_set(value.to_string().trim_matches('"')));
    switches
        .map(String::from)
        .chain(variables.filter(set))
        .collect()
}
