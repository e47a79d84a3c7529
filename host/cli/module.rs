//! `sayso module`: looks a policy module over, and on a human's word puts it in force.

use super::output::{self, DIM, GOOD};
use super::overrides::Overrides;
use super::{Exit, privilege};
use crate::Options;
use crate::pins::Slot;
use crate::runtime::{CONTRACT, Fault, Module};
use crate::store::{Source, Store};
use crate::wire::{Call, Context, printable};
use anyhow::{Context as _, Result, ensure};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub enum ModuleCommand {
    /// Show a module's digest, imports and contract version; exit 2 if it cannot be used
    #[command(after_help = "Example:\n  sayso module check house-rule.wasm")]
    Check {
        /// The module [default: the one in force]
        file: Option<PathBuf>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Put a module in force for every project, in place of the built-in one
    #[command(
        after_help = "Examples:\n  sayso module pin house-rule.wasm\n  sayso module pin --remove"
    )]
    Pin {
        /// The module
        #[arg(required_unless_present = "remove")]
        file: Option<PathBuf>,
        /// Go back to the built-in module
        #[arg(long, conflicts_with = "file")]
        remove: bool,
        /// Do not ask for confirmation; a terminal is still required
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(serde::Serialize)]
struct ModuleReport {
    usable: bool,
    name: String,
    sha256: String,
    contract: &'static str,
    imports: Vec<String>,
    exports: Vec<String>,
}

/// Loads a module with `open`, and has it explain one call under the constitution in force.
fn examine(
    options: &Options,
    source: &Source,
    open: fn(&Source, &Store) -> Result<Module>,
) -> Result<ModuleReport> {
    let store = options.store();
    let name = match source {
        Source::BuiltIn => "the built-in module".into(),
        Source::Kept(_) | Source::Stack(_) => "the pinned module".into(),
        Source::File { path, .. } => path.display().to_string(),
    };
    let try_out = || -> Result<Module> {
        // Compiled code stands in for pinned bytes that look untouched. Here they are read and hashed.
        source.bytes(&store)?;
        let module = open(source, &store)?;
        module.check_contract()?;
        module.instantiate()?.check_exports()?;
        let mut instance =
            module.with_rules(&module.compile(&options.constitution_source()?, &store)?)?;
        let places = options.places();
        let prepared = instance.prepare(&Call::shell("git status", &places.home), &places)?;
        // Questions are as good a sign of life as an assessment.
        let _ = instance.explain(&prepared.request, &Context::new(places))?;
        Ok(module)
    };
    let module = try_out().with_context(|| format!("cannot use {name}"))?;
    let (sha256, imports, exports) = (module.digest().into(), module.imports(), module.exports());
    Ok(ModuleReport {
        usable: true,
        name,
        sha256,
        contract: CONTRACT,
        imports,
        exports,
    })
}

fn show(report: &ModuleReport) -> Result<()> {
    let mut out = output::stdout();
    writeln!(out, "{GOOD}ok{GOOD:#}        {}", printable(&report.name))?;
    writeln!(
        out,
        "sha256    {}\ncontract  {}",
        report.sha256, report.contract
    )?;
    let (wasi, ours): (Vec<_>, Vec<_>) = report
        .imports
        .iter()
        .partition(|name| name.starts_with("wasi:"));
    let rows = [
        ("exports", report.exports.iter().collect()),
        ("imports", ours),
        ("wasi", wasi.clone()),
    ];
    for (label, names) in rows {
        for (index, name) in names.into_iter().enumerate() {
            writeln!(
                out,
                "{:9} {}",
                if index == 0 { label } else { "" },
                printable(name)
            )?;
        }
    }
    if !wasi.is_empty() {
        writeln!(
            out,
            "{:9} {DIM}It gets a constant seed and an empty environment; other calls fail.{DIM:#}",
            ""
        )?;
    }
    Ok(out.flush()?)
}

fn check(options: &Options, json: bool) -> Result<Exit> {
    let source = options.module_source()?;
    let mut out = output::stdout();
    let exit = match examine(options, &source, Module::open_read_only) {
        Ok(report) if json => output::json_line(&mut out, &report).map(|()| Exit::Done)?,
        Ok(report) => show(&report).map(|()| Exit::Done)?,
        Err(error) => {
            let Some(Fault { code, message }) = error.downcast_ref() else {
                return Err(error);
            };
            if json {
                let refusal = serde_json::json!({"usable": false, "sha256": source.digest(), "code": code, "message": message});
                output::json_line(&mut out, &refusal)?;
            } else {
                output::error(&printable(&format!("{error:#} [{code}]")));
            }
            Exit::Refused
        }
    };
    out.flush()?;
    Ok(exit)
}

fn pin(options: &Options, yes: bool) -> Result<Exit> {
    let store = options.store();
    let source = if options.module.is_some() {
        options.module_source()?
    } else {
        Source::BuiltIn
    };
    let unpinned = matches!(Slot::Module.get(&store), Ok(None));
    ensure!(options.module.is_some() || !unpinned, "no module is pinned");
    let admin = privilege::ask(options, "module_pin", source.digest().unwrap_or("built-in"))?;
    if let Source::File { digest, bytes, .. } = &source {
        // Compiled code counts only if it is newer than the kept bytes, so they are stored first.
        store.keep(digest, bytes)?;
        show(&examine(options, &source, Module::open)?)?;
        writeln!(
            io::stdout(),
            "\nA module makes every decision, and can allow whatever it likes."
        )?;
    }
    let question = if source == Source::BuiltIn {
        "Go back to the built-in module?"
    } else {
        "Put it in force?"
    };
    if !yes && !privilege::confirm(question)? {
        writeln!(io::stdout(), "Nothing was changed.")?;
        return Ok(Exit::Refused);
    }
    let (pinned, done) = match source {
        Source::BuiltIn => (
            Slot::Module.clear(&store).map(|_| source)?,
            "The built-in module is in force again.",
        ),
        _ => (
            Source::Kept(Slot::Module.set(&store, &source)?.digest),
            "It is now in force in every project.",
        ),
    };
    privilege::record(options, admin);
    writeln!(io::stdout(), "{done}")?;
    // So that no hook has to compile.
    Module::open(&pinned, &store)?.with_constitution(&options.constitution_source()?, &store)?;
    Ok(Exit::Done)
}

pub fn run(command: ModuleCommand) -> Result<Exit> {
    let options = |module| {
        Overrides {
            module,
            ..Overrides::default()
        }
        .options()
    };
    match command {
        ModuleCommand::Check { file, json } => check(&options(file)?, json),
        ModuleCommand::Pin {
            file,
            yes,
            remove: _,
        } => pin(&options(file)?, yes),
    }
}
