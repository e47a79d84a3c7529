//! The folders that `--dir` grants: what they are called in requests, and what can be told of a path.

use sayso::probe::{self, Probe, Resolver, View};
use sayso::wire::{CONSTITUTION_PATH, Places, Query, Resolve};
use sayso_guest::path;
use std::hash::BuildHasher;
use std::path::Path;

/// What to make of a path outside the granted folders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// Nothing. The gate then treats it as unresolved, and does not allow.
    Verify,
    /// That it is what it looks like, and no link. Only for explaining.
    Presume,
}

/// A granted folder: its absolute name in requests, and the path by which it is opened here.
struct Preopen {
    name: String,
    path: String,
}

pub struct Folders {
    sight: Sight,
    /// The workspace first.
    grants: Vec<Preopen>,
    cwd: String,
    home: String,
}

fn absolute(text: &str) -> Option<String> {
    (text.starts_with('/') && !text.split('/').any(|name| name == ".."))
        .then(|| path::normal(text).into())
}

impl Folders {
    pub fn granted(sight: Sight) -> Result<Self, String> {
        let variable = |name| absolute(&std::env::var(name).ok()?);
        let mut paths = wasip2::filesystem::preopens::get_directories()
            .into_iter()
            .map(|(_, path)| path);
        let first = paths.next();
        let here = first
            .as_deref()
            .is_none_or(|first| Path::new(first) == Path::new("."));
        let known = first
            .as_deref()
            .and_then(absolute)
            .or_else(|| variable("PWD").filter(|_| here));
        // Stands in for what WASI does not tell unless `HOME` and `PWD` are passed.
        let stand_in = match sight {
            Sight::Presume => "/home/user".into(),
            // A request that named it would pass for one about the workspace, so none can.
            Sight::Verify => format!(
                "/home/user-{:016x}",
                std::hash::RandomState::new().hash_one(())
            ),
        };
        let cwd = known.unwrap_or_else(|| path::join(&stand_in, "code/project"));
        let usual_home =
            cwd == "/root" || matches!(cwd.rsplit_once('/'), Some(("/home" | "/Users", _)));
        let home = variable("HOME").unwrap_or(if usual_home { cwd.clone() } else { stand_in });
        let others: Vec<_> = paths
            .filter_map(|path| {
                Some(Preopen {
                    name: absolute(&path)?,
                    path,
                })
            })
            .collect();
        // WASI's C library takes `./tmp` and `/tmp` for the same path.
        for entry in std::fs::read_dir(".")
            .into_iter()
            .flatten()
            .flatten()
            .filter(|_| here)
        {
            let top = Path::new("/").join(entry.file_name());
            if let Some(other) = others
                .iter()
                .find(|other| other.name == "/" || Path::new(&other.name).starts_with(&top))
            {
                return Err(format!(
                    "`--dir {}` hides a part of `--dir .`; give both as absolute paths",
                    other.path
                ));
            }
        }
        // Below a folder that cannot be opened, everything would look missing.
        let first = first.map(|path| Preopen {
            name: cwd.clone(),
            path,
        });
        let grants = first
            .into_iter()
            .chain(others)
            .filter(|grant| Path::new(&grant.path).is_dir())
            .collect();
        Ok(Self {
            sight,
            grants,
            cwd,
            home,
        })
    }

    /// The workspace, which is also where requests start.
    pub fn cwd(&self) -> &str {
        &self.cwd
    }

    pub fn default_state(&self) -> Option<String> {
        self.grants
            .first()
            .map(|first| path::join(&first.path, "sayso"))
    }

    /// Where things are. `own` are the gate's files, by the paths with which they are opened here.
    pub fn places<'a>(&self, own: impl Iterator<Item = &'a String>) -> Places {
        let name_of = |opened: &String| {
            let opened = Path::new("/").join(opened);
            let within = |grant: &Preopen| {
                let rest = opened.strip_prefix(Path::new("/").join(&grant.path)).ok()?;
                Some(path::normal(&path::join(&grant.name, rest.to_str()?)).into_owned())
            };
            self.grants
                .iter()
                .filter_map(|grant| Some((grant.path.len(), within(grant)?)))
                .max()
                .map(|(_, name)| name)
        };
        let usual =
            [".config/sayso", ".local/state/sayso"].map(|name| path::join(&self.home, name));
        let mut own: Vec<String> = own.filter_map(name_of).chain(usual).collect();
        // A link is listed beside its target, since removing either undoes it.
        let mut resolver = Resolver::default();
        let mut probe = Probe::within(self.views(), &mut resolver);
        let targets: Vec<_> = own.iter().filter_map(|path| probe.resolve(path)).collect();
        own.extend(targets.into_iter().map(|target| target.real));
        // The project's constitution is a protected surface already, which a human may let the agent change.
        own.retain(|own| *own != path::join(&self.cwd, CONSTITUTION_PATH));
        own.sort();
        own.dedup();
        Places {
            workspace: path::below(&self.home, &self.cwd)
                .is_none()
                .then(|| self.cwd.clone())
                .into_iter()
                .collect(),
            home: self.home.clone(),
            temporary: vec!["/tmp".into()],
            own,
            ..Places::default()
        }
    }

    pub fn views(&self) -> Vec<View<'_>> {
        let mut views: Vec<_> = self
            .grants
            .iter()
            .map(|grant| View {
                name: grant.name.as_ref(),
                path: grant.path.as_ref(),
            })
            .collect();
        // From an outer folder, `..` and links can be followed further.
        views.sort_by_key(|view| view.name.as_os_str().len());
        views
    }

    pub fn answer(&self, query: &Query, probe: &mut Probe) -> Option<String> {
        let is_unseen = |Resolve { path }| {
            let path = path::normal(&path);
            !self
                .grants
                .iter()
                .any(|grant| path::below(&path, &grant.name).is_some())
        };
        if self.sight == Sight::Presume && serde_json::from_str(&query.body).is_ok_and(is_unseen) {
            return probe::presume(query, "main");
        }
        probe.answer(query)
    }
}
