//! Reads the shapes that a constitution is made of (mappings, lists, names and choices) and words the
//! mistakes that can be made in them.

use crate::constitution::yaml::{Node, YamlValue};
use sayso::wire::{Diagnostic, FactType, Span, excerpt};
use std::collections::{BTreeMap, BTreeSet};

/// Past this many mistakes, the rest are only counted.
const MAX_MISTAKES: usize = 200;
/// The longest name, pattern or message, in bytes.
const MAX_TEXT: usize = 1024;

pub struct DocumentReader<'a> {
    pub source: &'a str,
    mistakes: Vec<Diagnostic>,
    unlisted: usize,
}

/// A name in the file.
#[derive(Clone)]
pub struct DeclaredWord<'n> {
    pub text: &'n str,
    pub span: Option<Span>,
}

/// The entries of a mapping whose keys are fixed.
pub struct Fields<'n>(Vec<(DeclaredWord<'n>, &'n Node<'n>)>);

/// The names that one section declares.
pub struct Vocabulary {
    noun: &'static str,
    section: &'static str,
    words: BTreeSet<String>,
}

/// The words that rules may use. A list that could not be read is `None`.
pub struct Declared {
    pub actors: Option<Vocabulary>,
    pub actions: Option<Vocabulary>,
    pub resources: Option<Vocabulary>,
    /// Also `None` if the file leaves its keys to its rules.
    pub keys: Option<Vocabulary>,
    pub types: BTreeMap<String, FactType>,
    pub human_only: Vec<String>,
    /// True for schema 2, which has short rules and more operators.
    pub is_layer: bool,
}

impl DeclaredWord<'_> {
    pub fn texts(words: Vec<Self>) -> Vec<String> {
        words.into_iter().map(|word| word.text.to_owned()).collect()
    }
}

impl<'n> Fields<'n> {
    pub fn has_other_than(&self, key: &str) -> bool {
        self.0.iter().any(|(word, _)| word.text != key)
    }

    pub fn get(&self, key: &str) -> Option<&'n Node<'n>> {
        self.0
            .iter()
            .find(|(word, _)| word.text == key)
            .map(|&(_, node)| node)
    }
}

impl Vocabulary {
    pub fn of(noun: &'static str, section: &'static str, words: Option<&[String]>) -> Option<Self> {
        Some(Self {
            noun,
            section,
            words: words?.iter().cloned().collect(),
        })
    }
}

/// The candidate that `word` is most likely a slip for.
fn closest<'c>(word: &str, candidates: impl Iterator<Item = &'c str>) -> Option<&'c str> {
    const MAX_NAME: usize = 64;
    const MAX_CANDIDATES: usize = 500;
    let word = excerpt(word, MAX_NAME).to_lowercase();
    let names = candidates
        .filter(|candidate| candidate.len() <= MAX_NAME)
        .take(MAX_CANDIDATES);
    let (distance, best) = names
        .map(|name| (strsim::osa_distance(&word, name), name))
        .min()?;
    (distance <= word.len().div_ceil(3)).then_some(best)
}

fn suggestion(word: &str, choices: &[&str]) -> String {
    match (closest(word, choices.iter().copied()), choices) {
        (_, [only]) => format!("it must be `{only}`"),
        (Some(near), _) => format!("did you mean `{near}`?"),
        (None, _) => format!("use one of `{}`", choices.join("`, `")),
    }
}

impl<'a> DocumentReader<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            source,
            mistakes: Vec::new(),
            unlisted: 0,
        }
    }

    /// The mistakes in the file's order, if there are any.
    pub fn finish(mut self) -> Result<(), Vec<Diagnostic>> {
        self.mistakes
            .sort_by_key(|mistake| mistake.span.as_ref().map(|span| span.start));
        if self.unlisted > 0 {
            let message = format!("{} more mistakes are not listed", self.unlisted);
            self.mistakes.push(Diagnostic {
                message,
                span: None,
                help: None,
            });
        }
        if self.mistakes.is_empty() {
            Ok(())
        } else {
            Err(self.mistakes)
        }
    }

    pub fn report(&mut self, span: &Option<Span>, message: String, help: Option<String>) {
        self.report_with(span, message, || help);
    }

    /// Suggestions are slow to find, so none is sought for a mistake that will not be listed.
    fn report_with(
        &mut self,
        span: &Option<Span>,
        message: String,
        help: impl FnOnce() -> Option<String>,
    ) {
        if self.mistakes.len() < MAX_MISTAKES {
            self.mistakes.push(Diagnostic {
                message,
                span: span.clone(),
                help: help(),
            });
        } else {
            self.unlisted += 1;
        }
    }

    pub fn mistyped(&mut self, node: &Node, place: &str, wanted: &str) {
        let help = match (&node.value, wanted) {
            (YamlValue::Text(text), "a list") => Some(format!("write `[{}]`", excerpt(text, 60))),
            (YamlValue::Boolean(_) | YamlValue::Integer(_) | YamlValue::Fraction, "a string") => {
                Some("put it in quotes".into())
            }
            _ => None,
        };
        self.report(
            &node.span,
            format!("{place} is {}, and must be {wanted}", node.kind()),
            help,
        );
    }

    pub fn text<'n>(&mut self, node: &'n Node, place: &str) -> Option<&'n str> {
        match &node.value {
            YamlValue::Text(text) if text.trim().is_empty() => {
                self.report(&node.span, format!("{place} is blank"), None)
            }
            YamlValue::Text(text) if text.len() > MAX_TEXT => {
                self.report(
                    &node.span,
                    format!("{place} is longer than {MAX_TEXT} bytes"),
                    None,
                );
            }
            YamlValue::Text(text) => return Some(text),
            _ => self.mistyped(node, place, "a string"),
        }
        None
    }

    pub fn word<'n>(&mut self, node: &'n Node, place: &str) -> Option<DeclaredWord<'n>> {
        Some(DeclaredWord {
            text: self.text(node, place)?,
            span: node.span.clone(),
        })
    }

    /// One of `choices`, each spelled as `spell` says.
    pub fn choice<T: Copy>(
        &mut self,
        node: &Node,
        place: &str,
        choices: &[T],
        spell: impl Fn(T) -> &'static str,
    ) -> Option<T> {
        let text = self.text(node, place)?;
        let found = choices
            .iter()
            .copied()
            .find(|&choice| spell(choice) == text);
        if found.is_none() {
            let words: Vec<_> = choices.iter().copied().map(spell).collect();
            self.report_with(&node.span, format!("{place} cannot be `{text}`"), || {
                Some(suggestion(text, &words))
            });
        }
        found
    }

    pub fn list<'n>(&mut self, node: &'n Node<'n>, place: &str) -> Option<&'n [Node<'n>]> {
        if let YamlValue::List(items) = &node.value {
            return Some(items);
        }
        self.mistyped(node, place, "a list");
        None
    }

    /// The names among `nodes`, none of which may be repeated.
    pub fn distinct<'n>(&mut self, nodes: &'n [Node<'n>], place: &str) -> Vec<DeclaredWord<'n>> {
        let (mut seen, item) = (BTreeSet::new(), format!("an item of {place}"));
        nodes
            .iter()
            .filter_map(|node| self.fresh(node, &item, place, &mut seen))
            .collect()
    }

    fn fresh<'n>(
        &mut self,
        node: &'n Node,
        item: &str,
        place: &str,
        seen: &mut BTreeSet<&'n str>,
    ) -> Option<DeclaredWord<'n>> {
        let word = self.word(node, item)?;
        if seen.insert(word.text) {
            return Some(word);
        }
        self.report(
            &word.span,
            format!("{place} repeats `{}`", word.text),
            Some("keep one of them".into()),
        );
        None
    }

    /// A list of at least one name.
    pub fn words<'n>(&mut self, node: &'n Node<'n>, place: &str) -> Option<Vec<DeclaredWord<'n>>> {
        let items = self.list(node, place)?;
        if items.is_empty() {
            self.report(
                &node.span,
                format!("{place} is an empty list"),
                Some("name at least one".into()),
            );
            return None;
        }
        Some(self.distinct(items, place))
    }

    pub fn entries<'n>(
        &mut self,
        node: &'n Node<'n>,
        place: &str,
    ) -> Option<Vec<(DeclaredWord<'n>, &'n Node<'n>)>> {
        let YamlValue::Map(entries) = &node.value else {
            self.mistyped(node, place, "a mapping");
            return None;
        };
        let (mut seen, item) = (BTreeSet::new(), format!("a key of {place}"));
        Some(
            entries
                .iter()
                .filter_map(|(key, value)| Some((self.fresh(key, &item, place, &mut seen)?, value)))
                .collect(),
        )
    }

    pub fn fields<'n>(
        &mut self,
        node: &'n Node<'n>,
        place: &str,
        required: &[&str],
        optional: &[&str],
    ) -> Option<Fields<'n>> {
        let fields = Fields(self.entries(node, place)?);
        let known = [required, optional].concat();
        let mut missing: Vec<_> = required
            .iter()
            .copied()
            .filter(|key| fields.get(key).is_none())
            .collect();
        for (key, _) in fields
            .0
            .iter()
            .filter(|(key, _)| !known.contains(&key.text))
        {
            let meant = closest(key.text, missing.iter().copied());
            missing.retain(|&key| Some(key) != meant);
            let message = format!("{place} has an unknown key `{}`", key.text);
            self.report_with(&key.span, message, || Some(suggestion(key.text, &known)));
        }
        if !missing.is_empty() {
            self.report(
                &node.span,
                format!("{place} lacks `{}`", missing.join("`, `")),
                None,
            );
        }
        Some(fields)
    }

    /// Looks for repeated keys in a part whose shape is otherwise free.
    pub fn check_free_form(&mut self, node: &Node, place: &str) {
        match &node.value {
            YamlValue::List(items) => items
                .iter()
                .for_each(|item| self.check_free_form(item, place)),
            YamlValue::Map(_) => {
                for (_, value) in self.entries(node, place).unwrap_or_default() {
                    self.check_free_form(value, place);
                }
            }
            YamlValue::Null
            | YamlValue::Boolean(_)
            | YamlValue::Integer(_)
            | YamlValue::Fraction
            | YamlValue::Text(_) => {}
        }
    }

    pub fn check_known(
        &mut self,
        used: &[DeclaredWord],
        vocabulary: Option<&Vocabulary>,
        place: &str,
    ) {
        let Some(Vocabulary {
            noun,
            section,
            words,
        }) = vocabulary
        else {
            return;
        };
        for word in used.iter().filter(|word| !words.contains(word.text)) {
            self.report_with(
                &word.span,
                format!("{place} names an unknown {noun} `{}`", word.text),
                || {
                    Some(match closest(word.text, words.iter().map(String::as_str)) {
                        Some(near) => format!("did you mean `{near}`?"),
                        None if word.text == "*" => "there are no wildcards; list each one".into(),
                        None => format!("declare it in `{section}`"),
                    })
                },
            );
        }
    }
}
