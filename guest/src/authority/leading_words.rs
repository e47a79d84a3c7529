//! The leading words by which an allow rule could name a command, for `explain` and the report's proposals.

use crate::operation::CommandWords;
use crate::programs::is_blanket;

/// The most words after the program that are taken for subcommands.
const MAX_SUBCOMMANDS: usize = 3;
/// The most words in all. A command that needs more to be told from any other is no habit.
const MAX_WORDS: usize = 6;
/// A longer word is data.
const MAX_WORD_BYTES: usize = 100;

/// Whether a word looks like a subcommand or a script's name, and not like a path, a number or a message.
fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && (word.bytes()).all(|byte| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_:".contains(&byte)
        })
}

/// The program with all that may be a subcommand, and as many words more as it takes to allow no blanket.
pub fn of(command: &CommandWords) -> Option<String> {
    let words = command
        .narrow
        .last()
        .filter(|_| command.unusual.is_empty())?;
    let names = words
        .iter()
        .skip(1)
        .take(MAX_SUBCOMMANDS)
        .take_while(|word| is_name(word));
    let starts = (1 + names.count()..=MAX_WORDS).map_while(|length| words.get(..length));
    let mut fitting =
        starts.take_while(|start| start.iter().all(|word| word.len() <= MAX_WORD_BYTES));
    // An option's value may follow it, and would then be anything.
    let is_whole = |start: &[String]| start.last().is_some_and(|word| !word.starts_with('-'));
    let start = fitting.find(|start| is_whole(start) && !is_blanket(start))?;
    shlex::try_join(start.iter().map(String::as_str)).ok()
}
