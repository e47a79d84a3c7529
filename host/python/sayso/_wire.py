"""Converts between the JSON that Sayso's users and logs see and the contract's values in wasmtime's form."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from wasmtime import component as wit

_OPERATIONS = ("command", "read", "list", "search", "write", "delete", "fetch", "tool")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def call_of(request: Mapping[str, Any], cwd: str) -> dict[str, Any]:
    """The contract's `call` for a request, with `cwd` as the folder that it starts from."""
    named = [key for key in _OPERATIONS if request.get(key) is not None]
    if len(named) != 1:
        raise TypeError(f"a request has exactly one of {', '.join(_OPERATIONS)}")
    key = named[0]
    for field in (key, "content", "cwd", "intent", "id", "session"):
        if not isinstance(request.get(field), str | None):
            raise TypeError(f"a request's {field} is a string")
    messages = request.get("messages") or []
    if not isinstance(messages, list | tuple) or not all(isinstance(text, str) for text in messages):
        raise TypeError("a request's messages is a list of strings")

    text = request[key]
    if (given := request.get("cwd")) is not None:
        cwd = given if given.startswith("/") else f"{cwd.rstrip('/')}/{given}"
    if key == "command":
        return {"tool": "shell", "cwd": cwd, "operation": {"shell": text}}
    if key == "fetch":
        return {"tool": key, "cwd": cwd, "operation": {"fetch": text}}
    if key == "tool":
        arguments = {} if request.get("arguments") is None else request["arguments"]
        compact = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
        return {
            "tool": text,
            "cwd": cwd,
            "operation": {"mcp" if text.startswith("mcp__") else "other": compact},
        }
    content = None
    if request.get("content") is not None:
        written = request["content"].encode(errors="surrogatepass")
        content = {"sha256": sha256(written), "bytes": len(written)}
    file = {"access": key, "path": text, "content": content}
    return {"tool": key, "cwd": cwd, "operation": {"files": [file]}}


def size_of(call: Mapping[str, Any]) -> int:
    """How many bytes of text a call holds."""
    (operand,) = call["operation"].values()
    text: str = operand if isinstance(operand, str) else operand[0]["path"]
    return len((call["tool"] + call["cwd"] + text).encode(errors="surrogatepass"))


def asked(question: Mapping[str, Any], answer: Mapping[str, Any], seconds: float) -> dict[str, Any]:
    """A question to the model and its answer, as Sayso's log writes them."""
    parts = "".join(sha256(question[part].encode()) for part in ("system", "user", "schema"))
    outcome = {case.capitalize(): payload for case, payload in answer.items()}
    return {"question": sha256(parts.encode()), "answer": outcome, "millis": round(seconds * 1000)}


class Codec(NamedTuple):
    """Converts the values of one type. A variant is `{case: payload}`, or the case alone if it has none."""

    lower: Callable[[Any], Any]
    lift: Callable[[Any], Any]


_SAME = Codec(lambda value: value, lambda value: value)
_FACTS = Codec(_SAME.lower, lambda facts: {fact.key: fact.value for fact in facts})


def codec(of: wit.ValType | None) -> Codec:
    """Asking wasmtime about a type is slow, so each is walked once.

    A field that is left out is an empty list, none or false, so the contract's records can grow.
    """
    if isinstance(of, wit.Bool):
        return Codec(bool, bool)
    if isinstance(of, wit.EnumType):
        return Codec(lambda case: case.replace("_", "-"), lambda case: case.replace("-", "_"))
    if isinstance(of, wit.OptionType):
        lower, lift = codec(of.payload)
        return Codec(lambda v: None if v is None else lower(v), lambda v: None if v is None else lift(v))
    if isinstance(of, wit.ListType) and not isinstance(of.element, wit.U8):
        lower, lift = codec(of.element)
        return Codec(lambda items: [lower(v) for v in items or ()], lambda items: [lift(v) for v in items])
    if isinstance(of, wit.RecordType):
        return _record(of)
    if isinstance(of, wit.VariantType):
        return _variant(of, of.cases)
    if isinstance(of, wit.ResultType):
        return _variant(of, [("ok", of.ok), ("err", of.err)])
    return _SAME


def _record(of: wit.RecordType) -> Codec:
    fields = [
        (name, name.replace("-", "_"), _FACTS if name == "facts" else codec(t)) for name, t in of.fields
    ]

    def lower(value: Mapping[str, Any]) -> wit.Record:
        record = wit.Record()
        vars(record).update({name: field.lower(value.get(key)) for name, key, field in fields})
        return record

    return Codec(
        lower, lambda record: {key: field.lift(getattr(record, name)) for name, key, field in fields}
    )


def _variant(of: wit.ValType, cases: list[tuple[str, wit.ValType | None]]) -> Codec:
    # Where the payloads' Python classes tell the cases apart, wasmtime passes the payload without its tag.
    def classes(payload: wit.ValType | None) -> tuple[type, ...]:
        found: set[type] = set()
        if payload is not None:
            payload.add_classes(found)
        return tuple(found) or (type(None),)

    tagged = classes(of) == (wit.Variant,)
    codecs = {name: codec(payload) for name, payload in cases}
    classes_of = {name: classes(payload) for name, payload in cases}

    def lower(value: Any) -> Any:
        name, payload = (value, None) if isinstance(value, str) else next(iter(value.items()))
        payload = codecs[name].lower(payload)
        return wit.Variant(name, payload) if tagged else payload

    def lift(value: Any) -> Any:
        name = value.tag if tagged else next(name for name in codecs if isinstance(value, classes_of[name]))
        payload = value.payload if tagged else value
        return name if payload is None else {name: codecs[name].lift(payload)}

    return Codec(lower, lift)
