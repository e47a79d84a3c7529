//! A file of `policy/programs`, as its author writes it. `docs/reference/programs.md` explains each field.

use crate::vocabulary::*;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, de::value::MapAccessDeserializer};
use std::marker::PhantomData;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecordFile {
    /// A place for YAML anchors.
    #[serde(rename = "shared")]
    _shared: de::IgnoredAny,
    pub shapes: Entries<ShapeEntry>,
    pub programs: Entries<RecordEntry>,
    pub harmless_settings: Many<String>,
    pub check_words: Many<String>,
    pub check_subjects: Many<String>,
    pub never_check_words: Many<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShapeEntry {
    pub category: Option<ShapeCategory>,
    pub action: Option<ShapeAction>,
    pub says: String,
    #[serde(default)]
    pub despite_help: bool,
    pub matches: Vec<String>,
    pub not: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShapeCategory {
    DataLoss,
    Publish,
    Privilege,
    Credential,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShapeAction {
    Merge,
    ActivateProduction,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RecordEntry {
    pub package: Option<String>,
    pub from: Option<Source>,
    pub style: Vec<Style>,
    pub options: Many<String>,
    pub harmless: Many<String>,
    pub folder: String,
    pub safe: Option<Many<String>>,
    pub check: Option<Many<String>>,
    pub only: Many<String>,
    pub help: Option<Help>,
    pub version: Option<String>,
    pub paths: Option<Many<PathEntry>>,
    pub reader: Option<PathReader>,
    pub runs: Many<RunsEntry>,
    pub prompts: Many<PromptEntry>,
    pub risks: Entries<Many<String>>,
    pub administers: Many<String>,
    pub secrets: Option<SecretsEntry>,
    pub output: Option<Output>,
    pub blanket: bool,
    pub commands: Entries<RecordEntry>,
    pub examples: Entries<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathEntry {
    #[serde(rename = "use")]
    pub usage: PathUse,
    pub when: Option<String>,
    #[serde(default)]
    pub of: String,
    #[serde(default)]
    pub skip: usize,
    pub take: Option<usize>,
    #[serde(default)]
    pub prefix: String,
    #[serde(default)]
    pub or_here: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunsEntry {
    pub command: Option<Wrapped>,
    pub when: Option<String>,
    pub after: usize,
    pub script: String,
    pub starts_at: String,
    pub program: Option<String>,
    pub only_from: Option<Source>,
    #[serde(rename = "as")]
    pub passage: Option<Passage>,
    pub fetches: Option<Source>,
    pub remote: bool,
    pub in_place: bool,
    pub input: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptEntry {
    pub when: Many<String>,
    pub with: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SecretsEntry {
    pub value: String,
    pub attached: String,
    pub pair: String,
}

/// A list, or one item without the brackets. Serde's untagged enums would lose the line of a mistake.
pub struct Many<T>(pub Vec<T>);

/// A mapping in the order in which it was written, repeated keys included.
pub struct Entries<T>(pub Vec<(String, T)>);

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

struct Expecting<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Expecting::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Expecting<Many<T>> {
    type Value = Many<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an item or a list")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Many<T>, E> {
        T::deserialize(de::value::StrDeserializer::new(text)).map(|one| Many(vec![one]))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Many<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(|one| Many(vec![one]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Many<T>, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Many)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Expecting::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Expecting<Entries<T>> {
    type Value = Entries<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a mapping")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries<T>, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Entries)
    }
}
