//! The probes, on a real folder.

use super::walk::{MAX_REPORTED, list};
use super::*;
use crate::wire::Walk;
use std::fs;
use std::os::unix::fs::symlink;

fn ask(path: PathBuf, probe: Probe) -> Option<Finding> {
    let query = Query {
        path: path.to_str().unwrap().into(),
        probe,
    };
    answer(&[query], &mut Resolver::default())
        .pop()
        .map(|answer| answer.finding)
}

fn folder() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    fs::create_dir_all(root.join("a/b")).unwrap();
    fs::write(root.join("a/b/Server.KEY"), "").unwrap();
    for (link, target) in [
        ("deep", "a/b"),
        ("broken", "a/gone"),
        ("loop", "loop"),
        ("null", "/dev/null"),
    ] {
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
        let target = |(real, kind)| {
            Finding::Link(Target {
                real: root.join(real).to_str().unwrap().into(),
                kind,
            })
        };
        assert_eq!(
            ask(root.join(path), Probe::Link),
            expected.map(target),
            "{path}"
        );
    }
    assert_eq!(ask("relative".into(), Probe::Link), None);
}

#[test]
fn only_a_path_with_a_link_on_it_is_a_detour() {
    let (_folder, root) = folder();
    let detours = |start: &str, names: &str| {
        ask(
            root.join(start),
            Probe::Detours(names.split(' ').map(String::from).collect()),
        )
    };
    let leads = |name: &str, real: &str| SymlinkTarget {
        name: name.into(),
        real: root.join(real).display().to_string(),
    };
    let expected = vec![leads("deep/new", "a/b/new"), leads("broken", "a/gone")];
    assert_eq!(
        detours("", "a/b deep/new missing/file broken"),
        Some(Finding::Detours(expected))
    );
    assert_eq!(
        detours("deep", "new"),
        Some(Finding::Detours(vec![leads("new", "a/b/new")]))
    );
    assert_eq!(detours("", "a loop"), None);
}

#[test]
fn a_name_with_a_folder_is_reported_only_there() {
    let (_folder, root) = folder();
    let walk = |start: &str, name: &str| {
        ask(
            root.join(start),
            Probe::Walk(Walk {
                names: vec![name.into()],
                skip: vec![],
                depth: 2,
            }),
        )
    };
    assert_eq!(
        walk("a", "b/server.key"),
        Some(Finding::Walk(vec!["b/Server.KEY".into()]))
    );
    assert_eq!(
        walk("deep", "b/server.key"),
        Some(Finding::Walk(vec!["Server.KEY".into()]))
    );
    assert_eq!(walk("a", "a/server.key"), Some(Finding::Walk(vec![])));
}

#[test]
fn a_walk_reports_links_and_names_within_its_bounds() {
    let (_folder, root) = folder();
    let walk = |depth, skip: &str| Walk {
        names: vec!["s*r*.key".into()],
        skip: vec![skip.into()],
        depth,
    };
    let links = ["broken", "deep", "loop", "null"]
        .map(String::from)
        .to_vec();
    let all = [vec!["a/b/Server.KEY".into()], links.clone()].concat();
    assert_eq!(
        ask(root.clone(), Probe::Walk(walk(3, "c"))),
        Some(Finding::Walk(all))
    );
    assert_eq!(
        ask(root.clone(), Probe::Walk(walk(2, "c"))),
        Some(Finding::Walk(links.clone()))
    );
    assert_eq!(
        ask(root.clone(), Probe::Walk(walk(3, "b"))),
        Some(Finding::Walk(links))
    );
    assert_eq!(list(&root, &walk(3, "c"), &mut 6), None);
    for number in 0..MAX_REPORTED {
        fs::write(root.join(format!("sr{number}.key")), "").unwrap();
    }
    assert_eq!(ask(root, Probe::Walk(walk(1, "c"))), None);
}
