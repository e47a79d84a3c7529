//! The types of `wit/audit-log.wit`, which documents each field.

use super::mirror::{is_false, wit_enum, wit_record, wit_variant};

wit_enum! {
    /// What happens to a tool call, from least to most strict.
    Verdict { Allow = "allow", Abstain = "abstain", Defer = "defer", Deny = "deny", }
}

wit_enum! {
    /// Whose say-so something needs, from least to most strict, so `max` combines a call's effects.
    Needs { Nobody = "nobody", Judge = "judge", Human = "human", Forbidden = "forbidden", }
}

wit_enum! {
    /// How much the user has consented to.
    Mode { Shadow = "shadow", Enforce = "enforce", }
}

wit_enum! {
    /// A kind of harm that cannot be undone.
    Category { DataLoss = "data-loss", Publish = "publish", Privilege = "privilege", Credential = "credential", }
}

wit_record! {
    /// A well-known shape that always reaches a human.
    Risk { category: Category, code: String, says: String, }
}

wit_record! {
    /// One thing that the constitution was told about an effect.
    Fact { key: String, value: String, }
}

wit_record! {
    /// One thing that a call would do.
    Effect {
        action: String,
        resource: String,
        #[serde(with = "facts_as_object")]
        facts: Vec<Fact>,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        risk: Option<Risk>,
        needs: Needs,
        rule: Option<String>,
    }
}

wit_record! {
    /// What a call would do, and whose say-so that needs.
    Assessment {
        needs: Needs,
        risk: Option<Risk>,
        code: String,
        reason: String,
        cause: Option<u32>,
        effects: Vec<Effect>,
    }
}

wit_enum! {
    /// What a model may answer.
    Opinion { Allow = "allow", Defer = "defer", Deny = "deny", }
}

wit_record! {
    /// A complete, well-formed answer from the judge.
    Judgment { verdict: Opinion, reason: String, prompt: String, }
}

wit_enum! {
    /// A condition that every `allow` must meet.
    HealthGate {
        AuditHealth = "audit-health",
        Telemetry = "telemetry",
        ResultKind = "result-kind",
        GenerationCurrent = "generation-current",
        ReviewAcknowledgement = "review-acknowledgement",
    }
}

wit_record! {
    /// The answer to one call.
    Decision {
        verdict: Verdict,
        code: String,
        message: String,
        mode: Mode,
        assessment: Assessment,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        judgment: Option<Judgment>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tripped: Vec<HealthGate>,
        #[serde(default, skip_serializing_if = "is_false")]
        opine: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        warnings: Vec<String>,
    }
}

wit_record! {
    /// The state of the host at one moment.
    Health { fault: Option<String>, current: bool, }
}

wit_variant! {
    /// Why a record was not stored.
    AppendError { Busy = "busy", Unavailable(String) = "unavailable", }
}

impl Assessment {
    /// The effect that settled `needs`.
    pub fn culprit(&self) -> Option<&Effect> {
        self.effects.get(usize::try_from(self.cause?).ok()?)
    }

    /// Stands for a call that could not be assessed, which only a human can let through.
    pub fn failed(code: &str, reason: String) -> Self {
        Self {
            needs: Needs::Human,
            risk: None,
            code: code.into(),
            reason,
            cause: None,
            effects: Vec::new(),
        }
    }
}

impl Decision {
    /// The `defer` that a host gives when the component did not decide.
    pub fn failed(mode: Mode, code: &str, message: String) -> Self {
        Self {
            verdict: Verdict::Defer,
            code: code.into(),
            assessment: Assessment::failed(code, message.clone()),
            message,
            mode,
            judgment: None,
            tripped: Vec::new(),
            opine: false,
            warnings: Vec::new(),
        }
    }
}

impl Effect {
    /// Whether it is one of the actions that need a human every time.
    pub fn is_human_only(&self) -> bool {
        matches!(self.action.as_str(), "merge" | "activate_production")
    }

    /// The value of one fact, unless it was `none` or false.
    pub fn fact(&self, key: &str) -> Option<&str> {
        self.facts
            .iter()
            .find(|fact| fact.key == key)
            .map(|fact| fact.value.as_str())
    }
}

impl std::fmt::Display for AppendError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Busy => f.write_str("another process held the log past the deadline"),
            Self::Unavailable(why) => f.write_str(why),
        }
    }
}

/// Writes facts as one JSON object and reads them back in the same order, which replay compares.
mod facts_as_object {
    use super::Fact;
    use serde::de::value::SeqAccessDeserializer;
    use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

    pub fn serialize<S: serde::Serializer>(
        facts: &[Fact],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_map(facts.iter().map(|fact| (&fact.key, &fact.value)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Fact>, D::Error> {
        struct FactsVisitor;
        impl<'de> Visitor<'de> for FactsVisitor {
            type Value = Vec<Fact>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an object of facts")
            }

            /// As a component gives them.
            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<Fact>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list))
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<Fact>, A::Error> {
                let mut facts = Vec::new();
                while let Some((key, value)) = map.next_entry()? {
                    facts.push(Fact { key, value });
                }
                Ok(facts)
            }
        }
        deserializer.deserialize_any(FactsVisitor)
    }
}
