//! `sayso log export`.

use super::with_allows;
use crate::support::{Sandbox, json_lines};
use serde_json::{Value, json};

impl Sandbox {
    fn export(&self, args: &[&str]) -> Vec<Value> {
        json_lines(
            &self
                .sayso(&[&["log", "export"], args].concat())
                .exits(0)
                .stdout,
        )
    }

    /// One of Codex's events about `command`.
    fn codex_event(&self, event: &str, command: &str) {
        let event = json!({
            "hook_event_name": event, "session_id": "s", "turn_id": "t", "cwd": self.project,
            "permission_mode": "default", "tool_name": "Bash", "tool_input": {"command": command},
        });
        self.feed(&["hook", "codex"], event.to_string()).exits(0);
    }
}

#[test]
fn exports_that_follow_one_another_skip_and_repeat_nothing() {
    let sandbox = Sandbox::new();
    let (mut next, mut calls) = (1, Vec::new());
    // A call is decided before the tool and again at the dialog, and exports come between the two.
    for command in ["make a", "make b", "make a"] {
        for event in ["PreToolUse", "PermissionRequest", "PostToolUse"] {
            sandbox.codex_event(event, command);
            for row in sandbox.export(&["--from", &next.to_string()]) {
                next = row["record"].as_u64().unwrap() + 1;
                calls.push(row["call"].clone());
            }
        }
    }
    assert_eq!(calls, ["make a", "make b", "make a"]);
    assert_eq!(sandbox.sayso(&["report", "--json"]).json()["calls"], 3);
    let row = &sandbox.export(&[])[0];
    assert_eq!(
        [&row["project"], &row["verdict"], &row["human"]],
        ["project", "abstain", "approved"]
    );
    assert!(
        ["time", "user", "machine"]
            .iter()
            .all(|key| row[key].is_string()),
        "{row}"
    );
}

#[test]
fn several_peoples_logs_are_exported_together() {
    let [ada, bo] = [2, 3].map(with_allows);
    let [first, second] = [&ada, &bo].map(|it| it.dirs.state.join("log").display().to_string());
    let rows = ada.export(&["--log", &first, &second]);
    let records: Vec<_> = rows.iter().map(|row| row["record"].clone()).collect();
    assert_eq!(records, [1, 2, 1, 2, 3]);
    let both = ["log", "export", "--from", "2", "--log", &first, &second];
    ada.sayso(&both).exits(1).says("one log at a time");
}

#[test]
fn a_cell_stays_text_on_one_line() {
    let sandbox = with_allows(0);
    sandbox.check_all(["=SUM(1,2)", " @a", "echo \"a,b\"\nls \u{1b}[2J"]);
    let csv = sandbox
        .sayso(&["log", "export", "--format", "csv"])
        .exits(0)
        .stdout;
    let lines: Vec<_> = csv.lines().collect();
    assert!(
        lines.len() == 4 && lines[0].starts_with("record,time,user,"),
        "{csv}"
    );
    let cells = [
        r#","'=SUM(1,2)","#,
        r#","' @a","#,
        r#","echo ""a,b""\nls \u{1b}[2J","#,
    ];
    for (line, cell) in lines[1..].iter().zip(cells) {
        assert!(line.contains(cell), "{line}");
    }
}
