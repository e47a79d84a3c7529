"""Answers requests on standard input through the installed Python package.

python host.py explain|check MODE STATE_FOLDER [JUDGMENT]
"""

import json
import sys
from types import SimpleNamespace

from sayso import FileLog, Gate

command, mode, folder, *judgment = sys.argv[1:]
model = SimpleNamespace(name="stand-in", ask=lambda *_: judgment[0]) if judgment else None
gate = Gate(".", FileLog(folder), mode=mode, model=model)

for line in sys.stdin.buffer:
    request = json.loads(line)
    answer = gate.decide(request) if command == "check" else gate.explain(request)
    if answer.get("opine"):
        gate.opine(request)
    print(json.dumps(answer), flush=True)
