//! The folders outside the workspace that are there for an agent to use. Rules know them by the fact `area`.

use crate::path;
use sayso::wire::Places;

/// Where package managers and toolchains keep sources, in the home folder. Their configs and tokens lie beside
/// these folders, never in them.
const DEPENDENCIES_IN_HOME: &[&str] = &[
    ".cargo/registry",
    ".cargo/git/checkouts",
    ".rustup/toolchains",
    "go/pkg/mod",
    ".m2/repository",
    ".gradle/caches/modules-2",
    ".ivy2/cache",
    ".nuget/packages",
    ".pub-cache/hosted",
    ".bun/install/cache",
    ".gem/ruby",
    ".local/share/gem",
    ".cabal/packages",
    ".hex/packages",
];
const DEPENDENCIES_IN_SYSTEM: &[&str] = &[
    "/usr/include",
    "/usr/local/include",
    "/usr/local/go/src",
    "/usr/share/doc",
];
/// Folders of installed packages, wherever they are.
const PACKAGE_FOLDERS: &[&str] = &["node_modules", "site-packages", "dist-packages"];

/// The area that holds `real`, a resolved path outside the workspace.
pub fn of(real: &str, places: &Places) -> Option<&'static str> {
    let lies_in = |folders: &[String]| {
        folders
            .iter()
            .any(|folder| path::below(real, folder).is_some())
    };
    let in_any = |path: &str, folders: &[&str]| {
        folders
            .iter()
            .any(|folder| path::below(path, folder).is_some())
    };
    let is_dependency = path::below(real, &places.home)
        .is_some_and(|rest| in_any(rest, DEPENDENCIES_IN_HOME))
        || in_any(real, DEPENDENCIES_IN_SYSTEM)
        || real.split('/').any(|name| PACKAGE_FOLDERS.contains(&name));
    // A user who adds home or the root to a session has not offered every file in it.
    let is_added = |folder: &String| {
        path::below(real, folder).is_some() && path::below(&places.home, folder).is_none()
    };
    let areas = [
        ("plans", lies_in(&places.plans)),
        ("notes", lies_in(&places.notes)),
        ("added", places.added.iter().any(is_added)),
        ("dependency", is_dependency),
    ];
    areas
        .into_iter()
        .find_map(|(area, holds)| holds.then_some(area))
}
