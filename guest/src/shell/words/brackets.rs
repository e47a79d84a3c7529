//! Finds where a substitution or an expansion in braces ends.

use super::name_length;

/// The offset of the bracket that closes the one `text` starts with, or the text's length.
///
/// Comments, heredocs and `case` are only guessed at. A word that holds them is dynamic, so a mistake
/// there can only hide a script from the risk tables.
pub fn closing(text: &str, open: u8, close: u8) -> usize {
    let bytes = text.as_bytes();
    let mut open_marks = vec![open];
    let mut heredoc = None;

    let mut at = 1;
    while let (Some(&byte), Some(&innermost)) = (bytes.get(at), open_marks.last()) {
        let rest = text.get(at..).unwrap_or("");
        let before = bytes.get(at - 1).copied().unwrap_or(b' ');
        let starts_word = open == b'(' && matches!(before, b' ' | b'\t' | b'\n' | b';' | b'(');
        let until = |end: char| rest.get(1..).and_then(|rest| rest.find(end));
        match byte {
            b'\\' => at += 1,
            b'"' if innermost == b'"' => drop(open_marks.pop()),
            _ if byte == open && (innermost != b'"' || before == b'$') => open_marks.push(open),
            _ if innermost == b'"' => {}
            b'"' => open_marks.push(b'"'),
            b'\'' => at += until('\'').map_or(0, |length| length + 1),
            b'#' if starts_word => at += until('\n').unwrap_or(rest.len()),
            // The patterns of a `case` end in a bracket that closes nothing.
            b'c' if starts_word && opens_case(rest) => open_marks.push(b'c'),
            b'e' if starts_word && innermost == b'c' && rest.starts_with("esac") => {
                open_marks.pop();
            }
            b'<' if before != b'<' && rest.starts_with("<<") => {
                let name = rest
                    .get(2..)
                    .unwrap_or("")
                    .trim_start_matches(['-', ' ', '\'', '"', '\\']);
                let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
                heredoc = name.get(..name_length(name)).filter(|_| is_name);
            }
            b'\n' => {
                if let Some(delimiter) = heredoc.take() {
                    let body = rest
                        .split_inclusive('\n')
                        .take_while(|line| line.trim() != delimiter);
                    at += body.map(str::len).sum::<usize>().saturating_sub(1);
                }
            }
            _ if byte == close && innermost == open => {
                open_marks.pop();
                if open_marks.is_empty() {
                    return at;
                }
            }
            _ => {}
        }
        at += 1;
    }
    text.len()
}

fn opens_case(text: &str) -> bool {
    text.strip_prefix("case ")
        .is_some_and(|rest| rest.split_ascii_whitespace().nth(1) == Some("in"))
}
