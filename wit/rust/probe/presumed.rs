//! Answers about a machine that cannot be seen, for explaining and for examples. They settle no real call.

use crate::wire::{Branches, GitBranches, Kind, Query, QueryKind, Repositories, Resolve};
use crate::wire::{Symlinks, Target, Walk};
use std::path::{Component, Path, PathBuf};

/// The answer in an ordinary checkout of `branch`, which has no links and no secrets that the call does not name.
pub fn presume(query: &Query, branch: &str) -> Option<String> {
    match query.kind.as_str() {
        Resolve::KIND => query.reply(|Resolve { path }| target(&path)),
        Symlinks::KIND | Walk::KIND | Repositories::KIND => Some("[]".into()),
        GitBranches::KIND => query.reply(|_: GitBranches| {
            Some(Branches {
                current: Some(branch.into()),
                defaults: vec!["main".into()],
            })
        }),
        _ => None,
    }
}

fn target(path: &str) -> Option<Target> {
    let mut real = PathBuf::new();
    for part in Path::new(path).components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
    }
    let kind = match real.file_name().unwrap_or_default().to_str()? {
        // It would make its folder a bare repository.
        "HEAD" => Kind::Missing,
        // A key that is taken for a folder would lose its risk.
        name if name.contains('.') || name.starts_with("id_") || name.ends_with("key") => {
            Kind::File
        }
        _ => Kind::Folder,
    };
    let real = real.to_str()?.into();
    Some(Target { real, kind })
}
