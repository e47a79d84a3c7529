//! The layers of a constitution, and the form in which several files enter the component as one.

use crate::wire::QueryKind;
use crate::wire::mirror::wit_enum;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// No YAML file starts with a NUL, so a single file is never taken for a stack.
const STACK_MARK: &[u8] = b"\0sayso-layers 1\n";

wit_enum! {
    /// Who a constitution file speaks for. Of several complete files, the last in this order is the base.
    #[derive(Default)]
    Layer {
        #[default]
        BuiltIn = "built-in",
        Organisation = "organisation",
        User = "user",
        Project = "project",
        Personal = "personal",
        Named = "named",
    }
}

impl Layer {
    /// Whether `--pin` and a record's `constitution` can name its file.
    pub fn is_named_by_pin(self) -> bool {
        matches!(self, Self::User | Self::Project | Self::Named)
    }

    /// What to call it in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::BuiltIn => "the built-in constitution",
            Self::Organisation => "your organisation's rules",
            Self::User => "your rules for every project",
            Self::Project => "the project's rules",
            Self::Personal => "your rules for this project",
            Self::Named => "the named file",
        }
    }
}

/// Joins files into what `compile` takes: after the mark, each is a line `LAYER LENGTH` and its bytes.
pub fn pack_layers<'a>(files: impl IntoIterator<Item = (Layer, &'a [u8])>) -> Vec<u8> {
    let mut stack = STACK_MARK.to_vec();
    for (layer, bytes) in files {
        stack.extend(format!("{layer} {}\n", bytes.len()).bytes());
        stack.extend(bytes);
    }
    stack
}

/// The files of a stack, or the one file that `bytes` is. None if a stack is malformed.
pub fn unpack_layers(bytes: &[u8]) -> Option<Vec<(Layer, &[u8])>> {
    let Some(mut rest) = bytes.strip_prefix(STACK_MARK) else {
        return Some(vec![(Layer::Named, bytes)]);
    };
    let mut files = Vec::new();
    while !rest.is_empty() && files.len() < Layer::ALL.len() {
        let (line, after) = rest.split_at_checked(memchr::memchr(b'\n', rest)? + 1)?;
        let (name, length) = str::from_utf8(line).ok()?.trim_end().split_once(' ')?;
        let layer = Layer::ALL.iter().find(|layer| layer.to_string() == name)?;
        let (file, after) = after.split_at_checked(length.parse().ok()?)?;
        files.push((*layer, file));
        rest = after;
    }
    rest.is_empty().then_some(files)
}

/// Which files are pinned for a project other than the session's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PinnedLayers {
    pub project: String,
}

/// One of those files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LayerText {
    pub layer: Layer,
    pub text: String,
}

impl QueryKind for PinnedLayers {
    const KIND: &'static str = "layers";
    const MAX: usize = 64;
    /// The files, or why they cannot be given.
    type Value = Result<Vec<LayerText>, String>;

    fn key(&self) -> Cow<'_, str> {
        self.project.as_str().into()
    }
}
