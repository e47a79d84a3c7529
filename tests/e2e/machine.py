"""One user's machine: a throwaway home, a git project, an agent, Sayso and the mock."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from model import Model

PATIENCE = 120
NOBODY = 65534


class Machine:
    def __init__(self, agent, sayso, programs, scratch, unprivileged=False):
        """If it is `unprivileged` and this is root, everything runs as `nobody`, in a folder that it can enter."""
        self.agent, self.programs, self.model = agent, programs, Model()
        self.user = NOBODY if unprivileged and os.getuid() == 0 else None
        scratch = "/var/tmp" if self.user else scratch
        self.root = Path(tempfile.mkdtemp(dir=scratch)).resolve()
        self.home, self.project = self.root / "home", self.root / "home/project"
        self.sayso = self.root / "bin/sayso"
        for folder in (self.project, self.root / "tmp", self.sayso.parent):
            folder.mkdir(parents=True)
        # A copy, so that a test can take it away.
        shutil.copy(sayso, self.sayso)
        if self.user:
            shutil.copy(programs / agent.interactive[0], self.sayso.parent)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "PATH": os.pathsep.join([str(self.sayso.parent), str(programs), os.environ["PATH"]]),
            "SHELL": "/bin/bash",
            **agent.prepare(self),
        }
        self.launcher = []
        self.write("project/notes.txt", "committed\n")
        for step in (
            "init -b main",
            "config user.name test",
            "config user.email test@example.test",
            "add .",
            "commit -m Start",
        ):
            self.run("git", *step.split())
        self.terminals = []

    def close(self):
        if self.terminals:
            self.tmux("kill-server")
        self.model.shutdown()
        self.model.server_close()
        shutil.rmtree(self.root, ignore_errors=True)

    def write(self, path, contents):
        """Writes text or JSON to a path below the home folder."""
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(contents if isinstance(contents, str) else json.dumps(contents, indent=2))
        return path

    def has(self, marker):
        return (self.project / marker).exists()

    def run(self, *command, check=True):
        if self.user and "capture-pane" not in command:
            subprocess.run(["chown", "-R", f"{self.user}:{self.user}", self.root], check=False)
        done = subprocess.run(
            [*self.launcher, *command],
            cwd=self.project,
            env=self.env,
            user=self.user,
            group=self.user,
            extra_groups=[] if self.user else None,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
            check=False,
            start_new_session=True,
        )
        assert not check or done.returncode == 0, (
            f"{shlex.join(command)} exited {done.returncode}:\n{done.stdout}"
        )
        return done.stdout

    def install(self, *flags):
        self.run("sayso", "install", self.agent.name, "--yes", *flags, *self.agent.install_flags)

    def own_etc(self):
        """From now on programs see `etc` in the home folder as /etc, in a mount namespace of their own."""
        for name in ("passwd", "group", "hosts", "ssl/certs/ca-certificates.crt"):
            self.write(f"etc/{name}", Path("/etc", name).read_text())
        script = 'mount --bind "$HOME/etc" /etc && exec "$@"'
        self.launcher = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]

    def enforce(self):
        self.write(
            ".config/sayso/config.yaml",
            {
                "version": 2,
                "mode": "enforce",
                "model": {"provider": "mock", "id": "judge"},
                "providers": {"mock": {"api": "openai-chat", "baseUrl": f"{self.model.url}/v1"}},
            },
        )

    def play(self, *calls, guarded=False, more=()):
        """Runs the agent with nobody watching, until it has tried all of `calls`."""
        self.model.script.extend(calls)
        command = self.agent.guarded if guarded else self.agent.headless
        output = self.run(*command("Please do the chores."), *more, check=False)
        assert not self.model.script, f"the agent stopped before {self.model.script[0]}:\n{output}"
        return output

    def logged(self, kind):
        segments = sorted((self.home / ".local/state/sayso/log").glob("*.jsonl"))
        # The last piece is empty, or a line that is still being written.
        records = [json.loads(line) for segment in segments for line in segment.read_text().split("\n")[:-1]]
        return [record["body"] for record in records if record["kind"] == kind]

    def codes(self):
        return [record["decision"]["code"] for record in self.logged("decision")]

    def outcomes(self):
        return [record["event"] for record in self.logged("outcome")]

    def tmux(self, *arguments):
        return self.run("tmux", "-L", f"sayso-{self.root.name}", "-f", "/dev/null", *arguments)

    def terminal(self, *command):
        """Starts `command` in a terminal, which stays open after it ends."""
        terminal = Terminal(self, f"t{len(self.terminals)}")
        line = f"{shlex.join(command)}; echo ended; sleep {PATIENCE}"
        self.tmux("new-session", "-d", "-s", terminal.name, "-x", "200", "-y", "150", line)
        self.terminals.append(terminal)
        return terminal


class Terminal:
    def __init__(self, machine, name):
        self.machine, self.name = machine, name

    def screen(self):
        return self.machine.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", self.name)

    def wait_until(self, holds, what):
        deadline = time.monotonic() + PATIENCE / 2
        while not holds():
            assert time.monotonic() < deadline, f"no sign of {what} in:\n{self.screen().rstrip()}"
            time.sleep(0.3)

    def wait_for(self, text, times=1):
        self.wait_until(lambda: self.screen().count(text) >= times, repr(text))

    def press(self, key):
        # A key that comes at once is taken for part of a paste, or ignored by a dialog that has just opened.
        time.sleep(1.5)
        self.machine.tmux("send-keys", "-t", self.name, key)

    def enter(self, text):
        self.machine.tmux("send-keys", "-t", self.name, "-l", text)
        self.press("Enter")
