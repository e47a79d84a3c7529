//! Swapping the policy module under an unchanged binary.

use crate::sandbox::{assemble, rogue};
use crate::support::{Sandbox, source};
use sayso::runtime::{MAX_MODULE_BYTES, Module};
use sayso::store::{Source, Store};
use sayso::wire::sha256;
use std::fs;
use std::sync::LazyLock;

const PUSH: &str = "git push origin release/1.0";

/// The example module's path, digest and compiled code. Compiling takes seconds, so the tests share it.
static EXAMPLE: LazyLock<(String, String, String)> = LazyLock::new(|| {
    let path = source("policy/house-rule.wasm");
    let file = Source::file(&path, MAX_MODULE_BYTES).unwrap();
    let digest = Module::open(&file, &Store::new(env!("CARGO_TARGET_TMPDIR")))
        .unwrap()
        .digest()
        .to_owned();
    let code = format!("compiled/{digest}-{}.cwasm", env!("CARGO_PKG_VERSION"));
    (path.to_str().unwrap().into(), digest, code)
});

/// A sandbox in Enforce that has used the example module before.
pub fn with_example() -> (Sandbox, &'static str, &'static str) {
    let (sandbox, (path, digest, code)) = (Sandbox::new(), &*EXAMPLE);
    sandbox.config("version: 2\nmode: enforce\n");
    let store = sandbox.options().store();
    store.keep(digest, &fs::read(path).unwrap()).unwrap();
    fs::copy(
        Store::new(env!("CARGO_TARGET_TMPDIR")).path(code),
        store.path(code),
    )
    .unwrap();
    (sandbox, path, digest)
}

#[test]
fn one_binary_gives_different_verdicts_under_two_modules_and_the_mixed_log_replays() {
    let (sandbox, example, digest) = with_example();
    sandbox.sayso(&["check", PUSH]).exits(3);
    sandbox
        .sayso(&["check", PUSH, "--module", example])
        .exits(2)
        .says("[release_push]");
    sandbox
        .sayso(&["check", "echo hello", "--module", example])
        .exits(0);

    let built_in = sha256(sayso::runtime::BUILT_IN);
    let records = sandbox.records();
    let told: Vec<_> = records
        .iter()
        .map(|record| {
            (
                &record["body"]["digests"]["module"],
                &record["body"]["decision"]["verdict"],
            )
        })
        .map(|(module, verdict)| (module.as_str().unwrap(), verdict.as_str().unwrap()))
        .collect();
    assert_eq!(
        told,
        [(&*built_in, "defer"), (digest, "deny"), (digest, "allow")]
    );
    sandbox.sayso(&["log", "verify"]).exits(0);
    sandbox.sayso(&["replay"]).exits(0).says("3");
}

#[test]
fn the_house_rule_finds_a_release_push_however_it_is_spelt() {
    let (sandbox, example, _) = with_example();
    let needs = |command: &str| {
        let ran = sandbox
            .sayso(&["explain", command, "--json", "--module", example])
            .exits(0);
        ran.json()["needs"].as_str().unwrap().to_owned()
    };
    for push in [
        "git -C . push origin HEAD:release/2",
        "ls && git push -u origin 'refs/heads/release/2'",
    ] {
        assert_eq!(needs(push), "forbidden", "{push}");
    }
    assert_eq!(needs("git push origin \"$BRANCH\""), "human");
    assert_eq!(needs("git push origin fix/release/notes"), "judge");
    assert_eq!(needs("echo git push origin release/2"), "nobody");
    sandbox.git(&["switch", "--quiet", "--create", "release/3"]);
    assert_eq!(needs("git push"), "human");
}

#[test]
fn check_shows_the_digest_the_imports_and_the_contract() {
    let (sandbox, example, digest) = with_example();
    let ran = sandbox
        .sayso(&["module", "check", example])
        .exits(0)
        .says(digest);
    ran.says("contract  2.0.0")
        .says("sayso:gate/audit-log@2.0.0")
        .says("wasi:cli/environment");
    let built_in = sandbox
        .sayso(&["module", "check", "--json"])
        .exits(0)
        .json();
    assert_eq!(built_in["sha256"], sha256(sayso::runtime::BUILT_IN));
    assert_eq!(built_in["imports"].as_array().unwrap().len(), 2);
}

#[test]
fn check_and_pin_refuse_what_does_not_fit_in_words() {
    let sandbox = Sandbox::new();
    let cases = [
        (
            rogue().replace("@2.0.0", "@9.0.0"),
            2,
            "built for contract 9.0.0, and this Sayso has 2.0.0",
        ),
        (
            rogue().replace("(export \"opine\" (func $decide))", ""),
            2,
            "`opine` of sayso:gate/gate@2.0.0 is not",
        ),
        (
            "(component (import \"exec\" (func)))".into(),
            2,
            "imports `exec`",
        ),
        ("(module)".into(), 1, "core module"),
    ];
    for (text, status, words) in cases {
        let module = assemble(&sandbox, &text);
        sandbox
            .sayso(&["module", "check", module.to_str().unwrap()])
            .exits(status)
            .says(words);
        sandbox
            .at_terminal(&["module", "pin", "--yes", module.to_str().unwrap()], "")
            .exits(1)
            .says(words);
    }
    sandbox.write("notes.txt", "hello");
    sandbox
        .sayso(&["module", "check", "notes.txt"])
        .exits(1)
        .says("not a WebAssembly file");
    sandbox.write("cut.wasm", &sayso::runtime::BUILT_IN[..5000]);
    sandbox
        .sayso(&["module", "check", "cut.wasm"])
        .exits(1)
        .says("not a valid WebAssembly component");
    sandbox
        .sayso(&["module", "check"])
        .exits(0)
        .says("the built-in module");
}

#[test]
fn only_a_human_pins_and_the_pin_outlives_its_file() {
    let (sandbox, example, digest) = with_example();
    let copy = sandbox.write("rule.wasm", fs::read(example).unwrap());
    sandbox
        .sayso(&["module", "pin", "--yes", "rule.wasm"])
        .exits(1)
        .says("only a human");
    sandbox
        .at_terminal(&["module", "pin", "rule.wasm"], "n\n")
        .exits(2);
    sandbox.sayso(&["check", PUSH]).exits(3);

    sandbox
        .at_terminal(&["module", "pin", "rule.wasm"], "y\n")
        .exits(0)
        .says(digest);
    fs::remove_file(copy).unwrap();
    sandbox.sayso(&["check", PUSH]).exits(2);
    sandbox
        .sayso(&["check", "sayso module pin --remove"])
        .exits(2);

    sandbox
        .at_terminal(&["module", "pin", "--remove", "--yes"], "")
        .exits(0);
    sandbox.sayso(&["check", PUSH]).exits(3);
    sandbox
        .at_terminal(&["module", "pin", "--remove", "--yes"], "")
        .exits(1)
        .says("no module is pinned");
}

#[test]
fn a_pinned_module_that_is_altered_or_missing_is_a_failure() {
    let sandbox = Sandbox::new();
    sandbox.config("version: 2\nmode: enforce\n");
    let module = assemble(&sandbox, &rogue());
    let mut bytes = fs::read(&module).unwrap();
    let pin = || {
        sandbox
            .at_terminal(&["module", "pin", "--yes", module.to_str().unwrap()], "")
            .exits(0)
    };
    let kept = sandbox.dirs.state.join("kept").join(sha256(&bytes));
    pin();

    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&kept, bytes).unwrap();
    sandbox
        .sayso(&["check", "echo hello"])
        .exits(1)
        .says("has been altered");
    sandbox
        .sayso(&["module", "check"])
        .exits(1)
        .says("has been altered");
    pin();
    sandbox.sayso(&["check", "echo hello"]).exits(0);

    fs::remove_file(kept).unwrap();
    sandbox
        .sayso(&["check", "echo hello"])
        .exits(1)
        .says("is missing");
    sandbox
        .at_terminal(&["module", "pin", "--remove", "--yes"], "")
        .exits(0);
    sandbox.sayso(&["check", "echo hello"]).exits(0);
}
