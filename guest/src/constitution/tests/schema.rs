//! The JSON Schema for editors names the same keys and words as the reader.

use crate::constitution::document::{KEY_TYPES, Operator, RuleEffect, type_word};
use crate::constitution::read::rule::{OPTIONAL_FIELDS, REQUIRED_FIELDS};
use crate::constitution::read::{
    INERT_SECTIONS, LAYER_SECTIONS, LIFECYCLE_STATES, OPTIONAL_SECTIONS, REQUIRED_SECTIONS,
    SCHEMA_VERSIONS,
};
use sayso::wire::{Subject, Verb};
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[test]
fn the_schema_agrees_with_the_reader() {
    let schema: Value =
        serde_json::from_str(include_str!("../../../../policy/constitution.schema.json")).unwrap();
    let (version, others) = REQUIRED_SECTIONS.split_at(1);
    let optional_sections = [others, &OPTIONAL_SECTIONS, &INERT_SECTIONS, &LAYER_SECTIONS].concat();
    for (object, required, optional) in [
        (&schema, version, &optional_sections[..]),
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
        ("/properties/schema_version/enum", json!(SCHEMA_VERSIONS)),
        ("/then/required", json!(REQUIRED_SECTIONS)),
        (
            "/$defs/short_rule/propertyNames/enum",
            json!(
                [
                    Verb::ALL.iter().map(|verb| verb.word()).collect(),
                    vec!["message"]
                ]
                .concat()
            ),
        ),
        (
            "/$defs/subject/oneOf",
            Subject::ALL
                .iter()
                .map(|subject| json!({"required": [subject.word()]}))
                .collect(),
        ),
        ("/properties/lifecycle_state/enum", json!(LIFECYCLE_STATES)),
        (
            "/properties/condition_keys/additionalProperties/enum",
            json!(KEY_TYPES.map(type_word)),
        ),
        (
            "/$defs/rule/properties/effect/enum",
            json!(RuleEffect::ALL.map(RuleEffect::word)),
        ),
        (
            "/$defs/condition/properties/operator/enum",
            json!(Operator::ALL.map(Operator::word)),
        ),
    ] {
        assert_eq!(schema.pointer(pointer), Some(&words));
    }
}
