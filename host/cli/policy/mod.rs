//! `sayso policy`: writing, checking, asking, reviewing and pinning a constitution.

mod changes;
mod check;
mod decide;
mod diff;
mod edit;
mod git;
mod import;
mod init;
mod links;
mod pin;
mod rule;
mod rule_file;
mod scope;
mod screen;
mod show;
mod table;
mod test;
mod tools;
mod void;

pub use import::offer_rules;
pub use rule::{RuleArgs, run as change_rule};
pub use screen::put_in_force;

use super::Exit;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum PolicyCommand {
    /// List the rules that are in force here, in plain words
    Show(show::PolicyShowArgs),
    /// Carry an agent's own permission lists over as rules
    Import(import::ImportArgs),
    /// Write a starter file for your rules
    Init(init::InitArgs),
    /// Report every mistake in a constitution, and rules that can never take effect
    Check(check::PolicyCheckArgs),
    /// Ask whether an actor may do an action to a resource; exits 0 for allow and 2 for deny
    Decide(decide::DecideArgs),
    /// Run decision fixtures against a constitution
    Test(test::TestArgs),
    /// Generate the Markdown authority view, or check that a copy is fresh
    Table(table::TableArgs),
    /// Show what a constitution would change, and put it in force
    Pin(pin::PinArgs),
    /// List who gains and who loses which authority between two constitutions
    Diff(diff::DiffArgs),
    /// Decide a branch's changes under the constitution at its base
    Changes(changes::ChangesArgs),
}

pub fn run(command: &PolicyCommand) -> Result<Exit> {
    match command {
        PolicyCommand::Show(args) => show::run(args),
        PolicyCommand::Import(args) => import::run(args),
        PolicyCommand::Init(args) => init::run(args),
        PolicyCommand::Check(args) => check::run(args),
        PolicyCommand::Decide(args) => decide::run(args),
        PolicyCommand::Test(args) => test::run(args),
        PolicyCommand::Table(args) => table::run(args),
        PolicyCommand::Pin(args) => pin::run(args),
        PolicyCommand::Diff(args) => diff::run(args),
        PolicyCommand::Changes(args) => changes::run(args),
    }
}
