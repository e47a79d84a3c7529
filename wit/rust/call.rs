//! The types of `wit/gate.wit`, which documents each field.

use super::mirror::{wit_enum, wit_record, wit_variant};
use super::{Actors, Answer, Mode, Needs, Query, Risk};

/// The version of the contract in `wit/`.
pub const CONTRACT: &str = "2.0.0";

/// The most text that one call may hold, file contents aside. A larger call defers unread.
pub const MAX_CALL_BYTES: usize = 4 * 1024 * 1024;

wit_enum! {
    /// What a file tool does with a path.
    Access { Read = "read", List = "list", Search = "search", Write = "write", Delete = "delete", }
}

wit_record! {
    /// Stands for text that is to be written.
    Content { sha256: String, bytes: u64, }
}

wit_record! {
    /// One path that a file tool touches.
    FileAccess {
        access: Access,
        path: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        content: Option<Content>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        filters: Vec<String>,
    }
}

wit_variant! {
    /// What a tool call asks for.
    Operation {
        Shell(String) = "shell",
        Files(Vec<FileAccess>) = "files",
        Fetch(String) = "fetch",
        Mcp(String) = "mcp",
        Other(String) = "other",
        Bookkeeping = "bookkeeping",
    }
}

wit_record! {
    /// One tool call.
    Call { tool: String, cwd: String, operation: Operation, }
}

wit_record! {
    /// What a call needed before redaction changed how it reads.
    Floor { needs: Needs, risk: Option<Risk>, }
}

wit_record! {
    /// A call that is fit to be recorded.
    Request {
        call: Call,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        floor: Option<Floor>,
    }
}

wit_record! {
    /// Where things are.
    #[derive(Default)]
    Places {
        workspace: Vec<String>,
        home: String,
        temporary: Vec<String>,
        own: Vec<String>,
        hooks: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        agents: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        added: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        notes: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        plans: Vec<String>,
    }
}

wit_record! {
    /// A redacted call and what the host must look up for it.
    Prepared { request: Request, queries: Vec<Query>, }
}

wit_record! {
    /// What a config file says about consent.
    Settings {
        version: u32,
        mode: Mode,
        #[serde(default = "always")]
        judge: bool,
    }
}

wit_variant! {
    /// The user's config file, as the host found it.
    Config { Absent = "absent", Invalid(String) = "invalid", Valid(Settings) = "valid", }
}

wit_enum! {
    /// Where in the agent's own permission flow a call stands.
    Stage {
        Sole = "sole",
        BeforeDialog = "before-dialog",
        Dialog = "dialog",
        SandboxDialog = "sandbox-dialog",
        Reserved = "reserved",
    }
}

wit_record! {
    /// What the host knows of the agent's session.
    Session {
        observed: bool,
        turn_recorded: bool = "turn-recorded",
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        prompts: Vec<String>,
    }
}

wit_record! {
    /// Everything beside the request that a decision rests on.
    Context {
        places: Places,
        #[serde(deserialize_with = "super::query::recorded_answers")]
        answers: Vec<Answer>,
        agent: String,
        operator: String,
        pinned: bool,
        config: Config,
        stage: Stage,
        session: Session,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        approval: Option<String>,
    }
}

wit_record! {
    /// A range of bytes in a constitution's text.
    Span { start: u32, end: u32, }
}

wit_record! {
    /// One remark on a constitution.
    Diagnostic { message: String, span: Option<Span>, help: Option<String>, }
}

/// Under contract 1.0.0 a model could be asked whatever the config said.
fn always() -> bool {
    true
}

impl Call {
    /// A shell command that runs in `cwd`.
    pub fn shell(command: impl Into<String>, cwd: impl Into<String>) -> Self {
        Self {
            tool: "shell".into(),
            cwd: cwd.into(),
            operation: Operation::Shell(command.into()),
        }
    }

    /// How many bytes of text the call holds.
    pub fn size(&self) -> usize {
        let operation = match &self.operation {
            Operation::Shell(text)
            | Operation::Fetch(text)
            | Operation::Mcp(text)
            | Operation::Other(text) => text.len(),
            Operation::Files(files) => files
                .iter()
                .map(|file| {
                    file.path.len()
                        + file.filters.iter().map(String::len).sum::<usize>()
                        + size_of::<FileAccess>()
                })
                .sum(),
            Operation::Bookkeeping => 0,
        };
        self.tool.len() + self.cwd.len() + operation
    }

    /// Why the call is not read, if it is too large.
    pub fn excess(&self) -> Option<String> {
        let limit = MAX_CALL_BYTES >> 20;
        (self.size() > MAX_CALL_BYTES)
            .then(|| format!("the call is larger than {limit} MiB, the most that is read"))
    }

    /// The call in a few words, for people. It still has to be escaped for wherever it is shown.
    pub fn summary(&self) -> String {
        match &self.operation {
            Operation::Shell(command) => command.clone(),
            Operation::Files(files) => {
                let parts: Vec<_> = files
                    .iter()
                    .map(|file| format!("{} {}", file.access, file.path))
                    .collect();
                parts.join(", ")
            }
            Operation::Fetch(url) => format!("fetch {url}"),
            Operation::Mcp(arguments) | Operation::Other(arguments) => {
                format!("{} {arguments}", self.tool)
            }
            Operation::Bookkeeping => self.tool.clone(),
        }
    }
}

impl Content {
    /// The stand-in for this text.
    pub fn of(text: &str) -> Self {
        Self {
            sha256: super::sha256(text.as_bytes()),
            bytes: text.len() as u64,
        }
    }
}

impl FileAccess {
    /// An access that writes nothing known.
    pub fn new(access: Access, path: impl Into<String>) -> Self {
        Self {
            access,
            path: path.into(),
            content: None,
            filters: Vec::new(),
        }
    }
}

impl Session {
    /// A session that consists of this one call, made for `prompts`.
    pub fn own(prompts: Vec<String>) -> Self {
        Self {
            observed: true,
            turn_recorded: true,
            prompts,
        }
    }
}

impl Context {
    /// The context of a call that is its own session, under no config and with nothing looked up yet.
    pub fn new(places: Places) -> Self {
        let Actors { agent, operator } = Actors::default();
        Self {
            places,
            answers: Vec::new(),
            agent,
            operator,
            pinned: false,
            config: Config::Absent,
            stage: Stage::Sole,
            session: Session::own(Vec::new()),
            approval: None,
        }
    }
}

impl Config {
    /// The mode that the user has consented to. `enforce` meant something narrower in version 1, so
    /// there it does not count.
    pub fn mode(&self) -> Mode {
        match self {
            Self::Valid(Settings {
                version: 2, mode, ..
            }) => *mode,
            Self::Absent | Self::Invalid(_) | Self::Valid(_) => Mode::Shadow,
        }
    }

    /// Whether the user has agreed that a model be asked.
    pub fn has_judge(&self) -> bool {
        matches!(self, Self::Valid(Settings { judge: true, .. }))
    }

    /// What the user should be told about it, if it does not do what it seems to say.
    pub fn warning(&self) -> Option<String> {
        match self {
            Self::Invalid(why) => Some(format!("Sayso allows nothing until its config is mended: {why}.")),
            Self::Valid(Settings { mode, .. }) if *mode != self.mode() => Some(
                "The config says `mode: enforce` without `version: 2`, so Sayso runs in Shadow. To let a \
                 model approve calls at your own risk, add `version: 2`."
                    .into(),
            ),
            Self::Absent | Self::Valid(_) => None,
        }
    }
}
