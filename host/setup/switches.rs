//! Reads any of an agent's settings files, and finds what in it would keep Sayso's hooks from running.

use super::edit::read;
use super::json::JsonDocument;
use crate::agents::Agent;
use crate::agents::settings::{SettingsSyntax, Switch};
use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use toml_edit::Item;

/// The files outside any project in which `agent` looks for settings, its hook file first.
pub fn user_files(agent: &Agent, home: &Path) -> Vec<PathBuf> {
    let folder = agent.folder(home);
    let others = agent
        .settings
        .user
        .iter()
        .chain(agent.settings.system)
        .map(|name| folder.join(name));
    std::iter::once(agent.hook_file(home))
        .chain(others)
        .collect()
}

pub fn is_dotenv(path: &Path) -> bool {
    path.ends_with(".env")
}

/// The settings in a file, which are null if there is none.
pub fn load(path: &Path) -> Result<Value> {
    read(path)?.map_or(Ok(Value::Null), |text| parse(path, &text))
}

/// The settings in `text`, whose format `path` tells. A `.env` file's are under the key `env`. It reads
/// more than an agent may, since missing a switch is the worse mistake.
pub fn parse(path: &Path, text: &str) -> Result<Value> {
    if is_dotenv(path) {
        let assignments = text.lines().filter_map(|line| {
            let (name, value) = line.trim_start_matches('\u{feff}').split_once(['=', ':'])?;
            Some((
                name.trim().trim_start_matches("export ").trim(),
                value.trim().trim_matches(['"', '\'']),
            ))
        });
        return Ok(json!({"env": Value::from_iter(assignments)}));
    }
    if path
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        return toml(text);
    }
    JsonDocument::parse(
        text,
        SettingsSyntax {
            byte_order_mark: true,
            comments: true,
        },
    )?
    .value()
}

/// The tables, texts and booleans of a TOML file, which is all that a switch can be.
pub fn toml(text: &str) -> Result<Value> {
    fn convert(item: &Item) -> Value {
        match item.as_table_like() {
            Some(table) => table
                .iter()
                .map(|(key, item)| (key, convert(item)))
                .collect(),
            None => item
                .as_bool()
                .map_or_else(|| item.as_str().into(), Value::from),
        }
    }
    let document = toml_edit::Document::parse(text).map_err(|error| {
        let line = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map_or(1, |it| it.split('\n').count());
        anyhow!("{} on line {line}", error.message())
    })?;
    Ok(convert(document.as_item()))
}

/// Whether an environment variable with this value counts as set.
pub fn is_set(value: &str) -> bool {
    !matches!(value.to_ascii_lowercase().as_str(), "" | "0" | "false")
}

/// The dotted keys in `settings` that switch Sayso's hooks off.
pub fn thrown(agent: &Agent, settings: &Value) -> Vec<String> {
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
