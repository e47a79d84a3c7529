//! Disks that fail, and writers that stall. The failing sync is tested beside `FileLog`.

use super::with_allows;
use crate::support::{Ran, SAYSO};
use std::fs::{self, File};

#[test]
fn a_disk_that_takes_no_more_bytes_allows_nothing_until_a_human_resumes() {
    // No byte fits, or half of the record does. The shell counts in blocks of 512 bytes.
    for half in [false, true] {
        let sandbox = with_allows(3);
        let blocks = if half {
            fs::metadata(sandbox.segment(1)).unwrap().len() / 512 + 1
        } else {
            0
        };
        let script = format!("ulimit -f {blocks}; exec \"$0\" check 'echo hello'");
        Ran::of(sandbox.program("sh").args(["-c", &script, SAYSO]), "")
            .exits(3)
            .says("File too large");
        sandbox
            .harmless()
            .exits(3)
            .says("audit_unhealthy")
            .says("a write to");
        sandbox.verify().exits(0).says("sayso log resume");
        sandbox.resume().exits(0);
        sandbox.harmless().exits(0);
        sandbox.verify().exits(0);
    }
}

#[test]
fn a_folder_that_cannot_be_written_allows_nothing_until_a_human_resumes() {
    let sandbox = with_allows(1);
    let (log, away) = (sandbox.dirs.state.join("log"), sandbox.home.join("away"));
    // Permissions would not stop root.
    fs::rename(&log, &away).unwrap();
    fs::write(&log, "").unwrap();
    sandbox
        .harmless()
        .exits(3)
        .says("not recorded")
        .says(log.to_str().unwrap());
    sandbox.resume().exits(1).says("stays unhealthy");
    fs::remove_file(&log).unwrap();
    fs::rename(&away, &log).unwrap();
    sandbox.harmless().exits(3).says("audit_unhealthy");
    sandbox.resume().exits(0);
    sandbox.harmless().exits(0);
}

#[test]
fn a_writer_that_keeps_the_lock_makes_others_defer_but_no_reader_wait() {
    let sandbox = with_allows(1);
    let lock = File::open(sandbox.dirs.state.join("log/head")).unwrap();
    lock.lock().unwrap();
    sandbox
        .harmless()
        .exits(3)
        .says("another process held the log");
    sandbox.verify().exits(0).says("1 record");
    lock.unlock().unwrap();
    sandbox.harmless().exits(0);
}

#[test]
fn failing_to_keep_what_replay_needs_is_a_failed_write() {
    let sandbox = with_allows(1);
    let kept = sandbox.dirs.state.join("kept");
    fs::remove_dir_all(&kept).unwrap();
    fs::write(&kept, "").unwrap();
    sandbox.harmless().exits(3).says("cannot write");
    fs::remove_file(&kept).unwrap();
    sandbox.harmless().exits(3).says("audit_unhealthy");
}

#[test]
fn removing_the_whole_log_is_a_break_that_lasts_until_a_human_resumes() {
    for verified_first in [true, false] {
        let sandbox = with_allows(2);
        fs::remove_dir_all(sandbox.dirs.state.join("log")).unwrap();
        if verified_first {
            sandbox.verify().exits(2).says("the whole log was removed");
            sandbox.verify().exits(2);
        }
        sandbox
            .harmless()
            .exits(3)
            .says("the whole log was removed");
        sandbox.verify().exits(2).says("removed before record 1");
        sandbox.resume().exits(0);
        sandbox.harmless().exits(0);
        sandbox.verify().exits(0).says("1 acknowledged break");
    }
    with_allows(0).verify().exits(0).says("0 records");
}
