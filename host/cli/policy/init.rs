//! `sayso policy init`: a file for rules, or a copy of the whole built-in constitution.

use super::edit::STARTER;
use super::scope::{project_file, usual_file};
use super::tools::PolicyTools;
use crate::cli::Exit;
use crate::cli::overrides::Overrides;
use crate::pins::Slot;
use crate::store::Source;
use crate::wire::printable;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sayso policy init && $EDITOR .sayso/constitution.yaml && sayso policy pin"
)]
pub struct InitArgs {
    /// Where to write it [default: the project's .sayso/constitution.yaml]
    file: Option<PathBuf>,
    /// Write it beside your config, for every project
    #[arg(long, conflicts_with = "file")]
    user: bool,
    /// Write a copy of the whole built-in constitution, to replace it; a copy gets no upgrades
    #[arg(long)]
    complete: bool,
}

pub fn run(args: &InitArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let (path, named) = match &args.file {
        Some(file) => (
            file.clone(),
            format!(" {}", shlex::try_quote(&file.to_string_lossy())?),
        ),
        None if args.user => (usual_file(&options, Slot::User)?, " --user".into()),
        None => (project_file(&options)?, String::new()),
    };
    ensure!(
        path.symlink_metadata().is_err(),
        "{} exists already, and has been left as it is",
        path.display()
    );
    let starter = if args.complete {
        PolicyTools::open(options)?.text(&Source::BuiltIn)?.bytes
    } else {
        STARTER
            .replacen(
                "policy pin",
                if args.user {
                    "policy pin --user"
                } else {
                    "policy pin"
                },
                1,
            )
            .into()
    };
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| File::create_new(&path)?.write_all(&starter))
        .with_context(|| format!("cannot write {}", path.display()))?;
    let done = format!(
        "Wrote {}. Add your rules at its end, then put it in force with `sayso policy pin{named}`.",
        path.display()
    );
    writeln!(io::stdout(), "{}", printable(&done))?;
    Ok(Exit::Done)
}
