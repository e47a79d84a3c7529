//! What a decision's record says, and how little of a constitution a decision looks at.

use super::{BUILT_IN, Constitution, HEAD, compile, decide, file, load, rule};
use sayso::wire::{FactType, PolicyRequest, sha256};
use serde_json::json;

const READ: [&str; 3] = ["bot", "read", "code"];

#[test]
fn a_record_holds_the_digest_of_the_very_bytes_and_the_context() {
    let plain = file(&[&format!(
        "{}, reason_code: FINE, message: Go on.",
        rule("ok", "allow", "{n: 1}")
    )]);
    let saved = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    for yaml in [plain, saved] {
        let record =
            serde_json::to_value(decide(&load(&yaml), READ, json!({"n": 1, "extra": [2]})))
                .unwrap();
        let expected = json!({
            "action": "read", "actor": "bot", "allowed": true, "constitution_digest": sha256(yaml.as_bytes()),
            "constitution_version": "2.1.0", "context": {"extra": [2], "n": 1}, "failed_condition": null,
            "matched_rule": "ok", "nearest_rule": null, "reason": "Rule `ok` allows it. Go on.",
            "reason_code": "FINE", "resource": "code",
        });
        assert_eq!(record, expected);
    }
}

#[test]
fn an_unknown_word_denies_even_where_a_rule_would_allow() {
    let constitution = load(&file(&[&rule("ok", "allow", "[]")]));
    for (triple, code) in [
        (["Bot", "read", "code"], "UNKNOWN_ACTOR"),
        (["", "nope", "nope"], "UNKNOWN_ACTOR"),
        (["read", "read", "code"], "UNKNOWN_ACTOR"),
        (["bot", "read ", "nope"], "UNKNOWN_ACTION"),
        (["bot", "code", "code"], "UNKNOWN_ACTION"),
        (["bot", "read", "code\0"], "UNKNOWN_RESOURCE"),
        (["bot", "read", "bot"], "UNKNOWN_RESOURCE"),
    ] {
        let record = decide(&constitution, triple, json!({}));
        assert_eq!(
            (record.allowed, record.reason_code.as_str()),
            (false, code),
            "{triple:?}"
        );
    }
    for near in (0..2000).map(|n| format!("bot{n}")) {
        assert_eq!(
            decide(&constitution, [&near, "read", "code"], json!({})).reason_code,
            "UNKNOWN_ACTOR"
        );
    }
}

#[test]
fn a_file_that_is_not_effective_grants_nothing() {
    for state in ["draft", "reviewed", "merged", "superseded"] {
        let constitution = load(&file(&[&rule("ok", "allow", "[]")]).replace("effective", state));
        let record = decide(&constitution, READ, json!({}));
        assert_eq!(
            (record.allowed, record.reason_code.as_str()),
            (false, "NOT_EFFECTIVE")
        );
    }
}

#[test]
fn a_denial_names_the_nearest_rule_and_what_it_lacks() {
    let constitution = load(&file(&[
        &rule("far", "allow", "{a: 1, b: 1, c: 1}"),
        &rule("near", "allow", "{a: 2, ok: true}"),
        &rule("stop", "deny", "{frozen: true}"),
    ]));
    let nearest = "No rule allows it. The nearest is `near`, but";
    for (triple, context, reason) in [
        (
            READ,
            json!({"frozen": false, "a": 2, "ok": false}),
            format!("{nearest} `ok equals true` does not hold."),
        ),
        (
            READ,
            json!({"frozen": false, "a": 2}),
            format!("{nearest} the fact for `ok equals true` is missing."),
        ),
        (
            READ,
            json!({"frozen": false, "a": 2, "ok": 1}),
            format!("{nearest} the fact for `ok equals true` has the wrong type."),
        ),
        (
            READ,
            json!({"a": 2, "ok": true}),
            "Rule `stop` denies it, since the fact for `frozen equals true` is missing.".into(),
        ),
        (
            READ,
            json!({"frozen": true}),
            "Rule `stop` denies it.".into(),
        ),
        (
            ["human_maintainer", "read", "code"],
            json!({}),
            "No rule allows it. The nearest is `far`, but it is for other actors.".into(),
        ),
        (
            ["bot", "read", "docs"],
            json!({}),
            "No rule allows it. The nearest is `far`, but it is for other resource classes.".into(),
        ),
        (
            ["bot", "write", "docs"],
            json!({}),
            "No rule allows it.".into(),
        ),
    ] {
        let record = decide(&constitution, triple, context);
        assert_eq!((record.allowed, record.reason), (false, reason));
    }
    let record = decide(&constitution, READ, json!({"frozen": false, "a": 2}));
    assert_eq!(
        (record.matched_rule, record.nearest_rule),
        (None, Some("near".into()))
    );
    assert_eq!(record.failed_condition.unwrap(), "ok equals true");
}

#[test]
fn a_key_that_only_present_tests_takes_any_of_the_three_types() {
    let constitution = load(&file(&[&rule(
        "ok",
        "allow",
        "[{key: ticket, operator: present}]",
    )]));
    let allowed = |value| decide(&constitution, READ, json!({"ticket": value})).allowed;
    assert!([json!(false), json!(0), json!("")].into_iter().all(allowed));
    assert!(
        ![json!(null), json!(0.5), json!([]), json!({})]
            .into_iter()
            .any(allowed)
    );
}

#[test]
fn a_petition_that_is_cut_inside_a_fact_is_denied() {
    let constitution = load(&file(&[
        &rule("ok", "allow", "[]"),
        &rule("no", "deny", "[{key: k, operator: present}]"),
    ]));
    let bare =
        PolicyRequest::parse(br#"{"actor": "bot", "action": "read", "resource": "code"}"#).unwrap();
    let packed = PolicyRequest {
        context: serde_json::from_str(r#"{"k": "v"}"#).unwrap(),
        ..bare.clone()
    }
    .pack();
    let allowed =
        (0..=packed.len()).filter(|&end| constitution.evaluate_packed(&packed[..end]).allowed());
    assert_eq!(allowed.collect::<Vec<_>>(), [bare.pack().len()]);
}

#[test]
fn a_compiled_form_that_is_cut_short_or_foreign_does_not_load() {
    let compiled = compile(BUILT_IN).unwrap();
    let mut foreign = compiled.clone();
    foreign[7] += 1;
    for bytes in [Vec::new(), compiled[..compiled.len() - 1].to_vec(), foreign] {
        assert!(Constitution::load(bytes).is_err());
    }
}

/// Every condition that is tried looks a fact up, so the look-ups count the work without a clock.
#[test]
fn the_work_of_a_decision_does_not_grow_with_unrelated_rules() {
    let shapes: [fn(usize) -> String; 5] = [
        |n| rule(&format!("r{n}"), "allow", &format!("{{program: p{n}}}")),
        |n| {
            rule(
                &format!("r{n}"),
                "deny",
                &format!("{{program: [p{n}, q{n}]}}"),
            )
        },
        |n| {
            rule(
                &format!("r{n}"),
                ["allow", "deny"][n % 2],
                &format!("{{program: p0, subcommand: s{n}}}"),
            )
        },
        |n| {
            rule(
                &format!("r{n}"),
                "allow",
                &format!("{{program: p{}, subcommand: s{}}}", n % 45, n / 45),
            )
        },
        |n| rule(&format!("r{n}"), "deny", &format!("{{k{n}: true}}")).replace("[read]", "[write]"),
    ];
    for shape in shapes {
        let rules: String = (0..2000).map(|n| format!("- {{{}}}\n", shape(n))).collect();
        let constitution = load(&format!("{HEAD}rules:\n{rules}"));
        for (program, subcommand) in [
            (Some("p0"), Some("s8")),
            (Some("p0"), Some("x")),
            (Some("x"), None),
            (None, Some("x")),
            (None, None),
        ] {
            let looked_up = std::cell::Cell::new(0);
            constitution.evaluate(READ.map(str::as_bytes), |key, _| {
                looked_up.set(looked_up.get() + 1);
                let value = if key == b"program" {
                    program
                } else {
                    subcommand
                };
                value.map(|value| (FactType::Text, value.as_bytes()))
            });
            assert!(
                looked_up.get() <= 40,
                "{} look-ups for {program:?} {subcommand:?} among {}",
                looked_up.get(),
                shape(1)
            );
        }
    }
}
