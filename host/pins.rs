//! Which constitution and policy module a human has put in force.
//!
//! A pin is a small file in the state folder that names kept bytes by their SHA-256. Those bytes stay in
//! force whatever becomes of the file that they came from. Nothing here checks who is asking, or that the
//! bytes are valid: the commands that pin do both first.

use crate::files::{Durability, if_present, read_at_most};
use crate::store::{Source, Store};
use crate::wire::{CONSTITUTION_PATH, MAX_CONSTITUTION_BYTES, sha256};
use crate::workspace::Workspace;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

/// What a pin is for.
#[derive(Clone, Copy, Debug)]
pub enum Slot<'a> {
    /// The constitution of one project, in all its worktrees.
    Project(&'a Workspace),
    /// The constitution of every project that has none of its own.
    User,
    /// The policy module.
    Module,
}

/// One pin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    version: u32,
    pub digest: String,
    /// Where the bytes came from: from the worktree's root for a project's own file, else absolute.
    pub file: PathBuf,
}

impl Slot<'_> {
    /// The pin's name in the state folder. Outside a project there is no project's pin.
    fn name(self) -> Option<String> {
        let stem = match self {
            Self::Project(workspace) => {
                sha256(workspace.project.as_ref()?.as_os_str().as_encoded_bytes())
            }
            Self::User => "user".into(),
            Self::Module => "module".into(),
        };
        Some(format!("pins/{stem}.json"))
    }

    fn root(&self) -> Option<&Path> {
        match self {
            Self::Project(workspace) => workspace.roots.first().map(PathBuf::as_path),
            Self::User | Self::Module => None,
        }
    }

    /// Where the file that a pin was made from is now.
    pub fn path_of(self, pin: &Pin) -> PathBuf {
        self.root()
            .map_or_else(|| pin.file.clone(), |root| root.join(&pin.file))
    }

    /// The pin, if there is one. One that cannot be read is an error, since what is behind it may be laxer.
    pub fn get(self, store: &Store) -> Result<Option<Pin>> {
        let Some(name) = self.name() else {
            return Ok(None);
        };
        let Some(bytes) = store.read(&name)? else {
            return Ok(None);
        };
        let damaged = || {
            format!(
                "the pin {} is damaged; pin again",
                store.path(&name).display()
            )
        };
        let pin: Pin = serde_json::from_slice(&bytes).with_context(damaged)?;
        ensure!(
            pin.version == VERSION,
            "{} has version {}, and this Sayso reads {VERSION}",
            store.path(&name).display(),
            pin.version
        );
        ensure!(
            pin.digest.len() == 64 && pin.digest.bytes().all(|b| b.is_ascii_hexdigit()),
            damaged()
        );
        Ok(Some(pin))
    }

    /// Keeps a file's bytes and puts them in force.
    pub fn set(self, store: &Store, source: &Source) -> Result<Pin> {
        let Source::File {
            path,
            digest,
            bytes,
        } = source
        else {
            bail!("only a file can be pinned")
        };
        let name = self
            .name()
            .context("this folder is not in a project; use --user to pin for every project")?;
        // The file itself may be a link that a branch retargets, so only its folder is resolved.
        let path = std::path::absolute(path)?;
        let resolved = || {
            Some(
                fs::canonicalize(path.parent()?)
                    .ok()?
                    .join(path.file_name()?),
            )
        };
        let path = resolved().unwrap_or(path.clone());
        let file = self
            .root()
            .and_then(|root| path.strip_prefix(root).ok())
            .unwrap_or(&path);
        // Pinning again also mends kept bytes that have been altered.
        if store.kept(digest).is_err() {
            store.write(format!("kept/{digest}"), bytes, Durability::Synced)?;
        }
        let pin = Pin {
            version: VERSION,
            digest: digest.clone(),
            file: file.to_string_lossy().as_ref().into(),
        };
        store.write(name, &serde_json::to_vec(&pin)?, Durability::Synced)?;
        Ok(pin)
    }

    /// Removes the pin, and says whether there was one.
    pub fn clear(self, store: &Store) -> Result<bool> {
        let Some(path) = self.name().map(|name| store.path(name)) else {
            return Ok(false);
        };
        let removed = if_present(fs::remove_file(&path));
        Ok(removed
            .with_context(|| format!("cannot remove {}", path.display()))?
            .is_some())
    }
}

/// The pin of the constitution in force: the project's, else the user's.
pub fn in_force<'a>(store: &Store, workspace: &'a Workspace) -> Result<Option<(Slot<'a>, Pin)>> {
    for slot in [Slot::Project(workspace), Slot::User] {
        if let Some(pin) = slot.get(store)? {
            return Ok(Some((slot, pin)));
        }
    }
    Ok(None)
}

/// The project's pinned constitution, else the user's, else the built-in one.
pub fn constitution(store: &Store, workspace: &Workspace) -> Result<Source> {
    Ok(in_force(store, workspace)?.map_or(Source::BuiltIn, |(_, pin)| Source::Kept(pin.digest)))
}

/// The pinned policy module, else the built-in one.
pub fn module(store: &Store) -> Result<Source> {
    Ok(Slot::Module
        .get(store)?
        .map_or(Source::BuiltIn, |pin| Source::Kept(pin.digest)))
}

/// A sentence for the user, if a constitution file is not what is in force. It hashes the file, so it is
/// for the start of a session and not for every call.
pub fn drift(store: &Store, workspace: &Workspace) -> Result<Option<String>> {
    let digest_of = |path: &Path| {
        // Opening a pipe would wait for a writer.
        let bytes = path
            .is_file()
            .then(|| read_at_most(path, MAX_CONSTITUTION_BYTES).ok())
            .flatten();
        bytes.as_deref().map(sha256)
    };
    let pinned = in_force(store, workspace)?;
    if !matches!(pinned, Some((Slot::Project(_), _)))
        && let Some(own) = workspace
            .roots
            .first()
            .map(|root| root.join(CONSTITUTION_PATH))
            .filter(|own| own.exists())
        && pinned
            .as_ref()
            .is_none_or(|(_, pin)| digest_of(&own).as_ref() != Some(&pin.digest))
    {
        return Ok(Some(format!(
            "{CONSTITUTION_PATH} is not pinned, so it is not in force. Review and pin it with `sayso policy pin`."
        )));
    }
    let Some((slot, pin)) = pinned else {
        return Ok(None);
    };
    let state = match digest_of(&slot.path_of(&pin)) {
        Some(digest) if digest == pin.digest => return Ok(None),
        Some(_) => "differs from its pin",
        None => "is gone or unreadable",
    };
    let flag = if matches!(slot, Slot::User) {
        " --user"
    } else {
        ""
    };
    Ok(Some(format!(
        "{} {state}. The pinned bytes stay in force until you run `sayso policy pin{flag}`.",
        pin.file.display()
    )))
}
