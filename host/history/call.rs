//! One tool call, and the parts of its records that it is made from.

use super::selection::RecordedPlaces;
use crate::wire::{Call, Effect, Exchange, HealthGate, Judgment, Mode, Needs, Operation, Opinion};
use crate::wire::{Origin, Request, Risk, Stage, Verdict, excerpt};
use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The most characters of a call that are kept, and of a sentence.
const CALL_CHARS: usize = 200;
const SENTENCE_CHARS: usize = 400;

/// A project's name, from the path that a record gives for it. Older records have only their workspace.
pub(super) fn project_name(project: Option<&String>, workspace: &[String]) -> String {
    let name = project
        .or(workspace.first())
        .and_then(|path| Path::new(path).file_name());
    name.unwrap_or_default().to_string_lossy().into()
}

/// The parts of a [`Breakdown`](crate::wire::Breakdown) that readers use.
#[derive(Default, Deserialize)]
pub struct RecordedFailure {
    pub origin: Origin,
    user: Option<String>,
    machine: Option<String>,
    project: Option<String>,
    pub request: Option<Request>,
    pub(super) withdraws: Option<u64>,
    pub code: String,
    pub message: String,
}

/// The parts of a [`Run`](crate::wire::Run) that readers use. Skipping the rest halves their time.
#[derive(Deserialize)]
pub struct RecordedRun {
    pub origin: Origin,
    user: Option<String>,
    machine: Option<String>,
    project: Option<String>,
    pub(super) follows: Option<u64>,
    pub request: Request,
    pub(super) context: RecordedContext,
    pub exchanges: Vec<Exchange>,
    pub decision: RecordedDecision,
    pub micros: u64,
}

#[derive(Deserialize)]
pub(super) struct RecordedContext {
    places: RecordedPlaces,
    stage: Stage,
    pub approval: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct RecordedDecision {
    verdict: Verdict,
    pub code: String,
    pub message: String,
    mode: Mode,
    pub assessment: RecordedAssessment,
    judgment: Option<Judgment>,
    #[serde(default)]
    pub tripped: Vec<HealthGate>,
}

#[derive(Deserialize)]
pub struct RecordedAssessment {
    needs: Needs,
    risk: Option<Risk>,
    pub cause: Option<usize>,
    pub effects: Vec<Effect>,
}

/// What a human said to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HumanAnswer {
    Approved,
    /// It was refused, or the turn ended without it.
    NotApproved,
    /// A human was asked, and the log does not show the answer.
    Unknown,
    /// As far as the log shows, nobody was asked.
    NotAsked,
}

/// Who had the last word on a call, and what it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    AllowedByRule,
    AllowedByJudge,
    LeftToAgent,
    Approved,
    /// It was put to a human, and the log shows no answer.
    Unanswered,
    NotApproved,
    Blocked,
}

impl Fate {
    pub fn words(self) -> &'static str {
        match self {
            Self::AllowedByRule => "a rule allowed",
            Self::AllowedByJudge => "judge allowed",
            Self::LeftToAgent => "left to agent",
            Self::Approved => "you approved",
            Self::Unanswered => "asked you",
            Self::NotApproved => "not approved",
            Self::Blocked => "blocked",
        }
    }
}

/// One tool call, as its latest decision has it. Its text still has to be escaped wherever it is shown.
#[derive(Clone, Debug)]
pub struct ToolCall<Note = ()> {
    /// Which of the logs holds it.
    pub log: usize,
    /// The numbers of the first record about it, of the one that decided it, and of the last.
    pub first_seq: u64,
    pub seq: u64,
    pub last_seq: u64,
    pub time: Timestamp,
    pub origin: Origin,
    /// Older records name neither.
    pub user: Option<String>,
    pub machine: Option<String>,
    /// Its name, which is empty outside any project.
    pub project: String,
    pub cwd: String,
    pub tool: String,
    pub summary: String,
    /// The same with short paths.
    pub brief: String,
    /// None if the component did not decide.
    pub mode: Option<Mode>,
    pub stage: Stage,
    pub needs: Needs,
    /// The code of its risk.
    pub risk: Option<String>,
    pub verdict: Verdict,
    pub code: String,
    pub message: String,
    /// Whether the host had to defer it, whatever the component said.
    pub failed: bool,
    pub judgment: Option<(Opinion, String)>,
    pub answer: HumanAnswer,
    /// Whether Sayso sent it to a human before the agent had shown that it would ask.
    pub raised: bool,
    /// Whether it waits for `sayso approve`, which outlasts the turn.
    pub held: bool,
    /// Whether the agent reported that it ran.
    pub ran: bool,
    /// The number of a second decision about it, at the agent's dialog.
    pub second: Option<u64>,
    pub note: Note,
}

impl RecordedRun {
    pub(super) fn judgment(&self) -> Option<(Opinion, String)> {
        let judgment = self.decision.judgment.as_ref()?;
        Some((
            judgment.verdict,
            excerpt(&judgment.reason, CALL_CHARS).into(),
        ))
    }
}

impl<Note> ToolCall<Note> {
    /// A call that the component did not decide.
    pub(super) fn undecided(
        log: usize,
        seq: u64,
        time: Timestamp,
        failure: RecordedFailure,
        note: Note,
    ) -> Self {
        let call = failure.request.map(|request| request.call);
        let summary = call.as_ref().map(Call::summary).unwrap_or_default();
        let summary = String::from(excerpt(&summary, CALL_CHARS));
        let (tool, cwd) = call.map(|call| (call.tool, call.cwd)).unwrap_or_default();
        Self {
            log,
            seq,
            first_seq: seq,
            last_seq: seq,
            time,
            project: project_name(failure.project.as_ref(), &[]),
            origin: failure.origin,
            user: failure.user,
            machine: failure.machine,
            cwd,
            tool,
            brief: summary.clone(),
            summary,
            mode: None,
            stage: Stage::Sole,
            needs: Needs::Human,
            risk: None,
            verdict: Verdict::Defer,
            code: failure.code,
            message: excerpt(&failure.message, SENTENCE_CHARS).into(),
            failed: true,
            judgment: None,
            answer: HumanAnswer::NotAsked,
            raised: true,
            held: false,
            ran: false,
            second: None,
            note,
        }
    }

    pub(super) fn decided(
        log: usize,
        seq: u64,
        time: Timestamp,
        run: RecordedRun,
        note: Note,
    ) -> Self {
        let judgment = run.judgment();
        let RecordedRun {
            origin,
            user,
            machine,
            project,
            request,
            context,
            decision,
            ..
        } = run;
        let (places, call) = (&context.places, &request.call);
        let (summary, root) = (
            call.summary(),
            places.workspace.first().map_or("", String::as_str),
        );
        let summary = excerpt(&summary, 4 * CALL_CHARS);
        let brief = match call.operation {
            Operation::Files(_) => shortened(&summary, root, ""),
            _ => shortened(&summary, &call.cwd, "./"),
        };
        let message = excerpt(&decision.message, SENTENCE_CHARS);
        let project = project.or(places.workspace.first().cloned());
        let bare = RecordedFailure {
            origin,
            user,
            machine,
            project,
            request: Some(request),
            ..RecordedFailure::default()
        };
        Self {
            failed: false,
            brief: excerpt(&shortened(&brief, &places.home, "~/"), CALL_CHARS).into(),
            mode: Some(decision.mode),
            stage: context.stage,
            needs: decision.assessment.needs,
            risk: decision.assessment.risk.map(|risk| risk.code),
            verdict: decision.verdict,
            code: decision.code,
            message: shortened(&message, &places.home, "~/"),
            judgment,
            raised: decision.verdict == Verdict::Defer && context.stage != Stage::Reserved,
            ..Self::undecided(log, seq, time, bare, note)
        }
    }

    pub(super) fn fail(&mut self, code: String, message: &str) {
        (self.verdict, self.failed, self.code) = (Verdict::Defer, true, code);
        self.message = excerpt(message, SENTENCE_CHARS).into();
        self.raised |= self.second.is_none();
    }

    /// Whether it was put to a human, by Sayso or by the agent.
    pub fn prompted(&self) -> bool {
        self.answer != HumanAnswer::NotAsked || self.verdict == Verdict::Defer
    }

    pub fn fate(&self) -> Fate {
        match (self.answer, self.verdict) {
            (_, Verdict::Deny) => Fate::Blocked,
            (HumanAnswer::Approved, _) => Fate::Approved,
            (HumanAnswer::NotApproved, _) => Fate::NotApproved,
            (HumanAnswer::Unknown, _) | (_, Verdict::Defer) => Fate::Unanswered,
            _ if self.code.starts_with("approved_") => Fate::Approved,
            (_, Verdict::Allow) if self.needs == Needs::Nobody => Fate::AllowedByRule,
            (_, Verdict::Allow) => Fate::AllowedByJudge,
            (_, Verdict::Abstain) => Fate::LeftToAgent,
        }
    }

    /// Whose say-so it needed.
    pub fn needed(&self) -> &'static str {
        match self.needs {
            Needs::Nobody => "nobody",
            Needs::Judge => "judge",
            Needs::Human => "you",
            Needs::Forbidden => "forbidden",
        }
    }
}

/// `text` with `short` in place of `folder/` wherever that starts a path.
fn shortened(text: &str, folder: &str, short: &str) -> String {
    if folder.len() < 2 {
        return text.into();
    }
    let (prefix, mut done) = (format!("{folder}/"), String::new());
    for (index, piece) in text.split(&prefix).enumerate() {
        if index > 0 {
            let starts_path =
                done.is_empty() || done.ends_with([' ', '\'', '"', '`', '=', '>', '<']);
            done += if starts_path { short } else { &prefix };
        }
        done += piece;
    }
    done
}

#[test]
fn only_a_whole_folder_at_the_start_of_a_path_is_shortened() {
    let text = "cp /srv/app/a /old/srv/app/a /srv/apps/a --to=/srv/app/b";
    assert_eq!(
        shortened(text, "/srv/app", "./"),
        "cp ./a /old/srv/app/a /srv/apps/a --to=./b"
    );
}
