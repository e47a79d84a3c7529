"""What keeping copies adds to the hook: each event is timed with `undo: true` and with `undo: false`."""

import json
import os
import statistics
from collections.abc import Callable
from functools import partial

from hooks import event
from machine import Home, table

RUNS = 21
HOOK = ["hook", "claude-code"]


def fill(home: Home, folder: str, count: int, version: int = 0) -> None:
    for number in range(count):
        home.write(f"{folder}/{number % (count // 20 + 1)}/{number}.txt", f"{version} {number}\n" * 200)


def row(home: Home, name: str, sent: bytes, before: Callable[[int], object]) -> list[str]:
    """`before` changes the project ahead of each run. The first run makes the first copy."""
    times: dict[bool, list[float]] = {True: [], False: []}
    for run in range(RUNS + 1):
        before(run)
        for undo in (run % 2 == 0, run % 2 != 0):
            home.configure(f"undo: {json.dumps(undo)}\n")
            ran = home.run([home.sayso, *HOOK], sent)
            if b"permissionDecision" in ran.stdout:
                raise SystemExit(f"{name}: the hook did not let it pass: {ran.stdout!r}")
            times[undo].append(ran.seconds * 1000)
    kept, plain = (statistics.median(times[undo][1:]) for undo in (True, False))
    return [name, f"{plain:.1f} ms", f"{kept:.1f} ms", f"{kept - plain:+.1f} ms"]


def prompt_row(home: Home, count: int, in_git: bool) -> list[str]:
    fill(home, "src", count)
    if in_git:
        home.git("add", ".")
        home.git("commit", "--quiet", "--message=Start")
        fill(home, "drafts", 50)
    else:
        (home.project / ".git").rename(home.folder / "no git")
    name = f"A prompt, {count:,} files {'in git' if in_git else 'outside git'}, 10 changed"
    return row(home, name, event(home, "UserPromptSubmit", "make"), partial(fill, home, "edited", 10))


def added_by_copies(new_home: Callable[[], Home]) -> None:
    rows = [prompt_row(new_home(), count, in_git) for in_git in (True, False) for count in (1000, 20_000)]
    home = new_home()
    home.run([home.sayso, *HOOK], event(home, "UserPromptSubmit", "make"))
    for name, command, count in [
        ("Removing 1,000 small untracked files", "rm -rf work", 1000),
        ("Editing one file", "sed -i s/a/b/ work/0/0.txt", 1),
        ("A call that destroys nothing", "cat work/0/0.txt", 0),
    ]:
        sent = event(home, "PreToolUse", command)
        rows.append(row(home, name, sent, partial(fill, home, "work", count)))
    table("Copies", ["Event", "Without", "With", "Added"], rows)

    home.configure("undo: true\n")
    rows = []
    for megabytes in (2, 200):
        with open(home.project / "large", "wb") as file:
            file.writelines(os.urandom(1 << 20) for _ in range(megabytes))
        copying = home.measure([home.sayso, *HOOK], event(home, "PreToolUse", "rm large"))
        (home.project / "large").unlink()
        restoring = home.measure([home.sayso, "undo", "--yes", "large"])
        if (home.project / "large").stat().st_size != megabytes << 20:
            raise SystemExit("the large file did not come back")
        rows.append([f"{megabytes} MB", *(f"{s:.2f} s, {peak:.0f} MB" for s, peak in (copying, restoring))])
    table("One large file: time and peak memory", ["Size", "Copying", "Restoring"], rows)
