//! The JSON Schema for editors names the same keys and words as the reader.

use crate::constitution::document::{Effect, KEY_TYPES, Operator, type_word};
use crate::constitution::read::rule::{OPTIONAL_FIELDS, REQUIRED_FIELDS};
use crate::constitution::read::{
    INERT_SECTIONS, LIFECYCLE_STATES, OPTIONAL_SECTIONS, REQUIRED_SECTIONS, SCHEMA_VERSION,
};
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[test]
fn the_schema_agrees_with_the_reader() {
    let schema: Value =
        serde_json::from_str(include_str!("../../../../policy/constitution.schema.json")).unwrap();
    let optional_sections = [&OPTIONAL_SECTIONS[..], &INERT_SECTIONS].concat();
    for (object, required, optional) in [
        (&schema, &REQUIRED_SECTIONS[..], &optional_sections[..]),
        (&schema["$defs"]["rule"], &REQUIRED_FIELDS, &OPTIONAL_FIELDS),
    ] {
        let keys: BTreeSet<_> = object["properties"]
            .as_object()
            .unwrap()
            .keys()
            .map(String::as_str)
            .collect();
        assert_eq!(keys, required.iter().chain(optional).copied().collect());
        assert_eq!(
            (&object["required"], &object["additionalProperties"]),
            (&json!(required), &json!(false))
        );
    }
    for (pointer, words) in [
        ("/properties/schema_version/const", json!(SCHEMA_VERSION)),
        ("/properties/lifecycle_state/enum", json!(LIFECYCLE_STATES)),
        (
            "/properties/condition_keys/additionalProperties/enum",
            json!(KEY_TYPES.map(type_word)),
        ),
        (
            "/$defs/rule/properties/effect/enum",
            json!(Effect::ALL.map(Effect::word)),
        ),
        (
            "/$defs/condition/properties/operator/enum",
            json!(Operator::ALL.map(Operator::word)),
        ),
    ] {
        assert_eq!(schema.pointer(pointer), Some(&words));
    }
}
