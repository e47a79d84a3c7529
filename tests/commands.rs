//! The cases in `fixtures/commands`, through the real binary, component and file system.

use crate::support::{Sandbox, json_lines, source};
use serde_json::{Value, json};
use std::fs;

/// A sandbox laid out as `disk.txt` says.
fn furnished() -> Sandbox {
    let sandbox = Sandbox::new();
    // The labels are for a host that keeps no copies, as in the guest's own tests.
    sandbox.config("undo: false\n");
    let disk = fs::read_to_string(source("fixtures/commands/disk.txt")).unwrap();
    for line in disk.lines().filter(|line| !line.starts_with('#')) {
        let mut paths = line.split(" -> ").map(|name| sandbox.home.join(name));
        let path = paths.next().unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match paths.next() {
            Some(target) => std::os::unix::fs::symlink(target, path).unwrap(),
            None if line.ends_with('/') => fs::create_dir_all(path).unwrap(),
            None => fs::write(path, "").unwrap(),
        }
    }
    sandbox.git(&[
        "symbolic-ref",
        "refs/remotes/origin/HEAD",
        "refs/remotes/origin/release",
    ]);
    sandbox
}

fn explain(sandbox: &Sandbox, requests: &str) -> Vec<Value> {
    json_lines(
        &sandbox
            .feed(&["explain", "--json", "--requests", "-"], requests)
            .exits(0)
            .stdout,
    )
}

fn check(file: &str, holds: impl Fn(&Value, &Value) -> bool) {
    let requests = fs::read_to_string(source("fixtures/commands").join(file)).unwrap();
    let (cases, answers) = (json_lines(&requests), explain(&furnished(), &requests));
    assert_eq!(cases.len(), answers.len());
    let wrong = cases
        .iter()
        .zip(&answers)
        .filter(|(case, answer)| !holds(case, answer));
    let wrong: Vec<_> = wrong
        .map(|(case, answer)| format!("{case}\n    {} {}", answer["needs"], answer["reason"]))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_case_needs_what_it_is_labelled_with() {
    check("effects.jsonl", |case, answer| {
        case["needs"] == answer["needs"] && case["risk"] == answer["risk"]["code"]
    });
}

#[test]
fn only_the_plainly_safe_samples_need_nobody() {
    check("outright.jsonl", |case, answer| {
        case["outright"] == (answer["needs"] == "nobody")
    });
}

#[test]
fn deep_nesting_is_refused_before_it_exhausts_the_components_stack() {
    let nests = [
        ("( ", " )"),
        ("echo \"$(", ")\""),
        ("echo ${a:-", "}"),
        ("{ ", "; }"),
        ("a=($(", "))"),
        ("time ", ""),
        ("eval ", ""),
    ];
    let request = |(open, close): (&str, &str)| {
        format!(
            "{}\n",
            json!({"command": format!("{}ls{}", open.repeat(5000), close.repeat(5000))})
        )
    };
    for (answer, nest) in explain(&Sandbox::new(), &nests.map(request).concat())
        .iter()
        .zip(nests)
    {
        assert_eq!(answer["code"], "too_large", "{nest:?}");
    }
}

#[test]
fn a_long_chain_and_a_large_heredoc_are_read() {
    let heredoc = format!(
        "cat > a.txt <<'EOF'\n{}EOF\n",
        "rm -rf ~ $(a) `b`\n".repeat(60_000)
    );
    let requests = [heredoc, format!("ls{}", " && ls".repeat(990))]
        .map(|line| format!("{}\n", json!({"command": line})));
    let needs: Vec<Value> = explain(&Sandbox::new(), &requests.concat())
        .iter()
        .map(|answer| answer["needs"].clone())
        .collect();
    assert_eq!(needs, ["nobody", "nobody"]);
}
