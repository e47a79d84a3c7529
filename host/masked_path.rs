//! Stores a path without any name in it that could be a token, and finds that name again on disk.
//!
//! It serves what the host writes before the component can be asked, so it masks more than is secret.

use crate::wire::sha256;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const MARK: &str = "REDACTED-";

/// What stands for `name`, if it is long and has as many digits or capitals as something generated.
fn mask_name(name: &OsStr) -> Option<String> {
    let bytes = name.as_encoded_bytes();
    let unusual = bytes
        .iter()
        .filter(|it| it.is_ascii_digit() || it.is_ascii_uppercase());
    let is_masked = bytes.starts_with(MARK.as_bytes());
    (bytes.len() >= 18 && !is_masked && unusual.count() >= 4)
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

/// For `#[serde(with)]` on a list of paths, or an optional one.
pub mod each {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use std::path::{Path, PathBuf};

    pub trait Paths: Sized {
        fn map(&self, change: fn(&Path) -> PathBuf) -> Self;
    }

    impl Paths for Vec<PathBuf> {
        fn map(&self, change: fn(&Path) -> PathBuf) -> Self {
            self.iter().map(|path| change(path)).collect()
        }
    }

    impl Paths for Option<PathBuf> {
        fn map(&self, change: fn(&Path) -> PathBuf) -> Self {
            self.as_deref().map(change)
        }
    }

    pub fn serialize<S: Serializer>(
        paths: &(impl Paths + Serialize),
        to: S,
    ) -> Result<S::Ok, S::Error> {
        paths.map(super::mask).serialize(to)
    }

    pub fn deserialize<'de, T: Paths + Deserialize<'de>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<T, D::Error> {
        Ok(T::deserialize(from)?.map(super::unmask))
    }
}
