//! What a newcomer is told after a common slip.

use crate::support::{Sandbox, source};

#[test]
fn a_slip_on_the_command_line_gets_the_right_tip() {
    let sandbox = Sandbox::new();
    for words in [
        &["explain", "git", "status"][..],
        &["check", "ls", "-la"],
        &["check", "--json", "git", "log"],
    ] {
        sandbox
            .sayso(words)
            .exits(1)
            .says("quote the whole command");
    }
    assert!(
        !sandbox
            .sayso(&["check", "--jsno", "ls"])
            .exits(1)
            .says("'--json'")
            .stderr
            .contains("quote")
    );
    sandbox
        .sayso(&["pin"])
        .exits(1)
        .says("'sayso policy pin' or 'sayso module pin'");
    sandbox
        .sayso(&["verify"])
        .exits(1)
        .says("'sayso log verify'");
    let decide = [
        "policy",
        "decide",
        "--actor=a",
        "--action=b",
        "--resource=c",
        "--context",
        "judged=true",
    ];
    sandbox
        .sayso(&decide)
        .exits(1)
        .says(r#"'{"judged": true}'"#);
}

#[test]
fn an_empty_report_says_why_it_is_empty() {
    let sandbox = Sandbox::new();
    sandbox.sayso(&["report"]).exits(0).says("sayso doctor");
    sandbox.sayso(&["check", "ls"]).exits(4);
    let day = sandbox.records()[0]["time"]
        .as_str()
        .unwrap()
        .split('T')
        .next()
        .unwrap()
        .to_owned();
    sandbox
        .sayso(&["report"])
        .exits(0)
        .says(&format!("1 tool call, {day}\n"));
    sandbox
        .sayso(&["report", "--until", "2001-01-01"])
        .exits(0)
        .says("on record for that time.");
}

#[test]
fn a_value_that_the_gate_spells_otherwise_is_warned_of() {
    let sandbox = Sandbox::new();
    let starter = std::fs::read_to_string(source("policy/constitution.yaml")).unwrap();
    for (conditions, help) in [
        ("program: npm install", Some("first operand")),
        (
            "program: npm, subcommand: [test, run lint]",
            Some("first operand"),
        ),
        ("program: /usr/bin/npm", Some("without its folder")),
        ("tool: mcp__github__*", Some("no wildcards")),
        ("host: 'https://example.test'", Some("name alone")),
        ("host: Example.test", Some("lower case")),
        ("path: secrets/**", Some("short `read` or `write` rule")),
        ("path: secrets/", Some("short `read` or `write` rule")),
        ("path: ~/notes", Some("absolute")),
        (
            "program: '[', subcommand: scripts/x.sh, path: My Notes/a.md, host: example.test",
            None,
        ),
    ] {
        let rule = "rule_id: r, effect: deny, actors: [coding_agent], actions: [execute], resources: [program]";
        sandbox.write(
            "c.yaml",
            format!("{starter}  - {{{rule}, conditions: {{{conditions}}}}}\n"),
        );
        let warnings = &sandbox
            .sayso(&["policy", "check", "--json", "c.yaml"])
            .exits(0)
            .json()["warnings"];
        let found = warnings[0]["help"].as_str();
        assert_eq!(found.is_some(), help.is_some(), "{conditions}: {warnings}");
        assert!(
            found.unwrap_or_default().contains(help.unwrap_or_default()),
            "{conditions}: {warnings}"
        );
    }
}
