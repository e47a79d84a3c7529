//! `sayso undo`.

use super::{claude, tree};
use crate::support::Ran;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

#[test]
fn it_shows_a_diff_asks_and_can_itself_be_undone() {
    let agent = claude();
    agent
        .undo(&[])
        .exits(0)
        .says("there is no copy of this project");
    agent.sandbox.write("plan", "one\n\u{1b}[2Jtwo\n");
    agent.lets("echo three > plan");
    agent.undo(&[]).exits(0).says("Nothing to undo");
    agent.sandbox.write("plan", "one\nthree\n");
    agent.files("newer");
    agent
        .undo(&["--list"])
        .says("before `echo three > plan`")
        .says("just now");

    let asked = agent.sandbox.at_terminal(&["undo"], "n\n").exits(2);
    asked
        .says("- three")
        .says("+ \\u{1b}[2Jtwo")
        .says("Nothing was restored");
    agent.undo(&[]).exits(2).says("--yes");
    assert_eq!(agent.text("plan"), "one\nthree\n");
    agent.sandbox.at_terminal(&["undo"], "y\n").exits(0);
    assert_eq!(agent.text("plan"), "one\n\u{1b}[2Jtwo\n");
    agent.undo(&["--yes"]).exits(0);
    assert_eq!(
        (agent.text("plan"), agent.text("newer")),
        ("one\nthree\n".into(), "contents of newer\n".into())
    );
}

#[test]
fn an_id_and_paths_choose_what_comes_back() {
    let agent = claude();
    agent.files("dir/a dir/b other");
    agent.send(&agent.prompt());
    agent.lets("rm -r dir");
    fs::remove_dir_all(agent.path("dir")).unwrap();
    agent.sandbox.write("other", "gone");
    let turn = agent.copies().pop().unwrap();

    agent
        .undo(&["--yes", &turn, "./x/../dir/a"])
        .exits(0)
        .says("Restored 1 file.");
    assert!(agent.path("dir/a").exists() && !agent.path("dir/b").exists());
    agent.undo(&["--yes"]).exits(0).says(&format!(
        "1 more file from before that turn: sayso undo {turn}"
    ));
    assert!(agent.path("dir/b").exists());
    agent.undo(&["--yes", "other"]).exits(0);
    assert_eq!(agent.text("other"), "contents of other\n");
    agent
        .undo(&["--yes", "never"])
        .exits(1)
        .says("no copy holds that");
    agent
        .undo(&["--yes", "00000000"])
        .exits(1)
        .says("there is no copy 00000000");
}

#[test]
fn it_skips_and_names_what_it_cannot_safely_replace() {
    let agent = claude();
    agent.files("linked/a file-link now-folder grown fine outside/a outside/b");
    agent.lets("rm -r linked file-link now-folder grown fine");
    fs::remove_dir_all(agent.path("linked")).unwrap();
    for name in ["file-link", "now-folder", "fine"] {
        fs::remove_file(agent.path(name)).unwrap();
    }
    symlink("outside", agent.path("linked")).unwrap();
    symlink("outside/b", agent.path("file-link")).unwrap();
    agent.files("now-folder/newer");
    agent.sandbox.write("grown", vec![0; 1_100_000]);
    agent.sandbox.config("undoLimits: {fileMb: 1}");
    let outside = tree(&agent.path("outside"));

    agent
        .undo(&["--yes"])
        .exits(1)
        .says("linked is a link now")
        .says("skipped now-folder: a folder is there now")
        .says("skipped grown: what is there now cannot be copied first")
        .says("Restored 2 files");
    assert_eq!(tree(&agent.path("outside")), outside);
    assert_eq!(agent.text("file-link"), "contents of file-link\n");
    assert!(agent.path("now-folder/newer").exists() && agent.text("grown").len() == 1_100_000);
}

#[test]
fn it_refuses_a_copy_with_any_part_damaged() {
    let agent = claude();
    agent.files("dir/a dir/b");
    agent.sandbox.write("dir/large", vec![7; 1 << 20]);
    agent.lets("rm -r dir");
    fs::remove_dir_all(agent.path("dir")).unwrap();
    let mut stored = tree(&agent.sandbox.dirs.state.join("undo/contents"));
    assert_eq!(stored.len(), 2);
    for (path, (_, bytes)) in &mut stored {
        for at in (0..bytes.len())
            .step_by(bytes.len() / 12)
            .chain([bytes.len() - 1])
        {
            bytes[at] ^= 1;
            fs::write(path, &bytes).unwrap();
            bytes[at] ^= 1;
            agent.undo(&["--yes"]).exits(1).says("is damaged");
            assert!(!agent.path("dir").exists());
        }
        fs::write(path, bytes).unwrap();
    }
    agent.undo(&["--yes"]).exits(0).says("Restored 3 files");
}

#[test]
fn an_agent_that_runs_it_sees_no_contents_and_no_other_project() {
    let agent = claude();
    agent.files("a");
    agent.lets("echo > a");
    agent.sandbox.write("a", "gone");
    let id = agent.copies().pop().unwrap();
    let other = agent.sandbox.home.join("other");
    fs::create_dir(&other).unwrap();
    let as_agent = |folder: &std::path::Path, args: &[&str]| {
        let mut command = agent.sandbox.command(&[&["undo"], args].concat());
        Ran::of(command.current_dir(folder).env("CLAUDECODE", "1"), "")
    };

    as_agent(&other, &["--yes", &id])
        .exits(1)
        .says("in this project");
    as_agent(&other, &["--list", "--all"]).exits(1);
    for args in [&[id.as_str(), "--list"][..], &["--yes"]] {
        let shown = as_agent(&agent.sandbox.project, args)
            .exits(0)
            .says("replace    a")
            .stdout;
        assert!(
            !shown.contains("contents of") && !shown.contains("gone"),
            "{shown}"
        );
    }
    assert_eq!(agent.text("a"), "contents of a\n");
    // A human reaches a project's copies even when its folder is gone.
    fs::remove_dir_all(&agent.sandbox.project).unwrap();
    Ran::of(
        agent
            .sandbox
            .command(&["undo", "--yes", &id])
            .current_dir(&other),
        "",
    )
    .exits(0);
    assert_eq!(agent.text("a"), "contents of a\n");
}

#[test]
fn a_file_in_a_read_only_folder_comes_back_and_the_folder_stays_so() {
    let agent = claude();
    agent.files("locked/a");
    let set_mode =
        |mode| fs::set_permissions(agent.path("locked"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o555);
    let before = tree(&agent.sandbox.project);
    agent.lets("echo > locked/a");
    fs::write(agent.path("locked/a"), "gone").unwrap();
    agent.undo(&["--yes"]).exits(0);
    assert_eq!(tree(&agent.sandbox.project), before);
    set_mode(0o755);
}

#[test]
fn a_mistake_in_the_config_makes_no_copy_expire() {
    let agent = claude();
    agent.files("notes");
    agent.send(&agent.prompt());
    fs::remove_file(agent.path("notes")).unwrap();
    let store = agent.sandbox.dirs.state.join("undo");
    let only_entry = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap();
    let marker = only_entry(only_entry(store.join("projects")).path()).path();
    let old = marker.with_file_name("1-prompt-0123abcd");
    fs::rename(marker, &old).unwrap();
    for (config, stays) in [("undoLimit: {days: 99999}", true), ("undo: true", false)] {
        agent.sandbox.config(config);
        let _ = fs::remove_file(store.join("swept"));
        agent.send(&agent.prompt());
        assert_eq!(old.exists(), stays, "{config}");
    }
}
