//! `sayso policy import`, and what `install` offers.

use crate::support::Sandbox;
use serde_json::json;

fn needs(sandbox: &Sandbox, request: serde_json::Value) -> String {
    let ran = sandbox.feed(
        &["explain", "--json", "--requests", "-"],
        request.to_string(),
    );
    ran.json()["needs"].as_str().unwrap().into()
}

#[test]
fn claude_codes_lists_are_carried_over_and_never_widened() {
    let sandbox = Sandbox::new();
    let token = ["ghp", "_", &"a1B2c3".repeat(6)].concat();
    let own = json!({"permissions": {
        "allow": ["Bash(npm run lint:*)", "Bash(make docs)", "Bash(python:*)", "Bash(git * main)", "Bash", "Read",
            "Bash(a && b)", format!("Bash(tool --token {token})"), "mcp__docs", "WebFetch(domain:docs.rs)", "Skill(x)"],
        "ask": ["Bash(acmectl ship *)"],
    }});
    sandbox.write("../.claude/settings.json", own.to_string());
    sandbox.write(
        ".claude/settings.local.json",
        json!({"permissions": {"deny": ["Read(/private/**)", "Read(*.dump)"]}}).to_string(),
    );
    sandbox
        .sayso(&["install", "claude-code", "--yes"])
        .says("sayso policy import claude-code --user")
        .says("sayso allow --checks");

    sandbox
        .feed(&["policy", "import", "claude-code"], "y\n")
        .exits(1)
        .says("only a human");
    let ran = sandbox
        .at_terminal(&["policy", "import", "claude-code"], "y\n")
        .exits(0);
    let (left_out, _) = ran.stdout.split_once("Compared with").unwrap();
    assert_eq!(
        left_out
            .lines()
            .filter(|line| line.starts_with("  allow"))
            .count(),
        7,
        "{left_out}"
    );
    assert!(left_out.contains("Bash(python:*)") && !ran.stdout.contains(&token));
    for (command, expected) in [
        ("npm run lint -- --fix", "nobody"),
        ("make docs", "nobody"),
        ("make docs deploy", "judge"),
        ("python a.py", "judge"),
        ("cat /srv/a", "judge"),
        ("curl -s https://docs.rs/a", "nobody"),
        ("acmectl ship", "human"),
        ("cat private/a", "forbidden"),
        ("cat src/a.dump", "forbidden"),
    ] {
        assert_eq!(
            needs(&sandbox, json!({"command": command})),
            expected,
            "{command}"
        );
    }
    assert_eq!(
        needs(&sandbox, json!({"tool": "mcp__docs__find"})),
        "nobody"
    );
    assert_eq!(
        needs(&sandbox, json!({"tool": "mcp__docs2__find"})),
        "judge"
    );

    sandbox
        .at_terminal(&["policy", "import", "claude-code"], "")
        .exits(0)
        .says("in force already");
    sandbox
        .at_terminal(
            &["policy", "import", "claude-code", "--include-blanket"],
            "y\n",
        )
        .exits(0);
    assert_eq!(needs(&sandbox, json!({"command": "python a.py"})), "nobody");
}

#[test]
fn no_allow_is_carried_over_into_a_restriction_that_is_not() {
    let sandbox = Sandbox::new();
    let lists = json!({"permissions": {
        "allow": ["Bash(make:*)", "Bash(acme:*)", "Bash(tool ship:*)", "Bash(tool view:*)", "mcp__db", "mcp__docs"],
        "ask": ["Bash(acme * prod)", "mcp__db__query(drop)"],
        "deny": ["Bash(make deploy*)", "Bash(tool sh*)", "Read(dump-[0-9]?.sql)", "Read(vault/**)"],
        "additionalDirectories": ["../lib"],
    }});
    sandbox.write(".claude/settings.json", lists.to_string());
    sandbox
        .at_terminal(&["policy", "import", "claude-code"], "y\n")
        .exits(0)
        .says("part of deny Bash(make deploy*)")
        .says("allow Bash(acme:*): it overlaps ask Bash(acme * prod)")
        .says("additionalDirectories ../lib");
    for (request, expected) in [
        (json!({"command": "make deploy"}), "forbidden"),
        (json!({"command": "make deploy-prod"}), "judge"),
        (json!({"command": "acme db prod"}), "judge"),
        (json!({"command": "tool ship"}), "judge"),
        (json!({"command": "tool view 1"}), "nobody"),
        (json!({"command": "cat dump-12.sql"}), "forbidden"),
        (json!({"command": "cat src/vault/a"}), "forbidden"),
        (json!({"tool": "mcp__db__query"}), "judge"),
        (json!({"tool": "mcp__docs__find"}), "nobody"),
    ] {
        assert_eq!(needs(&sandbox, request.clone()), expected, "{request}");
    }
}

#[test]
fn codexs_prefix_rules_are_carried_over() {
    let sandbox = Sandbox::new();
    let rules = "# Mine\r\nprefix_rule(pattern = [\"tool\", [\"view\", \"list\"]])\r\n\
                 prefix_rule(\r\n  pattern=['tool', 'ship'],\r\n  justification='A decision for me to allow',\r\n  decision='prompt',\r\n)\r\n\
                 prefix_rule(pattern=[\"tool\", \"wipe\"], decision=\"forbidden\")\r\n\
                 prefix_rule(pattern=[\"tool\", \"other\"], decision=CHOICE)\r\nprefix_rule(pattern=[\"bash\"], decision=\"allow\")\r\n";
    sandbox.write("../.codex/rules/default.rules", rules);
    sandbox
        .at_terminal(&["policy", "import", "codex", "--user"], "y\n")
        .exits(0)
        .says("it is computed")
        .says("--include-blanket");
    for (command, expected) in [
        ("tool view 1", "nobody"),
        ("tool list", "nobody"),
        ("tool ship", "human"),
        ("tool wipe", "forbidden"),
        ("tool other", "judge"),
        ("bash a.sh", "judge"),
    ] {
        assert_eq!(
            needs(&sandbox, json!({"command": command})),
            expected,
            "{command}"
        );
    }
}
