//! Finds the files that may not be copied because of another name that they have.

use super::scan::{Found, Scanner};
use crate::wire::Omission;
use anyhow::Result;
use ignore::WalkBuilder;
use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// Deep enough for `~/.config/gh/hosts.yml`.
const DEPTH_IN_HOME: usize = 3;

/// A device and a file's number on it.
type Inode = (u64, u64);

pub fn inode(metadata: &Metadata) -> Inode {
    (metadata.dev(), metadata.ino())
}

/// Which of `files` are also a secret or a denied file, in the project or among the user's dotfiles.
pub fn withheld<'f>(
    files: impl Iterator<Item = &'f Found>,
    scanner: &mut Scanner,
) -> Result<HashMap<Inode, Omission>> {
    let linked = files.filter(|found| found.metadata.is_file() && found.metadata.nlink() > 1);
    let linked: HashSet<_> = linked.map(|found| inode(&found.metadata)).collect();
    if linked.is_empty() {
        return Ok(HashMap::new());
    }
    let in_project = scanner.workspace_files()?.into_iter();
    let in_home = std::env::home_dir().into_iter().flat_map(dotfiles);
    let (names, inodes): (Vec<String>, Vec<Inode>) = in_project
        .map(|found| (found.path, inode(&found.metadata)))
        .chain(in_home)
        .filter(|(_, inode)| linked.contains(inode))
        .map(|(path, inode)| (path.to_string_lossy().into_owned(), inode))
        .unzip();
    let classes = inodes.into_iter().zip(scanner.classify(&names)?);
    Ok(classes
        .filter_map(|(inode, class)| Some((inode, Omission::for_class(class)?)))
        .collect())
}

fn dotfiles(home: PathBuf) -> impl Iterator<Item = (PathBuf, Inode)> {
    let home = crate::probe::real_path(&home).unwrap_or(home);
    WalkBuilder::new(home)
        .standard_filters(false)
        .max_depth(Some(DEPTH_IN_HOME))
        .filter_entry(|entry| {
            entry.depth() != 1 || entry.file_name().as_encoded_bytes().starts_with(b".")
        })
        .build()
        .flatten()
        .filter_map(|entry| Some((entry.path().into(), inode(&entry.metadata().ok()?))))
}
