//! A path is judged by the repository that holds it, and a search by what it would print.

use crate::support::{Ran, Sandbox};
use serde_json::{Value, json};
use std::path::Path;

const BUILT_IN: &str = include_str!("../policy/constitution.yaml");

impl Sandbox {
    /// What `request` needs in a session that starts in `folder`, and why.
    pub fn explained_in(&self, folder: &Path, request: Value) -> Value {
        let mut command = self.command(&["explain", "--json", "--requests", "-"]);
        Ran::of(command.current_dir(folder), request.to_string())
            .exits(0)
            .json()
    }

    #[track_caller]
    fn needs_in(&self, folder: &Path, needs: &str, commands: &[&str]) {
        for command in commands {
            let explained = self.explained_in(folder, json!({"command": command}));
            assert_eq!(explained["needs"], needs, "{command}: {explained:#}");
        }
    }

    #[track_caller]
    pub fn needs(&self, needs: &str, commands: &[&str]) {
        self.needs_in(&self.project, needs, commands);
    }

    /// What Claude Code's search tool needs with these arguments.
    fn search_tool_needs(&self, arguments: Value) -> Value {
        let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": self.project,
            "tool_name": "Grep", "tool_input": arguments});
        self.feed(&["hook", "claude-code"], event.to_string())
            .exits(0);
        let decision = self
            .records()
            .into_iter()
            .rfind(|record| record["kind"] == "decision");
        decision.unwrap()["body"]["decision"]["assessment"]["needs"].take()
    }

    fn pin_denial(&self, path: &str) {
        let rule = format!(
            "  - {{rule_id: private, effect: deny, actors: [coding_agent], actions: [read], \
             resources: [workspace, outside], conditions: {{path: {path}}}}}\n"
        );
        self.write(".sayso/constitution.yaml", [BUILT_IN, &rule].concat());
        self.at_terminal(&["policy", "pin"], "y\n").exits(0);
    }
}

#[test]
fn protection_does_not_depend_on_where_the_session_started() {
    let sandbox = Sandbox::new();
    let code = sandbox.home.join("code");
    sandbox.git(&["init", "--quiet", "../code/app"]);
    sandbox.git(&["init", "--quiet", "vendor/lib"]);
    sandbox.git(&["commit", "--allow-empty", "-m", "Start"]);
    sandbox.git(&["worktree", "add", ".claude/worktrees/x"]);
    for (start, root) in [
        (&code, "app"),
        (&code, "not-yet-a-repository"),
        (&sandbox.home, "code/app"),
        (&sandbox.project, "../code/app"),
        (&sandbox.project, "vendor/lib"),
        (&sandbox.project, ".claude/worktrees/x"),
        (&sandbox.project.join("vendor/lib"), "../.."),
    ] {
        for file in [".github/workflows/ci.yml", ".sayso/constitution.yaml"] {
            sandbox.needs_in(start, "human", &[&format!("echo x > {root}/{file}")]);
        }
    }
    sandbox.needs_in(&code, "human", &["cd app && echo x > Jenkinsfile"]);
    sandbox.needs_in(&code, "nobody", &["echo x > app/src/main.rs"]);
    sandbox.needs(
        "nobody",
        &[
            "echo x > .claude/worktrees/x/a.rs",
            "echo x > docs/Jenkinsfile",
        ],
    );
}

#[test]
fn files_that_make_code_run_later_are_protected_at_any_depth() {
    let sandbox = Sandbox::new();
    for file in ".github/mcp.json .github/extensions/a/extension.mjs .github/agents/a.md .agents/skills/a/SKILL.md \
        web/.claude/skills/a/SKILL.md web/.claude/commands/a.md web/.husky/pre-commit .lefthook.toml \
        lefthook-local.json .config/lefthook.yml .npmrc web/.yarnrc.yml .pnpmfile.cjs bunfig.toml \
        .cargo/config.toml .devcontainer/devcontainer.json .vscode/launch.json ~/.cargo/config.toml"
        .split_whitespace()
    {
        sandbox.needs("human", &[&format!("echo x >> {file}")]);
    }
    sandbox.needs(
        "nobody",
        &[
            "echo x > src/lefthook.rs",
            "echo x > .github/ISSUE_TEMPLATE/bug.md",
        ],
    );
}

#[test]
fn an_agents_config_is_read_unasked_only_if_it_is_shared_and_holds_no_key() {
    let sandbox = Sandbox::new();
    sandbox.write(".mcp.json", "{}");
    sandbox.needs("nobody", &["cat .mcp.json", "rg --hidden x"]);
    sandbox.write(
        ".mcp.json",
        r#"{"env": {"API_KEY": "0f3a9c1d77be4e52a8b6"}}"#,
    );
    sandbox.needs("judge", &["cat .mcp.json", "rg --hidden x"]);
    sandbox.write(".mcp.json", "{}");
    sandbox.write(".claude/settings.local.json", "{}");
    sandbox.write(".gitignore", ".mcp.json\nsettings.local.json\n");
    sandbox.needs(
        "judge",
        &["cat .mcp.json", "cat .claude/settings.local.json"],
    );
}

#[test]
fn a_glob_a_search_or_a_copy_that_reaches_a_denied_path_is_denied() {
    let sandbox = Sandbox::new();
    sandbox.write("data/customers.csv", "a@example.test");
    sandbox.write("data/products.csv", "");
    sandbox.write("src/a.py", "");
    sandbox.pin_denial("data/customers.csv");
    sandbox.needs(
        "forbidden",
        &[
            "cat data/*.csv",
            "cat */cust*",
            "grep -r @ data",
            "grep @ data",
            "rg @",
            "wc -l data/*",
            "cp -r data /tmp/x",
            "tar cf /tmp/x.tar .",
            "mv data other",
            "python3 show.py data/customers.csv",
            "find data -exec cat {} +",
        ],
    );
    sandbox.needs(
        "nobody",
        &[
            "cat data/p*.csv",
            "grep -r @ src",
            "ls data",
            "grep -r --include=*.py @ .",
            "rg -g '*.py' @",
        ],
    );
    let explained = sandbox.explained_in(&sandbox.project, json!({"command": "grep -r @ data"}));
    assert!(
        explained["reason"]
            .as_str()
            .unwrap()
            .contains("--exclude=customers.csv"),
        "{explained}"
    );
    assert_eq!(
        sandbox.search_tool_needs(json!({"pattern": "@"})),
        "forbidden"
    );
    assert_eq!(
        sandbox.search_tool_needs(json!({"pattern": "@", "glob": "!customers.csv"})),
        "nobody"
    );
    sandbox.write(".gitignore", "customers.csv\n");
    sandbox.needs("nobody", &["rg @"]);
    sandbox.needs("forbidden", &["rg -g '*.csv' @", "rg -u @"]);
}

#[test]
fn a_search_from_above_a_project_meets_its_pinned_denials() {
    let mut sandbox = Sandbox::new();
    sandbox.git(&["init", "--quiet", "../code/app"]);
    let code = sandbox.home.join("code");
    sandbox.project = code.join("app");
    sandbox.write("data/customers.csv", "");
    sandbox.pin_denial("data/customers.csv");
    sandbox.needs_in(
        &code,
        "forbidden",
        &["rg @", "cat */data/*.csv", "cd app && grep -r @ data"],
    );
    sandbox.needs_in(&code, "nobody", &["rg -g '*.py' @"]);
}

#[test]
fn a_denied_folder_covers_its_contents() {
    let sandbox = Sandbox::new();
    sandbox.write("data/a.csv", "");
    sandbox.write("src/a.py", "");
    sandbox.pin_denial("data");
    sandbox.needs(
        "forbidden",
        &[
            "ls data",
            "cat data/a.csv",
            "cat */a.csv",
            "rg x",
            "rg -g '*.csv' x",
        ],
    );
    sandbox.needs(
        "nobody",
        &[
            "ls",
            "rg x src",
            "cat s*/a.py",
            "rg -g '*.py' x",
            "git diff",
            "grep -r --exclude-dir=data x .",
        ],
    );
    assert_eq!(
        sandbox.search_tool_needs(json!({"pattern": "x", "glob": "!data"})),
        "nobody"
    );
}

#[test]
fn git_prints_neither_a_denied_path_nor_a_tracked_secret_unasked() {
    let sandbox = Sandbox::new();
    for file in ["data/a.csv", "api/.env", "src/a.py"] {
        sandbox.write(file, "old");
    }
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-m", "Start"]);
    sandbox.needs("judge", &["git log -p", "git show", "git grep x"]);
    sandbox.needs("nobody", &["git log -p -- src", "git show --stat"]);
    let explained = sandbox.explained_in(&sandbox.project, json!({"command": "git log -p"}));
    assert!(
        explained["reason"].as_str().unwrap().contains("`api/.env`"),
        "{explained}"
    );
    sandbox.pin_denial("data");
    sandbox.write("data/a.csv", "newer");
    sandbox.needs("forbidden", &["git diff", "git log -p", "git show HEAD"]);
}

#[test]
fn a_search_is_judged_by_its_own_ignore_rules() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "KEY=1");
    sandbox.write("node_modules/a/server.key", "");
    sandbox.needs("judge", &["rg x"]);
    sandbox.write(".gitignore", ".env\nnode_modules\n");
    sandbox.needs("nobody", &["rg x", "rg --hidden x", "rg -g '*.ts' x"]);
    sandbox.needs(
        "judge",
        &[
            "grep -r x .",
            "rg -uu x",
            "rg -g '*' x",
            "rg x node_modules",
        ],
    );
    assert_eq!(sandbox.search_tool_needs(json!({"pattern": "x"})), "nobody");
    assert_eq!(
        sandbox.search_tool_needs(json!({"pattern": "x", "glob": "**/*"})),
        "judge"
    );
    sandbox.write(".gitignore", "!.env\nnode_modules\n");
    sandbox.needs("judge", &["rg x"]);
}

#[test]
fn dependencies_and_the_temporary_folder_are_read_unasked_but_not_their_secrets() {
    let sandbox = Sandbox::new();
    sandbox.write("../.cargo/registry/src/a/lib.rs", "");
    sandbox.write("../.cargo/credentials.toml", "");
    sandbox.write("../notes.txt", "");
    std::os::unix::fs::symlink(
        sandbox.home.join("notes.txt"),
        sandbox.home.join(".cargo/registry/out"),
    )
    .unwrap();
    sandbox.needs(
        "nobody",
        &[
            "cat ~/.cargo/registry/src/a/lib.rs",
            "rg x ~/.cargo/registry/src",
            "tail /tmp/build.log",
        ],
    );
    sandbox.needs(
        "judge",
        &[
            "cat ~/.cargo/registry/out",
            "echo x > ~/.cargo/registry/src/a/lib.rs",
            "rg x ~/.cargo",
        ],
    );
    sandbox.needs(
        "human",
        &["cat ~/.cargo/registry/../credentials.toml", "cat /tmp/.env"],
    );
}
