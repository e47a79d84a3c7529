//! Does once what every hook call would otherwise do: hash the built-in component.

use sha2::{Digest, Sha256};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=host/build.rs");
    // The components depend on this crate without features, and must not depend on themselves.
    if std::env::var_os("CARGO_FEATURE_RUNTIME").is_some() {
        println!("cargo::rerun-if-changed=policy/sayso.wasm");
        let digest = Sha256::digest(std::fs::read("policy/sayso.wasm")?);
        println!(
            "cargo::rustc-env=SAYSO_COMPONENT_SHA256={}",
            hex::encode(digest)
        );
    }
    Ok(())
}
