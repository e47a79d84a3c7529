//! YAML text as a tree whose nodes know where they stand, within limits of size.
//!
//! The parser gives positions only for its own errors. It does lend most strings straight from the
//! text, though, and a lent string's address is its position. Any other node takes that of its first
//! part, or of its key.

use sayso::wire::{Diagnostic, MAX_CONSTITUTION_BYTES, Span, decode};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::cell::Cell;

/// The most that a file may hold once its aliases are expanded, counting each node as `NODE_COST` bytes
/// and each string as its length besides.
const MAX_EXPANDED_BYTES: usize = 8 * MAX_CONSTITUTION_BYTES;
const NODE_COST: usize = 32;
/// A small file gets less: this much, and a node for each of its bytes.
const FREE_EXPANSION: usize = 2 * 1024 * 1024;
/// The parser takes time in the square of the number of open brackets before it applies its own limit.
const MAX_OPEN_BRACKETS: usize = 256;

pub struct Node<'a> {
    pub value: YamlValue<'a>,
    pub span: Option<Span>,
}

pub enum YamlValue<'a> {
    Null,
    Boolean(bool),
    Integer(i128),
    Fraction,
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    /// In the file's order, repeated keys included.
    Map(Vec<(Node<'a>, Node<'a>)>),
}

impl Node<'_> {
    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            YamlValue::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The value of a mapping's key, before anything has been checked.
    pub fn entry(&self, key: &str) -> Option<&Self> {
        let YamlValue::Map(entries) = &self.value else {
            return None;
        };
        let found = entries.iter().find(|(own, _)| own.as_text() == Some(key));
        found.map(|(_, value)| value)
    }

    /// What the node is, as a phrase.
    pub fn kind(&self) -> &'static str {
        match self.value {
            YamlValue::Null => "empty",
            YamlValue::Boolean(_) => "a boolean",
            YamlValue::Integer(_) => "an integer",
            YamlValue::Fraction => "a number with a fraction",
            YamlValue::Text(_) => "a string",
            YamlValue::List(_) => "a list",
            YamlValue::Map(_) => "a mapping",
        }
    }

    /// Gives `span` to this node and those below it, where they have none.
    fn inherit(&mut self, span: Option<Span>) {
        if self.span.is_none() {
            if let YamlValue::List(items) = &mut self.value {
                items.iter_mut().for_each(|item| item.inherit(span.clone()));
            }
            self.span = span;
        }
    }
}

/// The text of a file, and its one document.
pub fn parse(bytes: &[u8]) -> Result<(&str, Node<'_>), Diagnostic> {
    let refuse = |message| Diagnostic {
        message,
        span: None,
        help: None,
    };
    if bytes.len() > MAX_CONSTITUTION_BYTES {
        return Err(refuse(format!(
            "the file is larger than {} MiB",
            MAX_CONSTITUTION_BYTES >> 20
        )));
    }
    let text = decode(bytes).map_err(refuse)?;
    if nests_too_deeply(text) {
        return Err(refuse(format!(
            "more than {MAX_OPEN_BRACKETS} brackets are open at once"
        )));
    }
    let budget = Cell::new(MAX_EXPANDED_BYTES.min(FREE_EXPANSION + NODE_COST * text.len()));
    let builder = NodeBuilder {
        text,
        budget: &budget,
    };
    match builder.deserialize(serde_yaml::Deserializer::from_str(text)) {
        Ok(root) => Ok((text, root)),
        Err(error) => Err(Diagnostic {
            message: format!("the file cannot be read as YAML: {error}"),
            span: error.location().and_then(|at| span(at.index(), 0)),
            help: None,
        }),
    }
}

fn nests_too_deeply(text: &str) -> bool {
    let mut open = 0_usize;
    text.bytes().any(|byte| {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        open > MAX_OPEN_BRACKETS
    })
}

fn span(start: usize, length: usize) -> Option<Span> {
    Some(Span {
        start: start.try_into().ok()?,
        end: (start + length).try_into().ok()?,
    })
}

#[derive(Clone, Copy)]
struct NodeBuilder<'a, 'b> {
    text: &'a str,
    budget: &'b Cell<usize>,
}

impl<'a> NodeBuilder<'a, '_> {
    fn node<E: de::Error>(self, value: YamlValue<'a>, span: Option<Span>) -> Result<Node<'a>, E> {
        let cost = NODE_COST
            + if let YamlValue::Text(text) = &value {
                text.len()
            } else {
                0
            };
        let Some(left) = self.budget.get().checked_sub(cost) else {
            return Err(E::custom(
                "it holds too many values once its aliases are expanded",
            ));
        };
        self.budget.set(left);
        Ok(Node { value, span })
    }
}

impl<'a> DeserializeSeed<'a> for NodeBuilder<'a, '_> {
    type Value = Node<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Node<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for NodeBuilder<'a, '_> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a plain value (quote text that starts with `!`)")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node<'a>, E> {
        self.node(YamlValue::Null, None)
    }

    fn visit_none<E: de::Error>(self) -> Result<Node<'a>, E> {
        self.node(YamlValue::Null, None)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node<'a>, E> {
        self.node(YamlValue::Boolean(value), None)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node<'a>, E> {
        self.node(YamlValue::Integer(value.into()), None)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node<'a>, E> {
        self.node(YamlValue::Integer(value.into()), None)
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<Node<'a>, E> {
        self.node(YamlValue::Fraction, None)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Node<'a>, E> {
        self.node(YamlValue::Text(value.to_owned().into()), None)
    }

    fn visit_borrowed_str<E: de::Error>(self, value: &'a str) -> Result<Node<'a>, E> {
        let start = value.as_ptr().addr().checked_sub(self.text.as_ptr().addr());
        self.node(
            YamlValue::Text(value.into()),
            start.and_then(|start| span(start, value.len())),
        )
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut seq: A) -> Result<Node<'a>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element_seed(self)? {
            items.push(item);
        }
        let span = items.iter().find_map(|item| item.span.clone());
        items.iter_mut().for_each(|item| item.inherit(span.clone()));
        self.node(YamlValue::List(items), span)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Node<'a>, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, mut value)) = map.next_entry_seed(self, self)? {
            value.inherit(key.span.clone());
            entries.push((key, value));
        }
        let span = entries.iter().find_map(|(key, _)| key.span.clone());
        self.node(YamlValue::Map(entries), span)
    }
}
