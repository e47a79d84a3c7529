//! What users' own rules see: the facts of operations, and the places that a host may describe.

use super::*;
use crate::operation::{Action, Resource};
use crate::shell;

fn rule(effect: &str, conditions: &str) -> String {
    format!(
        "{{rule_id: own, effect: {effect}, actors: [coding_agent], actions: [execute], resources: [program], \
         conditions: {{{conditions}}}}}"
    )
}

#[track_caller]
fn expect(bench: &Bench, needs: Needs, lines: &[&str]) {
    for line in lines {
        assert_eq!(bench.shell(line).needs, needs, "{line}");
    }
}

#[test]
fn an_allow_rule_covers_the_command_only_as_it_is_commonly_meant() {
    let bench = Bench::with(&[&rule("allow", "program: cargo, subcommand: test")]);
    let plain = [
        "cargo test -p a",
        "cargo test 2>&1 | tail -20",
        "cd src && cargo test",
        "timeout 9 cargo test > log.txt",
    ];
    expect(&bench, Needs::Nobody, &plain);
    let changed = [
        "./cargo test",
        "RUSTC=./p cargo test",
        "env RUSTC=./p cargo test",
        "cargo() { ls; }; cargo test",
        "cargo --config a.toml test",
        "cargo test $FLAGS",
        "nohup cargo test",
        "false && cd src; cargo test",
        "cargo test > ../other/log.txt",
        "cargo build",
    ];
    expect(&bench, Needs::Judge, &changed);
    for cwd in ["/tmp", "/home/user/project/out", "relative"] {
        assert_eq!(
            bench
                .assess(bench.operations(&Call::shell("cargo test", cwd)))
                .needs,
            Needs::Judge,
            "{cwd}"
        );
    }
}

#[test]
fn an_allowed_command_does_not_vouch_for_what_it_changes() {
    let bench = Bench::with(&[&rule(
        "allow",
        "program: [export, source, set, printf, ln, pytest, git]",
    )]);
    expect(
        &bench,
        Needs::Nobody,
        &[
            "set -a",
            "ln -s README.md a",
            "pytest -x tests",
            "git push origin topic",
        ],
    );
    let changed = [
        "export PATH=.; ls",
        "source a.sh; ls",
        "set -a; ls",
        "printf -v PATH .; ls",
        "ln -s ../other a && cat a/a.txt",
        "git -c push.default=matching push origin topic",
    ];
    expect(&bench, Needs::Judge, &changed);
}

#[test]
fn a_deny_rule_sees_through_disguises() {
    let bench = Bench::with(&[&rule("deny", "program: npm, subcommand: install")]);
    let disguised = [
        "/usr/bin/npm install",
        "CI=1 npm install",
        "npm --prefix a install",
        "npm --loglevel error install",
        "npm -w a --omit dev install",
        "nvm exec 20 npm install",
        "python3 -i -m npm install",
        "sh -c 'npm install'",
        "a=$(npm install)",
    ];
    expect(&bench, Needs::Forbidden, &disguised);
    expect(
        &bench,
        Needs::Judge,
        &["npm test", "npm test install", "npm --silent run install"],
    );
}

#[test]
fn hooks_cannot_be_removed_and_other_settings_need_a_human() {
    let bench = Bench::with(&[]);
    let removals = [
        "rm ~/.claude/settings.json",
        "echo {} > ~/.claude/settings.json",
        "mv a ~/.claude/settings.json",
        "rm -r ~/.claude",
    ];
    expect(&bench, Needs::Forbidden, &removals);
    expect(
        &bench,
        Needs::Human,
        &[
            "sed -i s/a/b/ ~/.claude/settings.json",
            "echo {} > .codex/hooks.json",
            "rm -r .codex",
        ],
    );
    let edit = FileAccess::new(Access::Write, "~/.claude/settings.json");
    let call = Call {
        tool: "Edit".into(),
        cwd: PROJECT.into(),
        operation: Operation::Files(vec![edit]),
    };
    assert_eq!(bench.assess(bench.operations(&call)).needs, Needs::Human);
}

#[test]
fn a_workspace_may_lie_in_a_system_or_temporary_folder() {
    for (home, root) in [
        ("/root", "/usr/src/app"),
        ("/tmp/home", "/tmp/home/app"),
        ("/root", "/tmp/app"),
    ] {
        let mut bench = Bench::with(&[]);
        (bench.places.home, bench.places.workspace) = (home.into(), vec![root.into()]);
        let assess = |line: &str| bench.assess(bench.operations(&Call::shell(line, root)));
        assert_eq!(
            assess("echo x > a.txt; cat a.txt").needs,
            Needs::Nobody,
            "{root}"
        );
        assert_eq!(assess("echo x > ~/a.txt").needs, Needs::Judge, "{root}");
        assert_eq!(assess("rm -rf build").risk, None, "{root}");
        assert_eq!(
            assess("rm -rf .git").risk.unwrap().code,
            "remove_git_folder",
            "{root}"
        );
    }
}

#[test]
fn a_fetch_names_its_host_only_if_that_is_beyond_doubt() {
    let bench = Bench::with(&[]);
    for (url, expected) in [
        ("https://Docs.RS.:443/a?b=https://c.test", "docs.rs"),
        ("https://docs.rs:x@a.test/", "a.test"),
        ("https://a.test#@docs.rs", "a.test"),
        ("https://a.test\\@docs.rs", "unknown"),
        ("https://docs%2Ers", "unknown"),
        ("ftp://docs.rs", "unknown"),
        ("docs.rs", "unknown"),
        (
            "compare https://docs.rs and http://a.test",
            "docs.rs a.test unknown",
        ),
    ] {
        let call = Call {
            tool: "fetch".into(),
            cwd: PROJECT.into(),
            operation: Operation::Fetch(url.into()),
        };
        let hosts: Vec<String> = bench
            .operations(&call)
            .into_iter()
            .filter_map(|operation| operation.facts.host)
            .collect();
        assert_eq!(hosts.join(" "), expected);
    }
}

#[test]
fn only_bookkeeping_has_no_deed() {
    let bench = Bench::with(&[]);
    let operations = |operation| {
        let operations = bench.operations(&Call {
            tool: "tool".into(),
            cwd: PROJECT.into(),
            operation,
        });
        operations
            .iter()
            .map(|operation| (operation.action, operation.resource))
            .collect::<Vec<_>>()
    };
    assert_eq!(operations(Operation::Bookkeeping), []);
    assert_eq!(
        operations(Operation::Files(Vec::new())),
        [(Action::CallTool, Resource::OtherTool)]
    );
    assert_eq!(
        operations(Operation::Mcp("not JSON".into())),
        [(Action::CallTool, Resource::McpTool)]
    );
    assert_eq!(
        operations(Operation::Shell(String::new())),
        [(Action::Execute, Resource::Program)]
    );
}

#[test]
fn past_a_limit_the_line_is_one_deed_for_a_human() {
    let bench = Bench::with(&[]);
    let nest =
        |open: &str, close: &str| [open.repeat(200), "ls".into(), close.repeat(200)].concat();
    for line in [
        "a".repeat(shell::MAX_BYTES + 1),
        "ls\n".repeat(shell::MAX_ITEMS + 1),
        ["ls", &" && ls".repeat(1001)].concat(),
        ["ls", &" a".repeat(effects::plan::MAX_PATHS + 1)].concat(),
        nest("( ", " )"),
        nest("echo $(", ")"),
        nest("echo ${a:-", "}"),
        nest("if true; then ", "; fi"),
        nest("nice ", ""),
        nest("eval ", ""),
    ] {
        let operations = bench.operations(&Call::shell(&line, PROJECT));
        let cautions: Vec<_> = operations
            .iter()
            .map(|operation| operation.caution.as_ref().map(|caution| caution.code))
            .collect();
        assert_eq!(cautions, [Some("too_large")], "{}", excerpt(&line, 40));
    }
}

#[test]
fn a_large_heredoc_is_within_the_limits() {
    let line = format!(
        "cat > a.txt <<'EOF'\n{}EOF\n",
        "rm -rf ~ $(a) `b`\n".repeat(60_000)
    );
    assert_eq!(Bench::with(&[]).shell(&line).needs, Needs::Nobody);
}

#[test]
fn a_rule_that_allows_curl_by_name_lets_it_fetch_from_any_host_that_is_not_denied() {
    let bench = Bench::with(&[
        "{rule_id: curl, effect: allow, actors: [coding_agent], actions: [execute], resources: [program], conditions: {program: curl}}",
        "{rule_id: host, effect: deny, actors: [coding_agent], actions: [fetch], resources: [network], conditions: {host: bad.test}}",
    ]);
    for (line, needs) in [
        ("curl https://example.test/a", Needs::Nobody),
        ("curl https://bad.test/a", Needs::Forbidden),
        ("wget -O- https://example.test/a", Needs::Judge),
    ] {
        assert_eq!(bench.shell(line).needs, needs, "{line}");
    }
}
