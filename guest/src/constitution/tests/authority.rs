//! From the constitution's answers to whose say-so a call needs.

use super::{built_in_with, file, load};
use crate::authority::assess;
use crate::operation::{Action, Caution, Resource, ResourceOperation};
use sayso::wire::Needs::{Forbidden, Human, Judge, Nobody};
use sayso::wire::{Assessment, Category, Context, Floor, Needs, Places, Risk, Stage};

fn context() -> Context {
    Context::new(Places {
        workspace: vec![],
        home: "/home/u".into(),
        temporary: vec![],
        own: vec![],
        hooks: vec![],
        ..Places::default()
    })
}

fn operation(action: Action, resource: Resource) -> ResourceOperation {
    ResourceOperation::new(action, resource, "it")
}

fn command(program: &str, understood: bool) -> ResourceOperation {
    let mut operation = ResourceOperation::new(Action::Execute, Resource::Program, program);
    (operation.facts.program, operation.facts.understood) = (Some(program.into()), understood);
    operation
}

fn risk() -> Risk {
    Risk {
        category: Category::DataLoss,
        code: "wipe".into(),
        says: "wipes it".into(),
    }
}

#[track_caller]
fn expect(assessment: &Assessment, needs: Needs, code: &str) {
    assert_eq!(
        (assessment.needs, assessment.code.as_str()),
        (needs, code),
        "{}",
        assessment.reason
    );
}

/// A file that allows the agent all that a file can.
fn allowing_all() -> String {
    let grantable = Action::ALL
        .iter()
        .filter(|action| !matches!(action, Action::Merge | Action::ActivateProduction));
    let actions: Vec<_> = grantable.map(|action| action.word()).collect();
    let resources: Vec<_> = Resource::ALL
        .iter()
        .map(|resource| resource.word())
        .collect();
    built_in_with(&[&format!(
        "rule_id: all, effect: allow, actors: [coding_agent], actions: {actions:?}, resources: {resources:?}"
    )])
}

#[test]
fn the_built_in_constitution_gives_the_documented_table() {
    use {Action::*, Resource::*};
    let constitution = load(&built_in_with(&[]));
    let table: [(Needs, &[(Action, Resource)]); 4] = [
        (
            Nobody,
            &[
                (Read, Workspace),
                (Read, ProtectedSurface),
                (Write, Workspace),
                (Read, Temporary),
                (Write, Temporary),
            ],
        ),
        (
            Judge,
            &[
                (Read, Outside),
                (Read, Sayso),
                (Write, Outside),
                (Delete, Workspace),
                (Delete, Temporary),
                (Delete, Outside),
                (Execute, Program),
                (Fetch, Network),
                (CallTool, McpTool),
                (CallTool, OtherTool),
            ],
        ),
        (
            Human,
            &[
                (ChangeProtectedSurface, ProtectedSurface),
                (Write, ProtectedSurface),
                (Merge, DefaultBranch),
                (ActivateProduction, Production),
            ],
        ),
        (
            Forbidden,
            &[
                (Administer, Sayso),
                (Write, Sayso),
                (Delete, Sayso),
                (Administer, Workspace),
            ],
        ),
    ];
    for (needs, pairs) in table {
        for &(action, resource) in pairs {
            assert_eq!(
                assess(
                    &constitution,
                    vec![operation(action, resource)],
                    None,
                    &context()
                )
                .needs,
                needs,
                "{action:?} {resource:?}"
            );
        }
    }
    expect(
        &assess(&constitution, vec![command("ls", true)], None, &context()),
        Nobody,
        "rule_allowed",
    );
    expect(
        &assess(&constitution, vec![], None, &context()),
        Nobody,
        "no_effect",
    );
}

#[test]
fn deny_rules_forbid_or_leave_only_the_operator() {
    let deny = |id: &str, actor: &str, rest: &str| {
        format!(
            "rule_id: {id}, effect: deny, actors: [{actor}], actions: [execute], resources: [program], {rest}"
        )
    };
    let constitution = load(&built_in_with(&[
        &deny(
            "never",
            "coding_agent",
            "conditions: {program: npm}, message: Use pnpm.",
        ),
        &deny(
            "ask",
            "coding_agent",
            "conditions: {program: [git, dd], judged: true}",
        ),
        &deny(
            "not-even-me",
            "human_maintainer",
            "conditions: {program: dd}",
        ),
        &deny(
            "unjudged",
            "coding_agent",
            "conditions: {program: curl, judged: false}",
        ),
    ]));
    let of = |program, understood| {
        assess(
            &constitution,
            vec![command(program, understood)],
            None,
            &context(),
        )
    };
    for understood in [false, true] {
        expect(&of("npm", understood), Forbidden, "rule_denied");
        expect(&of("git", understood), Human, "always_ask");
        expect(&of("dd", understood), Forbidden, "rule_denied");
        expect(&of("curl", understood), Forbidden, "rule_denied");
    }
    assert_eq!(
        of("npm", false).reason,
        "Rule `never` forbids `npm`. Use pnpm."
    );
    assert_eq!(of("git", true).effects[0].rule.as_deref(), Some("ask"));
    expect(
        &assess(
            &constitution,
            vec![operation(Action::Execute, Resource::Program)],
            None,
            &context(),
        ),
        Judge,
        "judge_required",
    );
}

#[test]
fn the_gate_supplies_each_of_its_facts() {
    let conditions = "{program: a, subcommand: b, tool: c, path: d, host: e, terminal: false, inside_agent: false}";
    let constitution = load(&built_in_with(&[&format!(
        "rule_id: r, effect: allow, actors: [coding_agent], actions: [execute], resources: [program], \
         conditions: {conditions}"
    )]));
    let mut operation = command("a", false);
    [
        operation.facts.subcommand,
        operation.facts.tool,
        operation.facts.path,
        operation.facts.host,
    ] = ["b", "c", "d", "e"].map(|value| Some(value.into()));
    expect(
        &assess(&constitution, vec![operation], None, &context()),
        Nobody,
        "rule_allowed",
    );
}

#[test]
fn a_key_that_the_gate_does_not_know_stays_missing() {
    let yaml = built_in_with(&[
        "rule_id: r, effect: deny, actors: [coding_agent], actions: [execute], resources: [program], conditions: {vpn: true}",
    ]);
    let constitution = load(&yaml.replace("condition_keys:", "condition_keys:\n  vpn: boolean"));
    let assessment = assess(&constitution, vec![command("ls", true)], None, &context());
    expect(&assessment, Forbidden, "rule_denied");
    assert!(
        assessment
            .reason
            .ends_with("the gate has no fact for `vpn equals true`.")
    );
}

#[test]
fn no_constitution_lifts_the_fixed_limits() {
    let constitution = load(&allowing_all());
    let of = |operation| assess(&constitution, vec![operation], None, &context());
    expect(
        &of(ResourceOperation {
            risk: Some(risk()),
            ..command("rm", true)
        }),
        Human,
        "high_risk_override",
    );
    expect(
        &of(ResourceOperation {
            caution: Some(Caution {
                code: "too_large",
                says: "is large".into(),
            }),
            ..command("ls", true)
        }),
        Human,
        "too_large",
    );
    expect(
        &of(ResourceOperation {
            risk: Some(risk()),
            ..operation(Action::Delete, Resource::Sayso)
        }),
        Forbidden,
        "self_protection",
    );
    expect(
        &of(operation(Action::Administer, Resource::Sayso)),
        Forbidden,
        "self_protection",
    );

    let posing = Context {
        agent: "human_maintainer".into(),
        ..context()
    };
    for action in [Action::Merge, Action::ActivateProduction] {
        expect(
            &assess(
                &constitution,
                vec![operation(action, Resource::Production)],
                None,
                &posing,
            ),
            Human,
            "human_required",
        );
    }
}

#[test]
fn a_risk_does_not_soften_what_is_forbidden() {
    let risky = ResourceOperation {
        risk: Some(risk()),
        ..operation(Action::Administer, Resource::Workspace)
    };
    expect(
        &assess(&load(&built_in_with(&[])), vec![risky], None, &context()),
        Forbidden,
        "default_deny",
    );
}

#[test]
fn an_unknown_word_is_forbidden_unless_the_file_is_pinned() {
    for (pinned, needs) in [(false, Forbidden), (true, Human)] {
        let context = Context {
            pinned,
            agent: "bot".into(),
            ..context()
        };
        expect(
            &assess(&load(&file(&[])), vec![command("ls", true)], None, &context),
            needs,
            "unknown_word",
        );
        let stranger = Context {
            agent: "coding_agent".into(),
            operator: "nobody".into(),
            ..context.clone()
        };
        expect(
            &assess(
                &load(&built_in_with(&[])),
                vec![operation(Action::Merge, Resource::DefaultBranch)],
                None,
                &stranger,
            ),
            needs,
            "unknown_word",
        );
    }
    let draft = load(&built_in_with(&[]).replace("state: effective", "state: draft"));
    expect(
        &assess(
            &draft,
            vec![command("ls", true)],
            None,
            &Context {
                pinned: true,
                ..context()
            },
        ),
        Forbidden,
        "not_effective",
    );
}

#[test]
fn the_cause_is_the_first_strictest_effect_and_a_risk_comes_first() {
    let constitution = load(&built_in_with(&[]));
    let (merge, risky) = (
        operation(Action::Merge, Resource::DefaultBranch),
        ResourceOperation {
            risk: Some(risk()),
            ..command("rm", false)
        },
    );
    let cause = |operations| assess(&constitution, operations, None, &context()).cause;
    assert_eq!(
        cause(vec![
            command("ls", true),
            command("a", false),
            command("b", false)
        ]),
        Some(1)
    );
    assert_eq!(cause(vec![merge, risky.clone(), risky.clone()]), Some(1));
    assert_eq!(
        cause(vec![risky, operation(Action::Write, Resource::Sayso)]),
        Some(1)
    );
}

#[test]
fn a_floor_and_a_sandbox_dialog_only_raise() {
    let constitution = load(&built_in_with(&[]));
    let floored = |operation, needs, risk| {
        assess(
            &constitution,
            vec![operation],
            Some(&Floor { needs, risk }),
            &context(),
        )
    };
    expect(
        &floored(command("ls", true), Human, None),
        Human,
        "redacted_input",
    );
    expect(
        &floored(command("ls", true), Nobody, Some(risk())),
        Human,
        "high_risk_override",
    );
    expect(
        &floored(operation(Action::Write, Resource::Sayso), Human, None),
        Forbidden,
        "self_protection",
    );
    assert_eq!(
        floored(command("ls", true), Human, Some(risk())).risk,
        Some(risk())
    );

    let sandbox = Context {
        stage: Stage::SandboxDialog,
        ..context()
    };
    expect(
        &assess(&constitution, vec![command("ls", true)], None, &sandbox),
        Judge,
        "judge_required",
    );
    expect(
        &assess(
            &constitution,
            vec![operation(Action::Merge, Resource::DefaultBranch)],
            None,
            &sandbox,
        ),
        Human,
        "human_required",
    );
    expect(
        &assess(&constitution, vec![], None, &sandbox),
        Nobody,
        "no_effect",
    );
}
