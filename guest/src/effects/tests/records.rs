//! The records' own examples, and the law that no other spelling of a command loosens its verdict.

use super::*;
use crate::records::{EXAMPLES, PROGRAMS, Record, RecordName, SHAPES, Style, Takes, Term, Wrapped};

/// The built-in constitution, with schema 2 `rules` over it.
pub fn layered(rules: &[&str]) -> Bench {
    let rules: String = rules.iter().map(|rule| format!("\n  - {rule}")).collect();
    let file = format!("schema_version: \"2.0.0\"\nrules:{rules}");
    Bench {
        constitution: Constitution::load(constitution::compile(file.as_bytes()).unwrap()).unwrap(),
        ..Bench::with(&[])
    }
}

/// The label of an example that fits `line`.
pub fn outcome(plain: &Bench, with_checks: &Bench, line: &str) -> String {
    match plain.shell(line).needs {
        Needs::Judge if with_checks.shell(line).needs == Needs::Nobody => "check".into(),
        needs => needs.to_string(),
    }
}

#[test]
fn each_example_needs_what_it_is_labelled_with() {
    let (plain, with_checks) = (Bench::with(&[]), layered(&["allow: {checks: true}"]));
    let wrong = EXAMPLES
        .iter()
        .filter(|(_, label, line)| outcome(&plain, &with_checks, line) != *label);
    let wrong: Vec<_> = wrong
        .map(|(place, label, line)| {
            format!("{place}: not {label}: {}", with_checks.shell(line).reason)
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_look_alike_of_a_harmless_command_needs_nobody() {
    let (plain, with_checks) = (Bench::with(&[]), layered(&["allow: {checks: true}"]));
    let look_alikes = cases(include_str!(
        "../../../../fixtures/commands/look-alikes.jsonl"
    ));
    let wrong = look_alikes.map(|(_, case)| case).filter(|case| {
        let found = outcome(&plain, &with_checks, case["command"].as_str().unwrap());
        found == "nobody" || case["with_checks"] != (found == "check")
    });
    let wrong: Vec<_> = wrong.map(|case| case.to_string()).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_allow_rule_sees_through_runners_and_nothing_else() {
    let bench = layered(&[
        "allow: {command: mytool check}",
        "allow: {command: npm run lint}",
        "allow: {host: docs.rs}",
    ]);
    let allowed = "uv run mytool check -x; python3 -m mytool check; npx mytool check; .venv/bin/mytool check; CI=1 mytool check; \
        timeout 5 mytool check; npm --prefix src run-script lint; curl -sL https://docs.rs/a";
    let others = "./mytool check; /tmp/.venv/bin/mytool check; uv run --with evil mytool check; A=1 mytool check; nohup mytool check; \
        mytool check $A; npm run lint:deploy; npm --prefix .. run lint; npm --userconfig a run lint; npx npm run lint; \
        curl -d a https://docs.rs; curl https://docs.rs https://a.test; curl -x a.test https://docs.rs";
    for (lines, needs) in [(allowed, Needs::Nobody), (others, Needs::Judge)] {
        for line in lines.split("; ") {
            assert_eq!(bench.shell(line).needs, needs, "{line}");
        }
    }
}

#[test]
fn a_rule_on_a_check_covers_an_unusual_word_only_if_it_spells_it_out() {
    let bench = layered(&[
        "allow: {command: pytest}",
        "allow: {command: pytest --pdb}",
        "allow: {command: npm run lint}",
        "allow: {command: npm run dev}",
        "allow: {command: make}",
        "allow: {command: mytool}",
        "deny: {read: customer-data}",
    ]);
    let allowed =
        "pytest -x src; uv run pytest --pdb -q; npm run dev -- --port 1; make -j4 x; mytool data";
    let unusual = "pytest --basetemp=../other; pytest ../other; pytest --pdb -p evil; uv run pytest -c /etc/a; \
        npm run lint --script-shell ./a; npm run dev --script-shell ./a; make --eval=a x; make x SHELL=./a";
    let denied = "pytest customer-data; mytool customer-data";
    for (lines, needs) in [
        (allowed, Needs::Nobody),
        (unusual, Needs::Judge),
        (denied, Needs::Forbidden),
    ] {
        for line in lines.split("; ") {
            assert_eq!(bench.shell(line).needs, needs, "{line}");
        }
    }
}

#[test]
fn staging_many_folders_takes_no_more_rounds_than_one() {
    let line = "git add src src/inner docs build plain plain/gh scripts";
    assert_eq!(Bench::with(&[]).shell(line).needs, Needs::Nobody);
}

#[test]
fn the_reason_names_what_took_a_command_out_of_the_tier() {
    let bench = Bench::with(&[]);
    for (line, named) in [
        (
            "sort --compress-program=sh README.md",
            "the option `--compress-program=sh`",
        ),
        ("git rebase main", "`git rebase` is not known"),
        ("ls $DIR", "`$DIR` is known only when it runs"),
        ("./ls", "`./ls` may be any program"),
        (
            "pytest ../other",
            "../other` is not known to be in the workspace",
        ),
        ("git add certs", "certs/server.key`, which may be a secret"),
        ("npm test", "`sayso allow --checks`"),
    ] {
        let reason = bench.shell(line).reason;
        assert!(reason.contains(named), "{reason}");
    }
}

/// Words that a pattern describes, taking the alternative numbered `choice` in each term.
fn spell(pattern: &[Term], choice: usize) -> Option<Vec<String>> {
    let (mut operands, mut options) = (Vec::new(), Vec::new());
    let pick = |choices: &str| {
        choices
            .split('|')
            .cycle()
            .nth(choice)
            .unwrap()
            .replace('*', "x")
    };
    for term in pattern {
        match term {
            Term::Next(choices) | Term::Later(choices) => operands.push(pick(choices)),
            Term::Has(choices) => match pick(choices).split_once('=') {
                Some((name, value)) if name == "-c" => {
                    drop(operands.splice(0..0, [name.into(), value.into()]))
                }
                Some((name, value)) if !name.starts_with("--") => {
                    options.extend([name.into(), value.into()])
                }
                _ => options.push(pick(choices)),
            },
            Term::End | Term::Lacks(_) => {}
            Term::Holds(_) | Term::Fails(_) => return None,
        }
    }
    Some([operands, options].concat())
}

fn line(words: &[String]) -> String {
    words.iter().map(|word| format!("'{word}' ")).collect()
}

/// Each command that `record` says is a risk or wraps one, with the code of that risk.
fn risky(start: &[String], record: &Record, found: &mut Vec<(Vec<String>, &'static str)>) {
    for (pattern, shape) in record.risks {
        let choices = format!("{pattern:?}").matches('|').count();
        let spellings = (0..=choices).filter_map(|choice| spell(pattern, choice));
        found.extend(spellings.map(|words| ([start, &words].concat(), shape.code)));
    }
    for runs in record
        .runs
        .iter()
        .filter(|runs| runs.only_from.is_none() && runs.program.is_none())
    {
        let before = match runs.command {
            Wrapped::Operands | Wrapped::Joined | Wrapped::Xargs => vec!["a"; runs.after],
            Wrapped::AfterDashes => vec!["--"],
            _ => continue,
        };
        let words = before
            .into_iter()
            .chain(["dropdb", "shop"])
            .map(String::from);
        found.push((
            start.iter().cloned().chain(words).collect(),
            "database_drop",
        ));
    }
    for name in record.commands {
        risky(&[start, &[name.text.into()]].concat(), name.record, found);
    }
}

/// The other ways to write `words`, which start with the program `name`.
fn respellings(name: &RecordName, words: &[String]) -> Vec<Vec<String>> {
    let with = |at: usize, new: &[&str]| {
        let mut words = words.to_vec();
        words.splice(at..=at, new.iter().map(|word| (*word).into()));
        words
    };
    let (program, record) = (words[0].as_str(), name.record);
    let aliases = PROGRAMS
        .iter()
        .filter(|other| other.canonical == name.canonical && other.text != name.text);
    let mut all: Vec<_> = aliases.map(|alias| with(0, &[alias.text])).collect();
    all.push(with(0, &[&program.to_uppercase()]));
    // An option that a pattern excuses, such as `-n`, is not a global one.
    let patterns = format!(
        "{:?} {:?}",
        record
            .risks
            .iter()
            .map(|(pattern, _)| pattern)
            .collect::<Vec<_>>(),
        record.runs
    );
    let is_global = |option: &str| {
        !patterns
            .split(['"', '|', '=', ' '])
            .any(|word| word == option)
            && !matches!(option, "--help" | "-#" | "+")
    };
    for option in record
        .options
        .iter()
        .filter(|option| is_global(option.name))
    {
        all.push(match option.takes {
            Takes::Nothing | Takes::AttachedValue => with(0, &[program, option.name]),
            Takes::Value => with(0, &[program, option.name, "v"]),
            Takes::TwoValues => with(0, &[program, option.name, "v", "w"]),
        });
    }
    for (at, word) in words.iter().enumerate() {
        let is_long =
            record.has(Style::AbbreviatedOptions) && word.starts_with("--") && !word.contains('=');
        let is_command =
            record.has(Style::AbbreviatedCommands) && at == 1 && record.command(word).is_none();
        if word.len() > 4 && (is_long || is_command) && !words.contains(&"dropdb".into()) {
            all.push(with(at, &[word.get(..word.len() - 1).unwrap()]));
        }
    }
    all
}

#[test]
fn no_alias_abbreviation_or_global_option_hides_a_risk() {
    let codes = |words: &[String]| -> Vec<&str> {
        let items = crate::shell::read(&line(words), PROJECT, HOME).unwrap();
        let shapes = items.iter().flat_map(|item| match item {
            crate::shell::Item::Command(command) => command.invocation().shapes(),
            _ => Vec::new(),
        });
        shapes.map(|shape| shape.code).collect()
    };
    let (mut tried, mut missed) = (0, Vec::new());
    for name in PROGRAMS {
        let mut commands = Vec::new();
        risky(&[name.text.replace('*', "x")], name.record, &mut commands);
        let mut seen = std::collections::BTreeSet::new();
        for (words, code) in commands {
            // Every alternative is tried as it stands, and one for each shape in every other spelling.
            let is_short = name.record.has(Style::AbbreviatedOptions)
                || name.record.has(Style::AbbreviatedCommands);
            let others = (seen.insert(code) || is_short).then(|| respellings(name, &words));
            for words in others.into_iter().flatten().chain([words]) {
                tried += 1;
                missed.extend((!codes(&words).contains(&code)).then(|| words.join(" ")));
            }
        }
    }
    assert!(
        missed.is_empty(),
        "{} of {tried}: {:#?}",
        missed.len(),
        &missed[..missed.len().min(60)]
    );
    assert!(tried > 5_000, "only {tried} commands were tried");
}

#[test]
fn no_other_spelling_of_an_example_is_looser() {
    let bench = Bench::with(&[]);
    let examples = EXAMPLES
        .iter()
        .map(|(.., line)| line)
        .chain(SHAPES.iter().flat_map(|(_, matches, _)| *matches));
    let mut looser = Vec::new();
    for example in examples.filter(|line| !line.contains(['\'', '"', '|', '$', '<'])) {
        let words: Vec<String> = example.split(' ').map(String::from).collect();
        let Some(name) = crate::records::find(&words[0]) else {
            continue;
        };
        let before = bench.shell(example);
        // A prompt is known only with the options that its record lists.
        if before.code != "interactive_shell" {
            let others = respellings(name, &words)
                .into_iter()
                .map(|words| line(&words));
            looser.extend(others.filter(|other| bench.shell(other).needs < before.needs));
        }
    }
    assert!(looser.is_empty(), "{looser:#?}");
}
