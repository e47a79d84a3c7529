//! Codex's ask rules: a `prefix_rule` whose decision is `prompt`, and an MCP server whose approval mode is.

use super::{CommandWords, files_in, in_any};
use crate::agents::codex::AGENT;
use crate::setup::switches;
use crate::wire::{Call, Operation};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// `project` is where the session started, since the model chooses `cwd`.
pub fn may_have_raised(call: &Call, project: Option<&Path>) -> bool {
    let above = Path::new(&call.cwd)
        .ancestors()
        .chain(project.into_iter().flat_map(Path::ancestors));
    let user = std::env::home_dir().map(|home| AGENT.folder(&home));
    let folders = above
        .map(|folder| folder.join(".codex"))
        .chain(user)
        .chain([PathBuf::from(SYSTEM)]);
    match &call.operation {
        Operation::Shell(command) => {
            let words = CommandWords::of(command);
            in_any(
                folders.flat_map(|folder| files_in(&folder.join("rules"), "rules")),
                |rules| prompts_for(rules, &words),
            ) || in_any([Path::new(SYSTEM).join("requirements.toml")], |text| {
                text.contains("prefix_rules") && says(text, "prompt")
            })
        }
        Operation::Mcp(_) => in_any(folders.map(|folder| folder.join("config.toml")), |config| {
            server_prompts(config, &call.tool)
        }),
        Operation::Files(_)
        | Operation::Fetch(_)
        | Operation::Other(_)
        | Operation::Bookkeeping => false,
    }
}

const SYSTEM: &str = "/etc/codex";

/// Whether `text` holds this word as a string.
fn says(text: &str, word: &str) -> bool {
    text.contains(&format!("\"{word}\"")) || text.contains(&format!("'{word}'"))
}

/// The file is a Starlark program. A rule whose pattern or decision is computed may match anything.
fn prompts_for(rules: &str, command: &CommandWords) -> bool {
    let code: Vec<_> = rules
        .split(['\n', '\r'])
        .filter(|line| !line.trim_start().starts_with('#'))
        .collect();
    code.join("\n").split("prefix_rule").skip(1).any(|rule| {
        let computed =
            rule.contains("decision") && !says(rule, "allow") && !says(rule, "forbidden");
        (says(rule, "prompt") || computed)
            && pattern(rule)
                .is_none_or(|pattern| pattern.iter().all(|word| is_among(word, command)))
    })
}

/// The rule's pattern, if it is written out as a list. YAML reads such a list as Starlark does.
fn pattern(rule: &str) -> Option<Vec<Value>> {
    let list = rule
        .split_once("pattern")?
        .1
        .trim_start()
        .strip_prefix('=')?
        .trim_start();
    let mut depth = 0;
    let end = list.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    })?;
    let list = list.get(..=end)?;
    // YAML would take the name of a variable for a string.
    let has_names = list
        .split(['"', '\''])
        .step_by(2)
        .any(|between| between.contains(char::is_alphanumeric));
    serde_yaml::from_str(list).ok().filter(|_| !has_names)
}

/// A list in a pattern stands for any of its words.
fn is_among(word: &Value, command: &CommandWords) -> bool {
    match word {
        Value::Array(choices) => choices.iter().any(|choice| is_among(choice, command)),
        _ => word.as_str().is_none_or(|word| command.include(word)),
    }
}

fn server_prompts(config: &str, tool: &str) -> bool {
    let Ok(config) = switches::toml(config) else {
        return true;
    };
    let mut servers = config
        .get("mcp_servers")
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    servers.any(|(name, server)| {
        CommandWords::of(tool).include(name)
            && server.to_string().contains("approval_mode\":\"prompt\"")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_rule_matches_any_part_of_a_command() {
        let command = CommandWords::of("make && git push origin");
        for rules in [
            "prefix_rule(pattern=[\"git\", \"push\"], decision=\"prompt\")",
            "prefix_rule(pattern=['ls'])\r\nprefix_rule(\r\n  decision = 'prompt',\r\n  pattern = ['git', ['pull', 'push'],],\r\n)",
            "for tool in TOOLS:\n  prefix_rule(pattern=[tool], decision=\"prompt\")",
            "prefix_rule(pattern=[\"git\"], decision=ASK)",
            "# mine\rprefix_rule(pattern=[\"git\"], decision=\"prompt\")",
        ] {
            assert!(prompts_for(rules, &command), "{rules}");
        }
        for rules in [
            "prefix_rule(pattern=[\"git\", \"push\"], decision=\"allow\")",
            "prefix_rule(pattern=[\"git\", [\"pull\", \"fetch\"]], decision=\"prompt\")",
            "# prefix_rule(pattern=[\"git\"], decision=\"prompt\")",
        ] {
            assert!(!prompts_for(rules, &command), "{rules}");
        }
    }

    #[test]
    fn a_server_that_is_set_to_prompt_matches_its_own_tools() {
        let config = "[mcp_servers.my-db.tools.drop]\napproval_mode = \"prompt\"\n[mcp_servers.docs]\ncommand = \"x\"";
        assert!(server_prompts(config, "mcp__my_db__drop"));
        assert!(!server_prompts(config, "mcp__docs__find"));
    }
}
