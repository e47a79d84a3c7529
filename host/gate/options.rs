//! What a gate is opened with, and what that puts in force.

use crate::dirs::{Dirs, absolute_var};
use crate::files::{if_present, read_at_most};
use crate::pins::{self, organisation};
use crate::runtime::MAX_MODULE_BYTES;
use crate::services::{AuditLog, Model, SessionModel};
use crate::store::{Source, Store};
use crate::wire::{
    CONSTITUTION_PATH, Config, ConfigFile, Layer, MAX_CONFIG_BYTES, MAX_CONSTITUTION_BYTES, Mode,
    Places, check_pin,
};
use crate::workspace::Workspace;
use anyhow::Result;
use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How to open a [`Gate`](super::Gate).
#[derive(Clone)]
pub struct Options {
    pub dirs: Dirs,
    pub workspace: Workspace,
    /// A config file in place of the user's.
    pub config: Option<PathBuf>,
    /// A constitution file in place of the pinned or built-in one.
    pub constitution: Option<PathBuf>,
    /// The SHA-256 that the constitution must have, or the gate does not open.
    pub pin: Option<String>,
    /// A policy module in place of the pinned or built-in one.
    pub module: Option<PathBuf>,
    /// Further files that belong to the gate, which an agent may never change.
    pub own: Vec<PathBuf>,
    /// Agents' settings files that hold the gate's hooks among other things.
    pub hooks: Vec<PathBuf>,
    /// The agents' config folders, where a variable has moved them.
    pub agents: Vec<PathBuf>,
    /// Folders that the user added to the session, which the agent reads unasked.
    pub added: Vec<PathBuf>,
    /// The folders of the agent's own plans, skills and tool results, which it reads unasked.
    pub notes: Vec<PathBuf>,
    /// The folders of the agent's own plans, which it also writes unasked.
    pub plans: Vec<PathBuf>,
    /// An audit log in place of the one in the state folder.
    pub log: Option<Arc<dyn AuditLog>>,
    /// A judge in place of the one that the config names.
    pub model: Option<Arc<dyn Model>>,
    /// The model of the agent's session, which is the judge if the config names none.
    pub session_model: Option<SessionModel>,
}

/// The config file as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserConfig {
    pub path: PathBuf,
    /// Its settings; the defaults if it is absent or invalid.
    pub file: ConfigFile,
    /// What the component is told of it.
    pub consent: Config,
    /// True if it says Enforce and the organisation rules that out, so that the two above say Shadow.
    pub is_overruled: bool,
    /// Its bytes if it has any, or why they cannot be read.
    pub(super) bytes: Result<Option<Vec<u8>>, String>,
}

impl UserConfig {
    /// What the user should be told about it, if it does not do what it seems to say.
    pub fn warning(&self) -> Option<String> {
        let overruled = || {
            format!(
                "Sayso runs in Shadow, because {} rules out Enforce.",
                organisation::CONSTITUTION
            )
        };
        self.is_overruled
            .then(overruled)
            .or_else(|| self.consent.warning())
    }
}

impl Options {
    /// The user's own config, pins and log, for an agent that starts in `folder`.
    pub fn new(folder: impl AsRef<Path>) -> Result<Self> {
        let dirs = Dirs::from_env()?;
        let workspace = Workspace::find(folder.as_ref(), &dirs.home);
        Ok(Self::with(dirs, workspace))
    }

    /// What finds the judge under `config`.
    #[cfg(feature = "providers")]
    pub fn model_resolver(&self, config: &UserConfig) -> crate::model::ModelResolver {
        let is_valid = !matches!(config.consent, Config::Invalid(_));
        crate::model::ModelResolver {
            config: is_valid.then(|| config.file.clone()),
            session: self.session_model.clone(),
            home: self.dirs.home.clone(),
            workspace: self.workspace.roots.clone(),
            store: self.store(),
        }
    }

    /// The config, pins and log in `dirs`, for an agent that works in `workspace`.
    pub fn with(dirs: Dirs, workspace: Workspace) -> Self {
        Self {
            dirs,
            workspace,
            config: None,
            constitution: None,
            pin: None,
            module: None,
            own: Vec::new(),
            hooks: Vec::new(),
            agents: Vec::new(),
            added: Vec::new(),
            notes: Vec::new(),
            plans: Vec::new(),
            log: None,
            model: None,
            session_model: None,
        }
    }

    /// The state folder.
    pub fn store(&self) -> Store {
        Store::new(&self.dirs.state)
    }

    /// The constitution in force: the organisation's layer, with the named file or else the pinned ones.
    pub fn constitution_source(&self) -> Result<Source> {
        let source = pins::with_organisation(match &self.constitution {
            Some(path) => vec![(Layer::Named, Source::file(path, MAX_CONSTITUTION_BYTES)?)],
            None => pins::layers(&self.store(), &self.workspace)?,
        })?;
        check_pin(self.pin.as_deref(), source.digest()).map_err(anyhow::Error::msg)?;
        Ok(source)
    }

    /// The policy module in force: the named file, else the pinned one, or the built-in one.
    pub fn module_source(&self) -> Result<Source> {
        match &self.module {
            Some(path) => Source::file(path, MAX_MODULE_BYTES),
            None => pins::module(&self.store()),
        }
    }

    pub(super) fn config_bytes(&self) -> Result<Option<Vec<u8>>, String> {
        let read = match &self.config {
            Some(named) => read_at_most(named, MAX_CONFIG_BYTES).map(Some),
            None => {
                let usual = self.dirs.config_file();
                let read = if_present(read_at_most(&usual, MAX_CONFIG_BYTES));
                // The config that is out of reach may say Enforce, so this is not the same as having none.
                let dangles = |path: &Path| path.is_symlink() && !path.exists();
                if matches!(read, Ok(None)) && (dangles(&usual) || dangles(&self.dirs.config)) {
                    return Err("it is behind a link whose target is missing".into());
                }
                read
            }
        };
        read.map_err(|error| error.to_string())
    }

    /// Reads the config. One that is unreadable or invalid is a value here, since it still has a verdict.
    pub fn user_config(&self) -> UserConfig {
        let path = self
            .config
            .clone()
            .unwrap_or_else(|| self.dirs.config_file());
        let bytes = self.config_bytes();
        let mut parsed = bytes
            .clone()
            .and_then(|bytes| bytes.as_deref().map(ConfigFile::parse).transpose());
        let mut is_overruled = false;
        if let Ok(Some(file)) = &mut parsed
            && file.mode == Mode::Enforce
            && !organisation::limits().enforce
        {
            (file.mode, is_overruled) = (Mode::Shadow, true);
        }
        let (consent, file) = match parsed {
            Ok(Some(file)) => (file.consent(), file),
            Ok(None) => (Config::Absent, ConfigFile::default()),
            Err(why) => (
                Config::Invalid(format!("{}: {why}", path.display())),
                ConfigFile::default(),
            ),
        };
        UserConfig {
            path,
            file,
            consent,
            is_overruled,
            bytes,
        }
    }

    /// Where things are. A link is listed beside its target, since removing either undoes it.
    pub(crate) fn places(&self) -> Places {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let resolver = RefCell::new(crate::probe::Resolver::default());
        let real = |path: &Path| {
            resolver
                .borrow_mut()
                .real_path(path)
                .unwrap_or_else(|| path.into())
        };
        let listed = |paths: &mut dyn Iterator<Item = &Path>| {
            let mut list: Vec<String> = paths
                .flat_map(|path| [text(path), text(&real(path))])
                .collect();
            list.sort();
            list.dedup();
            list
        };
        let resolved = |paths: &[PathBuf]| paths.iter().map(|path| text(&real(path))).collect();
        let config_file = self.dirs.config_file();
        let linked_config = fs::symlink_metadata(&config_file).is_ok_and(|file| file.is_symlink());
        // A constitution that is named and not pinned is in force as it stands on disk. The project's
        // own is a protected surface already.
        let is_projects = |path: &Path| {
            self.workspace
                .roots
                .iter()
                .any(|root| real(path) == root.join(CONSTITUTION_PATH))
        };
        let constitution = self
            .constitution
            .as_ref()
            .and_then(|path| std::path::absolute(path).ok());
        let named: Vec<PathBuf> = [
            &self.config,
            &self.module,
            &constitution.filter(|path| !is_projects(path)),
        ]
        .into_iter()
        .flatten()
        .filter_map(|path| std::path::absolute(path).ok())
        .chain(linked_config.then_some(config_file))
        .chain(Some(PathBuf::from(organisation::FOLDER)).filter(|folder| folder.exists()))
        .collect();
        let own = [&self.dirs.config, &self.dirs.state]
            .into_iter()
            .chain(&named)
            .chain(&self.own);
        let scratch = absolute_var("TMPDIR").filter(|folder| !self.dirs.home.starts_with(folder));
        Places {
            workspace: self.workspace.roots.iter().map(|root| text(root)).collect(),
            home: text(&real(&self.dirs.home)),
            temporary: listed(&mut [Path::new("/tmp")].into_iter().chain(scratch.as_deref())),
            own: listed(&mut own.map(PathBuf::as_path)),
            hooks: listed(&mut self.hooks.iter().map(PathBuf::as_path)),
            agents: listed(&mut self.agents.iter().map(PathBuf::as_path)),
            added: resolved(&self.added),
            notes: resolved(&self.notes),
            plans: resolved(&self.plans),
        }
    }
}
