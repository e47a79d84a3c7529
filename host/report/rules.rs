//! Chooses the few allow rules that would save most prompts, each as narrow as the calls that it is for.

use super::CallNote;
use crate::history::{HumanAnswer, RecordedRun, ToolCall};
use crate::wire::{Effect, Needs, Opinion, ShortRule, Stage, Subject, Verb, printable};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

/// How many rules are proposed.
const MAX_RULES: usize = 10;
/// How many one call may need.
const MAX_RULES_OF_A_CALL: usize = 3;
/// How many words after a command's leading ones can go into its rule.
const MAX_FURTHER_WORDS: usize = 4;
/// How many combinations of rules are counted. Past it, the rarer half is forgotten.
const MAX_COUNTED: usize = 50_000;
/// How many of the commonest ones are weighed against each other.
const MAX_WEIGHED: usize = 300;
/// A longer name is data and no habit.
const MAX_WORD_BYTES: usize = 100;

/// What one allow rule would name: a tool, a host, or a command's leading words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ProposedRule {
    subject: Subject,
    value: String,
}

/// The words that follow a command's leading ones, in every call that was seen.
#[derive(Clone, Default)]
struct FurtherWords {
    shared: Vec<String>,
    /// True if no call had any.
    is_bare: bool,
}

/// Whether `text` can stand in a rule as it is.
fn is_literal(text: &str) -> bool {
    let is_known = !text.is_empty() && text != "unknown" && !text.contains("REDACTED");
    is_known
        && text.len() <= MAX_WORD_BYTES
        && printable(text) == text
        && !text.contains(['*', '$', '`', '…'])
}

impl ProposedRule {
    /// The rule that covers `effect`, unless its facts are not known.
    fn covering(effect: &Effect) -> Option<Self> {
        let subject = match (&*effect.action, &*effect.resource) {
            ("execute", "program") => Subject::Command,
            ("call_tool", "mcp_tool") => Subject::Tool,
            ("fetch", "network") => Subject::Host,
            _ => return None,
        };
        let value = effect
            .fact(subject.word())
            .filter(|value| is_literal(value))?
            .into();
        Some(Self { subject, value })
    }

    fn proposal(&self, further: &FurtherWords, (prompts, calls): Saving) -> Proposal {
        let more = shlex::try_join(further.shared.iter().map(String::as_str)).unwrap_or_default();
        let value = format!("{} {more}", self.value);
        // A program's name alone would cover all its subcommands.
        let exact = further.is_bare && !self.value.contains(' ');
        let rule = ShortRule {
            exact,
            ..ShortRule::new(Verb::Allow, self.subject, value.trim_end())
        };
        let flag = match self.subject {
            Subject::Command if exact => "--exact ".into(),
            Subject::Command => String::new(),
            subject => format!("--{subject} "),
        };
        Proposal {
            yaml: rule.line(),
            command: format!(
                "sayso allow {flag}{}",
                shlex::try_quote(&rule.value).unwrap_or_default()
            ),
            prompts,
            calls,
        }
    }
}

impl FurtherWords {
    /// None are known if the command is written otherwise than its rule, as behind a runner.
    fn of(effect: &Effect, rule: &ProposedRule) -> Self {
        let rest = effect
            .text
            .strip_prefix(&rule.value)
            .filter(|_| rule.subject == Subject::Command);
        let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with(' ')) else {
            return Self::default();
        };
        // A word that the shell leaves as it is needs no reader.
        let is_plain = |word: &&str| {
            is_literal(word)
                && word
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_./=:@+,".contains(c))
        };
        let words = rest
            .split_whitespace()
            .take(MAX_FURTHER_WORDS)
            .take_while(is_plain);
        Self {
            shared: words.map(String::from).collect(),
            is_bare: rest.trim().is_empty(),
        }
    }

    fn keep_shared_with(&mut self, other: &Self) {
        let same = self
            .shared
            .iter()
            .zip(&other.shared)
            .take_while(|(a, b)| a == b);
        self.shared.truncate(same.count());
        self.is_bare &= other.is_bare;
    }
}

/// The rules that a call lacks.
#[derive(Default)]
pub(super) struct Wanted {
    rules: Vec<ProposedRule>,
    further: Vec<(ProposedRule, FurtherWords)>,
    /// Whether these would let it through, and all may be proposed.
    enough: bool,
}

impl Wanted {
    /// The commands that add these rules, if that would let the call through.
    pub fn commands(&self) -> Option<String> {
        let commands = self
            .further
            .iter()
            .map(|(rule, further)| rule.proposal(further, (0, 0)).command);
        let commands: Vec<_> = commands.take(MAX_RULES_OF_A_CALL + 1).collect();
        let suffice = self.enough && (1..=MAX_RULES_OF_A_CALL).contains(&commands.len());
        suffice.then(|| commands.join("; "))
    }
}

pub(super) fn wanted(effects: &[Effect]) -> Wanted {
    let mut wanted = Wanted {
        enough: true,
        ..Wanted::default()
    };
    for effect in effects
        .iter()
        .filter(|effect| effect.needs != Needs::Nobody)
    {
        let has_room = |rule: &ProposedRule| {
            wanted.rules.len() < MAX_RULES_OF_A_CALL || wanted.rules.contains(rule)
        };
        let Some(rule) = ProposedRule::covering(effect).filter(has_room) else {
            wanted.enough = false;
            continue;
        };
        wanted
            .further
            .push((rule.clone(), FurtherWords::of(effect, &rule)));
        if !wanted.rules.contains(&rule) {
            wanted.rules.push(rule);
        }
    }
    // A command's rule would cover whatever else it is told to remove.
    wanted.enough &= effects.iter().all(|effect| effect.action != "delete");
    wanted.rules.sort();
    wanted
}

/// A rule to add.
#[derive(Debug, serde::Serialize)]
pub struct Proposal {
    /// As a line to paste under `rules:`.
    pub yaml: String,
    /// As a command to paste in a terminal.
    pub command: String,
    /// How many more prompts it would have saved, given the rules before it.
    pub prompts: u64,
    /// The same for calls that needed the judge or a human, whether or not a prompt is on record.
    pub calls: u64,
}

impl Proposal {
    /// What it is good for, in a few words.
    pub fn saving(&self) -> String {
        match (self.prompts, self.calls) {
            (_, 0) => "is needed with the next".into(),
            (0, calls) => format!("settles {}", crate::wire::counted(calls, "call")),
            (prompts, _) => format!("saves {}", crate::wire::counted(prompts, "prompt")),
        }
    }
}

/// Prompts, then calls.
type Saving = (u64, u64);

#[derive(Default)]
pub(super) struct Candidates {
    counted: HashMap<Vec<ProposedRule>, Saving>,
    /// The hashes of rules that are not to be proposed.
    barred: HashSet<u64>,
    hasher: RandomState,
    further: HashMap<ProposedRule, FurtherWords>,
}

impl Candidates {
    /// Bars a rule that has matched a risk or a stricter rule, and one that is in force by now.
    pub fn see(&mut self, run: &RecordedRun) {
        let effects = run.decision.assessment.effects.iter();
        let settled = effects
            .filter(|effect| effect.needs != Needs::Judge && effect.fact("understood").is_none());
        self.barred.extend(
            settled
                .filter_map(ProposedRule::covering)
                .map(|rule| self.hasher.hash_one(&rule)),
        );
    }

    pub fn add(&mut self, call: &ToolCall<CallNote>) {
        let Wanted {
            rules,
            further,
            enough,
        } = &call.note.wanted;
        let denied = call
            .judgment
            .as_ref()
            .is_some_and(|(opinion, _)| *opinion == Opinion::Deny);
        if call.answer == HumanAnswer::NotApproved
            || denied && call.answer != HumanAnswer::Approved
            || call.risk.is_some()
        {
            // Only where the rules would have let this very call through does its fate tell against them.
            if *enough && call.needs == Needs::Judge {
                self.barred
                    .extend(rules.iter().map(|rule| self.hasher.hash_one(rule)));
            }
            return;
        }
        // At the other stages the agent did not prompt, or no rule would keep it from prompting.
        let prompting = matches!(call.stage, Stage::Sole | Stage::Dialog);
        if !(*enough && prompting && call.needs == Needs::Judge) || rules.is_empty() {
            return;
        }
        if self.counted.len() >= MAX_COUNTED {
            self.counted = self.commonest(MAX_COUNTED / 2).into_iter().collect();
            let kept: HashSet<_> = self.counted.keys().flatten().collect();
            self.further.retain(|rule, _| kept.contains(rule));
        }
        for (rule, words) in further {
            let shared = self
                .further
                .entry(rule.clone())
                .or_insert_with(|| words.clone());
            shared.keep_shared_with(words);
        }
        let (prompts, calls) = self.counted.entry(rules.clone()).or_default();
        *prompts += u64::from(call.answer != HumanAnswer::NotAsked);
        *calls += 1;
    }

    fn commonest(&mut self, most: usize) -> Vec<(Vec<ProposedRule>, Saving)> {
        let allowed = |rules: &[ProposedRule]| {
            !rules
                .iter()
                .any(|rule| self.barred.contains(&self.hasher.hash_one(rule)))
        };
        let mut counted: Vec<_> = self
            .counted
            .drain()
            .filter(|(rules, _)| allowed(rules))
            .collect();
        counted.sort_unstable_by(|(a, saves_a), (b, saves_b)| saves_b.cmp(saves_a).then(a.cmp(b)));
        counted.truncate(most);
        counted
    }

    /// Picks, again and again, the rules that save most for each that they add. A call counts only once
    /// every rule that it lacks is there.
    pub fn best(mut self) -> Vec<Proposal> {
        // A program that was seen with a subcommand is not proposed as a whole.
        let has_subcommands = self
            .further
            .keys()
            .filter_map(|rule| rule.value.split_once(' '));
        let too_wide = has_subcommands.map(|(program, _)| ProposedRule {
            subject: Subject::Command,
            value: program.into(),
        });
        let is_open = |rule: &ProposedRule| {
            self.further
                .get(rule)
                .is_some_and(|words| words.shared.is_empty() && !words.is_bare)
        };
        self.barred.extend(
            too_wide
                .filter(is_open)
                .map(|rule| self.hasher.hash_one(&rule)),
        );
        let counted = self.commonest(MAX_WEIGHED);
        let saved = |chosen: &BTreeSet<&ProposedRule>| {
            let covered = counted
                .iter()
                .filter(|(rules, _)| rules.iter().all(|rule| chosen.contains(rule)));
            covered.fold((0, 0), |sum: Saving, (_, saves)| {
                (sum.0 + saves.0, sum.1 + saves.1)
            })
        };
        let (mut chosen, mut proposals) = (BTreeSet::new(), Vec::new());
        loop {
            let before = saved(&chosen);
            let offers = counted.iter().rev().filter_map(|(rules, _)| {
                let with: BTreeSet<_> = chosen.iter().copied().chain(rules).collect();
                let (added, after) = ((with.len() - chosen.len()) as u64, saved(&with));
                let each = |gain: u64| (gain * 6).checked_div(added);
                // One call is no habit.
                let worthwhile = with.len() <= MAX_RULES && after.1 - before.1 > 1;
                Some((
                    (each(after.0 - before.0)?, each(after.1 - before.1)?),
                    rules,
                ))
                .filter(|_| worthwhile)
            });
            let Some((_, rules)) = offers.max_by_key(|(gain, _)| *gain) else {
                return proposals;
            };
            for rule in rules {
                let before = saved(&chosen);
                if chosen.insert(rule) {
                    let (prompts, calls) = saved(&chosen);
                    let (prompts, calls) = (prompts - before.0, calls - before.1);
                    let further = self.further.get(rule).cloned().unwrap_or_default();
                    proposals.push(rule.proposal(&further, (prompts, calls)));
                }
            }
        }
    }
}
