//! The shell reader: turns a command line into the commands and redirections that it would run.
//!
//! It runs and expands nothing. Whatever it cannot account for is an [`Item::Opaque`], never a gap.

mod command;
pub mod find;
pub mod found;
mod tree;
mod variables;
mod words;
mod wrapped;

use crate::path;
use crate::programs::{Arguments, Invocation, Receiver};
use crate::records::Record;
use crate::word::{Form, Word};
use std::rc::Rc;
use variables::Variables;
pub use words::{alternatives, name_length};

/// The longest command line that is read.
pub const MAX_BYTES: usize = 4 << 20;
/// How deeply compound commands, substitutions, wrappers and `sh -c` texts may nest, all counted together.
pub const MAX_DEPTH: usize = 24;
/// The most commands and redirections in one line, and the most words in one command.
pub const MAX_ITEMS: usize = 4096;

/// What stands for the folder in which a command starts on another machine.
pub const REMOTE_HOME: &str = "$remote/~";

/// The line is past one of the limits above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

/// One part of a line.
#[derive(Debug)]
pub enum Item {
    Command(Box<Command>),
    Redirect(Redirect),
    /// Text that may do more than the items around it show.
    Opaque(String),
}

impl Item {
    /// Whether following the line's variables and loops could say more of it.
    pub fn is_unclear(&self) -> bool {
        match self {
            Self::Command(command) => command.disguised,
            Self::Redirect(_) => false,
            Self::Opaque(_) => true,
        }
    }
}

/// A simple command, or one layer of a wrapped one.
#[derive(Debug)]
pub struct Command {
    /// The source of the whole simple command, wrappers included.
    pub text: Rc<str>,
    /// The first word, as written.
    pub name: Word,
    /// `name` without its folder or a runner's `@version`.
    pub program: String,
    pub args: Vec<Word>,
    pub parsed: Arguments,
    pub stdin: Option<Rc<str>>,
    /// True if its input is a pipe or a heredoc.
    pub is_fed: bool,
    pub prints: bool,
    pub pipes_into: Option<Receiver>,
    pub folder: Folder,
    /// The folder that it runs in if the `cd` to `folder` has failed, where nothing checks that.
    pub left_folder: Option<Folder>,
    pub role: Role,
    pub origin: Origin,
    /// True if something other than its words decides what it does: the environment, a function, or a
    /// wrapper that is not transparent.
    pub disguised: bool,
    /// The lists of words with which a rule that allows it may start: its own and its wrappers'.
    pub spellings: Vec<Vec<String>>,
}

/// Where a command's program comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The shell's search path.
    System,
    /// One of the project's tool folders, or a runner.
    Project,
    /// Any other path, version or package, so it may only look like the program of its record.
    Elsewhere,
}

/// What a command's arguments are to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// They are its own.
    Program,
    /// They are another command, which follows it as items of its own and runs just as it would alone.
    Transparent,
    /// They hold another command, which follows it as items of its own.
    Wrapper,
    /// It is a shell, or another prompt, that waits for input from the terminal.
    InteractiveShell,
}

/// A file that the shell opens for a command.
#[derive(Debug)]
pub struct Redirect {
    pub text: String,
    pub target: Word,
    pub direction: Direction,
    pub folder: Folder,
}

/// How a redirection opens its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Truncate,
    Append,
}

/// The folder that a command runs in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// The best guess: absolute, or relative to a folder that is not known.
    pub path: Rc<str>,
    /// False if the command may run somewhere else.
    pub certain: bool,
}

/// A line read with the values that it gives its own variables, and with its loops and searches followed.
pub struct FollowedLine {
    pub items: Vec<Item>,
    /// True if some of them run many times.
    pub repeats: bool,
}

/// Reads `line`, which starts in `cwd`.
pub fn read(line: &str, cwd: &str, home: &str) -> Result<Vec<Item>, TooLarge> {
    Reader::through(line, cwd, home, None).map(|reader| reader.items)
}

/// Each way in which `line` can run, if all of it is accounted for. `top` is the root of `cwd`'s work tree.
pub fn follow(line: &str, cwd: &str, home: &str, top: Option<&str>) -> Option<Vec<FollowedLine>> {
    let reading = |git_fails| {
        let variables = Variables::new(&Folder::at(cwd), top, git_fails);
        let reader = Reader::through(line, cwd, home, Some(variables)).ok()?;
        let is_whole = !reader.altered
            && !reader
                .items
                .iter()
                .any(|item| matches!(item, Item::Opaque(_)));
        is_whole.then_some(reader)
    };
    let first = reading(false)?;
    // With two questions to git, either could fail alone.
    let second = match first.git_questions.as_slice() {
        [] => None,
        [_] => Some(reading(true)?),
        _ => return None,
    };
    let readers = std::iter::once(first).chain(second);
    Some(
        readers
            .map(|Reader { items, repeats, .. }| FollowedLine { items, repeats })
            .collect(),
    )
}

/// The state of the shell at one point of a line.
struct Reader<'a> {
    home: &'a str,
    items: Vec<Item>,
    folder: Folder,
    /// True once a variable, function or option may have changed what later commands mean.
    altered: bool,
    depth: usize,
    /// Nested text is read once for each level around it, so the total has a limit of its own.
    bytes_left: usize,
    /// The folders after and before the last `cd` whose failure would not stop the line.
    unchecked_cd: Option<(Rc<str>, Folder)>,
    /// True once `set -e` has made any failure stop it.
    stops_at_errors: bool,
    /// `None` unless the line is followed.
    variables: Option<Rc<Variables>>,
    git_questions: Vec<String>,
    repeats: bool,
}

/// What flows into a command, or out of it.
#[derive(Clone, Debug)]
enum Feed {
    Terminal,
    Unknown,
    /// The unknown output of the command before it.
    Pipe,
    Text(Rc<str>),
    /// Paths, one after the other, as `find` prints them.
    Names(Rc<[Word]>),
}

/// Where a command's input comes from and its output goes.
#[derive(Clone, Debug)]
struct Streams {
    input: Feed,
    prints: bool,
}

impl Feed {
    /// This output, as the next command of a pipeline receives it.
    fn piped(self) -> Self {
        match self {
            Self::Terminal | Self::Unknown | Self::Pipe => Self::Pipe,
            Self::Text(_) | Self::Names(_) => self,
        }
    }
}

impl<'a> Reader<'a> {
    fn through(
        line: &str,
        cwd: &str,
        home: &'a str,
        variables: Option<Variables>,
    ) -> Result<Self, TooLarge> {
        if line.len() > MAX_BYTES {
            return Err(TooLarge);
        }
        let mut reader = Reader {
            home,
            items: Vec::new(),
            folder: Folder::at(cwd),
            altered: false,
            depth: 0,
            bytes_left: 4 * MAX_BYTES,
            unchecked_cd: None,
            stops_at_errors: false,
            variables: variables.map(Rc::new),
            git_questions: Vec::new(),
            repeats: false,
        };
        let streams = Streams {
            input: Feed::Terminal,
            prints: true,
        };
        reader.script(line, &streams)?;
        Ok(reader)
    }

    /// Forgets the variables that were set since `earlier`. True if one of them was known then.
    fn doubt_variables(&mut self, earlier: Option<&Rc<Variables>>) -> bool {
        let both = self.variables.as_mut().zip(earlier);
        both.is_some_and(|(now, earlier)| Rc::make_mut(now).doubt_since(earlier))
    }

    fn push(&mut self, item: Item) -> Result<(), TooLarge> {
        self.items.push(item);
        if self.items.len() > MAX_ITEMS {
            Err(TooLarge)
        } else {
            Ok(())
        }
    }

    fn opaque(&mut self, text: &str) -> Result<(), TooLarge> {
        self.push(Item::Opaque(brief(text)))
    }

    /// Joins `writer` to the stage of a pipeline whose items begin at `start`, and returns that stage's command.
    fn connect(&mut self, writer: Option<usize>, start: usize) -> Option<usize> {
        let (before, stage) = self.items.split_at_mut_checked(start)?;
        let at = stage
            .iter()
            .rposition(|item| matches!(item, Item::Command(_)))?;
        let mut next = start + at;
        if let Some(Item::Command(command)) = writer.and_then(|writer| before.get_mut(writer))
            && let Some(Item::Command(receiver)) = stage.get(at)
        {
            command.pipes_into = Some(Receiver {
                program: receiver.program.clone(),
                args: receiver.parsed.clone(),
                prints: receiver.prints,
            });
            // All that `sort` is given goes on to the stage after it.
            if receiver.program == "sort" {
                next = writer?;
            }
        }
        Some(next)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), TooLarge> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(TooLarge)?;
        Ok(())
    }

    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, TooLarge>,
    ) -> Result<T, TooLarge> {
        if self.depth == MAX_DEPTH {
            return Err(TooLarge);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads something that runs in a process of its own, whose `cd` ends with it.
    fn apart<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, TooLarge>,
    ) -> Result<T, TooLarge> {
        let before = (self.folder.clone(), self.variables.clone());
        let result = read(self);
        (self.folder, self.variables) = before;
        result
    }

    /// Reads something that may not run, or not in this shell, so that its `cd` is only a guess.
    fn perhaps<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, TooLarge>,
    ) -> Result<T, TooLarge> {
        let (folder, variables) = (self.folder.clone(), self.variables.clone());
        let result = read(self);
        self.folder.certain &= self.folder == folder;
        self.doubt_variables(variables.as_ref());
        result
    }
}

/// As much of `text` as an operation can show.
fn brief(text: &str) -> String {
    sayso::wire::excerpt(text.trim(), 200).into_owned()
}

impl Command {
    pub fn invocation(&self) -> Invocation<'_> {
        Invocation {
            program: &self.program,
            words: &self.args,
            args: &self.parsed,
            stdin: self.stdin.as_deref(),
            prints: self.prints,
            pipes_into: self.pipes_into.as_ref(),
        }
    }

    /// The folder that it works in, after options such as git's `-C`.
    pub fn working_folder(&self) -> Folder {
        let args = &self.parsed;
        let mut folder = self.folder.clone();
        for option in &args.options {
            let is_own = |record: &Record| {
                record.options.iter().any(|own| {
                    option
                        .declared
                        .is_some_and(|declared| std::ptr::eq(own, declared))
                })
            };
            let moves = args
                .levels()
                .any(|level| option.is(level.record.folder) && is_own(level.record));
            if let Some(value) = option.value.as_ref().filter(|_| moves) {
                folder = folder.enter(&value.text, value.form);
            }
        }
        folder
    }
}

impl Folder {
    pub fn at(path: &str) -> Self {
        Self {
            path: path.into(),
            certain: path.starts_with('/'),
        }
    }

    fn unknown() -> Self {
        Self {
            path: "$PWD".into(),
            certain: false,
        }
    }

    /// The path that `text` names from here, and how much of it is known.
    pub fn locate(&self, text: &str, form: Form) -> (String, Form) {
        if text.starts_with('/') || form == Form::Dynamic && text.starts_with(['$', '`', '~']) {
            return (text.into(), form);
        }
        (
            path::join(&self.path, text),
            if self.certain { form } else { Form::Dynamic },
        )
    }

    /// The folder after a program has changed to `text`.
    pub fn enter(&self, text: &str, form: Form) -> Self {
        let (path, form) = self.locate(text, form);
        // Each `cd` would otherwise add to the path of every later operand, without bound.
        if path.len() > path::MAX_BYTES {
            return Self::unknown();
        }
        Self {
            path: path.into(),
            certain: form == Form::Literal,
        }
    }
}
