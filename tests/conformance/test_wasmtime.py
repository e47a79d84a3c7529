"""The components under the stock wasmtime CLI."""

import json
import unittest
from concurrent.futures import ThreadPoolExecutor

from project import SAYSO, SOURCE, WASMTIME, Project, lines

COMMAND = SOURCE / "policy/sayso-cli.wasm"
READ = {"read": "README.md"}


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.project = self.enterContext(Project())
        (self.project.root / "config.yaml").write_text("version: 2\nmode: enforce\n")
        self.check = [WASMTIME, "run", "--dir", ".", COMMAND, "check", "--config", "config.yaml"]

    def verdicts(self, requests):
        return [(answer["verdict"], answer["code"]) for answer in self.project.answers(self.check, requests)]

    def native(self, *args):
        """Runs `sayso` on the log that the command wrote."""
        return self.project.run([SAYSO, *args], XDG_STATE_HOME=str(self.project.root))

    def test_with_no_flags_it_prints_what_sayso_explain_does(self):
        commands = [
            "git status",
            "cd src && cat main.rs > copy.rs",
            "grep -r main src",
            "cat deploy/.env",
            "npm publish",
        ]
        text = "\ufeff# a comment\r\n\r\n" + lines([READ, *({"command": c} for c in commands)]) + "{oops\n"
        native = self.project.run([SAYSO, "explain", "--json", "--requests", "-"], text)
        self.assertEqual(len(native.stdout.splitlines()), 7)
        for args in ([], ["explain"]):
            ran = self.project.run([WASMTIME, "run", COMMAND, *args], text)
            self.assertEqual((ran.returncode, ran.stdout, ran.stderr), (1, native.stdout, native.stderr))

    def test_check_allows_only_on_paths_that_it_resolved(self):
        (self.project.root / "absolute").symlink_to(self.project.root / "README.md")
        unseen = ["away/notes.txt", "absolute", "../project/README.md", "~/notes.txt", "/tmp/notes.txt"]
        guessed = ["/README.md", "/home/user/code/project/README.md"]
        cases = [
            (READ, "allow"),
            *(({"read": path}, "defer") for path in unseen + guessed),
            # A start-up file in the home that it cannot see may be a link to this one.
            ({"write": "src/new.rs"}, "defer"),
            ({"write": "config.yaml"}, "deny"),
            ({"write": "sayso/log/next.jsonl"}, "deny"),
        ]
        requests = [request for request, _ in cases]
        verdicts = [verdict for verdict, _ in self.verdicts(requests)]
        self.assertEqual(list(zip(requests, verdicts, strict=True)), cases)

    def test_check_allows_a_write_once_it_sees_home(self):
        self.project.env["PWD"] = str(self.project.root)
        self.check[4:4] = ["--dir", self.project.home, "--env", "HOME", "--env", "PWD"]
        self.assertEqual(self.verdicts([{"write": "src/new.rs"}]), [("allow", "rule_allowed")])

    def test_the_log_of_concurrent_runs_verifies_and_replays(self):
        requests = [READ, {"command": "npm test", "intent": "Run the tests"}] * 50
        with ThreadPoolExecutor() as pool:
            for verdicts in pool.map(self.verdicts, [requests] * 3):
                self.assertEqual(verdicts, [("allow", "rule_allowed"), ("defer", "no_model")] * 50)
        for args in (["log", "verify"], ["replay"]):
            ran = self.native(*args)
            self.assertEqual(ran.returncode, 0, ran)
            self.assertIn("300", ran.stdout)

    def test_a_lock_left_behind_is_named_and_nothing_is_allowed(self):
        lock = self.project.root / "sayso/log/writing"
        lock.parent.mkdir(parents=True)
        lock.touch()
        ran = self.project.run([*self.check, "cat README.md"])
        self.assertEqual((ran.returncode, json.loads(ran.stdout)["code"]), (1, "review_unacknowledged"))
        self.assertIn("sayso/log/writing", ran.stdout)
        lock.unlink()
        self.assertEqual(self.project.run([*self.check, "cat README.md"]).returncode, 0)

    def test_a_break_in_the_log_stops_every_later_allow(self):
        self.verdicts([READ])
        (segment,) = (self.project.root / "sayso/log").glob("*.jsonl")
        sound = segment.read_text()
        segment.write_text(sound.replace("README", "LICENSE"))
        self.assertEqual(self.verdicts([READ]), [("defer", "review_unacknowledged")])
        segment.write_text(sound)
        self.assertEqual(self.verdicts([READ]), [("defer", "audit_unhealthy")])

    def test_a_record_removed_from_the_end_is_a_break(self):
        self.verdicts([READ, READ])
        (segment,) = (self.project.root / "sayso/log").glob("*.jsonl")
        segment.write_text(segment.read_text().splitlines(keepends=True)[0])
        self.assertEqual(self.verdicts([READ])[0][0], "defer")
        self.assertIn("record 2 was removed", self.native("log", "verify").stdout)

    def test_an_agent_cannot_rewrite_the_constitution_in_force(self):
        (self.project.root / "rules.yaml").write_bytes((SOURCE / "policy/constitution.yaml").read_bytes())
        self.check += ["--constitution", "rules.yaml"]
        self.assertEqual(self.verdicts([{"command": "echo x > rules.yaml"}])[0][0], "deny")

    def test_it_decides_constitution_requests_as_sayso_does(self):
        text = (
            (SOURCE / "policy/constitution.yaml")
            .read_text()
            .replace('version: "1.0.0"\nlife', 'version: "7.0.0"\nlife')
        )
        (self.project.root / "rules.yaml").write_text(text)
        petitions = [
            {"actor": "coding_agent", "action": action, "resource": "workspace"}
            for action in ("read", "merge", "fly")
        ]
        args = ["policy", "decide", "--constitution", "rules.yaml", "--json", "--requests", "-"]
        answers = self.project.answers([WASMTIME, "run", "--dir", ".", COMMAND, *args], petitions)
        self.assertEqual(answers, self.project.answers([SAYSO, *args], petitions))
        self.assertEqual([answer["constitution_version"] for answer in answers], ["7.0.0"] * 3)

    def test_what_it_cannot_do_is_refused_in_words(self):
        (self.project.root / "native").mkdir()
        (self.project.root / "native/key").touch()
        cases = [
            ([COMMAND, "check", "ls"], "give wasmtime --dir"),
            ([COMMAND, "--constitution", "rules.yaml"], "a folder that --dir grants"),
            ([COMMAND, "--pin", "00"], "nothing is decided"),
            ([COMMAND, "--dir", "."], "goes before the file"),
            (["--dir", ".", COMMAND, "--constitution", "config.yaml"], "the constitution is not valid"),
            (["--dir", ".", COMMAND, "check", "ls", "--state", "native"], "name another with --state"),
        ]
        for args, words in cases:
            ran = self.project.run([WASMTIME, "run", *args])
            self.assertEqual((ran.returncode, ran.stdout), (1, ""))
            self.assertIn(words, ran.stderr)


class InvokeTest(unittest.TestCase):
    def invoke(self, module, call):
        with Project() as project:
            ran = project.run(
                [WASMTIME, "run", "-W", "unknown-imports-trap", "--invoke", call, SOURCE / "policy" / module]
            )
        self.assertEqual(ran.returncode, 0, ran.stderr)
        return ran.stdout

    def test_the_pure_exports_of_any_module_run(self):
        for module in ("sayso.wasm", "house-rule.wasm"):
            redacted = self.invoke(module, 'redact("curl https://me:hunter22@example.test")')
            self.assertIn("@example.test", redacted)
            self.assertNotIn("hunter22", redacted)
            self.assertIn("lacks `schema_version`", self.invoke(module, "compile(some([123, 125]))"))

    def test_the_constitution_tools_run(self):
        self.assertIn("git_reset_hard", self.invoke("sayso.wasm", "shapes()"))
