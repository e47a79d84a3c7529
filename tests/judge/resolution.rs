//! Which model is asked, and where its key may go.

use super::apis::allowing;
use super::hook::JudgedSession;
use super::{KEY, assert_code, check, enforce};
use crate::support::Sandbox;
use sayso::{Gate, Options, SessionModel};
use serde_json::json;

const FOLLOWING: &str = "version: 2\nmode: enforce\n";

#[test]
fn a_configured_model_that_does_not_resolve_never_falls_back_to_the_sessions() {
    let (sandbox, server) = (Sandbox::new(), allowing());
    let url = &server.url;
    // Whatever left for a vendor's own address would reach this server too.
    let variables = [
        ("ANTHROPIC_API_KEY", KEY),
        ("ANTHROPIC_BASE_URL", url),
        ("ALL_PROXY", url),
    ];
    let session = JudgedSession::new(&sandbox, "claude-code", &variables);
    for (provider, declared, code, says) in [
        (
            "nowhere",
            String::new(),
            "judge_model_unavailable",
            "neither built in",
        ),
        (
            "openai",
            String::new(),
            "judge_model_unavailable",
            "OPENAI_API_KEY is not set",
        ),
        (
            "anthropic",
            String::new(),
            "judge_model_unavailable",
            "ANTHROPIC_BASE_URL names another server",
        ),
        (
            "p",
            "p: {api: openai-chat}".into(),
            "judge_model_unavailable",
            "no `baseUrl`",
        ),
        (
            "p",
            format!("p: {{api: openai-chat, baseUrl: '{url}', apiKeyEnv: UNSET}}"),
            "judge_model_unavailable",
            "UNSET",
        ),
        (
            "p",
            format!("p: {{api: bedrock, baseUrl: '{url}'}}"),
            "unsupported_api",
            "`bedrock`",
        ),
    ] {
        sandbox.config(format!(
            "{FOLLOWING}model: {{provider: {provider}, id: m}}\nproviders: {{{declared}}}\n"
        ));
        let notice = session.prompt("Add zod", "turn");
        assert!(notice.contains(says) && notice.contains(code), "{notice}");
        assert!(!session.is_allowed("turn"));
        assert_eq!(session.last_code(), code);
    }
    assert!(server.received().is_empty());
}

#[test]
fn without_a_session_or_a_configured_model_there_is_none() {
    let sandbox = Sandbox::new();
    sandbox.config(FOLLOWING);
    assert_code(&check(&sandbox, &[]), "no_model", "");
}

#[test]
fn a_built_in_name_at_another_address_does_not_take_the_vendors_key_along() {
    let (sandbox, server) = (Sandbox::new(), allowing());
    sandbox.config(format!(
        "{FOLLOWING}model: {{provider: openai, id: m}}\nproviders:\n  openai: {{api: openai-chat, baseUrl: '{}'}}",
        server.url
    ));
    assert_code(
        &check(&sandbox, &[("OPENAI_API_KEY", KEY)]),
        "verdict_allow",
        "",
    );
    assert!(!format!("{:?}", server.received()).contains(KEY));
}

#[test]
fn claude_code_is_followed_to_its_own_endpoint_with_its_own_key() {
    let (sandbox, server) = (Sandbox::new(), allowing());
    sandbox.config(FOLLOWING);
    let bearer = format!("Bearer {KEY}");
    for (variable, header, value) in [
        ("ANTHROPIC_API_KEY", "x-api-key", KEY),
        ("ANTHROPIC_AUTH_TOKEN", "authorization", &bearer),
    ] {
        let variables = [
            (variable, KEY),
            ("ANTHROPIC_BASE_URL", &server.url),
            ("OPENAI_API_KEY", "not-for-here"),
        ];
        let session = JudgedSession::new(&sandbox, "claude-code", &variables);
        session.prompt(variable, "turn");
        assert!(session.is_allowed("turn"));
        let request = server.received().pop().unwrap();
        assert_eq!(
            (&*request.path, &*request.headers[header]),
            ("/v1/messages", value)
        );
        assert_eq!(request.body["model"], "session-model");
        assert!(!format!("{request:?}").contains("not-for-here"));
    }
}

#[test]
fn codex_is_followed_to_the_provider_in_its_settings() {
    let (sandbox, server) = (Sandbox::new(), allowing());
    sandbox.config(FOLLOWING);
    sandbox.write(
        sandbox.home.join(".codex/config.toml"),
        format!(
            "\u{feff}model_provider = 'corp'\r\n[model_providers.corp]\r\nbase_url = '{}/v1'\r\nenv_key = 'CORP_KEY'\r\n",
            server.url
        ),
    );
    let variables = [
        ("CORP_KEY", KEY),
        ("OPENAI_API_KEY", "not-for-here"),
        ("ALL_PROXY", &server.url),
    ];
    let session = JudgedSession::new(&sandbox, "codex", &variables);
    let notice = session.prompt("Add zod", "turn");
    assert!(
        notice.contains("corp/session-model") && notice.contains("outside the sandbox"),
        "{notice}"
    );
    assert!(session.is_allowed("turn"));
    let request = server.received().pop().unwrap();
    assert_eq!(
        (&*request.path, &request.headers["authorization"]),
        ("/v1/responses", &format!("Bearer {KEY}"))
    );
    assert!(
        request
            .body
            .to_string()
            .contains("outside the agent's sandbox")
    );

    let elsewhere = json!({"type": "session_meta", "payload": {"model_provider": "ollama"}});
    sandbox.write(
        sandbox.home.join("transcript"),
        format!("{elsewhere}\n{{}}\n"),
    );
    assert!(!session.is_allowed("turn"));
    assert_eq!(session.last_code(), "no_model");
}

#[test]
fn a_reported_endpoint_is_followed_only_if_it_can_be_asked() {
    let sandbox = Sandbox::new();
    let describe = |api: &str, url: &str| {
        let reported =
            json!({"agent": "pi", "id": "m", "provider": "p", "api": api, "base_url": url});
        let session_model: Option<SessionModel> = serde_json::from_value(reported).unwrap();
        let gate = Gate::open(Options {
            session_model,
            ..sandbox.options()
        })
        .unwrap();
        gate.judge_route().map_or_else(
            |failure| failure.code.to_string(),
            |route| route.to_string(),
        )
    };
    assert_eq!(
        describe("openai-completions", "http://127.0.0.1:8080/v1"),
        "p/m at http://127.0.0.1:8080"
    );
    assert_eq!(
        describe("openai-completions", "https://judge.test/v1"),
        "judge_model_unavailable"
    );
    assert_eq!(
        describe("google-vertex", "http://127.0.0.1:8080"),
        "unsupported_api"
    );
    sandbox.config("model: [");
    assert_eq!(
        describe("openai-completions", "http://127.0.0.1:8080/v1"),
        "judge_model_unavailable"
    );
}

#[test]
fn a_judge_does_not_ask_a_judge() {
    let (sandbox, server) = (Sandbox::new(), allowing());
    enforce(
        &sandbox,
        &super::over_http("openai-chat", &server.url),
        15_000,
    );
    assert_code(
        &check(&sandbox, &[("SAYSO_JUDGE", "1")]),
        "judge_model_unavailable",
        "",
    );
}

#[test]
fn a_server_is_reached_by_name_and_only_localhost_is_trusted_with_a_plain_key() {
    let (sandbox, server) = (Sandbox::new(), allowing());
    // Only the system's resolver takes `127.1` for an address, and it asks no other machine about it.
    let named = |host| server.url.replace("127.0.0.1", host);
    for (provider, code) in [
        (
            super::over_http("openai-chat", &named("LocalHost")),
            "verdict_allow",
        ),
        (
            format!("{{api: openai-chat, baseUrl: '{}'}}", named("127.1")),
            "verdict_allow",
        ),
        (
            super::over_http("openai-chat", &named("127.1")),
            "insecure_endpoint",
        ),
    ] {
        enforce(&sandbox, &provider, 15_000);
        assert_code(&check(&sandbox, &[]), code, &provider);
    }
    assert_eq!(server.received().len(), 2);
}

#[test]
fn no_model_is_asked_and_no_prompt_is_sent_until_the_config_agrees() {
    for (config, asks) in [
        (None, false),
        (Some(""), false),
        (Some("mode: enforce\n"), false),
        (
            Some("model: {provider: p, id: m}\nopinions: false\n"),
            false,
        ),
        (Some("model: none\nopinions: true\n"), false),
        (Some("version: 2\nmode: enforce\nmodel: none\n"), false),
        (Some("opinions: true\n"), true),
        (Some("version: 2\nmode: enforce\nopinions: false\n"), true),
    ] {
        let (sandbox, server) = (Sandbox::new(), allowing());
        config.into_iter().for_each(|text| sandbox.config(text));
        let variables = [
            ("ANTHROPIC_API_KEY", KEY),
            ("ANTHROPIC_BASE_URL", &server.url),
        ];
        let session = JudgedSession::new(&sandbox, "claude-code", &variables);
        session.prompt("Add zod", "turn");
        session.is_allowed("turn");
        if asks {
            super::hook::wait_until(|| !server.received().is_empty());
        } else {
            let no_worker = !sandbox.dirs.state.join("workers").exists();
            assert!(no_worker && server.received().is_empty(), "{config:?}");
        }
    }
}
