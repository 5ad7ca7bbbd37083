"""Small pieces that every terminal view uses."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from evolution.gate.intervals import wilson

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_TONES = {
    **dict.fromkeys(("promote", "pass", "verified", "refuted", "anchor", "solved", "better"), "good"),
    **dict.fromkeys(("reject", "fail", "flawed", "unsolved", "gap", "missed", "false accept", "worse"), "bad"),
}
_COLOURS = {"good": "green", "bad": "red", "open": "yellow"}


def inert(text: str) -> str:
    """Text from users and models, with whatever a terminal would obey or XML forbids spelt out instead."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def plain(text: str, style: str = "") -> Text:
    return Text(inert(text), style=style)


def tone(word: str) -> str:
    """Whether a verdict, an outcome or a status is good, bad or still open."""
    return _TONES.get(word, "open")


def status(word: str) -> Text:
    return Text(word, style=f"bold {_COLOURS[tone(word)]}")


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in headers:
        grid.add_column(header, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return grid


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def points(value: float) -> str:
    """A bound that just clears zero must not be rounded onto it."""
    return f"{100 * value:+.{2 if 5e-5 <= abs(value) < 5e-4 else 1}f}"


def span(interval: tuple[float, float]) -> str:
    return f"{points(interval[0])} to {points(interval[1])}"


def percents(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.1%} to {interval[1]:.1%}"


def around(mean: float, items: int) -> tuple[float, float]:
    """A mean score's 95% interval."""
    return wilson(min(mean * items, items), items)


def share(mean: float, items: int) -> str:
    return f"{mean:.1%} ({percents(around(mean, items))})"


def amount(value: float | None) -> str:
    return "none" if value is None else f"{value:,.0f}"


def spending(calls: int, tokens: int, cost: float | None, seconds: float) -> str:
    money = "cost unknown" if cost is None else f"${cost:.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"
    return f"{counted(calls, 'call')}, {counted(tokens, 'token')}, {money}, {seconds / 60:.1f} min"
