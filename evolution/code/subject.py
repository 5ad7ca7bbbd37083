"""The file to repair, as a run's spec keeps it."""

from typing import Literal

from evolution.records import Record


class CodeSubject(Record):
    kind: Literal["code"] = "code"
    name: str
    """The file's path within the repository."""
    repo: str
