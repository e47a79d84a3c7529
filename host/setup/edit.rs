//! One change to one of the user's files, and the receipt that lets `uninstall` undo it byte for byte.

use super::obstacle::settings_obstacle;
use crate::agents::settings_file::read;
use crate::files::{self, Durability, if_present};
use crate::store::Store;
use crate::wire::sha256;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, chown};
use std::path::{Path, PathBuf};

/// The longest chain of links that is followed, as in Linux.
const MAX_LINKS: usize = 40;
const RECEIPT_VERSION: u32 = 1;

/// What a file was like before Sayso's hooks went in, as far as its text no longer tells. It holds none
/// of the settings, which may be secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    /// Whether there was no file.
    pub missing: bool,
    /// Its text, if that was only white space.
    pub blank: Option<String>,
    /// What stood between the brackets of each object and list that had no member, by dotted key.
    pub hollow: BTreeMap<String, String>,
    /// The folders above it that did not exist, innermost first.
    folders: Vec<PathBuf>,
}

impl Receipt {
    fn name(path: &Path) -> String {
        format!(
            "installed/{}.json",
            sha256(path.as_os_str().as_encoded_bytes())
        )
    }

    /// The receipt for a file that holds no hooks yet, and has this text.
    pub fn new(path: &Path, text: Option<&str>) -> Self {
        let target = target(path);
        let folders = target
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.exists());
        Self {
            version: RECEIPT_VERSION,
            missing: text.is_none(),
            blank: text.filter(|text| is_blank(text)).map(String::from),
            hollow: BTreeMap::new(),
            folders: folders.map(PathBuf::from).collect(),
        }
    }

    /// The stored receipt. Without one the hooks still come out, and at worst an empty `{}` stays.
    pub fn of(path: &Path, store: &Store) -> Option<Self> {
        let receipt: Self = serde_json::from_slice(&store.read(Self::name(path)).ok()??).ok()?;
        (receipt.version == RECEIPT_VERSION).then_some(receipt)
    }
}

pub fn is_blank(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim().is_empty()
}

/// The file that `path` leads to, which need not exist. Replacing it keeps the links.
pub fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow)
        .take(MAX_LINKS)
        .last()
        .unwrap_or_default()
}

/// A file's text now and as it is to be. `None` is no file.
#[derive(Debug)]
pub struct Edit {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The change in a few lines, for people.
    pub gist: Vec<String>,
    /// The receipt to keep from now on. With none, any stored one is used up.
    pub receipt: Option<Receipt>,
    /// Whether other users must be able to read the file, if it is new.
    pub is_shared: bool,
}

impl Edit {
    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    /// Makes the change in one step.
    pub fn apply(&self, store: &Store) -> Result<()> {
        let Self {
            path,
            before,
            after,
            receipt,
            gist: _,
            is_shared,
        } = self;
        ensure!(
            read(path)? == *before,
            "{} has changed since it was read; run this again",
            path.display()
        );
        if let Some(obstacle) = settings_obstacle(&target(path)) {
            bail!("cannot change {}, because {obstacle}", path.display());
        }
        if let Some(receipt) = receipt {
            store.write(
                Receipt::name(path),
                &serde_json::to_vec(receipt)?,
                Durability::Synced,
            )?;
        }
        let written = match after {
            Some(text) => write(&target(path), text, *is_shared),
            None => fs::remove_file(target(path)),
        };
        written.with_context(|| format!("cannot write {}", path.display()))?;
        if let (None, Some(used)) = (receipt, Receipt::of(path, store)) {
            // A folder that has been filled since refuses to go, as it should.
            let _ = used.folders.iter().try_for_each(fs::remove_dir);
            let _ = fs::remove_file(store.path(Receipt::name(path)));
        }
        Ok(())
    }
}

fn write(path: &Path, text: &str, is_shared: bool) -> std::io::Result<()> {
    let (folder_mode, mode) = if is_shared {
        (0o755, 0o644)
    } else {
        (0o700, 0o600)
    };
    let old = if_present(fs::metadata(path))?;
    DirBuilder::new()
        .recursive(true)
        .mode(folder_mode)
        .create(path.parent().unwrap_or(path))?;
    files::write_via(path, text.as_bytes(), mode, Durability::Synced, |draft| {
        if let Some(old) = old {
            // Only root can give a file away, and only root would otherwise take it from its owner.
            let _ = chown(draft, Some(old.uid()), Some(old.gid()));
            fs::set_permissions(draft, old.permissions())?;
        }
        fs::rename(draft, path)
    })
}
