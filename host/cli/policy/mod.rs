//! `sayso policy`: writing, checking, asking, reviewing and pinning a constitution.

mod changes;
mod check;
mod decide;
mod diff;
mod git;
mod init;
mod links;
mod pin;
mod table;
mod test;
mod tools;

pub use pin::put_in_force;

use super::Exit;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a commented starter constitution
    Init(init::Args),
    /// Report every mistake in a constitution, and rules that can never take effect
    Check(check::Args),
    /// Ask whether an actor may do an action to a resource; exits 0 for allow and 2 for deny
    Decide(decide::Args),
    /// Run decision fixtures against a constitution
    Test(test::Args),
    /// Generate the Markdown authority view, or check that a copy is fresh
    Table(table::Args),
    /// Show what a constitution would change, and put it in force
    Pin(pin::Args),
    /// List who gains and who loses which authority between two constitutions
    Diff(diff::Args),
    /// Decide a branch's changes under the constitution at its base
    Changes(changes::Args),
}

pub fn run(command: &Command) -> Result<Exit> {
    match command {
        Command::Init(args) => init::run(args),
        Command::Check(args) => check::run(args),
        Command::Decide(args) => decide::run(args),
        Command::Test(args) => test::run(args),
        Command::Table(args) => table::run(args),
        Command::Pin(args) => pin::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Changes(args) => changes::run(args),
    }
}

/// "1 rule", "2 rules".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
