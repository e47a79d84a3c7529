//! Exact replay, and "what would have changed?".

use super::chain::forge;
use super::{ENFORCE, STARTER, with_allows};
use crate::support::server::Server;
use crate::support::{Sandbox, json_lines};
use sayso::log::FileLog;
use sayso::runtime::BUILT_IN;
use sayso::wire::sha256;
use std::fs;

fn rule(effect: &str, program: &str) -> String {
    format!(
        "  - {{rule_id: {effect}-{program}, effect: {effect}, actors: [coding_agent], actions: [execute], \
         resources: [program], conditions: {{program: {program}}}}}\n"
    )
}

/// Each finding of a what-if run, as `change seq verdict`.
fn what_if(sandbox: &Sandbox, flag: &str, text: &str) -> Vec<String> {
    let file = sandbox.write("what-if", text);
    let ran = sandbox.sayso(&["replay", "--json", flag, file.to_str().unwrap()]);
    let mut findings = json_lines(&ran.stdout);
    assert!(findings.pop().is_some(), "{ran:#?}");
    ran.exits(if findings.is_empty() { 0 } else { 2 });
    let told = findings.iter().map(|found| {
        format!(
            "{} {} {}",
            found["change"], found["seq"], found["after"]["verdict"]
        )
    });
    told.map(|text| text.replace('"', "")).collect()
}

#[test]
fn replay_needs_nothing_of_today_asks_no_model_and_writes_nothing() {
    let (sandbox, judge) = (Sandbox::new(), Server::judging("allow"));
    let own = sandbox.write("own.yaml", STARTER.to_owned() + &rule("deny", "make"));
    for mode in ["shadow", "enforce"] {
        sandbox.judge(mode, &judge.url);
        sandbox.check_all(["cat notes", &format!("make {mode}"), "git reset --hard"]);
        sandbox
            .sayso(&["check", "make", "--constitution", own.to_str().unwrap()])
            .exits(2);
    }
    std::os::unix::fs::symlink("/etc/shadow", sandbox.project.join("notes")).unwrap();
    fs::remove_file(&own).unwrap();
    sandbox.config("mode: [");

    let (state, asked) = (sandbox.state(), judge.received().len());
    sandbox
        .sayso(&["replay"])
        .exits(0)
        .says("10 exactly as recorded");
    assert!(state == sandbox.state() && asked == judge.received().len());
    // A later build of Sayso finds this one's component there.
    assert!(sandbox.options().store().kept(&sha256(BUILT_IN)).unwrap() == BUILT_IN);

    FileLog::new(&sandbox.options().store())
        .inflate(95)
        .unwrap();
    sandbox
        .sayso(&["replay"])
        .exits(0)
        .says("95 exactly as recorded");
}

#[test]
fn a_log_replays_in_the_component_that_wrote_it_and_in_no_other() {
    let (sandbox, example, digest) = crate::modules::with_example();
    sandbox.config("version: 2\nmode: shadow\n");
    sandbox
        .sayso(&["check", "git push origin release/1.0", "--module", example])
        .exits(2);
    sandbox
        .sayso(&["replay"])
        .exits(0)
        .says("1 exactly as recorded");
    let standard = crate::support::source("policy/sayso.wasm");
    sandbox
        .sayso(&["replay", "--module", standard.to_str().unwrap()])
        .exits(2)
        .says("loosened");
    fs::remove_file(sandbox.dirs.state.join("kept").join(digest)).unwrap();
    sandbox.sayso(&["replay"]).exits(2).says("is missing");
}

#[test]
fn any_departure_from_the_record_is_a_failure() {
    const STATUS: &str = r#"{"status":{"fault":null,"current":true}}"#;
    let twice = format!("{STATUS},{STATUS}");
    for (from, to, told) in [
        (
            r#""verdict":"allow""#,
            r#""verdict":"deny""#,
            "differs in its verdict",
        ),
        (
            r#""message":""#,
            r#""message":"!"#,
            "differs in its message",
        ),
        (STATUS, &twice, "left a recorded answer unused"),
        (
            STATUS,
            "",
            "called `status` where the record has no such call",
        ),
        (
            r#""shell":"echo call-1""#,
            r#""shell":"make""#,
            "asked a question that the record does not answer",
        ),
    ] {
        let sandbox = with_allows(1);
        sandbox.tamper(|lines| forge(&mut lines[0], from, to));
        fs::remove_file(sandbox.dirs.state.join("log/head")).unwrap();
        sandbox.verify().exits(0);
        sandbox.sayso(&["replay"]).exits(2).says(told);
    }
}

#[test]
fn another_constitution_lists_what_it_loosens_first() {
    let sandbox = with_allows(1);
    sandbox.check_all(["make", "pwd", "git reset --hard"]);
    assert!(what_if(&sandbox, "--constitution", STARTER).is_empty());
    let changed = [
        STARTER,
        &rule("deny", "echo"),
        &rule("allow", "make"),
        &rule("allow", "git"),
    ]
    .concat();
    assert_eq!(
        what_if(&sandbox, "--constitution", &changed),
        ["loosened 2 allow", "tightened 1 deny"]
    );
    sandbox.write("bad.yaml", "rules: 3");
    sandbox
        .sayso(&["replay", "--constitution", "bad.yaml"])
        .exits(1)
        .says("not valid");
    sandbox
        .sayso(&["replay", "--config", "bad.yaml"])
        .exits(1)
        .says("cannot use the config");
}

#[test]
fn a_path_that_is_no_longer_protected_is_known_and_a_newly_protected_one_is_not() {
    let sandbox = with_allows(1);
    std::os::unix::fs::symlink("scripts", sandbox.project.join(".husky")).unwrap();
    sandbox.check_all(["touch scripts", "touch notes"]);
    assert_eq!(
        what_if(
            &sandbox,
            "--constitution",
            &STARTER.replace("  - \"**/.husky\"\n", "")
        ),
        ["loosened 2 allow"]
    );
    // Where the new path led at the time was never looked up.
    let more = STARTER.replace("  - \"**/.husky\"\n", "  - \"**/.husky\"\n  - deploy\n");
    assert!(what_if(&sandbox, "--constitution", &more).contains(&"unknown 3 null".into()));
}

#[test]
fn enforce_is_tried_on_shadows_opinions_and_no_answer_is_invented() {
    let (sandbox, judge) = (Sandbox::new(), Server::judging("allow"));
    sandbox.check_all(["make unjudged"]);
    sandbox.judge("shadow", &judge.url);
    sandbox.check_all(["make judged", "pwd"]);
    assert_eq!(
        what_if(&sandbox, "--config", ENFORCE),
        ["loosened 2 allow", "loosened 4 allow", "unknown 1 null"]
    );
    let same_judge = format!("{ENFORCE}model: {{provider: local, id: mock}}\n");
    assert_eq!(
        what_if(&sandbox, "--config", &same_judge)[0],
        "loosened 2 allow"
    );
    let other_judge = same_judge.replace("mock", "other");
    assert_eq!(
        what_if(&sandbox, "--config", &other_judge),
        ["loosened 4 allow", "unknown 1 null", "unknown 2 null"]
    );
    assert_eq!(judge.received().len(), 1);
}
