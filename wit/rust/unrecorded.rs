//! What the host holds for the component during one call and keeps out of the record: the tokens in the
//! call's paths, and the text that it writes to files.

use super::{Context, Places, Query, QueryKind, sha256};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// From now on `alias` stands for `secret` in the places, in every question and in every answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathAlias {
    pub secret: String,
    pub alias: String,
}

impl QueryKind for PathAlias {
    const KIND: &'static str = "alias";
    type Value = bool;

    fn key(&self) -> Cow<'_, str> {
        self.alias.as_str().into()
    }
}

impl PathAlias {
    /// The same token always gets the same alias, and is too long to be guessed from it.
    pub fn of(token: &str) -> Self {
        let mut digest = sha256(token.as_bytes());
        digest.truncate(16);
        Self {
            secret: token.into(),
            alias: format!("REDACTED-{digest}"),
        }
    }

    pub fn apply(&self, text: &mut String) {
        if text.contains(&self.secret) {
            *text = text.replace(&self.secret, &self.alias);
        }
    }

    pub fn apply_to_places(&self, places: &mut Places) {
        let mut json = serde_json::to_string(places).unwrap_or_default();
        self.apply(&mut json);
        *places = serde_json::from_str(&json).unwrap_or_default();
    }
}

/// The call's command or arguments in full, where the request has digests in place of files' contents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HoldContents {
    pub text: String,
}

impl QueryKind for HoldContents {
    const KIND: &'static str = "hold";
    type Value = bool;

    fn key(&self) -> Cow<'_, str> {
        "the contents".into()
    }
}

/// The text of [`HoldContents`], which the model is about to be shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldContents {}

impl QueryKind for HeldContents {
    const KIND: &'static str = "contents";
    type Value = String;

    fn key(&self) -> Cow<'_, str> {
        "of the call".into()
    }
}

/// A host's memory of the above, for one call.
#[derive(Default)]
pub(super) struct Unrecorded {
    aliases: Vec<PathAlias>,
    contents: Option<String>,
}

impl Unrecorded {
    /// Answers a question of one of these kinds. Any other goes to `look_up`, with the real paths in it.
    pub fn answer(
        &mut self,
        query: &Query,
        context: &mut Context,
        look_up: impl FnOnce(&Query, &mut Context) -> Option<String>,
    ) -> Option<String> {
        match query.kind.as_str() {
            PathAlias::KIND => query.reply(|alias: PathAlias| {
                alias.apply_to_places(&mut context.places);
                let values = context.answers.iter_mut().flat_map(|it| &mut it.value);
                values.for_each(|value| alias.apply(value));
                self.aliases.push(alias);
                Some(true)
            }),
            HoldContents::KIND => query.reply(|HoldContents { text }| {
                self.contents = Some(text);
                Some(true)
            }),
            HeldContents::KIND => query.reply(|HeldContents {}| self.contents.clone()),
            _ if self.aliases.is_empty() => look_up(query, context),
            _ => {
                let mut real = query.clone();
                for PathAlias { secret, alias } in &self.aliases {
                    real.body = real.body.replace(alias, secret);
                }
                let mut value = look_up(&real, context)?;
                for alias in &self.aliases {
                    // A file that is named like the alias could not be told from the one behind it.
                    if value.contains(&alias.alias) {
                        return None;
                    }
                    alias.apply(&mut value);
                }
                Some(value)
            }
        }
    }
}
