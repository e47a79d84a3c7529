//! Runs the safe forms of the programs that are installed, each harmless option in turn, in a scratch
//! repository. Each may change only the paths that its record lists, and start no pager, editor or client.

use super::*;
use crate::operation::Action;
use crate::records::{PROGRAMS, PathReader, Record, Takes, Tier};
use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// Of the programs with subcommands, most are clients of some server. These forms reach none.
const LOCAL: [&str; 6] = [
    "git",
    "npm ls",
    "npm root",
    "pip freeze",
    "go version",
    "go env",
];
/// These look up the names of the machines that are connected.
const RESOLVERS: [&str; 2] = ["lsof", "netstat"];
const HELPERS: &str = "less more pager vi vim nano editor gpg ssh man curl wget open xdg-open";
const OPERANDS: [&str; 7] = [
    "docs/a.txt docs/b.txt",
    "docs/a.txt",
    "main",
    "origin",
    "docs/new",
    "0",
    "",
];

/// The start of each safe command: alone, and with each harmless option.
fn forms(start: &str, record: &Record, found: &mut Vec<String>) {
    let is_local = if start.contains(' ') || !record.commands.is_empty() {
        LOCAL
            .iter()
            .any(|local| format!("{start} ").starts_with(&format!("{local} ")))
    } else {
        record.reader != Some(PathReader::Download) && !RESOLVERS.contains(&start)
    };
    if record.tier == Some(Tier::Safe) && is_local {
        found.push(start.into());
        // Starting an interpreter for each option would take minutes.
        let options = record
            .options
            .iter()
            .filter(|_| !start.starts_with("npm") && !start.starts_with("pip"));
        for (option, values) in options.filter_map(|option| Some((option, option.harmless?))) {
            let value = values.split('|').next().unwrap().replace('*', "1");
            found.push(match option.takes {
                Takes::Nothing | Takes::AttachedValue => {
                    format!("{start} {}", option.name.replace('#', "1"))
                }
                Takes::Value => format!("{start} {} {value}", option.name),
                Takes::TwoValues => format!("{start} {} a 1", option.name),
            });
        }
    }
    for name in record
        .commands
        .iter()
        .filter(|name| name.text == name.canonical)
    {
        forms(&format!("{start} {}", name.text), name.record, found);
    }
}

/// Every file below `folder` with its contents, apart from git's own records.
fn snapshot(folder: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.ends_with(".git") && path.is_dir() {
            snapshot(&path.join("hooks"), files);
        } else if path.is_dir() {
            snapshot(&path, files);
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
}

#[test]
fn a_safe_form_writes_and_starts_only_what_its_record_says() {
    let (bench, scratch) = (Bench::with(&[]), tempfile::tempdir().unwrap());
    let [home, bin, work] = ["home", "bin", "work"].map(|name| scratch.path().join(name));
    for folder in [&home, &bin, &work.join("docs"), &work.join(".git/hooks")] {
        fs::create_dir_all(folder).unwrap();
    }
    for helper in HELPERS.split(' ') {
        let note = work.join(format!("started-{helper}"));
        fs::write(
            bin.join(helper),
            format!("#!/bin/sh\necho $$ > '{}'\n", note.display()),
        )
        .unwrap();
        fs::set_permissions(bin.join(helper), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let system: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    let run = |line: &str| {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .current_dir(&work)
            .env_clear()
            .env("HOME", &home);
        command.env(
            "PATH",
            env::join_paths([&bin].into_iter().chain(&system)).unwrap(),
        );
        command
            .env("npm_config_update_notifier", "false")
            .env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
        command
            .stdin(Stdio::null())
            .output()
            .unwrap()
            .status
            .success()
    };
    fs::write(
        home.join(".gitconfig"),
        "[user]\nname = a\nemail = a@example.test\n",
    )
    .unwrap();
    fs::write(work.join("docs/a.txt"), "b\na\n").unwrap();
    for line in [
        "git init -q -b main",
        "git add .",
        "git commit -m a",
        "git remote add origin .",
    ] {
        assert!(run(line), "{line}");
    }

    let mut starts = Vec::new();
    let is_installed = |name: &str| system.iter().any(|folder| folder.join(name).is_file());
    for name in PROGRAMS.iter().filter(|name| is_installed(name.text)) {
        forms(name.text, name.record, &mut starts);
    }
    let (mut succeeded, mut wrong) = (0, Vec::new());
    for start in starts {
        let mut lines = OPERANDS
            .iter()
            .map(|operands| format!("{start} {operands}"));
        let Some(line) = lines.find(|line| bench.shell(line).needs == Needs::Nobody) else {
            continue;
        };
        let operations = bench.operations(&Call::shell(&line, PROJECT));
        let writes = operations.iter().filter(|operation| {
            operation.action > Action::Read && operation.action < Action::Execute
        });
        let listed: Vec<_> = writes
            .map(|write| work.join(write.facts.path.as_ref().unwrap()))
            .collect();
        for file in ["docs/a.txt", "docs/b.txt"]
            .iter()
            .filter(|file| !work.join(file).is_dir())
        {
            fs::write(work.join(file), "b\na\n").unwrap();
        }
        let (mut before, mut after) = (BTreeMap::new(), BTreeMap::new());
        snapshot(&work, &mut before);
        succeeded += usize::from(run(&line));
        snapshot(&work, &mut after);
        // A stash or a checkout changes the files that the host names, which `tests/git_work.rs` tries.
        let moves_files = ["git stash", "git switch", "git checkout"]
            .iter()
            .any(|verb| line.starts_with(verb));
        let changed = before
            .keys()
            .chain(after.keys())
            .filter(|path| before.get(*path) != after.get(*path));
        let is_listed = |path: &&PathBuf| {
            let is_helper = path
                .file_name()
                .unwrap()
                .to_string_lossy()
                .starts_with("started-");
            !is_helper && (moves_files || listed.iter().any(|listed| path.starts_with(listed)))
        };
        wrong.extend(
            changed
                .filter(|path| !is_listed(path))
                .map(|path| format!("{line}: {}", path.display())),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(succeeded > 300, "only {succeeded} commands succeeded");
    println!("{succeeded} commands succeeded");
}
