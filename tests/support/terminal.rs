//! Runs the binary as a human does: with a terminal on its standard input.

use super::{Ran, Sandbox};
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Write;
use std::os::fd::FromRawFd;
use std::process::Command;
use std::ptr::null_mut;

unsafe extern "C" {
    fn openpty(
        keys: *mut c_int,
        line: *mut c_int,
        name: *mut c_void,
        modes: *mut c_void,
        size: *mut c_void,
    ) -> c_int;
}

impl Sandbox {
    /// Runs `sayso` with `typed` waiting on its terminal.
    pub fn at_terminal(&self, args: &[&str], typed: &str) -> Ran {
        Ran::at_terminal(&mut self.command(args), typed)
    }
}

impl Ran {
    /// Runs `command` with `typed` waiting on its terminal.
    pub fn at_terminal(command: &mut Command, typed: &str) -> Self {
        let (mut keys, mut line) = (0, 0);
        // SAFETY: `openpty` accepts nulls for the last three, and on success gives two descriptors of our own.
        let (mut keys, line) = unsafe {
            assert_eq!(
                openpty(
                    &raw mut keys,
                    &raw mut line,
                    null_mut(),
                    null_mut(),
                    null_mut()
                ),
                0
            );
            (File::from_raw_fd(keys), File::from_raw_fd(line))
        };
        keys.write_all(typed.as_bytes()).unwrap();
        let output = command.stdin(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}
