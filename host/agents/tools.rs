//! Turns the use of an agent's tool into a [`Call`], by that agent's table of tools.
//!
//! The call is the same at every event about one use, because its keyed hash joins their records.

use super::payload::Payload;
use super::{patch, paths};
use crate::wire::{Access, Call, Content, FileAccess, Operation};
use serde_json::Value;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::path::Path;

/// What a tool does. The strings name its arguments.
#[derive(Clone, Copy, Debug)]
pub(super) enum Tool {
    /// Runs a command, in the folder that the second argument names if there is one.
    Shell(&'static str, Option<&'static str>),
    /// As `Shell` if it is given a command.
    MaybeShell(&'static str),
    Read(&'static str),
    /// Reads what a list of glob patterns matches.
    ReadMatches(&'static str),
    /// Lists below the paths in any of these arguments, by default the working folder.
    List(&'static [&'static str]),
    /// Searches there, perhaps only the files that a glob picks.
    Search {
        paths: &'static [&'static str],
        glob: &'static [&'static str],
    },
    /// Lists what the glob in `pattern` matches, below the paths in any of these arguments.
    Glob(&'static [&'static str]),
    Write {
        path: &'static str,
        text: &'static str,
    },
    /// Replaces `old` with `new`, or does so for each item of `edits`.
    Edit {
        path: &'static str,
        old: &'static str,
        new: &'static str,
    },
    /// As `Edit`, but in place of a missing file it takes another of the same name.
    LooseEdit {
        path: &'static str,
        old: &'static str,
        new: &'static str,
    },
    /// Applies a patch, which may also be given in place of the arguments.
    Patch(&'static str),
    /// Fetches or searches for the text in any of these arguments.
    Fetch(&'static [&'static str]),
}

type ArgumentTest = fn(&Payload) -> bool;

/// Whether a text has a word such as `@.env`, for which an agent attaches that file with no tool call.
pub(super) fn mentions_file(text: Option<String>) -> bool {
    let text = text.unwrap_or_default();
    let mut before_marks = text.split('@').rev().skip(1);
    before_marks.any(|before| !before.ends_with(|c: char| c.is_ascii_alphanumeric()))
}

/// An agent's tools. One that is not here is put to the gate as unknown, which is never outright.
#[derive(Debug)]
pub(super) struct Toolbox {
    pub acting: &'static [(&'static str, Tool)],
    /// Those that keep the agent's own notes or ask the user, and are left alone.
    pub bookkeeping: &'static [&'static str],
    /// Those that start a subagent, message one or load a skill. Each has a test of its arguments, which
    /// passes if all that follows will reach the gate.
    pub delegating: &'static [(&'static str, ArgumentTest)],
    /// What joins server and tool in the name of an MCP tool, unless that is `mcp__SERVER__TOOL`.
    pub mcp_joint: Option<char>,
}

/// One use of a tool, as an event gives it.
#[derive(Debug)]
pub struct ToolUse<'a> {
    pub(super) toolbox: &'static Toolbox,
    pub(super) name: Option<String>,
    pub(super) arguments: Option<Cow<'a, RawValue>>,
}

/// What a file tool does to a file's text.
#[derive(Clone, Debug)]
pub enum TextChange {
    /// Its whole new text.
    Content(String),
    /// Old and new text, in order. A patch gives one pair for each hunk, with the context in both.
    Replacements(Vec<(String, String)>),
    /// It goes, or its new text cannot be known, as at the target of a move.
    Unknown,
}

/// What a tool does with one path.
pub(super) struct ToolPath {
    pub access: Access,
    pub path: String,
    pub content: Option<Content>,
    pub change: Option<TextChange>,
    pub filters: Vec<String>,
}

impl ToolPath {
    pub fn new(access: Access, path: impl Into<String>) -> Self {
        Self {
            access,
            path: path.into(),
            content: None,
            change: None,
            filters: Vec::new(),
        }
    }

    pub fn write(path: &str, content: Content, change: TextChange) -> Self {
        Self {
            content: Some(content),
            change: Some(change),
            ..Self::new(Access::Write, path)
        }
    }
}

impl Toolbox {
    pub fn using<'a>(
        &'static self,
        name: Option<String>,
        arguments: Option<&'a RawValue>,
    ) -> ToolUse<'a> {
        ToolUse {
            toolbox: self,
            name,
            arguments: arguments.map(Cow::Borrowed),
        }
    }

    /// Stands for the tool of an event that could not be recognised.
    pub fn unrecognised(&'static self) -> ToolUse<'static> {
        self.using(None, None)
    }

    /// The use of a shell tool of which an event tells only the command.
    pub fn running(&'static self, name: &str, command: &str) -> ToolUse<'static> {
        let arguments = serde_json::value::to_raw_value(&serde_json::json!({"command": command}));
        ToolUse {
            toolbox: self,
            name: Some(name.into()),
            arguments: arguments.ok().map(Cow::Owned),
        }
    }

    /// The name under which the gate knows a tool, if it is an MCP tool.
    fn mcp_name(&self, name: &str) -> Option<String> {
        if name.starts_with("mcp__") {
            return Some(name.into());
        }
        let joint = self.mcp_joint?;
        let (server, tool) = name.split_once(joint)?;
        // With a second joint, where the server's name ends cannot be known.
        Some(if tool.contains(joint) {
            name.into()
        } else {
            format!("mcp__{server}__{tool}")
        })
    }
}

impl ToolUse<'_> {
    pub fn is_bookkeeping(&self) -> bool {
        self.name
            .as_deref()
            .is_some_and(|name| self.toolbox.bookkeeping.contains(&name))
    }

    /// Whether it has no effect of its own, and all that follows from it will reach the gate.
    pub fn delegates(&self) -> bool {
        let name = self.name.as_deref().unwrap_or_default();
        let delegates = |(known, passes): &(&str, ArgumentTest)| {
            *known == name && {
                let arguments = self.arguments.as_deref().map_or("", RawValue::get);
                let arguments = Payload::parse(arguments.as_bytes());
                arguments.flaw.is_none() && passes(&arguments)
            }
        };
        self.toolbox.delegating.iter().any(delegates)
    }

    /// The call and what it does to the text of each of its files, or what is wrong with the event.
    pub fn call(&self, cwd: &str) -> Result<(Call, Vec<Option<TextChange>>), String> {
        let name = self.name.as_deref().filter(|name| !name.is_empty());
        let name = name.ok_or("the event is not one that this agent sends, or names no tool")?;
        let arguments = serde_json::from_str(self.arguments.as_deref().map_or("{}", RawValue::get));
        let arguments = match arguments
            .map_err(|error| format!("the tool's arguments cannot be read: {error}"))?
        {
            // Older versions of Copilot CLI send the object as JSON text.
            Value::String(text) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
            other => other,
        };
        let mut call = Call {
            tool: name.into(),
            cwd: cwd.into(),
            operation: Operation::Bookkeeping,
        };
        let mut changes = Vec::new();
        call.operation = match self.toolbox.acting.iter().find(|(known, _)| *known == name) {
            Some((_, tool)) => {
                tool.operation(&ToolArguments(&arguments), &mut call.cwd, &mut changes)?
            }
            None => match self.toolbox.mcp_name(name) {
                Some(name) => {
                    call.tool = name;
                    Operation::Mcp(arguments.to_string())
                }
                None => Operation::Other(arguments.to_string()),
            },
        };
        Ok((call, changes))
    }
}

struct ToolArguments<'a>(&'a Value);

impl<'a> ToolArguments<'a> {
    fn optional(&self, key: &str) -> Result<Option<&'a str>, String> {
        match self.0.get(key) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(format!("the tool's `{key}` is not text")),
        }
    }

    fn text(&self, key: &str) -> Result<&'a str, String> {
        self.optional(key)?
            .ok_or_else(|| format!("the tool's `{key}` is missing"))
    }

    /// The text or the list of texts under each of `keys`.
    fn texts(&self, keys: &[&str]) -> Result<Vec<&'a str>, String> {
        let mut texts = Vec::new();
        for key in keys {
            match self.0.get(key) {
                Some(Value::Array(items)) => {
                    for item in items {
                        texts.push(
                            item.as_str().ok_or_else(|| {
                                format!("the tool's `{key}` is not a list of texts")
                            })?,
                        );
                    }
                }
                _ => texts.extend(self.optional(key)?.filter(|text| !text.is_empty())),
            }
        }
        Ok(texts)
    }

    /// As [`texts`](Self::texts), with the working folder in place of none.
    fn paths(&self, keys: &[&str]) -> Result<Vec<&'a str>, String> {
        let paths = self.texts(keys)?;
        Ok(if paths.is_empty() { vec!["."] } else { paths })
    }

    fn edit(&self, path: &str, old: &str, new: &str) -> ToolPath {
        let listed = self.0.get("edits").and_then(Value::as_array);
        let edits = listed
            .map_or(std::slice::from_ref(self.0), Vec::as_slice)
            .iter();
        let pairs = edits.map(|edit| {
            Some((
                edit.get(old)?.as_str()?.into(),
                edit.get(new)?.as_str()?.into(),
            ))
        });
        let change = pairs
            .collect::<Option<_>>()
            .map_or(TextChange::Unknown, TextChange::Replacements);
        // The digest covers every argument, so that an approval of one edit fits no other.
        ToolPath::write(path, Content::of(&self.0.to_string()), change)
    }
}

impl Tool {
    fn operation(
        self,
        arguments: &ToolArguments,
        cwd: &mut String,
        changes: &mut Vec<Option<TextChange>>,
    ) -> Result<Operation, String> {
        let touches = match self {
            Self::Shell(command, folder) => {
                if let Some(folder) = folder
                    .map(|key| arguments.optional(key))
                    .transpose()?
                    .flatten()
                {
                    *cwd = paths::folded(&Path::new(cwd).join(folder).to_string_lossy());
                }
                return Ok(Operation::Shell(arguments.text(command)?.into()));
            }
            Self::MaybeShell(command) => {
                let other = || Operation::Other(arguments.0.to_string());
                return Ok(arguments
                    .optional(command)?
                    .map_or_else(other, |text| Operation::Shell(text.into())));
            }
            Self::Fetch(keys) => {
                let texts = arguments.texts(keys)?;
                if texts.is_empty() {
                    return Err(format!("the tool's `{}` is missing", keys.join("` or `")));
                }
                return Ok(Operation::Fetch(texts.join(" ")));
            }
            Self::Read(path) => vec![ToolPath::new(Access::Read, arguments.text(path)?)],
            Self::ReadMatches(patterns) => {
                let touches = arguments
                    .paths(&[patterns])?
                    .into_iter()
                    .flat_map(|pattern| {
                        let root = paths::glob_root(pattern);
                        // A pattern such as `**/.env` says by itself what kind of file is read.
                        let named = (root != pattern).then(|| ToolPath::new(Access::Read, pattern));
                        [ToolPath {
                            filters: vec![if root == pattern { "*" } else { pattern }.into()],
                            ..ToolPath::new(Access::Search, root)
                        }]
                        .into_iter()
                        .chain(named)
                    });
                touches.collect()
            }
            Self::List(keys) => arguments
                .paths(keys)?
                .into_iter()
                .map(|path| ToolPath::new(Access::List, path))
                .collect(),
            Self::Search { paths: keys, glob } => {
                let (folders, globs) = (arguments.paths(keys)?, arguments.texts(glob)?);
                let mut filters: Vec<_> = globs
                    .iter()
                    .flat_map(|glob| paths::search_filters(glob))
                    .collect();
                // To a searcher, a filter overrides the ignore files.
                if arguments
                    .0
                    .get("no_ignore")
                    .is_some_and(|flag| flag != false)
                {
                    filters.push("*".into());
                }
                let search = |path: &&str| ToolPath {
                    filters: filters.clone(),
                    ..ToolPath::new(Access::Search, *path)
                };
                // A filter such as `.env*` says by itself what kind of file is read.
                let named = globs
                    .iter()
                    .filter(|glob| !glob.starts_with('!'))
                    .filter_map(|glob| {
                        let name = glob.rsplit('/').next().unwrap_or(glob);
                        Some(ToolPath::new(
                            Access::Read,
                            paths::below(folders.first()?, name),
                        ))
                    });
                folders.iter().map(search).chain(named).collect()
            }
            Self::Glob(keys) => {
                let root = paths::glob_root(arguments.text("pattern")?);
                let folders = arguments.paths(keys)?.into_iter();
                folders
                    .map(|folder| ToolPath::new(Access::List, paths::below(folder, root)))
                    .collect()
            }
            Self::Write { path, text } => {
                let text = arguments.optional(text)?.unwrap_or_default();
                vec![ToolPath::write(
                    arguments.text(path)?,
                    Content::of(text),
                    TextChange::Content(text.into()),
                )]
            }
            Self::Edit { path, old, new } => vec![arguments.edit(arguments.text(path)?, old, new)],
            Self::LooseEdit { path, old, new } => {
                let path = arguments.text(path)?;
                let creates = arguments.optional(old)?.is_none_or(str::is_empty);
                let others = if creates {
                    Vec::new()
                } else {
                    paths::namesakes(cwd, path)
                };
                let all = [path].into_iter().chain(others.iter().map(String::as_str));
                all.map(|path| arguments.edit(path, old, new)).collect()
            }
            Self::Patch(key) => patch::touches(
                arguments
                    .0
                    .as_str()
                    .map_or_else(|| arguments.text(key), Ok)?,
            ),
        };
        let mut files = Vec::new();
        for touch in touches {
            for path in paths::readings(&touch.path) {
                changes.push(touch.change.clone());
                files.push(FileAccess {
                    access: touch.access,
                    path,
                    content: touch.content.clone(),
                    filters: touch.filters.clone(),
                });
            }
        }
        Ok(Operation::Files(files))
    }
}
