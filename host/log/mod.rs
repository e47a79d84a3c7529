//! The audit log in the state folder: appending to it, reading it, and its health.
//!
//! An append takes the lock, reads the tail, writes one line and syncs it. Nothing that it does grows
//! with the log.

mod flag;
mod folder;
mod prune;
mod stamp;
mod upkeep;
mod walk;

pub use prune::PrunePlan;
pub use stamp::read_run;
pub use walk::{Audit, Break, Period, Progress, walk, walk_folder};

use crate::services::AuditLog;
use crate::store::Store;
use crate::wire::chain::{Note, Tail, Timestamp};
use crate::wire::{AppendError, Breakdown, Entry};
use flag::Flag;
use folder::{LogFolder, LogWriter};
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::Instant;

/// The hash-chained log. Any number of threads and processes may append at once.
pub struct FileLog {
    store: Store,
    flag: Flag,
    project: Option<PathBuf>,
    /// A field, so that a test can make it fail.
    sync: fn(&File) -> io::Result<()>,
}

impl FileLog {
    /// Opens nothing until the log is used.
    pub fn new(store: &Store) -> Self {
        Self {
            store: store.clone(),
            flag: Flag::new(store),
            project: None,
            sync: File::sync_data,
        }
    }

    /// The same log, whose new records name `project`.
    pub fn for_project(self, project: Option<PathBuf>) -> Self {
        Self { project, ..self }
    }

    /// Turns audit health off for this process and every later one, and returns what to tell the user.
    pub fn fail(&self, why: &str) -> String {
        self.flag.raise(why)
    }

    fn try_append(&self, entry: &Entry, deadline: Instant) -> io::Result<Result<u64, AppendError>> {
        let folder = LogFolder::create(&self.store)?;
        let Some(mut writer) = folder.lock(deadline)? else {
            return Ok(Err(AppendError::Busy));
        };
        let note = writer.note()?;
        let is_new = note.is_none();
        let mut tail = writer.tail(note.as_ref())?;
        let removed = is_new && tail.last.seq == 0 && self.flag.log_has_begun();
        let lost = note.filter(|note| note.is_lost_from(&tail.last, tail.unfinished));
        if removed || lost.is_some() || tail.damaged {
            let last = lost.as_ref().map_or(tail.head.seq, |note| note.head.seq);
            let known = self.flag.read().is_some();
            // Going on from what was acknowledged leaves the gap in the chain for good.
            let why = if removed {
                tail.head.hash = walk::after_removal();
                self.fail(walk::REMOVED)
            } else {
                tail.head = lost.map_or(tail.head, |note| note.head);
                self.fail(&format!(
                    "the log's newest record, number {last}, was changed or removed"
                ))
            };
            // This decision was made in the belief that the log was sound, so it must not stand.
            if let Some(failure) = withdrawal(entry, None, &why).filter(|_| !known) {
                let recorded = self.commit(&mut writer, &mut tail, &failure)?;
                return Ok(recorded.and(Err(AppendError::Unavailable(why))));
            }
        }
        let recorded = self.commit(&mut writer, &mut tail, entry)?;
        if is_new && recorded.is_ok() {
            self.flag.prepare();
        }
        Ok(recorded)
    }

    fn commit(
        &self,
        writer: &mut LogWriter,
        tail: &mut Tail,
        entry: &Entry,
    ) -> io::Result<Result<u64, AppendError>> {
        let (stored, mut stamp) = stamp::stamp(&self.store, self.project.as_deref(), entry)
            .map_err(|error| io::Error::other(format!("{error:#}")))?;
        let append = match tail.push(Timestamp::now(), &stored, &stamp) {
            Ok(append) => append,
            Err(why) => return Ok(Err(AppendError::Unavailable(why))),
        };
        if let Err(error) = (self.sync)(writer.write(&append)?) {
            // The line may yet reach the disk, where it would read as a decision that was honoured.
            let failure = withdrawal(
                entry,
                Some(tail.head.seq),
                &format!("its sync failed: {error}"),
            );
            stamp.kept_prompts.clear();
            if let Some(Ok(append)) = failure.map(|it| tail.push(Timestamp::now(), &it, &stamp)) {
                let _ = writer.write(&append);
            }
            return Err(error);
        }
        // The record is safe. A note that lags only makes a later truncation harder to notice.
        let _ = writer.leave(&Note {
            segment: append.segment,
            head: tail.head.clone(),
        });
        Ok(Ok(tail.head.seq))
    }
}

/// What to record about a decision that the log could not acknowledge.
fn withdrawal(entry: &Entry, withdraws: Option<u64>, why: &str) -> Option<Entry> {
    let Entry::Decision(run) = entry else {
        return None;
    };
    Some(Entry::Failure(Box::new(Breakdown {
        origin: run.origin.clone(),
        digests: run.digests.clone(),
        request: Some(run.request.clone()),
        withdraws,
        code: "audit_unhealthy".into(),
        message: format!("The decision was not acknowledged, because {why}."),
    })))
}

impl AuditLog for FileLog {
    fn fault(&self) -> Option<String> {
        self.flag.read()
    }

    fn append(&self, entry: &Entry, deadline: Instant) -> Result<u64, AppendError> {
        self.try_append(entry, deadline).unwrap_or_else(|error| {
            let why = format!(
                "a write to {} failed: {error}",
                self.store.path(folder::NAME).display()
            );
            Err(AppendError::Unavailable(self.fail(&why)))
        })
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;
    use crate::wire::{Call, Context, Decision, Mode, Places, Request, Run, Verdict};

    #[test]
    fn a_failed_sync_acknowledges_nothing_withdraws_the_record_and_outlives_the_log() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path());
        let places = Places {
            workspace: vec![],
            home: "/h".into(),
            temporary: vec![],
            own: vec![],
            hooks: vec![],
            ..Places::default()
        };
        let allow = Entry::Decision(Box::new(Run {
            contract: crate::wire::CONTRACT.into(),
            origin: Default::default(),
            follows: None,
            digests: Default::default(),
            request: Request {
                call: Call::shell("ls", "/"),
                floor: None,
            },
            context: Context::new(places),
            exchanges: vec![],
            decision: Decision {
                verdict: Verdict::Allow,
                ..Decision::failed(Mode::Enforce, "", String::new())
            },
            micros: 0,
        }));
        let log = FileLog {
            sync: |_| Err(io::Error::other("the disk is failing")),
            ..FileLog::new(&store)
        };
        let refused = log.append(&allow, Instant::now()).unwrap_err();
        assert!(
            refused.to_string().contains("the disk is failing"),
            "{refused}"
        );
        assert_eq!(FileLog::new(&store).fault(), Some(refused.to_string()));

        let (report, audit) =
            crate::report::report(&store, &Period::default(), &|_, _| ()).unwrap();
        assert_eq!((audit.records, audit.breaks.len()), (2, 0));
        assert_eq!(report.verdicts, [(Verdict::Defer, 1)].into());
    }
}
