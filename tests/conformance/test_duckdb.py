"""The DuckDB recipe in docs/reference/log.md agrees with `sayso report`."""

import contextlib
import json
import re
import unittest
from collections import Counter

import duckdb

from project import CASES, SAYSO, SOURCE, Project, lines


class RecipeTest(unittest.TestCase):
    def test_three_peoples_exports_add_up_to_their_report(self):
        project = self.enterContext(Project())
        (project.root / "exports").mkdir()
        people = {"ada": CASES, "bo": CASES[::2], "cy": CASES[:5]}
        for user, cases in people.items():
            state = project.home / user / "sayso"
            state.mkdir(mode=0o700, parents=True)
            (state / "compiled").symlink_to(project.home / ".local/state/sayso/compiled")
            own = {"USER": user, "XDG_STATE_HOME": str(state.parent)}
            project.run([SAYSO, "check", "--json", "--requests", "-"], lines(cases), **own).check_returncode()
            for name in ("jsonl", "csv"):
                exported = project.run([SAYSO, "log", "export", "--format", name], **own)
                (project.root / f"exports/{user}.{name}").write_text(exported.stdout, encoding="utf-8")
        logs = [project.home / user / "sayso/log" for user in people]
        report = json.loads(project.run([SAYSO, "report", "--json", "--log", *logs]).stdout)

        recipe = re.search(r"```sql\n(.*?)```", (SOURCE / "docs/reference/log.md").read_text(), re.DOTALL)[1]
        for query in (recipe, recipe.replace(".jsonl", ".csv")):
            with contextlib.chdir(project.root):
                rows = duckdb.connect().sql(query).fetchall()
            by_user, by_verdict = Counter(), Counter()
            for user, _project, verdict, calls in rows:
                by_user[user] += calls
                by_verdict[verdict] += calls
            self.assertEqual(by_user, {user: len(cases) for user, cases in people.items()})
            self.assertEqual(by_verdict, report["verdicts"])
