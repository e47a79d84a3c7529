//! What is remembered of a session, and what that lets through.

use super::*;
use crate::support::server::{chat, judgment, respond};
use std::fs;
use std::sync::{Arc, Barrier};

fn say(agent: &Agent, text: &str) -> Ran {
    agent.send(&with(agent.prompt(), json!({"prompt": text})))
}

/// The prompts that the judge would be shown now.
fn prompts(claude: &Agent) -> Vec<String> {
    claude.send(&claude.shell("make"));
    claude.last_prompts()
}

fn session_file(agent: &Agent) -> std::path::PathBuf {
    let files = fs::read_dir(agent.sandbox.dirs.state.join("sessions"))
        .unwrap()
        .map(|file| file.unwrap().path());
    let [file] = &files
        .filter(|path| path.extension().is_some())
        .collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    file.clone()
}

#[test]
fn the_notice_is_shown_once_in_a_session() {
    let claude = Agent::new("claude-code");
    assert_eq!(claude.send(&claude.event("SessionStart")).stdout, "");
    claude.sandbox.judge("enforce", "http://127.0.0.1:1");
    claude
        .send(&claude.prompt())
        .says("systemMessage")
        .says("local/mock");
    for event in [claude.prompt(), claude.event("SessionStart")] {
        assert_eq!(claude.send(&event).stdout, "");
    }
    claude
        .send(&with(
            claude.event("SessionStart"),
            json!({"session_id": "two"}),
        ))
        .says("local/mock");
}

#[test]
fn a_config_warning_is_shown_at_the_start_and_not_at_every_call() {
    let claude = Agent::new("claude-code");
    claude.sandbox.config("mode: enforce");
    claude.send(&claude.shell("ls")).says("version: 2");
    claude
        .send(&claude.event("SessionStart"))
        .says("version: 2");
    assert_eq!(claude.send(&claude.shell("ls")).stdout, "");
}

#[test]
fn nothing_is_allowed_in_a_session_that_is_unseen_or_over_or_in_an_unseen_turn() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("allow");
    claude.answers(
        &with(claude.shell("ls"), json!({"session_id": "two"})),
        "ask",
    );
    claude.answers(
        &with(claude.shell("make"), json!({"prompt_id": "unseen"})),
        "ask",
    );
    claude.send(&with(
        claude.event("Stop"),
        json!({"hook_event_name": "SessionEnd"}),
    ));
    claude.answers(&claude.shell("ls"), "ask");
    assert!(judge.received().is_empty());
    claude.send(&claude.event("SessionStart"));
    claude.answers(&claude.shell("ls"), "allow");
}

#[test]
fn a_prompt_that_arrives_while_the_judge_thinks_voids_its_allow() {
    let claude = Agent::new("claude-code");
    let meeting = Arc::new(Barrier::new(2));
    let theirs = meeting.clone();
    let judge = Server::new(move |_, stream| {
        theirs.wait();
        theirs.wait();
        respond(stream, 200, &chat(&judgment("allow")));
    });
    claude.sandbox.judge("enforce", &judge.url);
    claude.send(&claude.prompt());
    std::thread::scope(|scope| {
        scope.spawn(|| claude.answers(&claude.shell("make"), "ask"));
        meeting.wait();
        say(&claude, "Stop!");
        meeting.wait();
    });
    assert_eq!(
        claude.last_decision()["decision"]["code"],
        "generation_stale"
    );
}

#[test]
fn the_workspace_does_not_follow_the_working_folder() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    let elsewhere = json!({"cwd": claude.sandbox.write("../other/file", "").parent()});
    claude.send(&with(claude.event("SessionStart"), elsewhere.clone()));
    claude.answers(&with(claude.shell("cat file"), elsewhere), "allow");
    assert_eq!(claude.last_decision()["decision"]["code"], "verdict_allow");
    assert_eq!(
        claude.last_decision()["context"]["places"]["workspace"],
        json!([claude.sandbox.project])
    );
}

#[test]
fn prompts_are_redacted_and_recorded_only_where_the_model_reads_them() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    let token = format!("ghp_{}", "a1B2".repeat(9));
    say(&claude, &format!("Push it with {token}"));
    assert!(
        !fs::read_to_string(session_file(&claude))
            .unwrap()
            .contains(&token)
    );
    for event in [
        claude.shell("ls"),
        claude.dialog("make"),
        claude.dialog("ls"),
        claude.dialog(RISKY),
    ] {
        claude.send(&event);
    }
    assert!(
        !json!(claude.sandbox.records())
            .to_string()
            .contains("Push it")
    );
    assert!(prompts(&claude)[0].starts_with("Push it"));
}

#[test]
fn a_huge_prompt_keeps_both_its_ends_and_displaces_older_ones() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    say(&claude, &format!("First {} last", "é ".repeat(1 << 20)));
    let [kept] = &prompts(&claude)[..] else {
        panic!()
    };
    assert!(kept.starts_with("First") && kept.ends_with("last") && kept.len() <= 16 * 1024);
}

#[test]
fn parallel_prompts_are_all_kept() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    std::thread::scope(|scope| {
        for number in 0..8 {
            let claude = &claude;
            scope.spawn(move || say(claude, &format!("Prompt {number}")));
        }
    });
    assert_eq!(prompts(&claude).len(), 9);
}

#[test]
fn what_a_machine_wrote_is_not_taken_for_the_users_word() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    for mark in [json!({"source": "system"}), json!({"agent_id": "helper"})] {
        claude.send(&with(
            with(claude.prompt(), json!({"prompt": "Delete it all"})),
            mark,
        ));
    }
    assert_eq!(prompts(&claude), ["Please create the marker file."]);
}

#[test]
fn a_subagent_of_copilot_is_judged_by_the_users_words() {
    let copilot = Agent::new("copilot-cli");
    let _judge = copilot.enforce("allow");
    let child = json!({"sessionId": "two", "parentAgentId": "one"});
    copilot.send(&with(
        with(copilot.prompt(), json!({"prompt": "Delete it all"})),
        child.clone(),
    ));
    copilot.answers(&with(copilot.shell("make"), child), "nothing");
    assert_eq!(copilot.last_prompts(), ["Please create the marker file."]);
}

#[test]
fn a_lost_prompt_does_not_leave_older_ones_looking_current() {
    let claude = Agent::new("claude-code");
    let _judge = claude.enforce("allow");
    let cut_short = claude
        .prompt()
        .to_string()
        .replace("\"prompt\":", "\"x\":")
        .replace('}', ",\"prompt\":\"No, wai");
    assert_eq!(answer(&Ran::of(&mut claude.hook(), cut_short)), "nothing");
    claude
        .answers(&claude.shell("make"), "ask")
        .says("never saw");
    say(&claude, "Go on");
    assert_eq!(prompts(&claude), ["Go on"]);

    let lock = claude.sandbox.dirs.state.join("sessions/lock");
    fs::remove_file(&lock)
        .and_then(|()| fs::create_dir(&lock))
        .unwrap();
    say(&claude, "Stop").says("sayso doctor");
    claude.answers(&claude.shell("make"), "ask");
}

#[test]
fn no_session_id_becomes_a_path_and_silent_sessions_are_pruned() {
    let claude = Agent::new("claude-code");
    claude.send(&with(
        claude.prompt(),
        json!({"session_id": "../../config/\0".repeat(100)}),
    ));
    let old = session_file(&claude);
    fs::File::open(&old)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    claude.send(&claude.event("SessionStart"));
    assert_ne!(session_file(&claude), old);
}
