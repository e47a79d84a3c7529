//! The environment variables through which a judge is found and recognised.

/// The variable that is set for an agent's program while it serves as the judge.
pub(super) const INSIDE_JUDGE: &str = "SAYSO_JUDGE";
/// Where an agent's shim puts the key for the endpoint that it reports.
pub(super) const SESSION_KEY: &str = "SAYSO_SESSION_KEY";

/// Whether this process descends from a judge. Anyone can claim so, so it may only ever tighten.
pub fn is_inside_judge() -> bool {
    var(INSIDE_JUDGE).is_some()
}

/// An environment variable that is set to something.
pub(super) fn var(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}
