//! Puts Sayso's hooks into the agents' settings and takes them out again.

use crate::Options;

/// Adds Sayso's binary and the agents' hook files to what the gate guards.
pub fn guard(options: &mut Options) {
    options.own.extend(std::env::current_exe());
}
