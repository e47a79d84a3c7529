//! Matches a command against the patterns of its record. Case is ignored in operands and values.

use super::{Invocation, Opt};
use crate::records::{Pattern, Style, Term};
use sayso::wire::glob::Glob;

impl Invocation<'_> {
    /// Whether `pattern` describes the options, and the operands from `start` on.
    pub fn matches(&self, pattern: Pattern, start: usize) -> bool {
        let args = self.args;
        let mut next = start;
        pattern.iter().all(|term| match *term {
            Term::Next(choices) | Term::Later(choices) => {
                let found = self.find(choices, next, matches!(term, Term::Later(_)));
                found.map(|position| next = position + 1).is_some()
            }
            Term::End => (next..args.operands.len()).all(|position| args.may_be_a_value(position)),
            Term::Has(choices) => self.has_option(choices, true),
            Term::Lacks(choices) if choices.starts_with('-') => !self.has_option(choices, false),
            Term::Lacks(choices) => !self.operands_from(start).any(|text| one_of(choices, text)),
            Term::Holds(condition) => self.holds(condition),
            Term::Fails(condition) => !self.holds(condition),
        })
    }

    /// The text of each operand, from `position` on.
    pub(super) fn operands_from(&self, position: usize) -> impl Iterator<Item = &str> {
        let operands = self.args.operands.iter().skip(position);
        operands.map(|word| word.text.as_str())
    }

    fn find(&self, choices: &str, from: usize, anywhere: bool) -> Option<usize> {
        let program = self.args.program;
        let may_be_short = from == 0
            && program.has(Style::AbbreviatedCommands)
            && self.args.subcommands.is_empty();
        for (text, position) in self.operands_from(from).zip(from..) {
            let is_short =
                || text.len() > 1 && choices.split('|').any(|choice| choice.starts_with(text));
            if one_of(choices, text) || may_be_short && is_short() {
                return Some(position);
            }
            if !anywhere && !self.args.may_be_a_value(position) {
                break;
            }
        }
        None
    }

    /// With `or_start`, an undeclared option counts as every choice that it may be short for.
    pub(super) fn has_option(&self, choices: &str, or_start: bool) -> bool {
        let is = |option: &Opt, name: &str| {
            let is_start = || {
                name.strip_prefix("--")
                    .is_some_and(|name| name.starts_with(&*option.name))
            };
            option.is(name) || or_start && option.may_be_abbreviated && is_start()
        };
        self.args.options.iter().any(|option| {
            choices
                .split('|')
                .any(|choice| match choice.split_once('=') {
                    Some((name, value)) => {
                        is(option, name)
                            && option
                                .text()
                                .is_some_and(|text| Glob::NAME.matches(value, text))
                    }
                    None => is(option, choice) && option.text() != Some("false"),
                })
        })
    }
}

/// Whether `text` fits one of the alternatives in `choices`.
pub fn one_of(choices: &str, text: &str) -> bool {
    choices
        .split('|')
        .any(|choice| Glob::NAME.matches(choice, text))
}
