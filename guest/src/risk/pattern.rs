//! The notation of the tool tables, and the test for commands that only pretend.
//!
//! A pattern is terms separated by spaces, all of which must hold. `|` separates a term's alternatives,
//! `*` stands for any text, and case is ignored in operands and values.
//!
//! | Term | Holds when |
//! | --- | --- |
//! | `rm\|delete` | the next operand is one of these |
//! | `..delete` | some later operand is, and matching goes on from there |
//! | `$` | no operand is left |
//! | `-f\|--force` | one of these options is given, anywhere |
//! | `--output=json*` | the option has such a value |
//! | `!-n`, `!status` | no such option or operand is given |

use crate::options::{Args, Opt, Syntax};
use crate::word::Invocation;

/// A command whose arguments have been read.
pub(super) struct ParsedCommand<'a> {
    pub invocation: Invocation<'a>,
    pub args: Args<'a>,
}

/// An operand after an undeclared option may be that option's value, and is passed over if it does not
/// fit, so the tables need not list every option. These words are subcommands wherever they stand:
/// `npm --silent run publish` does not publish.
const NEVER_A_VALUE: &str = "run|run-script|exec|help|get|list|ls|show|describe|view|info|search|logs|log|\
    status|diff|grep|add|install|build|commit|explain|plan|cat";

const DRY_RUN: &str = "--dry-run --dryrun --dry_run --dryRun --dry --noop --what-if --no-act --pretend \
    --preview-only --generate-cli-skeleton";

impl ParsedCommand<'_> {
    pub fn matches(&self, pattern: &str) -> bool {
        let mut next = 0;
        pattern.split_ascii_whitespace().all(|term| {
            if let Some(absent) = term.strip_prefix('!') {
                !self.mentions(absent)
            } else if term.starts_with('-') {
                self.mentions(term)
            } else if term == "$" {
                (next..self.args.operands.len()).all(|position| self.may_be_a_value(position))
            } else {
                self.find(term, next)
                    .map(|position| next = position + 1)
                    .is_some()
            }
        })
    }

    /// Whether it asks for help or a dry run.
    pub fn only_pretends(&self, syntax: &Syntax) -> bool {
        if matches!(self.invocation.program, "echo" | "printf") {
            return false;
        }
        let ends_in = |text| {
            self.args
                .options
                .last()
                .is_some_and(|last| last.value.is_none() && last.word.text == text)
                && self
                    .invocation
                    .args
                    .last()
                    .is_some_and(|last| last.text == text)
        };
        let version = self.invocation.args.len() == 1 && (ends_in("--version") || ends_in("-V"));
        // `-h` before another word is a host as often as not.
        let help = self.args.has("--help")
            || ends_in("-help")
            || ends_in("-h") && !syntax.declares("-h")
            || self.args.operand(0) == Some("help") && !self.may_be_a_value(0);
        // npm reads `--dry-run false` as one option.
        let dry = self.args.options.iter().any(|option| option.is(DRY_RUN))
            && !self.mentions(
                "--no-dry-run|--no-dryrun|--dry-run=false|--dry-run=none|--dry-run=0|--dryrun=false",
            )
            && !self.mentions("false");
        version || help || dry
    }

    /// The text of each operand, from `position` on.
    pub fn operands_from(&self, position: usize) -> impl Iterator<Item = &str> {
        self.args
            .operands
            .iter()
            .skip(position)
            .map(|word| word.text.as_str())
    }

    fn find(&self, term: &str, from: usize) -> Option<usize> {
        let (choices, anywhere) = term
            .strip_prefix("..")
            .map_or((term, false), |choices| (choices, true));
        for (text, position) in self.operands_from(from).zip(from..) {
            if one_of(choices, text) {
                return Some(position);
            }
            if !anywhere && !self.may_be_a_value(position) {
                break;
            }
        }
        None
    }

    /// Whether the operand at `position` may belong to the undeclared option before it.
    pub fn may_be_a_value(&self, position: usize) -> bool {
        self.args.doubtful.binary_search(&position).is_ok()
            && self
                .args
                .operand(position)
                .is_some_and(|text| !one_of(NEVER_A_VALUE, text))
    }

    fn mentions(&self, choices: &str) -> bool {
        if choices.starts_with('-') {
            self.args
                .options
                .iter()
                .any(|option| choices.split('|').any(|choice| is_option(choice, option)))
        } else {
            self.operands_from(0).any(|text| one_of(choices, text))
        }
    }
}

fn is_option(choice: &str, option: &Opt) -> bool {
    match choice.split_once('=') {
        Some((name, value)) => {
            option.is(name) && option.value.is_some_and(|text| fits(value, text))
        }
        None => option.is(choice) && option.value != Some("false"),
    }
}

/// Whether `text` fits one of the alternatives in `choices`.
pub(super) fn one_of(choices: &str, text: &str) -> bool {
    choices.split('|').any(|choice| fits(choice, text))
}

fn fits(glob: &str, text: &str) -> bool {
    let mut pieces = glob.as_bytes().split(|byte| *byte == b'*');
    let first = pieces.next().unwrap_or_default();
    let Some((start, mut rest)) = text.as_bytes().split_at_checked(first.len()) else {
        return false;
    };
    if !start.eq_ignore_ascii_case(first) {
        return false;
    }
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        let found = rest
            .windows(piece.len())
            .position(|window| window.eq_ignore_ascii_case(piece));
        let Some(after) = found.and_then(|at| rest.get(at + piece.len()..)) else {
            return false;
        };
        rest = after;
    }
    rest.len()
        .checked_sub(last.len())
        .and_then(|at| rest.get(at..))
        .is_some_and(|end| end.eq_ignore_ascii_case(last))
}
