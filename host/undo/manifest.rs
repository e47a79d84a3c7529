//! The stored form of one copy.
//!
//! A copy is one file, so that one sync stores it: the contents of its small files, its manifest, its
//! header, and a footer that gives the header's length, its digest and the format's version. The manifest
//! may also point into earlier copies, and to large files, which are stored alone under their digests.

use crate::masked_path;
use crate::wire::Omission;
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

const FORMAT: &[u8; 12] = b"sayso-copy 1";
const FOOTER: u64 = 8 + 32 + FORMAT.len() as u64;
/// Far more than a header or a manifest of the most files takes.
const MAX_SECTION: u64 = 256 << 20;

pub type Sha256Digest = [u8; 32];

/// What led to a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Prompt,
    Call,
    Undo,
}

impl Cause {
    pub fn word(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Call => "call",
            Self::Undo => "undo",
        }
    }
}

/// A copy's name in the store. Ids sort by age.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CopyId {
    pub time: Timestamp,
    pub cause: Cause,
    /// The part that a user types.
    pub short: String,
}

impl CopyId {
    pub(super) fn new(cause: Cause, time: Timestamp) -> io::Result<Self> {
        let short = format!("{:08x}", getrandom::u32().map_err(io::Error::other)?);
        Ok(Self { time, cause, short })
    }

    pub(super) fn parse(name: &str) -> Option<Self> {
        let (nanoseconds, rest) = name.split_once('-')?;
        let (cause, short) = rest.split_once('-')?;
        let causes = [Cause::Prompt, Cause::Call, Cause::Undo];
        Some(Self {
            time: Timestamp::from_nanosecond(nanoseconds.parse::<i64>().ok()?.into()).ok()?,
            cause: causes.into_iter().find(|known| known.word() == cause)?,
            short: Some(short).filter(|short| Self::is_short(short))?.into(),
        })
    }

    /// Whether `word` has the form of what a user types.
    pub fn is_short(word: &str) -> bool {
        word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    pub(super) fn file_name(&self) -> String {
        let nanoseconds = self.time.as_nanosecond();
        format!("{nanoseconds}-{}-{}", self.cause.word(), self.short)
    }

    pub fn age(&self) -> Duration {
        let age = Timestamp::now().duration_since(self.time);
        age.try_into().unwrap_or_default()
    }
}

/// What a list of copies shows, and what a sweep needs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CopyHeader {
    /// The workspace that it is filed under, without any name that could be a token.
    pub root: String,
    /// The redacted call that led to it, if one did.
    pub call: String,
    pub files: u64,
    pub bytes: u64,
    pub left_out: u64,
    /// Names the module and the constitution that said what may be copied.
    pub(super) rules: String,
    /// The stored files that hold its files' contents. The first is its own.
    pub(super) holders: Vec<String>,
    pub(super) manifest: Section,
}

/// Checked bytes in a stored file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub(super) offset: u64,
    pub length: u64,
    pub(super) digest: Sha256Digest,
}

/// A copy's files, sorted by path.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub files: Vec<SavedFile>,
    /// Perhaps only the first of them.
    pub left_out: Vec<LeftOut>,
}

/// A file, link or folder as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedFile {
    pub(super) path: Vec<u8>,
    pub mode: u32,
    pub contents: Contents,
    pub(super) stamp: Stamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contents {
    /// `holder` counts in [`CopyHeader::holders`].
    File {
        holder: usize,
        section: Section,
    },
    Link(Vec<u8>),
    Folder,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub why: Omission,
}

/// What changes whenever a file does, except within one tick of the file system's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    inode: u64,
    size: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self {
            inode: file.ino(),
            size: file.size(),
            modified: (file.mtime(), file.mtime_nsec()),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }

    /// Without what changes when another name of the same file is replaced.
    pub fn of_contents(self) -> Self {
        Self {
            changed: (0, 0),
            ..self
        }
    }

    /// Whether a file that had this stamp at `time` cannot have changed and kept it.
    pub fn was_settled_at(&self, time: Timestamp) -> bool {
        crate::files::was_settled(self.changed, time)
    }
}

impl Manifest {
    /// Gives each name that a path shares with the folder `from` the spelling that it has in `to`.
    fn respell(&mut self, from: &Path, to: &Path) {
        if from == to {
            return;
        }
        let respelled = |path: &Path| -> PathBuf {
            let shared = path
                .iter()
                .zip(from)
                .take_while(|(one, other)| one == other)
                .count();
            to.iter()
                .take(shared)
                .chain(path.iter().skip(shared))
                .collect()
        };
        for file in &mut self.files {
            file.path = respelled(file.path()).into_os_string().into_encoded_bytes();
        }
        for file in &mut self.left_out {
            file.path = respelled(Path::new(&file.path)).to_string_lossy().into();
        }
    }
}

impl SavedFile {
    /// Absolute.
    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.path))
    }

    /// Whether restoring either would give the same result.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let same_contents = match (&self.contents, &other.contents) {
            (Contents::File { section: one, .. }, Contents::File { section, .. }) => {
                one.digest == section.digest
            }
            (one, other) => one == other,
        };
        self.path == other.path && self.mode == other.mode && same_contents
    }
}

impl Section {
    pub(super) fn of(bytes: &[u8], offset: u64) -> Self {
        Self {
            offset,
            length: bytes.len() as u64,
            digest: Sha256::digest(bytes).into(),
        }
    }

    fn read(&self, file: &File) -> Result<Vec<u8>> {
        ensure!(self.length <= MAX_SECTION, "a length in it is wrong");
        let mut bytes = vec![0; self.length as usize];
        file.read_exact_at(&mut bytes, self.offset)
            .context("it is cut short")?;
        ensure!(
            Sha256::digest(&bytes) == self.digest,
            "its list of files has been altered"
        );
        Ok(bytes)
    }
}

impl CopyHeader {
    pub(super) fn read(file: &File) -> Result<Self> {
        let end = file.metadata()?.len().checked_sub(FOOTER);
        let end = end.context("it is cut short")?;
        let (mut length, mut digest, mut format) = ([0; 8], [0; 32], [0; FORMAT.len()]);
        file.read_exact_at(&mut length, end)?;
        file.read_exact_at(&mut digest, end + 8)?;
        file.read_exact_at(&mut format, end + 40)?;
        ensure!(
            format == *FORMAT,
            "it is cut short, or a newer Sayso wrote it"
        );
        let length = u64::from_le_bytes(length);
        let section = Section {
            offset: end.saturating_sub(length),
            length,
            digest,
        };
        Ok(postcard::from_bytes(&section.read(file)?)?)
    }

    pub(super) fn read_manifest(&self, file: &File) -> Result<Manifest> {
        let mut manifest: Manifest = postcard::from_bytes(&self.manifest.read(file)?)?;
        let root = Path::new(&self.root);
        manifest.respell(root, &masked_path::unmask(root));
        Ok(manifest)
    }

    /// Ends a copy of which `offset` bytes have been written. Returns its whole length.
    pub(super) fn write(
        &mut self,
        mut manifest: Manifest,
        offset: u64,
        out: &mut impl Write,
    ) -> io::Result<u64> {
        let root = masked_path::mask(Path::new(&self.root));
        manifest.respell(Path::new(&self.root), &root);
        self.root = root.to_string_lossy().into();
        let manifest = postcard::to_stdvec(&manifest).map_err(io::Error::other)?;
        self.manifest = Section::of(&manifest, offset);
        let header = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let length = header.len() as u64;
        let digest = Sha256::digest(&header);
        for part in [
            &manifest[..],
            &header,
            &length.to_le_bytes(),
            &digest,
            FORMAT,
        ] {
            out.write_all(part)?;
        }
        Ok(offset + self.manifest.length + length + FOOTER)
    }
}

/// Copies `source` to `out` in constant memory, and describes what went by.
pub(super) fn pour(mut source: impl io::Read, out: impl Write) -> io::Result<Section> {
    struct Hashing<W>(Sha256, W);
    impl<W: Write> Write for Hashing<W> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            self.1.write_all(bytes).map(|()| bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            self.1.flush()
        }
    }
    let mut hashing = Hashing(Sha256::new(), out);
    let length = io::copy(&mut source, &mut hashing)?;
    Ok(Section {
        offset: 0,
        length,
        digest: hashing.0.finalize().into(),
    })
}
