//! The compiled code: damaged, left by an earlier version, wanted by many at once, or in a tight place.

use super::{Agent, FORBIDDEN, answer};
use crate::support::{Ran, SAYSO, Sandbox};
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

impl Agent {
    fn compiled(&self, extension: &str) -> Vec<PathBuf> {
        let files = fs::read_dir(self.sandbox.dirs.state.join("compiled")).unwrap();
        files
            .map(|file| file.unwrap().path())
            .filter(|path| path.extension().unwrap() == extension)
            .collect()
    }

    /// Zeroes a share of the one file of this kind, and returns what it held.
    fn damage(&self, extension: &str, from_percent: usize, to_percent: usize) -> Vec<u8> {
        let path = self.compiled(extension).pop().unwrap();
        let whole = fs::read(&path).unwrap();
        let mut bytes = whole.clone();
        bytes[whole.len() * from_percent / 100..whole.len() * to_percent / 100].fill(0);
        // Other sandboxes share the file.
        fs::remove_file(&path).unwrap();
        fs::write(&path, bytes).unwrap();
        whole
    }

    fn holds(&self, extension: &str, bytes: &[u8]) -> bool {
        fs::read(&self.compiled(extension)[0]).unwrap() == bytes
    }

    /// The hook's answer to a forbidden call, started by this shell script.
    #[track_caller]
    fn blocks_under(&self, launcher: &[&str], script: &str) {
        let mut shell = self.sandbox.program(launcher[0]);
        let script = format!("{script} && exec \"$0\" hook claude-code");
        shell.args(&launcher[1..]).args(["-c", &script, SAYSO]);
        let ran = Ran::of(&mut shell, self.shell(FORBIDDEN).to_string());
        assert_eq!(answer(&ran), "block", "{ran:#?}");
    }
}

#[test]
fn damage_is_mended_at_session_start_and_by_doctor() {
    let claude = Agent::new("claude-code");
    claude.answers(&claude.shell(FORBIDDEN), "block");
    let (code, rules) = (
        claude.damage("cwasm", 40, 41),
        claude.damage("rules", 40, 60),
    );
    claude.answers(&claude.event("SessionStart"), "nothing");
    claude.answers(&claude.shell(FORBIDDEN), "block");
    assert!(claude.holds("cwasm", &code) && claude.holds("rules", &rules));

    claude.damage("rules", 40, 60);
    claude.sandbox.sayso(&["doctor"]);
    assert!(claude.holds("rules", &rules));
}

#[test]
fn a_crash_stops_one_call_and_the_next_runs_new_code() {
    let claude = Agent::new("claude-code");
    claude.damage("cwasm", 1, 60);
    claude.answers(&claude.shell(FORBIDDEN), "ask");
    claude.answers(&claude.shell(FORBIDDEN), "block");
    assert!(claude.compiled("suspect").is_empty());

    claude.damage("cwasm", 1, 60);
    claude.sandbox.sayso(&["check", FORBIDDEN]).says("crashed");
    assert_eq!(claude.compiled("suspect").len(), 1);
}

#[test]
fn sound_code_is_not_compiled_again_after_a_crash() {
    let claude = Agent::new("claude-code");
    let code = claude.compiled("cwasm").pop().unwrap();
    let written = || fs::metadata(&code).unwrap().modified().unwrap();
    let before = written();
    fs::rename(&code, code.with_added_extension("suspect")).unwrap();
    claude.answers(&claude.shell(FORBIDDEN), "block");
    assert_eq!(written(), before);
}

#[test]
fn a_cold_hook_waits_for_the_process_that_is_compiling() {
    let claude = Agent::new("claude-code");
    let code = claude.compiled("cwasm").pop().unwrap();
    let (away, folder) = (claude.sandbox.home.join("code"), code.parent().unwrap());
    fs::rename(&code, &away).unwrap();
    let before = fs::metadata(&away).unwrap().modified().unwrap();
    let compiling = File::open(folder).unwrap();
    compiling.lock().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| claude.answers(&claude.shell(FORBIDDEN), "block"));
        }
        std::thread::sleep(Duration::from_millis(500));
        fs::rename(&away, &code).unwrap();
        compiling.unlock().unwrap();
    });
    assert_eq!(fs::metadata(&code).unwrap().modified().unwrap(), before);
}

#[test]
fn limited_address_space_works_and_compiling_removes_what_is_superseded() {
    let claude = Agent {
        name: "claude-code",
        sandbox: Sandbox::cold(),
    };
    let put = |name: &str| {
        claude
            .sandbox
            .write(claude.sandbox.dirs.state.join(name), "")
    };
    put("kept/aa");
    let predecessor = [
        put("compiled/aa-0.0.1.cwasm"),
        put("compiled/aa-built-in.rules"),
    ];
    let (old, recent) = (
        put("compiled/bb-0.0.1.cwasm"),
        put("compiled/cc-0.0.1.cwasm"),
    );
    let last_week = SystemTime::now() - Duration::from_secs(7 * 24 * 60 * 60);
    File::open(&old).unwrap().set_modified(last_week).unwrap();
    claude.blocks_under(&["sh"], "ulimit -v 4194304");
    claude.blocks_under(&["sh"], "ulimit -v 1048576");
    assert!(!predecessor.iter().any(|path| path.exists()) && !old.exists() && recent.exists());
}

#[test]
#[ignore = "needs the right to make a private mount namespace"]
fn a_noexec_state_folder_is_not_compiled_into_again() {
    let claude = Agent::new("claude-code");
    let code = claude.compiled("cwasm").pop().unwrap();
    let written = || fs::metadata(&code).unwrap().modified().unwrap();
    let before = written();
    claude.blocks_under(
        &["unshare", "--map-root-user", "--mount", "sh"],
        "state=~/.local/state && mount --bind $state $state && mount -o remount,bind,noexec $state",
    );
    assert_eq!(written(), before);
}
