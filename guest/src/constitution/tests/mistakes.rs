//! Files that must not load, each with its message, the text that it underlines and its help.

use super::{HEAD, compile, file, rule};

/// Each mistake as `message | underlined text | help`.
#[track_caller]
fn mistakes(yaml: &str) -> Vec<String> {
    let describe = |mistake: sayso::wire::Diagnostic| {
        let text = yaml.trim_start_matches('\u{feff}');
        let underlined = mistake.span.map_or("", |span| {
            text.get(span.start as usize..span.end as usize).unwrap()
        });
        format!(
            "{} | {underlined} | {}",
            mistake.message,
            mistake.help.unwrap_or_default()
        )
    };
    compile(yaml.as_bytes())
        .expect_err(yaml)
        .into_iter()
        .map(describe)
        .collect()
}

#[test]
fn each_mistake_has_one_message() {
    let good = file(&[&rule("r", "allow", "{ok: true}")]);
    for (old, new, expected) in [
        (
            "1.0.0",
            "1.1.0",
            "`schema_version` cannot be `1.1.0` | 1.1.0 | did you mean `1.0.0`?",
        ),
        (
            "2.1.0",
            "2.1",
            "`constitution_version` is a number with a fraction, and must be a string | constitution_version | put it in quotes",
        ),
        (
            "effective",
            "efective",
            "`lifecycle_state` cannot be `efective` | efective | did you mean `effective`?",
        ),
        (
            "rules:",
            "default_effect: allow\nrules:",
            "`default_effect` cannot be `allow` | allow | it must be `deny`",
        ),
        (
            "rules:",
            "rulez:",
            "the constitution has an unknown key `rulez` | rulez | did you mean `rules`?",
        ),
        (
            "rules:",
            "actions: [x]\nrules:",
            "the constitution repeats `actions` | actions | keep one of them",
        ),
        (
            "rules:",
            "emergency_controls: {a: 1, a: 2}\nrules:",
            "`emergency_controls` repeats `a` | a | keep one of them",
        ),
        (
            "human_maintainer: {}, ",
            "",
            "`actor_classes` lacks `human_maintainer` | bot | add `human_maintainer: {automated: false}`",
        ),
        (
            "maintainer: {}",
            "maintainer: {automated: true}",
            "`human_maintainer` cannot be automated | automated | ",
        ),
        (
            "conditions",
            "conditons",
            "rule `r` has an unknown key `conditons` | conditons | did you mean `conditions`?",
        ),
        (
            "effect: allow",
            "effect: deny, effect: allow",
            "rule `r` repeats `effect` | effect | keep one of them",
        ),
        (
            "effect: allow, ",
            "",
            "rule `r` lacks `effect` | rule_id | ",
        ),
        (
            "rule_id: r,",
            "rule_id: My_Rule,",
            "`My_Rule` cannot be a rule id | My_Rule | use lower-case words and digits joined by `-`, such as `allow-cargo-test`",
        ),
        (
            "resources: [code]",
            "resources: [cod]",
            "rule `r` names an unknown resource class `cod` | cod | did you mean `code`?",
        ),
        (
            "[bot]",
            "['*']",
            "rule `r` names an unknown actor class `*` | * | there are no wildcards; list each one",
        ),
        (
            "[bot]",
            "bot",
            "`actors` of rule `r` is a string, and must be a list | bot | write `[bot]`",
        ),
        (
            "[bot]",
            "[]",
            "`actors` of rule `r` is an empty list | actors | name at least one",
        ),
        (
            "{ok: true}",
            "null",
            "`conditions` of rule `r` is empty, and must be a mapping such as `{program: git}`, or a list | conditions | ",
        ),
        (
            "{ok: true}",
            "{ok: true, ok: false}",
            "`conditions` of rule `r` repeats `ok` | ok | keep one of them",
        ),
        (
            "{ok: true}",
            "{ok: }",
            "the value for `ok` in rule `r` is empty, and must be a boolean, an integer or a string | ok | ",
        ),
        (
            "{ok: true}",
            "{ok: yes}",
            "the value for `ok` in rule `r` is `yes`, which some read as a boolean and some as a string | yes | write `true` or `false`, or put it in quotes",
        ),
        (
            "{ok: true}",
            "{ok: [true, 'x']}",
            "the value for `ok` in rule `r` is a string, but the key was first used as `boolean` | x | write `true` or `false`, without quotes",
        ),
        (
            "{ok: true}",
            "[{key: ok, operator: equal, value: 1}]",
            "`operator` in a condition of rule `r` cannot be `equal` | equal | did you mean `equals`?",
        ),
        (
            "{ok: true}",
            "[{key: ok, operator: in, value: a}]",
            "the value for `ok` in rule `r` is a string, and must be a list | a | write `[a]`",
        ),
        (
            "{ok: true}",
            "[{key: ok, operator: not_in, value: []}]",
            "the value for `ok` in rule `r` is an empty list | ok | name at least one",
        ),
        (
            "{ok: true}",
            "[{key: ok, operator: equals}]",
            "the value for `ok` in rule `r` is missing | ok | add `value`",
        ),
        (
            "{ok: true}",
            "[{key: ok, operator: present, value: false}]",
            "`present` takes no value, in rule `r` | value | remove `value`",
        ),
        (
            "{ok: true}",
            "[{key: ok, value: 1}]",
            "a condition of rule `r` lacks `operator` | key | ",
        ),
        (
            "rules:",
            "condition_keys: {oks: boolean}\nrules:",
            "rule `r` names an unknown condition key `ok` | ok | did you mean `oks`?",
        ),
        (
            "rules:",
            "condition_keys: {ok: string}\nrules:",
            "the value for `ok` in rule `r` is a boolean, but the key is declared as `string` | ok | put it in quotes",
        ),
        (
            "rules:",
            "human_only_actions: [wrte]\nrules:",
            "`human_only_actions` names an unknown action `wrte` | wrte | did you mean `write`?",
        ),
        (
            "rules:",
            "protected_surfaces: ['/etc']\nrules:",
            "the pattern `/etc` is not a path inside the repository | /etc | write it from the root, such as `deploy/**`",
        ),
        (
            "rules:",
            "protected_surfaces: ['!a']\nrules:",
            "the pattern `!a` is negated | !a | a pattern can only add protection",
        ),
        (
            "rules:",
            "protected_surfaces: ['*.{a,b}']\nrules:",
            "the pattern `*.{a,b}` has alternatives in braces | *.{a,b} | write one pattern for each",
        ),
        (
            "rules:",
            "protected_surfaces: ['a[b']\nrules:",
            "the pattern `a[b` has a `[` that is not closed | a[b | write `[[]` for the character itself",
        ),
    ] {
        assert_eq!(mistakes(&good.replacen(old, new, 1)), [expected]);
    }
}

#[test]
fn all_mistakes_are_reported_in_the_order_of_the_file() {
    let rules = [
        rule("é", "permit", "{}"),
        rule("b", "deny", "{}").replace("[read]", "[raed]"),
        rule("b", "deny", "{}"),
    ];
    let yaml = format!(
        "\u{feff}# naïve\r\n{}",
        file(&rules.each_ref().map(String::as_str)).replace('\n', "\r\n")
    );
    let underlined: Vec<_> = mistakes(&yaml)
        .iter()
        .map(|mistake| mistake.split(" | ").nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(underlined, ["é", "permit", "raed", "b"]);
}

#[test]
fn no_condition_lets_anyone_but_the_human_be_allowed_a_human_only_action() {
    for action in ["merge", "activate_production", "write"] {
        let granting = |actors: &str| {
            let rule = rule("r", "allow", "{novel: true}")
                .replace("[read]", &format!("[read, {action}]"))
                .replace("[bot]", actors);
            file(&[&rule]) + "human_only_actions: [write]"
        };
        let message = format!(
            "rule `r` allows `bot` to `{action}`, which only `human_maintainer` can be allowed | {action} | "
        );
        assert!(mistakes(&granting("[human_maintainer, bot]"))[0].starts_with(&message));
        assert!(compile(granting("[human_maintainer]").as_bytes()).is_ok());
        assert!(compile(granting("[bot]").replace("allow", "deny").as_bytes()).is_ok());
    }
}

#[test]
fn what_is_not_one_small_document_is_refused() {
    let laughs: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    let names = |prefix: &str| {
        (0..600)
            .map(|n| format!("{prefix}{n}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let wide = file(&[&rule("r", "deny", "{}")
        .replace("[read]", "*a")
        .replace("[code]", "*r")])
    .replace("[read, write,", &format!("&a [{},", names("a")))
    .replace("[code, docs]", &format!("&r [{}]", names("r")));
    for (yaml, expected) in [
        (String::new(), "the constitution is empty"),
        ("# only a comment\n".into(), "the constitution is empty"),
        ("- a\n".into(), "is a list, and must be a mapping"),
        (format!("{0}---\n{0}", file(&[])), "more than one document"),
        (format!("{HEAD}rules: !tagged []"), "a plain value"),
        (format!("a0: &a0 x\n{laughs}"), "cannot be read as YAML"),
        (
            format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000)),
            "too many values",
        ),
        ("a: &a [*a]".into(), "recursion limit"),
        ("[".repeat(100_000), "brackets are open"),
        ("#".repeat(3 << 20), "larger than 2 MiB"),
        (wide, "more than 250000 combinations"),
    ] {
        let found = mistakes(&yaml);
        assert!(found[0].contains(expected), "{found:?} lacks {expected}");
    }
    assert!(
        compile(b"\xff\xfea\0").unwrap_err()[0]
            .message
            .contains("not UTF-8")
    );
}
