//! The manual's recipes do what it says, and nothing else.

use super::{FILE, starter};
use crate::support::{Sandbox, json_lines, source};
use serde_json::{Value, json};

/// For each recipe in the manual's order: what its calls come to need, and those calls.
const CHANGED: [(&str, &[&str]); 4] = [
    (
        "nobody",
        &[
            "cargo test",
            "cargo test --workspace parser",
            "cargo test 2>&1 | tail -5",
        ],
    ),
    (
        "forbidden",
        &[
            "npm install",
            "npm i left-pad",
            "ls && npm install -D typescript",
            "bash -c 'npm install'",
        ],
    ),
    (
        "human",
        &["git push origin topic", "git -C . push -u origin topic"],
    ),
    ("nobody", &["mcp__github__get_issue"]),
];
const UNCHANGED: &[&str] = &[
    "cargo",
    "cargo build",
    "cargo publish",
    "cargo run test",
    "cargo test && rm -r src",
    "cargo test > /etc/hosts",
    "./cargo test",
    "PATH=. cargo test",
    "sudo cargo test",
    "npm",
    "npm --version",
    "npm test",
    "npm run install",
    "pnpm install",
    "echo npm install",
    "git",
    "git status",
    "git stash push",
    "git pull",
    "git push --force origin topic",
    "docker push image",
    "ls",
    "$TOOL test",
    "mcp__github__get_issues",
    "mcp__github__create_issue",
];

#[test]
fn each_recipe_changes_its_own_calls_and_no_other() {
    let manual = std::fs::read_to_string(source("docs/constitution.md")).unwrap();
    let recipes: Vec<_> = manual
        .split("```yaml\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert_eq!(recipes.len(), CHANGED.len());
    let calls: Vec<_> = CHANGED
        .iter()
        .flat_map(|(_, calls)| *calls)
        .chain(UNCHANGED)
        .collect();
    let request = |call: &&&str| {
        format!(
            "{}\n",
            if call.starts_with("mcp__") {
                json!({"tool": call})
            } else {
                json!({"command": call})
            }
        )
    };
    let sandbox = Sandbox::new();
    let explain = |added: &str| -> Vec<Value> {
        sandbox.write(FILE, starter(added));
        let args = [
            "explain",
            "--json",
            "--constitution",
            FILE,
            "--requests",
            "-",
        ];
        json_lines(
            &sandbox
                .feed(&args, calls.iter().map(request).collect::<String>())
                .exits(0)
                .stdout,
        )
    };
    let before = explain("");
    for (recipe, (needs, own)) in recipes.into_iter().zip(CHANGED) {
        assert!(
            starter("").replace("\n  #", "\n  ").contains(recipe),
            "the starter lacks {recipe}"
        );
        for ((call, before), after) in calls.iter().zip(&before).zip(explain(recipe)) {
            let expected = if own.contains(call) {
                needs
            } else {
                before["needs"].as_str().unwrap()
            };
            assert_eq!(after["needs"], expected, "{call} under {recipe}");
            assert_eq!(
                after["needs"] != before["needs"],
                own.contains(call),
                "{call}"
            );
            assert_eq!(
                after["reason"]
                    .as_str()
                    .unwrap()
                    .ends_with("Use pnpm instead."),
                own.contains(call) && needs == "forbidden"
            );
        }
    }
}
