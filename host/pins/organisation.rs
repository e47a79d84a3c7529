//! The files that a machine's administrator provides. One counts only if root alone can change it.

use crate::files::{if_present, read_at_most};
use crate::store::Source;
use crate::wire::{MAX_CONSTITUTION_BYTES, decode, sha256};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub const FOLDER: &str = "/etc/sayso";
/// The organisation's layer.
pub const CONSTITUTION: &str = "/etc/sayso/constitution.yaml";
/// The leading words that an image approves.
pub const APPROVALS: &str = "/etc/sayso/approvals.yaml";

/// What the organisation's layer leaves open to users.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct OrganisationLimits {
    pub enforce: bool,
    pub lasting_approvals: bool,
}

impl Default for OrganisationLimits {
    fn default() -> Self {
        Self {
            enforce: true,
            lasting_approvals: true,
        }
    }
}

/// The file or folder by which someone other than root could change what `path` holds.
fn weak_spot(path: &Path) -> Option<PathBuf> {
    let real = fs::canonicalize(path).ok()?;
    let is_roots = |path: &&Path| {
        fs::metadata(path).is_ok_and(|entry| entry.uid() == 0 && entry.mode() & 0o022 == 0)
    };
    let spots = [Some(&*real), real.parent(), path.parent()];
    spots
        .into_iter()
        .flatten()
        .find(|spot| !is_roots(spot))
        .map(PathBuf::from)
}

/// One of the files, if it is there and counts. One that cannot be read is an error, since it may deny.
pub fn read(path: &str) -> Result<Option<Source>> {
    let path = Path::new(path);
    let unreadable = || format!("cannot read {}", path.display());
    let found = if_present(fs::metadata(path)).with_context(unreadable)?;
    if found.is_none() || weak_spot(path).is_some() {
        return Ok(None);
    }
    let bytes = read_at_most(path, MAX_CONSTITUTION_BYTES).with_context(unreadable)?;
    Ok(Some(Source::File {
        path: path.into(),
        digest: sha256(&bytes),
        bytes,
    }))
}

/// A sentence for each file that is there and does not count.
pub fn ignored() -> impl Iterator<Item = String> {
    [CONSTITUTION, APPROVALS].into_iter().filter_map(|path| {
        let spot = weak_spot(path.as_ref())?;
        Some(format!(
            "{path} is ignored, because someone other than root can change {0}. As root, run \
             `chown root {0} && chmod go-w {0}`.",
            spot.display()
        ))
    })
}

/// A file that cannot be read leaves nothing open.
pub fn limits() -> OrganisationLimits {
    let given = match read(CONSTITUTION) {
        Ok(Some(Source::File { bytes, .. })) => {
            (decode(&bytes).ok()).and_then(|text| serde_yaml::from_str(text).ok())
        }
        Ok(_) => Some(OrganisationLimits::default()),
        Err(_) => None,
    };
    given.unwrap_or(OrganisationLimits {
        enforce: false,
        lasting_approvals: false,
    })
}
