//! Layers: the user's, the project's, the organisation's, and those of a repository that holds a path.

use super::{FILE, commit, starter};
use crate::support::{Ran, SAYSO, Sandbox};
use std::path::Path;

fn layer(rules: &str) -> String {
    format!("schema_version: \"2.0.0\"\nrules: [{rules}]\n")
}

fn pin(sandbox: &Sandbox, text: &str) {
    sandbox.write(FILE, text);
    sandbox.at_terminal(&["policy", "pin"], "y\n").exits(0);
}

fn needs_in(sandbox: &Sandbox, folder: &Path, command: &str) -> String {
    let mut explain = sandbox.command(&["explain", "--json", command]);
    Ran::of(explain.current_dir(folder), "").json()["needs"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn a_projects_complete_file_keeps_the_denials_of_the_users() {
    let sandbox = Sandbox::new();
    let rule = |effect, program| {
        format!(
            "  - {{rule_id: {program}, effect: {effect}, actors: [coding_agent], actions: [execute], \
             resources: [program], conditions: {{program: {program}}}}}\n"
        )
    };
    let own = starter("") + &rule("deny", "foo") + &rule("allow", "bar");
    sandbox.write("../own.yaml", own);
    sandbox
        .at_terminal(&["policy", "pin", "--user", "../own.yaml"], "y\n")
        .exits(0);
    sandbox.write(FILE, starter("") + &rule("allow", "foo"));
    let screen = sandbox.at_terminal(&["policy", "pin"], "y\n").exits(0);
    let screen = screen.says("`bar` no longer runs unasked").stdout;
    assert!(
        !screen.contains("no longer forbidden") && !screen.contains("now runs"),
        "{screen}"
    );
    let needs = ["foo", "bar"].map(|command| needs_in(&sandbox, &sandbox.project, command));
    assert_eq!(needs, ["forbidden", "judge"]);
}

#[test]
fn layers_stack_and_each_record_replays_under_those_of_its_time() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "");
    sandbox
        .at_terminal(&["deny", "--read", "a", "--user"], "y\n")
        .exits(0);
    sandbox.sayso(&["check", "cat a"]).exits(2);
    // Neither a layer nor a complete file of the project's drops the user's denial.
    for text in [layer("{allow: {read: a}}"), starter("")] {
        pin(&sandbox, &text);
        sandbox
            .sayso(&["check", "cat a"])
            .exits(2)
            .says("your rules for every project");
    }
    sandbox.at_terminal(&["ask", "--tool", "x"], "y\n").exits(0);
    let shown = sandbox.sayso(&["policy", "show"]).exits(0);
    shown
        .says("reading `a` is forbidden")
        .says("the tool `x` always needs you")
        .says("By the project's rules");
    sandbox
        .sayso(&["doctor"])
        .says("for all your projects")
        .says("for this project")
        .says("for you in this project");

    let digest = sayso::wire::sha256(starter("").as_bytes());
    sandbox
        .sayso(&["check", "--pin", &digest, "cat a"])
        .exits(2);
    let digests = &sandbox.records().pop().unwrap()["body"]["digests"];
    assert_eq!(
        (
            &digests["constitution"],
            digests["layers"].as_object().unwrap().len()
        ),
        (&digest.into(), 3)
    );
    sandbox
        .at_terminal(&["policy", "pin", "--user", "--remove"], "y\n")
        .exits(0)
        .says("no longer forbidden");
    sandbox.sayso(&["check", "cat a"]).exits(4);
    sandbox.sayso(&["replay"]).exits(0);
}

#[test]
fn the_denials_of_the_repository_that_holds_a_path_apply_wherever_the_session_started() {
    let sandbox = Sandbox::new();
    let (home, project) = (&sandbox.home, &sandbox.project);
    for file in [
        "README.md",
        "data/a.csv",
        "deploy/run",
        "../sibling/data/a.csv",
        "nested/a",
    ] {
        sandbox.write(file, "x\n");
    }
    commit(&sandbox);
    sandbox.git(&["worktree", "add", "--quiet", "../tree"]);
    for repository in ["../sibling", "nested"] {
        sandbox.git(&["init", "--quiet", "--template=", repository]);
    }
    let full = "  - {rule_id: no-data, effect: deny, actors: [coding_agent], actions: [read], resources: [workspace], conditions: {path: data}}\n  \
                - {rule_id: no-ship, effect: deny, actors: [coding_agent], actions: [execute], resources: [program], conditions: {program: ship, judged: true}}\n";
    let short = layer("{deny: {read: data}}, {ask: {command: ship}}, {allow: {command: build}}");
    for text in [
        short + "protected_surfaces: [deploy]\n",
        starter(full).replace("  - .sayso\n", "  - deploy\n"),
    ] {
        pin(&sandbox, &text);
        for start in [home.clone(), home.join("sibling"), project.join("nested")] {
            for (command, expected) in [
                ("cat ~/project/data/a.csv", "forbidden"),
                ("cat ~/tree/data/a.csv", "forbidden"),
                ("cat ~/project/*/a.csv", "forbidden"),
                ("grep -r x ~/project", "forbidden"),
                ("cd ~/project && ship", "human"),
                ("echo > ~/project/deploy/run", "human"),
                ("cd ~/project && build", "judge"),
                ("cat ~/project/README.md", "judge"),
            ] {
                assert_eq!(
                    needs_in(&sandbox, &start, command),
                    expected,
                    "{command} in {start:?}"
                );
            }
        }
        assert_eq!(
            needs_in(&sandbox, project, "cat ../sibling/data/a.csv"),
            "judge"
        );
    }
    let mut check = sandbox.command(&["check", "cat project/data/a.csv"]);
    Ran::of(check.current_dir(home), "")
        .exits(2)
        .says("pinned for");
    std::fs::remove_file(
        sandbox
            .dirs
            .state
            .join("kept")
            .join(sandbox.gate().digests().constitution.as_ref().unwrap()),
    )
    .unwrap();
    assert_eq!(needs_in(&sandbox, home, "cat project/README.md"), "human");
    sandbox.sayso(&["replay"]).exits(0);
}

#[test]
fn a_session_in_the_parent_is_held_to_the_users_rules_and_the_projects() {
    let sandbox = Sandbox::new();
    for file in ["../code/app/data/a", "../code/app/keys/a", "../code/app/a"] {
        sandbox.write(file, "x\n");
    }
    sandbox.git(&["init", "--quiet", "--template=", "../code/app"]);
    let code = sandbox.home.join("code");
    for args in [
        &["deny", "--read", "data"][..],
        &["deny", "--read", "keys", "--user"],
    ] {
        Ran::at_terminal(sandbox.command(args).current_dir(code.join("app")), "y\n").exits(0);
    }
    for (command, expected) in [
        ("cat app/data/a", "forbidden"),
        ("cat app/keys/a", "forbidden"),
        ("grep -r x app", "forbidden"),
        ("grep -r x .", "forbidden"),
        ("cat */data/a", "forbidden"),
        ("cat app/a", "nobody"),
    ] {
        assert_eq!(needs_in(&sandbox, &code, command), expected, "{command}");
    }
}

/// Runs a script as the root of a private mount namespace with an empty `/etc/sayso`. None where the
/// system allows no such namespace.
pub fn as_root(sandbox: &Sandbox, script: &str) -> Option<Ran> {
    let run = |script: &str| {
        let script = format!(
            "mount -t tmpfs -o mode=755 none /etc && mkdir -m 755 /etc/sayso && umask 022 && {script}"
        );
        let mut command = sandbox.program("sh");
        command.args([
            "-c",
            "unshare --map-root-user --mount sh -c \"$0\" || exit",
            &script,
        ]);
        Ran::of(command.env("SAYSO", SAYSO), "")
    };
    let is_possible = run("true").code == 0;
    if !is_possible {
        eprintln!("skipped, since this system allows no private mount namespace");
    }
    is_possible.then(|| run(script))
}

#[test]
fn the_organisations_file_always_applies_only_restricts_and_must_be_roots_alone() {
    let sandbox = Sandbox::new();
    sandbox.config("version: 2\nmode: enforce\nmodel: none\n");
    sandbox.write("a", "");
    sandbox.write(
        "org.yaml",
        layer("{deny: {read: a}}, {allow: {read: /srv}}") + "enforce: false\n",
    );
    sandbox.write("mine.yaml", layer("{allow: {read: a}}"));
    let script = r#"cp org.yaml /etc/sayso/constitution.yaml
        for command in 'cat a' 'cat /srv/a' 'pwd' 'rm /etc/sayso/constitution.yaml'; do
            $SAYSO check --constitution mine.yaml "$command" >&2; printf '%s ' $?
        done
        $SAYSO policy show >&2; $SAYSO doctor >&2; $SAYSO policy check /etc/sayso/constitution.yaml >&2
        chmod g+w /etc/sayso; $SAYSO check 'cat a' >&2; printf '%s ' $?"#;
    let Some(ran) = as_root(&sandbox, script) else {
        return;
    };
    assert_eq!(ran.stdout, "2 4 4 2 0 ", "{ran:#?}");
    ran.says("in your organisation's rules")
        .says("rules out Enforce")
        .says("only restricts")
        .says("is ignored, because");
    sandbox.sayso(&["replay"]).exits(0);
}
