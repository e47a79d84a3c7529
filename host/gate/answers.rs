//! The Rust host's answer to each kind of question. A new kind is one arm of [`Answerer::answer`].

use super::Gate;
use crate::probe::{Probe, read_at_most};
use crate::wire::{
    Answer, Call, Context, GitChanges, GitConfig, IsHarmless, Keep, PinnedLayers, Prompts, Query,
    QueryKind, ReadText, Refusals, Restores, SearchWalk, TrackedFiles,
};
use crate::{git, pins, search};
use std::path::Path;

/// The most that a `read` question gets, whatever it asks for.
const MAX_READ_BYTES: u32 = 1 << 20;

/// A file that sometimes holds a key is far smaller than this.
const MAX_HARMLESS_BYTES: u32 = 64 << 10;

fn text(path: &str, max_bytes: u32) -> Option<String> {
    // Opening a pipe would wait for ever.
    let file = Some(Path::new(path)).filter(|file| file.is_file())?;
    String::from_utf8(read_at_most(file, max_bytes.min(MAX_READ_BYTES) as usize).ok()?).ok()
}

/// Answers the questions of one call.
pub(super) struct Answerer<'a> {
    pub gate: &'a Gate,
    pub probe: Probe<'a>,
    /// The prompts that stay out of the record unless the model is asked.
    pub withheld: &'a [String],
    pub refusals: &'a [String],
    pub known: &'a [Answer],
    /// The redacted call, if it is about to run and so its files are to be copied.
    pub runs: Option<&'a Call>,
}

impl Answerer<'_> {
    pub fn answer(&mut self, query: &Query, context: &mut Context) -> Option<String> {
        if let Some(known) = self.known.iter().find(|known| known.id == query.id) {
            return known.value.clone();
        }
        match query.kind.as_str() {
            Prompts::KIND => query.reply(|Prompts {}| {
                for prompt in self.withheld {
                    context.session.prompts.push(self.gate.redact(prompt).ok()?);
                }
                Some(context.session.prompts.len())
            }),
            Refusals::KIND => query.reply(|Refusals {}| {
                let redacted = self.refusals.iter().map(|call| self.gate.redact(call).ok());
                redacted.collect()
            }),
            ReadText::KIND => query.reply(|read: ReadText| {
                let whole = text(&read.path, read.max_bytes)?;
                self.gate.redact(&read.text_of(whole.as_bytes())?).ok()
            }),
            SearchWalk::KIND => query.reply(|walk| search::walk(&walk, &self.gate.0.store)),
            TrackedFiles::KIND => query.reply(|files| search::tracked(&files)),
            IsHarmless::KIND => query.reply(|IsHarmless { path }| {
                let text = text(&path, MAX_HARMLESS_BYTES)?;
                Some(self.gate.redact(&text).ok()? == text && !search::is_ignored(path.as_ref()))
            }),
            PinnedLayers::KIND => query.reply(|PinnedLayers { project }| {
                let texts = pins::texts_of(&self.gate.0.store, project.as_ref());
                Some(texts.map_err(|error| format!("{error:#}")))
            }),
            GitConfig::KIND => query.reply(|question| git::setup(&question)),
            GitChanges::KIND => query.reply(|question| git::changes(&question)),
            Keep::KIND => query.reply(|keep| self.gate.answer_keep(&keep, self.runs)),
            Restores::KIND => query.reply(|question| self.gate.answer_restores(&question)),
            _ => self.probe.answer(query),
        }
    }
}
