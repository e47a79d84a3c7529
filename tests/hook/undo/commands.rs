//! Removals that need nobody, git's discards, and `sayso undo` as an agent's call.

use super::claude;
use std::fs;
use std::os::unix::fs::symlink;

#[test]
fn removing_and_moving_what_is_kept_needs_nobody() {
    let agent = claude();
    agent.sandbox.write(".gitignore", "node_modules/\n");
    agent.files("src/a.py src/b.py tracked/.npmrc pkg/.mcp.json Jenkinsfile");
    agent.commit();
    agent.files("notes/a notes/b node_modules/a/b ../outside/a");
    agent.huge("huge");
    fs::create_dir(agent.path("empty")).unwrap();
    symlink("../outside", agent.path("link")).unwrap();
    let nobody = [
        "rm src/a.py",
        "rm -rf notes node_modules missing",
        "rm -f src/*.py && rm -f notes/*",
        "cd notes && rm a",
        "rmdir empty",
        "unlink link",
        "mv src/a.py src/b.py",
        "mv notes src/",
        "mkdir old && mv notes/a notes/b old",
    ];
    let judge = [
        "rm -rf \"$DIR\"",
        "rm link/a",
        "rm -r tracked",
        "rm -r pkg",
        "rm J*",
        "rm notes/[ab]",
        "rm -i src/a.py",
        "find notes -delete",
        "mv huge moved",
        "mv pkg lib",
        "mv notes ../outside",
        "mv link moved && cat moved/a",
        "touch notes/-r && cd notes && rm *",
        "rm -r notes; cd notes; rm a",
    ];
    let human = [
        "rm -rf link/",
        "rm Jenkinsfile",
        "rm -rf .git",
        "rm -rf .",
        "mv src/a.py huge",
        "mv notes .github",
        "mv notes/a .env && rm .env",
    ];
    for (needs, commands) in [
        ("nobody", &nobody[..]),
        ("judge", &judge),
        ("human", &human),
    ] {
        for command in commands {
            let explained = agent.explain(command);
            assert_eq!(
                explained["needs"], needs,
                "{command}: {}",
                explained["reason"]
            );
        }
    }
    // A complete constitution that was written without the fact means what it did.
    let built_in = fs::read_to_string(crate::support::source("policy/constitution.yaml")).unwrap();
    let (before, rest) = built_in
        .split_once("  - rule_id: agent-removes-what-is-kept")
        .unwrap();
    agent.sandbox.write(
        "older.yaml",
        [before, rest.split_once("\n\n").unwrap().1].concat(),
    );
    let older = agent.sandbox.sayso(&[
        "explain",
        "--json",
        "--constitution",
        "older.yaml",
        "rm src/a.py",
    ]);
    assert_eq!(older.json()["needs"], "judge");
}

#[test]
fn what_git_would_discard_is_copied_before_a_human_is_asked() {
    let agent = claude();
    agent.sandbox.write(".gitignore", "*.db\n");
    agent.files("src/a lib/b lib/same");
    agent.commit();
    for (command, lost) in [
        ("git reset --hard", "src/a lib/b"),
        ("cd src && git checkout -f main", "src/a lib/b"),
        ("git checkout HEAD -- src", "src/a"),
        ("git -C lib restore .", "lib/b"),
        ("git clean -fd", "new/c"),
        ("git clean -fdx", "new/c shop.db"),
        ("git clean -fX", "shop.db"),
    ] {
        for name in ["src/a", "lib/b", "new/c", "shop.db"] {
            agent.sandbox.write(name, command);
        }
        let count = lost.split(' ').count();
        let asked = agent.answers(&agent.shell(command), "ask");
        asked
            .says(&format!("Discards unsaved work in {count} file"))
            .says("A copy is kept for 7 days.");
        for name in lost.split(' ') {
            agent.sandbox.write(name, "gone");
        }
        agent.undo(&["--yes"]).exits(0);
        assert!(
            lost.split(' ').all(|name| agent.text(name) == command),
            "{command}"
        );
    }
}

#[test]
fn what_sayso_undo_would_restore_are_the_calls_writes() {
    let agent = claude();
    agent.files("notes .github/workflows/ci.yml");
    agent.send(&agent.prompt());
    let id = agent.copies().remove(0);
    agent.sandbox.write("notes", "gone");
    let effects = agent.explain("sayso undo --yes")["effects"].to_string();
    assert!(
        effects.contains(r#""action":"write""#) && effects.contains("notes"),
        "{effects}"
    );
    agent.lets("sayso undo --yes");
    assert_eq!(agent.copies().len(), 1);

    agent.sandbox.write(".github/workflows/ci.yml", "gone");
    for (command, needs) in [
        ("sayso undo --yes", "human"),
        (&format!("echo y | sayso undo {id} .github"), "human"),
        ("sayso undo -y notes", "judge"),
        ("sayso undo --list", "judge"),
        ("sayso undo --list --all", "forbidden"),
        ("cd .. && sayso undo --list", "forbidden"),
        ("env -u CLAUDECODE sayso undo notes", "forbidden"),
        ("unset CLAUDECODE; sayso undo notes", "forbidden"),
        ("CLAUDECODE= sayso undo notes", "forbidden"),
    ] {
        assert_eq!(agent.explain(command)["needs"], needs, "{command}");
    }
}
