//! What the user is told about the judge. Nothing here uses the network.

use super::{Resolver, Route, Score};
use crate::Gate;
use crate::wire::{Failure, Mode, printable};

const CONTRACT: &str = "The judge can approve calls without asking you. It can be wrong, and you bear that \
    risk. Known irreversible commands still come to you. `mode: shadow` turns this off.";
const CODEX_REMARK: &str = "In Codex, an approval can also let a command run outside the sandbox.";

fn resolve(gate: &Gate) -> Result<Route, Failure> {
    Resolver::new(gate.config(), gate.options()).resolve()
}

/// The judge and where it is, or why it does not resolve.
pub fn describe(gate: &Gate) -> Result<String, Failure> {
    resolve(gate).map(|route| route.to_string())
}

/// What to show once, when a session starts in Enforce. It is safe to print.
pub fn notice(gate: &Gate) -> Option<String> {
    if gate.config().consent.mode() != Mode::Enforce {
        return None;
    }
    let source = if gate.config().file.model.is_some() {
        "from your config"
    } else {
        "following the session"
    };
    let (judge, score) = match resolve(gate) {
        Ok(route) => (
            format!("Judge ({source}): {route}."),
            Score::line(&gate.options().store(), &route, &gate.digests().module),
        ),
        Err(Failure { code, detail }) => (
            format!("No judge resolves, so calls that need one come to you: {detail} [{code}]."),
            None,
        ),
    };
    let in_codex = gate
        .options()
        .session_model
        .as_ref()
        .is_some_and(|session| session.agent == "codex");
    let lines = [
        Some(format!("Sayso is in Enforce. {judge}")),
        Some(CONTRACT.into()),
        in_codex.then(|| CODEX_REMARK.into()),
        score,
    ];
    Some(
        lines
            .iter()
            .flatten()
            .map(|line| printable(line))
            .collect::<Vec<_>>()
            .join(" "),
    )
}
