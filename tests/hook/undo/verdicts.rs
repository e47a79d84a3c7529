//! What is copied, and what that does to a verdict.

use super::claude;
use crate::hook::{every_agent, with};
use crate::support::Ran;
use serde_json::json;
use std::fs;

#[test]
fn every_agent_s_prompt_copies_what_a_script_could_destroy() {
    for agent in every_agent() {
        agent.files("edited src/committed");
        agent.sandbox.write(".gitignore", "*.db\nnode_modules/\n");
        agent.commit();
        agent.sandbox.write("edited", "unsaved");
        agent.files("notes/idea shop.db node_modules/a/index.js build/by-hand staged/a");
        agent.sandbox.git(&["add", "staged"]);
        let git = || super::tree(&agent.path(".git"));
        let (before, git_before) = (super::tree(&agent.sandbox.project), git());

        agent.send(&agent.prompt()).exits(0);
        assert!(git() == git_before, "{}", agent.name);
        assert!(!agent.has_stored("contents of src/committed") && !agent.has_stored("index.js"));
        for folder in ["notes", "build", "staged"] {
            fs::remove_dir_all(agent.path(folder)).unwrap();
        }
        agent.sandbox.write("edited", "gone");
        agent.sandbox.write("shop.db", "");
        agent.undo(&["--yes"]).exits(0).says("Restored 5 files");
        assert_eq!(
            super::tree(&agent.sandbox.project),
            before,
            "{}",
            agent.name
        );
    }
}

#[test]
fn a_prompt_copies_only_what_has_changed_and_works_outside_git() {
    let agent = claude();
    fs::remove_dir_all(agent.path(".git")).unwrap();
    agent.files("a node_modules/b");
    agent.sandbox.write("small", vec![1; 500_000]);
    for name in ["large", "twin"] {
        agent.sandbox.write(name, vec![2; 2_000_000]);
    }
    for turn in 0..4 {
        agent.sandbox.write("a", format!("turn {}", turn / 2));
        agent.send(&agent.prompt());
    }
    assert_eq!(agent.copies().len(), 2);
    let stored: usize = agent.store().values().map(|(_, bytes)| bytes.len()).sum();
    assert!((2_500_000..2_510_000).contains(&stored), "{stored}");
    assert!(!agent.has_stored("node_modules"));
    fs::remove_file(agent.path("small")).unwrap();
    let mut from_below = agent.sandbox.command(&["undo", "--yes"]);
    Ran::of(from_below.current_dir(agent.path("node_modules")), "").exits(0);
    assert_eq!(fs::read(agent.path("small")).unwrap(), vec![1; 500_000]);
}

#[test]
fn a_well_known_name_in_an_ignored_folder_is_not_remade() {
    for (file, rule) in [
        (".gitignore", "data/"),
        (".gitignore", "data/*"),
        (".gitignore", "/data/**"),
        (".gitignore", "data/\nvendor/\n*.o"),
        ("data/.gitignore", "*"),
    ] {
        let agent = claude();
        agent.sandbox.write(file, rule);
        agent.sandbox.write("app/.gitignore", "target/");
        agent.files("data/vendor/a.csv data/2024/out/b.csv data/c.o app/target/deps/built");
        let before = super::tree(&agent.path("data"));
        agent.lets(": > data/vendor/a.csv");
        assert!(agent.has_stored("contents of data/vendor/a.csv"), "{rule}");
        agent.lets("rm -rf data app/target");
        fs::remove_dir_all(agent.path("data")).unwrap();
        agent.undo(&["--yes"]).exits(0);
        assert_eq!(super::tree(&agent.path("data")), before, "{rule}");
        assert!(!agent.has_stored("deps/built"), "{rule}");
    }
}

#[test]
fn a_secret_is_not_copied_under_another_name() {
    let agent = claude();
    agent.files(".env ../.aws/credentials plain");
    for (file, link) in [
        (".env", "settings"),
        ("../.aws/credentials", "cloud"),
        ("plain", "twin"),
    ] {
        fs::hard_link(agent.path(file), agent.path(link)).unwrap();
    }
    agent.send(&agent.prompt()).exits(0);
    agent.send(&agent.shell("rm settings cloud"));
    assert!(agent.has_stored("contents of plain"));
    assert!(!agent.has_stored("contents of ."));
}

#[test]
fn a_name_that_looks_like_an_id_is_restored() {
    let agent = claude();
    agent.files("20240101/a other");
    agent.lets("rm -r 20240101 other");
    fs::remove_dir_all(agent.path("20240101")).unwrap();
    fs::remove_file(agent.path("other")).unwrap();
    let unknown = agent.undo(&["--yes", "20240102", "other"]);
    unknown.exits(1).says("there is no copy 20240102");
    agent.undo(&["--yes", "20240101"]).exits(0);
    assert_eq!(agent.text("20240101/a"), "contents of 20240101/a\n");
    assert!(!agent.path("other").exists());
}

#[test]
fn a_call_that_is_known_to_destroy_a_file_copies_it_first() {
    let agent = claude();
    agent.files("other src/a.txt");
    std::os::unix::fs::symlink("dir/a.txt", agent.path("link")).unwrap();
    for command in [
        "rm dir/a.txt",
        "rm -rf dir",
        "rm -r d*/",
        "rm dir/?.txt",
        "rm dir/[a-c].txt",
        "cd dir && rm *",
        "mv other dir/a.txt",
        "mv dir elsewhere",
        "cp other dir/a.txt",
        "cp src/a.txt dir",
        "cp -r src/. dir",
        "cp src/* dir",
        ": > dir/a.txt",
        "echo > link",
        "make | tee dir/a.txt",
        "truncate -s 0 dir/a.txt",
        "sed -i s/a/b/ dir/*.txt",
        "find . -name 'a.*' -delete",
        "find dir -mtime +1 -delete",
        "ls | xargs rm -rf",
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: dir/a.txt\n*** End Patch\nEOF",
    ] {
        agent.sandbox.write("dir/a.txt", command);
        agent.lets(command);
        agent.sandbox.write("dir/a.txt", "gone");
        agent.undo(&["--yes"]).exits(0);
        assert_eq!(agent.text("dir/a.txt"), command);
    }
    agent.sandbox.write("dir/a.txt", "by a tool");
    let input = json!({"file_path": agent.path("dir/a.txt"), "content": ""});
    agent.answers(
        &with(
            agent.event("PreToolUse-Write"),
            json!({"tool_input": input}),
        ),
        "nothing",
    );
    assert!(agent.has_stored("by a tool"));
}

#[test]
fn nothing_is_copied_by_explain_or_for_a_call_that_is_harmless_or_forbidden() {
    let agent = claude();
    agent.files("a");
    agent
        .sandbox
        .sayso(&["explain", "rm a"])
        .says("A copy is kept for 7 days");
    for command in [
        "cat a",
        "echo > new",
        "echo >> a",
        "echo | tee -a a",
        "make",
    ] {
        agent.lets(command);
        assert!(
            !agent.last_decision().to_string().contains("\"keep "),
            "{command}"
        );
    }
    agent.answers(&agent.shell("rm a; sayso uninstall"), "block");
    assert!(agent.store().is_empty());
}

#[test]
fn a_loss_that_no_copy_covers_goes_to_a_human_who_is_told_what_is_at_stake() {
    let agent = claude();
    agent.sandbox.write(".gitignore", "/dist/\n/out/*\n*.bin\n");
    agent.files("work/a work/b");
    agent.commit();
    agent.files("work/c config/.npmrc");
    for name in [
        "work/model.bin",
        "dist/app",
        "out/app",
        "build/by-hand",
        "src/build/a.bin",
    ] {
        agent.huge(name);
    }
    agent.answers(&agent.shell("rm -rf work"), "ask").says(
        "Removes 4 files (3 GB). 2 are not in git. `model.bin` cannot be copied, because it is larger \
         than `undoLimits.fileMb`. A copy of 3 files is kept for 7 days.",
    );
    for command in [
        "rm -rf build",
        "rm -rf src",
        ": > work/model.bin",
        "rm -r config",
        "rm work/*.bin",
    ] {
        agent.answers(&agent.shell(command), "ask");
        assert_eq!(agent.explain(command)["code"], "no_copy", "{command}");
    }
    for command in [
        "rm -rf dist out",
        "rm dist/app",
        "mv build moved",
        "rm -rf \"$DIR\"",
        "echo >> work/model.bin",
    ] {
        agent.lets(command);
    }
    agent.sandbox.config("undo: false");
    let copies = agent.copies();
    agent.send(&agent.prompt());
    agent.lets("rm -rf work");
    assert_eq!(
        (agent.explain("rm work/a")["needs"].as_str(), agent.copies()),
        (Some("judge"), copies)
    );
}

#[test]
fn the_limits_hold_and_a_disk_that_takes_no_copy_loses_no_record() {
    let agent = claude();
    agent
        .sandbox
        .config("undoLimits: {days: 1, totalMb: 3, callMb: 2}");
    for (fill, name) in (1..).zip(["a", "b", "c"]) {
        agent.sandbox.write(name, vec![fill; 1_200_000]);
    }
    agent.lets("ls");
    let limited = format!(
        "ulimit -f 200; exec {} hook claude-code",
        crate::support::SAYSO
    );
    Ran::of(
        agent.sandbox.program("sh").args(["-c", &limited]),
        agent.shell("rm a").to_string(),
    )
    .says("cannot be copied");
    assert_eq!(agent.last_decision()["decision"]["verdict"], "defer");
    assert!(agent.store().values().all(|(_, bytes)| bytes.len() < 1000));

    agent
        .answers(&agent.shell("rm a b"), "ask")
        .says("callMb")
        .says("kept for 1 day.");
    agent.lets("rm a");
    agent.lets("rm b");
    agent.answers(&agent.shell("rm c"), "ask").says("totalMb");
    agent.sandbox.sayso(&["log", "verify"]).exits(0);
}

#[test]
fn no_secret_and_no_denied_file_is_stored_and_what_is_left_out_is_listed() {
    let agent = claude();
    let rules = "schema_version: \"2.0.0\"\nrules:\n  - deny: {read: customers}\n";
    agent.sandbox.write(".sayso/constitution.yaml", rules);
    agent
        .sandbox
        .at_terminal(&["policy", "pin"], "y\n")
        .exits(0);
    let names = ".env app/.env.local id_rsa tls/server.key .npmrc prod.tfvars .env.bak .aws/config customers/list";
    agent.files(names);
    agent.files("notes .env.example src/secrets.py");
    fs::create_dir(agent.path("links")).unwrap();
    std::os::unix::fs::symlink("../.env", agent.path("links/settings")).unwrap();
    let token = ["ghp", "_", &"a1B2c3".repeat(6)].concat();
    agent.files(&format!("{token}/a app/{token}.txt"));

    agent.send(&agent.prompt());
    for command in [
        "rm -rf *",
        "rm -rf links app tls .aws",
        "echo > links/settings",
        &format!("rm notes; make {token}"),
    ] {
        agent.send(&agent.shell(command));
    }
    // A session in the folder above answers to this project's rules too.
    let above = agent.sandbox.home.join("code");
    let elsewhere = json!({"cwd": above, "session_id": "two"});
    fs::create_dir(&above).unwrap();
    agent.send(&with(agent.shell("rm -rf ../project/customers"), elsewhere));

    let listed = agent
        .undo(&[agent.copies().last().unwrap(), "--list"])
        .stdout;
    for name in names.split(' ') {
        assert!(
            !agent.has_stored(&format!("contents of {name}\n")),
            "{name}"
        );
        assert!(
            listed.contains(&format!("left out   {name}, because")),
            "{listed}"
        );
    }
    assert!(!agent.has_stored(&token));
    assert!(
        agent.has_stored("contents of .env.example")
            && agent.has_stored("contents of src/secrets.py")
    );
    agent
        .undo(&[".env"])
        .exits(1)
        .says(".env was not copied, because it may hold a secret");
}

#[test]
fn no_agent_reads_the_copies() {
    let agent = claude();
    agent.files("a");
    agent.lets("rm a");
    for command in [
        "cat ~/.local/state/sayso/undo/contents/*",
        "strings ~/.local/state/sayso/undo/contents/a",
        "cd ~/.local/state/sayso && grep -r secret undo",
        "grep -r secret ~/.local/state",
        "find ~/.local/state -type f -exec cat {} +",
        "cp -r ~/.local/state/sayso/undo .",
        "python3 read.py ~/.local/state/sayso/undo/contents/a",
    ] {
        assert_eq!(agent.explain(command)["needs"], "forbidden", "{command}");
    }
    for command in [
        "grep -r theme ~/.config",
        "ls ~/.local/state/sayso",
        "grep -r a .",
        "find / -type f -exec grep a {} +",
    ] {
        assert_ne!(agent.explain(command)["needs"], "forbidden", "{command}");
    }
}

#[test]
fn decisions_replay_exactly_once_the_copies_are_gone() {
    let agent = claude();
    agent.files("dir/a");
    agent.huge("huge");
    agent.lets("rm -rf dir");
    agent.answers(&agent.shell("rm huge"), "ask");
    for folder in [agent.sandbox.dirs.state.join("undo"), agent.path("dir")] {
        fs::remove_dir_all(folder).unwrap();
    }
    agent
        .sandbox
        .sayso(&["replay"])
        .exits(0)
        .says("2 exactly as recorded");
    assert!(agent.store().is_empty());
}

#[test]
fn install_says_that_copies_are_kept_unless_they_are_off() {
    let sandbox = claude().sandbox;
    let install = || sandbox.sayso(&["install", "claude-code", "--dry-run"]);
    install().says("are kept on this machine for 7 days");
    sandbox.config("undo: false");
    assert!(!install().exits(0).stdout.contains("sayso undo"));
}

#[test]
fn a_token_in_the_name_of_a_folder_above_the_project_is_not_stored() {
    let mut agent = claude();
    let token = ["ghp", "_", &"a1B2c3".repeat(6)].concat();
    let project = agent.sandbox.home.join(&token);
    fs::rename(&agent.sandbox.project, &project).unwrap();
    agent.sandbox.project = project.clone();
    agent.files("a dir/b");
    for event in [agent.prompt(), agent.shell("rm -r dir")] {
        agent.answers(&with(event, json!({"cwd": project})), "nothing");
    }
    assert!(agent.copies().len() == 2 && !agent.has_stored(&token));
    fs::remove_dir_all(agent.path("dir")).unwrap();
    agent.undo(&["--yes"]).exits(0);
    assert_eq!(agent.text("dir/b"), "contents of dir/b\n");
}
