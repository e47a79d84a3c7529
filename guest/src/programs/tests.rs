//! Runs the tables' own examples, and checks that the tables and the manual are in order.

use super::{Shape, markdown, of_command, shapes, subcommands, tools};
use crate::constitution::{self, Constitution};
use crate::operation::{Facts, ResourceOperation};
use crate::shell::{self, Item};
use crate::word::{Invocation, Word};
use crate::{effects, redact};
use sayso::wire::{Call, Kind, Places, Query, QueryKind, Repositories, Resolve, Target};
use std::collections::BTreeSet;

const HOME: &str = "/home/dev";
const PROJECT: &str = "/home/dev/work/shop";

fn shapes_of(line: &str) -> Vec<&'static Shape> {
    let items = shell::read(line, PROJECT, HOME).unwrap();
    let commands = items.iter().filter_map(|item| {
        if let Item::Command(command) = item {
            Some(command)
        } else {
            None
        }
    });
    commands
        .flat_map(|command| of_command(&command.invocation()))
        .collect()
}

#[test]
fn examples_have_their_shape_and_near_misses_have_none() {
    let mut wrong = Vec::new();
    for row in shapes::rows() {
        let examples = std::iter::once(&row.example).chain(row.more);
        wrong.extend(
            examples
                .filter(|line| !shapes_of(line).contains(&row.shape))
                .map(|line| format!("missed: {line}")),
        );
        wrong.extend(
            row.not
                .iter()
                .filter(|line| !shapes_of(line).is_empty())
                .map(|line| format!("flagged: {line}")),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A command that a pattern describes, taking the alternative numbered `choice` in each term.
fn spell(pattern: &str, choice: usize) -> Vec<Word> {
    let terms = pattern
        .split(' ')
        .filter(|term| !term.starts_with(['!', '$']) && !term.is_empty());
    let (mut operands, mut options) = (Vec::new(), Vec::new());
    for term in terms {
        let choices: Vec<_> = term.strip_prefix("..").unwrap_or(term).split('|').collect();
        let text = choices[choice % choices.len()].replace('*', "x");
        match text.split_once('=') {
            Some((name, value)) if term.starts_with('-') && !name.starts_with("--") => {
                options.extend([name.to_owned(), value.to_owned()])
            }
            _ if term.starts_with('-') => options.extend([text]),
            _ => operands.push(text),
        }
    }
    operands
        .into_iter()
        .chain(options)
        .map(Word::literal)
        .collect()
}

#[test]
fn every_alternative_of_every_rule_can_match() {
    let mut dead = BTreeSet::new();
    for program in tools::programs() {
        for rule in tools::find(program)
            .unwrap()
            .rules
            .iter()
            .filter(|rule| rule.condition.is_none())
        {
            for choice in 0..=rule.pattern.matches('|').count() {
                let args = spell(rule.pattern, choice);
                if !of_command(&Invocation {
                    program,
                    args: &args,
                    stdin: None,
                    prints: true,
                    pipes_into: None,
                })
                .contains(&rule.shape)
                {
                    dead.insert(format!(
                        "{program} {}",
                        args.iter()
                            .map(|word| &*word.text)
                            .collect::<Vec<_>>()
                            .join(" ")
                    ));
                }
            }
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}

#[test]
fn each_program_and_code_is_listed_once() {
    let mut seen = BTreeSet::new();
    assert_eq!(
        tools::programs().find(|program| !seen.insert(*program)),
        None
    );
    let all = shapes::rows()
        .map(|row| row.shape)
        .chain(crate::effects::PATH_SHAPES.iter().copied());
    let mut seen = BTreeSet::new();
    assert_eq!(
        all.map(|shape| shape.code).find(|code| !seen.insert(*code)),
        None
    );
}

#[test]
fn the_subcommand_comes_after_global_options() {
    for (line, expected) in [
        ("git -C api --no-pager log -1", Some("log")),
        ("cargo +nightly -q test", Some("test")),
        ("npm --prefix web install", Some("install")),
        ("npm --version", None),
    ] {
        let (program, args) = line.split_once(' ').unwrap();
        let args: Vec<_> = args.split(' ').map(Word::literal).collect();
        let found = subcommands(&Invocation {
            program,
            args: &args,
            stdin: None,
            prints: true,
            pipes_into: None,
        });
        assert_eq!(
            found.first().map(|word| word.text.as_str()),
            expected,
            "{line}"
        );
    }
}

#[test]
fn the_manual_lists_the_tables() {
    const MARK: &str = "<!-- Generated from here on. To refresh: UPDATE=1 cargo test -p sayso-guest manual -->\n\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/shapes.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (introduction, tables) = page.split_once(MARK).unwrap();
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, format!("{introduction}{MARK}{}", markdown())).unwrap();
    } else {
        assert!(
            tables == markdown(),
            "docs/shapes.md is out of date: {MARK}"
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
    let examples =
        shapes::rows().flat_map(|row| std::iter::once(&row.example).chain(row.more).chain(row.not));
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
