//! Reads `"$(cat <<'EOF' … EOF)"`, which is how agents pass a commit message, as the text that it is.
//!
//! It is text only where every shell ends it at the same place. bash 3.2, which macOS ships, looks for the
//! closing bracket without knowing of heredocs, so brackets and quotes in the body matter.

/// The text that a substitution only prints.
pub struct QuotedText<'a> {
    pub text: &'a str,
    /// The length of the substitution, with both brackets.
    pub length: usize,
    /// True if bash 3.2 may read on past its end. That is a syntax error unless another `)` follows.
    pub may_run_on: bool,
}

/// `source` starts at the substitution's opening bracket.
pub fn read(source: &str) -> Option<QuotedText<'_>> {
    let (header, rest) = source.strip_prefix("(cat <<")?.split_once('\n')?;
    let header = header.trim_matches(' ');
    let unquote = |quote| header.strip_prefix(quote)?.strip_suffix(quote);
    let quoted = unquote('\'').or_else(|| unquote('"'));
    let delimiter = quoted.unwrap_or(header);
    if delimiter.is_empty() || super::name_length(delimiter) < delimiter.len() {
        return None;
    }
    // bash also ends the body at a line such as `EOF)`.
    let lines = rest.split_inclusive('\n');
    let body = lines.take_while(|line| !line.starts_with(delimiter));
    let (body, end) = rest.split_at_checked(body.map(str::len).sum())?;
    let end = end.strip_prefix(delimiter)?.strip_prefix('\n')?;
    let after = end.trim_start_matches([' ', '\t']).strip_prefix(')')?;

    let expands = quoted.is_none() && body.contains(['$', '`', '\\']);
    let is_control = |byte: u8| byte.is_ascii_control() && !matches!(byte, b'\n' | b'\t');
    if expands || body.contains("\\\n") || body.bytes().any(is_control) || may_escape(body) {
        return None;
    }
    Some(QuotedText {
        text: body.trim_end_matches('\n'),
        length: source.len() - after.len(),
        may_run_on: body.contains(['\'', '"', '`', '(', '\\', '#']),
    })
}

/// Whether a bracket in `body` may end the substitution, before text that double quotes do not protect.
fn may_escape(body: &str) -> bool {
    let mut open = Vec::new();
    let mut quotes = [0_usize; 4];
    let mut previous = b'\n';
    for (at, byte) in body.bytes().enumerate() {
        let [single, double, back, escapes] = &mut quotes;
        match byte {
            b'\'' => *single += 1,
            b'"' => *double += 1,
            b'`' => *back += 1,
            b'\\' => *escapes += 1,
            b'(' if previous != b'\\' => open.push(quotes),
            // A comment may have hidden the opening bracket.
            b'\n' => open.clear(),
            b')' if !open
                .pop()
                .is_some_and(|before| is_same_state(before, quotes)) =>
            {
                return body
                    .get(at..)
                    .is_none_or(|rest| rest.contains(['$', '`', '"']));
            }
            _ => {}
        }
        previous = byte;
    }
    false
}

/// Whether only pairs of one kind of quote lie between two counts of quotes and backslashes.
fn is_same_state(before: [usize; 4], after: [usize; 4]) -> bool {
    let counts = || {
        before
            .iter()
            .zip(after)
            .map(|(before, after)| after - before)
    };
    before.last() == after.last()
        && counts().all(|count| count % 2 == 0)
        && counts().filter(|count| *count > 0).count() <= 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(body: &str) -> Option<String> {
        read(&format!("(cat <<'EOF'\n{body}\nEOF\n)\"")).map(|found| found.text.into())
    }

    #[test]
    fn a_commit_message_is_text() {
        for body in [
            "fix(cart): don't drop `total` (#12)\n\nCosts $5 (see `a()`).",
            "Steps:\n1) one\n2) two",
        ] {
            assert_eq!(text_of(body).as_deref(), Some(body));
        }
    }

    #[test]
    fn a_body_that_some_shell_ends_early_is_not() {
        for body in [
            "a) $(id)",
            "'(' ) `id`",
            "\\( ) \"; id; \"",
            "# (\n) $(id)",
            "EOF) $(id)",
            "EO\\\nF\nid",
        ] {
            assert_eq!(text_of(body), None, "{body}");
        }
    }
}
