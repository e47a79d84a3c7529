//! Looks up users and hosts in the system's name services.
//!
//! glibc answers through shared modules, which a statically linked program can load only while the system has
//! the very glibc that it was linked with. Such a program asks `getent`, which always fits the system.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

/// The entries for `key`, a line each. An unknown key has none.
pub fn look_up(database: &str, key: &str) -> io::Result<Vec<u8>> {
    let found = Command::new("/usr/bin/getent").args(["--", database, key]).env_clear().output();
    let unusable = |error| io::Error::other(format!("cannot run /usr/bin/getent: {error}"));
    found.map(|found| found.stdout).map_err(unusable)
}

/// The user's home folder: `$HOME`, or else the account's.
pub fn home() -> Option<PathBuf> {
    if cfg!(static_glibc) && std::env::var_os("HOME").is_none_or(|home| home.is_empty()) {
        account_home()
    } else {
        std::env::home_dir()
    }
}

fn account_home() -> Option<PathBuf> {
    let entry = look_up("passwd", &rustix::process::getuid().as_raw().to_string()).ok()?;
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
