//! Codex's rules: each `prefix_rule`, and the approval modes of MCP servers.
//!
//! An allow at a dialog would override a rule that asks, so those are matched loosely: a false match costs
//! only a dialog that the user would have had without Sayso. Those that allow are matched exactly.

use super::{RuleSources, plain_commands};
use crate::agents::settings_file::{self, files_in};
use crate::wire::{Call, Operation};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Whether a rule of the user's may have raised the dialog for `call`.
pub fn may_have_raised(call: &Call, sources: &RuleSources) -> bool {
    let folders = folders(Path::new(&call.cwd).ancestors(), sources);
    match &call.operation {
        Operation::Shell(command) => {
            let words = LooseWords::of(command);
            in_any(rule_files(folders), |rules| prompts_for(rules, &words))
                || in_any([Path::new(SYSTEM).join("requirements.toml")], |text| {
                    text.contains("prefix_rules") && says(text, "prompt")
                })
        }
        Operation::Mcp(_) => in_any(folders.map(|folder| folder.join("config.toml")), |config| {
            server_prompts(config, &call.tool)
        }),
        _ => false,
    }
}

/// Whether rules that allow cover every command in `call`.
pub fn allows(call: &Call, sources: &RuleSources) -> bool {
    let Operation::Shell(text) = &call.operation else {
        return false;
    };
    let mut patterns = Vec::new();
    for file in rule_files(folders(std::iter::empty(), sources)) {
        if !is_trusted(&file, sources) {
            continue;
        }
        let text = settings_file::read(&file)
            .ok()
            .flatten()
            .unwrap_or_default();
        let rules = prefix_rules(&text).into_iter();
        let allowing = rules.filter(|rule| {
            let plainly = !rule.contains("decision") || says(rule, "allow");
            plainly && !says(rule, "prompt") && !says(rule, "forbidden")
        });
        patterns.extend(allowing.filter_map(|rule| pattern(&rule)));
    }
    let is_covered = |command: &String| {
        let words = shlex::split(command).unwrap_or_default();
        patterns.iter().any(|pattern| begins_with(&words, pattern))
    };
    plain_commands(text).is_some_and(|commands| commands.iter().all(is_covered))
}

/// Codex loads the rules that came with a project only once the user has trusted that project.
fn is_trusted(rule_file: &Path, sources: &RuleSources) -> bool {
    let is_in_trusted_project = || {
        let project = rule_file.ancestors().nth(3)?.to_str()?;
        let config = settings_file::load(&sources.folder.join("config.toml")).ok()?;
        Some(config.get("projects")?.get(project)?.get("trust_level")? == "trusted")
    };
    rule_file.starts_with(&sources.folder)
        || rule_file.starts_with(SYSTEM)
        || is_in_trusted_project() == Some(true)
}

fn begins_with(words: &[String], pattern: &[Value]) -> bool {
    let fits = |(wanted, word): (&Value, &String)| {
        wanted == word
            || wanted
                .as_array()
                .is_some_and(|choices| choices.iter().any(|choice| choice == word))
    };
    (1..=words.len()).contains(&pattern.len()) && pattern.iter().zip(words).all(fits)
}

/// The folders that Codex takes settings from, with those in `also`.
fn folders<'a>(
    also: impl Iterator<Item = &'a Path>,
    sources: &RuleSources<'a>,
) -> impl Iterator<Item = PathBuf> {
    also.chain(sources.project.into_iter().flat_map(Path::ancestors))
        .map(|folder| folder.join(".codex"))
        .chain([sources.folder.clone(), SYSTEM.into()])
}

fn rule_files(folders: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    folders.flat_map(|folder| files_in(&folder.join("rules"), "rules"))
}

/// Whether `applies` to the text of any of `files`. One that is there and cannot be read may hold any rule.
fn in_any(files: impl IntoIterator<Item = PathBuf>, applies: impl Fn(&str) -> bool) -> bool {
    files.into_iter().any(|file| {
        settings_file::read(&file).map_or(true, |text| {
            text.is_some_and(|text| applies(text.trim_start_matches('\u{feff}')))
        })
    })
}

const SYSTEM: &str = "/etc/codex";

/// Whether `text` holds this word as a string.
fn says(text: &str, word: &str) -> bool {
    text.contains(&format!("\"{word}\"")) || text.contains(&format!("'{word}'"))
}

/// The text of each rule in a file, which is a Starlark program.
pub(super) fn prefix_rules(file: &str) -> Vec<String> {
    let lines = file.trim_start_matches('\u{feff}').split(['\n', '\r']);
    let code: Vec<_> = lines
        .filter(|line| !line.trim_start().starts_with('#'))
        .collect();
    code.join("\n")
        .split("prefix_rule")
        .skip(1)
        .map(String::from)
        .collect()
}

/// A rule whose pattern or decision is computed may match anything.
fn prompts_for(rules: &str, command: &LooseWords) -> bool {
    prefix_rules(rules).iter().any(|rule| {
        let computed =
            rule.contains("decision") && !says(rule, "allow") && !says(rule, "forbidden");
        (says(rule, "prompt") || computed)
            && pattern(rule)
                .is_none_or(|pattern| pattern.iter().all(|word| is_among(word, command)))
    })
}

/// The rule's pattern, if it is written out as a list. YAML reads such a list as Starlark does.
pub(super) fn pattern(rule: &str) -> Option<Vec<Value>> {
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
fn is_among(word: &Value, command: &LooseWords) -> bool {
    match word {
        Value::Array(choices) => choices.iter().any(|choice| is_among(choice, command)),
        _ => word.as_str().is_none_or(|word| command.include(word)),
    }
}

fn server_prompts(config: &str, tool: &str) -> bool {
    let Ok(config) = settings_file::toml(config) else {
        return true;
    };
    let mut servers = config
        .get("mcp_servers")
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    servers.any(|(name, server)| {
        LooseWords::of(tool).include(name)
            && server.to_string().contains("approval_mode\":\"prompt\"")
    })
}

/// The words of a command or a rule, without their case, quotes and punctuation.
struct LooseWords(Vec<String>);

impl LooseWords {
    fn of(text: &str) -> Self {
        let plain = text.replace(['"', '\'', '\\'], "").to_lowercase();
        let words = plain.split(|c: char| !c.is_alphanumeric());
        Self(
            words
                .filter(|word| !word.is_empty())
                .map(String::from)
                .collect(),
        )
    }

    /// Whether every word of `pattern` is among these.
    fn include(&self, pattern: &str) -> bool {
        Self::of(pattern)
            .0
            .iter()
            .all(|wanted| self.0.contains(wanted))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_rule_matches_any_part_of_a_command() {
        let command = LooseWords::of("make && git push origin");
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
