//! The log's folder behind a directory handle: its segments, its lock, and the note of where it ends.

use crate::files::if_present;
use crate::store::Store;
use crate::wire::chain::{Append, NOTE, NOTE_BYTES, Note, Tail, segment_name, segment_start};
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

/// The folder's name in the state folder.
pub(super) const NAME: &str = "log";
const FIRST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

fn read_note(file: &File) -> io::Result<Option<Note>> {
    let mut bytes = [0; NOTE_BYTES];
    file.read_at(&mut bytes, 0)?;
    Ok(Note::parse(&bytes))
}

pub(super) struct LogFolder(Dir);

impl LogFolder {
    pub fn open(store: &Store) -> io::Result<Self> {
        Self::at(&store.path(NAME))
    }

    pub fn at(path: &std::path::Path) -> io::Result<Self> {
        Dir::open_ambient_dir(path, cap_std::ambient_authority()).map(Self)
    }

    /// Opens the folder, making it if need be.
    pub fn create(store: &Store) -> io::Result<Self> {
        if let Some(folder) = if_present(Self::open(store))? {
            return Ok(folder);
        }
        store.create_folder(NAME)?;
        File::open(store.path(""))?.sync_all()?;
        Self::open(store)
    }

    /// The starts of the segments, oldest first.
    pub fn segments(&self) -> io::Result<Vec<u64>> {
        let mut starts = Vec::new();
        for entry in self.0.entries()? {
            starts.extend(entry?.file_name().to_str().and_then(segment_start));
        }
        starts.sort_unstable();
        Ok(starts)
    }

    pub fn read(&self, start: u64) -> io::Result<File> {
        self.file(&segment_name(start), &mut OpenOptions::new())
    }

    pub fn length(&self, start: u64) -> io::Result<u64> {
        Ok(self.0.metadata(segment_name(start))?.len())
    }

    /// The note, read without the lock.
    pub fn note(&self) -> io::Result<Option<Note>> {
        if_present(self.file(NOTE, &mut OpenOptions::new()))?
            .map_or(Ok(None), |file| read_note(&file))
    }

    fn file(&self, name: &str, options: &mut OpenOptions) -> io::Result<File> {
        Ok(self
            .0
            .open_with(name, options.read(true).mode(0o600))?
            .into_std())
    }

    /// Waits for the other writers, but not past `deadline`. Each call opens the lock anew, so threads
    /// exclude each other as processes do, and the system releases it when its holder dies.
    pub fn lock(&self, deadline: Instant) -> io::Result<Option<LogWriter<'_>>> {
        let note = self.file(NOTE, OpenOptions::new().write(true).create(true))?;
        let mut pause = FIRST_PAUSE;
        loop {
            match note.try_lock() {
                Ok(()) => {
                    return Ok(Some(LogWriter {
                        folder: self,
                        note,
                        open: None,
                    }));
                }
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

/// The right to append, until it is dropped.
pub(super) struct LogWriter<'a> {
    folder: &'a LogFolder,
    note: File,
    /// The segment that was used last.
    open: Option<(u64, File)>,
}

impl Drop for LogWriter<'_> {
    /// Closing alone would leave the lock with a child that another thread has just forked.
    fn drop(&mut self) {
        let _ = self.note.unlock();
    }
}

impl LogWriter<'_> {
    pub fn note(&self) -> io::Result<Option<Note>> {
        read_note(&self.note)
    }

    pub fn leave(&self, note: &Note) -> io::Result<()> {
        self.note.write_all_at(note.text().as_bytes(), 0)
    }

    fn segment(&mut self, start: u64, create: bool) -> io::Result<&File> {
        let file = match self.open.take() {
            Some((open, file)) if open == start => file,
            _ => self.folder.file(
                &segment_name(start),
                OpenOptions::new().append(true).create(create),
            )?,
        };
        Ok(&self.open.insert((start, file)).1)
    }

    fn tail_of(&mut self, starts: &[u64]) -> io::Result<Tail> {
        Tail::find(starts, |start, most| {
            let file = self.segment(start, false)?;
            let length = file.metadata()?.len();
            let mut end = vec![0; most.min(length.try_into().unwrap_or(most))];
            let offset = length - end.len() as u64;
            file.read_exact_at(&mut end, offset)?;
            Ok((end, length))
        })
    }

    /// The log's tail. The folder is listed only if the note is missing or out of date.
    pub fn tail(&mut self, note: Option<&Note>) -> io::Result<Tail> {
        if let Some(note) = note
            && let Some(tail) = if_present(self.tail_of(&[note.segment]))?
            && tail.last.seq >= note.head.seq
            && (tail.segment() == note.segment
                || !self.folder.0.try_exists(segment_name(tail.segment()))?)
        {
            return Ok(tail);
        }
        self.tail_of(&self.folder.segments()?)
    }

    /// Writes the bytes and returns their file, which has yet to be synced.
    pub fn write(&mut self, append: &Append) -> io::Result<&File> {
        let folder = self.folder;
        let mut file = self.segment(append.segment, true)?;
        if file.metadata()?.len() == 0 {
            // Syncing a file does not make its name last.
            folder.0.open(".")?.sync_all()?;
        }
        file.write_all(&append.bytes)?;
        Ok(file)
    }
}
