//! What is done to a log as a whole: resuming it after a fault, and growing one for a benchmark.

use super::FileLog;
use super::folder::LogFolder;
use super::walk::{ACKNOWLEDGES, Break, Progress, walk};
use crate::services::{AuditLog, TIME_TO_RECORD};
use crate::wire::chain::{Note, Stamp, Timestamp};
use crate::wire::{Admin, Entry};
use anyhow::{Context, Result, anyhow, ensure};
use std::time::Instant;

impl FileLog {
    /// Records `admin`, acknowledges every break for good, and turns audit health on again. Returns those
    /// breaks. The caller has made sure that a human is asking.
    pub fn resume(&self, admin: &Admin, progress: Progress) -> Result<Vec<Break>> {
        let record = |admin| {
            let appended = self.append(&Entry::Admin(admin), Instant::now() + TIME_TO_RECORD);
            appended.map_err(|why| {
                anyhow!("the log still takes no record, so it stays unhealthy: {why}")
            })
        };
        // A break is known by the record after it, so one at the very end needs this record first.
        record(admin.clone())?;
        let mut breaks = walk(&self.store, progress, |_| Ok(()))?.breaks;
        breaks.retain(|found| !found.acknowledged);
        if !breaks.is_empty() {
            let ids: Vec<_> = breaks.iter().map(|found| found.id.as_str()).collect();
            record(Admin {
                subject: format!("{ACKNOWLEDGES}{}", ids.join(" ")),
                ..admin.clone()
            })?;
        }
        self.flag.lower().context("cannot clear the log's fault")?;
        Ok(breaks)
    }

    /// For benchmarks: repeats the records of a small log, as new sessions, until it has `records` of them.
    /// The result verifies and replays, but tells of calls that never happened.
    pub fn inflate(&self, records: u64) -> Result<()> {
        let mut entries = Vec::new();
        walk(&self.store, &|_, _| (), |record| {
            entries.push((
                record.seq,
                record.entry()?,
                serde_json::from_str::<Stamp>(record.body)?,
            ));
            Ok(())
        })?;
        ensure!(!entries.is_empty(), "there is no record to repeat");
        let folder = LogFolder::open(&self.store)?;
        let mut writer = folder
            .lock(Instant::now() + TIME_TO_RECORD)?
            .context("the log is busy")?;
        let mut tail = writer.tail(None)?;
        let missing = usize::try_from(records.saturating_sub(tail.head.seq))?;
        for (seq, mut entry, stamp) in entries.iter().cloned().cycle().take(missing) {
            let shift = tail.head.seq + 1 - seq;
            let (origin, link) = match &mut entry {
                Entry::Decision(run) | Entry::Opinion(run) => {
                    (Some(&mut run.origin), run.follows.as_mut())
                }
                Entry::Failure(failure) => (Some(&mut failure.origin), failure.withdraws.as_mut()),
                Entry::Outcome(outcome) => (Some(&mut outcome.origin), None),
                Entry::Admin(_) => (None, None),
            };
            origin
                .into_iter()
                .for_each(|origin| origin.session += &format!("-{shift}"));
            link.into_iter().for_each(|seq| *seq += shift);
            let append = tail
                .push(Timestamp::now(), &entry, &stamp)
                .map_err(anyhow::Error::msg)?;
            writer.write(&append)?;
            writer.leave(&Note {
                segment: append.segment,
                head: tail.head.clone(),
            })?;
        }
        Ok(())
    }
}
