//! The formats of `policy decide`: a policy request in, a normalised record out, and the packed form in which
//! a policy request enters the component.

use super::{Citation, Edition, FactType, Ground, Ruling, Shortfall, parse_line};
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

/// The most facts that one policy request may give.
pub const MAX_FACTS: usize = 1024;

/// An actor, an action and a resource class.
pub type Triple<'a> = [&'a [u8]; 3];

/// A fact's type and its value: a string's own bytes, or the JSON spelling of a boolean or an integer.
pub type Given<'a> = (FactType, &'a [u8]);

/// A question to the constitution. Other keys on its line, such as a test's expectation, are ignored.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(
    expecting = "an object with `actor`, `action`, `resource` and, if there are facts, `context`"
)]
pub struct PolicyRequest {
    pub actor: String,
    pub action: String,
    pub resource: String,
    #[serde(default)]
    pub context: Circumstances,
}

/// The facts of a policy request.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Circumstances(pub BTreeMap<String, Value>);

/// Two readers of a repeated key may keep different values, so there is no right one to keep.
impl<'de> Deserialize<'de> for Circumstances {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Circumstances {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a context, which is an object of facts")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<String, Value>()? {
            if self.0.contains_key(&key) {
                return Err(de::Error::custom(format_args!(
                    "the context repeats the key `{key}`"
                )));
            }
            if self.0.len() == MAX_FACTS {
                return Err(de::Error::custom(format_args!(
                    "the context has more than {MAX_FACTS} facts"
                )));
            }
            self.0.insert(key, value);
        }
        Ok(self)
    }
}

impl PolicyRequest {
    /// Reads one line of a request file.
    pub fn parse(line: &[u8]) -> Result<Self, String> {
        parse_line(line)
    }

    pub fn new(actor: &str, action: &str, resource: &str, context: Circumstances) -> Self {
        Self {
            actor: actor.into(),
            action: action.into(),
            resource: resource.into(),
            context,
        }
    }

    /// The form that `evaluate` takes, which `wit/policy.wit` describes.
    pub fn pack(&self) -> Vec<u8> {
        let mut packed = Vec::with_capacity(256);
        let mut field = |kind: Option<FactType>, text: &str| {
            let length =
                u32::try_from(text.len() + usize::from(kind.is_some())).unwrap_or(u32::MAX);
            packed.extend_from_slice(&length.to_le_bytes());
            packed.extend(kind.map(|kind| kind as u8));
            packed.extend_from_slice(text.as_bytes());
        };
        for word in [&self.actor, &self.action, &self.resource] {
            field(None, word);
        }
        for (key, value) in &self.context.0 {
            field(None, key);
            match value {
                Value::Bool(flag) => field(
                    Some(FactType::Boolean),
                    if *flag { "true" } else { "false" },
                ),
                Value::Number(number) if !number.is_f64() => {
                    field(Some(FactType::Integer), &number.to_string())
                }
                Value::String(text) => field(Some(FactType::Text), text),
                Value::Null | Value::Number(_) | Value::Array(_) | Value::Object(_) => {
                    field(Some(FactType::Other), "")
                }
            }
        }
        packed
    }
}

/// A packed policy request, read where it lies.
pub struct Packed<'a> {
    pub triple: Triple<'a>,
    facts: &'a [u8],
}

fn take_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (field, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    Some(field)
}

fn take_fact<'a>(bytes: &mut &'a [u8]) -> Option<(&'a [u8], Given<'a>)> {
    let key = take_field(bytes)?;
    let (&kind, value) = take_field(bytes)?.split_first()?;
    Some((key, (*FactType::ALL.get(usize::from(kind))?, value)))
}

impl<'a> Packed<'a> {
    /// None unless all of `bytes` is well formed, since a fact that is cut off may be one that denies.
    pub fn read(mut bytes: &'a [u8]) -> Option<Self> {
        let triple = [
            take_field(&mut bytes)?,
            take_field(&mut bytes)?,
            take_field(&mut bytes)?,
        ];
        let facts = bytes;
        while !bytes.is_empty() {
            take_fact(&mut bytes)?;
        }
        Some(Self { triple, facts })
    }

    pub fn fact(&self, key: &[u8]) -> Option<Given<'a>> {
        let mut rest = self.facts;
        std::iter::from_fn(|| take_fact(&mut rest))
            .find(|&(its_key, _)| its_key == key)
            .map(|(_, given)| given)
    }
}

/// One decision of the constitution, with all that it takes to make it again. Its keys are sorted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PolicyRecord {
    pub action: String,
    pub actor: String,
    pub allowed: bool,
    pub constitution_digest: String,
    pub constitution_version: String,
    pub context: Circumstances,
    /// The condition that the nearest rule lacks, or on whose missing fact a deny rule fired.
    pub failed_condition: Option<String>,
    pub matched_rule: Option<String>,
    /// When no rule matches, the allow rule that comes closest.
    pub nearest_rule: Option<String>,
    pub reason: String,
    pub reason_code: String,
    pub resource: String,
}

impl PolicyRecord {
    /// `citation` is that of the ruling's rule.
    pub fn new(
        petition: PolicyRequest,
        ruling: Ruling,
        citation: Option<&Citation>,
        edition: &Edition,
    ) -> Self {
        let PolicyRequest {
            actor,
            action,
            resource,
            context,
        } = petition;
        let (id, code) = citation.map_or(("", ""), |rule| (&rule.id, &rule.reason_code));
        let failed = ruling
            .gap
            .filter(|gap| gap.shortfall <= Shortfall::Mistyped);
        let failed = failed.and_then(|gap| citation?.conditions.get(gap.condition as usize));
        let condition = failed.map_or("", String::as_str);
        let gap = match ruling.gap.map(|gap| gap.shortfall) {
            None => String::new(),
            Some(Shortfall::Differs) => format!("`{condition}` does not hold"),
            Some(Shortfall::Missing) => format!("the fact for `{condition}` is missing"),
            Some(Shortfall::Mistyped) => format!("the fact for `{condition}` has the wrong type"),
            Some(Shortfall::OtherActor) => "it is for other actors".into(),
            Some(Shortfall::OtherResource) => "it is for other resource classes".into(),
        };
        let (reason_code, mut reason) = match (ruling.ground, ruling.gap) {
            (Ground::AllowRule, _) => (code, format!("Rule `{id}` allows it.")),
            (Ground::DenyRule, None) => (code, format!("Rule `{id}` denies it.")),
            (Ground::DenyRule, Some(_)) => (code, format!("Rule `{id}` denies it, since {gap}.")),
            (Ground::DefaultDeny, None) => ("DEFAULT_DENY", "No rule allows it.".into()),
            (Ground::DefaultDeny, Some(_)) => (
                "DEFAULT_DENY",
                format!("No rule allows it. The nearest is `{id}`, but {gap}."),
            ),
            (Ground::UnknownActor, _) => (
                "UNKNOWN_ACTOR",
                format!("`{actor}` is not a declared actor class."),
            ),
            (Ground::UnknownAction, _) => (
                "UNKNOWN_ACTION",
                format!("`{action}` is not a declared action."),
            ),
            (Ground::UnknownResource, _) => (
                "UNKNOWN_RESOURCE",
                format!("`{resource}` is not a declared resource class."),
            ),
            (Ground::NotEffective, _) => (
                "NOT_EFFECTIVE",
                "The constitution grants nothing until its `lifecycle_state` is `effective`."
                    .into(),
            ),
        };
        let (matched, nearest) = if ruling.ground == Ground::DefaultDeny {
            (None, citation)
        } else {
            (citation, None)
        };
        if let Some(message) = matched.and_then(|rule| rule.message.as_deref()) {
            reason.extend([" ", message]);
        }
        Self {
            action,
            actor,
            allowed: ruling.allowed(),
            constitution_digest: edition.digest.clone(),
            constitution_version: edition.version.clone(),
            context,
            failed_condition: failed.cloned(),
            matched_rule: matched.map(|rule| rule.id.clone()),
            nearest_rule: nearest.map(|rule| rule.id.clone()),
            reason,
            reason_code: reason_code.into(),
            resource,
        }
    }
}
