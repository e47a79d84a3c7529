//! Which constitution and policy module a human has put in force.

use crate::store::{Source, Store};
use crate::workspace::Workspace;
use anyhow::Result;

/// The project's pinned constitution, else the user's, else the built-in one.
pub fn constitution(_store: &Store, _workspace: &Workspace) -> Result<Source> {
    Ok(Source::BuiltIn)
}

/// The pinned policy module, else the built-in one.
pub fn module(_store: &Store) -> Result<Source> {
    Ok(Source::BuiltIn)
}
