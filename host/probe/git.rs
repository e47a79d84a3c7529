//! Reads a repository's branches from git's own files, without running git.

use crate::wire::Branches;
use std::fs;
use std::io::Read;
use std::path::Path;

/// The most remotes whose default branch is read.
const MAX_REMOTES: usize = 200;
/// The most bytes read from one of git's one-line files.
const MAX_GIT_LINE: u64 = 4096;

pub(super) fn branches(folder: &Path) -> Option<Branches> {
    let marker = folder
        .ancestors()
        .map(|folder| folder.join(".git"))
        .find(|marker| marker.exists())?;
    let git = if marker.is_dir() {
        marker
    } else {
        marker.with_file_name(line(&marker)?.strip_prefix("gitdir: ")?)
    };
    let current = line(&git.join("HEAD"))?
        .strip_prefix("ref: refs/heads/")
        .map(String::from);
    // With the reftable format, HEAD is a stub and the branches are in binary files.
    if current.as_deref() == Some(".invalid") {
        return None;
    }
    let common =
        line(&git.join("commondir")).map_or_else(|| git.clone(), |common| git.join(common));
    let remotes = fs::read_dir(common.join("refs/remotes"))
        .into_iter()
        .flatten()
        .flatten();
    let default = |remote: fs::DirEntry| {
        let head = line(&remote.path().join("HEAD"))?;
        Some(
            head.strip_prefix("ref: refs/remotes/")?
                .strip_prefix(remote.file_name().to_str()?)?
                .strip_prefix('/')?
                .to_owned(),
        )
    };
    let mut defaults: Vec<String> = remotes.take(MAX_REMOTES).filter_map(default).collect();
    defaults.sort_unstable();
    defaults.dedup();
    Some(Branches { current, defaults })
}

fn line(file: &Path) -> Option<String> {
    // Opening a pipe would wait for ever.
    let file = fs::File::open(Some(file).filter(|file| file.is_file())?).ok()?;
    let mut text = String::new();
    file.take(MAX_GIT_LINE).read_to_string(&mut text).ok()?;
    Some(text.trim_end().into())
}
