"""Answers the component's questions during one call. `wit/gate.wit` specifies each kind."""

import json
from collections.abc import Callable
from typing import Any

from ._component import Fault
from ._probe import Disk

_MAX_ROUNDS = 16
_MAX_QUERIES = 4096


class Answerer:
    """One call's questions. It adds their answers to the call's context."""

    def __init__(self, context: dict[str, Any], prompts: Callable[[], list[str]]) -> None:
        """`prompts` gives what the user wrote, redacted, newest first."""
        self._context, self._prompts = context, prompts
        self._aliases: dict[str, str] = {}
        self._held: str | None = None
        disk = Disk()
        self._kinds: dict[str, Callable[..., Any]] = {
            "resolve": disk.resolve,
            "symlinks": disk.symlinks,
            "walk": disk.walk,
            "branches": disk.branches,
            "repositories": disk.repositories,
            # This host has no pins.
            "layers": lambda **_: {"Ok": []},
            "prompts": self._add_prompts,
            "hold": self._hold,
            "contents": lambda: self._held,
        }

    def settle(self, queries: list[dict[str, str]], step: Callable[[], dict[str, Any]]) -> Any:
        """Answers `queries`, and runs `step` and answers its questions in turn until it has a result."""
        answers = self._context["answers"]
        for _ in range(_MAX_ROUNDS):
            if len(answers) + len(queries) > _MAX_QUERIES:
                break
            for query in queries:
                answers.append({"id": query["id"], "value": self._look_up(query["kind"], query["body"])})
            if "ok" in (outcome := step()):
                return outcome["ok"]
            queries = outcome["err"]
        limits = f"{_MAX_ROUNDS} rounds of questions, or {_MAX_QUERIES} in all"
        raise Fault("too_many_questions", f"the policy module had more than {limits}")

    def _add_prompts(self) -> int:
        self._context["session"]["prompts"] = prompts = self._prompts()
        return len(prompts)

    def _hold(self, text: str) -> bool:
        self._held = text
        return True

    def _adopt(self, secret: str, alias: str) -> str:
        """From now on `alias` stands for a token in a path, so that no record holds the token."""
        self._context["places"] = json.loads(json.dumps(self._context["places"]).replace(secret, alias))
        for answer in self._context["answers"]:
            answer["value"] = answer["value"] and answer["value"].replace(secret, alias)
        self._aliases[secret] = alias
        return "true"

    def _look_up(self, kind: str, body: str) -> str | None:
        if kind == "alias":
            return self._adopt(**json.loads(body))
        for secret, alias in self._aliases.items():
            body = body.replace(alias, secret)
        try:
            found = self._kinds[kind](**json.loads(body)) if kind in self._kinds else None
        except (OSError, ValueError, TypeError):
            return None
        value = json.dumps(found, ensure_ascii=False, separators=(",", ":"))
        # A file that is named like an alias could not be told from the one behind it.
        if found is None or any(alias in value for alias in self._aliases.values()):
            return None
        for secret, alias in self._aliases.items():
            value = value.replace(secret, alias)
        return value
