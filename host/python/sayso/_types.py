"""The package's public types. Requests and answers have the shapes of `sayso check --json`."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypedDict

Needs = Literal["nobody", "judge", "human", "forbidden"]
Mode = Literal["shadow", "enforce"]


class Request(TypedDict, total=False):
    """One tool call. It has exactly one of the first eight keys."""

    command: str
    read: str
    list: str
    search: str
    write: str
    delete: str
    fetch: str
    tool: str
    content: str
    """What `write` writes."""
    arguments: object
    """What `tool` is called with."""
    cwd: str
    intent: str
    """What the user last asked the agent for."""
    messages: Sequence[str]
    """What the user wrote before that, oldest first."""
    id: str
    """Your name for the call, which its records carry."""
    session: str
    """Your name for its session."""


class Risk(TypedDict):
    category: Literal["data_loss", "publish", "privilege", "credential"]
    code: str
    says: str


class Effect(TypedDict):
    action: str
    resource: str
    facts: dict[str, str]
    text: str
    risk: Risk | None
    needs: Needs
    rule: str | None


class Assessment(TypedDict):
    needs: Needs
    risk: Risk | None
    code: str
    reason: str
    cause: int | None
    effects: list[Effect]


class Judgment(TypedDict):
    verdict: Literal["allow", "defer", "deny"]
    reason: str
    prompt: str


class Decision(TypedDict):
    verdict: Literal["allow", "abstain", "defer", "deny"]
    code: str
    """A stable name for the rule or gate that decided."""
    message: str
    needs: Needs
    risk: Risk | None
    mode: Mode
    judgment: Judgment | None
    tripped: list[str]
    """The health gates that did not hold."""
    warnings: list[str]
    cause: int | None
    """The index of the effect that settled `needs`."""
    effects: list[Effect]
    opine: bool
    """Whether Shadow would like `Gate.opine` to be called with the same request."""


class Entry(TypedDict):
    """What the log is given. It is plain JSON and holds no secret."""

    kind: Literal["decision", "opinion", "failure"]
    body: dict[str, Any]


class Question(TypedDict):
    system: str
    user: str
    schema: str


class AuditLog(Protocol):
    def append(self, entry: Entry, /) -> object:
        """Returns once the entry would survive a power cut. After it raises, the gate allows nothing."""


class Model(Protocol):
    @property
    def name(self) -> str:
        """For the record."""

    def ask(self, question: Question, timeout: float, /) -> str:
        """Returns the model's text. An answer that takes more than `timeout` seconds is not used."""
