//! How each program spells the shapes. To add a tool, add a row to the file for its kind:
//!
//! ```text
//! "npm" | "pnpm": options("-w= --prefix=") => {
//!     "publish" => PACKAGE_PUBLISH,
//!     "config get" if names_a_secret => TOKEN_PRINT,
//! }
//! ```
//!
//! Declare the options that take a value where the value could be mistaken for a subcommand or for
//! other options. Help and `--dry-run` are recognised for every program.

use super::Shape;
use super::pattern::ParsedCommand;
use crate::options::Syntax;

pub(super) struct RiskTool {
    pub syntax: Syntax,
    pub rules: &'static [RiskRule],
}

pub(super) struct RiskRule {
    pub pattern: &'static str,
    /// What the pattern cannot say.
    pub condition: Option<fn(&ParsedCommand) -> bool>,
    pub shape: &'static Shape,
}

/// A `match` on the name, so that a look-up touches the data of one tool only.
macro_rules! tools {
    (@condition) => { None };
    (@condition $condition:path) => { Some($condition) };
    ($($($program:literal)|+ $(: $syntax:expr)? => {
        $($pattern:literal $(if $condition:path)? => $shape:ident),+ $(,)?
    })*) => {
        pub(super) const PROGRAMS: &[&str] = &[$($($program),+),*];

        pub(super) fn find(program: &str) -> Option<&'static super::RiskTool> {
            match program {
                $($($program)|+ => {
                    static TOOL: super::RiskTool = super::RiskTool {
                        syntax: tools!(@syntax $($syntax)?),
                        rules: &[$(super::RiskRule {
                            pattern: $pattern,
                            condition: tools!(@condition $($condition)?),
                            shape: &crate::risk::shapes::$shape,
                        }),+],
                    };
                    Some(&TOOL)
                })*
                _ => None,
            }
        }
    };
    (@syntax) => { super::options("") };
    (@syntax $syntax:expr) => { $syntax };
}

/// Declares the tables, and the look-up over all of them.
macro_rules! tables {
    ($($table:ident),*) => {
        fn find_exactly(program: &str) -> Option<&'static RiskTool> {
            None$(.or_else(|| $table::find(program)))*
        }

        pub(super) fn programs() -> impl Iterator<Item = &'static str> {
            [$($table::PROGRAMS),*].into_iter().flatten().copied()
        }
    };
}

mod cloud;
mod clusters;
mod databases;
mod frameworks;
mod hosting;
mod infrastructure;
mod packages;
mod secrets;
mod storage;
mod system;
mod version_control;

tables!(
    version_control,
    packages,
    secrets,
    frameworks,
    clusters,
    databases,
    system,
    storage,
    infrastructure,
    cloud,
    hosting
);

const fn options(declared: &'static str) -> Syntax {
    Syntax::new(declared)
}

/// For programs whose long options have one dash.
const fn long_options(declared: &'static str) -> Syntax {
    Syntax::new(declared).unbundled()
}

/// The tool called `program`, or the one it is a variant of: `mkfs.ext4`, `kafka-topics.sh`, `python3.12`.
pub(super) fn find(program: &str) -> Option<&'static RiskTool> {
    find_exactly(program).or_else(|| {
        let (stem, suffix) = program.split_once('.')?;
        // A project's own `reboot.sh` is not `reboot`.
        let variant = stem == "mkfs"
            || stem.starts_with("kafka-")
            || matches!(suffix, "exe" | "phar")
            || suffix.bytes().all(|byte| byte.is_ascii_digit());
        find_exactly(stem).filter(|_| variant)
    })
}
