"""Whole hook calls, start to exit, beside /bin/true. All take turns on each command."""

import hashlib
import json
import os
import random
import shutil
import statistics
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from machine import ROOT, Argument, Home, table

ENFORCE = "version: 2\nmode: enforce\n"
BY_RULES = ENFORCE + "model: none\n"


def event(home: Home, name: str, command: str) -> bytes:
    """A Claude Code event. The command is only ever text in it."""
    fields: dict[str, object] = {"session_id": "bench", "transcript_path": "", "cwd": str(home.project)}
    fields |= {"permission_mode": "default", "hook_event_name": name}
    if name == "UserPromptSubmit":
        fields["prompt"] = f"Please run this for me: {command}"
    else:
        fields |= {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "call"}
    return json.dumps(fields).encode()


def hooked(home: Home, config: str, pinned: bool = False) -> tuple[Home, list[Argument]]:
    if config:
        home.configure(config)
    pin: list[Argument] = []
    if pinned:
        file = home.write("team.yaml", (ROOT / "policy/constitution.yaml").read_text() + "# Ours.\n")
        pin = ["--constitution", file, "--pin", hashlib.sha256(file.read_bytes()).hexdigest()]
    home.run([home.sayso, "install", "claude-code", "--yes", *pin])
    hook: list[Argument] = [home.sayso, "hook", "claude-code"]
    home.run(hook, event(home, "UserPromptSubmit", "make"))
    return home, hook


def read_back(home: Home, hook: list[Argument]) -> tuple[Home, list[Argument]]:
    """As after a restart. The page cache holds a file that was read in smaller pieces than one just written."""
    binary = Path(shutil.copy(home.sayso, home.folder / "sayso"))
    for path in [binary, *home.folder.glob(".local/state/sayso/compiled/*")]:
        with open(path, "rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return home, [binary, *hook[1:]]


def side_by_side(new_home: Callable[[], Home], commands: list[str]) -> None:
    enforcing = hooked(new_home(), BY_RULES)
    runs: dict[str, tuple[Home, list[Argument], str]] = {
        "`/bin/true`": (enforcing[0], ["/bin/true"], "PreToolUse"),
        "Shadow, built-in constitution": (*hooked(new_home(), ""), "PreToolUse"),
        "Enforce, built-in constitution": (*enforcing, "PreToolUse"),
        "Enforce, pinned": (*hooked(new_home(), BY_RULES, pinned=True), "PreToolUse"),
        "Enforce, read back from disk": (*read_back(*hooked(new_home(), BY_RULES)), "PreToolUse"),
        "Prompt hook": (*enforcing, "UserPromptSubmit"),
        "Outcome hook": (*enforcing, "PostToolUse"),
    }
    times: dict[str, list[float]] = {name: [] for name in runs}
    draw = random.Random(1)
    for command in commands:
        # Whoever comes after a large program finds the processor's caches cold, so the order varies.
        for name, (home, argv, kind) in draw.sample(list(runs.items()), len(runs)):
            times[name].append(home.run(argv, event(home, kind, command), ok=(0, 2)).seconds * 1000)

    medians = {name: statistics.median(each) for name, each in times.items()}
    rows = []
    for name, (home, argv, kind) in runs.items():
        median, p99 = medians[name], statistics.quantiles(times[name], n=100)[98]
        resident = home.measure(argv, event(home, kind, "cargo test | tail"))[1]
        true = median / medians["`/bin/true`"]
        rows.append([name, f"{median:.2f}", f"{p99:.2f}", f"{true:.1f}", f"{resident:.0f}"])
    head = ["Process", "Median ms", "p99 ms", "Times `/bin/true`", "Resident MB"]
    table(f"Hook calls ({len(commands):,} commands each)", head, rows)
    print(f"\nAppending and syncing one record took the disk {enforcing[0].sync_time() * 1000:.2f} ms.")


class InstantJudge(BaseHTTPRequestHandler):
    wbufsize = -1

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        message = {"role": "assistant", "content": json.dumps({"verdict": "allow", "reason": "Asked for."})}
        body = json.dumps({"choices": [{"finish_reason": "stop", "message": message}]}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def judged(new_home: Callable[[], Home]) -> None:
    """The server answers at once, so all of the time is counted as the gate's."""
    server = HTTPServer(("127.0.0.1", 0), InstantJudge)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    provider = {"api": "openai-chat", "baseUrl": f"http://127.0.0.1:{server.server_port}/v1"}
    judge = f"model: {{provider: local, id: instant}}\nproviders: {json.dumps({'local': provider})}\n"
    rows = []
    for name, config, answer in [
        ("Enforce, allowed by the judge", ENFORCE, b'"allow"'),
        ("Shadow, opinion handed off", "version: 2\n", b""),
    ]:
        home, hook = hooked(new_home(), config + judge)
        runs = [home.run(hook, event(home, "PreToolUse", f"make part{number}")) for number in range(300)]
        if not all(answer in ran.stdout for ran in runs):
            raise SystemExit(f"{name}: unexpected answer {runs[-1].stdout!r}")
        times = [ran.seconds * 1000 for ran in runs]
        rows.append(
            [name, f"{statistics.median(times):.2f}", f"{statistics.quantiles(times, n=100)[98]:.2f}"]
        )
    server.shutdown()
    table(
        "Judged calls (300 each, a loopback server that answers at once)",
        ["Call", "Median ms", "p99 ms"],
        rows,
    )
