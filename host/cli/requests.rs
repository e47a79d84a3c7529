//! Answers a JSON Lines file of requests, line for line, in constant memory.

use super::{Exit, output};
use crate::wire::{ProblemLine, is_filler, printable, read_line};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

/// Gives each request in `path` (`-` for standard input) to `answer`, which returns what is wrong with a
/// line that it cannot read. Such a line is reported, keeps its place in JSON output, and stops nothing.
pub fn answer_each<W: Write>(
    path: &Path,
    json: bool,
    out: &mut W,
    mut answer: impl FnMut(&[u8], &mut W) -> Result<Result<(), String>>,
) -> Result<Exit> {
    let unreadable = || format!("cannot read {}", path.display());
    let (input, size, name): (Box<dyn Read>, _, _) = if path == Path::new("-") {
        (Box::new(io::stdin().lock()), None, "standard input".into())
    } else {
        let file = File::open(path).with_context(unreadable)?;
        let size = file.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        (Box::new(file), size, path.to_string_lossy())
    };
    let mut input = BufReader::with_capacity(64 * 1024, input);
    let progress = output::progress_beside_results("requests", size);
    let mut exit = Exit::Done;
    let mut line = Vec::new();
    for number in 1_u64.. {
        // A program that waits for each answer before it sends the next request must get it now.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        match read_line(&mut input, &mut line).with_context(unreadable)? {
            0 => break,
            length => progress.inc(if size.is_some() { length as u64 } else { 1 }),
        }
        if is_filler(&line) {
            continue;
        }
        if let Err(problem) = answer(&line, out)? {
            exit = Exit::Failed;
            if json {
                output::json_line(out, &ProblemLine { error: &problem, line: number })?;
            }
            out.flush()?;
            progress.suspend(|| output::error(&printable(&format!("{name}, line {number}: {problem}"))));
        }
    }
    out.flush()?;
    Ok(exit)
}
