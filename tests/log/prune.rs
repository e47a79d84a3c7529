//! What records name, what they share, and removing the old ones.

use super::{STARTER, with_allows};
use crate::support::{Ran, Sandbox};
use sayso::log::FileLog;
use sayso::wire::sha256;
use std::fs;

#[test]
fn records_name_the_user_the_machine_and_the_project() {
    let sandbox = Sandbox::new();
    sandbox.git(&["commit", "--quiet", "--allow-empty", "--message=First"]);
    sandbox.git(&["worktree", "add", "--quiet", "../other"]);
    let mut check = sandbox.command(&["check", "ls"]);
    Ran::of(
        check
            .env("USER", "ada")
            .current_dir(sandbox.home.join("other")),
        "",
    );
    let machine = Ran::of(sandbox.program("uname").arg("-n"), "").stdout;
    let body = &sandbox.records()[0]["body"];
    assert_eq!(
        (&body["user"], &body["machine"]),
        (&"ada".into(), &machine.trim().into())
    );
    assert_eq!(body["project"], sandbox.project.to_str().unwrap());
}

#[test]
fn pruning_removes_old_segments_and_what_only_they_named() {
    let sandbox = with_allows(1);
    let kept = |text: &str| {
        sandbox
            .dirs
            .state
            .join("kept")
            .join(sha256(text.as_bytes()))
    };
    let [old, pinned, shared] =
        ["old", "pinned", "shared"].map(|name| format!("{STARTER}# {name}\n"));
    let check_under = |text: &str| {
        sandbox.write("rules.yaml", text);
        sandbox
            .sayso(&["check", "ls", "--constitution", "rules.yaml"])
            .exits(0);
    };
    for text in [&old, &pinned, &shared] {
        check_under(text);
    }
    // Three of these fill a segment.
    let long = format!("echo {}", "a ".repeat(1_500_000));
    sandbox.check_all([&long, &long, &long]);
    check_under(&shared);
    sandbox.write(".sayso/constitution.yaml", &pinned);
    sandbox.at_terminal(&["policy", "pin"], "y\n").exits(0);

    let prune = |before| sandbox.at_terminal(&["log", "prune", "--before", before], "");
    sandbox
        .sayso(&["log", "prune", "--before", "0s"])
        .exits(1)
        .says("only a human");
    prune("1d").exits(0).says("Nothing was removed");
    assert!(sandbox.segment(1).exists());
    prune("0s").exits(0).says("Removed records 1 to 7");
    let left = [&old, &pinned, &shared].map(|text| kept(text).exists());
    assert_eq!(
        (sandbox.segment(1).exists(), left),
        (false, [false, true, true])
    );
    let records = sandbox.records();
    let recorded = &records.last().unwrap()["body"];
    assert_eq!(recorded["command"], "prune");
    assert!(
        recorded["subject"]
            .as_str()
            .unwrap()
            .ends_with(records[0]["prev"].as_str().unwrap())
    );
    sandbox.verify().exits(0).says("from number 8 on");
    sandbox.sayso(&["replay"]).exits(0);
    sandbox.harmless().exits(0);
    prune("0s").exits(0).says("Nothing was removed");
}

#[test]
fn a_broken_log_is_not_pruned() {
    let sandbox = with_allows(3);
    sandbox.tamper(|lines| drop(lines.remove(1)));
    let log = FileLog::new(&sandbox.options().store());
    let refused = log.plan_prune(sayso::wire::chain::Timestamp::MAX, &|_, _| ());
    assert!(
        refused
            .unwrap_err()
            .to_string()
            .contains("record 2 was removed")
    );
    assert!(fs::exists(sandbox.segment(1)).unwrap());
}

#[test]
fn pruning_keeps_each_layer_that_a_remaining_record_was_decided_under() {
    let sandbox = with_allows(1);
    let deny = |args: &[&str]| {
        sandbox
            .at_terminal(&[&["deny"], args].concat(), "y\n")
            .exits(0)
    };
    deny(&["one", "--user"]);
    let long = format!("echo {}", "a ".repeat(1_500_000));
    sandbox.check_all([&long, &long, &long]);
    sandbox.write(".sayso/constitution.yaml", STARTER);
    sandbox.at_terminal(&["policy", "pin"], "y\n").exits(0);
    sandbox.harmless().exits(0);
    deny(&["two", "--user"]);
    sandbox
        .at_terminal(&["log", "prune", "--before", "0s"], "")
        .says("Removed records");
    sandbox.sayso(&["replay"]).exits(0);
}
