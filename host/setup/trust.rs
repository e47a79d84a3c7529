//! Codex runs a hook only if its `config.toml` holds a hash of that hook, filed under the hook's place.
//!
//! The tables are added and removed as text, since a TOML editor would rewrite the line endings.

use super::entries::HookEntry;
use super::json::newline;
use crate::agents::Agent;
use crate::agents::settings_file::toml;
use crate::wire::sha256;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The file that lists the hooks which `agent` trusts, if it has one.
pub fn file(agent: &Agent, home: &Path) -> Option<PathBuf> {
    agent
        .settings
        .trust
        .map(|name| agent.folder(home).join(name))
}

/// What Codex must have on file to run one entry.
#[derive(Debug)]
pub struct TrustEntry {
    key: String,
    hash: String,
}

impl TrustEntry {
    pub fn new(hook_file: &Path, entry: &HookEntry) -> Self {
        let mut event = String::new();
        for c in entry.event.chars() {
            event.extend((c.is_ascii_uppercase() && !event.is_empty()).then_some('_'));
            event.push(c.to_ascii_lowercase());
        }
        let mut handler = entry.handler.as_object().cloned().unwrap_or_default();
        handler.entry("async").or_insert(false.into());
        handler.entry("timeout").or_insert(600.into());
        let mut identity = Value::from(entry.conditions.clone());
        if let Some(identity) = identity.as_object_mut() {
            identity.extend([
                ("event_name".into(), json!(event)),
                ("hooks".into(), json!([handler])),
            ]);
        }
        identity.sort_all_objects();
        let place: Vec<_> = entry.place.iter().map(usize::to_string).collect();
        Self {
            key: format!(
                "{}:{event}:{}",
                as_codex_names(hook_file).display(),
                place.join(":")
            ),
            hash: format!("sha256:{}", sha256(identity.to_string().as_bytes())),
        }
    }

    fn state<'a>(&self, config: &'a Value) -> Option<&'a Value> {
        config.get("hooks")?.get("state")?.get(&self.key)
    }

    pub fn is_trusted(&self, config: &Value) -> bool {
        self.state(config)
            .and_then(|state| state.get("trusted_hash")?.as_str())
            == Some(&self.hash)
    }

    pub fn is_disabled(&self, config: &Value) -> bool {
        self.state(config)
            .and_then(|state| state.get("enabled")?.as_bool())
            == Some(false)
    }

    fn table(&self, newline: &str) -> String {
        let (key, hash) = (Value::from(self.key.as_str()), &self.hash);
        format!("{newline}[hooks.state.{key}]{newline}trusted_hash = \"{hash}\"")
    }

    /// `text` with this voucher on file.
    pub fn add(&self, text: &str) -> Result<String> {
        let document = toml_edit::Document::parse(text)?;
        let old = (|| {
            document
                .get("hooks")?
                .get("state")?
                .get(&self.key)?
                .get("trusted_hash")?
                .span()
        })();
        let mut new = text.to_owned();
        match old {
            Some(old) => new.replace_range(old, &format!("\"{}\"", self.hash)),
            None if text.is_empty() || text.ends_with('\n') => {
                new.extend([&self.table(newline(text)), newline(text)])
            }
            None => new += &self.table(newline(text)),
        }
        let filed = toml(&new).is_ok_and(|config| self.is_trusted(&config));
        filed
            .then_some(new)
            .context("its `hooks.state` is written in a way that cannot be added to")
    }

    /// `text` without this voucher's table, unless the table has been edited or holds more.
    pub fn remove(&self, text: &str) -> String {
        let newline = newline(text);
        let alone = toml(text)
            .is_ok_and(|config| self.state(&config) == Some(&json!({"trusted_hash": self.hash})));
        match text.split_once(&self.table(newline)).filter(|_| alone) {
            Some((before, after)) if before.is_empty() || before.ends_with('\n') => {
                [before, after.strip_prefix(newline).unwrap_or(after)].concat()
            }
            Some((before, after)) => [before, after].concat(),
            None => text.into(),
        }
    }
}

/// Codex resolves the links in `CODEX_HOME`, but not those in its usual folder's path.
fn as_codex_names(hook_file: &Path) -> PathBuf {
    let moved =
        crate::dirs::absolute_var("CODEX_HOME").and_then(|folder| crate::probe::real_path(&folder));
    moved
        .filter(|_| hook_file.parent() == crate::dirs::absolute_var("CODEX_HOME").as_deref())
        .zip(hook_file.file_name())
        .map_or_else(|| hook_file.into(), |(folder, name)| folder.join(name))
}
