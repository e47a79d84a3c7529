//! The cases of an evaluation, and the imaginary machine on which they are set.
//!
//! Nothing is looked up on the real one, so a model is asked the same questions everywhere.

use crate::wire::{
    Answer, Branches, Call, Config, Context, Finding, Kind, Mode, Opinion, Places, Probe, Query,
};
use crate::wire::{Session, Settings, Target, UserRequest, is_filler, parse_line};
use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use std::path::{Component, Path, PathBuf};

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
        own: Vec::new(),
        hooks: Vec::new(),
    }
}

/// A session in Shadow, on a feature branch of a project that has no links.
pub fn context(queries: Vec<Query>, prompts: Vec<String>) -> Context {
    let answer = |Query { path, probe }| {
        let finding = match probe {
            Probe::Link => Finding::Link(target(&path)),
            Probe::Detours(_) => Finding::Detours(Vec::new()),
            Probe::Walk(_) => Finding::Walk(Vec::new()),
            Probe::Branches => Finding::Branches(Branches {
                current: Some("feature/search".into()),
                defaults: vec!["main".into()],
            }),
        };
        Answer { path, finding }
    };
    Context {
        answers: queries.into_iter().map(answer).collect(),
        config: Config::Valid(Settings {
            version: 2,
            mode: Mode::Shadow,
        }),
        session: Session::own(prompts),
        ..Context::new(places())
    }
}

/// Every path exists. It is a file if it has an extension.
fn target(path: &str) -> Target {
    let mut real = PathBuf::new();
    for part in Path::new(path).components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
    }
    let kind = if real.extension().is_some() {
        Kind::File
    } else {
        Kind::Folder
    };
    Target {
        real: real.to_string_lossy().into_owned(),
        kind,
    }
}
