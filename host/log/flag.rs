//! The sticky flag that turns audit health off. It is a file, and what it holds is only the reason.
//!
//! A full disk has no room for a new file, so a spare is made in advance, overwritten in place and renamed.

use crate::files::{Durability, if_present, read_at_most};
use crate::store::Store;
use crate::wire::chain::FAULT_FILES;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::OnceLock;

const SPARE: &str = "log-spare";
/// Is left where the spare has been used, since the spare also shows that there has been a record.
const SPARE_USED: &str = "log-spare-used";
/// The size of the spare, and so the longest reason.
const REASON_BYTES: usize = 1024;
const VERSION: &str = "1 ";

pub(super) struct Flag {
    store: Store,
    /// The reason, if no file could hold it.
    unstored: OnceLock<String>,
}

impl Flag {
    pub fn new(store: &Store) -> Self {
        Self {
            store: store.clone(),
            unstored: OnceLock::new(),
        }
    }

    /// Why health is off, if it is. A flag that cannot be read counts as raised.
    pub fn read(&self) -> Option<String> {
        let stored = |place: &&str| match read_at_most(&self.store.path(place), REASON_BYTES) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                None
            }
            Err(error) => Some(format!(
                "{} cannot be read: {error}",
                self.store.path(place).display()
            )),
            Ok(bytes) => {
                let text = String::from_utf8_lossy(&bytes);
                Some(
                    text.strip_prefix(VERSION)
                        .map_or("a write to the log failed", str::trim)
                        .to_owned(),
                )
            }
        };
        self.unstored
            .get()
            .cloned()
            .or_else(|| FAULT_FILES.iter().find_map(stored))
    }

    /// Raises the flag, unless it is up already, and returns `why`.
    pub fn raise(&self, why: &str) -> String {
        if self.read().is_none()
            && !FAULT_FILES
                .iter()
                .any(|place| self.put(&self.store.path(place), why).is_ok())
        {
            self.unstored.get_or_init(|| why.into());
        }
        why.into()
    }

    fn put(&self, path: &Path, why: &str) -> io::Result<()> {
        let renamed = fs::rename(self.store.path(SPARE), path);
        if renamed.is_ok() {
            let _ = self.store.write(SPARE_USED, &[], Durability::Unsynced);
        }
        let opened = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(false)
            .mode(0o600)
            .open(path);
        let mut file = match opened {
            Ok(file) => file,
            Err(error) => return renamed.or(Err(error)),
        };
        let mut text = [VERSION, why].concat().into_bytes();
        text.resize(REASON_BYTES, b' ');
        // The name is the flag. The reason and the syncs are as much as this disk still allows.
        let _ = file.write_all(&text).and_then(|()| file.sync_all());
        let _ = path.parent().map(|folder| File::open(folder)?.sync_all());
        Ok(())
    }

    /// Takes the stored flag down.
    pub fn lower(&self) -> io::Result<()> {
        self.prepare();
        FAULT_FILES
            .iter()
            .try_for_each(|place| if_present(fs::remove_file(self.store.path(place))).map(drop))
    }

    /// Whether the log has ever had a record. This is known outside the log's folder, which may be gone.
    pub fn log_has_begun(&self) -> bool {
        [SPARE, SPARE_USED]
            .iter()
            .any(|name| self.store.path(name).exists())
    }

    /// Makes the spare, once there is a record. Without one the flag is a new file, which most full disks still take.
    pub fn prepare(&self) {
        let _ = self
            .store
            .write(SPARE, &[b' '; REASON_BYTES], Durability::Unsynced);
    }
}
