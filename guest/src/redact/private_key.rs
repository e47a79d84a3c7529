//! Finds the lines of a private key.

use super::shape::leading;
use std::ops::Range;

/// The lines of base64 that `body` begins with, and where they end. It follows the opening marker of a
/// private key. The first word of any other kind ends the key, since a fake one could wrap a command.
pub(super) fn key_lines(body: &str) -> (Vec<Range<usize>>, usize) {
    const HEADERS: &str = "Proc-Type: DEK-Info: Version: Comment:";
    let (mut lines, mut rest) = (Vec::new(), body.trim_start_matches('-'));
    loop {
        // Source code and JSON put quotes, commas and escapes between the lines.
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"',".contains(c));
        let run = leading(rest, |c| {
            c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
        });
        let at = body.len() - rest.len();
        let length = if HEADERS.split(' ').any(|header| rest.starts_with(header)) {
            leading(rest, |c| c != '\n' && c != '\\').len()
        } else if is_key_line(run) {
            lines.push(at..at + run.len());
            run.len()
        } else if rest.starts_with("\\n") || rest.starts_with("\\r") {
            2
        } else if rest.starts_with('\\') || run == "+" {
            1
        } else {
            return (lines, at);
        };
        rest = rest.get(length..).unwrap_or_default();
    }
}

/// Whether `run` is too random to be a program, a path or an assignment.
fn is_key_line(run: &str) -> bool {
    let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
    let mixed = run.len() >= 12
        && !run.contains('/')
        && (capitals > 0 || run.contains(|c: char| c.is_ascii_digit()));
    !run.trim_matches('=').contains('=') && (mixed || capitals > 0 && capitals * 6 >= run.len())
}
