//! Finds what a command runs in its turn, as the `runs` of its record describe.

use super::find::Find;
use super::{Command, Feed, Folder, Role, TooLarge, words};
use crate::programs::{self, Arguments};
use crate::records::{Runs, Wrapped};
use crate::word::{Form, Word};

/// What a command runs.
#[derive(Default)]
pub(super) struct Inner {
    pub commands: Vec<Vec<Word>>,
    pub scripts: Vec<String>,
    /// The rule of the record that applies.
    pub runs: Option<&'static Runs>,
    /// True if the wrapper's own words change nothing about what runs.
    pub is_plain: bool,
}

pub(super) fn join<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    let texts: Vec<&str> = words.into_iter().map(|word| word.text.as_str()).collect();
    texts.join(" ")
}

impl Inner {
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty() && self.scripts.is_empty()
    }

    /// What the arguments of the command that runs this are to it.
    pub fn role(&self) -> Role {
        match self.runs {
            // A search has paths of its own, beside what it runs.
            Some(runs) if self.is_empty() || runs.command == Wrapped::Find => Role::Program,
            Some(runs) if runs.passage.is_some() && self.is_plain => Role::Transparent,
            Some(_) => Role::Wrapper,
            None => Role::Program,
        }
    }

    pub fn folder(&self, wrapper: &Command) -> Folder {
        if wrapper.program == "ssh" {
            Folder::at(super::REMOTE_HOME)
        } else if self.runs.is_some_and(|runs| runs.remote) {
            Folder::unknown()
        } else {
            wrapper.working_folder()
        }
    }
}

pub(super) fn inner(command: &Command, input: &Feed) -> Result<Inner, TooLarge> {
    let (args, invocation) = (&command.parsed, command.invocation());
    let level = args.innermost();
    let found = args
        .wrapped
        .map(|(runs, _)| runs)
        .or(level.record.runs.first());
    let Some(runs) = found.filter(|runs| invocation.matches(runs.when, level.start)) else {
        return Ok(Inner::default());
    };
    let start = args.wrapped.map_or(command.args.len(), |(_, start)| start);
    let (own, rest) = command.args.split_at(start.min(command.args.len()));
    let settings = rest
        .iter()
        .take_while(|word| is_setting(&word.text))
        .count();
    let (settings, rest) = rest.split_at(settings);
    let mut inner = Inner {
        runs: Some(runs),
        is_plain: invocation.harmless_options().is_ok()
            && own.iter().all(|word| word.form == Form::Literal)
            && settings.iter().all(programs::is_harmless_setting),
        ..Inner::default()
    };
    if let Some(script) = args.texts(runs.script).last() {
        inner.scripts.push([script, &join(rest)].join(" "));
        inner.is_plain = false;
        return Ok(inner);
    }
    match runs.command {
        Wrapped::Shell => shell(command, input, &mut inner),
        Wrapped::Find => {
            let find = Find::read(&command.args);
            for words in &find.commands {
                inner.commands.push(substitute(words, "{}", &find.found())?);
            }
        }
        Wrapped::AllWords => inner.scripts.push(join(&command.args)),
        Wrapped::FirstOperand => inner.scripts.extend(args.operand(0).map(String::from)),
        Wrapped::Phrases => {
            let phrases = command.args.iter().filter(|word| word.text.contains(' '));
            inner.scripts.extend(phrases.map(|word| word.text.clone()));
        }
        Wrapped::NixRun => {
            let name = args
                .operand(0)
                .and_then(|name| name.strip_prefix("nixpkgs#"));
            let rest = args
                .operands
                .get(args.separator.unwrap_or(usize::MAX)..)
                .unwrap_or_default();
            inner
                .commands
                .extend(name.map(|name| [&[Word::literal(name)], rest].concat()));
        }
        _ if rest.is_empty() => {
            let runs_input = runs
                .input
                .is_some_and(|when| invocation.matches(when, level.start));
            inner.scripts.extend(
                command
                    .stdin
                    .as_deref()
                    .filter(|_| runs_input)
                    .map(String::from),
            );
        }
        Wrapped::Joined => inner.scripts.push(join(rest)),
        Wrapped::Xargs => inner.commands.push(with_input(rest, args, input)?),
        Wrapped::Operands | Wrapped::AfterDashes | Wrapped::Nothing => {
            // In `python -mpytest`, the option's value is only part of its word.
            let first = args.values(runs.starts_at).next().cloned();
            let rest = rest.iter().skip(usize::from(first.is_some())).cloned();
            let program = runs.program.map(Word::literal);
            inner
                .commands
                .push(program.into_iter().chain(first).chain(rest).collect());
        }
    }
    Ok(inner)
}

fn is_setting(text: &str) -> bool {
    let (name, rest) = text.split_at(words::name_length(text));
    text == "-" || !name.is_empty() && rest.starts_with('=') && !rest.starts_with("==")
}

/// Whether a shell takes its commands from its input.
pub(super) fn shell_reads_input(args: &Arguments) -> bool {
    let has_file = args.operand(0).is_some_and(|file| file != "-") && !args.has("-s");
    let is_shell = args
        .program
        .runs
        .iter()
        .any(|runs| runs.command == Wrapped::Shell);
    is_shell && !has_file && !args.has("-n -c --version --help")
}

fn shell(command: &Command, input: &Feed, inner: &mut Inner) {
    let args = &command.parsed;
    match (args.own_operands(), input) {
        ([script, rest @ ..], _) if args.has("-c") => {
            inner.is_plain &=
                !script.text.starts_with('+') && script.text != "-" && rest.is_empty();
            inner.scripts.push(script.text.clone());
        }
        (_, Feed::Text(text)) if shell_reads_input(args) => {
            // A command in the script can read, and so skip, part of the rest.
            inner.is_plain = false;
            inner.scripts.push(text.to_string());
        }
        _ => {}
    }
}

/// The command that `xargs` makes of `words` and its input.
fn with_input(words: &[Word], args: &Arguments, input: &Feed) -> Result<Vec<Word>, TooLarge> {
    /// Words past this many are not followed into the command.
    const MAX_NAMES: usize = 64;
    let unknown = |text: &str| Word {
        text: text.into(),
        form: Form::Dynamic,
        variables: Vec::new(),
    };
    let names: Vec<Word> = match input {
        Feed::Names(names) => names.to_vec(),
        Feed::Text(text) => text
            .split_ascii_whitespace()
            .take(MAX_NAMES)
            .map(unknown)
            .collect(),
        Feed::Terminal | Feed::Unknown | Feed::Pipe => vec![unknown("$input")],
    };
    if args.has("-I -i -J --replace") {
        return substitute(
            words,
            args.texts("-I -i -J --replace").last().unwrap_or("{}"),
            &names,
        );
    }
    Ok([words, &names].concat())
}

/// `words` with each word that holds `placeholder` repeated for every name.
fn substitute(words: &[Word], placeholder: &str, names: &[Word]) -> Result<Vec<Word>, TooLarge> {
    let mut filled = Vec::new();
    let mut bytes = 0_usize;
    for word in words {
        if placeholder.is_empty() || names.is_empty() || !word.text.contains(placeholder) {
            filled.push(word.clone());
            continue;
        }
        for name in names {
            let grows = word
                .text
                .matches(placeholder)
                .count()
                .saturating_mul(name.text.len());
            bytes = bytes
                .saturating_add(grows)
                .saturating_add(word.text.len() + 64);
            if bytes > super::MAX_BYTES {
                return Err(TooLarge);
            }
            let text = word.text.replace(placeholder, &name.text);
            filled.push(Word {
                text,
                form: Form::Dynamic,
                variables: word.variables.clone(),
            });
        }
    }
    Ok(filled)
}
