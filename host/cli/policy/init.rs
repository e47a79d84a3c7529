//! `sayso policy init`: the built-in constitution, comments and all, as a file to edit.

use super::tools::{PolicyTools, project_file, user_file};
use crate::cli::Exit;
use crate::cli::overrides::Overrides;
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
    /// Write it beside your config, for every project that has none of its own
    #[arg(long, conflicts_with = "file")]
    user: bool,
}

pub fn run(args: &InitArgs) -> Result<Exit> {
    let options = Overrides::default().options()?;
    let (path, named) = match &args.file {
        Some(file) => (
            file.clone(),
            format!(" {}", shlex::try_quote(&file.to_string_lossy())?),
        ),
        None if args.user => (user_file(&options), " --user".into()),
        None => (project_file(&options)?, String::new()),
    };
    ensure!(
        path.symlink_metadata().is_err(),
        "{} exists already, and has been left as it is",
        path.display()
    );
    let starter = PolicyTools::open(options)?.text(&Source::BuiltIn)?;
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| File::create_new(&path)?.write_all(&starter.bytes))
        .with_context(|| format!("cannot write {}", path.display()))?;
    let done = format!(
        "Wrote {}. Add your rules at its end, then put it in force with `sayso policy pin{named}`.",
        path.display()
    );
    writeln!(io::stdout(), "{}", printable(&done))?;
    Ok(Exit::Done)
}
