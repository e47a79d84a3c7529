//! A throwaway home with a git project in it, and the real binary run there.

pub mod server;
mod terminal;

use sayso::dirs::Dirs;
use sayso::runtime::Module;
use sayso::store::{Source, Store};
use sayso::workspace::Workspace;
use sayso::{Gate, Options};
use serde_json::Value;
use std::fs;
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const SAYSO: &str = env!("CARGO_BIN_EXE_sayso");

/// A path in the checkout.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The objects of a JSON Lines text.
pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}")))
        .collect()
}

/// How a program ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Runs `command` with `input` on its standard input.
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            // A program that refuses its input may stop reading it.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    /// Asserts that standard output or standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in {self:#?}"
        );
        self
    }

    /// Standard output as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

/// One user's machine.
pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    /// A git repository on branch `main`, where commands run.
    pub project: PathBuf,
    pub dirs: Dirs,
}

impl Sandbox {
    /// A sandbox in which the component is compiled already, as after `sayso install`.
    pub fn new() -> Self {
        let sandbox = Self::cold();
        let compiled = sandbox.dirs.state.join("compiled");
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&compiled)
            .unwrap();
        let code = compiled_component();
        fs::hard_link(code, compiled.join(code.file_name().unwrap())).unwrap();
        sandbox
    }

    /// A sandbox in which Sayso has never run.
    pub fn cold() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let home = folder.path().canonicalize().unwrap();
        let sandbox = Self {
            _folder: folder,
            project: home.join("project"),
            dirs: Dirs::under(home.clone()),
            home,
        };
        fs::create_dir(&sandbox.project).unwrap();
        sandbox.git(&["init", "--quiet", "--initial-branch=main", "--template="]);
        sandbox
    }

    /// A program that runs in the project with nothing of this process's environment but `PATH`.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var_os("PATH").unwrap());
        command.current_dir(&self.project);
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(SAYSO);
        command.args(args);
        command
    }

    pub fn sayso(&self, args: &[&str]) -> Ran {
        self.feed(args, "")
    }

    pub fn feed(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.command(args), input)
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> Ran {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
        Ran::of(self.program("git").args(identity).args(args), "").exits(0)
    }

    /// Writes a file, relative to the project, and any folders above it.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn config(&self, yaml: impl AsRef<[u8]>) {
        self.write(self.dirs.config_file(), yaml);
    }

    /// Makes the chat server at `url` the judge, in `mode`.
    pub fn judge(&self, mode: &str, url: &str) {
        self.config(format!(
            "version: 2\nmode: {mode}\nmodel: {{provider: local, id: mock}}\n\
             providers:\n  local: {{api: openai-chat, baseUrl: \"{url}/v1\"}}\n"
        ));
    }

    pub fn options(&self) -> Options {
        Options::with(
            self.dirs.clone(),
            Workspace::find(&self.project, &self.home),
        )
    }

    pub fn gate(&self) -> Gate {
        Gate::open(self.options()).unwrap()
    }

    /// Every record in the log, oldest first.
    pub fn records(&self) -> Vec<Value> {
        let files = fs::read_dir(self.dirs.state.join("log"))
            .into_iter()
            .flatten();
        let mut segments: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
        segments.retain(|path| {
            path.extension()
                .is_some_and(|extension| extension == "jsonl")
        });
        segments.sort();
        segments
            .iter()
            .flat_map(|path| json_lines(&fs::read_to_string(path).unwrap()))
            .collect()
    }
}

/// Compiling takes seconds, so all sandboxes share one compilation.
fn compiled_component() -> &'static Path {
    static CODE: std::sync::OnceLock<PathBuf> = std::sync::OnceLock::new();
    CODE.get_or_init(|| {
        let store = Store::new(env!("CARGO_TARGET_TMPDIR"));
        let module = Module::open(&Source::BuiltIn, &store).unwrap();
        store.path(format!(
            "compiled/{}-{}.cwasm",
            module.digest(),
            env!("CARGO_PKG_VERSION")
        ))
    })
}
