//! `sayso policy table`: the Markdown authority view, printed, written or compared byte for byte.

use super::tools::Which;
use crate::cli::Exit;
use crate::cli::output;
use crate::files::{self, Durability};
use crate::wire::printable;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  sayso policy table --write      Write authority.md beside the constitution
  sayso policy table --check      Fail if that file is stale";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct TableArgs {
    /// The same as --constitution
    #[arg(conflicts_with = "constitution")]
    file: Option<PathBuf>,
    #[command(flatten)]
    which: Which,
    /// Write the view to this file [default: authority.md beside the constitution]
    #[arg(long, value_name = "VIEW")]
    write: Option<Option<PathBuf>>,
    /// Exit 2 unless this file holds exactly the view [default: as for --write]
    #[arg(long, value_name = "VIEW", conflicts_with = "write")]
    check: Option<Option<PathBuf>>,
}

pub fn run(args: &TableArgs) -> Result<Exit> {
    let (tools, text) = args.which.open(args.file.as_ref())?;
    let view = tools.table(&text)?;
    let Some(named) = args.write.as_ref().or(args.check.as_ref()) else {
        io::stdout().write_all(view.as_bytes())?;
        return Ok(Exit::Done);
    };
    let beside = text
        .path
        .as_ref()
        .map(|path| path.with_file_name("authority.md"));
    let path = named
        .clone()
        .or(beside)
        .with_context(|| format!("name the view's file, since {} has no folder", text.name))?;
    let shown = path.display().to_string();
    let found = files::if_present(start_of(&path, view.len() + 1))
        .with_context(|| format!("cannot read {shown}"))?;
    if args.write.is_some() {
        // `--write FILE` is easily taken to name the constitution, which it would then replace.
        let mark = view.lines().next().unwrap_or_default().as_bytes();
        let generated = |old: &Vec<u8>| old.is_empty() || memchr::memmem::find(old, mark).is_some();
        ensure!(
            found.as_ref().is_none_or(generated),
            "{shown} is not a generated view, and has been left as it is"
        );
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| files::replace(&path, view.as_bytes(), 0o666, Durability::Unsynced))
            .with_context(|| format!("cannot write {shown}"))?;
        writeln!(io::stdout(), "Wrote {}.", printable(&shown))?;
    } else if let Some(fault) = staleness(found.as_deref(), &view) {
        output::error(&printable(&format!(
            "{shown} {fault}; `sayso policy table --write` makes it afresh"
        )));
        return Ok(Exit::Refused);
    } else {
        writeln!(io::stdout(), "{} is up to date.", printable(&shown))?;
    }
    Ok(Exit::Done)
}

fn start_of(path: &Path, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(length as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn staleness(found: Option<&[u8]>, view: &str) -> Option<String> {
    let Some(found) = found else {
        return Some("does not exist".into());
    };
    let same = || {
        found
            .iter()
            .zip(view.bytes())
            .take_while(|(a, b)| **a == *b)
    };
    let line = 1 + same().filter(|&(_, byte)| byte == b'\n').count();
    let cause = if found.get(same().count()) == Some(&b'\r') {
        ", which ends in CRLF"
    } else {
        ""
    };
    (found != view.as_bytes())
        .then(|| format!("differs from the constitution's view at line {line}{cause}"))
}
