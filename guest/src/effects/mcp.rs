//! The shapes of a call to an MCP tool, from its name and from the SQL or shell text in its arguments.
//!
//! What a server really does is not known, so nothing here ever makes a call easier to allow.

use super::analyzer::Analyzer;
use super::{plan, shapes};
use crate::operation::{Action, Facts, Resource, ResourceOperation};
use crate::programs::{Arguments, Invocation, identify, name_words, one_of, removes_for_good};
use crate::risk::Shape;
use crate::shell::Folder;
use crate::word::Form;
use sayso::wire::{Call, GitBranches};
use serde_json::{Map, Value};

/// How deep in the arguments text is looked for, and how many texts are read.
const MAX_DEPTH: usize = 4;
const MAX_TEXTS: usize = 256;

/// A name with one of these before any other verb only asks.
const ASKS: &str = "get|list|describe|search|read|show|view|find|fetch|check|validate|preview|plan|explain|\
    estimate|simulate|watch|wait|cancel|restore|undo|drag|browser|generate|prepare";
/// Nouns that make `deploy` one too.
const ABOUT: &str =
    "status|log|logs|docs|reader|history|info|details|key|keys|list|get|guide|guidance";
const REQUESTS: &str = "pull|pullrequest|pr|mr|request";
const SHELL_KEYS: &str = "command|commands|cmd|cmdline|commandline|command_line|cmdstring|*_command|script|\
    shell_script|bash|shell";
const SQL_KEYS: &str = "*sql*|*statement*|ddl|cypher";
const QUERY_KEYS: &str = "*query|queries|q|command|script|code|migration|input";
/// Under a name that may hold prose too, only text that starts as a statement does is one.
const STATEMENT_STARTS: &str = "drop|truncate|delete|update|alter|begin|start|with|create|insert|select|set|use|do|\
    match|db.*|flush*|--*|/*";

/// Adds an operation for each shape that the call has.
pub fn survey(call: &Call, arguments: &Map<String, Value>, analyzer: &mut Analyzer) {
    let text_of = |keys: &str| {
        let mut named = arguments.iter().filter(|(key, _)| one_of(keys, key));
        named.find_map(|(_, value)| value.as_str())
    };
    let is_set = |keys: &str| {
        let mut all = arguments.iter();
        all.any(|(key, value)| one_of(keys, key) && value.as_bool() == Some(true))
    };
    if is_set("dry_run|dryrun|dry-run|validate_only") {
        return;
    }
    let (server, name) = call.tool.rsplit_once("__").unwrap_or(("", &call.tool));
    let mut words = name_words(name);
    let is_question = is_question(&words);
    // One tool may do many things, as `manage_table {action: "drop"}` does.
    let action = text_of("action|operation|op|method").map(name_words);
    words.splice(..0, action.into_iter().flatten());
    let has = |choices: &str| words.iter().any(|word| one_of(choices, word));
    let folder = text_of("cwd|workdir|working_dir*|workingdir*|repo_path|directory");
    let folder = Folder::at(&call.cwd)
        .enter(folder.unwrap_or("."), Form::Literal)
        .path;

    let mut found: Vec<&Shape> = of_name(&words).into_iter().collect();
    let pushes = !is_question && has("push") && (has("git|files") || server.contains("git"));
    if pushes && is_set("force|force_with_lease|forcewithlease") {
        found.extend(shapes_of("git", &["push", "--force"], None));
    }
    // A forge's tools commit straight to the branch that they are given.
    let commits = !is_question
        && has("file|files|commit")
        && has("create|update|delete|write")
        && text_of("repo|repository|project_id").is_some();
    let branch = text_of("branch|branch_name|branchname|remotebranch|remote_branch|ref");
    if (pushes || commits) && reaches_protected(branch, pushes && has("git"), &folder, analyzer) {
        found.push(&shapes::TOOL_PUSH);
    }

    let mut texts = Vec::new();
    for (key, value) in arguments {
        collect(key, value, MAX_DEPTH, &mut texts);
    }
    let is_search = has("search|docs|documentation|explain|lint|format|ask");
    for (key, text) in texts.iter().filter(|_| !is_search) {
        let first = text.split_ascii_whitespace().next().unwrap_or("");
        let is_statement = one_of(QUERY_KEYS, key) && one_of(STATEMENT_STARTS, first);
        if one_of(SQL_KEYS, key) || is_statement {
            for client in ["psql", "mongosh", "redis-cli"] {
                found.extend(shapes_of(client, &[], Some(text)));
            }
        }
    }
    for shape in found {
        add(call, shape, analyzer);
    }
    let more: Vec<&str> = texts
        .iter()
        .filter(|(key, _)| one_of("args|arguments|argv", key))
        .map(|(_, text)| text.as_str())
        .collect();
    let types_text = has("process|terminal|keys") && has("interact|write|send");
    for (key, text) in &texts {
        if !is_search && (one_of(SHELL_KEYS, key) || (types_text && one_of("input|text|keys", key)))
        {
            let line = [text.as_str(), &more.join(" ")].join(" ");
            let is_remote = server.contains("ssh") || has("ssh|remote");
            let line = if is_remote {
                format!("ssh host {}", quote(&line))
            } else {
                line
            };
            add_alarms(line.trim_end(), &folder, analyzer);
        }
    }
}

fn is_question(words: &[String]) -> bool {
    let mut before_any_deed = words.iter().take_while(|word| {
        !one_of(
            "delete|drop|destroy|purge|truncate|remove|deploy|merge|push|create",
            word,
        )
    });
    before_any_deed.any(|word| one_of(ASKS, word))
}

fn of_name(words: &[String]) -> Option<&'static Shape> {
    let has = |choices: &str| words.iter().any(|word| one_of(choices, word));
    let next_to = |first: &str, second: &str| {
        words
            .windows(2)
            .any(|pair| matches!(pair, [a, b] if one_of(first, a) && one_of(second, b)))
    };
    // In `create_merge_request` the word is part of a noun.
    let merges = next_to("merge", "pull|pullrequest|pr|mr|merge|branch")
        || next_to("accept|complete", "merge|pull")
        || (has(REQUESTS)
            && [words.first(), words.last()]
                .into_iter()
                .flatten()
                .any(|word| word == "merge")
            && !next_to("merge", "request|requests"));
    let deploys = (has("deploy|redeploy")
        || next_to("create|trigger|promote|rollback", "deployment"))
        && !has(ABOUT);
    if is_question(words) {
        None
    } else if removes_for_good(words) {
        Some(&shapes::TOOL_DELETE)
    } else if merges && !has("git|disable") {
        Some(&shapes::TOOL_MERGE)
    } else {
        deploys.then_some(&shapes::TOOL_DEPLOY)
    }
}

/// With no branch, git pushes the one that is checked out, and a forge commits to its default.
fn reaches_protected(
    branch: Option<&str>,
    is_local: bool,
    folder: &str,
    analyzer: &Analyzer,
) -> bool {
    let known = analyzer.observer.ask(&GitBranches {
        path: folder.into(),
    });
    let current = known.as_ref().and_then(|known| known.current.as_deref());
    let Some(name) = branch.or(if is_local { current } else { Some("main") }) else {
        return false;
    };
    let name = name.strip_prefix("refs/heads/").unwrap_or(name);
    let mut defaults = known.iter().flat_map(|known| &known.defaults);
    let is_default = matches!(name, "main" | "master") || defaults.any(|default| default == name);
    analyzer.protects_branch(folder, Some(name), is_default)
}

/// Adds each text in `value` with the name that it stands under. A list of words becomes one command.
fn collect<'a>(key: &'a str, value: &'a Value, depth: usize, texts: &mut Vec<(&'a str, String)>) {
    match value {
        _ if depth == 0 || texts.len() >= MAX_TEXTS => {}
        Value::String(text) => texts.push((key, text.clone())),
        Value::Array(words) if one_of("command|cmd|args|arguments|argv", key) => {
            let words: Vec<String> = words.iter().filter_map(Value::as_str).map(quote).collect();
            texts.push((key, words.join(" ")));
        }
        Value::Array(items) => items
            .iter()
            .for_each(|item| collect(key, item, depth - 1, texts)),
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, field)| collect(key, field, depth - 1, texts)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The shapes that a program's record finds in these words and this input.
fn shapes_of(program: &str, words: &[&str], stdin: Option<&str>) -> Vec<&'static Shape> {
    let Some(name) = identify(program).1 else {
        return Vec::new();
    };
    let words: Vec<_> = words
        .iter()
        .copied()
        .map(crate::word::Word::literal)
        .collect();
    let args = Arguments::read(name.record, &words);
    Invocation {
        stdin,
        ..Invocation::bare(program, &words, &args)
    }
    .shapes()
}

fn add(call: &Call, shape: &Shape, analyzer: &mut Analyzer) {
    let (action, resource) = match shape.action {
        Some(Action::Merge) => (Action::Merge, Resource::DefaultBranch),
        Some(action) => (action, Resource::Production),
        None => (Action::CallTool, Resource::McpTool),
    };
    analyzer.add(|| ResourceOperation {
        facts: Facts {
            tool: Some(call.tool.clone()),
            ..Facts::default()
        },
        risk: shape.risk(),
        ..ResourceOperation::new(action, resource, &call.tool)
    });
}

/// Adds what would need a human, or a copy, if a shell ran `line`. The text may be no command at all.
fn add_alarms(line: &str, folder: &str, analyzer: &mut Analyzer) {
    let before = std::mem::take(&mut analyzer.operations);
    plan::of(line, folder, &analyzer.places.home).survey(analyzer);
    let found = std::mem::replace(&mut analyzer.operations, before);
    let matters = |operation: &ResourceOperation| {
        (operation.is_grave()
            && operation
                .caution
                .as_ref()
                .is_none_or(|caution| caution.code != "interactive_shell"))
            || operation.damage.is_some()
    };
    analyzer
        .operations
        .extend(found.into_iter().filter(matters));
}
