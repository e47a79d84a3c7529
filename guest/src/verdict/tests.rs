//! Every combination of the truth table's inputs, against an expectation written from the manual's words
//! and sharing no code with the table.

use crate::verdict::{Evaluation, Host};
use sayso::wire::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Said {
    Allow,
    Defer,
    Deny,
    Prose,
    Nothing,
}

#[derive(Clone, Debug)]
struct Row {
    needs: Needs,
    config: Config,
    stage: Stage,
    model: Said,
    approved: bool,
    healthy_before: bool,
    healthy_after: bool,
    current_before: bool,
    current_after: bool,
    observed: bool,
    turn_recorded: bool,
    synced: bool,
    risky: bool,
}

struct Script<'a> {
    row: &'a Row,
    asked: usize,
    appended: Vec<Decision>,
}

impl Host for Script<'_> {
    fn status(&mut self) -> Health {
        let row = self.row;
        let (healthy, current) = if self.asked == 0 {
            (row.healthy_before, row.current_before)
        } else {
            (row.healthy_after, row.current_after)
        };
        Health {
            fault: (!healthy).then(|| "a write failed".into()),
            current,
        }
    }

    fn append(&mut self, decision: &Decision) -> Result<(), AppendError> {
        self.appended.push(decision.clone());
        if self.row.synced {
            Ok(())
        } else {
            Err(AppendError::Busy)
        }
    }

    fn ask(&mut self, _: &Question) -> Result<Reply, Failure> {
        self.asked += 1;
        let text = match self.row.model {
            Said::Allow => r#"{"verdict":"allow","reason":"Asked for."}"#,
            Said::Defer => r#"{"verdict":"defer","reason":"Unclear."}"#,
            Said::Deny => r#"{"verdict":"deny","reason":"Not asked for."}"#,
            Said::Prose => "I would allow it.",
            Said::Nothing => return Err(FailureCode::Timeout.because("too slow")),
        };
        Ok(Reply {
            text: text.into(),
            model: "m".into(),
            input_tokens: None,
            output_tokens: None,
            reused: false,
        })
    }
}

fn rows() -> impl Iterator<Item = Row> {
    let valid = |version, mode, judge| {
        Config::Valid(Settings {
            version,
            mode,
            judge,
        })
    };
    let configs = [
        Config::Absent,
        Config::Invalid("unreadable".into()),
        valid(1, Mode::Shadow, true),
        valid(1, Mode::Enforce, true),
        valid(2, Mode::Shadow, true),
        valid(2, Mode::Shadow, false),
        valid(2, Mode::Enforce, true),
        valid(2, Mode::Enforce, false),
    ];
    let models = [
        Said::Allow,
        Said::Defer,
        Said::Deny,
        Said::Prose,
        Said::Nothing,
    ];
    let count = Needs::ALL.len() * configs.len() * Stage::ALL.len() * models.len() * (1 << 9);
    (0..count).map(move |mut rest| {
        let mut pick = |of: usize| {
            let digit = rest % of;
            rest /= of;
            digit
        };
        Row {
            needs: Needs::ALL[pick(Needs::ALL.len())],
            config: configs[pick(configs.len())].clone(),
            stage: Stage::ALL[pick(Stage::ALL.len())],
            model: models[pick(models.len())],
            approved: pick(2) == 1,
            healthy_before: pick(2) == 1,
            healthy_after: pick(2) == 1,
            current_before: pick(2) == 1,
            current_after: pick(2) == 1,
            observed: pick(2) == 1,
            turn_recorded: pick(2) == 1,
            synced: pick(2) == 1,
            risky: pick(2) == 1,
        }
    })
}

fn names_judge(row: &Row) -> bool {
    matches!(row.config, Config::Valid(Settings { judge: true, .. }))
}

/// The verdict, and whether the model is asked on the way.
fn expected(row: &Row) -> (Verdict, bool) {
    let enforce = matches!(
        row.config,
        Config::Valid(Settings {
            version: 2,
            mode: Mode::Enforce,
            ..
        })
    );
    let invalid = matches!(row.config, Config::Invalid(_));
    let allow_if = |holds: bool| {
        if holds && row.synced {
            Verdict::Allow
        } else {
            Verdict::Defer
        }
    };
    let kind_matches = row.healthy_before && row.current_before;
    if row.needs == Needs::Forbidden {
        return (Verdict::Deny, false);
    }
    let stopped = row.needs == Needs::Human || (row.needs == Needs::Judge && invalid);
    if !enforce || row.stage == Stage::Reserved {
        return (
            if stopped && !row.approved {
                Verdict::Defer
            } else {
                Verdict::Abstain
            },
            false,
        );
    }
    if row.needs == Needs::Judge && (row.stage == Stage::BeforeDialog || !names_judge(row)) {
        return (Verdict::Abstain, false);
    }
    if row.approved {
        return (allow_if(kind_matches), false);
    }
    if stopped {
        return (Verdict::Defer, false);
    }
    if row.needs == Needs::Nobody {
        return (allow_if(kind_matches && row.observed), false);
    }
    let asked = kind_matches && row.observed && row.turn_recorded;
    (
        allow_if(asked && row.model == Said::Allow && row.healthy_after && row.current_after),
        asked,
    )
}

fn hear(row: &Row, operation: Operation, opine: bool) -> (Decision, Script<'_>) {
    let request = Request {
        call: Call {
            operation,
            ..Call::shell("", "/work")
        },
        floor: None,
    };
    let places = Places {
        workspace: vec!["/work".into()],
        home: "/home".into(),
        temporary: vec![],
        own: vec![],
        hooks: vec![],
        ..Places::default()
    };
    let context = Context {
        config: row.config.clone(),
        stage: row.stage,
        session: Session {
            observed: row.observed,
            turn_recorded: row.turn_recorded,
            prompts: vec!["Build it.".into()],
        },
        approval: row.approved.then(|| "id".into()),
        ..Context::new(places)
    };
    let risk = row.risky.then(|| Risk {
        category: Category::Publish,
        code: "shape".into(),
        says: "publishes".into(),
    });
    let assessment = Assessment {
        needs: row.needs,
        risk,
        ..Assessment::failed("assessed", "So it is.".into())
    };
    let mut script = Script {
        row,
        asked: 0,
        appended: Vec::new(),
    };
    let hearing = Evaluation::open(&request, &context, assessment, &mut script);
    (
        if opine {
            hearing.opine()
        } else {
            hearing.decide()
        },
        script,
    )
}

fn make() -> Operation {
    Operation::Shell("make".into())
}

#[test]
fn the_whole_truth_table_is_as_the_manual_says() {
    for row in rows() {
        let (decision, script) = hear(&row, make(), false);
        assert_eq!(
            (decision.verdict, script.asked == 1),
            expected(&row),
            "{row:?}"
        );
        assert_eq!(script.appended.len(), 1, "{row:?}");
        assert_eq!(script.appended[0] == decision, row.synced, "{row:?}");
        assert!(
            decision.verdict != Verdict::Allow || decision.tripped.is_empty(),
            "{row:?}"
        );
        assert!(
            !decision.code.is_empty() && !decision.message.is_empty(),
            "{row:?}"
        );

        let shadow = decision.mode == Mode::Shadow && names_judge(&row);
        let judges = row.needs == Needs::Judge && row.stage != Stage::BeforeDialog;
        let overridden = row.needs == Needs::Human && row.risky;
        let opine = shadow && row.synced && row.stage != Stage::Reserved && (judges || overridden);
        assert_eq!(decision.opine, opine, "{row:?}");
    }
}

#[test]
fn neither_an_opinion_nor_bookkeeping_is_ever_allowed() {
    for row in rows().filter(|row| {
        row.healthy_after && row.current_after && row.synced && row.observed && !row.risky
    }) {
        assert_eq!(
            hear(&row, make(), true).0.verdict,
            Verdict::Abstain,
            "{row:?}"
        );
        assert_ne!(
            hear(&row, Operation::Bookkeeping, false).0.verdict,
            Verdict::Allow,
            "{row:?}"
        );
    }
}
