//! Puts Sayso's hooks into the agents' settings, takes them out again, and tells whether they are on.
//!
//! It knows agents only by their rows in `agents`. The commands that print and ask are in `cli`.

mod canary;
mod command;
mod config_edit;
pub mod consent;
mod edit;
mod entries;
mod examine;
mod json;
mod obstacle;
mod plan;
mod switches;
mod trust;
mod unhook;

pub use canary::CANARY;
pub use config_edit::with_setting;
pub use edit::Edit;
pub use examine::{Diagnosis, Severity, examine, outdated, still_untrusted};
pub use obstacle::{Obstacle, state_obstacle};
pub use plan::HookFile;
pub use unhook::settings_changes;

use crate::Options;
use crate::agents::{AGENTS, Agent, Hookup};
use std::path::{Path, PathBuf};

/// Adds Sayso's binary and the agents' folders and hook files to what the gate guards. It runs on every hook call.
pub fn guard(options: &mut Options) {
    // A hook names the binary by a path that may be a link to it.
    let called = std::env::args_os()
        .next()
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    options
        .own
        .extend(std::env::current_exe().into_iter().chain(called));
    options.own.dedup();
    let home = &options.dirs.home;
    for agent in AGENTS {
        let file = agent.hook_file(home);
        match agent.hookup {
            Hookup::Settings { .. } => options.hooks.push(file),
            Hookup::HookFile { .. } | Hookup::Shim { .. } if file.exists() => {
                options.own.push(file)
            }
            Hookup::HookFile { .. } | Hookup::Shim { .. } => {}
        }
        options.agents.extend(agent.moved_folder());
        options.hooks.extend(trust::file(agent, home));
    }
}

/// Whether the user has `agent`: its program is on `PATH`, or its folder exists.
pub fn is_present(agent: &Agent, home: &Path) -> bool {
    agent.folder(home).is_dir() || !command::on_path(agent.program).is_empty()
}
