//! Which variables a text runs, so that their values are commands and must stay in sight.

use super::shape::leading;
use crate::secret_names::listed;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum VariableUse {
    /// It stands in text that a shell may read again: `eval echo $NAME`.
    Evaluated,
    /// It stands where a command would.
    Run,
}

pub(super) fn variable_uses(input: &str) -> BTreeMap<&str, VariableUse> {
    const RUNNERS: &str = "eval exec sudo env command nohup time xargs then do else if -c -lc";
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let evaluates = ["eval ", "sh -c ", "sh -lc "]
        .iter()
        .any(|it| input.contains(it));
    let mut uses = BTreeMap::new();
    for (at, _) in input.match_indices('$') {
        let (before, reference) = input.split_at(at);
        let before = before.trim_end_matches(['"', '\'', ' ', '\t']);
        let last_word = before.rsplit(|c: char| !is_name(c) && c != '-').next();
        let opens_command =
            before.ends_with([';', '&', '|', '(', '`', '\n']) && !before.ends_with("\\\n");
        let name = leading(reference.trim_start_matches(['$', '{']), is_name);
        if opens_command || listed(RUNNERS, last_word.unwrap_or_default()) {
            uses.insert(name, VariableUse::Run);
        } else if evaluates {
            uses.entry(name).or_insert(VariableUse::Evaluated);
        }
    }
    uses
}
