//! The `sayso` program.

fn main() -> std::process::ExitCode {
    u8::from(sayso::cli::main()).into()
}
