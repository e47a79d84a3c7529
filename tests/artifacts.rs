//! The committed components are what `policy/build` made of today's sources.

use crate::support::source;
use sayso::wire::sha256;
use std::fs;

/// The files that a list in `sha256sum`'s format names below `folder`, and whether each has its digest.
fn verify(list: &str, folder: &str) -> Vec<(String, bool)> {
    let list = fs::read_to_string(source(list)).unwrap();
    let entries = list
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split_once("  ").unwrap());
    let holds = |digest, name| {
        fs::read(source(folder).join(name)).is_ok_and(|bytes| sha256(&bytes) == digest)
    };
    entries
        .map(|(digest, name)| (name.into(), holds(digest, name)))
        .collect()
}

#[test]
fn are_no_older_than_their_sources() {
    let sources = verify("policy/SOURCES", "");
    for expected in [
        "guest/src/gate.rs",
        "guest/cli/src/main.rs",
        "wit/rust/call.rs",
        "policy/constitution.yaml",
    ] {
        assert!(
            sources.iter().any(|(name, _)| name == expected),
            "policy/SOURCES does not list {expected}"
        );
    }
    assert!(!sources.iter().any(|(name, _)| name.starts_with("host/")));
    let changed: Vec<_> = sources
        .iter()
        .filter(|(_, same)| !same)
        .map(|(name, _)| name)
        .collect();
    assert!(
        changed.is_empty(),
        "run policy/build, since these have changed: {changed:?}"
    );
}

#[test]
fn have_their_digests_and_name_no_machine() {
    let components = verify("policy/SHA256SUMS", "policy");
    assert_eq!(
        components,
        ["house-rule.wasm", "sayso-cli.wasm", "sayso.wasm"].map(|name| (name.to_owned(), true))
    );
    for (name, _) in components {
        let bytes = fs::read(source("policy").join(&name)).unwrap();
        for trace in [
            "/registry/src",
            "/cargo/index.",
            "/toolchains/",
            concat!(env!("CARGO_MANIFEST_DIR"), "/guest"),
        ] {
            assert!(
                memchr::memmem::find(&bytes, trace.as_bytes()).is_none(),
                "{name} holds {trace}"
            );
        }
    }
}
