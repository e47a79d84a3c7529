//! Puts a digest in place of the text that a call writes to a file, which a record need not hold.

use super::quoting::{self, Lexeme, Quote};
use super::shape::{OPERATORS, leading};
use super::{Edit, json, splice};
use crate::secret_names::listed;
use sayso::wire::{Call, Content, Context, HeldContents, Operation, PatchHeader};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

/// How a digest begins.
const DIGEST_MARK: &str = "[text not kept: ";

/// The command or the arguments of a call, which may hold a file's text.
pub fn text_of(call: &Call) -> Option<&str> {
    match &call.operation {
        Operation::Shell(text) | Operation::Mcp(text) | Operation::Other(text) => Some(text),
        Operation::Files(_) | Operation::Fetch(_) | Operation::Bookkeeping => None,
    }
}

/// `call` with `text` for its command or arguments.
pub fn with_text(call: &Call, text: String) -> Call {
    let mut call = call.clone();
    if let Operation::Shell(old) | Operation::Mcp(old) | Operation::Other(old) = &mut call.operation
    {
        *old = text;
    }
    call
}

/// Whether digests stand for parts of `call`.
pub fn has_digests(call: &Call) -> bool {
    text_of(call).is_some_and(|text| text.contains(DIGEST_MARK))
}

/// `call` as the judge is shown it, unless the host has not handed back what its digests stand for.
pub fn with_contents<'a>(call: &'a Call, context: &Context) -> Option<Cow<'a, Call>> {
    if !has_digests(call) {
        return Some(Cow::Borrowed(call));
    }
    let text = context.answers_of::<HeldContents>().next()?;
    Some(Cow::Owned(with_text(call, text)))
}

fn digest(text: &str) -> String {
    let Content { sha256, bytes } = Content::of(text);
    format!("{DIGEST_MARK}{bytes} bytes, sha256 {sha256}]")
}

/// Each line of `text` without its line break, and where it begins.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |at, line| {
        let start = std::mem::replace(at, *at + line.len() + 1);
        Some((start, line))
    })
}

/// `line` without the bodies of its patches and of the heredocs that it writes to files.
///
/// It goes by the text, so that it finds them inside `sh -c` too. The caller checks that the result reads
/// as the line does.
pub fn shell_without_contents(line: &str) -> Cow<'_, str> {
    let has_patch = line.contains("*** Begin Patch");
    if !has_patch && !line.contains("<<") {
        return line.into();
    }
    let (mut edits, mut rest) = (Vec::new(), lines(line));
    while let Some((_, opening)) = rest.next() {
        let heredoc = Heredoc::opened_in(opening);
        let is_patch =
            has_patch && (opening.contains("apply_patch") || opening.contains("applypatch"));
        let (last, expands) = match &heredoc {
            Some(heredoc) => (heredoc.delimiter.as_str(), heredoc.expands),
            None if is_patch => ("*** End Patch", false),
            None => continue,
        };
        let ends = |text: &str| {
            let after = text.trim_start_matches('\t').strip_prefix(last);
            after.is_some_and(|after| after.is_empty() || after.starts_with(['"', '\'', ')']))
        };
        let body: Vec<_> = rest.by_ref().take_while(|(_, text)| !ends(text)).collect();
        if !is_patch && !heredoc.as_ref().is_some_and(|it| it.is_written) {
            continue;
        }
        // The lines that name a file are part of what the call does.
        let stays =
            |text: &str| is_patch && (text.starts_with("*** ") || PatchHeader::of(text).is_some());
        for run in body.split(|(_, text)| stays(text)) {
            if let (Some((start, _)), Some((end, text))) = (run.first(), run.last()) {
                edits.extend(replace(line, *start..end + text.len(), expands));
            }
        }
    }
    splice(line, edits)
}

/// The digest of a range of `line`, followed by the variables and commands that the shell expands in it.
fn replace(line: &str, range: Range<usize>, expands: bool) -> Option<Edit> {
    let mut rest = line.get(range.clone())?;
    let (mut kept, mut seen) = (digest(rest), BTreeSet::new());
    while expands && let Some((lexeme, mut length)) = quoting::next(rest, Quote::Expanded) {
        if lexeme == Lexeme::Nesting {
            length = nested_length(rest);
        }
        let (part, after) = rest.split_at_checked(length)?;
        if matches!(lexeme, Lexeme::Nesting | Lexeme::Expansion) && seen.insert(part) {
            kept.extend([" ", part]);
        }
        rest = after;
    }
    Some((range, kept))
}

/// How long the `$(…)`, `${…}` or pair of backticks is that `text` begins with. One left open takes all.
fn nested_length(text: &str) -> usize {
    let (open, close) = match text.as_bytes() {
        [b'$', b'(', ..] => ('(', ')'),
        [b'$', ..] => ('{', '}'),
        _ => ('`', '`'),
    };
    let mut depth = 0_usize;
    let end = text.match_indices([open, close]).find(|(_, mark)| {
        let closes = depth > 0 && mark.starts_with(close);
        depth = if closes { depth - 1 } else { depth + 1 };
        depth == 0
    });
    end.map_or(text.len(), |(at, _)| at + 1)
}

/// A `<<` and what the command around it does with the text.
struct Heredoc {
    delimiter: String,
    expands: bool,
    is_written: bool,
}

impl Heredoc {
    fn opened_in(line: &str) -> Option<Self> {
        let (before, after) = line.split_once("<<")?;
        let (delimiter, expands) = quoting::delimiter(after)?;
        let before = before.rsplit([';', '&', '(']).next()?;
        let after = leading(after, |c| c != ';' && c != '&');
        let command = [before, after].join(" ");
        let runs = |program| {
            let mut words = command.split(|c| OPERATORS.contains(&c) || " '\"".contains(c));
            words.any(|word| word == program)
        };
        let redirects = command.contains('>') && !command.contains('|');
        Some(Self {
            delimiter,
            expands,
            is_written: runs("tee") || (runs("cat") && redirects),
        })
    }
}

/// The JSON `arguments` of a tool that writes files, without the text that it writes.
pub fn arguments_without_contents<'a>(tool: &str, arguments: &'a str) -> Cow<'a, str> {
    const CONTENTS: &str = "content contents text data body code source_code patch diff file_text \
        filetext filecontent file_content new_content old_content newtext oldtext new_text old_text \
        new_string old_string newstring oldstring new_str old_str insert_text replacement repl";
    let names_file = |word: &str| {
        let word = word.to_ascii_lowercase();
        word.contains("path") || word.contains("file")
    };
    let keys = || json::strings(arguments).into_iter().flatten();
    let verb = tool.rsplit("__").next().unwrap_or(tool);
    if !names_file(verb) && !keys().any(|string| string.key.is_some_and(names_file)) {
        return arguments.into();
    }
    let contents = keys().filter(|string| string.key.is_some_and(|key| listed(CONTENTS, key)));
    let edits = contents.map(|string| {
        let text = string.decoded().unwrap_or(string.content.into());
        (string.range, format!("\"{}\"", digest(&text)))
    });
    splice(arguments, edits.collect())
}
