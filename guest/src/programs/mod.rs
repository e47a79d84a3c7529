//! What its record says of one command: its parse, its high-risk shapes, and whether it is harmless.
//! Nothing here needs the file system or the rest of the line.

mod arguments;
mod checks;
mod conditions;
mod deletions;
mod pattern;
mod spellings;
mod sql;
#[cfg(test)]
mod tests;

pub use arguments::{Arguments, Level, Opt};
pub use checks::is_harmless_setting;
pub use conditions::SHARED_PROCESSES;
pub use deletions::{is_loopback, name_words, removes_for_good};
pub use pattern::one_of;
pub use spellings::{canonical, is_blanket};

use crate::path;
use crate::records::{self, Help, PathReader, Pattern, Record, RecordName, Source, Style, Tier};
use crate::risk::Shape;
use crate::word::Word;
use sayso::wire::excerpt;

const DRY_RUN: &str = "--dry-run --dryrun --dry_run --dryRun --dry --noop --what-if --no-act --pretend \
    --no-op --whatif --dry-run-only --list-only --validate-only --print-only --just-print \
    --no-execute-changeset --preview-only --generate-cli-skeleton";

/// A program about to run.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    /// The program's name, without its folder or a runner's `@version`.
    pub program: &'a str,
    pub words: &'a [Word],
    pub args: &'a Arguments,
    /// Literal text on its standard input: a heredoc, a here-string, or what `echo` pipes into it.
    pub stdin: Option<&'a str>,
    /// False if its output goes to a pipe or a substitution, and not to the agent or a file.
    pub prints: bool,
    /// The next command of its pipeline.
    pub pipes_into: Option<&'a Receiver>,
}

/// A command at the reading end of a pipe.
#[derive(Debug)]
pub struct Receiver {
    pub program: String,
    pub args: Arguments,
    pub prints: bool,
}

/// The program that a command's first word names, whether as a path or as a runner's package.
pub fn identify(word: &str) -> (&str, Option<&'static RecordName>) {
    let version = word
        .rfind(['@', '='])
        .filter(|at| *at > 0 && !word.get(*at..).unwrap_or("").contains('/'));
    let package = version
        .and_then(|at| word.get(..at))
        .unwrap_or(word)
        .trim_end_matches('=');
    let is_service = package.starts_with("/etc/init.d/") || package.starts_with("/etc/rc.d/");
    let name = if is_service {
        "service"
    } else {
        path::name(package)
    };
    let scoped = package.starts_with('@').then(|| records::find(package));
    match scoped.flatten().or_else(|| records::find(name)) {
        Some(found) if found.is_package => (found.canonical, Some(found)),
        Some(found) if found.text.eq_ignore_ascii_case(name) => (found.text, Some(found)),
        found => (name, found),
    }
}

/// `text` as a reason quotes it.
pub fn quoted(text: &str) -> String {
    format!("`{}`", excerpt(text, 60))
}

impl<'a> Invocation<'a> {
    /// A command with no input, whose output is shown.
    pub fn bare(program: &'a str, words: &'a [Word], args: &'a Arguments) -> Self {
        Self {
            program,
            words,
            args,
            stdin: None,
            prints: true,
            pipes_into: None,
        }
    }

    /// Whether one of the patterns that `field` takes from the program's or a subcommand's record holds.
    fn any(&self, field: fn(&Record) -> &[Pattern]) -> bool {
        self.args.levels().any(|Level { record, start }| {
            field(record)
                .iter()
                .any(|pattern| self.matches(pattern, start))
        })
    }

    /// The shapes that it has, the most specific first.
    pub fn shapes(&self) -> Vec<&'static Shape> {
        let mut shapes = Vec::new();
        for Level { record, start } in self.args.levels().rev() {
            for (pattern, shape) in record.risks {
                if self.matches(pattern, start) && !shapes.contains(shape) {
                    shapes.push(*shape);
                }
            }
        }
        if !shapes.is_empty() && self.only_pretends() {
            shapes.retain(|shape| shape.despite_help);
        }
        shapes
    }

    /// Whether it asks for help or a dry run.
    fn only_pretends(&self) -> bool {
        let args = self.args;
        let ends_in = |text| {
            let last = args.options.last().filter(|last| last.value.is_none());
            last.is_some_and(|last| last.words.end == self.words.len())
                && self.words.last().is_some_and(|last| last.text == text)
        };
        let version = self.words.len() == 1 && (ends_in("--version") || ends_in("-V"));
        // `-h` before another word is a host as often as not.
        let help = args.has("--help")
            || ends_in("-help")
            || ends_in("-h") && args.declared(|name| name == "-h").is_none()
            || self.operands_from(0).next() == Some("help") && !args.may_be_a_value(0);
        // npm reads `--dry-run false` as one option.
        let undoes =
            "--no-dry-run|--no-dryrun|--dry-run=false|--dry-run=none|--dry-run=0|--dryrun=false";
        let dry = args.has(DRY_RUN)
            && !self.has_option(undoes, true)
            && !self.operands_from(0).any(|text| one_of("false", text));
        !args.program.has(Style::Verbatim) && (version || help || dry)
    }

    /// Whether it changes Sayso itself, or switches its hooks off.
    pub fn administers(&self) -> bool {
        self.any(|record| record.administers) && !self.args.has("-h --help")
    }

    /// Whether it waits for commands or code, given a terminal.
    pub fn opens_a_prompt(&self) -> bool {
        let Level { record, start } = self.args.innermost();
        record.prompts.iter().any(|prompt| {
            let is_listed = |option: &Opt| prompt.with.is_none_or(|with| option.is(with));
            self.args.options.iter().all(is_listed)
                && prompt.when.iter().any(|when| self.matches(when, start))
        })
    }

    /// The first operand. While an operand may instead be the value of an undeclared option, as in
    /// `npm --loglevel error install`, the next one follows it.
    pub fn subcommands(&self) -> impl Iterator<Item = &'a Word> {
        const MAX_READINGS: usize = 8;
        let Self { words, args, .. } = *self;
        let doubtful = (0..MAX_READINGS).take_while(|at| args.may_be_a_value(*at));
        let positions = args.positions.iter().take(doubtful.count() + 1);
        positions.filter_map(|at| words.get(*at))
    }

    /// The first option that its record does not call harmless, as a reason.
    pub fn harmless_options(&self) -> Result<(), String> {
        let harmful = self.args.options.iter().find(|option| !option.is_harmless);
        // Where subcommands share a letter, or its value is optional, the next word is an option itself.
        // Git's reader knows which of its values are free text.
        let program = self.args.program;
        let is_unsure = !program.commands.is_empty() && program.reader != Some(PathReader::Git)
            || !program.runs.is_empty();
        let separate = self
            .args
            .options
            .iter()
            .filter(|option| is_unsure && option.is_separate());
        let swallowed = separate
            .filter_map(|option| option.value.as_ref())
            .find(|value| {
                let rest = value.text.strip_prefix('-');
                rest.is_some_and(|rest| !rest.bytes().all(|byte| byte.is_ascii_digit()))
            });
        let harmful = harmful.and_then(|option| self.words.get(option.words.start));
        match harmful.or(swallowed) {
            Some(word) => Err(format!(
                "the option {} is not known to be harmless",
                quoted(&word.text)
            )),
            None => Ok(()),
        }
    }

    /// What kind of harmless command it is, or else why it is none.
    pub fn tier(&self) -> Result<Tier, String> {
        let args = self.args;
        let Level { record, start } = args.innermost();
        let name = |operands| {
            let words = std::iter::once(self.program).chain(self.operands_from(0).take(operands));
            quoted(&words.collect::<Vec<_>>().join(" "))
        };
        let Some(tier) = record.tier else {
            let shown = start + usize::from(!record.commands.is_empty());
            return Err(format!("{} is not known to be harmless", name(shown)));
        };
        self.harmless_options()?;
        if !record.only.iter().any(|only| self.matches(only, start)) {
            return Err(format!(
                "{} is not one of its harmless forms",
                name(start + 3)
            ));
        }
        let is_one_program = record.has(Style::AnyOrder)
            || record.has(Style::Verbatim)
            || !args.program.commands.is_empty();
        if tier == Tier::Safe && !is_one_program {
            // To BSD's tools all words after an operand are files, and some GNU tools read arguments from `@file`.
            let is_name = |word: &&Word| {
                !word.text.starts_with('-')
                    && !word
                        .text
                        .bytes()
                        .all(|byte| byte.is_ascii_digit() || byte == b'+')
            };
            let late = args.late_options().filter(|option| option.is_separate());
            let late = late
                .filter_map(|option| option.value.as_ref())
                .find(is_name);
            if let Some(word) = late.or(self.words.iter().find(|word| word.text.starts_with('@'))) {
                return Err(format!(
                    "some versions of {} take {} for a file",
                    name(0),
                    quoted(&word.text)
                ));
            }
        }
        Ok(tier)
    }

    /// The tier of a command that only asks for the program's help or version.
    pub fn help_tier(&self) -> Option<Tier> {
        let program = self.args.program;
        let (last, before) = self.words.split_last()?;
        let is_asked = match last.text.as_str() {
            "--version" => before.is_empty(),
            "--help" => {
                before.is_empty()
                    || program.help == Some(Help::Commands)
                        && before.len() == self.args.subcommands.len()
            }
            other => before.is_empty() && program.version == Some(other),
        };
        // A program that ignores the option would do what it does with no arguments.
        let acts_alone = || {
            !Invocation::bare(self.program, &[], &Arguments::read(program, &[]))
                .shapes()
                .is_empty()
        };
        match program.help {
            _ if !is_asked || std::ptr::eq(program, records::UNKNOWN_PROGRAM) => None,
            Some(Help::Never) => None,
            Some(Help::Check) => Some(Tier::Check),
            Some(Help::Commands) => Some(Tier::Safe),
            None if program.from == Some(Source::Project) => Some(Tier::Check),
            None => (!acts_alone()).then_some(Tier::Safe),
        }
    }
}
