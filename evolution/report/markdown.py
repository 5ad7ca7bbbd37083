"""Summaries for a pull request or a CI job. They show no holdout item."""

import re
from collections.abc import Iterable, Sequence

from evolution.report import diffs, wording
from evolution.report.text import inert
from evolution.store.manifest import Manifest

_MOST_DIFF = 30_000
"""Characters. GitHub refuses a description of more than 65,536."""
_LONGEST_CELL = 500
_HARMLESS = re.compile(r"(?:[^\W_]|[ ,;%()+×−'-]|(?<=\d)\.|[.:](?= |$))*")


def summary(manifest: Manifest) -> str:
    scores, rows = wording.figures(manifest), map(wording.check_row, manifest.checks)
    return _document(
        f"## {manifest.verdict.capitalize()}: {_literal(wording.subject(manifest))}",
        _literal(wording.why(manifest)),
        _table(*zip(*scores, strict=True)) if scores else "",
        _table(("Check", "Result", "Value", "Limit", "Interval", "Detail"), *rows),
        *(_change(diffs.by_line(*texts)) for texts in diffs.changed(manifest)),
        f"Gated on {_code(manifest.gated_on.name)}. {wording.spent(manifest)}",
        f"Confirm it with no model: {_code(f'evolve replay {manifest.run}')}",
    )


def _document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _change(diff: diffs.Diff) -> str:
    text = inert("\n".join(piece.text for piece in diff.pieces))
    if len(text) > _MOST_DIFF:
        text = f"{text[:_MOST_DIFF]}\n... and {len(text) - _MOST_DIFF:,} more characters"
    fence = _fence(text, 3)
    return f"### {_code(diff.name)}: {diff.counts}\n\n{fence}diff\n{text}\n{fence}"


def _table(headers: Sequence[str], *rows: Iterable[str]) -> str:
    def cell(text: str) -> str:
        return _literal(text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL)).replace("|", r"\|")

    lines = [map(cell, headers), ["---"] * len(headers), *(map(cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _literal(text: str) -> str:
    """Backslashes would not stop GitHub from making links and mentions, so anything but plain words is set as code."""
    words = inert(" ".join(text.split()))
    return " ".join(word if _HARMLESS.fullmatch(word) else _code(word) for word in words.split(" "))


def _code(text: str) -> str:
    text = inert(" ".join(text.split()))
    fence, gap = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
