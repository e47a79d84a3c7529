//! `init`, `check`, `decide`, `test`, `table` and `diff`.

use super::{CARGO_TEST, FILE, commit, project, starter};
use crate::support::{Sandbox, json_lines, source};
use sayso::wire::sha256;
use serde_json::json;
use std::fs;

const FETCH: [&str; 9] = [
    "policy",
    "decide",
    "--json",
    "--actor",
    "coding_agent",
    "--action",
    "fetch",
    "--resource",
    "network",
];

#[test]
fn init_writes_the_built_in_constitution_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.sayso(&["policy", "init", "--complete"]).exits(0);
    assert_eq!(
        fs::read_to_string(sandbox.project.join(FILE)).unwrap(),
        starter("")
    );
    let path = sandbox.write(FILE, "mine");
    sandbox
        .sayso(&["policy", "init"])
        .exits(1)
        .says("exists already");
    assert_eq!(fs::read_to_string(path).unwrap(), "mine");
}

#[test]
fn check_shows_every_mistake_with_its_line() {
    let sandbox = project(
        &CARGO_TEST
            .replace("[program]", "[\"prog\\eram\"]")
            .replace("subcommand", "subcomand"),
    );
    let line = starter("").lines().count() + 1;
    let ran = sandbox
        .sayso(&["policy", "check"])
        .exits(1)
        .says(&format!("{FILE}:{line}:"));
    let ran = ran
        .says("did you mean `program`?")
        .says("did you mean `subcommand`?")
        .says("has 2 mistakes");
    assert!(!ran.stderr.contains('\u{1b}'));
    let report = sandbox
        .sayso(&["policy", "check", "--json"])
        .exits(1)
        .json();
    assert_eq!(
        (&report["valid"], &report["mistakes"][1]["line"]),
        (&json!(false), &json!(line))
    );
}

#[test]
fn check_names_idle_rules_inert_sections_and_the_commit() {
    let sandbox = project(&format!(
        "{CARGO_TEST}{}separation_of_duty: []\n",
        CARGO_TEST.replace("cargo-test, effect: allow", "no, effect: deny")
    ));
    let ran = sandbox
        .sayso(&["policy", "check"])
        .exits(0)
        .says("rule `cargo-test` can never take effect")
        .says("narrow `no`");
    ran.says("not enforced separation_of_duty")
        .says("none holds these bytes yet");
    let holder = commit(&sandbox);
    sandbox.write("later", "");
    commit(&sandbox);
    assert_eq!(
        sandbox.sayso(&["policy", "check", "--json"]).json()["effective_commit"],
        holder
    );
    sandbox.write(FILE, starter(""));
    assert_eq!(
        sandbox.sayso(&["policy", "check", "--json"]).json()["effective_commit"],
        json!(null)
    );
}

#[test]
fn a_huge_file_and_an_alias_bomb_are_refused() {
    let sandbox = Sandbox::new();
    fs::File::create(sandbox.project.join("huge.yaml"))
        .unwrap()
        .set_len(100 << 20)
        .unwrap();
    sandbox
        .sayso(&["policy", "check", "huge.yaml"])
        .exits(1)
        .says("larger than the limit");
    let levels: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    sandbox.write("bomb.yaml", format!("a0: &a0 x\n{levels}"));
    sandbox
        .sayso(&["policy", "check", "bomb.yaml"])
        .exits(1)
        .says("cannot be read as YAML");
    sandbox.write(
        "wide.yaml",
        format!("a: &a [{}]\nb: [{}]", "x,".repeat(2000), "*a,".repeat(2000)),
    );
    sandbox
        .sayso(&["policy", "check", "wide.yaml"])
        .exits(1)
        .says("aliases are expanded");
}

#[test]
fn two_thousand_rules_can_be_checked_and_compared() {
    let many = |effect: &str| -> String {
        let rule = |n| {
            CARGO_TEST
                .replace("cargo", &format!("tool{n}"))
                .replace("allow", if n % 2 == 0 { "allow" } else { effect })
        };
        (0..2000).map(rule).collect()
    };
    let sandbox = project(&many("deny"));
    sandbox.write("other.yaml", starter(&many("allow")));
    assert_eq!(
        sandbox.sayso(&["policy", "check", "--json"]).json()["warnings"],
        json!([])
    );
    sandbox
        .sayso(&["policy", "diff", FILE, "other.yaml"])
        .exits(0)
        .says("(tool1999-test)");
}

#[test]
fn decide_exits_by_its_answer_and_records_nothing() {
    let sandbox = Sandbox::new();
    let with = |context: &str| sandbox.sayso(&[&FETCH[..], &["--context", context]].concat());
    let record = with(r#"{"judged": true}"#).exits(0).json();
    assert_eq!(
        record["constitution_digest"],
        sha256(starter("").as_bytes())
    );
    assert_eq!(
        with(r#"{"judged": "true"}"#).exits(2).json()["failed_condition"],
        "judged equals true"
    );
    with(r#"{"judged": false, "judged": true}"#)
        .exits(1)
        .says("repeats the key `judged`");
    with("[true]").exits(1).says("--context");
    assert!(!sandbox.dirs.state.join("log").exists());

    let again = sandbox.feed(
        &["policy", "decide", "--json", "--requests", "-"],
        record.to_string(),
    );
    assert_eq!(again.exits(0).json(), record);
}

#[test]
fn decide_answers_a_stream_line_for_line_and_honours_a_digest() {
    let sandbox = project(CARGO_TEST);
    let line = r#"{"actor": "coding_agent", "action": "read", "resource": "workspace"}"#;
    let stream = format!(
        "\u{feff}{line}\r\n\n# note\n{{\"actor\": 1}}\n{}",
        line.replace("read", "merge")
    );
    let answers = json_lines(
        &sandbox
            .feed(&["policy", "decide", "--json", "--requests", "-"], stream)
            .exits(1)
            .says("is not pinned")
            .stdout,
    );
    assert_eq!(
        [
            &answers[0]["allowed"],
            &answers[1]["line"],
            &answers[2]["allowed"]
        ],
        [&json!(true), &json!(4), &json!(false)]
    );

    let pinned = |digest: &str| {
        sandbox.sayso(&[&FETCH[..], &["--constitution", FILE, "--pin", digest]].concat())
    };
    pinned(&sha256(starter(CARGO_TEST).as_bytes())).exits(2);
    assert_eq!(
        pinned(&sha256(b"other"))
            .exits(1)
            .says("nothing is decided")
            .stdout,
        ""
    );
}

#[test]
fn test_passes_only_when_there_are_cases_and_each_holds() {
    let sandbox = Sandbox::new();
    let cases = fs::read_to_string(source("fixtures/decisions.jsonl")).unwrap();
    let run = |cases: &str| sandbox.feed(&["policy", "test", "-"], cases);
    run(&cases).exits(0).says("8 of 8 cases passed");
    run("\n# nothing\n").exits(1).says("holds no case");
    run(&cases.repeat(2))
        .exits(1)
        .says("an earlier case has the id");
    run(&cases.replacen("\"allowed\"", "\"alowed\"", 1))
        .exits(1)
        .says("missing field `allowed`");
    for (old, new, complaint) in [
        (
            "\"allowed\": true",
            "\"allowed\": false",
            "expected deny, got allow",
        ),
        ("JUDGED_CALL_ALLOWED", "OTHER", "expected OTHER"),
        (
            "\"agent-reads-workspace\"",
            "null",
            "expected no rule to match",
        ),
        (
            "\"action\": \"merge\"",
            "\"action\": \"merg\"",
            "`merg` is not a declared action",
        ),
    ] {
        run(&cases.replacen(old, new, 1))
            .exits(2)
            .says(complaint)
            .says("7 of 8");
    }
}

#[test]
fn table_is_compared_byte_for_byte_and_overwrites_only_itself() {
    let sandbox = project("");
    let check = || sandbox.sayso(&["policy", "table", "--check"]);
    check().exits(2).says("does not exist");
    sandbox.sayso(&["policy", "table", "--write"]).exits(0);
    check().exits(0);
    let view = sandbox.sayso(&["policy", "table"]).exits(0).stdout;
    assert_eq!(
        view,
        fs::read_to_string(source("policy/authority.md")).unwrap()
    );
    for stale in [
        view.replace('\n', "\r\n"),
        format!("{view}\n"),
        view.trim_end().into(),
    ] {
        sandbox.write(".sayso/authority.md", stale);
        check().exits(2).says("differs");
        sandbox.sayso(&["policy", "table", "--write"]).exits(0);
    }
    sandbox
        .sayso(&["policy", "table", "--write", FILE])
        .exits(1)
        .says("not a generated view");
    check().exits(0);
}

#[test]
fn diff_says_who_gains_and_loses() {
    let sandbox = project(CARGO_TEST);
    sandbox.write("old.yaml", starter(""));
    let diff = |old, new| sandbox.sayso(&["policy", "diff", old, new]);
    diff("old.yaml", FILE)
        .exits(0)
        .says("+ coding_agent gains execute on program  (cargo-test)")
        .says("and program is \"cargo\"");
    diff(FILE, "old.yaml")
        .exits(0)
        .says("- coding_agent loses execute on program");
    diff(FILE, FILE).exits(0).says("Nobody gains or loses");
    sandbox.write("bad.yaml", starter("oops: 1"));
    diff(FILE, "bad.yaml")
        .exits(1)
        .says("bad.yaml has 1 mistake");
}

#[test]
fn one_short_rule_can_name_as_many_triples_as_the_limit_says() {
    let words = |prefix: &str, count: usize| {
        (0..count)
            .map(|n| format!("{prefix}{n}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let (actors, actions, resources) = (words("u", 25), words("a", 100), words("r", 100));
    let sandbox = Sandbox::new();
    sandbox.write(FILE, format!(
        "schema_version: 1.0.0\nconstitution_version: '1'\nlifecycle_state: effective\n\
         actor_classes: {{human_maintainer, {actors}}}\nactions: [{actions}]\nresource_classes: [{resources}]\n\
         rules: [{{rule_id: all, effect: allow, actors: [{actors}], actions: [{actions}], resources: [{resources}]}}]"
    ));
    let petition = ["--actor", "u24", "--action", "a99", "--resource", "r0"];
    sandbox
        .sayso(&[&["policy", "decide", "--constitution", FILE], &petition[..]].concat())
        .exits(0);
}
