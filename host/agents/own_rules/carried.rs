//! Says an agent's own permission lists as Sayso's short rules, an allow never wider than it was
//! and a deny or ask never narrower without saying so.

use super::restriction::{Restriction, before_wildcard};
use super::{claude, codex};
use crate::agents::settings_file::{self, files_in};
use crate::wire::{ShortRule, Subject, Verb};
use anyhow::Result;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The most rules that the alternatives in one of Codex's patterns may come to.
const MAX_ALTERNATIVES: usize = 64;
/// The tools that Claude Code's `Read` and `Edit` stand for.
const READ_TOOLS: [&str; 3] = ["Read", "Grep", "Glob"];
const EDIT_TOOLS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];

/// One entry of an agent's lists.
pub struct CarriedRule {
    /// As the agent's file has it.
    pub written: String,
    /// The rules that say the same, or why there are none.
    pub rules: Result<Vec<ShortRule>, &'static str>,
    /// Why the rules restrict less than the entry, if they do.
    pub shortfall: Option<&'static str>,
    /// None for an entry that only allows.
    pub restriction: Option<Restriction>,
}

/// Whose lists to read.
pub struct ListOwners<'a> {
    /// The agent's own folder, for the user's lists.
    pub user: Option<&'a Path>,
    /// The project's root, for those that it shares.
    pub project: Option<&'a Path>,
    /// The same, for those that the user keeps there.
    pub personal: Option<&'a Path>,
}

pub type ListReader = fn(&ListOwners) -> Result<Vec<CarriedRule>>;

/// The agents whose lists can be read, by name.
pub const LIST_READERS: [(&str, ListReader); 2] =
    [("claude-code", claude_lists), ("codex", codex_lists)];

fn claude_lists(owners: &ListOwners) -> Result<Vec<CarriedRule>> {
    // A path that starts with one slash starts from the project, or in the user's file from that file's folder.
    let files: [Option<(PathBuf, &Path)>; 3] = [
        owners
            .user
            .map(|folder| (folder.join("settings.json"), folder)),
        owners
            .project
            .map(|root| (root.join(".claude/settings.json"), Path::new("."))),
        owners
            .personal
            .map(|root| (root.join(".claude/settings.local.json"), Path::new("."))),
    ];
    let mut carried = Vec::new();
    for (file, start) in files.into_iter().flatten() {
        let settings = settings_file::load(&file)?;
        for &verb in Verb::ALL {
            let entries = claude::listed(&settings, verb.word());
            carried.extend(entries.map(|entry| claude_entry(entry, verb, start)));
        }
        let folders = claude::listed(&settings, "additionalDirectories");
        carried.extend(folders.map(|folder| CarriedRule {
            written: format!("additionalDirectories {folder}"),
            rules: Err("it is not a rule; `sayso allow --read` or `--write` opens a folder"),
            shortfall: None,
            restriction: None,
        }));
    }
    Ok(carried)
}

fn claude_entry(entry: &str, verb: Verb, start: &Path) -> CarriedRule {
    let (tool, rest) = entry.trim().split_once('(').unwrap_or((entry.trim(), ")"));
    let closed = rest.strip_suffix(')').map(str::trim);
    let pattern = closed.unwrap_or(rest);
    let restriction = match tool {
        "Bash" => Restriction::Commands(pattern.strip_suffix(":*").unwrap_or(pattern).into()),
        "WebFetch" => Restriction::Hosts,
        _ if READ_TOOLS.contains(&tool) || EDIT_TOOLS.contains(&tool) => Restriction::Paths,
        _ if tool.contains('*') && !tool.starts_with("mcp__") => Restriction::Everything,
        _ => Restriction::Tools(before_wildcard(tool).into()),
    };
    let restriction = Some(restriction).filter(|_| verb != Verb::Allow);
    let shortfall = match &restriction {
        Some(Restriction::Commands(words)) if words.ends_with('*') && !words.ends_with(" *") => {
            Some("a rule takes whole words, so longer ones are not covered")
        }
        Some(Restriction::Commands(words))
            if (words.split(' ').next()).is_some_and(|first| first.contains('=')) =>
        {
            Some("a rule does not look at a command's variables")
        }
        Some(Restriction::Everything) => Some("a rule on tools does not cover commands"),
        _ => None,
    };
    let each_tool = |tools: &[&str]| {
        let rule = |tool: &&str| ShortRule::new(verb, Subject::Tool, tool);
        Ok(tools.iter().map(rule).collect())
    };
    let rules = match (tool, closed) {
        (_, None) => Err("its bracket is not closed"),
        ("Read", Some("")) if verb != Verb::Allow => each_tool(&READ_TOOLS),
        ("Edit", Some("")) if verb != Verb::Allow => each_tool(&EDIT_TOOLS),
        _ => claude_rule(tool, pattern, verb, start).map(|rule| vec![rule]),
    };
    CarriedRule {
        written: format!("{verb} {entry}"),
        rules,
        shortfall,
        restriction,
    }
}

fn claude_rule(
    tool: &str,
    pattern: &str,
    verb: Verb,
    start: &Path,
) -> Result<ShortRule, &'static str> {
    let rule = |subject, value: &str| Ok(ShortRule::new(verb, subject, value));
    match (tool, pattern) {
        ("Bash", "" | "*" | ":*") => Err("it is about every command"),
        ("Bash", _) => match pattern.strip_suffix(":*").or(pattern.strip_suffix('*')) {
            Some(words) => rule(Subject::Command, words.trim_end()),
            None => Ok(ShortRule {
                exact: verb == Verb::Allow,
                ..ShortRule::new(verb, Subject::Command, pattern)
            }),
        },
        (_, "") if verb == Verb::Allow && READ_TOOLS.contains(&tool) => rule(Subject::Read, "/"),
        (_, "") if verb == Verb::Allow && EDIT_TOOLS.contains(&tool) => rule(Subject::Write, "/"),
        ("WebFetch", "") => rule(Subject::Host, "*"),
        (_, "")
            if tool.starts_with("mcp__")
                && tool.matches("__").count() == 1
                && !tool.ends_with('*') =>
        {
            rule(Subject::Tool, &format!("{tool}__*"))
        }
        (_, "") => rule(Subject::Tool, tool),
        ("Read", _) => rule(Subject::Read, &claude_path(pattern, verb, start)?),
        ("Edit" | "Write", _) => rule(Subject::Write, &claude_path(pattern, verb, start)?),
        ("WebFetch", _) => rule(
            Subject::Host,
            pattern
                .strip_prefix("domain:")
                .ok_or("it names no domain")?,
        ),
        _ => Err("a rule names a tool, not its arguments"),
    }
}

/// Claude Code's paths are those of `.gitignore`.
fn claude_path(pattern: &str, verb: Verb, start: &Path) -> Result<String, &'static str> {
    if verb == Verb::Allow && pattern.contains(['?', '[']) {
        return Err("a path's only wildcard is `*`");
    }
    let pattern = &with_stars_only(pattern);
    let name = pattern.trim_end_matches("/**").trim_end_matches('/');
    let is_at_any_depth = !name.contains('/') && !matches!(name, "." | ".." | "~");
    // In Sayso a `*` also crosses folders.
    let stays_in_a_folder = pattern
        .split('/')
        .any(|name| name.contains('*') && name != "**");
    if verb == Verb::Allow && stays_in_a_folder {
        return Err("it would allow the folders below too");
    }
    Ok(match pattern.strip_prefix('/') {
        Some(absolute) if absolute.starts_with('/') => absolute.into(),
        Some(rest) => start.join(rest).to_string_lossy().into(),
        None if verb != Verb::Allow && is_at_any_depth => {
            format!("**/{pattern}")
        }
        None => pattern.into(),
    })
}

/// A pattern that covers no less, with `*` for each `?` and `[a-z]`.
fn with_stars_only(pattern: &str) -> String {
    let (mut widened, mut rest) = (String::new(), pattern);
    while let Some((before, set)) = rest.split_once('[')
        && let Some((_, after)) = set.split_once(']')
    {
        widened.extend([before.trim_end_matches('\\'), "*"]);
        rest = after;
    }
    (widened + rest).replace('?', "*")
}

fn codex_lists(owners: &ListOwners) -> Result<Vec<CarriedRule>> {
    let folders = [
        owners.user.map(PathBuf::from),
        owners.project.map(|root| root.join(".codex")),
    ];
    let mut carried = Vec::new();
    for file in folders
        .iter()
        .flatten()
        .flat_map(|folder| files_in(&folder.join("rules"), "rules"))
    {
        let text = settings_file::read(&file)?.unwrap_or_default();
        carried.extend(codex::prefix_rules(&text).iter().map(|rule| CarriedRule {
            written: format!(
                "prefix_rule{}",
                Vec::from_iter(rule.split_whitespace()).join(" ")
            ),
            rules: codex_rule(rule),
            shortfall: None,
            restriction: (codex_verb(rule) != Some(Verb::Allow)).then(|| {
                let pattern = codex::pattern(rule).unwrap_or_default();
                let words = pattern.iter().map_while(Value::as_str);
                Restriction::Commands(Vec::from_iter(words).join(" "))
            }),
        }));
    }
    Ok(carried)
}

/// None if it is computed.
fn codex_verb(rule: &str) -> Option<Verb> {
    let after_equals =
        |(at, key): (usize, &str)| rule.get(at + key.len()..)?.trim_start().strip_prefix('=');
    let decision = rule.match_indices("decision").find_map(after_equals);
    match decision
        .map(|value| {
            value
                .trim_start()
                .split(['"', '\''])
                .take(2)
                .collect::<Vec<_>>()
        })
        .as_deref()
    {
        None | Some(["", "allow"]) => Some(Verb::Allow),
        Some(["", "prompt"]) => Some(Verb::Ask),
        Some(["", "forbidden"]) => Some(Verb::Deny),
        Some(_) => None,
    }
}

fn codex_rule(rule: &str) -> Result<Vec<ShortRule>, &'static str> {
    const COMPUTED: &str = "it is computed";
    let verb = codex_verb(rule).ok_or(COMPUTED)?;
    let pattern = codex::pattern(rule).ok_or(COMPUTED)?;
    let mut commands = vec![Vec::new()];
    for word in &pattern {
        let choices = word
            .as_array()
            .map_or(std::slice::from_ref(word), Vec::as_slice);
        let choices: Vec<_> = choices
            .iter()
            .map(Value::as_str)
            .collect::<Option<_>>()
            .ok_or(COMPUTED)?;
        if commands.len() * choices.len() > MAX_ALTERNATIVES {
            return Err("it has more than 64 alternatives");
        }
        let longer = |start: &Vec<_>| {
            Vec::from_iter(
                choices
                    .iter()
                    .map(|choice| [start.as_slice(), &[*choice]].concat()),
            )
        };
        commands = commands.iter().flat_map(longer).collect();
    }
    let rule = |words: Vec<&str>| {
        Ok(ShortRule::new(
            verb,
            Subject::Command,
            &shlex::try_join(words).map_err(|_| COMPUTED)?,
        ))
    };
    commands.into_iter().map(rule).collect()
}
