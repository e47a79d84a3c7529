//! How two constitutions differ in meaning. Renaming, reordering, splitting or merging rules is no change.
//!
//! Something is gained where the new file allows and the old does not. Either no old allow rule matched
//! there, so the new one is new, or an old deny rule fired, which is gone. Only the rules that came or
//! went need be looked at, then. A loss is a gain with the files swapped.

use super::document::{Cell, Document, Effect};
use super::region::{BUILDING, Budget, Placed, Region, RegionSolver, place, regions};
use super::review::lacks;
use sayso::wire::{Change, Difference, Shift};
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
}

struct Comparison<'a> {
    budget: Budget,
    moves: Vec<Move<'a>>,
}

/// Compares two constitution files.
pub fn diff(old: &[u8], new: &[u8]) -> Result<Difference, String> {
    let (old, new) = (super::valid(old)?, super::valid(new)?);
    let only_in = |these: &[String], those: &[String]| {
        let those: BTreeSet<_> = those.iter().collect();
        these
            .iter()
            .filter(|item| !those.contains(item))
            .cloned()
            .collect()
    };
    Ok(Difference {
        changes: changes(&old, &new),
        protected: only_in(&new.patterns, &old.patterns),
        unprotected: only_in(&old.patterns, &new.patterns),
        reserved: only_in(&new.human_only, &old.human_only),
        released: only_in(&old.human_only, &new.human_only),
    })
}

fn changes(old: &Document, new: &Document) -> Vec<Change> {
    let mut cells = BTreeMap::<Cell, (Vec<usize>, Vec<usize>)>::new();
    for (cell, positions) in old.cells().into_iter().filter(|_| old.is_effective()) {
        cells.entry(cell).or_default().0 = positions;
    }
    for (cell, positions) in new.cells().into_iter().filter(|_| new.is_effective()) {
        cells.entry(cell).or_default().1 = positions;
    }
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for (cell, positions) in cells {
        alike.entry(positions).or_default().push(cell);
    }
    // Only the gate tells a deny rule from the absence of an allow rule.
    let for_gate = [old, new]
        .into_iter()
        .all(|document| document.is_effective() && lacks(document).is_empty());
    let (old_rules, new_rules) = (place(&old.rules), place(&new.rules));
    let mut comparison = Comparison {
        budget: Budget::new(),
        moves: Vec::new(),
    };
    let mut moved = BTreeMap::<Move, Vec<Cell>>::new();
    for ((before, after), cells) in alike {
        let (before, after) = (
            RegionSolver::at(&old_rules, &before),
            RegionSolver::at(&new_rules, &after),
        );
        comparison.gains(Shift::Gains, &before, &after);
        comparison.gains(Shift::Loses, &after, &before);
        if for_gate {
            comparison.bars(Shift::Barred, &before, &after);
            comparison.bars(Shift::Unbarred, &after, &before);
        }
        for step in comparison.moves.drain(..) {
            moved.entry(step).or_default().extend(&cells);
        }
    }
    moved
        .into_iter()
        .flat_map(|(step, cells)| {
            blocks(&cells)
                .into_iter()
                .map(move |block| step.over(block))
        })
        .collect()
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

impl<'a> Comparison<'a> {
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
            let known = Region::read_as(deny.rule, Effect::Allow);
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
