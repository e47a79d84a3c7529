//! What is known of the variables that a line sets itself, and of a few substitutions.
//!
//! Only [`super::follow`] uses any of this. Shapes are read from the line as it is written.

use super::{Folder, name_length};
use crate::programs::one_of;
use std::rc::Rc;

/// The most variables that are followed in one line.
const MAX_VARIABLES: usize = 64;

/// Lower-case names that mean something to a shell, or to programs if they happen to be exported.
const SPECIAL: &str = "*aliases|argv|builtins|*path|commands|dirstack|dis_*|epochtime|errnos|fignore|func*|\
    hist*|job*s|keymaps|langinfo|mapfile|modules|nameddirs|options|parameters|patchars|pipestatus|prompt|psvar|\
    reswords|signals|status|sysparams|term*|userdirs|usergroups|watch|widgets|z*_*|auto_resume|*_proxy|\
    *_config_*|match|mbegin|mend|reply";
/// Any other name in capitals may be a setting that the environment exports.
const PLAIN_CAPITALS: &str = "FILE|FILES|DIR|FOLDER|SRC|DEST|OUT|OUTPUT|RESULT|ROOT|REPO|REPO_ROOT|BASE|BRANCH|\
    SHA|COMMIT|PR|PR_NUMBER|ISSUE|RUN_ID|ID|NAME|LOG|LOG_FILE|MSG|PATTERN|COUNT|RC|STATUS|EXIT|EXIT_CODE|\
    A|B|D|F|I|N|P|X";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Text(Rc<str>),
    /// One of the names that a glob matched in that folder.
    Match {
        glob: Rc<str>,
        folder: Folder,
    },
    Number,
    /// A commit's hash, or nothing if git fails.
    Commit,
    /// Any text, from a command that is assessed on its own.
    Output,
}

/// What a word is to its command, which decides how much of a value must be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Any,
    /// An argument of one of git's questions about history.
    Revision,
    /// It is only printed or compared.
    Shown,
    /// It is assigned, and so is neither split nor matched against files.
    Assigned,
}

/// The shell's variables at one point of a line.
#[derive(Clone, Debug)]
pub struct Variables {
    /// Each with the number of its assignment, so that setting an old value again is a change too.
    known: Vec<(Rc<str>, Value, usize)>,
    start: Folder,
    /// The top of the work tree that the line starts in.
    top: Option<Rc<str>>,
    /// True for the reading in which git prints nothing.
    pub git_fails: bool,
    /// The folder in which the innermost loop started.
    pub loop_folder: Option<Folder>,
}

/// Whether setting a variable of this name changes nothing else.
pub fn is_plain_name(name: &str) -> bool {
    let is_name =
        name_length(name) == name.len() && name.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_lower_case = !name.contains(|c: char| c.is_ascii_uppercase());
    let is_plain_path = || name.ends_with("_path") && name != "module_path" || name == "filepath";
    is_name
        && if is_lower_case {
            !one_of(SPECIAL, name) || is_plain_path()
        } else {
            PLAIN_CAPITALS.split('|').any(|plain| plain == name)
        }
}

/// What a question to git prints, if `script` is one whose answer has a known form.
enum GitAnswer {
    Top,
    Commit,
}

fn git_answer(script: &str) -> Option<GitAnswer> {
    let is_revision = |word: &str| {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte);
        word.starts_with(char::is_alphanumeric) && word.bytes().all(is_plain)
    };
    let script = script.trim_end_matches(" 2>/dev/null");
    match *script.splitn(5, ' ').collect::<Vec<_>>() {
        ["git", "rev-parse", "--show-toplevel"] => Some(GitAnswer::Top),
        ["git", "rev-parse", "HEAD"] | ["git", "rev-parse", "--short", "HEAD"] => {
            Some(GitAnswer::Commit)
        }
        ["git", "merge-base", one, other] if is_revision(one) && is_revision(other) => {
            Some(GitAnswer::Commit)
        }
        _ => None,
    }
}

/// Whether what `script` prints stands for a value, so that its failure must be read too.
pub fn asks_git(script: &str) -> bool {
    git_answer(script).is_some()
}

impl Variables {
    pub fn new(start: &Folder, top: Option<&str>, git_fails: bool) -> Self {
        Self {
            known: Vec::new(),
            start: start.clone(),
            top: top.map(Rc::from),
            git_fails,
            loop_folder: None,
        }
    }

    /// What a shell that this one starts knows.
    pub fn unexported(&self) -> Self {
        Self {
            known: Vec::new(),
            loop_folder: None,
            ..self.clone()
        }
    }

    pub fn get(&self, name: &str, folder: &Folder) -> Option<Value> {
        let mut known = self.known.iter();
        match known.find(|(known, ..)| **known == *name) {
            // Seen from another folder, the name is just text.
            Some((
                _,
                Value::Match {
                    folder: matched_in, ..
                },
                _,
            )) if matched_in != folder => Some(Value::Output),
            Some((_, value, _)) => Some(value.clone()),
            None if name == "PWD" => self.printed_by("pwd", folder),
            None => None,
        }
    }

    /// `serial` must differ from that of every other assignment in the line.
    pub fn set(&mut self, name: &str, value: Value, serial: usize) {
        self.known.retain(|(known, ..)| **known != *name);
        if self.known.len() < MAX_VARIABLES {
            self.known.push((name.into(), value, serial));
        }
    }

    /// Forgets what has been set since `earlier`, by commands that may not have run. True if that loses a
    /// value which was known then.
    pub fn doubt_since(&mut self, earlier: &Self) -> bool {
        self.known
            .retain(|variable| earlier.known.contains(variable));
        self.known.len() < earlier.known.len()
    }

    /// The value of `$(script)`, if every shell finds the script's end where the reader does.
    pub fn printed_by(&self, script: &str, folder: &Folder) -> Option<Value> {
        let is_intricate = ["#", "<<", "case", "\\\n", "`", "$'"]
            .iter()
            .any(|mark| script.contains(mark));
        let answer = git_answer(script).filter(|_| *folder == self.start);
        Some(match (answer, &self.top) {
            _ if is_intricate => return None,
            _ if script == "pwd" && folder.certain => Value::Text(Rc::clone(&folder.path)),
            (Some(GitAnswer::Top), Some(_)) if self.git_fails => Value::Text("".into()),
            (Some(GitAnswer::Top), Some(top)) => Value::Text(Rc::clone(top)),
            (Some(GitAnswer::Commit), _) => Value::Commit,
            (Some(GitAnswer::Top) | None, _) => Value::Output,
        })
    }

    /// The text that stands for `value` in a word, if there is one that hides nothing.
    pub fn stand_in<'a>(
        &self,
        value: &'a Value,
        position: Position,
        is_quoted: bool,
    ) -> Option<&'a str> {
        // bash splits an unquoted value and matches it against files, and zsh does neither.
        let is_whole = is_quoted || position == Position::Assigned;
        let is_one_word = |text: &str| {
            !text.is_empty()
                && text
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_-./:@+,=%".contains(&byte))
        };
        let is_inert = matches!(position, Position::Shown | Position::Assigned);
        match value {
            Value::Text(text) => (is_whole || is_one_word(text)).then_some(text),
            Value::Number => is_inert.then_some("0"),
            Value::Commit if position == Position::Any => None,
            Value::Commit if self.git_fails => Some(""),
            Value::Commit => Some("0a1b2c3"),
            Value::Match { .. } | Value::Output => (is_inert && is_whole).then_some("…"),
        }
    }
}
