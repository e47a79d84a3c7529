//! Reads the values of `starts_with`, `under` and `matches` into the form in which they are compared.

use super::shape::DocumentReader;
use crate::constitution::document::{Operator, RuleEffect};
use crate::constitution::yaml::Node;
use crate::constitution::{command_match, path_match};
use crate::programs;

/// What is wrong with a value, and what to do.
type Problem = (&'static str, &'static str);

impl DocumentReader<'_> {
    /// The values that one written value stands for.
    pub(super) fn pattern_values(
        &mut self,
        node: &Node,
        written: &str,
        key: &str,
        operator: Operator,
        effect: RuleEffect,
    ) -> Option<Vec<String>> {
        let written = written.trim();
        let values = match (operator, key) {
            (Operator::StartsWith, _) => command(written, effect),
            (Operator::Under, _) => path_match::pattern(written).map(|path| vec![path]),
            (_, "host") => host(written).map(|host| vec![host]),
            (_, "tool") if written.contains([' ', '(']) => Err((
                "is not a tool's name",
                "give the name alone, such as `mcp__linear__get_*`",
            )),
            _ => Ok(vec![written.into()]),
        };
        values
            .map_err(|(problem, help)| {
                self.report(
                    &node.span,
                    format!("`{written}` {problem}"),
                    Some(help.into()),
                );
            })
            .ok()
    }
}

/// A denial also holds under the name that the command's aliases have in common.
fn command(written: &str, effect: RuleEffect) -> Result<Vec<String>, Problem> {
    let words = command_match::words(written)?;
    let canonical = (effect == RuleEffect::Deny).then(|| programs::canonical(&words));
    let mut values = Vec::from_iter(
        [words]
            .into_iter()
            .chain(canonical)
            .map(command_match::join),
    );
    values.sort();
    values.dedup();
    Ok(values)
}

fn host(written: &str) -> Result<String, Problem> {
    let is_address = written.starts_with('[') && written.ends_with(']');
    let fits = |c: char| c.is_ascii_alphanumeric() || ".-_*".contains(c);
    if is_address || written.chars().all(fits) {
        Ok(written.trim_end_matches('.').to_ascii_lowercase())
    } else {
        Err((
            "is not a host's name",
            "give the name alone and in ASCII, without a scheme, port or path, such as `*.python.org`",
        ))
    }
}
