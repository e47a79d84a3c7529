//! The types of `wit/policy.wit`, which documents each field.

mod layers;

pub use layers::*;

use super::mirror::{wit_enum, wit_record};
use super::printable;
use std::borrow::Cow;

/// The largest constitution file that is read. Two thousand rules take about a quarter of it.
pub const MAX_CONSTITUTION_BYTES: usize = 2 * 1024 * 1024;
/// Where a project keeps its constitution, from its root.
pub const CONSTITUTION_PATH: &str = ".sayso/constitution.yaml";

/// The only `lifecycle_state` in which a file grants anything.
pub const EFFECTIVE: &str = "effective";

/// The facts that the gate supplies with every question, as `none` or false where they do not apply.
pub const GATE_FACTS: [(&str, FactType); 13] = [
    ("program", FactType::Text),
    ("subcommand", FactType::Text),
    ("tool", FactType::Text),
    ("path", FactType::Text),
    ("host", FactType::Text),
    ("understood", FactType::Boolean),
    ("area", FactType::Text),
    ("kept", FactType::Boolean),
    ("judged", FactType::Boolean),
    ("terminal", FactType::Boolean),
    ("inside_agent", FactType::Boolean),
    ("project_check", FactType::Boolean),
    ("doubtful", FactType::Boolean),
];

wit_enum! {
    /// The type of a fact, in the order in which a packed policy request numbers them.
    FactType { Boolean = "boolean", Integer = "integer", Text = "text", Other = "other", }
}

wit_enum! {
    /// What settled a policy request.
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
    /// How a policy request falls short of a rule.
    Shortfall {
        Differs = "differs",
        Missing = "missing",
        Mistyped = "mistyped",
        OtherActor = "other-actor",
        OtherResource = "other-resource",
    }
}

wit_record! {
    /// Where a policy request falls short of a rule.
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

wit_record! {
    /// Something in a valid file that its author is unlikely to mean.
    Warning { message: String, span: Option<(u32, u32)>, help: String, }
}

wit_record! {
    /// What one actor class holds.
    ActorAuthority { actor: String, always: u64, sometimes: u64, never: u64, }
}

wit_enum! {
    /// What a short rule does.
    Verb { Allow = "allow", Ask = "ask", Deny = "deny", }
}

wit_enum! {
    /// What a short rule is about.
    Subject {
        Command = "command",
        Checks = "checks",
        Read = "read",
        Write = "write",
        Tool = "tool",
        Host = "host",
    }
}

wit_record! {
    /// A short rule with one value, as it is written.
    ShortRule { verb: Verb, subject: Subject, value: String, exact: bool, }
}

wit_record! {
    /// One rule of a stack, for people.
    RuleSummary {
        id: String,
        layer: Layer,
        short: Option<ShortRule>,
        says: String,
        blanket: bool,
        span: Option<(u32, u32)>,
    }
}

wit_record! {
    /// What there is to say about a valid file.
    Review {
        edition: Edition,
        lifecycle_state: String = "lifecycle-state",
        effective_commit: Option<String> = "effective-commit",
        rules: u32,
        reach: Vec<ActorAuthority>,
        human_only: Vec<String> = "human-only",
        inert: Vec<String>,
        lacks: Vec<String>,
        warnings: Vec<Warning>,
        complete: bool,
        base: Layer,
        summaries: Vec<RuleSummary>,
        branches: Vec<String>,
    }
}

wit_enum! {
    /// Which way authority moves.
    Shift { Gains = "gains", Loses = "loses", Barred = "barred", Unbarred = "unbarred", }
}

wit_record! {
    /// A move of authority.
    Change {
        shift: Shift,
        actors: Vec<String>,
        actions: Vec<String>,
        resources: Vec<String>,
        when: Vec<String>,
        exact: bool,
        rule: String,
    }
}

wit_record! {
    /// A change to what the gate does, in plain words.
    Consequence { loosens: bool, says: String, }
}

wit_record! {
    /// How two constitutions differ in meaning.
    #[derive(Default)]
    Difference {
        changes: Vec<Change>,
        protected: Vec<String>,
        unprotected: Vec<String>,
        reserved: Vec<String>,
        released: Vec<String>,
        consequences: Vec<Consequence>,
    }
}

/// `text` as a YAML string that can stand inside braces, and is safe to show.
pub fn yaml_scalar(text: &str) -> String {
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || " _-./=+".contains(c))
        && !["true", "false", "null"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text));
    if is_word {
        return text.into();
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if matches!(printable(c.encode_utf8(&mut [0; 4])), Cow::Borrowed(_)) => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

impl ShortRule {
    /// The rule as a line of a file's `rules`.
    pub fn line(&self) -> String {
        let Self {
            verb,
            subject,
            value,
            exact,
        } = self;
        let value = if *subject == Subject::Checks {
            "true".into()
        } else {
            yaml_scalar(value)
        };
        let exact = if *exact { ", exact: true" } else { "" };
        format!("  - {verb}: {{{subject}: {value}{exact}}}")
    }

    pub fn new(verb: Verb, subject: Subject, value: &str) -> Self {
        Self {
            verb,
            subject,
            value: value.into(),
            exact: false,
        }
    }
}

impl Verb {
    /// Its key in a file.
    pub fn word(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

impl Subject {
    /// Its key in a file.
    pub fn word(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Checks => "checks",
            Self::Read => "read",
            Self::Write => "write",
            Self::Tool => "tool",
            Self::Host => "host",
        }
    }
}

impl Ruling {
    /// A refusal that no rule has a part in.
    pub const fn bare(ground: Ground) -> Self {
        Self {
            ground,
            rule: None,
            gap: None,
        }
    }

    pub fn allowed(&self) -> bool {
        self.ground == Ground::AllowRule
    }
}
