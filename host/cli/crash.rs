//! What a command does when it crashes: it has the compiled code checked before that runs again.

use std::{mem, ptr};

const MESSAGE: &str =
    "error: sayso crashed. Run the command again: damaged compiled code is now made anew.\n";

extern "C" fn report(signal: libc::c_int) {
    crate::runtime::suspect_code_in_use();
    // SAFETY: all three may be called in a signal handler. The signal ends the process on return.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// Must come before the first engine, whose own handlers pass on what is no WebAssembly trap.
pub fn watch() {
    // SAFETY: zeroes are a valid `sigaction`, and the handler does only what is safe in one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = report as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGSEGV, libc::SIGILL, libc::SIGFPE, libc::SIGBUS] {
            libc::sigaction(signal, &raw const action, ptr::null_mut());
        }
    }
}
