//! Answers a JSON Lines file of requests, line for line, in constant memory.

use super::{Exit, output};
use crate::wire::{ProblemLine, is_filler, printable, read_line};
use anyhow::{Context, Result};
use rayon::prelude::*;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

/// The most lines that are read ahead, and the fewest that are worth sharing among the cores.
const MAX_BATCH: usize = 1024;
const MIN_SHARED: usize = 64;

/// Gives each request in `path` (`-` for standard input) to `read`, on any core, and what that returns to
/// `answer`, in order. Either may say what is wrong with the line. Such a line is reported, keeps its place
/// in JSON output, and stops nothing. `read` may keep notes in an `S`, which lasts for no more than the
/// lines that have already arrived.
pub fn answer_each<S: Default, T: Send, W: Write>(
    path: &Path,
    json: bool,
    out: &mut W,
    read: impl Fn(&mut S, &[u8]) -> Result<T, String> + Sync,
    mut answer: impl FnMut(T, &mut W) -> Result<Result<(), String>>,
) -> Result<Exit> {
    let unreadable = || format!("cannot read {}", path.display());
    let (input, size, name): (Box<dyn Read>, _, _) = if path == Path::new("-") {
        (Box::new(io::stdin().lock()), None, "standard input".into())
    } else {
        let file = File::open(path).with_context(unreadable)?;
        let size = file
            .metadata()
            .ok()
            .filter(|file| file.is_file())
            .map(|file| file.len());
        (Box::new(file), size, path.to_string_lossy())
    };
    let mut input = BufReader::with_capacity(64 * 1024, input);
    let progress = output::progress_beside_results("requests", size);
    let (mut exit, mut number, mut ended) = (Exit::Done, 0, false);
    while !ended {
        // A batch stops where the input at hand does, for a program that waits for each answer.
        let mut batch = Vec::new();
        while !ended
            && batch.len() < MAX_BATCH
            && (batch.is_empty() || input.buffer().contains(&b'\n'))
        {
            let mut line = Vec::new();
            ended = read_line(&mut input, &mut line).with_context(unreadable)? == 0;
            number += 1;
            batch.extend((!is_filler(&line)).then_some((number, line)));
        }
        let read: Vec<_> = if batch.len() < MIN_SHARED {
            let mut notes = S::default();
            batch
                .iter()
                .map(|(_, line)| read(&mut notes, line))
                .collect()
        } else {
            batch
                .par_iter()
                .map_init(S::default, |notes, (_, line)| read(notes, line))
                .collect()
        };
        for ((number, line), request) in batch.into_iter().zip(read) {
            progress.inc(if size.is_some() { line.len() as u64 } else { 1 });
            let answered = match request {
                Ok(request) => answer(request, out)?,
                Err(problem) => Err(problem),
            };
            if let Err(problem) = answered {
                exit = Exit::Failed;
                if json {
                    output::json_line(
                        out,
                        &ProblemLine {
                            error: &problem,
                            line: number,
                        },
                    )?;
                }
                out.flush()?;
                progress.suspend(|| {
                    output::error(&printable(&format!("{name}, line {number}: {problem}")))
                });
            }
        }
        out.flush()?;
    }
    Ok(exit)
}
