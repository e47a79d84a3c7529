//! Does once what every hook call would otherwise do: hash the built-in component, and for a
//! release embed its native code.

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
        // A release carries the component's native code, so that no hook has to wait for the compiler.
        println!("cargo::rerun-if-env-changed=SAYSO_PRECOMPILED");
        let mut code = Vec::new();
        if let Ok(file) = std::env::var("SAYSO_PRECOMPILED") {
            println!("cargo::rerun-if-changed={file}");
            code = std::fs::read(file)?;
            if !code.starts_with(&digest) {
                return Err(std::io::Error::other(
                    "SAYSO_PRECOMPILED was made from another component",
                ));
            }
            code.drain(..digest.len());
        }
        let out = std::env::var("OUT_DIR").map_err(std::io::Error::other)?;
        std::fs::write(std::path::Path::new(&out).join("precompiled.cwasm"), code)?;
    }
    Ok(())
}
