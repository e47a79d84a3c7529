"""A hook call for `rg` in a large repository: the first, the later ones, and those after a file was added."""

import statistics
import time
from collections.abc import Callable

from hooks import BY_RULES, event, hooked
from machine import Home, table

FILES = 200_000
RUNS = 21


def row(home: Home, folders: int) -> list[str]:
    home, hook = hooked(home, BY_RULES)
    for number in range(folders):
        folder = home.project / f"src/part{number % 50}/unit{number}"
        folder.mkdir(parents=True)
        for file in range(FILES // folders):
            (folder / f"file{file}.ts").touch()
    home.write(".env", "KEY=1\n")
    home.write(".gitignore", ".env\nnode_modules\n*.log\n")

    def search(added: str = "") -> float:
        if added:
            home.write(added, "")
        # An agent's calls are further apart than a tick of the file system's clock.
        time.sleep(0.05)
        ran = home.run(hook, event(home, "PreToolUse", "rg total"))
        if b'"allow"' not in ran.stdout:
            raise SystemExit(f"the search was not settled: {ran.stdout!r}")
        return ran.seconds * 1000

    first = search()
    later = statistics.median(search() for _ in range(RUNS))
    changed = statistics.median(search(f"src/part0/unit0/new{run}.ts") for run in range(RUNS))
    return [f"{folders:,}", *(f"{each:.1f}" for each in (first, later, changed))]


def in_large_trees(new_home: Callable[[], Home]) -> None:
    rows = [row(new_home(), folders) for folders in (2_000, 20_000)]
    table(f"Searches in {FILES:,} files", ["Folders", "First ms", "Later ms", "After a new file ms"], rows)
