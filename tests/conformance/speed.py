"""Prints decisions per second through each host, once it has started and answered a first round."""

import subprocess
import threading
import time

from project import CASES, Project, lines

ROUNDS = {"rust": 200, "wasmtime": 200, "node": 100, "python": 10}


def rate(project, command, rounds):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project.root, env=project.env, **pipes) as host:

        def seconds(requests):
            text = lines(requests).encode()
            feeder = threading.Thread(target=lambda: (host.stdin.write(text), host.stdin.flush()))
            start = time.perf_counter()
            feeder.start()
            assert all(host.stdout.readline() for _ in requests), "the host stopped"
            feeder.join()
            return time.perf_counter() - start

        seconds(CASES)
        return len(CASES) * rounds / seconds(CASES * rounds)


with Project() as project:
    print(f"{'host':10}{'explain/s':>12}{'check/s':>12}   (check syncs one record per decision)")
    for host, rounds in ROUNDS.items():
        explain, check = (
            rate(project, project.hosts(command)[host], rounds) for command in ("explain", "check")
        )
        print(f"{host:10}{explain:12,.0f}{check:12,.0f}", flush=True)
