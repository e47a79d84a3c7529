"""The four hosts give the same answers, and the answers that the fixture expects."""

import unittest

from project import CASES, Project


def comparable(answer):
    """An answer without what a host may word or spell in its own way."""
    answer.pop("opine", None)
    if answer["code"] == "no_model":
        del answer["message"]
    for effect in answer["effects"]:
        effect.setdefault("risk", None)
    return answer


class HostsTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.project = cls.enterClassContext(Project())

    def compare(self, command, expected):
        hosts = self.project.hosts(command)
        answers = {
            host: list(map(comparable, self.project.answers(line, CASES))) for host, line in hosts.items()
        }
        for host, given in answers.items():
            for case, answer, reference in zip(CASES, given, answers["rust"], strict=True):
                with self.subTest(host=host, case=case):
                    self.assertEqual({key: answer[key] for key in expected(case)}, expected(case))
                    self.assertEqual(answer, reference)

    def test_explain(self):
        self.compare("explain", lambda case: {"needs": case["needs"]})

    def test_enforce(self):
        self.project.consent("enforce")
        self.compare("check", lambda case: {"needs": case["needs"], "verdict": case["enforce"]})

    def test_shadow(self):
        self.project.consent("shadow")
        verdicts = {"nobody": "abstain", "judge": "abstain", "human": "defer", "forbidden": "deny"}
        self.compare("check", lambda case: {"verdict": verdicts[case["needs"]]})
