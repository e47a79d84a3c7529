//! The command line: its grammar, and the one place where outcomes become exit statuses.

mod approve;
mod check;
mod crash;
mod doctor;
mod hook;
mod install;
pub mod judge;
mod log;
mod mode;
mod module;
pub mod output;
pub mod overrides;
pub mod policy;
pub mod privilege;
mod replay;
mod report;
pub mod requests;
mod undo;

use crate::wire::{Verb, Verdict, printable};
use anyhow::Result;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;

#[derive(Parser)]
#[command(name = "sayso", version, about, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

const EXAMPLES: &str = "\
Examples:
  sayso explain 'git push --force'    Whose say-so does this need?
  sayso install                       Put the gate in front of your agents
  sayso doctor                        Prove that it is on
  sayso undo                          Bring back what an agent destroyed
  sayso report                        See what Enforce would have saved you";

#[derive(Subcommand)]
enum CliCommand {
    /// Say what a command would do and whose say-so it needs; asks no model, records nothing
    Explain(check::ExplainArgs),
    /// Run the whole gate on a command, and record the decision
    Check(check::CheckArgs),
    /// Put Sayso's hooks into your agents' settings
    Install(install::InstallArgs),
    /// Prove that the gate is on, and say how to mend what is not
    Doctor(doctor::DoctorArgs),
    /// Take Sayso's hooks out of your agents' settings, and nothing else
    Uninstall(install::UninstallArgs),
    /// Bring back files that an agent removed or overwrote
    Undo(undo::UndoArgs),
    /// See what Enforce would have saved you, and how the judge compares with you
    Report(report::ReportArgs),
    /// Show the mode, or change between Shadow and Enforce
    Mode(mode::ModeArgs),
    /// Show, verify or resume the record of decisions
    #[command(subcommand)]
    Log(log::LogCommand),
    /// Run the recorded decisions again, as they were or with something changed
    Replay(replay::ReplayArgs),
    /// Measure a judge model
    #[command(subcommand)]
    Judge(judge::JudgeCommand),
    /// Let a command, path, tool or host through unasked
    Allow(policy::RuleArgs),
    /// Always be asked about a command, path, tool or host
    Ask(policy::RuleArgs),
    /// Forbid a command, path, tool or host
    Deny(policy::RuleArgs),
    /// Show, write, check, ask, review and pin a constitution
    #[command(subcommand)]
    Policy(policy::PolicyCommand),
    /// Let a call that was put to you through: once, for the session, or always
    Approve(approve::ApproveArgs),
    /// Answer one event of an agent, on standard input
    Hook(hook::HookArgs),
    /// Check or pin a policy module
    #[command(subcommand)]
    Module(module::ModuleCommand),
    /// Print a completion script for a shell
    #[command(after_help = "\
Examples, for your shell's start-up file:
  eval \"$(sayso completions bash)\"
  sayso completions fish | source")]
    Completions { shell: clap_complete::Shell },
}

/// How a command ended, other than in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done,
    /// Some of the input could not be handled, and the user has been told why.
    Failed,
    /// The answer is no: a denial, a failed check, a broken log.
    Refused,
    Verdict(Verdict),
}

impl From<Exit> for u8 {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Done | Exit::Verdict(Verdict::Allow) => 0,
            Exit::Failed => 1,
            Exit::Refused | Exit::Verdict(Verdict::Deny) => 2,
            Exit::Verdict(Verdict::Defer) => 3,
            Exit::Verdict(Verdict::Abstain) => 4,
        }
    }
}

fn run(command: CliCommand) -> Result<Exit> {
    match command {
        CliCommand::Explain(args) => check::explain(&args),
        CliCommand::Check(args) => check::check(&args),
        CliCommand::Install(args) => install::install(&args),
        CliCommand::Doctor(args) => doctor::doctor(&args),
        CliCommand::Uninstall(args) => install::uninstall(&args),
        CliCommand::Undo(args) => undo::run(&args),
        CliCommand::Report(args) => report::run(&args),
        CliCommand::Mode(args) => mode::run(&args),
        CliCommand::Log(command) => log::run(&command),
        CliCommand::Replay(args) => replay::run(&args),
        CliCommand::Judge(command) => judge::run(&command),
        CliCommand::Allow(args) => policy::change_rule(Verb::Allow, &args),
        CliCommand::Ask(args) => policy::change_rule(Verb::Ask, &args),
        CliCommand::Deny(args) => policy::change_rule(Verb::Deny, &args),
        CliCommand::Policy(command) => policy::run(&command),
        CliCommand::Approve(args) => approve::approve(&args),
        CliCommand::Hook(_) => hook::run(&std::env::args_os().skip(2).collect::<Vec<_>>()),
        CliCommand::Module(command) => module::run(command),
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sayso", &mut script);
            std::io::Write::write_all(&mut std::io::stdout(), &script)?;
            Ok(Exit::Done)
        }
    }
}

/// Advice on two slips for which clap has none: a shell command left unquoted, and a subcommand without its group.
fn tip(usage: &clap::Error, words: &[OsString]) -> Option<String> {
    let first = words.first()?.to_str()?;
    match (usage.kind(), usage.get(ContextKind::InvalidArg)) {
        (ErrorKind::UnknownArgument, Some(ContextValue::String(stray)))
            if matches!(first, "explain" | "check" | "allow" | "ask" | "deny") =>
        {
            // An option that follows `check` at once is a mistyped one of ours.
            let unquoted = !stray.starts_with('-') || !words.get(1)?.to_str()?.starts_with('-');
            unquoted.then(|| {
                format!("quote the whole command, as in: sayso {first} 'git push --force'")
            })
        }
        (ErrorKind::InvalidSubcommand, _) => {
            let cli = Cli::command();
            let groups = cli.get_subcommands().filter(|group| {
                group
                    .find_subcommand(first)
                    .is_some_and(|inner| !inner.is_hide_set())
            });
            let meant: Vec<_> = groups
                .map(|group| format!("'sayso {} {first}'", group.get_name()))
                .collect();
            (!meant.is_empty()).then(|| format!("did you mean {}?", meant.join(" or ")))
        }
        _ => None,
    }
}

/// Runs the program.
pub fn main() -> Exit {
    // Past a limit on file size, a write must fail and be reported. The signal would end a hook unanswered.
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some((command, arguments)) = words.split_first()
        && command == "hook"
        && !arguments
            .iter()
            .any(|word| word == "--help" || word == "-h")
    {
        hook::run(arguments);
    }
    crash::watch();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(mut usage) => {
            if let Some(tip) = tip(&usage, &words) {
                usage.insert(
                    ContextKind::Suggested,
                    ContextValue::StyledStrs(vec![tip.into()]),
                );
            }
            let _ = usage.print();
            // Clap's own status for a usage error is 2, which here would read as a denial.
            return if usage.use_stderr() {
                Exit::Failed
            } else {
                Exit::Done
            };
        }
    };
    run(cli.command).unwrap_or_else(|error| {
        if !output::reader_has_left(&error) {
            output::error(&printable(&format!("{error:#}")));
        }
        Exit::Failed
    })
}
