//! The JSON Lines formats of `check` and `explain`: one request in, one answer out.

use super::{
    Access, Assessment, Call, Content, Decision, Effect, FileAccess, HealthGate, Judgment,
};
use super::{Mode, Needs, Operation, Risk, Verdict, decode};
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, Read};

/// The largest request, or agent event, that is read. Past it nothing is parsed.
pub const MAX_REQUEST_BYTES: usize = 32 * 1024 * 1024;

/// One line of a request file. Keys other than these, such as a test's expectation, are ignored.
#[derive(Deserialize)]
#[serde(expecting = "an object such as {\"command\": \"git status\"}")]
struct RequestLine {
    command: Option<String>,
    read: Option<String>,
    list: Option<String>,
    search: Option<String>,
    write: Option<String>,
    content: Option<String>,
    delete: Option<String>,
    fetch: Option<String>,
    tool: Option<String>,
    arguments: Option<serde_json::Value>,
    cwd: Option<String>,
    intent: Option<String>,
}

/// A request as a user wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserRequest {
    pub call: Call,
    /// What the user asked the agent for, which the judge weighs the call against.
    pub intent: Option<String>,
}

impl UserRequest {
    /// Reads one line, with `cwd` as the folder that it starts from.
    pub fn parse(line: &[u8], cwd: &str) -> Result<Self, String> {
        let line: RequestLine = parse_line(line)?;
        let files = [
            (Access::Read, line.read),
            (Access::List, line.list),
            (Access::Search, line.search),
            (Access::Write, line.write),
            (Access::Delete, line.delete),
        ];
        let mut named = Vec::new();
        named.extend(
            line.command
                .map(|command| ("shell".to_owned(), Operation::Shell(command))),
        );
        named.extend(
            line.fetch
                .map(|url| ("fetch".to_owned(), Operation::Fetch(url))),
        );
        named.extend(files.into_iter().filter_map(|(access, path)| {
            let content = line.content.as_deref().map(Content::of);
            Some((
                access.to_string(),
                Operation::Files(vec![FileAccess {
                    content,
                    ..FileAccess::new(access, path?)
                }]),
            ))
        }));
        named.extend(line.tool.map(|tool| {
            let arguments = line
                .arguments
                .map_or_else(|| "{}".into(), |value| value.to_string());
            let operation = if tool.starts_with("mcp__") {
                Operation::Mcp
            } else {
                Operation::Other
            };
            (tool, operation(arguments))
        }));
        let Ok([(tool, operation)]) = <[_; 1]>::try_from(named) else {
            return Err(
                "a request has exactly one of `command`, `read`, `list`, `search`, `write`, `delete`, \
                        `fetch` and `tool`"
                    .into(),
            );
        };
        let cwd = match line.cwd {
            Some(absolute) if absolute.starts_with('/') => absolute,
            Some(relative) => format!("{}/{relative}", cwd.trim_end_matches('/')),
            None => cwd.into(),
        };
        Ok(Self {
            call: Call {
                tool,
                cwd,
                operation,
            },
            intent: line.intent,
        })
    }
}

/// Replaces `line` with the next one and returns its length, which is 0 at the end. Of a line that is too
/// long, no more is kept than [`parse_line`] needs to refuse it.
pub fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    line.clear();
    let length = input
        .take(MAX_REQUEST_BYTES as u64 + 1)
        .read_until(b'\n', line)?;
    if length > MAX_REQUEST_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(length)
}

/// Fails unless the constitution has the digest that `--pin` asks for. `found` is none for the built-in one.
pub fn check_pin(wanted: Option<&str>, found: Option<&str>) -> Result<(), String> {
    match (wanted, found) {
        (Some(wanted), Some(found)) if !wanted.eq_ignore_ascii_case(found) => Err(format!(
            "the constitution's SHA-256 is {found}, not {wanted}, so nothing is decided"
        )),
        (Some(wanted), None) => Err(format!(
            "the built-in constitution is in force, not {wanted}, so nothing is decided"
        )),
        _ => Ok(()),
    }
}

/// Whether a line of a JSON Lines file is blank or a comment, and so gets no answer.
pub fn is_filler(line: &[u8]) -> bool {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    matches!(line.trim_ascii_start(), [] | [b'#', ..] | [b'/', b'/', ..])
}

/// Reads the object on one line of a JSON Lines file that a user wrote.
pub fn parse_line<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, String> {
    if line.len() > MAX_REQUEST_BYTES {
        return Err(format!(
            "the line is longer than {} MiB",
            MAX_REQUEST_BYTES >> 20
        ));
    }
    let text = decode(line)?.trim();
    // Serde would also fill a struct from an array, field by field.
    if !text.starts_with('{') {
        return Err("expected one JSON object on the line".into());
    }
    if text.contains("}\r{") {
        return Err("the file's lines end in CR alone; save it with LF or CRLF".into());
    }
    serde_json::from_str(text).map_err(|error| {
        error
            .to_string()
            .replace(" at line 1 column ", " at column ")
    })
}

/// What stands in JSON output for a line that could not be read.
#[derive(Serialize)]
pub struct ProblemLine<'a> {
    pub error: &'a str,
    pub line: u64,
}

/// A decision as `check --json` prints it.
#[derive(Serialize)]
pub struct CheckLine<'a> {
    verdict: Verdict,
    code: &'a str,
    needs: Needs,
    risk: &'a Option<Risk>,
    message: &'a str,
    mode: Mode,
    judgment: &'a Option<Judgment>,
    tripped: &'a [HealthGate],
    warnings: &'a [String],
    cause: Option<u32>,
    effects: &'a [Effect],
}

impl<'a> From<&'a Decision> for CheckLine<'a> {
    fn from(decision: &'a Decision) -> Self {
        let Decision {
            verdict,
            code,
            message,
            mode,
            assessment,
            judgment,
            tripped,
            warnings,
            opine: _,
        } = decision;
        let Assessment {
            needs,
            risk,
            cause,
            effects,
            ..
        } = assessment;
        let (verdict, needs, mode, cause) = (*verdict, *needs, *mode, *cause);
        Self {
            verdict,
            code,
            needs,
            risk,
            message,
            mode,
            judgment,
            tripped,
            warnings,
            cause,
            effects,
        }
    }
}
