//! `sayso judge`: measuring a model, and the worker that fetches Shadow's opinions.

mod cases;
mod eval;
mod summary;

use super::Exit;
use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum JudgeCommand {
    /// Put labelled cases to a model, and count its false allows and needless defers
    Eval(eval::EvalArgs),
    /// Record the model's opinion of a call that a hook has already answered
    #[command(hide = true)]
    Opine,
}

pub fn run(command: &JudgeCommand) -> Result<Exit> {
    match command {
        JudgeCommand::Eval(args) => eval::run(args),
        JudgeCommand::Opine => crate::hook::worker::work().map(|()| Exit::Done),
    }
}
