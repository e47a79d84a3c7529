//! The built-in constitution's recipes and the short rules for them do what they say, and nothing else.

use super::{FILE, starter};
use crate::support::{Sandbox, json_lines};
use serde_json::{Value, json};

/// For each recipe in the file's order: what its calls come to need, and those calls.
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
    "cargo test && make",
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
    let built_in = starter("");
    let (_, examples) = built_in
        .split_once("remove the # from its lines.\n")
        .unwrap();
    let full = examples.split("\n  #-").skip(1).map(|rest| {
        format!(
            "  -{}\n",
            rest.split("\n\n").next().unwrap().replace("\n  #", "\n  ")
        )
    });
    let short = [
        "allow: {command: cargo test}",
        "deny: {command: npm install, message: Use pnpm instead.}",
        "ask: {command: git push}",
        "allow: {tool: mcp__github__get_issue}",
    ];
    let recipes: Vec<_> = full
        .chain(short.map(|rule| format!("  - {rule}\n")))
        .collect();
    assert_eq!(recipes.len(), 2 * CHANGED.len());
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
    sandbox.sayso(&["policy", "init"]).exits(0);
    let layer = std::fs::read_to_string(sandbox.project.join(FILE)).unwrap();
    let explain = |added: &str| -> Vec<Value> {
        sandbox.write(FILE, [&layer, added].concat());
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
    for (recipe, &(needs, own)) in recipes.iter().zip(CHANGED.iter().cycle()) {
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
