//! Says in plain words what a rule of the gate does. Every condition is mentioned, so none can hide.

use super::document::{AGENT, Condition, Document, HUMAN, Operator, Rule, RuleEffect};
use sayso::wire::{Subject, excerpt};

/// The most values that a sentence lists.
const MAX_LISTED: usize = 12;

/// Whether a rule is in force, has just come or has just gone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tense {
    Standing,
    Added,
    Removed,
}

fn either(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > MAX_LISTED {
        let more = items.len() - MAX_LISTED;
        items.truncate(MAX_LISTED);
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        Some(_) | None => items.concat(),
    }
}

fn quoted<T: AsRef<str>>(values: impl IntoIterator<Item = T>) -> String {
    either(
        values
            .into_iter()
            .map(|value| format!("`{}`", value.as_ref())),
    )
}

fn doing(action: &str) -> String {
    match action {
        "read" => "reading",
        "write" => "writing",
        "delete" => "deleting",
        "execute" => "running",
        "fetch" => "fetching from",
        "call_tool" => "calling",
        "change_protected_surface" => "changing",
        "merge" => "merging into",
        "activate_production" => "deploying to",
        "administer" => "administering",
        other => return format!("`{}` on", excerpt(other, 80)),
    }
    .into()
}

fn thing(resource: &str) -> String {
    match resource {
        "workspace" => "the project's files",
        "temporary" => "temporary files",
        "outside" => "files outside the project",
        "protected_surface" => "protected files",
        "program" => "any command",
        "network" => "the web",
        "mcp_tool" => "MCP tools",
        "other_tool" => "other tools",
        "default_branch" => "a protected branch",
        "production" => "production",
        "sayso" => "Sayso itself",
        other => return format!("`{}`", excerpt(other, 80)),
    }
    .into()
}

/// Whether the gate ever does this action to this class.
fn occurs(action: &str, resource: &str) -> bool {
    let places = [
        "workspace",
        "temporary",
        "outside",
        "protected_surface",
        "sayso",
    ];
    match action {
        "read" => places.contains(&resource),
        "write" | "delete" => places.iter().take(3).any(|place| *place == resource),
        "execute" => resource == "program",
        "fetch" => resource == "network",
        "call_tool" => resource.ends_with("_tool"),
        "change_protected_surface" => resource == "protected_surface",
        "merge" => resource == "default_branch",
        "activate_production" => resource == "production",
        "administer" => resource == "sayso",
        _ => true,
    }
}

/// "reading or writing the project's files", for each group of actions on the same classes.
fn scope(rule: &Rule) -> String {
    let mut groups: Vec<(Vec<String>, Vec<String>)> = Vec::new();
    for action in &rule.actions {
        let classes = rule.resources.iter().filter(|class| occurs(action, class));
        let things: Vec<_> = classes.map(|class| thing(class)).collect();
        match groups.last_mut() {
            Some((actions, same)) if *same == things => actions.push(doing(action)),
            _ if things.is_empty() => {}
            _ => groups.push((vec![doing(action)], things)),
        }
    }
    if groups.is_empty() {
        return format!("{} on {}", quoted(&rule.actions), quoted(&rule.resources));
    }
    let phrase = |(actions, things)| format!("{} {}", either(actions), either(things));
    Vec::from_iter(groups.into_iter().map(phrase)).join("; ")
}

const CHECKS: &str = "each of the project's own tests, builds, linters and formatters";

/// What a rule is about, and whether that is something which runs.
pub fn subject(rule: &Rule) -> (String, bool) {
    if let Some(short) = &rule.short {
        let value = &short.value;
        return match short.subject {
            Subject::Command if short.exact => (format!("exactly `{value}`"), true),
            Subject::Command => (format!("`{value}`"), true),
            Subject::Checks => (CHECKS.into(), true),
            Subject::Tool => (format!("the tool `{value}`"), true),
            Subject::Read => (format!("reading `{value}`"), false),
            Subject::Write if rule.effect == RuleEffect::Allow => {
                (format!("reading or writing `{value}`"), false)
            }
            Subject::Write => (format!("changing `{value}`"), false),
            Subject::Host => (format!("fetching from `{value}`"), false),
        };
    }
    let mut left: Vec<&Condition> = rule.conditions.iter().filter(|c| !is_judged(c)).collect();
    let mut take = |key: &str| {
        let at = left
            .iter()
            .position(|c| c.key == key && c.operator.selects())?;
        Some(&left.remove(at).values)
    };
    let only = |action: &str| rule.actions == [action];
    let (mut text, runs) = if only("execute")
        && let Some(commands) = take("command")
    {
        (quoted(commands), true)
    } else if only("execute")
        && let Some(programs) = take("program")
    {
        let with = |subcommands: &Vec<String>| {
            let pairs = programs
                .iter()
                .flat_map(|a| subcommands.iter().map(move |b| (a, b)));
            quoted(
                pairs
                    .take(MAX_LISTED * MAX_LISTED)
                    .map(|(a, b)| format!("{a} {b}")),
            )
        };
        (
            take("subcommand").map_or_else(|| quoted(programs), with),
            true,
        )
    } else if only("call_tool")
        && let Some(tools) = take("tool")
    {
        (format!("the tool {}", quoted(tools)), true)
    } else if only("fetch")
        && let Some(hosts) = take("host")
    {
        (format!("fetching from {}", quoted(hosts)), false)
    } else if let Some(paths) = take("path") {
        let actions = either(rule.actions.iter().map(|action| doing(action)));
        (format!("{actions} {}", quoted(paths)), false)
    } else if only("execute")
        && let Some(at) = left.iter().position(|c| is_set(c, "understood"))
    {
        left.remove(at);
        ("a command that Sayso fully understands".into(), true)
    } else {
        (scope(rule), false)
    };
    if !left.is_empty() {
        let conditions = Vec::from_iter(left.iter().map(ToString::to_string));
        text += &format!(" (when {})", conditions.join(" and "));
    }
    (text, runs)
}

fn is_set(condition: &Condition, key: &str) -> bool {
    condition.key == key && condition.operator == Operator::Equals && condition.values == ["true"]
}

fn is_judged(condition: &Condition) -> bool {
    is_set(condition, "judged")
}

/// A sentence without its full stop, such as "`npm test` now runs unasked".
pub fn sentence(rule: &Rule, tense: Tense) -> String {
    let (subject, runs) = subject(rule);
    let judged = rule.conditions.iter().any(is_judged);
    let for_human = rule.actors == [HUMAN];
    let [standing, added, removed] = match rule.effect {
        RuleEffect::Allow if for_human => [
            "can be approved by you",
            "can now be approved by you",
            "can no longer be approved by you",
        ],
        RuleEffect::Allow if judged => [
            "can be approved by the judge",
            "can now be approved by the judge",
            "can no longer be approved by the judge",
        ],
        RuleEffect::Allow if runs => ["runs unasked", "now runs unasked", "no longer runs unasked"],
        RuleEffect::Allow => [
            "is allowed unasked",
            "is now allowed unasked",
            "is no longer allowed unasked",
        ],
        RuleEffect::Deny if judged => [
            "always needs you",
            "now always needs you",
            "no longer always needs you",
        ],
        RuleEffect::Deny => ["is forbidden", "is now forbidden", "is no longer forbidden"],
    };
    let outcome = match tense {
        Tense::Standing => standing,
        Tense::Added => added,
        Tense::Removed => removed,
    };
    let is_usual = rule.short.is_some()
        || rule.actors == [AGENT]
        || (for_human && rule.effect == RuleEffect::Allow);
    if is_usual {
        format!("{subject} {outcome}")
    } else {
        format!("{subject} {outcome}, for {}", quoted(&rule.actors))
    }
}

/// The branches to which a push is a merge.
pub fn branches(document: &Document) -> Vec<String> {
    let default = (!document.replaces_default_branch).then(|| "the default branch".into());
    let named = document.branches.iter().map(|name| format!("`{name}`"));
    default.into_iter().chain(named).collect()
}
