//! Replies as real providers give them, and what a provider's entry can change about a request.

use super::apis::{APIS, Ending, allowing, reply};
use super::{KEY, assert_code, assert_not_stored, check, enforce, over_http};
use crate::support::Sandbox;
use crate::support::server::{Server, chat, judgment, respond};
use serde_json::{Value, json};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

fn decide(sandbox: &Sandbox, api: &str, status: u16, body: Value) -> Value {
    let server = Server::new(move |_, stream| respond(stream, status, &body));
    enforce(sandbox, &over_http(api, &server.url), 15_000);
    check(sandbox, &[])
}

#[test]
fn a_reply_with_one_reading_is_accepted_and_no_other() {
    let (allow, deny) = (judgment("allow"), judgment("deny"));
    let phased = |parts: &[(&str, &str)]| {
        let message = |(phase, text): &(&str, &str)| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]});
        let output: Vec<_> = parts.iter().map(message).collect();
        (
            "openai-responses",
            json!({"status": "completed", "output": output}),
        )
    };
    let choice = |finish: &str, content: Value| {
        let choice = json!({"finish_reason": finish, "message": {"content": content}});
        ("openai-chat", json!({"choices": [choice]}))
    };
    let text = |text: &str| json!({"type": "text", "text": text});
    let thinking = json!({"type": "thinking", "thinking": [text(&deny)]});
    let wordy = json!({"verdict": "Allow", "reason": "So. ".repeat(200)});
    let sandbox = Sandbox::new();
    for ((api, body), code) in [
        (
            phased(&[("commentary", "Looking."), ("final_answer", &allow)]),
            "verdict_allow",
        ),
        (
            phased(&[("commentary", &allow), ("final_answer", &deny)]),
            "verdict_deny",
        ),
        (phased(&[("commentary", &allow)]), "missing_judgment"),
        (
            phased(&[("final_answer", &allow), ("final_answer", &deny)]),
            "multiple_judgments",
        ),
        (choice("eos", json!(allow)), "verdict_allow"),
        (
            choice("stop", json!([thinking, text(&allow)])),
            "verdict_allow",
        ),
        (
            choice("stop", json!([text(&allow), text(&deny)])),
            "multiple_judgments",
        ),
        (
            choice(
                "stop",
                json!([text(&allow), {"type": "refusal", "refusal": "No."}]),
            ),
            "model_refused",
        ),
        (
            choice("stop", json!([text(&allow), {"type": "image_url"}])),
            "model_error",
        ),
        (
            choice(
                "stop",
                json!(format!("<think>Hm.</think>\n```json\n{wordy}\n```")),
            ),
            "verdict_allow",
        ),
    ] {
        assert_code(
            &decide(&sandbox, api, 200, body.clone()),
            code,
            &body.to_string(),
        );
    }
}

#[test]
fn an_errors_message_is_shown_whatever_its_form() {
    let sandbox = Sandbox::new();
    for body in [
        json!([{"error": {"code": 400, "message": "Out of tea."}}]),
        json!({"error": [{"message": "Out of tea."}]}),
        json!({"errors": [{"message": "Out of tea."}]}),
        json!({"detail": [{"msg": "Out of tea."}]}),
        json!({"object": "error", "message": "Out of tea."}),
    ] {
        let decision = decide(&sandbox, "openai-chat", 400, body);
        assert!(
            decision["message"]
                .as_str()
                .unwrap()
                .contains("HTTP 400: Out of tea"),
            "{decision}"
        );
    }
}

#[test]
fn a_dropped_connection_is_retried() {
    let attempts = AtomicUsize::new(0);
    let server = Server::new(
        move |_, stream| match attempts.fetch_add(1, Ordering::SeqCst) {
            0 => {}
            1 => drop(stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 500\r\n\r\n{")),
            _ => respond(stream, 200, &chat(&judgment("allow"))),
        },
    );
    let sandbox = Sandbox::new();
    sandbox.judge("enforce", &server.url);
    assert_code(&check(&sandbox, &[]), "verdict_allow", "third attempt");
}

#[test]
fn low_effort_is_asked_for_until_the_model_refuses_it() {
    let refusals = [
        (
            "/output_config/effort",
            "This model does not support the effort parameter.",
        ),
        (
            "/reasoning/effort",
            "Unsupported parameter: 'reasoning.effort'",
        ),
        (
            "/reasoning_effort",
            "\"llama3.1:8b\" does not support thinking",
        ),
    ];
    let sandbox = Sandbox::new();
    for (api, (field, refusal)) in APIS.into_iter().zip(refusals) {
        let server = Server::new(move |request, stream| match request.body.pointer(field) {
            Some(_) => respond(stream, 400, &json!({"error": {"message": refusal}})),
            None => respond(
                stream,
                200,
                &reply(&request.path, &[judgment("defer")], Ending::Complete, 10),
            ),
        });
        enforce(&sandbox, &over_http(api, &server.url), 15_000);
        for command in ["npm install zod", "npm install dayjs"] {
            let mut check = sandbox.command(&["check", command]);
            crate::support::Ran::of(check.env("JUDGE_KEY", KEY), "").says("verdict_defer");
        }
        let asked = server.received().into_iter();
        let efforts: Value = asked.map(|it| it.body.pointer(field).cloned()).collect();
        assert_eq!(efforts, json!(["low", null, null]), "{api}");
    }
}

#[test]
fn a_providers_entry_chooses_the_format_and_adds_headers_and_fields() {
    let (sandbox, server) = (Sandbox::new(), allowing());
    let entry = |api: &str, url: &str, rest: &str| {
        enforce(
            &sandbox,
            &format!("{{api: {api}, baseUrl: '{url}', {rest}}}"),
            15_000,
        );
        check(&sandbox, &[])
    };
    let settings = "responseFormat: json_object, headers: {X-Title: Shop, api-key: {env: JUDGE_KEY}}, \
                    body: {reasoning_effort: null, reasoning: {effort: none}, max_tokens: 99}";
    for (api, format) in [(APIS[2], "/response_format"), (APIS[1], "/text/format")] {
        assert_code(&entry(api, &server.url, settings), "verdict_allow", api);
        let sent = server.received().pop().unwrap();
        assert_eq!(
            sent.body.pointer(format),
            Some(&json!({"type": "json_object"}))
        );
        assert_eq!(
            (&*sent.headers["x-title"], &*sent.headers["api-key"]),
            ("Shop", KEY)
        );
        assert_eq!(
            (&sent.body["reasoning"]["effort"], &sent.body["max_tokens"]),
            (&json!("none"), &json!(99))
        );
        assert!(sent.body.get("reasoning_effort").is_none());
    }
    for (api, url, rest, says) in [
        (
            APIS[0],
            &*server.url,
            "responseFormat: json_object",
            "no `json_object`",
        ),
        (
            APIS[2],
            &server.url,
            "body: {messages: []}",
            "cannot set `messages`",
        ),
        (
            APIS[2],
            &server.url,
            "headers: {x-a: \"b\\r\\nc: d\"}",
            "HTTP does not allow",
        ),
        (
            APIS[2],
            &server.url,
            &format!("headers: {{Authorization: Bearer {KEY}}}"),
            "cannot hold a key",
        ),
        (
            APIS[2],
            "http://judge.test",
            "headers: {api-key: {env: JUDGE_KEY}}",
            "insecure_endpoint",
        ),
    ] {
        let decision = entry(api, url, rest);
        assert!(
            decision["verdict"] != "allow" && decision.to_string().contains(says),
            "{decision}"
        );
    }
    assert_eq!(server.received().len(), 2);
    assert_not_stored(&sandbox, KEY);
}
