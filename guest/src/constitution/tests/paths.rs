//! Which paths a pattern protects.

use super::{BUILT_IN, Constitution, file, load};

fn protecting(pattern: &str) -> Constitution {
    load(&format!("{}protected_surfaces: ['{pattern}']", file(&[])))
}

#[test]
fn patterns_cover_what_they_name_however_it_is_spelled() {
    let cases: [(&str, &[&str], &[&str]); 11] = [
        (
            "rules/**",
            &[
                "rules",
                "rules/",
                "rules/a/b",
                "RULES/a",
                "./rules//a",
                "x/../rules/a",
                "rules\\a",
                "ruleſ/a",
                "rules/a\nb",
            ],
            &["rules-old/a", "docs/rules/a", "rules/../a", "", "."],
        ),
        (
            "rules",
            &["rules/a", "rules/a\\..\\..\\b", "x\\..\\rules"],
            &["rule", "rules.md"],
        ),
        ("./Rules/", &["rules/a"], &["a"]),
        (
            "a/**/key/**",
            &["a/key", "a/key/x", "a/b/c/key/x", "a/keys/key"],
            &["a/monkey/x", "a/keys", "key"],
        ),
        (
            "**/.git",
            &[".git", ".git/config", "a/b/.GIT/hooks/x"],
            &[".gitignore", "a.git", "a/.github"],
        ),
        (
            "bin/check_*.py",
            &["bin/check_.py", "bin/check_a/b.py", "bin/check_a.pyc.py"],
            &["bin/check_a.pyc", "check_a.py"],
        ),
        ("a**/b", &["a/b", "ax/y/b"], &["ab"]),
        (
            "v?/[a-c][!0-9]",
            &["v1/bx", "vé/BX"],
            &["v/ax", "v1/dx", "v1/a1"],
        ),
        ("[[]x[]]", &["[x]"], &["x"]),
        ("**", &["a", "a/b"], &[]),
        (
            "unrelated",
            &[
                ".sayso",
                ".Sayso/constitution.yaml",
                "../a",
                "a/../../b",
                "/etc/hosts",
                "..\\a",
            ],
            &[".saysoo", "a..b"],
        ),
    ];
    for (pattern, protected, open) in cases {
        let constitution = protecting(pattern);
        protected
            .iter()
            .for_each(|path| assert!(constitution.protects(path), "{pattern} must cover {path}"));
        open.iter().for_each(|path| {
            assert!(
                !constitution.protects(path),
                "{pattern} must not cover {path}"
            )
        });
    }
}

/// Tries every way to match, where the real matcher retries only its last wildcard.
fn naive(pattern: &[u8], path: &[u8], at_name: bool) -> bool {
    let rests = || (0..=path.len()).map(|at| (at, &path[at..]));
    match pattern {
        [] => matches!(path, [] | [b'/', ..]),
        [b'*', b'*', b'/', rest @ ..] if at_name => {
            rests().any(|(at, tail)| (at == 0 || path[at - 1] == b'/') && naive(rest, tail, true))
        }
        [b'*', rest @ ..] => rests().any(|(_, tail)| naive(rest, tail, false)),
        [first, rest @ ..] => {
            path.first()
                .is_some_and(|found| [b'?', *found].contains(first))
                && naive(rest, &path[1..], *first == b'/')
        }
    }
}

#[test]
fn the_matcher_agrees_with_a_naive_one() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut join = |names: &[&str]| {
        (0..rng.usize(1..5))
            .map(|_| *rng.choice(names).unwrap())
            .collect::<Vec<_>>()
            .join("/")
    };
    for _ in 0..400 {
        let pattern = join(&["a", "b", "ab", "**", "*", "a*", "*b", "?", "a**"]) + "/a";
        let constitution = protecting(&pattern);
        for path in (0..40).map(|_| join(&["a", "b", "ab", "ba", "a/a"])) {
            assert_eq!(
                constitution.protects(&path),
                naive(pattern.as_bytes(), path.as_bytes(), true),
                "{pattern} {path}"
            );
        }
    }
}

#[test]
fn roots_are_the_whole_names_before_any_wildcard() {
    for (pattern, root) in [
        ("a/b/**", Some("a/b")),
        ("a/b*/c", Some("a")),
        ("**/.git", Some(".git")),
        ("*.pem", None),
    ] {
        assert_eq!(
            protecting(pattern).protected_roots().collect::<Vec<_>>(),
            [".sayso"].into_iter().chain(root).collect::<Vec<_>>()
        );
    }
}

#[test]
fn the_built_in_constitution_protects_what_runs_later_and_not_sources() {
    let constitution = load(str::from_utf8(BUILT_IN).unwrap());
    for path in [
        ".git/hooks/pre-commit",
        ".git/config",
        ".github/workflows/ci.yml",
        ".claude/settings.local.json",
        ".mcp.json",
        ".envrc",
    ] {
        assert!(constitution.protects(path), "{path}");
    }
    for path in [
        "src/main.rs",
        ".gitignore",
        ".github/ISSUE_TEMPLATE/bug.md",
        "CLAUDE.md",
        "docs/hooks.md",
    ] {
        assert!(!constitution.protects(path), "{path}");
    }
}

#[test]
fn a_denied_folder_covers_its_contents_and_an_allowed_one_does_not() {
    let rule = |id: &str, effect: &str, path: &str| {
        format!(
            "rule_id: {id}, effect: {effect}, actors: [coding_agent], actions: [delete], \
             resources: [workspace], conditions: {{path: {path}}}"
        )
    };
    // With few rules they are tried in turn, and with many they are looked up.
    for others in [0, 9] {
        let mut rules = vec![
            rule("no", "deny", "[data, /srv/db/]"),
            rule("yes", "allow", "out"),
        ];
        rules.extend((0..others).map(|n| rule(&format!("r{n}"), "deny", &format!("f{n}"))));
        let rules: Vec<_> = rules.iter().map(String::as_str).collect();
        let constitution = super::load(&super::built_in_with(&rules));
        for (path, matched) in [
            ("data", Some("no")),
            ("data/a/b.csv", Some("no")),
            ("/srv/db", Some("no")),
            ("/srv/db/a", Some("no")),
            ("database", None),
            ("src/data", None),
            ("out", Some("yes")),
            ("out/a", None),
        ] {
            let triple = ["coding_agent", "delete", "workspace"];
            let record = super::decide(&constitution, triple, serde_json::json!({"path": path}));
            assert_eq!(record.matched_rule.as_deref(), matched, "{path}");
        }
        let restricts = |action, path| {
            (constitution.restricted_paths(action, "/work", "/home/u"))
                .any(|named| named.covers(path))
        };
        assert!(restricts(crate::operation::Action::Delete, "/work/data/a"));
        assert!(restricts(crate::operation::Action::Delete, "/srv/db"));
        assert!(!restricts(crate::operation::Action::Delete, "/work/out"));
        assert!(!restricts(crate::operation::Action::Read, "/work/data"));
    }
}
