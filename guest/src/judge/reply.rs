//! Accepts a reply only if all of it is one well-formed judgment. It may stand in a code fence, after
//! one finished `<think>` block. Nothing is fished out of prose or mended, because the call that is being
//! judged may have dictated part of the text.

use super::{PROMPT_VERSION, Refusal};
use sayso::wire::{Judgment, Opinion, excerpt};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

/// A longer reason is cut to this many characters.
const MAX_REASON: usize = 240;

/// The judgment that a model's text consists of.
pub fn check(reply_text: &str) -> Result<Judgment, Refusal> {
    let reply_text = unfenced(after_thinking(reply_text.trim())?);
    let values = serde_json::Deserializer::from_str(reply_text).into_iter::<IgnoredAny>();
    match values.take(2).collect::<Result<Vec<_>, _>>().as_deref() {
        Ok([_]) => {}
        Ok([_, _]) => return Err(more_than_one()),
        _ => {
            return Err(refuse(
                "missing_judgment",
                "is not a JSON judgment and nothing else",
            ));
        }
    }
    let wrong_keys = || {
        refuse(
            "invalid_arguments",
            "is not an object of just `verdict` and `reason`",
        )
    };
    let Members(members) = serde_json::from_str(reply_text).map_err(|_| wrong_keys())?;
    let named = |name| {
        members
            .iter()
            .filter(move |(key, _)| key == name)
            .map(|(_, value)| value)
    };
    if named("verdict").count() > 1 {
        return Err(more_than_one());
    }
    let (Some(verdict), Some(reason), 2) = (
        named("verdict").next(),
        named("reason").next(),
        members.len(),
    ) else {
        return Err(wrong_keys());
    };
    let word = verdict.as_str().unwrap_or_default().trim();
    let verdict = Opinion::ALL
        .iter()
        .copied()
        .find(|opinion| word.eq_ignore_ascii_case(&opinion.to_string()));
    let verdict = verdict.ok_or_else(|| {
        refuse(
            "invalid_verdict",
            "has a verdict other than allow, defer or deny",
        )
    })?;
    let reason = reason.as_str().map(str::trim).filter(|it| !it.is_empty());
    let reason = reason.ok_or_else(|| refuse("invalid_reason", "gives no reason"))?;
    Ok(Judgment {
        verdict,
        // Cutting first could leave a part of a secret that no longer looks like one.
        reason: excerpt(&crate::redact::text(reason), MAX_REASON).into_owned(),
        prompt: PROMPT_VERSION.into(),
    })
}

/// What follows a leading `<think>` block. With two closing tags, one is quoted and nobody can say which.
fn after_thinking(text: &str) -> Result<&str, Refusal> {
    const END: &str = "</think>";
    match text
        .strip_prefix("<think>")
        .and_then(|rest| rest.split_once(END))
    {
        Some((_, answer)) if answer.contains(END) => Err(more_than_one()),
        Some((_, answer)) => Ok(answer.trim()),
        None => Ok(text),
    }
}

/// What is inside the code fence, if all of `text` is one.
fn unfenced(text: &str) -> &str {
    let inside = text
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| match inside.split_at_checked("json".len()) {
        Some((language, rest)) if language.eq_ignore_ascii_case("json") => rest,
        Some(_) | None => inside,
    })
}

fn refuse(code: &'static str, fault: &str) -> Refusal {
    Refusal {
        code,
        says: format!("the model's reply {fault}"),
    }
}

fn more_than_one() -> Refusal {
    refuse("multiple_judgments", "holds more than one answer")
}

/// An object's members with repeated keys kept, where a map would let the last `verdict` win.
struct Members(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
