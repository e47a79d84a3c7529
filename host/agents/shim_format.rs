//! The answer that Sayso's shims read. It is never empty, so that silence can mean failure.

use super::event::{Answer, Reply};
use serde_json::json;

pub(super) const BLOCKED_MARK: &str = r#""decision":"block""#;

pub(super) fn write(reply: &Reply) -> String {
    let (decision, reason) = match &reply.answer {
        Answer::Nothing | Answer::Allow(_) => ("pass", ""),
        Answer::Ask(why) => ("ask", why.as_str()),
        Answer::Block(why) => ("block", why.as_str()),
    };
    format!("{}\n", json!({"decision": decision, "reason": reason, "notices": reply.notices}))
}
