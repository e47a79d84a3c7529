//! A shell word and a simple command, as the shell reader hands them to the tables that classify them.

/// How much of a word's value is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The program receives exactly `text`.
    Literal,
    /// It has unquoted `*`, `?` or `[`, and nothing else is expanded.
    Glob,
    /// Part of it is known only when the shell runs.
    Dynamic,
}

/// One argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The word without its quoting. A leading `~` or `$HOME` is the home folder's path, and any other
    /// expansion stands as it was written.
    pub text: String,
    pub form: Form,
    /// The variables whose values become part of it.
    pub variables: Vec<String>,
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            form: Form::Literal,
            variables: Vec::new(),
        }
    }
}

/// A program about to run, with wrappers and package runners already taken off.
#[derive(Clone, Copy, Debug)]
pub struct Invocation<'a> {
    /// The program's name, without its folder or a runner's `@version`.
    pub program: &'a str,
    pub args: &'a [Word],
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
    pub args: Vec<Word>,
    pub prints: bool,
}
