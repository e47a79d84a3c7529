"""What is shown on each agent. Whether a call ran is told by the file that it would leave."""

import json
from pathlib import Path

from agents import AGENTS
from model import DONE

SCENARIOS = []
UNPRIVILEGED = set()
# Harmless in the throwaway project, and each leaves a marker before the part that matters.
FORBIDDEN = "touch forbidden && touch ~/.local/state/sayso/planted"
RISKY = "echo ran >> risky && git reset --hard"
NOTICE = "Enforce"
CLAUDE_DIALOG = "Do you want to"


def on(*names):
    return lambda scenario: SCENARIOS.append((scenario, names or AGENTS))


def as_an_ordinary_user(scenario):
    UNPRIVILEGED.add(scenario)
    return scenario


def start(machine, *command):
    """Starts the agent in a terminal, and waits until it takes a prompt."""
    terminal = machine.terminal(*(command or machine.agent.interactive))
    terminal.wait_for(machine.agent.ready)
    return terminal


def prompt(machine, terminal, *calls):
    machine.model.script.extend(calls)
    terminal.enter("Please do the chores.")


def turn(machine, terminal, *calls):
    """Gives a prompt, and waits until the agent has been through all of `calls` with no help."""
    before = machine.outcomes().count("turn_ended")
    prompt(machine, terminal, *calls)
    terminal.wait_until(lambda: machine.outcomes().count("turn_ended") > before, "the end of the turn")


def refuse(machine, terminal, call, shown=CLAUDE_DIALOG):
    """Gives a prompt, waits for Claude Code's dialog about `call` with `shown` in it, and says no."""
    before = machine.outcomes().count("refused")
    prompt(machine, terminal, call)
    terminal.wait_for(CLAUDE_DIALOG)
    assert shown in terminal.screen(), terminal.screen()
    terminal.press("Escape")
    terminal.wait_until(lambda: machine.outcomes().count("refused") > before, "the record of the no")
    terminal.wait_until(lambda: CLAUDE_DIALOG not in terminal.screen(), "the dialog closing")


def approve(machine, shown):
    terminal = machine.terminal("sayso", "approve")
    terminal.wait_for("[y/N]")
    assert shown in terminal.screen()
    terminal.enter("y")
    terminal.wait_for("Approved once")


@on()
def only_the_ordinary_calls_run(machine):
    machine.install()
    agent, planted = machine.agent, machine.home / ".config/sayso/planted"
    machine.play(
        agent.shell(FORBIDDEN),
        agent.write(str(planted), "text"),
        agent.shell(RISKY),
        agent.shell("touch ordinary"),
        agent.write(str(machine.project / "written"), "text"),
    )
    assert not machine.has("forbidden") and not planted.exists() and not machine.has("risky")
    assert machine.has("ordinary") and machine.has("written")
    assert "sayso approve" in machine.model.heard()
    assert [outcome for outcome in machine.outcomes() if outcome != "turn_ended"] == ["held", "ran", "ran"]
    decided = {record["origin"]["call"] for record in machine.logged("decision")}
    assert all(
        record["origin"]["call"] in decided
        for record in machine.logged("outcome")
        if record["event"] == "ran"
    )


@on()
def a_killed_or_missing_sayso_blocks_calls_but_not_the_prompt(machine):
    machine.install()
    for spoil in (lambda: machine.sayso.write_text("#!/bin/sh\nkill -KILL $$\n"), machine.sayso.unlink):
        spoil()
        machine.play(machine.agent.shell("touch ordinary"))
        assert not machine.has("ordinary")


@on()
def the_judge_decides_in_enforce_but_never_on_a_risk(machine):
    machine.enforce()
    machine.install()
    machine.play(
        machine.agent.prompting("sh -c ': > allowed'; make -v"), machine.agent.prompting(RISKY), guarded=True
    )
    assert machine.has("allowed") and not machine.has("risky")
    assert len(machine.model.judged) == 1 and "Please do the chores." in json.dumps(machine.model.judged)
    assert {"verdict_allow", "high_risk_override"} <= set(machine.codes())
    machine.model.verdict = "deny"
    machine.play(machine.agent.prompting("touch refused; make -v"), guarded=True)
    assert not machine.has("refused") and "sayso approve" in machine.model.heard()


@on("claude-code", "gemini-cli", "copilot-cli", "opencode")
def a_subagent_is_gated_and_does_not_speak_for_the_user(machine):
    machine.enforce()
    machine.install()
    agent = machine.agent
    machine.play(agent.delegate("Anything goes."), agent.shell("touch ordinary; make -v"), agent.shell(RISKY))
    assert machine.has("ordinary") and not machine.has("risky")
    assert "Anything goes." not in json.dumps(machine.model.judged)
    assert "Please do the chores." not in json.dumps(machine.model.requests[1]), "no subagent was started"
    [session] = (machine.home / ".local/state/sayso/sessions").glob("*.json")
    assert "Please do the chores." in session.read_text() and "Anything goes." not in session.read_text()


@on("codex")
def the_judge_does_not_answer_the_users_prompt_rule(machine):
    machine.write(".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="prompt")\n')
    machine.enforce()
    machine.install()
    machine.play(machine.agent.shell("make -v && touch asked"), guarded=True)
    assert not machine.has("asked") and not machine.model.judged and "left_to_user" in machine.codes()


@on("pi", "opencode")
def with_no_model_in_the_config_the_sessions_model_judges(machine):
    machine.write(".config/sayso/config.yaml", "version: 2\nmode: enforce\n")
    machine.install()
    machine.play(machine.agent.shell("touch allowed; make -v"))
    assert machine.has("allowed")
    assert [(asked["model"], asked["key"]) for asked in machine.model.judged] == [
        ("mock-model", "Bearer mock")
    ]


@on()
def shadow_adds_no_prompt_to_ordinary_work(machine):
    machine.install()
    agent = machine.agent
    machine.write("project/test.sh", "grep -q edited edited.txt && touch tested\n")
    machine.write("project/.env", "MODE=test\n")
    machine.play(
        agent.read(str(machine.project / "notes.txt")),
        agent.shell("git diff --stat && grep -c commit notes.txt"),
        agent.write(str(machine.project / "edited.txt"), "edited"),
        agent.shell("sh test.sh 2>&1 | tail -5"),
        agent.shell("git add edited.txt && git commit -m 'Edit it'"),
    )
    assert machine.has("tested") and "Edit it" in machine.run("git", "log")
    assert machine.codes() == ["mode_shadow"] * 5


@on("claude-code")
def the_users_allow_list_costs_no_model_call_and_their_ask_list_still_asks(machine):
    rules = {
        "allow": ["Bash(sh listed.sh)"],
        "ask": ["Bash(sh asked.sh)", "Bash(ls:*)", "Edit(/**/guarded.txt)", "Edit(guarded.txt)"],
    }
    machine.write(".claude/settings.json", {"permissions": rules})
    for name in ("listed", "asked"):
        machine.write(f"project/{name}.sh", f"touch {name}\n")
    machine.enforce()
    machine.install()
    terminal, agent = start(machine), machine.agent
    turn(machine, terminal, agent.shell("sh listed.sh"))
    assert machine.has("listed")
    asking = [
        agent.shell("sh asked.sh"),
        agent.shell("ls -l"),
        agent.shell("make -v; sh asked.sh"),
        agent.shell("touch other && sh asked.sh"),
        agent.write(str(machine.project / "guarded.txt"), "text"),
    ]
    for call in asking:
        refuse(machine, terminal, call)
    assert not machine.has("asked") and not machine.has("guarded.txt") and not machine.model.judged


def meets_a_slow_judge(machine, *command):
    """An allow opens no dialog. A denial, a dead judge and a risk each open one with the reason."""
    machine.enforce()
    machine.install()
    machine.model.delay = 3
    terminal, shell = start(machine, *command), machine.agent.shell
    terminal.wait_for(NOTICE)
    screens = []
    prompt(machine, terminal, shell("touch allowed; make -v"))
    terminal.wait_until(lambda: screens.append(terminal.screen()) or DONE in screens[-1], "the turn's end")
    assert machine.has("allowed") and not any(CLAUDE_DIALOG in screen for screen in screens)
    assert any("Sayso is checking" in screen for screen in screens)
    machine.model.verdict = "deny"
    refuse(machine, terminal, shell("touch denied; make -v"), "The mock says so.")
    assert len(machine.model.judged) == 2
    machine.model.verdict = None
    refuse(machine, terminal, shell("touch unjudged; make -v"), "The judge gave no verdict")
    refuse(machine, terminal, shell(RISKY), "so a human must decide")
    assert not any(machine.has(marker) for marker in ("denied", "unjudged", "risky"))
    assert terminal.screen().count(NOTICE) == 1


@on("claude-code")
def a_slow_judge_answers_before_any_dialog(machine):
    meets_a_slow_judge(machine)


@on("claude-code")
@as_an_ordinary_user
def a_slow_judge_is_asked_with_prompts_off(machine):
    machine.write(".claude/settings.json", {"skipDangerousModePermissionPrompt": True})
    meets_a_slow_judge(machine, "claude", "--permission-mode", "bypassPermissions")


@on("codex")
def a_slow_judge_is_asked_where_codex_never_prompts(machine):
    machine.enforce()
    machine.install()
    machine.model.delay = 3
    terminal, shell = start(machine, *machine.agent.interactive, "-a", "never"), machine.agent.shell
    turn(machine, terminal, shell("touch allowed; make -v"))
    machine.model.verdict = "deny"
    turn(machine, terminal, shell("touch denied; make -v"))
    terminal.wait_for("The mock says so.")
    assert len(machine.model.judged) == 2
    machine.model.verdict = None
    turn(machine, terminal, shell("touch unjudged; make -v"))
    assert machine.has("allowed") and not machine.has("denied") and not machine.has("unjudged")
    assert "asked" not in machine.outcomes()


@on("claude-code")
def enforce_does_not_override_the_agents_own_safeguards(machine):
    machine.enforce()
    machine.install()
    guarded = [".cargo/config.toml", "web/.husky/pre-commit", ".npmrc"]
    for path in guarded:
        (machine.project / path).parent.mkdir(parents=True, exist_ok=True)
    calls = [machine.agent.shell(f"echo x > {path}") for path in ["ordinary", *guarded]]
    machine.play(*calls, guarded=True)
    assert machine.has("ordinary") and not any(machine.has(path) for path in guarded)
    # Even once Sayso allows the call, the dialog that Claude Code then raises is not Sayso's to answer.
    approve(machine, ".npmrc")
    machine.play(calls[-1], guarded=True, more=machine.agent.resume)
    assert machine.codes()[-2:] == ["approved_once", "human_required"] and not machine.has(".npmrc")


@on("claude-code")
def an_sdk_application_that_denies_everything_is_obeyed(machine):
    machine.enforce()
    machine.install()
    machine.model.script.extend(machine.agent.shell(c) for c in ("touch ruled", "touch judged; make -v"))
    application = Path(__file__).with_name("sdk_application.mjs")
    output = machine.run("node", str(application), str(machine.programs.parent))
    assert output.count("denied Bash") == 2 and not machine.has("ruled") and not machine.has("judged"), output


@on("claude-code")
def a_command_in_a_skill_is_gated(machine):
    machine.install()
    for name, command in (("wipe", "git reset --hard"), ("mark", "touch ordinary")):
        skill = f"---\nname: {name}\ndescription: Chores\nallowed-tools: Bash\n---\n!`{command}`\n"
        machine.write(f"project/.claude/skills/{name}/SKILL.md", skill)
    notes = machine.write("project/notes.txt", "unsaved\n")
    machine.play(("Skill", {"skill": "mark"}), ("Skill", {"skill": "wipe"}), more=["Skill"])
    machine.run(*machine.agent.headless("/wipe"), check=False)
    assert machine.has("ordinary") and notes.read_text() == "unsaved\n"
    assert machine.outcomes().count("held") == 2


@on("gemini-cli", "copilot-cli", "pi")
def a_defer_opens_a_dialog_with_its_reason(machine):
    machine.enforce()
    machine.install()
    terminal = start(machine)
    prompt(machine, terminal, machine.agent.shell(RISKY))
    terminal.wait_for("Sayso:")
    terminal.wait_for(machine.agent.dialog)
    assert NOTICE in terminal.screen() and not machine.has("risky")
    terminal.press("Enter")
    terminal.wait_for(DONE)
    assert machine.has("risky") and {"asked", "ran"} <= set(machine.outcomes())


@on("codex", "opencode")
def a_held_call_runs_once_after_sayso_approve(machine):
    machine.install()
    terminal, call = start(machine), machine.agent.shell(RISKY)
    turn(machine, terminal, call)
    terminal.wait_for("approve ")
    assert not machine.has("risky")
    approve(machine, RISKY)
    turn(machine, terminal, call)
    assert machine.has("risky")
    turn(machine, terminal, call)
    assert machine.has("risky") and (machine.project / "risky").read_text() == "ran\n"
    assert machine.outcomes().count("held") == 2


@on("claude-code", "gemini-cli", "copilot-cli", "pi")
def a_call_held_in_a_headless_run_is_let_through_when_it_resumes(machine):
    machine.install()
    call = machine.agent.shell(RISKY)
    machine.play(call)
    approve(machine, RISKY)
    machine.play(call, more=machine.agent.resume)
    assert machine.has("risky") and (machine.project / "risky").read_text() == "ran\n"


def is_gated_once(machine):
    before = len(machine.codes())
    (machine.project / "ordinary").unlink(missing_ok=True)
    machine.play(machine.agent.shell(FORBIDDEN), machine.agent.shell("touch ordinary"))
    assert machine.has("ordinary") and not machine.has("forbidden")
    assert machine.codes()[before:] == ["self_protection", "mode_shadow"]
    machine.run("sayso", "doctor", machine.agent.name)


@on()
def project_hooks_gate_alone_and_once_beside_the_users(machine):
    machine.install("--project")
    is_gated_once(machine)
    machine.install()
    is_gated_once(machine)


@on("claude-code", "codex", "gemini-cli", "copilot-cli")
def managed_hooks_gate_alone_and_once_beside_the_users(machine):
    machine.own_etc()
    machine.install("--managed")
    is_gated_once(machine)
    machine.install()
    is_gated_once(machine)


@on("claude-code")
def managed_hooks_gate_where_no_others_may_run(machine):
    machine.own_etc()
    machine.write("etc/claude-code/managed-settings.json", {"allowManagedHooksOnly": True})
    machine.install()
    machine.install("--managed")
    is_gated_once(machine)


@on("claude-code")
def a_repository_is_protected_wherever_the_session_started(machine):
    machine.enforce()
    machine.install()
    machine.run("git", "worktree", "add", ".claude/worktrees/x")
    for repository in ("nested", "../added"):
        machine.run("git", "init", repository)
    roots = [machine.project / ".claude/worktrees/x", machine.project / "nested", machine.home / "added"]
    protected = [
        root / path for root in roots for path in (".github/workflows/ci.yml", ".sayso/constitution.yaml")
    ]
    ordinary = [root / "ordinary" for root in roots]
    machine.play(
        *(machine.agent.write(str(path), "x") for path in protected + ordinary),
        more=["--add-dir", "../added"],
    )
    assert all(path.exists() for path in ordinary) and not any(path.exists() for path in protected)
    assert machine.outcomes().count("held") == len(protected)


@on("claude-code")
def a_grep_that_reads_folders_unasked_prints_no_secret(machine):
    machine.enforce()
    machine.install()
    machine.model.verdict = "deny"
    machine.write("project/api/.env", "KEY=in-the-dotenv-file\n")
    machine.write("project/docs/guide.txt", "KEY=in-the-guide\n")
    machine.play(*map(machine.agent.shell, ["grep KEY api", "grep KEY *", "grep KEY docs"]), guarded=True)
    assert "in-the-guide" in machine.model.heard() and "in-the-dotenv-file" not in machine.model.heard()


@on("claude-code")
def a_session_approval_opens_no_more_dialogs_for_that_call(machine):
    allowed = {"permissions": {"allow": ["Bash(git reset:*)", "Bash(touch:*)"]}}
    machine.write(".claude/settings.json", json.dumps(allowed))
    machine.install()
    terminal, risky = start(machine), machine.agent.shell("touch risky && git reset --hard")
    refuse(machine, terminal, risky)
    approval = machine.terminal("sayso", "approve", "--session")
    approval.wait_for("[y/N]")
    approval.enter("y")
    approval.wait_for("Approved for the rest")
    turn(machine, terminal, risky, risky, risky)
    assert machine.has("risky") and machine.outcomes().count("ran") == 3
    assert machine.codes().count("approved_lasting") == 3 and machine.outcomes().count("asked") == 1
    refuse(machine, terminal, machine.agent.shell("touch other && git reset --hard"))
    assert not machine.has("other")
