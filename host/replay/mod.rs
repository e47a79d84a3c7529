//! Runs recorded decisions again, as they were or with something changed. It writes nothing and asks no model.
//!
//! One thread reads the log and joins each decision to the later records about it. Workers run them.

mod playback;
mod runner;

use crate::history::{CallJoiner, CallReader, Joined, Selection, ToolCall};
use crate::log::{Audit, Progress, walk};
use crate::store::{Source, Store};
use crate::wire::{ConfigFile, Decision, Needs, Verdict};
use anyhow::{Result, anyhow};
use runner::{ModuleCache, Runner};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, PoisonError, mpsc};

/// How many records, and how many bytes of them, a decision waits for its opinion.
const WINDOW: (usize, usize) = (8192, 24 << 20);
/// Workers take about this many bytes of records at a time.
const BATCH_BYTES: usize = 128 << 10;
const MAX_WORKERS: usize = 4;
/// How many findings of each kind are kept. All are counted.
pub const MAX_LISTED: usize = 10_000;

/// What to put in place of that which was in force. With nothing, the replay is exact.
#[derive(Default)]
pub struct Changes {
    pub module: Option<Source>,
    pub constitution: Option<Source>,
    pub config: Option<ConfigFile>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.module.is_none() && self.constitution.is_none() && self.config.is_none()
    }
}

/// How a run departs from its record, in the order in which a reader should hear of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Departure {
    Loosened,
    Tightened,
    /// The new path needs an answer that was never recorded.
    Unknown,
    /// It did not do exactly as recorded, or could not be run.
    Failed,
}

/// The heart of a decision.
#[derive(Clone, Debug, Serialize)]
pub struct Gist {
    pub verdict: Verdict,
    pub needs: Needs,
    pub code: String,
}

impl From<&Decision> for Gist {
    fn from(decision: &Decision) -> Self {
        Self {
            verdict: decision.verdict,
            needs: decision.assessment.needs,
            code: decision.code.clone(),
        }
    }
}

/// One run that departs from its record.
#[derive(Clone, Debug, Serialize)]
pub struct Divergence {
    pub change: Departure,
    pub seq: u64,
    /// The start of the call.
    pub call: String,
    pub before: Option<Gist>,
    /// None where that is not known.
    pub after: Option<Gist>,
    pub says: String,
}

/// What a replay found.
#[derive(Debug, Default)]
pub struct Replay {
    /// How many were run: records in an exact replay, and calls in one with changes.
    pub runs: u64,
    /// How many calls the component did not decide, so that there is nothing to run.
    pub undecided: u64,
    pub counts: BTreeMap<Departure, u64>,
    /// The oldest [`MAX_LISTED`] of each kind.
    pub findings: BTreeMap<Departure, BTreeMap<u64, Divergence>>,
    pub audit: Audit,
}

impl Replay {
    fn add(&mut self, finding: Divergence) {
        *self.counts.entry(finding.change).or_default() += 1;
        let listed = self.findings.entry(finding.change).or_default();
        listed.insert(finding.seq, finding);
        if listed.len() > MAX_LISTED {
            listed.pop_last();
        }
    }
}

/// One record to run.
struct ReplayJob {
    seq: u64,
    is_opinion: bool,
    body: String,
    /// The body of the opinion that follows this decision.
    opinion: Option<String>,
}

impl ReplayJob {
    fn size(&self) -> usize {
        self.body.len() + self.opinion.as_ref().map_or(0, String::len)
    }
}

/// How a record points to an earlier decision.
#[derive(Default, Deserialize)]
struct Link {
    follows: Option<u64>,
    withdraws: Option<u64>,
}

/// For a joiner whose calls are not wanted, only how the records belong together.
struct NoReader;

impl CallReader for NoReader {
    type Note = ();

    fn call(&mut self, _: ToolCall) -> Result<()> {
        Ok(())
    }
}

/// Replays the log in `store`.
pub fn replay(store: &Store, changes: &Changes, progress: Progress) -> Result<Replay> {
    replay_selected(store, &Selection::default(), changes, progress)
}

/// Replays the selected records of the log in `store`.
pub fn replay_selected(
    store: &Store,
    selection: &Selection,
    changes: &Changes,
    progress: Progress,
) -> Result<Replay> {
    let cache = ModuleCache::new(store, changes)?;
    let found = Mutex::new(Replay::default());
    let lock = || found.lock().unwrap_or_else(PoisonError::into_inner);
    let workers = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MAX_WORKERS);
    let (send, receive) = mpsc::sync_channel::<Vec<ReplayJob>>(workers);
    let receive = Mutex::new(receive);
    let (audit, undecided) = std::thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                let mut runner = Runner::new(&cache);
                let next = || receive.lock().ok()?.recv().ok();
                while let Some(batch) = next() {
                    batch
                        .iter()
                        .filter_map(|job| runner.run(job))
                        .for_each(|finding| lock().add(finding));
                    lock().runs += batch.len() as u64;
                }
            });
        }
        feed(store, selection, changes.is_empty(), progress, send)
    })?;
    Ok(Replay {
        audit,
        undecided,
        ..std::mem::take(&mut lock())
    })
}

/// Sends the log's runs to the workers, and counts the calls that have none.
fn feed(
    store: &Store,
    selection: &Selection,
    exact: bool,
    progress: Progress,
    send: mpsc::SyncSender<Vec<ReplayJob>>,
) -> Result<(Audit, u64)> {
    let (mut window, mut bytes, mut undecided) = (VecDeque::<ReplayJob>::new(), 0, 0);
    let dispatch = |window: &mut VecDeque<ReplayJob>| {
        let (mut batch, mut size) = (Vec::new(), 0);
        while size < BATCH_BYTES
            && let Some(job) = window.pop_front()
        {
            size += job.size();
            batch.push(job);
        }
        send.send(batch)
            .map(|()| size)
            .map_err(|_| anyhow!("the workers have stopped"))
    };
    let (mut filter, mut joiner) = (selection.filter(), CallJoiner::new(0));
    let audit = walk(store, progress, |record| {
        if !filter.keeps(record) {
            return Ok(());
        }
        // A record that cannot be read is run, so that it is reported.
        let joined = match exact {
            true => Joined::Begins,
            false => joiner
                .add(record.into(), &mut NoReader)
                .unwrap_or(Joined::Begins),
        };
        let link = || serde_json::from_str::<Link>(record.body).unwrap_or_default();
        let place = |seq: Option<u64>| window.binary_search_by_key(&seq?, |job| job.seq).ok();
        match record.kind {
            "opinion" if !exact => {
                if let Some(job) = place(link().follows).and_then(|at| window.get_mut(at)) {
                    bytes += job.opinion.get_or_insert_with(|| record.body.into()).len();
                }
            }
            "decision" if joined == Joined::Follows => {}
            kind @ ("decision" | "opinion") => {
                if let Joined::Replaces(first) = joined {
                    // If the first has left the window, it has stood for the call already.
                    let Some(job) = place(Some(first)).and_then(|at| window.remove(at)) else {
                        return Ok(());
                    };
                    bytes -= job.size();
                }
                bytes += record.body.len();
                let is_opinion = kind == "opinion";
                window.push_back(ReplayJob {
                    seq: record.seq,
                    is_opinion,
                    body: record.body.into(),
                    opinion: None,
                });
            }
            "failure" => {
                undecided += 1;
                bytes -= place(link().withdraws)
                    .and_then(|at| window.remove(at))
                    .map_or(0, |job| job.size());
            }
            _ => {}
        }
        while !window.is_empty() && (window.len() > WINDOW.0 || bytes > WINDOW.1) {
            bytes -= dispatch(&mut window)?;
        }
        Ok(())
    })?;
    while !window.is_empty() {
        dispatch(&mut window)?;
    }
    Ok((audit, undecided))
}
