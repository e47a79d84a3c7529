//! Makes the three kinds of copy: at a prompt, before a call, and before a restore.

use super::Classify;
use super::draft::{Draft, Fate, weight};
use super::manifest::{Cause, CopyId};
use super::scan::{Findings, Priority, Scanner};
use super::store::CopyStore;
use crate::wire::{Keep, Kept, Loss, LossScope, Omission, Stake};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A prompt waits this long at most. The next one goes on from there.
const PROMPT_TIME: Duration = Duration::from_secs(5);
/// With the model's 30 seconds, this stays inside the time that a hook has.
const CALL_TIME: Duration = Duration::from_secs(10);
const UNDO_TIME: Duration = Duration::from_hours(1);

pub struct Copier<'a, 'c> {
    pub store: &'a CopyStore,
    pub classify: &'a mut Classify<'c>,
    /// Changes whenever `classify` may answer differently.
    pub rules: String,
}

impl Copier<'_, '_> {
    /// Copies what git could not give back of the workspace.
    pub fn before_prompt(&mut self) -> Result<()> {
        let (started, deadline) = (Timestamp::now(), Instant::now() + PROMPT_TIME);
        let mut scanner = Scanner::new(self.classify, &self.store.root, deadline);
        let findings = [scanner.scan_path(&self.store.root, LossScope::UNSAVED)?];
        let mut draft = Draft::new(Cause::Prompt, "", started, deadline, &findings);
        draft.build_on_earlier(self.store, &self.rules);
        draft.classify(self.store, &mut scanner)?;
        Ok(draft.save(self.store, &self.rules).map(drop)?)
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
        if call.is_some() {
            draft.build_on_earlier(self.store, &self.rules);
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
        // A sweep could take the very copy that is being restored.
        let store = self.store.clone().without_sweeps();
        let id = draft.save(&store, &self.rules).unwrap_or_default();
        let left_out = draft.left_out().map(|(path, why)| (path.into(), why));
        Ok((id, left_out.collect()))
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
