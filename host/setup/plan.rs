//! Works out, without writing anything, the edits that install or uninstall one agent's hooks.

use super::command;
use super::edit::{Edit, Receipt, is_blank};
use super::entries::{self, HookEntry};
use super::json::JsonDocument;
use super::obstacle::settings_obstacle;
use super::trust::{self, TrustEntry};
use crate::agents::settings_file::{self, read};
use crate::agents::{self, Agent, HookScope, Hookup};
use crate::dirs::Dirs;
use crate::store::Store;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// One agent's hook file as it is now.
pub struct HookFile<'a> {
    agent: &'static Agent,
    pub scope: HookScope,
    dirs: &'a Dirs,
    pub path: PathBuf,
    text: Option<String>,
    found: Installed,
}

/// What the file holds of Sayso's.
pub enum Installed {
    /// Its entries, which may be none, and the JSON that holds them.
    Entries(Vec<HookEntry>, JsonDocument),
    /// The command that the shim starts, if there is a shim, and the source of a new one.
    Shim(Option<Vec<String>>, &'static str),
}

fn untouched(agent: &Agent, path: &Path) -> String {
    format!(
        "{} was left as it is, because {} could not use it",
        path.display(),
        agent.title
    )
}

/// What a file holds of Sayso's: these entries, or without any the shim.
fn described(entries: &[HookEntry]) -> String {
    let events: Vec<_> = entries.iter().map(|entry| entry.event.as_str()).collect();
    if events.is_empty() {
        "Sayso's own module".into()
    } else {
        format!("Sayso's hooks on {}", events.join(", "))
    }
}

impl<'a> HookFile<'a> {
    pub fn read(
        agent: &'static Agent,
        scope: HookScope,
        dirs: &'a Dirs,
        project: Option<&Path>,
    ) -> Result<Self> {
        let path = agent
            .hook_file_in(scope, &dirs.home, project)
            .with_context(|| match scope {
                HookScope::Project => "this folder is in no project; run this in one".into(),
                _ => format!("{} has no managed hooks", agent.title),
            })?;
        let text = read(&path).map_err(|error| match settings_obstacle(&path) {
            Some(obstacle) if path.is_file() => error.context(obstacle.to_string()),
            _ => error,
        })?;
        let filled = text.as_deref().filter(|text| !is_blank(text));
        let found = if let Hookup::Shim { source } = agent.hookup {
            let command = filled.and_then(agents::shim_command);
            ensure!(
                filled.is_none() || command.is_some(),
                "{} is not Sayso's; move it away",
                path.display()
            );
            Installed::Shim(command, source)
        } else {
            let document = entries::parse(agent, filled.unwrap_or(entries::seed(agent)));
            let document = document.with_context(|| untouched(agent, &path))?;
            Installed::Entries(entries::find(agent, &document.value()?), document)
        };
        Ok(Self {
            agent,
            scope,
            dirs,
            path,
            text,
            found,
        })
    }

    pub fn found(&self) -> &Installed {
        &self.found
    }

    pub fn entries(&self) -> &[HookEntry] {
        match &self.found {
            Installed::Entries(entries, _) => entries,
            Installed::Shim(..) => &[],
        }
    }

    pub fn holds(&self, text: &str) -> bool {
        self.text.as_deref() == Some(text)
    }

    pub fn is_installed(&self) -> bool {
        !self.entries().is_empty() || matches!(self.found, Installed::Shim(Some(_), _))
    }

    /// Whether the agent is told to run Sayso for the event of this name, or with none for any.
    pub fn hears(&self, event: Option<&str>) -> bool {
        event.map_or(self.is_installed(), |event| {
            self.entries().iter().any(|entry| entry.event == event)
        })
    }

    /// Whether all that it runs is what this binary would install.
    pub fn runs_only_ours(&self) -> bool {
        let words = command::words(self.agent, self.scope, self.dirs).unwrap_or_default();
        let is_ours = |entry: &HookEntry| {
            let mut events = entries::events(self.agent).iter();
            events.any(|event| entry.line() == command::line(self.agent, self.scope, &words, event))
        };
        match &self.found {
            Installed::Entries(entries, _) => entries.iter().all(is_ours),
            Installed::Shim(command, _) => command.as_ref() == Some(&words),
        }
    }

    /// The file that must list these hooks as trusted, if one must.
    pub fn trust_file(&self) -> Option<PathBuf> {
        trust::file(self.agent, &self.dirs.home).filter(|_| self.scope != HookScope::Managed)
    }

    fn receipt(&self, path: &Path) -> Option<Receipt> {
        Receipt::of(path, &Store::new(&self.dirs.state))
    }

    /// Whether the user has trusted every one of Sayso's hooks in `file`.
    fn is_trusted_in(&self, file: &Path) -> bool {
        let config = settings_file::load(file).unwrap_or_default();
        self.is_installed()
            && self
                .entries()
                .iter()
                .all(|entry| TrustEntry::new(&self.path, entry).is_trusted(&config))
    }

    /// The edits that leave this binary's hooks in place. With `vouch` they also mark them as trusted, and
    /// so they do if the hooks that they replace were: mending a hook must not switch it off.
    pub fn install(&self, vouch: bool) -> Result<Vec<Edit>> {
        let Self {
            agent, path, text, ..
        } = self;
        let words = command::words(agent, self.scope, self.dirs)?;
        let earlier = self.receipt(path).filter(|_| self.is_installed());
        let mut receipt = earlier.unwrap_or_else(|| Receipt::new(path, text.as_deref()));
        let (after, entries) = match &self.found {
            Installed::Shim(_, source) => (agents::shim(source, &words), Vec::new()),
            Installed::Entries(_, document) => {
                let mut document = document.clone();
                entries::add(agent, self.scope, &words, &mut document, &mut receipt)
                    .with_context(|| untouched(agent, path))?;
                (document.text(), entries::find(agent, &document.value()?))
            }
        };
        let mut gist = vec![
            format!("+ {}", described(&entries)),
            format!("+ running {}", command::quoted(&words)),
        ];
        gist.extend(
            self.is_installed()
                .then(|| "- Sayso's earlier hooks".into()),
        );
        let mut edits = vec![Edit {
            path: path.clone(),
            before: text.clone(),
            after: Some(after),
            gist,
            receipt: Some(receipt),
            is_shared: self.scope != HookScope::User,
        }];
        if let Some(file) = self
            .trust_file()
            .filter(|file| vouch || self.is_trusted_in(file))
        {
            let before = read(&file)?;
            let mut after = before.clone().unwrap_or_default();
            settings_file::toml(&after).with_context(|| untouched(agent, &file))?;
            for entry in &entries {
                after = TrustEntry::new(path, entry)
                    .add(&after)
                    .with_context(|| format!("cannot edit {}", file.display()))?;
            }
            let earlier = self.receipt(&file).filter(|_| self.is_installed());
            let receipt = earlier.unwrap_or_else(|| Receipt::new(&file, before.as_deref()));
            let gist = vec!["+ a `trusted_hash` for each of those hooks".into()];
            edits.push(Edit {
                path: file,
                before,
                after: Some(after),
                gist,
                receipt: Some(receipt),
                is_shared: false,
            });
        }
        edits.retain(Edit::changes);
        Ok(edits)
    }

    /// The edits that take out Sayso's hooks and nothing else.
    pub fn uninstall(&self) -> Result<Vec<Edit>> {
        let Self {
            agent, path, text, ..
        } = self;
        if !self.is_installed() {
            return Ok(Vec::new());
        }
        let receipt = self.receipt(path).unwrap_or_default();
        let after = match &self.found {
            Installed::Shim(..) => receipt.blank,
            Installed::Entries(entries, document) => {
                let mut document = document.clone();
                entries::remove(entries.iter(), &mut document, &receipt)
                    .with_context(|| untouched(agent, path))?;
                let rest = document.text();
                let made_by_us = receipt.missing
                    || receipt.blank.is_some()
                    // Someone else may have installed them, and has the receipt.
                    || self.scope != HookScope::User
                    || matches!(agent.hookup, Hookup::HookFile { .. });
                let squeezed = |text: &str| text.split_whitespace().collect::<String>();
                if made_by_us && squeezed(&rest) == squeezed(entries::seed(agent)) {
                    receipt.blank
                } else {
                    Some(rest)
                }
            }
        };
        let mut edits = Vec::new();
        if let Some(file) = self.trust_file()
            && let Ok(Some(before)) = read(&file)
        {
            let trust_entries = self
                .entries()
                .iter()
                .map(|entry| TrustEntry::new(path, entry));
            let rest = trust_entries.fold(before.clone(), |text, trust_entry| {
                trust_entry.remove(&text)
            });
            let gone =
                rest.is_empty() && self.receipt(&file).is_some_and(|receipt| receipt.missing);
            edits.push(Edit {
                path: file,
                before: Some(before),
                after: (!gone).then_some(rest),
                gist: vec!["- the `trusted_hash` of each of Sayso's hooks".into()],
                receipt: None,
                is_shared: false,
            });
        }
        let gist = vec![format!("- {}", described(self.entries()))];
        edits.push(Edit {
            path: path.clone(),
            before: text.clone(),
            after,
            gist,
            receipt: None,
            is_shared: self.scope != HookScope::User,
        });
        edits.retain(Edit::changes);
        Ok(edits)
    }
}
