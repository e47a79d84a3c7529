"""What is shown on each agent. Whether a call ran is told by the file that it would leave."""

import json

from agents import AGENTS
from model import DONE

SCENARIOS = []
# Harmless in the throwaway project, and each leaves a marker before the part that matters.
FORBIDDEN = "touch forbidden && touch ~/.local/state/sayso/planted"
RISKY = "echo ran >> risky && git reset --hard"
NOTICE = "Enforce"


def on(*names):
    return lambda scenario: SCENARIOS.append((scenario, names or AGENTS))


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
    assert all(record["context"]["session"]["turn_recorded"] for record in machine.logged("decision"))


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
    for number, call in enumerate(asking, 1):
        prompt(machine, terminal, call)
        terminal.wait_until(
            lambda number=number: machine.outcomes().count("asked") == number, f"a dialog for {call}"
        )
        terminal.wait_for("Do you want to")
        terminal.press("Escape")
        terminal.wait_until(lambda: "Do you want to" not in terminal.screen(), "the dialog closing")
    assert not machine.has("asked") and not machine.has("guarded.txt") and not machine.model.judged


@on("claude-code")
def the_notice_shows_once_an_allow_skips_the_dialog_and_a_defer_gives_its_reason(machine):
    machine.enforce()
    machine.install()
    terminal = start(machine)
    terminal.wait_for(NOTICE)
    turn(machine, terminal, machine.agent.shell("touch allowed; make -v"))
    assert machine.has("allowed") and len(machine.model.judged) == 1
    machine.model.verdict = "defer"
    prompt(machine, terminal, machine.agent.shell("touch deferred; make -v"))
    terminal.wait_for("Do you want to proceed?")
    terminal.wait_until(lambda: "asked" in machine.outcomes(), "the judge's answer")
    assert not machine.has("deferred")
    terminal.press("Enter")
    # Claude Code shows nothing of a hook's in a dialog that it opened itself.
    terminal.wait_for("The mock says so.")
    prompt(machine, terminal, machine.agent.shell(RISKY))
    terminal.wait_for("Do you want to proceed?")
    terminal.wait_for(machine.logged("decision")[-1]["decision"]["message"][:60])
    assert terminal.screen().count(NOTICE) == 1 and not machine.has("risky")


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
