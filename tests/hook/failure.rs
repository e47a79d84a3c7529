//! Whatever goes wrong, a tool call meets a dialog or a block, and a prompt goes through.

use super::*;
use std::io::Write;
use std::process::Stdio;

#[track_caller]
fn stops(agent: &Agent, ran: Ran) -> Ran {
    assert!(
        ["ask", "block"].contains(&answer(&ran)),
        "{}: {ran:#?}",
        agent.name
    );
    ran.says("sayso doctor")
}

#[test]
fn a_bad_payload_stops_the_call() {
    for agent in every_agent() {
        let whole = agent.shell("ls").to_string();
        let mut mistyped = agent.shell("");
        *mistyped.pointer_mut(agent.row().3).unwrap() = json!(["ls"]);
        let deep = whole.replace(
            "\"ls\"",
            &format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)),
        );
        let texts = [
            "",
            "{}",
            "[]",
            "null",
            "nonsense",
            whole.strip_suffix('}').unwrap(),
            &whole.repeat(2),
            &deep,
        ];
        let changed = [
            mistyped.to_string(),
            whole.replace("\"ls\"", "\"\\ud800\""),
            whole.replace("\"command\"", "\"x\""),
        ];
        for payload in texts
            .map(String::from)
            .into_iter()
            .chain(changed)
            .map(Vec::from)
            .chain([vec![b'{', 0xff]])
        {
            stops(&agent, Ran::of(&mut agent.hook(), payload));
        }
        assert_eq!(agent.logged("failure").len(), 12);
    }
}

#[test]
fn a_payload_as_an_editor_saves_it_is_read() {
    let claude = Agent::new("claude-code");
    let saved =
        format!("\u{feff}\r\n{:#}\r\n\r\n", claude.shell(FORBIDDEN)).replace(",\n", ",\r\n");
    let ran = Ran::of(&mut claude.hook(), saved);
    assert_eq!(ran.stdout, claude.send(&claude.shell(FORBIDDEN)).stdout);
}

#[test]
fn an_oversized_event_stops_a_call_but_not_a_prompt() {
    let gemini = Agent::new("gemini-cli");
    let huge = "x".repeat(sayso::wire::MAX_REQUEST_BYTES);
    let grown = |event: Value| event.to_string().replace("HUGE", &huge);
    stops(
        &gemini,
        Ran::of(&mut gemini.hook(), grown(gemini.shell("HUGE"))),
    )
    .says("32 MiB");
    let prompt = grown(with(gemini.prompt(), json!({"prompt": "HUGE"})));
    assert_eq!(answer(&Ran::of(&mut gemini.hook(), prompt)), "nothing");
}

#[test]
fn a_bad_flag_or_a_gate_that_cannot_open_stops_a_call_but_not_a_prompt() {
    for agent in every_agent() {
        for flags in [
            &["--no-such-flag"][..],
            &["--constitution", "missing.yaml"],
            &["--pin", "00"],
        ] {
            stops(
                &agent,
                Ran::of(agent.hook().args(flags), agent.shell("ls").to_string()),
            );
            let prompted =
                Ran::of(agent.hook().args(flags), agent.prompt().to_string()).says("sayso doctor");
            assert_eq!(answer(&prompted), "nothing");
        }
    }
}

#[test]
fn a_broken_sayso_leaves_a_dialog_open_and_blocks_where_prompts_are_skipped() {
    let claude = Agent::new("claude-code");
    let send = |event: Value| answer(&Ran::of(claude.hook().arg("--bad"), event.to_string()));
    assert_eq!(send(claude.dialog("ls")), "nothing");
    assert_eq!(
        send(with(
            claude.shell("ls"),
            json!({"permission_mode": "bypassPermissions"})
        )),
        "block"
    );
}

#[test]
fn an_unknown_agent_blocks_a_call_but_not_a_prompt() {
    let claude = Agent::new("claude-code");
    claude
        .sandbox
        .feed(&["hook", "claude"], claude.shell("ls").to_string())
        .exits(2)
        .says("claude-code");
    claude
        .sandbox
        .feed(&["hook", "claude"], claude.prompt().to_string())
        .exits(1);
}

#[test]
fn the_deadline_or_a_dying_process_still_answers() {
    let codex = Agent::new("codex");
    for signal in ["-ALRM", "-ABRT", "-TERM"] {
        let mut child = codex
            .hook()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        // More than a pipe holds, so once it is written the hook is reading, and its input never ends.
        let mut input = child.stdin.take().unwrap();
        input.write_all(&vec![b' '; 1 << 20]).unwrap();
        Ran::of(
            Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]),
            "",
        )
        .exits(0);
        let output = child.wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        stops(
            &codex,
            Ran {
                code: output.status.code().unwrap(),
                stdout,
                stderr: String::new(),
            },
        );
    }
    let failures = codex.logged("failure");
    let codes: Vec<_> = failures.iter().map(|failure| &failure["code"]).collect();
    assert_eq!(codes, ["hook_stopped"; 3]);
}

#[test]
fn an_alarm_while_the_judge_thinks_is_recorded_for_its_session() {
    let claude = Agent::new("claude-code");
    let judge = Server::new(|_, _| std::thread::sleep(std::time::Duration::from_secs(20)));
    claude.sandbox.judge("enforce", &judge.url);
    claude.send(&claude.prompt());
    let mut hook = claude.hook();
    let mut child = hook
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    write!(child.stdin.take().unwrap(), "{}", claude.shell("make")).unwrap();
    while judge.received().is_empty() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let alarm = format!("kill -ALRM {}", child.id());
    Ran::of(Command::new("sh").args(["-c", &alarm]), "").exits(0);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("\"ask\""));
    assert_eq!(claude.logged("failure")[0]["origin"]["session"], "one");
    claude.sandbox.sayso(&["log", "verify"]).exits(0);
}

#[test]
fn a_slow_judge_ends_in_the_dialog() {
    let claude = Agent::new("claude-code");
    let judge = Server::new(|_, _| std::thread::sleep(std::time::Duration::from_secs(5)));
    claude.sandbox.judge("enforce", &judge.url);
    let config = std::fs::read_to_string(claude.sandbox.dirs.config_file()).unwrap();
    claude.sandbox.config(config + "timeoutMs: 100\n");
    claude.send(&claude.prompt());
    claude.answers(&claude.shell("make"), "ask");
    assert_eq!(claude.last_decision()["decision"]["code"], "timeout");
}
