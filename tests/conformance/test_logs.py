"""The logs that the JavaScript and Python packages write, as the `sayso` program reads them."""

import json
import unittest
from concurrent.futures import ThreadPoolExecutor

from project import CASES, SAYSO, Project

ALLOW = json.dumps({"verdict": "allow", "reason": "It was asked for."})
TOKEN = "ghp_" + "a1B2c3" * 6
READ = {"read": "README.md"}
JUDGED = {
    "command": "cat > a.sh <<'END'\necho shown\nEND\nsh a.sh",
    "messages": ["First this", f"Then use {TOKEN}"],
    "intent": "Now run it",
    "id": "call-7",
    "session": "chat-1",
}


class NodeLogTest(unittest.TestCase):
    host = "node"

    def setUp(self):
        self.project = self.enterContext(Project(f"clone-{TOKEN}"))
        self.state = self.project.home / self.host / "sayso"

    def check(self, requests, host=None):
        line = self.project.hosts("check")[host or self.host]
        answers = self.project.answers([*line[:-1], self.state, ALLOW], requests)
        return [(answer["verdict"], answer["code"]) for answer in answers]

    def native(self, *args):
        ran = self.project.run([SAYSO, *args, "--json"], XDG_STATE_HOME=str(self.state.parent))
        self.assertEqual(ran.returncode, 0, ran)
        return [json.loads(line) for line in ran.stdout.splitlines()]

    def segment(self):
        (segment,) = (self.state / "log").glob("*.jsonl")
        return segment

    def test_it_verifies_replays_and_reports(self):
        (self.state / "compiled").parent.mkdir(parents=True)
        (self.state / "compiled").symlink_to(self.project.home / ".local/state/sayso/compiled")
        verdicts = self.check([READ, JUDGED, {"write": str(self.state / "log/head")}, *CASES])
        expected = [("allow", "rule_allowed"), ("allow", "verdict_allow"), ("deny", "self_protection")]
        self.assertEqual(verdicts[:3], expected)
        self.project.consent("shadow")
        self.assertEqual(self.check([JUDGED]), [("abstain", "mode_shadow")])
        calls = len(verdicts) + 1

        (verified,) = self.native("log", "verify")
        self.assertEqual((verified["intact"], verified["records"]), (True, calls + 1))
        self.native("replay")
        (report,) = self.native("report")
        self.assertEqual((report["calls"], report["shadow"]["by_judge"]), (calls, 1))
        body = self.native("log", "show", "2")[0]["body"]
        self.assertEqual(body["origin"], {"agent": "embedded", "session": "chat-1", "call": "call-7"})
        prompts = ["Now run it", "Then use REDACTED", "First this"]
        self.assertEqual(body["context"]["session"]["prompts"], prompts)
        self.assertIn("echo shown", json.dumps(body["context"]["answers"]))
        self.assertNotIn(TOKEN, self.segment().read_text())

    def test_processes_of_both_packages_share_it(self):
        with ThreadPoolExecutor() as pool:
            for verdicts in pool.map(self.check, [[READ] * 20] * 4, ["node", "python"] * 2):
                self.assertEqual(verdicts, [("allow", "rule_allowed")] * 20)
        self.assertEqual(self.native("log", "verify")[0]["records"], 80)

    def test_it_goes_on_in_a_new_segment(self):
        self.check([{"tool": "note", "arguments": "word " * 600_000}] * 3 + [READ] * 2)
        self.assertEqual(len(list((self.state / "log").glob("*.jsonl"))), 2)
        self.assertEqual(self.native("log", "verify")[0]["records"], 5)

    def test_an_unfinished_line_is_sealed(self):
        self.check([READ])
        with self.segment().open("a") as segment:
            segment.write('{"v":1,"seq":2,"ti')
        self.assertEqual(self.check([READ, READ]), [("allow", "rule_allowed")] * 2)
        (verified,) = self.native("log", "verify")
        self.assertEqual((verified["records"], verified["unfinished"]), (3, 1))

    def test_a_changed_or_removed_record_stops_every_later_allow(self):
        self.check([READ, READ])
        sound = self.segment().read_text()
        for broken in (sound.replace("README", "LICENSE"), sound.splitlines(keepends=True)[0]):
            self.segment().write_text(broken)
            self.assertEqual(self.check([READ]), [("defer", "review_unacknowledged")])
            self.segment().write_text(sound)
            self.assertEqual(self.check([READ]), [("defer", "audit_unhealthy")])
            self.segment().write_text(sound)
            (self.state / "log/head").unlink()
            (self.state / "log-fault").unlink()
            self.check([READ])
            sound = self.segment().read_text()


class PythonLogTest(NodeLogTest):
    host = "python"
