//! Names what keeps a file or the state folder from being written, and what to type about it.

use super::command::quoted;
use crate::files::Durability;
use crate::store::Store;
use rustix::fs::{Access, access};
use rustix::io::Errno;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The most entries of one folder that are looked at.
const MAX_ENTRIES: usize = 10_000;

#[derive(Debug)]
pub struct Obstacle {
    pub cause: String,
    pub remedy: String,
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}. {}", self.cause, self.remedy)
    }
}

/// What denies `wanted` at `path`. The remedy is for `whole`, which is that path or a folder above it.
fn denial(path: &Path, wanted: Access, whole: &Path) -> Option<Obstacle> {
    let owner = fs::metadata(path).ok()?.uid();
    let error = access(path, wanted).err()?;
    let (shown, word) = (path.display(), quoted(&[whole.to_string_lossy().into()]));
    let deep = if whole.is_dir() { " -R" } else { "" };
    let (cause, remedy) = match error {
        Errno::ROFS => (
            format!("{shown} is on a read-only file system"),
            "Mount it for writing, or change it where it comes from".into(),
        ),
        _ if owner != rustix::process::getuid().as_raw() => (
            match owner {
                0 => format!("{shown} belongs to root, as after a run with sudo"),
                other => format!("{shown} belongs to user {other}"),
            },
            format!("Take it back with: sudo chown{deep} \"$(id -un)\" {word}"),
        ),
        Errno::PERM => (
            format!("{shown} is locked against changes"),
            "Unlock it with chattr -i, or chflags nouchg on macOS".into(),
        ),
        _ => (
            format!("{shown} is read-only"),
            format!("Make it writable with: chmod{deep} u+rwX {word}"),
        ),
    };
    Some(Obstacle { cause, remedy })
}

/// What keeps anything from being made at `path`, which need not exist.
fn denial_above(path: &Path) -> Option<Obstacle> {
    let folder = path.ancestors().skip(1).find(|folder| folder.exists())?;
    denial(folder, Access::WRITE_OK | Access::EXEC_OK, folder)
}

/// What stands in the way of replacing a settings file. Its folder would let a read-only one be replaced,
/// but whoever marked it so does not want that.
pub fn settings_obstacle(path: &Path) -> Option<Obstacle> {
    denial(path, Access::READ_OK | Access::WRITE_OK, path).or_else(|| denial_above(path))
}

/// What stands in the way of a hook that uses the state folder.
pub fn state_obstacle(store: &Store) -> Option<Obstacle> {
    let root: PathBuf = store.path("").components().collect();
    let entries = |folder: &Path| {
        let listed = fs::read_dir(folder).into_iter().flatten().flatten();
        listed.take(MAX_ENTRIES).map(|entry| entry.path())
    };
    // The log's files and the locks are written in place. Any other file is replaced.
    let denied = |path: PathBuf| {
        let in_place = path.starts_with(root.join("log")) || path.ends_with("lock");
        let wanted = match path.is_dir() {
            true => Access::READ_OK | Access::WRITE_OK | Access::EXEC_OK,
            false if in_place => Access::READ_OK | Access::WRITE_OK,
            false => Access::READ_OK,
        };
        denial(&path, wanted, &root)
    };
    let below = entries(&root).flat_map(|entry| entries(&entry).chain([entry]));
    let found = match root.exists() {
        true => std::iter::once(root.clone()).chain(below).find_map(denied),
        false => return denial_above(&root),
    };
    found.or_else(|| {
        let failed = store.write("trial", b"trial", Durability::Unsynced).err();
        let _ = fs::remove_file(store.path("trial"));
        Some(Obstacle {
            cause: format!(
                "{} takes no new file: {}",
                root.display(),
                failed?.root_cause()
            ),
            remedy: "See that it is a folder, on a disk with room".into(),
        })
    })
}
