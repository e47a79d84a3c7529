//! Writes one copy: small files into the copy itself, large ones under their digests, and nothing that the
//! copy before it holds already.

use super::manifest::{
    Contents, CopyHeader, CopyId, Manifest, SavedFile, Section, Sha256Digest, Stamp, pour,
};
use super::scan::Found;
use super::store::{CopyStore, StoreLock};
use rustix::fs::OFlags;
use std::collections::HashMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

/// From this size on, a file is stored alone, so that all copies share it. It then costs a sync of its own.
const LARGE: u64 = 1 << 20;
const BUFFER: usize = 128 << 10;
const SET_ID_BITS: u32 = 0o6000;

/// The copy that an earlier prompt led to.
pub struct Earlier {
    pub id: CopyId,
    pub header: CopyHeader,
    pub manifest: Manifest,
}

impl Earlier {
    /// The file as it is stored, if it cannot have changed since.
    pub fn unchanged(&self, found: &Found) -> Option<&SavedFile> {
        let (files, path) = (&self.manifest.files, found.path.as_os_str().as_bytes());
        let at = files.binary_search_by(|file| file.path.as_slice().cmp(path));
        files.get(at.ok()?).filter(|file| {
            file.stamp == Stamp::of(&found.metadata) && file.stamp.was_settled_at(self.id.time)
        })
    }
}

/// Why a file was not added.
pub enum WriteFailure {
    /// The file is at fault, and the copy can go on.
    Source(io::Error),
    Store(io::Error),
}

pub struct CopyWriter<'a> {
    store: &'a CopyStore,
    lock: &'a StoreLock,
    id: CopyId,
    out: BufWriter<File>,
    offset: u64,
    /// What has been added to the store's tally, and what has really been stored.
    claimed: u64,
    stored: u64,
    holders: Vec<String>,
    holder_numbers: HashMap<String, usize>,
    /// Small contents that are stored, with their holder.
    known: HashMap<Sha256Digest, (&'a str, Section)>,
    own: HashMap<Sha256Digest, Section>,
    files: Vec<SavedFile>,
    is_published: bool,
}

impl<'a> CopyWriter<'a> {
    pub fn new(
        store: &'a CopyStore,
        lock: &'a StoreLock,
        id: CopyId,
        claimed: u64,
    ) -> io::Result<Self> {
        let out = BufWriter::with_capacity(BUFFER, store.create(&id.file_name())?);
        let writer = Self {
            holders: vec![id.file_name()],
            holder_numbers: HashMap::new(),
            known: HashMap::new(),
            own: HashMap::new(),
            files: Vec::new(),
            offset: 0,
            stored: 0,
            is_published: false,
            claimed,
            store,
            lock,
            id,
            out,
        };
        lock.tally(claimed as i64).map(|()| writer)
    }

    /// Lets later files with the same contents point to `section`.
    pub fn offer(&mut self, holder: &'a str, section: Section) {
        self.known.insert(section.digest, (holder, section));
    }

    /// Adds a file whose contents are stored already.
    pub fn refer(&mut self, found: &Found, holder: &str, section: Section) {
        let holder = self.number(holder);
        self.push(found, Contents::File { holder, section });
    }

    pub fn add(&mut self, found: &Found) -> Result<(), WriteFailure> {
        let size = found.metadata.len();
        let contents = if found.metadata.is_dir() {
            Contents::Folder
        } else if found.metadata.is_symlink() {
            let target = fs::read_link(&found.path).map_err(WriteFailure::Source)?;
            Contents::Link(target.into_os_string().into_encoded_bytes())
        } else if size == 0 {
            // Nobody has said that it may be read.
            self.small(&[]).map_err(WriteFailure::Store)?
        } else {
            // A log that grows while it is read is copied as long as it was.
            let mut source = open(&found.path).map_err(WriteFailure::Source)?.take(size);
            if size < LARGE {
                let mut bytes = Vec::with_capacity(size as usize);
                source
                    .read_to_end(&mut bytes)
                    .map_err(WriteFailure::Source)?;
                self.small(&bytes).map_err(WriteFailure::Store)?
            } else {
                self.large(source.get_ref(), size)?
            }
        };
        self.push(found, contents);
        Ok(())
    }

    fn push(&mut self, found: &Found, contents: Contents) {
        let mut mode = found.metadata.mode() & 0o7777;
        // What is restored belongs to this user, and must not run as them if it did not before.
        if mode & SET_ID_BITS != 0 && found.metadata.uid() != rustix::process::geteuid().as_raw() {
            mode &= !SET_ID_BITS;
        }
        self.files.push(SavedFile {
            path: found.path.as_os_str().as_bytes().into(),
            stamp: Stamp::of(&found.metadata),
            mode,
            contents,
        });
    }

    fn number(&mut self, holder: &str) -> usize {
        if let Some(number) = self.holder_numbers.get(holder) {
            return *number;
        }
        self.holder_numbers
            .insert(holder.into(), self.holders.len());
        self.holders.push(holder.into());
        self.holders.len() - 1
    }

    fn small(&mut self, bytes: &[u8]) -> io::Result<Contents> {
        let section = Section::of(bytes, self.offset);
        if let Some(&(holder, section)) = self.known.get(&section.digest) {
            let holder = self.number(holder);
            return Ok(Contents::File { holder, section });
        }
        if !self.own.contains_key(&section.digest) {
            self.out.write_all(bytes)?;
            self.offset += section.length;
        }
        let section = *self.own.entry(section.digest).or_insert(section);
        Ok(Contents::File { holder: 0, section })
    }

    fn large(&mut self, mut source: &File, size: u64) -> Result<Contents, WriteFailure> {
        let buffered = |source| BufReader::with_capacity(BUFFER, Read::take(source, size));
        let mut section = pour(buffered(source), io::sink()).map_err(WriteFailure::Source)?;
        let name = |section: &Section| hex::encode(section.digest);
        if (self.store.extract(&name(&section), &section, io::sink())).is_err() {
            source.rewind().map_err(WriteFailure::Source)?;
            let draft = format!("{}.draft", self.id.file_name());
            let write = || {
                let file = self.store.create(&draft)?;
                // It is hashed again, since it may have changed.
                let section = pour(buffered(source), &file)?;
                file.sync_data()?;
                let path = |name: &str| self.store.holder_path(name);
                fs::rename(path(&draft), path(&name(&section))).map(|()| section)
            };
            section = write().map_err(|error| {
                let _ = fs::remove_file(self.store.holder_path(&draft));
                WriteFailure::Store(error)
            })?;
            self.stored += section.length;
        }
        let holder = self.number(&name(&section));
        Ok(Contents::File { holder, section })
    }

    pub fn has_new_contents(&self) -> bool {
        self.offset + self.stored > 0
    }

    /// The files so far, sorted by path.
    pub fn take_files(&mut self) -> Vec<SavedFile> {
        let mut files = std::mem::take(&mut self.files);
        files.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        files
    }

    pub fn finish(mut self, mut header: CopyHeader, manifest: Manifest) -> io::Result<CopyId> {
        header.holders = std::mem::take(&mut self.holders);
        let length = header.write(manifest, self.offset, &mut self.out)?;
        self.out.flush()?;
        self.out.get_ref().sync_data()?;
        self.store.publish(&self.id)?;
        self.is_published = true;
        self.stored += length;
        Ok(self.id.clone())
    }
}

impl Drop for CopyWriter<'_> {
    /// Gives back the room that was not used. If that fails, the next sweep does it.
    fn drop(&mut self) {
        if !self.is_published {
            let _ = fs::remove_file(self.store.holder_path(&self.id.file_name()));
        }
        let _ = self.lock.tally(self.stored as i64 - self.claimed as i64);
    }
}

/// Opens a regular file, whatever has taken its place since it was seen.
pub fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
    let mut options = OpenOptions::new();
    let file = options
        .read(true)
        .custom_flags(flags.bits() as i32)
        .open(path)?;
    match file.metadata()?.is_file() {
        true => Ok(file),
        false => Err(io::ErrorKind::InvalidInput.into()),
    }
}
