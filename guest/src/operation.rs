//! The gate's vocabulary: one thing a call would do, before the constitution has been asked about it.
//!
//! `effects` produces operations and `authority` turns them into the contract's effects. A pinned
//! constitution must declare every word here.

use sayso::wire::{Loss, LossScope, Risk};
use std::rc::Rc;

/// Declares an enum whose cases are words of the constitution.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$case_meta:meta])* $case:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name { $($(#[$case_meta])* $case,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$case),*];

            /// How a constitution spells it.
            pub fn word(self) -> &'static str {
                match self { $(Self::$case => $word,)* }
            }
        }
    };
}

words! {
    /// What is done.
    Action {
        /// Reading, listing or searching a path.
        Read = "read",
        /// Creating or changing a path that is not protected.
        Write = "write",
        /// Removing a path that is not protected.
        Delete = "delete",
        /// Running a command. Every command of a shell line has one, and so has whatever was not understood.
        Execute = "execute",
        Fetch = "fetch",
        CallTool = "call_tool",
        /// Writing or removing a protected path.
        ChangeProtectedSurface = "change_protected_surface",
        /// Merging a pull request, or pushing to the default branch.
        Merge = "merge",
        /// Deploying.
        ActivateProduction = "activate_production",
        /// Changing Sayso itself.
        Administer = "administer",
    }
}

words! {
    /// What it is done to.
    Resource {
        Workspace = "workspace",
        Temporary = "temporary",
        /// Any other path, and every path that could not be resolved.
        Outside = "outside",
        ProtectedSurface = "protected_surface",
        Program = "program",
        Network = "network",
        McpTool = "mcp_tool",
        /// A tool that the adapter does not know.
        OtherTool = "other_tool",
        DefaultBranch = "default_branch",
        Production = "production",
        /// Sayso's config, pins, state, binary, hooks and human-only commands. No constitution can open
        /// it to an agent.
        Sayso = "sayso",
    }
}

/// The value of a text fact that applies but could not be read from the call.
pub const UNKNOWN: &str = "unknown";

/// What a rule can test. A fact that is `None` is supplied as `none`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// The program's name, without its folder.
    pub program: Option<String>,
    /// Its first operand after any global options.
    pub subcommand: Option<String>,
    /// The tool's name, for every call but a shell command.
    pub tool: Option<String>,
    /// The resolved path: relative to the workspace inside it, absolute elsewhere.
    pub path: Option<String>,
    /// The host of a fetch, in lower case.
    pub host: Option<String>,
    /// True for a command that does nothing beyond the reads and writes listed with it.
    pub understood: bool,
    /// Why a path outside the workspace is there for the agent: `added`, `dependency`, `notes` or `plans`.
    pub area: Option<&'static str>,
    /// True if all that it would destroy is in git, has been copied, or is remade by a build.
    pub kept: bool,
    /// The resolved path, whole.
    pub real_path: Option<String>,
    /// The path as the call spells it, whole, if that differs.
    pub written_path: Option<String>,
    /// True if the path may lead elsewhere or reach a secret, so that no rule on paths may allow it.
    pub doubtful: bool,
    /// True if it would read the copies that are kept for `sayso undo`.
    pub reads_copies: bool,
    /// Which option, word or path keeps a command from being understood.
    pub doubt: Option<String>,
    /// The words of the command that does it.
    pub command: Option<Rc<CommandWords>>,
}

/// The readings of a command that rules are held against. Each starts with a program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandWords {
    /// Those that an allow rule may match. Empty unless the words say all that the command is.
    pub narrow: Vec<Vec<String>>,
    /// Words that could make a project check do something else. An allow rule must spell each out.
    pub unusual: Vec<String>,
    /// Those that an ask or deny rule matches.
    pub wide: Vec<Vec<String>>,
    /// True for one of the project's own tests, builds, linters and formatters.
    pub check: bool,
}

/// A reason, other than a risk, why only a human can let an operation through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caution {
    /// A stable name, such as `too_large` or `interactive_shell`.
    pub code: &'static str,
    /// The same as a phrase that follows the operation's text: "opens a prompt whose input no hook sees".
    pub says: String,
}

/// Files that an operation puts at stake.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    pub loss: Loss,
    pub kind: DamageKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DamageKind {
    Removes,
    Replaces,
    /// Git throws away what is unsaved in them.
    Discards,
    Moves,
    /// It is not known which of them, if any, are lost.
    Possible,
}

impl Damage {
    pub fn in_folder(folder: &str, scope: LossScope, kind: DamageKind) -> Self {
        let loss = Loss {
            path: folder.into(),
            pattern: String::new(),
            scope,
            replaces: false,
        };
        Self { loss, kind }
    }
}

impl DamageKind {
    /// Whether the contents are known to be lost.
    pub fn destroys(self) -> bool {
        matches!(self, Self::Removes | Self::Replaces | Self::Discards)
    }
}

/// A repository that holds an operation's path, or the folder in which its command runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holder {
    /// The top of the work tree.
    pub root: String,
    /// What its pins are filed under.
    pub project: String,
    /// The operation's path from `root`, if it lies there.
    pub path: Option<String>,
}

/// One thing that a call would do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceOperation {
    pub action: Action,
    pub resource: Resource,
    pub facts: Facts,
    /// The part of the call that does it, cut to a line's worth.
    pub text: String,
    pub risk: Option<Risk>,
    pub caution: Option<Caution>,
    /// How the agent can do without it, for when it is stopped.
    pub advice: Option<String>,
    pub damage: Option<Damage>,
    /// Those that hold its path, innermost first, and then those around its folder.
    pub repositories: Vec<Holder>,
}

impl ResourceOperation {
    /// The most characters of the call that an operation repeats.
    const MAX_TEXT: usize = 160;

    /// Whether it has a shape, a caution or an action that is never the agent's own to take.
    pub fn is_grave(&self) -> bool {
        use Action::{ActivateProduction, Administer, ChangeProtectedSurface, Merge};
        self.risk.is_some()
            || self.caution.is_some()
            || matches!(
                self.action,
                ChangeProtectedSurface | Merge | ActivateProduction | Administer
            )
    }

    /// An operation with no facts, risk or caution yet.
    pub fn new(action: Action, resource: Resource, text: &str) -> Self {
        let text = sayso::wire::excerpt(text, Self::MAX_TEXT).into_owned();
        Self {
            action,
            resource,
            facts: Facts::default(),
            text,
            risk: None,
            caution: None,
            advice: None,
            damage: None,
            repositories: Vec::new(),
        }
    }
}
