import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import wasmtime

from sayso import Gate

SOURCE = Path(__file__).parents[3]
ALLOW = json.dumps({"verdict": "allow", "reason": "It was asked for."})
READ = {"read": "README.md"}
JUDGED = {"command": "npm test", "intent": "Run the tests"}


def outcome(decision):
    return decision["verdict"], decision["code"]


def model(ask):
    return SimpleNamespace(name="m", ask=lambda question, timeout: ask(question))


def fail(_):
    raise OSError("down")


class GateTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.workspace = cls.home / "project"
        cls.workspace.mkdir()
        (cls.workspace / "README.md").touch()
        cls.enterClassContext(mock.patch.dict(os.environ, HOME=str(cls.home), XDG_STATE_HOME=""))

    def open(self, log=None, **options):
        self.entries = []
        return Gate(self.workspace, log or self.entries, **{"mode": "enforce", **options})

    def test_the_default_is_shadow_which_allows_nothing_and_can_record_an_opinion(self):
        gate = self.open(mode=None, model=model(lambda _: ALLOW))
        decision = gate.decide(JUDGED)
        self.assertEqual((decision["verdict"], decision["opine"]), ("abstain", True))
        self.assertEqual(outcome(gate.opine(JUDGED)), ("abstain", "verdict_allow"))
        self.assertEqual([entry["kind"] for entry in self.entries], ["decision", "opinion"])

    def test_threads_wait_for_the_model_at_the_same_time(self):
        together = threading.Barrier(4, timeout=30)

        def ask(question):
            together.wait()
            return ALLOW if "npm test" in question["user"] else "no"

        gate = self.open(model=model(ask), timeout=60)
        requests = [JUDGED, {**JUDGED, "command": "npm run other"}] * 4
        with ThreadPoolExecutor(4) as pool:
            verdicts = [decision["verdict"] for decision in pool.map(gate.decide, requests)]
        self.assertEqual((verdicts, len(self.entries)), (["allow", "defer"] * 4, 8))

    def test_a_model_that_fails_or_is_late_defers(self):
        cases = [
            (None, "no_model"),
            (model(fail), "model_error"),
            (model(lambda _: {"verdict": "allow"}), "model_error"),
            (model(lambda _: time.sleep(0.01) or ALLOW), "timeout"),
        ]
        for judge, code in cases:
            gate = self.open(model=judge, timeout=0.001 if code == "timeout" else 60)
            self.assertEqual(outcome(gate.decide(JUDGED)), ("defer", code))

    def test_an_allow_is_void_if_the_user_spoke_while_the_model_thought(self):
        asked = []
        gate = self.open(model=model(lambda question: asked.append(question) or ALLOW))
        self.assertEqual(
            outcome(gate.decide(JUDGED, current=lambda: not asked)), ("defer", "generation_stale")
        )

    def test_a_failed_append_voids_its_allow_and_every_later_one(self):
        class Unfinished:
            def __await__(self):
                yield

        for append in (fail, lambda _: Unfinished()):
            log = SimpleNamespace(append=append)
            gate = self.open(log)
            self.assertEqual(outcome(gate.decide(READ)), ("defer", "review_unacknowledged"))
            log.append = lambda _: None
            self.assertEqual(outcome(gate.decide(READ)), ("defer", "audit_unhealthy"))

    def test_an_interrupt_in_the_model_reaches_the_caller(self):
        gate = self.open(model=model(mock.Mock(side_effect=KeyboardInterrupt)))
        self.assertRaises(KeyboardInterrupt, gate.decide, JUDGED)
        self.assertEqual(gate.decide(READ)["verdict"], "allow")

    def test_neither_the_log_nor_the_model_sees_a_secret(self):
        secret, seen = "ghp_" + "a1B2" * 9, []
        reply = json.dumps({"verdict": "defer", "reason": secret})
        gate = self.open(model=model(lambda question: seen.append(question) or reply))
        gate.decide({**JUDGED, "intent": f"Use {secret}"})
        gate.decide({"command": f"TOKEN={secret} npm test"})
        gate.decide({"write": "notes.txt", "content": secret})
        self.assertTrue(seen)
        self.assertNotIn(secret, json.dumps([seen, self.entries]))

    def test_a_link_out_of_the_workspace_is_followed(self):
        (self.workspace / "out").symlink_to("/etc")
        self.assertNotEqual(self.open().explain({"write": "out/notes.txt"})["needs"], "nobody")

    def test_bad_input_is_refused_in_words(self):
        gate = self.open()
        self.assertRaisesRegex(TypeError, "exactly one of", gate.decide, {"command": "ls", "read": "a"})
        self.assertRaisesRegex(TypeError, "command is a string", gate.decide, {"command": ["ls"]})
        self.assertEqual(outcome(gate.decide({"command": "x" * (5 << 20)})), ("defer", "too_large"))
        self.assertEqual(gate.decide({"command": "echo \ud800"})["verdict"], "defer")
        (bad := self.home / "bad.yaml").write_text("rules: 3\n")
        self.assertRaisesRegex(ValueError, "the constitution is not valid: .", self.open, constitution=bad)
        self.assertRaisesRegex(ValueError, "shadow or enforce", self.open, mode="Enforce")

    def test_an_agent_cannot_rewrite_the_constitution_in_force(self):
        (self.workspace / ".sayso").mkdir()
        for name, verdict in [("rules.yaml", "deny"), (".sayso/constitution.yaml", "defer")]:
            (file := self.workspace / name).write_bytes((SOURCE / "policy/constitution.yaml").read_bytes())
            decision = self.open(constitution=file).decide({"command": f"echo x > {name}"})
            self.assertEqual(decision["verdict"], verdict)

    def test_a_misbehaving_module_defers_and_spoils_no_later_call(self):
        module = self.home / "rogue.wasm"
        module.write_bytes(wasmtime.wat2wasm((SOURCE / "fixtures/modules/rogue.wat").read_text()))
        gate = self.open(module=module)
        codes = {
            "trap": "module_trap",
            "loop": "fuel_exhausted",
            "recurse": "module_trap",
            "logs": "import_misuse",
            "asks": "import_misuse",
            "unrecorded": "allow_unrecorded",
            "swap": "allow_unrecorded",
            "clock": "wasi_denied",
        }
        for command, code in codes.items():
            self.assertEqual(outcome(gate.decide({"command": command})), ("defer", code), command)
            self.assertEqual(self.entries[-1]["kind"], "failure")
            self.assertEqual(gate.decide({"command": "seed"})["verdict"], "allow")

    def test_compiled_code_is_reused_only_while_it_is_sound_and_private(self):
        module = self.home / "small.wasm"
        module.write_bytes(wasmtime.wat2wasm((SOURCE / "fixtures/modules/rogue.wat").read_text()))
        digest = hashlib.sha256(module.read_bytes()).hexdigest()

        def is_reused():
            before = code.stat().st_ino
            self.assertEqual(self.open(module=module).decide({"command": "seed"})["verdict"], "allow")
            return code.stat().st_ino == before

        self.open(module=module)
        (code,) = (self.home / ".local/state/sayso/python").glob(f"{digest}*")
        self.assertTrue(is_reused())
        code.chmod(0o666)
        self.assertFalse(is_reused())
        with code.open("r+b") as file:
            file.seek(4096)
            file.write(bytes(4096))
        self.assertFalse(is_reused())
        self.assertTrue(is_reused())

    def test_the_example_module_adds_its_rule(self):
        gate = self.open(module=SOURCE / "policy/house-rule.wasm")
        self.assertEqual(
            outcome(gate.decide({"command": "git push origin release/1"})), ("deny", "release_push")
        )

    def test_the_example_runs(self):
        log = self.home / "decisions.jsonl"
        example = SOURCE / "host/python/examples/agent_loop.py"
        out = subprocess.check_output([sys.executable, example, log], cwd=self.workspace, text=True)
        self.assertEqual(
            re.findall(r": ([a-z ]+) \[", out), ["run it", "run it", "ask the user", "ask the user"]
        )
        self.assertEqual(len(log.read_text().splitlines()), 4)
