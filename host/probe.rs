//! Answers the component's questions about the file system.
//!
//! A question that cannot be answered in full gets no answer, which the component treats as doubt.

use crate::wire::{Answer, Branches, Detour, Finding, Kind, Probe, Query, Target, Walk};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

/// The most queries of one call that are answered.
const MAX_QUERIES: usize = 1024;
/// The most links in one path, as on Linux.
const MAX_LINKS: u32 = 40;
/// The most entries that all the walks and detours of one call look at together.
const MAX_LISTED: usize = 20_000;
/// The most entries that one walk reports. They are all recorded.
const MAX_REPORTED: usize = 200;
/// The most bytes read from one of git's one-line files.
const MAX_GIT_LINE: u64 = 4096;

/// A folder that a process can look into, though perhaps not beyond.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// Its absolute path in queries and answers.
    pub name: &'a Path,
    /// The path by which this process opens it.
    pub path: &'a Path,
}

impl View<'_> {
    /// What an answer calls `path`, which lies in this folder.
    fn name_of(&self, path: &Path) -> Option<String> {
        let named: PathBuf = self.name.iter().chain(path.strip_prefix(self.path).ok()?).collect();
        named.into_os_string().into_string().ok()
    }
}

/// The answers to those queries that can be answered in full. `resolver` must be new if they are to
/// settle a call, since it does not notice changes.
pub fn answer(queries: &[Query], resolver: &mut Resolver) -> Vec<Answer> {
    answer_within(&[View { name: Path::new("/"), path: Path::new("/") }], queries, resolver)
}

/// As [`answer`], for a process that sees only `views`. A path that leaves the first view that holds it
/// gets no answer.
pub fn answer_within(views: &[View], queries: &[Query], resolver: &mut Resolver) -> Vec<Answer> {
    let mut may_list = MAX_LISTED;
    let answer = |query: &Query| {
        let inside = |view: &View| Path::new(&query.path).strip_prefix(view.name).ok();
        let (view, rest) = views.iter().find_map(|view| Some((view, inside(view)?)))?;
        let (real, kind) = resolver.resolve(view.path, rest)?;
        let finding = match &query.probe {
            Probe::Link => Finding::Link(Target { real: view.name_of(&real)?, kind }),
            Probe::Detours(names) => {
                may_list = may_list.checked_sub(names.len())?;
                let has_moved = view.name_of(&real)? != query.path;
                let mut detours = Vec::new();
                for name in names {
                    let (mut end, mut links) = (real.clone(), 0);
                    resolver.follow(Path::new(name.trim_start_matches('/')), &mut end, kind, &mut links)?;
                    if has_moved || links > 0 {
                        detours.push(Detour { name: name.clone(), real: view.name_of(&end)? });
                    }
                }
                Finding::Detours(detours)
            }
            Probe::Walk(walk) if kind == Kind::Folder => Finding::Walk(list(&real, walk, &mut may_list)?),
            Probe::Walk(_) => Finding::Walk(Vec::new()),
            Probe::Branches => Finding::Branches(branches(&real)?),
        };
        Some(Answer { path: query.path.clone(), finding })
    };
    queries.iter().take(MAX_QUERIES).filter_map(answer).collect()
}

/// `path` with the links resolved in as much of it as exists.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    Resolver::default().real_path(path)
}

/// Resolves paths one component at a time, and looks at each folder only once.
#[derive(Default)]
pub struct Resolver {
    /// `None` where nothing stands.
    seen: BTreeMap<OsString, Option<FileType>>,
    /// The folder that the path in hand must not leave, unless that is the root.
    fence: Option<PathBuf>,
}

impl Resolver {
    /// As [`real_path`], for one of many.
    pub fn real_path(&mut self, path: &Path) -> Option<PathBuf> {
        self.resolve(Path::new("/"), &std::path::absolute(path).ok()?).map(|(real, _)| real)
    }

    fn resolve(&mut self, folder: &Path, path: &Path) -> Option<(PathBuf, Kind)> {
        self.fence = (folder != Path::new("/")).then(|| folder.into());
        let mut real = folder.into();
        let kind = self.follow(path, &mut real, Kind::Folder, &mut 0)?;
        Some((real, kind))
    }

    /// Moves `real`, which is of this `kind`, along `path`.
    fn follow(&mut self, path: &Path, real: &mut PathBuf, mut kind: Kind, links: &mut u32) -> Option<Kind> {
        for component in path.components() {
            match component {
                Component::RootDir if self.fence.is_some() => return None,
                Component::ParentDir if self.fence.as_ref() == Some(real) => return None,
                Component::Prefix(_) | Component::RootDir => real.push(component),
                Component::CurDir => {}
                // What `..` means below a missing folder depends on what is created there first.
                Component::ParentDir if kind != Kind::Folder => return None,
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) => {
                    real.push(name);
                    kind = match kind {
                        Kind::Folder => self.step(real, links)?,
                        Kind::Dangling => Kind::Dangling,
                        Kind::File | Kind::Special | Kind::Missing => Kind::Missing,
                    };
                }
            }
        }
        Some(kind)
    }

    /// Looks at the last component of `real`, and follows it if it is a link.
    fn step(&mut self, real: &mut PathBuf, links: &mut u32) -> Option<Kind> {
        let found = match self.seen.get(real.as_os_str()) {
            Some(found) => *found,
            None => {
                let found = match fs::symlink_metadata(&real) {
                    Ok(metadata) => Some(metadata.file_type()),
                    Err(error) if error.kind() == ErrorKind::NotFound => None,
                    Err(_) => return None,
                };
                *self.seen.entry(real.clone().into()).or_insert(found)
            }
        };
        Some(match found {
            None => Kind::Missing,
            Some(found) if found.is_dir() => Kind::Folder,
            Some(found) if found.is_file() => Kind::File,
            Some(found) if found.is_symlink() => {
                *links += 1;
                // The links in /proc would describe this process, and not the agent's command.
                if *links > MAX_LINKS || real.starts_with("/proc") {
                    return None;
                }
                let target = fs::read_link(&real).ok()?;
                real.pop();
                match self.follow(&target, real, Kind::Folder, links)? {
                    Kind::Missing => Kind::Dangling,
                    kind => kind,
                }
            }
            Some(_) => Kind::Special,
        })
    }
}

fn list(root: &Path, walk: &Walk, may_list: &mut usize) -> Option<Vec<String>> {
    let (in_folders, anywhere): (Vec<_>, Vec<_>) = (walk.names.iter())
        .map(|pattern| pattern.split_once('/').unwrap_or(("", pattern)))
        .map(|(parent, name)| (parent, name.split('*').collect::<Vec<_>>()))
        .partition(|(parent, _)| !parent.is_empty());
    let mut reported = Vec::new();
    let mut pending = vec![(PathBuf::new(), 1)];
    while let Some((folder, level)) = pending.pop() {
        let path = root.join(&folder);
        let own_name = path.file_name().unwrap_or_default();
        let here: Vec<_> =
            in_folders.iter().filter(|(parent, _)| own_name.eq_ignore_ascii_case(parent)).collect();
        for entry in fs::read_dir(&path).ok()? {
            *may_list = may_list.checked_sub(1)?;
            let entry = entry.ok()?;
            let (name, kind) = (entry.file_name(), entry.file_type().ok()?);
            let lower = name.to_string_lossy().to_ascii_lowercase();
            let mut patterns = anywhere.iter().chain(here.iter().copied());
            if kind.is_symlink() || patterns.any(|(_, pieces)| matches(pieces, &lower)) {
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

/// Whether `name` is `pieces` with any text between them.
fn matches(pieces: &[&str], name: &str) -> bool {
    match pieces {
        [first, middle @ .., last] => name
            .strip_prefix(first)
            .and_then(|rest| rest.strip_suffix(last))
            .and_then(|rest| middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
            .is_some(),
        whole => whole == [name],
    }
}

fn branches(folder: &Path) -> Option<Branches> {
    let marker = folder.ancestors().map(|folder| folder.join(".git")).find(|marker| marker.exists())?;
    let git = if marker.is_dir() {
        marker
    } else {
        marker.with_file_name(line(&marker)?.strip_prefix("gitdir: ")?)
    };
    let current = line(&git.join("HEAD"))?.strip_prefix("ref: refs/heads/").map(String::from);
    // With the reftable format, HEAD is a stub and the branches are in binary files.
    if current.as_deref() == Some(".invalid") {
        return None;
    }
    let common = line(&git.join("commondir")).map_or_else(|| git.clone(), |common| git.join(common));
    let remotes = fs::read_dir(common.join("refs/remotes")).into_iter().flatten().flatten();
    let default = |remote: fs::DirEntry| {
        let head = line(&remote.path().join("HEAD"))?;
        Some(
            head.strip_prefix("ref: refs/remotes/")?
                .strip_prefix(remote.file_name().to_str()?)?
                .strip_prefix('/')?
                .to_owned(),
        )
    };
    let mut defaults: Vec<String> = remotes.take(MAX_REPORTED).filter_map(default).collect();
    defaults.sort_unstable();
    defaults.dedup();
    Some(Branches { current, defaults })
}

fn line(file: &Path) -> Option<String> {
    // Opening a pipe would wait for ever.
    let file = fs::File::open(Some(file).filter(|file| file.is_file())?).ok()?;
    let mut text = String::new();
    file.take(MAX_GIT_LINE).read_to_string(&mut text).ok()?;
    Some(text.trim_end().into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::unix::fs::symlink;

    fn ask(path: PathBuf, probe: Probe) -> Option<Finding> {
        let query = Query { path: path.to_str().unwrap().into(), probe };
        answer(&[query], &mut Resolver::default()).pop().map(|answer| answer.finding)
    }

    fn folder() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("a/b")).unwrap();
        fs::write(root.join("a/b/Server.KEY"), "").unwrap();
        for (link, target) in [("deep", "a/b"), ("broken", "a/gone"), ("loop", "loop"), ("null", "/dev/null")]
        {
            symlink(target, root.join(link)).unwrap();
        }
        (folder, root)
    }

    #[test]
    fn links_are_resolved_before_the_dots_after_them() {
        let (_folder, root) = folder();
        for (path, expected) in [
            ("deep/..", Some(("a", Kind::Folder))),
            ("deep/./Server.KEY", Some(("a/b/Server.KEY", Kind::File))),
            ("deep/new/file", Some(("a/b/new/file", Kind::Missing))),
            ("broken/file", Some(("a/gone/file", Kind::Dangling))),
            ("null", Some(("/dev/null", Kind::Special))),
            ("new/../deep", None),
            ("loop", None),
        ] {
            let target =
                |(real, kind)| Finding::Link(Target { real: root.join(real).to_str().unwrap().into(), kind });
            assert_eq!(ask(root.join(path), Probe::Link), expected.map(target), "{path}");
        }
        assert_eq!(ask("relative".into(), Probe::Link), None);
    }

    #[test]
    fn only_a_path_with_a_link_on_it_is_a_detour() {
        let (_folder, root) = folder();
        let detours = |start: &str, names: &str| {
            ask(root.join(start), Probe::Detours(names.split(' ').map(String::from).collect()))
        };
        let leads = |name: &str, real: &str| Detour {
            name: name.into(),
            real: root.join(real).display().to_string(),
        };
        let expected = vec![leads("deep/new", "a/b/new"), leads("broken", "a/gone")];
        assert_eq!(detours("", "a/b deep/new missing/file broken"), Some(Finding::Detours(expected)));
        assert_eq!(detours("deep", "new"), Some(Finding::Detours(vec![leads("new", "a/b/new")])));
        assert_eq!(detours("", "a loop"), None);
    }

    #[test]
    fn a_name_with_a_folder_is_reported_only_there() {
        let (_folder, root) = folder();
        let walk = |start: &str, name: &str| {
            ask(root.join(start), Probe::Walk(Walk { names: vec![name.into()], skip: vec![], depth: 2 }))
        };
        assert_eq!(walk("a", "b/server.key"), Some(Finding::Walk(vec!["b/Server.KEY".into()])));
        assert_eq!(walk("deep", "b/server.key"), Some(Finding::Walk(vec!["Server.KEY".into()])));
        assert_eq!(walk("a", "a/server.key"), Some(Finding::Walk(vec![])));
    }

    #[test]
    fn a_walk_reports_links_and_names_within_its_bounds() {
        let (_folder, root) = folder();
        let walk =
            |depth, skip: &str| Walk { names: vec!["s*r*.key".into()], skip: vec![skip.into()], depth };
        let links = ["broken", "deep", "loop", "null"].map(String::from).to_vec();
        let all = [vec!["a/b/Server.KEY".into()], links.clone()].concat();
        assert_eq!(ask(root.clone(), Probe::Walk(walk(3, "c"))), Some(Finding::Walk(all)));
        assert_eq!(ask(root.clone(), Probe::Walk(walk(2, "c"))), Some(Finding::Walk(links.clone())));
        assert_eq!(ask(root.clone(), Probe::Walk(walk(3, "b"))), Some(Finding::Walk(links)));
        assert_eq!(list(&root, &walk(3, "c"), &mut 6), None);
        for number in 0..MAX_REPORTED {
            fs::write(root.join(format!("sr{number}.key")), "").unwrap();
        }
        assert_eq!(ask(root, Probe::Walk(walk(1, "c"))), None);
    }
}
