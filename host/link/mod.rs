//! How the `sayso` program is linked on Linux. Part of the build script.
//!
//! Most of a hook call is the kernel mapping code, so the program is linked to have little of it mapped. That
//! is asked for here, since `cargo install` reads no settings of a repository or a package. Linkers and C
//! libraries differ, so each step is taken only if a small program that is linked with it runs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The functions that a hook runs, which `tests/bench/hot-code` lists. A stale line costs only speed.
const HOT_CODE: &str = "host/link/hot-code.ld";
/// What Rust's standard library asks the linker for, always as shared libraries.
const LIBRARIES: [&str; 7] = ["gcc_s", "util", "rt", "pthread", "m", "dl", "c"];

pub fn for_a_quick_start() -> io::Result<()> {
    if var("CARGO_CFG_TARGET_OS") != "linux" || var("CARGO_CFG_TARGET_ENV") != "gnu" {
        return Ok(());
    }
    let out = PathBuf::from(var("OUT_DIR"));
    let mut taken = Vec::new();
    let mut take = |step: &[String]| {
        let works = runs(&out, &[&taken, step].concat());
        if works {
            taken.extend_from_slice(step);
        }
        works
    };

    // When a checkout has moved, Cargo corrects only the paths that lead into this folder.
    let script = out.join("hot-code.ld");
    println!("cargo::rerun-if-changed={HOT_CODE}");
    fs::write(&script, fs::read(HOT_CODE)?)?;
    take(&[format!("-T{}", script.display())]);
    // A fixed address leaves nothing to relocate.
    let is_static = var("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        || take(&["-no-pie".into()])
            && take(&["-static".into(), format!("-L{}", stand_ins(&out)?.display())]);
    if is_static {
        println!("cargo::rustc-cfg=static_glibc");
    }
    for argument in taken {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

fn var(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// A folder of linker scripts that are named like the shared libraries and lead to the static ones. Before
/// glibc 2.34 threads were in another archive, which is unsafe to link in part, so there the trial fails.
fn stand_ins(out: &Path) -> io::Result<PathBuf> {
    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    for name in LIBRARIES {
        fs::write(folder.join(format!("lib{name}.so")), "GROUP(-l:libm.a -l:libc.a -lgcc_eh -lgcc)\n")?;
    }
    Ok(folder)
}

/// Whether a program runs once it is linked with `arguments`, under the same compiler, linker and flags as `sayso`.
fn runs(out: &Path, arguments: &[String]) -> bool {
    let source = out.join("trial.rs");
    let mut rustc = Command::new(var("RUSTC"));
    rustc.arg(&source).arg("--out-dir").arg(out).args(["--target", &var("TARGET")]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|ran| ran.status.success());
    fs::write(&source, "fn main() { let _ = std::thread::spawn(|| ()).join(); }\n").is_ok()
        && succeeds(&mut rustc)
        && succeeds(&mut Command::new(out.join("trial")))
}
