//! The deeds of calls that are not shell commands: file tools, fetches, MCP tools and unknown tools.

use super::location::Site;
use super::touch::{Reach, Touch, Use};
use crate::deed::{Action, Deed, Facts, Resource, UNKNOWN};
use crate::path;
use crate::shell::Folder;
use crate::word::Form;
use sayso::wire::{Access, Call, FileAccess};

/// Arguments longer than this are not searched for paths.
const MAX_ARGUMENTS: usize = 64 << 10;
/// The most addresses in one fetch that get a deed with their host.
const MAX_URLS: usize = 32;

fn facts(call: &Call) -> Facts {
    Facts { tool: Some(call.tool.clone()), ..Facts::default() }
}

fn touch(call: &Call, given: &str, usage: Use, site: &mut Site, text: &str) {
    let in_home = path::below(given, "~").map(|rest| path::join(&site.places.home, rest));
    // Some agents take off a leading `@` or blanks, or expand `~name`, before they open the path.
    let form =
        if given.starts_with('@') || given.trim() != given || in_home.is_none() && given.starts_with('~') {
            Form::Dynamic
        } else {
            Form::Literal
        };
    let given = in_home.as_deref().unwrap_or(given);
    let touch = Touch::new(&Folder::at(&call.cwd), given, form, usage);
    site.touch(&touch, text, &facts(call));
    // An agent may drop `..` from the text before the system resolves the links.
    if touch.path.contains("/..") {
        site.touch(&Touch { path: path::normal(&touch.path).into(), ..touch }, text, &facts(call));
    }
}

pub fn files(call: &Call, files: &[FileAccess], site: &mut Site) {
    for file in files {
        let text = format!("{} {}", file.access, file.path);
        if file.unhooks {
            let facts = Facts { path: Some(file.path.clone()), ..facts(call) };
            site.add(|| Deed { facts, ..Deed::new(Action::Administer, Resource::Sayso, &text) });
        }
        let usage = match file.access {
            Access::Read => Use::Read,
            Access::List => Use::Look,
            Access::Search => Use::Search(Reach::Hidden),
            Access::Write => Use::Edit,
            Access::Delete => Use::RemoveTree,
        };
        touch(call, &file.path, usage, site, &text);
    }
    if site.deeds.is_empty() {
        site.add(|| Deed {
            facts: facts(call),
            ..Deed::new(Action::CallTool, Resource::OtherTool, &call.tool)
        });
    }
}

/// A fetch is one address, a web search, or a request in prose that holds addresses.
pub fn fetch(call: &Call, text: &str, site: &mut Site) {
    let deed = |host| Deed {
        facts: Facts { host, ..facts(call) },
        ..Deed::new(Action::Fetch, Resource::Network, text)
    };
    let urls = text.split_ascii_whitespace().filter_map(|word| word.split_once("://"));
    for (scheme, rest) in urls.clone().take(MAX_URLS) {
        if scheme.eq_ignore_ascii_case("file") {
            touch(call, rest.strip_prefix("localhost").unwrap_or(rest), Use::Read, site, text);
        }
        site.add(|| deed(Some(host(scheme, rest).unwrap_or_else(|| UNKNOWN.into()))));
    }
    if urls.count() != 1 || text.contains(char::is_whitespace) {
        site.add(|| deed(Some(UNKNOWN.into())));
    }
}

/// The host of a web address, unless readers of addresses could disagree about it.
fn host(scheme: &str, rest: &str) -> Option<String> {
    let authority = rest.split(['/', '?', '#']).next().filter(|authority| !authority.contains('\\'))?;
    let address = authority.rsplit('@').next()?;
    let host = match address.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        Some(_) | None => address,
    };
    let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    let is_plain = !host.is_empty()
        && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_[:]".contains(&byte));
    (is_web && is_plain).then(|| host.trim_end_matches('.').to_ascii_lowercase())
}

/// A tool whose behaviour is not known. An argument that is named like a path may still give away a risk.
pub fn foreign(call: &Call, resource: Resource, arguments: &str, site: &mut Site) {
    site.add(|| Deed { facts: facts(call), ..Deed::new(Action::CallTool, resource, &call.tool) });
    if arguments.len() > MAX_ARGUMENTS {
        return;
    }
    let Ok(serde_json::Value::Object(arguments)) = serde_json::from_str(arguments) else { return };
    for (key, value) in &arguments {
        let key = key.to_ascii_lowercase();
        if ["path", "file", "source", "destination"].iter().any(|name| key.contains(name)) {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            for given in values.iter().filter_map(serde_json::Value::as_str) {
                touch(call, given, Use::Mention, site, &format!("{} {given}", call.tool));
            }
        }
    }
}
