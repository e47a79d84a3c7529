//! What all commands' output has in common: colours, JSON lines, complaints and progress.
//!
//! Standard output carries the result only. Text from a user or an agent goes through `printable` first.

use crate::wire::{Needs, Verdict, printable, to_json};
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use std::io::{self, BufWriter, IsTerminal, Write};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const NEUTRAL: Style = AnsiColor::Cyan.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Allow => GOOD,
        Verdict::Abstain => NEUTRAL,
        Verdict::Defer => CAUTION,
        Verdict::Deny => BAD,
    }
}

pub fn needs_style(needs: Needs) -> Style {
    match needs {
        Needs::Nobody => GOOD,
        Needs::Judge => NEUTRAL,
        Needs::Human => CAUTION,
        Needs::Forbidden => BAD,
    }
}

/// Buffered standard output, which drops colours unless it is a terminal. Flush it when done.
pub fn stdout() -> BufWriter<impl Write> {
    BufWriter::with_capacity(64 * 1024, anstream::stdout())
}

/// Writes `value` as one line of JSON.
pub fn json_line(out: &mut impl Write, value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", to_json(value)?)?)
}

fn complain(style: Style, label: &str, message: &str) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}

pub fn error(message: &str) {
    complain(BAD, "error", message);
}

pub fn warning(message: &str) {
    complain(CAUTION, "warning", message);
}

/// Whether the error only means that `head` or a pager has seen enough.
pub fn reader_has_left(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// A bar on standard error, if that is a terminal, which clears itself. `total` is none if unknown.
pub fn progress(doing: &'static str, total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{msg} {wide_bar} {percent:>3}%  {eta} left",
        None => "{msg} {human_pos}",
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr_with_hz(8))
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}

/// As [`progress`], for a command whose results stream out: on a terminal they are their own progress.
pub fn progress_beside_results(doing: &'static str, total: Option<u64>) -> ProgressBar {
    if io::stdout().is_terminal() {
        ProgressBar::hidden()
    } else {
        progress(doing, total)
    }
}

/// Writes one added or removed line of a diff.
pub fn changed_line(out: &mut impl Write, line: &similar::Change<&str>) -> io::Result<()> {
    let style = if line.tag() == similar::ChangeTag::Delete {
        BAD
    } else {
        GOOD
    };
    let text = line.value().trim_end().replace('\t', "  ");
    writeln!(out, "{style}{}{style:#} {}", line.tag(), printable(&text))
}

/// How long ago `time` was.
pub fn age(time: jiff::Timestamp) -> String {
    match jiff::Timestamp::now().duration_since(time).as_mins() {
        ..1 => "just now".into(),
        minutes @ 1..120 => format!("{minutes} min ago"),
        minutes @ 120..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
