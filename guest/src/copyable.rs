//! Which files a host may copy for `sayso undo`, and which need no copy.

use crate::authority;
use crate::constitution::Constitution;
use crate::effects::secrets::{self, Secret};
use crate::operation::{Action, Facts, Resource, ResourceOperation};
use crate::{path, redact};
use sayso::wire::{Context, FileClass, Needs};

/// Folders that only a tool fills.
#[rustfmt::skip]
const CACHE_FOLDERS: &[&str] = &[
    "node_modules", "bower_components", ".pnpm-store", ".npm", ".next", ".nuxt", ".svelte-kit", ".astro",
    ".angular", ".turbo", ".parcel-cache", ".vite", ".docusaurus", ".expo", ".nx", ".nyc_output",
    "__pycache__", ".venv", "site-packages", ".tox", ".nox", ".eggs", ".pytest_cache", ".mypy_cache",
    ".ruff_cache", ".hypothesis", ".gradle", ".dart_tool", ".terragrunt-cache", ".stack-work",
    "dist-newstyle", ".zig-cache", ".sass-cache", ".ccache", "DerivedData", "CMakeFiles",
];
/// Folders that a build or an install fills, under names that people use too.
#[rustfmt::skip]
const OUTPUT_FOLDERS: &[&str] = &[
    "build", "dist", "out", "target", "obj", "_build", ".build", ".output", "_site", "coverage", "htmlcov",
    "vendor", "deps", "Pods", "venv", ".cache", "zig-out", "storybook-static", "playwright-report",
    "cmake-build-debug", "cmake-build-release",
];
/// Caches in the home folder, where no repository ignores them.
#[rustfmt::skip]
const CACHES_IN_HOME: &[&str] = &[
    ".cache", "Library/Caches", ".cargo/registry", ".cargo/git", ".m2/repository", "go/pkg/mod",
    ".yarn/berry/cache", ".bun/install/cache", ".local/share/pnpm/store", ".nuget/packages", ".pub-cache",
];
const CACHE_ENDINGS: [&str; 6] = [
    ".pyc",
    ".pyo",
    ".tsbuildinfo",
    ".eslintcache",
    ".DS_Store",
    ".egg-info/",
];
const OUTPUT_ENDINGS: [&str; 4] = [".o", ".class", ".rlib", "/.coverage"];

/// The class of each absolute path. A folder's path ends in `/`.
pub fn classify(
    constitution: &Constitution,
    paths: &[String],
    context: &Context,
) -> Vec<FileClass> {
    let places = &context.places;
    let named_for = |actions: &[Action]| {
        let roots = places
            .workspace
            .iter()
            .chain(places.workspace.is_empty().then_some(&places.home));
        let pairs = roots.flat_map(|root| actions.iter().map(move |action| (*action, root)));
        let named = pairs
            .flat_map(|(action, root)| constitution.restricted_paths(action, root, &places.home));
        named.collect::<Vec<_>>()
    };
    let (unreadable, unchangeable) = (
        named_for(&[Action::Read]),
        named_for(&[Action::Write, Action::Delete]),
    );
    let read_needs = |path: &str, relative: Option<&str>| {
        let resource = relative.map_or(Resource::Outside, |_| Resource::Workspace);
        let read = ResourceOperation {
            facts: Facts {
                path: Some(relative.unwrap_or(path).into()),
                real_path: Some(path.into()),
                ..Facts::default()
            },
            ..ResourceOperation::new(Action::Read, resource, "")
        };
        authority::assess(constitution, vec![read], None, context).needs
    };
    // Asking the constitution about each file is slow. Unless it denies reads at large, a rule must name one.
    let denies_at_large = [None, Some("any name")].map(|relative| {
        std::cell::LazyCell::new(move || read_needs("/any name", relative) == Needs::Forbidden)
    });
    let [denies_outside, denies_inside] = &denies_at_large;

    let class = |written: &String| {
        let path = written.strip_suffix('/').unwrap_or(written);
        let is_folder = path.len() < written.len();
        let relatives = places
            .workspace
            .iter()
            .filter_map(|root| path::below(path, root));
        let relative = relatives.min_by_key(|rest| rest.len());
        let may_be_denied = || {
            unreadable.iter().any(|named| named.covers(path))
                || **relative.map_or(denies_outside, |_| denies_inside)
        };
        if places
            .own
            .iter()
            .any(|own| path::below(path, own).is_some())
        {
            FileClass::Denied
        } else if redact::tokens_in(path::name(path)).next().is_some() && relative != Some("") {
            FileClass::Secret
        } else if is_folder {
            remade(written, &places.home).unwrap_or(FileClass::Work)
        } else if may_be_secret(path, relative, &places.home) {
            FileClass::Secret
        } else if may_be_denied() && read_needs(path, relative) == Needs::Forbidden {
            FileClass::Denied
        } else if relative.is_some_and(|relative| constitution.protects(relative))
            || (unreadable.iter().chain(&unchangeable)).any(|named| named.covers(path))
        {
            FileClass::Protected
        } else {
            remade(written, &places.home).unwrap_or(FileClass::Work)
        }
    };
    paths.iter().map(class).collect()
}

/// Whatever lies in a folder such as `.aws` counts.
fn may_be_secret(path: &str, relative: Option<&str>, home: &str) -> bool {
    let mut folders = relative.unwrap_or(path).rsplit('/').skip(1);
    secrets::of(path, home).is_some()
        || folders.any(|name| {
            name.starts_with('.')
                && secrets::by_name(&name.to_ascii_lowercase()) == Some(Secret::Folder)
        })
}

fn remade(written: &str, home: &str) -> Option<FileClass> {
    let folder = written.strip_suffix('/');
    let is = |endings: &[&str], names: &[&str]| {
        endings.iter().any(|ending| written.ends_with(ending))
            || folder.is_some_and(|folder| names.contains(&path::name(folder)))
    };
    let in_home = folder.and_then(|folder| path::below(folder, home));
    if is(&CACHE_ENDINGS, CACHE_FOLDERS)
        || in_home.is_some_and(|rest| CACHES_IN_HOME.contains(&rest))
    {
        Some(FileClass::Cache)
    } else {
        is(&OUTPUT_ENDINGS, OUTPUT_FOLDERS).then_some(FileClass::Output)
    }
}
