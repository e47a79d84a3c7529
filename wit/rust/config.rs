//! The config file's format. It is the user's alone: a project cannot supply one.

use super::{Config, Mode, Settings, UndoLimits, decode};
use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};
use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

/// The largest config file that is read.
pub const MAX_CONFIG_BYTES: usize = 64 * 1024;
/// How long the model may take. The upper end keeps a hook inside the time that agents give it.
const TIMEOUT_MS: RangeInclusive<u64> = 100..=30_000;
/// How a word ends in the name of a header that carries a key.
const KEY_HEADER_WORDS: [&str; 7] = [
    "auth",
    "authorization",
    "cookie",
    "key",
    "password",
    "secret",
    "token",
];
/// The value of `model` that names no judge.
const NO_JUDGE: &str = "none";

/// A valid config file. Its default is what applies when there is none.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "a mapping of settings"
)]
pub struct ConfigFile {
    pub version: u32,
    pub mode: Mode,
    /// The judge. Unset, it follows the session's model, unless `no_judge`.
    #[serde(deserialize_with = "named_or_none")]
    pub model: Option<ModelName>,
    /// The file says `model: none`: no model is ever asked.
    #[serde(skip)]
    pub no_judge: bool,
    pub timeout_ms: u64,
    pub providers: BTreeMap<String, Provider>,
    /// What the user said about Shadow's opinions, if anything. See [`Self::asks_model`].
    pub opinions: Option<bool>,
    /// Whether work is copied before a call that could lose it, for `sayso undo`.
    pub undo: bool,
    pub undo_limits: UndoLimits,
    pub actors: Actors,
    /// The original judge's switch for its dialog panel. Sayso always gives its reason.
    dialog_advice: bool,
}

/// A model at a provider.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "{provider: NAME, id: MODEL}")]
pub struct ModelName {
    pub provider: String,
    pub id: String,
}

/// Where a provider is and how it is spoken to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "{api: NAME, baseUrl: URL}"
)]
pub struct Provider {
    /// Checked when the model is resolved, so that an unknown API defers with its own code.
    pub api: String,
    pub base_url: Option<String>,
    /// The name of the environment variable that holds the key.
    pub api_key_env: Option<String>,
    #[serde(default)]
    pub response_format: ResponseFormat,
    #[serde(default)]
    pub headers: BTreeMap<String, HeaderSource>,
    /// Fields that are merged into each request. A `null` takes one out.
    #[serde(default)]
    pub body: serde_json::Map<String, serde_json::Value>,
}

/// How a model is held to answering in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResponseFormat {
    #[default]
    JsonSchema,
    /// For a server that takes no schema.
    JsonObject,
}

/// Where the value of a request's header comes from.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a header's value is quoted text or {env: VARIABLE}"
)]
pub enum HeaderSource {
    Text(String),
    /// An environment variable, which is treated as a key.
    Variable {
        env: String,
    },
}

/// The actor classes under which the constitution is asked.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Actors {
    pub agent: String,
    pub operator: String,
}

impl Default for Actors {
    fn default() -> Self {
        Self {
            agent: "coding_agent".into(),
            operator: "human_maintainer".into(),
        }
    }
}

impl Default for ConfigFile {
    fn default() -> Self {
        Self {
            version: 1,
            mode: Mode::Shadow,
            model: None,
            no_judge: false,
            timeout_ms: 15_000,
            providers: BTreeMap::new(),
            opinions: None,
            undo: true,
            undo_limits: UndoLimits::default(),
            actors: Actors::default(),
            dialog_advice: true,
        }
    }
}

/// A half-written `model:` must not quietly hand the choice of judge to the session.
fn named_or_none<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<ModelName>, D::Error> {
    struct NamedOrNone;
    impl<'de> Visitor<'de> for NamedOrNone {
        type Value = Option<ModelName>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("{provider: NAME, id: MODEL} or `none`")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
            match text {
                NO_JUDGE => Ok(None),
                _ => Err(E::invalid_type(de::Unexpected::Str(text), &self)),
            }
        }

        fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            ModelName::deserialize(de::value::MapAccessDeserializer::new(map)).map(Some)
        }
    }
    deserializer.deserialize_any(NamedOrNone)
}

/// The parser's complaint without the text that it found misplaced, which may be a key of any shape.
fn complaint(error: serde_yaml::Error) -> String {
    let said = error.to_string();
    match said
        .split_once("string \"")
        .zip(said.rsplit_once("\", expected"))
    {
        Some(((before, _), (_, after))) => format!("{before}text, expected{after}"),
        None => said,
    }
}

impl ConfigFile {
    /// Reads a config file, in YAML or JSON. The error says what is wrong with it.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        if bytes.len() > MAX_CONFIG_BYTES {
            return Err(format!("it is larger than {} KiB", MAX_CONFIG_BYTES / 1024));
        }
        let text = decode(bytes)?;
        // `Value` refuses a repeated key at any depth, where a map of providers would keep the last.
        let value: serde_yaml::Value = serde_yaml::from_str(text).map_err(complaint)?;
        if value.is_null() {
            return Ok(Self::default());
        }
        if value.get("alwaysPrompt").is_some() {
            return Err(
                "there is no `alwaysPrompt` setting; to be asked always, add a deny rule that applies \
                        when `judged` is true to the constitution (`sayso policy init` writes an example)"
                    .into(),
            );
        }
        let mut file: Self = serde_yaml::from_str(text).map_err(complaint)?;
        file.no_judge = value.get("model").is_some_and(|model| model == NO_JUDGE);
        file.checked()
    }

    fn checked(mut self) -> Result<Self, String> {
        if !matches!(self.version, 1 | 2) {
            return Err(format!(
                "`version` is {}, and this Sayso reads 1 and 2",
                self.version
            ));
        }
        if !TIMEOUT_MS.contains(&self.timeout_ms) {
            let (least, most) = TIMEOUT_MS.into_inner();
            return Err(format!(
                "`timeoutMs` is {}, and must be from {least} to {most}",
                self.timeout_ms
            ));
        }
        if let Some(model) = &mut self.model {
            *model = ModelName {
                provider: model.provider.trim().into(),
                id: model.id.trim().into(),
            };
            if model.provider.is_empty() || model.id.is_empty() {
                return Err("`model` needs both a `provider` and an `id`".into());
            }
        }
        if self.actors.agent == self.actors.operator
            || self.actors.agent == Actors::default().operator
        {
            return Err(format!(
                "`actors.agent` cannot be the human's class, `{}`",
                self.actors.agent
            ));
        }
        for (name, provider) in &self.providers {
            provider
                .holds_no_key()
                .map_err(|problem| format!("providers.{name}: {problem}"))?;
        }
        Ok(self)
    }

    /// Whether the user has agreed that calls and prompts go to a model: by consenting to Enforce, by
    /// `opinions: true`, or by naming a model without `opinions: false`.
    pub fn asks_model(&self) -> bool {
        !self.no_judge
            && ((self.version, self.mode) == (2, Mode::Enforce)
                || self.opinions.unwrap_or(self.model.is_some()))
    }

    /// What the component is told.
    pub fn consent(&self) -> Config {
        Config::Valid(Settings {
            version: self.version,
            mode: self.mode,
            judge: self.asks_model(),
        })
    }
}

impl Provider {
    /// The entry that says nothing but its API.
    pub fn plain(api: &str) -> Self {
        Self {
            api: api.into(),
            ..Self::default()
        }
    }

    /// A valid config is kept beside the log for replay, so a key has no place in it.
    fn holds_no_key(&self) -> Result<(), &'static str> {
        let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        if self
            .api_key_env
            .as_deref()
            .is_some_and(|name| !is_name(name))
        {
            return Err("`apiKeyEnv` is the name of an environment variable, not the key itself");
        }
        let holds_key = |(header, source): (&String, &HeaderSource)| match source {
            HeaderSource::Variable { env } => !is_name(env),
            HeaderSource::Text(_) => {
                let header = header.to_lowercase();
                let mut words = header.split(['-', '_']);
                words.any(|word| KEY_HEADER_WORDS.iter().any(|key| word.ends_with(key)))
            }
        };
        if self.headers.iter().any(holds_key) {
            return Err(
                "a header cannot hold a key; name the key's variable, as in `api-key: {env: MY_KEY}`",
            );
        }
        let authority = self
            .base_url
            .as_deref()
            .and_then(|url| url.split('/').nth(2));
        if authority.is_some_and(|authority| authority.contains('@')) {
            return Err("`baseUrl` cannot hold a password; name the key's variable in `apiKeyEnv`");
        }
        Ok(())
    }
}
