//! Real shells as the oracle, on generated scripts whose only programs are stubs.
//!
//! The scripts name no path outside their temporary folder, and nothing else is on their `PATH`.

use super::*;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

const STUBS: [&str; 3] = ["stub0", "stub1", "stub2"];

/// Ways to hold a script, at `@`.
const FORMS: &[&str] = &[
    "@; @", "@ && @", "false || @", "@ | @", "( @ )", "{ @; }", "! { @; }", "if @; then @; fi", "for a in 1; do @; done",
    "case a in a) @;; esac", "f() { @; }; f", "echo $( @ )", "echo \"a\\\"$( @ )\"", "a=$( @ )", "echo ${a:-$( @ )}",
    "echo $(( $( @ ) + 1 ))", "[[ -n $( @ ) ]]", "true <<< \"$( @ )\"", "true > \"f$( @ )\"", "a=(b $( @ ))", "time { @; }",
];

/// Pieces on which readers of shell text disagree.
const PIECES: &[&str] = &[
    "echo ", "echo ", "true ", "stub0", " stub0 ", "stub0\n", " ", "\n", "\n", "\t", "\r", ";", "&", "|", "&&", "'", "'", "\"", "\"",
    "\\", "\\\n", "#", " #", "$", "$'", "`", "(", ")", "{", "}", "{ ", " }", ",", "<", ">", "<<", "<<E", "<<'E'", "<<-E", "<<<", "E",
    "\nE\n", "\n\tE\n", "a", "=", "!", "[", "]", "*", "2", "-", "&>", ">&", "if ", "then ", "fi", "time ", "command ", "é",
];

struct Stage {
    folder: tempfile::TempDir,
}

impl Stage {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for name in ["bin", "work"] {
            fs::create_dir(folder.path().join(name)).unwrap();
        }
        for name in STUBS {
            let stub = folder.path().join("bin").join(name);
            fs::write(&stub, format!("#!/bin/sh\necho {name} >> \"$HOME/ran\"\n")).unwrap();
            fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
        }
        Self { folder }
    }

    /// The stubs that `script` ran.
    fn run(&self, shell: &PathBuf, script: &str) -> Vec<String> {
        let home = self.folder.path();
        fs::write(home.join("ran"), "").unwrap();
        let mut command = Command::new(shell);
        command.args(["-c", script]).env_clear().env("HOME", home).env("PATH", home.join("bin"));
        // Reading the output to its end waits for commands in the background too.
        command.current_dir(home.join("work")).stdin(Stdio::null()).output().unwrap();
        fs::read_to_string(home.join("ran")).unwrap().lines().map(String::from).collect()
    }
}

fn installed(shell: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(shell)).find(|path| path.is_file())
}

/// How many scripts to try: `usual`, times `SAYSO_ORACLE_SCALE` for a longer search.
fn rounds(usual: usize) -> usize {
    usual * env::var("SAYSO_ORACLE_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

fn script(random: &mut fastrand::Rng, depth: u32) -> String {
    if depth == 0 {
        let forms = ["@", "\"@\" a", "\\@", "A=1 @", "command @", "eval '@ a'", "echo `@`", "true '; @'"];
        return random.choice(forms).unwrap().replace('@', random.choice(STUBS).unwrap());
    }
    let mut parts = random.choice(FORMS).unwrap().split('@');
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| {
        let depth = random.u32(..depth);
        text + &script(random, depth) + part
    })
}

#[test]
fn every_stub_that_bash_runs_is_found() {
    let (bench, stage, bash) = (Bench::with(&[]), Stage::new(), installed("bash").unwrap());
    let mut random = fastrand::Rng::with_seed(2);
    let mut ran = 0;
    // A function that calls itself would never end.
    for script in (0..rounds(150)).map(|_| script(&mut random, 3)).filter(|script| script.matches("f()").count() < 2) {
        let deeds = bench.deeds(&Call::shell(&script, PROJECT));
        for stub in stage.run(&bash, &script) {
            assert!(deeds.iter().any(|deed| deed.facts.program.as_ref() == Some(&stub)), "{stub} in {script}");
            ran += 1;
        }
    }
    assert!(ran > 100, "only {ran} stubs ran");
}

#[test]
fn no_shell_runs_a_stub_in_a_line_that_needs_nobody() {
    let (bench, stage) = (Bench::with(&[]), Stage::new());
    let shells: Vec<PathBuf> = ["bash", "dash", "zsh"].into_iter().filter_map(installed).collect();
    let mut random = fastrand::Rng::with_seed(3);
    let (mut settled, mut wrong) = (0, Vec::new());
    for _ in 0..rounds(5000) {
        let mut pieces: Vec<&str> = (0..random.usize(2..9)).map(|_| *random.choice(PIECES).unwrap()).collect();
        pieces.insert(random.usize(1..=pieces.len()), "stub0");
        let line = ["echo ", &pieces.concat()].concat();
        // Most lines are plain words, which show nothing.
        if !line.contains(['\n', ';', '&', '|', '`', '(']) || bench.shell(&line).needs != Needs::Nobody {
            continue;
        }
        settled += 1;
        wrong.extend(shells.iter().filter(|shell| !stage.run(shell, &line).is_empty()).map(|shell| format!("{shell:?} {line:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(settled > 50, "only {settled} lines were settled");
}
