//! Which paths git's ignore files match.

use crate::files::read_at_most;
use crate::wire::IgnoreState;
use crate::workspace::Repository;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A larger ignore file is passed over, so that it ignores nothing.
const MAX_IGNORE_FILE: usize = 1 << 20;

/// A work tree's `.gitignore` files, its `info/exclude` and the user's own ignore file. Each is read when
/// it is first needed, and not again.
pub struct IgnoreRules {
    root: PathBuf,
    general_files: Vec<PathBuf>,
    /// The rules that hold in every folder, strongest first.
    general: Option<Vec<Gitignore>>,
    folders: HashMap<PathBuf, FolderRules>,
}

struct FolderRules {
    /// The folder's own. If it is ignored, no rule can undo that for what is in it.
    state: IgnoreState,
    rules: Option<Gitignore>,
}

impl IgnoreRules {
    pub fn of(repository: &Repository) -> Self {
        Self {
            root: repository.root.clone(),
            general_files: Self::general_files(repository),
            general: None,
            folders: HashMap::new(),
        }
    }

    /// The files whose rules hold in every folder, strongest first.
    pub fn general_files(repository: &Repository) -> Vec<PathBuf> {
        std::iter::once(repository.common.join("info/exclude"))
            .chain(gitconfig_excludes_path())
            .collect()
    }

    /// Whether a rule ignores `path` or a folder above it. Git tracks a file that is in the index even so.
    pub fn ignores(&mut self, path: &Path, is_folder: bool) -> bool {
        self.state(path, is_folder) == IgnoreState::Ignored
    }

    pub fn state(&mut self, path: &Path, is_folder: bool) -> IgnoreState {
        let Some(parent) = path.parent() else {
            return IgnoreState::Unmentioned;
        };
        let unread: Vec<&Path> = parent
            .ancestors()
            .take_while(|folder| !self.folders.contains_key(*folder))
            .collect();
        for folder in unread.into_iter().rev() {
            let state = self.matches(folder, true);
            let file = self.root.join(folder).join(".gitignore");
            // Git does not follow a link in the work tree to an ignore file.
            let rules = (state != IgnoreState::Ignored && !file.is_symlink()).then(|| read(&file));
            let rules = rules.flatten();
            self.folders
                .insert(folder.into(), FolderRules { state, rules });
        }
        self.matches(path, is_folder)
    }

    /// Expects the folders above `path` to have been read.
    fn matches(&mut self, path: &Path, is_folder: bool) -> IgnoreState {
        let parent = path.parent().and_then(|parent| self.folders.get(parent));
        let inherited = parent.map_or(IgnoreState::Unmentioned, |parent| parent.state);
        if path.as_os_str().is_empty() || inherited == IgnoreState::Ignored {
            return inherited;
        }
        let answer = |rules: &Gitignore, path: &Path| {
            let found = rules.matched(path, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        };
        let nearest = path.ancestors().skip(1).find_map(|above| {
            let folder = self.folders.get(above)?;

            answer(folder.rules.as_ref()?, path.strip_prefix(above).ok()?)
        });
        let is_ignored = nearest.or_else(|| {
            let files = self.general_files.iter();
            let general = self
                .general
                .get_or_insert_with(|| files.filter_map(|file| read(file)).collect());
            general.iter().find_map(|rules| answer(rules, path))
        });
        match is_ignored {
            Some(true) => IgnoreState::Ignored,
            Some(false) => IgnoreState::Included,
            None => inherited,
        }
    }
}

fn read(file: &Path) -> Option<Gitignore> {
    // Opening a pipe would wait for ever.
    fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    let bytes = read_at_most(file, MAX_IGNORE_FILE).ok()?;
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for line in String::from_utf8_lossy(&bytes)
        .trim_start_matches('\u{feff}')
        .lines()
    {
        // The library reads `{a,b}` as a choice, and git as plain text.
        let line = line.replace("\\{", "{").replace('{', "\\{");
        let line = line.replace("\\}", "}").replace('}', "\\}");
        // As in git, a malformed pattern matches nothing.
        let _ = builder.add_line(None, &line);
    }
    builder.build().ok().filter(|rules| !rules.is_empty())
}
