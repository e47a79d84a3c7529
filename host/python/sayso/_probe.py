"""Answers the component's questions about the file system, as the Rust host's `probe` does.

A question that cannot be answered in full gets no answer, which the component treats as doubt.
"""

import os
import re
import stat
from pathlib import Path
from typing import Any

_MAX_LINKS = 40
_MAX_LISTED = 20_000
"""The most entries that all the questions of one call look at together."""
_MAX_REPORTED = 200
_MAX_GIT_LINE = 4096
_KINDS = {0: "missing", stat.S_IFDIR: "folder", stat.S_IFREG: "file"}


def _exact(name: str) -> str:
    """Raises if the name is not UTF-8, which the contract cannot carry."""
    return name.encode().decode()


class Disk:
    """One call's look at the file system. What cannot be told raises `OSError` or `ValueError`."""

    def __init__(self) -> None:
        self._formats: dict[str, int] = {}
        self._links = self._listed = 0

    def resolve(self, path: str) -> dict[str, str]:
        if not path.startswith("/"):
            raise ValueError("the path is relative")
        self._links = 0
        real, kind = self._follow(path, "/")
        return {"real": _exact(real), "kind": kind}

    def walk(self, path: str, names: list[str], skip: list[str], depth: int) -> list[str]:
        root = self.resolve(path)
        return self._list(root["real"], names, skip, depth) if root["kind"] == "folder" else []

    def symlinks(self, path: str, names: list[str]) -> list[dict[str, str]]:
        self._listed += len(names)
        if self._listed > _MAX_LISTED:
            raise ValueError("too many entries")
        paths = {name: f"{path.rstrip('/')}/{name}" for name in names}
        ends = ({"name": name, "real": self.resolve(below)["real"]} for name, below in paths.items())
        return [end for end in ends if end["real"] != os.path.normpath(paths[end["name"]])]

    def branches(self, path: str) -> dict[str, Any]:
        return _branches(Path(self.resolve(path)["real"]))

    def repositories(self, path: str) -> list[dict[str, str]]:
        ends = {str(root): self.resolve(str(root)) for root in (Path(path), *Path(path).parents)}
        return [
            {"root": root, "project": str(_project(Path(end["real"])))}
            for root, end in ends.items()
            if end["kind"] == "folder" and os.path.lexists(f"{end['real']}/.git")
        ]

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


def _named_in(file: Path, prefix: str = "") -> Path | None:
    """The real path that one of git's one-line files names, after `prefix`."""
    path = _line(file, prefix)
    return Path(os.path.realpath(file.parent / path.strip())) if path else None


def _repository(root: Path) -> tuple[Path, Path] | None:
    """The folders of the work tree whose top is `root`: its own, and the one that all work trees share."""
    marker = root / ".git"
    if marker.is_dir():
        return marker, marker
    git = _named_in(marker, "gitdir:")
    return (git, _named_in(git / "commondir") or git) if git else None


def _project(root: Path) -> Path:
    """The main work tree, if `root` is a linked one that its repository lists, and otherwise `root`."""
    git, common = _repository(root) or (root, root)
    if git.parent != common / "worktrees" or _named_in(git / "gitdir") != root / ".git":
        return root
    return common.parent if common.name == ".git" else common


def _branches(folder: Path) -> dict[str, Any]:
    found = next(filter(None, map(_repository, (folder, *folder.parents))), None)
    # With the reftable format, HEAD is a stub and the branches are in binary files.
    if found is None or _line(found[0] / "HEAD") in (None, "ref: refs/heads/.invalid"):
        raise ValueError("the branch cannot be read")
    git, remotes = found[0], found[1] / "refs/remotes"
    listed = list(remotes.iterdir())[:_MAX_REPORTED] if remotes.is_dir() else []
    heads = (_line(remote / "HEAD", f"ref: refs/remotes/{remote.name}/") for remote in listed)
    return {"current": _line(git / "HEAD", "ref: refs/heads/"), "defaults": sorted(set(filter(None, heads)))}
