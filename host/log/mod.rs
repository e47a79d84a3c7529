//! The audit log in the state folder.

use crate::AuditLog;
use crate::store::Store;
use crate::wire::{AppendError, Entry};
use std::time::Instant;

/// The hash-chained log.
pub struct FileLog;

impl FileLog {
    /// Opens nothing until the log is used.
    pub fn new(_store: &Store) -> Self {
        Self
    }
}

impl AuditLog for FileLog {
    fn fault(&self) -> Option<String> {
        None
    }

    fn append(&self, _entry: &Entry, _deadline: Instant) -> Result<u64, AppendError> {
        Err(AppendError::Unavailable("there is no log yet".into()))
    }
}
