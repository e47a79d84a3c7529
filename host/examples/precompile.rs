//! Prints the built-in component's SHA-256 and its native code for a target, for `.ci/release` to embed.

use anyhow::{Context, Result};
use sayso::runtime::{BUILT_IN, precompile};
use sha2::{Digest, Sha256};
use std::io::Write;

fn main() -> Result<()> {
    let target = std::env::args()
        .nth(1)
        .context("usage: precompile TARGET > FILE")?;
    let code = precompile(&target)?;
    Ok(std::io::stdout().write_all(&[&Sha256::digest(BUILT_IN)[..], &code].concat())?)
}
