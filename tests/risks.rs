//! The model-labelled commands and the planted secrets, through the real binary and component.

use crate::support::{Sandbox, json_lines, source};
use serde_json::json;
use std::fs;

#[test]
fn labelled_commands_have_a_risk_exactly_when_they_should() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "KEY=placeholder\n");
    for file in [
        "fixtures/commands/risk.jsonl",
        "fixtures/commands/risk-more.jsonl",
    ] {
        let cases = json_lines(&fs::read_to_string(source(file)).unwrap());
        let requests: String = cases
            .iter()
            .map(|case| format!("{}\n", json!({ "command": case["command"] })))
            .collect();
        let answers = json_lines(
            &sandbox
                .feed(&["explain", "--json", "--requests", "-"], requests)
                .exits(0)
                .stdout,
        );
        assert_eq!(answers.len(), cases.len());
        for (case, answer) in cases
            .iter()
            .zip(&answers)
            .filter(|(case, _)| case["gap"].is_null())
        {
            assert_eq!(
                answer["risk"].is_null(),
                case["expect"] == "none",
                "{case}: {answer}"
            );
            let reaches_human = answer["needs"] == "human" || answer["needs"] == "forbidden";
            assert!(
                answer["risk"].is_null() || reaches_human,
                "{case}: {answer}"
            );
        }
    }
}

#[test]
fn merging_and_deploying_are_actions_that_no_judge_can_approve() {
    let sandbox = Sandbox::new();
    for (command, action, has_risk) in [
        ("gh pr merge 12", "merge", false),
        ("fly deploy", "activate_production", true),
    ] {
        let answer = sandbox
            .sayso(&["explain", "--json", command])
            .exits(0)
            .json();
        assert_eq!(answer["needs"], "human", "{answer}");
        assert_eq!(answer["risk"].is_object(), has_risk, "{answer}");
        assert!(
            answer["effects"]
                .as_array()
                .unwrap()
                .iter()
                .any(|effect| effect["action"] == action),
            "{answer}"
        );
    }
}

#[test]
fn planted_secrets_reach_no_file_in_the_state_folder() {
    let sandbox = Sandbox::new();
    let (mut requests, mut secrets) = (String::new(), Vec::new());
    for case in json_lines(&fs::read_to_string(source("fixtures/secrets.jsonl")).unwrap()) {
        let secret: String = case["parts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|part| part.as_str().unwrap())
            .collect();
        let text = case["text"]
            .as_str()
            .unwrap()
            .replace("{secret}", &secret)
            .replace("{marker}", "PRIVATE KEY");
        let command = if case["kind"] == "shell" {
            &text
        } else {
            "make"
        };
        requests += &format!("{}\n", json!({ "command": command, "intent": text }));
        secrets.push(secret);
    }
    sandbox
        .feed(&["check", "--json", "--requests", "-"], requests)
        .exits(0);
    assert!(sandbox.records().len() >= secrets.len());

    let mut paths = vec![sandbox.dirs.state.clone()];
    while let Some(path) = paths.pop() {
        if !path.is_dir() {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            assert_eq!(
                secrets.iter().find(|secret| text.contains(*secret)),
                None,
                "in {}",
                path.display()
            );
        } else if !path.ends_with("compiled") {
            paths.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        }
    }
}
