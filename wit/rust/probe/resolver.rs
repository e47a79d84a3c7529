//! Follows the links in a path as the system would, and says what stands at its end.

use crate::wire::Kind;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// The most links in one path, as on Linux.
const MAX_LINKS: u32 = 40;

/// `path` with the links resolved in as much of it as exists.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    Resolver::default().real_path(path)
}

/// Resolves paths one component at a time, and looks at each folder only once.
#[derive(Default)]
pub struct Resolver {
    /// `None` where nothing stands.
    seen: BTreeMap<OsString, Option<FileType>>,
    /// The folder that the path in hand must not leave, unless that is the root.
    fence: Option<PathBuf>,
}

impl Resolver {
    /// As [`real_path`], for one of many.
    pub fn real_path(&mut self, path: &Path) -> Option<PathBuf> {
        self.resolve(Path::new("/"), &std::path::absolute(path).ok()?)
            .map(|(real, _)| real)
    }

    pub(super) fn resolve(&mut self, folder: &Path, path: &Path) -> Option<(PathBuf, Kind)> {
        self.fence = (folder != Path::new("/")).then(|| folder.into());
        let mut real = folder.into();
        let kind = self.follow(path, &mut real, Kind::Folder, &mut 0)?;
        Some((real, kind))
    }

    /// Moves `real`, which is of this `kind`, along `path`.
    pub(super) fn follow(
        &mut self,
        path: &Path,
        real: &mut PathBuf,
        mut kind: Kind,
        links: &mut u32,
    ) -> Option<Kind> {
        for component in path.components() {
            match component {
                Component::RootDir if self.fence.is_some() => return None,
                Component::ParentDir if self.fence.as_ref() == Some(real) => return None,
                Component::Prefix(_) | Component::RootDir => real.push(component),
                Component::CurDir => {}
                // What `..` means below a missing folder depends on what is created there first.
                Component::ParentDir if kind != Kind::Folder => return None,
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) => {
                    real.push(name);
                    kind = match kind {
                        Kind::Folder => self.step(real, links)?,
                        Kind::Dangling => Kind::Dangling,
                        Kind::File | Kind::Special | Kind::Missing => Kind::Missing,
                    };
                }
            }
        }
        Some(kind)
    }

    /// What stands at `real` itself, if anything. `None` if that cannot be seen.
    pub(super) fn file_type(&mut self, real: &Path) -> Option<Option<FileType>> {
        if let Some(found) = self.seen.get(real.as_os_str()) {
            return Some(*found);
        }
        let found = match fs::symlink_metadata(real) {
            Ok(metadata) => Some(metadata.file_type()),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(_) => return None,
        };
        Some(*self.seen.entry(real.into()).or_insert(found))
    }

    /// Looks at the last component of `real`, and follows it if it is a link.
    fn step(&mut self, real: &mut PathBuf, links: &mut u32) -> Option<Kind> {
        Some(match self.file_type(real)? {
            None => Kind::Missing,
            Some(found) if found.is_dir() => Kind::Folder,
            Some(found) if found.is_file() => Kind::File,
            Some(found) if found.is_symlink() => {
                *links += 1;
                // The links in /proc would describe this process, and not the agent's command.
                if *links > MAX_LINKS || real.starts_with("/proc") {
                    return None;
                }
                let target = fs::read_link(&real).ok()?;
                real.pop();
                match self.follow(&target, real, Kind::Folder, links)? {
                    Kind::Missing => Kind::Dangling,
                    kind => kind,
                }
            }
            Some(_) => Kind::Special,
        })
    }
}
