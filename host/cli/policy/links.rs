//! The other names that symbolic links give to a repository's paths. A change to the target of
//! `.mcp.json -> ci/mcp.json` is a change to `.mcp.json`, though git does not list it as one.
//!
//! Paths are kept in lower case, as a file system that ignores case would match them.

use super::git::TreeEntry;
use std::collections::{BTreeMap, BTreeSet};

pub struct Links {
    /// The links that lead to each path. The root is the empty path.
    by_target: BTreeMap<String, BTreeSet<String>>,
    /// The head's links that do not lead straight to one of its files.
    open: BTreeSet<String>,
}

/// Where a link leads, unless that is outside the repository.
fn target(link: &str, text: &str) -> Option<String> {
    let mut names: Vec<_> = link.split('/').collect();
    names.pop();
    for name in text.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            name => names.push(name),
        }
    }
    (!text.starts_with('/')).then(|| names.join("/").to_lowercase())
}

impl Links {
    /// A merge may keep the links of either side.
    pub fn new(base: &[TreeEntry], head: &[TreeEntry]) -> Self {
        let mut by_target = BTreeMap::<_, BTreeSet<_>>::new();
        for TreeEntry { path, link } in base.iter().chain(head) {
            if let Some(target) = link.as_ref().and_then(|text| target(path, text)) {
                by_target
                    .entry(target)
                    .or_default()
                    .insert(path.to_lowercase());
            }
        }
        let files = head.iter().filter(|entry| entry.link.is_none());
        let files: BTreeSet<_> = files.map(|file| file.path.to_lowercase()).collect();
        let open = head.iter().filter_map(|TreeEntry { path, link }| {
            let to_file =
                target(path, link.as_ref()?).is_some_and(|target| files.contains(&target));
            (!to_file).then(|| path.to_lowercase())
        });
        Self {
            by_target,
            open: open.collect(),
        }
    }

    /// Whether `path` is a link that can put anything under its name, as `.claude -> elsewhere` does.
    pub fn is_open(&self, path: &str) -> bool {
        self.open.contains(&path.to_lowercase())
    }

    /// `path` and the names that links give it. Each link is followed once, since some lead in circles.
    pub fn names(&self, path: &str) -> Vec<String> {
        let (mut names, mut followed, mut next) = (vec![path.to_lowercase()], BTreeSet::new(), 0);
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            let folders = name
                .match_indices('/')
                .filter_map(|(at, _)| name.split_at_checked(at));
            let below_root = format!("/{name}");
            for (target, rest) in folders.chain([(&*name, ""), ("", &below_root)]) {
                if let Some((target, links)) = self.by_target.get_key_value(target)
                    && followed.insert(target)
                {
                    names.extend(links.iter().map(|link| format!("{link}{rest}")));
                }
            }
        }
        names
    }
}
