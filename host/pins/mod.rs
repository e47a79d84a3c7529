//! Which layers of the constitution and which policy module a human has put in force.
//!
//! A pin is a small file in the state folder that names kept bytes by their SHA-256. Those bytes stay in
//! force whatever becomes of the file that they came from. Nothing here checks who is asking, or that the
//! bytes are valid: the commands that pin do both first.

pub mod organisation;

use crate::files::{Durability, if_present, read_at_most};
use crate::masked_path;
use crate::store::{Source, Store};
use crate::wire::{CONSTITUTION_PATH, Layer, LayerText, MAX_CONSTITUTION_BYTES, decode, sha256};
use crate::workspace::Workspace;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
/// The most of another project's rules that goes into the record of a call there.
const MAX_FOREIGN_BYTES: usize = 1024 * 1024;

/// What a pin is for.
#[derive(Clone, Copy, Debug)]
pub enum Slot<'a> {
    /// The constitution of one project, in all its worktrees.
    Project(&'a Workspace),
    /// The user's own rules for one project.
    Personal(&'a Workspace),
    /// The user's own rules for every project.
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

/// What a project's pins are filed under.
pub fn project_key(workspace: &Workspace) -> Option<String> {
    Some(sha256(
        workspace.project.as_ref()?.as_os_str().as_encoded_bytes(),
    ))
}

impl<'a> Slot<'a> {
    /// The slots of the layers that apply in a workspace.
    pub fn layers(workspace: &'a Workspace) -> [Self; 3] {
        [
            Self::User,
            Self::Project(workspace),
            Self::Personal(workspace),
        ]
    }

    pub fn layer(self) -> Layer {
        match self {
            Self::Project(_) => Layer::Project,
            Self::Personal(_) => Layer::Personal,
            Self::User => Layer::User,
            Self::Module => Layer::Named,
        }
    }

    /// The command that pins its file again.
    pub fn pin_command(self) -> &'static str {
        match self {
            Self::Project(_) => "sayso policy pin",
            Self::Personal(_) => "sayso policy pin --personal",
            Self::User => "sayso policy pin --user",
            Self::Module => "sayso module pin",
        }
    }

    /// The pin's name in the state folder. Outside a project there is no project's pin.
    fn name(self) -> Option<String> {
        let stem = match self {
            Self::Project(workspace) => project_key(workspace)?,
            Self::Personal(workspace) => project_key(workspace)? + ".personal",
            Self::User => "user".into(),
            Self::Module => "module".into(),
        };
        Some(format!("pins/{stem}.json"))
    }

    fn root(&self) -> Option<&Path> {
        match self {
            Self::Project(workspace) => workspace.roots.first().map(PathBuf::as_path),
            Self::Personal(_) | Self::User | Self::Module => None,
        }
    }

    /// Where the file that a pin was made from is now.
    pub fn path_of(self, pin: &Pin) -> PathBuf {
        let file = masked_path::unmask(&pin.file);
        self.root()
            .map_or_else(|| file.clone(), |root| root.join(&file))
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
        store.write(name, &masked_path::to_json(&pin)?, Durability::Synced)?;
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

/// The pins of the layers that apply in a workspace.
pub fn in_force<'a>(store: &Store, workspace: &'a Workspace) -> Result<Vec<(Slot<'a>, Pin)>> {
    let pinned = |slot: Slot<'a>| Some(slot.get(store).transpose()?.map(|pin| (slot, pin)));
    Slot::layers(workspace)
        .into_iter()
        .filter_map(pinned)
        .collect()
}

/// The pinned layers of a workspace.
pub fn layers(store: &Store, workspace: &Workspace) -> Result<Vec<(Layer, Source)>> {
    let pins = in_force(store, workspace)?.into_iter();
    Ok(pins
        .map(|(slot, pin)| (slot.layer(), Source::Kept(pin.digest)))
        .collect())
}

/// `files` together with the organisation's, which always applies.
pub fn with_organisation(mut files: Vec<(Layer, Source)>) -> Result<Source> {
    let file = organisation::read(organisation::CONSTITUTION)?;
    files.extend(file.map(|file| (Layer::Organisation, file)));
    Ok(Source::stack(files))
}

/// The files that are pinned for one project alone, for a session that started elsewhere.
pub fn texts_of(store: &Store, project: &Path) -> Result<Vec<LayerText>> {
    let workspace = Workspace {
        roots: Vec::new(),
        project: Some(project.into()),
    };
    let mut texts = Vec::new();
    for slot in [Slot::Project(&workspace), Slot::Personal(&workspace)] {
        let Some(pin) = slot.get(store)? else {
            continue;
        };
        let bytes = store.kept(&pin.digest)?;
        // They go into the record, which has no use for comments.
        let lines = decode(&bytes)
            .map_err(anyhow::Error::msg)?
            .split_inclusive(['\n', '\r']);
        let text: String = lines
            .filter(|line| !line.trim_start().starts_with('#'))
            .collect();
        ensure!(
            text.len() <= MAX_FOREIGN_BYTES,
            "they are larger than 1 MiB; start the session in that project"
        );
        texts.push(LayerText {
            layer: slot.layer(),
            text,
        });
    }
    Ok(texts)
}

/// The pinned policy module, else the built-in one.
pub fn module(store: &Store) -> Result<Source> {
    Ok(Slot::Module
        .get(store)?
        .map_or(Source::BuiltIn, |pin| Source::Kept(pin.digest)))
}

/// Sentences for the user, if a constitution file is not what is in force. It hashes the files, so it is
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
    let pins = in_force(store, workspace)?;
    let own = workspace
        .roots
        .first()
        .map(|root| root.join(CONSTITUTION_PATH));
    let is_unpinned = |own: &PathBuf| {
        let digest = digest_of(own);
        let covers = |(slot, pin): &(Slot, Pin)| {
            matches!(slot, Slot::Project(_)) || digest.as_ref() == Some(&pin.digest)
        };
        own.exists() && !pins.iter().any(covers)
    };
    let mut sentences = Vec::from_iter(own.filter(is_unpinned).map(|_| {
        format!("{CONSTITUTION_PATH} is not pinned, so it is not in force. Review and pin it with `sayso policy pin`.")
    }));
    for (slot, pin) in &pins {
        let state = match digest_of(&slot.path_of(pin)) {
            Some(digest) if digest == pin.digest => continue,
            Some(_) => "differs from its pin",
            None => "is gone or unreadable",
        };
        sentences.push(format!(
            "{} {state}. The pinned bytes stay in force until you run `{}`.",
            masked_path::unmask(&pin.file).display(),
            slot.pin_command()
        ));
    }
    sentences.extend(organisation::ignored());
    Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
}
