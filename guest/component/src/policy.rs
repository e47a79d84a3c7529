//! The `policy` interface of the contract. Its WIT types are `sayso::wire`'s own.

use ::sayso::wire::{Citation, Difference, Edition, Ground, PolicyRequest, Review, Ruling, decode};
use sayso_guest::bindings::with_gate;
use sayso_guest::constitution::{self, Constitution};

#[allow(clippy::all, clippy::restriction, reason = "generated code")]
mod generated {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package sayso:component; world tools { export sayso:gate/policy@2.0.0; }",
        world: "sayso:component/tools",
        generate_all,
        with: {
            "sayso:gate/policy@2.0.0/edition": ::sayso::wire::Edition,
            "sayso:gate/policy@2.0.0/ground": ::sayso::wire::Ground,
            "sayso:gate/policy@2.0.0/shortfall": ::sayso::wire::Shortfall,
            "sayso:gate/policy@2.0.0/gap": ::sayso::wire::Gap,
            "sayso:gate/policy@2.0.0/ruling": ::sayso::wire::Ruling,
            "sayso:gate/policy@2.0.0/citation": ::sayso::wire::Citation,
            "sayso:gate/policy@2.0.0/warning": ::sayso::wire::Warning,
            "sayso:gate/policy@2.0.0/reach": ::sayso::wire::ActorAuthority,
            "sayso:gate/policy@2.0.0/review": ::sayso::wire::Review,
            "sayso:gate/policy@2.0.0/shift": ::sayso::wire::Shift,
            "sayso:gate/policy@2.0.0/change": ::sayso::wire::Change,
            "sayso:gate/policy@2.0.0/layer": ::sayso::wire::Layer,
            "sayso:gate/policy@2.0.0/verb": ::sayso::wire::Verb,
            "sayso:gate/policy@2.0.0/subject": ::sayso::wire::Subject,
            "sayso:gate/policy@2.0.0/short-rule": ::sayso::wire::ShortRule,
            "sayso:gate/policy@2.0.0/rule-summary": ::sayso::wire::RuleSummary,
            "sayso:gate/policy@2.0.0/consequence": ::sayso::wire::Consequence,
            "sayso:gate/policy@2.0.0/difference": ::sayso::wire::Difference,
        },
    });
}

struct PolicyExports;

fn with_loaded<T>(work: impl FnOnce(&Constitution) -> T) -> Option<T> {
    with_gate(|gate| gate.constitution().map(work))
}

impl generated::exports::sayso::gate::policy::Guest for PolicyExports {
    fn loaded() -> Option<Edition> {
        with_loaded(Constitution::edition)
    }

    fn evaluate(petition: Vec<u8>) -> Ruling {
        with_loaded(|loaded| loaded.evaluate_packed(&petition))
            .unwrap_or(Ruling::bare(Ground::NotEffective))
    }

    fn cite(rule: u32) -> Option<Citation> {
        with_loaded(|loaded| loaded.cite(rule))
    }

    fn decide(petition: String) -> Result<String, String> {
        let petition = PolicyRequest::parse(petition.as_bytes())?;
        let record =
            with_loaded(|loaded| loaded.decide(petition)).ok_or("no constitution is loaded")?;
        serde_json::to_string(&record).map_err(|error| error.to_string())
    }

    fn protects(paths: Vec<String>) -> Vec<bool> {
        paths
            .iter()
            .map(|path| with_loaded(|loaded| loaded.protects(path)).unwrap_or(true))
            .collect()
    }

    fn built_in() -> String {
        decode(constitution::BUILT_IN).unwrap_or_default().into()
    }

    fn examine(yaml: Vec<u8>) -> Result<Review, String> {
        constitution::examine(&yaml)
    }

    fn table(yaml: Vec<u8>) -> Result<String, String> {
        constitution::table(&yaml)
    }

    fn diff(old: Vec<u8>, new: Vec<u8>) -> Result<Difference, String> {
        constitution::diff(&old, &new)
    }

    fn shapes() -> String {
        sayso_guest::manual::markdown()
    }
}

#[cfg(target_family = "wasm")]
generated::export!(PolicyExports with_types_in generated);
