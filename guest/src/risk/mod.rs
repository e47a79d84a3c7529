//! The high-risk shapes that a program, its options and its words give away. Risks that depend on a
//! path are in `effects`.
//!
//! `shapes` names each kind of harm, with examples on both sides of its boundary. `tools` says how each
//! program spells them, in the notation of `pattern`. Both are static, so nothing is built at start-up.

mod manual;
mod pattern;
mod query;
mod shapes;
#[cfg(test)]
mod tests;
mod tools;

pub use manual::markdown;

use crate::operation::Action;
use crate::options::Syntax;
use crate::word::{Invocation, Word};
use pattern::ParsedCommand;
use sayso::wire::{Category, Risk};

/// A well-known kind of command that only a human can let through.
#[derive(Debug, PartialEq, Eq)]
pub struct Shape {
    /// `None` for a shape that needs a human through its action alone.
    pub category: Option<Category>,
    pub code: &'static str,
    /// A phrase that follows the command: "discards every uncommitted change".
    pub says: &'static str,
    /// What the command does besides running: `Merge` or `ActivateProduction`.
    pub action: Option<Action>,
}

impl Shape {
    pub const fn new(category: Category, code: &'static str, says: &'static str) -> Self {
        Self {
            category: Some(category),
            code,
            says,
            action: None,
        }
    }

    pub fn risk(&self) -> Option<Risk> {
        self.category.map(|category| Risk {
            category,
            code: self.code.into(),
            says: self.says.into(),
        })
    }
}

/// The shapes that a command has, the most specific first.
pub fn of_command(invocation: &Invocation) -> Vec<&'static Shape> {
    let mut shapes = Vec::new();
    let Some(tool) = tools::find(invocation.program) else {
        return shapes;
    };
    let command = ParsedCommand {
        invocation: *invocation,
        args: tool.syntax.read(without_toolchain(invocation)),
    };
    for rule in tool.rules {
        if command.matches(rule.pattern)
            && rule.condition.is_none_or(|holds| holds(&command))
            && !shapes.contains(&rule.shape)
        {
            shapes.push(rule.shape);
        }
    }
    if !shapes.is_empty() && command.only_pretends(&tool.syntax) {
        // In `docker run --privileged image tool --help`, it is the tool that is asked for help.
        shapes.retain(|shape| **shape == shapes::HOST_ACCESS);
    }
    shapes
}

/// The first operand after the program's global options. While an operand may instead be the value of an
/// undeclared option, as in `npm --loglevel error install`, the next one follows it.
pub fn subcommands<'a>(invocation: &Invocation<'a>) -> Vec<&'a Word> {
    const MAX_READINGS: usize = 8;
    let syntax = tools::find(invocation.program).map_or(Syntax::new(""), |tool| tool.syntax);
    let mut readings = Vec::new();
    let mut words = without_toolchain(invocation);
    while readings.len() < MAX_READINGS {
        let command = ParsedCommand {
            invocation: *invocation,
            args: syntax.options_first().read(words),
        };
        let Some((first, rest)) = command.args.rest.split_first() else {
            break;
        };
        readings.push(first);
        if !command.may_be_a_value(0) {
            break;
        }
        words = rest;
    }
    readings
}

/// The arguments after the `+nightly` that rustup takes for itself.
fn without_toolchain<'a>(invocation: &Invocation<'a>) -> &'a [Word] {
    match invocation.args {
        [first, rest @ ..] if invocation.program == "cargo" && first.text.starts_with('+') => rest,
        all => all,
    }
}
