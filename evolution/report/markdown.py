"""Summaries for a pull request or a CI job. They show no holdout item."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from evolution.report import diffs, wording
from evolution.report.outline import Reported, outline
from evolution.report.text import inert
from evolution.store.manifest import Manifest

_MOST_DIFF = 30_000
"""Characters. GitHub refuses a description of more than 65,536."""
_MOST_ROWS, _LONGEST_CELL = 50, 300
_HARMLESS = re.compile(r"(?:[^\W_]|[,;%()+×−'-]|(?<=\d)[./]|[.:]$|^\$(?=\d+\.\d+,$))*")


def summary(result: Reported) -> str:
    """Of an evolution's manifest, or of any other result."""
    gist = outline(result)
    figures = [figure.name for figure in gist.figures], map(str, gist.figures)
    blocks = [
        f"## {gist.verdict.capitalize()}: {_literal(gist.subject)}",
        _literal(gist.why),
        _table(*figures) if gist.figures else "",
        _table(gist.headers, *gist.rows[:_MOST_ROWS]) if gist.rows else "",
        f"And {len(gist.rows) - _MOST_ROWS:,} more." * (len(gist.rows) > _MOST_ROWS),
    ]
    if isinstance(result, Manifest):
        parts = list(diffs.changed(result))
        blocks += [_change(diffs.by_line(*texts), _MOST_DIFF // len(parts)) for texts in parts]
        blocks += [f"Confirm it with no model: {_code(wording.replay(result))}"]
    return "\n\n".join(filter(None, [*blocks, _literal(gist.origin)])) + "\n"


def _change(diff: diffs.Diff, room: int) -> str:
    text = inert("\n".join(piece.text for piece in diff.pieces))
    if len(text) > room:
        text = f"{text[:room]}\n... and {len(text) - room:,} more characters"
    fence = _fence(text, 3)
    return f"### {_code(diff.name)}: {diff.counts}\n\n{fence}diff\n{text}\n{fence}"


def _table(headers: Sequence[str], *rows: Iterable[str]) -> str:
    def cell(text: str) -> str:
        return _literal(text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL)).replace("|", r"\|")

    lines = [map(cell, headers), ["---"] * len(headers), *(map(cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _literal(text: str) -> str:
    """Backslashes would not stop GitHub from making links and mentions, so anything but plain words is set as code."""
    runs = groupby(inert(" ".join(text.split())).split(" "), lambda word: bool(_HARMLESS.fullmatch(word)))
    phrases = ((harmless, " ".join(words)) for harmless, words in runs)
    return " ".join(p if harmless else _code(p.removesuffix(".")) + "." * p.endswith(".") for harmless, p in phrases)


def _code(text: str) -> str:
    text = inert(" ".join(text.split()))
    fence, gap = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
