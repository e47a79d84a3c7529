//! The operations of calls that are not shell commands: file tools, fetches, MCP tools and unknown tools.

use super::access::{AccessKind, PathAccess, SearchScope};
use super::analyzer::Analyzer;
use crate::operation::{Action, Facts, Resource, ResourceOperation, UNKNOWN};
use crate::path;
use crate::shell::Folder;
use crate::word::Form;
use sayso::wire::{Access, Call, Delegates, FileAccess, SettingsChange, SettingsChanges};

/// Arguments longer than this are not searched for paths, SQL or commands.
const MAX_ARGUMENTS: usize = 1 << 20;
/// The most addresses in one fetch that get an operation with their host.
const MAX_URLS: usize = 32;

fn facts(call: &Call) -> Facts {
    Facts {
        tool: Some(call.tool.clone()),
        ..Facts::default()
    }
}

fn access(
    call: &Call,
    (given, filters): (&str, &[String]),
    usage: AccessKind,
    analyzer: &mut Analyzer,
    text: &str,
) {
    let in_home = path::below(given, "~").map(|rest| path::join(&analyzer.places.home, rest));
    // Some agents take off a leading `@` or blanks, or expand `~name`, before they open the path.
    let form = if given.starts_with('@')
        || given.trim() != given
        || in_home.is_none() && given.starts_with('~')
    {
        Form::Dynamic
    } else {
        Form::Literal
    };
    let given = in_home.as_deref().unwrap_or(given);
    let mut access = PathAccess::new(&Folder::at(&call.cwd), given, form, usage);
    access.filter_by_globs(filters.iter().map(String::as_str));
    analyzer.access(&access, text, &facts(call));
    // An agent may drop `..` from the text before the system resolves the links.
    if access.path.contains("/..") {
        analyzer.access(
            &PathAccess {
                path: path::normal(&access.path).into(),
                ..access
            },
            text,
            &facts(call),
        );
    }
}

/// Whether a change removes, alters, distrusts or switches off any of Sayso's hooks.
fn unhooks(change: &SettingsChange) -> bool {
    let before = &change.before;
    let has_more = |one: &[String], other: &[String]| one.iter().any(|item| !other.contains(item));
    change.may_touch_hooks
        || change.after.iter().any(|after| {
            after.hooks != before.hooks
                || has_more(&after.switches, &before.switches)
                || has_more(&before.trusted, &after.trusted)
        })
}

pub fn files(call: &Call, files: &[FileAccess], analyzer: &mut Analyzer) {
    let writes = files
        .iter()
        .any(|file| matches!(file.access, Access::Write | Access::Delete));
    // With no answer, agents' settings are still protected files, which need a human.
    let changes = writes.then(|| analyzer.observer.ask(&SettingsChanges {}));
    let changes = changes.flatten().unwrap_or_default();
    for (index, file) in files.iter().enumerate() {
        let text = format!("{} {}", file.access, file.path);
        if changes
            .iter()
            .any(|change| change.file == index && unhooks(change))
        {
            let facts = Facts {
                path: Some(file.path.clone()),
                ..facts(call)
            };
            analyzer.add(|| ResourceOperation {
                facts,
                ..ResourceOperation::new(Action::Administer, Resource::Sayso, &text)
            });
        }
        let usage = match file.access {
            Access::Read => AccessKind::Read,
            Access::List => AccessKind::Look,
            Access::Search => AccessKind::Search(SearchScope::Hidden),
            Access::Write => AccessKind::Edit,
            Access::Delete => AccessKind::RemoveTree,
        };
        access(call, (&file.path, &file.filters), usage, analyzer, &text);
    }
    if analyzer.operations.is_empty() {
        analyzer.add(|| ResourceOperation {
            facts: facts(call),
            ..ResourceOperation::new(Action::CallTool, Resource::OtherTool, &call.tool)
        });
    }
}

/// A fetch is one address, a web search, or a request in prose that holds addresses.
pub fn fetch(call: &Call, text: &str, analyzer: &mut Analyzer) {
    let operation = |host| ResourceOperation {
        facts: Facts {
            host,
            ..facts(call)
        },
        ..ResourceOperation::new(Action::Fetch, Resource::Network, text)
    };
    let urls = text
        .split_ascii_whitespace()
        .filter_map(|word| word.split_once("://"));
    for (scheme, rest) in urls.clone().take(MAX_URLS) {
        if scheme.eq_ignore_ascii_case("file") {
            access(
                call,
                (rest.strip_prefix("localhost").unwrap_or(rest), &[]),
                AccessKind::Read,
                analyzer,
                text,
            );
        }
        analyzer.add(|| operation(Some(host(scheme, rest).unwrap_or_else(|| UNKNOWN.into()))));
    }
    if urls.count() != 1 || text.contains(char::is_whitespace) {
        analyzer.add(|| operation(Some(UNKNOWN.into())));
    }
}

/// The host of a web address, unless readers of addresses could disagree about it.
pub fn host(scheme: &str, rest: &str) -> Option<String> {
    let authority = rest
        .split(['/', '?', '#'])
        .next()
        .filter(|authority| !authority.contains('\\'))?;
    let address = authority.rsplit('@').next()?;
    let host = match address.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        Some(_) | None => address,
    };
    let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    let is_plain = !host.is_empty()
        && host
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b".-_[:]".contains(&byte));
    (is_web && is_plain).then(|| host.trim_end_matches('.').to_ascii_lowercase())
}

/// A tool whose behaviour is not known. An argument that is named like a path may still give away a risk.
pub fn foreign(call: &Call, resource: Resource, arguments: &str, analyzer: &mut Analyzer) {
    let understood =
        resource == Resource::OtherTool && analyzer.observer.ask(&Delegates {}) == Some(true);
    analyzer.add(|| ResourceOperation {
        facts: Facts {
            understood,
            ..facts(call)
        },
        ..ResourceOperation::new(Action::CallTool, resource, &call.tool)
    });
    if understood {
        return;
    }
    let text = Some(arguments).filter(|text| text.len() <= MAX_ARGUMENTS);
    let arguments: serde_json::Map<_, _> = text
        .and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or_default();
    // Copilot's own GitHub server has tools with names of another form.
    if resource == Resource::McpTool || call.tool.contains("-mcp-") {
        super::mcp::survey(call, &arguments, analyzer);
    }
    for (key, value) in &arguments {
        let key = key.to_ascii_lowercase();
        if ["path", "file", "source", "destination"]
            .iter()
            .any(|name| key.contains(name))
        {
            let values = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            for given in values.iter().filter_map(serde_json::Value::as_str) {
                access(
                    call,
                    (given, &[]),
                    AccessKind::Mention,
                    analyzer,
                    &format!("{} {given}", call.tool),
                );
            }
        }
    }
}
