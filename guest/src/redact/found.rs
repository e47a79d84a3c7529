//! A secret has two readings: all of it, and only what could not be a command. This chooses between them.

use super::shape::{looks_made_up, looks_random};
use super::value::{AssignedValue, is_never_secret};
use super::whole::WholeValue;
use super::{Edit, PLACEHOLDER, TextKind, splice};
use crate::shell::{self, Item};
use std::borrow::Cow;
use std::ops::Range;

/// In a line with more secrets than this, either all go whole or none does.
const MAX_TRIED_ALONE: usize = 8;

/// What follows a secret's name.
pub(super) struct Candidate<'a> {
    pub cautious: AssignedValue<'a>,
    pub whole: Option<WholeValue>,
}

impl Candidate<'_> {
    pub fn text(&self) -> &str {
        self.whole
            .as_ref()
            .map_or(self.cautious.text, |it| &it.text)
    }

    pub fn is_random(&self) -> bool {
        looks_random(self.text())
    }

    pub fn is_made_up(&self) -> bool {
        self.is_random() || looks_made_up(self.text())
    }

    /// The password of `user:password`.
    pub fn password(self) -> Option<Self> {
        const MARKS: [char; 3] = [':', '%', ','];
        let mark = MARKS.into_iter().find(|mark| self.text().contains(*mark))?;
        let empty = AssignedValue {
            text: "",
            ..self.cautious
        };
        Some(Self {
            cautious: self.cautious.after(mark).unwrap_or(empty),
            whole: self.whole.and_then(|whole| whole.after(&[mark])),
        })
    }

    pub fn may_be_secret(&self, input: &str, kind: TextKind) -> bool {
        let is_odd = self.is_random() || (kind == TextKind::Prose && self.is_made_up());
        match &self.whole {
            Some(whole) if is_never_secret(&whole.text) => false,
            Some(whole) if whole.delimited || is_odd => true,
            Some(_) | None => self.cautious.may_be_secret(input),
        }
    }

    pub fn into_secret(self, kind: TextKind) -> Secret {
        let mut parts = Vec::new();
        self.cautious.secret_parts(kind, &mut parts);
        let cautious: Vec<_> = parts.into_iter().map(replaced).collect();
        let whole = self.whole.map(|whole| whole.edits());
        Secret {
            whole: whole.filter(|whole| *whole != cautious),
            cautious,
        }
    }
}

/// The edits that take one secret out.
pub(super) struct Secret {
    cautious: Vec<Edit>,
    /// None if it would be no more.
    whole: Option<Vec<Edit>>,
}

impl Secret {
    /// A secret that holds nothing that a shell would act on.
    pub fn plain(range: Range<usize>) -> Self {
        Self {
            cautious: vec![replaced(range)],
            whole: None,
        }
    }
}

fn replaced(range: Range<usize>) -> Edit {
    (range, PLACEHOLDER.into())
}

/// `input` without `secrets`. In a shell line, one goes whole only if the line still has all its commands.
pub(super) fn remove<'a>(input: &'a str, secrets: &[Secret], kind: TextKind) -> Cow<'a, str> {
    let without = |whole: &dyn Fn(usize) -> bool| {
        let edits = secrets.iter().enumerate().flat_map(|(at, secret)| {
            let whole = secret.whole.as_ref().filter(|_| whole(at));
            whole.unwrap_or(&secret.cautious).iter().cloned()
        });
        splice(input, edits.collect())
    };
    let boldest = without(&|_| true);
    if kind != TextKind::Shell || secrets.iter().all(|secret| secret.whole.is_none()) {
        return boldest;
    }
    let expected = outline(input);
    if expected.is_some() && outline(&boldest) == expected {
        return boldest;
    }
    let mut safe = Vec::new();
    if expected.is_some() && (2..=MAX_TRIED_ALONE).contains(&secrets.len()) {
        for next in 0..secrets.len() {
            if outline(&without(&|at| at == next || safe.contains(&at))) == expected {
                safe.push(next);
            }
        }
    }
    without(&|at| safe.contains(&at))
}

/// What the shell reader finds in `line`: each command with its number of arguments, and what is between.
fn outline(line: &str) -> Option<Vec<(String, usize)>> {
    let items = shell::read(line, "/", "/").ok()?;
    let outline = items.into_iter().map(|item| match item {
        Item::Command(command) => (command.name.text, command.args.len()),
        Item::Redirect(_) => (">".into(), 0),
        Item::Opaque(_) => (String::new(), 0),
    });
    Some(outline.collect())
}
