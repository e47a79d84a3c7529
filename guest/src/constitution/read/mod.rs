//! Checks a file's tree and turns it into a [`Document`], gathering every mistake on the way.
//!
//! A part that is wrong is reported once and left out, and whatever depends on it is not checked, so
//! that one mistake gives one message.

pub mod rule;
mod shape;

use super::document::{ALWAYS_HUMAN_ONLY, Document, HUMAN, KEY_TYPES, type_word};
use super::paths;
use super::yaml::{self, Node, Value};
use sayso::wire::{Diagnostic, EFFECTIVE, FactType, sha256};
use shape::{DeclaredWord, DocumentReader, Fields, Vocabulary};
use std::collections::BTreeMap;

pub const SCHEMA_VERSION: &str = "1.0.0";
pub const LIFECYCLE_STATES: [&str; 5] = ["draft", "reviewed", "merged", EFFECTIVE, "superseded"];
pub const REQUIRED_SECTIONS: [&str; 7] = [
    "schema_version",
    "constitution_version",
    "lifecycle_state",
    "actor_classes",
    "actions",
    "resource_classes",
    "rules",
];
pub const OPTIONAL_SECTIONS: [&str; 5] = [
    "effective_commit",
    "default_effect",
    "condition_keys",
    "human_only_actions",
    "protected_surfaces",
];
/// Sections that a file may carry for its readers, and that no decision depends on.
pub const INERT_SECTIONS: [&str; 6] = [
    "promotion_event",
    "identity_bindings",
    "separation_of_duty",
    "emergency_controls",
    "amendment_procedure",
    "non_constitutional_guidance",
];

/// The words that rules may use. A list that could not be read is `None`.
struct Declared {
    actors: Option<Vocabulary>,
    actions: Option<Vocabulary>,
    resources: Option<Vocabulary>,
    /// Also `None` if the file leaves its keys to its rules.
    keys: Option<Vocabulary>,
    types: BTreeMap<String, FactType>,
    human_only: Vec<String>,
}

pub fn document(bytes: &[u8]) -> Result<Document, Vec<Diagnostic>> {
    let (text, root) = yaml::parse(bytes).map_err(|mistake| vec![mistake])?;
    let mut reader = DocumentReader::new(text);
    let document = reader.document(&root);
    reader.finish()?;
    Ok(Document {
        digest: sha256(bytes),
        ..document.unwrap_or_default()
    })
}

impl DocumentReader<'_> {
    fn document(&mut self, root: &Node) -> Option<Document> {
        let optional = [OPTIONAL_SECTIONS.as_slice(), &INERT_SECTIONS].concat();
        let file = self.fields(root, "the constitution", &REQUIRED_SECTIONS, &optional)?;
        let mut document = self.heading(&file);

        let actors = file
            .get("actor_classes")
            .and_then(|node| self.actor_classes(node, &mut document.inert));
        let actions = file
            .get("actions")
            .and_then(|node| self.words(node, "`actions`"));
        let resources = file
            .get("resource_classes")
            .and_then(|node| self.words(node, "`resource_classes`"));
        let mut types = BTreeMap::new();
        let keys = file
            .get("condition_keys")
            .and_then(|node| self.condition_keys(node, &mut types));
        let mut declared = Declared {
            actors: Vocabulary::of("actor class", "actor_classes", actors.as_deref()),
            actions: Vocabulary::of("action", "actions", actions.as_deref()),
            resources: Vocabulary::of("resource class", "resource_classes", resources.as_deref()),
            keys: Vocabulary::of("condition key", "condition_keys", keys.as_deref()),
            types,
            human_only: ALWAYS_HUMAN_ONLY.map(String::from).into(),
        };
        if let Some(node) = file.get("human_only_actions") {
            let place = "`human_only_actions`";
            let named = self
                .list(node, place)
                .map(|items| self.distinct(items, place))
                .unwrap_or_default();
            self.check_known(&named, declared.actions.as_ref(), place);
            let more = DeclaredWord::texts(named)
                .into_iter()
                .filter(|action| !ALWAYS_HUMAN_ONLY.contains(&action.as_str()));
            declared.human_only.extend(more);
        }
        document.patterns = self.patterns(file.get("protected_surfaces"));
        document.rules = self.rules(file.get("rules")?, &mut declared)?;
        Some(Document {
            actors: DeclaredWord::texts(actors?),
            actions: DeclaredWord::texts(actions?),
            resources: DeclaredWord::texts(resources?),
            keys: declared.types,
            human_only: declared.human_only,
            ..document
        })
    }

    fn heading(&mut self, file: &Fields) -> Document {
        for section in INERT_SECTIONS {
            if let Some(node) = file.get(section) {
                self.check_free_form(node, &format!("`{section}`"));
            }
        }
        let mut one_of = |key: &str, choices: &[&'static str]| {
            file.get(key)
                .and_then(|node| self.choice(node, &format!("`{key}`"), choices, |word| word))
        };
        one_of("schema_version", &[SCHEMA_VERSION]);
        one_of("default_effect", &["deny"]);
        one_of("promotion_event", &["human_merged_commit"]);
        let lifecycle_state = one_of("lifecycle_state", &LIFECYCLE_STATES)
            .unwrap_or_default()
            .to_owned();
        let mut text = |key: &str| Some(self.text(file.get(key)?, &format!("`{key}`"))?.to_owned());
        Document {
            version: text("constitution_version").unwrap_or_default(),
            effective_commit: text("effective_commit"),
            lifecycle_state,
            inert: INERT_SECTIONS
                .into_iter()
                .filter(|section| file.get(section).is_some())
                .collect(),
            ..Document::default()
        }
    }

    fn actor_classes<'n>(
        &mut self,
        node: &'n Node,
        inert: &mut Vec<&'static str>,
    ) -> Option<Vec<DeclaredWord<'n>>> {
        let entries = self.entries(node, "`actor_classes`")?;
        let names: Vec<_> = entries.iter().map(|(name, _)| name.clone()).collect();
        let vocabulary = Vocabulary::of("actor class", "actor_classes", Some(&names));
        if !names.iter().any(|name| name.text == HUMAN) {
            let help = format!("add `{HUMAN}: {{automated: false}}`");
            self.report(
                &node.span,
                format!("`actor_classes` lacks `{HUMAN}`"),
                Some(help),
            );
        }
        for (name, body) in entries
            .iter()
            .filter(|(_, body)| !matches!(body.value, Value::Null))
        {
            let place = format!("actor class `{}`", name.text);
            let Some(fields) = self.fields(body, &place, &[], &["automated", "conflicts_with"])
            else {
                continue;
            };
            if let Some(automated) = fields.get("automated") {
                match automated.value {
                    Value::Boolean(true) if name.text == HUMAN => {
                        self.report(
                            &automated.span,
                            format!("`{HUMAN}` cannot be automated"),
                            None,
                        );
                    }
                    Value::Boolean(_) => {}
                    _ => self.mistyped(
                        automated,
                        &format!("`automated` of {place}"),
                        "`true` or `false`",
                    ),
                }
            }
            let place = format!("`conflicts_with` of {place}");
            if let Some(items) = fields
                .get("conflicts_with")
                .and_then(|node| self.list(node, &place))
            {
                let others = self.distinct(items, &place);
                self.check_known(&others, vocabulary.as_ref(), &place);
                if !others.is_empty() && !inert.contains(&"conflicts_with") {
                    inert.push("conflicts_with");
                }
            }
        }
        Some(names)
    }

    fn condition_keys<'n>(
        &mut self,
        node: &'n Node,
        types: &mut BTreeMap<String, FactType>,
    ) -> Option<Vec<DeclaredWord<'n>>> {
        let entries = self.entries(node, "`condition_keys`")?;
        for (key, kind) in &entries {
            if let Some(kind) = self.choice(
                kind,
                &format!("the type of `{}`", key.text),
                &KEY_TYPES,
                type_word,
            ) {
                types.insert(key.text.into(), kind);
            }
        }
        Some(entries.into_iter().map(|(key, _)| key).collect())
    }

    fn patterns(&mut self, node: Option<&Node>) -> Vec<String> {
        let place = "`protected_surfaces`";
        let items = node
            .and_then(|node| self.list(node, place))
            .unwrap_or_default();
        let mut patterns = vec![paths::ALWAYS_PROTECTED.to_owned()];
        for word in self.distinct(items, place) {
            match paths::pattern(word.text) {
                Ok(pattern) if pattern == paths::ALWAYS_PROTECTED => {}
                Ok(pattern) => patterns.push(pattern),
                Err((problem, help)) => {
                    self.report(
                        &word.span,
                        format!("the pattern `{}` {problem}", word.text),
                        Some(help.into()),
                    );
                }
            }
        }
        patterns
    }
}
