"""Sayso's hash-chained log, in the format that `docs/reference/log.md` specifies."""

import contextlib
import getpass
import json
import os
import re
import socket
import threading
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ._places import StrPath
from ._types import Entry
from ._wire import sha256

_SEGMENT_BYTES = 8 << 20
_SEAL = b" [unfinished]"
_FLAGS = ("log-fault", "log/fault")
_PATIENCE_SECONDS = 3
_RECORD = re.compile(rb'(\{"v":1,"seq":(\d+),.*),"hash":"(\w{64})"\}', re.DOTALL)


class _Tail(NamedTuple):
    """The last record, where the next goes on from, and what must first end the newest segment's last line."""

    seq: int = 0
    hash: str = "0" * 64
    prev: str = "0" * 64
    mend: bytes = b""
    size: int = _SEGMENT_BYTES


def _write(path: Path, data: bytes, flags: int = 0, *, sync: bool = True) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | flags, 0o600), "wb") as file:
        file.write(data)
        file.flush()
        if sync:
            os.fsync(file.fileno())


def _sync_folder(path: Path) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _last_lines(path: Path) -> tuple[int, list[bytes]]:
    """A file's size, and its lines from its last record on. The last is what follows the last line break."""
    with path.open("rb") as file:
        size, most = file.seek(0, os.SEEK_END), 16 << 10
        while True:
            file.seek(max(size - most, 0))
            lines = file.read().split(b"\n")
            at = max((at for at, line in enumerate(lines[:-1]) if not line.endswith(_SEAL)), default=0)
            if at > 0 or most >= size:
                return size, lines[at:]
            most *= 4


def _head(line: bytes) -> _Tail | None:
    """The chain as it stands after the record on `line`, if that is a sound one."""
    found = _RECORD.fullmatch(line)
    if found is None or (digest := sha256(found[1])).encode() != found[3]:
        return None
    return _Tail(int(found[2]), digest, digest)


def _tail(segments: list[Path]) -> _Tail:
    if not segments:
        return _Tail()
    size, (*lines, unended) = _last_lines(segments[-1])
    mend = b""
    if unended:
        mend = b"\n" if _head(unended) or unended.endswith(_SEAL) else _SEAL + b"\n"
        lines.append(unended + mend[:-1])
    tail = _Tail() if lines and not lines[0].endswith(_SEAL) else _tail(segments[:-1])
    for line in lines:
        head = tail._replace(prev=sha256(tail.prev.encode() + line)) if line.endswith(_SEAL) else _head(line)
        if head is None:
            raise OSError("its newest record is damaged")
        tail = head
    return tail._replace(mend=mend, size=size)


class FileLog:
    """A log that `sayso log verify`, `sayso replay` and `sayso report` read. Processes may share it."""

    def __init__(self, folder: StrPath) -> None:
        """`folder` is made if need be, and holds `log/` and `kept/` as Sayso's state folder does."""
        self.folder = Path(folder).absolute()
        self._log = self.folder / "log"
        self._turn = threading.Lock()
        self._fault: str | None = None
        self._author = {"machine": socket.gethostname()}
        with contextlib.suppress(KeyError, OSError):
            self._author["user"] = getpass.getuser()
        if (self.folder / "key").exists():
            raise ValueError(f"{folder} is the state folder of the sayso program; name another")
        for made in (self.folder, self._log, self.folder / "kept"):
            made.mkdir(mode=0o700, parents=True, exist_ok=True)

    def fault(self) -> str | None:
        """Why the log cannot be trusted, if so. `sayso log resume` clears it."""
        flags = (self.folder / name for name in _FLAGS)
        return self._fault or next(
            (f"{flag} says that it is broken" for flag in flags if flag.exists()), None
        )

    def keep(self, digest: str, data: bytes) -> None:
        """Keeps bytes that records name by digest, for replay."""
        path = self.folder / "kept" / digest
        # Processes that race write the same bytes to the same place, so none may truncate.
        if not path.exists() or path.read_bytes() != data:
            _write(path, data)

    def append(self, entry: Entry, /) -> int:
        """Returns the record's number once it is synced."""
        lock, deadline = self._log / "writing", time.monotonic() + _PATIENCE_SECONDS
        with self._turn:
            while True:
                try:
                    lock.touch(exist_ok=False)
                    break
                except FileExistsError:
                    if time.monotonic() > deadline:
                        remedy = "if none is running, one was killed, and the file can be removed"
                        raise TimeoutError(f"another process holds {lock}; {remedy}") from None
                    time.sleep(0.001)
                except OSError as error:
                    raise self._raise(error) from error
            try:
                return self._write(entry)
            except OSError as error:
                raise self._raise(error) from error
            finally:
                lock.unlink(missing_ok=True)

    def _raise(self, error: OSError) -> OSError:
        """Turns audit health off, for other processes too if a file can be written."""
        why = f"cannot write the log in {self.folder}: {error}"
        for name in _FLAGS:
            with contextlib.suppress(OSError):
                _write(self.folder / name, f"1 {why}".encode(), os.O_TRUNC)
                return OSError(why)
        self._fault = self._fault or why
        return OSError(why)

    def _write(self, entry: Entry) -> int:
        segments = sorted(self._log.glob("[0-9]" * 12 + ".jsonl"))
        tail, note = _tail(segments), self._log / "head"
        if noted := note.exists() and re.match(r"1 \d+ (\d+) (\w+)", note.read_text("latin-1")):
            is_past_the_end = int(noted[1]) > tail.seq + (tail.prev != tail.hash)
            if is_past_the_end or (int(noted[1]) == tail.seq and noted[2] != tail.hash):
                raise OSError(f"record {noted[1]} was changed or removed")
        seq, is_new = tail.seq + 1, tail.size >= _SEGMENT_BYTES and not tail.mend
        segment = self._log / f"{seq:012}.jsonl" if is_new else segments[-1]
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        envelope = {"v": 1, "seq": seq, "time": now, "prev": tail.prev, "kind": entry["kind"]}
        record = envelope | {"body": entry["body"] | self._author}
        hashed = json.dumps(record, separators=(",", ":"))[:-1].encode()
        digest = sha256(hashed)
        _write(segment, tail.mend + hashed + f',"hash":"{digest}"}}\n'.encode(), os.O_APPEND)
        # Syncing a file does not make its name last.
        for folder in (self._log, self.folder) if is_new else ():
            _sync_folder(folder)
        # The record is safe. A note that lags only makes a later truncation harder to notice.
        fields = f"1 {int(segment.stem)} {seq} {digest}"
        with contextlib.suppress(OSError):
            _write(note, f"{fields} {sha256(fields.encode())[:8]}".ljust(127).encode() + b"\n", sync=False)
        return seq
