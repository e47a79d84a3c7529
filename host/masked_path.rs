//! Stores a path without any name in it that could be a token, and finds that name again on disk.
//!
//! It serves what the host writes before the component can be asked, so it masks more than is secret.

use crate::wire::sha256;
use serde::Serialize;

use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const MARK: &str = "REDACTED-";
/// What these keys hold has been redacted already, and is no path even if it starts like one.
const REDACTED_KEYS: [&str; 3] = ["text", "call", "refusals"];

/// What stands for `name`, if part of it looks generated. No part of a UUID is long enough.
fn mask_name(name: &OsStr) -> Option<String> {
    let bytes = name.as_encoded_bytes();
    let is_generated = |part: &[u8]| {
        let count = |is: fn(&u8) -> bool| part.iter().filter(|it| is(it)).count();
        let (digits, capitals) = (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase));
        let is_mixed = digits > 0 && capitals > 1;
        (part.len() >= 8 && is_mixed) || (part.len() > 12 && (digits > 0 || capitals > 5))
    };
    let mut parts = bytes.split(|byte| !byte.is_ascii_alphanumeric());
    (bytes.len() >= 18 && !bytes.starts_with(MARK.as_bytes()) && parts.any(is_generated))
        .then(|| MARK.chars().chain(sha256(bytes).chars().take(16)).collect())
}

pub fn mask(path: &Path) -> PathBuf {
    let masked = |name: &OsStr| mask_name(name).map_or_else(|| name.to_owned(), Into::into);
    path.iter().map(masked).collect()
}

/// The path that was masked. A name that is no longer there stays masked.
pub fn unmask(path: &Path) -> PathBuf {
    path.iter().fold(PathBuf::new(), |parent, name| {
        let is_behind = |real: &OsStr| mask_name(real).is_some_and(|masked| *masked == *name);
        let find = || {
            // Most often this process runs below it, which spares listing a large folder.
            let here = std::env::current_dir().unwrap_or_default();
            let near = here
                .iter()
                .find(|real| is_behind(real))
                .map(OsStr::to_owned);
            near.or_else(|| {
                let entries = std::fs::read_dir(&parent).ok()?.flatten();
                entries
                    .map(|entry| entry.file_name())
                    .find(|real| is_behind(real))
            })
        };
        let is_masked = name.as_encoded_bytes().starts_with(MARK.as_bytes());
        let real = is_masked.then(find).flatten();
        parent.join(real.as_deref().unwrap_or(name))
    })
}

/// `value` as JSON, with each absolute path in it masked.
pub fn to_json(value: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut value = serde_json::to_value(value)?;
    change_paths(&mut value, mask);
    serde_json::to_vec(&value)
}

/// The inverse of [`to_json`].
#[cfg(feature = "cli")]
pub fn from_json<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    let mut value = serde_json::from_slice(bytes)?;
    change_paths(&mut value, unmask);
    serde_json::from_value(value)
}

/// Applies `change` to each absolute path in `value`.
fn change_paths(value: &mut Value, change: fn(&Path) -> PathBuf) {
    match value {
        Value::String(text) if text.starts_with('/') => {
            *text = change(Path::new(text)).to_string_lossy().into();
        }
        Value::Array(items) => items.iter_mut().for_each(|it| change_paths(it, change)),
        Value::Object(fields) => {
            let paths = fields
                .iter_mut()
                .filter(|(key, _)| !REDACTED_KEYS.contains(&key.as_str()));
            paths.for_each(|(_, it)| change_paths(it, change));
        }
        Value::String(_) | Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
