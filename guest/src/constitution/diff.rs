//! How two constitutions differ in meaning. Renaming, reordering, splitting or merging rules is no change.
//!
//! Something is gained where the new file allows and the old does not. Either no old allow rule matched
//! there, so the new one is new, or an old deny rule fired, which is gone. Only the rules that came or
//! went need be looked at, then. A loss is a gain with the files swapped.

use super::document::{Cell, Document, Rule, RuleEffect};
use super::flatten::PatternLists;
use super::layers::valid;
use super::region::{BUILDING, Budget, Placed, Region, RegionSolver, place, regions};
use super::review::lacks;
use super::wording::{self, Tense};
use sayso::wire::{Change, Consequence, Difference, Shift};
use std::collections::{BTreeMap, BTreeSet};

/// With more pieces than this, a rule's own conditions say it better.
const MAX_LISTED: usize = 4;

/// A change without its triples.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Move<'a> {
    shift: Shift,
    rule: &'a str,
    when: Vec<String>,
    exact: bool,
    /// Where the rule stands among its file's rules.
    position: usize,
    effect: RuleEffect,
}

struct Differ<'a> {
    budget: Budget,
    moves: Vec<Move<'a>>,
}

/// Compares two constitution files.
pub fn diff(old: &[u8], new: &[u8]) -> Result<Difference, String> {
    let (old, new) = (valid(old)?, valid(new)?);
    let only_in = |these: &[String], those: &[String]| {
        let those: BTreeSet<_> = those.iter().collect();
        these
            .iter()
            .filter(|item| !those.contains(item))
            .cloned()
            .collect()
    };
    let (changes, mut consequences) = changes(&old, &new);
    let (before, after) = (wording::branches(&old), wording::branches(&new));
    for (loosens, these, those, outcome) in [
        (true, &before, &after, "no longer"),
        (false, &after, &before, "now"),
    ] {
        let moved = these.iter().filter(|branch| !those.contains(branch));
        consequences.extend(moved.map(|branch| Consequence {
            loosens,
            says: format!(
                "pushing to {branch} {outcome} counts as a merge, which only you can approve"
            ),
        }));
    }
    Ok(Difference {
        changes,
        consequences,
        protected: only_in(&new.patterns, &old.patterns),
        unprotected: only_in(&old.patterns, &new.patterns),
        reserved: only_in(&new.human_only, &old.human_only),
        released: only_in(&old.human_only, &new.human_only),
    })
}

/// A move in plain words, by way of the rule that came or went.
fn consequence(step: &Move, old: &Document, new: &Document) -> Option<Consequence> {
    let loosens = matches!(step.shift, Shift::Gains | Shift::Unbarred);
    let says = if loosens == (step.effect == RuleEffect::Allow) {
        wording::sentence(new.rules.get(step.position)?, Tense::Added)
    } else {
        let gone = old.rules.get(step.position)?;
        let says = wording::sentence(gone, Tense::Removed);
        let is_successor = |rule: &&Rule| {
            (&rule.id, rule.effect) == (&gone.id, gone.effect) && rule.short.is_none()
        };
        match new.rules.iter().find(is_successor) {
            Some(rule) => format!(
                "{says}, except that {}",
                wording::sentence(rule, Tense::Standing)
            ),
            None => says,
        }
    };
    Some(Consequence { loosens, says })
}

fn changes(old: &Document, new: &Document) -> (Vec<Change>, Vec<Consequence>) {
    let mut cells = BTreeMap::<Cell, (Vec<usize>, Vec<usize>)>::new();
    for (cell, positions) in old.cells().into_iter().filter(|_| old.is_effective) {
        cells.entry(cell).or_default().0 = positions;
    }
    for (cell, positions) in new.cells().into_iter().filter(|_| new.is_effective) {
        cells.entry(cell).or_default().1 = positions;
    }
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for (cell, positions) in cells {
        alike.entry(positions).or_default().push(cell);
    }
    // Only the gate tells a deny rule from the absence of an allow rule.
    let for_gate = [old, new]
        .into_iter()
        .all(|document| document.is_effective && lacks(document).is_empty());
    let lists = PatternLists::of(old.rules.iter().chain(&new.rules));
    let (old_rules, new_rules) = (lists.flatten(&old.rules), lists.flatten(&new.rules));
    let (old_rules, new_rules) = (place(&old_rules), place(&new_rules));
    let mut differ = Differ {
        budget: Budget::new(),
        moves: Vec::new(),
    };
    let mut moved = BTreeMap::<Move, Vec<Cell>>::new();
    for ((before, after), cells) in alike {
        let (before, after) = (
            RegionSolver::at(&old_rules, &before),
            RegionSolver::at(&new_rules, &after),
        );
        differ.gains(Shift::Gains, &before, &after);
        differ.gains(Shift::Loses, &after, &before);
        if for_gate {
            differ.bars(Shift::Barred, &before, &after);
            differ.bars(Shift::Unbarred, &after, &before);
        }
        for step in differ.moves.drain(..) {
            moved.entry(step).or_default().extend(&cells);
        }
    }
    let mut said = BTreeSet::new();
    let consequences = (moved.keys().filter(|_| for_gate))
        .filter_map(|step| consequence(step, old, new))
        .filter(|consequence| said.insert(consequence.says.clone()))
        .collect();
    let changes = moved
        .into_iter()
        .flat_map(|(step, cells)| {
            blocks(&cells)
                .into_iter()
                .map(move |block| step.over(block))
        })
        .collect();
    (changes, consequences)
}

/// The rules among `these` whose conditions none of `those` has.
fn novel<'a, 'p>(these: &[&'p Placed<'a>], those: &[&Placed<'a>]) -> Vec<&'p Placed<'a>> {
    let known: BTreeSet<_> = regions(those).collect();
    these
        .iter()
        .copied()
        .filter(|placed| !known.contains(&placed.region))
        .collect()
}

impl<'a> Differ<'a> {
    fn gains(&mut self, shift: Shift, from: &RegionSolver<'a, '_>, to: &RegionSolver<'a, '_>) {
        for allow in novel(&to.allows, &from.allows) {
            self.note(
                shift,
                allow,
                &allow.region,
                regions(&from.allows).chain(regions(&to.denies)),
            );
        }
        for deny in novel(&from.denies, &to.denies) {
            for allow in &to.allows {
                if self
                    .budget
                    .spend(BUILDING * (allow.region.size() + deny.region.size()))
                    .is_none()
                {
                    self.moves.push(Move {
                        shift,
                        rule: &deny.rule.id,
                        when: deny.region.phrases(),
                        exact: false,
                        position: deny.position,
                        effect: RuleEffect::Deny,
                    });
                    break;
                }
                if let Some(freed) = allow.region.and(&deny.region) {
                    self.note(shift, deny, &freed, regions(&to.denies));
                }
            }
        }
    }

    fn bars(&mut self, shift: Shift, from: &RegionSolver<'a, '_>, to: &RegionSolver<'a, '_>) {
        for deny in novel(&to.denies, &from.denies) {
            // The gate supplies every fact, so what the rule does without one is beside the point here.
            let known = Region::read_as(deny.rule, RuleEffect::Allow);
            let region = known.as_ref().unwrap_or(&deny.region);
            self.note(
                shift,
                deny,
                region,
                regions(&from.denies).chain(regions(&from.allows)),
            );
        }
    }

    /// Notes what is left of `region` outside `others`.
    fn note<'o>(
        &mut self,
        shift: Shift,
        cause: &Placed<'a>,
        region: &Region<'a>,
        others: impl Iterator<Item = &'o Region<'a>>,
    ) where
        'a: 'o,
    {
        let step = |region: &Region, exact| Move {
            shift,
            rule: &cause.rule.id,
            when: region.phrases(),
            exact,
            position: cause.position,
            effect: cause.rule.effect,
        };
        match region
            .without(others, &mut self.budget)
            .filter(|pieces| pieces.len() <= MAX_LISTED)
        {
            Some(pieces) => self
                .moves
                .extend(pieces.iter().map(|piece| step(piece, true))),
            None => self.moves.push(step(region, false)),
        }
    }
}

type MoveGroup<'a> = [BTreeSet<&'a str>; 3];

/// The same triples as few products of actors, actions and resources.
fn blocks<'a>(cells: &[Cell<'a>]) -> Vec<MoveGroup<'a>> {
    let mut by_action = BTreeMap::<_, BTreeSet<_>>::new();
    for &[actor, action, resource] in cells {
        by_action
            .entry((actor, action))
            .or_default()
            .insert(resource);
    }
    let mut by_actor = BTreeMap::<_, BTreeSet<_>>::new();
    for ((actor, action), resources) in by_action {
        by_actor
            .entry((actor, resources))
            .or_default()
            .insert(action);
    }
    let mut alike = BTreeMap::<_, BTreeSet<_>>::new();
    for ((actor, resources), actions) in by_actor {
        alike.entry((actions, resources)).or_default().insert(actor);
    }
    let mut blocks: Vec<_> = alike
        .into_iter()
        .map(|((actions, resources), actors)| [actors, actions, resources])
        .collect();
    blocks.sort();
    blocks
}

impl Move<'_> {
    fn over(&self, block: MoveGroup) -> Change {
        let [actors, actions, resources] =
            block.map(|words| words.into_iter().map(String::from).collect());
        Change {
            shift: self.shift,
            actors,
            actions,
            resources,
            when: self.when.clone(),
            exact: self.exact,
            rule: self.rule.into(),
        }
    }
}
