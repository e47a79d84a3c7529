//! The `sayso` program.

/// musl's own allocator maps and unmaps memory some ninety times in one hook call.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::process::ExitCode {
    u8::from(sayso::cli::main()).into()
}
