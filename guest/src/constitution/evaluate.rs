//! The evaluator. It writes nothing, and allocates only for the operators of schema 2.
//!
//! A deny rule beats every allow rule, and among rules of one effect the lowest id is named. A fact that
//! is missing or has the wrong type never helps: an allow rule fails on it and a deny rule fires. The one
//! exception is `present`, which in a deny rule asks for the very thing that a missing fact lacks.

use super::compare::Comparison;
use super::compiled::Constitution;
use super::document::{Condition, Operator};
use super::image::{List, Root, narrow};
use super::index::{ACTION, ACTOR, ANY, CELL, RESOURCE, cell_key};
use sayso::wire::{
    Citation, FactType, Gap, Given, Ground, Layer, Packed, PolicyRecord, PolicyRequest, Ruling,
    Shortfall, Triple,
};

/// One policy request's facts, which are looked up by key, held against the rules.
struct Trial<'a, F> {
    constitution: &'a Constitution,
    facts: F,
}

impl Constitution {
    /// Decides a policy request as [`PolicyRequest::pack`] wrote it.
    pub fn evaluate_packed(&self, request: &[u8]) -> Ruling {
        match Packed::read(request) {
            Some(packed) => self.evaluate(packed.triple, |key, _| packed.fact(key)),
            None => Ruling::bare(Ground::UnknownActor),
        }
    }

    /// Decides a policy request and writes its normalised record.
    pub fn decide(&self, request: PolicyRequest) -> PolicyRecord {
        let ruling = self.evaluate_packed(&request.pack());
        let citation = ruling.rule.map(|rule| self.cite(rule));
        PolicyRecord::new(request, ruling, citation.as_ref(), &self.edition())
    }

    /// Says whether the actor may do the action to the resource, given the facts. A caller may give a
    /// fact in more readings to a wider comparison.
    pub fn evaluate<'f>(
        &self,
        triple: Triple,
        facts: impl Fn(&[u8], Comparison) -> Option<Given<'f>>,
    ) -> Ruling {
        let ruling = |ground, rule, gap| Ruling { ground, rule, gap };
        let [actor, action, resource] = match self.numbers(triple) {
            Ok(numbers) => numbers,
            Err(ground) => return Ruling::bare(ground),
        };
        let find = |words| self.image.get(CELL, cell_key(words).as_flattened());
        let [denies, allows, first_allows] = self.cell([actor, action, resource]);
        let trial = Trial {
            constitution: self,
            facts,
        };

        if let Some(rule) = trial.first(denies, |rule| trial.fires(rule)) {
            return ruling(Ground::DenyRule, Some(rule), trial.gaps(rule).next());
        }
        if let Some(rule) = trial.first(allows, |rule| trial.gaps(rule).next().is_none()) {
            return ruling(Ground::AllowRule, Some(rule), None);
        }
        if let Some(rule) = trial.nearest(allows, first_allows) {
            return ruling(Ground::DefaultDeny, Some(rule), trial.gaps(rule).next());
        }
        let neighbour = |words, shortfall| {
            Some((
                find(words)?,
                Gap {
                    shortfall,
                    condition: 0,
                },
            ))
        };
        let (rule, gap) = neighbour([ANY, action, resource], Shortfall::OtherActor)
            .or_else(|| neighbour([actor, action, ANY], Shortfall::OtherResource))
            .unzip();
        ruling(Ground::DefaultDeny, rule, gap)
    }

    /// The first deny rule of some layers that matches, whatever else does.
    pub fn denial<'f>(
        &self,
        triple: Triple,
        facts: impl Fn(&[u8], Comparison) -> Option<Given<'f>>,
        among: impl Fn(Layer) -> bool,
    ) -> Option<Ruling> {
        let [denies, ..] = self.cell(self.numbers(triple).ok()?);
        let trial = Trial {
            constitution: self,
            facts,
        };
        let rule = trial.first(denies, |rule| among(self.layer(rule)) && trial.fires(rule))?;
        Some(Ruling {
            ground: Ground::DenyRule,
            rule: Some(rule),
            gap: trial.gaps(rule).next(),
        })
    }

    fn cell(&self, words: [u32; 3]) -> [u32; 3] {
        let cell = self.image.get(CELL, cell_key(words).as_flattened());
        cell.and_then(|cell| self.image.list(cell).take_array())
            .unwrap_or_default()
    }

    fn numbers(&self, [actor, action, resource]: Triple) -> Result<[u32; 3], Ground> {
        let numbers = [
            self.image.get(ACTOR, actor).ok_or(Ground::UnknownActor)?,
            self.image
                .get(ACTION, action)
                .ok_or(Ground::UnknownAction)?,
            self.image
                .get(RESOURCE, resource)
                .ok_or(Ground::UnknownResource)?,
        ];
        if self.image.root(Root::Effective) == 1 {
            Ok(numbers)
        } else {
            Err(Ground::NotEffective)
        }
    }

    /// The id of a ruling's rule.
    pub fn rule_id(&self, rule: u32) -> &str {
        self.image
            .text(self.image.list(rule).next().unwrap_or_default())
    }

    /// The layer that holds a ruling's rule.
    pub fn layer(&self, rule: u32) -> Layer {
        let number = self.image.list(rule).nth(3).unwrap_or_default();
        Layer::ALL.get(number as usize).copied().unwrap_or_default()
    }

    /// What a ruling's rule tells the one who asked.
    pub fn message(&self, rule: u32) -> Option<&str> {
        self.image
            .list(rule)
            .nth(2)
            .filter(|&message| message != 0)
            .map(|message| self.image.text(message))
    }

    /// All that a ruling's rule says.
    pub fn cite(&self, rule: u32) -> Citation {
        let text = |blob| self.image.text(blob).to_owned();
        let [id, reason_code] = self.image.list(rule).take_array().unwrap_or_default();
        let spelled = |[key, kind, operator, _, values]: [u32; 5]| {
            let (kind, operator) = (
                *FactType::ALL.get(kind as usize)?,
                *Operator::ALL.get(operator as usize)?,
            );
            let values = self.image.list(values).map(text).collect();
            Some(
                Condition {
                    key: text(key),
                    kind,
                    operator,
                    values,
                }
                .to_string(),
            )
        };
        Citation {
            id: text(id),
            reason_code: text(reason_code),
            message: self.message(rule).map(String::from),
            conditions: self.conditions(rule).filter_map(spelled).collect(),
        }
    }

    fn conditions(&self, rule: u32) -> impl Iterator<Item = [u32; 5]> {
        self.image
            .list(rule)
            .skip(4)
            .map(|condition| self.image.list(condition).take_array().unwrap_or_default())
    }
}

impl<'f, F: Fn(&[u8], Comparison) -> Option<Given<'f>>> Trial<'_, F> {
    /// The value of a fact, if it is there and has the type that its key has.
    fn value(&self, key: u32, wanted: u32, comparison: Comparison) -> Result<&'f [u8], Shortfall> {
        let (kind, value) = (self.facts)(self.constitution.image.bytes(key), comparison)
            .ok_or(Shortfall::Missing)?;
        let fits =
            kind != FactType::Other && (wanted == kind as u32 || wanted == FactType::Other as u32);
        if fits {
            Ok(value)
        } else {
            Err(Shortfall::Mistyped)
        }
    }

    fn test(&self, [key, kind, operator, comparison, values]: [u32; 5]) -> Result<(), Shortfall> {
        let image = &self.constitution.image;
        let comparison = comparison_at(comparison);
        let value = self.value(key, kind, comparison)?;
        let mut patterns @ List(values) = image.list(values);
        let mut listed = false;
        if comparison.is_settled_by_anchor() {
            comparison.probe(value, &mut |anchor| {
                listed |= values
                    .binary_search_by(|&blob| image.bytes(u32::from_le_bytes(blob)).cmp(anchor))
                    .is_ok();
            });
        } else {
            listed = patterns.any(|pattern| comparison.holds(image.text(pattern), value));
        }
        let holds = match Operator::ALL.get(operator as usize) {
            Some(
                Operator::Equals
                | Operator::In
                | Operator::StartsWith
                | Operator::Under
                | Operator::Matches,
            ) => listed,
            Some(Operator::NotEquals | Operator::NotIn) => !listed,
            Some(Operator::Present) => true,
            None => return Err(Shortfall::Mistyped),
        };
        if holds {
            Ok(())
        } else {
            Err(Shortfall::Differs)
        }
    }

    /// The conditions of a rule that do not hold.
    fn gaps(&self, rule: u32) -> impl Iterator<Item = Gap> {
        let tests = self
            .constitution
            .conditions(rule)
            .map(|condition| self.test(condition))
            .enumerate();
        tests.filter_map(|(at, test)| {
            Some(Gap {
                shortfall: test.err()?,
                condition: narrow(at),
            })
        })
    }

    /// Whether a deny rule applies: no fact shows that it does not.
    fn fires(&self, rule: u32) -> bool {
        self.constitution
            .conditions(rule)
            .all(
                |condition @ [_, _, operator, _, _]| match self.test(condition) {
                    Ok(()) | Err(Shortfall::Mistyped) => true,
                    Err(Shortfall::Missing) => operator != Operator::Present as u32,
                    Err(Shortfall::Differs | Shortfall::OtherActor | Shortfall::OtherResource) => {
                        false
                    }
                },
            )
    }

    /// Visits each list of rules under a node that the facts lead to.
    fn walk(&self, node: u32, visit: &mut impl FnMut(List)) {
        let image = &self.constitution.image;
        let mut fields = image.list(node);
        let Some(plain) = fields.next() else { return };
        visit(image.list(plain));
        while let Some([key, kind, comparison, tag, without_value]) = fields.take_array() {
            let comparison = comparison_at(comparison);
            match self.value(key, kind, comparison) {
                Ok(value) => comparison.probe(value, &mut |anchor| {
                    if let Some(next) = image.get(tag, anchor) {
                        self.walk(next, visit);
                    }
                }),
                Err(_) => self.walk(without_value, visit),
            }
        }
    }

    /// The rule with the lowest id that `matches`.
    fn first(&self, node: u32, matches: impl Fn(u32) -> bool) -> Option<u32> {
        let mut first = None;
        self.walk(node, &mut |mut rules| {
            first = rules
                .find(|&rule| matches(rule))
                .into_iter()
                .chain(first)
                .min()
        });
        first
    }

    /// The allow rule that lacks least, and among those the one that has most.
    fn nearest(&self, allows: u32, first_allows: u32) -> Option<u32> {
        let mut nearest = None;
        let mut weigh = |rules: List| {
            let distance = |rule| {
                let lacks = self.gaps(rule).count();
                (
                    lacks,
                    std::cmp::Reverse(self.constitution.conditions(rule).count() - lacks),
                    rule,
                )
            };
            nearest = rules.map(distance).chain(nearest).min();
        };
        weigh(self.constitution.image.list(first_allows));
        self.walk(allows, &mut weigh);
        nearest.map(|(_, _, rule)| rule)
    }
}

fn comparison_at(number: u32) -> Comparison {
    *Comparison::ALL
        .get(number as usize)
        .unwrap_or(&Comparison::Exact)
}
