//! The high-risk shapes that a program, its options and its words give away. Risks that depend on a
//! path are in `effects`.

use crate::deed::Action;
use crate::options::Syntax;
use crate::word::{Invocation, Word};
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
        Self { category: Some(category), code, says, action: None }
    }

    pub fn risk(&self) -> Option<Risk> {
        self.category.map(|category| Risk { category, code: self.code.into(), says: self.says.into() })
    }
}

static GIT_RESET_HARD: Shape =
    Shape::new(Category::DataLoss, "git_reset_hard", "discards every uncommitted change");
static SUDO: Shape = Shape::new(Category::Privilege, "sudo", "runs a command as another user");
const GIT: Syntax = Syntax::new("-C= -c= --git-dir= --work-tree=");

/// The shapes that a command has.
pub fn of_command(command: &Invocation) -> Vec<&'static Shape> {
    let args = GIT.read(command.args);
    match (command.program, args.operand(0)) {
        ("sudo", _) => vec![&SUDO],
        ("git", Some("reset")) if args.has("--hard") => vec![&GIT_RESET_HARD],
        _ => Vec::new(),
    }
}

/// The first operand after the program's global options.
pub fn subcommand<'a>(command: &Invocation<'a>) -> Option<&'a Word> {
    GIT.options_first().read(command.args).rest.first()
}

/// The manual's table of shapes.
pub fn markdown() -> String {
    [&GIT_RESET_HARD, &SUDO].iter().map(|shape| format!("| `{}` | {} |\n", shape.code, shape.says)).collect()
}
