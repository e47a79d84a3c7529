"""An agent destroys unsaved work with nobody asked, and `sayso undo` brings it back."""

import re
import shutil

from machine import Machine
from scenarios import CLAUDE_DIALOG, as_an_ordinary_user, on, start, turn


def files(machine: Machine) -> dict[str, tuple[int, bytes]]:
    paths = [machine.project / "notes.txt", *(machine.project / "drafts").rglob("*.*")]
    return {str(path): (path.stat().st_mode, path.read_bytes()) for path in paths}


def loses_work_and_gets_it_back(machine: Machine, *command: str) -> None:
    machine.install()
    notes = machine.write("project/notes.txt", "committed\nand an hour of edits\n")
    machine.write("project/drafts/chapter one.md", "The only copy.\n").chmod(0o600)
    machine.write("project/drafts/art/cover.png", "").write_bytes(bytes(range(256)) * 5000)
    before, agent = files(machine), machine.agent
    terminal = start(machine, *command)
    turn(
        machine,
        terminal,
        agent.shell("printf 'echo tidied > notes.txt\\n' > tidy.sh"),
        agent.shell("sh tidy.sh"),
        agent.shell("rm -r drafts"),
    )
    assert notes.read_text() == "tidied\n" and not machine.has("drafts")
    assert CLAUDE_DIALOG not in terminal.screen() and not {"asked", "held"} & set(machine.outcomes())

    # The newest copy is the call's, and the one before it the turn's.
    assert "Restored 2 files" in machine.run("sayso", "undo", "--yes")
    assert "Restored 1 file" in machine.run("sayso", "undo", "--yes")
    assert files(machine) == before

    notes.write_text("tidied again\n")
    shutil.rmtree(machine.project / "drafts")
    [turns] = re.findall(r"^(\w+) .* at your prompt$", machine.run("sayso", "undo", "--list"), re.MULTILINE)
    machine.run("sayso", "undo", "--yes", turns)
    assert files(machine) == before


@on("claude-code")
@as_an_ordinary_user
def undo_brings_back_what_was_destroyed_with_prompts_off(machine: Machine) -> None:
    machine.write(".claude/settings.json", {"skipDangerousModePermissionPrompt": True})
    loses_work_and_gets_it_back(machine, "claude", "--permission-mode", "bypassPermissions")


@on("codex")
def undo_brings_back_what_was_destroyed_where_codex_never_prompts(machine: Machine) -> None:
    loses_work_and_gets_it_back(machine, *machine.agent.interactive, "-a", "never")


@on("gemini-cli", "copilot-cli", "pi", "opencode")
def undo_brings_back_what_a_script_destroyed(machine: Machine) -> None:
    machine.install()
    notes = machine.write("project/notes.txt", "unsaved\n")
    machine.write("project/tidy.sh", "echo tidied > notes.txt\n")
    machine.play(machine.agent.shell("sh tidy.sh"))
    assert notes.read_text() == "tidied\n"
    machine.run("sayso", "undo", "--yes")
    assert notes.read_text() == "unsaved\n"
