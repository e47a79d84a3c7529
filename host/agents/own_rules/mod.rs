//! Reads the permission rules that the user gave the agent itself. No agent's event says which applied.

pub(super) mod carried;
pub(super) mod claude;
pub(super) mod codex;
pub mod restriction;

use super::session_setup::SessionSetup;
use super::settings::AgentSettings;
use std::path::{Path, PathBuf};

/// Where the rules for one call are.
pub struct RuleSources<'a> {
    pub settings: &'a AgentSettings,
    /// The agent's own folder.
    pub folder: PathBuf,
    pub home: &'a Path,
    /// Where the session started, since the model chooses a call's folder.
    pub project: Option<&'a Path>,
    pub setup: &'a SessionSetup,
}

/// The redirections that touch no file.
const HARMLESS: [&str; 5] = [
    "2>&1",
    "2>/dev/null",
    "2> /dev/null",
    ">/dev/null",
    "> /dev/null",
];

/// The commands of a plain list or pipeline, which the agents match one by one. None if the text has
/// anything else, such as a substitution, for then a rule about its first words does not cover it.
fn plain_commands(text: &str) -> Option<Vec<String>> {
    let text = HARMLESS.iter().fold(text.to_owned(), |text, redirection| {
        text.replace(&format!(" {redirection}"), " ")
    });
    let (mut commands, mut quote) = (vec![String::new()], None);
    for c in text.chars() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => {}
            (_, '$' | '`' | '\\') | (None, '(' | ')' | '<' | '>' | '#') => return None,
            (None, '\'' | '"') => quote = Some(c),
            (None, ';' | '&' | '|' | '\n') => {
                commands.push(String::new());
                continue;
            }
            _ => {}
        }
        commands.last_mut()?.push(c);
    }
    let commands = commands.iter().map(|command| command.trim().to_owned());
    let commands: Vec<_> = commands.filter(|command| !command.is_empty()).collect();
    (quote.is_none() && !commands.is_empty()).then_some(commands)
}
