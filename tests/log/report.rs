//! The rules that the report proposes, and untrusted text in every view.

use super::{ENFORCE, requests};
use crate::support::{Ran, SAYSO, Sandbox, json_lines};
use serde_json::Value;

fn rules(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.sayso(&["report", "--json"]).exits(0).json()["rules"]
        .as_array()
        .unwrap()
        .clone()
}

/// Pastes the commands from the screen into a terminal, and counts the calls that then need nobody.
fn settled_by_pasting(sandbox: &Sandbox, commands: &[&str]) -> usize {
    let screen = sandbox.sayso(&["report"]).exits(0).stdout;
    for line in screen
        .lines()
        .filter(|line| line.starts_with("sayso allow"))
    {
        let mut shell = sandbox.program("sh");
        shell.args(["-c", &line.replacen("sayso", "\"$0\"", 1), SAYSO]);
        Ran::at_terminal(&mut shell, "y\n").exits(0);
    }
    let arguments = ["check", "--json", "--requests", "-"];
    let answers = json_lines(&sandbox.feed(&arguments, requests(commands)).exits(0).stdout);
    answers
        .iter()
        .filter(|answer| answer["needs"] == "nobody")
        .count()
}

#[test]
fn a_proposed_rule_is_the_narrowest_that_covers_what_was_seen() {
    for (seen, expected) in [
        (
            ["acmectl pr view 12", "acmectl pr view 13"],
            "command: acmectl pr view",
        ),
        (
            ["npm run lint", "npm run lint -- --fix"],
            "command: npm run lint",
        ),
        (["uv run pytest tests/a.py", "pytest -x"], "command: pytest"),
        (
            ["python3 tools/gen.py 1", "python3 tools/gen.py 2"],
            "command: python3 tools/gen.py",
        ),
        (
            ["acmectl list --all -n 1", "acmectl list --all -n 2"],
            "command: acmectl list --all -n",
        ),
        (["acmectl", "acmectl"], "command: acmectl, exact: true"),
        (
            ["curl -s https://a.test/1", "curl -s https://a.test/2"],
            "host: a.test",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.check_all(seen);
        let proposed: Vec<_> = rules(&sandbox)
            .iter()
            .map(|rule| rule["yaml"].clone())
            .collect();
        assert_eq!(proposed, [format!("  - allow: {{{expected}}}")]);
        assert_eq!(settled_by_pasting(&sandbox, &seen), 2, "{expected}");
    }
}

#[test]
fn proposed_rules_load_and_save_what_they_claim() {
    let sandbox = Sandbox::new();
    let commands = [
        &["cargo test"; 5][..],
        &["make && cargo test"; 3],
        &["cargo test && cat /srv/notes"; 2],
        &["just once"],
    ]
    .concat();
    sandbox.check_all(&commands);
    assert_eq!(
        rules(&sandbox)
            .iter()
            .map(|rule| &rule["calls"])
            .collect::<Vec<_>>(),
        [5, 3]
    );
    assert_eq!(settled_by_pasting(&sandbox, &commands), 8);
    assert!(
        !Value::from(rules(&sandbox)).to_string().contains("cargo"),
        "that rule is in force by now"
    );
}

#[test]
fn no_rule_is_proposed_for_a_risk_or_for_what_runs_anything() {
    let sandbox = Sandbox::new();
    let commands = [
        "git reset --hard",
        "git reset HEAD",
        "npm publish",
        "$TOOL build",
        "make $GOAL",
        "python3.12 -c 'print(1)'",
        "python3 -",
        "bash -c \"$X\"",
        "node -e 1",
        "ssh host uptime",
        "curl -d x example.test",
        "rm -r ../x",
    ];
    sandbox.check_all([commands; 3].concat());
    assert_eq!(rules(&sandbox), [Value::Null; 0]);
}

#[test]
fn escapes_and_line_breaks_stay_text_in_every_view_and_in_proposed_rules() {
    let sandbox = Sandbox::new();
    let commands = [
        ["make '\u{1b}[2J\nEVIL: \"}\\ \u{202e}\u{9b}\r#'"; 2],
        ["make true"; 2],
        ["make 1.0"; 2],
    ]
    .concat();
    sandbox.check_all(&commands);
    sandbox.write("enforce.yaml", ENFORCE);
    let views: [&[&str]; 3] = [
        &["log", "show"],
        &["log", "show", "1"],
        &["replay", "--config", "enforce.yaml"],
    ];
    for view in views {
        let screen = sandbox.sayso(view).says("[2J\\").stdout;
        let raw = |c: char| c != '\n' && c.is_control() || c == '\u{202e}';
        assert!(
            !screen.contains(raw) && !screen.contains("\nEVIL"),
            "{screen}"
        );
    }
    assert!(!sandbox.sayso(&["report"]).stdout.contains("[2J"));
    assert_eq!(settled_by_pasting(&sandbox, &commands), 2);
}

#[test]
fn json_keeps_every_character_and_shows_none_that_a_terminal_acts_on() {
    let (sandbox, command) = (
        Sandbox::new(),
        "make '\u{7f}\u{85}\u{9b}2J\u{2028}\u{202e}\u{e0041}'",
    );
    let answer = sandbox.check_all([command]).stdout;
    let shown = sandbox.sayso(&["log", "show", "--json"]).exits(0).stdout;
    assert_eq!(shown, std::fs::read_to_string(sandbox.segment(1)).unwrap());
    for line in [answer, shown] {
        assert!(
            line.trim_end()
                .bytes()
                .all(|byte| matches!(byte, b' '..=b'~')),
            "{line:?}"
        );
        assert!(json_lines(&line)[0].to_string().contains(command), "{line}");
    }
}
