//! The gate's part in keeping copies: it lends the component's knowledge of files to [`crate::undo`].

use super::{Gate, Options};
use crate::undo::{Choice, Copier, CopyStore};
use crate::wire::{Call, Config, FileClass, Keep, Kept, Restores, excerpt};
use crate::workspace::{Repository, Workspace};
use anyhow::Result;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// The most paths that the component is asked about at once.
const BATCH: usize = 1000;
/// The most characters of a call that its copy repeats.
const MAX_CALL_TEXT: usize = 200;

impl Gate {
    /// An embedder with a log of its own has not asked for anything in the state folder.
    fn keeps_copies(&self) -> bool {
        self.config().file.undo && self.options().log.is_none()
    }

    /// The copies of the work tree that holds `folder`, or else of the one that the session started in.
    pub fn copies(&self, folder: &Path) -> CopyStore {
        let roots = &self.options().workspace.roots;
        let folder = crate::probe::real_path(folder).unwrap_or_default();
        let holding = roots.iter().filter(|root| folder.starts_with(root));
        let root = holding.max_by_key(|root| root.as_os_str().len());
        self.copies_of(root.or(roots.first()).map(AsRef::as_ref))
    }

    fn copies_of(&self, root: Option<&Path>) -> CopyStore {
        let store = CopyStore::new(self.0.store.clone(), root, self.config().file.undo_limits);
        match self.config().consent {
            // Its limits may be wider than the defaults that stand in for them.
            Config::Invalid(_) => store.without_sweeps(),
            Config::Absent | Config::Valid(_) => store,
        }
    }

    /// Lends `work` a copier that leaves out what the module and the constitution in force say.
    pub fn with_copier<T>(&self, store: &CopyStore, work: impl FnOnce(&mut Copier) -> T) -> T {
        let mut others = OtherProjects::default();
        let mut classify = |paths: &[String]| {
            let mut classes = self.classify(paths)?;
            others.add_denials(self, paths, &mut classes);
            Ok(classes)
        };
        work(&mut Copier {
            rules: serde_json::to_string(self.digests()).unwrap_or_default(),
            classify: &mut classify,
            store,
        })
    }

    fn classify(&self, paths: &[String]) -> Result<Vec<FileClass>> {
        let context = self.context();
        let mut classes = Vec::with_capacity(paths.len());
        for batch in paths.chunks(BATCH) {
            let size = batch.iter().map(String::len).sum();
            let (some,): (Vec<FileClass>,) = self.with_instance(|instance| {
                instance.invoke("gate", "classify-files", size, (batch, &context))
            })?;
            classes.extend(some);
        }
        Ok(classes)
    }

    /// Copies the unsaved work around `folder`, so that `sayso undo` can bring back whatever the turn that
    /// begins destroys. Call it at each prompt of the user's, before the agent goes on.
    pub fn keep_unsaved_work(&self, folder: &Path) -> Result<()> {
        let store = self.copies(folder);
        if self.keeps_copies() && !self.options().workspace.roots.is_empty() {
            self.with_copier(&store, |copier| copier.before_prompt())?;
        }
        if self.options().log.is_none() {
            store.expire();
        }
        Ok(())
    }

    /// `call` is redacted. Without one, nothing is copied.
    pub(super) fn answer_keep(&self, keep: &Keep, call: Option<&Call>) -> Option<Kept> {
        if !self.keeps_copies() {
            return None;
        }
        let store = self.copies(Path::new(call.map_or("/", |call| &call.cwd)));
        let summary = call.map(Call::summary);
        let text = summary.as_ref().map(|text| excerpt(text, MAX_CALL_TEXT));
        self.with_copier(&store, |copier| copier.before_call(keep, text.as_deref()))
            .ok()
    }

    pub(super) fn answer_restores(&self, question: &Restores) -> Option<Vec<String>> {
        let folder = Path::new(&question.folder);
        let workspace = Workspace::find(folder, &self.options().dirs.home);
        let store = self.copies_of(workspace.roots.first().map(AsRef::as_ref));
        let choice = Choice::new(&store, folder, &question.operands, false).ok()?;
        let plan = choice.plan().ok()?;
        let changes = plan.iter().flat_map(|plan| plan.possible());
        let paths = changes.map(|change| change.file.path().to_string_lossy().into());
        Some(paths.take(Restores::MAX_PATHS + 1).collect())
    }
}

/// The repositories other than the session's that hold files, whose own pinned rules count too.
#[derive(Default)]
struct OtherProjects {
    /// For each folder that has been seen, the other repository that holds it.
    roots: HashMap<PathBuf, Option<PathBuf>>,
}

impl OtherProjects {
    fn add_denials(&mut self, gate: &Gate, paths: &[String], classes: &mut [FileClass]) {
        let options = gate.options();
        let mut by_root: BTreeMap<PathBuf, (Vec<String>, Vec<&mut FileClass>)> = BTreeMap::new();
        for (path, class) in paths.iter().zip(classes) {
            let is_open =
                !path.ends_with('/') && !matches!(class, FileClass::Secret | FileClass::Denied);
            let Some(folder) = Path::new(path).parent().filter(|_| is_open) else {
                continue;
            };
            let root = self.roots.entry(folder.into()).or_insert_with(|| {
                let root = Repository::holding(folder).map(|repository| repository.root);
                root.filter(|root| !options.workspace.roots.contains(root))
            });
            if let Some(root) = root {
                let (paths, classes) = by_root.entry(root.clone()).or_default();
                paths.push(path.clone());
                classes.push(class);
            }
        }
        for (root, (paths, classes)) in by_root {
            let theirs = Gate::open(Options {
                workspace: Workspace::find(&root, &options.dirs.home),
                constitution: None,
                pin: None,
                ..options.clone()
            });
            // Rules that cannot be read may deny anything.
            let theirs = theirs.and_then(|gate| gate.classify(&paths));
            let theirs = theirs.unwrap_or_else(|_| vec![FileClass::Denied; paths.len()]);
            for (class, theirs) in classes.into_iter().zip(theirs) {
                if matches!(theirs, FileClass::Denied | FileClass::Protected) {
                    *class = theirs;
                }
            }
        }
    }
}
