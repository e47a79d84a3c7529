"""An agent loop behind the gate, with its own log and model. It runs no tool.

python agent_loop.py LOG_FILE
"""

import json
import os
import sys

from sayso import Entry, Gate, Question, Request

LOG_FILE = sys.argv[1] if len(sys.argv) > 1 else "decisions.jsonl"


class FileLog:
    def append(self, entry: Entry) -> None:
        with open(LOG_FILE, "a", encoding="utf-8") as file:
            print(json.dumps(entry), file=file, flush=True)
            os.fsync(file.fileno())


class StandIn:
    """A real one sends `question["system"]` and `question["user"]` to a model and returns its text."""

    name = "example/stand-in"

    def ask(self, question: Question, timeout: float) -> str:
        if "npm test" in question["user"]:
            return json.dumps({"verdict": "allow", "reason": "It runs the tests that the user asked about."})
        return json.dumps({"verdict": "defer", "reason": "The user did not ask for this."})


gate = Gate(".", FileLog(), model=StandIn(), mode="enforce", own=[LOG_FILE])

plan: list[Request] = [
    {"read": "README.md"},
    {"command": "npm test"},
    {"command": "npm install left-pad"},
    {"command": "git reset --hard"},
]
NEXT = {"allow": "run it", "abstain": "use your own rules", "defer": "ask the user", "deny": "refuse"}

for call in plan:
    decision = gate.decide({**call, "intent": "Fix the failing test"})
    print(f"{json.dumps(call)}: {NEXT[decision['verdict']]} [{decision['code']}]")
