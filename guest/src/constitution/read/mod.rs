//! Checks a file's tree and turns it into a [`Document`], gathering every mistake on the way.
//!
//! A part that is wrong is reported once and left out, and whatever depends on it is not checked, so
//! that one mistake gives one message.

mod pattern;
pub mod rule;
mod shape;
mod short;

use super::document::{AGENT, ALWAYS_HUMAN_ONLY, Document, HUMAN, Heading, KEY_TYPES, type_word};
use super::paths;
use super::yaml::{self, Node, YamlValue};
use crate::operation::{Action, Resource};
use sayso::wire::{Diagnostic, EFFECTIVE, FactType, GATE_FACTS, sha256};
use shape::{Declared, DeclaredWord, DocumentReader, Fields, Vocabulary};
use std::collections::BTreeMap;

/// That of a complete file, and that of a layer.
pub const SCHEMA_VERSIONS: [&str; 2] = ["1.0.0", LAYER_SCHEMA];
const LAYER_SCHEMA: &str = "2.0.0";
/// What only a layer may have. It needs no section but `schema_version`.
pub const LAYER_SECTIONS: [&str; 3] = ["protected_branches", "enforce", "lasting_approvals"];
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

pub fn document(bytes: &[u8]) -> Result<Document, Vec<Diagnostic>> {
    let (text, root) = yaml::parse(bytes).map_err(|mistake| vec![mistake])?;
    let mut reader = DocumentReader::new(text);
    let mut document = reader.document(&root).unwrap_or_default();
    reader.finish()?;
    document.heading.digest = sha256(bytes);
    Ok(document)
}

/// The gate's words, which a layer need not declare.
pub fn vocabulary() -> Document {
    let facts = GATE_FACTS.into_iter().chain([("command", FactType::Text)]);
    Document {
        actors: vec![AGENT.into(), HUMAN.into()],
        actions: Action::ALL
            .iter()
            .map(|action| action.word().into())
            .collect(),
        resources: Resource::ALL
            .iter()
            .map(|class| class.word().into())
            .collect(),
        keys: facts.map(|(key, kind)| (key.into(), kind)).collect(),
        ..Document::default()
    }
}

impl DocumentReader<'_> {
    fn document(&mut self, root: &Node) -> Option<Document> {
        // A file with short rules and a wrong version gets one message, not one for all that it lacks.
        let is_layer = match root.entry("schema_version").and_then(Node::as_text) {
            Some(version) => version.starts_with('2'),
            None => root.entry("actor_classes").is_none(),
        };
        let mut optional = [OPTIONAL_SECTIONS.as_slice(), &INERT_SECTIONS].concat();
        let (required, rest) =
            REQUIRED_SECTIONS.split_at(if is_layer { 1 } else { REQUIRED_SECTIONS.len() });
        optional.extend(
            rest.iter()
                .chain(LAYER_SECTIONS.iter().filter(|_| is_layer)),
        );
        let file = self.fields(root, "the constitution", required, &optional)?;
        let mut heading = self.heading(&file, is_layer);

        let given = if is_layer {
            vocabulary()
        } else {
            Document::default()
        };
        let with = |mut words: Vec<String>, more: Option<Option<Vec<DeclaredWord>>>| {
            let more = more.unwrap_or_else(|| is_layer.then(Vec::new))?;
            let more = Vec::from_iter(
                DeclaredWord::texts(more)
                    .into_iter()
                    .filter(|word| !words.contains(word)),
            );
            words.extend(more);
            Some(words)
        };
        let actors = (file.get("actor_classes"))
            .map(|node| self.actor_classes(node, is_layer, &mut heading.inert));
        let actors = with(given.actors, actors);
        let actions = with(
            given.actions,
            file.get("actions")
                .map(|node| self.words(node, "`actions`")),
        );
        let resources =
            (file.get("resource_classes")).map(|node| self.words(node, "`resource_classes`"));
        let resources = with(given.resources, resources);
        let mut types = given.keys;
        let given_keys = types.keys().cloned().collect();
        let keys = (file.get("condition_keys")).map(|node| self.condition_keys(node, &mut types));
        let keys = with(given_keys, keys);
        let mut declared = Declared {
            actors: Vocabulary::of("actor class", "actor_classes", actors.as_deref()),
            actions: Vocabulary::of("action", "actions", actions.as_deref()),
            resources: Vocabulary::of("resource class", "resource_classes", resources.as_deref()),
            keys: Vocabulary::of("condition key", "condition_keys", keys.as_deref()),
            types,
            human_only: ALWAYS_HUMAN_ONLY.map(String::from).into(),
            is_layer,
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
        let patterns = self.patterns(file.get("protected_surfaces"));
        let branches = file
            .get("protected_branches")
            .map(|node| self.branches(node));
        let rules = match file.get("rules") {
            None
            | Some(Node {
                value: YamlValue::Null,
                ..
            }) if is_layer => Vec::new(),
            node => self.rules(node?, &mut declared)?,
        };
        Some(Document {
            is_effective: heading.lifecycle_state == EFFECTIVE,
            heading,
            actors: actors?,
            actions: actions?,
            resources: resources?,
            keys: declared.types,
            human_only: declared.human_only,
            patterns,
            rules,
            replaces_default_branch: branches.is_some(),
            branches: branches.unwrap_or_default(),
            ..Document::default()
        })
    }

    fn branches(&mut self, node: &Node) -> Vec<String> {
        let place = "`protected_branches`";
        let items = self.list(node, place).unwrap_or_default();
        let names = self.distinct(items, place).into_iter();
        names
            .map(|name| name.text.trim().trim_start_matches("refs/heads/").into())
            .collect()
    }

    fn heading(&mut self, file: &Fields, is_layer: bool) -> Heading {
        for switch in ["enforce", "lasting_approvals"] {
            if let Some(node) = file
                .get(switch)
                .filter(|node| !matches!(node.value, YamlValue::Boolean(_)))
            {
                self.mistyped(node, &format!("`{switch}`"), "`true` or `false`");
            }
        }
        for section in INERT_SECTIONS {
            if let Some(node) = file.get(section) {
                self.check_free_form(node, &format!("`{section}`"));
            }
        }
        let mut one_of = |key: &str, choices: &[&'static str]| {
            file.get(key)
                .and_then(|node| self.choice(node, &format!("`{key}`"), choices, |word| word))
        };
        one_of("schema_version", &SCHEMA_VERSIONS);
        one_of("default_effect", &["deny"]);
        one_of("promotion_event", &["human_merged_commit"]);
        let lifecycle_state = one_of("lifecycle_state", &LIFECYCLE_STATES)
            .unwrap_or(EFFECTIVE)
            .to_owned();
        let mut text = |key: &str| Some(self.text(file.get(key)?, &format!("`{key}`"))?.to_owned());
        Heading {
            is_complete: !is_layer,
            version: text("constitution_version").unwrap_or_else(|| "unversioned".into()),
            effective_commit: text("effective_commit"),
            lifecycle_state,
            inert: INERT_SECTIONS
                .into_iter()
                .filter(|section| file.get(section).is_some())
                .collect(),
            ..Heading::default()
        }
    }

    fn actor_classes<'n>(
        &mut self,
        node: &'n Node,
        is_layer: bool,
        inert: &mut Vec<&'static str>,
    ) -> Option<Vec<DeclaredWord<'n>>> {
        let entries = self.entries(node, "`actor_classes`")?;
        let names: Vec<_> = entries.iter().map(|(name, _)| name.clone()).collect();
        let vocabulary = Vocabulary::of(
            "actor class",
            "actor_classes",
            Some(&DeclaredWord::texts(names.clone())),
        );
        if !is_layer && !names.iter().any(|name| name.text == HUMAN) {
            let help = format!("add `{HUMAN}: {{automated: false}}`");
            self.report(
                &node.span,
                format!("`actor_classes` lacks `{HUMAN}`"),
                Some(help),
            );
        }
        for (name, body) in entries
            .iter()
            .filter(|(_, body)| !matches!(body.value, YamlValue::Null))
        {
            let place = format!("actor class `{}`", name.text);
            let Some(fields) = self.fields(body, &place, &[], &["automated", "conflicts_with"])
            else {
                continue;
            };
            if let Some(automated) = fields.get("automated") {
                match automated.value {
                    YamlValue::Boolean(true) if name.text == HUMAN => {
                        self.report(
                            &automated.span,
                            format!("`{HUMAN}` cannot be automated"),
                            None,
                        );
                    }
                    YamlValue::Boolean(_) => {}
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
