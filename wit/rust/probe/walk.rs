//! Lists the links and the wanted names below a folder.

use super::NameFilter;
use crate::wire::Walk;
use std::fs;
use std::path::{Path, PathBuf};

/// The most entries that one walk reports. They are all recorded.
pub const MAX_REPORTED: usize = 200;

pub(super) fn list(root: &Path, walk: &Walk, may_list: &mut usize) -> Option<Vec<String>> {
    let filter = NameFilter::new(&walk.names);
    let mut reported = Vec::new();
    let mut pending = vec![(PathBuf::new(), 1)];
    while let Some((folder, level)) = pending.pop() {
        let path = root.join(&folder);
        let parent = path.file_name().unwrap_or_default().to_string_lossy();
        for entry in fs::read_dir(&path).ok()? {
            *may_list = may_list.checked_sub(1)?;
            let entry = entry.ok()?;
            let (name, kind) = (entry.file_name(), entry.file_type().ok()?);
            if kind.is_symlink() || filter.wants(&parent, &name.to_string_lossy()) {
                reported.push(folder.join(&name).into_os_string().into_string().ok()?);
            }
            if kind.is_dir()
                && level < walk.depth
                && !walk.skip.iter().any(|skipped| name == skipped.as_str())
            {
                pending.push((folder.join(name), level + 1));
            }
        }
        if reported.len() > MAX_REPORTED {
            return None;
        }
    }
    reported.sort_unstable();
    Some(reported)
}
