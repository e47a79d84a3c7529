//! The flags that say which logs to read, and which of their records.

use super::{Times, store};
use crate::cli::output;
use crate::dirs::Dirs;
use crate::history::{LogSource, ProjectName, Selection};
use crate::log::Audit;
use crate::wire::chain::segment_start;
use crate::workspace::Workspace;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// The flags that choose records.
#[derive(clap::Args)]
pub struct SelectionArgs {
    #[command(flatten)]
    times: Times,
    /// Only this project: its name as `log show` lists it, or a path such as `.`
    #[arg(long, value_name = "NAME|PATH")]
    project: Option<String>,
}

impl SelectionArgs {
    pub fn selection(&self) -> Result<Selection> {
        let project = self.project.as_deref().map(project).transpose()?;
        Ok(Selection {
            period: self.times.period(),
            project,
        })
    }

    /// What follows "No tool call is on record".
    pub fn why_empty(&self) -> &'static str {
        match (&self.project, self.times.is_limited()) {
            (Some(_), _) => {
                " for that project. `sayso log show` lists calls with their projects' names."
            }
            (None, true) => " for that time.",
            (None, false) => ". `sayso doctor` says whether the gate is on.",
        }
    }
}

fn project(typed: &str) -> Result<ProjectName> {
    if !(typed.contains('/') || matches!(typed, "." | "..")) {
        return Ok(ProjectName::Name(typed.into()));
    }
    let workspace = Workspace::find(typed.as_ref(), &Dirs::from_env()?.home);
    // A project that has since been removed is still in the log.
    let root = workspace.roots.into_iter().next();
    Ok(ProjectName::Root(
        root.map_or_else(|| std::path::absolute(typed), Ok)?,
    ))
}

/// The flag that names other people's logs.
#[derive(clap::Args)]
pub struct LogFolders {
    /// Read these log folders in place of your own, such as copies of your teammates'
    #[arg(long = "log", value_name = "FOLDER", num_args = 1..)]
    folders: Vec<PathBuf>,
}

impl LogFolders {
    pub fn sources(&self) -> Result<Vec<LogSource>> {
        if self.folders.is_empty() {
            return Ok(vec![LogSource::Own(store()?)]);
        }
        let (mut seen, mut sources) = (Vec::new(), Vec::new());
        for named in &self.folders {
            let folder = segments_in(named)
                .with_context(|| format!("cannot read a log in {}", named.display()))?;
            let real = folder.canonicalize()?;
            if !seen.contains(&real) {
                seen.push(real);
                sources.push(LogSource::Folder(folder));
            }
        }
        Ok(sources)
    }
}

/// `named` itself, or the log folder in it if it is a state folder.
fn segments_in(named: &Path) -> Result<PathBuf> {
    let folder = Some(named.join("log"))
        .filter(|inner| inner.is_dir())
        .unwrap_or_else(|| named.into());
    let is_segment =
        |entry: std::fs::DirEntry| entry.file_name().to_str().and_then(segment_start).is_some();
    ensure!(
        std::fs::read_dir(&folder)?.flatten().any(is_segment),
        "it has no file named like 000000000001.jsonl; name a copy of ~/.local/state/sayso/log"
    );
    Ok(folder)
}

/// Warns of each log that is broken.
pub fn warn_of_broken(sources: &[LogSource], audits: &[Audit]) {
    for (source, audit) in sources.iter().zip(audits) {
        match (source, audit.open_breaks().next()) {
            (LogSource::Own(_), _) => _ = super::warn_of_breaks(audit),
            (LogSource::Folder(folder), Some(found)) => output::warning(&format!(
                "the log in {} is broken: {found}",
                folder.display()
            )),
            (LogSource::Folder(_), None) => {}
        }
    }
}
