//! Chooses records by their time and their project.

use super::call::project_name;
use crate::log::Period;
use crate::wire::Origin;
use crate::wire::chain::Record;
use serde::Deserialize;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Which records to read. The default is all of them.
#[derive(Debug, Default)]
pub struct Selection {
    pub period: Period,
    pub project: Option<ProjectName>,
}

/// How the user named a project.
#[derive(Clone, Debug)]
pub enum ProjectName {
    /// As listings show it, which is the same on a teammate's machine.
    Name(String),
    /// By its root on this machine.
    Root(PathBuf),
}

impl ProjectName {
    /// Whether this is the project called `name` that has these `roots`.
    pub fn matches(&self, name: &str, roots: &[String]) -> bool {
        match self {
            Self::Name(wanted) => wanted == name,
            Self::Root(wanted) => roots.iter().any(|root| wanted == Path::new(root)),
        }
    }
}

/// The parts of a record that say where it belongs.
#[derive(Deserialize)]
struct PlacedRecord {
    origin: Origin,
    project: Option<String>,
    context: Option<PlacedContext>,
}

#[derive(Deserialize)]
struct PlacedContext {
    places: RecordedPlaces,
}

#[derive(Default, Deserialize)]
pub(super) struct RecordedPlaces {
    pub workspace: Vec<String>,
    pub home: String,
}

/// A [`Selection`] at work on one log, oldest record first.
pub struct RecordFilter<'a> {
    selection: &'a Selection,
    /// The sessions in the project. An outcome or a failure names no workspace, and goes with its session.
    sessions: HashSet<String>,
}

impl Selection {
    pub fn filter(&self) -> RecordFilter<'_> {
        RecordFilter {
            selection: self,
            sessions: HashSet::new(),
        }
    }
}

impl RecordFilter<'_> {
    pub fn keeps(&mut self, record: &Record) -> bool {
        self.selection.period.holds(record) && self.is_in_project(record)
    }

    fn is_in_project(&mut self, record: &Record) -> bool {
        let Some(project) = &self.selection.project else {
            return true;
        };
        let Ok(PlacedRecord {
            origin,
            project: path,
            context,
        }) = serde_json::from_str(record.body)
        else {
            // A privileged command belongs to no project. Whoever reads any other record says what is wrong.
            return record.kind != "admin";
        };
        let Some(PlacedContext { places }) = context else {
            return self.sessions.contains(&origin.session)
                || project.matches(&project_name(path.as_ref(), &[]), path.as_slice());
        };
        let name = project_name(path.as_ref(), &places.workspace);
        let matches =
            project.matches(&name, &places.workspace) || project.matches(&name, path.as_slice());
        if matches {
            self.sessions.insert(origin.session);
        }
        matches
    }
}
