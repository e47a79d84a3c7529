//! The flags that override, for one run, what is in force.

use crate::Options;
use crate::dirs::Dirs;
use anyhow::{Context, Result};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Overrides {
    /// Use this config file in place of yours
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Use this constitution in place of the pinned or built-in one
    #[arg(long, value_name = "FILE")]
    pub constitution: Option<PathBuf>,
    /// Decide nothing unless the constitution has this digest
    #[arg(long, value_name = "SHA256")]
    pub pin: Option<String>,
    /// Use this policy module in place of the pinned or built-in one
    #[arg(long, value_name = "FILE")]
    pub module: Option<PathBuf>,
    /// The config and state folders. An installed hook names them, because a project can set an agent's
    /// environment: Gemini CLI loads its `.env`.
    #[arg(long, hide = true, num_args = 2, value_names = ["CONFIG", "STATE"])]
    pub folders: Vec<PathBuf>,
}

/// The folder that the program was started in.
pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot tell which folder this is")
}

impl Overrides {
    /// The user's folders.
    pub fn dirs(&self) -> Result<Dirs> {
        let dirs = Dirs::from_env()?;
        Ok(match self.folders.as_slice() {
            [config, state] => Dirs {
                config: config.clone(),
                state: state.clone(),
                ..dirs
            },
            _ => dirs,
        })
    }

    /// `options` with these overrides, guarding Sayso's binary and hooks.
    pub fn apply(&self, options: Options) -> Options {
        let Self {
            config,
            constitution,
            pin,
            module,
            folders: _,
        } = self.clone();
        let mut options = Options {
            config,
            constitution,
            pin,
            module,
            ..options
        };
        crate::setup::guard(&mut options);
        options
    }

    /// The options for a run in the current folder.
    pub fn options(&self) -> Result<Options> {
        Ok(self.apply(Options {
            dirs: self.dirs()?,
            ..Options::new(current_folder()?)?
        }))
    }
}
