//! Which paths git's ignore files match.

use crate::files::read_at_most;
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
    exclude_file: PathBuf,
    /// The rules that hold in every folder, strongest first.
    general: Option<Vec<Gitignore>>,
    folders: HashMap<PathBuf, FolderRules>,
}

struct FolderRules {
    /// Whether the folder itself is ignored, which no rule can undo for what is in it.
    ignored: bool,
    rules: Option<Gitignore>,
}

impl IgnoreRules {
    pub fn of(repository: &Repository) -> Self {
        Self {
            root: repository.root.clone(),
            exclude_file: repository.common.join("info/exclude"),
            general: None,
            folders: HashMap::new(),
        }
    }

    /// Whether a rule ignores `path` or a folder above it. Git tracks a file that is in the index even so.
    pub fn ignores(&mut self, path: &Path, is_folder: bool) -> bool {
        let Some(parent) = path.parent() else {
            return false;
        };
        let unread: Vec<&Path> = parent
            .ancestors()
            .take_while(|folder| !self.folders.contains_key(*folder))
            .collect();
        for folder in unread.into_iter().rev() {
            let ignored = self.matches(folder, true);
            let file = self.root.join(folder).join(".gitignore");
            // Git does not follow a link in the work tree to an ignore file.
            let rules = (!ignored && !file.is_symlink()).then(|| read(&file));
            let rules = rules.flatten();
            self.folders
                .insert(folder.into(), FolderRules { ignored, rules });
        }
        self.matches(path, is_folder)
    }

    /// Expects the folders above `path` to have been read.
    fn matches(&mut self, path: &Path, is_folder: bool) -> bool {
        if path.as_os_str().is_empty() {
            return false;
        }
        let answer = |rules: &Gitignore, path: &Path| {
            let found = rules.matched(path, is_folder);
            (!found.is_none()).then(|| found.is_ignore())
        };
        let nearest = path.ancestors().skip(1).find_map(|above| {
            let folder = self.folders.get(above)?;
            if folder.ignored {
                return Some(true);
            }
            answer(folder.rules.as_ref()?, path.strip_prefix(above).ok()?)
        });
        nearest.unwrap_or_else(|| {
            let general = self.general.get_or_insert_with(|| {
                let files = [Some(self.exclude_file.clone()), gitconfig_excludes_path()];
                files.iter().flatten().filter_map(|f| read(f)).collect()
            });
            general.iter().find_map(|rules| answer(rules, path)) == Some(true)
        })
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
