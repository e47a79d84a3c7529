//! Reads one simple command: takes off its wrappers, follows the shell text and the `cd` in it, and notes
//! what it prints into a pipe.

use super::find::Find;
use super::wrappers::{self, Wrapper};
use super::{Command, Feed, Folder, Item, Reader, Role, Streams, TooLarge, prompts, words};
use crate::options::{Args, Syntax};
use crate::path;
use crate::word::{Form, Word};
use std::rc::Rc;

const SHELL: Syntax = Syntax::new(
    "-c -l -e -u -x -i -s -n -o= -O= --login --noprofile --norc --rcfile= --init-file=",
)
.options_first();
const PYTHON: Syntax = Syntax::new("-m= -c= -W= -X=").options_first();

/// What a command runs in its turn.
#[derive(Default)]
struct Inner {
    commands: Vec<Vec<Word>>,
    scripts: Vec<String>,
    folder: Option<Folder>,
    /// True if it runs in the shell itself, where a `cd` lasts.
    in_place: bool,
}

impl Reader<'_> {
    /// Reads the command made of `words`, and returns what it prints, as far as that is known.
    pub(super) fn run(
        &mut self,
        mut words: Vec<Word>,
        text: &Rc<str>,
        streams: &Streams,
        disguised: bool,
    ) -> Result<Feed, TooLarge> {
        if words.is_empty() {
            self.opaque(text)?;
            return Ok(Feed::Unknown);
        }
        let name = words.remove(0);
        let program = wrappers::program(&name.text).to_owned();
        // Agents start the system's shell by its full path.
        let system_shell = is_shell(&program)
            && matches!(
                name.text.strip_suffix(&program),
                Some("/bin/" | "/usr/bin/")
            );
        let look_alike = name.form != Form::Literal || name.text != program && !system_shell;
        let mut command = Command {
            text: Rc::clone(text),
            disguised: disguised
                || look_alike
                || self.altered
                || words.iter().any(|word| word.form == Form::Dynamic),
            stdin: match &streams.input {
                Feed::Text(text) => Some(Rc::clone(text)),
                Feed::Terminal | Feed::Unknown | Feed::Pipe | Feed::Names(_) => None,
            },
            is_fed: !matches!(streams.input, Feed::Terminal | Feed::Unknown),
            name,
            program,
            args: words,
            prints: streams.prints,
            pipes_into: None,
            folder: self.folder.clone(),
            role: Role::Program,
        };
        // Each command that is given a text may search all of it.
        self.spend(command.stdin.as_ref().map_or(0, |text| text.len() / 4))?;
        let inner;
        (command.role, inner) = unwrap(&command, &streams.input)?;
        let output = output(&command, &streams.input);
        self.follow_state(&command);
        let opaque = command.disguised || command.role != Role::Transparent;
        self.push(Item::Command(command))?;

        let Inner {
            commands,
            scripts,
            folder,
            in_place,
        } = inner;
        if commands.is_empty() && scripts.is_empty() {
            return Ok(output);
        }
        // A script on the input has been used up.
        let input = if is_script(&streams.input, &scripts) {
            Feed::Unknown
        } else {
            streams.input.clone()
        };
        let streams = Streams {
            input,
            prints: streams.prints,
        };
        let read = |reader: &mut Self| {
            if let Some(folder) = folder {
                reader.folder = folder;
            }
            let mut output = output;
            for words in commands {
                reader.spend(words.iter().map(|word| word.text.len() + 16).sum())?;
                output = reader.nested(|reader| reader.run(words, text, &streams, opaque))?;
            }
            let altered = reader.altered;
            reader.altered |= opaque;
            for script in &scripts {
                reader.script(script, &streams)?;
            }
            if !in_place {
                reader.altered = altered;
            }
            Ok(output)
        };
        if in_place {
            self.perhaps(read)
        } else {
            self.apart(read)
        }
    }

    /// Follows what a builtin does to the shell's folder and to the meaning of later commands.
    fn follow_state(&mut self, command: &Command) {
        match command.program.as_str() {
            "cd" | "pushd" | "chdir" => {
                let args = Syntax::new("").read(&command.args);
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
            "set" => self.altered |= !super::only_tightens(&command.args),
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

pub(super) fn is_shell(program: &str) -> bool {
    matches!(
        program,
        "sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "mksh" | "fish" | "csh" | "tcsh" | "nu"
    )
}

fn join<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    words
        .into_iter()
        .map(|word| word.text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

fn scripts(scripts: Vec<String>) -> (Role, Inner) {
    let role = if scripts.is_empty() {
        Role::Program
    } else {
        Role::Wrapper
    };
    (
        role,
        Inner {
            scripts,
            ..Inner::default()
        },
    )
}

/// What a command prints into a pipe.
fn output(command: &Command, input: &Feed) -> Feed {
    if command.prints {
        return Feed::Unknown;
    }
    let args = command.args.as_slice();
    let operands = || {
        args.iter()
            .skip_while(|word| matches!(word.text.as_str(), "-n" | "-e" | "-E" | "--"))
    };
    match command.program.as_str() {
        "echo" => Feed::Text(join(operands()).replace("\\n", "\n").into()),
        "printf" => {
            let lines = operands()
                .filter(|word| !word.text.starts_with("%s"))
                .map(|word| word.text.replace("\\n", "\n"));
            Feed::Text(lines.collect::<Vec<_>>().join("\n").into())
        }
        "find" => Feed::Names(Find::read(args).found().into()),
        "cat" if args.is_empty() => input.clone(),
        "tee" | "sort" | "uniq" | "head" | "tail" => input.clone(),
        _ => Feed::Unknown,
    }
}

fn unwrap(command: &Command, input: &Feed) -> Result<(Role, Inner), TooLarge> {
    let args = command.args.as_slice();
    let program = command.program.as_str();
    let runs = |commands| {
        (
            Role::Wrapper,
            Inner {
                commands,
                ..Inner::default()
            },
        )
    };
    Ok(match program {
        _ if is_shell(program) => shell(command, input),
        _ if matches!(input, Feed::Terminal) && prompts::opens(command) => {
            (Role::InteractiveShell, unwrap(command, &Feed::Unknown)?.1)
        }
        "eval" => (
            Role::Wrapper,
            Inner {
                scripts: vec![join(args)],
                in_place: true,
                ..Inner::default()
            },
        ),
        "trap" => scripts(args.iter().take(1).map(|word| word.text.clone()).collect()),
        // These type or start a command line that is one of their words.
        "tmux" | "screen" | "concurrently" | "hyperfine" => scripts(
            args.iter()
                .filter(|word| word.text.contains(' '))
                .map(|word| word.text.clone())
                .collect(),
        ),
        "find" | "gfind" => {
            let find = Find::read(args);
            let found = if find.commands.is_empty() {
                Vec::new()
            } else {
                find.found()
            };
            let commands = find
                .commands
                .iter()
                .map(|words| substitute(words, "{}", &found));
            (
                Role::Program,
                Inner {
                    commands: commands.collect::<Result<_, _>>()?,
                    ..Inner::default()
                },
            )
        }
        "fd" | "fdfind" => {
            let starts =
                |word: &Word| matches!(word.text.as_str(), "-x" | "--exec" | "-X" | "--exec-batch");
            let commands = args
                .iter()
                .position(starts)
                .and_then(|at| args.get(at + 1..))
                .map(<[Word]>::to_vec);
            (
                Role::Program,
                Inner {
                    commands: commands.into_iter().collect(),
                    ..Inner::default()
                },
            )
        }
        "nix" if let Some(words) = nix_command(args) => runs(vec![words]),
        "git" => match args
            .iter()
            .position(|word| word.text == "foreach")
            .and_then(|at| args.split_at_checked(at + 1))
        {
            Some((before, rest)) if before.iter().any(|word| word.text == "submodule") => {
                let script = join(rest.iter().skip_while(|word| word.text.starts_with('-')));
                (
                    Role::Wrapper,
                    Inner {
                        scripts: vec![script],
                        folder: Some(Folder::unknown()),
                        ..Inner::default()
                    },
                )
            }
            Some(_) | None => scripts(Vec::new()),
        },
        "yarn" | "pnpm" | "bun" if let Some(words) = wrappers::package_command(args) => {
            runs(vec![words.to_vec()])
        }
        "minikube"
            if let [kubectl, rest @ ..] = args
                && kubectl.text == "kubectl" =>
        {
            runs(vec![
                std::iter::once(kubectl)
                    .chain(rest.iter().skip_while(|word| word.text == "--"))
                    .cloned()
                    .collect(),
            ])
        }
        _ if program.starts_with("python") || program.starts_with("pypy") || program == "py" => {
            let options = PYTHON.read(args).options;
            let first = options.iter().find(|option| option.is("-m -c"));
            match first.filter(|option| option.is("-m")) {
                Some(module) => {
                    let name = Word {
                        text: module.value.unwrap_or_default().into(),
                        ..module.word.clone()
                    };
                    let rest = args
                        .iter()
                        .skip_while(|word| !std::ptr::eq(*word, module.word));
                    runs(vec![
                        std::iter::once(name).chain(rest.skip(1).cloned()).collect(),
                    ])
                }
                None => scripts(Vec::new()),
            }
        }
        _ => match wrappers::wrapper(program) {
            Some(wrapper) => wrapped(command, &wrapper, input)?,
            None => scripts(Vec::new()),
        },
    })
}

/// The command in `nix develop -c …`, `nix shell … -c …` or `nix run nixpkgs#NAME -- …`.
fn nix_command(args: &[Word]) -> Option<Vec<Word>> {
    let after = |markers: &[&str]| {
        args.get(
            args.iter()
                .position(|word| markers.contains(&word.text.as_str()))?
                + 1..,
        )
    };
    if args.first()?.text != "run" {
        return after(&["-c", "--command"]).map(<[Word]>::to_vec);
    }
    let name = Word::literal(args.get(1)?.text.strip_prefix("nixpkgs#")?);
    Some([&[name], after(&["--"]).unwrap_or_default()].concat())
}

fn shell(command: &Command, input: &Feed) -> (Role, Inner) {
    let args = SHELL.read(&command.args);
    let first = args.rest.first().filter(|word| word.text != "-");
    if let Some(script) = first.filter(|_| args.has("-c")) {
        let plain = |option: &crate::options::Opt| {
            option.is("-c -l -e -u --login --noprofile --norc")
                || option.is("-o") && option.value == Some("pipefail")
        };
        let transparent = matches!(command.program.as_str(), "sh" | "bash" | "zsh" | "dash")
            && args.unknown.is_none()
            && args.options.iter().all(plain)
            && script.form == Form::Literal
            && !script.text.starts_with('+')
            && args.rest.len() == 1;
        let role = if transparent {
            Role::Transparent
        } else {
            Role::Wrapper
        };
        return (
            role,
            Inner {
                scripts: vec![script.text.clone()],
                ..Inner::default()
            },
        );
    }
    if first.is_some() && !args.has("-s") || args.has("-n -c --version --help") {
        return scripts(Vec::new());
    }
    match input {
        Feed::Terminal => (Role::InteractiveShell, Inner::default()),
        // Never transparent: a command in the script can read, and so skip, part of the rest.
        Feed::Text(text) => scripts(vec![text.to_string()]),
        Feed::Unknown | Feed::Pipe | Feed::Names(_) => scripts(Vec::new()),
    }
}

/// The arguments after one of a wrapper's verbs, with the options around the verb added to `options`.
fn after_verb<'a>(wrapper: &Wrapper, verb: &str, mut args: Args<'a>) -> Option<Args<'a>> {
    for expected in verb.split_ascii_whitespace() {
        let (_, rest) = args
            .rest
            .split_first()
            .filter(|(word, _)| word.text == expected)?;
        let mut next = wrapper.syntax.read(rest);
        next.options.append(&mut args.options);
        args = next;
    }
    Some(args)
}

fn wrapped(command: &Command, wrapper: &Wrapper, input: &Feed) -> Result<(Role, Inner), TooLarge> {
    let program = command.program.as_str();
    let outer = wrapper.syntax.read(&command.args);
    let args = wrapper
        .verbs
        .split(',')
        .find_map(|verb| after_verb(wrapper, verb, outer.clone()));
    let Some(mut args) = args.filter(|args| !args.has(wrapper.inert)) else {
        return Ok(scripts(Vec::new()));
    };

    let mut rest = args.rest;
    // `mise exec -- cmd` leaves out the operand, and `ssh host -t cmd` has options after it.
    if wrapper.operands > 0 && (args.separator.is_none() || wrapper.transparent.is_some()) {
        rest = rest.get(wrapper.operands..).unwrap_or_default();
        if wrapper.transparent.is_none() {
            let mut more = wrapper.syntax.read(rest);
            args.options.append(&mut more.options);
            rest = more.rest;
        }
    }
    let is_setting = |word: &&Word| {
        let name = words::name_length(&word.text);
        word.text == "-"
            || name > 0
                && word
                    .text
                    .get(name..)
                    .is_some_and(|rest| rest.starts_with('=') && !rest.starts_with("=="))
    };
    let (settings, rest) = rest.split_at(rest.iter().take_while(is_setting).count());

    let mut inner = Inner {
        in_place: matches!(program, "command" | "builtin"),
        ..Inner::default()
    };
    if let Some(option) = args
        .options
        .iter()
        .rfind(|option| option.is(wrapper.folder))
    {
        inner.folder = option
            .value
            .map(|value| command.folder.enter(value, option.word.form));
    }
    if wrapper.remote {
        inner.folder = Some(Folder::unknown());
    }
    if let Some(script) = args.value(wrapper.script) {
        inner.scripts.push([script, &join(rest)].join(" "));
    } else if rest.is_empty() {
        let is_shell = matches!(program, "ssh" | "su") || args.has("-s -i") && program == "sudo";
        return Ok(scripts(
            command
                .stdin
                .iter()
                .filter(|_| is_shell)
                .map(|text| text.to_string())
                .collect(),
        ));
    } else if wrapper.joins {
        inner.scripts.push(join(rest));
    } else if program.ends_with("xargs") {
        inner.commands.push(with_input(rest, &args, input)?);
    } else {
        inner.commands.push(rest.to_vec());
    }
    let transparent = wrapper
        .transparent
        .is_some_and(|_| settings.is_empty() && args.unknown.is_none())
        && args
            .options
            .iter()
            .all(|option| is_declared(wrapper.transparent.unwrap_or(""), option.name))
        && command
            .args
            .iter()
            .rev()
            .skip(rest.len())
            .all(|word| word.form == Form::Literal);
    Ok((
        if transparent {
            Role::Transparent
        } else {
            Role::Wrapper
        },
        inner,
    ))
}

fn is_declared(options: &str, name: &str) -> bool {
    options
        .split_ascii_whitespace()
        .any(|option| option.trim_matches(['-', '=']) == name)
}

/// The command that `xargs` makes of `words` and its input.
fn with_input(words: &[Word], args: &Args, input: &Feed) -> Result<Vec<Word>, TooLarge> {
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
            args.value("-I -i -J --replace").unwrap_or("{}"),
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
