//! A kept listing against a fresh one, and both against ripgrep's own walker.

use super::*;
use std::fs;

fn question(folder: &Path) -> SearchWalk {
    SearchWalk {
        path: folder.to_str().unwrap().into(),
        names: vec![".env*".into(), "*.key".into()],
        enters_ignored: false,
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The secrets that `rg --hidden` would read below `folder`.
fn ripgrep_reads(folder: &Path) -> Vec<String> {
    let walker = ignore::WalkBuilder::new(folder)
        .hidden(false)
        .git_global(false)
        .build();
    let paths = walker.flatten().filter(|entry| entry.path().is_file());
    let paths = paths.map(|entry| {
        entry
            .path()
            .strip_prefix(folder)
            .unwrap()
            .display()
            .to_string()
    });
    paths
        .filter(|path| path.ends_with(".env") || path.ends_with(".key"))
        .collect()
}

#[test]
fn a_kept_listing_follows_every_change_to_the_tree() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap().join("project");
    let (kept, unwritable) = (
        Store::new(scratch.path().join("state")),
        Store::new("/dev/null/state"),
    );
    write(&root.join(".git/HEAD"), "ref: refs/heads/main\n");
    for number in 0..2_100 {
        write(&root.join(format!("bulk/{}/{number}.txt", number % 7)), "");
    }
    let mut random = fastrand::Rng::with_seed(7);
    for step in 0..80 {
        let folder = |random: &mut fastrand::Rng| {
            let depth = random.usize(..3);
            (0..depth).fold(root.clone(), |path, _| {
                path.join(random.choice(["a", "b", "out"]).unwrap())
            })
        };
        let here = folder(&mut random);
        match random.usize(..7) {
            0..3 => write(&here.join(random.choice([".env", "x.key"]).unwrap()), ""),
            3 => write(
                &here.join(".gitignore"),
                random
                    .choice(["out\n", ".env\n", "*.key\n!a/*.key\n", "!.env\n", ""])
                    .unwrap(),
            ),
            4 => drop(fs::remove_file(here.join(".gitignore"))),
            5 => drop(fs::rename(here.join("a"), folder(&mut random).join("b"))),
            _ => drop(fs::remove_dir_all(here.join("out"))),
        }
        // Only a stamp that has settled is trusted, and those are what is being tested.
        std::thread::sleep(std::time::Duration::from_millis(22));
        for start in [root.clone(), folder(&mut random)] {
            let found = walk(&question(&start), &kept).unwrap();
            assert_eq!(
                found,
                walk(&question(&start), &unwritable).unwrap(),
                "step {step}"
            );
            for path in ripgrep_reads(&start) {
                let is_reported =
                    |(name, state): &(String, _)| *name == path && *state != IgnoreState::Ignored;
                assert!(
                    found.iter().any(is_reported),
                    "step {step}: {path} in {start:?}: {found:?}"
                );
            }
        }
    }
    assert_eq!(fs::read_dir(kept.path("searches/1")).unwrap().count(), 1);
}
