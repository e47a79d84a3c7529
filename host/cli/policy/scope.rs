//! The layers that a user can edit and pin: where each one's file is, and what is in force around it.

use crate::cli::overrides::current_folder;
use crate::pins::{self, Slot, organisation};
use crate::store::Source;
use crate::wire::{CONSTITUTION_PATH, Layer};
use crate::{Options, masked_path};
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// Chooses the layer that a command changes.
#[derive(Clone, Copy, Default, clap::Args)]
#[group(multiple = false)]
pub struct ScopeFlags {
    /// Change the project's .sayso/constitution.yaml, for everyone who pins it
    #[arg(long)]
    pub shared: bool,
    /// Change your rules for every project
    #[arg(long)]
    pub user: bool,
}

impl ScopeFlags {
    pub fn slot(self, options: &Options) -> Result<Slot<'_>> {
        let slot = match self {
            Self { user: true, .. } => Slot::User,
            Self { shared: true, .. } => Slot::Project(&options.workspace),
            Self { .. } => Slot::Personal(&options.workspace),
        };
        require_project(options, slot)
    }
}

pub fn require_project<'a>(options: &Options, slot: Slot<'a>) -> Result<Slot<'a>> {
    ensure!(
        matches!(slot, Slot::User) || options.workspace.project.is_some(),
        "this folder is not in a project; use --user for every project"
    );
    Ok(slot)
}

/// Where the project's constitution is or would be, as briefly as it can be named from here.
pub fn project_file(options: &Options) -> Result<PathBuf> {
    let here = current_folder()?;
    let root = (options.workspace.roots.first()).filter(|root| **root != here);
    Ok(root.map_or_else(
        || CONSTITUTION_PATH.into(),
        |root| root.join(CONSTITUTION_PATH),
    ))
}

/// Where a layer's file is or would be, if it has not been pinned from elsewhere.
pub fn usual_file(options: &Options, slot: Slot) -> Result<PathBuf> {
    Ok(match slot {
        Slot::Project(_) => project_file(options)?,
        // It lies outside the repository, so that no commit or clone can bring it.
        Slot::Personal(workspace) => {
            let name = workspace
                .project
                .as_deref()
                .and_then(Path::file_name)
                .map(|name| masked_path::mask(name.as_ref()));
            let key = pins::project_key(workspace).unwrap_or_default();
            let name = format!(
                "projects/{:.64}-{key:.8}.yaml",
                name.unwrap_or_default().to_string_lossy()
            );
            options.dirs.config.join(name)
        }
        Slot::User | Slot::Module => options.dirs.config.join("constitution.yaml"),
    })
}

/// The file that was pinned last if it is still there, else the usual one.
pub fn file_of(options: &Options, slot: Slot) -> Result<PathBuf> {
    let pin = slot.get(&options.store()).ok().flatten();
    let last = pin
        .map(|pin| slot.path_of(&pin))
        .filter(|file| file.exists());
    last.map_or_else(|| usual_file(options, slot), Ok)
}

/// The layer that a file is, which is the project's unless it lies in another's place.
pub fn layer_of(options: &Options, file: &Path) -> Layer {
    let is_file = |other: &Path| {
        fs::canonicalize(other)
            .is_ok_and(|other| fs::canonicalize(file).is_ok_and(|file| file == other))
    };
    if is_file(organisation::CONSTITUTION.as_ref()) {
        return Layer::Organisation;
    }
    let slots = [Slot::User, Slot::Personal(&options.workspace)].into_iter();
    let mut holding =
        slots.filter(|slot| file_of(options, *slot).is_ok_and(|other| is_file(&other)));
    holding.next().map_or(Layer::Project, Slot::layer)
}

/// What would be in force with `file` as this layer, or with none. That file comes last.
///
/// A project's layers are left out around the user's and the organisation's, which hold for others too.
pub fn stack_with(options: &Options, layer: Layer, file: Option<&Source>) -> Result<Source> {
    let store = options.store();
    let mut files = Vec::new();
    if layer != Layer::Organisation {
        files.extend(
            organisation::read(organisation::CONSTITUTION)?.map(|file| (Layer::Organisation, file)),
        );
    }
    let is_for_project = matches!(layer, Layer::Project | Layer::Personal);
    for slot in Slot::layers(&options.workspace) {
        // A damaged pin is mended by pinning again, so two of them must not stand in each other's way.
        if is_for_project
            && slot.layer() != layer
            && let Ok(Some(pin)) = slot.get(&store)
            && store.kept(&pin.digest).is_ok()
        {
            files.push((slot.layer(), Source::Kept(pin.digest)));
        }
    }
    files.extend(file.map(|file| (layer, file.clone())));
    Ok(if files.is_empty() {
        Source::BuiltIn
    } else {
        Source::Stack(files)
    })
}
