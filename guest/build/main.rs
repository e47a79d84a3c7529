//! Compiles `policy/programs/*.yaml` into the static data of `records`, so that a hook parses none of it.

mod compile;
mod document;
#[path = "../src/records/vocabulary.rs"]
mod vocabulary;

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    const FOLDER: &str = "../policy/programs";
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut files = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "yaml") {
            let name = path.strip_prefix("..")?.display().to_string();
            files.push((name, fs::read_to_string(path)?));
        }
    }
    files.sort();
    match compile::compile(&files) {
        Ok(code) => fs::write(Path::new(&env::var("OUT_DIR")?).join("records.rs"), code)?,
        Err(mistakes) => mistakes
            .iter()
            .for_each(|mistake| println!("cargo::error={mistake}")),
    }
    Ok(())
}
