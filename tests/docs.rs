//! Runs the `console` blocks of README.md and docs/, and follows their links.
//!
//! A page is one shell session at a terminal, in a fresh home and a git project that holds a copy of
//! fixtures/. `$ ` starts a command, which goes on after a closing `\` and through a here-document. The lines
//! after it are its whole output, with the home shown as /home/dev; ids, times, durations and sizes may
//! differ. What stands after `[y/N] ` is typed. A command that shows no output must succeed, unless the next
//! one reads `$?`. A block inside an HTML comment sets the scene unseen.
//!
//! `UPDATE=1 cargo test --test sayso docs::` writes the real output over each one that differs.

use crate::support::{Ran, SAYSO, Sandbox, source};
use std::fs;
use std::path::{Path, PathBuf};

/// Parts one command's output from the next, and carries the exit status.
const MARK: &str = "\u{1e}";
const QUESTION: &str = "[y/N] ";
/// Control-D, so that a question which the page does not show fails and does not wait.
const END_OF_INPUT: &str = "\u{4}";
const UNITS: [&str; 6] = ["µs", "ms", "s", "kB", "MB", "GB"];

#[derive(Debug, Default)]
struct Example {
    /// The index of the page's line at which the output starts.
    output_at: usize,
    command: String,
    shown: Vec<String>,
}

impl Example {
    fn answers(&self) -> impl Iterator<Item = &str> {
        let lines = self.shown.iter();
        lines.filter_map(|line| Some(line.split_once(QUESTION)?.1))
    }

    /// `output` with the answers that a terminal would have echoed.
    fn on_screen(&self, output: &str) -> String {
        let mut answers = self.answers();
        let echo = |part: &str| {
            if part.ends_with(QUESTION) {
                format!("{part}{}\n", answers.next().unwrap_or_default())
            } else {
                part.to_owned()
            }
        };
        output.split_inclusive(QUESTION).map(echo).collect()
    }
}

struct Failure {
    example: Example,
    problem: String,
    printed: String,
}

impl Failure {
    /// Whether new output mends it. A command that has begun to fail needs a person.
    fn is_outdated_output(&self) -> bool {
        let is_error = |output: &str| output.starts_with("error");
        let shown = self.example.shown.first();
        shown.is_some_and(|shown| is_error(shown) || !is_error(&self.printed))
    }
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
    while lines.any(|(_, line)| line.trim() == "```console") {
        let block = lines.by_ref().take_while(|(_, line)| line.trim() != "```");
        let block: Vec<_> = block.collect();
        let mut rest = block.iter();
        while let Some(&(at, text)) = rest.next() {
            let Some(first) = text.strip_prefix("$ ") else {
                found.last_mut().unwrap().shown.push(text.into());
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
                output_at: at + command.lines().count(),
                command,
                shown: Vec::new(),
            });
        }
    }
    found
}

/// The words of `text`, without those that differ from run to run.
fn steady_words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let shape = word.replace(|c: char| c.is_ascii_digit(), "0");
        let is_unit = UNITS.contains(&word.trim_end_matches([',', '.', ';', ')']));
        let after_number = words
            .last()
            .is_some_and(|last| last.ends_with(|c: char| c.is_ascii_digit()));
        if is_unit && after_number {
            words.pop();
            words.push("AMOUNT".into());
        } else if shape.contains("00:00") || shape.contains("0000-00-00") {
            words.push("TIME".into());
        } else {
            let is_id = |run: &str| run.len() >= 8 && run.chars().all(|c| c.is_ascii_hexdigit());
            let ids = word
                .split(|c: char| !c.is_alphanumeric())
                .filter(|run| is_id(run));
            words.push(ids.fold(word.to_owned(), |word, id| word.replacen(id, "ID", 1)));
        }
    }
    words
}

/// What the session prints: each command's output and exit status, with `MARK` after both.
fn run(examples: &[Example]) -> String {
    let sandbox = Sandbox::new();
    let mut copy = sandbox.program("cp");
    Ran::of(copy.arg("-R").arg(source("fixtures")).arg("fixtures"), "").exits(0);
    sandbox.write(".git/info/exclude", "fixtures\n");
    sandbox.write(
        sandbox.home.join(".gitconfig"),
        "[user]\nname = test\nemail = test@example.test\n",
    );
    // Only `sayso` itself comes from the build folder.
    let bin = sandbox.home.join(".local/bin");
    fs::create_dir_all(&bin).unwrap();
    std::os::unix::fs::symlink(SAYSO, bin.join("sayso")).unwrap();
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());

    let step = |Example { command, .. }: &Example| {
        format!("{command}\nstatus=$?; printf '{MARK}%s{MARK}' $status; (exit $status)\n")
    };
    let steps: String = examples.iter().map(step).collect();
    let answers = examples.iter().flat_map(Example::answers);
    let typed: String = answers.flat_map(|answer| [answer, "\n"]).collect();
    let mut shell = sandbox.program("sh");
    shell
        .env("PATH", path)
        .args(["-c", &format!("exec 2>&1\n{steps}")]);
    Ran::at_terminal(&mut shell, &(typed + &END_OF_INPUT.repeat(64)))
        .stdout
        .replace(sandbox.home.to_str().unwrap(), "/home/dev")
}

/// What is wrong with the examples on a page.
fn failures(page: &str) -> Vec<Failure> {
    let examples = examples(page);
    if examples.is_empty() {
        return Vec::new();
    }
    let session = run(&examples);
    let mut parts = session.split(MARK);
    let mut examples = examples.into_iter().peekable();
    let mut failures = Vec::new();
    while let Some(example) = examples.next() {
        let printed = example.on_screen(parts.next().unwrap_or_default());
        let status_is_shown = examples
            .peek()
            .is_some_and(|next| next.command.contains("$?"));
        let differs = steady_words(&example.shown.join("\n")) != steady_words(&printed);
        let problem = match (parts.next(), example.shown.is_empty()) {
            (None, _) => "The shell ended here".into(),
            (Some(_), false) if differs => "The page shows other output".into(),
            (Some(status), true) if status != "0" && !status_is_shown => {
                format!("It exits {status}")
            }
            _ => continue,
        };
        failures.push(Failure {
            example,
            problem,
            printed,
        });
    }
    failures
}

/// `page` with what was printed in place of each output that it shows wrongly.
fn updated(page: &str, failures: &[Failure]) -> String {
    let mut lines: Vec<&str> = page.lines().collect();
    for failure in failures.iter().rev() {
        let (at, shown) = (failure.example.output_at, failure.example.shown.len());
        if failure.is_outdated_output() {
            let printed = failure.printed.trim_end().lines();
            lines.splice(at..at + shown, printed.map(str::trim_end));
        }
    }
    lines.join("\n") + "\n"
}

fn markdown_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| {
        if path.is_dir() {
            markdown_below(&path)
        } else {
            vec![path]
        }
    });
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

fn pages() -> Vec<PathBuf> {
    let mut pages = markdown_below(&source("docs"));
    pages.extend([source("README.md"), source("CHANGELOG.md")]);
    pages
}

/// The lines of a page that are not in a code block.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    let mut in_code = false;
    page.lines().filter(move |line| {
        in_code ^= line.trim_start().starts_with("```");
        !in_code
    })
}

/// The fragments that lead to a page's headings, as GitHub spells them.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        let kept = |c: char| c.is_alphanumeric() || " -_".contains(c);
        title.replace(|c| !kept(c), "").replace(' ', "-")
    };
    let headings = prose(page).filter(|line| line.starts_with('#'));
    headings.map(anchor).collect()
}

/// The targets of the links in the page at `path` that lead to no file or no heading.
fn broken_links(path: &Path) -> Vec<String> {
    let resolves = |target: &str| {
        let (file, fragment) = target.split_once('#').unwrap_or((target, ""));
        let file = match file {
            "" => path.to_owned(),
            _ => path.with_file_name(file),
        };
        let has_heading = |page: String| anchors(&page).iter().any(|anchor| anchor == fragment);
        file.exists() && (fragment.is_empty() || fs::read_to_string(file).is_ok_and(has_heading))
    };
    let page = fs::read_to_string(path).unwrap();
    prose(&page)
        .flat_map(|line| line.split("](").skip(1))
        .filter_map(|rest| Some(rest.split_once(')')?.0))
        .filter(|target| !target.starts_with("https://") && !resolves(target))
        .map(String::from)
        .collect()
}

#[test]
fn every_console_block_prints_what_it_shows() {
    let mut report = Vec::new();
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let mut failures = failures(&page);
        if std::env::var_os("UPDATE").is_some() && !failures.is_empty() {
            fs::write(&path, updated(&page, &failures)).unwrap();
            failures.retain(|failure| !failure.is_outdated_output());
        }
        report.extend(failures.iter().map(|failure| {
            let (line, command) = (failure.example.output_at, &failure.example.command);
            let (path, problem, printed) = (path.display(), &failure.problem, &failure.printed);
            format!("{path}:{line}: $ {command}\n{problem}. It printed:\n{printed}")
        }));
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn a_wrong_example_fails_and_a_right_one_passes() {
    let count =
        |block: &str| failures(&format!("```console\n{block}\n```\n```sh\n$ false\n```")).len();
    assert_eq!(
        count("$ X=1\n$ cat <<'EOF' > f\na\nEOF\n$ cat f; echo \\\n $X\na\n1"),
        0
    );
    assert_eq!(count("$ false\n$ echo $?\n1"), 0);
    assert_eq!(
        count("$ printf 'Go? [y/N] '; read a; echo $a $HOME\nGo? [y/N] y\ny /home/dev"),
        0
    );
    assert_eq!(count("$ echo 0a2e5e48 17:13 2 ms\n3f9a1c07 09:00 1.5 s"), 0);
    assert_eq!(count("$ echo 2 files\n3 files"), 1);
    assert_eq!(count("$ echo a; echo b\na"), 1);
    assert_eq!(count("$ echo a; echo b\nb\na"), 1);
    assert_eq!(count("$ echo a\n$ echo b\na"), 1);
    assert_eq!(count("$ read unanswered"), 1);
    assert_eq!(count("$ exit 0"), 1);
}

#[test]
fn an_update_rewrites_only_the_wrong_output() {
    let page = |output: &str| format!("```console\n$ echo a; echo b\n{output}\n$ echo c\n```\n");
    assert_eq!(updated(&page("x"), &failures(&page("x"))), page("a\nb"));
    let broken = "```console\n$ sayso explain --no-such-flag\nnobody\n```\n";
    assert_eq!(updated(broken, &failures(broken)), broken);
}

#[test]
fn every_link_resolves() {
    let mut broken: Vec<_> = pages()
        .into_iter()
        .map(|path| (broken_links(&path), path))
        .collect();
    broken.retain(|(links, _)| !links.is_empty());
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn a_link_to_a_missing_file_or_heading_is_broken() {
    let sandbox = Sandbox::cold();
    sandbox.write("b.md", "## Codex's `trust`\n```sh\n# Comment\n```\n");
    let page = "# Top\n[a](#top) [b](b.md#codexs-trust) [c](c.md) [d](b.md#comment)";
    assert_eq!(
        broken_links(&sandbox.write("a.md", page)),
        ["c.md", "b.md#comment"]
    );
}
