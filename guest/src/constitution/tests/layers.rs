//! Short rules and stacks of files, as the gate sees them.

use super::{BUILT_IN, Constitution, built_in_with, compile, load};
use crate::authority;
use crate::constitution::{diff, examine, table};
use crate::operation::{Action, CommandWords, Facts, Resource, ResourceOperation};
use fastrand::Rng;
use sayso::wire::Needs::{Forbidden, Human, Judge, Nobody};
use sayso::wire::{Context, Layer, Needs, Places, pack_layers};
use std::rc::Rc;

fn layer(rules: &[&str]) -> String {
    let rules: String = rules.iter().map(|rule| format!("  - {rule}\n")).collect();
    format!("schema_version: \"2.0.0\"\nrules:\n{rules}")
}

fn packed(files: &[(Layer, &str)]) -> Vec<u8> {
    pack_layers(files.iter().map(|(name, text)| (*name, text.as_bytes())))
}

fn stack(files: &[(Layer, &str)]) -> Constitution {
    Constitution::load(compile(&packed(files)).unwrap()).unwrap()
}

/// An operation from words such as `run npm test` or `read /work/app/a`.
fn operation(text: &str) -> ResourceOperation {
    let (verb, rest) = text.split_once(' ').unwrap();
    let mut facts = Facts::default();
    let (action, resource) = match verb {
        "run" => {
            let words = vec![shlex::split(rest).unwrap()];
            let check = rest == "cargo test";
            let (narrow, wide) = (words.clone(), words);
            facts.command = Some(Rc::new(CommandWords {
                narrow,
                wide,
                check,
                unusual: Vec::new(),
            }));
            (Action::Execute, Resource::Program)
        }
        "call" => {
            facts.tool = Some(rest.into());
            (Action::CallTool, Resource::McpTool)
        }
        "fetch" => {
            facts.host = Some(rest.into());
            (Action::Fetch, Resource::Network)
        }
        _ => {
            facts.real_path = Some(rest.into());
            let inside = rest.starts_with("/home/u/app/");
            (
                if verb == "read" {
                    Action::Read
                } else {
                    Action::Write
                },
                if inside {
                    Resource::Workspace
                } else {
                    Resource::Outside
                },
            )
        }
    };
    ResourceOperation {
        facts,
        ..ResourceOperation::new(action, resource, text)
    }
}

fn needs_of(constitution: &Constitution, operation: ResourceOperation) -> Needs {
    let context = Context::new(Places {
        workspace: vec!["/home/u/app".into()],
        home: "/home/u".into(),
        ..Places::default()
    });
    authority::assess(constitution, vec![operation], None, &context).needs
}

fn needs(constitution: &Constitution, text: &str) -> Needs {
    needs_of(constitution, operation(text))
}

/// A rule, what it makes things need, the things that it matches and some that it does not.
const CASES: &[(&str, Needs, &[&str], &[&str])] = &[
    (
        "allow: {command: npm run lint}",
        Nobody,
        &["run npm run lint", "run npm run lint -- --fix"],
        &[
            "run npm run deploy",
            "run npm run lint:fix",
            "run npm run",
            "run npm 'run lint'",
            "run npm -g run lint",
            "run NPM run lint",
        ],
    ),
    (
        "allow: {command: \"git commit -m 'a b'\"}",
        Nobody,
        &["run git commit -m 'a b'"],
        &["run git commit -m a b"],
    ),
    (
        "allow: {checks: true}",
        Nobody,
        &["run cargo test"],
        &["run cargo run"],
    ),
    (
        "ask: {command: acmectl ship}",
        Human,
        &[
            "run acmectl ship",
            "run acmectl --env prod ship now",
            "run acmectl -v ship",
            "run acmectl --env=prod ship",
            "run ./bin/ACMECTL ship",
        ],
        &[
            "run acmectl status",
            "run acmectl status ship",
            "run acmectl --env=ship status",
            "run echo acmectl ship",
        ],
    ),
    (
        "deny: {command: tool put --force -ab}",
        Forbidden,
        &[
            "run tool put x --force -b -a",
            "run tool -cba --force=yes put",
        ],
        &[
            "run tool put -ab",
            "run tool put --force -a",
            "run tool get --force -ab",
        ],
    ),
    (
        "deny: {command: tool --env prod}",
        Forbidden,
        &["run tool up --env=prod", "run tool --env prod"],
        &["run tool --env dev"],
    ),
    (
        "allow: {read: ../lib/}",
        Nobody,
        &["read /home/u/lib", "read /home/u/lib/a/b"],
        &[
            "read /home/u/library",
            "read /home/u/LIB/a",
            "read /home/lib/a",
            "write /home/u/lib/a",
        ],
    ),
    (
        "allow: {read: ..}",
        Nobody,
        &["read /home/u/x"],
        &["read /home/v/x"],
    ),
    (
        "allow: {read: '*.md'}",
        Nobody,
        &[],
        &["read /home/u/a.md", "read /a.md"],
    ),
    (
        "allow: {write: ~/notes/**}",
        Nobody,
        &["write /home/u/notes/a", "read /home/u/notes"],
        &["write /home/u/a", "write /notes/a"],
    ),
    (
        "deny: {read: ./customer-data}",
        Forbidden,
        &[
            "read /home/u/app/customer-data",
            "read /home/u/app/Customer-Data/a.csv",
        ],
        &[
            "read /home/u/app/src/customer-data",
            "write /home/u/app/customer-data/a",
            "read /home/u/customer-data",
        ],
    ),
    (
        "deny: {read: [/home/u/app/a, '**/*.db', 'web/[id]']}",
        Forbidden,
        &[
            "read /home/u/app/a/b",
            "read /home/u/app/x.db",
            "read /home/u/app/x/y.db",
            "read /home/u/app/web/[id]/a",
        ],
        &["read /home/u/app/ab", "read /home/u/app/web/i"],
    ),
    (
        "ask: {write: /}",
        Human,
        &["write /home/u/app/a", "write /x"],
        &["read /x"],
    ),
    (
        "allow: {tool: 'mcp__linear__get_*'}",
        Nobody,
        &["call mcp__linear__get_issue"],
        &["call mcp__linear__delete_issue", "call mcp__x__get_issue"],
    ),
    (
        "allow: {host: '*.Python.org'}",
        Nobody,
        &["fetch docs.python.org"],
        &[
            "fetch python.org.test",
            "fetch notpython.org",
            "fetch unknown",
        ],
    ),
    (
        "deny: {host: paste.test}",
        Forbidden,
        &["fetch paste.test"],
        &["fetch a.test"],
    ),
];

#[test]
fn a_short_rule_decides_what_it_names_and_nothing_else() {
    let built_in = load(&layer(&[]));
    // Enough rules about other things for the index to be used.
    let mut others = Vec::new();
    for (n, verb) in (0..18).zip(["allow", "ask", "deny"].iter().cycle()) {
        let subjects = ["command", "read", "write", "tool", "host"];
        others.extend(subjects.map(|subject| format!("{verb}: {{{subject}: other{n}}}")));
    }
    for &(rule, expected, matches, misses) in CASES {
        for others in [&[], others.as_slice()] {
            let rules: Vec<_> = others.iter().map(String::as_str).chain([rule]).collect();
            let constitution = load(&layer(&rules));
            for text in matches {
                assert_ne!(needs(&built_in, text), expected, "{text}");
                assert_eq!(needs(&constitution, text), expected, "{rule}: {text}");
            }
            for text in misses {
                assert_eq!(
                    needs(&constitution, text),
                    needs(&built_in, text),
                    "{rule}: {text}"
                );
            }
        }
    }
}

#[test]
fn an_exact_rule_covers_no_further_words() {
    let constitution = load(&layer(&["allow: {command: make a, exact: true}"]));
    let found =
        ["run make a", "run make a b", r"run make a '\end'"].map(|text| needs(&constitution, text));
    assert_eq!(found, [Nobody, Judge, Judge]);
}

#[test]
fn a_path_in_doubt_is_not_allowed_and_one_behind_a_link_is_denied() {
    let constitution = load(&layer(&["allow: {read: /srv}", "deny: {read: data}"]));
    let mut read = operation("read /srv/a");
    read.facts.doubtful = true;
    assert_eq!(needs_of(&constitution, read.clone()), Judge);
    read.facts.written_path = Some("/home/u/app/data/a".into());
    assert_eq!(needs_of(&constitution, read), Forbidden);
    let mut read = operation("read /mnt/a");
    read.facts.written_path = Some("/srv/a".into());
    assert_eq!(needs_of(&constitution, read), Judge);
}

#[test]
fn the_strictest_rule_of_any_layer_wins_and_an_organisation_allows_nothing() {
    let names = [
        Layer::Organisation,
        Layer::User,
        Layer::Project,
        Layer::Personal,
    ];
    let calls: Vec<_> = CASES
        .iter()
        .flat_map(|case| [case.2, case.3].concat())
        .collect();
    let built_in = load(&layer(&[]));
    for seed in 0..25 {
        let rng = &mut Rng::with_seed(seed);
        let mut rule = || {
            let (_, subject) = rng.choice(CASES).unwrap().0.split_once(':').unwrap();
            format!(
                "{}:{subject}",
                rng.choice(["allow", "allow", "allow", "ask", "deny"])
                    .unwrap()
            )
        };
        let texts = names.map(|_| layer(&[&rule(), &rule(), &rule(), &rule()]));
        let files: Vec<_> = names
            .into_iter()
            .zip(texts.iter().map(String::as_str))
            .collect();
        let alone: Vec<_> = files.iter().map(|file| stack(&[*file])).collect();
        let together = stack(&files);
        for call in &calls {
            let each: Vec<_> = alone.iter().map(|layer| needs(layer, call)).collect();
            let (laxest, strictest) = (each.iter().min().unwrap(), each.iter().max().unwrap());
            let expected = if *strictest >= Human {
                strictest
            } else {
                laxest
            };
            assert_eq!(needs(&together, call), *expected, "seed {seed}: {call}");
            assert!(each[0] >= needs(&built_in, call), "seed {seed}: {call}");
        }
    }
}

#[test]
fn the_most_specific_complete_file_is_the_base_and_layers_still_apply() {
    let no_fetch = built_in_with(&[
        "rule_id: a, effect: deny, actors: [coding_agent], actions: [fetch], resources: [network]",
    ]);
    let (plain, ask) = (
        str::from_utf8(BUILT_IN).unwrap(),
        layer(&["ask: {command: x}"]),
    );
    for (files, fetch, run) in [
        (
            [(Layer::User, &*no_fetch), (Layer::Project, &ask)],
            Forbidden,
            Human,
        ),
        (
            [(Layer::User, &ask), (Layer::Project, &no_fetch)],
            Forbidden,
            Human,
        ),
        (
            [(Layer::Project, plain), (Layer::User, &no_fetch)],
            Forbidden,
            Judge,
        ),
        (
            [(Layer::Organisation, &no_fetch), (Layer::Project, plain)],
            Forbidden,
            Judge,
        ),
    ] {
        let constitution = stack(&files);
        assert_eq!(
            [
                needs(&constitution, "fetch a"),
                needs(&constitution, "run x")
            ],
            [fetch, run]
        );
    }
}

#[test]
fn no_layer_allows_what_another_keeps_for_the_human() {
    let reserved = "schema_version: 2.0.0\nhuman_only_actions: [fetch]";
    let constitution = stack(&[
        (Layer::User, reserved),
        (Layer::Project, &layer(&["allow: {host: a}"])),
    ]);
    assert_eq!(needs(&constitution, "fetch a"), Human);
    let merge = "{rule_id: a, effect: allow, actors: [coding_agent], actions: [merge], resources: [default_branch]}";
    assert!(
        compile(layer(&[merge]).as_bytes()).unwrap_err()[0]
            .message
            .contains("only `human_maintainer`")
    );
}

#[test]
fn protected_branches_add_up_and_only_the_default_is_replaced() {
    let file = |list: &str| format!("schema_version: 2.0.0\nprotected_branches: {list}");
    for (layers, expected) in [
        (
            [(Layer::User, "[]"), (Layer::Project, "[]")],
            [false, false],
        ),
        (
            [(Layer::User, "[release/*]"), (Layer::Project, "[]")],
            [false, true],
        ),
        (
            [(Layer::Organisation, "[main]"), (Layer::Project, "[]")],
            [true, false],
        ),
        (
            [
                (Layer::Organisation, "[]"),
                (Layer::Organisation, "[release/*]"),
            ],
            [true, true],
        ),
    ] {
        let [(a, first), (b, second)] = layers.map(|(name, list)| (name, file(list)));
        let constitution = stack(&[(a, &first), (b, &second)]);
        let protects = [("main", true), ("release/1", false)]
            .map(|(name, default)| constitution.protects_branch(name, default));
        assert_eq!(protects, expected, "{layers:?}");
    }
}

#[test]
fn a_mistake_in_a_short_rule_gets_one_message() {
    for (rule, says) in [
        ("allow: npm test", "does not say what it is about"),
        ("allow: {comand: a}", "unknown key `comand`"),
        ("allow: {command: a, read: b}", "exactly one of"),
        ("allow: {}", "exactly one of"),
        (
            "{allow: {command: a}, deny: {command: b}}",
            "unknown key `deny`",
        ),
        ("allow: {command: 'npm run *'}", "has a wildcard"),
        ("allow: {command: a && b}", "more than one plain command"),
        ("allow: {command: \"a 'b\"}", "is not a command"),
        ("allow: {command: []}", "must be a string"),
        ("allow: {command: 7}", "must be a string"),
        ("allow: {checks: false}", "can only be `true`"),
        ("deny: {read: a/../b}", "has `..` after its start"),
        ("deny: {read: $HOME/a}", "is not expanded"),
        ("deny: {host: 'https://a.test'}", "is not a host's name"),
        ("deny: {tool: Bash(ls)}", "is not a tool's name"),
        (
            "{rule_id: a, effect: deny, actors: [coding_agent], actions: [read], resources: [outside], conditions: [{key: judged, operator: under, value: true}]}",
            "compares strings",
        ),
    ] {
        let mistakes = compile(layer(&[rule]).as_bytes()).unwrap_err();
        assert!(
            matches!(&mistakes[..], [only] if only.message.contains(says) && only.span.is_some()),
            "{rule}: {mistakes:?}"
        );
    }
    let old = built_in_with(&["allow: {command: a}"]);
    assert!(
        compile(old.as_bytes()).unwrap_err()[0]
            .message
            .contains("2.0.0")
    );
}

#[test]
fn changes_read_as_what_they_mean() {
    let says = |old: &str, new: &str| {
        let consequences = diff(old.as_bytes(), new.as_bytes())
            .unwrap()
            .consequences
            .into_iter();
        Vec::from_iter(
            consequences.map(|c| format!("{}{}", if c.loosens { '+' } else { '-' }, c.says)),
        )
    };
    let full = "{rule_id: t, effect: allow, actors: [coding_agent], actions: [execute], resources: [program], conditions: {program: npm, subcommand: test}}";
    let cases: [(&[&str], &[&str], &[&str]); 9] = [
        (
            &[],
            &["allow: {command: npm test}"],
            &["+`npm test` now runs unasked"],
        ),
        (&[], &[full], &["+`npm test` now runs unasked"]),
        (
            &["allow: {command: npm test}"],
            &[],
            &["-`npm test` no longer runs unasked"],
        ),
        (
            &["allow: {command: npm}"],
            &["allow: {command: [npm, npm test]}"],
            &[],
        ),
        (
            &["allow: {command: npm test}"],
            &["allow: {command: npm}"],
            &["+`npm` now runs unasked"],
        ),
        (
            &["deny: {read: a}"],
            &["deny: {read: a/b}"],
            &["+reading `a` is no longer forbidden"],
        ),
        (
            &["deny: {command: a}"],
            &["deny: {command: a}", "allow: {command: b}"],
            &["+`b` now runs unasked"],
        ),
        (
            &[],
            &["ask: {tool: a*}"],
            &["-the tool `a*` now always needs you"],
        ),
        (&["deny: {host: a}"], &["deny: {host: A}"], &[]),
    ];
    for (old, new, expected) in cases {
        assert_eq!(
            says(&layer(old), &layer(new)),
            expected,
            "{old:?} to {new:?}"
        );
    }
    assert_eq!(
        says(&layer(&[]), "schema_version: 2.0.0\nprotected_branches: []"),
        ["+pushing to the default branch no longer counts as a merge, which only you can approve"]
    );
}

#[test]
fn a_rule_that_another_layer_makes_void_is_reported_and_the_table_shows_what_it_expands_to() {
    let (user, project) = (
        layer(&["deny: {host: '*.test'}"]),
        layer(&["allow: {host: a.test}", "allow: {host: b}"]),
    );
    let warnings = examine(&packed(&[(Layer::User, &user), (Layer::Project, &project)]))
        .unwrap()
        .warnings;
    assert!(
        matches!(&warnings[..], [only] if only.message.contains("allow-host-a-test") && only.help.contains("your rules for every project")),
        "{warnings:?}"
    );
    let row =
        "| `allow-host-b` | allow | `coding_agent` | `fetch` | `network` | `host matches \"b\"` |";
    assert!(table(project.as_bytes()).unwrap().contains(row));
}
