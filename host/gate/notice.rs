//! What the user is told about the judge. Nothing here uses the network.

use super::Gate;
use crate::model::{Route, Score};
use crate::wire::{Failure, Mode, printable};

const CONTRACT: &str = "The judge can approve calls without asking you. It can be wrong, and you bear that \
    risk. Known irreversible commands still come to you. `sayso mode shadow` turns this off.";
const NO_JUDGE: &str = "Sayso is in Enforce with no judge: it approves what your rules allow, and leaves \
    the rest to the agent. Known irreversible commands still come to you. `sayso mode shadow` turns this off.";
const CODEX_REMARK: &str = "In Codex, an approval can also let a command run outside the sandbox.";

impl Gate {
    /// Where a question would go now.
    pub fn judge_route(&self) -> Result<Route, Failure> {
        self.options().model_resolver(self.config()).resolve()
    }

    /// What to show once, when a session starts in Enforce. It is safe to print.
    pub fn judge_notice(&self) -> Option<String> {
        if self.config().consent.mode() != Mode::Enforce {
            return None;
        }
        if self.config().file.no_judge {
            return Some(NO_JUDGE.into());
        }
        let source = if self.config().file.model.is_some() {
            "from your config"
        } else {
            "following the session"
        };
        let (judge, score) = match self.judge_route() {
            Ok(route) => (
                format!("Judge ({source}): {route}."),
                Score::line(&self.options().store(), &route, &self.digests().module),
            ),
            Err(Failure { code, detail }) => (
                format!(
                    "No judge resolves, so calls that need one come to you: {detail} [{code}]."
                ),
                None,
            ),
        };
        let in_codex = self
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
}
