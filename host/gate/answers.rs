//! The Rust host's answer to each kind of question. A new kind is one arm of [`Answerer::answer`].

use super::Gate;
use crate::probe::{Probe, read_at_most};
use crate::wire::{Context, Prompts, Query, QueryKind, ReadText};
use std::path::Path;

/// The most that a `read` question gets, whatever it asks for.
const MAX_READ_BYTES: u32 = 1 << 20;

/// Answers the questions of one call.
pub(super) struct Answerer<'a> {
    pub gate: &'a Gate,
    pub probe: Probe<'a>,
    /// The prompts that stay out of the record unless the model is asked.
    pub withheld: &'a [String],
}

impl Answerer<'_> {
    pub fn answer(&mut self, query: &Query, context: &mut Context) -> Option<String> {
        match query.kind.as_str() {
            Prompts::KIND => query.reply(|Prompts {}| {
                for prompt in self.withheld {
                    context.session.prompts.push(self.gate.redact(prompt).ok()?);
                }
                Some(context.session.prompts.len())
            }),
            ReadText::KIND => query.reply(|ReadText { path, max_bytes }| {
                // Opening a pipe would wait for ever.
                let file = Some(Path::new(&path)).filter(|file| file.is_file())?;
                let bytes = read_at_most(file, max_bytes.min(MAX_READ_BYTES) as usize).ok()?;
                self.gate.redact(&String::from_utf8(bytes).ok()?).ok()
            }),
            _ => self.probe.answer(query),
        }
    }
}
