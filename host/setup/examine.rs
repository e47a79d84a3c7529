//! Finds out whether one agent's hooks are installed, switched on, trusted and able to block a call.

use super::entries::{self, HookEntry};
use super::plan::{HookFile, Installed};
use super::trust::TrustEntry;
use super::{canary, switches};
use crate::Options;
use crate::agents::{self, Agent, HookScope, settings_file};
use crate::dirs::Dirs;
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// How a check came out, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Ok,
    Warning,
    /// The agent is not gated, and nothing suggests that it is: a step of its set-up is still to come.
    Off,
    Failed,
}

/// One result of `sayso doctor`.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub status: Severity,
    pub code: &'static str,
    pub message: String,
    pub remedy: Option<String>,
}

impl Diagnosis {
    pub fn ok(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status: Severity::Ok,
            code,
            message: message.into(),
            remedy: None,
        }
    }
}

impl Severity {
    pub fn because(
        self,
        code: &'static str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Diagnosis {
        Diagnosis {
            status: self,
            code,
            message: message.into(),
            remedy: Some(remedy.into()),
        }
    }
}

/// What is wrong with `agent`'s hooks for a session in `folder`. `reason` is what the gate says of the canary.
/// It is gated if the hooks of any scope work.
pub fn examine(
    agent: &'static Agent,
    options: &Options,
    folder: &Path,
    reason: &str,
) -> Vec<Diagnosis> {
    let project = options.workspace.roots.first().map(PathBuf::as_path);
    let mut scopes = Vec::new();
    for scope in HookScope::ALL.into_iter().rev() {
        match HookFile::read(agent, scope, &options.dirs, project) {
            Ok(file) if file.is_installed() => {
                scopes.push(examine_file(agent, options, &file, folder, reason))
            }
            Err(error) if scope == HookScope::User => {
                let remedy = format!("Mend the file, then run: {}", agent.install_command(scope));
                scopes.push(vec![Severity::Failed.because(
                    "settings_invalid",
                    format!("{error:#}."),
                    remedy,
                )]);
            }
            Ok(_) | Err(_) => {}
        }
    }
    if scopes.is_empty() {
        let message = format!(
            "{} has no hook of Sayso's.",
            agent.hook_file(&options.dirs.home).display()
        );
        return vec![Severity::Off.because(
            "not_installed",
            message,
            agent.install_command(HookScope::User),
        )];
    }
    let is_gated = scopes
        .iter()
        .any(|findings| findings.iter().all(|it| it.status <= Severity::Warning));
    let mut findings = scopes.concat();
    // Hooks that the agent skips do no harm beside ones that it runs. A broken one blocks every call.
    for finding in findings.iter_mut().filter(|_| is_gated) {
        if matches!(finding.code, "switched_off" | "untrusted") {
            finding.status = Severity::Warning;
        }
    }
    findings
}

fn examine_file(
    agent: &Agent,
    options: &Options,
    file: &HookFile<'_>,
    folder: &Path,
    reason: &str,
) -> Vec<Diagnosis> {
    let (path, reinstall) = (file.path.display(), agent.install_command(file.scope));
    let mut findings = switched_off(agent, options, folder, file);
    findings.extend(distrust(agent, file));
    // Anyone who can commit to the project could have written it.
    if file.scope == HookScope::Project && !file.runs_only_ours() {
        let message =
            format!("The hook in {path} is not the one that Sayso writes, so it was not run.");
        findings.push(Severity::Failed.because("hook_altered", message, reinstall));
        return findings;
    }
    let shell = |line: &str| ["/bin/sh", "-c", line].map(String::from).to_vec();
    let (commands, whole): (BTreeSet<_>, _) = match file.found() {
        Installed::Entries(found, _) => (
            found.iter().map(|entry| shell(entry.line())).collect(),
            found.iter().any(|entry| gates(agent, entry)),
        ),
        Installed::Shim(command, source) => {
            let whole = command
                .as_ref()
                .is_some_and(|command| file.holds(&agents::shim(source, command)));
            (command.iter().cloned().collect(), whole)
        }
    };
    if let Err(error) = commands
        .iter()
        .try_for_each(|words| canary::run(agent, words, folder, reason))
    {
        let message = format!("The hook in {path} was sent a forbidden call, and {error:#}");
        findings.push(Severity::Failed.because("canary_failed", message, reinstall));
    } else if !whole {
        let message = format!(
            "The hook in {path} has been altered or is outdated, so it may not see every call."
        );
        findings.push(Severity::Failed.because("hook_altered", message, reinstall));
    } else if let Some(message) = missing_gate(agent, file) {
        findings.push(Severity::Warning.because("hook_differs", message, reinstall));
    } else if !file.install(false).is_ok_and(|edits| edits.is_empty()) {
        let message = format!(
            "The hooks in {path} are not those that this binary would install from this shell."
        );
        findings.push(Severity::Warning.because("hook_differs", message, reinstall));
    }
    findings
}

/// Says which calls pass unseen because the hooks were installed before Sayso knew of their event.
fn missing_gate(agent: &Agent, file: &HookFile<'_>) -> Option<String> {
    let mut gating = entries::events(agent).iter().filter(|event| event.gates);
    let event = gating.find(|event| file.is_installed() && !file.hears(Some(event.name)))?;
    Some(format!(
        "{} has no hook of Sayso's on {}, so those calls are not checked.",
        file.path.display(),
        event.name
    ))
}

/// What to tell a user whose hooks need installing again.
pub fn outdated(agent: &'static Agent, dirs: &Dirs) -> Option<String> {
    let message = missing_gate(
        agent,
        &HookFile::read(agent, HookScope::User, dirs, None).ok()?,
    )?;
    Some(format!(
        "{message} Run `sayso install {}` in a terminal.",
        agent.name
    ))
}

/// Whether the agent waits for this entry before every tool call.
fn gates(agent: &Agent, entry: &HookEntry) -> bool {
    let only_for_some = entry
        .conditions
        .get("matcher")
        .is_some_and(|it| !matches!(it.as_str(), Some("" | "*")));
    let set = |key: &&str| entry.handler.get(key).is_some_and(|value| *value != false);
    entries::events(agent)
        .first()
        .is_some_and(|event| event.name == entry.event)
        && entry
            .handler
            .get("type")
            .is_some_and(|kind| kind == "command")
        && !only_for_some
        && !["matcher", "if", "async", "asyncRewake", "once"]
            .iter()
            .any(set)
}

fn switched_off(
    agent: &Agent,
    options: &Options,
    folder: &Path,
    hooks: &HookFile<'_>,
) -> Vec<Diagnosis> {
    let roots = options
        .workspace
        .roots
        .first()
        .map(|root| root.as_path())
        .into_iter()
        .chain([folder]);
    let project = roots.flat_map(|root| agent.settings.project.iter().map(|name| root.join(name)));
    let files: BTreeSet<_> = switches::user_files(agent, &options.dirs.home)
        .into_iter()
        .chain(project)
        .collect();
    let in_files = files.iter().flat_map(|file| {
        let mut keys = switches::thrown(
            agent,
            &settings_file::load(file).unwrap_or_default(),
            hooks.entries(),
        );
        if hooks.scope == HookScope::Managed {
            let is_managed = agent
                .settings
                .managed_files()
                .any(|managed| managed == *file);
            keys.retain(|key| !(agent.settings.spares_managed)(key, is_managed));
        }
        keys.into_iter().map(|key| {
            (
                format!("`{key}` in {}", file.display()),
                "Take Sayso's hooks off that setting, or remove it.",
            )
        })
    });
    let set = agent
        .settings
        .variables
        .iter()
        .filter(|name| std::env::var(name).is_ok_and(|it| switches::is_set(&it)));
    let causes = in_files.chain(set.map(|name| (format!("The variable {name}"), "Unset it.")));
    let whose = match hooks.scope {
        HookScope::Project => "the project's",
        HookScope::User => "the",
        HookScope::Managed => "the managed",
    };
    let finding = |(cause, remedy)| {
        Severity::Failed.because(
            "switched_off",
            format!("{cause} switches {whose} hooks off."),
            remedy,
        )
    };
    causes.map(finding).collect()
}

fn distrust(agent: &Agent, file: &HookFile<'_>) -> Option<Diagnosis> {
    let (path, title) = (file.trust_file()?, agent.title);
    let config = match settings_file::load(&path) {
        Ok(config) => config,
        Err(error) => {
            let message = format!("{title} cannot use {}: {error:#}.", path.display());
            return Some(Severity::Failed.because("settings_invalid", message, "Mend the file."));
        }
    };
    let events = |skipped: &dyn Fn(&TrustEntry) -> bool| {
        let entries = file
            .entries()
            .iter()
            .filter(|entry| skipped(&TrustEntry::new(&file.path, entry)));
        Some(
            entries
                .map(|entry| entry.event.as_str())
                .collect::<Vec<_>>()
                .join(", "),
        )
        .filter(|it| !it.is_empty())
    };
    if let Some(events) = events(&|trust_entry| trust_entry.is_disabled(&config)) {
        let message = format!(
            "`enabled = false` in {} switches off the hooks for {events}.",
            path.display()
        );
        return Some(Severity::Failed.because(
            "switched_off",
            message,
            format!("Enable them with /hooks in {title}."),
        ));
    }
    let events = events(&|trust_entry| !trust_entry.is_trusted(&config))?;
    Some(Severity::Off.because(
        "untrusted",
        format!("{title} skips untrusted hooks, and does not trust Sayso's for {events}."),
        format!(
            "Start {} and trust them when it asks, or run: {} --trust",
            agent.program,
            agent.install_command(file.scope)
        ),
    ))
}

/// What else the user must do before `agent` runs the hooks that have just been installed.
pub fn still_untrusted(
    agent: &'static Agent,
    scope: HookScope,
    options: &Options,
) -> Option<Diagnosis> {
    let project = options.workspace.roots.first().map(PathBuf::as_path);
    distrust(
        agent,
        &HookFile::read(agent, scope, &options.dirs, project).ok()?,
    )
}
