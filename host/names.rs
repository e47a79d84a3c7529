//! Looks up users and hosts in the system's name services.
//!
//! glibc answers through shared modules, which a statically linked program can load only while the system has
//! the very glibc that it was linked with. Such a program asks `getent`, which always fits the system.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

/// The entries for `key`, a line each, or `None` where the C library is to be asked: in a program that is not
/// static, and on a system so bare that it has no working `getent`.
pub fn look_up(database: &str, key: &str) -> Option<Vec<u8>> {
    /// The status for a key that has no entry.
    const UNKNOWN: i32 = 2;
    // It keeps the environment, where the resolver has settings.
    let getent = || Command::new("/usr/bin/getent").args(["--", database, key]).output().ok();
    let found = cfg!(static_glibc).then(getent)??;
    matches!(found.status.code(), Some(0 | UNKNOWN)).then_some(found.stdout)
}

/// The user's home folder: `$HOME`, or else the account's.
pub fn home() -> Option<PathBuf> {
    std::env::var_os("HOME").filter(|home| !home.is_empty()).map(PathBuf::from).or_else(account_home)
}

fn account_home() -> Option<PathBuf> {
    let Some(entry) = look_up("passwd", &rustix::process::getuid().as_raw().to_string()) else {
        return std::env::home_dir();
    };
    Some(OsStr::from_bytes(entry.split(|byte| *byte == b':').nth(5)?).into())
}

#[cfg(all(test, static_glibc))]
mod tests {
    use super::*;

    #[test]
    fn the_accounts_home_is_the_one_that_the_shell_finds() {
        let shell = Command::new("bash").args(["-c", "printf %s ~"]).env_remove("HOME").output().unwrap();
        // For a user with no account, bash makes do with the root folder.
        assert_eq!(account_home().unwrap_or("/".into()), OsStr::from_bytes(&shell.stdout));
    }
}
