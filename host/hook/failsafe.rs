//! Sees that the agent gets exactly one answer, and gets it in time.
//!
//! Most agents run the call when a hook times out or crashes. So an answer lies ready from the start, and a
//! signal handler sends it if the deadline passes or the process is about to die. A watchdog thread would
//! cost every call its start-up.

use crate::agents::HOOK_TIMEOUT;
use std::io::Write;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{mem, ptr};

/// Leaves the model its 30 seconds and the log its 3, and the agent time to hear the answer.
const DEADLINE_SECONDS: u32 = HOOK_TIMEOUT.as_secs() as u32 - 15;

/// The deadline, a failed allocation or overflowed stack, a mapped file that shrank, a file size limit,
/// a polite kill, and what damaged code raises.
const SIGNALS: [libc::c_int; 8] = [
    libc::SIGALRM,
    libc::SIGABRT,
    libc::SIGBUS,
    libc::SIGXFSZ,
    libc::SIGTERM,
    libc::SIGSEGV,
    libc::SIGILL,
    libc::SIGFPE,
];

/// The answer that lies ready. Whoever takes it is the one who answers. Its text is never freed.
static READY: AtomicPtr<String> = AtomicPtr::new(ptr::null_mut());

extern "C" fn give_up(_signal: libc::c_int) {
    crate::runtime::suspect_code_in_use();
    // SAFETY: `prepare` stores only leaked boxes, and `write` may be called in a signal handler.
    let status = unsafe {
        match READY.swap(ptr::null_mut(), Ordering::SeqCst).as_ref() {
            Some(text)
                if libc::write(libc::STDOUT_FILENO, text.as_ptr().cast(), text.len()) < 0 =>
            {
                2
            }
            Some(_) | None => 0,
        }
    };
    exit(status)
}

fn mask(how: libc::c_int) {
    // SAFETY: the set is initialised before use, and the old mask is not asked for.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&raw mut set);
        for signal in SIGNALS {
            libc::sigaddset(&raw mut set, signal);
        }
        libc::pthread_sigmask(how, &raw const set, ptr::null_mut());
    }
}

/// Starts the clock, with `answer` ready.
pub fn arm(answer: String) {
    prepare(answer);
    // SAFETY: zeroes are a valid `sigaction`, and the handler does only what is safe in one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = give_up as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK;
        libc::sigfillset(&raw mut action.sa_mask);
        for signal in SIGNALS {
            libc::sigaction(signal, &raw const action, ptr::null_mut());
        }
        libc::alarm(DEADLINE_SECONDS);
    }
    // The agent may have left them blocked.
    mask(libc::SIG_UNBLOCK);
}

/// Replaces the answer that lies ready.
pub fn prepare(answer: String) {
    READY.store(Box::into_raw(Box::new(answer)), Ordering::SeqCst);
}

/// Sends `text`, unless an answer has been sent. The deadline still ends whatever is done afterwards.
pub fn answer(text: &str) {
    mask(libc::SIG_BLOCK);
    if !READY.swap(ptr::null_mut(), Ordering::SeqCst).is_null() {
        let mut stdout = std::io::stdout().lock();
        if stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush())
            .is_err()
        {
            // The agent cannot have heard, so only the status is left to stop the call.
            exit(2);
        }
    }
    mask(libc::SIG_UNBLOCK);
}

/// Ends the process at once. Freeing the runtime would only keep the agent waiting.
pub fn exit(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions, and nothing is left in a buffer.
    unsafe { libc::_exit(status) }
}
