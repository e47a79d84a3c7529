//! Random trees, random damage, kills and crowds.

use super::{Tree, claude, tree};
use crate::hook::{Agent, answer, with};
use fastrand::Rng;
use serde_json::json;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[rustfmt::skip]
const NAMES: &[&[u8]] = &[
    b"a", b"b.txt", b"with space", b"-rf", b"new\nline", b"*", b"[x]", b".hidden", b"\xc3\xbcber", b"\x1b[0m",
    b"back\\slash", b"trailing.", b" ", b"build", b"'\"$(x)", &[b'n'; 255],
    // macOS takes no name that is not UTF-8.
    #[cfg(target_os = "linux")] b"\xff\xfe",
];

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn write_random(path: &Path, random: &mut Rng) {
    let most = random
        .choice([0, 0, 10, 10, 10, 5000, 5000, 1_500_000])
        .unwrap();
    let mut bytes = vec![0; random.usize(..=most)];
    random.fill(&mut bytes);
    fs::write(path, bytes).unwrap();
    set_mode(
        path,
        random.choice([0o644, 0o600, 0o755, 0o444, 0o640]).unwrap(),
    );
}

fn grow(folder: &Path, depth: u32, random: &mut Rng) {
    fs::create_dir_all(folder).unwrap();
    let count = random.usize(0..7) + if depth == 0 { 4 } else { 0 };
    for name in random.choose_multiple(NAMES, count) {
        let path = folder.join(OsStr::from_bytes(name));
        match random.u8(..6) {
            0 => symlink(
                random.choice(["a", "..", "/nowhere", "b.txt"]).unwrap(),
                path,
            )
            .unwrap(),
            1 | 2 if depth < 3 => {
                grow(&path, depth + 1, random);
                set_mode(&path, random.choice([0o755, 0o700, 0o775]).unwrap());
            }
            _ => write_random(&path, random),
        }
    }
}

/// Removes, overwrites, swaps for a link or changes the mode of about half of what `before` holds.
fn damage(before: &Tree, random: &mut Rng) {
    for path in before.keys().rev() {
        let is_folder = path.symlink_metadata().unwrap().is_dir();
        match random.u8(..8) {
            0 if is_folder => fs::remove_dir_all(path).unwrap(),
            1 if !path.is_symlink() => set_mode(path, 0o711),
            choice @ 2..=4 if !is_folder => {
                fs::remove_file(path).unwrap();
                match choice {
                    2 => write_random(path, random),
                    3 => symlink("elsewhere", path).unwrap(),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

#[test]
fn random_damage_to_random_trees_is_undone_and_the_undo_is_too() {
    for seed in 0..12 {
        let (agent, mut random) = (claude(), Rng::with_seed(seed));
        let root = agent.path("work");
        grow(&root, 0, &mut random);
        if seed % 3 == 0 {
            fs::remove_dir_all(agent.path(".git")).unwrap();
        }
        // An earlier turn, on whose copy a later one builds.
        agent.send(&agent.prompt());
        damage(&tree(&root), &mut random);
        let before = tree(&root);
        if seed % 2 == 0 {
            agent.send(&agent.prompt());
        } else {
            agent.lets("rm -rf work");
        }
        let id = agent.copies().remove(0);
        damage(&before, &mut random);
        let (damaged, newer) = (tree(&root), agent.sandbox.write("work/newer", "mine"));

        agent.undo(&["--yes", &id]).exits(0);
        fs::remove_file(newer).unwrap();
        assert!(tree(&root) == before, "seed {seed}");
        agent.undo(&["--yes", &agent.copies()[0]]).exits(0);
        let redone = tree(&root);
        assert!(
            damaged.iter().all(|(path, was)| redone[path] == *was),
            "seed {seed}"
        );
    }
}

/// Runs `command`, and kills it after `delay` if there is one. Returns how long it ran.
fn run_for(mut command: Command, input: &str, delay: Option<Duration>) -> Duration {
    let started = Instant::now();
    let quiet = command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = quiet.stdin(Stdio::piped()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    if let Some(delay) = delay {
        std::thread::sleep(delay);
        child.kill().unwrap();
    }
    child.wait().unwrap();
    started.elapsed()
}

impl Agent {
    fn fill(&self, folder: &str, version: &str) -> Tree {
        for number in 0..60 {
            let repeats = if number == 0 { 200_000 } else { 500 };
            self.sandbox.write(
                format!("{folder}/{number}"),
                format!("{version} {number}").repeat(repeats),
            );
        }
        tree(&self.path(folder))
    }
}

#[test]
fn a_copy_that_is_killed_is_whole_or_absent_and_harms_no_other() {
    let agent = claude();
    let call = agent.shell("rm -r work").to_string();
    agent.lets("ls");
    let mut versions = vec![agent.fill("work", "first")];
    let whole = run_for(agent.hook(), &call, None);
    for step in 0..12 {
        versions.push(agent.fill("work", &format!("step {step}")));
        let event = if step % 2 == 0 {
            call.clone()
        } else {
            agent.prompt().to_string()
        };
        run_for(agent.hook(), &event, Some(whole * step / 11));
        assert!(tree(&agent.path("work")) == *versions.last().unwrap());
    }
    for id in agent.copies() {
        fs::remove_dir_all(agent.path("work")).unwrap();
        agent.undo(&["--yes", &id]).exits(0);
        assert!(versions.contains(&tree(&agent.path("work"))));
    }
    assert!(tree(&agent.path("work")) == versions[0]);
}

#[test]
fn a_restore_that_is_killed_loses_neither_version() {
    let agent = claude();
    let old = agent.fill("work", "older");
    agent.lets("rm -r work");
    let id = agent.copies().remove(0);
    let restore = || agent.sandbox.command(&["undo", "--yes", &id]);
    agent.fill("work", "newer");
    let whole = run_for(restore(), "", None);
    for step in 0..10 {
        let new = agent.fill("work", &format!("step {step}"));
        let known = agent.copies().len();
        run_for(restore(), "", Some(whole * (step + 3) / 12));
        let now = tree(&agent.path("work"));
        assert!(
            old.keys()
                .all(|path| now[path] == old[path] || now[path] == new[path])
        );

        agent.undo(&["--yes", &id]).exits(0);
        assert!(tree(&agent.path("work")) == old, "step {step}");
        let copies = agent.copies();
        agent
            .undo(&["--yes", &copies[copies.len() - known - 1]])
            .exits(0);
        assert!(tree(&agent.path("work")) == new, "step {step}");
    }
}

#[test]
fn sixteen_agents_share_the_store() {
    let agent = claude();
    let before: Vec<_> = (0..16)
        .map(|number| {
            agent.fill(
                &format!("p{number}/work"),
                &(number % 4).to_string().repeat(5),
            )
        })
        .collect();
    std::thread::scope(|scope| {
        for number in 0..16 {
            let agent = &agent;
            scope.spawn(move || {
                // Each has a project of its own, and sweeps while the others write.
                let project = agent.path(&format!("p{number}"));
                fs::create_dir(project.join(".git")).unwrap();
                let session = json!({"cwd": project, "session_id": number.to_string()});
                for event in [agent.prompt(), agent.shell("rm -r work")] {
                    let _ = fs::remove_file(agent.sandbox.dirs.state.join("undo/swept"));
                    assert_eq!(
                        answer(&agent.send(&with(event, session.clone()))),
                        "nothing"
                    );
                }
                fs::remove_dir_all(project.join("work")).unwrap();
                let mut undo = agent.sandbox.command(&["undo", "--yes"]);
                crate::support::Ran::of(undo.current_dir(project), "").exits(0);
            });
        }
    });
    for (number, before) in before.iter().enumerate() {
        assert!(tree(&agent.path(&format!("p{number}/work"))) == *before);
    }
}
