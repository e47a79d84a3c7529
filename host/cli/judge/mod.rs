//! `sayso judge`: measuring a model, and the worker that fetches Shadow's opinions.

mod cases;
mod eval;
mod summary;
mod worker;

pub use worker::opine_later;

use super::Exit;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Put labelled cases to a model, and count its false allows and needless defers
    Eval(eval::Args),
    /// Record the model's opinion of a call that a hook has already answered
    #[command(hide = true)]
    Opine,
}

pub fn run(command: &Command) -> Result<Exit> {
    match command {
        Command::Eval(args) => eval::run(args),
        Command::Opine => worker::work(),
    }
}
