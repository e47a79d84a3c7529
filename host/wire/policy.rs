//! The types of `wit/policy.wit`, which documents each field, and the formats of `policy decide`: a
//! petition in, a normalised record out.

use super::mirror::{wit_enum, wit_record};

/// The largest constitution file that is read. Two thousand rules take about a quarter of it.
pub const MAX_CONSTITUTION_BYTES: usize = 2 * 1024 * 1024;
/// Where a project keeps its constitution, from its root.
pub const CONSTITUTION_PATH: &str = ".sayso/constitution.yaml";

wit_enum! {
    /// The type of a fact.
    FactType { Boolean = "boolean", Integer = "integer", Text = "text", Other = "other", }
}

wit_enum! {
    /// What settled a petition.
    Ground {
        AllowRule = "allow-rule",
        DenyRule = "deny-rule",
        DefaultDeny = "default-deny",
        UnknownActor = "unknown-actor",
        UnknownAction = "unknown-action",
        UnknownResource = "unknown-resource",
        NotEffective = "not-effective",
    }
}

wit_enum! {
    /// How a petition falls short of a rule.
    Shortfall {
        Differs = "differs",
        Missing = "missing",
        Mistyped = "mistyped",
        OtherActor = "other-actor",
        OtherResource = "other-resource",
    }
}

wit_record! {
    /// Where a petition falls short of a rule.
    #[derive(Copy)]
    Gap { shortfall: Shortfall, condition: u32, }
}

wit_record! {
    /// The evaluator's answer, in numbers alone.
    #[derive(Copy)]
    Ruling { ground: Ground, rule: Option<u32>, gap: Option<Gap>, }
}

wit_record! {
    /// What a rule says, for people.
    Citation {
        id: String,
        reason_code: String = "reason-code",
        message: Option<String>,
        conditions: Vec<String>,
    }
}

wit_record! {
    /// Which constitution is loaded.
    Edition { digest: String, version: String, }
}

impl Ruling {
    pub fn allowed(&self) -> bool {
        self.ground == Ground::AllowRule
    }
}
