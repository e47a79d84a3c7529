//! A constitution in an instance of its own, asked through the `policy` interface.
//!
//! The component answers in numbers. What a rule says is fetched once, when a ruling first names it.

use super::{Fault, Instance};
use crate::wire::{Citation, Edition, PolicyRecord, PolicyRequest, Ruling};
use std::collections::btree_map::{BTreeMap, Entry};
use wasmtime::component::TypedFunc;

/// Decides policy requests under one constitution, and writes nothing.
pub struct Evaluator {
    instance: Instance,
    evaluate: TypedFunc<(&'static [u8],), (Ruling,)>,
    edition: Edition,
    citations: BTreeMap<u32, Option<Citation>>,
}

impl Evaluator {
    /// Takes an instance of the standard component in which a constitution is loaded.
    pub fn new(mut instance: Instance) -> Result<Self, Fault> {
        let (edition,): (Option<Edition>,) = instance.invoke("policy", "loaded", 0, ())?;
        let edition = edition
            .ok_or_else(|| Fault::new("constitution_unusable", "no constitution is loaded"))?;
        let evaluate = instance.function("policy", "evaluate")?;
        Ok(Self {
            instance,
            evaluate,
            edition,
            citations: BTreeMap::new(),
        })
    }

    /// The bare answer, for a caller that needs no record.
    pub fn evaluate(&mut self, petition: &PolicyRequest) -> Result<Ruling, Fault> {
        let packed = petition.pack();
        Ok(self
            .instance
            .call(self.evaluate, packed.len(), (&packed[..],))?
            .0)
    }

    pub fn decide(&mut self, petition: PolicyRequest) -> Result<PolicyRecord, Fault> {
        let ruling = self.evaluate(&petition)?;
        let citation = match ruling.rule.map(|rule| self.citations.entry(rule)) {
            None => None,
            Some(Entry::Occupied(known)) => known.into_mut().as_ref(),
            Some(Entry::Vacant(unknown)) => {
                let (citation,) = self
                    .instance
                    .invoke("policy", "cite", 0, (*unknown.key(),))?;
                unknown.insert(citation).as_ref()
            }
        };
        Ok(PolicyRecord::new(petition, ruling, citation, &self.edition))
    }

    /// Whether each path, given from the repository's root, is a protected surface.
    pub fn protects(&mut self, paths: &[&str]) -> Result<Vec<bool>, Fault> {
        // Each path is tried against every pattern, so its length counts several times over.
        let size = paths.iter().map(|path| 16 * path.len()).sum();
        self.instance
            .invoke("policy", "protects", size, (paths,))
            .map(|(answers,)| answers)
    }
}
