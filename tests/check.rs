//! `sayso check` and `sayso explain`, the config, and the workspace.

use crate::support::server::Server;
use crate::support::{Ran, Sandbox, json_lines, source};
use serde_json::{Value, json};
use std::fs;

const ENFORCE: &str = "version: 2\nmode: enforce\n";

fn column(ran: &Ran, key: &str) -> String {
    let values: Vec<_> = json_lines(&ran.stdout)
        .iter()
        .map(|line| line[key].as_str().unwrap_or("-").to_owned())
        .collect();
    values.join(" ")
}

fn needs(sandbox: &Sandbox, folder: &std::path::Path, request: &Value) -> String {
    let mut explain = sandbox.command(&["explain", "--json", "--requests", "-"]);
    column(
        &Ran::of(explain.current_dir(folder), request.to_string()).exits(0),
        "needs",
    )
}

#[test]
fn the_shipped_requests_get_their_verdicts_with_nothing_set_up() {
    let sandbox = Sandbox::cold();
    let requests = source("fixtures/requests.jsonl");
    let ran = sandbox
        .sayso(&["check", "--json", "--requests", requests.to_str().unwrap()])
        .exits(0);
    let expected = "nobody nobody judge nobody judge judge judge human human human human human human forbidden";
    assert_eq!(column(&ran, "needs"), expected);
    assert_eq!(
        column(&ran, "verdict"),
        format!("{}{}deny", "abstain ".repeat(7), "defer ".repeat(6))
    );
    assert_eq!((sandbox.records().len(), ran.stderr.as_str()), (14, ""));
}

#[test]
fn the_exit_status_is_the_verdict_and_a_usage_error_is_not_one() {
    let sandbox = Sandbox::new();
    sandbox.sayso(&["check", "pwd"]).exits(4);
    sandbox
        .sayso(&["check", "ls && git reset --hard"])
        .exits(3)
        .says("`git reset --hard`")
        .says("high_risk_override");
    sandbox.sayso(&["check", "rm -r ~/.config/sayso"]).exits(2);
    sandbox.config(ENFORCE);
    sandbox.sayso(&["check", "pwd"]).exits(0);
    sandbox.sayso(&["check", "--frobnicate"]).exits(1);
}

#[test]
fn explain_records_nothing_and_a_second_run_compiles_nothing() {
    let sandbox = Sandbox::new();
    let compiled = || {
        let files = fs::read_dir(sandbox.dirs.state.join("compiled"))
            .unwrap()
            .map(|file| file.unwrap().path());
        files
            .map(|path| (fs::metadata(&path).unwrap().modified().unwrap(), path))
            .collect::<std::collections::BTreeSet<_>>()
    };
    sandbox
        .sayso(&["explain", "make"])
        .exits(0)
        .says("program=make");
    let first = compiled();
    sandbox.sayso(&["explain", "make"]).exits(0);
    assert_eq!((first.len(), &first), (2, &compiled()));
    assert!(!sandbox.dirs.state.join("log").exists());
}

#[test]
fn damaged_compiled_files_are_made_again() {
    let sandbox = Sandbox::new();
    sandbox.sayso(&["explain", "pwd"]).exits(0);
    for file in fs::read_dir(sandbox.dirs.state.join("compiled")).unwrap() {
        let path = file.unwrap().path();
        fs::remove_file(&path).unwrap();
        fs::write(&path, "damaged").unwrap();
    }
    assert_eq!(
        sandbox.sayso(&["explain", "--json", "pwd"]).exits(0).json()["needs"],
        "nobody"
    );
}

#[test]
fn enforce_without_version_2_is_shadow_and_says_how_to_migrate() {
    let sandbox = Sandbox::new();
    for config in ["mode: enforce\n", "{\"version\": 1, \"mode\": \"enforce\"}"] {
        sandbox.config(config);
        sandbox
            .sayso(&["check", "pwd"])
            .exits(4)
            .says("add `version: 2`");
    }
}

#[test]
fn a_config_as_people_save_it_gives_the_clean_files_result() {
    let sandbox = Sandbox::new();
    let origin = r#"{"version": 2, "mode": "enforce", "model": {"provider": "p", "id": "m"}, "timeoutMs": 30000}"#;
    for config in [
        origin,
        "\u{feff}version: 2\r\n\r\n# Consent.\r\nmode: enforce",
        "---\nversion: 2\nmode: enforce\n\n",
    ] {
        sandbox.config(config);
        sandbox.sayso(&["check", "pwd"]).exits(0);
    }
    sandbox.config("# Nothing yet.\n");
    assert_eq!(sandbox.sayso(&["check", "pwd"]).exits(4).stderr, "");
}

#[test]
fn an_invalid_config_allows_nothing_and_says_what_is_wrong() {
    let sandbox = Sandbox::new();
    let provider = "{api: openai-chat}";
    for (addition, complaint) in [
        ("alwaysPrompt: [git push]", "constitution"),
        ("modle: x", "unknown field `modle`"),
        ("mode: shadow", "duplicate"),
        ("model:", "model"),
        ("model: {provider: p, id: ' '}", "`id`"),
        ("timeoutMs: 600000", "timeoutMs"),
        (
            "actors: {agent: human_maintainer, operator: other}",
            "actors.agent",
        ),
        (
            &format!("providers: {{p: {provider}, p: {provider}}}"),
            "duplicate",
        ),
        (
            "providers: {p: {api: openai-chat, baseUrl: 'https://me:hunter2@example.test'}}",
            "password",
        ),
        ("[", "line"),
    ] {
        sandbox.config(format!("{ENFORCE}{addition}\n"));
        sandbox
            .sayso(&["check", "pwd"])
            .exits(4)
            .says(complaint)
            .says("config.yaml");
        sandbox
            .sayso(&["check", "make"])
            .exits(3)
            .says("config_invalid");
    }
    sandbox
        .sayso(&["check", "make", "--config", "absent.yaml"])
        .exits(3)
        .says("absent.yaml");
    sandbox.config("version: 3\nmode: enforce\n");
    sandbox
        .sayso(&["check", "make"])
        .exits(3)
        .says("`version` is 3");
}

#[test]
fn a_config_behind_a_broken_link_is_not_taken_for_none() {
    let sandbox = Sandbox::new();
    sandbox.config("");
    fs::remove_file(sandbox.dirs.config_file()).unwrap();
    std::os::unix::fs::symlink("moved.yaml", sandbox.dirs.config_file()).unwrap();
    sandbox
        .sayso(&["check", "make"])
        .exits(3)
        .says("target is missing");
    fs::remove_dir_all(&sandbox.dirs.config).unwrap();
    std::os::unix::fs::symlink("moved", &sandbox.dirs.config).unwrap();
    sandbox
        .sayso(&["check", "make"])
        .exits(3)
        .says("target is missing");
}

#[test]
fn a_key_in_the_wrong_place_of_a_config_is_not_repeated() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let misspelt = format!("providers: {{p: {{api: openai-chat, apiKey:{token}}}}}");
    for (config, key) in [
        ("providers: {p: opensesame}", "opensesame"),
        (&misspelt, &token),
    ] {
        sandbox.config(config);
        for args in [
            &["check", "make"][..],
            &["doctor"],
            &["install", "pi", "--yes"],
        ] {
            let ran = sandbox.sayso(args).says("providers.p");
            assert!(!format!("{ran:?}").contains(key), "{ran:#?}");
        }
        assert!(!format!("{:?}", sandbox.records()).contains(key));
    }
}

#[test]
fn a_config_is_kept_for_replay_unless_it_holds_a_secret() {
    let sandbox = Sandbox::new();
    for (comment, kept) in [
        ("# Consent.\n", true),
        ("# password: hunter2hunter2\n", false),
    ] {
        let config = format!("{ENFORCE}{comment}");
        sandbox.config(&config);
        sandbox.sayso(&["check", "pwd"]).exits(0);
        assert_eq!(
            sandbox
                .options()
                .store()
                .kept(&sayso::wire::sha256(config.as_bytes()))
                .is_ok(),
            kept
        );
    }
    sandbox.sayso(&["replay"]).exits(0);
}

#[test]
fn promotion_records_are_neither_needed_nor_touched() {
    let sandbox = Sandbox::new();
    sandbox.judge("enforce", &Server::judging("allow").url);
    let records = sandbox.write(
        sandbox.dirs.config.join("promotion-records.jsonl"),
        "not JSON",
    );
    sandbox.sayso(&["check", "make"]).exits(0);
    assert_eq!(fs::read_to_string(records).unwrap(), "not JSON");
}

#[test]
fn shadow_records_the_models_opinion_and_does_not_act_on_it() {
    let server = Server::judging("allow");
    let sandbox = Sandbox::new();
    sandbox.judge("shadow", &server.url);
    sandbox
        .sayso(&["check", "make"])
        .exits(4)
        .says("The judge would allow");
    sandbox
        .sayso(&["check", "git reset --hard"])
        .exits(3)
        .says("The judge would allow");
    sandbox.sayso(&["check", "pwd"]).exits(4);
    assert_eq!((server.received().len(), sandbox.records().len()), (2, 5));
}

#[test]
fn an_unwritable_log_allows_nothing_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.config(ENFORCE);
    sandbox.write(
        sandbox.dirs.state.join("log"),
        "a file where the folder should be",
    );
    sandbox
        .sayso(&["check", "pwd"])
        .exits(3)
        .says("not recorded");
}

#[test]
fn a_bad_request_keeps_its_place_and_stops_nothing() {
    let sandbox = Sandbox::new();
    let requests = "\u{feff}{\"command\": \"pwd\"}\r\n\r\n// Note\r\n{\"comand\": \"pwd\"}\n[\"pwd\"]\n\
                    {\"command\": \"pwd\", \"command\": \"make\"}\n{\"command\": \"make\"}";
    let ran = sandbox
        .feed(&["explain", "--json", "--requests", "-"], requests)
        .exits(1);
    assert_eq!(column(&ran, "needs"), "nobody - - - judge");
    ran.says("line 4: a request has exactly one of")
        .says("line 6: duplicate field");
}

#[test]
fn many_requests_are_answered_in_order_and_a_lone_cr_is_named() {
    let sandbox = Sandbox::new();
    let requests =
        "{\"command\": \"pwd\"}\n{\"command\": \"make\"}\n\n{\"command\": \"sudo id\"}\n"
            .repeat(700);
    let ran = sandbox
        .feed(
            &["explain", "--json", "--requests", "-"],
            format!("{requests}{{}}\r{{}}\r"),
        )
        .exits(1);
    assert_eq!(
        column(&ran, "needs"),
        "nobody judge human ".repeat(700) + "-"
    );
    ran.says("line 2801: the file's lines end in CR alone");
}

#[test]
fn an_oversized_request_is_never_allowed() {
    let sandbox = Sandbox::new();
    sandbox.config(ENFORCE);
    let echo = |bytes: usize| {
        format!(
            "{}\n",
            json!({"command": format!("echo {}", "a".repeat(bytes))})
        )
    };
    let requests = [
        echo(sayso::MAX_CALL_BYTES),
        echo(sayso::wire::MAX_REQUEST_BYTES),
        echo(1),
    ]
    .concat();
    let ran = sandbox
        .feed(&["check", "--json", "--requests", "-"], requests)
        .exits(1);
    assert_eq!(column(&ran, "verdict"), "defer - allow");
    ran.says("too_large").says("longer than 32 MiB");
}

#[test]
fn a_command_stays_text_on_a_terminal() {
    let sandbox = Sandbox::new();
    for command in ["explain", "check"] {
        let ran = sandbox
            .sayso(&[command, "sudo '\u{1b}[2J\u{202e}\nallow'"])
            .says("\\u{1b}[2J\\u{202e}\\nallow");
        assert!(
            !ran.stdout.contains(['\u{1b}', '\u{202e}']) && !ran.stdout.contains("\nallow"),
            "{ran:#?}"
        );
    }
}

#[test]
fn the_workspace_is_the_git_root_with_its_worktrees_and_never_home() {
    let sandbox = Sandbox::new();
    sandbox.git(&["commit", "--quiet", "--allow-empty", "--message=First"]);
    sandbox.git(&["worktree", "add", "--quiet", "../review"]);
    let deep = sandbox
        .write("src/deep/a.txt", "")
        .parent()
        .unwrap()
        .to_owned();
    let write = |path: &str| json!({"write": sandbox.home.join(path)});
    assert_eq!(needs(&sandbox, &deep, &write("project/b.txt")), "nobody");
    assert_eq!(needs(&sandbox, &deep, &write("review/b.txt")), "nobody");
    assert_eq!(
        needs(
            &sandbox,
            &sandbox.home.join("review"),
            &write("project/b.txt")
        ),
        "nobody"
    );
    assert_eq!(needs(&sandbox, &deep, &write("b.txt")), "judge");
    assert_eq!(needs(&sandbox, &sandbox.home, &write("b.txt")), "judge");
    assert_eq!(
        needs(
            &sandbox,
            &deep,
            &json!({"write": "b.txt", "cwd": sandbox.home})
        ),
        "judge"
    );

    // A `.git` file can name any repository, and gains nothing by it.
    let claim = format!(
        "gitdir: {}/.git/worktrees/review",
        sandbox.project.display()
    );
    sandbox.write("../download/.git", claim);
    assert_eq!(
        needs(
            &sandbox,
            &sandbox.home.join("download"),
            &write("project/b.txt")
        ),
        "judge"
    );
}

#[test]
fn a_sentence_names_the_users_own_rules_and_no_built_in_one() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "own.yaml",
        "schema_version: \"2.0.0\"\nrules:\n  - deny: {command: yarn}\n",
    );
    for flags in [&[][..], &["--constitution", "own.yaml"]] {
        for (command, says) in [
            ("ls", "The built-in rules allow `ls`."),
            (
                "curl https://a.test",
                "uses the network, so the judge or you must agree.",
            ),
            (
                "ls --frob",
                "needs the judge or you, because the option `--frob`",
            ),
        ] {
            sandbox
                .sayso(&[&["check", command], flags].concat())
                .says(says);
        }
    }
    sandbox
        .sayso(&["check", "yarn", "--constitution", "own.yaml"])
        .says("Rule `")
        .says("sayso policy show");
}
