//! What the `policy` commands share: finding a constitution's text, calling the component's tools on it,
//! and showing its mistakes where they stand.

use super::count;
use crate::Options;
use crate::cli::overrides::{Overrides, current_folder};
use crate::runtime::{Evaluator, InvalidConstitution, Module, Rules};
use crate::store::{Source, Store};
use crate::wire::{
    CONSTITUTION_PATH, Diagnostic, Difference, MAX_CONSTITUTION_BYTES, Review, Span,
};
use crate::wire::{decode, printable, sha256};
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
pub struct Text {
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

/// Where the project's constitution is or would be, as briefly as it can be named from here.
pub fn project_file(options: &Options) -> Result<PathBuf> {
    let here = current_folder()?;
    let root = options
        .workspace
        .roots
        .first()
        .filter(|root| **root != here);
    Ok(root.map_or_else(
        || CONSTITUTION_PATH.into(),
        |root| root.join(CONSTITUTION_PATH),
    ))
}

/// Where the user's own constitution is or would be.
pub fn user_file(options: &Options) -> PathBuf {
    options.dirs.config.join("constitution.yaml")
}

impl Which {
    /// The tools, and the text that `file` or else the flags name.
    pub fn open(&self, file: Option<&PathBuf>) -> Result<(PolicyTools, Text)> {
        let mut options = Overrides::default().options()?;
        let own = Some(project_file(&options)?).filter(|own| own.symlink_metadata().is_ok());
        options.constitution = file.or(self.constitution.as_ref()).cloned().or(own);
        options.pin.clone_from(&self.pin);
        PolicyTools::with_text(options)
    }
}

impl Text {
    /// Shows remarks on standard error, each with its line.
    pub fn show(&self, level: &Level, remarks: &[Diagnostic]) {
        let (text, name) = (
            decode(&self.bytes).unwrap_or_default(),
            printable(&self.name),
        );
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

    /// The number of the line on which a span starts.
    pub fn line(&self, span: &Span) -> usize {
        let text = decode(&self.bytes).unwrap_or_default();
        1 + text
            .bytes()
            .take(span.start as usize)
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
    pub fn with_text(options: Options) -> Result<(Self, Text)> {
        // A file that is far too large is refused before anything is compiled.
        let source = options.constitution_source()?;
        let tools = Self::open(options)?;
        let text = tools.text(&source)?;
        Ok((tools, text))
    }

    pub fn text(&self, source: &Source) -> Result<Text> {
        let (name, path) = match source {
            Source::BuiltIn => ("the built-in constitution".into(), None),
            Source::Kept(_) => ("the pinned constitution".into(), None),
            Source::File { path, .. } => (path.display().to_string(), Some(path.clone())),
        };
        let bytes = match source.bytes(&self.store)? {
            Some(bytes) => bytes,
            None => self.call::<_, (String,)>("built-in", ())?.0.into_bytes(),
        };
        Ok(Text { name, path, bytes })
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
    fn apply<R: Lift>(&self, name: &str, text: &Text) -> Result<R> {
        let (answer,): (Result<R, String>,) = self
            .call(name, (&text.bytes[..],))
            .with_context(|| format!("cannot work through {}", text.name))?;
        answer.or_else(|first| self.valid(text).and(Err(anyhow!(first))))
    }

    /// The compiled form, or every mistake.
    pub fn compile(&self, text: &Text) -> Result<Result<Rules, Vec<Diagnostic>>> {
        let source = Source::File {
            path: text.name.clone().into(),
            digest: sha256(&text.bytes),
            bytes: text.bytes.clone(),
        };
        match self.module.compile(&source, &self.store) {
            Ok(rules) => Ok(Ok(rules)),
            Err(error) => match error.downcast::<InvalidConstitution>() {
                Ok(invalid) => Ok(Err(invalid.mistakes)),
                Err(error) => Err(error.context(format!("cannot compile {}", text.name))),
            },
        }
    }

    /// The compiled form. If there are mistakes, all of them are shown.
    pub fn valid(&self, text: &Text) -> Result<Rules> {
        self.compile(text)?.map_err(|mistakes| {
            text.show(&Level::ERROR, &mistakes);
            anyhow!("{} has {}", text.name, count(mistakes.len(), "mistake"))
        })
    }

    pub fn evaluator(&self, text: &Text) -> Result<Evaluator> {
        Ok(Evaluator::new(self.module.with_rules(&self.valid(text)?)?)?)
    }

    pub fn review(&self, text: &Text) -> Result<Review> {
        self.apply("examine", text)
    }

    pub fn table(&self, text: &Text) -> Result<String> {
        self.apply("table", text)
    }

    pub fn diff(&self, old: &Text, new: &Text) -> Result<Difference> {
        let (answer,): (Result<Difference, String>,) =
            self.call("diff", (&old.bytes[..], &new.bytes[..]))?;
        answer.or_else(|first| {
            self.valid(old)
                .and(self.valid(new))
                .and(Err(anyhow!(first)))
        })
    }
}
