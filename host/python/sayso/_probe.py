"""Answers the component's questions about the file system, as the Rust host's `probe` does.

A question that cannot be answered in full gets no answer, which the component treats as doubt.
"""

import contextlib
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_MAX_QUERIES = 1024
_MAX_LINKS = 40
_MAX_LISTED = 20_000
"""The most entries that all the walks and detours of one call look at together."""
_MAX_REPORTED = 200
_MAX_GIT_LINE = 4096
_KINDS = {0: "missing", stat.S_IFDIR: "folder", stat.S_IFREG: "file"}


def _exact(name: str) -> str:
    """Raises if the name is not UTF-8, which the contract cannot carry."""
    return name.encode().decode()


class _Disk:
    """One call's look at the file system. What cannot be told raises `OSError` or `ValueError`."""

    def __init__(self) -> None:
        self._formats: dict[str, int] = {}
        self._links = self._listed = 0

    def find(self, path: str, probe: Any) -> dict[str, Any]:
        if not path.startswith("/"):
            raise ValueError("the path is relative")
        self._links = 0
        real, kind = self._follow(path, "/")
        if probe == "link":
            return {"link": {"real": _exact(real), "kind": kind}}
        if probe == "branches":
            return {"branches": _branches(Path(real))}
        if "detours" in probe:
            return {"detours": list(self._detours(path, probe["detours"]))}
        return {"walk": self._list(real, **probe["walk"]) if kind == "folder" else []}

    def _detours(self, folder: str, names: list[str]) -> Iterator[dict[str, str]]:
        self._listed += len(names)
        if self._listed > _MAX_LISTED:
            raise ValueError("too many entries")
        for name in names:
            path, self._links = f"{folder.rstrip('/')}/{name}", 0
            real, _ = self._follow(path, "/")
            if real != os.path.normpath(path):
                yield {"name": name, "real": _exact(real)}

    def _follow(self, path: str, folder: str) -> tuple[str, str]:
        """Goes along `path` from `folder`, one component at a time."""
        real, kind = "/" if path.startswith("/") else folder, "folder"
        for name in path.split("/"):
            if name == "..":
                if kind != "folder":
                    raise ValueError("what `..` means depends on what is created first")
                real = os.path.dirname(real)
            elif name not in ("", "."):
                real = os.path.join(real, name)
                if kind == "folder":
                    real, kind = self._step(real)
                elif kind != "dangling":
                    kind = "missing"
        return real, kind

    def _step(self, path: str) -> tuple[str, str]:
        if path not in self._formats:
            try:
                self._formats[path] = stat.S_IFMT(os.lstat(path).st_mode)
            except FileNotFoundError:
                self._formats[path] = 0
        if self._formats[path] != stat.S_IFLNK:
            return path, _KINDS.get(self._formats[path], "special")
        self._links += 1
        # The links in /proc would describe this process, and not the agent's command.
        if self._links > _MAX_LINKS or path.startswith("/proc/"):
            raise ValueError("the link is not followed")
        real, kind = self._follow(os.readlink(path), os.path.dirname(path))
        return real, "dangling" if kind == "missing" else kind

    def _list(self, root: str, names: list[str], skip: list[str], depth: int) -> list[str]:
        patterns = "|".join("[^/]*".join(map(re.escape, name.split("*"))) for name in names)
        wanted = re.compile(rf"/(?:{patterns})\Z", re.ASCII | re.IGNORECASE)
        reported, pending = [], [("", 1)]
        while pending:
            folder, level = pending.pop()
            with os.scandir(os.path.join(root, folder)) as entries:
                for entry in entries:
                    self._listed += 1
                    path = os.path.join(folder, entry.name)
                    if entry.is_symlink() or wanted.search(entry.path):
                        reported.append(_exact(path))
                    if self._listed > _MAX_LISTED or len(reported) > _MAX_REPORTED:
                        raise ValueError("too many entries")
                    if entry.is_dir(follow_symlinks=False) and level < depth and entry.name not in skip:
                        pending.append((path, level + 1))
        return sorted(reported)


def _line(file: Path, prefix: str = "") -> str | None:
    """What follows `prefix` in one of git's one-line files."""
    # Opening a pipe would wait for ever.
    if not file.is_file():
        return None
    with file.open("rb") as opened:
        text = opened.read(_MAX_GIT_LINE).decode().rstrip()
    return text.removeprefix(prefix) if text.startswith(prefix) else None


def _branches(folder: Path) -> dict[str, Any]:
    markers = (above / ".git" for above in (folder, *folder.parents))
    git = next((marker for marker in markers if marker.exists()), None)
    if git is None:
        raise ValueError("there is no repository")
    if named := _line(git, "gitdir: "):
        git = git.parent / named
    # With the reftable format, HEAD is a stub and the branches are in binary files.
    if _line(git / "HEAD") in (None, "ref: refs/heads/.invalid"):
        raise ValueError("the branch cannot be read")
    remotes = git / (_line(git / "commondir") or ".") / "refs/remotes"
    listed = list(remotes.iterdir())[:_MAX_REPORTED] if remotes.is_dir() else []
    heads = (_line(remote / "HEAD", f"ref: refs/remotes/{remote.name}/") for remote in listed)
    return {"current": _line(git / "HEAD", "ref: refs/heads/"), "defaults": sorted(set(filter(None, heads)))}


def answer(queries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The answers to those queries that can be answered in full."""
    disk, answers = _Disk(), []
    for query in queries[:_MAX_QUERIES]:
        with contextlib.suppress(OSError, ValueError):
            answers.append({"path": query["path"], "finding": disk.find(query["path"], query["probe"])})
    return answers
