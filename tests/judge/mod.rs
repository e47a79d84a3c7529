//! The judge: its providers, how it is found, what spares it a question, and how it is measured.

mod apis;
mod eval;
mod evidence;
mod hook;
mod mode;
mod programs;
mod replies;
mod resolution;
mod shortcuts;

use crate::support::{Ran, Sandbox};
use serde_json::Value;

/// The redactor would not take it for a key.
const KEY: &str = "plainwordsthatopenthedoor";
/// A command that needs the judge.
const COMMAND: &str = "npm install zod";

/// Makes the provider that this YAML describes the judge, in Enforce.
fn enforce(sandbox: &Sandbox, provider: &str, timeout_ms: u32) {
    sandbox.config(format!(
        "version: 2\nmode: enforce\ntimeoutMs: {timeout_ms}\nmodel: {{provider: p, id: mock}}\nproviders:\n  p: {provider}\n"
    ));
}

fn over_http(api: &str, url: &str) -> String {
    format!("{{api: {api}, baseUrl: \"{url}/v1\", apiKeyEnv: JUDGE_KEY}}")
}

/// The decision on [`COMMAND`], with `JUDGE_KEY` and these variables set.
fn check(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Value {
    let mut command = sandbox.command(&["check", "--json", COMMAND, "--intent", "Add zod"]);
    let ran = Ran::of(
        command
            .env("JUDGE_KEY", KEY)
            .envs(variables.iter().copied()),
        "",
    );
    assert!(
        !ran.stdout.contains(KEY) && !ran.stderr.contains(KEY),
        "{ran:#?}"
    );
    ran.json()
}

#[track_caller]
fn assert_code(decision: &Value, code: &str, about: &str) {
    let verdict = if code == "verdict_allow" {
        "allow"
    } else {
        "defer"
    };
    assert!(
        decision["verdict"] == verdict && decision["code"] == code,
        "{about}: not {code} but {decision:#}"
    );
}

/// Asserts that no file in the state folder holds `secret`.
#[track_caller]
fn assert_not_stored(sandbox: &Sandbox, secret: &str) {
    let mut grep = sandbox.program("grep");
    Ran::of(
        grep.args(["-rlF", "--exclude-dir=compiled", secret])
            .arg(&sandbox.dirs.state),
        "",
    )
    .exits(1);
}
