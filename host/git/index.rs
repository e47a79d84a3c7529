//! Reads git's index, in versions 2 to 4 of the format that `gitformat-index(5)` describes, and tells
//! whether git holds a file's present contents.
//!
//! `gix-index` would bring some thirty crates for this one file.

use crate::files::{if_present, read_at_most};
use crate::workspace::Repository;
use sha2::Digest;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Enough for some four million files.
const MAX_INDEX: usize = 512 << 20;
const MAX_CONFIG: usize = 1 << 20;
/// A larger file whose times have changed counts as changed, without being read.
const MAX_HASHED: u64 = 64 << 20;
const SHA1_LENGTH: usize = 20;
const SHA256_LENGTH: usize = 32;
const TYPE_BITS: u32 = 0o170_000;
const OWNER_EXECUTES: u32 = 0o100;

/// How much of a file git could give back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileState {
    /// As it is in a commit.
    Committed,
    /// As it is in the index, and perhaps in no commit, so `git reset --hard` could lose it.
    Staged,
    /// Tracked, with other contents than git has.
    Changed,
    /// Not in the index, whether it is ignored or not.
    Untracked,
}

impl FileState {
    /// Whether git has the file's present contents.
    pub fn is_in_git(self) -> bool {
        matches!(self, Self::Committed | Self::Staged)
    }
}

/// Seconds and nanoseconds, cut to 32 bits as the index has them.
type FileTime = (u32, u32);

fn modified(metadata: &Metadata) -> FileTime {
    (metadata.mtime() as u32, metadata.mtime_nsec() as u32)
}

struct IndexEntry {
    /// In `Index::names`.
    name: Range<usize>,
    /// Where its object's name starts in `Index::bytes`.
    object: usize,
    changed: FileTime,
    modified: FileTime,
    inode: u32,
    mode: u32,
    size: u32,
    /// False in a conflict and after `git add -N`.
    has_contents: bool,
    /// Whether its folder is unchanged since git last wrote or read it as a tree.
    in_tree: bool,
}

/// The files that a work tree tracks.
#[derive(Default)]
pub struct Index {
    root: PathBuf,
    bytes: Vec<u8>,
    names: Vec<u8>,
    /// Sorted by name.
    entries: Vec<IndexEntry>,
    object_length: usize,
    written: FileTime,
    head_moved: Option<FileTime>,
}

impl Index {
    /// A repository with no index tracks nothing. A damaged or split index is an error.
    pub fn read(repository: &Repository) -> io::Result<Self> {
        let file = repository.git.join("index");
        let Some(metadata) = if_present(fs::metadata(&file))? else {
            return Ok(Self::default());
        };
        let unreadable = || io::Error::new(io::ErrorKind::InvalidData, "unknown index format");
        if !metadata.is_file() {
            return Err(unreadable());
        }
        let bytes = read_at_most(&file, MAX_INDEX)?;
        let head_log = fs::metadata(repository.git.join("logs/HEAD"));
        let mut index = Self {
            root: repository.root.clone(),
            object_length: object_length(&repository.common.join("config")),
            written: modified(&metadata),
            head_moved: head_log.as_ref().ok().map(modified),
            ..Self::default()
        };
        index.parse(&bytes).ok_or_else(unreadable)?;
        index.bytes = bytes;
        Ok(index)
    }

    /// Whether `path` is a tracked file, link or submodule.
    pub fn tracks(&self, path: &Path) -> bool {
        self.entry(path).is_some()
    }

    /// The name of the object that is staged for `path`.
    pub(super) fn object(&self, path: &Path) -> Option<&[u8]> {
        let start = self.entry(path)?.object;
        self.bytes.get(start..start + self.object_length)
    }

    /// The tracked paths in `folder` at any depth, in git's order. The root is the empty path.
    pub fn paths_in(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let entries = self.entries.get(self.range(folder.as_os_str().as_bytes()));
        entries
            .into_iter()
            .flatten()
            .map(|entry| Path::new(OsStr::from_bytes(self.name(entry))))
    }

    /// The state of the file or link at `path`, given its own `metadata` and not a link's target's. It is
    /// read only if its times have changed. One that a filter converts then counts as changed.
    pub fn state(&self, path: &Path, metadata: &Metadata) -> FileState {
        let Some(entry) = self.entry(path) else {
            return FileState::Untracked;
        };
        let compared = TYPE_BITS
            | if metadata.is_file() {
                OWNER_EXECUTES
            } else {
                0
            };
        let same_mode = (entry.mode ^ metadata.mode()) & compared == 0;
        let untouched = entry.size == metadata.size() as u32
            && entry.inode == metadata.ino() as u32
            && entry.modified == modified(metadata)
            && entry.changed == (metadata.ctime() as u32, metadata.ctime_nsec() as u32)
            // A write in the clock tick in which git looked leaves the times as they were.
            && entry.modified < self.written;
        let same = || untouched || self.same_object(entry, path, metadata).unwrap_or(false);
        // A commit that a hook refuses has written its trees too.
        let older_than_head = self.head_moved.is_none_or(|moved| entry.modified <= moved);
        if !(entry.has_contents && same_mode && same()) {
            FileState::Changed
        } else if entry.in_tree && older_than_head {
            FileState::Committed
        } else {
            FileState::Staged
        }
    }

    fn same_object(&self, entry: &IndexEntry, path: &Path, file: &Metadata) -> io::Result<bool> {
        // Git writes a size of zero where it distrusts the times.
        let other_size = entry.size != 0 && entry.size != file.size() as u32;
        if other_size || file.size() > MAX_HASHED {
            return Ok(false);
        }
        let path = self.root.join(path);
        let contents: Box<dyn Read> = if file.is_symlink() {
            let target = fs::read_link(path)?.into_os_string();
            Box::new(io::Cursor::new(target.into_encoded_bytes()))
        } else {
            Box::new(File::open(path)?)
        };
        let header = format!("blob {}\0", file.size());
        let blob = header.as_bytes().chain(contents);
        let object = match self.object_length {
            SHA256_LENGTH => digest::<sha2::Sha256>(blob)?,
            _ => digest::<sha1::Sha1>(blob)?,
        };
        Ok(self.bytes.get(entry.object..entry.object + object.len()) == Some(&object))
    }

    fn name(&self, entry: &IndexEntry) -> &[u8] {
        self.names.get(entry.name.clone()).unwrap_or_default()
    }

    fn entry(&self, path: &Path) -> Option<&IndexEntry> {
        let name = path.as_os_str().as_bytes();
        let at = self.entries.binary_search_by(|e| self.name(e).cmp(name));
        self.entries.get(at.ok()?)
    }

    /// Where the entries below `folder` are.
    fn range(&self, folder: &[u8]) -> Range<usize> {
        if folder.is_empty() {
            return 0..self.entries.len();
        }
        let first_from = |ending: &[u8]| {
            let name = [folder, ending].concat();
            self.entries
                .partition_point(|e| self.name(e) < name.as_slice())
        };
        // `0` is the byte after `/`.
        first_from(b"/")..first_from(b"0")
    }

    fn parse(&mut self, bytes: &[u8]) -> Option<()> {
        let body = bytes.get(..bytes.len().checked_sub(self.object_length)?)?;
        let mut rest = IndexFields(body.strip_prefix(b"DIRC")?);
        let version = rest.number().filter(|version| (2..=4).contains(version))?;
        for _ in 0..rest.number()? {
            let start = body.len() - rest.0.len();
            self.parse_entry(&mut rest, start, version == 4)?;
        }
        while !rest.0.is_empty() {
            let signature = rest.take(4)?;
            let length = rest.number()?;
            let extension = IndexFields(rest.take(length as usize)?);
            match signature {
                b"TREE" => self.parse_trees(extension)?,
                // The entries of a sparse index may be folders, which no file's path equals.
                b"sdir" | [b'A'..=b'Z', ..] => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn parse_entry(
        &mut self,
        rest: &mut IndexFields,
        start: usize,
        compressed: bool,
    ) -> Option<()> {
        const EXTENDED: u16 = 0x4000;
        const STAGE: u16 = 0x3000;
        const INTENT_TO_ADD: u16 = 0x2000;
        let before = rest.0.len();
        let changed = (rest.number()?, rest.number()?);
        let modified = (rest.number()?, rest.number()?);
        let (_device, inode, mode) = (rest.number()?, rest.number()?, rest.number()?);
        let (_user, _group, size) = (rest.number()?, rest.number()?, rest.number()?);
        let object = start + before - rest.0.len();
        rest.take(self.object_length)?;
        let flags = rest.flags()?;
        let more_flags = if flags & EXTENDED == 0 {
            0
        } else {
            rest.flags()?
        };
        let name_start = self.names.len();
        if compressed {
            let previous = self.entries.last().map_or(0..0, |last| last.name.clone());
            let shared = previous.len().checked_sub(rest.varint()?)?;
            self.names
                .extend_from_within(previous.start..previous.start + shared);
        }
        self.names.extend_from_slice(rest.until(0)?);
        if !compressed {
            let length = before - rest.0.len();
            rest.take(length.next_multiple_of(8) - length)?;
        }
        self.entries.push(IndexEntry {
            name: name_start..self.names.len(),
            object,
            changed,
            modified,
            inode,
            mode,
            size,
            has_contents: flags & STAGE == 0 && more_flags & INTENT_TO_ADD == 0,
            in_tree: false,
        });
        (self.names.len() <= MAX_INDEX).then_some(())
    }

    /// The cache of trees lists folders from the top down. Staging a file voids each folder above it.
    fn parse_trees(&mut self, mut rest: IndexFields) -> Option<()> {
        let mut folder = Vec::new();
        // For each open folder: its path's length, its folders still to come, and whether it is valid.
        let mut open: Vec<(usize, usize, bool)> = Vec::new();
        while !rest.0.is_empty() {
            while open.pop_if(|(_, to_come, _)| *to_come == 0).is_some() {}
            let mut covered = false;
            if let Some((length, to_come, valid)) = open.last_mut() {
                folder.truncate(*length);
                folder.extend((*length > 0).then_some(b'/'));
                *to_come -= 1;
                covered = *valid;
            }
            folder.extend_from_slice(rest.until(0)?);
            let valid = !rest.until(b' ')?.starts_with(b"-");
            let subfolders = str::from_utf8(rest.until(b'\n')?).ok()?.parse().ok()?;
            if valid {
                rest.take(self.object_length)?;
            }
            if valid && !covered {
                let range = self.range(&folder);
                for entry in self.entries.get_mut(range)? {
                    entry.in_tree = true;
                }
            }
            open.push((folder.len(), subfolders, valid));
        }
        Some(())
    }
}

fn object_length(config: &Path) -> usize {
    let text = config.is_file().then(|| read_at_most(config, MAX_CONFIG));
    let text = text.and_then(Result::ok).unwrap_or_default();
    let is_sha256 = String::from_utf8_lossy(&text).lines().any(|line| {
        let setting: String = line.split_whitespace().collect();
        setting.eq_ignore_ascii_case("objectformat=sha256")
    });
    if is_sha256 {
        SHA256_LENGTH
    } else {
        SHA1_LENGTH
    }
}

fn digest<D: Digest>(mut source: impl Read) -> io::Result<Vec<u8>> {
    let mut hasher = D::new();
    let mut buffer = [0; 16 * 1024];
    while let Some(read @ [_, ..]) = source
        .read(&mut buffer)
        .map(|length| buffer.get(..length))?
    {
        hasher.update(read);
    }
    Ok(hasher.finalize().to_vec())
}

/// What is still to be read. Numbers are big-endian.
pub(super) struct IndexFields<'a>(pub &'a [u8]);

impl<'a> IndexFields<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// The bytes before `end`, which is passed over too.
    fn until(&mut self, end: u8) -> Option<&'a [u8]> {
        let field = self.take(memchr::memchr(end, self.0)?)?;
        self.take(1).map(|_| field)
    }

    fn number(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.take(4)?.try_into().ok()?))
    }

    fn flags(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    /// Git's own kind, in which each further byte also adds one.
    pub fn varint(&mut self) -> Option<usize> {
        let mut value = 0_usize;
        loop {
            let byte = *self.0.split_off_first()?;
            value |= usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Some(value);
            }
            value = value.checked_add(1)?.checked_mul(128)?;
        }
    }
}
