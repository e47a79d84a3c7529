"""Where things are: the workspace, home, the temporary folders, and what belongs to the gate."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

StrPath = str | os.PathLike[str]


def _absolute_variable(name: str) -> Path | None:
    """A relative path would let a project supply what is the user's."""
    path = Path(os.environ.get(name, ""))
    return path if path.is_absolute() else None


def state_folder() -> Path:
    """Sayso's own, which no agent may change."""
    return (_absolute_variable("XDG_STATE_HOME") or Path.home() / ".local/state") / "sayso"


def _listed(paths: Iterable[StrPath | None]) -> list[str]:
    """A link is listed beside its target, since removing either undoes it."""
    return sorted({form(path) for path in paths if path for form in (os.path.abspath, os.path.realpath)})


def places_of(workspace: Path, constitution: StrPath | None, own: Iterable[StrPath | None]) -> dict[str, Any]:
    """The contract's `places` for a workspace whose links have been resolved."""
    home = Path.home().resolve()
    scratch = _absolute_variable("TMPDIR")
    config = _absolute_variable("XDG_CONFIG_HOME") or Path.home() / ".config"
    # The project's constitution is a protected surface already, which a human may let the agent change.
    rules = set(_listed([constitution])) - {str(workspace / ".sayso/constitution.yaml")}
    return {
        "workspace": [] if home.is_relative_to(workspace) else [str(workspace)],
        "home": str(home),
        "temporary": _listed(["/tmp", scratch if scratch and not home.is_relative_to(scratch) else None]),
        "own": _listed([config / "sayso", state_folder(), *rules, *own]),
        "hooks": [],
    }
