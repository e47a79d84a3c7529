//! Does once what every hook call would otherwise do: hash the built-in component, and relocate the program.

use sha2::{Digest, Sha256};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=host/build.rs");
    // The components depend on this crate without features, and must not depend on themselves.
    if std::env::var_os("CARGO_FEATURE_RUNTIME").is_some() {
        println!("cargo::rerun-if-changed=policy/sayso.wasm");
        let digest = Sha256::digest(std::fs::read("policy/sayso.wasm")?);
        println!("cargo::rustc-env=SAYSO_COMPONENT_SHA256={}", hex::encode(digest));
    }
    let target = |part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    // A fixed address spares each start a hundred page faults. It is asked for here because `cargo install`
    // does not read a repository's own settings.
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    Ok(())
}
