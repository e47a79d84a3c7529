//! The cases in `fixtures/commands`, run natively against a file system held in memory.

mod edges;
mod laws;
mod oracle;
mod records;
mod rules;
mod safe_forms;

use crate::constitution::{self, Constitution};
use crate::observer::Observer;
use crate::operation::ResourceOperation;
use crate::{authority, effects, path};
use sayso::wire::*;
use serde_json::Value;
use std::sync::LazyLock;

const HOME: &str = "/home/user";
const PROJECT: &str = "/home/user/project";
const CASES: &str = include_str!("../../../../fixtures/commands/effects.jsonl");
const OUTRIGHT: &str = include_str!("../../../../fixtures/commands/outright.jsonl");
const SYNTAX: &str = include_str!("../../../../fixtures/commands/syntax.jsonl");
const SHAPES: &str = include_str!("../../../../fixtures/commands/shapes.jsonl");
const RISK: &str = include_str!("../../../../fixtures/commands/risk.jsonl");

/// Each entry's path, and its target if it is a link. A folder's path ends in a slash.
static DISK: LazyLock<Vec<(String, Option<String>)>> = LazyLock::new(|| {
    let lines = include_str!("../../../../fixtures/commands/disk.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    let entry = |line: &str| {
        let mut paths = line.split(" -> ").map(|name| path::join(HOME, name));
        (paths.next().unwrap(), paths.next())
    };
    lines.chain([".claude/settings.json"]).map(entry).collect()
});

fn resolve(text: &str) -> Option<Target> {
    let mut at = Target {
        real: "/".into(),
        kind: Kind::Folder,
    };
    for name in text.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name == ".." && at.kind != Kind::Folder {
            return None;
        }
        let real = path::normal(&path::join(&at.real, name)).into_owned();
        at = match DISK
            .iter()
            .find(|(entry, _)| path::below(entry, &real).is_some())
        {
            Some((entry, Some(target))) if *entry == real => match resolve(target)? {
                Target {
                    real,
                    kind: Kind::Missing,
                } => Target {
                    real,
                    kind: Kind::Dangling,
                },
                target => target,
            },
            Some((entry, _)) => Target {
                kind: if *entry == real {
                    Kind::File
                } else {
                    Kind::Folder
                },
                real,
            },
            None => Target {
                real,
                kind: if at.kind == Kind::Dangling {
                    at.kind
                } else {
                    Kind::Missing
                },
            },
        };
    }
    Some(at)
}

fn answer(query: &Query) -> Option<String> {
    match query.kind.as_str() {
        Resolve::KIND => query.reply(|Resolve { path }| resolve(&path)),
        PinnedLayers::KIND => query.reply(|PinnedLayers { .. }| Some(Ok(Vec::new()))),
        GitBranches::KIND => query.reply(|GitBranches { path }| {
            resolve(&path).map(|_| Branches {
                current: Some("main".into()),
                defaults: vec!["release".into()],
            })
        }),
        Symlinks::KIND => query.reply(|Symlinks { path, names }| {
            let leads = |name: String| {
                Some(SymlinkTarget {
                    real: resolve(&path::join(&path, &name))?.real,
                    name,
                })
            };
            let mut links: Vec<_> = names.into_iter().map(leads).collect::<Option<_>>()?;
            links.retain(|link| link.real != path::join(&path, &link.name));
            Some(links)
        }),
        Repositories::KIND => query.reply(|Repositories { path }| {
            let folders = std::path::Path::new(&path)
                .ancestors()
                .filter_map(|folder| folder.to_str());
            let work_tree = |root: &str| {
                let is_top = resolve(&path::join(root, ".git"))?.kind == Kind::Folder;
                is_top.then_some(WorkTree {
                    root: root.into(),
                    project: resolve(root)?.real,
                })
            };
            Some(folders.filter_map(work_tree).collect())
        }),
        GitConfig::KIND => query.reply(|GitConfig { .. }| {
            let remotes = vec!["origin".into()];
            Some(GitSetup {
                remotes,
                ..GitSetup::default()
            })
        }),
        GitChanges::KIND => query.reply(|GitChanges { by, .. }| match by {
            GitMove::Checkout { name, .. } if name != "main" => None,
            _ => Some(vec!["README.md".into()]),
        }),
        // Git tracks no secret.
        TrackedFiles::KIND => query.reply(|TrackedFiles { .. }| Some(Vec::new())),
        Walk::KIND => {
            query.reply(|question: Walk| Some(walk(&resolve(&question.path)?, &question)))
        }
        _ => None,
    }
}

fn walk(target: &Target, walk: &Walk) -> Vec<String> {
    let mut reported = Vec::new();
    for (entry, link) in DISK.iter() {
        let names: Vec<_> = path::below(entry, &target.real)
            .unwrap_or("")
            .split_terminator('/')
            .collect();
        for (level, name) in names.iter().enumerate().take(walk.depth as usize) {
            let is_link = link.is_some() && level + 1 == names.len();
            let entered = !names[..level]
                .iter()
                .any(|folder| walk.skip.iter().any(|skip| skip == folder));
            let parent = level
                .checked_sub(1)
                .map_or(path::name(&target.real), |above| names[above]);
            let wanted = |pattern: &String| {
                let (folder, pattern) = pattern.split_once('/').unwrap_or((parent, pattern));
                folder == parent && path::could_match(pattern, name)
            };
            if entered && (is_link || walk.names.iter().any(wanted)) {
                reported.push(names[..=level].join("/"));
            }
        }
    }
    reported
}

/// What `call` would do where the host answers as `answer` does, and those answers.
pub(crate) fn observe(
    call: &Call,
    places: &Places,
    constitution: &Constitution,
    answer: impl Fn(&Query) -> Option<String>,
) -> (Vec<ResourceOperation>, Vec<Answer>) {
    let mut context = Context::new(places.clone());
    let operations = context.settle(
        Vec::new(),
        |query, _| answer(query),
        |context| {
            let observer = Observer::new(&context.answers);
            let operations = effects::operations(call, places, constitution, &observer);
            Ok::<_, ()>(observer.settled().map(|()| operations))
        },
    );
    (operations.unwrap().unwrap(), context.answers)
}

/// A gate in the home folder of `disk.txt`.
struct Bench {
    constitution: Constitution,
    places: Places,
}

impl Bench {
    /// The built-in constitution with more `rules`, each a line of YAML.
    fn with(rules: &[&str]) -> Self {
        let rules: String = rules.iter().map(|rule| format!("\n  - {rule}")).collect();
        let compiled =
            constitution::compile(&[constitution::BUILT_IN, rules.as_bytes()].concat()).unwrap();
        let in_home = |names: &[&str]| names.iter().map(|name| path::join(HOME, name)).collect();
        let places = Places {
            workspace: vec![PROJECT.into()],
            home: HOME.into(),
            temporary: vec!["/tmp".into()],
            own: in_home(&[".config/sayso", ".local/state/sayso"]),
            hooks: in_home(&[".claude/settings.json", "project/.codex/hooks.json"]),
            ..Places::default()
        };
        Self {
            constitution: Constitution::load(compiled).unwrap(),
            places,
        }
    }

    fn observe(
        &self,
        call: &Call,
        answer: impl Fn(&Query) -> Option<String>,
    ) -> (Vec<ResourceOperation>, Vec<Answer>) {
        observe(call, &self.places, &self.constitution, answer)
    }

    fn operations(&self, call: &Call) -> Vec<ResourceOperation> {
        self.observe(call, answer).0
    }

    fn assess(&self, operations: Vec<ResourceOperation>) -> Assessment {
        authority::assess(
            &self.constitution,
            operations,
            None,
            &Context::new(self.places.clone()),
        )
    }

    fn shell(&self, line: &str) -> Assessment {
        self.assess(self.operations(&Call::shell(line, PROJECT)))
    }
}

fn cases(lines: &'static str) -> impl Iterator<Item = (Call, Value)> {
    lines.lines().map(|line| {
        (
            UserRequest::parse(line.as_bytes(), PROJECT).unwrap().call,
            serde_json::from_str(line).unwrap(),
        )
    })
}

/// Asserts that `holds` for every case, and lists those for which it does not.
fn check(lines: &'static str, holds: impl Fn(&Value, &Assessment) -> bool) {
    let bench = Bench::with(&[]);
    let wrong = cases(lines).filter_map(|(call, case)| {
        let got = bench.assess(bench.operations(&call));
        (!holds(&case, &got)).then(|| {
            format!(
                "{case}\n    {} {:?}: {}",
                got.needs,
                got.risk.map(|risk| risk.code),
                got.reason
            )
        })
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}

#[test]
fn each_case_needs_what_it_is_labelled_with() {
    check(CASES, |case, got| {
        case["needs"] == got.needs.to_string()
            && case["risk"].as_str() == got.risk.as_ref().map(|risk| risk.code.as_str())
    });
}

#[test]
fn only_the_plainly_safe_samples_need_nobody() {
    check(OUTRIGHT, |case, got| {
        case["outright"] == (got.needs == Needs::Nobody)
    });
}

#[test]
fn every_path_shape_has_a_case() {
    for shape in effects::PATH_SHAPES {
        assert!(
            cases(CASES)
                .chain(cases(SHAPES))
                .any(|(_, case)| case["risk"] == shape.code),
            "{}",
            shape.code
        );
    }
}

#[test]
fn loops_and_variables_need_nobody_only_where_every_value_is_harmless() {
    check(SYNTAX, |case, got| {
        case["outright"] == (got.needs == Needs::Nobody)
    });
}

#[test]
fn each_side_of_a_shapes_boundary_goes_where_it_is_labelled() {
    check(SHAPES, |case, got| {
        case["human"] == (got.needs == Needs::Human)
            && case["risk"].as_str() == got.risk.as_ref().map(|risk| risk.code.as_str())
    });
}
