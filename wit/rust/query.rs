//! Questions from the component to the host, and the rounds in which they are answered.
//!
//! A kind of question is a type that implements [`QueryKind`]. The contract carries it as JSON, so a new
//! kind changes no WIT type, and a host that does not know it leaves it unanswered.

use super::mirror::wit_record;
use super::{Context, Unrecorded};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The most rounds of questions in one call.
pub const MAX_ROUNDS: usize = 16;
/// The most questions in all of them.
pub const MAX_QUERIES: usize = 4096;

wit_record! {
    /// One question to the host.
    Query { id: String, kind: String, body: String, }
}

wit_record! {
    /// What the host made of a [`Query`].
    Answer { id: String, value: Option<String>, }
}

/// A result, or the questions that must be answered before there is one.
pub type Pending<T> = Result<T, Vec<Query>>;

/// A kind of question. The type itself is the question's body.
pub trait QueryKind: Serialize + DeserializeOwned {
    const KIND: &'static str;
    /// The most questions of this kind in one call. Further ones are not put, and so stay in doubt.
    const MAX: usize = 256;
    /// What an answer holds. It is recorded, so it must hold no secret.
    type Value: Serialize + DeserializeOwned;

    /// Tells this question from every other of its kind. See [`detailed_key`].
    fn key(&self) -> Cow<'_, str>;

    fn id(&self) -> String {
        [Self::KIND, " ", &self.key()].concat()
    }

    fn answered(&self, value: &Self::Value) -> Answer {
        Answer {
            id: self.id(),
            value: serde_json::to_string(value).ok(),
        }
    }

    fn to_query(&self) -> Query {
        Query {
            id: self.id(),
            kind: Self::KIND.into(),
            body: serde_json::to_string(self).unwrap_or_default(),
        }
    }
}

/// The key of a question about `subject` whose `details` are too long to be recorded with each answer.
pub fn detailed_key(subject: &str, details: impl Hash) -> Cow<'static, str> {
    let mut hasher = DefaultHasher::new();
    details.hash(&mut hasher);
    format!("{subject} #{:016x}", hasher.finish()).into()
}

impl Query {
    /// The value that `look_up` gives for this question, which must be of kind `Q`.
    pub fn reply<Q: QueryKind>(
        &self,
        look_up: impl FnOnce(Q) -> Option<Q::Value>,
    ) -> Option<String> {
        serde_json::to_string(&look_up(serde_json::from_str(&self.body).ok()?)?).ok()
    }
}

impl Context {
    /// The answers to all questions of kind `Q`.
    pub fn answers_of<Q: QueryKind>(&self) -> impl Iterator<Item = Q::Value> {
        let of_kind = |answer: &&Answer| answer.id.split(' ').next() == Some(Q::KIND);
        let answers = self.answers.iter().filter(of_kind);
        answers.filter_map(|answer| serde_json::from_str(answer.value.as_ref()?).ok())
    }

    /// Answers `queries`, and runs `step` and answers its questions in turn until it has a result.
    /// `None` if it has none within the limits.
    pub fn settle<T, E>(
        &mut self,
        mut queries: Vec<Query>,
        mut answer: impl FnMut(&Query, &mut Self) -> Option<String>,
        mut step: impl FnMut(&Self) -> Result<Pending<T>, E>,
    ) -> Result<Option<T>, E> {
        let mut unrecorded = Unrecorded::default();
        for _ in 0..MAX_ROUNDS {
            if self.answers.len() + queries.len() > MAX_QUERIES {
                break;
            }
            for query in queries {
                let value = unrecorded.answer(&query, self, &mut answer);
                let id = query.id;
                self.answers.push(Answer { id, value });
            }
            match step(self)? {
                Ok(result) => return Ok(Some(result)),
                Err(more) => queries = more,
            }
        }
        Ok(None)
    }
}

/// Reads a record's answers. Contract 1.0.0 wrote each as a path and a finding, such as `{"link": …}`.
pub(super) fn recorded_answers<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Answer>, D::Error> {
    #[derive(Deserialize)]
    struct RecordedAnswer {
        #[serde(alias = "path")]
        id: String,
        value: Option<String>,
        finding: Option<serde_json::Map<String, serde_json::Value>>,
    }
    let migrate = |RecordedAnswer { id, value, finding }| {
        let Some((probe, found)) = finding.into_iter().flatten().next() else {
            return Answer { id, value };
        };
        let kind = match probe.as_str() {
            "link" => "resolve",
            "detours" => "symlinks",
            same => same,
        };
        Answer {
            id: format!("{kind} {id}"),
            value: Some(found.to_string()),
        }
    };
    let answers = Vec::<RecordedAnswer>::deserialize(deserializer)?;
    Ok(answers.into_iter().map(migrate).collect())
}
