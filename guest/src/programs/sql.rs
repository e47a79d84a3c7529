//! Finds statements that wipe data in the literal text given to a database client. Strings, quoted names
//! and comments are data, and are passed over.

use super::{Invocation, Opt, one_of};

const DROPPED: &str = "table|database|schema|keyspace|column|partition|index|view|materialized|user|role|owned|\
    tablespace|sequence|type|function|procedure|trigger|extension|dictionary|measurement|series|collection|\
    warehouse|foreign|external";

/// A statement that begins with one of these only talks about the words that follow.
const HARMLESS: &str = "grant|revoke|show|help|describe|create";

/// A literal `DROP`, `TRUNCATE`, or `DELETE` or `UPDATE` of every row.
pub(super) fn wipes_tables(command: &Invocation, mysql: bool) -> bool {
    readings(command, mysql).any(|tokens| tokens.split(|token| *token == ";").any(statement_wipes))
}

/// A call such as `db.dropDatabase()` or `db.users.deleteMany({})`.
pub(super) fn wipes_collections(command: &Invocation) -> bool {
    readings(command, false).any(|tokens| {
        (0..tokens.len())
            .filter_map(|at| tokens.get(at..))
            .any(|call| match call {
                [".", "drop" | "dropDatabase" | "dropAllUsers", "(", ..]
                | ["dropDatabase", ":", ..] => true,
                [".", "deleteMany" | "remove", "(", filter @ ..] => {
                    matches!(filter, [")", ..] | ["{", "}", ..])
                }
                _ => false,
            })
    })
}

/// A flush on a line of the standard input.
pub(super) fn flushes_keys(command: &Invocation) -> bool {
    let lines = command.stdin.unwrap_or_default().lines();
    lines
        .filter_map(|line| line.trim_start().split([' ', '\t', '\\']).next())
        .any(|verb| one_of("flushall|flushdb|flush_all", verb))
}

fn statement_wipes(tokens: &[&str]) -> bool {
    let has = |words| tokens.iter().any(|token| one_of(words, token));
    let Some(first) = tokens.first() else {
        return false;
    };
    if one_of(HARMLESS, first) && !has("go") || one_of("explain", first) && !has("analyze") {
        return false;
    }
    let narrowed = has("where|limit|using|join|{");
    let rewrites_all = one_of("update", first) && has("set") && !narrowed;
    rewrites_all
        || tokens
            .iter()
            .zip(tokens.iter().skip(1))
            .any(|(verb, next)| {
                let is = |word: &str| verb.eq_ignore_ascii_case(word);
                is("drop") && one_of(DROPPED, next)
                    || is("truncate") && !one_of("(|,|)|=|from|as|on|or|is", next)
                    || is("delete") && one_of("from", next) && !narrowed
                    || is("detach") && one_of("delete", next) && !narrowed
            })
}

/// Every argument and the standard input, as tokens. Dialects disagree on backslashes and `#`, so each
/// text is read in the standard way and, where that could differ, in MySQL's.
fn readings<'a>(command: &'a Invocation, mysql: bool) -> impl Iterator<Item = Vec<&'a str>> {
    let values = command.args.options.iter().filter_map(Opt::text);
    let texts = values.chain(command.operands_from(0)).chain(command.stdin);
    texts.flat_map(move |text| {
        let other = text.contains("\\'").then(|| tokens(text, !mysql));
        std::iter::once(tokens(text, mysql)).chain(other)
    })
}

/// Words and single marks. A string or quoted name becomes the token `'`.
fn tokens(text: &str, mysql: bool) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let after = rest.get(first.len_utf8()..).unwrap_or_default();
        let (token, tail) = match first {
            '\'' | '"' | '`' => (Some("'"), past_quote(after, first, mysql)),
            '-' if after.starts_with('-') => (None, past(after, "\n")),
            '/' if after.starts_with('/') => (None, past(after, "\n")),
            '#' if mysql => (None, past(after, "\n")),
            // MySQL runs what stands in `/*! … */`.
            '/' if after.starts_with('*') && !after.starts_with("*!") => (None, past(after, "*/")),
            // A client's own command, such as psql's `\c shop`, ends with its line.
            '\\' if after.starts_with(char::is_alphabetic) => (Some(";"), past(after, "\n")),
            // The body of a `DO` block is run at once; any other dollar-quoted text is data.
            '$' if after.starts_with('$')
                && !tokens.last().is_some_and(|last: &&str| one_of("do", last)) =>
            {
                (Some("'"), past(after.get(1..).unwrap_or_default(), "$$"))
            }
            _ => {
                let word = rest
                    .find(|c: char| !c.is_alphanumeric() && c != '_')
                    .unwrap_or(rest.len());
                let (token, tail) = rest.split_at(word.max(first.len_utf8()));
                (Some(token), tail)
            }
        };
        tokens.extend(token);
        rest = tail.trim_start();
    }
    tokens
}

fn past<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, tail)| tail)
}

fn past_quote(text: &str, quote: char, backslash_escapes: bool) -> &str {
    let mut chars = text.chars();
    while let Some(c) = chars.next().filter(|c| *c != quote) {
        if c == '\\' && backslash_escapes {
            chars.next();
        }
    }
    chars.as_str()
}
