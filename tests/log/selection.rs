//! Which calls the screens show: one project's, several people's, and none of `doctor`'s.

use super::{ENFORCE, with_allows};
use crate::support::{Ran, Sandbox, json_lines};
use std::fs;

#[test]
fn every_screen_can_keep_to_one_project() {
    let sandbox = with_allows(2);
    let other = sandbox.home.join("billing");
    fs::create_dir(&other).unwrap();
    Ran::of(
        sandbox
            .command(&["check", "echo invoice"])
            .current_dir(&other),
        "",
    )
    .exits(0);
    sandbox.write("enforce.yaml", ENFORCE);
    for (project, calls) in [("billing", 1), ("../billing", 1), (".", 2), ("bill", 0)] {
        let only = |words: &[&str]| {
            sandbox
                .sayso(&[words, &["--project", project]].concat())
                .exits(0)
        };
        assert_eq!(
            only(&["report", "--json"]).json()["calls"],
            calls,
            "{project}"
        );
        assert_eq!(
            only(&["log", "show"]).stdout.matches("echo ").count(),
            calls
        );
        assert_eq!(
            json_lines(&only(&["log", "show", "--json"]).stdout).len(),
            calls
        );
        assert_eq!(only(&["replay", "--json"]).json()["replayed"], calls);
        assert_eq!(
            only(&["replay", "--json", "--config", "enforce.yaml"]).json()["same"],
            calls
        );
    }
}

#[test]
fn the_report_reads_several_logs_each_once_and_names_one_that_is_broken() {
    let (me, ada, bo) = (with_allows(1), with_allows(2), with_allows(3));
    let copy = me.home.join("from-bo");
    fs::rename(bo.dirs.state.join("log"), &copy).unwrap();
    let folders = [ada.dirs.state.clone(), ada.dirs.state.join("log"), copy];
    let mut words = vec!["report", "--json", "--log"];
    words.extend(folders.iter().map(|folder| folder.to_str().unwrap()));
    assert_eq!(me.sayso(&words).exits(0).json()["calls"], 5);
    ada.tamper(|lines| lines[0] = lines[0].replace("call-1", "call-9"));
    me.sayso(&words)
        .says(&format!("the log in {} is broken", folders[1].display()));
    me.sayso(&["report", "--log", "."])
        .exits(1)
        .says("it has no file named like");
}

#[test]
fn calls_are_listed_in_local_time() {
    let sandbox = with_allows(1);
    let time: jiff::Timestamp = sandbox.records()[0]["time"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    let local = jiff::tz::Offset::constant(9)
        .to_datetime(time)
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string();
    Ran::of(sandbox.command(&["log", "show"]).env("TZ", "JST-9"), "").says(&local);
}

#[test]
fn doctors_tests_are_left_out_or_labelled() {
    let sandbox = Sandbox::new();
    let event = serde_json::json!({
        "hook_event_name": "PreToolUse", "session_id": "doctor-1", "cwd": sandbox.project,
        "tool_name": "Bash", "tool_input": {"command": "sayso uninstall"},
    });
    sandbox
        .feed(&["hook", "claude-code"], event.to_string())
        .exits(0);
    sandbox
        .sayso(&["log", "show"])
        .says("No tool call is on record");
    sandbox
        .sayso(&["log", "show", "--all"])
        .says("a test by `sayso doctor`");
    sandbox.write("enforce.yaml", ENFORCE);
    sandbox
        .sayso(&["replay", "--config", "enforce.yaml"])
        .says("Replayed 0 calls");
}
