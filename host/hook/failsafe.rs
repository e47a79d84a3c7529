//! Sees that the agent gets exactly one answer, and gets it in time.
//!
//! Most agents run the call when a hook times out or crashes. So an answer lies ready from the start, and a
//! signal handler sends it if the deadline passes or the process is about to die. A watchdog thread would
//! cost every call its start-up.

use crate::agents::HOOK_TIMEOUT;
use std::ffi::{CString, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStringExt;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Duration;
use std::{mem, ptr};

/// Leaves the model its 30 seconds and the log its 3, and the agent time to hear the answer.
const DEADLINE: Duration = HOOK_TIMEOUT.saturating_sub(Duration::from_secs(15));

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

/// What is done if the hook is stopped before it has answered. All of it is made in advance, since a signal
/// handler may not allocate.
pub struct LastResort {
    answer: String,
    /// The command that the process then becomes, as `execv` takes it. Its words are never freed.
    command: Vec<*const libc::c_char>,
}

impl LastResort {
    /// After `answer`, this program is run anew with `arguments`.
    pub fn new(answer: String, arguments: impl Iterator<Item = OsString>) -> Self {
        let program = std::env::current_exe().unwrap_or_default().into_os_string();
        let command = std::iter::once(program)
            .chain(arguments)
            .map(|word| CString::new(word.into_vec()).map(|word| word.into_raw().cast_const()))
            .chain([Ok(ptr::null())])
            .collect::<Result<_, _>>()
            .unwrap_or_default();
        Self { answer, command }
    }
}

/// What lies ready. Whoever takes it is the one who answers. It is never freed.
static READY: AtomicPtr<LastResort> = AtomicPtr::new(ptr::null_mut());

extern "C" fn give_up(_signal: libc::c_int) {
    crate::runtime::suspect_code_in_use();
    // SAFETY: `prepare` stores only leaked boxes, whose command is empty or ends in a null pointer, and
    // `write` and `execv` may be called in a signal handler.
    unsafe {
        let ready = READY.swap(ptr::null_mut(), Ordering::SeqCst).as_ref();
        if let Some(LastResort { answer, command }) = ready {
            if libc::write(libc::STDOUT_FILENO, answer.as_ptr().cast(), answer.len()) < 0 {
                exit(2);
            }
            if let Some(program) = command.first() {
                libc::execv(*program, command.as_ptr());
            }
        }
    }
    exit(0)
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

/// Starts the clock, with `last_resort` ready.
pub fn arm(last_resort: LastResort) {
    prepare(last_resort);
    exit_within(DEADLINE);
}

/// Sees that the process ends by then, with what lies ready if anything does.
pub fn exit_within(deadline: Duration) {
    // SAFETY: zeroes are a valid `sigaction`, and the handler does only what is safe in one.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = give_up as extern "C" fn(libc::c_int) as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK;
        libc::sigfillset(&raw mut action.sa_mask);
        for signal in SIGNALS {
            libc::sigaction(signal, &raw const action, ptr::null_mut());
        }
        libc::alarm(deadline.as_secs() as u32);
    }
    // The agent may have left them blocked.
    mask(libc::SIG_UNBLOCK);
}

/// Replaces what lies ready.
pub fn prepare(last_resort: LastResort) {
    READY.store(Box::into_raw(Box::new(last_resort)), Ordering::SeqCst);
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
