//! What agents' events and answers have in common, once each agent's own spelling is taken off.

use super::tools::ToolUse;
use crate::SessionModel;
use crate::wire::{self, Stage};

/// One event from an agent.
#[derive(Debug)]
pub struct AgentEvent<'a> {
    /// The agent's id for the session; empty if it gave none.
    pub session: String,
    pub cwd: Option<String>,
    /// The agent's id for the prompt that it is working on.
    pub turn: Option<String>,
    /// The session's model, with `agent` left empty.
    pub model: Option<SessionModel>,
    /// Whether the agent is in a mode in which a reviewer of its own stands in for the judge.
    pub has_own_reviewer: bool,
    /// Whether the call itself asks to run outside the agent's sandbox.
    pub leaves_sandbox: bool,
    pub step: HookStep<'a>,
}

/// What is happening.
#[derive(Debug)]
pub enum HookStep<'a> {
    Start,
    Prompt(Prompt),
    /// A call awaits an answer. So does an event that cannot be recognised, since it may be one.
    Decide(ToolUse<'a>, Checkpoint),
    Outcome(ToolUse<'a>, wire::Event),
    /// The user added this folder to the session.
    FolderAdded(String),
    TurnEnded,
    /// The user ended the turn by saying no in the dialog that was open, if one was.
    DialogRefused,
    End,
    /// Nothing that concerns Sayso.
    Other,
}

/// What starts a turn.
#[derive(Debug)]
pub enum Prompt {
    User(String),
    /// The user said something, and it could not be read.
    Unreadable,
    /// A timer, an extension or another agent wrote it, so it does not speak for the user.
    Injected,
}

impl Prompt {
    pub fn of_user(text: Option<String>) -> Self {
        text.map_or(Self::Unreadable, Self::User)
    }
}

/// What an answer can do at one point in an agent's permission flow.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    pub stage: Stage,
    /// Whether an allow may be sent. It may not where it is void, or would override the user's own rules.
    pub may_allow: bool,
    pub dialog: Dialog,
}

/// How a call can come before a human.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialog {
    /// The hook can ask for a dialog.
    OnRequest,
    /// The agent opens one unless the hook answers.
    Coming,
    /// Only through `sayso approve`.
    Unavailable,
    /// As `Unavailable`, for a command in the text of a skill, which is no tool call.
    NotForSkills,
}

/// The kinds of event whose answers have shapes of their own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ReplyTo {
    #[default]
    Tool,
    Dialog,
    SkillCommand,
}

impl Checkpoint {
    pub fn reply(self, answer: HookAnswer) -> HookReply {
        let to = match self.dialog {
            Dialog::OnRequest | Dialog::Unavailable => ReplyTo::Tool,
            Dialog::Coming => ReplyTo::Dialog,
            Dialog::NotForSkills => ReplyTo::SkillCommand,
        };
        HookReply {
            answer,
            to,
            ..HookReply::default()
        }
    }
}

/// What the hook tells the agent about a call, and why.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum HookAnswer {
    /// The agent's own permission flow goes on.
    #[default]
    Nothing,
    Allow(String),
    Ask(String),
    Block(String),
}

/// All that the hook says to one event. Its texts are safe to show.
#[derive(Debug, Default)]
pub struct HookReply {
    pub answer: HookAnswer,
    /// For the user, not the model.
    pub notices: Vec<String>,
    pub to: ReplyTo,
    /// Whether a call now waits for `sayso approve`, which a user who has looked away should hear of.
    pub holds: bool,
}

impl HookReply {
    /// The notices as one text, if there are any.
    pub(super) fn message(&self) -> Option<String> {
        (!self.notices.is_empty()).then(|| self.notices.join("\n"))
    }
}

/// A model of which only the id is known.
pub(super) fn model_named(id: Option<String>) -> Option<SessionModel> {
    id.map(|id| SessionModel {
        id,
        ..SessionModel::default()
    })
}
