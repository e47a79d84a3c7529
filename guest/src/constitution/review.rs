//! What there is to say about a valid file: who can be allowed how much, which rules can never take
//! effect, and whether the gate could use it.

use super::command_match;
use super::document::{Condition, Document, Operator, Rule, RuleEffect, spell, type_word};
use super::flatten::PatternLists;
use super::image::narrow;
use super::layers::valid;
use super::region::{Budget, Placed, Region, RegionSolver, place, regions};
use super::wording::{self, Tense};
use crate::operation::{Action, Resource};
use crate::programs;
use sayso::wire::{
    ActorAuthority, Edition, FactType, GATE_FACTS, Layer, Review, RuleSummary, ShortRule, Subject,
    Verb, Warning,
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Allowed {
    Always,
    Sometimes,
    Never,
}

/// What the walk found out about the allow rules, by position.
#[derive(Default)]
struct Survey<'a> {
    /// Those that survive the deny rules somewhere.
    live: BTreeSet<usize>,
    /// For the others, a deny rule that overlaps them.
    overridden_by: BTreeMap<usize, &'a Rule>,
}

/// Reviews a constitution file.
pub fn examine(yaml: &[u8]) -> Result<Review, String> {
    let document = valid(yaml)?;
    let flat = PatternLists::of(document.rules.iter()).flatten(&document.rules);
    let placed = place(&flat);
    let (mut survey, mut budget) = (Survey::default(), Budget::new());
    // A triple that no rule names is denied, and triples that have the same rules have the same answer.
    let mut answers = BTreeMap::new();
    let mut counts = BTreeMap::<&str, (u64, u64)>::new();
    for ([actor, _, _], positions) in document.cells() {
        let allowed = *answers.entry(positions).or_insert_with_key(|positions| {
            survey.visit(&RegionSolver::at(&placed, positions), &mut budget)
        });
        if document.is_effective {
            let (always, sometimes) = counts.entry(actor).or_default();
            *always += u64::from(allowed == Allowed::Always);
            *sometimes += u64::from(allowed == Allowed::Sometimes);
        }
    }
    let pairs = document.actions.len() as u64 * document.resources.len() as u64;
    let reach = document.actors.iter().map(|actor| {
        let (always, sometimes) = counts.get(actor.as_str()).copied().unwrap_or_default();
        ActorAuthority {
            actor: actor.clone(),
            always,
            sometimes,
            never: pairs - always - sometimes,
        }
    });
    let lacks = lacks(&document);
    let mut warnings: Vec<_> = (document.rules.iter().zip(&flat).enumerate())
        .filter(|(_, (rule, _))| rule.layer == document.heading.layer)
        .filter_map(|(position, (rule, flat))| {
            survey.warning(position, rule, flat, lacks.is_empty())
        })
        .collect();
    let dropped = (document.dropped.iter()).filter(|rule| rule.layer == document.heading.layer);
    warnings.extend(dropped.map(|rule| Warning {
        message: format!(
            "rule `{}` is not in force: an organisation's file only restricts",
            rule.id
        ),
        span: span(rule),
        help: "remove it; users and projects allow things in their own files".into(),
    }));
    if budget.spend(0).is_none() {
        let message = "the rules overlap in too many ways for all of them to be compared".into();
        warnings.push(Warning {
            message,
            span: None,
            help: "a rule without effect may have gone unreported".into(),
        });
    }
    Ok(Review {
        edition: Edition {
            digest: document.heading.digest.clone(),
            version: document.heading.version.clone(),
        },
        lifecycle_state: document.heading.lifecycle_state.clone(),
        effective_commit: document.heading.effective_commit.clone(),
        rules: narrow(document.rules.len()),
        reach: reach.collect(),
        human_only: document.human_only.clone(),
        inert: document
            .heading
            .inert
            .iter()
            .map(|&section| section.into())
            .collect(),
        lacks,
        warnings,
        complete: document.heading.is_complete,
        base: document.base,
        summaries: document.rules.iter().map(summary).collect(),
        branches: wording::branches(&document),
    })
}

fn span(rule: &Rule) -> Option<(u32, u32)> {
    rule.span.as_ref().map(|span| (span.start, span.end))
}

/// Whether any code could run under a rule, or any file or host be reached.
fn is_blanket(rule: &ShortRule) -> bool {
    let names_nothing = |filler: &[char]| rule.value.trim_matches(filler).is_empty();
    rule.verb == Verb::Allow
        && match rule.subject {
            Subject::Checks => false,
            Subject::Command => {
                !rule.exact
                    && command_match::words(&rule.value)
                        .is_ok_and(|words| programs::is_blanket(&words))
            }
            Subject::Read | Subject::Write => {
                rule.value.starts_with(['/', '~']) && names_nothing(&['/', '~', '*'])
            }
            Subject::Host => names_nothing(&['*', '.']),
            Subject::Tool => matches!(rule.value.trim_end_matches(['*', '_']), "" | "mcp"),
        }
}

fn summary(rule: &Rule) -> RuleSummary {
    RuleSummary {
        id: rule.id.clone(),
        layer: rule.layer,
        short: rule.short.clone(),
        blanket: rule.short.as_ref().is_some_and(is_blanket),
        says: wording::sentence(rule, Tense::Standing),
        span: span(rule),
    }
}

impl<'a> Survey<'a> {
    fn visit(&mut self, bench: &RegionSolver<'a, '_>, budget: &mut Budget) -> Allowed {
        let mut allowed = Allowed::Never;
        for Placed {
            position, region, ..
        } in &bench.allows
        {
            if region.is_everywhere() && bench.denies.is_empty() {
                allowed = Allowed::Always;
            } else if allowed != Allowed::Never && self.live.contains(position) {
                continue;
            } else if region
                .without(regions(&bench.denies), budget)
                .is_some_and(|left| left.is_empty())
            {
                let deny = bench
                    .denies
                    .iter()
                    .find(|deny| region.and(&deny.region).is_some());
                self.overridden_by
                    .extend(deny.map(|deny| (*position, deny.rule)));
                continue;
            } else if allowed == Allowed::Never {
                allowed = Allowed::Sometimes;
            }
            self.live.insert(*position);
        }
        allowed
    }

    fn warning(
        &self,
        position: usize,
        rule: &Rule,
        flat: &Rule,
        for_gate: bool,
    ) -> Option<Warning> {
        let id = rule.id.as_str();
        let supplied = |condition: &Condition| {
            (condition.key == "command" && condition.operator == Operator::StartsWith)
                || GATE_FACTS.iter().any(|&(fact, _)| fact == condition.key)
        };
        let (problem, help) = if Region::read_as(flat, RuleEffect::Allow).is_none() {
            let outcome = if rule.effect == RuleEffect::Allow {
                "can never take effect"
            } else {
                "fires only on a missing or mistyped fact"
            };
            (
                format!("{outcome}: its conditions contradict each other"),
                "all of them must hold; for alternatives, give a list of values".into(),
            )
        } else if let Some(deny) = self
            .overridden_by
            .get(&position)
            .filter(|_| !self.live.contains(&position))
        {
            let elsewhere = deny.layer != rule.layer && deny.layer != Layer::Named;
            let place = if elsewhere {
                format!(" in {}", deny.layer.title())
            } else {
                String::new()
            };
            let deny = &deny.id;
            (
                "can never take effect: all that it allows is denied".into(),
                format!("a deny rule always wins; narrow `{deny}`{place} or remove this rule"),
            )
        } else if rule.short.as_ref().is_some_and(names_a_shell_tool) {
            (
                "can never take effect: a shell command is not a tool call".into(),
                "write a `command` rule".into(),
            )
        } else if let Some(found) = rule
            .conditions
            .iter()
            .filter(|condition| for_gate && !condition.operator.takes_patterns())
            .find_map(|condition| misspelt(rule, condition))
        {
            found
        } else {
            let key = &rule
                .conditions
                .iter()
                .find(|condition| for_gate && !supplied(condition))?
                .key;
            let help = "in the gate a missing fact fails an allow rule and fires a deny rule";
            (
                format!("tests `{key}`, which the gate never supplies"),
                help.into(),
            )
        };
        let span = span(rule);
        Some(Warning {
            message: format!("rule `{id}` {problem}"),
            span,
            help,
        })
    }
}

fn names_a_shell_tool(rule: &ShortRule) -> bool {
    let is_named = |name: &&str| name.eq_ignore_ascii_case(&rule.value);
    rule.subject == Subject::Tool && ["bash", "shell", "run_shell_command"].iter().any(is_named)
}

/// A value that is not spelt as the gate spells that fact, so that the rule misses the calls that it is
/// meant for. Gives the problem and the help.
fn misspelt(rule: &Rule, condition: &Condition) -> Option<(String, String)> {
    let Condition {
        key, kind, values, ..
    } = condition;
    values.iter().find_map(|value| {
        let value = &*rule.comparison(condition).anchor(value);
        let help = match key.as_str() {
            "path" if value.contains('*') || value.ends_with('/') => {
                "a condition names one exact path; for a pattern or a folder, use a short `read` or `write` rule"
            }
            "path" if value.starts_with("./") || value.starts_with("~/") => {
                "a path starts at the workspace's root, with no `./`, or else is absolute"
            }
            "program" | "subcommand" | "tool" | "host" if value.contains('*') => {
                "conditions have no wildcards; give a list of values"
            }
            "program" | "subcommand" if value.contains(' ') => {
                "`program` is a command's name and `subcommand` its first operand; for later words, use a short `command` rule"
            }
            "command" => "`command` is given only to `starts_with`, in schema 2",
            "program" if value.contains('/') => "`program` is a command's name, without its folder",
            "host" if value.contains(|c: char| c == '/' || c.is_ascii_uppercase()) => {
                "`host` is the name alone, in lower case"
            }
            _ => return None,
        };
        Some((
            format!("compares `{key}` with exactly {}, which is unlikely to match", spell(*kind, value)),
            help.into(),
        ))
    })
}

/// The gate's words that a document does not have.
pub fn lacks(document: &Document) -> Vec<String> {
    let absent = |noun: &str, declared: &[String], word: &str| {
        (!declared.iter().any(|own| own == word)).then(|| format!("{noun} `{word}`"))
    };
    let actions = Action::ALL
        .iter()
        .filter_map(|action| absent("action", &document.actions, action.word()));
    let resources = Resource::ALL
        .iter()
        .filter_map(|resource| absent("resource class", &document.resources, resource.word()));
    let mistyped = GATE_FACTS.iter().filter(|(key, kind)| {
        document
            .keys
            .get(*key)
            .is_some_and(|own| own != kind && *own != FactType::Other)
    });
    actions
        .chain(resources)
        .chain(mistyped.map(|&(key, kind)| format!("`{key}` as a {}", type_word(kind))))
        .collect()
}
