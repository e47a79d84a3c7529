//! Reads any of an agent's settings files, whatever its format.

use crate::files::read_at_most;
use crate::wire::decode;
use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use toml_edit::Item;

/// The largest settings file that is read.
pub const MAX_SETTINGS_BYTES: usize = 8 * 1024 * 1024;

/// A file's whole text, with its byte order mark, if it exists.
pub fn read(path: &Path) -> Result<Option<String>> {
    let read = || -> Result<_> {
        let found = match path.metadata() {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            found => found?,
        };
        // Opening a named pipe would wait for ever.
        ensure!(found.is_file(), "it is not a file");
        let bytes = read_at_most(path, MAX_SETTINGS_BYTES)?;
        decode(&bytes).map_err(|why| anyhow!(why))?;
        Ok(Some(String::from_utf8(bytes)?))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The files in `folder` that have this extension.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.path());
    files
        .filter(|file| file.extension().is_some_and(|found| found == extension))
        .collect()
}

pub fn is_dotenv(path: &Path) -> bool {
    path.ends_with(".env")
}

/// The settings in a file, which are null if there is none.
pub fn load(path: &Path) -> Result<Value> {
    read(path)?.map_or(Ok(Value::Null), |text| parse(path, &text))
}

/// The settings in `text`, whose format `path` tells. A `.env` file's are under the key `env`. It reads
/// more than an agent may, since missing a switch is the worse mistake.
pub fn parse(path: &Path, text: &str) -> Result<Value> {
    if is_dotenv(path) {
        let assignments = text.lines().filter_map(|line| {
            let (name, value) = line.trim_start_matches('\u{feff}').split_once(['=', ':'])?;
            Some((
                name.trim().trim_start_matches("export ").trim(),
                value.trim().trim_matches(['"', '\'']),
            ))
        });
        return Ok(json!({"env": Value::from_iter(assignments)}));
    }
    if path
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        return toml(text);
    }
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|_| {
        let lenient = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())?;
        Ok(lenient.value.map(Value::from).unwrap_or_default())
    })
}

/// The tables, texts and booleans of a TOML file, which is all that a switch can be.
pub fn toml(text: &str) -> Result<Value> {
    fn convert(item: &Item) -> Value {
        match item.as_table_like() {
            Some(table) => table
                .iter()
                .map(|(key, item)| (key, convert(item)))
                .collect(),
            None => item
                .as_bool()
                .map_or_else(|| item.as_str().into(), Value::from),
        }
    }
    let document = toml_edit::Document::parse(text).map_err(|error| {
        let line = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map_or(1, |it| it.split('\n').count());
        anyhow!("{} on line {line}", error.message())
    })?;
    Ok(convert(document.as_item()))
}
