//! What the `policy` commands share: finding a constitution's text, calling the component's tools on it,
//! and showing its mistakes where they stand.

use super::scope::project_file;
use crate::Options;
use crate::cli::overrides::Overrides;
use crate::runtime::{Evaluator, InvalidConstitution, Module, Rules};
use crate::store::{Source, Store};
use crate::wire::{Diagnostic, Difference, MAX_CONSTITUTION_BYTES, Review};
use crate::wire::{decode, printable, sha256, unpack_layers};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::{Context, Result, anyhow};
use std::io::Write;
use std::path::PathBuf;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

/// Names the constitution that an author is working on.
#[derive(clap::Args)]
pub struct Which {
    /// The constitution [default: the project's .sayso/constitution.yaml, else the one in force]
    #[arg(long, value_name = "FILE")]
    pub constitution: Option<PathBuf>,
    /// Do nothing unless the constitution has this digest
    #[arg(long, value_name = "SHA256")]
    pub pin: Option<String>,
}

/// A constitution's bytes, read once.
pub struct PolicyText {
    /// What to call it in a message.
    pub name: String,
    pub path: Option<PathBuf>,
    pub bytes: Vec<u8>,
}

pub struct PolicyTools {
    pub options: Options,
    store: Store,
    module: Module,
}

impl Which {
    /// The tools, and the text that `file` or else the flags name.
    pub fn open(&self, file: Option<&PathBuf>) -> Result<(PolicyTools, PolicyText)> {
        let mut options = Overrides::default().options()?;
        let own = Some(project_file(&options)?).filter(|own| own.symlink_metadata().is_ok());
        options.constitution = file.or(self.constitution.as_ref()).cloned().or(own);
        options.pin.clone_from(&self.pin);
        // What an author checks must not depend on the machine's organisation.
        let stack = options.constitution_source()?;
        let source = if options.constitution.is_some() {
            stack.principal().clone()
        } else {
            stack
        };
        let tools = PolicyTools::open(options)?;
        let text = tools.text(&source)?;
        Ok((tools, text))
    }
}

/// "1 rule", "2 rules".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl PolicyText {
    /// The text that spans lie in: in a stack, the last file's.
    fn spanned(&self) -> &str {
        let last = unpack_layers(&self.bytes).and_then(|mut files| files.pop());
        last.and_then(|(_, bytes)| decode(bytes).ok())
            .unwrap_or_default()
    }

    /// The same bytes as a file that is named for this run.
    pub fn source(&self) -> Source {
        Source::File {
            path: self.name.clone().into(),
            digest: sha256(&self.bytes),
            bytes: self.bytes.clone(),
        }
    }

    /// Shows remarks on standard error, each with its line.
    pub fn show(&self, level: &Level, remarks: &[Diagnostic]) {
        let (text, name) = (self.spanned(), printable(&self.name));
        for Diagnostic {
            message,
            span,
            help,
        } in remarks
        {
            let range = span.as_ref().map(|span| {
                let [start, end] =
                    [span.start, span.end].map(|at| text.floor_char_boundary(at as usize));
                Snippet::source(text)
                    .path(&*name)
                    .annotation(AnnotationKind::Primary.span(start..end))
            });
            let message = if range.is_some() {
                printable(message)
            } else {
                format!("{name}: {}", printable(message)).into()
            };
            let help = help
                .as_deref()
                .map(|help| Level::HELP.message(printable(help)));
            let group = Group::with_title(level.clone().primary_title(message))
                .elements(range)
                .elements(help);
            // With standard error gone there is nobody left to tell.
            let _ = writeln!(
                anstream::stderr(),
                "{}\n",
                Renderer::styled().render(&[group])
            );
        }
    }

    /// The number of the line that holds this byte.
    pub fn line(&self, start: u32) -> usize {
        let text = self.spanned();
        1 + text
            .bytes()
            .take(start as usize)
            .filter(|&byte| byte == b'\n')
            .count()
    }
}

impl PolicyTools {
    /// A pinned policy module need not hold the tools, so only one that is named for this run is used.
    pub fn open(options: Options) -> Result<Self> {
        let store = options.store();
        let source = if options.module.is_some() {
            options.module_source()?
        } else {
            Source::BuiltIn
        };
        Ok(Self {
            module: Module::open(&source, &store)?,
            store,
            options,
        })
    }

    /// The tools, and the constitution that `options` put in force.
    pub fn with_text(options: Options) -> Result<(Self, PolicyText)> {
        // A file that is far too large is refused before anything is compiled.
        let source = options.constitution_source()?;
        let tools = Self::open(options)?;
        let text = tools.text(&source)?;
        Ok((tools, text))
    }

    pub fn text(&self, source: &Source) -> Result<PolicyText> {
        let (name, path) = match source {
            Source::BuiltIn => ("the built-in constitution".into(), None),
            Source::Kept(_) => ("the pinned constitution".into(), None),
            Source::Stack(files) => match files.as_slice() {
                [(_, Source::Kept(_))] => ("the pinned constitution".into(), None),
                _ => ("the layers in force".into(), None),
            },
            Source::File { path, .. } => (path.display().to_string(), Some(path.clone())),
        };
        let bytes = match source.bytes(&self.store)? {
            Some(bytes) => bytes,
            None => self.call::<_, (String,)>("built-in", ())?.0.into_bytes(),
        };
        Ok(PolicyText { name, path, bytes })
    }

    /// The work follows the triples and not the bytes, so every call gets the fuel of the largest file.
    fn call<P, R>(&self, name: &str, params: P) -> Result<R>
    where
        P: ComponentNamedList + Lower,
        R: ComponentNamedList + Lift,
    {
        Ok(self
            .module
            .instantiate()?
            .invoke("policy", name, MAX_CONSTITUTION_BYTES, params)?)
    }

    /// Calls a tool that takes one file. If the file has mistakes, all of them are shown.
    fn apply<R: Lift>(&self, name: &str, text: &PolicyText) -> Result<R> {
        let (answer,): (Result<R, String>,) = self
            .call(name, (&text.bytes[..],))
            .with_context(|| format!("cannot work through {}", text.name))?;
        answer.or_else(|first| self.valid(text).and(Err(anyhow!(first))))
    }

    /// The compiled form, or every mistake.
    pub fn compile(&self, text: &PolicyText) -> Result<Result<Rules, Vec<Diagnostic>>> {
        match self.module.compile(&text.source(), &self.store) {
            Ok(rules) => Ok(Ok(rules)),
            Err(error) => match error.downcast::<InvalidConstitution>() {
                Ok(invalid) => Ok(Err(invalid.mistakes)),
                Err(error) => Err(error.context(format!("cannot compile {}", text.name))),
            },
        }
    }

    /// The compiled form. If there are mistakes, all of them are shown.
    pub fn valid(&self, text: &PolicyText) -> Result<Rules> {
        self.compile(text)?.map_err(|mistakes| {
            text.show(&Level::ERROR, &mistakes);
            anyhow!("{} has {}", text.name, count(mistakes.len(), "mistake"))
        })
    }

    pub fn redact(&self, text: &str) -> Result<String> {
        Ok(self.module.instantiate()?.redact(text)?)
    }

    pub fn evaluator(&self, text: &PolicyText) -> Result<Evaluator> {
        Ok(Evaluator::new(self.module.with_rules(&self.valid(text)?)?)?)
    }

    pub fn review(&self, text: &PolicyText) -> Result<Review> {
        self.apply("examine", text)
    }

    pub fn table(&self, text: &PolicyText) -> Result<String> {
        self.apply("table", text)
    }

    pub fn diff(&self, old: &PolicyText, new: &PolicyText) -> Result<Difference> {
        let (answer,): (Result<Difference, String>,) =
            self.call("diff", (&old.bytes[..], &new.bytes[..]))?;
        answer.or_else(|first| {
            self.valid(old)
                .and(self.valid(new))
                .and(Err(anyhow!(first)))
        })
    }
}
