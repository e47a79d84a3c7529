//! The notable entries of a tree, folder by folder. A large tree's are kept in the state folder.
//!
//! Whoever creates, removes or renames an entry changes its folder's change time, which no program can set.
//! So a kept listing is brought up to date by one `stat` a folder, and is true whatever wrote to the tree.

use crate::files::{Durability, read_at_most, was_settled};
use crate::git::IgnoreRules;
use crate::probe::{NameFilter, Repository};
use crate::store::Store;
use crate::wire::{IgnoreState, SearchWalk, sha256};
use rustix::fs::{AtFlags, CWD, statat};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Where listings are kept. The number is the format's version.
const KEPT: &str = "searches/1";
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_KEPT_BYTES: usize = 64 << 20;
/// A tree with fewer entries is listed again in about the time that it takes to read a file.
const WORTH_KEEPING: usize = 2_000;
/// How long one listing may take. The search is then in doubt.
const MAX_TIME: Duration = Duration::from_secs(2);
/// The fewest folders that are worth starting a thread for.
const FOLDERS_PER_THREAD: usize = 400;

/// An inode and its change time in nanoseconds.
type FolderStamp = (u64, i64);
/// No file has it.
const UNSURE: FolderStamp = (0, 0);

fn stamp(at: impl AsFd, path: &Path) -> Option<FolderStamp> {
    let stat = statat(at, path, AtFlags::empty()).ok()?;
    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    Some((
        stat.st_ino as u64,
        stat.st_ctime as i64 * 1_000_000_000 + stat.st_ctime_nsec as i64,
    ))
}

/// A stamp that is about to be kept, unless it is too fresh to be trusted.
fn settled_stamp(path: &Path) -> Option<FolderStamp> {
    let (inode, changed) = stamp(CWD, path)?;
    let parts = (changed / 1_000_000_000, changed % 1_000_000_000);
    Some(if was_settled(parts, jiff::Timestamp::now()) {
        (inode, changed)
    } else {
        UNSURE
    })
}

#[derive(Serialize, Deserialize)]
struct ListedFolder {
    /// From the root, starting with `.`.
    path: String,
    stamp: FolderStamp,
    /// Whether it has a `.git`, and whether it has a `.gitignore`.
    marks: (bool, bool),
    notable: Vec<(String, IgnoreState)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Listing {
    root: PathBuf,
    folders: Vec<ListedFolder>,
    /// The ignore files that it rests on, present or not.
    rule_files: Vec<(PathBuf, Option<FolderStamp>)>,
}

impl Listing {
    /// A listing that holds `folder` as it is now.
    pub fn current(folder: &Path, question: &SearchWalk, store: &Store) -> Option<Self> {
        let file = |root: &Path| {
            let key = format!("{root:?} {:?} {}", question.names, question.enters_ignored);
            store.path(KEPT).join(sha256(key.as_bytes()))
        };
        let kept = folder.ancestors().find_map(|root| {
            let listing: Self =
                postcard::from_bytes(&read_at_most(&file(root), MAX_KEPT_BYTES).ok()?).ok()?;
            let start = listing.name_of(folder)?;
            let is_true = listing
                .rule_files
                .iter()
                .all(|(path, then)| stamp(CWD, path) == *then);
            (is_true && listing.folders.iter().any(|listed| listed.path == start))
                .then_some(listing)
        });
        let mut lister = Lister {
            filter: NameFilter::new(&question.names),
            enters_ignored: question.enters_ignored,
            rules: HashMap::new(),
            began: Instant::now(),
            listed: 0,
        };
        let refreshed = kept.and_then(|mut listing| {
            let changed = listing.changed_folders()?;
            let is_new = !changed.is_empty();
            lister.refresh(&mut listing, changed)?;
            let start = listing.name_of(folder)?;
            listing
                .folders
                .iter()
                .any(|listed| listed.path == start)
                .then_some((listing, is_new))
        });
        let (listing, is_worth_keeping) = match refreshed {
            Some(refreshed) => refreshed,
            None => (lister.list(folder)?, lister.listed > WORTH_KEEPING),
        };
        if is_worth_keeping && let Ok(bytes) = postcard::to_allocvec(&listing) {
            store.prune(KEPT, KEPT_FOR);
            // Without it the next search is slow but right.
            let _ = store.write(file(&listing.root), &bytes, Durability::Unsynced);
        }
        Some(listing)
    }

    fn name_of(&self, folder: &Path) -> Option<String> {
        let relative = folder.strip_prefix(&self.root).ok()?.to_str()?;
        Some(if relative.is_empty() {
            ".".into()
        } else {
            format!("./{relative}")
        })
    }

    /// The paths of the notable entries, from `folder`.
    pub fn entries_below(&self, folder: &Path) -> Vec<(String, IgnoreState)> {
        let start = self.name_of(folder).unwrap_or_default() + "/";
        let entries = self.folders.iter().flat_map(|listed| {
            listed
                .notable
                .iter()
                .map(|(name, state)| (format!("{}/{name}", listed.path), *state))
        });
        entries
            .filter_map(|(path, state)| Some((path.strip_prefix(&start)?.into(), state)))
            .collect()
    }

    fn changed_folders(&self) -> Option<HashSet<String>> {
        let changed = |folders: &[ListedFolder]| {
            // Threads that share a descriptor would contend for it.
            let root = File::open(&self.root).ok()?;
            let has_changed =
                |listed: &&ListedFolder| stamp(&root, listed.path.as_ref()) != Some(listed.stamp);
            Some(
                folders
                    .iter()
                    .filter(has_changed)
                    .map(|listed| listed.path.clone())
                    .collect::<HashSet<_>>(),
            )
        };
        let threads = match self.folders.len() / FOLDERS_PER_THREAD {
            0 | 1 => 1,
            wanted => wanted.min(std::thread::available_parallelism().map_or(1, usize::from)),
        };
        let mut shares = self
            .folders
            .chunks(self.folders.len().div_ceil(threads).max(1));
        let own = shares.next()?;
        std::thread::scope(|scope| {
            let others: Vec<_> = shares.map(|share| scope.spawn(|| changed(share))).collect();
            let mut all = changed(own)?;
            for other in others {
                all.extend(other.join().ok()??);
            }
            Some(all)
        })
    }

    fn watch(&mut self, file: PathBuf) {
        if !self.rule_files.iter().any(|(known, _)| *known == file) {
            let stamp = settled_stamp(&file);
            self.rule_files.push((file, stamp));
        }
    }
}

struct Lister<'a> {
    filter: NameFilter<'a>,
    enters_ignored: bool,
    /// By the root of their work tree.
    rules: HashMap<PathBuf, IgnoreRules>,
    began: Instant,
    listed: usize,
}

impl Lister<'_> {
    fn list(&mut self, root: &Path) -> Option<Listing> {
        let mut listing = Listing {
            root: root.into(),
            ..Listing::default()
        };
        let top = Repository::holding(root);
        for above in root.ancestors().skip(1) {
            // A repository that appears or goes above the root changes which rules apply.
            if top.as_ref().is_some_and(|top| above.starts_with(&top.root)) {
                listing.watch(above.join(".gitignore"));
                listing.watch(above.join(".git/info/exclude"));
            }
        }
        for file in top.iter().flat_map(IgnoreRules::general_files) {
            listing.watch(file);
        }
        self.add(&mut listing, vec![".".into()], &HashSet::new())?;
        Some(listing)
    }

    /// Lists the `changed` folders again. `None` if the ignore rules may have changed with them.
    fn refresh(&mut self, listing: &mut Listing, changed: HashSet<String>) -> Option<()> {
        if changed.is_empty() {
            return Some(());
        }
        let known: HashSet<_> = listing
            .folders
            .iter()
            .map(|listed| listed.path.clone())
            .collect();
        let old = listing
            .folders
            .extract_if(.., |listed| changed.contains(&listed.path));
        let marks: HashMap<_, _> = old.map(|listed| (listed.path, listed.marks)).collect();
        let is_still_there = |path: &String| {
            let path = listing.root.join(path);
            fs::canonicalize(&path).is_ok_and(|real| real == path && real.is_dir())
        };
        let pending = changed.into_iter().filter(is_still_there).collect();
        let first_new = listing.folders.len();
        self.add(listing, pending, &known)?;
        let mut relisted = listing.folders.iter().skip(first_new);
        relisted
            .all(|listed| {
                marks
                    .get(&listed.path)
                    .is_none_or(|then| *then == listed.marks)
            })
            .then_some(())
    }

    /// Lists the `pending` folders, and those below them that are not `known`.
    fn add(
        &mut self,
        listing: &mut Listing,
        pending: Vec<String>,
        known: &HashSet<String>,
    ) -> Option<()> {
        let holder = |path: &String| {
            Repository::holding(&listing.root.join(path).components().collect::<PathBuf>())
        };
        let mut pending: Vec<_> = pending
            .into_iter()
            .map(|path| (holder(&path), path))
            .collect();
        while let Some((mut repository, path)) = pending.pop() {
            let folder: PathBuf = listing.root.join(&path).components().collect();
            let stamp = settled_stamp(&folder)?;
            let entries: Vec<_> = fs::read_dir(&folder).ok()?.collect::<Result<_, _>>().ok()?;
            let entries: Vec<_> = entries
                .iter()
                .map(|entry| (entry.file_name(), entry.file_type()))
                .collect();
            self.listed += entries.len();
            if self.began.elapsed() > MAX_TIME {
                return None;
            }
            let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
            let marks = (has(".git"), has(".gitignore"));
            if marks.0 {
                repository = Repository::at(&folder);
                for file in repository.iter().flat_map(IgnoreRules::general_files) {
                    listing.watch(file);
                }
            }
            if marks.1 {
                listing.watch(folder.join(".gitignore"));
            }
            let (parent, mut notable) = (
                folder.file_name().unwrap_or_default().to_string_lossy(),
                Vec::new(),
            );
            for (name, kind) in entries {
                let kind = kind.ok()?;
                let is_notable =
                    kind.is_symlink() || self.filter.wants(&parent, &name.to_string_lossy());
                if !is_notable && !kind.is_dir() {
                    continue;
                }
                let name = name.into_string().ok()?;
                let state = self.ignore_state(
                    repository.as_ref(),
                    &listing.root,
                    &folder.join(&name),
                    kind.is_dir(),
                );
                let below = format!("{path}/{name}");
                let enters =
                    name != ".git" && (self.enters_ignored || state != IgnoreState::Ignored);
                if kind.is_dir() && enters && !known.contains(&below) {
                    pending.push((repository.clone(), below));
                }
                notable.extend(is_notable.then_some((name, state)));
            }
            listing.folders.push(ListedFolder {
                path,
                stamp,
                marks,
                notable,
            });
        }
        Some(())
    }

    fn ignore_state(
        &mut self,
        repository: Option<&Repository>,
        root: &Path,
        path: &Path,
        is_folder: bool,
    ) -> IgnoreState {
        let Some(repository) = repository else {
            return IgnoreState::Unmentioned;
        };
        let rules = self
            .rules
            .entry(repository.root.clone())
            .or_insert_with(|| IgnoreRules::of(repository));
        let relative = |path: &Path| path.strip_prefix(&repository.root).map(PathBuf::from);
        // A searcher that is given an ignored folder reads what is in it.
        if relative(root).is_ok_and(|root| rules.ignores(&root, true)) {
            return IgnoreState::Included;
        }
        relative(path).map_or(IgnoreState::Unmentioned, |path| {
            rules.state(&path, is_folder)
        })
    }
}
