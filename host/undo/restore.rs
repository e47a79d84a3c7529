//! Compares a copy with what is on disk, and puts it back.
//!
//! A copy's paths had no links in them when it was made. Each folder is opened from the one above it without
//! following links, so nothing is written through a link that has appeared since. A file is replaced in one
//! step, and only after what it holds now has been copied.

use super::copier::Copier;
use super::manifest::{Contents, CopyHeader, CopyId, Manifest, SavedFile, Stamp, pour};
use super::store::{CopyStore, damaged};
use super::writer::open;
use anyhow::{Context, Result, bail};
use rustix::fs::{self as at, AtFlags, Mode, OFlags};
use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufReader, BufWriter, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Always the same, so that the next restore removes what a killed one left.
const DRAFT: &str = ".sayso-undo.draft";
const OWNER_ALL: u32 = 0o700;
/// Passing through a folder needs no right to list it, where the system can say so.
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::RDONLY;

/// How what is on disk differs from a copy's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Difference {
    Missing,
    Contents,
    /// Only the mode, which is now this.
    Mode(u32),
    /// It cannot be restored, for this reason.
    Blocked(String),
}

pub struct Change {
    pub file: SavedFile,
    pub difference: Difference,
    /// What was at the path when it was compared.
    seen: Option<Stamp>,
}

/// What restoring a copy would do.
pub struct RestorePlan {
    pub id: CopyId,
    pub header: CopyHeader,
    /// Without the files that differ.
    pub manifest: Manifest,
    /// Sorted by path, so that a folder comes before what is in it.
    pub changes: Vec<Change>,
}

/// What a restore did.
pub struct Restored {
    /// The copy of what it replaced.
    pub replaced: Option<CopyId>,
    /// Files and links.
    pub files: u64,
    pub skipped: Vec<(PathBuf, String)>,
}

impl RestorePlan {
    /// Compares those files of a copy for which `is_named` holds.
    pub fn new(store: &CopyStore, id: &CopyId, is_named: impl Fn(&Path) -> bool) -> Result<Self> {
        let (header, mut manifest) = store.read(id)?;
        manifest
            .left_out
            .retain(|file| is_named(Path::new(&file.path)));
        let mut folders = OpenFolder::default();
        let (mut changes, mut same) = (Vec::new(), Vec::new());
        for file in manifest
            .files
            .drain(..)
            .filter(|file| is_named(file.path()))
        {
            let now = folders
                .above(file.path(), false)
                .and_then(|_| file.path().symlink_metadata());
            let difference = match &now {
                Ok(now) => compare(&file, now, id),
                Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Difference::Missing),
                Err(error) => Some(Difference::Blocked(error.to_string())),
            };
            match difference {
                Some(difference) => changes.push(Change {
                    seen: now.as_ref().ok().map(Stamp::of),
                    file,
                    difference,
                }),
                None => same.push(file),
            }
        }
        manifest.files = same;
        Ok(Self {
            id: id.clone(),
            header,
            manifest,
            changes,
        })
    }

    /// The changes that nothing blocks.
    pub fn possible(&self) -> impl DoubleEndedIterator<Item = &Change> {
        let changes = self.changes.iter();
        changes.filter(|change| !matches!(change.difference, Difference::Blocked(_)))
    }

    /// Fails if any contents that would come back are not as they were stored.
    pub fn verify(&self, store: &CopyStore) -> Result<()> {
        self.possible().try_for_each(|Change { file, .. }| {
            let checked = store.extract_file(&self.header, file, io::sink());
            checked
                .with_context(|| file.path().display().to_string())
                .with_context(|| damaged(&self.id))
        })
    }

    /// Copies what would be replaced, and then restores.
    pub fn apply(&self, copier: &mut Copier) -> Result<Restored> {
        let store = copier.store;
        let _alone = store.lock_restores()?;
        self.verify(store)?;
        let present = self.possible().filter(|change| change.seen.is_some());
        let present: Vec<_> = present.map(|change| change.file.path()).collect();
        let call = format!("sayso undo {}", self.id.short);
        let (replaced, unkept) = copier.before_restore(&present, &call)?;
        let _unswept = store.share()?;

        let mut restored = Restored {
            replaced,
            files: 0,
            skipped: Vec::new(),
        };
        let mut folders = OpenFolder::default();
        let mut made = Vec::new();
        for change in &self.changes {
            let path = change.file.path();
            let done = match (&change.difference, unkept.get(path)) {
                (Difference::Blocked(why), _) => Err(anyhow::anyhow!("{why}")),
                (_, Some(why)) => Err(anyhow::anyhow!(
                    "what is there now cannot be copied first, because {}",
                    why.reason()
                )),
                (_, None) => self.put_back(store, change, &mut folders),
            };
            match done {
                Ok(()) if change.file.contents == Contents::Folder => made.push(&change.file),
                Ok(()) => restored.files += 1,
                Err(error) => restored.skipped.push((path.into(), format!("{error:#}"))),
            }
        }
        // A folder that was read-only becomes so once it is filled.
        for folder in made.into_iter().rev() {
            if let Err(error) = set_folder_mode(folder, folder.mode, &mut folders) {
                restored
                    .skipped
                    .push((folder.path().into(), error.to_string()));
            }
        }
        Ok(restored)
    }

    fn put_back(&self, store: &CopyStore, change: &Change, folders: &mut OpenFolder) -> Result<()> {
        let file = &change.file;
        let (folder, name) = folders.above(file.path(), true)?;
        if file.contents == Contents::Folder {
            match with_write_access(folder, || at::mkdirat(folder, name, Mode::RWXU)) {
                Ok(()) | Err(rustix::io::Errno::EXIST) => {}
                Err(error) => bail!(io::Error::from(error)),
            }
            return Ok(set_folder_mode(file, file.mode | OWNER_ALL, folders)?);
        }
        let replace = || {
            if let Contents::Link(target) = &file.contents {
                at::symlinkat(OsStr::from_bytes(target), folder, DRAFT)?;
            } else {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let draft = File::from(at::openat(folder, DRAFT, flags, Mode::RUSR | Mode::WUSR)?);
                let mut out = BufWriter::with_capacity(128 << 10, &draft);
                store.extract_file(&self.header, file, &mut out)?;
                out.flush()?;
                draft.set_permissions(Permissions::from_mode(file.mode))?;
            }
            if file
                .path()
                .symlink_metadata()
                .ok()
                .as_ref()
                .map(Stamp::of)
                .map(Stamp::of_contents)
                != change.seen.map(Stamp::of_contents)
            {
                bail!("it has changed since it was compared");
            }
            Ok(at::renameat(folder, DRAFT, folder, name)?)
        };
        let clear = || {
            let _ = at::unlinkat(folder, DRAFT, AtFlags::empty());
        };
        with_write_access(folder, || {
            clear();
            replace().inspect_err(|_| clear())
        })
    }
}

fn compare(file: &SavedFile, now: &Metadata, id: &CopyId) -> Option<Difference> {
    let same_contents = match &file.contents {
        Contents::Folder if now.is_dir() => true,
        Contents::Folder if now.is_symlink() => return blocked("a link is there now"),
        Contents::Folder => return blocked("a file is there now"),
        _ if now.is_dir() => return blocked("a folder is there now"),
        _ if !now.is_file() && !now.is_symlink() => return blocked("a special file is there now"),
        Contents::Link(target) => {
            let same =
                fs::read_link(file.path()).is_ok_and(|now| now.as_os_str().as_bytes() == target);
            return (!same).then_some(Difference::Contents);
        }
        Contents::File { section, .. } => {
            let untouched = file.stamp == Stamp::of(now) && file.stamp.was_settled_at(id.time);
            let read = || {
                open(file.path())
                    .and_then(|now| pour(BufReader::with_capacity(128 << 10, now), io::sink()))
            };
            untouched
                || (now.len() == section.length
                    && read().is_ok_and(|now| now.digest == section.digest))
        }
    };
    match now.mode() & 0o7777 {
        _ if !same_contents => Some(Difference::Contents),
        mode => (mode != file.mode).then_some(Difference::Mode(mode)),
    }
}

fn blocked(why: &str) -> Option<Difference> {
    Some(Difference::Blocked(why.into()))
}

fn set_folder_mode(folder: &SavedFile, mode: u32, folders: &mut OpenFolder) -> io::Result<()> {
    let (above, name) = folders.above(folder.path(), false)?;
    // It may not be open to its owner, so it is changed by name.
    if !folder.path().symlink_metadata()?.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    Ok(at::chmodat(
        above,
        name,
        Mode::from_raw_mode(mode as _),
        AtFlags::empty(),
    )?)
}

/// Lends its owner the right to write in a read-only folder while `work` runs.
fn with_write_access<T>(folder: &OwnedFd, work: impl FnOnce() -> T) -> T {
    let mode = at::fstat(folder).map(|status| Mode::from_raw_mode(status.st_mode));
    let set = |mode| at::chmodat(folder, ".", mode, AtFlags::empty()).is_ok();
    let lent = mode
        .ok()
        .filter(|mode| !mode.contains(Mode::WUSR) && set(*mode | Mode::WUSR));
    let result = work();
    if let Some(mode) = lent {
        set(mode);
    }
    result
}

/// The folder that was opened last. Sorted paths mostly lie in the same one.
#[derive(Default)]
struct OpenFolder(Option<(PathBuf, OwnedFd)>);

impl OpenFolder {
    /// The folder that holds `path`, and the name in it.
    fn above<'p>(&mut self, path: &'p Path, create: bool) -> io::Result<(&OwnedFd, &'p OsStr)> {
        let (parent, name) = path
            .parent()
            .zip(path.file_name())
            .ok_or(io::ErrorKind::InvalidInput)?;
        let opened = match self.0.take().filter(|(last, _)| last == parent) {
            Some(opened) => opened,
            None => (parent.into(), open_without_links(parent, create)?),
        };
        Ok((&self.0.insert(opened).1, name))
    }
}

fn open_without_links(path: &Path, create: bool) -> io::Result<OwnedFd> {
    use rustix::io::Errno;
    let flags = PASS_THROUGH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut folder = at::open("/", flags, Mode::empty())?;
    let mut reached = PathBuf::from("/");
    for name in path.iter().skip(1) {
        reached.push(name);
        let open = || at::openat(&folder, name, flags, Mode::empty());
        folder = match open() {
            Err(Errno::NOENT) if create => {
                at::mkdirat(&folder, name, Mode::RWXU | Mode::RWXG | Mode::RWXO)?;
                open()?
            }
            Err(Errno::NOTDIR | Errno::LOOP) => {
                let what = if reached.is_symlink() { "link" } else { "file" };
                return Err(io::Error::other(format!(
                    "{} is a {what} now",
                    reached.display()
                )));
            }
            opened => opened?,
        };
    }
    Ok(folder)
}
