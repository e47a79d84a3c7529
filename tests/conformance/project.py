"""A throwaway home with the project that fixtures/conformance.jsonl refers to, and the four hosts in it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
WORK = SOURCE / "target/conformance"
SAYSO = os.environ["SAYSO"]
WASMTIME = shutil.which("wasmtime")
LINES = (SOURCE / "fixtures/conformance.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES if line.startswith("{")]

FILES = [
    "README.md",
    "src/main.rs",
    "deploy/.env",
    "image/.Docker/config.json",
    "plain/config.json",
    ".github/workflows/test.yml",
    "../elsewhere/inner/notes.txt",
]
LINKS = {
    "readme-link": "README.md",
    "settings-link": "deploy/.env",
    "ci": ".github/workflows",
    "away": "../elsewhere/inner",
    "dangling": "../elsewhere/gone",
    "loop": "loop",
    ".husky": "scripts/hooks",
    "../.bashrc": "project/dotfiles/bashrc",
    "../.netrc": "project/dotfiles/netrc",
}


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


class Project:
    def __init__(self, name="project"):
        self._name = name

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(dir=WORK)
        self.home = Path(self._folder.name).resolve() / "home"
        self.root = self.home / self._name
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        self.config = self.home / ".config/sayso/config.yaml"
        for file in [*(self.root / name for name in FILES), self.config]:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        for name, target in LINKS.items():
            (self.root / name).symlink_to(target)
        for git in (
            "init --quiet --initial-branch=feature",
            "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk",
            "init --quiet --initial-branch=main --separate-git-dir=../tool.git vendor/tool",
        ):
            self.run(["git", *git.split()]).check_returncode()
        self.consent("enforce")
        # Compiling takes seconds, so all projects share the code.
        state = self.home / ".local/state/sayso"
        state.mkdir(mode=0o700, parents=True)
        for name in ("compiled", "python"):
            (WORK / "code" / name).mkdir(mode=0o700, parents=True, exist_ok=True)
            (state / name).symlink_to(WORK / "code" / name)
        return self

    def __exit__(self, *_):
        self._folder.cleanup()

    def consent(self, mode):
        self.mode = mode
        # Only the Rust host keeps copies.
        self.config.write_text(f"version: 2\nmode: {mode}\nundo: false\n")

    def run(self, command, text="", **env):
        options = {"cwd": self.root, "env": self.env | env, "encoding": "utf-8", "capture_output": True}
        return subprocess.run(command, input=text, check=False, **options)

    def answers(self, command, requests):
        ran = self.run(command, lines(requests))
        assert ran.returncode == 0, ran.stderr
        return [json.loads(line) for line in ran.stdout.split("\n")[:-1]]

    def hosts(self, command):
        """Each host's command line for `explain` or `check`."""
        grants = ["--dir", self.root, "--dir", self.home.parent, "--env", "HOME"]
        files = ["--config", self.config, "--state", self.home / "wasi/sayso"]
        return {
            "rust": [SAYSO, command, "--json", "--requests", "-"],
            "wasmtime": [WASMTIME, "run", *grants, SOURCE / "policy/sayso-cli.wasm", command, *files],
            "node": ["node", WORK / "js/host.mjs", command, self.mode, self.home / "node/sayso"],
            "python": [
                sys.executable,
                Path(__file__).with_name("host.py"),
                command,
                self.mode,
                self.home / "python/sayso",
            ],
        }
