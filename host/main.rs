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

/// Loading a shared library takes a twentieth of a hook call, so the two that Rust would add to the C
/// library are done without.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod built_in {
    // The unwinder, in place of libgcc_s.
    #[link(name = "gcc_eh", kind = "static", modifiers = "+whole-archive")]
    unsafe extern "C" {}

    /// All that is needed of libm: the progress bar's estimate uses it.
    #[unsafe(no_mangle)]
    extern "C" fn pow(base: f64, exponent: f64) -> f64 {
        libm::pow(base, exponent)
    }
}
