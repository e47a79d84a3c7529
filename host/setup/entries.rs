//! Sayso's entries in a JSON file of hooks: finding, adding and removing them among the user's own.

use super::command;
use super::edit::Receipt;
use super::json::JsonDocument;
use crate::agents::{Agent, HookEvent, HookScope, Hookup};
use crate::wire::sha256;
use anyhow::{Result, bail, ensure};
use serde::Serialize;
use serde_json::{Map, Value, json};

/// One of Sayso's handlers, as it stands in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookEntry {
    pub event: String,
    /// Its index in the event's list, then its index in the group there if the agent has groups.
    pub place: Vec<usize>,
    /// The group's other keys, such as a `matcher` that keeps some calls from the handler.
    pub conditions: Map<String, Value>,
    pub handler: Value,
}

/// A handler, with its keys in the order in which people write them.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Handler {
    Grouped {
        r#type: &'static str,
        command: String,
        timeout: u128,
        #[serde(skip_serializing_if = "Option::is_none")]
        on_failure: Option<&'static str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        status_message: Option<&'static str>,
    },
    Flat {
        r#type: &'static str,
        bash: String,
        timeout_sec: u64,
    },
}

#[derive(Serialize)]
struct Group<'a> {
    hooks: [&'a Handler; 1],
}

impl HookEntry {
    /// The shell line that it runs.
    pub fn line(&self) -> &str {
        line(&self.handler)
    }

    /// The key under which Copilot CLI switches this one hook off.
    pub fn content_hash(&self) -> String {
        let member = |key| Some(format!("\"{key}\":{}", self.handler.get(key)?));
        let members: Vec<_> = ["type", "bash", "timeoutSec"]
            .into_iter()
            .filter_map(member)
            .collect();
        sha256(format!("{}\0{{{}}}", self.event, members.join(",")).as_bytes())
    }

    fn route(&self) -> Vec<String> {
        let place: Vec<_> = self.place.iter().map(usize::to_string).collect();
        let mut route = vec!["hooks".to_owned(), self.event.clone()];
        route.extend(place.join(" hooks ").split(' ').map(String::from));
        route
    }
}

fn line(handler: &Value) -> &str {
    handler
        .get("command")
        .or(handler.get("bash"))
        .and_then(Value::as_str)
        .unwrap_or_default()
}

/// The events for which `agent` has entries.
pub fn events(agent: &Agent) -> &'static [HookEvent] {
    match agent.hookup {
        Hookup::Settings { events, .. } | Hookup::HookFile { events } => events,
        Hookup::Shim { .. } => &[],
    }
}

fn handler(agent: &Agent, scope: HookScope, words: &[String], event: &HookEvent) -> Handler {
    let line = command::line(agent, scope, words, event);
    match agent.hookup {
        Hookup::Settings {
            timeout_unit,
            on_failure,
            ..
        } => Handler::Grouped {
            r#type: "command",
            command: line,
            timeout: event.timeout.as_millis() / timeout_unit.as_millis(),
            on_failure: (on_failure && event.gates).then_some("block"),
            status_message: event.status,
        },
        Hookup::HookFile { .. } | Hookup::Shim { .. } => Handler::Flat {
            r#type: "command",
            bash: line,
            timeout_sec: event.timeout.as_secs(),
        },
    }
}

/// The file before any entry is in it.
pub fn seed(agent: &Agent) -> &'static str {
    if matches!(agent.hookup, Hookup::HookFile { .. }) {
        "{\n  \"version\": 1\n}\n"
    } else {
        "{}\n"
    }
}

/// Reads the hook file, and refuses one from which the agent would run no hooks.
pub fn parse(agent: &Agent, text: &str) -> Result<JsonDocument> {
    let document = JsonDocument::parse(text, agent.settings.syntax)?;
    let value = document.value()?;
    let keys = value.as_object().into_iter().flat_map(Map::keys);
    for (key, known) in keys.zip(agent.settings.only_keys.into_iter().cycle()) {
        ensure!(
            known.contains(&key.as_str()),
            "`{key}` is not a key that {} accepts there",
            agent.title
        );
    }
    let Some(hooks) = value.get("hooks") else {
        return Ok(document);
    };
    let Some(hooks) = hooks.as_object() else {
        bail!("`hooks` is not an object")
    };
    for event in events(agent) {
        ensure!(
            hooks.get(event.name).is_none_or(Value::is_array),
            "`hooks.{}` is not a list",
            event.name
        );
    }
    Ok(document)
}

/// Sayso's entries among `settings`.
pub fn find(agent: &Agent, settings: &Value) -> Vec<HookEntry> {
    let mut found = Vec::new();
    for (event, list) in settings
        .get("hooks")
        .and_then(Value::as_object)
        .into_iter()
        .flatten()
    {
        for (index, item) in list.as_array().into_iter().flatten().enumerate() {
            let mut conditions = item.as_object().cloned().unwrap_or_default();
            let entry = |place, conditions, handler| HookEntry {
                event: event.clone(),
                place,
                conditions,
                handler,
            };
            match conditions.remove("hooks") {
                Some(Value::Array(group)) => {
                    let members = group.into_iter().enumerate();
                    found.extend(
                        members.map(|(at, it)| entry(vec![index, at], conditions.clone(), it)),
                    );
                }
                _ => found.push(entry(vec![index], Map::new(), item.clone())),
            }
        }
    }
    found.retain(|entry| command::is_ours(agent, entry.line()));
    found
}

/// Leaves exactly one entry for each of the agent's events, which runs `words`. An entry that is there
/// already keeps its place, because Codex files its trust in the user's other hooks by theirs.
pub fn add(
    agent: &Agent,
    scope: HookScope,
    words: &[String],
    document: &mut JsonDocument,
    receipt: &mut Receipt,
) -> Result<()> {
    let grouped = matches!(agent.hookup, Hookup::Settings { .. });
    let found = find(agent, &document.value()?);
    let fits =
        |entry: &&HookEntry| entry.conditions.is_empty() && grouped == (entry.place.len() == 2);
    let keeper = |event: &HookEvent| {
        found
            .iter()
            .filter(fits)
            .find(|entry| entry.event == event.name)
    };
    for event in events(agent) {
        let (handler, name) = (handler(agent, scope, words, event), event.name);
        if let Some(entry) = keeper(event) {
            if entry.handler != serde_json::to_value(&handler)? {
                document.replace(&borrowed(&entry.route()), &handler)?;
            }
            continue;
        }
        let settings = document.value()?;
        let route = ["hooks", name];
        let existing = [
            settings.get("hooks"),
            settings.pointer(&format!("/hooks/{name}")),
        ];
        let depth = existing.iter().flatten().count();
        let innermost = route.get(..depth).unwrap_or_default();
        if let Some(inside) = document.hollow(innermost)? {
            receipt.hollow.insert(innermost.join("."), inside.into());
        }
        if depth == 0 {
            document.append(&[], Some("hooks"), &json!({}))?;
        }
        if depth <= 1 {
            document.append(&["hooks"], Some(name), &json!([]))?;
        }
        if grouped {
            document.append(&route, None, &Group { hooks: [&handler] })?;
        } else {
            document.append(&route, None, &handler)?;
        }
    }
    let kept: Vec<_> = events(agent).iter().filter_map(keeper).collect();
    remove(
        found.iter().filter(|entry| !kept.contains(entry)),
        document,
        receipt,
    )
}

/// Takes out `entries`, which are in the order of [`find`], and whatever was there only to hold them.
pub fn remove<'a>(
    entries: impl DoubleEndedIterator<Item = &'a HookEntry>,
    document: &mut JsonDocument,
    receipt: &Receipt,
) -> Result<()> {
    for entry in entries.rev() {
        let route = entry.route();
        let mut route = borrowed(&route);
        loop {
            document.remove(&route)?;
            route.pop();
            // A group is nothing without handlers, whatever else it holds.
            if route.len() == 4 && document.hollow(&route)?.is_some() {
                route.pop();
                continue;
            }
            let Some(inside) = document.hollow(&route)? else {
                break;
            };
            if let Some(model) = receipt.hollow.get(&route.join(".")) {
                document.close_like(&route, model)?;
                break;
            }
            if route.is_empty() || !inside.trim().is_empty() {
                break;
            }
        }
    }
    Ok(())
}

fn borrowed(route: &[String]) -> Vec<&str> {
    route.iter().map(String::as_str).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A JSON object of random shape, with random white space and comments between its tokens.
    fn settings(random: &mut fastrand::Rng) -> String {
        let theirs = r#"{ "hooks" : [ { "command" : "é,]" } ] }"#;
        let members = |random: &mut fastrand::Rng, pool: &[String]| {
            let mut chosen: Vec<_> = pool.iter().filter(|_| random.bool()).cloned().collect();
            random.shuffle(&mut chosen);
            chosen.join(" , ")
        };
        let lists = ["BeforeTool", "SessionEnd", "Other"].map(|event| {
            format!(
                r#""{event}" : [ {} ]"#,
                members(random, &[theirs.into(), theirs.into()])
            )
        });
        let hooks = format!(r#""hooks" : {{ {} }}"#, members(random, &lists));
        let tokens = format!(" {{ {} }} ", members(random, &[hooks, r#""a" : 1"#.into()]));
        let gaps = [
            "", "", " ", "\n", "\n\t", "\r\n  ", "\n\n", " // },\n", "/* ], */",
        ];
        tokens
            .split(' ')
            .flat_map(|token| [token, gaps[random.usize(..gaps.len())]])
            .collect()
    }

    #[test]
    fn removing_undoes_adding_however_the_file_is_laid_out() {
        let agent = Agent::named("gemini-cli").unwrap();
        let words = |program: &str| [program, "hook", agent.name].map(String::from);
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let text = settings(&mut random);
            let (mut document, mut receipt) = (parse(agent, &text).unwrap(), Receipt::default());
            add(
                agent,
                HookScope::User,
                &words("/old/sayso"),
                &mut document,
                &mut receipt,
            )
            .unwrap();
            add(
                agent,
                HookScope::User,
                &words("/new/sayso"),
                &mut document,
                &mut receipt,
            )
            .unwrap();
            let found = find(agent, &document.value().unwrap());
            assert_eq!(
                found
                    .iter()
                    .filter(|it| it.line().starts_with("/new/"))
                    .count(),
                events(agent).len()
            );
            remove(found.iter(), &mut document, &receipt).unwrap();
            assert_eq!(document.text(), text);
        }
    }
}
