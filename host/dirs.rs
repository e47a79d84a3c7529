//! Where the user's home, config and state are. They follow the XDG convention on macOS too.

use anyhow::{Context, Result};
use std::path::PathBuf;

/// The user's folders.
#[derive(Clone, Debug)]
pub struct Dirs {
    pub home: PathBuf,
    /// The folder that holds `config.yaml`.
    pub config: PathBuf,
    /// The folder that holds the log, pins and compiled code.
    pub state: PathBuf,
}

/// The path in an environment variable. A relative one would let a project supply what is the user's.
pub fn absolute_var(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
}

impl Dirs {
    /// The folders that this process's environment names.
    pub fn from_env() -> Result<Self> {
        let home = std::env::home_dir().filter(|home| home.is_absolute());
        let mut dirs = Self::under(home.context("cannot find the home folder: set HOME")?);
        if let Some(base) = absolute_var("XDG_CONFIG_HOME") {
            dirs.config = base.join("sayso");
        }
        if let Some(base) = absolute_var("XDG_STATE_HOME") {
            dirs.state = base.join("sayso");
        }
        Ok(dirs)
    }

    /// The default folders below `home`.
    pub fn under(home: PathBuf) -> Self {
        Self {
            config: home.join(".config/sayso"),
            state: home.join(".local/state/sayso"),
            home,
        }
    }

    /// The config file.
    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.yaml")
    }
}
