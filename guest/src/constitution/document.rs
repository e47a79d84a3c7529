//! A constitution that has been checked: every word in it is declared, every value has its key's type,
//! and no rule grants a human-only action to anyone else.

use super::compare::Comparison;
use crate::operation::Resource;
use sayso::wire::{EFFECTIVE, FactType, Span};
use std::collections::BTreeMap;
use std::fmt;

/// The one actor class that can be allowed a human-only action.
pub const HUMAN: &str = "human_maintainer";
/// The actions that are human-only in every constitution.
pub const ALWAYS_HUMAN_ONLY: [&str; 2] = ["merge", "activate_production"];

#[derive(Default)]
pub struct Document {
    /// The SHA-256 of the bytes that were parsed.
    pub digest: String,
    pub version: String,
    pub lifecycle_state: String,
    pub effective_commit: Option<String>,
    pub actors: Vec<String>,
    pub actions: Vec<String>,
    pub resources: Vec<String>,
    /// `Other` for a key that is only ever tested with `present`, which takes any of the three types.
    pub keys: BTreeMap<String, FactType>,
    pub human_only: Vec<String>,
    /// In the form that `paths::pattern` gives them.
    pub patterns: Vec<String>,
    /// Sorted by id.
    pub rules: Vec<Rule>,
    /// The sections of the file that decide nothing.
    pub inert: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Allow,
    Deny,
}

pub struct Rule {
    pub id: String,
    pub span: Option<Span>,
    pub effect: Effect,
    pub actors: Vec<String>,
    pub actions: Vec<String>,
    pub resources: Vec<String>,
    pub conditions: Vec<Condition>,
    pub reason_code: String,
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    Equals,
    NotEquals,
    In,
    NotIn,
    Present,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition {
    pub key: String,
    pub kind: FactType,
    pub operator: Operator,
    /// Sorted. Booleans and integers are in their JSON spelling, and `kind` tells them from strings.
    pub values: Vec<String>,
}

/// An actor, an action and a resource class.
pub type Cell<'a> = [&'a str; 3];

impl Document {
    pub fn is_effective(&self) -> bool {
        self.lifecycle_state == EFFECTIVE
    }

    /// Every triple that a rule names, with the positions in `rules` of those that name it.
    pub fn cells(&self) -> BTreeMap<Cell<'_>, Vec<usize>> {
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for (position, rule) in self.rules.iter().enumerate() {
            for actor in &rule.actors {
                for action in &rule.actions {
                    for resource in &rule.resources {
                        cells
                            .entry([actor, action, resource].map(String::as_str))
                            .or_default()
                            .push(position);
                    }
                }
            }
        }
        cells
    }
}

impl Rule {
    /// How one of its conditions is held against a fact.
    pub fn comparison(&self, condition: &Condition) -> Comparison {
        let places = [
            Resource::Workspace,
            Resource::Temporary,
            Resource::Outside,
            Resource::ProtectedSurface,
            Resource::Sayso,
        ];
        let names_paths = condition.key == "path"
            && condition.kind == FactType::Text
            && condition.operator.selects()
            && (places.iter()).any(|place| self.resources.iter().any(|own| own == place.word()));
        if self.effect == Effect::Deny && names_paths {
            Comparison::Subtree
        } else {
            Comparison::Exact
        }
    }
}

impl Effect {
    pub const ALL: [Self; 2] = [Self::Allow, Self::Deny];

    pub fn word(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Deny => "deny",
        }
    }
}

impl Operator {
    pub const ALL: [Self; 5] = [
        Self::Equals,
        Self::NotEquals,
        Self::In,
        Self::NotIn,
        Self::Present,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Equals => "equals",
            Self::NotEquals => "not_equals",
            Self::In => "in",
            Self::NotIn => "not_in",
            Self::Present => "present",
        }
    }

    /// Whether it holds for the listed values alone.
    pub fn selects(self) -> bool {
        matches!(self, Self::Equals | Self::In)
    }
}

/// The types that a key can be declared with.
pub const KEY_TYPES: [FactType; 3] = [FactType::Boolean, FactType::Integer, FactType::Text];

/// How a constitution spells a type.
pub fn type_word(kind: FactType) -> &'static str {
    match kind {
        FactType::Boolean => "boolean",
        FactType::Integer => "integer",
        FactType::Text => "string",
        FactType::Other => "any",
    }
}

/// A condition's value as JSON.
pub fn spell(kind: FactType, value: &str) -> String {
    if kind == FactType::Text {
        serde_json::Value::from(value).to_string()
    } else {
        value.into()
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self
            .values
            .iter()
            .map(|value| spell(self.kind, value))
            .collect::<Vec<_>>()
            .join(", ");
        write!(f, "{} {}", self.key, self.operator.word())?;
        match self.operator {
            Operator::Equals | Operator::NotEquals => write!(f, " {values}"),
            Operator::In | Operator::NotIn => write!(f, " [{values}]"),
            Operator::Present => Ok(()),
        }
    }
}
