//! `pin`, and who may run it.

use super::{CARGO_TEST, FILE, commit, project, starter};
use crate::support::{Ran, Sandbox};
use sayso::pins;
use sayso::wire::sha256;
use std::fs;
use std::path::Path;

fn pin(sandbox: &Sandbox, more: &[&str]) -> Ran {
    sandbox.at_terminal(&[&["policy", "pin"], more].concat(), "y\n")
}

/// What `cargo test` needs in a folder.
fn needs_in(sandbox: &Sandbox, folder: &Path) -> String {
    let ran = Ran::of(
        sandbox
            .command(&["explain", "--json", "cargo test"])
            .current_dir(folder),
        "",
    );
    ran.exits(0).json()["needs"].as_str().unwrap().into()
}

fn needs(sandbox: &Sandbox) -> String {
    needs_in(sandbox, &sandbox.project)
}

fn drift(sandbox: &Sandbox) -> String {
    let options = sandbox.options();
    pins::drift(&options.store(), &options.workspace)
        .unwrap()
        .unwrap_or_default()
}

#[test]
fn only_pinned_bytes_are_in_force() {
    let sandbox = project(CARGO_TEST);
    assert_eq!(needs(&sandbox), "judge");
    assert!(drift(&sandbox).contains("is not pinned"));
    sandbox
        .at_terminal(&["policy", "pin"], "\n")
        .exits(2)
        .says("+ `cargo test` now runs unasked")
        .says("Nothing was changed");
    assert_eq!(needs(&sandbox), "judge");

    pin(&sandbox, &[]).exits(0);
    assert_eq!(
        (needs(&sandbox), drift(&sandbox)),
        ("nobody".into(), String::new())
    );
    assert!(
        sandbox
            .records()
            .last()
            .unwrap()
            .to_string()
            .contains(&sha256(starter(CARGO_TEST).as_bytes()))
    );
    sandbox.write(FILE, starter(""));
    sandbox.sayso(&["check", "ls"]).says("differs from its pin");
    fs::remove_file(sandbox.project.join(FILE)).unwrap();
    assert!(drift(&sandbox).contains("is gone"));
    assert_eq!(needs(&sandbox), "nobody");

    pin(&sandbox, &["--remove"])
        .exits(0)
        .says("- `cargo test` no longer runs unasked");
    assert_eq!(needs(&sandbox), "judge");
}

#[test]
fn a_projects_pin_covers_its_worktrees_and_lifts_no_denial_of_the_users() {
    let sandbox = project(CARGO_TEST);
    commit(&sandbox);
    sandbox.git(&["worktree", "add", "--quiet", "../side"]);
    sandbox.git(&["clone", "--quiet", ".", "../clone"]);
    let everywhere = || {
        ["project", "side", "clone"].map(|folder| needs_in(&sandbox, &sandbox.home.join(folder)))
    };
    pin(&sandbox, &[]).exits(0);
    assert_eq!(everywhere(), ["nobody", "nobody", "judge"]);
    sandbox.write(
        sandbox.dirs.config.join("constitution.yaml"),
        starter(&CARGO_TEST.replace("allow", "deny")),
    );
    pin(&sandbox, &["--user"]).exits(0);
    assert_eq!(everywhere(), ["forbidden"; 3]);
}

#[test]
fn pinning_takes_a_terminal_that_no_agent_started_and_refusals_are_recorded() {
    let sandbox = project(CARGO_TEST);
    sandbox
        .feed(&["policy", "pin", "--yes"], "y\n")
        .exits(1)
        .says("not a terminal");
    let marks = [
        "CLAUDECODE",
        "CODEX_THREAD_ID",
        "GEMINI_CLI",
        "COPILOT_CLI",
        "PI_CODING_AGENT",
        "OPENCODE",
        "AI_AGENT",
    ];
    for mark in marks {
        Ran::at_terminal(
            sandbox.command(&["policy", "pin", "--yes"]).env(mark, "1"),
            "",
        )
        .exits(1)
        .says(mark);
    }
    assert_eq!(needs(&sandbox), "judge");
    let refusals = sandbox
        .records()
        .into_iter()
        .filter(|record| record.to_string().contains("\"allowed\":false"));
    assert_eq!(refusals.count(), marks.len() + 1);
}

#[test]
fn a_file_that_the_gate_could_not_use_is_not_pinned() {
    let sandbox = Sandbox::new();
    pin(&sandbox, &[])
        .exits(1)
        .says("`sayso policy init` writes one");
    for (yaml, complaint) in [
        (
            starter("")
                .replace("coding_agent", "bot")
                .replace("fetch", "get"),
            "actor class `coding_agent`, action `fetch`",
        ),
        (
            starter("").replace("state: effective", "state: draft"),
            "`lifecycle_state` is `draft`",
        ),
        (starter("oops: 1"), "has 1 mistake"),
    ] {
        sandbox.write(FILE, yaml);
        pin(&sandbox, &[]).exits(1).says(complaint);
    }
    sandbox.write(FILE, starter(""));
    pin(&sandbox, &["--pin", &sha256(b"other")])
        .exits(1)
        .says("SHA-256");
    assert!(!sandbox.dirs.state.join("pins").exists());
}

#[test]
fn a_damaged_pin_decides_nothing_until_it_is_made_again() {
    for folder in ["pins", "kept"] {
        let sandbox = project(CARGO_TEST);
        pin(&sandbox, &[]).exits(0);
        for entry in fs::read_dir(sandbox.dirs.state.join(folder)).unwrap() {
            fs::write(entry.unwrap().path(), starter("")).unwrap();
        }
        sandbox.sayso(&["explain", "cargo test"]).exits(1);
        pin(&sandbox, &[]).exits(0).says("cannot be used");
        assert_eq!(needs(&sandbox), "nobody");
    }
}

#[test]
fn the_constitution_in_force_is_protected_wherever_it_is() {
    let sandbox = project("");
    sandbox.write("law.yaml", starter(""));
    for (file, needs) in [(FILE, "human"), ("law.yaml", "forbidden")] {
        let ran = sandbox.sayso(&[
            "explain",
            "--json",
            "--constitution",
            file,
            &format!("echo x >> {file}"),
        ]);
        assert_eq!(ran.exits(0).json()["needs"], needs);
    }
}
