//! Real shells as the oracle, on generated scripts whose only programs are stubs, `cat`, `find` and `xargs`.
//!
//! The scripts name no path outside their temporary folder, and nothing else is on their `PATH`.

use super::*;
use crate::shell::{self, Item};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

const STUBS: [&str; 3] = ["stub0", "stub1", "stub2"];

/// A program in the outright tier, whose stub notes its arguments.
const RECORDER: &str = "dirname";

/// Ways to hold a script, at `@`.
const FORMS: &[&str] = &[
    "@; @",
    "@ && @",
    "false || @",
    "@ | @",
    "( @ )",
    "{ @; }",
    "! { @; }",
    "if @; then @; fi",
    "for a in 1; do @; done",
    "case a in a) @;; esac",
    "f() { @; }; f",
    "echo $( @ )",
    "echo \"a\\\"$( @ )\"",
    "a=$( @ )",
    "echo ${a:-$( @ )}",
    "echo $(( $( @ ) + 1 ))",
    "[[ -n $( @ ) ]]",
    "true <<< \"$( @ )\"",
    "true > \"f$( @ )\"",
    "a=(b $( @ ))",
    "time { @; }",
];

/// Pieces on which readers of shell text disagree.
const PIECES: &[&str] = &[
    "dirname ",
    "; dirname ",
    "true ",
    "^",
    ":",
    "%",
    "+",
    "stub0",
    " stub0 ",
    "stub0\n",
    " ",
    "\n",
    "\n",
    "\t",
    "\r",
    ";",
    "&",
    "|",
    "&&",
    "'",
    "'",
    "\"",
    "\"",
    "\\",
    "\\\n",
    "#",
    " #",
    "$",
    "$'",
    "`",
    "(",
    ")",
    "{",
    "}",
    "{ ",
    " }",
    ",",
    "<",
    ">",
    "<<",
    "<<E",
    "<<'E'",
    "<<-E",
    "<<<",
    "E",
    "\nE\n",
    "\n\tE\n",
    "a",
    "=",
    "!",
    "[",
    "]",
    "*",
    "2",
    "-",
    "&>",
    ">&",
    "if ",
    "then ",
    "fi",
    "time ",
    "command ",
    "é",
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
        for name in STUBS.into_iter().chain([RECORDER]) {
            let stub = folder.path().join("bin").join(name);
            let entry = if name == RECORDER {
                r#"$(printf '<%s>' "$@")"#
            } else {
                name
            };
            fs::write(
                &stub,
                format!("#!/bin/sh\nprintf '%s@' \"{entry}\" >> \"$HOME/ran\"\n"),
            )
            .unwrap();
            fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
        }
        for name in ["cat", "find", "xargs"] {
            let link = folder.path().join("bin").join(name);
            std::os::unix::fs::symlink(installed(name).unwrap(), link).unwrap();
        }
        Self { folder }
    }

    /// The stubs that `script` ran, and the recorder's arguments.
    fn run(&self, shell: &Path, script: &str) -> Vec<String> {
        let home = self.folder.path();
        fs::write(home.join("ran"), "").unwrap();
        let mut command = Command::new(shell);
        command
            .args(["-c", script])
            .env_clear()
            .env("HOME", home)
            .env("PATH", home.join("bin"));
        // Reading the output to its end waits for commands in the background too.
        command
            .current_dir(home.join("work"))
            .stdin(Stdio::null())
            .output()
            .unwrap();
        fs::read_to_string(home.join("ran"))
            .unwrap()
            .split_terminator('@')
            .map(String::from)
            .collect()
    }

    /// Removes the files that scripts have made, and returns their names.
    fn take_files(&self) -> Vec<String> {
        let files = fs::read_dir(self.folder.path().join("work"))
            .unwrap()
            .map(Result::unwrap);
        files
            .map(|file| {
                fs::remove_file(file.path())
                    .map(|()| file.file_name().into_string().unwrap())
                    .unwrap()
            })
            .collect()
    }
}

fn installed(shell: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(shell))
        .find(|path| path.is_file())
}

/// How many scripts to try: `usual`, times `SAYSO_ORACLE_SCALE` for a longer search.
fn rounds(usual: usize) -> usize {
    usual * env::var("SAYSO_ORACLE_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

fn script(random: &mut fastrand::Rng, depth: u32) -> String {
    if depth == 0 {
        let forms = [
            "@",
            "\"@\" a",
            "\\@",
            "A=1 @",
            "command @",
            "eval '@ a'",
            "echo `@`",
            "true '; @'",
        ];
        return random
            .choice(forms)
            .unwrap()
            .replace('@', random.choice(STUBS).unwrap());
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
    for script in (0..rounds(150))
        .map(|_| script(&mut random, 3))
        .filter(|script| script.matches("f()").count() < 2)
    {
        let operations = bench.operations(&Call::shell(&script, PROJECT));
        for stub in stage.run(&bash, &script) {
            assert!(
                operations
                    .iter()
                    .any(|operation| operation.facts.program.as_ref() == Some(&stub)),
                "{stub} in {script}"
            );
            ran += 1;
        }
    }
    assert!(ran > 100, "only {ran} stubs ran");
}

#[test]
fn shells_read_a_line_that_needs_nobody_as_the_reader_does() {
    let (bench, stage) = (Bench::with(&[]), Stage::new());
    let shells: Vec<PathBuf> = shells().collect();
    let mut random = fastrand::Rng::with_seed(3);
    let (mut settled, mut wrong) = (0, Vec::new());
    for _ in 0..rounds(2000) {
        let mut pieces: Vec<&str> = (0..random.usize(2..9))
            .map(|_| *random.choice(PIECES).unwrap())
            .collect();
        pieces.insert(random.usize(1..=pieces.len()), "stub0");
        let line = [RECORDER, " ", &pieces.concat()].concat();
        if bench.shell(&line).needs != Needs::Nobody {
            continue;
        }
        settled += 1;
        let items = shell::read(&line, PROJECT, HOME).unwrap();
        let expected = |item: &Item| match item {
            Item::Command(command) if command.program == RECORDER => Some(format!(
                "<{}>",
                command
                    .args
                    .iter()
                    .map(|word| word.text.as_str())
                    .collect::<Vec<_>>()
                    .join("><")
            )),
            Item::Redirect(redirect) => Some(redirect.target.text.clone()),
            Item::Command(_) | Item::Opaque(_) => None,
        };
        let expected: Vec<String> = items.iter().filter_map(expected).collect();
        // dash has no `$'…'`, and keeps the dollar sign.
        for shell in shells
            .iter()
            .filter(|shell| !(shell.ends_with("dash") && line.contains("$'")))
        {
            let seen = [stage.run(shell, &line), stage.take_files()].concat();
            if !seen.iter().all(|seen| expected.contains(seen)) {
                wrong.push(format!(
                    "{} {line:?}: {seen:?}, not {expected:?}",
                    shell.display()
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(settled > 50, "only {settled} lines were settled");
}

#[test]
fn a_quoted_heredoc_in_a_substitution_is_the_text_that_shells_pass() {
    const BODY: &[&str] = &[
        "a", " ", "\n", "\n", "'", "\"", "`stub0`", "$(stub0)", "(", ")", "\\", "#", "E", "E)",
        "\t", "$HOME", "*", "!", "é", "; stub0",
    ];
    let (bench, stage) = (Bench::with(&[]), Stage::new());
    let mut random = fastrand::Rng::with_seed(4);
    let mut settled = 0;
    for _ in 0..rounds(120) {
        let body: String = (0..random.usize(1..7))
            .map(|_| *random.choice(BODY).unwrap())
            .collect();
        let delimiter = random.choice(["'E'", "\"E\"", "E"]).unwrap();
        let line = format!("{RECORDER} \"x$(cat <<{delimiter}\n{body}\nE\n)\"");
        if bench.shell(&line).needs != Needs::Nobody {
            continue;
        }
        settled += 1;
        let items = shell::read(&line, PROJECT, HOME).unwrap();
        let Some(Item::Command(command)) = items.last() else {
            panic!("{line:?}")
        };
        for shell in shells() {
            let expected = format!("<{}>", command.args[0].text);
            assert_eq!(stage.run(&shell, &line), [expected], "{shell:?} {line:?}");
        }
    }
    assert!(settled > 30, "only {settled} lines were settled");
}

fn shells() -> impl Iterator<Item = PathBuf> {
    ["bash", "dash", "zsh"].into_iter().filter_map(installed)
}

/// The recorder's arguments in each of its commands, as the line is followed.
fn followed_arguments(line: &str) -> Vec<Vec<String>> {
    let readings = shell::follow(line, PROJECT, HOME, None)
        .into_iter()
        .flatten();
    let arguments = |item| match item {
        Item::Command(command) if command.program == RECORDER => {
            Some(command.args.into_iter().map(|word| word.text).collect())
        }
        Item::Command(_) | Item::Redirect(_) | Item::Opaque(_) => None,
    };
    readings
        .flat_map(|reading| reading.items)
        .filter_map(arguments)
        .collect()
}

fn with_variables(random: &mut fastrand::Rng, depth: u32) -> String {
    const STATEMENTS: &[&str] = &[
        "v=one",
        "v=two",
        "v='a b'",
        "v=",
        "v='*'",
        "w=$v",
        "w=\"$v\"x",
        "v=$w$w",
        "v=$(true)",
        "v=1 true",
        "dirname $v",
        "dirname \"$v\"",
        "dirname \"${v}y\" $w",
        "dirname \"$v\"",
        "dirname $v:h",
        "dirname \"$w: \"",
        "dirname '$v'",
        "dirname $v{a,b}",
        "echo \"$?\"",
        "true",
        "false",
        "continue",
        "break",
    ];
    const COMPOUNDS: &[&str] = &[
        "@; @",
        "@; @",
        "@; @; @",
        "@ && @",
        "@ || @",
        "@ | @",
        "( @ )",
        "{ @; }",
        "! { @; }",
        "{ @; } & @",
        "if @; then @; else @; fi",
        "for v in p q; do @; @; done",
        "for w in \"$v\" r; do @; done",
        "echo \"$( @ )\"",
        "echo 'a\nb' | while read -r w; do @; @; done",
    ];
    if depth == 0 {
        return (*random.choice(STATEMENTS).unwrap()).into();
    }
    let mut parts = random.choice(COMPOUNDS).unwrap().split('@');
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| {
        let depth = random.u32(..depth);
        text + &with_variables(random, depth) + part
    })
}

#[test]
fn shells_give_variables_the_values_that_the_reader_follows() {
    let (bench, stage) = (Bench::with(&[]), Stage::new());
    let mut random = fastrand::Rng::with_seed(5);
    let mut compared = 0;
    for _ in 0..rounds(500) {
        let parts = [2, 1].map(|depth| with_variables(&mut random, depth));
        let line = format!("v=first; w=second; {}; {}", parts[0], parts[1]);
        if !line.contains(RECORDER) || bench.shell(&line).needs != Needs::Nobody {
            continue;
        }
        let expected = followed_arguments(&line);
        let expected: Vec<_> = expected
            .iter()
            .map(|args| format!("<{}>", args.join("><")))
            .collect();
        for shell in shells() {
            for seen in stage.run(&shell, &line) {
                assert!(
                    expected.contains(&seen),
                    "{shell:?} {line:?}: {seen}, not {expected:?}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "only {compared} commands were compared");
}

#[test]
fn no_variable_that_a_shell_knows_is_followed() {
    let stage = Stage::new();
    let lists = [
        ("bash", "dirname $(compgen -v)"),
        ("zsh", "dirname ${(k)parameters}"),
    ];
    for (shell, script) in lists
        .iter()
        .filter_map(|(shell, script)| Some((installed(shell)?, script)))
    {
        let names = stage.run(&shell, script).concat();
        assert!(names.contains("<PATH>"), "{names}");
        for name in names
            .split(['<', '>'])
            .filter(|name| name.starts_with(char::is_alphabetic))
        {
            assert!(
                shell::follow(&format!("{name}=a; true"), PROJECT, HOME, None).is_none(),
                "{name}"
            );
        }
    }
}

#[test]
fn find_hands_over_only_what_its_stand_in_covers() {
    const TESTS: &[&str] = &[
        "-name '*.a'",
        "-iname '*.B'",
        "! -name '*.a'",
        "-type f",
        "-o",
        "\\( -name '*.a' -o -name 'y*' \\)",
        "-maxdepth 2",
        "-path '*sub*'",
        "-name top",
        "!",
    ];
    const ACTIONS: &[&str] = &[
        "-exec dirname {} +",
        "-exec dirname {} \\;",
        "| xargs -r dirname",
        "-print0 | xargs -0 -I{} dirname {}",
    ];
    let (stage, bash) = (Stage::new(), installed("bash").unwrap());
    let work = stage.folder.path().join("work");
    fs::create_dir_all(work.join("top/sub")).unwrap();
    for name in [
        "top/x.a",
        "top/.hidden.a",
        "top/y.b",
        "top/sub/z.c",
        "other.a",
    ] {
        fs::write(work.join(name), "").unwrap();
    }
    let mut random = fastrand::Rng::with_seed(6);
    let mut compared = 0;
    for _ in 0..rounds(60) {
        let tests: Vec<_> = (0..random.usize(1..4))
            .map(|_| *random.choice(TESTS).unwrap())
            .collect();
        let line = format!(
            "find top {} {}",
            tests.join(" "),
            random.choice(ACTIONS).unwrap()
        );
        let stand_in = followed_arguments(&line).concat();
        let Some(found) = stand_in
            .first()
            .and_then(|text| shell::found::FoundFiles::from_text(text))
        else {
            continue;
        };
        for file in stage
            .run(&bash, &line)
            .concat()
            .split(['<', '>'])
            .filter(|file| !file.is_empty())
        {
            let is_named = found
                .names
                .iter()
                .any(|name| path::could_match(name, path::name(file)));
            assert!(
                path::below(file, &found.root).is_some() && (found.names.is_empty() || is_named),
                "{line}: {file}"
            );
            compared += 1;
        }
    }
    assert!(compared > 20, "only {compared} files were compared");
}
