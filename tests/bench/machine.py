"""A throwaway home with a project in it, and timed runs of programs there."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target/bench"
Argument = str | Path


@dataclass
class Ran:
    seconds: float
    stdout: bytes


class Home:
    """One user's machine. It is not under the temporary folder, which may not be on a disk."""

    def __init__(self, folder: Path, sayso: Path) -> None:
        self.folder, self.sayso = folder, sayso
        self.project = folder / "project"
        self.env = {"HOME": str(folder), "PATH": "/usr/bin:/bin"}
        self.project.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main")

    def run(self, argv: list[Argument], stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> Ran:
        began = time.perf_counter()
        done = subprocess.run(
            argv, input=stdin, capture_output=True, cwd=self.project, env=self.env, check=False
        )
        seconds = time.perf_counter() - began
        if done.returncode not in ok:
            raise SystemExit(
                f"{argv} exited {done.returncode}: {done.stderr[-500:]!r} {done.stdout[-500:]!r}"
            )
        return Ran(seconds, done.stdout)

    def measure(self, argv: list[Argument], stdin: bytes = b"") -> tuple[float, float]:
        """Seconds and peak resident MB. GNU time starts the program, or this process's size would count."""
        report = self.folder / "resident"
        ran = self.run(["/usr/bin/time", "--format=%M", f"--output={report}", *argv], stdin, ok=(0, 2))
        return ran.seconds, int(report.read_text().split()[-1]) / 1024

    def git(self, *args: str) -> None:
        self.run(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.test", *args])

    def write(self, name: str, text: str) -> Path:
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_lines(self, name: str, objects: Iterable[Any]) -> Path:
        return self.write(name, "".join(json.dumps(each) + "\n" for each in objects))

    def configure(self, text: str) -> None:
        self.write("../.config/sayso/config.yaml", text)

    def sync_time(self) -> float:
        """What the disk takes to append and sync one record."""
        times = []
        with open(self.folder / "synced", "ab", buffering=0) as file:
            for _ in range(300):
                began = time.perf_counter()
                file.write(b"x" * 1500)
                os.fdatasync(file.fileno())
                times.append(time.perf_counter() - began)
        return statistics.median(times)


def cargo(verb: str, name: str, *args: str) -> Path:
    """Builds with Cargo, and returns the program called `name`."""
    argv = ["cargo", verb, "--release", "--locked", "--message-format=json-render-diagnostics", *args]
    messages = map(json.loads, subprocess.check_output(argv, cwd=ROOT).splitlines())
    return next(
        Path(made["executable"])
        for made in messages
        if made.get("executable") and made["target"]["name"] == name
    )


def commands(file: Path | None = None) -> list[str]:
    """A file's commands, or else the labelled ones: about as many high-risk ones as ordinary ones."""
    files = [file] if file else sorted((ROOT / "fixtures/commands").glob("risk*.jsonl"))
    return [json.loads(line)["command"] for file in files for line in file.read_text().split("\n") if line]


def table(title: str, head: list[str], rows: list[list[str]]) -> None:
    print(f"\n### {title}\n")
    for row in [head, ["---"] * len(head), *rows]:
        print("| " + " | ".join(row) + " |", flush=True)
