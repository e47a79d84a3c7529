//! The folder of compiled code and compiled constitutions, any of which can be made again.
//!
//! Each file ends in the SHA-256 of what comes before. An ordinary call has no time to check that, so it
//! is checked when a session starts, by `doctor` and `install`, and after a crash.

use crate::files::Durability;
use crate::store::Store;
use sha2::{Digest, Sha256};
use std::ffi::CString;
use std::fs::{self, File, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const FOLDER: &str = "compiled";
/// Stands between a file's content and its checksum, and names the format.
const MARK: &[u8] = b"\nsayso-compiled-1\n";
const CHECKSUM_BYTES: usize = 32;
/// Is added to the name of code that was in use during a crash, until it has been checked.
const SUSPECT: &str = "suspect";
/// How long another process's compiling is waited for. That process may have been suspended.
const MAX_WAIT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(20);
/// A file that no record is known to have needed is left alone for this long.
const GRACE: Duration = Duration::from_secs(24 * 60 * 60);

/// The first code that this process loaded, and its name as a suspect.
static IN_USE: OnceLock<[CString; 2]> = OnceLock::new();

/// Where a file that was compiled by or from the module with this digest lies.
pub(super) fn path(store: &Store, module_digest: &str, rest: &str) -> PathBuf {
    store.path(format!("{FOLDER}/{module_digest}-{rest}"))
}

/// Stores `content` with its checksum. Without the file Sayso is slow but right, and the log will report
/// a full disk.
pub(super) fn write(store: &Store, path: &Path, content: &[u8]) {
    let bytes = [content, MARK, &Sha256::digest(content)].concat();
    let _ = store.write(path, &bytes, Durability::Synced);
}

/// A file's content and its checksum.
fn split(bytes: &[u8]) -> Option<(&[u8], &[u8; CHECKSUM_BYTES])> {
    let (rest, checksum) = bytes.split_last_chunk()?;
    Some((rest.strip_suffix(MARK)?, checksum))
}

/// A file's content, unchecked.
pub(super) fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(path).ok()?;
    bytes.truncate(split(&bytes)?.0.len());
    Some(bytes)
}

fn is_whole(path: &Path) -> bool {
    fs::read(path).is_ok_and(|bytes| {
        split(&bytes).is_some_and(|(content, checksum)| Sha256::digest(content)[..] == checksum[..])
    })
}

fn files(store: &Store) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(store.path(FOLDER)).into_iter().flatten();
    entries.flatten().map(|entry| entry.path())
}

/// Removes each compiled file that is damaged, so that its next use makes it again, and returns them.
pub fn remove_damaged(store: &Store) -> Vec<PathBuf> {
    files(store)
        .filter(|path| {
            path.extension()
                .is_some_and(|kind| kind == "cwasm" || kind == "rules")
        })
        .filter(|path| !is_whole(path) && fs::remove_file(path).is_ok())
        .collect()
}

/// Removes what earlier versions compiled, once the built-in module with this digest has been compiled.
/// A module that is kept has decided calls here, so it is a predecessor and not another program's.
pub(super) fn remove_superseded(store: &Store, built_in: &str, code: &Path) {
    for path in files(store).filter(|path| path != code) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let module = name.split('-').next().unwrap_or_default();
        let replaced = module != built_in && store.kept_path(module).exists();
        if replaced || crate::files::is_older(&path, GRACE) {
            let _ = fs::remove_file(&path);
        }
    }
}

/// Waits until no other process is compiling, and keeps the others waiting until the result is dropped.
pub(super) fn take_turn(store: &Store) -> Option<File> {
    store.create_folder(FOLDER).ok()?;
    let folder = File::open(store.path(FOLDER)).ok()?;
    let deadline = Instant::now() + MAX_WAIT;
    while matches!(folder.try_lock(), Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
        std::thread::sleep(PAUSE);
    }
    Some(folder)
}

/// Notes the code that [`suspect_code_in_use`] is about.
pub(super) fn note_in_use(path: &Path) {
    let name = |path: &Path| CString::new(path.as_os_str().as_bytes()).unwrap_or_default();
    IN_USE.get_or_init(|| [name(path), name(&path.with_added_extension(SUSPECT))]);
}

/// Keeps the next process from running this one's code before it has checked it. This is one system call
/// and allocates nothing, so a signal handler may use it.
pub fn suspect_code_in_use() {
    if let Some([code, suspect]) = IN_USE.get() {
        let _ = rustix::fs::rename(code.as_c_str(), suspect.as_c_str());
    }
}

/// If the code for `path` is a suspect, checks the folder, and puts the code back unless it is damaged.
pub(super) fn clear_suspect(store: &Store, path: &Path) {
    let suspect = path.with_added_extension(SUSPECT);
    if suspect.exists() {
        remove_damaged(store);
        let _ = if is_whole(&suspect) {
            fs::rename(&suspect, path)
        } else {
            fs::remove_file(&suspect)
        };
    }
}
