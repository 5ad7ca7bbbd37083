"""A text together with the means to write it back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evolution.repo.templates import Template
from evolution.repo.text import MAIN_PART, Kind, Text

BOM = "\ufeff"


class Splice(NamedTuple):
    """What takes the place of a range of a file's characters."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Slot:
    """Where one string is written."""

    path: str
    start: int
    template: Template
    splice: Callable[[str], Splice]
    """Given the string's new value."""

    @property
    def text(self) -> str:
        return self.template.text


@dataclass(frozen=True)
class Locked:
    """A string that cannot be written, and as much of it as is known."""

    reason: str
    text: str = ""


@dataclass(frozen=True)
class Found:
    text: Text
    slots: Mapping[str, Slot] = field(default_factory=dict)


def found(
    kind: Kind, name: str, path: str, line: int, main: Slot | Locked, others: Mapping[str, Slot] = {}, **details: Any
) -> Found:
    details |= {"kind": kind, "name": Template(name).text, "path": path, "line": line}
    if isinstance(main, Slot) and main.template.reason:
        main = Locked(main.template.reason, main.text)
    if isinstance(main, Locked):
        return Found(Text(parts={}, text=main.text, reason=main.reason, **details))
    # An edit changes one file.
    beside = {part: slot for part, slot in others.items() if slot.path == main.path and not slot.template.reason}
    slots = {MAIN_PART[kind]: main, **beside}
    parts = {part: slot.text for part, slot in slots.items()}
    placeholders = dict.fromkeys(name for slot in slots.values() for name in slot.template.placeholders)
    return Found(Text(parts=parts, text=main.text, placeholders=tuple(placeholders), **details), slots)
