//! `sayso mode`.

use super::{COMMAND, check};
use crate::support::server::Server;
use crate::support::{Ran, Sandbox};
use std::fs;

fn config(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.dirs.config_file()).unwrap_or_default()
}

#[test]
fn enforce_takes_a_humans_yes_and_keeps_the_configs_comments() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    let written = format!(
        "# Mine\r\nmode: shadow # For now\r\n\r\nmodel: {{provider: p, id: m}}\r\n\
         providers:\r\n  p: {{api: openai-chat, baseUrl: '{}'}}\r\n",
        server.url
    );
    sandbox.config(&written);
    sandbox
        .sayso(&["mode"])
        .exits(0)
        .says("in Shadow")
        .says("Judge: p/m");
    sandbox
        .feed(&["mode", "enforce", "--yes"], "y\n")
        .exits(1)
        .says("not a terminal");
    let mut by_agent = sandbox.command(&["mode", "enforce", "--yes"]);
    Ran::at_terminal(by_agent.env("CLAUDECODE", "1"), "")
        .exits(1)
        .says("an agent");
    sandbox
        .at_terminal(&["mode", "enforce"], "\n")
        .exits(2)
        .says("you bear the risk");
    assert_eq!(config(&sandbox), written);

    sandbox
        .at_terminal(&["mode", "enforce"], "y\n")
        .exits(0)
        .says("now in Enforce");
    assert_eq!(
        config(&sandbox),
        written.replace("shadow", "enforce") + "version: 2\r\n"
    );
    assert_eq!(
        sandbox.records().pop().unwrap()["body"]["subject"],
        "enforce"
    );
    assert_eq!(check(&sandbox, &[])["verdict"], "allow");

    sandbox.at_terminal(&["mode", "shadow"], "").exits(0);
    assert_eq!(config(&sandbox), written + "version: 2\r\n");
    assert_eq!(check(&sandbox, &[])["verdict"], "abstain");
}

#[test]
fn with_no_judge_rules_alone_allow_and_the_rest_is_left_to_the_agent() {
    let (sandbox, server) = (Sandbox::new(), Server::judging("allow"));
    sandbox.judge("shadow", &server.url);
    sandbox
        .at_terminal(&["mode", "enforce", "--no-judge"], "y\n")
        .exits(0)
        .says("No model is asked");
    assert!(config(&sandbox).contains("model: none\n# model: {provider: local, id: mock}\n"));
    for (command, status) in [
        ("ls", 0),
        (COMMAND, 4),
        ("git reset --hard", 3),
        ("sayso mode shadow", 2),
    ] {
        sandbox.sayso(&["check", command]).exits(status);
    }
    for args in [&["install", "claude-code", "--yes"][..], &["doctor"]] {
        let said = sandbox.sayso(args).says("your rules alone").stdout;
        assert!(!said.contains("judge may") && !said.contains("The judge"));
    }
    assert!(server.received().is_empty());
    sandbox
        .at_terminal(&["mode", "--judge"], "y\n")
        .exits(0)
        .says("session's own model");
    assert!(!config(&sandbox).contains("none"));
}

#[test]
fn a_missing_config_is_made_and_a_broken_one_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox
        .at_terminal(&["mode", "enforce", "--yes"], "")
        .exits(0);
    assert_eq!(config(&sandbox), "version: 2\nmode: enforce\n");
    sandbox.config("timeout: 5\n");
    sandbox
        .at_terminal(&["mode", "shadow"], "")
        .exits(1)
        .says("`timeout`");
    assert_eq!(config(&sandbox), "timeout: 5\n");
}
