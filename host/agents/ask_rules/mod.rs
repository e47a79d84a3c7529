//! Tells whether one of the user's own ask rules may have raised a dialog, which an allow would override.
//!
//! No agent's event says so. The rules are read from its settings and matched loosely: a false match costs
//! only a dialog that the user would have had without Sayso.

pub(super) mod claude;
pub(super) mod codex;

use crate::files::read_at_most;
use crate::wire::decode;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The largest file of settings or rules that is read.
const MAX_FILE_BYTES: usize = 4 * 1024 * 1024;

/// Whether `applies` to the text of any of `files`. One that is there and cannot be read may hold any rule.
fn in_any(files: impl IntoIterator<Item = PathBuf>, applies: impl Fn(&str) -> bool) -> bool {
    files
        .into_iter()
        .any(|file| match read_at_most(&file, MAX_FILE_BYTES) {
            Ok(bytes) => decode(&bytes).map_or(true, &applies),
            Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        })
}

/// The files in `folder` that have this extension.
fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|file| file.path());
    files
        .filter(|file| file.extension().is_some_and(|found| found == extension))
        .collect()
}

/// The words of a command, a URL or a rule, without their case, quotes and punctuation.
struct CommandWords(Vec<String>);

impl CommandWords {
    fn of(text: &str) -> Self {
        let plain = text.replace(['"', '\'', '\\'], "").to_lowercase();
        Self(
            plain
                .split(|c: char| !c.is_alphanumeric() && c != '*')
                .map(String::from)
                .collect(),
        )
    }

    /// Whether every word of `pattern`, in which `*` stands for any text, is among these.
    fn include(&self, pattern: &str) -> bool {
        Self::of(pattern)
            .0
            .iter()
            .all(|wanted| match wanted.contains('*') {
                true => wanted
                    .split('*')
                    .all(|part| self.0.iter().any(|word| word.contains(part))),
                false => wanted.is_empty() || self.0.contains(wanted),
            })
    }
}
