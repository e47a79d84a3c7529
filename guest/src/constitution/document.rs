//! A constitution that has been checked: every word in it is declared, every value has its key's type,
//! and no rule grants a human-only action to anyone else.

use super::compare::Comparison;
use crate::operation::Resource;
use sayso::wire::{FactType, Layer, ShortRule, Span};
use std::collections::BTreeMap;
use std::fmt;

/// The one actor class that can be allowed a human-only action.
pub const HUMAN: &str = "human_maintainer";
/// The actions that are human-only in every constitution.
pub const ALWAYS_HUMAN_ONLY: [&str; 2] = ["merge", "activate_production"];

/// The actor class that short rules allow.
pub const AGENT: &str = "coding_agent";

/// What a file says of itself.
#[derive(Clone, Default)]
pub struct Heading {
    /// The SHA-256 of the bytes that were parsed.
    pub digest: String,
    pub version: String,
    pub lifecycle_state: String,
    pub effective_commit: Option<String>,
    /// The sections of the file that decide nothing.
    pub inert: Vec<&'static str>,
    /// True for schema 1, whose files stand alone.
    pub is_complete: bool,
    pub layer: Layer,
}

#[derive(Default)]
pub struct Document {
    /// In a stack, that of the last file.
    pub heading: Heading,
    /// In a stack, the layer of the complete file.
    pub base: Layer,
    pub is_effective: bool,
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
    /// The organisation's allow rules, which are not in force.
    pub dropped: Vec<Rule>,
    /// Patterns for the branches to which a push is a merge.
    pub branches: Vec<String>,
    /// True if the repository's default branch is protected only where `branches` names it.
    pub replaces_default_branch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleEffect {
    Allow,
    Deny,
}

#[derive(Clone)]
pub struct Rule {
    pub id: String,
    pub span: Option<Span>,
    pub layer: Layer,
    /// What it was expanded from.
    pub short: Option<ShortRule>,
    pub effect: RuleEffect,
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
    StartsWith,
    Under,
    Matches,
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
        let names_paths = || {
            condition.key == "path"
                && condition.kind == FactType::Text
                && (places.iter()).any(|place| self.resources.iter().any(|own| own == place.word()))
        };
        match (condition.operator, self.effect) {
            (Operator::StartsWith, RuleEffect::Allow) => Comparison::LeadingWords,
            (Operator::StartsWith, RuleEffect::Deny) => Comparison::AnyOptions,
            (Operator::Under, RuleEffect::Allow) => Comparison::Under,
            (Operator::Under, RuleEffect::Deny) => Comparison::UnderAnyCase,
            (Operator::Matches, RuleEffect::Allow) => Comparison::Wildcard,
            (Operator::Matches, RuleEffect::Deny) => Comparison::WildcardAnyCase,
            (Operator::Equals | Operator::In, RuleEffect::Deny) if names_paths() => {
                Comparison::Subtree
            }
            (
                Operator::Equals
                | Operator::In
                | Operator::NotEquals
                | Operator::NotIn
                | Operator::Present,
                _,
            ) => Comparison::Exact,
        }
    }
}

impl RuleEffect {
    pub const ALL: [Self; 2] = [Self::Allow, Self::Deny];

    pub fn word(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Deny => "deny",
        }
    }

    /// The reason code of a rule that gives none.
    pub fn reason_code(self) -> &'static str {
        match self {
            Self::Allow => "RULE_ALLOWED",
            Self::Deny => "RULE_DENIED",
        }
    }
}

impl Operator {
    pub const ALL: [Self; 8] = [
        Self::Equals,
        Self::NotEquals,
        Self::In,
        Self::NotIn,
        Self::Present,
        Self::StartsWith,
        Self::Under,
        Self::Matches,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Equals => "equals",
            Self::NotEquals => "not_equals",
            Self::In => "in",
            Self::NotIn => "not_in",
            Self::Present => "present",
            Self::StartsWith => "starts_with",
            Self::Under => "under",
            Self::Matches => "matches",
        }
    }

    /// Whether it came with schema 2, and compares strings as more than equal or not.
    pub fn takes_patterns(self) -> bool {
        matches!(self, Self::StartsWith | Self::Under | Self::Matches)
    }

    /// Whether it holds only for what the listed values match.
    pub fn selects(self) -> bool {
        matches!(self, Self::Equals | Self::In) || self.takes_patterns()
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
            Operator::Present => Ok(()),
            operator if operator.takes_patterns() && self.values.len() == 1 => {
                write!(f, " {values}")
            }
            Operator::In
            | Operator::NotIn
            | Operator::StartsWith
            | Operator::Under
            | Operator::Matches => write!(f, " [{values}]"),
        }
    }
}
