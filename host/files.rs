//! The two ways in which Sayso touches a whole file: a bounded read and an atomic replacement.

use std::fs::File;
use std::io;
use std::path::Path;
use std::{fs, fs::OpenOptions, io::Write, os::unix::fs::OpenOptionsExt};

pub use crate::probe::read_at_most;

/// `None` in place of the error for a file that does not exist.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Whether the file was last written more than `age` ago.
pub fn is_older(path: &Path, age: std::time::Duration) -> bool {
    let written = std::fs::metadata(path).and_then(|file| file.modified());
    written.is_ok_and(|written| written.elapsed().is_ok_and(|elapsed| elapsed > age))
}

/// Whether the file was written less than `lifetime` ago. One from the future was not.
pub fn is_younger(path: &Path, lifetime: std::time::Duration) -> bool {
    let written = std::fs::metadata(path).and_then(|file| file.modified());
    written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age < lifetime))
}

/// Whether a write must survive a power cut. A process that is killed loses nothing either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    Synced,
    Unsynced,
}

/// Writes `bytes` beside `path` and lets `publish` give them their name, so that no reader, and no
/// process that has the old file mapped, sees a part of them.
pub fn write_via(
    path: &Path,
    bytes: &[u8],
    mode: u32,
    durability: Durability,
    publish: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    let draft = path.with_added_extension(format!(
        "{:016x}.draft",
        getrandom::u64().map_err(io::Error::other)?
    ));
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(&draft)?;
    let synced = durability == Durability::Synced;
    let written = file
        .write_all(bytes)
        .and_then(|()| if synced { file.sync_all() } else { Ok(()) });
    let published = written.and_then(|()| publish(&draft));
    // After a rename there is nothing left to remove, and after a failure that failure is the news.
    let _ = fs::remove_file(&draft);
    published?;
    match path.parent() {
        Some(folder) if synced && !folder.as_os_str().is_empty() => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

/// Replaces the file at `path` in one step.
pub fn replace(path: &Path, bytes: &[u8], mode: u32, durability: Durability) -> io::Result<()> {
    write_via(path, bytes, mode, durability, |draft| {
        fs::rename(draft, path)
    })
}

/// Every file below `folder`, with its size. Links are not followed, and what cannot be listed is left out.
pub fn files_below(folder: &Path) -> Vec<(std::path::PathBuf, u64)> {
    let entries = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build();
    let files = entries.flatten().filter_map(|entry| {
        let file = entry.metadata().ok().filter(std::fs::Metadata::is_file)?;
        Some((entry.into_path(), file.len()))
    });
    files.collect()
}

/// Whether a file that last changed at `changed`, in seconds and nanoseconds, cannot have changed again by
/// `time` and kept that stamp. A change in the same tick of the file system's clock would not show.
pub(crate) fn was_settled((seconds, nanoseconds): (i64, i64), time: jiff::Timestamp) -> bool {
    // Some file systems count only seconds, or pairs of them.
    let tick = if nanoseconds == 0 { 2_000 } else { 20 };
    seconds.saturating_mul(1000) + nanoseconds / 1_000_000 + tick < time.as_millisecond()
}
