"""Answers requests on standard input through the installed Python package.

python host.py explain|check MODE LOG_FILE
"""

import json
import os
import sys
from types import SimpleNamespace

from sayso import Gate

command, mode, log_file = sys.argv[1:]

with open(log_file, "a", encoding="utf-8") as log:

    def append(entry):
        print(json.dumps(entry), file=log, flush=True)
        os.fsync(log.fileno())

    gate = Gate(".", SimpleNamespace(append=append), mode=mode)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps(gate.decide(request) if command == "check" else gate.explain(request)), flush=True)
