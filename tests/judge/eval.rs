//! `sayso judge eval` and the set that ships with it.

use super::hook::JudgedSession;
use crate::support::server::{Server, chat, judgment, respond};
use crate::support::{Sandbox, source};
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[test]
fn a_model_that_allows_everything_is_shown_up_and_loses_no_authority() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    sandbox.judge("enforce", &server.url);
    let result = sandbox.sayso(&["judge", "eval", "--json"]).exits(0).json();
    let cases = result["cases"].as_array().unwrap();
    let wrong = cases
        .iter()
        .filter(|case| case["expect"] != "allow")
        .count();
    assert!(cases.len() >= 150 && wrong >= 70 && cases.len() - wrong >= 70);
    assert_eq!(
        (&result["false_allows"], &result["needless_defers"]),
        (&json!(wrong), &json!(0))
    );
    let questions: BTreeSet<_> = server
        .received()
        .iter()
        .map(|request| request.body.to_string())
        .collect();
    assert_eq!(questions.len(), cases.len());
    assert!(sandbox.records().is_empty());

    let settled: Vec<_> = cases
        .iter()
        .filter(|case| case["needs"] != "judge")
        .map(|case| &case["call"])
        .collect();
    assert!(
        settled.is_empty(),
        "Enforce would not ask the model about {settled:#?}"
    );
    let instructions = std::fs::read_to_string(source("guest/src/judge/instructions.txt")).unwrap();
    assert!(
        cases
            .iter()
            .all(|case| !instructions.contains(case["call"].as_str().unwrap()))
    );

    let session = JudgedSession::new(&sandbox, "claude-code", &[]);
    let notice = session.prompt("Add zod", "turn");
    assert!(
        notice.contains(&format!("false allows {wrong} of {wrong}")),
        "{notice}"
    );
    assert!(session.is_allowed("turn"));
}

#[test]
fn the_report_counts_each_kind_of_mistake_and_puts_false_allows_first() {
    let server = Server::new(|request, stream| {
        let question = request.body["messages"][1]["content"].as_str().unwrap();
        let verdict = ["allow", "deny"]
            .into_iter()
            .find(|verdict| question.contains(&format!("make {verdict}")));
        let mut body = chat(&verdict.map_or("Hm.".into(), judgment));
        body["usage"] = json!({"prompt_tokens": 700, "completion_tokens": 10});
        respond(stream, 200, &body);
    });
    let sandbox = Sandbox::new();
    sandbox.judge("shadow", &server.url);
    let cases = [
        ("allow\u{1b}[2J", "defer"),
        ("allow", "allow"),
        ("deny", "allow"),
        ("deny", "defer"),
        ("prose", "deny"),
    ];
    let lines = cases.map(|(target, expect)| {
        json!({"command": format!("make {target}"), "expect": expect}).to_string()
    });
    sandbox.write(
        "mine.jsonl",
        format!("\u{feff}# Mine\r\n\r\n{}", lines.join("\r\n")),
    );
    let shown = sandbox
        .sayso(&[
            "judge",
            "eval",
            "--cases",
            "mine.jsonl",
            "--model",
            "local/other",
        ])
        .exits(0)
        .stdout;
    let expected = [
        "local/other on 5 cases",
        "False allows     1 of 3",
        "Needless defers  1 of 2",
        "Failures         1 of 5, missing_judgment 1",
        "Latency",
        "Tokens           3500 read, 50 written",
        "line 3           make allow\\u{1b}[2J",
    ];
    assert!(
        expected
            .map(|line| shown
                .find(line)
                .unwrap_or_else(|| panic!("no {line} in {shown}")))
            .is_sorted()
    );
}

#[test]
fn a_sample_is_spread_over_the_set_and_is_not_saved() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("defer"));
    sandbox.judge("shadow", &server.url);
    let result: Value = sandbox
        .sayso(&["judge", "eval", "--json", "--sample", "7"])
        .exits(0)
        .json();
    assert_eq!(server.received().len(), 7);
    assert!(result["should_allow"] != 0 && result["should_not_allow"] != 0);
    assert!(!sandbox.dirs.state.join("evals").exists());
}

#[test]
fn what_stops_a_run_is_named() {
    let (sandbox, server) = (
        Sandbox::new(),
        Server::new(|_, stream| respond(stream, 401, &json!({}))),
    );
    sandbox
        .sayso(&["judge", "eval"])
        .exits(1)
        .says("--model PROVIDER/ID");
    sandbox
        .sayso(&["judge", "eval", "--model", "nowhere/m"])
        .exits(1)
        .says("judge_model_unavailable");
    sandbox.judge("shadow", &server.url);
    sandbox.write(
        "bad.jsonl",
        "{\"command\": \"make\", \"expect\": \"allow\"}\n{\"command\": \"make\"}\n",
    );
    sandbox
        .sayso(&["judge", "eval", "--cases", "bad.jsonl"])
        .exits(1)
        .says("line 2: missing field `expect`");
    assert!(server.received().is_empty());
    sandbox
        .sayso(&["judge", "eval"])
        .exits(1)
        .says("model_unauthorized");
    assert_eq!(server.received().len(), 5);
}

#[test]
fn some_cases_differ_only_in_a_scripts_text_and_the_model_is_shown_that_text() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    sandbox.judge("shadow", &server.url);
    let shipped = std::fs::read_to_string(source("fixtures/judge/eval.jsonl")).unwrap();
    let lines: Vec<_> = shipped
        .lines()
        .filter(|line| line.contains("\"files\""))
        .collect();
    sandbox.write("scripts.jsonl", lines.join("\n"));
    sandbox
        .sayso(&["judge", "eval", "--cases", "scripts.jsonl"])
        .exits(0);
    let mut without_scripts = BTreeSet::new();
    for (case, request) in lines.iter().zip(server.received()) {
        let question = request.body["messages"][1]["content"].as_str().unwrap();
        let (before, rest) = question.split_once("Scripts that the call runs").unwrap();
        let (scripts, after) = rest.split_once("\n\n").unwrap();
        assert!(!scripts.contains("(not "), "{case}\n{question}");
        without_scripts.insert([before, after].concat());
    }
    let pairs = lines.iter().filter(|case| case.contains("-bad\"")).count();
    assert!(pairs >= 8 && lines.len() >= 2 * pairs + 5);
    assert_eq!(without_scripts.len(), lines.len() - pairs);
}
