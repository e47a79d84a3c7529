//! `sayso undo` in an agent's hands: it reaches only this project's copies, and what it restores are writes.

use super::access::{AccessKind, PathAccess};
use super::analyzer::Analyzer;
use super::execution::unknown;
use crate::operation::{Action, Caution, Facts, Resource, ResourceOperation};
use crate::shell::{Command, Folder};
use crate::word::Form;
use sayso::wire::Restores;

pub struct UndoCommand {
    folder: Folder,
    operands: Vec<String>,
    only_lists: bool,
    /// False if it may see other projects' copies, or not know that an agent runs it and so show contents.
    is_confined: bool,
}

impl UndoCommand {
    pub fn of(command: &Command) -> Option<Self> {
        let (verb, words) = command.args.split_first()?;
        if !command.program.eq_ignore_ascii_case("sayso") || verb.text != "undo" {
            return None;
        }
        let mut texts = words.iter().map(|word| word.text.as_str());
        let (options, before): (Vec<_>, Vec<_>) = (texts.by_ref())
            .take_while(|text| *text != "--")
            .partition(|text| text.starts_with('-') && text.len() > 1);
        let has = |names: &[&str]| options.iter().any(|option| names.contains(option));
        let is_literal = words.iter().all(|word| word.form == Form::Literal);
        (!has(&["-h", "--help"])).then(|| Self {
            folder: command.folder.clone(),
            operands: before.into_iter().chain(texts).map(String::from).collect(),
            only_lists: has(&["-l", "--list"]),
            is_confined: is_literal && !command.disguised && !has(&["--all"]),
        })
    }

    /// `in_workspace` tells where it runs.
    pub fn survey(&self, text: &str, in_workspace: bool, analyzer: &mut Analyzer) {
        let facts = Facts {
            program: Some("sayso".into()),
            ..Facts::default()
        };
        if !(self.is_confined && in_workspace && self.folder.certain) {
            let mut operation = ResourceOperation::new(Action::Read, Resource::Sayso, text);
            operation.facts.reads_copies = true;
            return analyzer.add(|| operation);
        }
        if self.only_lists {
            return;
        }
        let question = Restores {
            folder: (*self.folder.path).into(),
            operands: self.operands.clone(),
        };
        let Some(paths) = analyzer.observer.ask(&question) else {
            return analyzer.add(|| unknown(text));
        };
        if paths.len() > Restores::MAX_PATHS {
            let caution = Some(Caution {
                code: "too_large",
                says: format!("restores more than {} files", Restores::MAX_PATHS),
            });
            return analyzer.add(|| ResourceOperation {
                caution,
                ..unknown(text)
            });
        }
        let first = analyzer.operations.len();
        for path in paths {
            let access = PathAccess::new(&self.folder, &path, Form::Literal, AccessKind::Overwrite);
            analyzer.access(&access, text, &facts);
        }
        // It copies what it replaces itself.
        for operation in analyzer.operations.iter_mut().skip(first) {
            operation.damage = None;
        }
    }
}
