//! `changes`, in real git repositories.

use super::{FILE, commit, project, starter};
use crate::support::{Ran, Sandbox, json_lines};
use std::fs;

const WORKFLOW: &str = ".github/workflows/ci.yml";

/// A project with a workflow and a source file on `main`, and a new branch checked out.
fn branched(added: &str) -> Sandbox {
    let sandbox = project(added);
    sandbox.write(WORKFLOW, "on: push\n");
    sandbox.write("src/lib.rs", "// code\n");
    commit(&sandbox);
    sandbox.git(&["switch", "--quiet", "--create", "topic"]);
    sandbox
}

fn changes(sandbox: &Sandbox, actor: &str, more: &[&str]) -> Ran {
    sandbox.sayso(
        &[
            &[
                "policy", "changes", "--json", "--base", "main", "--actor", actor,
            ],
            more,
        ]
        .concat(),
    )
}

/// Each refused path as `change path`.
fn refused(ran: &Ran) -> Vec<String> {
    let lines = json_lines(&ran.stdout)
        .into_iter()
        .filter(|line| line["allowed"] == false);
    lines
        .map(|line| {
            format!(
                "{} {}",
                line["change"].as_str().unwrap(),
                line["path"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
fn a_branch_cannot_grant_itself_a_protected_change() {
    let sandbox = branched("");
    let grant = "  - {rule_id: mine, effect: allow, actors: [coding_agent], actions: [change_protected_surface], resources: [protected_surface]}\n";
    sandbox.write(FILE, starter(grant));
    sandbox.write(WORKFLOW, "on: never\n");
    sandbox.write("src/lib.rs", "// better code\n");
    let granted = commit(&sandbox);
    assert_eq!(
        refused(&changes(&sandbox, "coding_agent", &[]).exits(2)),
        [format!("modified {WORKFLOW}"), format!("modified {FILE}")]
    );
    changes(&sandbox, "human_maintainer", &[]).exits(0);

    // Once a human has merged the grant, the same kind of change passes.
    sandbox.git(&["branch", "--force", "main", &granted]);
    sandbox.write(WORKFLOW, "on: push\n");
    commit(&sandbox);
    changes(&sandbox, "coding_agent", &[])
        .exits(0)
        .says("\"matched_rule\":\"mine\"");
}

#[test]
fn both_sides_of_a_rename_count_from_any_folder() {
    let sandbox = branched("");
    sandbox.git(&["mv", WORKFLOW, "src/ci.yml"]);
    sandbox.git(&["mv", "src/lib.rs", ".github/workflows/odd\n\"é\".yml"]);
    commit(&sandbox);
    sandbox.git(&["config", "diff.relative", "true"]);
    let mut command = sandbox.command(&[
        "policy",
        "changes",
        "--json",
        "--base",
        "main",
        "--actor",
        "coding_agent",
    ]);
    let ran = Ran::of(command.current_dir(sandbox.project.join("src")), "").exits(2);
    assert_eq!(
        refused(&ran),
        [
            format!("deleted {WORKFLOW}"),
            "added .github/workflows/odd\n\"é\".yml".into()
        ]
    );
}

#[test]
fn a_link_does_not_take_a_change_out_of_protection() {
    let sandbox = project("");
    let link = |path: &str, text: &str| {
        std::os::unix::fs::symlink(text, sandbox.project.join(path)).unwrap()
    };
    for file in ["ci/mcp.json", "editor/tasks.json", "notes.md"] {
        sandbox.write(file, "{}");
    }
    link(".mcp.json", "ci/current");
    link("ci/current", "../ci/./mcp.json");
    link(".vscode", "editor");
    link("ci/root", "..");
    commit(&sandbox);
    sandbox.git(&["switch", "--quiet", "--create", "topic"]);
    for file in [
        "ci/mcp.json",
        "editor/tasks.json",
        "editor/theme.json",
        "mine/settings.json",
        "notes.md",
    ] {
        sandbox.write(file, "[]");
    }
    link(".claude", "mine");
    link("away", "/notes.md");
    link("readme.md", "notes.md");
    commit(&sandbox);
    assert_eq!(
        refused(&changes(&sandbox, "coding_agent", &[]).exits(2)),
        [
            "added .claude",
            "added away",
            "modified ci/mcp.json",
            "modified editor/tasks.json",
            "added editor/theme.json",
            "added mine/settings.json"
        ]
    );
}

#[test]
fn only_the_branchs_own_changes_count_and_the_base_as_it_is_now_decides() {
    let sandbox = branched("");
    fs::remove_file(sandbox.project.join("src/lib.rs")).unwrap();
    commit(&sandbox);
    changes(&sandbox, "coding_agent", &[]).exits(0);
    sandbox.git(&["switch", "--quiet", "main"]);
    let keep = "  - {rule_id: keep, effect: deny, actors: [coding_agent], actions: [delete], resources: [workspace], conditions: {path: src/lib.rs}}\n";
    sandbox.write(FILE, starter(keep));
    commit(&sandbox);
    assert_eq!(
        refused(&changes(&sandbox, "coding_agent", &["--head", "topic"]).exits(2)),
        ["deleted src/lib.rs"]
    );
}

#[test]
fn another_vocabulary_works_and_its_file_is_protected_wherever_it_is() {
    let sandbox = Sandbox::new();
    let law = "schema_version: 1.0.0\nconstitution_version: '1'\nlifecycle_state: effective\n\
               actor_classes: {human_maintainer: {}, author: {}}\nactions: [amend_constitution, propose]\n\
               resource_classes: [constitution, draft]\nrules:\n\
               - {rule_id: amend, effect: allow, actors: [human_maintainer], actions: [amend_constitution], \
                  resources: [constitution], conditions: {reviewed: true}}\n";
    sandbox.write("gov/law.yaml", law);
    commit(&sandbox);
    sandbox.git(&["switch", "--quiet", "--create", "topic"]);
    sandbox.write("gov/law.yaml", format!("{law}# amended\n"));
    sandbox.write("notes.md", "");
    commit(&sandbox);
    let run = |actor, more: &[&str]| {
        changes(
            &sandbox,
            actor,
            &[&["--constitution", "./gov//law.yaml"], more].concat(),
        )
    };
    assert_eq!(
        refused(&run("author", &[]).exits(2)),
        ["modified gov/law.yaml"]
    );
    assert_eq!(
        refused(&run("author", &["--ordinary", "propose:draft"]).exits(2)).len(),
        2
    );
    run("human_maintainer", &[]).exits(2);
    run("human_maintainer", &["--context", r#"{"reviewed": true}"#]).exits(0);
    changes(&sandbox, "coding_agent", &[])
        .exits(0)
        .says("the built-in constitution decides");

    sandbox.write("gov/law.yaml", law.replace("effective", "draft"));
    sandbox.git(&["branch", "--force", "main", &commit(&sandbox)]);
    sandbox.write("notes.md", "More.");
    commit(&sandbox);
    run("author", &[]).exits(1).says("not `effective`");
}

#[test]
fn what_cannot_be_decided_is_an_error() {
    let sandbox = branched("");
    changes(&sandbox, "stranger", &[])
        .exits(1)
        .says("not an actor class");
    changes(&sandbox, "coding_agent", &["--head=--output=x"])
        .exits(1)
        .says("is not a commit");
    changes(
        &sandbox,
        "coding_agent",
        &["--constitution", "nowhere.yaml"],
    )
    .exits(1)
    .says("there is no nowhere.yaml");
    changes(&sandbox, "coding_agent", &["--constitution", "src"])
        .exits(1)
        .says("not a regular file");
    changes(&sandbox, "coding_agent", &["--pin", "00"])
        .exits(1)
        .says("nothing is decided");
}
