//! Finds the password in a URL or a database's address, though it may hold `/`, `@` or `#` unescaped.

use super::shape::{leading, looks_random};
use std::ops::Range;

/// The password in `text`, which is a URL after its `://` and whatever follows it.
///
/// The host must stay as a client would read it: in `https://a.example:1#@b.example` that is `a.example`.
pub(super) fn url_password(text: &str) -> Option<Range<usize>> {
    let user = leading(text, |c| !c.is_whitespace() && !":/?#\"'".contains(c));
    let rest = text.get(user.len()..)?.strip_prefix(':')?;
    let mut password = None;
    for (at, _) in rest.match_indices('@') {
        let (before, after) = (rest.get(..at)?, rest.get(at + 1..)?);
        if is_password(user, before) && (password.is_none() || !before.contains("://")) {
            password = Some(before);
        }
        let host = leading(after, |c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '-'));
        if host.len() >= 7 || (host.len() >= 4 && host.contains('.') && !looks_random(after)) {
            break;
        }
    }
    let start = user.len() + 1;
    Some(start..start + password?.len())
}

/// Whether `user:text@` has a password, and is not a host, a port and a path that holds an `@`.
fn is_password(user: &str, text: &str) -> bool {
    let breaks_word = |c: char| c.is_whitespace() || "\"'".contains(c);
    let Some(end) = text.find(|c| breaks_word(c) || "/?#".contains(c)) else {
        return true;
    };
    let is_host = user == "localhost"
        || user.contains(['.', '[', '$', '{'])
        || user.starts_with(|c: char| c.is_ascii_digit());
    let is_port = text.bytes().take(end).all(|byte| byte.is_ascii_digit());
    if is_host {
        !is_port && !text.starts_with(['$', '{']) && looks_random(text)
    } else {
        looks_random(text) || !(is_port || text.contains(breaks_word))
    }
}

/// How long the password is that `text` begins with, in Go's `user:password@tcp(host)/database`.
pub(super) fn dsn_password(text: &str) -> Option<usize> {
    let end = text.find("@tcp(").or(text.find("@unix("))?;
    let password = text.get(..end)?;
    // In `dsn: root:password@tcp(…)` the first colon is not the user's.
    let names_user = password.strip_prefix(' ').is_some_and(|rest| {
        let user = leading(rest.trim_start_matches(['"', '\'']), |c| {
            c.is_ascii_lowercase() || c == '_'
        });
        user.len() > 2 && rest.contains(&format!("{user}:"))
    });
    (!names_user && (!password.contains(' ') || looks_random(password))).then_some(end)
}
