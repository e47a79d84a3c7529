//! Reads the whole log once, oldest record first, checking the chain on the way.
//!
//! It takes no lock and writes nothing, so it may run beside any number of writers.

use super::flag::Flag;
use super::folder::{LogFolder, NAME};
use crate::files::if_present;
use crate::store::Store;
use crate::wire::chain::{
    Head, Line, MAX_RECORD_BYTES, Record, Timestamp, is_cut_short, segment_name,
};
use crate::wire::{Entry, sha256};
use anyhow::{Context, Result};
use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};

/// How the subject of a `resume` record starts, if it goes on to list the ids of breaks.
pub(super) const ACKNOWLEDGES: &str = "breaks ";

pub(super) const REMOVED: &str = "the whole log was removed";

/// What the first record names as the one before it, when it follows a log that was removed.
pub(super) fn after_removal() -> String {
    sha256(REMOVED.as_bytes())
}

/// Is told how many bytes of the log have been read, and how many it has.
pub type Progress<'a> = &'a dyn Fn(u64, u64);

/// A stretch of time, with both its ends. The default is all time.
#[derive(Clone, Debug, Default)]
pub struct Period([Option<String>; 2]);

impl Period {
    pub fn new(since: Option<Timestamp>, until: Option<Timestamp>) -> Self {
        // Written as a record's time is, these compare as text.
        Self([since, until].map(|time| Some(format!("{:.3}", time?))))
    }

    pub fn holds(&self, record: &Record) -> bool {
        let [since, until] = self.0.each_ref().map(Option::as_deref);
        since.is_none_or(|since| since <= record.time)
            && until.is_none_or(|until| record.time <= until)
    }
}

/// What a walk through the log found.
#[derive(Debug, Default, serde::Serialize)]
pub struct Audit {
    /// How many records are sound.
    pub records: u64,
    /// The number of the oldest one. Above 1, older segments have been moved away.
    pub first: Option<u64>,
    /// The newest one.
    pub head: Head,
    /// How many lines their writers never finished.
    pub unfinished: u64,
    pub breaks: Vec<Break>,
}

/// A place where the chain does not hold.
#[derive(Debug, serde::Serialize)]
pub struct Break {
    /// Names this very damage, so that acknowledging it covers no other.
    pub id: String,
    /// The number of the first record that is affected.
    pub seq: u64,
    pub segment: String,
    pub line: u64,
    pub says: String,
    /// Whether a human has resumed the log since.
    pub acknowledged: bool,
}

impl std::fmt::Display for Break {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({}, line {})", self.says, self.segment, self.line)
    }
}

impl Audit {
    /// The breaks that no human has acknowledged.
    pub fn open_breaks(&self) -> impl Iterator<Item = &Break> {
        self.breaks.iter().filter(|found| !found.acknowledged)
    }
}

/// Damaged lines since the last sound record.
struct ChainDamage {
    lines: u64,
    /// Where the first one is.
    place: (u64, u64),
    digest: String,
}

#[derive(Default)]
struct LogWalk {
    audit: Audit,
    /// What the next record must go on from. Its hash is empty where that has been moved away.
    chain: Head,
    /// A segment's start and a line's number.
    place: (u64, u64),
    damage: Option<ChainDamage>,
    /// Whether a line since the last record is unfinished.
    cut: bool,
    acknowledged: HashSet<String>,
}

/// "record 7 was", or "records 7 to 9 were".
fn records_were(first: u64, count: u64) -> String {
    match count {
        0 | 1 => format!("record {first} was"),
        _ => format!("records {first} to {} were", first + count - 1),
    }
}

impl LogWalk {
    fn note_break(
        &mut self,
        seq: u64,
        (segment, line): (u64, u64),
        evidence: [&str; 2],
        says: String,
    ) {
        let id = format!("{:.16}", sha256(evidence.concat().as_bytes()));
        let segment = segment_name(segment);
        self.audit.breaks.push(Break {
            id,
            seq,
            segment,
            line,
            says,
            acknowledged: false,
        });
    }

    fn damaged(&mut self, line: &[u8]) {
        let (place, expected) = (self.place, self.chain.seq + 1);
        // The hash of a record in an earlier segment would change the id when that is moved away.
        let digest = if place.1 == 1 {
            expected.to_string()
        } else {
            self.chain.hash.clone()
        };
        let damage = self.damage.get_or_insert(ChainDamage {
            lines: 0,
            place,
            digest,
        });
        damage.lines += 1;
        damage.digest = sha256(&[damage.digest.as_bytes(), line].concat());
    }

    /// Reports the damaged lines before `next`, if there are any.
    fn end_damage(&mut self, next: Option<&Record>) -> bool {
        let Some(ChainDamage {
            lines,
            place,
            digest,
        }) = self.damage.take()
        else {
            return false;
        };
        let expected = self.chain.seq + 1;
        let says = match next.map_or(lines, |next| next.seq.saturating_sub(expected)) {
            0 => format!("something that is no record was put in before record {expected}"),
            count => format!("{} edited or damaged", records_were(expected, count)),
        };
        self.note_break(
            expected,
            place,
            [&digest, next.map_or("", |next| next.hash)],
            says,
        );
        true
    }

    fn record(&mut self, record: &Record) {
        let (last, seq) = (self.chain.seq, record.seq);
        let follows =
            seq == last + 1 && (self.chain.hash.is_empty() || self.chain.hash == record.prev);
        if !self.end_damage(Some(record)) && !follows {
            let (at, says) = match seq.checked_sub(last + 1) {
                None => (
                    seq,
                    format!("record {seq} is out of order: it comes after record {last}"),
                ),
                Some(0) if last == 0 && record.prev == after_removal() => {
                    (seq, format!("{REMOVED} before record 1"))
                }
                Some(0) => (
                    last,
                    format!("record {last} is not the one that record {seq} was written after"),
                ),
                Some(count) => (
                    last + 1,
                    format!("{} removed or moved", records_were(last + 1, count)),
                ),
            };
            let before = if self.place.1 == 1 {
                last.to_string()
            } else {
                self.chain.hash.clone()
            };
            self.note_break(at, self.place, [&before, record.hash], says);
        }
        if record.kind == "admin"
            && let Ok(Entry::Admin(admin)) = record.entry()
            && let ("resume", true, Some(ids)) = (
                &*admin.command,
                admin.allowed,
                admin.subject.strip_prefix(ACKNOWLEDGES),
            )
        {
            self.acknowledged.extend(ids.split(' ').map(String::from));
        }
        self.chain = record.head();
        self.audit.head.clone_from(&self.chain);
        self.audit.first.get_or_insert(seq);
        self.audit.records += 1;
        self.cut = false;
    }

    fn finish(mut self, has_begun: bool) -> Audit {
        let Audit {
            records,
            unfinished,
            breaks,
            ..
        } = &self.audit;
        if has_begun && records + unfinished == 0 && breaks.is_empty() {
            self.note_break(1, (1, 1), ["all", ""], REMOVED.into());
        }
        for found in &mut self.audit.breaks {
            found.acknowledged = self.acknowledged.contains(&found.id);
        }
        self.audit
    }

    fn unfinished(&mut self) {
        self.audit.unfinished += 1;
        self.cut = true;
    }
}

/// Gives each sound record to `visit`, and says what it found of the chain.
pub fn walk(
    store: &Store,
    progress: Progress,
    visit: impl FnMut(&Record) -> Result<()>,
) -> Result<Audit> {
    let has_begun = Flag::new(store).log_has_begun();
    walk_folder(&store.path(NAME), has_begun, progress, visit)
}

/// As [`walk`], for the segments in any folder. If the log `has_begun`, an empty one is a break.
pub fn walk_folder(
    path: &std::path::Path,
    has_begun: bool,
    progress: Progress,
    mut visit: impl FnMut(&Record) -> Result<()>,
) -> Result<Audit> {
    let unreadable = || format!("cannot read {}", path.display());
    let mut walk = LogWalk::default();
    let Some(folder) = if_present(LogFolder::at(path)).with_context(unreadable)? else {
        return Ok(walk.finish(has_begun));
    };
    // The note comes first, since whatever it names has been written by then.
    let note = folder.note().with_context(unreadable)?;
    let starts = folder.segments().with_context(unreadable)?;
    let total = starts
        .iter()
        .filter_map(|&start| folder.length(start).ok())
        .sum();
    if let Some(&start @ 2..) = starts.first() {
        walk.chain = Head {
            seq: start - 1,
            hash: String::new(),
        };
    }
    let (mut line, mut done) = (Vec::new(), 0);
    for &start in &starts {
        let unreadable = || format!("cannot read {}", path.join(segment_name(start)).display());
        let mut segment =
            BufReader::with_capacity(256 << 10, folder.read(start).with_context(unreadable)?);
        walk.place = (start, 0);
        loop {
            line.clear();
            let read = segment
                .by_ref()
                .take(MAX_RECORD_BYTES as u64)
                .read_until(b'\n', &mut line);
            let length = read.with_context(unreadable)?;
            if length == 0 {
                break;
            }
            walk.place.1 += 1;
            done += length as u64;
            if walk.place.1 % 256 == 0 {
                progress(done, total);
            }
            let last = line.pop_if(|byte| *byte == b'\n').is_none() && length < MAX_RECORD_BYTES;
            match Line::parse(&line) {
                Line::Record(record) => {
                    walk.record(&record);
                    visit(&record)?;
                }
                Line::Sealed | Line::Damaged
                    if last && starts.last() == Some(&start) && is_cut_short(&line) =>
                {
                    walk.unfinished()
                }
                Line::Sealed => {
                    walk.unfinished();
                    if !walk.chain.hash.is_empty() {
                        walk.chain.absorb(&line);
                    }
                }
                Line::Damaged => walk.damaged(&line),
            }
            // A writer may be in the middle of this line, and its rest would read as another.
            if last {
                break;
            }
        }
    }
    if !walk.end_damage(None)
        && let Some(note) = note.filter(|note| note.is_lost_from(&walk.audit.head, walk.cut))
    {
        let first = (walk.audit.head.seq + 1).min(note.head.seq);
        let were = records_were(first, note.head.seq + 1 - first);
        let says = format!("{were} removed from the end of the log, or replaced");
        let line = if walk.place.0 == note.segment {
            walk.place.1 + 1
        } else {
            1
        };
        walk.note_break(first, (note.segment, line), ["end", &note.head.hash], says);
    }
    Ok(walk.finish(has_begun))
}
