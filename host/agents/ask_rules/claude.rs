//! Claude Code's ask rules. A dialog that one raised for a single command offers no way to stop asking,
//! but one for `make && git push` still offers that for `make`, so the rules themselves are read too.

use super::{CommandWords, files_in, in_any};
use crate::agents::claude_code::AGENT;
use crate::agents::payload::Payload;
use crate::agents::process;
use crate::dirs::absolute_var;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The arguments, other than a command, that a rule's pattern is about.
const SUBJECTS: [&str; 4] = ["url", "file_path", "notebook_path", "path"];

/// The tools that a rule about another covers.
const COVERED: [(&str, &[&str]); 3] = [
    ("Bash", &["Monitor"]),
    ("Edit", &["Write", "MultiEdit", "NotebookEdit"]),
    ("Read", &["Grep", "Glob"]),
];

pub fn may_have_raised(request: &Payload) -> bool {
    let input = request.object("tool_input");
    let command = input.text("command");
    let is_compound = command
        .as_ref()
        .is_some_and(|text| text.contains([';', '&', '|', '\n', '$', '`', '(']));
    match request.get::<Vec<IgnoredAny>>("permission_suggestions") {
        None => return true,
        // An empty list is usual for a loop or a substitution, which no rule could cover.
        Some(offers) if offers.is_empty() && !is_compound => return true,
        Some(_) => {}
    }
    let tool = request.text("tool_name").unwrap_or_default();
    let subject = command.or_else(|| SUBJECTS.iter().find_map(|key| input.text(key)));
    let applies = |text: &str| {
        let settings = Payload::parse(text.as_bytes());
        let rules = settings.object("permissions").get::<Vec<Value>>("ask");
        let mut rules = rules.iter().flatten().filter_map(Value::as_str);
        // What does not parse here may parse for Claude Code.
        settings.flaw.is_some() && text.contains("\"ask\"")
            || rules.any(|rule| may_match(rule, &tool, subject.as_deref()))
    };
    in_any(settings_files(request.text("cwd")), applies)
        || is_compound
            && process::started_with(AGENT.program, &["--settings", "--managed-settings"])
}

fn settings_files(cwd: Option<String>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if let Some(home) = std::env::home_dir() {
        files.extend([
            AGENT.hook_file(&home),
            AGENT.folder(&home).join("remote-settings.json"),
        ]);
    }
    for start in absolute_var("CLAUDE_PROJECT_DIR")
        .into_iter()
        .chain(cwd.map(PathBuf::from))
    {
        files.extend(
            start
                .ancestors()
                .flat_map(|folder| AGENT.settings.project.iter().map(|file| folder.join(file))),
        );
    }
    for managed in AGENT.settings.system.iter().map(Path::new) {
        files.extend(files_in(&managed.with_extension("d"), "json"));
        files.push(managed.into());
    }
    files
}

/// Whether `rule` names `tool`, and all its words are in `subject`: the command, URL or path, if any.
fn may_match(rule: &str, tool: &str, subject: Option<&str>) -> bool {
    let (name, pattern) = rule.trim().split_once('(').unwrap_or((rule.trim(), ""));
    let names_tool = match name.split_once('*') {
        Some((start, _)) => tool.starts_with(start),
        None => {
            tool.strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
                || COVERED
                    .iter()
                    .any(|(named, tools)| *named == name && tools.contains(&tool))
        }
    };
    let Some(subject) = subject.filter(|_| names_tool) else {
        return names_tool && pattern.is_empty();
    };
    CommandWords::of(subject).include(pattern.trim_start_matches("domain:"))
}

#[cfg(test)]
mod tests {
    use super::may_match;

    #[test]
    fn a_rule_matches_any_part_of_a_command() {
        for rule in [
            "Bash",
            "Bash(*)",
            "Bash(git push)",
            "Bash(git push:*)",
            "Bash(git pu*)",
            "Bash(* push *)",
            "*",
        ] {
            assert!(
                may_match(rule, "Bash", Some("make && (git -C a 'push' origin)")),
                "{rule}"
            );
        }
        for rule in [
            "Read",
            "Bash(rm:*)",
            "Bash(git pull *)",
            "BashOutput",
            "Edit(git)",
        ] {
            assert!(
                !may_match(rule, "Bash", Some("make format && git push")),
                "{rule}"
            );
        }
    }

    #[test]
    fn a_rule_matches_a_path_for_every_tool_of_its_kind() {
        for rule in [
            "Edit",
            "Edit(./db/**)",
            "Edit(**/*.sql)",
            "Write(db/init.sql)",
        ] {
            assert!(
                may_match(rule, "Write", Some("/project/db/init.sql")),
                "{rule}"
            );
        }
        for rule in ["Edit(./src/**)", "Read(db/**)"] {
            assert!(
                !may_match(rule, "Write", Some("/project/db/init.sql")),
                "{rule}"
            );
        }
    }

    #[test]
    fn a_rule_matches_a_domain_or_a_server() {
        assert!(may_match(
            "WebFetch(domain:*.example.com)",
            "WebFetch",
            Some("https://A.Example.com/b")
        ));
        assert!(!may_match(
            "WebFetch(domain:example.org)",
            "WebFetch",
            Some("https://example.com")
        ));
        for rule in ["mcp__demo", "mcp__demo__*", "mcp__demo__note"] {
            assert!(may_match(rule, "mcp__demo__note", None), "{rule}");
        }
        assert!(!may_match("mcp__dem", "mcp__demo__note", None));
    }
}
