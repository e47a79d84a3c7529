//! The probes, on a real folder.

use super::walk::{MAX_REPORTED, list};
use super::*;

use std::fs;
use std::os::unix::fs::symlink;

fn ask<Q: QueryKind>(question: Q) -> Option<Q::Value> {
    let value = Probe::new(&mut Resolver::default()).answer(&question.to_query())?;
    Some(serde_json::from_str(&value).unwrap())
}

fn text(path: PathBuf) -> String {
    path.to_str().unwrap().into()
}

fn strings(words: &str) -> Vec<String> {
    words.split_whitespace().map(String::from).collect()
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
        let target = |(real, kind)| Target {
            real: text(root.join(real)),
            kind,
        };
        assert_eq!(
            ask(Resolve {
                path: text(root.join(path))
            }),
            expected.map(target),
            "{path}"
        );
    }
    assert_eq!(
        ask(Resolve {
            path: "relative".into()
        }),
        None
    );
}

#[test]
fn only_a_path_with_a_link_on_it_leads_elsewhere() {
    let (_folder, root) = folder();
    let links = |start: &str, names: &str| {
        ask(Symlinks {
            path: text(root.join(start)),
            names: strings(names),
        })
    };
    let leads = |name: &str, real: &str| SymlinkTarget {
        name: name.into(),
        real: text(root.join(real)),
    };
    let expected = vec![leads("deep/new", "a/b/new"), leads("broken", "a/gone")];
    assert_eq!(
        links("", "a/b deep/new missing/file broken"),
        Some(expected)
    );
    assert_eq!(links("deep", "new"), Some(vec![leads("new", "a/b/new")]));
    assert_eq!(links("", "a loop"), None);
}

#[test]
fn a_name_with_a_folder_is_reported_only_there() {
    let (_folder, root) = folder();
    let walk = |start: &str, name: &str| {
        ask(Walk {
            path: text(root.join(start)),
            names: strings(name),
            skip: vec![],
            depth: 2,
        })
    };
    assert_eq!(walk("a", "b/server.key"), Some(strings("b/Server.KEY")));
    assert_eq!(walk("deep", "b/server.key"), Some(strings("Server.KEY")));
    assert_eq!(walk("a", "a/server.key"), Some(vec![]));
}

#[test]
fn a_walk_reports_links_and_names_within_its_bounds() {
    let (_folder, root) = folder();
    let walk = |depth, skip: &str| Walk {
        path: text(root.clone()),
        names: strings("s*r*.key"),
        skip: strings(skip),
        depth,
    };
    let links = strings("broken deep loop null");
    let all = [strings("a/b/Server.KEY"), links.clone()].concat();
    assert_eq!(ask(walk(3, "c")), Some(all));
    assert_eq!(ask(walk(2, "c")), Some(links.clone()));
    assert_eq!(ask(walk(3, "b")), Some(links));
    assert_eq!(list(&root, &walk(3, "c"), &mut 6), None);
    for number in 0..MAX_REPORTED {
        fs::write(root.join(format!("sr{number}.key")), "").unwrap();
    }
    assert_eq!(ask(walk(1, "c")), None);
}

#[test]
fn a_work_tree_belongs_to_a_project_only_if_that_lists_it() {
    let (_folder, root) = folder();
    let entry = root.join("a/.git/worktrees/w");
    for (tree, is_listed) in [("a/b/w", true), ("a/b/claims", false)] {
        fs::create_dir_all(&entry).unwrap();
        fs::create_dir(root.join(tree)).unwrap();
        fs::write(
            root.join(tree).join(".git"),
            format!("gitdir: {}\n", entry.display()),
        )
        .unwrap();
        fs::write(entry.join("commondir"), "../..").unwrap();
        fs::write(entry.join("gitdir"), text(root.join("a/b/w/.git"))).unwrap();
        let held = |top: &str, project: &str| WorkTree {
            root: text(root.join(top)),
            project: text(root.join(project)),
        };
        let found = ask(Repositories {
            path: text(root.join(tree).join("new/file")),
        })
        .unwrap();
        assert_eq!(
            found[..2],
            [
                held(tree, if is_listed { "a" } else { tree }),
                held("a", "a")
            ]
        );
    }
}

#[test]
fn an_unknown_kind_gets_no_answer() {
    let query = Query {
        kind: "weather".into(),
        ..Resolve { path: "/".into() }.to_query()
    };
    assert_eq!(Probe::new(&mut Resolver::default()).answer(&query), None);
}
