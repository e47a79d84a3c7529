//! All that Sayso knows of programs: `policy/programs/*.yaml`, which the build script checks and turns
//! into the static data described here. `docs/reference/programs.md` explains each field to its authors.
//!
//! A list of options is their names with spaces between. A list of alternatives has `|` between.

mod vocabulary;

pub use vocabulary::*;

use crate::operation::Action;
use crate::risk::Shape;
use sayso::wire::Category;

include!(concat!(env!("OUT_DIR"), "/records.rs"));

/// A program, or one of its subcommands.
#[derive(Debug)]
pub struct Record {
    pub style: &'static [Style],
    pub options: &'static [DeclaredOption],
    pub commands: &'static [RecordName],
    /// The options whose value is the folder that it works in.
    pub folder: &'static str,
    pub tier: Option<Tier>,
    /// The tier holds only where one of these does.
    pub only: &'static [Pattern],
    /// `None` if any word may be a path.
    pub paths: Option<&'static [PathRule]>,
    pub reader: Option<PathReader>,
    pub runs: &'static [Runs],
    pub prompts: &'static [PromptRule],
    pub risks: &'static [(Pattern, &'static Shape)],
    /// Forms that change Sayso itself, or switch its hooks off.
    pub administers: &'static [Pattern],
    pub output: Option<Output>,
    pub from: Option<Source>,
    pub help: Option<Help>,
    /// Its short spelling of `--version`.
    pub version: Option<&'static str>,
    /// True if it runs, or sends anywhere, whatever its arguments say.
    pub blanket: bool,
}

/// One name of a program or subcommand.
#[derive(Debug)]
pub struct RecordName {
    pub text: &'static str,
    /// The name that `text` is an alias of, or else `text`.
    pub canonical: &'static str,
    /// True if `text` is the name of the program's package.
    pub is_package: bool,
    pub record: &'static Record,
}

#[derive(Debug)]
pub struct DeclaredOption {
    /// With its dashes. `-#` stands for a bare number, and `+` for a first word such as `+nightly`.
    pub name: &'static str,
    /// Its long name, if the record gives one.
    pub canonical: &'static str,
    pub takes: Takes,
    /// The values with which it is harmless, if it ever is.
    pub harmless: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Value,
    AttachedValue,
    TwoValues,
}

/// What a command is when all its options are harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// It does nothing but use the paths and hosts that its record lists.
    Safe,
    /// It runs the project's own tests, build, linter or formatter.
    Check,
}

/// Terms that must all hold.
pub type Pattern = &'static [Term];

#[derive(Debug)]
pub enum Term {
    /// The next operand is one of these.
    Next(&'static str),
    /// Some later operand is, and matching goes on from there.
    Later(&'static str),
    /// No operand is left.
    End,
    /// One of these options is given.
    Has(&'static str),
    /// None of these options, or operands, is given.
    Lacks(&'static str),
    Holds(Condition),
    Fails(Condition),
}

#[derive(Debug)]
pub struct PathRule {
    pub usage: PathUse,
    pub when: Pattern,
    /// The options whose values are the paths. If there are none, the operands are.
    pub of: &'static str,
    pub skip: usize,
    pub take: usize,
    /// Only operands that start with this count, without it.
    pub prefix: &'static str,
    /// True if no operand means the current folder.
    pub or_here: bool,
}

/// One way in which a program runs another command.
#[derive(Debug)]
pub struct Runs {
    pub command: Wrapped,
    pub when: Pattern,
    /// How many operands of its own come first.
    pub after: usize,
    /// Options whose value is shell text.
    pub script: &'static str,
    /// Options whose value is the command's first word.
    pub starts_at: &'static str,
    /// The program that the words are given to, if they do not name one.
    pub program: Option<&'static str>,
    /// The words are a command only if they name a program from here.
    pub only_from: Option<Source>,
    pub passage: Option<Passage>,
    /// The registry from which it fetches a program that is not installed.
    pub fetches: Option<Source>,
    /// True if the command runs on another machine, in a container or in some other folder.
    pub remote: bool,
    /// True if it runs in the shell itself, where a `cd` lasts.
    pub in_place: bool,
    /// When, given no command, it runs its input.
    pub input: Option<Pattern>,
}

/// A form that waits for commands or code, given a terminal.
#[derive(Debug)]
pub struct PromptRule {
    pub when: &'static [Pattern],
    /// The only options that leave it a prompt. `None` if any does.
    pub with: Option<&'static str>,
}

/// The options with which a program takes a password, where their names do not say so.
#[derive(Clone, Copy, Debug, Default)]
pub struct SecretOptions {
    /// The value is attached, or is the next word.
    pub value: &'static str,
    /// Only an attached value is the password: `mysql -p shop` names a database.
    pub attached: &'static str,
    /// The value is `user:password` or `user%password`.
    pub pair: &'static str,
}

impl Record {
    pub fn has(&self, style: Style) -> bool {
        self.style.contains(&style)
    }

    pub fn command(&self, word: &str) -> Option<&'static RecordName> {
        self.commands.iter().find(|name| name.text == word)
    }
}

/// The program called `name`, in any case as on macOS, or the one that it is a variant of: `python3.12`,
/// `mkfs.ext4`, `git.exe`.
pub fn find(name: &str) -> Option<&'static RecordName> {
    let exactly = |name: &str| {
        let lower = |byte: u8| byte.to_ascii_lowercase();
        let at = PROGRAMS
            .binary_search_by(|known| known.text.bytes().map(lower).cmp(name.bytes().map(lower)));
        PROGRAMS.get(at.ok()?)
    };
    exactly(name)
        .or_else(|| {
            exactly(name.trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c)))
                .filter(|found| found.record.has(Style::Versioned))
        })
        .or_else(|| match name.split_once('.')? {
            (stem, "exe" | "phar") => exactly(stem),
            (stem, _) => exactly(&format!("{stem}.*")),
        })
}

/// The options that carry a password to the program or subcommand called `word`.
pub fn secret_options(word: &str) -> Option<SecretOptions> {
    let at = SECRET_OPTIONS.binary_search_by_key(&word, |(name, _)| name);
    SECRET_OPTIONS.get(at.ok()?).map(|(_, options)| **options)
}
