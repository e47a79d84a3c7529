//! `sayso allow`, `ask` and `deny`, and what the `policy` commands say of short rules.

use super::FILE;
use crate::support::{Ran, Sandbox, json_lines};
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;

/// Calls of every kind that a rule can be about. A command is given as it is.
const CALLS: [&str; 29] = [
    "npm run lint",
    "npm run lint -- --fix",
    "npm run deploy",
    "NODE_OPTIONS=--require=./a.js npm run lint",
    "cd ../other-repo && npm run lint",
    "pytest -x",
    "uv run pytest tests",
    "python -m pytest",
    ".venv/bin/pytest",
    "uv run python a.py",
    "cat ../other-repo/README.md",
    "cat ../other-repo/.env",
    "grep -r KEY ../other-repo",
    "echo x > ../other-repo/README.md",
    "cat customer-data/a.csv",
    "cat customer-*/*.csv",
    "grep -r x .",
    "cat README.md",
    "acmectl ship",
    "env A=1 timeout 9 acmectl --env prod ship",
    "acmectl status",
    "npm i left-pad",
    "curl -s https://docs.python.org/3/",
    "curl -s https://paste.test/",
    "git push origin main",
    "git push --force origin main",
    "git -C ../other-repo push origin main",
    "mcp__linear__get_issue",
    "mcp__linear__delete_issue",
];

fn furnished() -> Sandbox {
    let sandbox = Sandbox::new();
    for file in [
        "README.md",
        "customer-data/a.csv",
        "../other-repo/README.md",
        "../other-repo/.env",
    ] {
        sandbox.write(file, "KEY=1\n");
    }
    sandbox.git(&["init", "--quiet", "--template=", "../other-repo"]);
    sandbox
}

fn needs(sandbox: &Sandbox) -> BTreeMap<&'static str, String> {
    let gate = sandbox.gate();
    let needs = |text: &'static str| {
        let mut call = sayso::wire::Call::shell(text, sandbox.project.to_str().unwrap());
        if text.starts_with("mcp__") {
            (call.tool, call.operation) = (text.into(), sayso::wire::Operation::Mcp("{}".into()));
        }
        (text, gate.explain(&call).needs.to_string())
    };
    CALLS.map(needs).into()
}

fn agree(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.at_terminal(args, "y\n").exits(0)
}

#[test]
fn each_wish_takes_one_command_and_changes_no_other_verdict() {
    let sandbox = furnished();
    let before = needs(&sandbox);
    let wishes: [(&[&str], &str, &str, &[&str]); 9] = [
        (
            &["allow", "npm run lint"],
            "`npm run lint` now runs unasked",
            "nobody",
            &["npm run lint", "npm run lint -- --fix"],
        ),
        (
            &["allow", "pytest"],
            "`pytest` now runs unasked",
            "nobody",
            &[
                "pytest -x",
                "uv run pytest tests",
                "python -m pytest",
                ".venv/bin/pytest",
            ],
        ),
        (
            &["allow", "--read", "../other-repo"],
            "reading `../other-repo` is now allowed",
            "nobody",
            &["cat ../other-repo/README.md"],
        ),
        (
            &["deny", "--read", "customer-data"],
            "reading `customer-data` is now forbidden",
            "forbidden",
            &[
                "cat customer-data/a.csv",
                "cat customer-*/*.csv",
                "grep -r x .",
            ],
        ),
        (
            &["allow", "--tool", "mcp__linear__get_*"],
            "now runs unasked",
            "nobody",
            &["mcp__linear__get_issue"],
        ),
        (
            &["ask", "acmectl", "ship"],
            "`acmectl ship` now always needs you",
            "human",
            &["acmectl ship", "env A=1 timeout 9 acmectl --env prod ship"],
        ),
        (
            &["deny", "npm install", "--user"],
            "`npm install` is now forbidden",
            "forbidden",
            &["npm i left-pad"],
        ),
        (
            &["allow", "--host", "*.python.org", "--shared"],
            "fetching from",
            "nobody",
            &["curl -s https://docs.python.org/3/"],
        ),
        (
            &["deny", "--host", "paste.test"],
            "is now forbidden",
            "forbidden",
            &["curl -s https://paste.test/"],
        ),
    ];
    for (args, says, need, calls) in wishes {
        agree(&sandbox, args).says(says);
        let mut expected = before.clone();
        expected.extend(calls.iter().map(|call| (*call, need.into())));
        assert_eq!(needs(&sandbox), expected, "{args:?}");
        agree(&sandbox, &[args, &["--remove"]].concat()).says("no longer");
        assert_eq!(needs(&sandbox), before, "{args:?}");
    }
}

#[test]
fn a_solo_project_frees_its_main_branch_with_one_line() {
    let sandbox = furnished();
    let mut expected = needs(&sandbox);
    sandbox.write(FILE, "schema_version: \"2.0.0\"\nprotected_branches: []\n");
    agree(&sandbox, &["policy", "pin"]).says("pushing to the default branch no longer");
    assert_eq!(
        expected
            .insert("git push origin main", "judge".into())
            .unwrap(),
        "human"
    );
    assert_eq!(needs(&sandbox), expected);
}

#[test]
fn a_rule_takes_a_human_and_a_yes_and_keeps_the_file_as_it_was() {
    let sandbox = Sandbox::new();
    let text = "\u{feff}# Ours\r\nschema_version: '2.0.0'\r\nrules:\r\n- ask: {tool: x} # why\r\n\r\n# The end\r\n";
    let file = sandbox.write(FILE, text);
    let args = [
        "deny",
        "--tool",
        "y",
        "--message",
        "Not here: ask.",
        "--shared",
    ];
    sandbox.feed(&args, "y\n").exits(1).says("only a human");
    Ran::at_terminal(sandbox.command(&args).env("CLAUDECODE", "1"), "y\n").exits(1);
    sandbox
        .at_terminal(&args, "n\n")
        .exits(2)
        .says("holds more than is pinned");
    sandbox
        .at_terminal(&["allow", "a && b", "--shared"], "y\n")
        .exits(1)
        .says("more than one plain command");
    sandbox
        .at_terminal(&["allow", "a", "--remove", "--shared"], "y\n")
        .exits(1)
        .says("no such rule");
    assert_eq!(fs::read_to_string(&file).unwrap(), text);
    agree(&sandbox, &args);
    let added = "# why\r\n- deny: {tool: y, message: \"Not here: ask.\"}\r\n";
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        text.replace("# why\r\n", added)
    );
    sandbox
        .at_terminal(&args, "")
        .exits(0)
        .says("in force already");
    for command in [
        "allow x",
        "deny x --remove",
        "ask x",
        "policy import codex",
        "approve --always",
    ] {
        sandbox
            .sayso(&["explain", &format!("sayso {command}")])
            .says("forbidden");
    }
}

#[test]
fn a_path_that_is_typed_in_a_subfolder_or_through_a_link_means_what_it_does_there() {
    let sandbox = furnished();
    sandbox.write("src/private/a", "");
    std::os::unix::fs::symlink("../../other-repo", sandbox.project.join("src/link")).unwrap();
    for path in ["private", "link"] {
        let mut command = sandbox.command(&["deny", "--read", path]);
        Ran::at_terminal(command.current_dir(sandbox.project.join("src")), "y\n").exits(0);
    }
    for path in [
        "src/private/a",
        "src/link/README.md",
        "../other-repo/README.md",
    ] {
        sandbox
            .sayso(&["explain", &format!("cat {path}")])
            .says("forbidden")
            .says("your rules for this project");
    }
}

#[test]
fn check_warns_of_a_rule_that_a_shape_or_another_layer_makes_void() {
    let sandbox = Sandbox::new();
    agree(&sandbox, &["deny", "make", "--user"]);
    let rules = "[{allow: {command: [sudo, git reset --hard, make lint, cargo test]}}, {allow: {write: .github/workflows}}, {deny: {tool: Bash}}, {allow: {command: python}}]";
    sandbox.write(FILE, format!("schema_version: 2.0.0\nrules: {rules}"));
    let report = sandbox
        .sayso(&["policy", "check", "--json"])
        .exits(0)
        .json();
    let warnings = report["warnings"].as_array().unwrap().iter();
    let mut named: Vec<_> = warnings
        .map(|warning| {
            warning["message"]
                .as_str()
                .unwrap()
                .split('`')
                .nth(1)
                .unwrap()
        })
        .collect();
    named.sort_unstable();
    named.dedup();
    assert_eq!(
        named,
        [
            "allow-git-reset-hard",
            "allow-make-lint",
            "allow-python",
            "allow-sudo",
            "allow-write-github-workflows",
            "deny-tool-bash"
        ]
    );
}

#[test]
fn test_takes_commands_with_what_they_need() {
    let sandbox = Sandbox::new();
    sandbox.write(
        FILE,
        "schema_version: 2.0.0\nrules: [{ask: {command: make ship}}]",
    );
    let cases = "{\"command\": \"make ship\", \"needs\": \"human\"}\n{\"command\": \"make\", \"needs\": \"nobody\"}\n";
    sandbox
        .feed(&["policy", "test", "-"], cases)
        .exits(2)
        .says("make: expected nobody, got judge")
        .says("1 of 2 cases passed");
    let results = json_lines(
        &sandbox
            .feed(&["policy", "test", "-", "--json"], cases)
            .stdout,
    );
    assert_eq!(
        [&results[0]["passed"], &results[1]["passed"]],
        [&json!(true), &json!(false)]
    );
    sandbox
        .feed(&["policy", "test", "-"], "{\"command\": \"ls\"}")
        .exits(1)
        .says("needs");
}

#[test]
fn an_allow_matches_only_a_command_that_starts_with_its_words_and_a_deny_matches_all_of_those() {
    let layer = |verb: &str| {
        format!("schema_version: 2.0.0\nrules: [{{{verb}: {{command: tool check all}}}}]")
    };
    let sandbox = Sandbox::new();
    let [allowing, denying] = ["allow", "deny"].map(|verb| {
        let constitution = Some(sandbox.write(format!("{verb}.yaml"), layer(verb)));
        sayso::Gate::open(sayso::Options {
            constitution,
            ..sandbox.options()
        })
        .unwrap()
    });
    // What may stand before a command, and whether it is set aside.
    let before = [
        ("", true),
        ("uv run ", true),
        ("timeout 9 ", true),
        ("CI=1 ", true),
        ("PATH=. ", false),
        ("LD_PRELOAD=a ", false),
        ("sudo ", false),
        ("ssh host ", false),
        ("other ", false),
        ("./", false),
        ("cd / && ", false),
        ("tool() { other; }; ", false),
    ];
    let words = [
        "check",
        "check",
        "check",
        "all",
        "all",
        "all",
        "allow",
        "ship",
        "--x",
        "'check all'",
        "$X",
    ];
    let (rng, mut allowed) = (&mut fastrand::Rng::with_seed(1), 0);
    for _ in 0..1500 {
        let (start, is_set_aside) = rng.choice(before).unwrap();
        let rest: Vec<_> = (0..rng.usize(1..=3))
            .map(|_| rng.choice(words).unwrap())
            .collect();
        let line = format!("{start}tool {}", rest.join(" "));
        let call = sayso::wire::Call::shell(&line, sandbox.project.to_str().unwrap());
        let is_meant = is_set_aside && rest.starts_with(&["check", "all"]) && !rest.contains(&"$X");
        assert_eq!(
            allowing.explain(&call).needs.to_string() == "nobody",
            is_meant,
            "{line}"
        );
        assert!(
            !is_meant || denying.explain(&call).needs.to_string() == "forbidden",
            "{line}"
        );
        allowed += usize::from(is_meant);
    }
    assert!(allowed > 15, "{allowed}");
}
