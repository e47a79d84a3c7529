//! Hooks in a project's settings or the machine's, alone or beside the user's.

use super::*;
use crate::support::SAYSO;
use std::fs;
use std::path::Path;

impl Agent {
    /// Runs a shell line with `sayso` on the `PATH`.
    fn at_shell(&self, line: &str, input: &Value) -> Ran {
        let folder = Path::new(SAYSO).parent().unwrap().display();
        let mut shell = self.sandbox.program("sh");
        Ran::of(
            shell.args(["-c", &format!("PATH='{folder}':$PATH; {line}")]),
            input.to_string(),
        )
    }

    fn project_hook(&self, event: &Value) -> Ran {
        self.at_shell(&format!("sayso hook {} --project", self.name), event)
    }
}

#[test]
fn project_hooks_name_nothing_of_this_machine_and_come_out_again() {
    for agent in every_agent() {
        let (sandbox, name) = (&agent.sandbox, agent.name);
        sandbox
            .sayso(&["install", name, "--project", "--yes", "--trust"])
            .exits(0)
            .says("Commit");
        let added = || sandbox.git(&["ls-files", "--others"]).stdout;
        let text = fs::read_to_string(sandbox.project.join(added().trim())).unwrap();
        assert!(
            !text.contains(SAYSO) && !text.contains(sandbox.home.to_str().unwrap()),
            "{text}"
        );
        assert!(text.contains("Install Sayso") && !sandbox.hook_file(name).exists());
        agent
            .at_shell(&format!("sayso doctor {name}"), &Value::Null)
            .exits(0)
            .says("The gate is on");
        sandbox
            .at_terminal(&["uninstall", "--yes"], "")
            .says("sayso uninstall --project");
        sandbox
            .at_terminal(&["uninstall", "--project", "--yes"], "")
            .exits(0);
        assert_eq!(added(), "");
    }
}

#[test]
fn a_teammate_without_sayso_is_told_and_doctor_runs_no_line_of_the_projects() {
    let claude = Agent::new("claude-code");
    let sandbox = &claude.sandbox;
    sandbox
        .sayso(&["install", "claude-code", "--project", "--yes"])
        .exits(0);
    let file = sandbox.project.join(".claude/settings.json");
    let text = fs::read_to_string(&file).unwrap();
    let settings: Value = serde_json::from_str(&text).unwrap();
    let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    claude
        .at_shell(&format!("PATH=/nowhere; {line}"), &claude.shell("ls"))
        .exits(2)
        .says("Install Sayso");
    fs::write(
        file,
        text.replace("--project ||", "--project && touch planted ||"),
    )
    .unwrap();
    claude
        .at_shell("sayso doctor claude-code", &Value::Null)
        .exits(2)
        .says("was not run");
    assert!(!sandbox.project.join("planted").exists());
}

#[test]
fn user_and_project_hooks_give_one_decision_and_one_record() {
    for agent in every_agent() {
        agent.sandbox.install(agent.name);
        let judge = Server::judging("allow");
        agent.sandbox.judge("enforce", &judge.url);
        for event in [agent.shell(FORBIDDEN), agent.prompt(), agent.shell("make")] {
            agent.project_hook(&event).exits(0);
            agent.send(&event);
        }
        assert_eq!(agent.logged("decision").len(), 2, "{}", agent.name);
        let prompts = agent.last_prompts();
        assert!(prompts.get(1).is_none(), "{prompts:?}");
    }
}

#[test]
fn project_hooks_decide_when_the_users_are_not_loaded_or_are_gone() {
    let claude = Agent::new("claude-code");
    claude.sandbox.install("claude-code");
    let decides = || answer(&claude.project_hook(&claude.shell(FORBIDDEN))) == "block";
    claude.project_hook(&claude.prompt());
    assert!(decides());
    claude.send(&claude.prompt());
    assert!(!decides());
    let next = with(claude.prompt(), json!({"prompt_id": "next"}));
    claude.project_hook(&next);
    assert!(decides());
    claude.send(&next);
    fs::remove_file(claude.sandbox.hook_file("claude-code")).unwrap();
    assert!(decides());
}

#[test]
#[ignore = "needs the right to make a private mount namespace"]
fn managed_hooks_hold_where_the_users_are_switched_off() {
    let claude = Agent::new("claude-code");
    let sandbox = &claude.sandbox;
    let before = "{\"allowManagedHooksOnly\": true}\n";
    let file = sandbox.write("../etc/claude-code/managed-settings.json", before);
    let run = |command: &str| {
        let line = format!(
            "unshare --map-root-user --mount sh -c 'mount --bind ../etc /etc && {command}'"
        );
        claude.at_shell(&line, &Value::Null)
    };
    sandbox.install("claude-code");
    run("sayso doctor claude-code").exits(2);
    run("sayso install claude-code --managed --yes").exits(0);
    run("sayso doctor claude-code")
        .exits(0)
        .says("The gate is on");
    let text = fs::read_to_string(&file).unwrap();
    fs::write(
        &file,
        text.replace("allowManagedHooksOnly", "disableAllHooks"),
    )
    .unwrap();
    run("sayso doctor claude-code")
        .exits(2)
        .says("the managed hooks off");
    run("sayso install pi --managed --yes")
        .exits(1)
        .says("pi has no managed hooks");
}
