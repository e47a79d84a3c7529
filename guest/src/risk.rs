//! A high-risk shape. Those that a command's words give away are in `policy/programs`, and those that
//! depend on a path are in `effects`.

use crate::operation::Action;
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
    /// True if `--help` or `--dry-run` may be meant for another program, as in `docker run --privileged`.
    pub despite_help: bool,
}

impl Shape {
    pub const fn new(category: Category, code: &'static str, says: &'static str) -> Self {
        Self {
            category: Some(category),
            code,
            says,
            action: None,
            despite_help: false,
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
