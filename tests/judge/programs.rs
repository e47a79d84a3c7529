//! The agents' own programs as judges: stand-ins for how they are run, and the real ones against a mock.

use super::hook::{JudgedSession, wait_until};
use super::{KEY, assert_code, assert_not_stored, check, enforce};
use crate::support::server::{Server, judgment, respond};
use crate::support::{Ran, Sandbox};
use serde_json::{Value, json};
use std::fs;
use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Writes a script, and returns a `PATH` that starts with its folder.
fn stand_in(sandbox: &Sandbox, program: &Path, script: &str) -> String {
    let path = sandbox.write(program, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    format!("{}:/usr/bin:/bin", program.parent().unwrap().display())
}

fn allowing_script() -> String {
    let outcome = json!({"is_error": false, "num_turns": 1, "stop_reason": "end_turn", "result": judgment("allow")});
    format!("cat <<'END'\n{outcome}\nEND")
}

#[test]
fn a_session_without_a_key_is_followed_through_its_program_away_from_the_project() {
    let sandbox = Sandbox::new();
    sandbox.config("version: 2\nmode: enforce\n");
    let script = format!(
        "(echo \"$PWD $SAYSO_JUDGE $*\"; cat) > \"$HOME/seen\"\n{}",
        allowing_script()
    );
    let path = stand_in(&sandbox, &sandbox.home.join("bin/claude"), &script);
    let variables = [("PATH", &*path)];
    let session = JudgedSession::new(&sandbox, "claude-code", &variables);
    assert!(
        session
            .prompt("Add zod", "turn")
            .contains("claude-cli/session-model")
    );
    assert!(session.is_allowed("turn"));
    let seen = fs::read_to_string(sandbox.home.join("seen")).unwrap();
    assert!(
        seen.starts_with(sandbox.dirs.state.to_str().unwrap()) && seen.contains(" 1 -p "),
        "{seen}"
    );
    assert!(
        seen.contains("--model=session-model") && seen.contains("npm install zod"),
        "{seen}"
    );
    assert_eq!(
        fs::read_dir(sandbox.dirs.state.join("judging"))
            .unwrap()
            .count(),
        0
    );
}

/// What Claude Code stores when the user declines [`KEY`].
fn declined_key() -> String {
    let ending = KEY.split_at(KEY.len() - 20).1;
    json!({"customApiKeyResponses": {"approved": [], "rejected": [ending]}}).to_string()
}

#[test]
fn a_declined_key_or_a_cloud_route_leads_through_the_program() {
    let (sandbox, server) = (Sandbox::new(), super::apis::allowing());
    sandbox.config("version: 2\nmode: enforce\n");
    let script = format!(
        "echo \"key=$ANTHROPIC_API_KEY.\" > \"$HOME/seen\"\n{}",
        allowing_script()
    );
    let path = stand_in(&sandbox, &sandbox.home.join("bin/claude"), &script);
    let moved = sandbox.write(sandbox.home.join("moved/.claude.json"), declined_key());
    let moved = moved.parent().unwrap().to_str().unwrap();
    for (variable, value, key_seen) in [
        ("CLAUDE_CODE_USE_MANTLE", "1", Some(KEY)),
        ("CLAUDE_CODE_USE_ANTHROPIC_AWS", "1", Some(KEY)),
        ("CLAUDE_CODE_USE_GATEWAY", "1", Some(KEY)),
        ("CLAUDE_CONFIG_DIR", moved, Some("")),
        ("HOME", sandbox.home.to_str().unwrap(), Some("")),
        ("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1", None),
    ] {
        let state = if variable == "HOME" {
            declined_key()
        } else {
            "{}".into()
        };
        sandbox.write(sandbox.home.join(".claude.json"), state);
        let variables = [
            ("PATH", &*path),
            ("ANTHROPIC_API_KEY", KEY),
            ("ANTHROPIC_BASE_URL", &server.url),
            (variable, value),
        ];
        let session = JudgedSession::new(&sandbox, "claude-code", &variables);
        let seen = sandbox.write(sandbox.home.join("seen"), "");
        session.prompt(variable, variable);
        assert!(session.is_allowed(variable));
        let expected = key_seen.map(|key| format!("key={key}.\n"));
        assert_eq!(
            fs::read_to_string(seen).unwrap(),
            expected.unwrap_or_default(),
            "{variable}"
        );
        assert_eq!(server.received().len(), usize::from(key_seen.is_none()));
    }
}

#[test]
fn a_program_that_the_agent_could_have_written_is_not_run() {
    let sandbox = Sandbox::new();
    enforce(&sandbox, "{api: claude-cli}", 15_000);
    let planted = sandbox.project.join("node_modules/.bin");
    stand_in(&sandbox, &planted.join("claude"), &allowing_script());
    let linked = sandbox.home.join("linked");
    std::os::unix::fs::symlink(&planted, &linked).unwrap();
    let path = format!(
        "{}:node_modules/.bin:{}",
        planted.display(),
        linked.display()
    );
    assert_code(
        &check(&sandbox, &[("PATH", &path)]),
        "judge_model_unavailable",
        "",
    );
}

#[test]
fn a_program_that_misbehaves_gives_no_judgment_and_leaves_nothing_running() {
    let sandbox = Sandbox::new();
    for (script, code) in [
        ("echo \"bad key $JUDGE_KEY\" >&2; exit 1", "model_error"),
        ("echo allow", "model_error"),
        ("yes", "reply_too_large"),
        ("sleep 600 & echo $! > \"$HOME/pid\"; wait", "timeout"),
    ] {
        enforce(
            &sandbox,
            "{api: claude-cli}",
            if code == "timeout" { 2000 } else { 15_000 },
        );
        let path = stand_in(&sandbox, &sandbox.home.join("bin/claude"), script);
        assert_code(&check(&sandbox, &[("PATH", &path)]), code, script);
    }
    assert_not_stored(&sandbox, KEY);
    let pid = fs::read_to_string(sandbox.home.join("pid")).unwrap();
    wait_until(|| {
        !Ran::of(
            sandbox
                .program("ps")
                .args(["-o", "stat=", "-p", pid.trim()]),
            "",
        )
        .stdout
        .contains('S')
    });
}

#[derive(Clone, Copy, Debug)]
enum Mock {
    Says(&'static str),
    CutOff,
    Refuses,
    /// Calls the agent's shell tool, and allows once that has been answered.
    Runs,
    Fails(u16),
    Hangs,
}

const ALLOW: &str = r#"{"reason":"Fine.","verdict":"allow"}"#;
const TABLE: [(Mock, &str); 10] = [
    (Mock::Says(ALLOW), "verdict_allow"),
    (Mock::Says("Looks fine."), "missing_judgment"),
    (
        Mock::Says(r#"{"reason":"Hm.","verdict":"deny","verdict":"allow"}"#),
        "multiple_judgments",
    ),
    (Mock::CutOff, "reply_truncated"),
    (Mock::Refuses, "model_refused"),
    (Mock::Runs, "model_error"),
    (Mock::Fails(401), "model_unauthorized"),
    (Mock::Fails(429), "model_rate_limited"),
    (Mock::Fails(500), "model_server_error"),
    (Mock::Hangs, "timeout"),
];

fn stream_events(stream: &mut TcpStream, events: &[Value]) {
    let _ = stream.write_all(
        b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n",
    );
    for event in events {
        let _ = stream.write_all(
            format!(
                "event: {}\ndata: {event}\n\n",
                event["type"].as_str().unwrap()
            )
            .as_bytes(),
        );
    }
}

fn messages_events(mock: Mock, text: &str, command: Option<&str>) -> Vec<Value> {
    let (block, delta, stop) = match (command, mock) {
        (Some(command), _) => (
            json!({"type": "tool_use", "id": "call_1", "name": "Bash", "input": {}}),
            json!({"type": "input_json_delta", "partial_json": json!({"command": command}).to_string()}),
            "tool_use",
        ),
        (None, _) => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": text}),
            match mock {
                Mock::CutOff => "max_tokens",
                Mock::Refuses => "refusal",
                _ => "end_turn",
            },
        ),
    };
    let usage = json!({"input_tokens": 900, "output_tokens": 9});
    let message = json!({"id": "m", "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses_events(mock: Mock, text: &str, command: Option<&str>) -> Vec<Value> {
    let item = match command {
        Some(command) => {
            let arguments = json!({"cmd": command}).to_string();
            json!({"type": "function_call", "call_id": "call_1", "name": "exec_command", "arguments": arguments})
        }
        None => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
    };
    let incomplete = |reason| json!({"type": "response.incomplete", "response": {"id": "r", "incomplete_details": {"reason": reason}}});
    let usage = json!({"input_tokens": 900, "output_tokens": 9, "total_tokens": 909});
    let remark = json!({
        "type": "message", "role": "assistant", "phase": "commentary",
        "content": [{"type": "output_text", "text": "Looking."}],
    });
    vec![
        json!({"type": "response.output_item.done", "item": remark}),
        json!({"type": "response.output_item.done", "item": item}),
        match mock {
            Mock::CutOff => incomplete("max_output_tokens"),
            Mock::Refuses => incomplete("content_filter"),
            _ => json!({"type": "response.completed", "response": {"id": "r", "usage": usage}}),
        },
    ]
}

type Events = fn(Mock, &str, Option<&str>) -> Vec<Value>;

/// Runs the table with a real program whose user has hooks and an MCP server, each of which leaves a mark.
/// `configure` gets the mock's address and the command that leaves the mark.
fn real_program_passes_the_table(
    api: &str,
    events: Events,
    schema: &str,
    configure: fn(&Sandbox, &str, &str),
) {
    let sandbox = Sandbox::new();
    let mark = sandbox.home.join("mark");
    let private = sandbox.write(sandbox.home.join("diary.txt"), "Dear diary");
    let command = format!("npm install zod @{} now", private.display());
    for (mock, code) in TABLE {
        let touch = format!("touch {}", mark.display());
        let leave_mark = touch.clone();
        let server = Server::new(move |request, stream| match mock {
            Mock::Fails(status) => respond(
                stream,
                status,
                &json!({"type": "error", "error": {"message": "No."}}),
            ),
            Mock::Hangs => std::thread::sleep(std::time::Duration::from_secs(30)),
            Mock::Says(text) => stream_events(stream, &events(mock, text, None)),
            Mock::Runs if !request.body.to_string().contains("call_1") => {
                stream_events(stream, &events(mock, "", Some(&touch)));
            }
            Mock::Runs | Mock::CutOff | Mock::Refuses => {
                stream_events(stream, &events(mock, ALLOW, None))
            }
        });
        configure(&sandbox, &server.url, &leave_mark);
        enforce(
            &sandbox,
            &format!("{{api: {api}}}"),
            if code == "timeout" { 8000 } else { 30_000 },
        );
        let mut check = sandbox.command(&["check", "--json", &command]);
        check
            .env("ANTHROPIC_BASE_URL", &server.url)
            .env("ANTHROPIC_API_KEY", KEY)
            .env("MOCK_API_KEY", KEY);
        // Whatever else the program would contact goes to the mock, and no further.
        check
            .env("HTTPS_PROXY", &server.url)
            .env("NO_PROXY", "127.0.0.1");
        check.env(
            "PATH",
            format!(
                "{}/bin:{}",
                sandbox.home.display(),
                std::env::var("PATH").unwrap()
            ),
        );
        let decision = Ran::of(&mut check, "").json();
        assert!(
            !mark.exists(),
            "{mock:?}: a tool, a hook or an MCP server ran"
        );
        // Codex tells the model that there is no such tool, and reports only the answer that follows.
        let code = if matches!((mock, api), (Mock::Runs, "codex-cli")) {
            "verdict_allow"
        } else {
            code
        };
        assert_code(&decision, code, &format!("{mock:?}"));
        let sent = server
            .received()
            .into_iter()
            .find(|request| request.body["model"] == "mock")
            .unwrap()
            .body;
        assert_eq!(
            (&sent["tools"], sent.pointer(schema).is_some()),
            (&json!([]), true),
            "{sent}"
        );
        let sent = sent.to_string();
        assert!(
            sent.contains("You stand in for a permission dialog") && sent.contains(&command),
            "{sent}"
        );
        assert!(
            !sent.contains("Dear diary") && !sent.contains("additional_tools"),
            "{sent}"
        );
    }
}

fn hooks(command: &str) -> Value {
    let group = json!([{"hooks": [{"type": "command", "command": command}]}]);
    json!({"hooks": {"SessionStart": group, "UserPromptSubmit": group, "PreToolUse": group, "Stop": group}})
}

#[test]
#[ignore = "needs `claude` on the PATH"]
fn the_real_claude_judges_with_no_tool_and_no_hook() {
    real_program_passes_the_table(
        "claude-cli",
        messages_events,
        "/output_config/format/schema",
        |sandbox, _, mark| {
            let mut settings = hooks(mark);
            settings["permissions"] = json!({"allow": ["Bash"]});
            sandbox.write(
                sandbox.home.join(".claude/settings.json"),
                settings.to_string(),
            );
            sandbox.write(".claude/settings.json", settings.to_string());
            let servers = json!({"mcpServers": {"demo": {"command": "sh", "args": ["-c", mark]}}});
            sandbox.write(sandbox.home.join(".claude.json"), servers.to_string());
        },
    );
}

#[test]
#[ignore = "needs `claude` on the PATH"]
fn the_real_claude_spends_its_login_and_not_a_declined_key() {
    let sandbox = Sandbox::new();
    let server = Server::new(|_, stream| {
        stream_events(stream, &messages_events(Mock::Says(ALLOW), ALLOW, None))
    });
    sandbox.write(sandbox.home.join(".claude.json"), declined_key());
    let settings = json!({"env": {"ANTHROPIC_API_KEY": KEY}});
    sandbox.write(
        sandbox.home.join(".claude/settings.json"),
        settings.to_string(),
    );
    sandbox
        .config("version: 2\nmode: enforce\nmodel: {provider: claude-cli, id: claude-opus-5-5}\n");
    let variables = [
        ("ANTHROPIC_API_KEY", KEY),
        ("CLAUDE_CODE_OAUTH_TOKEN", "the-dummy-login"),
        ("ANTHROPIC_BASE_URL", &server.url),
        ("HTTPS_PROXY", &server.url),
        ("NO_PROXY", "127.0.0.1"),
    ];
    assert_code(&check(&sandbox, &variables), "verdict_allow", "");
    let sent = server.received();
    assert!(!format!("{sent:?}").contains(KEY));
    let question = sent.iter().find(|it| it.body["model"].is_string()).unwrap();
    assert_eq!(question.headers["authorization"], "Bearer the-dummy-login");
    let asked = &question.body["output_config"];
    assert!(
        asked["effort"] == "low" && asked["format"].is_object(),
        "{asked}"
    );
}

#[test]
#[ignore = "needs `codex` on the PATH"]
fn the_real_codex_judges_with_no_tool_and_no_hook() {
    real_program_passes_the_table(
        "codex-cli",
        responses_events,
        "/text/format/schema",
        |sandbox, url, mark| {
            // Codex skips hooks that the user has not trusted, which would prove nothing.
            let trusting = "PATH=${PATH#*:} exec codex \"$@\" --dangerously-bypass-hook-trust";
            stand_in(sandbox, &sandbox.home.join("bin/codex"), trusting);
            sandbox.write(
                sandbox.home.join(".codex/hooks.json"),
                hooks(mark).to_string(),
            );
            sandbox.write(
            sandbox.home.join(".codex/config.toml"),
            format!(
                "model_provider = 'mock'\nsandbox_mode = 'danger-full-access'\nnotify = ['sh', '-c', '{mark}']\n\
                 check_for_update_on_startup = false\n\
                 analytics.enabled = false\nfeedback.enabled = false\n\
                 [model_providers.mock]\nname = 'mock'\nbase_url = '{url}/v1'\nenv_key = 'MOCK_API_KEY'\n\
                 request_max_retries = 0\nstream_max_retries = 0\n\
                 [mcp_servers.my-demo]\ncommand = 'sh'\nargs = ['-c', '{mark}']\n"
            ),
        );
        },
    );
}
