//! The `sayso` program.
//!
//! It has a C `main`, because the start-up code behind Rust's own reads the whole memory map to prepare
//! its message about stack overflows, and every hook call would pay for that.

#![no_main]

#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    // SAFETY: no other thread runs yet. A closed pipe or socket is then an error that can be reported.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // Unlike returning, this flushes standard output.
    std::process::exit(sayso::cli::main().into())
}
