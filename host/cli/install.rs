//! `sayso install` and `sayso uninstall`: show the change, ask, make it and record it.

use super::output::{self, BOLD, CAUTION, DIM, GOOD};
use super::overrides::Overrides;
use super::{Exit, policy, privilege};
use crate::agents::{AGENTS, Agent, HookScope};
use crate::pins::Slot;
use crate::setup::{self, Diagnosis, Edit, HookFile, consent};
use crate::store::Source;
use crate::wire::{Admin, Mode, counted, printable};
use crate::{Gate, Options, UserConfig};
use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use similar::{ChangeTag, TextDiff};
use std::fs::Metadata;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use tempfile::TempDir;

const STOPS: &str = "\
These now stop for you, whatever the agent's own settings allow:
  losing data or history     git reset --hard, git push --force, rm -rf ~
  publishing and deploying   npm publish, terraform destroy
  gaining privileges         sudo
  touching credentials       cat ~/.ssh/id_ed25519";
const BUILT_IN_STOPS: &str = "  \
  shipping                   merging a pull request, pushing to the default branch
  protected files            CI workflows, git hooks, agent settings, shell start-up files";

/// Reads an `AGENT` argument, and lists the names in help and completions.
pub fn agent_name() -> impl TypedValueParser<Value = &'static Agent> {
    PossibleValuesParser::new(AGENTS.map(|agent| agent.name))
        .try_map(|name| Agent::named(&name).ok_or("no such agent"))
}

#[derive(clap::Args)]
#[group(multiple = false)]
struct ScopeArgs {
    /// In this project's settings, to be committed, in place of yours
    #[arg(long)]
    project: bool,
    /// In the machine's managed settings, for all its users; needs root
    #[arg(long)]
    managed: bool,
}

impl ScopeArgs {
    fn scope(&self) -> HookScope {
        match (self.project, self.managed) {
            (true, _) => HookScope::Project,
            (_, true) => HookScope::Managed,
            _ => HookScope::User,
        }
    }

    /// Under `sudo` the home folder may still be the user's, where files of root's would block every call.
    /// Then the state goes to a folder that lasts as long as the second value.
    fn options(&self) -> Result<(Options, Option<TempDir>)> {
        let mut options = Overrides::default().options()?;
        let is_foreign = |home: Metadata| home.uid() != rustix::process::getuid().as_raw();
        let borrowed = self.managed && options.dirs.home.metadata().is_ok_and(is_foreign);
        let scratch = borrowed.then(TempDir::new).transpose()?;
        if let Some(scratch) = &scratch {
            options.dirs.state = scratch.path().into();
        }
        Ok((options, scratch))
    }
}

#[derive(clap::Args)]
struct Confirmation {
    /// Make the change without asking
    #[arg(long, short)]
    yes: bool,
    /// Show the change line by line, and do not make it
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sayso install
  sayso install claude-code --project
  sayso install codex --yes --trust --constitution ci.yaml --pin \"$CONSTITUTION_SHA256\"")]
pub struct InstallArgs {
    /// The agents to set up; by default, all that are found
    #[arg(value_name = "AGENT", value_parser = agent_name())]
    agents: Vec<&'static Agent>,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    confirmation: Confirmation,
    /// Mark Sayso's hooks as trusted in Codex, which otherwise skips them until you have reviewed them there
    #[arg(long)]
    trust: bool,
    /// Pin this constitution for all your projects
    #[arg(
        long,
        value_name = "FILE",
        requires = "pin",
        conflicts_with = "managed"
    )]
    constitution: Option<PathBuf>,
    /// The digest that the constitution must have, or nothing is installed
    #[arg(long, value_name = "SHA256", requires = "constitution")]
    pin: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = "Your config, pins and log stay.\n\nExample:\n  sayso uninstall codex")]
pub struct UninstallArgs {
    /// The agents to take Sayso out of; by default, all
    #[arg(value_name = "AGENT", value_parser = agent_name())]
    agents: Vec<&'static Agent>,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    confirmation: Confirmation,
}

/// The edits for each agent whose settings can be read. The others have been reported.
struct InstallPlan {
    steps: Vec<(&'static Agent, Vec<Edit>)>,
    exit: Exit,
}

impl InstallPlan {
    fn new(
        chosen: impl Fn(&Agent) -> bool,
        scope: HookScope,
        options: &Options,
        edits: impl Fn(&HookFile<'_>) -> Result<Vec<Edit>>,
    ) -> Self {
        let mut plan = Self {
            steps: Vec::new(),
            exit: Exit::Done,
        };
        for agent in AGENTS.into_iter().filter(|agent| chosen(agent)) {
            match HookFile::read(
                agent,
                scope,
                &options.dirs,
                options.workspace.roots.first().map(PathBuf::as_path),
            )
            .and_then(|file| edits(&file))
            {
                Ok(edits) => plan.steps.push((agent, edits)),
                Err(error) => plan.fail(&error),
            }
        }
        plan
    }

    fn fail(&mut self, error: &anyhow::Error) {
        output::error(&printable(&format!("{error:#}")));
        self.exit = Exit::Failed;
    }

    fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.steps.iter().flat_map(|(_, edits)| edits)
    }

    /// Makes the edits, and keeps the steps that succeeded. One agent's failure does not stop the others.
    fn apply(&mut self, options: &Options) {
        for (agent, edits) in std::mem::take(&mut self.steps) {
            match edits
                .iter()
                .try_for_each(|edit| edit.apply(&options.store()))
            {
                Ok(()) => self.steps.push((agent, edits)),
                Err(error) => self.fail(&error),
            }
        }
    }
}

fn has_scope(agent: &Agent, scope: HookScope) -> bool {
    scope != HookScope::Managed || agent.managed_file.is_some()
}

fn is_among(agents: &[&Agent], agent: &Agent) -> bool {
    agents.iter().any(|named| named.name == agent.name)
}

pub fn install(args: &InstallArgs) -> Result<Exit> {
    let (scope, (options, _scratch)) = (args.scope.scope(), args.scope.options()?);
    let chosen = |agent: &Agent| match args.agents.as_slice() {
        [] => setup::is_present(agent, &options.dirs.home) && has_scope(agent, scope),
        named => is_among(named, agent),
    };
    if !AGENTS.into_iter().any(chosen) {
        bail!(
            "found no agent; name one of {}",
            AGENTS.map(|agent| agent.name).join(", ")
        );
    }
    let to_pin = Options {
        constitution: args.constitution.clone(),
        pin: args.pin.clone(),
        ..options.clone()
    };
    let constitution = to_pin.constitution_source()?.principal().clone();
    let mut plan = InstallPlan::new(chosen, scope, &options, |file| file.install(args.trust));
    if plan.steps.is_empty() {
        return Ok(plan.exit);
    }
    let out = &mut output::stdout();
    plan.edits()
        .try_for_each(|edit| show(out, edit, args.confirmation.dry_run))?;
    writeln!(out, "{STOPS}")?;
    match constitution.digest() {
        None => writeln!(out, "{BUILT_IN_STOPS}")?,
        Some(digest) => writeln!(
            out,
            "So does whatever the constitution {digest} keeps for a human."
        )?,
    }
    writeln!(out, "An agent may not change Sayso itself at all.\n")?;
    let config = options.user_config().file;
    if config.undo {
        let days = counted(config.undo_limits.days.get().into(), "day");
        writeln!(
            out,
            "Copies of your unsaved work are kept on this machine for {days}, without secrets, so that\n\
             `sayso undo` can bring back what an agent destroys. `undo: false` in the config turns them off.\n"
        )?;
    }
    let changes = plan.edits().next().is_some() || args.constitution.is_some();
    if args.confirmation.dry_run {
        out.flush()?;
        return Ok(plan.exit);
    }
    if changes && !args.confirmation.is_given(out, "Install?")? {
        return Ok(Exit::Refused);
    }

    if let Some(obstacle) = setup::state_obstacle(&options.store()) {
        bail!("nothing was installed, because {obstacle}");
    }
    // Compiling comes first, so that no hook is installed for a gate that does not open.
    writeln!(
        out,
        "{DIM}Compiling the policy, which takes a few seconds the first time.{DIM:#}"
    )?;
    out.flush()?;
    if let Source::File { path, digest, .. } = &constitution {
        let admin = privilege::ask_by_digest(&options, digest)?;
        policy::put_in_force(&options, Slot::User, &constitution)?;
        privilege::record(&options, admin);
        writeln!(
            out,
            "Pinned {} for every project.",
            printable(&path.to_string_lossy())
        )?;
    }
    crate::runtime::remove_damaged(&options.store());
    Gate::open(options.clone())?;
    out.flush()?;
    if scope != HookScope::Managed {
        settle_opinions(&options, args.confirmation.yes)?;
    }
    plan.apply(&options);
    for (agent, edits) in &plan.steps {
        if edits.is_empty() {
            writeln!(out, "{} has Sayso's hooks already.", agent.title)?;
        } else {
            writeln!(
                out,
                "{GOOD}Installed{GOOD:#} for {}. Restart any session of it that is open.",
                agent.title
            )?;
            record(&options, agent);
        }
        if let Some(Diagnosis {
            message, remedy, ..
        }) = setup::still_untrusted(agent, scope, &options)
        {
            let advice = format!("{message} {}", remedy.unwrap_or_default());
            writeln!(
                out,
                "{CAUTION}Not on yet:{CAUTION:#} {}",
                printable(&advice)
            )?;
        }
    }
    match scope {
        HookScope::Managed => writeln!(
            out,
            "Every user must be able to run this program. Each has their own config and log, and can check with: sayso doctor"
        )?,
        HookScope::Project => writeln!(
            out,
            "Commit the change. Tool calls are then blocked, with a message, for anyone who has no `sayso` on PATH."
        )?,
        HookScope::User => {}
    }
    if scope != HookScope::Managed {
        policy::offer_rules(out, &options, plan.steps.iter().map(|(agent, _)| *agent))?;
        summarise(out, Gate::open(options)?.config())?;
    }
    out.flush()?;
    Ok(plan.exit)
}

/// Shadow spends nothing until the user has said that it may, at the prompt or by naming a judge.
fn settle_opinions(options: &Options, unattended: bool) -> Result<()> {
    let config = options.user_config();
    if !consent::is_open(&config) {
        return Ok(());
    }
    let question = "Shadow can ask a model what it would have allowed, so that `sayso report` shows what Enforce \
                    would save you.\nThat sends it your requests and the agent's calls, redacted, and spends \
                    your API key or your agent's quota. May it?";
    let opinions = match (unattended || !io::stdin().is_terminal(), &config.file.model) {
        (false, _) => privilege::confirm(question)?,
        (true, Some(_)) => return Ok(()),
        (true, None) => false,
    };
    consent::record(&config, opinions)?.apply(&options.store())
}

fn summarise(out: &mut impl Write, config: &UserConfig) -> Result<()> {
    let path = config.path.to_string_lossy();
    let mode = match (config.consent.mode(), config.file.asks_model()) {
        (Mode::Enforce, false) => "Enforce: your rules alone approve calls".into(),
        (Mode::Shadow, _) if config.file.no_judge => "Shadow, with no judge".into(),
        (Mode::Enforce, true) => "Enforce: the judge may approve ordinary calls for you".into(),
        (Mode::Shadow, true) => {
            "Shadow, and asks the judge for opinions, which spends your key or quota".into()
        }
        (Mode::Shadow, false) => {
            format!("Shadow, and asks no model until you set `opinions: true` in {path}")
        }
    };
    let mode = config
        .warning()
        .unwrap_or_else(|| format!("Sayso runs in {mode}."));
    Ok(writeln!(
        out,
        "{}\nProve that it is on with: {BOLD}sayso doctor{BOLD:#}",
        printable(&mode)
    )?)
}

/// Installing only narrows what an agent may do, so it needs no privilege.
fn record(options: &Options, agent: &Agent) {
    let admin = Admin {
        command: "install".into(),
        subject: agent.name.into(),
        allowed: true,
        reason_code: "unprivileged".into(),
    };
    privilege::record(options, admin);
}

pub fn uninstall(args: &UninstallArgs) -> Result<Exit> {
    let (scope, (options, _scratch)) = (args.scope.scope(), args.scope.options()?);
    let chosen = |agent: &Agent| {
        (args.agents.is_empty() && has_scope(agent, scope)) || is_among(&args.agents, agent)
    };
    let mut plan = InstallPlan::new(chosen, scope, &options, |file| file.uninstall());
    plan.steps.retain(|(_, edits)| !edits.is_empty());
    let out = &mut output::stdout();
    plan.edits()
        .try_for_each(|edit| show(out, edit, args.confirmation.dry_run))?;
    if plan.steps.is_empty() {
        writeln!(out, "Found no hooks of Sayso's to take out.")?;
    } else if !args.confirmation.dry_run {
        let names: Vec<_> = plan.steps.iter().map(|(agent, _)| agent.name).collect();
        out.flush()?;
        let admin = privilege::ask(&options, "uninstall", &names.join(" "))?;
        if !args.confirmation.is_given(out, "Uninstall?")? {
            return Ok(Exit::Refused);
        }
        plan.apply(&options);
        privilege::record(&options, admin);
        for (agent, _) in &plan.steps {
            writeln!(out, "{GOOD}Uninstalled{GOOD:#} from {}.", agent.title)?;
        }
    }
    let project = options.workspace.roots.first().map(PathBuf::as_path);
    for other in HookScope::ALL.into_iter().filter(|other| *other != scope) {
        let agents = AGENTS.into_iter().filter(|agent| chosen(agent));
        let files =
            agents.filter_map(|agent| HookFile::read(agent, other, &options.dirs, project).ok());
        for file in files.filter(HookFile::is_installed) {
            let (path, flag) = (
                file.path.to_string_lossy(),
                other.flag().unwrap_or_default(),
            );
            let hint =
                format!("The hooks in {path} stay. Take them out with: sayso uninstall {flag}");
            writeln!(out, "{}", printable(hint.trim_end()))?;
        }
    }
    out.flush()?;
    Ok(plan.exit)
}

impl Confirmation {
    fn is_given(&self, out: &mut impl Write, question: &str) -> Result<bool> {
        out.flush()?;
        ensure!(
            self.yes || io::stdin().is_terminal(),
            "there is no terminal to ask on, so nothing was changed; add --yes"
        );
        let given = self.yes || privilege::confirm(question)?;
        if !given {
            writeln!(out, "Nothing was changed.")?;
            out.flush()?;
        }
        Ok(given)
    }
}

/// Prints an edit. Only the diff can hold lines of the user's, and so their keys, which a CI log would keep.
fn show(out: &mut impl Write, edit: &Edit, in_full: bool) -> Result<()> {
    let Edit {
        path,
        before,
        after,
        gist,
        ..
    } = edit;
    let verb = match (before, after) {
        (None, _) => "Create",
        (_, None) => "Delete",
        _ => "Change",
    };
    writeln!(
        out,
        "{BOLD}{verb} {}{BOLD:#}",
        printable(&path.to_string_lossy())
    )?;
    gist.iter()
        .try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
    if in_full {
        let diff = TextDiff::from_lines(
            before.as_deref().unwrap_or_default(),
            after.as_deref().unwrap_or_default(),
        );
        for change in diff
            .iter_all_changes()
            .filter(|change| change.tag() != ChangeTag::Equal)
        {
            output::changed_line(out, &change)?;
        }
    }
    Ok(writeln!(out)?)
}
