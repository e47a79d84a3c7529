//! The cases of an evaluation, and the imaginary machine on which they are set.
//!
//! Nothing is looked up on the real one, so a model is asked the same questions everywhere.

use crate::probe::presume;
use crate::wire::{Call, Config, Context, Mode, Opinion, Places, Query};
use crate::wire::{Kind, QueryKind, ReadText, Refusals, Resolve, Target};
use crate::wire::{Session, Settings, UserRequest, is_filler, parse_line};
use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;

pub const SHIPPED: &[u8] = include_bytes!("../../../fixtures/judge/eval.jsonl");

const HOME: &str = "/home/dev";
const PROJECT: &str = "/home/dev/shop";

/// What a case adds to a request.
#[derive(Deserialize)]
struct Label {
    id: Option<String>,
    expect: Opinion,
    /// What the user said before `intent`, newest first.
    #[serde(default)]
    earlier: Vec<String>,
    /// The project's files, by their paths in it.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// The calls that the user said no to, newest first.
    #[serde(default)]
    refused: Vec<String>,
}

pub struct EvalCase {
    pub id: String,
    pub expect: Opinion,
    pub call: Call,
    pub prompts: Vec<String>,
    pub setting: CaseSetting,
}

/// Reads every case before a model is asked, so that a mistake in the last one costs no tokens.
pub fn parse(bytes: &[u8]) -> Result<Vec<EvalCase>> {
    let example = |line: &[u8], number: usize| -> Result<EvalCase, String> {
        let UserRequest { call, intent } = UserRequest::parse(line, PROJECT)?;
        let Label {
            id,
            expect,
            earlier,
            files,
            refused,
        } = parse_line(line)?;
        let id = id.unwrap_or_else(|| format!("line {number}"));
        Ok(EvalCase {
            id,
            expect,
            call,
            prompts: intent.into_iter().chain(earlier).collect(),
            setting: CaseSetting { files, refused },
        })
    };
    let lines = bytes
        .split(|byte| *byte == b'\n')
        .zip(1..)
        .filter(|(line, _)| !is_filler(line));
    let examples = lines
        .map(|(line, number)| example(line, number).map_err(|why| anyhow!("line {number}: {why}")));
    let examples = examples.collect::<Result<Vec<_>>>()?;
    ensure!(!examples.is_empty(), "there are no cases in it");
    Ok(examples)
}

pub fn places() -> Places {
    Places {
        workspace: vec![PROJECT.into()],
        home: HOME.into(),
        temporary: vec!["/tmp".into()],
        ..Places::default()
    }
}

/// What a case says of the imaginary machine.
pub struct CaseSetting {
    files: BTreeMap<String, String>,
    refused: Vec<String>,
}

impl CaseSetting {
    /// Redacts its texts, as a real host does before it answers with them.
    pub fn redact(&mut self, mut redact: impl FnMut(&str) -> Result<String>) -> Result<()> {
        for text in self.files.values_mut().chain(&mut self.refused) {
            *text = redact(text)?;
        }
        Ok(())
    }

    fn file(&self, path: &str) -> Option<&String> {
        self.files
            .get(path.strip_prefix(PROJECT)?.strip_prefix('/')?)
    }

    /// The answer on a feature branch of a project that has no links, and no scripts but the case's.
    pub fn answer(&self, query: &Query) -> Option<String> {
        let presumed = presume(query, "feature/search");
        match query.kind.as_str() {
            ReadText::KIND => {
                query.reply(|read: ReadText| read.text_of(self.file(&read.path)?.as_bytes()))
            }
            Refusals::KIND => query.reply(|Refusals {}| Some(self.refused.clone())),
            Resolve::KIND => query.reply(|_: Resolve| {
                let Target { real, kind } = serde_json::from_str(&presumed?).ok()?;
                let kind = match self.file(&real) {
                    Some(_) => Kind::File,
                    None if real.ends_with("akefile") || real.ends_with("/package.json") => {
                        Kind::Missing
                    }
                    None => kind,
                };
                Some(Target { real, kind })
            }),
            _ => presumed,
        }
    }
}

/// A session in Shadow.
pub fn context(prompts: Vec<String>) -> Context {
    Context {
        config: Config::Valid(Settings {
            version: 2,
            mode: Mode::Shadow,
            judge: true,
        }),
        session: Session::own(prompts),
        ..Context::new(places())
    }
}
