//! Runs the `console` blocks of README.md and docs/.
//!
//! A page is one shell session, in a fresh home and a git project that holds a copy of fixtures/. `$ `
//! starts a command, which goes on after a closing `\` and through a here-document. The lines after it
//! must appear in its output in order, and `...` stands for any text. A command that shows no output must
//! succeed, unless the next one reads `$?`.

use crate::support::{Ran, SAYSO, Sandbox, source};
use std::fs;
use std::path::{Path, PathBuf};

/// Parts one command's output from the next, and carries the exit status.
const MARK: &str = "\u{1e}";

#[derive(Debug, Default)]
struct Example {
    line: usize,
    command: String,
    expected: Vec<String>,
}

/// The word that ends the here-document which `line` opens.
fn terminator(line: &str) -> Option<&str> {
    let word = line
        .split_once("<<")?
        .1
        .trim_start_matches(['-', ' ', '\'', '"']);
    word.split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()
        .filter(|word| !word.is_empty())
}

fn examples(page: &str) -> Vec<Example> {
    let mut found: Vec<Example> = Vec::new();
    let mut lines = page.lines().enumerate();
    while let Some((_, fence)) = lines.find(|(_, line)| line.trim() == "```console") {
        let indent = fence.trim_end().strip_suffix("```console").unwrap();
        let block = lines.by_ref().take_while(|(_, line)| line.trim() != "```");
        let block: Vec<_> = block
            .map(|(at, line)| (at + 1, line.strip_prefix(indent).unwrap_or(line)))
            .collect();
        let mut rest = block.iter();
        while let Some(&(line, text)) = rest.next() {
            let Some(first) = text.strip_prefix("$ ") else {
                found.last_mut().unwrap().expected.push(text.into());
                continue;
            };
            let mut command = first.to_owned();
            while command.ends_with('\\') {
                command += &format!("\n{}", rest.next().unwrap().1);
            }
            // A `<<` inside quotes opens nothing, and then no line ends it.
            let end =
                terminator(first).and_then(|word| rest.clone().position(|(_, text)| *text == word));
            for (_, text) in rest.by_ref().take(end.map_or(0, |end| end + 1)) {
                command += &format!("\n{text}");
            }
            found.push(Example {
                line,
                command,
                ..Example::default()
            });
        }
    }
    found
}

/// The first expected line that `output` lacks. Runs of white space count as one space.
fn missing<'a>(expected: &'a [String], output: &str) -> Option<&'a String> {
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let output = squeeze(output);
    let mut rest = output.as_str();
    expected.iter().find(|line| {
        !line.split("...").all(|part| {
            rest.split_once(&squeeze(part))
                .map(|(_, after)| rest = after)
                .is_some()
        })
    })
}

/// What is wrong with the examples on a page.
fn failures(page: &str) -> Vec<String> {
    let examples = examples(page);
    if examples.is_empty() {
        return Vec::new();
    }
    let sandbox = Sandbox::new();
    Ran::of(
        sandbox
            .program("cp")
            .arg("-R")
            .arg(source("fixtures"))
            .arg("fixtures"),
        "",
    )
    .exits(0);
    sandbox.write(
        sandbox.home.join(".gitconfig"),
        "[user]\nname = test\nemail = test@example.test\n",
    );
    let step = |Example { command, .. }: &Example| {
        format!("{command}\nstatus=$?; printf '{MARK}%s{MARK}' $status; (exit $status)\n")
    };
    let script = format!(
        "exec 2>&1\n{}",
        examples.iter().map(step).collect::<String>()
    );
    // Only `sayso` itself comes from the build folder.
    let bin = sandbox.home.join("bin");
    fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink(SAYSO, bin.join("sayso")).unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let ran = Ran::of(
        sandbox
            .program("sh")
            .env("PATH", path)
            .args(["-c", &script]),
        "",
    );
    let mut parts = ran.stdout.split(MARK);
    let mut failures = Vec::new();
    for (
        index,
        Example {
            line,
            command,
            expected,
        },
    ) in examples.iter().enumerate()
    {
        let (output, status) = (parts.next().unwrap_or_default(), parts.next());
        let status_is_shown = examples
            .get(index + 1)
            .is_some_and(|next| next.command.contains("$?"));
        let problem = match (status, missing(expected, output)) {
            (None, _) => "the shell ended here".into(),
            (_, Some(lacking)) => format!("the output lacks `{lacking}`"),
            (Some(status), _) if status != "0" && expected.is_empty() && !status_is_shown => {
                format!("it exits {status}")
            }
            _ => continue,
        };
        failures.push(format!(
            "{line}: $ {command}\n{problem}. It printed:\n{output}"
        ));
    }
    failures
}

fn pages(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| {
        if path.is_dir() {
            pages(&path)
        } else {
            vec![path]
        }
    });
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

#[test]
fn every_console_block_prints_what_it_shows() {
    let mut report = Vec::new();
    for page in pages(&source("docs"))
        .into_iter()
        .chain([source("README.md")])
    {
        let failures = failures(&fs::read_to_string(&page).unwrap());
        report.extend(
            failures
                .iter()
                .map(|failure| format!("{}:{failure}", page.display())),
        );
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn a_wrong_example_fails_and_a_right_one_passes() {
    let count =
        |block: &str| failures(&format!("```console\n{block}\n```\n```sh\n$ false\n```")).len();
    assert_eq!(
        count("$ X=1\n$ cat <<'EOF' > f\n$ a\nb\nEOF\n$ cat f; echo \\\n $X\n...a\nb\n1"),
        0
    );
    assert_eq!(count("$ false\n$ echo $?\n1"), 0);
    assert_eq!(count("$ echo a; echo b\nb\na"), 1);
    assert_eq!(count("$ echo a\n$ echo b\na"), 1);
    assert_eq!(count("$ false"), 1);
    assert_eq!(count("$ exit 0"), 1);
}
