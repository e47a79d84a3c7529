"""The other commands, each at a usual size and at ten times that."""

import json
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from machine import Argument, Home, commands, table
from rules import constitution, requests, rules

Job = tuple[str, int, str, list[Argument]]


def varied(count: int) -> Iterator[dict[str, str]]:
    """The labelled commands with their file names and numbers changed, so that few repeat."""
    draw, pool = random.Random(3), commands()
    for _ in range(count):
        tag = str(draw.randrange(100_000))
        yield {"command": re.sub(r"(?<=\w)(?=\.\w+\b)|$", tag, draw.choice(pool), count=1)}


def jobs(home: Home, inside: Path, scale: int) -> Iterator[Job]:
    lines = home.write_lines("lines.jsonl", varied(10_000 * scale))
    yield "explain --requests", 10_000 * scale, "commands", ["explain", "--json", "--requests", lines]
    lines = home.write_lines("lines.jsonl", varied(1000 * scale))
    yield "check --requests", 1000 * scale, "commands", ["check", "--json", "--requests", lines]
    heredoc = (
        "cat > notes.txt <<EOF\n"
        + "A line of notes, of fifty bytes with its newline.\n" * 2000 * scale
        + "EOF"
    )
    lines = home.write_lines("lines.jsonl", [{"command": heredoc}])
    yield "explain, one heredoc", 100 * scale, "KB", ["explain", "--json", "--requests", lines]

    made = rules(200 * scale)
    old, new = constitution(home, "old.yaml", made), constitution(home, "new.yaml", made[10:])
    yield "policy check", len(made), "rules", ["policy", "check", "--constitution", old]
    yield "policy table", len(made), "rules", ["policy", "table", "--constitution", old]
    yield "policy show", len(made), "rules", ["policy", "show", "--constitution", old]
    yield "policy diff", len(made), "rules", ["policy", "diff", old, new]
    lines = home.write_lines("lines.jsonl", requests(made, 10_000 * scale))
    decide: list[Argument] = ["policy", "decide", "--constitution", old, "--json", "--requests", lines]
    yield "policy decide", 10_000 * scale, "requests", decide

    home.run([home.sayso, "policy", "init"])
    home.git("add", ".sayso")
    home.git("commit", "--quiet", "--message=Base")
    for number in range(1000 * scale):
        home.write(f"src/{number % 100}/{number}.txt", str(number))
    home.git("add", "src")
    home.git("commit", "--quiet", "--message=Change")
    yield (
        "policy changes",
        1000 * scale,
        "paths",
        ["policy", "changes", "--base", "HEAD~", "--actor", "coding_agent"],
    )

    records = 100_000 * scale
    home.run([inside, "log", home.write_lines("lines.jsonl", varied(2000)), str(records)])
    yield "log verify", records, "records", ["log", "verify"]
    yield "log show", records, "records", ["log", "show", "--verdict", "deny"]
    yield "replay", records, "records", ["replay"]
    yield "report", records, "records", ["report"]
    yield "report --html", records, "records", ["report", "--html", home.folder / "report.html"]
    yield "log export", records, "records", ["log", "export"]


def at_two_sizes(new_home: Callable[[], Home], inside: Path) -> None:
    rows: dict[str, list[str]] = {}
    for scale in (1, 10):
        home = new_home()
        home.run([home.sayso, "explain", "pwd"])
        for name, size, unit, args in jobs(home, inside, scale):
            seconds, resident = home.measure([home.sayso, *args])
            row = rows.setdefault(name, [f"`{name}`", f"{size:,} {unit}"])
            row += [f"{seconds:.2f} s, {resident:.0f} MB", *([f"{size / seconds:,.0f}"] if scale > 1 else [])]
    table(
        "Other commands",
        ["Command", "Usual size", "Usual", "Ten times", "Per second, at ten times"],
        list(rows.values()),
    )
    home = new_home()
    each = json.loads(home.run([inside, "explain", home.write_lines("lines.jsonl", varied(20_000))]).stdout)
    print(f"\nIn process, the median command took {each['seconds'] * 1e6:.0f} µs to explain.")
