//! What the rules are told about one operation.

use crate::constitution::{Comparison, READING_BREAK, join_words, narrow_reading, spell_path};
use crate::operation::Facts;
use sayso::wire::{FactType, Given};
use std::cell::OnceCell;

/// An operation's facts. Their readings are worked out when a rule first asks for them.
pub struct FactSheet<'a> {
    facts: &'a Facts,
    /// What `equals` compares `path` with.
    path: Option<&'a str>,
    /// Where a rule's relative path may start.
    roots: &'a [&'a str],
    home: &'a str,
    /// For an allow rule, and for a deny rule.
    commands: [OnceCell<String>; 2],
    paths: [OnceCell<String>; 2],
}

impl<'a> FactSheet<'a> {
    pub fn new(
        facts: &'a Facts,
        path: Option<&'a str>,
        roots: &'a [&'a str],
        home: &'a str,
    ) -> Self {
        Self {
            facts,
            path,
            roots,
            home,
            commands: Default::default(),
            paths: Default::default(),
        }
    }

    pub fn get(&self, judged: bool, key: &[u8], comparison: Comparison) -> Option<Given<'_>> {
        let facts = self.facts;
        // A pattern must not match the word that stands for no value.
        let absent = if comparison.is_settled_by_anchor() {
            "none"
        } else {
            ""
        };
        let flag = |value| {
            Some((
                FactType::Boolean,
                if value { "true" } else { "false" }.as_bytes(),
            ))
        };
        let text = match (key, comparison) {
            (b"command", Comparison::LeadingWords) => Some(self.command(false)),
            (b"command", Comparison::AnyOptions) => Some(self.command(true)),
            (b"path", Comparison::Under) => Some(self.spellings(false)),
            (b"path", Comparison::UnderAnyCase) => Some(self.spellings(true)),
            (b"path", _) => self.path,
            (b"program", _) => facts.program.as_deref(),
            (b"subcommand", _) => facts.subcommand.as_deref(),
            (b"tool", _) => facts.tool.as_deref(),
            (b"host", _) => facts.host.as_deref(),
            (b"area", _) => facts.area,
            (b"kept", _) => return flag(facts.kept),
            (b"understood", _) => return flag(facts.understood),
            (b"doubtful", _) => return flag(facts.doubtful),
            (b"project_check", _) => {
                return flag(facts.command.as_ref().is_some_and(|words| words.check));
            }
            (b"judged", _) => return flag(judged),
            // These two describe a privileged command, and never a tool call.
            (b"terminal" | b"inside_agent", _) => return flag(false),
            _ => return None,
        };
        Some((FactType::Text, text.unwrap_or(absent).as_bytes()))
    }

    fn command(&self, widely: bool) -> &str {
        let [narrow, wide] = &self.commands;
        if widely { wide } else { narrow }.get_or_init(|| {
            let readings: Vec<String> = match &self.facts.command {
                Some(command) if widely => command.wide.iter().map(join_words).collect(),
                Some(command) => command
                    .narrow
                    .iter()
                    .filter_map(|words| narrow_reading(words, &command.unusual))
                    .collect(),
                None => Vec::new(),
            };
            readings.join(READING_BREAK)
        })
    }

    /// Only where a path really leads can allow it. How it is written can deny it too.
    fn spellings(&self, widely: bool) -> &str {
        let [narrow, wide] = &self.paths;
        if widely { wide } else { narrow }.get_or_init(|| {
            let written = self.facts.written_path.iter().filter(|_| widely);
            let mut spellings = Vec::new();
            for path in self.facts.real_path.iter().chain(written) {
                if path.starts_with('/') && !path.contains(READING_BREAK) {
                    spell_path(path, self.roots, self.home, &mut spellings);
                }
            }
            spellings.join(READING_BREAK)
        })
    }
}
