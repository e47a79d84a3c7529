//! Makes the three kinds of copy: at a prompt, before a call, and before a restore. It chooses what fits
//! the limits, in order of what git could least give back.

use super::Classify;
use super::manifest::{Cause, Contents, CopyHeader, CopyId, LeftOut, Manifest, Section};
use super::scan::{Findings, Found, Priority, Scanner};
use super::store::{CopyStore, bytes_in};
use super::writer::{CopyWriter, Earlier, WriteFailure};
use crate::wire::{FileClass, Keep, Kept, Loss, LossScope, Omission, Stake};
use anyhow::{Result, bail};
use jiff::Timestamp;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A prompt waits this long at most. The next one goes on from there.
const PROMPT_TIME: Duration = Duration::from_secs(5);
/// With the model's 30 seconds, this stays inside the time that a hook has.
const CALL_TIME: Duration = Duration::from_secs(10);
const UNDO_TIME: Duration = Duration::from_hours(1);
/// A copy that is just like the newest one, and no later than this, is not stored again.
const REPEAT_TIME: Duration = Duration::from_mins(10);
/// The most names of left-out files that a copy lists.
pub const MAX_LEFT_OUT: usize = 1000;
/// A call with more to copy first looks at what the last prompt's copy holds.
const WORTH_SHARING: u64 = 1 << 20;
/// About what a file takes in a manifest.
const ENTRY_BYTES: u64 = 200;

pub struct Copier<'a, 'c> {
    pub store: &'a CopyStore,
    pub classify: &'a mut Classify<'c>,
    /// Changes whenever `classify` may answer differently.
    pub rules: String,
}

/// What becomes of a file that was found.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Copied,
    /// The earlier copy holds it, in the holder of that number.
    Unchanged(usize, Section),
    Remade,
    LeftOut(Omission),
}

/// One copy in the making.
struct Draft<'f> {
    cause: Cause,
    call: &'f str,
    started: Timestamp,
    deadline: Instant,
    earlier: Option<Earlier>,
    files: Vec<(&'f Found, Fate)>,
    gaps: Vec<&'f (PathBuf, Omission)>,
    /// The files that are secret or protected, or that a rule names.
    guarded: HashSet<&'f OsStr>,
}

impl Copier<'_, '_> {
    /// Copies what git could not give back of the workspace.
    pub fn before_prompt(&mut self) -> Result<()> {
        let (started, deadline) = (Timestamp::now(), Instant::now() + PROMPT_TIME);
        let mut scanner = Scanner::new(self.classify, &self.store.root, deadline);
        let findings = [scanner.scan_path(&self.store.root, LossScope::UNSAVED)?];
        let mut draft = Draft::new(Cause::Prompt, "", started, deadline, &findings);
        draft.earlier = earlier(self.store, &self.rules);
        draft.classify(self.store, &mut scanner)?;
        match draft.save(self.store, &self.rules) {
            Ok(_) => Ok(()),
            Err(error) => bail!("{error}"),
        }
    }

    /// Copies what a call would destroy. `call` is its redacted text. Without one, this only tells what
    /// would happen.
    pub fn before_call(&mut self, keep: &Keep, call: Option<&str>) -> Result<Kept> {
        let (started, deadline) = (Timestamp::now(), Instant::now() + CALL_TIME);
        let mut scanner = Scanner::new(self.classify, &self.store.root, deadline);
        let scans = keep.losses.iter().map(|loss| scanner.scan(loss));
        let findings = scans.collect::<Result<Vec<_>>>()?;
        let text = call.unwrap_or_default();
        let mut draft = Draft::new(Cause::Call, text, started, deadline, &findings);
        if call.is_some()
            && draft
                .files
                .iter()
                .map(|(found, _)| weight(found) + ENTRY_BYTES)
                .sum::<u64>()
                > WORTH_SHARING
        {
            draft.earlier = earlier(self.store, &self.rules);
        }
        draft.classify(self.store, &mut scanner)?;
        match call {
            // Each file's fate tells of a failure.
            Some(_) => drop(draft.save(self.store, &self.rules)),
            None => drop(draft.fit(self.store, self.store.room(false))),
        }
        let fates = draft.fates();
        let mut counted = HashSet::new();
        let stakes = keep.losses.iter().zip(&findings);
        let stakes = stakes.map(|(loss, found)| {
            stake(loss, found, &fates, &scanner, &draft.guarded, &mut counted)
        });
        Ok(Kept {
            days: self.store.limits.days.get(),
            stakes: stakes.collect(),
        })
    }

    /// Copies what a restore would replace. Returns the copy, and the files that are not in it.
    pub(super) fn before_restore(
        &mut self,
        paths: &[&Path],
        call: &str,
    ) -> Result<(Option<CopyId>, HashMap<PathBuf, Omission>)> {
        let (started, deadline) = (Timestamp::now(), Instant::now() + UNDO_TIME);
        let mut scanner = Scanner::new(self.classify, &self.store.root, deadline);
        let scans = paths
            .iter()
            .map(|path| scanner.scan_path(path, LossScope::Entry));
        let findings = scans.collect::<Result<Vec<_>>>()?;
        let mut draft = Draft::new(Cause::Undo, call, started, deadline, &findings);
        draft.classify(self.store, &mut scanner)?;
        let id = draft.save(self.store, &self.rules).unwrap_or_default();
        let left_out = draft.left_out().map(|(path, why)| (path.into(), why));
        Ok((id, left_out.collect()))
    }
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

/// The bytes that reading a file would add.
fn weight(found: &Found) -> u64 {
    if found.metadata.is_file() {
        found.metadata.len()
    } else {
        0
    }
}

impl<'f> Draft<'f> {
    fn new(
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

    /// Finds out which files need no reading, and asks the component whether the rest may be read.
    fn classify(&mut self, store: &CopyStore, scanner: &mut Scanner) -> Result<()> {
        if let Some(earlier) = &self.earlier {
            // Contents are copied afresh once their holder has expired, so that it can be removed.
            let is_fresh =
                |name: &String| CopyId::parse(name).is_none_or(|id| id.age() < store.lifetime());
            let holders = earlier.header.holders.iter();
            let usable: Vec<bool> = holders
                .map(|name| is_fresh(name) && store.holder_path(name).exists())
                .collect();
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
                FileClass::Secret if weight(found) > 0 => Fate::LeftOut(Omission::Secret),
                FileClass::Denied if weight(found) > 0 => Fate::LeftOut(Omission::Denied),
                _ if scanner.is_remade(found, class) => Fate::Remade,
                _ if weight(found) > bytes_in(store.limits.file_mb) => {
                    Fate::LeftOut(Omission::FileLimit)
                }
                _ => *fate,
            };
        }
        Ok(())
    }

    /// Leaves out what does not fit into `room` or into one copy. Returns the size of the rest.
    fn fit(&mut self, store: &CopyStore, room: (u64, Omission)) -> u64 {
        let (most, why) = match bytes_in(store.limits.call_mb) {
            limit if limit <= room.0 => (limit, Omission::CopyLimit),
            _ => room,
        };
        let mut size = 0;
        for (found, fate) in self.files.iter_mut().filter(|(_, f)| *f == Fate::Copied) {
            match size + weight(found) + ENTRY_BYTES {
                larger if larger <= most => size = larger,
                _ => *fate = Fate::LeftOut(why),
            }
        }
        size
    }

    /// Stores the copy, unless it would be empty or a repeat. After an error, every file is left out.
    fn save(&mut self, store: &CopyStore, rules: &str) -> io::Result<Option<CopyId>> {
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
            .map(|name| store.holder_path(name).exists().then_some(name.as_str()))
            .collect();
        let holder = |number: usize| holders.get(number).copied().flatten();
        if let Some(earlier) = self.earlier.as_ref().filter(|_| size > 0) {
            let is_fresh =
                |name: &&str| CopyId::parse(name).is_some_and(|id| id.age() < store.lifetime());
            let fresh: Vec<_> = holders.iter().map(|name| name.filter(is_fresh)).collect();
            for file in &earlier.manifest.files {
                if let Contents::File { holder, section } = file.contents
                    && let Some(Some(holder)) = fresh.get(holder)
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
                path: path.to_string_lossy().into(),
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
        writer.finish(header, &manifest).map(Some)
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
    fn left_out(&self) -> impl Iterator<Item = (&'f Path, Omission)> {
        let files = self.files.iter().filter_map(|(found, fate)| match fate {
            Fate::LeftOut(why) if found.priority != Priority::Committed => {
                Some((found.path.as_path(), *why))
            }
            _ => None,
        });
        files.chain(self.gaps.iter().map(|(path, why)| (path.as_path(), *why)))
    }

    fn fates(&self) -> HashMap<&'f OsStr, Fate> {
        let files = self.files.iter();
        files
            .map(|(found, fate)| (found.path.as_os_str(), *fate))
            .collect()
    }
}

fn stake<'f>(
    loss: &Loss,
    findings: &'f Findings,
    fates: &HashMap<&OsStr, Fate>,
    scanner: &Scanner,
    guarded: &HashSet<&OsStr>,
    counted: &mut HashSet<&'f OsStr>,
) -> Stake {
    let mut stake = Stake {
        remade: findings.remade,
        partial: findings.partial,
        ..Stake::default()
    };
    let mut lost: Vec<_> = findings
        .gaps
        .iter()
        .map(|(path, why)| (path, *why))
        .collect();
    for found in findings
        .found
        .iter()
        .filter(|found| !found.metadata.is_dir())
    {
        let path = found.path.as_os_str();
        stake.guarded |= guarded.contains(path);
        let omission = match fates.get(path) {
            Some(Fate::Copied | Fate::Unchanged(..)) => None,
            Some(Fate::LeftOut(why)) => Some(*why),
            Some(Fate::Remade) => {
                stake.remade = true;
                continue;
            }
            None => Some(Omission::TooMany),
        };
        let in_git = match found.priority {
            Priority::Committed | Priority::Staged => true,
            Priority::Unsaved if loss.replaces => omission.is_none() || scanner.is_in_git(found),
            Priority::Unsaved | Priority::Ignored => false,
        };
        // An empty file has no contents to lose.
        let is_lost = !in_git && found.metadata.len() > 0;
        lost.extend(omission.filter(|_| is_lost).map(|why| (&found.path, why)));
        if counted.insert(path) {
            stake.files += 1;
            stake.bytes += weight(found);
            stake.not_in_git += u64::from(!in_git);
            stake.copied += u64::from(omission.is_none());
        }
    }
    let first = lost.iter().min_by_key(|(path, _)| *path);
    stake.first_lost = first.map(|(path, why)| (path.to_string_lossy().into(), *why));
    stake.lost = lost.len() as u64;
    stake
}
