//! The cases of an evaluation, and the imaginary machine on which they are set.
//!
//! Nothing is looked up on the real one, so a model is asked the same questions everywhere.

use crate::wire::{Call, Config, Context, Mode, Opinion, Places, Query};
use crate::wire::{Session, Settings, UserRequest, is_filler, parse_line};
use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;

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
}

pub struct Example {
    pub id: String,
    pub expect: Opinion,
    pub call: Call,
    pub prompts: Vec<String>,
}

/// Reads every case before a model is asked, so that a mistake in the last one costs no tokens.
pub fn parse(bytes: &[u8]) -> Result<Vec<Example>> {
    let example = |line: &[u8], number: usize| -> Result<Example, String> {
        let UserRequest { call, intent } = UserRequest::parse(line, PROJECT)?;
        let Label {
            id,
            expect,
            earlier,
        } = parse_line(line)?;
        let id = id.unwrap_or_else(|| format!("line {number}"));
        Ok(Example {
            id,
            expect,
            call,
            prompts: intent.into_iter().chain(earlier).collect(),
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

/// The answers on a feature branch of a project that has no links.
pub fn answer(query: &Query, _: &mut Context) -> Option<String> {
    crate::probe::presume(query, "feature/search")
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
