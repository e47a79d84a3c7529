//! Cases that each hang on one condition of the outright tier, so that no condition can be loosened unnoticed.

use super::*;
use crate::effects::plan::MAX_PATHS;
use crate::operation::{Action, Resource};
use Needs::{Forbidden, Human, Judge, Nobody};

const EDGES: &str = concat!(
    include_str!("../../../../fixtures/commands/edges.jsonl"),
    include_str!("../../../../fixtures/commands/programs.jsonl")
);

fn rule(effect: &str, rest: &str) -> Bench {
    Bench::with(&[&format!(
        "{{rule_id: own, effect: {effect}, actors: [coding_agent], {rest}}}"
    )])
}

#[track_caller]
fn expect(bench: &Bench, lines: &[(&str, Needs)]) {
    for (line, needs) in lines {
        assert_eq!(bench.shell(line).needs, *needs, "{line}");
    }
}

#[test]
fn each_edge_needs_what_it_is_labelled_with() {
    check(EDGES, |case, got| {
        case["needs"] == got.needs.to_string()
            && case["risk"].as_str() == got.risk.as_ref().map(|risk| risk.code.as_str())
    });
}

#[test]
fn a_deny_rule_sees_the_path_and_the_program_that_reads_it() {
    let bench = rule(
        "deny",
        "actions: [read], resources: [workspace], conditions: {path: README.md, program: git}",
    );
    expect(
        &bench,
        &[
            ("git show HEAD:README.md", Forbidden),
            ("git diff src/main.rs", Nobody),
            ("cat README.md", Nobody),
        ],
    );
}

#[test]
fn a_deny_rule_sees_what_could_not_be_read_as_unknown() {
    let bench = rule(
        "deny",
        "actions: [execute], resources: [program], conditions: {program: unknown, subcommand: unknown}",
    );
    expect(&bench, &[("./make all", Forbidden), ("make all", Judge)]);
}

#[test]
fn each_deed_has_the_class_that_rules_name_it_by() {
    let bench = Bench::with(&[]);
    for (line, action, resource) in [
        (
            "ls .github/workflows",
            Action::Read,
            Resource::ProtectedSurface,
        ),
        ("ls src", Action::Read, Resource::Workspace),
        ("ls .", Action::Read, Resource::Workspace),
        ("ls ~/.config/sayso", Action::Read, Resource::Sayso),
        ("rg x /", Action::Read, Resource::Outside),
        ("rg x /tmp/some/scratch", Action::Read, Resource::Temporary),
        (
            "git push origin main",
            Action::Merge,
            Resource::DefaultBranch,
        ),
    ] {
        let last = bench.operations(&Call::shell(line, PROJECT)).pop().unwrap();
        assert_eq!((last.action, last.resource), (action, resource), "{line}");
    }
}

#[test]
fn every_risk_of_a_command_is_listed() {
    let operations = Bench::with(&[]).operations(&Call::shell(
        "git push --force --delete origin topic",
        PROJECT,
    ));
    assert_eq!(
        operations
            .iter()
            .map(|operation| operation.risk.is_some())
            .collect::<Vec<_>>(),
        [true, true]
    );
}

#[test]
fn the_same_line_is_read_anew_in_another_folder_or_home() {
    let mut bench = Bench::with(&[]);
    for (cwd, needs) in [(PROJECT, Nobody), (HOME, Judge)] {
        assert_eq!(
            bench
                .assess(bench.operations(&Call::shell("cat README.md", cwd)))
                .needs,
            needs,
            "{cwd}"
        );
    }
    for (home, needs) in [(HOME, Nobody), ("/home/other", Judge)] {
        bench.places.home = home.into();
        expect(&bench, &[("cat ~/project/README.md", needs)]);
    }
}

#[test]
fn an_unusual_home_hides_nothing() {
    let mut bench = Bench::with(&[]);
    for (home, line, needs) in [
        ("/", "echo x > /etc/hosts", Human),
        (
            "/home/a-name-that-is-longer-than-the-workspace",
            "cat app/.e*",
            Human,
        ),
        ("/tmp/home", "echo x > /tmp/a.txt", Nobody),
    ] {
        bench.places.home = home.into();
        expect(&bench, &[(line, needs)]);
    }
}

#[test]
fn a_walk_leaves_out_only_what_the_command_does() {
    let bench = Bench::with(&[]);
    // Each entry lies in src/, and is a secret or a link.
    for (line, entry, needs) in [
        ("rg x src", "node_modules/id_rsa", Nobody),
        ("rg x src/n*", "node_modules/id_rsa", Judge),
        ("grep -r x src", ".git/id_rsa", Nobody),
        ("grep -r x src/.g*", ".git/id_rsa", Judge),
        ("cat src/**/a.txt", "inner/link", Judge),
        ("cat src/**/a.txt", "inner/.link", Nobody),
    ] {
        let call = Call::shell(line, PROJECT);
        let answer = |query: &Query| match query.kind.as_str() {
            Walk::KIND => query.reply(|walk: Walk| {
                let is_skipped = walk
                    .skip
                    .iter()
                    .any(|skip| path::below(entry, skip).is_some());
                Some(if is_skipped {
                    vec![]
                } else {
                    vec![entry.into()]
                })
            }),
            _ => answer(query),
        };
        let (operations, _) = bench.observe(&call, answer);
        assert_eq!(bench.assess(operations).needs, needs, "{line} with {entry}");
    }
}

#[test]
fn a_path_through_a_link_that_the_line_has_just_made_is_not_trusted() {
    let bench = rule(
        "allow",
        "actions: [execute], resources: [program], conditions: {program: ln}",
    );
    for options in ["-s", "-sfn", "-sT"] {
        let link = format!("ln {options} ../other a");
        expect(
            &bench,
            &[
                (&link, Nobody),
                (&format!("{link} && echo x > a/a.txt"), Judge),
            ],
        );
    }
}

#[test]
fn a_path_in_a_folder_that_the_line_has_just_unpacked_is_not_trusted() {
    let bench = rule(
        "allow",
        "actions: [execute], resources: [program], conditions: {program: tar}",
    );
    let unpack = "tar xf a.tar -C docs";
    let then = |command| format!("{unpack} && {command}");
    expect(
        &bench,
        &[
            (&then("cat README.md"), Nobody),
            (&then("cat docs/a.txt"), Judge),
        ],
    );
}

#[test]
fn after_many_new_links_no_path_is_trusted() {
    let bench = Bench::with(&[]);
    for (links, class) in [
        (64, Resource::Workspace),
        (65, Resource::Outside),
        (70, Resource::Outside),
    ] {
        let line: String = (0..links)
            .map(|at| format!("ln -sT README.md a{at}; "))
            .collect();
        let read = bench
            .operations(&Call::shell(format!("{line}cat README.md"), PROJECT))
            .pop()
            .unwrap();
        assert_eq!(read.resource, class, "{links}");
    }
}

#[test]
fn words_and_paths_are_counted_up_to_their_limit() {
    let words = |program: &str, count: usize| format!("{program}{};", " a".repeat(count));
    expect(
        &Bench::with(&[]),
        &[
            (&format!("echo{}", " {a,b}".repeat(MAX_PATHS / 2)), Nobody),
            (
                &format!("echo{}", " {a,b}".repeat(MAX_PATHS / 2 + 1)),
                Human,
            ),
            (&words("ls", MAX_PATHS / 2).repeat(2), Nobody),
            (&words("ls", MAX_PATHS / 2 + 1).repeat(2), Human),
        ],
    );
}

#[test]
fn the_ordinary_words_of_an_unknown_program_use_up_no_questions() {
    let words: String = (0..1000).map(|at| format!(" src/a{at}")).collect();
    expect(
        &Bench::with(&[]),
        &[(&format!("frobnicate{words}; cat innocent.txt"), Human)],
    );
}
