//! The agents that Sayso can stand in front of.
//!
//! Each has one file, which holds its row of [`AGENTS`]: where its hooks go, and how its events and
//! answers are translated. `install`, `doctor` and `hook` know agents only through these rows.

mod claude_code;
mod claude_format;
mod codex;
mod copilot_cli;
pub mod event;
mod gemini_cli;
mod opencode;
mod own_rules;
mod patch;
mod paths;
pub mod payload;
mod pi;
mod process;
pub mod session_setup;
pub mod settings;
pub mod settings_file;
mod shim_format;
pub mod tools;

use crate::dirs::absolute_var;
use crate::wire::Call;
use event::{AgentEvent, Checkpoint, HookReply};
pub use own_rules::RuleSources;
pub use own_rules::carried::{CarriedRule, LIST_READERS, ListOwners};
use payload::Payload;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use session_setup::{SessionSetup, SetupSources};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Every agent, in the order in which they are shown.
pub const AGENTS: [&Agent; 6] = [
    &claude_code::AGENT,
    &codex::AGENT,
    &gemini_cli::AGENT,
    &copilot_cli::AGENT,
    &pi::AGENT,
    &opencode::AGENT,
];

/// How long an agent is told to wait for a hook. The hook's own deadline is shorter.
pub const HOOK_TIMEOUT: Duration = Duration::from_secs(60);

/// The line of a shim that names the command it starts.
const SHIM_COMMAND: &str = "const COMMAND = [\"sayso\"];";

/// How a shim begins to say what to do if Sayso does not answer.
const SHIM_REMEDY: &str = r"Run \`sayso doctor";

/// The lines that join a shim's two source files. Installed, they are one file with one export.
const SHIM_JOINTS: [&str; 2] = [
    "export { hook };\n",
    "import { hook } from \"./hook.js\";\n",
];

/// One agent.
#[derive(Debug)]
pub struct Agent {
    /// The `AGENT` of `sayso hook AGENT`.
    pub name: &'static str,
    /// Its name in a sentence.
    pub title: &'static str,
    /// Its program on `PATH`.
    pub program: &'static str,
    /// The environment variables that it sets for the commands that it runs.
    pub marks: &'static [&'static str],
    /// The variable that moves its folder, and the folder's path below that variable's value.
    moved_by: (&'static str, &'static str),
    /// Its folder's usual path below the home folder.
    usual_folder: &'static str,
    /// The file in that folder that holds Sayso's hooks.
    file: &'static str,
    /// The file in a project that holds them for all who work on it.
    project_file: &'static str,
    /// The administrator's file that holds them for all users, on Linux and on macOS, if there is one.
    pub managed_file: Option<[&'static str; 2]>,
    pub settings: settings::AgentSettings,
    pub hookup: Hookup,
    /// What Sayso cannot do on this agent, a sentence each.
    pub limits: &'static [&'static str],
    /// The event that it sends before it runs a shell command, from the session, folder and command.
    pub shell_event: fn(&str, &str, &str) -> Value,
    /// What stands in the hook's standard output when, and only when, a call is blocked.
    pub blocked_mark: &'static str,
    /// Makes what it can of an event, even a flawed one.
    pub read: for<'a> fn(&Payload<'a>) -> AgentEvent<'a>,
    /// The hook's standard output.
    pub write: fn(&HookReply) -> String,
    /// Finds out, at a start or a prompt, how the session was set up.
    pub session_setup: fn(&SetupSources) -> SessionSetup,
    /// Fits what `read` made of a call's event to the user's own rules and the session's set-up.
    pub apply_own_rules: fn(&mut Checkpoint, &Call, &RuleSources),
    /// Whether a dialog that the hook asks for comes back to it as a permission request.
    pub reports_dialogs: bool,
    /// Whether it runs with nobody to see a dialog, where its events do not say so. Not free to call.
    pub is_unattended: fn() -> bool,
}

/// Whose settings hold a hook. Where there are several, the last of these decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookScope {
    Project,
    User,
    Managed,
}

impl HookScope {
    pub const ALL: [Self; 3] = [Self::Project, Self::User, Self::Managed];

    /// The flag of `install`, `uninstall` and `hook` that names it.
    pub fn flag(self) -> Option<&'static str> {
        match self {
            Self::Project => Some("--project"),
            Self::User => None,
            Self::Managed => Some("--managed"),
        }
    }
}

/// How an agent comes to run `sayso hook AGENT`. The command is the same for every event, and the event
/// before a tool is listed first.
#[derive(Debug)]
pub enum Hookup {
    /// `{"hooks": {EVENT: [{"hooks": [{"type": "command", "command": …, "timeout": …}]}]}}`, in a file
    /// that may hold the user's other settings.
    Settings {
        events: &'static [HookEvent],
        /// The unit of `timeout`.
        timeout_unit: Duration,
        /// Whether a handler takes `"onFailure": "block"`.
        on_failure: bool,
    },
    /// `{"version": 1, "hooks": {EVENT: [{"type": "command", "bash": …, "timeoutSec": …}]}}`, in a file
    /// of Sayso's own.
    HookFile { events: &'static [HookEvent] },
    /// A module of Sayso's own that the agent loads; see [`shim`].
    Shim { source: &'static str },
}

/// An event to register for.
#[derive(Debug)]
pub struct HookEvent {
    pub name: &'static str,
    /// Whether a hook that is missing or killed must block. Only an event before a call does: the
    /// others would block the user's prompt, or take away a dialog.
    pub gates: bool,
    /// How long the agent is told to wait.
    pub timeout: Duration,
    /// What the agent shows while it waits.
    pub status: Option<&'static str>,
}

impl HookEvent {
    const fn gating(name: &'static str) -> Self {
        Self {
            name,
            gates: true,
            timeout: HOOK_TIMEOUT,
            status: None,
        }
    }

    const fn named(name: &'static str) -> Self {
        Self {
            gates: false,
            ..Self::gating(name)
        }
    }
}

impl Agent {
    /// The agent that `sayso hook` knows by this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        AGENTS.into_iter().find(|agent| agent.name == name)
    }

    /// The folder of its user-wide settings, given this process's environment.
    pub fn folder(&self, home: &Path) -> PathBuf {
        self.moved_folder()
            .unwrap_or_else(|| home.join(self.usual_folder))
    }

    /// That folder, if a variable names it.
    pub fn moved_folder(&self) -> Option<PathBuf> {
        match self.moved_by {
            (variable, "") => absolute_var(variable),
            (variable, below) => absolute_var(variable).map(|base| base.join(below)),
        }
    }

    /// The file that holds Sayso's hooks, given this process's environment.
    pub fn hook_file(&self, home: &Path) -> PathBuf {
        self.folder(home).join(self.file)
    }

    /// The file that holds them in `scope`, if there can be one.
    pub fn hook_file_in(
        &self,
        scope: HookScope,
        home: &Path,
        project: Option<&Path>,
    ) -> Option<PathBuf> {
        match scope {
            HookScope::Project => Some(project?.join(self.project_file)),
            HookScope::User => Some(self.hook_file(home)),
            HookScope::Managed => {
                let [linux, macos] = self.managed_file?;
                Some(
                    if cfg!(target_os = "macos") {
                        macos
                    } else {
                        linux
                    }
                    .into(),
                )
            }
        }
    }

    /// The command that installs its hooks in `scope`.
    pub fn install_command(&self, scope: HookScope) -> String {
        let sudo = (scope == HookScope::Managed).then_some("sudo");
        let words = sudo
            .into_iter()
            .chain(["sayso", "install", self.name])
            .chain(scope.flag());
        words.collect::<Vec<_>>().join(" ")
    }
}

/// The text of a shim that starts `command`, which is the program and all its arguments.
pub fn shim(source: &str, command: &[String]) -> String {
    let source = SHIM_JOINTS.iter().fold(source.to_owned(), |source, joint| {
        source.replacen(joint, "", 1)
    });
    let is_projects = command.last().map(String::as_str) == HookScope::Project.flag();
    let source = match is_projects {
        true => source.replacen(
            SHIM_REMEDY,
            &format!("This project needs it on your PATH. Install Sayso. {SHIM_REMEDY}"),
            1,
        ),
        false => source,
    };
    source.replacen(
        SHIM_COMMAND,
        &format!("const COMMAND = {};", Value::from(command)),
        1,
    )
}

/// The command that an installed shim starts.
pub fn shim_command(text: &str) -> Option<Vec<String>> {
    let list = text
        .lines()
        .find_map(|line| line.strip_prefix("const COMMAND = ")?.strip_suffix(';'))?;
    serde_json::from_str(list).ok()
}
