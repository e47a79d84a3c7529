//! Which script, package script or recipe a command names.

use crate::path;
use crate::shell::{Command, Direction, Folder, Item, Role};
use crate::word::Form;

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

/// Programs whose first operand is a script, and the options with which there is no such file.
const INTERPRETERS: &[[&str; 2]] = &[
    ["sh bash zsh dash ash ksh mksh fish", "-c -s -n"],
    ["source . lua Rscript", "-e"],
    ["python pypy py", "-c -m"],
    [
        "node nodejs tsx ts-node",
        "-e --eval -p --print -c --check --test",
    ],
    ["ruby perl", "-e -E -c"],
    ["php", "-r -l -S"],
];
const EVERY_PACKAGE: &str = "--workspaces -r --recursive --workspace-root";
/// Where a monorepo usually keeps a package, in a folder of its name.
const PACKAGE_PARENTS: &[&str] = &["packages", "apps", "libs", "services"];
/// Commands of pnpm, Yarn and Bun themselves, which no script of that name replaces.
const PACKAGE_COMMANDS: &str = "add audit create dlx exec i info init install link list ls outdated pack \
    publish remove rm uninstall up update upgrade version why workspace workspaces x";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// The operands as they were typed.
fn operands(command: &Command) -> impl Iterator<Item = &str> {
    let words = command
        .parsed
        .positions
        .iter()
        .filter_map(|at| command.args.get(*at));
    words.map(|word| word.text.as_str())
}

/// What these items of a line run from disk.
pub(super) fn references(items: &[Item]) -> impl Iterator<Item = ScriptReference> {
    let before = std::iter::once(None).chain(items.iter().map(Some));
    before.zip(items).filter_map(|pair| match pair {
        // `yarn workspace NAME …` is read as a wrapper, which the command in it follows.
        (Some(Item::Command(outer)), Item::Command(inner))
            if outer.program == "yarn"
                && inner.program == "yarn"
                && outer.role != Role::Program =>
        {
            let mut words = outer
                .args
                .iter()
                .skip_while(|word| word.text != "workspace");
            package_script(inner, Some(&words.nth(1)?.text))
        }
        (_, item) => reference(item),
    })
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
        parsed,
        ..
    } = command;
    let folder = &command.working_folder();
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
        _ if is_own_file || has_script_ending(&name.text) => file(&command.folder, &name.text),
        ("npm" | "pnpm" | "yarn" | "bun", _) => package_script(command, None),
        ("make" | "gmake", _) => recipes(command, &["GNUmakefile", "makefile", "Makefile"], 0),
        ("just", _) => recipes(
            command,
            &["justfile", "Justfile", ".justfile"],
            MAX_ANCESTORS,
        ),
        ("psql", _) => file(folder, parsed.texts("-f --file").next()?),
        ("deno", _) => {
            let mut words = operands(command);
            words.next().filter(|verb| *verb == "run")?;
            file(folder, words.next()?)
        }
        ("node", _) if parsed.has("--run") => in_package(folder, parsed.texts("--run").next()?),
        (_, Some([_, inline])) => {
            let (script, at) = operands(command).zip(&parsed.positions).next()?;
            let mut own_options = parsed
                .options
                .iter()
                .filter(|option| option.words.start < *at);
            let is_inline = own_options.any(|option| option.is(inline));
            file(folder, script).filter(|_| !is_inline && script != "-")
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

fn package_script(command: &Command, workspace: Option<&str>) -> Option<ScriptReference> {
    let selects = if command.program == "npm" {
        "-w --workspace"
    } else {
        "-F --filter"
    };
    let (parsed, folder) = (&command.parsed, command.working_folder());
    let selected: Vec<_> = parsed.texts(selects).chain(workspace).collect();
    let mut words = operands(command);
    let script = match (command.program.as_str(), words.next()?) {
        ("pnpm", _) if parsed.has("-w") => return None,
        _ if parsed.has(EVERY_PACKAGE) => return None,
        (_, "run" | "run-script") => words.next()?,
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

fn recipes(command: &Command, names: &[&str], ancestors: usize) -> Option<ScriptReference> {
    let folder = &command.working_folder();
    let named = command
        .parsed
        .texts("-f --file --makefile --justfile")
        .next();
    let candidates = match named {
        Some(name) => file(folder, name)?.candidates,
        None => upwards(folder, names, ancestors),
    };
    // `make -j 4` has a number among its operands, and `make DEBUG=1` a setting.
    let is_goal = |word: &&str| !word.contains('=') && word.parse::<u32>().is_err();
    let goals = operands(command).filter(is_goal);
    Some(ScriptReference {
        candidates,
        part: ScriptPart::Recipes(goals.map(String::from).collect()),
        folder: (ancestors == 0).then(|| folder.path.to_string()),
        certain: folder.certain,
    })
}
