//! Tells a line that is past the parser's limits, before it is parsed and after.

use crate::shell::MAX_DEPTH;
use shuck_parser::parser::ParseResult;

/// Whether `${` or `$(` nests far past the limit, where the parser would take quadratic time to find that out.
pub fn nests_expansions(source: &str) -> bool {
    let mut open = 0_usize;
    memchr::memchr3_iter(b'$', b'}', b')', source.as_bytes()).any(|at| {
        match source.as_bytes().get(at..) {
            Some([b'$', b'{' | b'(', ..]) => open += 1,
            Some([b'}' | b')', ..]) => open = open.saturating_sub(1),
            Some(_) | None => {}
        }
        open > 4 * MAX_DEPTH
    })
}

/// Whether `time` and its kin follow each other past the limit. The parser recurses on them uncounted.
pub fn stacks_keywords(source: &str) -> bool {
    let mut run = 0;
    source.split_ascii_whitespace().any(|word| {
        run = if matches!(word, "time" | "-p" | "!" | "coproc" | "\\") {
            run + 1
        } else {
            0
        };
        run > 2 * MAX_DEPTH
    })
}

/// The parser tells its limits from syntax errors only in its messages, which a test pins.
pub fn hit_limit(parsed: &ParseResult) -> bool {
    let terminal = parsed.terminal_error.iter().map(ToString::to_string);
    let mut messages = terminal.chain(
        parsed
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.message.clone()),
    );
    messages.any(|message| {
        ["too deep", "too long", "fuel exhausted"]
            .iter()
            .any(|limit| message.contains(limit))
    })
}
