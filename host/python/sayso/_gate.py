"""The gate: a component and a constitution, with the embedder's log and model to serve them.

It decides nothing itself. Its one judgment is to honour an `allow` only if the same call stored it.
"""

import copy
import hmac
import inspect
import json
import secrets
import time
from collections.abc import Callable, Iterable
from importlib import resources
from pathlib import Path
from typing import Any, Literal, cast

from ._answers import Answerer
from ._component import CONTRACT, Component, Fault, Imports, Instance
from ._places import StrPath, places_of
from ._types import Assessment, AuditLog, Decision, Entry, Mode, Model, Question, Request
from ._wire import asked, call_of, sha256, size_of

_MAX_CALL_BYTES = 4 << 20
_MAX_PROMPTS = 32
_MAX_AWAITED = 1024
"""How many decisions may wait for their opinion."""
_ALLOWANCE = {"status": 8, "append": 1, "ask": 1}
"""How often one call may use each import."""


def _undecided(error: Exception) -> Assessment:
    """Stands for a call that could not be assessed, which only a human can let through."""
    fault = error if isinstance(error, Fault) else Fault("module_trap", f"the policy module failed: {error}")
    reason = f"A human must decide, because {fault}."
    return {
        "needs": "human",
        "risk": None,
        "code": fault.code,
        "reason": reason,
        "cause": None,
        "effects": [],
    }


def _flatten(decision: dict[str, Any]) -> Decision:
    """The contract's `decision` as `sayso check --json` prints it."""
    assessment = decision.pop("assessment")
    return cast(Decision, decision | {key: assessment[key] for key in ("needs", "risk", "cause", "effects")})


def _failure(code: str, detail: str) -> dict[str, Any]:
    return {"err": {"code": code, "detail": detail}}


class Gate:
    """An open gate. Any number of threads can use it at once."""

    def __init__(
        self,
        workspace: StrPath,
        log: AuditLog,
        *,
        model: Model | None = None,
        mode: Mode | None = None,
        constitution: StrPath | None = None,
        module: StrPath | None = None,
        own: Iterable[StrPath] = (),
        actors: tuple[str, str] = ("coding_agent", "human_maintainer"),
        timeout: float = 15,
    ) -> None:
        """Puts the constitution in force. The first time a module is used, compiling it takes seconds.

        `mode="enforce"` is the user's consent to allows. `constitution` and `module` are files in place of the
        built-in ones. An agent may never change what `own` lists. `actors` are the agent's class and the
        human's, and `timeout` is the model's time in seconds.
        """
        if mode not in (None, "shadow", "enforce"):
            raise ValueError("mode is shadow or enforce")
        self._log, self._model, self._mode, self._actors, self._timeout = log, model, mode, actors, timeout
        self._cwd = Path(workspace).resolve(strict=True)
        self._places = places_of(self._cwd, constitution, [module, getattr(log, "folder", None), *own])
        self._failed_append: str | None = None
        self._idle: list[Instance] = []
        self._key = secrets.token_bytes(32)
        self._awaited: dict[tuple[str, str], int | None] = {}
        wasm = (resources.files("sayso") / "sayso.wasm" if module is None else Path(module)).read_bytes()
        self._component = Component(wasm)
        yaml = None if constitution is None else Path(constitution).read_bytes()
        digest = None if yaml is None else sha256(yaml)
        self._digests = {"module": self._component.digest, "constitution": digest, "config": None}
        compiled = Instance(self._component).call("compile", len(yaml or b""), yaml)
        if "err" in compiled:
            mistakes = "; ".join(mistake["message"] for mistake in compiled["err"])
            raise ValueError(f"the constitution is not valid: {mistakes}")
        self._rules: bytes = compiled["ok"]
        for data in filter(None, (wasm, yaml)) if hasattr(log, "keep") else ():
            cast(Any, log).keep(sha256(data), data)

    def explain(self, request: Request) -> Assessment:
        """What a call would do and whose say-so that needs. Asks no model and records nothing."""
        call = call_of(request, str(self._cwd))
        try:
            return cast(Assessment, self._settle("explain", *self._prepare(call), []))
        except Exception as error:
            return _undecided(error)

    def decide(self, request: Request, *, current: Callable[[], bool] = lambda: True) -> Decision:
        """Runs the whole gate and records the decision.

        Whatever goes wrong on the way ends in a `defer`, and only a malformed request raises. `current` says
        whether the session is still as it was: not ended, and with nothing new from the user.
        """
        return self._hear("decide", request, current)

    def opine(self, request: Request) -> Decision:
        """Asks the model about a call whose decision had `opine` set, and records its opinion.

        Do not make the agent wait for this, and do not act on it.
        """
        return self._hear("opine", request, lambda: True)

    def _call(self, name: str, size: int, *arguments: Any, imports: Imports | None = None) -> Any:
        """Calls an idle instance. One that fails is dropped, so a trap spoils no later call."""
        try:
            instance = self._idle.pop()
        except IndexError:
            instance = Instance(self._component)
            if (loaded := instance.call("load", len(self._rules), self._rules)) != "ok":
                raise Fault("constitution_unusable", loaded["err"]) from None
        result = instance.call(name, size, *arguments, imports=imports)
        self._idle.append(instance)
        return result

    def _redact(self, text: str) -> str:
        return cast(str, self._call("redact", len(text), text))

    def _prepare(self, call: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Redacts a call, and gives the first questions about it with the context that takes their answers."""
        if (size := size_of(call)) > _MAX_CALL_BYTES:
            raise Fault(
                "too_large", f"the call is larger than {_MAX_CALL_BYTES >> 20} MiB, the most that is read"
            )
        has_judge = self._mode == "enforce" or self._model is not None
        context = {
            "places": self._places,
            "answers": [],
            "agent": self._actors[0],
            "operator": self._actors[1],
            "pinned": False,
            "config": {"valid": {"version": 2, "mode": self._mode or "shadow", "judge": has_judge}},
            "stage": "sole",
            "session": {"observed": True, "turn_recorded": True, "prompts": []},
            "approval": None,
        }
        return self._call("prepare", size, call, self._places), context

    def _settle(
        self,
        name: str,
        prepared: dict[str, Any],
        context: dict[str, Any],
        prompts: list[str],
        imports: Imports | None = None,
    ) -> Any:
        """Calls an export, and answers its questions until it has a result."""
        request = prepared["request"]

        def step() -> Any:
            answered = sum(len(answer["value"] or "") for answer in context["answers"])
            return self._call(name, size_of(request["call"]) + answered, request, context, imports=imports)

        return Answerer(context, lambda: list(map(self._redact, prompts))).settle(prepared["queries"], step)

    def _append(self, entry: Entry) -> tuple[Any, int | None]:
        """The answer to `append`, and the record's number if the log gave one."""
        try:
            seq = self._log.append(copy.deepcopy(entry))
            # An `async def` returns at once, with nothing stored.
            if inspect.isawaitable(seq):
                raise TypeError("the log's append must not be async")
        except Exception as error:
            self._failed_append = self._failed_append or f"a write failed: {error}"
            return {"err": {"unavailable": str(error)}}, None
        return "ok", seq if type(seq) is int else None

    def _ask(self, question: Question) -> Any:
        """The answer is recorded as the component sees it, so it is redacted first."""
        if self._model is None:
            return _failure("no_model", "this host was given no model")
        deadline = time.monotonic() + self._timeout
        try:
            text: object = self._model.ask(question, self._timeout)
        except Exception as error:
            code = "timeout" if isinstance(error, TimeoutError) else "model_error"
            return _failure(code, self._redact(str(error)))
        if time.monotonic() > deadline:
            return _failure("timeout", "the answer came too late")
        if not isinstance(text, str):
            return _failure("model_error", "the model's answer is not a string")
        return {"ok": {"text": self._redact(text), "model": self._model.name, "reused": False}}

    def _hear(self, name: Literal["decide", "opine"], raw: Request, current: Callable[[], bool]) -> Decision:
        started, call = time.monotonic(), call_of(raw, str(self._cwd))
        call_id = raw.get("id") or hmac.digest(self._key, json.dumps(call).encode(), "sha256").hex()[:32]
        key = (raw.get("session") or "", call_id)
        about = {
            "origin": {"agent": "embedded", "session": key[0], "call": call_id},
            "digests": self._digests,
        }
        request = stored = seq = None
        left = dict(_ALLOWANCE)
        exchanges: list[Any] = []

        def imports(used: str, argument: Any = None) -> Any:
            nonlocal stored, seq
            if left[used] == 0:
                raise Fault("import_misuse", f"the policy module called `{used}` too often")
            left[used] -= 1
            began = time.monotonic()
            if used == "status":
                fault = self._log.fault() if hasattr(self._log, "fault") else self._failed_append
                exchanges.append({used: (health := {"fault": fault, "current": current()})})
                return health
            if used == "ask":
                answer = self._ask(argument.copy())
                exchanges.append({used: asked(argument, answer, time.monotonic() - began)})
                return answer
            body = {
                "contract": CONTRACT,
                **about,
                "follows": self._awaited.pop(key, None) if name == "opine" else None,
                "request": request,
                "context": context,
                "exchanges": exchanges,
                "decision": argument,
                "micros": round((began - started) * 1e6),
                "project": next(iter(context["places"]["workspace"]), None),
            }
            appended, seq = self._append(
                {"kind": "decision" if name == "decide" else "opinion", "body": body}
            )
            stored = argument if appended == "ok" else None
            return appended

        try:
            prepared, context = self._prepare(call)
            request = prepared["request"]
            said = [text for text in (*(raw.get("messages") or ()), raw.get("intent")) if text is not None]
            decision = self._settle(name, prepared, context, said[::-1][:_MAX_PROMPTS], imports)
            if decision["verdict"] == "allow" and decision != stored:
                raise Fault("allow_unrecorded", "the policy module allowed without a synced record")
            if decision["opine"]:
                self._awaited[key] = seq
                for oldest in list(self._awaited)[:-_MAX_AWAITED]:
                    self._awaited.pop(oldest, None)
            return _flatten(decision)
        except Exception as error:
            assessment = _undecided(error)
            words = {"code": assessment["code"], "message": assessment["reason"]}
            appended, _ = self._append(
                {"kind": "failure", "body": {**about, "request": request, "withdraws": seq, **words}}
            )
            warnings = [] if appended == "ok" else ["This was not recorded."]
            rest: dict[str, Any] = {
                "mode": self._mode or "shadow",
                "judgment": None,
                "tripped": [],
                "opine": False,
            }
            return _flatten(
                {"verdict": "defer", **words, **rest, "assessment": assessment, "warnings": warnings}
            )
