"""Sayso in Python. Every decision is made by the WebAssembly component; this package only does its I/O."""

from ._gate import Gate
from ._log import FileLog
from ._types import Assessment, AuditLog, Decision, Effect, Entry, Judgment, Model, Question, Request, Risk

__all__ = [
    "Assessment",
    "AuditLog",
    "Decision",
    "Effect",
    "Entry",
    "FileLog",
    "Gate",
    "Judgment",
    "Model",
    "Question",
    "Request",
    "Risk",
]
