//! Removes the log's oldest segments, and the kept files that only their records named.

use super::FileLog;
use super::folder::{LogFolder, NAME};
use super::walk::{Progress, walk};
use crate::files::{files_below, if_present};
use crate::services::{AuditLog, TIME_TO_RECORD};
use crate::wire::chain::{Line, Timestamp, segment_name};
use crate::wire::{Admin, Entry};
use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::time::Instant;

/// What pruning would remove.
#[derive(Debug, Default)]
pub struct PrunePlan {
    segments: Vec<u64>,
    /// The numbers of the first and the last record in them.
    pub records: Option<(u64, u64)>,
    /// The last one's hash.
    head: String,
    /// The digests that only they name, as far as the log went when it was read.
    unneeded: BTreeSet<String>,
    /// The newest segment at that time.
    newest: u64,
}

/// The digests of the kept files that a record's body names.
fn kept_names(body: &str) -> Vec<String> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct KeptNames {
        digests: serde_json::Map<String, Value>,
        kept_prompts: Vec<String>,
    }
    let KeptNames {
        digests,
        mut kept_prompts,
    } = serde_json::from_str(body).unwrap_or_default();
    for value in digests.values() {
        let values = value
            .as_object()
            .into_iter()
            .flat_map(serde_json::Map::values)
            .chain([value]);
        kept_prompts.extend(values.filter_map(Value::as_str).map(String::from));
    }
    kept_prompts.retain(|name| name.bytes().all(|byte| byte.is_ascii_hexdigit()));
    kept_prompts
}

impl FileLog {
    /// Finds the segments, from the oldest on, that hold only records from `before`. The one with the newest
    /// record always stays, since the chain goes on from it.
    pub fn plan_prune(&self, before: Timestamp, progress: Progress) -> Result<PrunePlan> {
        let Some(folder) = if_present(LogFolder::open(&self.store))? else {
            return Ok(PrunePlan::default());
        };
        let (starts, before) = (folder.segments()?, format!("{before:.3}"));
        let mut plan = PrunePlan {
            newest: starts.last().copied().unwrap_or_default(),
            ..PrunePlan::default()
        };
        // The segment that is being read, its records so far, and what they name.
        let mut open: Option<(u64, (u64, u64), String)> = None;
        let (mut named, mut is_old) = (BTreeSet::new(), true);
        let audit = walk(&self.store, progress, |record| {
            let start = starts.iter().rfind(|start| **start <= record.seq);
            let start = start.copied().unwrap_or_default();
            if let Some((segment, (first, last), head)) = open.take_if(|it| is_old && it.0 != start)
            {
                plan.segments.push(segment);
                plan.records = Some((plan.records.map_or(first, |it| it.0), last));
                plan.head = head;
                plan.unneeded.append(&mut named);
            }
            is_old &= record.time < before.as_str();
            let first = open.as_ref().map_or(record.seq, |it| it.1.0);
            open = Some((start, (first, record.seq), record.hash.into()));
            named.extend(kept_names(record.body));
            Ok(())
        })?;
        if let Some(found) = audit.open_breaks().next() {
            bail!(
                "the log is broken, and pruning could hide that: {found}; run `sayso log verify`"
            );
        }
        plan.unneeded.retain(|digest| !named.contains(digest));
        Ok(plan)
    }

    /// Records `admin`, carries out `plan` and returns how many bytes that freed. The caller has made sure
    /// that a human is asking.
    pub fn prune(&self, mut plan: PrunePlan, admin: Admin) -> Result<u64> {
        let Some((first, last)) = plan.records else {
            return Ok(0);
        };
        let subject = format!("records {first} to {last}, head {}", plan.head);
        let entry = Entry::Admin(Admin { subject, ..admin });
        let recorded = self.append(&entry, Instant::now() + TIME_TO_RECORD);
        recorded
            .map_err(|why| anyhow!("nothing is removed, because the log takes no record: {why}"))?;

        // No writer can name a kept file between this last look and its removal.
        let folder = LogFolder::open(&self.store)?;
        let writer = folder.lock(Instant::now() + TIME_TO_RECORD)?;
        let _held = writer.context("nothing is removed, because the log is busy")?;
        let segment = |start| self.store.path(NAME).join(segment_name(start));
        for start in folder
            .segments()?
            .into_iter()
            .filter(|it| *it >= plan.newest)
        {
            for line in fs::read(segment(start))?.split(|byte| *byte == b'\n') {
                if let Line::Record(record) = Line::parse(line) {
                    for digest in kept_names(record.body) {
                        plan.unneeded.remove(&digest);
                    }
                }
            }
        }
        for (pin, _) in files_below(&self.store.path("pins")) {
            let text = fs::read(&pin).with_context(|| format!("cannot read {}", pin.display()))?;
            let text = String::from_utf8_lossy(&text);
            plan.unneeded.retain(|digest| !text.contains(digest));
        }

        // The oldest goes first, so that the log verifies wherever this stops.
        let kept = plan
            .unneeded
            .iter()
            .map(|digest| self.store.kept_path(digest));
        let mut freed = 0;
        for path in plan.segments.into_iter().map(segment).chain(kept) {
            freed += fs::metadata(&path).map_or(0, |file| file.len());
            if_present(fs::remove_file(&path))
                .with_context(|| format!("cannot remove {}", path.display()))?;
        }
        Ok(freed)
    }
}
