//! Which unsaved work a git command throws away, so that it is copied before a human lets it run.

use super::access::{AccessKind, PathAccess};
use super::analyzer::Analyzer;
use crate::operation::{Damage, DamageKind, Resource};
use crate::path;
use crate::shell::{Command, Folder};
use crate::word::{Form, Word};
use sayso::wire::{Kind, LossScope};

/// The shapes that throw away changes to tracked files.
const DISCARDING_SHAPES: [&str; 2] = ["git_reset_hard", "git_discard_changes"];

pub struct Discard {
    scope: LossScope,
    /// With none, it takes the whole work tree.
    paths: Vec<PathAccess>,
    /// False if a pattern or a variable selects among the work tree's files.
    is_exact: bool,
}

impl Discard {
    /// `folder` is where git runs.
    pub fn of(command: &Command, folder: &Folder) -> Option<Self> {
        if command.program != "git" {
            return None;
        }
        let (args, invocation) = (&command.parsed, command.invocation());
        let subcommand = invocation.subcommands().next()?;
        let discards =
            || (invocation.shapes().iter()).any(|shape| DISCARDING_SHAPES.contains(&shape.code));
        let changes = LossScope::Unsaved {
            changed: true,
            untracked: false,
            ignored: false,
        };
        let (here, operands) = ([Word::literal(".")], args.own_operands());
        let (scope, words) = match subcommand.text.as_str() {
            "clean" if args.has("-n --dry-run") => return None,
            "clean" => (
                LossScope::Unsaved {
                    changed: false,
                    untracked: !args.has("-X"),
                    ignored: args.has("-x -X"),
                },
                if operands.is_empty() { &here } else { operands },
            ),
            _ if !discards() => return None,
            "worktree" => (
                LossScope::UNSAVED,
                operands.last().map_or(&[][..], std::slice::from_ref),
            ),
            "restore" => (changes, operands),
            // `checkout -f BRANCH` takes all. Among other operands, a revision is only a path that is not there.
            "checkout" if args.separator.is_some() || !args.has("-f --force") => {
                (changes, operands)
            }
            _ => (changes, &[][..]),
        };
        let is_plain = |word: &Word| {
            word.form == Form::Literal
                && !word.text.starts_with(':')
                && !path::is_pattern(&word.text)
        };
        let is_exact = words.iter().all(is_plain);
        let access = |word: &Word| PathAccess::new(folder, &word.text, word.form, AccessKind::Look);
        Some(Self {
            paths: words.iter().filter(|_| is_exact).map(access).collect(),
            scope,
            is_exact,
        })
    }

    /// Repeats the command's last operation for each folder or file that is at stake.
    pub fn survey(&self, analyzer: &mut Analyzer) {
        let mut runs = analyzer.operations.iter().rev();
        let Some(run) = runs.find(|run| run.resource == Resource::Program).cloned() else {
            return;
        };
        let mut paths: Vec<String> = Vec::new();
        for access in &self.paths {
            let resolved = analyzer.resolve(access);
            paths.extend(
                resolved
                    .real
                    .filter(|_| resolved.kind != Some(Kind::Missing)),
            );
        }
        if self.paths.is_empty() {
            paths.extend(analyzer.runs_in.first().map(|holder| holder.root.clone()));
        }
        let kind = if self.is_exact {
            DamageKind::Discards
        } else {
            DamageKind::Possible
        };
        for path in paths {
            let mut operation = run.clone();
            operation.damage = Some(Damage::in_folder(&path, self.scope, kind));
            analyzer.add(|| operation);
        }
    }
}
