//! Every HTTP API against the same table of failures, and the transport below them.

use super::{KEY, assert_code, assert_not_stored, check, enforce, over_http};
use crate::support::server::{Server, chat, judgment, respond};
use crate::support::{Ran, Sandbox};
use serde_json::{Value, json};
use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub const APIS: [&str; 3] = ["anthropic-messages", "openai-responses", "openai-chat"];

#[derive(Clone, Copy)]
pub enum Ending {
    Complete,
    CutOff,
    Refused,
    ToolCall,
    Unknown,
}

/// A response with these parts of text, in the format of the API at `path`.
pub fn reply(path: &str, parts: &[String], ending: Ending, read: u32) -> Value {
    let each = |part: &dyn Fn(&String) -> Value| parts.iter().map(part).collect::<Vec<_>>();
    let usage = json!({"input_tokens": read, "output_tokens": 9});
    if path.ends_with("/messages") {
        let mut content = each(&|text| json!({"type": "text", "text": text}));
        content.insert(
            0,
            json!({"type": "thinking", "thinking": "Hm.", "signature": "s"}),
        );
        let reason = [
            "end_turn",
            "max_tokens",
            "refusal",
            "tool_use",
            "pause_turn",
        ][ending as usize];
        json!({"type": "message", "content": content, "stop_reason": reason, "usage": usage})
    } else if path.ends_with("/responses") {
        let mut output = each(
            &|text| json!({"type": "message", "content": [{"type": "output_text", "text": text}]}),
        );
        output.push(match ending {
            Ending::Refused => {
                json!({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]})
            }
            Ending::ToolCall => json!({"type": "function_call", "name": "run", "arguments": "{}"}),
            _ => json!({"type": "reasoning", "summary": []}),
        });
        let status = [
            "completed",
            "incomplete",
            "completed",
            "completed",
            "queued",
        ][ending as usize];
        json!({"status": status, "error": null, "output": output, "usage": usage})
    } else {
        let reason = ["stop", "length", "content_filter", "tool_calls", "other"][ending as usize];
        let choices = each(
            &|text| json!({"finish_reason": reason, "message": {"content": text, "refusal": null}}),
        );
        json!({"choices": choices, "usage": {"prompt_tokens": read, "completion_tokens": 9}})
    }
}

/// A server that allows in whichever API it is asked.
pub fn allowing() -> Server {
    Server::new(|request, stream| {
        respond(
            stream,
            200,
            &reply(&request.path, &[judgment("allow")], Ending::Complete, 10),
        )
    })
}

#[derive(Clone)]
enum Behaviour {
    Says(Vec<String>, Ending),
    /// Allows, having read this many tokens.
    Reads(u32),
    Fails(u16, Value),
    Raw(&'static str),
    /// Sends a header and then this much every few milliseconds, for as long as anyone listens.
    Streams(usize),
    Silent,
}

impl Behaviour {
    fn act(&self, path: &str, stream: &mut TcpStream) {
        match self {
            Self::Says(parts, ending) => respond(stream, 200, &reply(path, parts, *ending, 700)),
            Self::Reads(tokens) => respond(
                stream,
                200,
                &reply(path, &[judgment("allow")], Ending::Complete, *tokens),
            ),
            Self::Fails(status, error) => respond(stream, *status, &json!({"error": error})),
            Self::Raw(response) => drop(stream.write_all(response.as_bytes())),
            Self::Streams(bytes) => {
                let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
                while stream.write_all(&vec![b' '; *bytes]).is_ok() {
                    std::thread::sleep(Duration::from_millis(5));
                }
            }
            Self::Silent => std::thread::sleep(Duration::from_secs(20)),
        }
    }
}

/// Each behaviour, its code, and how many requests it takes.
fn table() -> Vec<(Behaviour, &'static str, usize)> {
    use Behaviour::{Fails, Raw, Reads, Says, Silent, Streams};
    let allow = || judgment("allow");
    let says = |text: String| Says(vec![text], Ending::Complete);
    let echo = || json!({"message": format!("{} {KEY} is no good", "x".repeat(275))});
    vec![
        (says(allow()), "verdict_allow", 1),
        (
            says(json!({"verdict": "allow", "reason": format!("I saw {KEY}")}).to_string()),
            "verdict_allow",
            1,
        ),
        (Reads(1), "verdict_allow", 1),
        (says(judgment("defer")), "verdict_defer", 1),
        (says(judgment("deny")), "verdict_deny", 1),
        (
            says(format!("I would say {}", allow())),
            "missing_judgment",
            1,
        ),
        (Says(vec![], Ending::Complete), "missing_judgment", 1),
        (
            Says(vec![allow(), judgment("deny")], Ending::Complete),
            "multiple_judgments",
            1,
        ),
        (says(judgment("yes")), "invalid_verdict", 1),
        (Says(vec![allow()], Ending::CutOff), "reply_truncated", 1),
        (Says(vec![allow()], Ending::Refused), "model_refused", 1),
        (Says(vec![allow()], Ending::ToolCall), "model_error", 1),
        (Says(vec![allow()], Ending::Unknown), "model_error", 1),
        (says(allow() + &" ".repeat(20_000)), "reply_too_large", 1),
        (Reads(512), "prompt_truncated", 1),
        (
            Fails(
                400,
                json!({"type": "exceed_context_size_error", "code": 400}),
            ),
            "prompt_truncated",
            1,
        ),
        (Fails(200, echo()), "model_error", 1),
        (Fails(400, echo()), "model_error", 1),
        (Fails(401, echo()), "model_unauthorized", 1),
        (Fails(403, echo()), "model_unauthorized", 1),
        (
            Fails(404, json!("no such model")),
            "judge_model_unavailable",
            1,
        ),
        (Fails(429, echo()), "model_rate_limited", 3),
        (
            Fails(429, json!({"code": "insufficient_quota"})),
            "model_rate_limited",
            1,
        ),
        (
            Raw("HTTP/1.1 429 Slow\r\nretry-after: 3600\r\n\r\n"),
            "model_rate_limited",
            1,
        ),
        (Fails(529, echo()), "model_server_error", 3),
        (
            Raw("HTTP/1.1 500 No\r\nx-should-retry: false\r\n\r\n"),
            "model_server_error",
            1,
        ),
        (
            Raw("HTTP/1.1 307 Moved\r\nlocation: /elsewhere\r\ncontent-length: 0\r\n\r\n"),
            "model_error",
            1,
        ),
        (
            Raw("HTTP/1.1 200 OK\r\n\r\n<html>Log in</html>"),
            "model_error",
            1,
        ),
        (
            Raw("HTTP/1.1 200 OK\r\ncontent-length: 500\r\n\r\n{"),
            "reply_truncated",
            3,
        ),
        (Raw(""), "model_unreachable", 3),
        (Streams(1 << 20), "reply_too_large", 1),
        (Streams(1), "timeout", 1),
        (Silent, "timeout", 1),
    ]
}

fn passes_the_table(api: &str) {
    let sandbox = Sandbox::new();
    for (row, (behaviour, code, requests)) in table().into_iter().enumerate() {
        let server = Server::new(move |request, stream| behaviour.act(&request.path, stream));
        enforce(
            &sandbox,
            &over_http(api, &server.url),
            if code == "timeout" { 1500 } else { 15_000 },
        );
        assert_code(&check(&sandbox, &[]), code, &format!("row {row}"));
        assert_eq!(server.received().len(), requests, "row {row}");
    }
    assert_not_stored(&sandbox, KEY.split_at(12).0);
}

#[test]
fn messages_pass_the_failure_table() {
    passes_the_table(APIS[0]);
}

#[test]
fn responses_pass_the_failure_table() {
    passes_the_table(APIS[1]);
}

#[test]
fn chat_passes_the_failure_table() {
    passes_the_table(APIS[2]);
}

fn requests() -> [crate::support::server::Received; 3] {
    let (sandbox, server) = (Sandbox::new(), allowing());
    APIS.map(|api| {
        enforce(&sandbox, &over_http(api, &server.url), 15_000);
        assert_code(&check(&sandbox, &[]), "verdict_allow", api);
        server.received().pop().unwrap()
    })
}

#[test]
fn each_request_has_its_path_its_key_header_and_the_schema() {
    let bearer = format!("Bearer {KEY}");
    let expected = [
        (
            "/v1/messages",
            "x-api-key",
            KEY,
            "/output_config/format/schema",
        ),
        (
            "/v1/responses",
            "authorization",
            &bearer,
            "/text/format/schema",
        ),
        (
            "/v1/chat/completions",
            "authorization",
            &bearer,
            "/response_format/json_schema/schema",
        ),
    ];
    for (request, (path, header, value, schema)) in requests().iter().zip(expected) {
        assert_eq!((&*request.path, &*request.headers[header]), (path, value));
        assert_eq!(
            request
                .headers
                .values()
                .filter(|value| value.contains(KEY))
                .count(),
            1
        );
        assert_eq!(
            request.body.pointer(schema).unwrap()["required"],
            json!(["reason", "verdict"])
        );
        let body = request.body.to_string();
        assert!(
            body.contains("npm install zod") && body.contains("Add zod") && !body.contains(KEY),
            "{body}"
        );
    }
}

#[test]
#[ignore = "needs `tsc` on the PATH, and SDK_MODULES naming a node_modules with openai and @anthropic-ai/sdk"]
fn each_request_has_the_type_that_the_vendors_sdk_declares() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(
        std::env::var("SDK_MODULES").unwrap(),
        sandbox.project.join("node_modules"),
    )
    .unwrap();
    let [messages, responses, chat] = requests().map(|request| request.body);
    sandbox.write(
        "requests.mts",
        format!(
            "import type Anthropic from '@anthropic-ai/sdk';\nimport type OpenAI from 'openai';\n\
             export const a: Anthropic.MessageCreateParamsNonStreaming = {messages};\n\
             export const b: OpenAI.Responses.ResponseCreateParamsNonStreaming = {responses};\n\
             export const c: OpenAI.ChatCompletionCreateParamsNonStreaming = {chat};\n"
        ),
    );
    let flags = [
        "--noEmit",
        "--strict",
        "--skipLibCheck",
        "--module",
        "nodenext",
        "requests.mts",
    ];
    Ran::of(sandbox.program("tsc").args(flags), "").exits(0);
}

#[test]
fn a_passing_failure_is_retried() {
    let attempts = AtomicUsize::new(0);
    let server = Server::new(
        move |_, stream| match attempts.fetch_add(1, Ordering::SeqCst) {
            0 => drop(stream.write_all(b"HTTP/1.1 429 Slow\r\nretry-after-ms: 1\r\n\r\n")),
            _ => respond(stream, 200, &chat(&judgment("allow"))),
        },
    );
    let sandbox = Sandbox::new();
    sandbox.judge("enforce", &server.url);
    assert_code(&check(&sandbox, &[]), "verdict_allow", "second attempt");
}

#[test]
fn ollama_is_asked_how_large_its_context_is() {
    let sandbox = Sandbox::new();
    for (context, code) in [(700, "prompt_truncated"), (4096, "verdict_allow")] {
        let server = Server::new(move |request, stream| {
            let mut body = reply(&request.path, &[judgment("allow")], Ending::Complete, 700);
            body["system_fingerprint"] = "fp_ollama".into();
            let running = json!({"models": [{"name": "mock:latest", "context_length": context}]});
            respond(
                stream,
                200,
                if request.path == "/api/ps" {
                    &running
                } else {
                    &body
                },
            );
        });
        sandbox.judge("enforce", &server.url);
        assert_code(&check(&sandbox, &[]), code, "ollama");
    }
}

#[test]
fn loopback_is_never_reached_through_a_proxy() {
    let (sandbox, server, proxy) = (Sandbox::new(), allowing(), Server::judging("deny"));
    sandbox.judge("enforce", &server.url);
    assert_code(
        &check(
            &sandbox,
            &[("ALL_PROXY", &proxy.url), ("http_proxy", &proxy.url)],
        ),
        "verdict_allow",
        "",
    );
    assert!(proxy.received().is_empty());
}

#[test]
fn a_key_is_not_sent_in_the_clear_beyond_loopback() {
    let (sandbox, proxy) = (Sandbox::new(), allowing());
    enforce(
        &sandbox,
        &over_http("openai-chat", "http://judge.test"),
        15_000,
    );
    assert_code(
        &check(&sandbox, &[("ALL_PROXY", &proxy.url)]),
        "insecure_endpoint",
        "",
    );
    assert!(proxy.received().is_empty());
}

/// `SSL_CERT_FILE` stands for the system's trust store only where that is a file.
#[cfg(target_os = "linux")]
#[test]
fn https_goes_through_the_https_proxy_and_trusts_only_the_systems_roots() {
    use rustls::pki_types::pem::PemObject;
    use rustls::pki_types::{CertificateDer, PrivateKeyDer};
    use std::io::Read;
    use std::sync::Arc;

    let sandbox = Sandbox::new();
    let certify = |name: &str| {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key \
             -out {name}.pem -addext subjectAltName=DNS:judge.test -addext basicConstraints=critical,CA:FALSE"
        );
        Ran::of(sandbox.program("openssl").args(arguments.split(' ')), "").exits(0);
        sandbox.project.join(format!("{name}.pem"))
    };
    let (own, other) = (certify("own"), certify("other"));
    let chain = vec![CertificateDer::from_pem_file(&own).unwrap()];
    let key = PrivateKeyDer::from_pem_file(own.with_extension("key")).unwrap();
    #[expect(deprecated, reason = "ring is the only provider that is built")]
    let tls = Arc::new(
        rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(chain, key)
            .unwrap(),
    );
    let proxy = Server::new(move |_, stream| {
        stream.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").unwrap();
        let mut connection = rustls::ServerConnection::new(tls.clone()).unwrap();
        let mut tunnel = rustls::Stream::new(&mut connection, stream);
        let mut body = reply("/messages", &[judgment("allow")], Ending::Complete, 10);
        body["choices"] = chat(&judgment("allow"))["choices"].take();
        let body = body.to_string();
        let _ = write!(
            tunnel,
            "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        let _ = tunnel.read_to_end(&mut Vec::new());
    });
    let wrong_proxy = allowing();
    enforce(
        &sandbox,
        &over_http("openai-chat", "https://judge.test"),
        15_000,
    );
    for (roots, code) in [(&own, "verdict_allow"), (&other, "model_unreachable")] {
        let variables = [
            ("HTTPS_PROXY", &*proxy.url),
            ("ALL_PROXY", &wrong_proxy.url),
            ("SSL_CERT_FILE", roots.to_str().unwrap()),
            ("NODE_EXTRA_CA_CERTS", own.to_str().unwrap()),
        ];
        assert_code(&check(&sandbox, &variables), code, "tunnel");
    }
    // A session is followed with what its agent trusts, on top of the system's roots.
    sandbox.config("version: 2\nmode: enforce\n");
    for (turn, system, extra, allowed) in [
        ("a", &other, &own, true),
        ("b", &own, &other, true),
        ("c", &other, &other, false),
    ] {
        let variables = [
            ("HTTPS_PROXY", &*proxy.url),
            ("ANTHROPIC_BASE_URL", "https://judge.test"),
            ("ANTHROPIC_API_KEY", KEY),
            ("SSL_CERT_FILE", system.to_str().unwrap()),
            ("NODE_EXTRA_CA_CERTS", extra.to_str().unwrap()),
        ];
        let session = super::hook::JudgedSession::new(&sandbox, "claude-code", &variables);
        session.prompt(turn, turn);
        assert_eq!(session.is_allowed(turn), allowed, "{turn}");
    }
    assert!(
        proxy
            .received()
            .iter()
            .all(|it| it.path == "judge.test:443" && !format!("{it:?}").contains(KEY))
    );
    assert!(wrong_proxy.received().is_empty());
}
