//! How long a provider is waited for and how much of it is read, be it a server or a program.

use crate::wire::{Failure, FailureCode};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// The largest response that is read.
pub(super) const MAX_BODY_BYTES: usize = 1024 * 1024;

/// The time until `deadline`, if there is any.
pub(super) fn left(deadline: Instant) -> Result<Duration, Failure> {
    deadline
        .checked_duration_since(Instant::now())
        .filter(|left| !left.is_zero())
        .ok_or_else(timeout)
}

/// The result of `work`, unless the deadline comes first. The caller sees to it that late work ends.
pub(super) fn within<T: Send + 'static>(
    deadline: Instant,
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let (sender, receiver) = channel();
    // A thread that does not start drops its sender, as one that panics does.
    let _ = std::thread::Builder::new().spawn(move || drop(sender.send(work())));
    receiver
        .recv_timeout(left(deadline)?)
        .map_err(|error| match error {
            RecvTimeoutError::Timeout => timeout(),
            RecvTimeoutError::Disconnected => {
                FailureCode::ModelError.because("the thread that reads the answer failed")
            }
        })?
}

pub(super) fn timeout() -> Failure {
    FailureCode::Timeout.because("no whole answer came within `timeoutMs`")
}

pub(super) fn too_large() -> Failure {
    FailureCode::ReplyTooLarge.because(format!(
        "the response is over {} KiB",
        MAX_BODY_BYTES / 1024
    ))
}
