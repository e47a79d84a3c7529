//! What a lasting approval holds a later call to: the same text in the same folder, doing the same things.

use crate::Gate;
use crate::wire::{Assessment, Call, Effect, Needs, Operation};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallTerms {
    /// The project that the session is in, if any.
    pub project: Option<PathBuf>,
    /// A keyed hash of the raw call, which is the same in each of the project's worktrees.
    pub name: String,
    /// Why it needs a human. A link or a branch that has changed since gives another shape.
    pub shape: BTreeSet<String>,
}

/// None if no approval of the call may last.
pub fn shape(assessment: &Assessment) -> Option<BTreeSet<String>> {
    let Assessment { needs, effects, .. } = assessment;
    if *needs == Needs::Forbidden || effects.is_empty() || effects.iter().any(Effect::is_human_only)
    {
        return None;
    }
    let part = |effect: &Effect| {
        let risk = effect.risk.as_ref().map(|risk| risk.code.as_str());
        let details = [risk, effect.fact("path")].map(Option::unwrap_or_default);
        format!(
            "{} {} {}",
            effect.action,
            effect.resource,
            details.join(" ")
        )
    };
    let parts = effects
        .iter()
        .filter(|effect| effect.needs == Needs::Human)
        .map(part);
    Some(
        parts
            .chain(assessment.risk.iter().map(|risk| risk.code.clone()))
            .collect(),
    )
}

/// The name of a call, whichever agent makes it and in whichever worktree.
pub fn name(gate: &Gate, call: &Call) -> Option<String> {
    let roots = gate.options().workspace.roots.iter();
    let inside = roots.filter_map(|root| Path::new(&call.cwd).strip_prefix(root).ok()?.to_str());
    let is_shell = matches!(call.operation, Operation::Shell(_));
    let placed = Call {
        tool: if is_shell {
            String::new()
        } else {
            call.tool.clone()
        },
        cwd: inside
            .min_by_key(|rest| rest.len())
            .unwrap_or(&call.cwd)
            .into(),
        operation: call.operation.clone(),
    };
    gate.name(&placed).ok()
}

impl CallTerms {
    /// None if no approval of the call may last.
    pub fn of(gate: &Gate, call: &Call, assessment: &Assessment) -> Option<Self> {
        Some(Self {
            project: gate.options().workspace.project.clone(),
            name: name(gate, call)?,
            shape: shape(assessment)?,
        })
    }
}
