"""Constitution decisions through the component, beside Cedar on the same rules and requests."""

import json
import random
from pathlib import Path
from typing import Any

from machine import Home, table

ACTORS = ["human_maintainer", *(f"agent_{number}" for number in range(6))]
ACTIONS = [f"action_{number}" for number in range(18)]
CLASSES = [f"class_{number}" for number in range(17)]
Json = dict[str, Any]


def rules(count: int, seed: int = 1) -> list[Json]:
    """Rules of one to three words a side, with up to two exact conditions. One in six denies."""
    draw = random.Random(seed)
    made = []
    for number in range(count):
        conditions = {"program": f"program_{draw.randrange(count)}", "reviewed": draw.random() < 0.8}
        rule: Json = {"rule_id": f"rule-{number}", "effect": "deny" if number % 6 == 5 else "allow"}
        for key, words in [("actors", ACTORS), ("actions", ACTIONS), ("resources", CLASSES)]:
            rule[key] = draw.sample(words, draw.randint(1, 3))
        kept = {key: value for key, value in conditions.items() if draw.random() < 0.7}
        made.append(rule | ({"conditions": kept} if kept else {}))
    return made


def constitution(home: Home, name: str, made: list[Json]) -> Path:
    head = {
        "schema_version": "1.0.0",
        "constitution_version": "1.0.0",
        "lifecycle_state": "effective",
        "default_effect": "deny",
        "actor_classes": {actor: {"automated": actor != ACTORS[0]} for actor in ACTORS},
        "actions": ACTIONS,
        "resource_classes": CLASSES,
        "protected_surfaces": ["ci"],
    }
    lines = [f"{key}: {json.dumps(value)}" for key, value in head.items()]
    return home.write(name, "\n".join([*lines, "rules:", *(f"  - {json.dumps(rule)}" for rule in made), ""]))


def cedar_policy(rule: Json) -> str:
    def among(kind: str, key: str) -> str:
        return "[" + ", ".join(f'{kind}::"{word}"' for word in rule[key]) + "]"

    tests = [f"principal in {among('Actor', 'actors')}", f"resource in {among('Class', 'resources')}"]
    tests += [f"context.{key} == {json.dumps(value)}" for key, value in rule.get("conditions", {}).items()]
    effect = "permit" if rule["effect"] == "allow" else "forbid"
    return f"{effect}(principal, action in {among('Action', 'actions')}, resource) when {{ {' && '.join(tests)} }};"


def requests(made: list[Json], count: int) -> list[Json]:
    """Each is aimed at a rule. Half meet its conditions, and all carry every fact."""
    draw = random.Random(2)
    asked = []
    for rule in draw.choices(made, k=count):
        context = {"program": f"program_{draw.randrange(len(made))}", "reviewed": draw.random() < 0.5}
        context |= rule.get("conditions", {}) if draw.random() < 0.5 else {}
        words = {key: draw.choice(rule[f"{key}s"]) for key in ("actor", "action", "resource")}
        asked.append(words | {"context": context})
    return asked


def beside_cedar(home: Home, inside: Path, cedar: Path) -> None:
    rows = []
    for count in (25, 200, 2000):
        made = rules(count)
        asked = home.write_lines("asked.jsonl", requests(made, 1000))
        ours = json.loads(home.run([inside, "decide", constitution(home, "rules.yaml", made), asked]).stdout)
        policies = home.write("rules.cedar", "\n".join(map(cedar_policy, made)))
        theirs = json.loads(home.run([cedar, policies, asked]).stdout)
        if ours["allowed"] != theirs["allowed"]:
            raise SystemExit(f"Sayso and Cedar disagree at {count} rules")
        times = [f"{side['seconds'] * 1e6:.2f}" for side in (ours, theirs)]
        rows.append(
            [f"{count:,}", str(sum(ours["allowed"])), *times, f"{theirs['seconds'] / ours['seconds']:.0f}"]
        )
    head = ["Rules", "Allowed by both", "Sayso µs", "Cedar µs", "Times faster"]
    table("Constitution decisions (1,000 requests, equal answers)", head, rows)
