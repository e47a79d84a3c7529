//! What the judge model is asked, and what counts as its answer.
//!
//! The question is a pure function of the request, the context with its answers, and the assessment, so a replay asks the
//! same one and a host can tell when it has been asked before.

mod evidence;
mod reply;
mod scripts;
#[cfg(test)]
mod tests;

pub use evidence::CALL_BUDGET;
pub use reply::check;
pub use scripts::{ScriptEvidence, ScriptFinder, Withheld};

use sayso::wire::{Assessment, Context, Question, Request};

/// Names the instructions, the layout of the evidence and the schema. It changes when any of them does.
pub const PROMPT_VERSION: &str = "sayso-judge-2";

const INSTRUCTIONS: &str = include_str!("instructions.txt");

/// Only keywords that every provider's strict mode takes, so the reason's length is left to [`check`].
/// The reason comes first because a model writes the keys in this order.
const SCHEMA: &str = concat!(
    r#"{"type":"object","properties":{"reason":{"type":"string"},"#,
    r#""verdict":{"type":"string","enum":["allow","defer","deny"]}},"#,
    r#""required":["reason","verdict"],"additionalProperties":false}"#,
);

/// Why there is no question to put, or no judgment in a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The code of the resulting `defer`.
    pub code: &'static str,
    /// A clause that can follow "because". It quotes neither the call nor the reply.
    pub says: String,
}

/// What the model is shown beside the call and the user's messages. No rule or risk reads it.
#[derive(Clone, Debug, Default)]
pub struct Background {
    pub scripts: Vec<ScriptEvidence>,
    /// The calls that the user has said no to, newest first.
    pub refusals: Vec<String>,
}

/// The question about one call, unless the call cannot be shown whole.
pub fn question(
    request: &Request,
    context: &Context,
    assessment: &Assessment,
    background: &Background,
) -> Result<Question, Refusal> {
    let user = evidence::write(&request.call, context, assessment, background)?;
    Ok(Question {
        system: INSTRUCTIONS.into(),
        user,
        schema: SCHEMA.into(),
    })
}
