//! Where copies are: `undo/` in the state folder.
//!
//! `contents/` holds the copies and the large files. `projects/` has a folder for each workspace, with an
//! empty file for each of its copies. That file is made last, so a copy that was cut off is never seen.
//! Nothing stored is ever changed. Writers and restores share a lock, which a sweep needs alone.

use super::manifest::{Contents, CopyHeader, CopyId, Manifest, SavedFile, Section, pour};
use crate::store::Store;
use crate::wire::{Omission, UndoLimits, sha256};
use anyhow::{Context, Result, ensure};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const CONTENTS: &str = "undo/contents";
const PROJECTS: &str = "undo/projects";
/// Also the tally of the store's size: eight bytes for each addition since the last sweep.
const LOCK: &str = "undo/lock";
/// Its time is the last sweep's.
const SWEPT: &str = "undo/swept";

pub(super) const DAY: Duration = Duration::from_hours(24);
const SWEEP_INTERVAL: Duration = Duration::from_hours(1);
/// How long a sweep and a writer wait for each other.
const PATIENCE: Duration = Duration::from_secs(3);
/// Copies leave this much of the disk free, or a tenth of a small one, so that the log can be written.
const DISK_RESERVE: u64 = 256 << 20;

pub(super) fn bytes_in(megabytes: u32) -> u64 {
    u64::from(megabytes) << 20
}

/// The copies of one workspace, in the store that all of a user's workspaces share.
#[derive(Clone, Debug)]
pub struct CopyStore {
    state: Store,
    /// Empty for calls made outside any workspace.
    pub(super) root: PathBuf,
    pub(super) limits: UndoLimits,
    sweeps: bool,
}

/// Keeps sweeps away while it lives.
pub(super) struct StoreLock(File);

impl CopyStore {
    pub fn new(state: Store, root: Option<&Path>, limits: UndoLimits) -> Self {
        let root = root.map(PathBuf::from).unwrap_or_default();
        Self {
            state,
            root,
            limits,
            sweeps: true,
        }
    }

    /// The same copies, of which none is removed through the result.
    pub fn without_sweeps(self) -> Self {
        Self {
            sweeps: false,
            ..self
        }
    }

    pub(super) fn for_root(&self, root: &Path) -> Self {
        Self::new(self.state.clone(), Some(root), self.limits)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn project(&self) -> PathBuf {
        Path::new(PROJECTS).join(sha256(self.root.as_os_str().as_bytes()))
    }

    pub(super) fn holder_path(&self, name: &str) -> PathBuf {
        self.state.path(CONTENTS).join(name)
    }

    pub(super) fn lifetime(&self) -> Duration {
        DAY * self.limits.days.get()
    }

    /// This workspace's copies, newest first.
    pub fn copies(&self) -> Vec<CopyId> {
        let mut ids = ids_in(&self.state.path(self.project())).unwrap_or_default();
        ids.sort_unstable_by(|one, other| other.cmp(one));
        ids
    }

    /// Every workspace's copies, newest first, each with the folder that lists it.
    pub fn all_copies(&self) -> io::Result<Vec<(CopyId, PathBuf)>> {
        let mut copies = Vec::new();
        for project in entries(&self.state.path(PROJECTS))? {
            let ids = ids_in(&project.path())?.into_iter();
            copies.extend(ids.map(|id| (id, project.path())));
        }
        copies.sort_unstable_by(|one, other| other.cmp(one));
        Ok(copies)
    }

    pub fn header(&self, id: &CopyId) -> Result<CopyHeader> {
        CopyHeader::read(&File::open(self.holder_path(&id.file_name()))?)
    }

    pub fn read(&self, id: &CopyId) -> Result<(CopyHeader, Manifest)> {
        let read = || -> Result<_> {
            let file = File::open(self.holder_path(&id.file_name()))?;
            let header = CopyHeader::read(&file)?;
            let manifest = header.read_manifest(&file)?;
            Ok((header, manifest))
        };
        read().with_context(|| damaged(id))
    }

    /// Writes a file's stored contents to `out`, and fails afterwards if they are not what was stored.
    pub(super) fn extract(&self, holder: &str, section: &Section, out: impl Write) -> Result<()> {
        let mut file = File::open(self.holder_path(holder))?;
        file.seek(SeekFrom::Start(section.offset))?;
        let poured = pour(file.take(section.length), out)?;
        ensure!(
            poured.digest == section.digest,
            "the stored contents have been altered"
        );
        Ok(())
    }

    /// As `extract`, for one of a copy's files. A link or a folder has no contents.
    pub fn extract_file(&self, copy: &CopyHeader, file: &SavedFile, out: impl Write) -> Result<()> {
        let Contents::File { holder, section } = &file.contents else {
            return Ok(());
        };
        let holder = copy
            .holders
            .get(*holder)
            .context("its contents are not listed")?;
        self.extract(holder, section, out)
    }

    pub(super) fn create(&self, name: &str) -> io::Result<File> {
        private()
            .write(true)
            .create_new(true)
            .open(self.holder_path(name))
    }

    /// Makes a copy that has been written and synced one of this workspace's.
    pub(super) fn publish(&self, id: &CopyId) -> io::Result<()> {
        let project = self.project();
        self.state.create_folder(&project)?;
        let marker = self.state.path(project).join(id.file_name());
        private().write(true).create(true).open(marker).map(drop)
    }

    fn lock(&self, attempt: fn(&File) -> Result<(), fs::TryLockError>) -> io::Result<StoreLock> {
        self.state.create_folder(CONTENTS)?;
        let mut options = private();
        let options = options.read(true).append(true).create(true);
        let file = options.open(self.state.path(LOCK))?;
        let started = Instant::now();
        loop {
            match attempt(&file) {
                Err(fs::TryLockError::WouldBlock) if started.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(2));
                }
                result => return Ok(result.map(|()| StoreLock(file))?),
            }
        }
    }

    pub(super) fn share(&self) -> io::Result<StoreLock> {
        self.lock(File::try_lock_shared)
    }

    /// Sweeps if that is due, or would help `wanted` more bytes to fit.
    pub(super) fn make_room(&self, wanted: u64) {
        if !self.sweeps {
            return;
        }
        let swept = fs::metadata(self.state.path(SWEPT)).and_then(|file| file.modified());
        let is_due = !swept.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < SWEEP_INTERVAL));
        // What stays is tried again, and the room that is left is measured afterwards.
        if self.used().saturating_add(wanted) > bytes_in(self.limits.total_mb) {
            let _ = self.sweep(wanted, File::try_lock);
        } else if is_due {
            let _ = self.sweep(wanted, |file| {
                // Nothing is short, so it is not worth a wait.
                file.try_lock()
                    .map_err(|busy| fs::TryLockError::Error(busy.into()))
            });
        }
    }

    /// Removes expired copies, also once no new ones are made.
    pub fn expire(&self) {
        if self.state.path(LOCK).exists() {
            self.make_room(0);
        }
    }

    fn used(&self) -> u64 {
        let tally = fs::read(self.state.path(LOCK)).unwrap_or_default();
        let additions = tally.as_chunks().0.iter().copied().map(i64::from_le_bytes);
        additions.fold(0_i64, i64::saturating_add).max(0) as u64
    }

    /// How many more bytes may be stored, and what stands in the way of more.
    pub(super) fn room(&self, after_sweep: bool) -> (u64, Omission) {
        let used = if after_sweep { self.used() } else { 0 };
        let in_store = bytes_in(self.limits.total_mb).saturating_sub(used);
        let folder = self.state.path(CONTENTS);
        let disk = folder.ancestors().find_map(|f| rustix::fs::statvfs(f).ok());
        let on_disk = disk.map_or(u64::MAX, |disk| {
            let reserve = DISK_RESERVE.min(disk.f_blocks.saturating_mul(disk.f_frsize) / 10);
            let free = disk.f_bavail.saturating_mul(disk.f_frsize);
            free.saturating_sub(reserve)
        });
        // Past this limit the system ends the process.
        let longest = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
        let on_disk = on_disk.min(longest.map_or(u64::MAX, |longest| longest / 2));
        if on_disk < in_store {
            (on_disk, Omission::DiskFull)
        } else {
            (in_store, Omission::StoreLimit)
        }
    }

    /// Keeps the last day's copies, and as many of the next oldest as have not expired and leave room for
    /// `wanted` bytes. Removes everything that none of them needs, which includes what a killed writer left.
    fn sweep(
        &self,
        wanted: u64,
        attempt: fn(&File) -> Result<(), fs::TryLockError>,
    ) -> io::Result<()> {
        let lock = self.lock(attempt)?;
        let mut stored = HashMap::new();
        for file in entries(&self.state.path(CONTENTS))? {
            stored.insert(
                file.file_name().to_string_lossy().into_owned(),
                file.metadata()?,
            );
        }
        let most = bytes_in(self.limits.total_mb).saturating_sub(wanted);
        let (mut needed, mut used, mut is_full) = (HashSet::new(), 0, false);
        for (id, project) in self.all_copies()? {
            // One that cannot be read, as when a newer Sayso wrote it, may need anything that is older.
            let mut holders = self.header(&id).map_or_else(
                |_| {
                    let own = stored.get(&id.file_name()).map(MetadataExt::mtime);
                    let older = stored.iter().filter(|(_, file)| Some(file.mtime()) <= own);
                    older.map(|(name, _)| name.clone()).collect()
                },
                |header| header.holders,
            );
            holders.retain(|name| !needed.contains(name));
            let sizes = holders.iter().filter_map(|name| stored.get(name));
            let adds: u64 = sizes.map(fs::Metadata::len).sum();
            is_full |= id.age() > DAY && used + adds > most;
            if is_full || id.age() > self.lifetime() {
                fs::remove_file(project.join(id.file_name()))?;
                let _ = fs::remove_dir(project);
            } else {
                used += adds;
                needed.extend(holders);
            }
        }
        for name in stored.keys().filter(|name| !needed.contains(*name)) {
            fs::remove_file(self.holder_path(name))?;
        }
        lock.0.set_len(0)?;
        lock.tally(used as i64)?;
        let swept = private()
            .write(true)
            .create(true)
            .open(self.state.path(SWEPT))?;
        swept.set_modified(std::time::SystemTime::now())
    }

    /// Waits for any other restore to end.
    pub(super) fn lock_restores(&self) -> io::Result<File> {
        let folder = File::open(self.state.path(CONTENTS))?;
        folder.lock().map(|()| folder)
    }
}

impl StoreLock {
    /// Adds to the store's size. Room is claimed before it is used, so that other writers see it.
    pub fn tally(&self, bytes: i64) -> io::Result<()> {
        (&self.0).write_all(&bytes.to_le_bytes())
    }
}

pub(super) fn damaged(id: &CopyId) -> String {
    format!(
        "copy {} is damaged, so nothing is restored from it (`sayso undo --list` shows the others)",
        id.short
    )
}

fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

fn entries(folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(Vec::new()),
        listing => listing?.collect(),
    }
}

fn ids_in(project: &Path) -> io::Result<Vec<CopyId>> {
    let markers = entries(project)?;
    let ids = markers
        .iter()
        .filter_map(|marker| CopyId::parse(marker.file_name().to_str()?));
    Ok(ids.collect())
}
