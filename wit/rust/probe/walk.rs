//! Lists the links and the wanted names below a folder.

use crate::wire::Walk;
use crate::wire::glob::Glob;
use std::fs;
use std::path::{Path, PathBuf};

/// The most entries that one walk reports. They are all recorded.
pub(super) const MAX_REPORTED: usize = 200;

pub(super) fn list(root: &Path, walk: &Walk, may_list: &mut usize) -> Option<Vec<String>> {
    let (in_folders, anywhere): (Vec<_>, Vec<_>) = (walk.names.iter())
        .map(|pattern| pattern.split_once('/').unwrap_or(("", pattern)))
        .partition(|(parent, _)| !parent.is_empty());
    let mut reported = Vec::new();
    let mut pending = vec![(PathBuf::new(), 1)];
    while let Some((folder, level)) = pending.pop() {
        let path = root.join(&folder);
        let own_name = path.file_name().unwrap_or_default();
        let here: Vec<_> = in_folders
            .iter()
            .filter(|(parent, _)| own_name.eq_ignore_ascii_case(parent))
            .collect();
        for entry in fs::read_dir(&path).ok()? {
            *may_list = may_list.checked_sub(1)?;
            let entry = entry.ok()?;
            let (name, kind) = (entry.file_name(), entry.file_type().ok()?);
            let text = name.to_string_lossy();
            let mut patterns = anywhere.iter().chain(here.iter().copied());
            if kind.is_symlink() || patterns.any(|(_, pattern)| Glob::NAME.matches(pattern, &text))
            {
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
