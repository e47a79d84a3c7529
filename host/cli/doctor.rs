//! `sayso doctor`: proof that the gate is on, and the remedy for whatever is not.

use super::Exit;
use super::install::agent_name;
use super::output::{self, BAD, BOLD, CAUTION, DIM, GOOD};
use super::overrides::{Overrides, current_folder};
use crate::agents::{AGENTS, Agent};
use crate::log::FileLog;
use crate::pins::{self, Slot};
use crate::setup::{self, CANARY, Diagnosis, Obstacle, Severity};
use crate::wire::{Call, Config, FailureCode, Mode, printable};
use crate::{AuditLog, Gate, Options, UserConfig};
use anyhow::Result;
use serde::Serialize;
use std::io::Write;

#[derive(clap::Args)]
#[command(after_help = "\
Exits 0 if all is well, and 2 if no agent is gated, a named agent is not, or a check fails. It asks no model.

Examples:
  sayso doctor
  sayso doctor codex --pin \"$CONSTITUTION_SHA256\" --json")]
pub struct DoctorArgs {
    /// The agents that must be gated; by default, all that are found are examined
    #[arg(value_name = "AGENT", value_parser = agent_name())]
    agents: Vec<&'static Agent>,
    /// Fail unless the constitution in force here has this digest
    #[arg(long, value_name = "SHA256")]
    pin: Option<String>,
    /// Print one JSON object per finding
    #[arg(long)]
    json: bool,
}

/// A finding and what it is about.
#[derive(Serialize)]
struct DoctorLine {
    subject: &'static str,
    #[serde(flatten)]
    finding: Diagnosis,
    /// What Sayso cannot do on an agent that it gates.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    limits: &'static [&'static str],
}

pub fn doctor(args: &DoctorArgs) -> Result<Exit> {
    let (options, folder) = (Overrides::default().options()?, current_folder()?);
    crate::runtime::remove_damaged(&options.store());
    let obstacle = setup::state_obstacle(&options.store());
    let gate = Gate::open(options.clone());
    let canary = Call::shell(CANARY, folder.to_string_lossy());
    let reason = gate
        .as_ref()
        .map(|gate| gate.explain(&canary).reason)
        .unwrap_or_default();
    let found = || {
        AGENTS
            .into_iter()
            .filter(|agent| setup::is_present(agent, &options.dirs.home))
            .collect()
    };
    let agents: Vec<_> = if args.agents.is_empty() {
        found()
    } else {
        args.agents.clone()
    };

    let mut lines = Vec::new();
    let mut gated = Vec::new();
    for &agent in &agents {
        let (subject, findings) = (
            agent.name,
            setup::examine(agent, &options, &folder, &reason),
        );
        if gate.is_ok()
            && obstacle.is_none()
            && findings
                .iter()
                .all(|finding| finding.status <= Severity::Warning)
        {
            gated.push(agent.title);
            let message = "Its hook blocked a forbidden call. Calls that need you stop for you.";
            lines.push(DoctorLine {
                subject,
                finding: Diagnosis::ok("enforced", message),
                limits: agent.limits,
            });
        }
        lines.extend(findings.into_iter().map(|finding| DoctorLine {
            subject,
            finding,
            limits: &[],
        }));
    }
    let mut add = |subject, finding| {
        lines.push(DoctorLine {
            subject,
            finding,
            limits: &[],
        })
    };
    // The gate has redacted its complaint about a config.
    add(
        "mode",
        gate.as_ref()
            .map_or_else(|_| mode(&options.user_config()), |gate| mode(gate.config())),
    );
    match &gate {
        Ok(gate) => add("model", model(gate)),
        Err(_) if obstacle.is_some() => {}
        Err(error) => {
            let remedy = "Pin it again, with `sayso policy pin` or `sayso module pin`.";
            add(
                "gate",
                Severity::Failed.because("gate_unavailable", format!("{error:#}."), remedy),
            );
        }
    }
    // A pin that cannot be read has kept the gate from opening, and has been reported as that.
    for (subject, finding) in pinned(&options, args.pin.clone()).unwrap_or_default() {
        add(subject, finding);
    }
    // This comes after the canaries, whose records put the log to the test.
    match obstacle {
        None => add("log", audit(&options)),
        Some(Obstacle { cause, remedy }) => {
            let message = format!("Sayso cannot decide or record calls, because {cause}.");
            add(
                "state",
                Severity::Failed.because("state_unwritable", message, remedy),
            );
        }
    }

    let ungated: Vec<_> = agents
        .iter()
        .map(|agent| agent.title)
        .filter(|it| !gated.contains(it))
        .collect();
    let healthy = !gated.is_empty()
        && (args.agents.is_empty() || ungated.is_empty())
        && lines
            .iter()
            .all(|line| line.finding.status != Severity::Failed);
    lines.push(DoctorLine {
        subject: "summary",
        finding: summary(&gated, &ungated, healthy),
        limits: &[],
    });
    let out = &mut output::stdout();
    lines.iter().try_for_each(|line| {
        if args.json {
            output::json_line(out, line)
        } else {
            show(out, line)
        }
    })?;
    out.flush()?;
    Ok(if healthy { Exit::Done } else { Exit::Refused })
}

fn summary(gated: &[&str], ungated: &[&str], healthy: bool) -> Diagnosis {
    let (on, off) = (gated.join(", "), ungated.join(", "));
    let (status, code, message) = match (gated, ungated) {
        ([], []) => {
            return Severity::Failed.because(
                "nothing_enforced",
                "Nothing is enforced: no agent was found.",
                "sayso install AGENT",
            );
        }
        ([], _) => (
            Severity::Failed,
            "nothing_enforced",
            "Nothing is enforced.".into(),
        ),
        (_, []) if !healthy => (
            Severity::Failed,
            "all_enforced",
            format!("The gate is on for {on}, but a check above failed."),
        ),
        (_, []) => (
            Severity::Ok,
            "all_enforced",
            format!("The gate is on for {on}."),
        ),
        _ => (
            Severity::Warning,
            "partly_enforced",
            format!("The gate is on for {on}, and off for {off}."),
        ),
    };
    Diagnosis {
        status: if healthy { status } else { Severity::Failed },
        code,
        message,
        remedy: None,
    }
}

fn mode(config: &UserConfig) -> Diagnosis {
    let edit = format!("Edit {}.", config.path.display());
    match (config.warning(), &config.consent, config.consent.mode()) {
        (Some(why), Config::Invalid(_), _) => Severity::Failed.because("config_invalid", why, edit),
        (Some(why), ..) => Severity::Warning.because("config_outdated", why, edit),
        (None, _, Mode::Enforce) if config.file.no_judge => {
            Diagnosis::ok("enforce", "Enforce: your rules alone approve calls.")
        }
        (None, _, Mode::Enforce) => Diagnosis::ok(
            "enforce",
            "Enforce: the judge may approve ordinary calls for you.",
        ),
        (None, _, Mode::Shadow) => Diagnosis::ok(
            "shadow",
            "Shadow: Sayso blocks and asks, and never approves a call.",
        ),
    }
}

fn model(gate: &Gate) -> Diagnosis {
    let UserConfig {
        path,
        file,
        consent,
        ..
    } = gate.config();
    let path = path.display();
    if file.no_judge {
        return Diagnosis::ok(
            "no_judge",
            "There is no judge. `sayso mode --judge` brings it back.",
        );
    }
    if consent.mode() == Mode::Shadow && !file.asks_model() {
        return Diagnosis::ok(
            "opinions_off",
            format!("None is asked until you set `opinions: true` in {path}."),
        );
    }
    match gate.judge_route() {
        Ok(judge) => Diagnosis::ok("model_resolved", format!("The judge is {judge}.")),
        Err(failure) if failure.code == FailureCode::NoModel => Diagnosis::ok(
            "follows_session",
            "The judge follows each session's own model.",
        ),
        Err(failure) => Severity::Warning.because(
            "model_unresolved",
            format!(
                "The judge cannot be asked, so it approves nothing: {} [{}]",
                failure.detail, failure.code
            ),
            format!(
                "Set its key where the agent starts, or edit `model` and `providers` in {path}."
            ),
        ),
    }
}

fn pinned(options: &Options, wanted: Option<String>) -> Result<Vec<(&'static str, Diagnosis)>> {
    let store = options.store();
    let mut findings = Vec::new();
    for (slot, pin) in pins::in_force(&store, &options.workspace)? {
        let scope = match slot {
            Slot::Project(_) => "this project",
            Slot::Personal(_) => "you in this project",
            Slot::User | Slot::Module => "all your projects",
        };
        let message = format!(
            "{} is pinned for {scope}, as {}.",
            crate::masked_path::unmask(&pin.file).display(),
            pin.digest
        );
        findings.push(("constitution", Diagnosis::ok("pinned", message)));
    }
    if findings.is_empty() {
        findings.push((
            "constitution",
            Diagnosis::ok("built_in", "The built-in one is in force."),
        ));
    }
    let path = pins::organisation::CONSTITUTION;
    if let Some(digest) = pins::organisation::read(path)?
        .as_ref()
        .and_then(|file| file.digest())
    {
        let message = format!("Your organisation's {path} applies, as {digest}.");
        findings.push(("constitution", Diagnosis::ok("organisation", message)));
    }
    if let Err(error) = (Options {
        pin: wanted,
        ..options.clone()
    })
    .constitution_source()
    {
        let remedy = "sayso install --yes --constitution FILE --pin SHA256";
        findings.push((
            "constitution",
            Severity::Failed.because("pin_mismatch", format!("{error:#}."), remedy),
        ));
    }
    if let Some(drift) = pins::drift(&store, &options.workspace)? {
        // The sentence names its own remedy.
        findings.push((
            "constitution",
            Diagnosis {
                status: Severity::Warning,
                ..Diagnosis::ok("drift", drift)
            },
        ));
    }
    if let Some(pin) = Slot::Module.get(&store)? {
        findings.push((
            "module",
            Diagnosis::ok(
                "pinned",
                format!(
                    "{} is pinned, as {}.",
                    crate::masked_path::unmask(&pin.file).display(),
                    pin.digest
                ),
            ),
        ));
    }
    Ok(findings)
}

fn state_size(options: &Options) -> String {
    let store = options.store();
    let [all, log] = ["", "log"].map(|name| {
        let files = crate::files::files_below(&store.path(name));
        crate::wire::size_in_words(files.iter().map(|(_, bytes)| bytes).sum())
    });
    format!("The state folder takes {all}, of which the log is {log}.")
}

fn audit(options: &Options) -> Diagnosis {
    match FileLog::new(&options.store()).fault() {
        None => Diagnosis::ok(
            "healthy",
            format!(
                "No write has failed and no break has been found. {}",
                state_size(options)
            ),
        ),
        Some(fault) => Severity::Failed.because(
            "audit_unhealthy",
            format!("Nothing is allowed, because {fault}"),
            "See the damage with `sayso log verify`, then go on with `sayso log resume`.",
        ),
    }
}

fn show(
    out: &mut impl Write,
    DoctorLine {
        subject,
        finding,
        limits,
    }: &DoctorLine,
) -> Result<()> {
    let (style, word) = match finding.status {
        Severity::Ok => (GOOD, "ok"),
        Severity::Warning => (CAUTION, "warning"),
        Severity::Off => (CAUTION, "off"),
        Severity::Failed => (BAD, "failed"),
    };
    writeln!(
        out,
        "{style}{word:<8}{style:#}{BOLD}{subject:<14}{BOLD:#}{}",
        printable(&finding.message)
    )?;
    if let Some(remedy) = &finding.remedy {
        writeln!(out, "{:22}Remedy: {}", "", printable(remedy))?;
    }
    limits
        .iter()
        .try_for_each(|limit| Ok(writeln!(out, "{:22}{DIM}Limit: {limit}{DIM:#}", "")?))
}
