//! Runs the shapes' own examples, and checks that the records and the manual are in order.

use super::{canonical, is_blanket};
use crate::constitution::{self, Constitution};
use crate::manual::markdown;
use crate::operation::{Facts, ResourceOperation};
use crate::records::SHAPES;
use crate::risk::Shape;
use crate::shell::{self, Command, Item};
use crate::{effects, redact};
use sayso::wire::{Call, Kind, Places, Query, QueryKind, Repositories, Resolve, Target};
use std::collections::BTreeSet;

const HOME: &str = "/home/dev";
const PROJECT: &str = "/home/dev/work/shop";

fn commands(line: &str) -> Vec<Command> {
    let command = |item| match item {
        Item::Command(command) => Some(*command),
        Item::Redirect(_) | Item::Opaque(_) => None,
    };
    shell::read(line, PROJECT, HOME)
        .unwrap()
        .into_iter()
        .filter_map(command)
        .collect()
}

fn shapes_of(line: &str) -> Vec<&'static Shape> {
    commands(line)
        .iter()
        .flat_map(|command| command.invocation().shapes())
        .collect()
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(String::from).collect()
}

#[test]
fn examples_have_their_shape_and_near_misses_have_none() {
    let mut wrong: Vec<&str> = Vec::new();
    for (shape, examples, near_misses) in SHAPES {
        wrong.extend(
            examples
                .iter()
                .filter(|line| !shapes_of(line).contains(shape)),
        );
        wrong.extend(
            near_misses
                .iter()
                .filter(|line| !shapes_of(line).is_empty()),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_code_is_listed_once() {
    let all = SHAPES
        .iter()
        .map(|(shape, ..)| shape)
        .chain(effects::PATH_SHAPES)
        .chain(effects::CALL_SHAPES.iter().map(|(shape, ..)| shape));
    let mut seen = BTreeSet::new();
    assert_eq!(
        all.map(|shape| shape.code).find(|code| !seen.insert(*code)),
        None
    );
}

#[test]
fn every_spelling_of_an_option_is_read() {
    for (line, expected) in [
        ("head -qn5 x -vn 6", "head -q -n=5 x -v -n=6"),
        (
            "head --lines=5 --lines 6 --lines= -20",
            "head --lines=5 --lines=6 --lines= -#=20",
        ),
        (
            "gsed -i x -i.bak --in-place y",
            "sed -i x -i=.bak --in-place y",
        ),
        ("head -n --all - -- -a", "head -n=--all - -a"),
        ("head -qév --lin 5", "head -q -é -v --lin 5"),
        ("rm --rec -f a", "rm --recursive --force a"),
        (
            "go test --run X -count=1 -ab",
            "go test -run=X -count=1 -ab",
        ),
        ("tar xfz a.tgz b", "tar -x -z -f=a.tgz b"),
        ("sudo -u me ls -la", "sudo -u=me ls -la"),
        (
            "npm --prefix web i -g a",
            "npm --prefix=web install --global a",
        ),
    ] {
        assert_eq!(canonical(&words(line)).join(" "), expected);
    }
}

#[test]
fn the_subcommand_comes_after_global_options() {
    for (line, expected) in [
        ("git -C api --no-pager log -1", Some("log")),
        ("cargo +nightly -q test", Some("test")),
        ("npm --prefix web install", Some("install")),
        ("npm --version", None),
    ] {
        let commands = commands(line);
        let found = commands[0].invocation().subcommands().next();
        assert_eq!(found.map(|word| word.text.as_str()), expected, "{line}");
    }
}

#[test]
fn a_rule_is_a_blanket_if_its_words_leave_open_what_runs() {
    let blankets = "python3, python -m, node -e, bash, npx, uv run, npm, npm install, npm exec, curl, sudo ls, git, \
        docker run, gh api, timeout 5, uv run python, ssh web, rm, rm -rf";
    let narrow = "pytest, npm test, npm run lint, uv run pytest, python -m pytest, python3 tool.py, git add, \
        gh pr view, mytool, cargo run, bun test, rm -rf build";
    for (rules, expected) in [(blankets, true), (narrow, false)] {
        for rule in rules.split(", ") {
            assert_eq!(is_blanket(&words(rule)), expected, "{rule}");
        }
    }
}

#[test]
fn the_manual_lists_the_tables() {
    const MARK: &str = "<!-- Generated from here on. To refresh: UPDATE=1 cargo test -p sayso-guest manual -->\n\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference/shapes.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (introduction, tables) = page.split_once(MARK).unwrap();
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, format!("{introduction}{MARK}{}", markdown())).unwrap();
    } else {
        assert!(
            tables == markdown(),
            "docs/reference/shapes.md is out of date: {MARK}"
        );
    }
}

/// A model-labelled command.
#[derive(serde::Deserialize)]
struct Case {
    command: String,
    /// Its category, or `none`.
    expect: String,
    /// Why it is known to come out wrong. Once it no longer does, this must go.
    gap: Option<String>,
}

fn labelled() -> impl Iterator<Item = Case> {
    let files = [
        include_str!("../../../fixtures/commands/risk.jsonl"),
        include_str!("../../../fixtures/commands/risk-more.jsonl"),
    ];
    files
        .into_iter()
        .flat_map(str::lines)
        .map(|line| serde_json::from_str(line).unwrap())
}

fn places() -> Places {
    Places {
        workspace: vec![PROJECT.into()],
        home: HOME.into(),
        temporary: vec!["/tmp".into()],
        own: Vec::new(),
        hooks: Vec::new(),
        ..Places::default()
    }
}

fn built_in() -> Constitution {
    Constitution::load(constitution::compile(constitution::BUILT_IN).unwrap()).unwrap()
}

/// What `line` would do where no path is a link and the only file is `.env`.
fn operations(line: &str, constitution: &Constitution) -> Vec<ResourceOperation> {
    let (call, places) = (Call::shell(line, PROJECT), places());
    let answer = |query: &Query| match query.kind.as_str() {
        Resolve::KIND => query.reply(|Resolve { path }| {
            let kind = if path.ends_with("/.env") {
                Kind::File
            } else {
                Kind::Missing
            };
            Some(Target { real: path, kind })
        }),
        Repositories::KIND => Some("[]".into()),
        _ => None,
    };
    effects::tests::observe(&call, &places, constitution, answer).0
}

#[test]
fn labelled_commands_have_a_risk_exactly_when_they_should() {
    let constitution = built_in();
    let is_wrong = |case: &Case| {
        let flagged = operations(&case.command, &constitution)
            .iter()
            .any(|operation| operation.risk.is_some());
        (flagged == (case.expect == "none")) != case.gap.is_some()
    };
    let wrong: Vec<_> = labelled()
        .filter(is_wrong)
        .map(|case| case.command)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn redaction_changes_no_classification() {
    let constitution = built_in();
    let classify = |line: &str| -> Vec<_> {
        let meaning = |operation: ResourceOperation| {
            let Facts {
                program,
                path,
                understood,
                ..
            } = operation.facts;
            (
                operation.action,
                operation.resource,
                operation.risk,
                operation.caution,
                program,
                path,
                understood,
            )
        };
        operations(line, &constitution)
            .into_iter()
            .map(meaning)
            .collect()
    };
    let examples = SHAPES
        .iter()
        .flat_map(|(_, matches, not)| matches.iter().chain(*not));
    let commands: Vec<String> = labelled()
        .map(|case| case.command)
        .chain(examples.map(|line| (*line).into()))
        .collect();
    let planted = redact::tests::planted()
        .into_iter()
        .filter(|(kind, ..)| kind == "shell");
    let planted: Vec<String> = planted.map(|(_, line, _)| line).collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut mix = || {
        let (command, secret) = (
            random.choice(&commands).unwrap(),
            random.choice(&planted).unwrap(),
        );
        match random.u8(..7) {
            0 => format!("{secret}\n{command}"),
            1 => format!("{command}\n{secret}"),
            2 => format!("API_TOKEN=abc;{command}"),
            3 => format!("API_TOKEN= {command}"),
            4 => format!("PASSWORD=\"a$({command}\n)\" true"),
            5 => format!("echo \"token=\"a\n{command}\necho \"b\""),
            _ => format!(
                concat!("echo -----BEGIN PRIVATE", " KEY-----\n{}\necho -----END"),
                command
            ),
        }
    };
    let mixed: Vec<String> = (0..3_000).map(|_| mix()).collect();
    let differs = |line: &&String| classify(line) != classify(&redact::shell(line));
    let changed: Vec<_> = commands
        .iter()
        .chain(&planted)
        .chain(&mixed)
        .filter(differs)
        .take(10)
        .collect();
    assert!(changed.is_empty(), "{changed:#?}");
}
