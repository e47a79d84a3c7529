"""Makes a week of varied records: real hooks decide each kind of call once, and the week repeats those."""

import hashlib
import json
import random
import subprocess
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# As markup, each of these would set `window.broken`, load something or end an element early.
HOSTILE = (
    "</code></td></table></script><script>window.broken=1</script>"
    '<img src=x onerror=window.broken=1>"><!--\u202e&amp;'
)


@dataclass(frozen=True)
class Habit:
    """A command, how often it comes up, and what Claude Code and the user do about it."""

    command: str
    weight: int
    agent_asks: bool = True
    approved: bool = True
    project: str = "shop"


HABITS = [
    Habit("git status --short", 30, agent_asks=False),
    Habit("rg -n TODO src", 30, agent_asks=False),
    Habit("cat README.md", 20, agent_asks=False, project="billing"),
    Habit("mkdir -p src/cart", 8),
    Habit("npm test", 20),
    Habit("npm run lint", 9),
    Habit("cargo test", 12, project="billing"),
    Habit("npm install left-pad", 2),
    Habit("docker compose up -d", 1, approved=False, project="billing"),
    Habit("rm notes.txt", 2),
    Habit("git push origin main", 4),
    Habit("git push --force origin cart", 2),
    Habit("git reset --hard origin/main", 1, approved=False),
    Habit("terraform destroy", 1, approved=False, project="billing"),
    Habit("sayso uninstall", 1, approved=False),
]
HOSTILE_HABITS = [
    Habit(f"make '{HOSTILE}'", 20, approved=False, project="<img src=x onerror=window.broken=1>"),
    Habit(f"git push --force origin '{HOSTILE}'", 20, approved=False),
    Habit("make '<svg onload=window.broken=1>' " + "x" * 300, 20),
]


class Judge(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        question = self.rfile.read(int(self.headers["content-length"])).decode()
        verdict, reason = "allow", "It is an ordinary step of the work that the user asked for."
        if "terraform destroy" in question or "reset --hard" in question:
            verdict, reason = "deny", "The user did not ask for anything to be thrown away."
        if "left-pad" in question:
            verdict, reason = "defer", "The user did not ask for a new dependency."
        if "window.broken" in question:
            reason = "<img src=x onerror=window.broken=1>"
        message = {"role": "assistant", "content": json.dumps({"verdict": verdict, "reason": reason})}
        body = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Home:
    """A throwaway home in which Sayso runs."""

    def __init__(self, sayso: Path, folder: Path) -> None:
        self.program, self.folder = sayso, folder
        self.log = folder / ".local/state/sayso/log"

    def sayso(self, *words: str, text: str = "") -> str:
        env = {"HOME": str(self.folder), "PATH": "/usr/bin:/bin", "USER": "ada", "TZ": "UTC"}
        command = [str(self.program), *words]
        return subprocess.check_output(command, input=text, text=True, env=env, cwd=self.folder)

    def records(self) -> list[Record]:
        lines = [line for file in sorted(self.log.glob("*.jsonl")) for line in file.read_text().split("\n")]
        return [json.loads(line) for line in lines if line.endswith('"}')]

    def play(self, habit: Habit, session: str) -> list[Record]:
        """Sends Claude Code's events for one turn with one call, and returns their records."""
        project = self.folder / habit.project
        project.mkdir(exist_ok=True)
        (project / "notes.txt").write_text("Ask about the discount codes.\n")
        call = {"tool_name": "Bash", "tool_input": {"command": habit.command}}

        def send(name: str, **fields: object) -> str:
            event = {"session_id": session, "cwd": str(project), "permission_mode": "default", **fields}
            return self.sayso("hook", "claude-code", text=json.dumps({"hook_event_name": name, **event}))

        send("UserPromptSubmit", prompt="Mend the cart")
        answer = send("PreToolUse", **call)
        if '"ask"' in answer or (habit.agent_asks and '"permissionDecision"' not in answer):
            send("PermissionRequest", **call)
        if habit.approved:
            send("PostToolUse", **call)
        send("Stop")
        for _ in range(600):
            own = [each for each in self.records() if each["body"]["origin"]["session"] == session]
            if not own[0]["body"]["decision"].get("opine") or any(each["kind"] == "opinion" for each in own):
                return own
            time.sleep(0.05)
        raise TimeoutError(f"no opinion was recorded on {habit.command}")

    def play_all(self, habits: list[Habit]) -> dict[tuple[str, Habit], list[Record]]:
        """Each habit's records, in each mode."""
        config = self.folder / ".config/sayso/config.yaml"
        config.parent.mkdir(parents=True)
        played = {}
        with ThreadingHTTPServer(("127.0.0.1", 0), Judge) as judge:
            threading.Thread(target=judge.serve_forever, daemon=True).start()
            local = {"api": "openai-chat", "baseUrl": f"http://127.0.0.1:{judge.server_port}/v1"}
            for mode in ("shadow", "enforce"):
                model = {"model": {"provider": "local", "id": "mock"}, "providers": {"local": local}}
                config.write_text(json.dumps({"version": 2, "mode": mode, **model}))
                for number, habit in enumerate(habits):
                    played[mode, habit] = self.play(habit, f"{mode}-{number}")
            judge.shutdown()
        return played

    def write_week(
        self, played: dict[tuple[str, Habit], list[Record]], habits: list[Habit], scale: int
    ) -> int:
        """Replaces the log by three days in Shadow and four in Enforce, and returns the number of calls."""
        chance, days = random.Random(1), [150, 210, 170, 240, 190, 60, 160]
        start = datetime.now(UTC).replace(hour=9, minute=0) - timedelta(days=len(days))
        previous, seq = self.records_start(), 0
        for file in self.log.iterdir():
            file.unlink()
        with (self.log / "000000000001.jsonl").open("w") as out:
            for day, calls in enumerate(days):
                chosen = chance.choices(habits, [habit.weight for habit in habits], k=calls * scale)
                for index, habit in enumerate(chosen):
                    when = start + timedelta(days=day, hours=8 * index / len(chosen))
                    stamp, first = when.isoformat(timespec="milliseconds").replace("+00:00", "Z"), seq + 1
                    for record in played["shadow" if day < 3 else "enforce", habit]:
                        seq += 1
                        body = record["body"] | ({"follows": first} if record["kind"] == "opinion" else {})
                        fields = record | {"seq": seq, "time": stamp, "prev": previous, "body": body}
                        del fields["hash"]
                        line = json.dumps(fields, separators=(",", ":"))[:-1]
                        previous = hashlib.sha256(line.encode()).hexdigest()
                        out.write(f'{line},"hash":"{previous}"}}\n')
        return sum(days) * scale

    def records_start(self) -> str:
        """What a log's first record names as the one before it."""
        with (self.log / "000000000001.jsonl").open() as log:
            return str(json.loads(log.readline())["prev"])
