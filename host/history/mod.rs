//! The log as people think of it: tool calls, each once, with what became of it.
//!
//! `log show`, `report` and what-if `replay` all read it this way, in memory that does not grow with the log.

mod call;
mod join;
mod selection;

pub use call::{Fate, HumanAnswer, RecordedFailure, RecordedRun, ToolCall};
pub use join::{CallJoiner, Joined};
pub use selection::{ProjectName, RecordFilter, Selection};

use crate::log::{Audit, Progress, walk, walk_folder};
use crate::store::Store;
use crate::wire::chain::Record;
use anyhow::{Context, Result, anyhow};
use std::cell::Cell;
use std::path::PathBuf;
use std::sync::mpsc;

/// Starts the session names of `sayso doctor`, whose calls are tests and no agent's work.
pub const CANARY_SESSION: &str = "doctor-";
/// About how many bytes of records pass between the two threads at a time.
const BATCH_BYTES: usize = 256 << 10;

/// One log to read.
#[derive(Clone, Debug)]
pub enum LogSource {
    /// The log of this state folder.
    Own(Store),
    /// A folder of segments, such as a copy of a teammate's.
    Folder(PathBuf),
}

impl LogSource {
    fn walk(&self, progress: Progress, visit: impl FnMut(&Record) -> Result<()>) -> Result<Audit> {
        match self {
            Self::Own(store) => walk(store, progress, visit),
            Self::Folder(folder) => walk_folder(folder, false, progress, visit),
        }
    }
}

/// Is told what a log holds. Canaries are left out.
pub trait CallReader {
    /// What it keeps of a decision until the call is complete.
    type Note: Default;

    fn decision(&mut self, _run: &RecordedRun) -> Self::Note {
        Self::Note::default()
    }

    fn opinion(&mut self, _run: &RecordedRun) {}

    /// The host deferred a call itself.
    fn failure(&mut self, _failure: &RecordedFailure) -> Self::Note {
        Self::Note::default()
    }

    /// A call about which nothing more will be heard. One log's calls come oldest first.
    fn call(&mut self, call: ToolCall<Self::Note>) -> Result<()>;
}

/// A record on its way from the thread that checks the chain to the one that joins.
#[derive(Debug)]
pub struct OwnedRecord {
    seq: u64,
    time: String,
    kind: String,
    body: String,
}

impl From<&Record<'_>> for OwnedRecord {
    fn from(record: &Record) -> Self {
        let [time, kind, body] = [record.time, record.kind, record.body].map(String::from);
        let seq = record.seq;
        Self {
            seq,
            time,
            kind,
            body,
        }
    }
}

/// Gives `reader` the selected calls of each log in turn, and says what it found of each chain.
pub fn read(
    logs: &[LogSource],
    selection: &Selection,
    progress: Progress,
    reader: &mut impl CallReader,
) -> Result<Vec<Audit>> {
    let read = |(index, log): (usize, &LogSource)| {
        let result = read_one(log, CallJoiner::new(index), selection, progress, reader);
        match log {
            LogSource::Own(_) => result,
            LogSource::Folder(folder) => result.with_context(|| format!("in {}", folder.display())),
        }
    };
    logs.iter().enumerate().map(read).collect()
}

fn read_one<R: CallReader>(
    log: &LogSource,
    mut joiner: CallJoiner<R::Note>,
    selection: &Selection,
    progress: Progress,
    reader: &mut R,
) -> Result<Audit> {
    std::thread::scope(|scope| {
        let (send, receive) = mpsc::sync_channel::<(Vec<OwnedRecord>, (u64, u64))>(2);
        let walker = scope.spawn(move || {
            let (mut batch, mut bytes, mut filter) = (Vec::new(), 0, selection.filter());
            let read_so_far = Cell::new((0, u64::MAX));
            let audit = log.walk(&|done, total| read_so_far.set((done, total)), |record| {
                if filter.keeps(record) {
                    batch.push(OwnedRecord::from(record));
                }
                bytes += record.body.len();
                if bytes > BATCH_BYTES {
                    bytes = 0;
                    send.send((std::mem::take(&mut batch), read_so_far.get()))?;
                }
                Ok(())
            })?;
            send.send((batch, read_so_far.get()))?;
            Ok::<_, anyhow::Error>(audit)
        });
        for (batch, (done, total)) in receive {
            progress(done, total);
            for record in batch {
                joiner.add(record, reader)?;
            }
        }
        let audit = walker
            .join()
            .map_err(|_| anyhow!("the log could not be read"))??;
        joiner.finish(reader)?;
        Ok(audit)
    })
}
