//! `sayso log export`: one flat row for each tool call, for the tools that a team already has.

use super::scope::{LogFolders, SelectionArgs, warn_of_broken};
use crate::cli::{Exit, output};
use crate::history::{self, CallReader, RecordedRun, ToolCall};
use crate::wire::{excerpt, printable};
use anyhow::{Result, ensure};
use serde::Serializer;
use serde_json::{Value, json};
use std::io::Write;

/// The most characters of a call in a row. Many calls wait in memory for their later records.
const CALL_CHARS: usize = 4000;

#[derive(clap::Args)]
#[command(after_help = "\
To go on after an export, give --from one more than the last row's `record`.

Examples:
  sayso log export --from 4121 >> calls.jsonl
  sayso log export --format csv --since 7d --log ada/log bo/log > week.csv")]
pub struct ExportArgs {
    /// How to write the rows
    #[arg(long, value_enum, default_value_t = RowFormat::Jsonl)]
    format: RowFormat,
    /// Only calls whose first record has this number or a later one
    #[arg(long, value_name = "NUMBER")]
    from: Option<u64>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    logs: LogFolders,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum RowFormat {
    Jsonl,
    Csv,
}

/// A call whose note is its text.
type ExportedCall = ToolCall<Option<String>>;

/// Each column's name, and its value for a call.
type Column = (&'static str, fn(&ExportedCall) -> Value);

const COLUMNS: &[Column] = &[
    ("record", |call| json!(call.first_seq)),
    ("time", |call| json!(format!("{:.3}", call.time))),
    ("user", |call| json!(call.user)),
    ("machine", |call| json!(call.machine)),
    ("project", |call| json!(call.project)),
    ("agent", |call| json!(call.origin.agent)),
    ("session", |call| json!(call.origin.session)),
    ("folder", |call| json!(call.cwd)),
    ("tool", |call| json!(call.tool)),
    ("call", |call| {
        json!(call.note.as_ref().unwrap_or(&call.summary))
    }),
    ("mode", |call| json!(call.mode)),
    ("needs", |call| json!(call.needs)),
    ("verdict", |call| json!(call.verdict)),
    ("code", |call| json!(call.code)),
    ("risk", |call| json!(call.risk)),
    ("message", |call| json!(call.message)),
    ("judge", |call| json!(call.judgment.as_ref().map(|it| it.0))),
    ("human", |call| json!(call.answer)),
    ("ran", |call| json!(call.ran)),
];

struct JsonRow<'a>(&'a ExportedCall);

impl serde::Serialize for JsonRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(COLUMNS.iter().map(|(name, value)| (name, value(self.0))))
    }
}

/// A value as a cell on one line, which no spreadsheet takes for a formula.
fn csv_cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => {
            let text = printable(&text);
            let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
            let guard = if is_formula { "'" } else { "" };
            format!("\"{guard}{}\"", text.replace('"', "\"\""))
        }
        other => other.to_string(),
    }
}

struct Exporter<'a, W> {
    args: &'a ExportArgs,
    out: W,
}

impl<W: Write> Exporter<'_, W> {
    fn csv_line(&mut self, cell: impl Fn(&Column) -> String) -> Result<()> {
        let cells: Vec<_> = COLUMNS.iter().map(cell).collect();
        Ok(writeln!(self.out, "{}", cells.join(","))?)
    }
}

impl<W: Write> CallReader for Exporter<'_, W> {
    type Note = Option<String>;

    fn decision(&mut self, run: &RecordedRun) -> Self::Note {
        Some(excerpt(&run.request.call.summary(), CALL_CHARS).into())
    }

    fn call(&mut self, call: ExportedCall) -> Result<()> {
        match self.args.format {
            _ if self.args.from.is_some_and(|from| call.first_seq < from) => Ok(()),
            RowFormat::Jsonl => output::json_line(&mut self.out, &JsonRow(&call)),
            RowFormat::Csv => self.csv_line(|(_, value)| csv_cell(value(&call))),
        }
    }
}

pub fn export(args: &ExportArgs) -> Result<Exit> {
    let (logs, selection) = (args.logs.sources()?, args.selection.selection()?);
    ensure!(
        args.from.is_none() || logs.len() == 1,
        "each log numbers its own records, so `--from` takes one log at a time"
    );
    let mut exporter = Exporter {
        args,
        out: output::stdout(),
    };
    if args.format == RowFormat::Csv {
        exporter.csv_line(|(name, _)| (*name).into())?;
    }
    let bar = output::progress_beside_results("exporting", Some(u64::MAX));
    let progress = |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    };
    // The records before `--from` are read too, since they show which later ones begin no new call.
    let audits = history::read(&logs, &selection, &progress, &mut exporter)?;
    exporter.out.flush()?;
    warn_of_broken(&logs, &audits);
    Ok(Exit::Done)
}
