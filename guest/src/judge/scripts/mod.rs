//! The text of the scripts that a call would run, for the judge's eyes only: no rule or risk reads it.
//!
//! A file is read only if the agent could read it with nobody asked, so never a secret or a denied path.
//! A file that the call may change is not read, since what is on disk now is not what would run.

mod named;
mod recipes;

use crate::observer::Observer;
use crate::operation::{Action, ResourceOperation};
use crate::path;
use crate::shell::{self, Command, Item};
use named::{ScriptPart, ScriptReference};
use sayso::wire::{Call, Kind, Operation, Places, ReadText};
use std::collections::BTreeMap;

/// The largest script that is shown. It is shown whole or not at all, since its tail could be anything.
pub const MAX_SCRIPT_BYTES: u32 = 8 * 1024;
/// The largest file from which recipes are taken, and the largest `package.json`.
const MAX_RECIPES_BYTES: u32 = 64 * 1024;
const MAX_PACKAGE_BYTES: u32 = 1024 * 1024;
const MAX_SCRIPTS: usize = 12;
/// How many files deep a script that runs another is followed. Each costs the host three rounds.
const MAX_DEPTH: usize = 2;
/// These write a path and leave its text as it is.
const KEEP_TEXT: &[&str] = &["chgrp", "chmod", "chown", "mkdir", "touch"];
/// With these, git may change any file of the work tree.
const GIT_REWRITES: &[&str] = &[
    "am",
    "apply",
    "checkout",
    "cherry-pick",
    "merge",
    "pull",
    "rebase",
    "reset",
    "restore",
    "revert",
    "stash",
    "switch",
];

/// One thing that a call would run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptEvidence {
    pub path: String,
    /// The package script or the recipes that are taken from the file, if not all of it runs.
    pub part: Option<String>,
    /// False if the call may run in another folder, and so another file.
    pub certain: bool,
    pub text: Result<String, Withheld>,
}

/// Why a script's text is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withheld {
    Rewritten,
    Private,
    /// Too large, or no text.
    Unreadable,
    Undefined,
}

/// Finds the scripts of one call.
pub struct ScriptFinder<'a> {
    pub places: &'a Places,
    pub operations: &'a [ResourceOperation],
    pub observer: &'a Observer<'a>,
    /// Whether the agent could read this path with nobody asked.
    pub may_read: &'a dyn Fn(&str) -> bool,
}

/// One of a package's scripts, as the host gives it.
#[derive(serde::Deserialize)]
struct PackageEntry {
    entry: String,
    text: serde_json::Value,
}

/// A shell line that is searched for scripts, and the files that led to it.
struct SearchedLine {
    text: String,
    folder: String,
    through: Vec<String>,
}

impl ScriptFinder<'_> {
    /// The call's own scripts first, and then those that they run.
    pub fn find(&self, call: &Call) -> Vec<ScriptEvidence> {
        let Operation::Shell(text) = &call.operation else {
            return Vec::new();
        };
        let read = |line: &SearchedLine| {
            shell::read(&line.text, &line.folder, &self.places.home).unwrap_or_default()
        };
        let top = SearchedLine {
            text: text.clone(),
            folder: call.cwd.clone(),
            through: Vec::new(),
        };
        let own_items = read(&top);
        let (mut scripts, mut lines) = (Vec::<ScriptEvidence>::new(), vec![top]);
        while !lines.is_empty() {
            for line in std::mem::take(&mut lines) {
                for reference in named::references(&read(&line)).take(MAX_SCRIPTS) {
                    let Some((written, real)) = self.locate(&reference) else {
                        continue;
                    };
                    let mut through = line.through.clone();
                    through.extend((!through.contains(&real)).then(|| real.clone()));
                    if through.len() > MAX_DEPTH {
                        continue;
                    }
                    let folder = written.rsplit_once('/').map_or("/", |(folder, _)| folder);
                    let folder = reference.folder.as_deref().unwrap_or(folder);
                    for (script, commands) in self.open(&reference, [&written, &real], &own_items) {
                        if scripts.len() < MAX_SCRIPTS && !scripts.contains(&script) {
                            scripts.push(script);
                            lines.extend(commands.into_iter().map(|text| SearchedLine {
                                text,
                                folder: folder.into(),
                                through: through.clone(),
                            }));
                        }
                    }
                }
            }
        }
        scripts
    }

    /// The file that holds it, as it is written and as it really is.
    fn locate(&self, reference: &ScriptReference) -> Option<(String, String)> {
        // All are asked about before any is looked at, which takes one round.
        let found: Vec<_> = reference
            .candidates
            .iter()
            .map(|path| self.observer.resolve(path))
            .collect();
        for (written, target) in reference.candidates.iter().zip(found) {
            let target = target?;
            match target.kind {
                Kind::File => return Some((written.clone(), target.real)),
                Kind::Missing if !self.is_written(&target.real) => {}
                Kind::Missing => return Some((written.clone(), target.real)),
                Kind::Folder | Kind::Special | Kind::Dangling => return None,
            }
        }
        None
    }

    /// The scripts that `reference` comes to, each with the shell lines in it that may run others.
    fn open(
        &self,
        reference: &ScriptReference,
        [written, real]: [&str; 2],
        items: &[Item],
    ) -> Vec<(ScriptEvidence, Vec<String>)> {
        let script = |part, text| ScriptEvidence {
            path: real.into(),
            part,
            certain: reference.certain,
            text,
        };
        let read = |max_bytes, member: Option<&str>| {
            if self.is_written(real) || is_rewritten_by_a_program(real, items) {
                return Err(Withheld::Rewritten);
            }
            if !(self.may_read)(written) {
                return Err(Withheld::Private);
            }
            let question = ReadText {
                path: real.into(),
                max_bytes,
                member: member.map(String::from),
            };
            self.observer.ask(&question).ok_or(Withheld::Unreadable)
        };
        match &reference.part {
            ScriptPart::Whole => match read(MAX_SCRIPT_BYTES, None) {
                // An installed program that is named by its path.
                Err(Withheld::Private)
                    if path::below(real, &self.places.home).is_none() && real.contains("bin/") =>
                {
                    Vec::new()
                }
                text => vec![(script(None, text), Vec::new())],
            },
            ScriptPart::PackageScript {
                script: name,
                package,
            } => {
                let part = |name: &str| Some(format!("script {name}"));
                let all = read(MAX_PACKAGE_BYTES, Some("scripts")).and_then(|text| {
                    let entries: Vec<PackageEntry> =
                        serde_json::from_str(&text).unwrap_or_default();
                    let all: BTreeMap<_, _> =
                        entries.into_iter().map(|it| (it.entry, it.text)).collect();
                    all.contains_key(name)
                        .then_some(all)
                        .ok_or(Withheld::Undefined)
                });
                if let Some(package) = package {
                    // pnpm also takes a name without its scope.
                    let endings = [format!("\"{package}\""), format!("/{package}\"")];
                    let is_it = |name: String| endings.iter().any(|ending| name.ends_with(ending));
                    if read(MAX_PACKAGE_BYTES, Some("name")).is_ok_and(|name| !is_it(name)) {
                        return Vec::new();
                    }
                }
                let all = match all {
                    Ok(all) => all,
                    Err(why) => return vec![(script(part(name), Err(why)), Vec::new())],
                };
                let with_hooks = [format!("pre{name}"), name.clone(), format!("post{name}")];
                let defined = with_hooks
                    .iter()
                    .filter_map(|name| Some((name, all.get(name)?.as_str()?)));
                defined
                    .map(|(name, text)| (script(part(name), Ok(text.into())), vec![text.into()]))
                    .collect()
            }
            ScriptPart::Recipes(goals) => {
                let part = Some(match goals.as_slice() {
                    [] => "default recipe".into(),
                    goals => format!("recipe {}", goals.join(" ")),
                });
                let is_justfile = written.to_lowercase().ends_with("justfile");
                let excerpt = read(MAX_RECIPES_BYTES, None).and_then(|text| {
                    recipes::excerpt(&text, goals, is_justfile).ok_or(Withheld::Undefined)
                });
                vec![match excerpt {
                    Ok(excerpt) => (script(part, Ok(excerpt.text)), excerpt.commands),
                    Err(why) => (script(part, Err(why)), Vec::new()),
                }]
            }
        }
    }

    /// Whether one of the call's known writes or removals may reach `file`.
    fn is_written(&self, file: &str) -> bool {
        self.operations.iter().any(|operation| {
            let facts = &operation.facts;
            let changes = matches!(
                operation.action,
                Action::Write | Action::Delete | Action::ChangeProtectedSurface
            );
            let keeps_text = facts
                .program
                .as_deref()
                .is_some_and(|program| KEEP_TEXT.contains(&program));
            let mut spellings = facts.real_path.iter().chain(&facts.written_path).peekable();
            changes
                && !keeps_text
                && (spellings.peek().is_none()
                    || spellings.any(|spelling| may_reach(spelling, file)))
        })
    }
}

/// Whether a path, which may go on as a pattern or an expansion, may be `file` or a folder above it.
fn may_reach(spelling: &str, file: &str) -> bool {
    match spelling.split_once(['$', '`', '*', '?', '[', '{']) {
        Some((known, rest))
            if !rest.contains(['/', '$', '`', '{']) && !spelling.contains(['$', '`', '{']) =>
        {
            let (folder, pattern) = spelling.rsplit_once('/').unwrap_or(("", known));
            let name = path::below(file, folder).and_then(|below| below.split('/').next());
            name.is_some_and(|name| path::could_match(pattern, name))
        }
        Some((known, _)) => file.starts_with(known),
        None => path::below_any_case(file, spelling).is_some(),
    }
}

/// Whether a command whose writes are not known is likely to change `file`: it updates the work tree or
/// the package's scripts, or it is given the file's name and does not run it.
fn is_rewritten_by_a_program(file: &str, items: &[Item]) -> bool {
    let rewrites = |command: &Command| {
        let has = |words: &[&str]| {
            command
                .args
                .iter()
                .any(|word| words.contains(&word.text.as_str()))
        };
        let names_it = |text: &str| {
            text.split(|c: char| c.is_whitespace() || "/='\"(),".contains(c))
                .any(|word| word == path::name(file))
        };
        match command.program.as_str() {
            "git" => has(GIT_REWRITES) && !has(&["-b", "-c"]),
            "npm" | "pnpm" | "bun" => has(&["pkg", "set-script"]),
            "patch" | "apply_patch" | "unzip" => true,
            "cat" | "ls" | "head" | "tail" | "wc" | "echo" | "grep" | "shellcheck" | "test"
            | "[" => false,
            program if KEEP_TEXT.contains(&program) => false,
            _ => {
                command.args.iter().any(|word| names_it(&word.text))
                    || command.stdin.as_deref().is_some_and(names_it)
            }
        }
    };
    let runs_it = |item: &Item| {
        named::reference(item).is_some_and(|reference| {
            reference
                .candidates
                .iter()
                .any(|it| path::name(it) == path::name(file))
        })
    };
    // What comes after the last command that runs a script cannot change what that runs.
    let last = items
        .iter()
        .rposition(|item| named::reference(item).is_some())
        .unwrap_or(0);
    items.iter().take(last).any(|item| match item {
        Item::Command(command) => {
            command.role == shell::Role::Program && !runs_it(item) && rewrites(command)
        }
        Item::Redirect(_) | Item::Opaque(_) => false,
    })
}
