//! Local git work needs nobody unless it would stage a secret, change a protected file or run a hook.

use crate::support::Sandbox;
use serde_json::json;
use std::fs;
use std::os::unix::fs::PermissionsExt;

/// A project on `main`, with an ignored `.env`, a remote, and branches that differ in one file each.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let commit = |branch: &str, file: &str| {
        sandbox.git(&["checkout", "-qB", branch, "main"]);
        sandbox.write(file, branch);
        sandbox.git(&["add", "-f", file]);
        sandbox.git(&["commit", "-qm", branch]);
    };
    sandbox.git(&["checkout", "-qB", "main"]);
    sandbox.write(".gitignore", ".env\n*.db\n");
    sandbox.write(".github/workflows/ci.yml", "on: push\n");
    // Enough alike that git packs one tree as a delta of another.
    for number in 0..40 {
        sandbox.write(format!("src/file{number}.txt"), number.to_string());
    }
    sandbox.git(&["add", "-A"]);
    sandbox.git(&["commit", "-qm", "Start"]);
    commit("topic", "src/file1.txt");
    sandbox.git(&["tag", "-am", "One", "v1"]);
    commit("ci", ".github/workflows/ci.yml");
    commit("data", "local.db");
    sandbox.git(&["checkout", "-q", "main"]);
    sandbox.git(&["remote", "add", "origin", "https://example.com/a.git"]);
    sandbox.git(&["update-ref", "refs/remotes/origin/review", "topic"]);
    sandbox.write(".env", "KEY=a\n");
    sandbox.write("local.db", "the only copy");
    sandbox
}

#[test]
fn work_that_loses_nothing_needs_nobody() {
    let sandbox = project();
    sandbox.write("src/new.txt", "new");
    sandbox.needs(
        "nobody",
        &[
            "git add -A && git commit -m 'Add a file' && git status",
            "git add src/new.txt . 'src/[id].txt' src/*.txt",
            "git commit -qam '- fix'",
            "git checkout -b fix && git add src",
            "git branch fix main; git tag -a v2 -m Two",
            "git fetch origin main; git fetch --all --prune",
            "git stash -u",
            "git worktree add .claude/worktrees/fix -b fix",
        ],
    );
    sandbox.needs(
        "judge",
        &[
            "git add .env",
            "git add ':(top)src'",
            "git commit",
            "git commit -n -m a",
            "git commit --amend -m a",
            "git -c core.hooksPath=/dev/null commit -m a",
            "git fetch https://example.com/b.git",
            "git fetch upstream",
            "git fetch origin +main:main",
            "git tag -a v2",
            "git branch -f topic main",
            "git stash -a",
            "git checkout src",
            "git worktree add ../elsewhere",
            "echo > .gitignore && git add -A",
            "git fetch && git switch review",
            "git switch topic && cat src/file1.txt",
        ],
    );
}

#[test]
fn a_checkout_is_judged_by_the_files_that_it_changes_loose_or_packed() {
    let sandbox = project();
    let packings: [&[&str]; 3] = [
        &["status"],
        &["gc", "-q", "--aggressive"],
        &["-c", "repack.useDeltaBaseOffset=false", "repack", "-qadf"],
    ];
    for packing in packings {
        sandbox.git(packing);
        sandbox.needs(
            "nobody",
            &[
                "git switch topic && git log -1",
                "git checkout v1",
                "git switch review",
                "git checkout -b fix origin/review",
            ],
        );
        sandbox.needs(
            "judge",
            &[
                "git switch ci",
                "git switch -c a ci",
                "git switch data",
                "git checkout review",
            ],
        );
    }
    let explained = sandbox.explained_in(&sandbox.project, json!({"command": "git switch ci"}));
    assert!(
        explained
            .to_string()
            .contains("it would change `.github/workflows/ci.yml`"),
        "{explained}"
    );
}

#[test]
fn a_stash_may_not_move_a_protected_file() {
    let sandbox = project();
    for (file, needs) in [
        ("src/file2.txt", "nobody"),
        (".github/workflows/ci.yml", "judge"),
    ] {
        sandbox.write(file, "changed");
        sandbox.needs(needs, &["git stash"]);
        sandbox.git(&["add", file]);
        sandbox.needs(needs, &["git stash push -m a"]);
        sandbox.git(&["stash", "-q"]);
        sandbox.needs(needs, &["git stash pop"]);
    }
    sandbox.write(".github/workflows/new.yml", "on: push\n");
    sandbox.needs("nobody", &["git stash"]);
    sandbox.needs("judge", &["git stash -u"]);
}

#[test]
fn no_secret_is_staged_committed_or_shown_unasked() {
    let sandbox = project();
    let shows = [
        "git show",
        "git log -p",
        "git diff topic",
        "git grep KEY",
        "git show HEAD -- api",
        "git grep KEY -- api",
        "git diff main...HEAD -- '*.rs' ':!.env'",
    ];
    sandbox.needs("nobody", &shows);
    sandbox.write("api/server.key", "a");
    sandbox.needs(
        "judge",
        &[
            "git add -A",
            "git add api",
            "git add '*.key'",
            "cd src && git add -A",
        ],
    );
    sandbox.needs("nobody", &["git add src", "git commit -m a", "git diff"]);
    sandbox.git(&["add", "api"]);
    sandbox.needs("judge", &["git commit -m a", "git diff --cached"]);
    sandbox.git(&["commit", "-qm", "Add a key"]);
    sandbox.needs("judge", &shows);
    sandbox.needs(
        "judge",
        &[
            "cd src && git show",
            "git diff topic: HEAD:",
            "git show HEAD -- src :api",
            "git show src --",
        ],
    );
    sandbox.needs(
        "nobody",
        &[
            "git add -A",
            "git diff",
            "git show --stat",
            "git show HEAD:src/file1.txt",
            "git log -p src",
        ],
    );
    sandbox.write("api/server.key", "changed");
    sandbox.needs("judge", &["git add -u", "git commit -am a", "git diff"]);
}

#[test]
fn git_diff_outside_a_repository_compares_folders() {
    let sandbox = Sandbox::new();
    fs::remove_dir_all(sandbox.project.join(".git")).unwrap();
    for file in ["api/.env", "docs/a.md", "src/a.md"] {
        sandbox.write(file, "a");
    }
    sandbox.needs("nobody", &["git diff docs src", "git diff --stat docs api"]);
    sandbox.needs(
        "judge",
        &[
            "git diff docs api",
            "git diff -- docs api",
            "git diff [ad]*",
        ],
    );
}

#[test]
fn a_command_that_would_run_a_hook_is_a_project_check() {
    let sandbox = project();
    let hook = sandbox.write("tools/hooks/pre-commit", "#!/bin/sh\n");
    fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.needs("nobody", &["git commit -m a"]);
    sandbox.write("../included", "[core]\n\thooksPath = tools/hooks\n");
    sandbox.git(&["config", "include.path", "../../included"]);
    sandbox.needs("judge", &["git commit -m a"]);
    sandbox.needs("nobody", &["git add -A", "git switch topic"]);
    sandbox.git(&["config", "filter.strip.clean", "./strip"]);
    sandbox.needs("judge", &["git add -A"]);
    sandbox.at_terminal(&["allow", "--checks"], "y\n").exits(0);
    sandbox.needs("nobody", &["git add -A && git commit -m a"]);
    sandbox.needs("judge", &["git commit --no-verify -m a", "git switch ci"]);
}

#[test]
fn an_earlier_command_of_the_line_can_bring_a_hook_or_a_secret_into_reach() {
    let sandbox = project();
    for folder in ["docs", "web/empty", "web/.claude"] {
        fs::create_dir_all(sandbox.project.join(folder)).unwrap();
    }
    std::os::unix::fs::symlink("../.env", sandbox.project.join("docs/link")).unwrap();
    sandbox.needs("nobody", &["rg --hidden KEY", "grep -R KEY src"]);
    sandbox.needs(
        "judge",
        &[
            "echo > .gitignore; rg --hidden KEY",
            "rm .giti*; git add -A",
            "mv docs/link src/link && grep -R KEY src",
            "mv src hooks && git commit -m a",
            "rmdir web/empty; mv src web/empty; cat web/empty/../a",
        ],
    );
    sandbox.needs("human", &["rmdir web/.claude && mv src web/.claude"]);
}
