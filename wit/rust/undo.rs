//! What the component and the host say to each other about copies of files, and the copies' limits.

use super::mirror::wit_enum;
use super::{QueryKind, detailed_key};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// The key under which an effect carries the sentences about what its call puts at stake. No rule sees it.
pub const AT_STAKE: &str = "at_stake";

wit_enum! {
    /// What a path is to a copy.
    FileClass {
        Work = "work",
        Protected = "protected",
        Secret = "secret",
        Denied = "denied",
        Output = "output",
        Cache = "cache",
    }
}

/// Asks for a copy of what a call is about to remove or replace. The host answers once the copy is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keep {
    pub losses: Vec<Loss>,
}

impl QueryKind for Keep {
    const KIND: &'static str = "keep";
    const MAX: usize = 1;
    type Value = Kept;

    fn key(&self) -> Cow<'_, str> {
        detailed_key(&counted(self.losses.len() as u64, "operand"), &self.losses)
    }
}

/// The files that one operand puts at stake.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loss {
    /// Absolute, with no link above its last component.
    pub path: String,
    /// Unless empty, a shell's glob below `path`, in which `**` is any number of folders.
    /// Before the first `**`, a hidden name is matched only by a leading dot.
    pub pattern: String,
    pub scope: LossScope,
    /// True if the files are written to, so that a link stands for its target.
    pub replaces: bool,
}

/// Which files of a folder are at stake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LossScope {
    /// None: only the entry itself.
    Entry,
    Tree,
    /// Those that no commit holds, by their state in git.
    Unsaved {
        changed: bool,
        untracked: bool,
        ignored: bool,
    },
}

impl LossScope {
    /// All that git could not give back.
    pub const UNSAVED: Self = Self::Unsaved {
        changed: true,
        untracked: true,
        ignored: true,
    };
}

/// The answer to [`Keep`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kept {
    /// How long the copy stays.
    pub days: u32,
    /// One for each loss, in order.
    pub stakes: Vec<Stake>,
}

/// What one [`Loss`] comes to. The counts leave out folders, and what a build or an install remakes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stake {
    /// Without those that an earlier loss has counted, as are the next three.
    pub files: u64,
    pub bytes: u64,
    /// For a loss that `replaces`, only the files that were not copied are looked up in git.
    pub not_in_git: u64,
    pub copied: u64,
    /// Whether it also takes something that is remade.
    pub remade: bool,
    /// How many files are neither in git nor copied.
    pub lost: u64,
    /// The first of those, by its absolute path.
    pub first_lost: Option<(String, Omission)>,
    /// True if the search for a pattern's matches was cut short.
    pub partial: bool,
    /// True if one of its files is secret, denied or protected.
    pub guarded: bool,
}

impl Stake {
    /// What two losses come to together.
    pub fn and(self, other: &Self) -> Self {
        Self {
            files: self.files.saturating_add(other.files),
            bytes: self.bytes.saturating_add(other.bytes),
            not_in_git: self.not_in_git.saturating_add(other.not_in_git),
            copied: self.copied.saturating_add(other.copied),
            remade: self.remade || other.remade,
            lost: self.lost.saturating_add(other.lost),
            first_lost: self.first_lost.or_else(|| other.first_lost.clone()),
            partial: self.partial || other.partial,
            guarded: self.guarded || other.guarded,
        }
    }
}

/// Why a file is not in a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    Secret,
    Denied,
    FileLimit,
    CopyLimit,
    StoreLimit,
    DiskFull,
    TooMany,
    OutOfTime,
    Unreadable,
    Unwritable,
}

impl Omission {
    /// Why what is of this class is never copied, if it is not.
    pub fn for_class(class: FileClass) -> Option<Self> {
        match class {
            FileClass::Secret => Some(Self::Secret),
            FileClass::Denied => Some(Self::Denied),
            FileClass::Work | FileClass::Protected | FileClass::Output | FileClass::Cache => None,
        }
    }

    /// A clause that follows "because".
    pub fn reason(self) -> &'static str {
        match self {
            Self::Secret => "it may hold a secret",
            Self::Denied => "the agent may not read it",
            Self::FileLimit => "it is larger than `undoLimits.fileMb`",
            Self::CopyLimit => "the copy would be larger than `undoLimits.callMb`",
            Self::StoreLimit => "the last day's copies leave too little of `undoLimits.totalMb`",
            Self::DiskFull => "the disk is nearly full",
            Self::TooMany => "there are too many files",
            Self::OutOfTime => "copying took too long",
            Self::Unreadable => "it cannot be read",
            Self::Unwritable => "Sayso's state folder cannot be written",
        }
    }
}

/// Asks which files `sayso undo` would write if it ran in `folder` with these operands. The answer is their
/// absolute paths.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restores {
    pub folder: String,
    pub operands: Vec<String>,
}

impl Restores {
    /// An answer stops at the first path beyond this many.
    pub const MAX_PATHS: usize = 500;
}

impl QueryKind for Restores {
    const KIND: &'static str = "restores";
    const MAX: usize = 4;
    type Value = Vec<String>;

    fn key(&self) -> Cow<'_, str> {
        detailed_key(&self.folder, &self.operands)
    }
}

/// How long copies stay, and how large they may be, in units of 2²⁰ bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "{days: N, totalMb: N, callMb: N, fileMb: N}"
)]
pub struct UndoLimits {
    pub days: std::num::NonZeroU32,
    pub total_mb: u32,
    /// What one copy may add, at a call or at a prompt.
    pub call_mb: u32,
    pub file_mb: u32,
}

impl Default for UndoLimits {
    fn default() -> Self {
        Self {
            days: std::num::NonZeroU32::MIN.saturating_add(6),
            total_mb: 2048,
            call_mb: 512,
            file_mb: 256,
        }
    }
}

/// A size as people write it: `12 bytes`, `3.4 kB`, `38 MB`.
pub fn size_in_words(bytes: u64) -> String {
    let units = [(30, "GB"), (20, "MB"), (10, "kB")];
    let Some((shift, unit)) = units.into_iter().find(|(shift, _)| bytes >> shift > 0) else {
        return counted(bytes, "byte");
    };
    match bytes.saturating_mul(10) >> shift {
        tenths @ ..100 if tenths % 10 != 0 => format!("{}.{} {unit}", tenths / 10, tenths % 10),
        tenths => format!("{} {unit}", (tenths + 5) / 10),
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
