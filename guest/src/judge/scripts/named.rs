//! Which script, package script or recipe a command names.

use crate::path;
use crate::shell::{Command, Direction, Folder, Item, Role};
use crate::word::{Form, Word};

/// Something on disk that a command runs.
#[derive(Debug)]
pub(super) struct ScriptReference {
    /// The files that may hold it. The first that exists does.
    pub candidates: Vec<String>,
    pub part: ScriptPart,
    /// The folder in which it runs, unless that is the file's own.
    pub folder: Option<String>,
    /// False if the command may run in another folder than the one that was assumed.
    pub certain: bool,
}

/// What of a file is run.
#[derive(Debug)]
pub(super) enum ScriptPart {
    Whole,
    PackageScript {
        script: String,
        /// The name that the package must have, if it was selected by name.
        package: Option<String>,
    },
    /// With no name, the default one.
    Recipes(Vec<String>),
}

/// How many folders above its own a runner is followed in search of its file.
const MAX_ANCESTORS: usize = 8;
const SCRIPT_ENDINGS: &[&str] = &[
    ".bash", ".cjs", ".js", ".mjs", ".mts", ".php", ".pl", ".py", ".rb", ".sh", ".ts",
];
/// Installed programs are not the project's scripts.
const TOOL_FOLDERS: &[&str] = &["/node_modules/", "venv/bin/", "/vendor/bin/"];

/// Programs whose first operand is a script: their names, the options that take a value, and the options
/// with which there is no such file.
const INTERPRETERS: &[[&str; 3]] = &[
    [
        "sh bash zsh dash ash ksh mksh fish",
        "-o -O --rcfile --init-file",
        "-c -s -n",
    ],
    ["source .", "", ""],
    ["python pypy py", "-W -X", "-c -m"],
    [
        "node nodejs tsx ts-node",
        "-r --require --import --loader --env-file --tsconfig -P --project",
        "-e --eval -p --print -c --check --test",
    ],
    ["ruby", "-I -r", "-e -c"],
    ["perl", "-I", "-e -E -c -pe -ne"],
    ["php", "-d -c", "-r -l -S"],
    ["lua Rscript", "-l", "-e"],
];
const PACKAGE_FOLDER: &str = "--prefix -C --dir --cwd";
const EVERY_PACKAGE: &str = "--workspaces -ws -r --recursive";
/// Where a monorepo usually keeps a package, in a folder of its name.
const PACKAGE_PARENTS: &[&str] = &["packages", "apps", "libs", "services"];
/// Commands of pnpm, Yarn and Bun themselves, which no script of that name replaces.
const PACKAGE_COMMANDS: &str = "add audit create dlx exec i info init install link list ls outdated pack \
    publish remove rm uninstall up update upgrade version why workspace workspaces x";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// A command's literal words, up to `--`.
struct PlainWords<'a> {
    options: Vec<(&'a str, &'a str)>,
    /// Each with the number of options before it.
    operands: Vec<(&'a str, usize)>,
}

impl<'a> PlainWords<'a> {
    /// `valued` are the options whose value is the next word.
    fn read(args: &'a [Word], valued: &str) -> Self {
        let (mut options, mut operands) = (Vec::new(), Vec::new());
        let mut words = args.iter().map(|word| word.text.as_str());
        while let Some(word) = words.next().filter(|word| *word != "--") {
            let attached = word.split_at_checked(2);
            match (word.split_once('='), attached) {
                _ if !word.starts_with('-') || word == "-" => operands.push((word, options.len())),
                _ if is_among(word, valued) => options.push((word, words.next().unwrap_or(""))),
                (_, Some(short)) if is_among(short.0, valued) => options.push(short),
                (long, _) => options.push(long.unwrap_or((word, ""))),
            }
        }
        Self { options, operands }
    }

    fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        let named = self
            .options
            .iter()
            .filter(|(name, _)| is_among(name, names));
        named.map(|(_, value)| *value)
    }

    fn operand(&self, position: usize) -> Option<&'a str> {
        self.operands.get(position).map(|(word, _)| *word)
    }

    /// The folder after the options `names` have changed it.
    fn folder(&self, start: &Folder, names: &str) -> Folder {
        self.values(names).fold(start.clone(), |folder, next| {
            folder.enter(next, Form::Literal)
        })
    }
}

/// What `item` runs from disk, if its words say so.
pub(super) fn reference(item: &Item) -> Option<ScriptReference> {
    match item {
        Item::Command(command) if command.role == Role::Program => of_command(command),
        Item::Redirect(redirect) if redirect.direction == Direction::Input => {
            let name = &redirect.target.text;
            let is_script = name.ends_with(".sql") || name.ends_with(".sh");
            file(&redirect.folder, name).filter(|_| is_script)
        }
        Item::Command(_) | Item::Redirect(_) | Item::Opaque(_) => None,
    }
}

fn of_command(command: &Command) -> Option<ScriptReference> {
    let Command {
        name,
        program,
        args,
        folder,
        ..
    } = command;
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let interpreter = INTERPRETERS
        .iter()
        .find(|[names, ..]| is_among(program, names) || is_among(unversioned, names));
    let is_own_file = name.text.contains('/')
        && !name.text.starts_with('/')
        && !TOOL_FOLDERS
            .iter()
            .any(|tools| path::join(".", &name.text).contains(tools));
    match (program.as_str(), interpreter) {
        // A file of the project can have any program's name.
        _ if is_own_file || has_script_ending(&name.text) => file(folder, &name.text),
        ("npm" | "pnpm" | "yarn" | "bun", _) => package_script(command),
        ("make" | "gmake", _) => {
            let words = PlainWords::read(args, "-C --directory -f --file --makefile -I -o -W");
            let names = ["GNUmakefile", "makefile", "Makefile"];
            recipes(&words, &words.folder(folder, "-C --directory"), &names, 0)
        }
        ("just", _) => {
            let words = PlainWords::read(args, "-f --justfile -d --working-directory --shell");
            recipes(
                &words,
                folder,
                &["justfile", "Justfile", ".justfile"],
                MAX_ANCESTORS,
            )
        }
        ("psql", _) => file(
            folder,
            PlainWords::read(args, "-f --file")
                .values("-f --file")
                .next()?,
        ),
        ("deno", _) => {
            let words = PlainWords::read(args, "-c --config");
            file(
                folder,
                words
                    .operand(1)
                    .filter(|_| words.operand(0) == Some("run"))?,
            )
        }
        ("node", _)
            if let Some(script) = PlainWords::read(args, "--run").values("--run").next() =>
        {
            in_package(folder, script)
        }
        (_, Some([_, valued, inline])) => {
            let words = PlainWords::read(args, valued);
            let (script, options) = words.operands.first()?;
            let mut own_options = words.options.iter().take(*options);
            let is_inline = own_options.any(|(name, _)| is_among(name, inline));
            file(folder, script).filter(|_| !is_inline && *script != "-")
        }
        (_, None) => file(folder, &name.text).filter(|_| name.text.starts_with('/')),
    }
}

fn has_script_ending(name: &str) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn file(folder: &Folder, name: &str) -> Option<ScriptReference> {
    let (path, form) = folder.locate(name, Form::Literal);
    let is_installed = TOOL_FOLDERS.iter().any(|tools| path.contains(tools));
    // A command on another machine has no known folder, and its files are not these.
    (folder.path.starts_with('/') && !is_installed).then(|| ScriptReference {
        candidates: vec![path],
        part: ScriptPart::Whole,
        folder: None,
        certain: form == Form::Literal,
    })
}

/// Each of `names` in `folder`, and then in as many folders above it.
fn upwards(folder: &Folder, names: &[&str], ancestors: usize) -> Vec<String> {
    let start = path::normal(&folder.path);
    let parent = |folder: &String| Some(folder.rsplit_once('/')?.0.to_owned());
    let folders = std::iter::successors(start.starts_with('/').then(|| start.to_string()), parent);
    let files = |folder: String| names.iter().map(move |name| path::join(&folder, name));
    folders.take(ancestors + 1).flat_map(files).collect()
}

fn in_package(folder: &Folder, script: &str) -> Option<ScriptReference> {
    Some(ScriptReference {
        candidates: upwards(folder, &["package.json"], MAX_ANCESTORS),
        part: ScriptPart::PackageScript {
            script: script.into(),
            package: None,
        },
        folder: None,
        certain: folder.certain,
    })
}

fn package_script(command: &Command) -> Option<ScriptReference> {
    let selects = if command.program == "npm" {
        "-w --workspace"
    } else {
        "-F --filter"
    };
    let mut words = PlainWords::read(
        &command.args,
        &format!("{PACKAGE_FOLDER} {selects} --loglevel"),
    );
    let folder = words.folder(&command.folder, PACKAGE_FOLDER);
    let mut selected: Vec<_> = words.values(selects).collect();
    if command.program == "yarn" && words.operand(0) == Some("workspace") {
        selected.push(words.operand(1)?);
        words.operands.drain(..2);
    }
    let script = match (command.program.as_str(), words.operand(0)?) {
        ("pnpm", _) if words.values("-w --workspace-root").next().is_some() => return None,
        _ if words.values(EVERY_PACKAGE).next().is_some() => return None,
        (_, "run" | "run-script") => words.operand(1)?,
        ("npm" | "pnpm", "t" | "tst") => "test",
        ("npm", script @ ("test" | "start" | "stop" | "restart")) => script,
        ("npm", _) | ("bun", "test" | "build") => return None,
        (_, script) => Some(script).filter(|word| !is_among(word, PACKAGE_COMMANDS))?,
    };
    match selected.as_slice() {
        [] if command.program == "bun" && has_script_ending(script) => file(&folder, script),
        [] => in_package(&folder, script),
        [package] => {
            let usual = PACKAGE_PARENTS
                .iter()
                .map(|parent| path::join(parent, path::name(package)));
            let folders = std::iter::once((*package).to_owned()).chain(usual);
            let files =
                folders.filter_map(|name| file(&folder, &path::join(&name, "package.json")));
            let is_path = package.starts_with("./")
                || (command.program == "npm" && !package.starts_with('@'));
            Some(ScriptReference {
                candidates: files.flat_map(|file| file.candidates).collect(),
                part: ScriptPart::PackageScript {
                    script: script.into(),
                    package: Some((*package).to_owned()).filter(|_| !is_path),
                },
                ..in_package(&folder, script)?
            })
        }
        _ => None,
    }
}

fn recipes(
    words: &PlainWords,
    folder: &Folder,
    names: &[&str],
    ancestors: usize,
) -> Option<ScriptReference> {
    let named = words.values("-f --file --makefile --justfile").next();
    let candidates = match named {
        Some(name) => file(folder, name)?.candidates,
        None => upwards(folder, names, ancestors),
    };
    // `make -j 4` has a number among its operands, and `make DEBUG=1` a setting.
    let is_goal = |word: &&str| !word.contains('=') && word.parse::<u32>().is_err();
    let goals = words.operands.iter().map(|(word, _)| *word).filter(is_goal);
    Some(ScriptReference {
        candidates,
        part: ScriptPart::Recipes(goals.map(String::from).collect()),
        folder: (ancestors == 0).then(|| folder.path.to_string()),
        certain: folder.certain,
    })
}
