//! A shell word, as the shell reader hands it on.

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
    /// A piece of this word, such as the value in `--name=value`.
    pub fn part(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            form: self.form,
            variables: self.variables.clone(),
        }
    }

    pub fn literal(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            form: Form::Literal,
            variables: Vec::new(),
        }
    }
}
