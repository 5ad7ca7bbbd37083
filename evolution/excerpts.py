"""Cutting a text into lines, or down to the room that there is for it."""

import re

CHARACTERS_PER_TOKEN = 2  # Low, because digits and LaTeX take many tokens.

_CUT = "\n[...]\n"


def lines(text: str) -> list[str]:
    """With their endings. Unlike `str.splitlines`, a form feed ends no line, as for Python and git."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def shorten(text: str, room: int, focus: str = "") -> str:
    """The text within `room` characters: its start, what surrounds `focus`, and its end."""
    if len(text) <= room:
        return text
    part = (room - 2 * len(_CUT)) // 3
    if part < 1:
        return ""
    found = text.find(focus) if focus else -1
    start = len(text) // 2 if found < 0 else found - max(part - len(focus), 0) // 2
    start = min(max(start, part), len(text) - 2 * part)
    return _CUT.join([text[:part], text[start : start + part], text[-part:]])
