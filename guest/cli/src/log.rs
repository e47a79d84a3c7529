//! The hash-chained log, in the format of `sayso`'s own, with what WASI offers in place of a file lock.

use sayso::wire::chain::{
    FAULT_FILES, NOTE, NOTE_BYTES, Note, Stamp, Tail, Timestamp, segment_name, segment_start,
};
use sayso::wire::{AppendError, Entry};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// Whoever has created this file may append, and removes it after each record.
const LOCK: &str = "log/writing";
/// How long the same writer may hold the lock before the others give up.
const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_micros(500);

pub struct Log {
    state: PathBuf,
    /// Why health is off, in case no file could hold it.
    fault: Option<String>,
    /// A lock that did not go away is not waited for again.
    stuck: bool,
}

/// WASI names no user or machine, so those are known only if `--env` passes them.
fn stamp(entry: &Entry) -> Stamp {
    let project = match entry {
        Entry::Decision(run) => run.context.places.workspace.first().cloned(),
        Entry::Opinion(_) | Entry::Failure(_) | Entry::Outcome(_) | Entry::Admin(_) => None,
    };
    Stamp {
        user: std::env::var("USER").ok(),
        machine: std::env::var("HOSTNAME").ok(),
        project,
        ..Stamp::default()
    }
}

impl Log {
    pub fn open(state: &Path) -> Result<Self, String> {
        // The native program makes this file before it records anything.
        if state.join("key").exists() {
            return Err(format!(
                "{} is the state folder of the native sayso, whose lock WASI cannot take; name another with --state",
                state.display()
            ));
        }
        Ok(Self {
            state: state.into(),
            fault: None,
            stuck: false,
        })
    }

    /// Why the log cannot be trusted. `sayso log resume` clears it.
    pub fn fault(&self) -> Option<String> {
        let flag = || {
            FAULT_FILES
                .iter()
                .map(|name| self.state.join(name))
                .find(|flag| flag.exists())
        };
        self.fault
            .clone()
            .or_else(|| Some(format!("{} says that it is broken", flag()?.display())))
    }

    fn raise(&mut self, why: String) -> AppendError {
        if self.fault().is_none() {
            // If no flag can be stored, the next run's writes will fail too.
            let _ = FAULT_FILES
                .iter()
                .any(|name| fs::write(self.state.join(name), format!("1 {why}")).is_ok());
            self.fault = Some(why.clone());
        }
        AppendError::Unavailable(why)
    }

    /// Keeps bytes that a record names by digest, for replay.
    pub fn keep(&self, digest: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.state.join("kept").join(digest);
        if fs::read(&path).is_ok_and(|kept| kept == bytes) {
            return Ok(());
        }
        fs::create_dir_all(self.state.join("kept"))?;
        // Runs that race write the same bytes to the same place, so none may truncate.
        let mut file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_data()
    }

    /// Takes the lock, unless the log has stood still under another's for too long.
    fn lock(&self) -> io::Result<bool> {
        let lock = self.state.join(LOCK);
        let (mut holder, mut since) = (None, Instant::now());
        loop {
            match File::create_new(&lock) {
                Ok(_) => return Ok(true),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    fs::create_dir_all(self.state.join("log"))?
                }
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
                Err(_) => {
                    let made = fs::symlink_metadata(&lock)
                        .and_then(|lock| lock.modified())
                        .ok();
                    if made != holder {
                        (holder, since) = (made, Instant::now());
                    }
                    if self.stuck || since.elapsed() > PATIENCE {
                        return Ok(false);
                    }
                    std::thread::sleep(PAUSE);
                }
            }
        }
    }

    /// Returns once the record is synced.
    pub fn append(&mut self, entry: &Entry) -> Result<(), AppendError> {
        let lock = self.state.join(LOCK);
        let written = self.lock().and_then(|locked| {
            self.stuck = !locked;
            let written = locked.then(|| (self.write(entry), fs::remove_file(&lock)));
            written
                .map(|(written, unlocked)| written.and(unlocked))
                .transpose()
        });
        match written {
            Ok(Some(())) => Ok(()),
            Ok(None) => Err(AppendError::Unavailable(format!(
                "another run holds {}; if none is running, one was killed, and the file can be removed",
                lock.display()
            ))),
            Err(error) => Err(self.raise(format!(
                "cannot write the log in {}: {error}",
                self.state.display()
            ))),
        }
    }

    fn write(&self, entry: &Entry) -> io::Result<()> {
        let folder = self.state.join("log");
        let mut starts = Vec::new();
        for file in fs::read_dir(&folder)? {
            starts.extend(file?.file_name().to_str().and_then(segment_start));
        }
        starts.sort_unstable();
        let mut tail = Tail::find(&starts, |start, most| {
            let mut file = File::open(folder.join(segment_name(start)))?;
            let length = file.metadata()?.len();
            let mut end = vec![0; most.min(length.try_into().unwrap_or(most))];
            file.seek(SeekFrom::Start(length - end.len() as u64))?;
            file.read_exact(&mut end).map(|()| (end, length))
        })?;
        if tail.damaged {
            return Err(io::Error::other(format!(
                "the line after record {} is damaged",
                tail.last.seq
            )));
        }
        let mut noted = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(folder.join(NOTE))?;
        let mut text = Vec::with_capacity(NOTE_BYTES);
        noted.read_to_end(&mut text)?;
        if let Some(lost) =
            Note::parse(&text).filter(|note| note.is_lost_from(&tail.last, tail.unfinished))
        {
            return Err(io::Error::other(format!(
                "record {} was changed or removed",
                lost.head.seq
            )));
        }
        let now = Timestamp::try_from(SystemTime::now())
            .map_err(|error| io::Error::other(error.to_string()))?;
        let append = tail
            .push(now, entry, &stamp(entry))
            .map_err(io::Error::other)?;
        let mut file = File::options()
            .append(true)
            .create(true)
            .open(folder.join(segment_name(append.segment)))?;
        file.write_all(&append.bytes)?;
        file.sync_data()?;
        if !starts.contains(&append.segment) {
            // Syncing a file does not make its name last.
            [&folder, &self.state]
                .into_iter()
                .try_for_each(|folder| File::open(folder)?.sync_all())?;
        }
        // The record is safe. A note that lags only makes a later truncation harder to notice.
        let note = Note {
            segment: append.segment,
            head: tail.head,
        };
        let _ = noted
            .rewind()
            .and_then(|()| noted.write_all(note.text().as_bytes()));
        Ok(())
    }
}
