//! Finds the hooks and remotes that git's config files and hook folders give a work tree.
//!
//! Every included file counts, whatever its condition, and so does every hook folder that any file names.

use crate::files::{if_present, read_at_most};
use crate::wire::{GitConfig, GitSetup};
use crate::workspace::Repository;
use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

const MAX_CONFIG_BYTES: usize = 1 << 20;
const MAX_CONFIG_FILES: usize = 64;

/// Each setting's section, subsection, key and value. `None` if a value is written in a way that is not read here.
fn settings(text: &str) -> Vec<(String, &str, String, Option<&str>)> {
    let (mut section, mut subsection, mut found) = (String::new(), "", Vec::new());
    for mut line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            let (name, quoted) = header.split_once([' ', '.']).unwrap_or((header, ""));
            (section, subsection, line) =
                (name.to_lowercase(), quoted.trim().trim_matches('"'), rest);
        }
        if let Some((key, value)) = line.split_once('=') {
            let value = value.trim();
            let bare = value
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'))
                .unwrap_or(value);
            let plain = Some(bare).filter(|bare| !bare.contains(['"', '\\', '#', ';']));
            found.push((
                section.clone(),
                subsection,
                key.trim().to_lowercase(),
                plain,
            ));
        }
    }
    found
}

/// `None` if a file cannot be read, or a path in one cannot be told.
pub fn setup(question: &GitConfig) -> Option<GitSetup> {
    let repository = Repository::at(question.root.as_ref())?;
    let home = env::home_dir()?;
    let locate = |base: &Path, path: &str| match path.strip_prefix("~/") {
        Some(rest) => Some(home.join(rest)),
        None => (!path.starts_with(['~', '%'])).then(|| base.join(path)),
    };
    let xdg = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let mut files = vec![
        PathBuf::from("/etc/gitconfig"),
        "/usr/local/etc/gitconfig".into(),
        "/opt/homebrew/etc/gitconfig".into(),
        xdg.map_or(home.join(".config"), PathBuf::from)
            .join("git/config"),
        home.join(".gitconfig"),
        repository.common.join("config"),
        repository.git.join("config.worktree"),
    ];
    files.extend(
        ["GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"]
            .iter()
            .filter_map(env::var_os)
            .map(PathBuf::from),
    );
    let mut folders = vec![repository.common.join("hooks")];
    let (mut hooks, mut remotes) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..MAX_CONFIG_FILES {
        let Some(file) = files.pop() else { break };
        // Opening a pipe would wait for ever.
        if !file.is_file() {
            continue;
        }
        let bytes = read_at_most(&file, MAX_CONFIG_BYTES).ok()?;
        for (section, name, key, value) in settings(&String::from_utf8_lossy(&bytes)) {
            match (section.as_str(), key.as_str()) {
                ("include" | "includeif", "path") => files.push(locate(file.parent()?, value?)?),
                ("core", "hookspath") => folders.push(locate(&repository.root, value?)?),
                ("remote", "url") => drop(remotes.insert(name.to_owned())),
                ("filter", _) if value.is_some_and(|command| command.starts_with("git-lfs ")) => {}
                ("filter", "clean" | "smudge" | "process")
                | ("merge", "driver")
                | ("hook", "command") => {
                    hooks.insert("*".to_owned());
                }
                _ => {}
            }
        }
    }
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        for entry in fs::read_dir(folder).ok()? {
            let entry = entry.ok()?;
            let name = entry
                .file_name()
                .into_string()
                .ok()
                .filter(|name| !name.contains('.'));
            let Some(name) = name else { continue };
            let metadata = if_present(fs::metadata(entry.path())).ok()?;
            if metadata.is_some_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
            {
                hooks.insert(name);
            }
        }
    }
    files.is_empty().then(|| GitSetup {
        hooks: Vec::from_iter(hooks),
        remotes: Vec::from_iter(remotes),
    })
}
