//! Approvals that last: for a session, always in a project, and by an image's file.

use super::*;
use crate::policy::layers::as_root;

const RESET: &str = "npx prisma migrate reset";

fn claude() -> Agent {
    let claude = Agent::new("claude-code");
    claude.send(&claude.prompt());
    claude
}

fn in_session(event: Value, id: &str) -> Value {
    with(event, json!({"session_id": id}))
}

#[test]
fn a_session_approval_covers_that_very_call_in_that_session() {
    let claude = claude();
    let first = claude.answers(&claude.shell(RESET), "ask");
    assert!(!first.stdout.contains("--session"));
    claude.send(&claude.dialog(RESET));
    claude
        .answers(&claude.shell(RESET), "ask")
        .says("--session");
    claude
        .sandbox
        .feed(&["approve", "--session"], "y\n")
        .exits(1);
    claude
        .sandbox
        .at_terminal(&["approve", "--session"], "y\n")
        .exits(0)
        .says(RESET);
    for _ in 0..3 {
        claude.answers(&claude.shell(RESET), "nothing");
        assert!(
            claude.last_decision()["context"]["approval"]
                .as_str()
                .unwrap()
                .starts_with("session:")
        );
    }
    claude.answers(&claude.shell(&format!("{RESET} --force")), "ask");
    claude.answers(&claude.shell(&format!("{RESET}; {RISKY}")), "ask");
    claude.answers(&in_session(claude.shell(RESET), "two"), "ask");
    let sub = claude.sandbox.write("sub/a", "");
    claude.answers(
        &with(claude.shell(RESET), json!({"cwd": sub.parent()})),
        "ask",
    );
    claude.sandbox.sayso(&["replay"]).exits(0);
}

#[test]
fn an_approval_for_always_holds_in_its_project_until_it_is_withdrawn_or_denied() {
    let claude = claude();
    let sandbox = &claude.sandbox;
    sandbox.config("version: 2\nmode: enforce\nmodel: none\n");
    claude.answers(&claude.shell(RESET), "ask");
    let granted = sandbox
        .at_terminal(&["approve", "--always"], "y\n")
        .exits(0)
        .stdout;
    let id = granted
        .split("--withdraw ")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    claude.send(&in_session(claude.prompt(), "two"));
    claude.answers(&in_session(claude.shell(RESET), "two"), "allow");
    let other = sandbox.write("../other/a", "");
    claude.answers(
        &with(
            claude.shell(RESET),
            json!({"cwd": other.parent(), "session_id": "three"}),
        ),
        "ask",
    );

    sandbox
        .at_terminal(&["deny", "prisma migrate"], "y\n")
        .exits(0);
    claude.answers(&claude.shell(RESET), "block");
    sandbox
        .at_terminal(&["deny", "prisma migrate", "--remove"], "y\n")
        .exits(0);
    sandbox
        .sayso(&["approve", "--list"])
        .says(id)
        .says("always in");
    sandbox
        .at_terminal(&["approve", "--withdraw", id], "")
        .exits(0);
    claude.answers(&claude.shell(RESET), "ask");
}

#[test]
fn an_approval_does_not_outlast_a_change_of_shape_or_cover_a_merge() {
    let claude = claude();
    let sandbox = &claude.sandbox;
    let forced = "git push --force";
    sandbox.git(&["checkout", "--quiet", "-b", "topic"]);
    claude.answers(&claude.shell(forced), "ask");
    sandbox
        .at_terminal(&["approve", "--always"], "y\n")
        .exits(0);
    claude.answers(&claude.shell(forced), "nothing");
    sandbox.git(&["checkout", "--quiet", "-b", "main"]);
    claude.answers(&claude.shell(forced), "ask");
    sandbox
        .at_terminal(&["approve", "--session"], "y\n")
        .exits(1)
        .says("needs you every time");
}

#[test]
fn nothing_in_a_repository_approves_and_no_agent_can() {
    let claude = claude();
    for file in [".sayso/approvals.yaml", "etc/sayso/approvals.yaml"] {
        claude
            .sandbox
            .write(file, format!("version: 1\ncommands: [{RESET}]"));
    }
    claude.answers(&claude.shell(RESET), "ask");
    let state = claude.sandbox.dirs.state.display();
    for command in [
        "sayso approve --always".into(),
        format!("cp a {state}/approvals/a.json"),
        format!("mkdir {state}/approvals"),
    ] {
        claude.answers(&claude.shell(&command), "block");
    }
}

#[test]
fn an_image_approves_leading_words_in_a_file_of_roots() {
    let claude = claude();
    let cases = [
        ("sudo apt-get install -y jq", "nothing"),
        (
            "sudo apt-get update && sudo apt-get install -y jq 2>&1 | tail -3",
            "nothing",
        ),
        ("sudo apt-get remove jq", "ask"),
        ("sudo apt-get install jq; sudo id", "ask"),
        ("sudo apt-get install $(cat list)", "ask"),
        ("sudo apt-get install jq > /etc/hosts", "ask"),
        ("git reset --hard", "ask"),
        ("git push origin main", "ask"),
        ("echo >> /etc/sayso/approvals.yaml", "block"),
    ];
    for (at, (command, _)) in cases.iter().enumerate() {
        claude
            .sandbox
            .write(format!("events/{at}"), claude.shell(command).to_string());
    }
    let script = r#"echo 'version: 1
commands: [sudo apt-get install, sudo apt-get update, git reset, git push origin main]' > /etc/sayso/approvals.yaml
        send() { echo "$($SAYSO hook claude-code < "$1")"; }
        for event in events/*; do send "$event"; done
        chmod o+w /etc/sayso/approvals.yaml; send events/0; chmod o-w /etc/sayso/approvals.yaml
        printf 'schema_version: 2.0.0\nlasting_approvals: false' > /etc/sayso/constitution.yaml; send events/0"#;
    let Some(ran) = as_root(&claude.sandbox, script) else {
        return;
    };
    let one = |line: &str| {
        answer(&Ran {
            code: 0,
            stdout: line.into(),
            stderr: String::new(),
        })
    };
    let expected: Vec<_> = cases
        .iter()
        .map(|case| case.1)
        .chain(["ask", "ask"])
        .collect();
    assert_eq!(
        Vec::from_iter(ran.stdout.lines().map(one)),
        expected,
        "{ran:#?}"
    );
    assert_eq!(
        claude.logged("decision")[0]["context"]["approval"],
        "image:sudo apt-get install"
    );
}

#[test]
fn the_component_itself_lets_no_lasting_approval_cover_a_merge() {
    let sandbox = Sandbox::new();
    let verdict = |command: &str, approval: &str| {
        let call = sayso::wire::Call::shell(command, sandbox.project.to_str().unwrap());
        let ask = sayso::Ask {
            approval: Some(approval.into()),
            ..sayso::Ask::new(call, [])
        };
        sandbox.gate().decide(ask).decision.verdict.to_string()
    };
    assert_eq!(verdict(RESET, "always:1"), "abstain");
    assert_eq!(verdict("gh pr merge 1", "always:1"), "defer");
    assert_eq!(verdict("gh pr merge 1", "1"), "abstain");
}

#[test]
fn an_approval_lifts_the_sandbox_only_if_it_was_given_for_that() {
    let claude = claude();
    let sandbox = &claude.sandbox;
    sandbox.config("version: 2\nmode: enforce\nmodel: none\n");
    let input = json!({"tool_input": {"command": RESET, "dangerouslyDisableSandbox": true}});
    let outside = with(claude.shell(""), input.clone());
    for how in [&["approve"][..], &["approve", "--always"]] {
        claude.answers(&claude.shell(RESET), "ask");
        sandbox.at_terminal(how, "y\n").exits(0);
        claude.answers(&outside, "ask");
    }
    claude.send(&with(claude.dialog(""), input));
    sandbox
        .at_terminal(&["approve", "--always"], "y\n")
        .says("leave its sandbox");
    claude.answers(&outside, "allow");
}
