//! `sayso judge`: measuring a model, and the worker that fetches Shadow's opinions.

mod worker;

pub use worker::opine_later;

use super::Exit;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Record the model's opinion of a call that a hook has already answered
    #[command(hide = true)]
    Opine,
}

pub fn run(command: &Command) -> Result<Exit> {
    match command {
        Command::Opine => worker::work(),
    }
}
