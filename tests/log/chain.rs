//! Damage to a log, and what is no damage.

use super::with_allows;
use crate::support::{Sandbox, json_lines};
use sayso::AuditLog;
use sayso::log::{FileLog, walk};
use sayso::wire::chain::SEGMENT_BYTES;
use sayso::wire::{Admin, Entry, sha256};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Instant;

type Tampering = fn(&mut Vec<String>);

/// Edits a line and gives it the hash that goes with the edit.
pub fn forge(line: &mut String, from: &str, to: &str) {
    assert!(line.contains(from), "no {from} in {line}");
    let edited = line.rsplit_once(",\"hash\":").unwrap().0.replace(from, to);
    *line = format!("{edited},\"hash\":\"{}\"}}\n", sha256(edited.as_bytes()));
}

const AT_THE_END: [(Tampering, &str); 5] = [
    (
        |lines| lines[4] = lines[4].trim_end().replace("call-5", "call-9"),
        "record 5 was edited",
    ),
    (
        |lines| lines[4] = lines[4].replace("call-5", "call-9"),
        "record 5 was edited",
    ),
    (
        |lines| forge(&mut lines[4], "call-5", "call-9"),
        "record 5 was removed from the end of the log, or replaced",
    ),
    (
        |lines| lines.truncate(3),
        "records 4 to 5 were removed from the end",
    ),
    (|lines| lines.push("{}\n".into()), "record 6 was edited"),
];

#[test]
fn verify_names_each_kind_of_break_and_resume_acknowledges_it_for_good() {
    let inside: [(Tampering, &str); 6] = [
        (
            |lines| lines[2] = lines[2].replace("allow", "defer"),
            "record 3 was edited",
        ),
        (
            |lines| forge(&mut lines[2], "call-3", "call-9"),
            "record 3 is not the one",
        ),
        (|lines| drop(lines.remove(2)), "record 3 was removed"),
        (|lines| drop(lines.remove(0)), "record 1 was removed"),
        (|lines| lines.swap(1, 2), "record 2 is out of order"),
        (
            |lines| lines.insert(1, "\n".into()),
            "put in before record 2",
        ),
    ];
    for (tampering, told) in inside.into_iter().chain(AT_THE_END) {
        let sandbox = with_allows(5);
        sandbox.verify().exits(0).says("5 records");
        sandbox.tamper(tampering);
        sandbox.verify().exits(2).says(told);
        sandbox
            .harmless()
            .exits(3)
            .says("audit_unhealthy")
            .says("sayso log resume");
        sandbox
            .sayso(&["replay"])
            .exits(2)
            .says("the log is broken");
        sandbox
            .sayso(&["log", "resume"])
            .exits(1)
            .says("only a human");
        sandbox.harmless().exits(3);
        sandbox.resume().exits(0);
        sandbox.verify().exits(0).says("acknowledged break");
        sandbox.harmless().exits(0);
    }
}

#[test]
fn an_append_finds_a_break_at_the_end_and_allows_nothing() {
    for (tampering, _) in AT_THE_END {
        let sandbox = with_allows(5);
        sandbox.tamper(tampering);
        sandbox.harmless().exits(3).says("was changed or removed");
        sandbox.harmless().exits(3).says("audit_unhealthy");
        sandbox.verify().exits(2);
    }
}

#[test]
fn an_acknowledgement_covers_no_later_damage() {
    let sandbox = with_allows(5);
    sandbox.tamper(|lines| lines[2] = lines[2].replace("call-3", "call-8"));
    sandbox.resume().exits(0).says("record 3");
    let acknowledged = fs::read(sandbox.segment(1)).unwrap();
    let later: [Tampering; 3] = [
        |lines| lines[2] = lines[2].replace("call-8", "call-9"),
        |lines| drop(lines.remove(1)),
        |lines| drop(lines.remove(3)),
    ];
    for tampering in later {
        sandbox.tamper(tampering);
        sandbox.verify().exits(2);
        fs::write(sandbox.segment(1), &acknowledged).unwrap();
        sandbox.verify().exits(0);
    }
}

fn append(sandbox: &Sandbox, subject: String) -> u64 {
    let admin = Admin {
        command: "pin".into(),
        subject,
        allowed: true,
        reason_code: String::new(),
    };
    FileLog::new(&sandbox.options().store())
        .append(&Entry::Admin(admin), Instant::now())
        .unwrap()
}

fn breaks(sandbox: &Sandbox) -> usize {
    walk(&sandbox.options().store(), &|_, _| (), |_| Ok(()))
        .unwrap()
        .breaks
        .len()
}

#[test]
fn changing_any_byte_but_the_last_is_a_break() {
    let sandbox = Sandbox::cold();
    (0..3).for_each(|_| _ = append(&sandbox, "é".into()));
    let sound = fs::read(sandbox.segment(1)).unwrap();
    let mut random = fastrand::Rng::with_seed(7);
    for at in 0..sound.len() - 1 {
        let mut changed = sound.clone();
        changed[at] ^= random.u8(1..);
        fs::write(sandbox.segment(1), changed).unwrap();
        assert!(breaks(&sandbox) > 0, "byte {at}");
    }
}

#[test]
fn a_write_that_stops_at_any_byte_is_sealed_even_if_the_sealing_stops_too() {
    let sandbox = Sandbox::cold();
    let (note, mut random) = (
        sandbox.dirs.state.join("log/head"),
        fastrand::Rng::with_seed(7),
    );
    append(&sandbox, "first".into());
    let acknowledged = (
        fs::read(sandbox.segment(1)).unwrap(),
        fs::read(&note).unwrap(),
    );
    for written in 0..300 {
        fs::write(sandbox.segment(1), &acknowledged.0).unwrap();
        let mut kept = acknowledged.0.clone();
        for more in [written, random.usize(..30)] {
            fs::write(&note, &acknowledged.1).unwrap();
            append(&sandbox, "é".into());
            let length = kept.len() + more;
            kept = fs::read(sandbox.segment(1)).unwrap();
            kept.truncate(length);
            fs::write(sandbox.segment(1), &kept).unwrap();
        }
        fs::write(&note, &acknowledged.1).unwrap();
        assert_eq!(breaks(&sandbox), 0, "{written}");
        append(&sandbox, "last".into());
        assert!(fs::read(sandbox.segment(1)).unwrap().starts_with(&kept));
        assert_eq!(
            (
                breaks(&sandbox),
                FileLog::new(&sandbox.options().store()).fault()
            ),
            (0, None),
            "{written}"
        );
    }
}

#[test]
fn old_segments_can_be_moved_away_but_no_others() {
    let sandbox = with_allows(1);
    for _ in 0..2 {
        append(&sandbox, "x".repeat(SEGMENT_BYTES as usize));
        sandbox.harmless().exits(0);
    }
    let away = sandbox.home.join("away");
    for (start, code, told) in [
        (1, 0, "from number 3 on"),
        (3, 2, "records 3 to 4 were"),
        (5, 2, "record 5 was"),
    ] {
        assert_eq!(
            fs::metadata(sandbox.segment(start))
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
        fs::rename(sandbox.segment(start), &away).unwrap();
        sandbox.verify().exits(code).says(told);
        sandbox.sayso(&["replay"]).exits(code);
        fs::rename(&away, sandbox.segment(start)).unwrap();
    }
    fs::remove_file(sandbox.dirs.state.join("log/head")).unwrap();
    assert_eq!((append(&sandbox, String::new()), breaks(&sandbox)), (6, 0));
}

#[test]
fn a_head_kept_elsewhere_exposes_a_rewritten_log() {
    let sandbox = with_allows(3);
    let verified = sandbox.sayso(&["log", "verify", "--json"]).exits(0).json();
    let with_head = [
        "log",
        "verify",
        "--head",
        verified["head"]["hash"].as_str().unwrap(),
    ];
    sandbox.harmless().exits(0);
    sandbox.sayso(&with_head).exits(0);
    sandbox.sayso(&["log", "verify", "--head", "abc"]).exits(1);

    sandbox.tamper(|lines| lines.truncate(2));
    fs::remove_file(sandbox.dirs.state.join("log/head")).unwrap();
    sandbox.verify().exits(0);
    sandbox
        .sayso(&with_head)
        .exits(2)
        .says("cut short or rewritten");
    sandbox.harmless().exits(3);
}

#[test]
fn show_filters_and_explains() {
    let sandbox = with_allows(2);
    sandbox.check_all(["git reset --hard", "sayso uninstall"]);
    let shown = |filter: &[&str]| {
        let ran = sandbox
            .sayso(&[&["log", "show", "--json"], filter].concat())
            .exits(0);
        json_lines(&ran.stdout)
            .iter()
            .map(|record| record["seq"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    let third = &sandbox.records()[2];
    let (session, time) = (
        third["body"]["origin"]["session"].as_str().unwrap(),
        third["time"].as_str().unwrap(),
    );
    assert_eq!(shown(&["--verdict", "allow"]), [1, 2]);
    assert_eq!(shown(&["--code", "git_reset_hard"]), [3]);
    assert_eq!(shown(&["--session", session]), [3, 4]);
    assert_eq!(shown(&["--since", time]), [3, 4]);
    assert_eq!(
        shown(&[
            "--since",
            "7d",
            "--until",
            time.split_once('T').unwrap().0,
            "-n",
            "3"
        ])
        .first(),
        Some(&2)
    );
    assert!(shown(&["--until", "1h"]).is_empty());
    sandbox
        .sayso(&["log", "show", "--since", "soon"])
        .exits(1)
        .says("write it as");
    sandbox
        .sayso(&["log", "show", "3"])
        .exits(0)
        .says("data_loss")
        .says("Mend the build")
        .says("program=git");
    sandbox
        .sayso(&["log", "show", "9"])
        .exits(1)
        .says("its newest is 4");
}
