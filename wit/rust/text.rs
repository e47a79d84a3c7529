//! Bytes to text and back: decoding users' files, digests, and making untrusted text safe to show.

use sha2::{Digest, Sha256};
use std::borrow::Cow;

/// The SHA-256 of `bytes`, in lower-case hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The text of a file that a user wrote, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<&str, String> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}')),
        Err(error) => Err(format!(
            "the text is not UTF-8 at byte {}; save it as UTF-8",
            error.valid_up_to()
        )),
    }
}

/// Whether a character could move the cursor, end a line, or reorder or hide others.
fn unsafe_to_show(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

fn escaped(text: &str, escape: impl Fn(char) -> String) -> String {
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if unsafe_to_show(c) {
            shown += &escape(c);
        } else {
            shown.push(c);
        }
    }
    shown
}

/// `text` on one line, with everything that could move the cursor, reorder or hide characters escaped.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(unsafe_to_show) {
        escaped(text, |c| c.escape_default().collect()).into()
    } else {
        text.into()
    }
}

/// `value` as one line of JSON that is safe to show. JSON itself leaves DEL, the C1 controls and Unicode's
/// line separators as they are.
pub fn to_json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    if json.is_ascii() && !json.contains('\x7f') {
        return Ok(json);
    }
    Ok(escaped(&json, |c| {
        c.encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!("\\u{unit:04x}"))
            .collect()
    }))
}

/// At most `most` characters of `text`, and `…` if there were more.
pub fn excerpt(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    match text
        .char_indices()
        .nth(most)
        .and_then(|(end, _)| text.get(..end))
    {
        Some(start) => format!("{start}…").into(),
        None => text.into(),
    }
}
