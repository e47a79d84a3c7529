//! Expiry, which needs copies from the past.

use super::manifest::{Cause, CopyHeader, CopyId, Manifest};
use super::scan::Scanner;
use super::writer::CopyWriter;
use super::{Copier, CopyStore, RestorePlan};
use crate::store::Store;
use crate::wire::{FileClass, Loss, LossScope, UndoLimits};
use jiff::{SignedDuration, Timestamp};
use std::fs;
use std::time::{Duration, Instant};

struct Machine {
    folder: tempfile::TempDir,
    store: CopyStore,
}

fn all_work(paths: &[String]) -> anyhow::Result<Vec<FileClass>> {
    Ok(vec![FileClass::Work; paths.len()])
}

impl Machine {
    fn new(total_mb: u32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let limits = UndoLimits {
            total_mb,
            ..UndoLimits::default()
        };
        let store = CopyStore::new(Store::new(folder.path()), Some(&root), limits);
        Self { folder, store }
    }

    /// Makes a prompt's copy of one file, as if `hours` ago.
    fn copy(&self, hours: i64, contents: &[u8]) -> CopyId {
        let path = self.store.root.join("file");
        fs::write(&path, contents).unwrap();
        let mut classify = all_work;
        let mut scanner = Scanner::new(
            &mut classify,
            &self.store.root,
            Instant::now() + Duration::from_hours(1),
        );
        let found = scanner.scan_path(&path, LossScope::Entry).unwrap().found;
        let time = Timestamp::now() - SignedDuration::from_hours(hours);
        let (id, lock) = (
            CopyId::new(Cause::Prompt, time).unwrap(),
            self.store.share().unwrap(),
        );
        let mut writer = CopyWriter::new(&self.store, &lock, id, 0).unwrap();
        assert!(writer.add(&found[0]).is_ok());
        let manifest = Manifest {
            files: writer.take_files(),
            left_out: Vec::new(),
        };
        writer.finish(CopyHeader::default(), manifest).unwrap()
    }

    fn stored_files(&self) -> usize {
        let contents = self.folder.path().join("undo/contents");
        fs::read_dir(contents).unwrap().count()
    }
}

#[test]
fn an_expired_copy_goes_with_its_contents_and_with_what_a_killed_writer_left() {
    let machine = Machine::new(100);
    machine.copy(7 * 24 + 1, &vec![1; 1 << 20]);
    let younger = machine.copy(7 * 24 - 1, b"two");
    machine.store.create("cut-off.draft").unwrap();
    assert_eq!(machine.stored_files(), 4);
    machine.store.expire();
    assert_eq!(
        (machine.store.copies(), machine.stored_files()),
        (vec![younger], 1)
    );
}

#[test]
fn the_oldest_copies_make_room_but_never_the_last_days() {
    let machine = Machine::new(3);
    let ids = [(1, 1), (2, 23), (3, 25), (4, 50)]
        .map(|(fill, hours)| machine.copy(hours, &vec![fill; 900_000]));
    machine.store.make_room(0);
    assert_eq!(machine.store.copies(), ids[..3]);
    machine.store.make_room(3 << 20);
    assert_eq!(machine.store.copies(), ids[..2]);
}

#[test]
fn contents_outlive_their_copy_while_a_later_one_needs_them() {
    let mut machine = Machine::new(100);
    machine.copy(48, b"one");
    let mut copier = Copier {
        store: &machine.store,
        classify: &mut all_work,
        rules: String::new(),
    };
    copier.before_prompt().unwrap();
    machine.store.limits.days = std::num::NonZeroU32::MIN;
    machine.store.make_room(u64::MAX);
    let copies = machine.store.copies();
    assert_eq!((copies.len(), machine.stored_files()), (1, 2));

    fs::remove_file(machine.store.root.join("file")).unwrap();
    let plan = RestorePlan::new(&machine.store, &copies[0], |_| true).unwrap();
    assert_eq!(plan.changes.len(), 1);
    plan.verify(&machine.store).unwrap();
}

#[test]
fn restoring_a_copy_that_is_due_to_expire_does_not_remove_it_first() {
    let machine = Machine::new(100);
    let id = machine.copy(8 * 24, b"the only copy");
    let file = machine.store.root.join("file");
    fs::write(&file, "damaged").unwrap();
    let mut copier = Copier {
        store: &machine.store,
        classify: &mut all_work,
        rules: String::new(),
    };
    let plan = RestorePlan::new(&machine.store, &id, |_| true).unwrap();
    assert_eq!(plan.apply(&mut copier).unwrap().skipped, []);
    assert_eq!(fs::read(file).unwrap(), b"the only copy");
}

#[test]
fn a_search_that_deletes_is_followed_into_the_folder_of_git() {
    let machine = Machine::new(100);
    let root = &machine.store.root;
    fs::create_dir_all(root.join(".git/objects")).unwrap();
    fs::write(root.join(".git/objects/all.pack"), "history").unwrap();
    let loss = Loss {
        path: root.to_string_lossy().into(),
        pattern: "**/*.pack".into(),
        scope: LossScope::Entry,
        replaces: false,
    };
    let (mut classify, deadline) = (all_work, Instant::now() + Duration::from_hours(1));
    let findings = Scanner::new(&mut classify, root, deadline).scan(&loss);
    let paths = findings.unwrap().found.into_iter().map(|found| found.path);
    assert_eq!(Vec::from_iter(paths), [root.join(".git/objects/all.pack")]);
}

#[test]
fn with_an_index_that_cannot_be_read_any_file_may_hold_changes() {
    let machine = Machine::new(100);
    let root = &machine.store.root;
    fs::create_dir(root.join(".git")).unwrap();
    fs::write(root.join(".git/index"), "another format").unwrap();
    fs::write(root.join("edited"), "unsaved").unwrap();
    let changed = LossScope::Unsaved {
        changed: true,
        untracked: false,
        ignored: false,
    };
    let (mut classify, deadline) = (all_work, Instant::now() + Duration::from_hours(1));
    let findings = Scanner::new(&mut classify, root, deadline).scan_path(root, changed);
    let paths = findings.unwrap().found.into_iter().map(|found| found.path);
    assert_eq!(Vec::from_iter(paths), [root.join("edited")]);
}
