//! One copy in the making: which of the files that were found go into it, in order of what git could least
//! give back, and why the others do not.

use super::hard_links;
use super::manifest::{Cause, Contents, CopyHeader, CopyId, LeftOut, Manifest, Section};
use super::scan::{Findings, Found, Priority, Scanner};
use super::store::{CopyStore, bytes_in};
use super::writer::{CopyWriter, Earlier, WriteFailure};
use crate::masked_path;
use crate::wire::{FileClass, Omission};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A copy that is just like the newest one, and no later than this, is not stored again.
const REPEAT_TIME: Duration = Duration::from_mins(10);
/// The most names of left-out files that a copy lists.
pub const MAX_LEFT_OUT: usize = 1000;
/// About what a file takes in a manifest.
const ENTRY_BYTES: u64 = 200;
/// A call with more to copy first looks at what the last prompt's copy holds.
const WORTH_SHARING: u64 = 1 << 20;
/// Committed files spare the user a `git restore`, and are copied only while the copy stays this small.
const MAX_WITH_COMMITTED: u64 = 32 << 20;

/// What becomes of a file that was found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Copied,
    /// The earlier copy holds it, in the holder of that number.
    Unchanged(usize, Section),
    Remade,
    LeftOut(Omission),
}

/// One copy in the making.
pub struct Draft<'f> {
    cause: Cause,
    call: &'f str,
    started: Timestamp,
    deadline: Instant,
    earlier: Option<Earlier>,
    files: Vec<(&'f Found, Fate)>,
    gaps: Vec<&'f (PathBuf, Omission)>,
    /// The files that are secret or protected, or that a rule names.
    pub guarded: HashSet<&'f OsStr>,
}

/// The last prompt's copy, if what it holds may be pointed to.
fn earlier(store: &CopyStore, rules: &str) -> Option<Earlier> {
    let mut copies = store.copies().into_iter();
    let id = copies.find(|id| id.cause == Cause::Prompt)?;
    let (header, manifest) = store.read(&id).ok()?;
    (header.rules == rules).then_some(Earlier {
        id,
        header,
        manifest,
    })
}

/// Contents are copied afresh once the copy that holds them has expired, so that it can be removed.
fn is_usable(store: &CopyStore, holder: &str) -> bool {
    CopyId::parse(holder).is_none_or(|id| id.age() < store.lifetime())
        && store.holder_path(holder).exists()
}

/// The bytes that reading a file would add.
pub fn weight(found: &Found) -> u64 {
    if found.metadata.is_file() {
        found.metadata.len()
    } else {
        0
    }
}

impl<'f> Draft<'f> {
    pub fn new(
        cause: Cause,
        call: &'f str,
        started: Timestamp,
        deadline: Instant,
        findings: &'f [Findings],
    ) -> Self {
        let mut seen = HashSet::new();
        let found = findings.iter().flat_map(|findings| &findings.found);
        let once =
            found.filter(|found| cause == Cause::Prompt || seen.insert(found.path.as_os_str()));
        let mut files: Vec<_> = once.map(|found| (found, Fate::Copied)).collect();
        // Small files go first, so that one large file does not crowd out a hundred others.
        files.sort_by_key(|(found, _)| (found.priority, weight(found).max(1 << 16)));
        Self {
            gaps: findings.iter().flat_map(|found| &found.gaps).collect(),
            earlier: None,
            guarded: HashSet::new(),
            cause,
            call,
            started,
            deadline,
            files,
        }
    }

    /// Builds on the last prompt's copy, unless there is so little to copy that reading it is not worth it.
    pub fn build_on_earlier(&mut self, store: &CopyStore, rules: &str) {
        let sizes = self
            .files
            .iter()
            .map(|(found, _)| weight(found) + ENTRY_BYTES);
        if self.cause == Cause::Prompt || sizes.sum::<u64>() > WORTH_SHARING {
            self.earlier = earlier(store, rules);
        }
    }

    /// Finds out which files need no reading, and asks the component whether the rest may be read.
    pub fn classify(&mut self, store: &CopyStore, scanner: &mut Scanner) -> Result<()> {
        if let Some(earlier) = &self.earlier {
            let holders = earlier.header.holders.iter();
            let usable: Vec<bool> = holders.map(|name| is_usable(store, name)).collect();
            for (found, fate) in &mut self.files {
                if let Some(Contents::File { holder, section }) =
                    earlier.unchanged(found).map(|file| &file.contents)
                    && usable.get(*holder) == Some(&true)
                {
                    *fate = Fate::Unchanged(*holder, *section);
                }
            }
        }
        // A call's verdict depends on the class of every file.
        let is_open = |(found, fate): &&mut (&Found, Fate)| match self.cause {
            Cause::Call => !found.metadata.is_dir(),
            Cause::Prompt | Cause::Undo => *fate == Fate::Copied && weight(found) > 0,
        };
        let mut open: Vec<_> = self.files.iter_mut().filter(is_open).collect();
        let names = open
            .iter()
            .map(|(found, _)| found.path.to_string_lossy().into());
        let classes = scanner.classify(&names.collect::<Vec<_>>())?;
        for ((found, fate), class) in open.iter_mut().zip(classes) {
            if matches!(
                class,
                FileClass::Protected | FileClass::Secret | FileClass::Denied
            ) {
                self.guarded.insert(found.path.as_os_str());
            }
            *fate = match class {
                // Nothing is read of a link's target or of an empty file.
                _ if let Some(why) = Omission::for_class(class).filter(|_| weight(found) > 0) => {
                    Fate::LeftOut(why)
                }
                _ if scanner.is_remade(found, class) => Fate::Remade,
                _ if weight(found) > bytes_in(store.limits.file_mb) => {
                    Fate::LeftOut(Omission::FileLimit)
                }
                _ => *fate,
            };
        }
        open.retain(|(found, fate)| *fate == Fate::Copied && weight(found) > 0);
        let withheld = hard_links::withheld(open.iter().map(|(found, _)| *found), scanner)?;
        for (found, fate) in open {
            if let Some(why) = withheld.get(&hard_links::inode(&found.metadata)) {
                self.guarded.insert(found.path.as_os_str());
                *fate = Fate::LeftOut(*why);
            }
        }
        Ok(())
    }

    /// Leaves out what does not fit into `room` or into one copy. Returns the size of the rest.
    pub fn fit(&mut self, store: &CopyStore, room: (u64, Omission)) -> u64 {
        let (most, why) = match bytes_in(store.limits.call_mb) {
            limit if limit <= room.0 => (limit, Omission::CopyLimit),
            _ => room,
        };
        let mut size = 0;
        for (found, fate) in self.files.iter_mut().filter(|(_, f)| *f == Fate::Copied) {
            match size + weight(found) + ENTRY_BYTES {
                larger if found.priority == Priority::Committed && larger > MAX_WITH_COMMITTED => {
                    *fate = Fate::LeftOut(Omission::CopyLimit);
                }
                larger if larger <= most => size = larger,
                _ => *fate = Fate::LeftOut(why),
            }
        }
        size
    }

    /// Stores the copy, unless it would be empty or a repeat. After an error, every file is left out.
    pub fn save(&mut self, store: &CopyStore, rules: &str) -> io::Result<Option<CopyId>> {
        if self.gaps.is_empty() && self.files.iter().all(|(_, fate)| *fate == Fate::Remade) {
            return Ok(None);
        }
        self.write(store, rules).inspect_err(|error| {
            let why = match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Omission::DiskFull,
                _ => Omission::Unwritable,
            };
            for (_, fate) in &mut self.files {
                if matches!(fate, Fate::Copied | Fate::Unchanged(..)) {
                    *fate = Fate::LeftOut(why);
                }
            }
        })
    }

    fn write(&mut self, store: &CopyStore, rules: &str) -> io::Result<Option<CopyId>> {
        // A prompt takes at most half of the room that is left. Otherwise a database that changes in
        // every turn would leave none for calls, and each edit would need a human.
        let share = if self.cause == Cause::Prompt { 2 } else { 1 };
        let wanted = self.fit(store, (u64::MAX, Omission::CopyLimit));
        store.make_room(wanted * share);
        let lock = store.share()?;
        let (room, why) = store.room(true);
        if room == 0 && why == Omission::DiskFull {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let size = self.fit(store, (room / share, why));
        let id = CopyId::new(self.cause, self.started)?;
        let mut writer = CopyWriter::new(store, &lock, id, size)?;

        // A sweep may have come between. From here on, the lock keeps the next one away.
        let holders = self.earlier.iter().flat_map(|copy| &copy.header.holders);
        let holders: Vec<_> = holders
            .map(|name| is_usable(store, name).then_some(name.as_str()))
            .collect();
        let holder = |number: usize| holders.get(number).copied().flatten();
        if let Some(earlier) = self.earlier.as_ref().filter(|_| size > 0) {
            for file in &earlier.manifest.files {
                if let Contents::File { holder, section } = file.contents
                    && let Some(Some(holder)) = holders.get(holder)
                {
                    writer.offer(holder, section);
                }
            }
        }
        for (found, fate) in &mut self.files {
            match *fate {
                Fate::Remade | Fate::LeftOut(_) => {}
                Fate::Unchanged(number, section) if let Some(holder) = holder(number) => {
                    writer.refer(found, holder, section);
                }
                _ if Instant::now() > self.deadline => *fate = Fate::LeftOut(Omission::OutOfTime),
                Fate::Copied | Fate::Unchanged(..) => match writer.add(found) {
                    Ok(()) => {}
                    Err(WriteFailure::Source(error)) if error.kind() == io::ErrorKind::NotFound => {
                    }
                    Err(WriteFailure::Source(_)) => *fate = Fate::LeftOut(Omission::Unreadable),
                    Err(WriteFailure::Store(error)) => return Err(error),
                },
            }
        }

        let mut left_out: Vec<_> = self.left_out().collect();
        left_out.sort_unstable_by_key(|(path, _)| *path);
        let listed = left_out
            .iter()
            .take(MAX_LEFT_OUT)
            .map(|(path, why)| LeftOut {
                path: match why {
                    Omission::Secret => masked_path::mask(path).to_string_lossy().into(),
                    _ => path.to_string_lossy().into(),
                },
                why: *why,
            });
        let manifest = Manifest {
            files: writer.take_files(),
            left_out: listed.collect(),
        };
        if let Some(id) = self.repeats(store, &manifest, writer.has_new_contents()) {
            return Ok(Some(id));
        }
        let files = manifest.files.iter().map(|file| &file.contents);
        let sizes = files.filter_map(|contents| match contents {
            Contents::File { section, .. } => Some(section.length),
            Contents::Link(_) => Some(0),
            Contents::Folder => None,
        });
        let header = CopyHeader {
            root: store.root.to_string_lossy().into(),
            call: self.call.into(),
            files: sizes.clone().count() as u64,
            bytes: sizes.sum(),
            left_out: left_out.len() as u64,
            rules: rules.into(),
            ..CopyHeader::default()
        };
        writer.finish(header, manifest).map(Some)
    }

    /// The newest copy, if it is this one over again: after a turn that changed nothing, or when an agent
    /// shows a call to the hook twice.
    fn repeats(&self, store: &CopyStore, manifest: &Manifest, is_new: bool) -> Option<CopyId> {
        let newest = store.copies().into_iter().next()?;
        if newest.cause != self.cause || newest.age() > REPEAT_TIME {
            return None;
        }
        let is_like = |other: &Manifest| {
            let mut pairs = manifest.files.iter().zip(&other.files);
            manifest.files.len() == other.files.len()
                && manifest.left_out == other.left_out
                && pairs.all(|(one, other)| one.is_like(other))
        };
        let repeats = match self
            .earlier
            .as_ref()
            .filter(|_| self.cause == Cause::Prompt)
        {
            Some(earlier) => !is_new && earlier.id == newest && is_like(&earlier.manifest),
            None => {
                store
                    .header(&newest)
                    .is_ok_and(|header| header.call == self.call)
                    && store.read(&newest).is_ok_and(|(header, other)| {
                        let is_whole = |file| store.extract_file(&header, file, io::sink()).is_ok();
                        is_like(&other) && other.files.iter().all(is_whole)
                    })
            }
        };
        repeats.then_some(newest)
    }

    /// What a user would miss in the copy. Git gives back the rest.
    pub fn left_out(&self) -> impl Iterator<Item = (&'f Path, Omission)> {
        let files = self.files.iter().filter_map(|(found, fate)| match fate {
            Fate::LeftOut(why) if found.priority != Priority::Committed => {
                Some((found.path.as_path(), *why))
            }
            _ => None,
        });
        files.chain(self.gaps.iter().map(|(path, why)| (path.as_path(), *why)))
    }

    pub fn fates(&self) -> HashMap<&'f OsStr, Fate> {
        let files = self.files.iter();
        files
            .map(|(found, fate)| (found.path.as_os_str(), *fate))
            .collect()
    }
}
