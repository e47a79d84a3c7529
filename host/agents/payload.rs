//! Reads the JSON object that an agent sends, as far as it can be read.
//!
//! Values stay unparsed until they are asked for, so a tool's output costs only a scan. The fields before
//! a flaw are kept, because they tell a prompt, which must never be blocked, from a tool call.

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// One JSON object.
#[derive(Debug, Default)]
pub struct Payload<'a> {
    /// A field has no value if the flaw lies in it.
    fields: Vec<(String, Option<&'a RawValue>)>,
    /// Why the rest could not be read.
    pub flaw: Option<String>,
}

impl<'a> Payload<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut payload = Self::default();
        // Serde's complaint about any other value would quote it.
        payload.flaw = if bytes.trim_ascii_start().starts_with(b"{") {
            let mut json = serde_json::Deserializer::from_slice(bytes);
            let read = json.deserialize_map(&mut payload).and_then(|()| json.end());
            read.err()
                .map(|error| format!("the agent's event is not valid JSON: {error}"))
        } else {
            Some("the agent's event is not a JSON object".into())
        };
        payload
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.iter().any(|(name, _)| name == key)
    }

    /// Of two fields with one name the last counts, as in JavaScript.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.fields.iter().rev().find(|(name, _)| name == key)?.1
    }

    /// A field's value, if it has this type.
    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
    }

    /// The object in a field; an empty one if there is none.
    pub fn object(&self, key: &str) -> Self {
        self.raw(key)
            .map_or_else(Self::default, |raw| Self::parse(raw.get().as_bytes()))
    }
}

impl<'a> Visitor<'a> for &mut Payload<'a> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key()? {
            let value = map.next_value();
            self.fields.push((key, value.as_ref().ok().copied()));
            value?;
        }
        Ok(())
    }
}
