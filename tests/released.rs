//! What release 0.1.0 stored opens whole.
//!
//! The fixture is a state folder that it wrote for `/home/dev/shop`: a pin of the user's that forbids `yarn`, one
//! of the project's that forbids `bower`, and 26 records in both modes, with a judged call, an opinion and an approval.

use crate::support::{Ran, Sandbox, json_lines, source};
use sayso::wire::sha256;
use std::fs;

/// The digest of that release's component, which the folder keeps.
const RELEASED_MODULE: &str = "e1fa03aca4ce82088ef8258ec5f03fae2c02b4cfff970d0f730874dfef299b61";

fn upgraded() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut tar = sandbox.program("tar");
    tar.arg("-xzf")
        .arg(source("fixtures/released/state-0.1.0.tar.gz"))
        .arg("-C")
        .arg(&sandbox.dirs.state);
    Ran::of(&mut tar, "").exits(0);
    // A project's pin is filed under its path.
    let pin = |project: &[u8]| {
        sandbox
            .dirs
            .state
            .join(format!("pins/{}.json", sha256(project)))
    };
    fs::rename(
        pin(b"/home/dev/shop"),
        pin(sandbox.project.as_os_str().as_encoded_bytes()),
    )
    .unwrap();
    sandbox
}

#[test]
fn its_log_is_read_whole_and_new_records_join_its_chain() {
    let sandbox = upgraded();
    sandbox
        .sayso(&["log", "verify"])
        .exits(0)
        .says("26 records");
    sandbox
        .sayso(&["log", "show"])
        .exits(0)
        .says("git reset --hard");
    sandbox
        .sayso(&["log", "show", "19"])
        .exits(0)
        .says("It builds the project, as asked.");
    sandbox.sayso(&["report"]).exits(0).says("2 answers");
    sandbox.config("version: 2\nmode: enforce\n");
    sandbox.sayso(&["check", "pwd"]).exits(0);
    sandbox
        .sayso(&["log", "verify"])
        .exits(0)
        .says("27 records");
    sandbox
        .sayso(&["replay"])
        .exits(0)
        .says("19 exactly as recorded");
}

#[test]
fn its_pins_hold() {
    let sandbox = upgraded();
    sandbox
        .sayso(&["explain", "bower install"])
        .says("no-bower");
    let mut elsewhere = sandbox.command(&["explain", "yarn"]);
    Ran::of(elsewhere.current_dir(&sandbox.home), "").says("no-yarn");
}

#[test]
fn its_records_can_be_tried_under_new_rules() {
    let sandbox = upgraded();
    sandbox.write(
        "new.yaml",
        "schema_version: \"2.0.0\"\nrules:\n  - deny: {command: cat}\n",
    );
    let ran = sandbox
        .sayso(&["replay", "--json", "--constitution", "new.yaml"])
        .exits(2);
    let found = json_lines(&ran.stdout);
    let calls = |change: &str| {
        let of_kind = found.iter().filter(|found| found["change"] == change);
        of_kind
            .map(|found| found["call"].as_str().unwrap())
            .collect::<Vec<_>>()
    };
    assert!(calls("tightened").contains(&"cat src/app.py"), "{ran:#?}");
    assert!(calls("loosened").contains(&"bower install"), "{ran:#?}");
    assert!(calls("failed").is_empty(), "{ran:#?}");
}

#[test]
fn a_module_of_its_contract_sends_calls_to_a_human_with_the_remedy() {
    let sandbox = upgraded();
    let pin = format!(
        r#"{{"version": 1, "digest": "{RELEASED_MODULE}", "file": "/home/dev/rule.wasm"}}"#
    );
    sandbox.write(sandbox.dirs.state.join("pins/module.json"), pin);
    sandbox
        .sayso(&["check", "pwd"])
        .exits(3)
        .says("contract 1.0.0")
        .says("sayso module pin");
    sandbox
        .at_terminal(&["module", "pin", "--remove"], "y\n")
        .exits(0);
    sandbox.sayso(&["check", "pwd"]).exits(4);
}
