"""Keeps a component's native code, since compiling it takes seconds.

Loading that code runs it unchecked. So it is kept in Sayso's state folder, which the gate forbids agents to
change, and never in a cache folder, which their sandboxes often leave writable.
"""

import contextlib
import hashlib
import os
import tempfile
import time
from importlib import metadata
from pathlib import Path

import wasmtime
from wasmtime import component as wit

from ._places import state_folder

_FORMAT = 1
_CHECKSUM_BYTES = 32
_KEPT_SECONDS = 30 * 24 * 3600
"""How long the code of other components and versions stays."""


def _is_private(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() and not status.st_mode & 0o022


def _load(engine: wasmtime.Engine, path: Path) -> wit.Component | None:
    with path.open("rb") as file:
        if not (_is_private(os.fstat(file.fileno())) and _is_private(path.parent.stat())):
            return None
        checksum, code = file.read(_CHECKSUM_BYTES), file.read()
    return wit.Component.deserialize(engine, code) if hashlib.sha256(code).digest() == checksum else None


def _store(path: Path, code: bytes) -> None:
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(hashlib.sha256(code).digest() + code)
    os.replace(draft.name, path)
    for other in path.parent.iterdir():
        if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
            other.unlink()


def compiled(engine: wasmtime.Engine, wasm: bytes, digest: str) -> wit.Component:
    """The component, from its kept code if that is sound. A folder that cannot be written only costs time."""
    path = state_folder() / "python" / f"{digest}-{metadata.version('wasmtime')}-{_FORMAT}.cwasm"
    with contextlib.suppress(OSError, wasmtime.WasmtimeError):
        if (kept := _load(engine, path)) is not None:
            return kept
    component = wit.Component(engine, wasm)
    with contextlib.suppress(OSError):
        _store(path, bytes(component.serialize()))
    return component
