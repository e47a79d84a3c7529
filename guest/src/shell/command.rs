//! Reads one simple command: parses its arguments, follows what it runs and the `cd` in it, and notes what
//! it prints into a pipe.

use super::find::Find;
use super::wrapped::{self, Inner, join};
use super::{Command, Feed, Folder, Item, Origin, Reader, Role, Streams, TooLarge};
use crate::path;
use crate::programs::{self, Arguments};
use crate::records::{self, Output, Passage, Record, RecordName, Source, Wrapped};
use crate::word::{Form, Word};
use std::rc::Rc;

/// The folders into which a project's package managers put its tools.
const TOOL_FOLDERS: [&str; 4] = [
    "node_modules/.bin/",
    ".venv/bin/",
    "venv/bin/",
    "vendor/bin/",
];

/// What the commands around one have done to it.
#[derive(Clone, Default)]
struct Launch {
    disguised: bool,
    /// True if a runner starts it.
    by_runner: bool,
    /// The registry from which that runner fetches it, if it is not installed.
    fetched_from: Option<Source>,
    /// The words of those commands, where a rule that allows them allows this one too.
    spellings: Vec<Vec<String>>,
}

impl Reader<'_> {
    /// Reads the command made of `words`, and returns what it prints, as far as that is known.
    pub(super) fn run(
        &mut self,
        words: Vec<Word>,
        text: &Rc<str>,
        streams: &Streams,
        disguised: bool,
    ) -> Result<Feed, TooLarge> {
        let launch = Launch {
            disguised,
            ..Launch::default()
        };
        self.launch(words, text, streams, launch)
    }

    fn launch(
        &mut self,
        mut words: Vec<Word>,
        text: &Rc<str>,
        streams: &Streams,
        launch: Launch,
    ) -> Result<Feed, TooLarge> {
        if words.is_empty() {
            self.opaque(text)?;
            return Ok(Feed::Unknown);
        }
        let name = words.remove(0);
        let (program, known) = programs::identify(&name.text);
        let record = known.map_or(records::UNKNOWN_PROGRAM, |known| known.record);
        let is_uncertain = self.altered
            || name.form != Form::Literal
            || words.iter().any(|word| word.form == Form::Dynamic);
        let mut command = Command {
            text: Rc::clone(text),
            disguised: launch.disguised || is_uncertain,
            origin: origin(&name.text, program, known, &launch),
            stdin: match &streams.input {
                Feed::Text(text) => Some(Rc::clone(text)),
                Feed::Terminal | Feed::Unknown | Feed::Pipe | Feed::Names(_) => None,
            },
            is_fed: !matches!(streams.input, Feed::Terminal | Feed::Unknown),
            program: program.to_owned(),
            name,
            parsed: Arguments::read(record, &words),
            args: words,
            spellings: if is_uncertain {
                Vec::new()
            } else {
                launch.spellings
            },
            prints: streams.prints,
            pipes_into: None,
            folder: self.folder.clone(),
            left_folder: self
                .unchecked_cd
                .clone()
                .filter(|(entered, _)| *entered == self.folder.path)
                .map(|(_, left)| left),
            role: Role::Program,
        };
        // Each command that is given a text may search all of it.
        self.spend(command.stdin.as_ref().map_or(0, |text| text.len() / 4))?;
        command.add_own_spellings();
        let inner = wrapped::inner(&command, &streams.input)?;
        command.role = role(&command, &inner, &streams.input);
        let output = output(&command, record, &streams.input);
        self.follow_state(&command);
        let Some(runs) = inner.runs.filter(|_| !inner.is_empty()) else {
            self.push(Item::Command(Box::new(command)))?;
            return Ok(output);
        };
        let launch = Launch {
            disguised: command.disguised || command.role != Role::Transparent,
            by_runner: runs.passage == Some(Passage::Runner) || command.origin != Origin::System,
            fetched_from: runs.fetches,
            spellings: command.spellings.clone(),
        };
        let folder = inner.folder(&command);
        self.push(Item::Command(Box::new(command)))?;

        // A script on the input has been used up.
        let input = if is_script(&streams.input, &inner.scripts) {
            Feed::Unknown
        } else {
            streams.input.clone()
        };
        let streams = Streams {
            input,
            prints: streams.prints,
        };
        let read = |reader: &mut Self| {
            reader.folder = folder;
            let mut output = output;
            for words in inner.commands {
                reader.spend(words.iter().map(|word| word.text.len() + 16).sum())?;
                output =
                    reader.nested(|reader| reader.launch(words, text, &streams, launch.clone()))?;
            }
            let altered = reader.altered;
            reader.altered |= launch.disguised || launch.by_runner;
            for script in &inner.scripts {
                reader.script(script, &streams)?;
            }
            if !runs.in_place {
                reader.altered = altered;
            }
            Ok(output)
        };
        if runs.in_place {
            self.perhaps(read)
        } else {
            self.apart(read)
        }
    }

    /// Follows what a builtin does to the shell's folder and to the meaning of later commands.
    fn follow_state(&mut self, command: &Command) {
        match command.program.as_str() {
            "cd" | "pushd" | "chdir" => {
                let args = &command.parsed;
                self.folder = match args.operands.as_slice() {
                    [] if command.program == "cd" => Folder::at(self.home),
                    [target] if !target.text.starts_with(['-', '+']) => {
                        // The shell drops `..` from the text, without regard to links.
                        let Folder { path, certain } = self.folder.enter(&target.text, target.form);
                        Folder {
                            path: path::normal(&path).into(),
                            certain: certain && args.options.is_empty(),
                        }
                    }
                    _ => Folder::unknown(),
                };
            }
            "popd" => self.folder = Folder::unknown(),
            "source" | "." => (self.altered, self.folder.certain) = (true, false),
            "set" => {
                self.altered |= command.invocation().tier().is_err();
                self.stops_at_errors |= command.args.iter().any(|word| word.text == "errexit")
                    || command.parsed.has("-e");
            }
            "printf" => self.altered |= command.args.iter().any(|word| word.text.starts_with("-v")),
            "export" | "declare" | "typeset" | "local" | "readonly" | "unset" | "alias"
            | "unalias" | "shopt" | "setopt" | "unsetopt" | "emulate" | "hash" | "enable"
            | "read" | "mapfile" | "readarray" | "getopts" | "let" | "trap" | "eval" | "exec"
            | "umask" | "autoload" | "zmodload" => self.altered = true,
            _ => self.altered |= command.name.form != Form::Literal,
        }
    }
}

fn is_script(input: &Feed, scripts: &[String]) -> bool {
    matches!(input, Feed::Text(text) if scripts.iter().any(|script| **script == **text))
}

/// Where the program that the word `name` starts comes from.
fn origin(name: &str, program: &str, known: Option<&RecordName>, launch: &Launch) -> Origin {
    let record = known.map(|known| known.record);
    let from = record.and_then(|record| record.from);
    let is_package = launch.fetched_from.is_some()
        && known.is_some_and(|known| known.is_package && known.text == name);
    // `git.exe` and `GIT` may be git, or anything else.
    let folder = name
        .strip_suffix(program)
        .filter(|_| known.is_none() || !program.ends_with(".exe"));
    let is_shell = || {
        record.is_some_and(|record| {
            record
                .runs
                .iter()
                .any(|runs| runs.command == Wrapped::Shell)
        })
    };
    let is_tool_folder = |folder: &str| {
        let ends_in = |tools| {
            folder
                .strip_suffix(tools)
                .is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        let is_script = from == Some(Source::Project) && matches!(folder, "./" | "bin/" | "./bin/");
        TOOL_FOLDERS.into_iter().any(ends_in) || is_script
    };
    match folder.or(is_package.then_some("")) {
        // The registry's package of that name is not the program that the record describes.
        _ if launch.fetched_from.is_some() && record.is_some() && from != launch.fetched_from => {
            Origin::Elsewhere
        }
        Some("") if launch.by_runner => Origin::Project,
        Some("") => Origin::System,
        // Agents start the system's shell by its full path.
        Some("/bin/" | "/usr/bin/") if is_shell() && !launch.by_runner => Origin::System,
        Some(folder) if is_tool_folder(folder) => Origin::Project,
        Some(_) | None => Origin::Elsewhere,
    }
}

fn role(command: &Command, inner: &Inner, input: &Feed) -> Role {
    // A project's own `./script` is not the system's.
    let is_own_file = command.origin == Origin::Elsewhere
        && command.program == "script"
        && !command.name.text.starts_with("/usr/");
    let waits =
        || wrapped::shell_reads_input(&command.parsed) || command.invocation().opens_a_prompt();
    match inner.role() {
        _ if matches!(input, Feed::Terminal) && !is_own_file && waits() => Role::InteractiveShell,
        Role::Transparent if command.origin == Origin::Elsewhere => Role::Wrapper,
        role => role,
    }
}

impl Command {
    fn add_own_spellings(&mut self) {
        /// No rule is longer, and each wrapper would otherwise copy all of them.
        const MAX_WORDS: usize = 64;
        const MAX_WORD_BYTES: usize = 1024;
        let is_fetched_stranger =
            self.origin == Origin::Elsewhere && self.name.text == self.program;
        if self.disguised || is_fetched_stranger {
            return;
        }
        let typed = std::iter::once(&self.name).chain(&self.args);
        let name = if self.origin == Origin::Elsewhere {
            &self.name.text
        } else {
            &self.program
        };
        let plain = self.invocation().without_global_options(name);
        for mut words in [typed.map(|word| word.text.clone()).collect(), plain] {
            words.truncate(
                words
                    .iter()
                    .take(MAX_WORDS)
                    .take_while(|word| word.len() <= MAX_WORD_BYTES)
                    .count(),
            );
            if !self.spellings.contains(&words) {
                self.spellings.push(words);
            }
        }
    }
}

/// What a command prints into a pipe.
fn output(command: &Command, record: &Record, input: &Feed) -> Feed {
    let args = command.args.as_slice();
    let operands = || {
        args.iter()
            .skip_while(|word| matches!(word.text.as_str(), "-n" | "-e" | "-E" | "--"))
    };
    match record.output.filter(|_| !command.prints) {
        Some(Output::Words) => Feed::Text(join(operands()).replace("\\n", "\n").into()),
        Some(Output::Formatted) => {
            let lines = operands()
                .filter(|word| !word.text.starts_with("%s"))
                .map(|word| word.text.replace("\\n", "\n"));
            Feed::Text(lines.collect::<Vec<_>>().join("\n").into())
        }
        Some(Output::Found) => Feed::Names(Find::read(args).found().into()),
        Some(Output::InputOrFiles) if args.is_empty() => input.clone(),
        Some(Output::Input) => input.clone(),
        Some(Output::InputOrFiles) | None => Feed::Unknown,
    }
}
