//! What Sayso's shims have in common: how they name a model, and the answer that they read.

use super::event::{HookAnswer, HookReply};
use super::payload::Payload;
use crate::SessionModel;
use serde_json::json;

pub(super) const BLOCKED_MARK: &str = r#""decision":"block""#;

pub(super) fn model(model: &Payload) -> Option<SessionModel> {
    Some(SessionModel {
        id: model.text("id")?,
        provider: model.text("provider"),
        api: model.text("api"),
        base_url: model.text("baseUrl"),
        ..SessionModel::default()
    })
}

/// Never empty, so that silence can mean failure.
pub(super) fn write(reply: &HookReply) -> String {
    let (decision, reason) = match &reply.answer {
        HookAnswer::Nothing | HookAnswer::Allow(_) => ("pass", ""),
        HookAnswer::Ask(why) => ("ask", why.as_str()),
        HookAnswer::Block(why) => ("block", why.as_str()),
    };
    format!(
        "{}\n",
        json!({"decision": decision, "reason": reason, "notices": reply.notices})
    )
}
