//! Counts prompts without Sayso, with it and under Enforce, and lists those that Sayso added.
//!
//! Where the log cannot tell whether the agent would have asked, the call counts against Sayso.

use super::CallNote;
use crate::history::{HumanAnswer, RecordedRun, ToolCall};
use crate::wire::{Effect, Mode, Needs, Opinion, Stage, Verdict, excerpt};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};

/// How many kinds of added prompt are counted. Past it, the rarer half is forgotten.
const MAX_COUNTED: usize = 10_000;
/// How many are listed.
const MAX_LISTED: usize = 100;

/// The prompts of some calls. A held call is a prompt too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct PromptCounts {
    pub calls: u64,
    pub without_sayso: u64,
    /// `without_sayso + added - saved`.
    pub with_sayso: u64,
    /// `with_sayso + enforce_would_add - enforce_would_save`.
    pub under_enforce: u64,
    pub added: u64,
    /// Those of `added` that the agent's own rules did not allow, so that it might have asked as well.
    pub maybe_anyway: u64,
    pub saved: u64,
    pub enforce_would_save: u64,
    pub enforce_would_add: u64,
    /// Calls in Shadow that Enforce would put to the judge, which gave no opinion.
    pub unjudged: u64,
}

impl std::ops::AddAssign for PromptCounts {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.without_sayso += other.without_sayso;
        self.with_sayso += other.with_sayso;
        self.under_enforce += other.under_enforce;
        self.added += other.added;
        self.maybe_anyway += other.maybe_anyway;
        self.saved += other.saved;
        self.enforce_would_save += other.enforce_would_save;
        self.enforce_would_add += other.enforce_would_add;
        self.unjudged += other.unjudged;
    }
}

/// What a call's effects say about prompts.
#[derive(Default)]
pub(super) struct PromptCause {
    /// Whether it does more than read and edit, which an agent asks about unless its own rules allow it.
    acts: bool,
    /// The action and the text of the effect that settled what it needs.
    culprit: Option<(String, String)>,
}

impl PromptCause {
    pub fn of(run: &RecordedRun) -> Self {
        let assessment = &run.decision.assessment;
        let acts = |effect: &Effect| {
            matches!(&*effect.action, "execute" | "fetch" | "call_tool")
                && effect.fact("understood").is_none()
        };
        let culprit = assessment.cause.and_then(|at| assessment.effects.get(at));
        let human_only = assessment
            .effects
            .iter()
            .find(|effect| effect.is_human_only());
        Self {
            acts: assessment.effects.iter().any(acts),
            culprit: human_only
                .or(culprit)
                .filter(|effect| effect.needs >= Needs::Human)
                .map(|effect| (effect.action.clone(), excerpt(&effect.text, 200).into())),
        }
    }
}

impl PromptCounts {
    pub(super) fn of(call: &ToolCall<CallNote>) -> Self {
        let with_sayso = call.prompted();
        let at_dialog = matches!(call.stage, Stage::Dialog | Stage::SandboxDialog);
        let would_ask =
            at_dialog && (call.note.cause.acts || (call.second.is_some() && !call.raised));
        let without_sayso = match call.verdict {
            // The judge was to spare the user the agent's dialog, and did not.
            Verdict::Defer if call.raised => would_ask && call.needs == Needs::Judge,
            Verdict::Allow => with_sayso || would_ask,
            Verdict::Defer | Verdict::Abstain | Verdict::Deny => with_sayso,
        };
        let would_change = call.mode == Some(Mode::Shadow)
            && call.verdict == Verdict::Abstain
            && call.stage != Stage::Reserved;
        let is_judged =
            would_change && call.needs == Needs::Judge && call.stage != Stage::BeforeDialog;
        let opinion = call
            .judgment
            .as_ref()
            .map(|(opinion, _)| *opinion)
            .filter(|_| is_judged);
        // An agent that lets a hook answer its dialog has a stage for that.
        let if_allowed = with_sayso && call.stage == Stage::Sole;
        let under_enforce = match opinion {
            Some(Opinion::Allow) => if_allowed,
            Some(Opinion::Defer | Opinion::Deny) => true,
            None if would_change && call.needs == Needs::Nobody => if_allowed,
            None => with_sayso,
        };
        let added = with_sayso && !without_sayso;
        Self {
            calls: 1,
            without_sayso: without_sayso.into(),
            with_sayso: with_sayso.into(),
            under_enforce: under_enforce.into(),
            added: added.into(),
            maybe_anyway: (added && at_dialog).into(),
            saved: (without_sayso && !with_sayso).into(),
            enforce_would_save: (with_sayso && !under_enforce).into(),
            enforce_would_add: (under_enforce && !with_sayso).into(),
            unjudged: (is_judged && opinion.is_none()).into(),
        }
    }

    /// The groups with most calls first.
    pub fn busiest(groups: &BTreeMap<String, Self>) -> impl Iterator<Item = (&str, &Self)> {
        let mut groups: Vec<_> = groups.iter().collect();
        groups.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.calls));
        groups.into_iter().map(|(name, counts)| {
            (
                if name.is_empty() {
                    "(none)"
                } else {
                    name.as_str()
                },
                counts,
            )
        })
    }
}

/// One thing that Sayso asked about, where the agent would not have.
#[derive(Debug, Serialize)]
pub struct AddedPrompt {
    pub prompts: u64,
    /// How many of them you did not approve.
    pub not_approved: u64,
    /// The latest such call, its record, its code and its sentence.
    pub call: String,
    pub seq: u64,
    pub code: String,
    pub reason: String,
    /// How to be rid of it.
    pub remedy: String,
}

#[derive(Default)]
pub(super) struct AddedPrompts(HashMap<(String, String), AddedPrompt>);

impl AddedPrompts {
    pub fn add(&mut self, call: &ToolCall<CallNote>) {
        if self.0.len() >= MAX_COUNTED {
            self.0 = self.take_commonest(MAX_COUNTED / 2).collect();
        }
        let subject = call
            .note
            .cause
            .culprit
            .as_ref()
            .map_or(&call.brief, |(_, text)| text);
        let key = (call.code.clone(), subject.clone());
        let (prompts, not_approved) = self
            .0
            .get(&key)
            .map_or((0, 0), |earlier| (earlier.prompts, earlier.not_approved));
        let not_approved = not_approved + u64::from(call.answer == HumanAnswer::NotApproved);
        let added = AddedPrompt { prompts: prompts + 1, not_approved,
            call: call.brief.clone(),
            seq: call.seq,
            code: call.code.clone(),
            reason: call.message.clone(),
            remedy: match not_approved > 0 && !call.failed {
true => "You turned it down, so the prompt was of use. A rule made with `sayso deny` blocks it unasked.".into(),
false => remedy(call), },
        };
        self.0.insert(key, added);
    }

    fn take_commonest(
        &mut self,
        most: usize,
    ) -> impl Iterator<Item = ((String, String), AddedPrompt)> + use<> {
        let mut all: Vec<_> = self.0.drain().collect();
        all.sort_unstable_by(|(key, one), (other_key, other)| {
            other.prompts.cmp(&one.prompts).then(key.cmp(other_key))
        });
        all.into_iter().take(most)
    }

    pub fn commonest(mut self) -> Vec<AddedPrompt> {
        self.take_commonest(MAX_LISTED)
            .map(|(_, added)| added)
            .collect()
    }
}

fn remedy(call: &ToolCall<CallNote>) -> String {
    const APPROVE: &str =
        "When it next asks, `sayso approve --always` lets exactly this call through from then on.";
    let action = call
        .note
        .cause
        .culprit
        .as_ref()
        .map(|(action, _)| action.as_str());
    match (call.code.as_str(), action) {
        ("audit_unhealthy", _) => "The log was unhealthy. Run `sayso log verify`, then `sayso log resume`.".into(),
        ("generation_stale", _) => "The session or the rules changed during the call. This passes by itself.".into(),
        _ if call.failed => "Sayso itself failed. `sayso doctor` says what is wrong.".into(),
        (_, Some("merge")) => {
            "Have the agent work on a branch, or change `protected_branches` in .sayso/constitution.yaml.".into()
        }
        (_, Some("activate_production")) => "A deploy needs you every time. Run it yourself to skip the prompt.".into(),
        ("always_ask", _) => "A rule asks for this. `sayso policy show` lists it, and `sayso ask --remove` takes it out.".into(),
        ("verdict_defer" | "verdict_deny", _) => call.note.wanted.commands().map_or(APPROVE.into(), |commands| {
            format!("The judge did not allow it. To allow it by rule, run `{commands}`.")
        }),
        _ if call.needs == Needs::Human => APPROVE.into(),
        _ => "Sayso could not use its config, its log or the judge. `sayso doctor` says why.".into(),
    }
}
