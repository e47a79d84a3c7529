//! The commands that a dev container's image approves by their leading words, in a file of root's.

use super::terms;
use crate::Gate;
use crate::pins::organisation::{self, APPROVALS};
use crate::store::Source;
use crate::wire::{Call, Effect, Needs, Operation, decode};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ApprovalsFile {
    version: u32,
    commands: Vec<String>,
}

/// The approved leading words, as they are written.
pub fn leading_words() -> Result<Vec<String>> {
    let Some(Source::File { bytes, .. }) = organisation::read(APPROVALS)? else {
        return Ok(Vec::new());
    };
    let read = || {
        let file: ApprovalsFile =
            serde_yaml::from_str(decode(&bytes).map_err(anyhow::Error::msg)?)?;
        ensure!(file.version == VERSION, "its `version` must be {VERSION}");
        for command in &file.commands {
            ensure!(
                plain_words(command).is_some(),
                "`{command}` is not the leading words of one plain command"
            );
        }
        Ok(file.commands)
    };
    read().with_context(|| format!("{APPROVALS} approves nothing"))
}

/// The words of a command in which the shell works nothing out, and which has not been cut short.
fn plain_words(text: &str) -> Option<Vec<String>> {
    let is_plain = !text.contains(['$', '`', '*', '?', '{', '(', ';', '&', '|', '<', '>', '…']);
    shlex::split(text).filter(|words| is_plain && !words.is_empty())
}

/// The id of the approval, if all in `call` that needs anyone starts with approved words and has no risk
/// that those words lack.
pub(super) fn covering(gate: &Gate, call: &Call) -> Option<String> {
    let is_shell = matches!(call.operation, Operation::Shell(_));
    let approved = is_shell
        .then(leading_words)?
        .ok()
        .filter(|approved| !approved.is_empty())?;
    let assessment = gate.explain(call);
    // Without a cause among the effects, something else has raised what the call needs.
    terms::shape(&assessment).and(assessment.cause)?;
    let covers = |written: &String, effect: &Effect| {
        let starts = plain_words(&effect.text)
            .zip(plain_words(written))
            .is_some_and(|(words, start)| words.starts_with(&start));
        let is_alike = |own: &Effect| {
            own.needs == Needs::Human && (&own.action, &own.risk) == (&effect.action, &effect.risk)
        };
        starts
            && (effect.needs < Needs::Human
                || gate
                    .explain(&Call::shell(written, &call.cwd))
                    .effects
                    .iter()
                    .any(is_alike))
    };
    let open = assessment
        .effects
        .iter()
        .filter(|effect| effect.needs != Needs::Nobody);
    let mut used: Vec<_> = open
        .map(|effect| {
            approved
                .iter()
                .find(|written| covers(written, effect))
                .map(String::as_str)
        })
        .collect::<Option<_>>()?;
    used.dedup();
    (!used.is_empty()).then(|| format!("image:{}", used.join(", ")))
}
