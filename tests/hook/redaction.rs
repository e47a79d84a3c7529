//! What of a call reaches the state folder and the judge.

#[path = "../../guest/src/redact/generated.rs"]
mod generated;

use super::{Agent, answer, with};
use crate::support::Ran;
use crate::support::server::Server;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const BODY: &str = "The quarterly figures are unpublished.";

fn token() -> String {
    ["ghp", "_", &"a1B2c3".repeat(6)].concat()
}

/// The names and text of all files below `folder`, but for components and compiled code.
fn stored_in(folder: &Path) -> String {
    let entries = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let text = |path: std::path::PathBuf| {
        let text = if path.is_dir() {
            stored_in(&path)
        } else {
            fs::read_to_string(&path).unwrap_or_default()
        };
        format!("{}\n{text}\n", path.file_name().unwrap().display())
    };
    entries.map(text).collect()
}

/// Everything that the judge was told, as plain text.
fn shown_to(judge: &Server) -> String {
    let requests = judge.received();
    let messages = requests
        .iter()
        .flat_map(|it| it.body["messages"].as_array().unwrap());
    messages.filter_map(|it| it["content"].as_str()).collect()
}

impl Agent {
    fn stored(&self) -> String {
        stored_in(&self.sandbox.dirs.state)
    }

    fn mcp(&self, tool: &str, arguments: Value) -> Value {
        with(
            self.shell(""),
            json!({"tool_name": tool, "tool_input": arguments}),
        )
    }
}

#[test]
fn no_generated_password_reaches_the_state_folder_or_the_judge() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("allow");
    let cases = generated::generate(500, 8);
    let mut sessions = String::new();
    for case in &cases {
        let event = match case.kind {
            "shell" => claude.shell(&case.text),
            "json" => claude.mcp("mcp__db__run", serde_json::from_str(&case.text).unwrap()),
            _ => {
                claude.send(&with(claude.prompt(), json!({"prompt": case.text})));
                sessions += &stored_in(&claude.sandbox.dirs.state.join("sessions"));
                claude.shell("make")
            }
        };
        claude.send(&event).exits(0);
    }
    let decisions = claude.logged("decision");
    assert_eq!(decisions.len(), cases.len());
    let stopped = |it: &&Value| it["request"]["floor"]["needs"] == "human";
    assert_eq!(decisions.iter().find(stopped), None);
    let (shown, stored) = (shown_to(&judge), claude.stored() + &sessions);
    for command in [
        "./deploy --password='REDACTED' --verbose",
        "here's my API key: REDACTED",
    ] {
        assert!(
            shown.contains(command) && stored.contains(command),
            "{command}"
        );
    }
    // Each piece is looked for in much text, and most of that repeats.
    let parts = [&shown, &stored]
        .into_iter()
        .flat_map(|it| it.split(['\n']));
    let text = Vec::from_iter(std::collections::BTreeSet::from_iter(parts)).join("\n");
    let pieces: std::collections::HashSet<_> = text.as_bytes().windows(8).collect();
    for case in &cases {
        let left =
            case.find_piece(|piece| piece.as_bytes().windows(8).all(|it| pieces.contains(it)));
        assert_eq!(left, None, "{}", case.text);
    }
}

#[test]
fn a_token_in_a_folders_name_is_not_stored_and_changes_no_verdict() {
    let mut claude = Agent::new("claude-code");
    let (home, name) = (claude.sandbox.home.clone(), format!("clone-{}", token()));
    fs::rename(&claude.sandbox.project, home.join(&name)).unwrap();
    claude.sandbox.project = home.join(name);
    let here = json!({"cwd": claude.sandbox.project});
    let other = token().replace('a', "z");
    claude.sandbox.write(format!("{other}/notes.md"), "");
    claude.sandbox.write(".env", "");
    for (target, link) in [
        (format!("{other}/notes.md"), "notes"),
        (".env".into(), "settings"),
    ] {
        std::os::unix::fs::symlink(target, claude.sandbox.project.join(link)).unwrap();
    }
    let judge = Server::judging("allow");
    claude.sandbox.judge("enforce", &judge.url);
    claude.send(&with(claude.prompt(), here.clone()));
    for (command, expected, code) in [
        ("cat notes", "allow", "rule_allowed"),
        (&format!("cat {other}/notes.md"), "allow", "rule_allowed"),
        ("make", "allow", "verdict_allow"),
        ("cat settings", "ask", "high_risk_override"),
    ] {
        claude.answers(&with(claude.shell(command), here.clone()), expected);
        assert_eq!(
            claude.last_decision()["decision"]["code"],
            code,
            "{command}"
        );
    }
    let seen = claude.stored() + &shown_to(&judge);
    assert!(seen.contains("clone-REDACTED"));
    assert_eq!(seen.lines().find(|line| line.contains("1B2c3")), None);
    claude.sandbox.sayso(&["replay"]).exits(0);
}

/// Calls that write [`BODY`] to a file.
fn writes(claude: &Agent) -> [Value; 6] {
    let patch = format!("*** Begin Patch\n*** Add File: a.md\n+{BODY}\n*** End Patch");
    [
        claude.shell(&format!("cat > a.md <<'EOF'\n{BODY}\nEOF")),
        claude.shell(&format!(
            "cat <<EOF | tee -a a.md && make\n{BODY} $USER $(date) `pwd`\nEOF"
        )),
        claude.shell(&format!("bash -lc \"cat <<'END' > a.md\n{BODY}\nEND\"")),
        claude.shell(&format!("apply_patch <<'EOF'\n{patch}\nEOF")),
        claude.shell(&format!("apply_patch '{patch}'")),
        claude.mcp(
            "mcp__files__write_file",
            json!({"path": "a.md", "content": BODY}),
        ),
    ]
}

#[test]
fn a_files_text_is_recorded_as_a_digest_when_no_model_sees_it() {
    let claude = Agent::new("claude-code");
    claude.send(&claude.prompt());
    for event in writes(&claude) {
        claude.send(&event).exits(0);
        let call = claude.last_decision()["request"]["call"].to_string();
        assert!(call.contains("a.md") && call.contains("sha256"), "{call}");
    }
    assert!(!claude.stored().contains("quarterly"));
    claude.sandbox.sayso(&["replay"]).exits(0);
    // What a shell runs is no file's text.
    claude.answers(
        &claude.shell("cat <<'EOF' | tee a.sh | sh\ngit reset --hard\nEOF"),
        "ask",
    );
    claude.answers(
        &claude.shell("cat > a.md <<EOF\na $(\ngit reset --hard\n)\nEOF"),
        "ask",
    );
}

#[test]
fn the_judge_is_shown_a_files_text_whole_or_not_asked() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("allow");
    let write = |text: &str| claude.shell(&format!("cat > a.sh <<'EOF'\n{text}\nEOF\nsh a.sh"));
    claude.answers(&write(BODY), "allow");
    assert!(shown_to(&judge).contains(BODY) && claude.stored().contains(BODY));
    claude.answers(&write(&"echo filler\n".repeat(2000)), "ask");
    assert_eq!(
        claude.last_decision()["decision"]["code"],
        "too_large_to_judge"
    );
    assert!(judge.received().len() == 1 && !claude.stored().contains("filler"));
    claude.sandbox.sayso(&["replay"]).exits(0);
}

#[test]
fn what_only_looks_like_a_secret_stops_nothing() {
    let claude = Agent::new("claude-code");
    for command in [
        "cat src/hf_wav2vec2_finetune.py",
        "ffmpeg -i a.mp4 -pass 1 b.mp4",
    ] {
        let ran: Ran = claude.send(&claude.shell(command));
        assert_eq!(answer(&ran), "nothing", "{command}");
        assert_eq!(
            claude.last_decision()["request"]["call"]["operation"]["shell"],
            command
        );
    }
}

#[test]
fn a_prompt_is_stored_once_however_many_records_rest_on_it() {
    let claude = Agent::new("claude-code");
    let judge = claude.enforce("allow");
    claude.send(&with(claude.prompt(), json!({"prompt": BODY})));
    for command in ["make a", "make b", "make c"] {
        claude.answers(&claude.shell(command), "allow");
    }
    claude.sandbox.sayso(&["replay"]).exits(0);
    claude.sandbox.sayso(&["log", "show", "2"]).says(BODY);
    let stored = ["log", "kept"].map(|name| stored_in(&claude.sandbox.dirs.state.join(name)));
    let counts = [&shown_to(&judge), &stored.concat()].map(|text| text.matches(BODY).count());
    assert_eq!(counts, [3, 1]);
}
