//! A command's words as users' rules see them.

use super::{Arguments, Invocation, identify};
use crate::records::{PathUse, Record, Style};
use crate::word::Word;

impl Invocation<'_> {
    /// `name` and the arguments, without the harmless options that stand before a subcommand.
    pub fn without_global_options(&self, name: &str) -> Vec<String> {
        let args = self.args;
        let has_subcommands = !args.program.commands.is_empty();
        let subcommand = args.positions.get(args.innermost().start.saturating_sub(1));
        let end = subcommand.filter(|_| has_subcommands).copied().unwrap_or(0);
        let globals = args
            .options
            .iter()
            .take_while(|option| option.words.start < end);
        let is_skipped = globals.clone().all(|option| option.is_harmless)
            && args.separator.is_none_or(|before| before > 0);
        let skipped = if is_skipped { end } else { 0 };
        let subcommands = args
            .operands
            .iter()
            .zip(&args.positions)
            .take_while(|(_, at)| **at <= skipped);
        let subcommands = subcommands
            .map(|(word, _)| word)
            .filter(|_| is_skipped && has_subcommands);
        let rest = self
            .words
            .iter()
            .skip(subcommands.clone().next().map_or(0, |_| skipped + 1));
        let words = subcommands.chain(rest).map(|word| word.text.clone());
        std::iter::once(name.to_owned()).chain(words).collect()
    }

    /// The words with aliases replaced, and each option as one word with its long name and its value.
    pub fn canonical_words(&self) -> Vec<String> {
        let args = self.args;
        let options = args.options.iter().map(|option| {
            let word = self.words.get(option.words.start);
            let is_long =
                option.name.len() > 1 && word.is_some_and(|word| word.text.starts_with("--"));
            let undeclared = || [if is_long { "--" } else { "-" }, &option.name].concat();
            let name = option
                .declared
                .map_or_else(undeclared, |declared| declared.canonical.into());
            let value = option.text().map(|value| format!("={value}"));
            (option.words.start, name + &value.unwrap_or_default())
        });
        let operands = args.positions.iter().zip(&args.operands);
        let mut words: Vec<_> = options
            .chain(operands.map(|(at, word)| (*at, word.text.clone())))
            .collect();
        words.sort_by_key(|(at, _)| *at);
        let program = identify(self.program)
            .1
            .map_or(self.program, |name| name.canonical);
        let program = if program.ends_with('*') {
            self.program
        } else {
            program
        };
        std::iter::once(program.to_owned())
            .chain(words.into_iter().map(|(_, word)| word))
            .collect()
    }
}

/// Reads the words of a rule as a command's would be read.
fn read_rule<T>(
    words: &[String],
    with: impl FnOnce(&Invocation, Option<&'static Record>) -> T,
) -> Option<T> {
    let (first, rest) = words.split_first()?;
    let (program, name) = identify(first);
    let words: Vec<Word> = rest.iter().map(Word::literal).collect();
    let record = name.map(|name| name.record);
    let args = Arguments::read(record.unwrap_or(crate::records::UNKNOWN_PROGRAM), &words);
    Some(with(&Invocation::bare(program, &words, &args), record))
}

/// A rule's own words, spelt as [`Invocation::canonical_words`] spells a command's: `npm i` is `npm install`.
pub fn canonical(words: &[String]) -> Vec<String> {
    read_rule(words, |rule, _| rule.canonical_words()).unwrap_or_default()
}

/// Whether a rule that allows every command starting with `words` would let any code run, or any data
/// leave or be removed: an interpreter, a wrapper with no command yet, `curl`, or `rm` with no path yet.
pub fn is_blanket(words: &[String]) -> bool {
    let is_blanket = |rule: &Invocation, record: Option<&Record>| {
        let args = rule.args;
        if let Some((runs, at)) = args.wrapped {
            let first = args.texts(runs.starts_at).next();
            let at = at + usize::from(!runs.starts_at.is_empty());
            let inner = runs
                .program
                .or(first)
                .map(String::from)
                .into_iter()
                .chain(words.iter().skip(at + 1).cloned());
            return runs.passage.is_none() || is_blanket(&inner.collect::<Vec<_>>());
        }
        let innermost = args.innermost().record;
        let is_script = innermost.has(Style::OptionsFirst)
            && args.options.is_empty()
            && args.operand(0).is_some();
        let mut uses = innermost.paths.into_iter().flatten().map(|rule| rule.usage);
        let removes = uses.any(|usage| matches!(usage, PathUse::Remove | PathUse::RemoveTree));
        let is_open = args.own_operands().is_empty() && (removes || leads_to_a_command(innermost));
        let is_wrapper = innermost
            .runs
            .iter()
            .any(|runs| runs.only_from.is_none() && runs.starts_at.is_empty());
        record.is_some()
            && (is_open
                || is_wrapper
                || (innermost.blanket && (!is_script || innermost.runs.is_empty())))
    };
    read_rule(words, is_blanket).unwrap_or(true)
}

fn leads_to_a_command(record: &Record) -> bool {
    record.blanket
        || !record.runs.is_empty()
        || record
            .commands
            .iter()
            .any(|name| leads_to_a_command(name.record))
}
