//! Git itself is the oracle.

use super::{FileState, IgnoreRules, Index};
use crate::workspace::Repository;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

struct Project(tempfile::TempDir);

impl Project {
    fn new(init_options: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        assert!(project.git(&format!("init {init_options}")));
        project
    }

    fn git(&self, arguments: &str) -> bool {
        let mut git = Command::new("git");
        git.current_dir(&self.0)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .args(["-c", "user.name=u", "-c", "user.email=u@example.com"])
            .args(arguments.split_whitespace());
        git.output().unwrap().status.success()
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn repository(&self) -> Repository {
        Repository::holding(self.0.path()).unwrap()
    }
}

#[test]
fn each_index_format_tells_what_git_could_give_back() {
    let long = format!("deep/{}/a", "n".repeat(200));
    for (init, version) in [("", 3), ("", 4), ("--object-format=sha256", 3)] {
        let project = Project::new(init);
        let root = project.0.path();
        for name in [
            "a/same",
            "a/edited",
            "a/touched",
            "a/mode",
            "b/staged",
            &long,
        ] {
            project.write(name, "one\n");
        }
        symlink("same", root.join("a/link")).unwrap();
        assert!(project.git("add .") && project.git("commit -m Start"));
        for name in ["a/edited", "b/staged", "b/intended", "a/new"] {
            project.write(name, "two\n");
        }
        assert!(project.git("add b/staged") && project.git("add -N b/intended"));
        assert!(project.git(&format!("update-index --index-version {version}")));
        project.write("a/touched", "one\n");
        fs::set_permissions(root.join("a/mode"), fs::Permissions::from_mode(0o755)).unwrap();

        let index = Index::read(&project.repository()).unwrap();
        for (name, expected) in [
            ("a/same", FileState::Committed),
            ("a/link", FileState::Committed),
            ("a/touched", FileState::Committed),
            (&long, FileState::Committed),
            ("b/staged", FileState::Staged),
            ("a/edited", FileState::Changed),
            ("a/mode", FileState::Changed),
            ("b/intended", FileState::Changed),
            ("a/new", FileState::Untracked),
        ] {
            let metadata = fs::symlink_metadata(root.join(name)).unwrap();
            let state = index.state(Path::new(name), &metadata);
            assert_eq!(state, expected, "{name} in version {version} {init}");
        }
        let in_b: Vec<_> = index.paths_in(Path::new("b")).collect();
        assert_eq!(in_b, ["b/intended", "b/staged"].map(Path::new));
    }
}

#[test]
fn an_index_that_is_split_or_cut_short_is_an_error() {
    let project = Project::new("");
    project.write("a", "one\n");
    assert!(project.git("add a"));
    let file = project.0.path().join(".git/index");
    let whole = fs::read(&file).unwrap();
    for length in 0..whole.len() {
        fs::write(&file, &whole[..length]).unwrap();
        assert!(Index::read(&project.repository()).is_err(), "{length}");
    }
    fs::write(&file, whole).unwrap();
    assert!(project.git("update-index --split-index"));
    assert!(Index::read(&project.repository()).is_err());
}

#[test]
fn ignore_rules_agree_with_git() {
    let project = Project::new("");
    let rules = "\u{feff}*.db\r\n# note\r\n\r\n/out/\r\n!out/kept\r\n*.{one,two}\r\n[x\r\n";
    project.write(".gitignore", rules);
    project.write("sub/.gitignore", "!kept.db\n/local\n");
    project.write(".git/info/exclude", "mine\n");
    let names = "a.db sub/a.db sub/kept.db kept.db out/kept sub/out/a sub/local local sub/x/local \
                 sub/mine a.one a.{one,two} [x";
    let mut rules = IgnoreRules::of(&project.repository());
    for name in names.split(' ') {
        project.write(name, "");
        let expected = project.git(&format!("check-ignore {name}"));
        assert_eq!(rules.ignores(Path::new(name), false), expected, "{name}");
    }
}
