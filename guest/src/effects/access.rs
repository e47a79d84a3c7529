//! What a command does with one path, before anything is known about the path.

use crate::operation::Action;
use crate::path;
use crate::shell::{self, Folder};
use crate::word::{Form, Word};

/// One way of using a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    /// Lists it, or reads its size and dates.
    Look,
    /// Makes it the current folder.
    Enter,
    /// Runs git in it.
    Repository,
    /// Reads it, and shows only a count or a digest.
    Measure,
    Read,
    /// Reads it, if it is a path and not a git revision.
    Revision,
    /// Reads it and everything below it.
    Search(SearchScope),
    /// Copies, archives or sends it and everything below it.
    Gather,
    /// Is given it, and may do anything with it.
    Mention,
    /// Creates it, and leaves it as it is if it exists.
    Create,
    /// Changes part of it.
    Edit,
    /// Adds to its end.
    Append,
    Overwrite,
    /// Overwrites it unless it is a folder, as `cp` does its last operand.
    Destination,
    /// Writes it, as `cp` does below its last operand. Unless `surely`, only if that is a folder now.
    Arrival {
        surely: bool,
    },
    /// Writes names that are not known into it.
    Fill,
    Remove,
    RemoveTree,
    /// Moves it away.
    Move,
    /// Changes its mode, owner or attributes.
    Permit,
    /// Makes a link to it.
    Link,
}

/// Which entries a recursive search reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchScope {
    /// Those directly in the folder, as ugrep does without `-r`.
    Shallow,
    /// Those that are neither hidden nor ignored, as `rg` does.
    Visible,
    /// The hidden ones too.
    Hidden,
    /// The files that git tracks, as `git grep` and `git log -p` do.
    Tracked,
    /// Those of them with changes that are in no commit, as `git diff` does.
    Uncommitted,
    /// All of them, as `grep -r` does.
    All,
    /// All, and whatever their links lead to.
    Linked,
    /// Those that `find` hands to another command, which follows links and may look into folders. If the
    /// names are `split` at blanks and quotes on the way, their pieces can be any paths or options.
    Found { split: bool },
}

impl AccessKind {
    pub fn removes(self) -> bool {
        matches!(self, Self::Remove | Self::RemoveTree | Self::Move)
    }

    pub fn replaces(self) -> bool {
        matches!(
            self,
            Self::Overwrite | Self::Destination | Self::Arrival { .. }
        )
    }

    pub fn changes(self) -> bool {
        self.removes()
            || self.replaces()
            || matches!(
                self,
                Self::Create | Self::Edit | Self::Append | Self::Fill | Self::Permit
            )
    }

    /// Whether, given a folder, it takes all that is in it.
    pub fn takes_tree(self) -> bool {
        matches!(
            self,
            Self::Gather | Self::RemoveTree | Self::Move | Self::Link
        )
    }

    /// Whether it only hands the path on, and so is no operation of its own.
    pub fn is_indirect(self) -> bool {
        matches!(self, Self::Mention | Self::Link)
    }

    /// What a rule calls it.
    pub fn action(self) -> Action {
        if self.removes() {
            Action::Delete
        } else if self.changes() {
            Action::Write
        } else {
            Action::Read
        }
    }

    /// Whether the contents are read, changed or lost.
    pub fn meets_contents(self) -> bool {
        !matches!(
            self,
            Self::Look | Self::Enter | Self::Repository | Self::Create | Self::Permit
        )
    }

    /// Whether the contents are shown or taken somewhere else.
    pub fn exposes(self) -> bool {
        matches!(
            self,
            Self::Read
                | Self::Revision
                | Self::Search(_)
                | Self::Gather
                | Self::Mention
                | Self::Move
                | Self::Link
        )
    }
}

/// One use of one path.
#[derive(Clone, Debug)]
pub struct PathAccess {
    /// Absolute, unless it starts with an expansion. It may hold `..`.
    pub path: String,
    pub form: Form,
    pub usage: AccessKind,
    /// For a search, the patterns of the only names that it reads, if it was given any.
    pub only: Vec<String>,
    /// For a search, the patterns of the names that it surely leaves out: `name` for files, `name/` for folders.
    pub except: Vec<String>,
}

/// The paths that one command uses.
pub struct PathAccesses<'a> {
    pub folder: Folder,
    pub list: Vec<PathAccess>,
    /// The globs that stand where a path belongs. Any other can expand to arguments of any meaning.
    globs: Vec<&'a Word>,
}

impl PathAccess {
    pub fn new(folder: &Folder, text: &str, form: Form, usage: AccessKind) -> Self {
        let (path, mut form) = folder.locate(text, form);
        // A folder's own name must not be taken for part of the pattern.
        let misread =
            form == Form::Glob && !text.starts_with('/') && path::is_pattern(&folder.path);
        if misread || path.len() > path::MAX_BYTES || path.contains('\0') {
            form = Form::Dynamic;
        }
        Self {
            path,
            form,
            usage,
            only: Vec::new(),
            except: Vec::new(),
        }
    }

    /// Narrows a search by globs as ripgrep takes them: the last that matches counts, and `!` leaves out.
    pub fn filter_by_globs<'g>(&mut self, globs: impl Iterator<Item = &'g str>) {
        for glob in globs {
            let (pattern, leaves_out) = glob
                .strip_prefix('!')
                .map_or((glob, false), |rest| (rest, true));
            let choices = shell::alternatives(pattern).filter(|_| !pattern.contains('\\'));
            if !leaves_out {
                let names = choices.iter().flatten().map(|choice| path::name(choice));
                self.only
                    .extend(names.map(|name| if name.is_empty() { "*" } else { name }.into()));
                self.only.extend(choices.is_none().then(|| "*".into()));
                self.except.clear();
                continue;
            }
            for choice in choices.iter().flatten() {
                let name = choice.strip_prefix("**/").unwrap_or(choice);
                let folder = name
                    .strip_suffix('/')
                    .or_else(|| choice.strip_prefix("**/")?.strip_suffix("/**"));
                // A glob with a slash starts at the searcher's current folder, and is not followed here.
                if !folder.unwrap_or(name).contains('/') {
                    self.except.push(format!("{}/", folder.unwrap_or(name)));
                    self.except.extend(folder.is_none().then(|| name.into()));
                }
            }
        }
    }

    /// Whether it is the bit bucket or a stream that the command has anyway.
    pub fn is_stream(&self) -> bool {
        matches!(
            self.path.as_str(),
            "/dev/null" | "/dev/stdin" | "/dev/stdout" | "/dev/stderr"
        ) && !self.usage.removes()
            && self.usage != AccessKind::Permit
    }
}

impl<'a> PathAccesses<'a> {
    pub fn new(folder: &Folder) -> Self {
        Self {
            folder: folder.clone(),
            list: Vec::new(),
            globs: Vec::new(),
        }
    }

    pub fn text(&mut self, text: &str, form: Form, usage: AccessKind) {
        // To a reader `-` is the standard input, but `tee -` and `touch -` create a file.
        if text != "-" || usage.changes() {
            self.list
                .push(PathAccess::new(&self.folder, text, form, usage));
        }
    }

    pub fn here(&mut self, usage: AccessKind) {
        self.text(".", Form::Literal, usage);
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = &'a Word>, usage: AccessKind) {
        for word in words {
            if word.form == Form::Glob {
                self.globs.push(word);
            }
            self.text(&word.text, word.form, usage);
        }
    }

    /// Whether every glob among `args` was taken as paths, or can only repeat a filter such as `--include=*.c`.
    pub fn covers_globs(&self, args: &[Word]) -> bool {
        let is_filter = |word: &Word| {
            word.text
                .split_once('=')
                .is_some_and(|(name, _)| matches!(name, "--include" | "--exclude" | "--glob"))
        };
        args.iter()
            .filter(|word| word.form == Form::Glob && !is_filter(word))
            .count()
            == self.globs.iter().filter(|word| !is_filter(word)).count()
    }
}
