//! Claude Code's `allow`, `ask` and `deny` lists. A call that they settle is not put to the judge.
//!
//! They are matched narrowly. A match that is missed costs one model call, since Claude Code applies its
//! `ask` and `deny` lists after a hook's allow too.

use super::{RuleSources, plain_commands};
use crate::agents::paths::folded;
use crate::agents::process::AgentArguments;
use crate::agents::settings_file;
use crate::dirs::absolute_var;
use crate::wire::glob::Glob;
use crate::wire::{Call, Operation};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The tools that a rule about another covers.
const COVERED: [(&str, &[&str]); 3] = [
    ("Bash", &["Monitor"]),
    ("Edit", &["Write", "MultiEdit", "NotebookEdit"]),
    ("Read", &["Grep", "Glob"]),
];

/// The rules of `--allowedTools`, and those that `--settings` allows.
pub(in crate::agents) fn on_command_line(arguments: &AgentArguments) -> Vec<String> {
    let mut rules = Vec::new();
    for words in arguments.values(&["--allowedTools", "--allowed-tools"], usize::MAX) {
        let mut depth = 0;
        let parted = words.split(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && matches!(c, ',' | ' ')
        });
        rules.extend(parted.filter(|rule| !rule.is_empty()).map(String::from));
    }
    for given in arguments.values(&["--settings"], 1) {
        let settings = serde_json::from_str(given).or_else(|_| settings_file::load(given.as_ref()));
        rules.extend(listed(&settings.unwrap_or_default(), "allow").map(String::from));
    }
    rules
}

pub(super) fn listed<'a>(
    settings: &'a Value,
    list: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let rules = settings
        .get("permissions")
        .and_then(|lists| lists.get(list)?.as_array());
    rules.into_iter().flatten().filter_map(Value::as_str)
}

/// Whether the user's rules allow all of `call`, or ask about or deny a part of it.
pub fn settle(call: &Call, sources: &RuleSources) -> bool {
    let load = |file: PathBuf| settings_file::load(&file).ok().filter(Value::is_object);
    let RuleSources {
        settings, folder, ..
    } = sources;
    let managed = settings
        .managed_files()
        .chain([folder.join("remote-settings.json")]);
    let mut layers: Vec<_> = managed.filter_map(load).collect();
    let mut flags: &[String] = &[];
    let is_alone =
        |layer: &Value| layer.get("allowManagedPermissionRulesOnly") == Some(&true.into());
    if !layers.iter().any(is_alone) {
        let start = absolute_var("CLAUDE_PROJECT_DIR").or(sources.project.map(PathBuf::from));
        let project = start
            .iter()
            .flat_map(|start| settings.project.iter().map(|file| start.join(file)));
        layers.extend(
            project
                .chain([folder.join("settings.json")])
                .filter_map(load),
        );
        flags = &sources.setup.allowed;
    }
    let patterns = |rules: Vec<&str>| -> Vec<String> {
        let about_tool = rules
            .into_iter()
            .filter_map(|rule| pattern_for(rule, &call.tool));
        about_tool.map(String::from).collect()
    };
    let rules = |list| layers.iter().flat_map(move |layer| listed(layer, list));
    let allowing = patterns(
        rules("allow")
            .chain(flags.iter().map(String::as_str))
            .collect(),
    );
    let stopping = patterns(rules("ask").chain(rules("deny")).collect());
    let home = sources.home.to_string_lossy();
    let parts = parts(call);
    let among = |patterns: &[String], part: &RuleSubject| {
        patterns.iter().any(|pattern| part.matches(pattern, &home))
    };
    let is_whole = |pattern: &String| {
        let exact =
            matches!(&call.operation, Operation::Shell(command) if command.trim() == pattern);
        exact || matches!(pattern.as_str(), "" | "*")
    };
    let allowed = parts.iter().any(|part| among(&allowing, part))
        && parts
            .iter()
            .all(|part| among(&allowing, part) || part.needs_no_rule());
    allowed
        || allowing.iter().chain(&stopping).any(is_whole)
        || parts.iter().any(|part| among(&stopping, part))
}

/// What stands in the brackets of a rule that names `tool`.
fn pattern_for<'a>(rule: &'a str, tool: &str) -> Option<&'a str> {
    let rule = rule.trim();
    let (name, pattern) = match rule.split_once('(') {
        Some((name, rest)) => (name, rest.strip_suffix(')')?),
        None => (rule, ""),
    };
    let names_server = name.starts_with("mcp__")
        && (fits(name, tool)
            || tool
                .rsplit_once("__")
                .is_some_and(|(server, _)| server == name));
    let covers = COVERED
        .iter()
        .any(|(named, tools)| *named == name && tools.contains(&tool));
    (name == tool || names_server || covers).then_some(pattern)
}

/// What a rule's pattern is matched against.
enum RuleSubject {
    Command(String),
    /// An absolute path.
    File(String),
    Host(String),
}

fn parts(call: &Call) -> Vec<RuleSubject> {
    match &call.operation {
        Operation::Shell(text) => {
            let commands = plain_commands(text).unwrap_or_default();
            commands.into_iter().map(RuleSubject::Command).collect()
        }
        Operation::Files(files) => {
            let paths = files
                .iter()
                .map(|file| Path::new(&call.cwd).join(&file.path));
            paths
                .map(|path| RuleSubject::File(folded(&path.to_string_lossy())))
                .collect()
        }
        Operation::Fetch(url) => {
            let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
            let host = rest.and_then(|rest| rest.split('/').next());
            let is_plain = |host: &&str| {
                host.chars()
                    .all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
            };
            Vec::from_iter(
                host.filter(is_plain)
                    .map(|host| RuleSubject::Host(host.to_lowercase())),
            )
        }
        _ => Vec::new(),
    }
}

impl RuleSubject {
    fn matches(&self, pattern: &str, home: &str) -> bool {
        match self {
            Self::Command(command) => {
                match pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")) {
                    Some(start) => fits(start, command) || fits(&format!("{start} *"), command),
                    None => fits(pattern, command),
                }
            }
            // Other paths start from the folder of the file that holds the rule, and need no judge.
            Self::File(path) => {
                let below = match pattern.strip_prefix("~/") {
                    Some(rest) => path.strip_prefix(&format!("{home}/")).zip(Some(rest)),
                    None => path.strip_prefix('/').zip(pattern.strip_prefix("//")),
                };
                below.is_some_and(|(path, pattern)| {
                    let folder = pattern.strip_suffix("/**").unwrap_or(pattern);
                    Path::new(path).starts_with(folder)
                })
            }
            Self::Host(host) => pattern
                .strip_prefix("domain:")
                .is_some_and(|domain| fits(domain, host)),
        }
    }

    /// Whether it only steps into a subfolder or cuts output short, which Claude Code lets pass unlisted.
    fn needs_no_rule(&self) -> bool {
        let Self::Command(command) = self else {
            return false;
        };
        let is_count = |word: &&str| {
            word.chars()
                .all(|c| c.is_ascii_digit() || "-+nc".contains(c))
        };
        let is_subfolder = |path: &str| {
            path.starts_with(char::is_alphanumeric)
                && !path.contains("..")
                && path
                    .chars()
                    .all(|c| c.is_alphanumeric() || "/._-".contains(c))
        };
        match command.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["head" | "tail", counts @ ..] => counts.iter().all(is_count),
            ["cd", folder] => is_subfolder(folder),
            _ => false,
        }
    }
}

/// Whether `text` is `pattern`, in which `*` stands for any text.
fn fits(pattern: &str, text: &str) -> bool {
    let glob = Glob {
        ignore_case: false,
        ..Glob::NAME
    };
    glob.matches(pattern, text)
}
