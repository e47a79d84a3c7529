//! The facts under which a rule applies, as sets that can be intersected and subtracted. This is what
//! lets `review` and `diff` speak of meaning: they reason about every context at once, and sample none.

use super::document::{Condition, KEY_TYPES, Operator, Rule, RuleEffect, spell, type_word};
use sayso::wire::FactType;
use std::collections::{BTreeMap, BTreeSet};

/// The most pieces that a subtraction may leave before it is given up.
const MAX_PIECES: usize = 64;
/// The most work, in values compared, that one review or one diff may do.
const MAX_STEPS: usize = 8_000_000;
/// How many times dearer it is to build a region than to compare one.
pub const BUILDING: usize = 20;
const BOOLEANS: [&str; 2] = ["false", "true"];

/// Some values of one type: those listed, or all but those. Booleans are always listed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Values<'a> {
    all_but: bool,
    listed: BTreeSet<&'a str>,
}

/// What one fact may be.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Range<'a> {
    missing: bool,
    /// Null, a fraction, a list or an object.
    unusable: bool,
    /// In the order of `KEY_TYPES`.
    typed: [Values<'a>; 3],
}

/// The contexts in which each of some facts lies in its range.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region<'a>(BTreeMap<&'a str, Range<'a>>);

/// What is left of the work that may be done.
pub struct Budget(usize);

impl<'a> Values<'a> {
    fn new(kind: FactType, all_but: bool, listed: BTreeSet<&'a str>) -> Self {
        if kind == FactType::Boolean && all_but {
            Self {
                all_but: false,
                listed: BOOLEANS
                    .into_iter()
                    .filter(|value| !listed.contains(value))
                    .collect(),
            }
        } else {
            Self { all_but, listed }
        }
    }

    fn is_empty(&self) -> bool {
        !self.all_but && self.listed.is_empty()
    }

    fn meets(&self, other: &Self) -> bool {
        match (self.all_but, other.all_but) {
            (false, false) => self.listed.iter().any(|value| other.listed.contains(value)),
            (false, true) => !self.listed.is_subset(&other.listed),
            (true, false) => !other.listed.is_subset(&self.listed),
            (true, true) => true,
        }
    }

    fn and(&self, other: &Self) -> Self {
        let listed = match (self.all_but, other.all_but) {
            (false, false) => &self.listed & &other.listed,
            (false, true) => &self.listed - &other.listed,
            (true, false) => &other.listed - &self.listed,
            (true, true) => &self.listed | &other.listed,
        };
        Self {
            all_but: self.all_but && other.all_but,
            listed,
        }
    }
}

impl<'a> Range<'a> {
    /// The facts that satisfy a condition or, in a deny rule, fail to rule it out.
    fn of(condition: &'a Condition, effect: RuleEffect) -> Self {
        let doubt = effect == RuleEffect::Deny;
        let typed = KEY_TYPES.map(|kind| {
            if condition.kind == kind || condition.kind == FactType::Other {
                Values::new(
                    kind,
                    !condition.operator.selects(),
                    condition.values.iter().map(String::as_str).collect(),
                )
            } else {
                Values::new(kind, doubt, BTreeSet::new())
            }
        });
        Self {
            missing: doubt && condition.operator != Operator::Present,
            unusable: doubt,
            typed,
        }
    }

    fn is_empty(&self) -> bool {
        !self.missing && !self.unusable && self.typed.iter().all(Values::is_empty)
    }

    fn and(&self, other: &Self) -> Self {
        let ([a, b, c], [x, y, z]) = (&self.typed, &other.typed);
        let typed = [a.and(x), b.and(y), c.and(z)];
        Self {
            missing: self.missing && other.missing,
            unusable: self.unusable && other.unusable,
            typed,
        }
    }

    fn meets(&self, other: &Self) -> bool {
        (self.missing && other.missing)
            || (self.unusable && other.unusable)
            || self
                .typed
                .iter()
                .zip(&other.typed)
                .any(|(own, theirs)| own.meets(theirs))
    }

    fn not(&self) -> Self {
        let mut typed = self.typed.clone();
        for (values, kind) in typed.iter_mut().zip(KEY_TYPES) {
            *values = Values::new(kind, !values.all_but, std::mem::take(&mut values.listed));
        }
        Self {
            missing: !self.missing,
            unusable: !self.unusable,
            typed,
        }
    }

    /// Follows "KEY is". A fact that is missing or has another type than its key is "unknown".
    fn phrase(&self) -> String {
        let (mut some, mut whole) = (Vec::new(), Vec::new());
        for (values, kind) in self
            .typed
            .iter()
            .zip(KEY_TYPES)
            .filter(|(values, _)| !values.is_empty())
        {
            let listed: Vec<_> = values
                .listed
                .iter()
                .map(|value| spell(kind, value))
                .collect();
            match (values.all_but, listed.as_slice()) {
                (false, [_, _]) if kind == FactType::Boolean => whole.push(type_word(kind)),
                (true, []) => whole.push(type_word(kind)),
                (true, [one]) => some.push(format!("not {one}")),
                (true, _) => some.push(format!("none of {}", listed.join(", "))),
                (false, _) => some.extend(listed),
            }
        }
        match (some.is_empty(), self.missing, self.unusable) {
            (false, false, false) if whole.is_empty() => some.join(" or "),
            (false, _, _) => format!("{}, or unknown", some.join(" or ")),
            (true, true, false) if whole.is_empty() => "missing".into(),
            (true, true, _) => "unknown".into(),
            (true, false, _) if whole.len() == KEY_TYPES.len() => "present".into(),
            (true, false, true) => "of the wrong type".into(),
            (true, false, false) => format!("any {}", whole.join(" or ")),
        }
    }
}

impl<'a> Region<'a> {
    /// Where a rule applies. None if that is nowhere.
    pub fn of(rule: &'a Rule) -> Option<Self> {
        Self::read_as(rule, rule.effect)
    }

    /// Where a rule would apply if it had this effect.
    pub fn read_as(rule: &'a Rule, effect: RuleEffect) -> Option<Self> {
        let narrow = |region: Self, condition: &'a Condition| {
            region.narrowed(&condition.key, &Range::of(condition, effect))
        };
        rule.conditions.iter().try_fold(Self::default(), narrow)
    }

    pub fn is_everywhere(&self) -> bool {
        self.0.is_empty()
    }

    fn narrowed(mut self, key: &'a str, range: &Range<'a>) -> Option<Self> {
        let range = self
            .0
            .get(key)
            .map_or_else(|| range.clone(), |own| own.and(range));
        if range.is_empty() {
            return None;
        }
        self.0.insert(key, range);
        Some(self)
    }

    pub fn and(&self, other: &Self) -> Option<Self> {
        other
            .0
            .iter()
            .try_fold(self.clone(), |region, (key, range)| {
                region.narrowed(key, range)
            })
    }

    fn meets(&self, other: &Self) -> bool {
        self.0
            .iter()
            .all(|(key, own)| other.0.get(key).is_none_or(|range| own.meets(range)))
    }

    pub fn size(&self) -> usize {
        1 + self
            .0
            .values()
            .flat_map(|range| &range.typed)
            .map(|values| values.listed.len())
            .sum::<usize>()
    }

    /// What lies in none of `others`, as pieces that do not overlap. None if that is too much work to tell.
    pub fn without<'o>(
        &self,
        others: impl IntoIterator<Item = &'o Self>,
        budget: &mut Budget,
    ) -> Option<Vec<Self>>
    where
        'a: 'o,
    {
        let mut pieces = vec![self.clone()];
        for other in others {
            budget.spend(pieces.iter().map(Self::size).sum())?;
            let cut: Vec<_> = pieces.extract_if(.., |piece| piece.meets(other)).collect();
            for piece in cut {
                let mut inside = Some(piece);
                for (key, range) in &other.0 {
                    let Some(rest) = inside else { break };
                    budget.spend(BUILDING * (rest.size() + other.size()))?;
                    pieces.extend(rest.clone().narrowed(key, &range.not()));
                    inside = rest.narrowed(key, range);
                }
            }
            match pieces.len() {
                0 => break,
                1..=MAX_PIECES => {}
                _ => return None,
            }
        }
        Some(pieces)
    }

    pub fn phrases(&self) -> Vec<String> {
        self.0
            .iter()
            .map(|(key, range)| format!("{key} is {}", range.phrase()))
            .collect()
    }
}

impl Budget {
    pub fn new() -> Self {
        Self(MAX_STEPS)
    }

    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(steps);
        (self.0 > 0).then_some(())
    }
}

/// A rule that applies somewhere, and where.
pub struct Placed<'a> {
    pub rule: &'a Rule,
    /// Where it stands among its file's rules.
    pub position: usize,
    pub region: Region<'a>,
}

/// The rules that share some triples.
#[derive(Default)]
pub struct RegionSolver<'a, 'p> {
    pub allows: Vec<&'p Placed<'a>>,
    pub denies: Vec<&'p Placed<'a>>,
}

/// Every rule in its position, unless it applies nowhere.
pub fn place(rules: &[Rule]) -> Vec<Option<Placed<'_>>> {
    rules
        .iter()
        .enumerate()
        .map(|(position, rule)| {
            Some(Placed {
                position,
                rule,
                region: Region::of(rule)?,
            })
        })
        .collect()
}

impl<'a, 'p> RegionSolver<'a, 'p> {
    pub fn at(placed: &'p [Option<Placed<'a>>], positions: &[usize]) -> Self {
        let rules = positions.iter().filter_map(|&at| placed.get(at)?.as_ref());
        let (allows, denies) = rules.partition(|placed| placed.rule.effect == RuleEffect::Allow);
        Self { allows, denies }
    }
}

pub fn regions<'a, 'p>(rules: &[&'p Placed<'a>]) -> impl Iterator<Item = &'p Region<'a>> {
    rules.iter().map(|placed| &placed.region)
}
