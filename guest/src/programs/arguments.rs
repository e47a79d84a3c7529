//! The one parse of a command's words, by its program's record: subcommands, options and operands.
//!
//! An option that is not declared is read as taking no value. It is never harmless, since everything after
//! it may have been misread.

use super::checks::is_check_name;
use super::pattern::one_of;
use crate::records::{DeclaredOption, Record, Runs, Style, Takes, Wrapped};
use crate::word::{Form, Word};
use std::borrow::Cow;

/// An operand after an undeclared option may be that option's value, and is passed over if it does not
/// fit, so records need not list every option. These words are subcommands wherever they stand:
/// `npm --silent run publish` does not publish.
const NEVER_A_VALUE: &str = "run|run-script|exec|help|get|list|ls|show|describe|view|info|search|logs|log|\
    status|diff|grep|add|install|build|commit|explain|plan|cat";

/// The subcommand that stands for every script with a check's name.
const ANY_CHECK: &str = "<check>";

/// One option as it was given.
#[derive(Clone, Debug)]
pub struct Opt {
    /// Without dashes, and in full if it was abbreviated. A bare number is `#`.
    pub name: Cow<'static, str>,
    pub value: Option<Word>,
    /// The positions of the words that it and its value stand in.
    pub words: std::ops::Range<usize>,
    pub declared: Option<&'static DeclaredOption>,
    pub is_harmless: bool,
    /// True if it may be the start of a longer option's name.
    pub may_be_abbreviated: bool,
}

/// The program, or a subcommand that was given.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub record: &'static Record,
    /// Where its own operands start.
    pub start: usize,
}

/// A command's arguments, read.
#[derive(Clone, Debug)]
pub struct Arguments {
    pub program: &'static Record,
    pub subcommands: Vec<Level>,
    pub options: Vec<Opt>,
    /// Subcommands are among them, by their canonical names.
    pub operands: Vec<Word>,
    /// The position of each operand's word.
    pub positions: Vec<usize>,
    /// How many operands came before `--`, if it was given.
    pub separator: Option<usize>,
    /// How it runs another command, and the position of that command's first word.
    pub wrapped: Option<(&'static Runs, usize)>,
    /// The operands that follow an undeclared option.
    doubtful: Vec<usize>,
}

impl Opt {
    /// Whether it is one of `names`, which are separated by spaces: `"-f --force"`.
    pub fn is(&self, names: &str) -> bool {
        names
            .split_ascii_whitespace()
            .any(|name| name.trim_start_matches('-') == self.name)
    }

    pub fn text(&self) -> Option<&str> {
        self.value.as_ref().map(|value| value.text.as_str())
    }

    /// Whether its value is a word of its own.
    pub fn is_separate(&self) -> bool {
        self.words.len() > 1
    }
}

impl Arguments {
    pub fn read(program: &'static Record, words: &[Word]) -> Self {
        let mut args = Self {
            program,
            subcommands: Vec::new(),
            options: Vec::new(),
            operands: Vec::new(),
            positions: Vec::new(),
            separator: None,
            wrapped: None,
            doubtful: Vec::new(),
        };
        let mut at = 0;
        let mut after_undeclared = false;
        while let Some(word) = words.get(at).filter(|_| !program.has(Style::Verbatim)) {
            let Level { record, start } = args.innermost();
            if word.text == "--" {
                at += 1;
                if record.has(Style::ReadsPastDashes) {
                    continue;
                }
                args.separator = Some(args.operands.len());
                let given = args.own_operands().len();
                args.wrapped = record.runs.iter().find_map(|runs| {
                    let first = at + runs.after.saturating_sub(given);
                    let starts =
                        runs.command == Wrapped::AfterDashes || starts(runs, words.get(first));
                    starts.then_some((runs, first))
                });
                break;
            }
            if args.is_option(word, at) {
                after_undeclared = args.read_option(words, at);
                let option = args.options.last();
                at = option.map_or(at + 1, |option| option.words.end);
                let is_start =
                    |runs: &&Runs| option.is_some_and(|option| option.is(runs.starts_at));
                if let Some(runs) = record.runs.iter().find(is_start) {
                    args.wrapped = Some((runs, at - 1));
                    break;
                }
                continue;
            }

            let position = args.operands.len();
            if std::mem::take(&mut after_undeclared) {
                args.doubtful.push(position);
            }
            // Counting stops early, so that a long command is still read in linear time.
            let is_first =
                position - start < 8 && (start..position).all(|at| args.may_be_a_value(at));
            let subcommand =
                (is_first && word.form == Form::Literal).then(|| subcommand(record, word));
            if let Some((name, record)) = subcommand.flatten() {
                args.doubtful.pop_if(|last| *last == position);
                args.push_operand(Word::literal(name), at);
                args.subcommands.push(Level {
                    record,
                    start: position + 1,
                });
                at += 1;
                continue;
            }
            let is_here = |runs: &&Runs| position - start == runs.after && starts(runs, Some(word));
            if let Some(runs) = record.runs.iter().find(is_here) {
                args.wrapped = Some((runs, at));
                break;
            }
            args.push_operand(word.clone(), at);
            at += 1;
            if record.has(Style::OptionsFirst) && record.commands.is_empty() {
                // The operand of `timeout 5 ls` is followed by the command.
                let follows = |runs: &&Runs| runs.after == 1 && starts(runs, words.get(at));
                args.wrapped = record.runs.iter().find(follows).map(|runs| (runs, at));
                break;
            }
        }
        for (word, at) in words.iter().zip(0..).skip(at) {
            args.push_operand(word.clone(), at);
        }
        args
    }

    fn push_operand(&mut self, word: Word, at: usize) {
        self.operands.push(word);
        self.positions.push(at);
    }

    fn is_option(&self, word: &Word, at: usize) -> bool {
        let is_toolchain =
            || word.text.starts_with('+') && self.declared(|name| name == "+").is_some();
        word.text.len() > 1 && word.text.starts_with('-')
            || at == 0 && self.program.has(Style::DashOptional)
            || self.operands.is_empty() && is_toolchain()
    }

    /// Reads the options in the word at `at`. True if it ends in an undeclared one, whose value may follow.
    fn read_option(&mut self, words: &[Word], at: usize) -> bool {
        let text = words.get(at).map_or("", |word| word.text.as_str());
        let number = text
            .strip_prefix('-')
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
        for (name, value) in [("-#", number), ("+", text.strip_prefix('+'))] {
            if let Some(declared) = value.and_then(|_| self.declared(|known| known == name)) {
                self.push_option(name, Some(declared), value, words, at);
                return false;
            }
        }
        let (spelled, value) = text
            .split_once('=')
            .map_or((text, None), |(name, value)| (name, Some(value)));
        let is_unbundled = self.has_style(Style::Unbundled);
        let is_whole = is_unbundled || text.starts_with("--");
        let is_same = |known: &str| {
            known == spelled
                || is_unbundled && known.trim_start_matches('-') == spelled.trim_start_matches('-')
        };
        let exact = self
            .declared(is_same)
            .filter(|_| is_whole || spelled.len() > 2);
        if is_whole || exact.is_some() {
            let is_short_for =
                exact.is_none() && spelled.len() > 2 && self.has_style(Style::AbbreviatedOptions);
            let declared = exact.or_else(|| {
                let first = self.declared(|known| is_short_for && known.starts_with(spelled))?;
                let second =
                    self.declared(|known| known != first.name && known.starts_with(spelled));
                second.is_none().then_some(first)
            });
            self.push_option(spelled, declared, value, words, at);
            if let Some(option) = self.options.last_mut().filter(|_| is_short_for) {
                // The prefix may be the whole name of an option that the record leaves out.
                (option.is_harmless, option.may_be_abbreviated) = (false, declared.is_none());
            }
            return declared.is_none() && value.is_none();
        }

        let (mut letters, has_dash) = text
            .strip_prefix('-')
            .map_or((text, false), |rest| (rest, true));
        let (mut is_undeclared, mut deferred) = (false, None);
        while let Some((letter, tail)) = letters
            .split_at_checked(letters.ceil_char_boundary(1))
            .filter(|_| !letters.is_empty())
        {
            let declared = self.declared(|known| known.strip_prefix('-') == Some(letter));
            let has_value = declared.is_some_and(|declared| declared.takes != Takes::Nothing);
            is_undeclared = declared.is_none();
            if has_value && !has_dash {
                // In `tar xfz a.tgz`, the value is the next word.
                deferred = deferred.or(declared);
            } else if has_value || tail.starts_with('=') {
                self.push_option(
                    letter,
                    declared,
                    Some(tail).filter(|tail| !tail.is_empty()),
                    words,
                    at,
                );
                return false;
            } else {
                self.push_option(letter, declared, None, words, at);
            }
            letters = tail;
        }
        if deferred.is_some() {
            self.push_option("", deferred, None, words, at);
        }
        is_undeclared && deferred.is_none()
    }

    fn push_option(
        &mut self,
        spelled: &str,
        declared: Option<&'static DeclaredOption>,
        attached: Option<&str>,
        words: &[Word],
        at: usize,
    ) {
        let takes = declared.map(|declared| declared.takes);
        let following = match takes {
            Some(Takes::Value) if attached.is_none() => 1,
            Some(Takes::TwoValues) => 2,
            Some(_) | None => 0,
        };
        let value = match attached {
            Some(text) => words.get(at).map(|word| word.part(text)),
            None => words.get(at + following).filter(|_| following > 0).cloned(),
        };
        let is_well_formed = match declared {
            Some(declared) if matches!(declared.name, "-#" | "+") => true,
            _ if takes == Some(Takes::Nothing) => value.is_none(),
            _ if takes == Some(Takes::TwoValues) => attached.is_none() && value.is_some(),
            _ => value.is_some() || takes == Some(Takes::AttachedValue),
        };
        let allows = |values| {
            value
                .as_ref()
                .is_none_or(|value| one_of(values, &value.text))
        };
        self.options.push(Opt {
            name: declared.map_or_else(
                || spelled.trim_start_matches('-').to_owned().into(),
                |declared| declared.name.trim_start_matches('-').into(),
            ),
            is_harmless: is_well_formed
                && declared
                    .and_then(|declared| declared.harmless)
                    .is_some_and(allows),
            value,
            words: at..words.len().min(at + 1 + following),
            declared,
            may_be_abbreviated: false,
        });
    }

    /// The option with such a name, from the innermost record whose options can stand here.
    pub fn declared(&self, is_sought: impl Fn(&str) -> bool) -> Option<&'static DeclaredOption> {
        let outer = self.levels().rev().skip(1);
        let inherited = outer.filter(|level| !level.record.has(Style::OptionsFirst));
        std::iter::once(self.innermost())
            .chain(inherited)
            .flat_map(|level| level.record.options)
            .find(|option| is_sought(option.name))
    }

    fn has_style(&self, style: Style) -> bool {
        self.levels().any(|level| level.record.has(style))
    }

    /// The program, and then each subcommand.
    pub fn levels(&self) -> impl DoubleEndedIterator<Item = Level> {
        let program = Level {
            record: self.program,
            start: 0,
        };
        std::iter::once(program).chain(self.subcommands.iter().copied())
    }

    pub fn innermost(&self) -> Level {
        self.subcommands.last().copied().unwrap_or(Level {
            record: self.program,
            start: 0,
        })
    }

    /// The operands after the last subcommand.
    pub fn own_operands(&self) -> &[Word] {
        self.operands
            .get(self.innermost().start..)
            .unwrap_or_default()
    }

    /// The text of one of [`Self::own_operands`].
    pub fn operand(&self, position: usize) -> Option<&str> {
        self.own_operands()
            .get(position)
            .map(|word| word.text.as_str())
    }

    /// Whether the operand at `position` may belong to the undeclared option before it.
    pub fn may_be_a_value(&self, position: usize) -> bool {
        self.doubtful.binary_search(&position).is_ok()
            && self
                .operands
                .get(position)
                .is_some_and(|word| !one_of(NEVER_A_VALUE, &word.text))
    }

    /// Whether any of `names` was given: `has("-f --force")`.
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|option| option.is(names))
    }

    /// Every value given to any of `names`, in order.
    pub fn values(&self, names: &str) -> impl Iterator<Item = &Word> {
        let given = self.options.iter().filter(move |option| option.is(names));
        given.filter_map(|option| option.value.as_ref())
    }

    /// The text of each of [`Self::values`].
    pub fn texts(&self, names: &str) -> impl Iterator<Item = &str> {
        self.values(names).map(|word| word.text.as_str())
    }

    /// The options after the last subcommand.
    pub fn own_options(&self) -> impl Iterator<Item = &Opt> {
        let subcommand = self
            .innermost()
            .start
            .checked_sub(1)
            .and_then(|at| self.positions.get(at));
        self.options
            .iter()
            .filter(move |option| subcommand.is_none_or(|at| option.words.start > *at))
    }

    /// The options that follow an operand of the command's own.
    pub fn late_options(&self) -> impl Iterator<Item = &Opt> {
        let first = self.positions.get(self.innermost().start);
        let is_late = move |option: &&Opt| first.is_some_and(|first| option.words.start > *first);
        self.options.iter().filter(is_late)
    }
}

/// The canonical name and the record of the subcommand that `word` is.
fn subcommand<'w>(record: &Record, word: &'w Word) -> Option<(&'w str, &'static Record)> {
    if let Some(name) = record
        .command(&word.text)
        .filter(|name| name.text != ANY_CHECK)
    {
        return Some((name.canonical, name.record));
    }
    let script = record.command(ANY_CHECK)?;
    let is_program = record.runs.iter().any(|runs| starts(runs, Some(word)));
    (is_check_name(&word.text) && !is_program).then_some((&word.text, script.record))
}

/// Whether `word`, after the wrapper's own operands, starts the command that it runs.
fn starts(runs: &Runs, word: Option<&Word>) -> bool {
    let takes_operands = matches!(
        runs.command,
        Wrapped::Operands | Wrapped::Joined | Wrapped::Xargs
    );
    let source = |word: &Word| super::identify(&word.text).1?.record.from;
    takes_operands
        && word.is_some_and(|word| runs.only_from.is_none_or(|only| source(word) == Some(only)))
}
