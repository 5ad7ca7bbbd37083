"""What changed between two sets of prompts, by line and by word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from itertools import chain
from typing import Literal, NamedTuple

from evolution.excerpts import lines
from evolution.store.manifest import Manifest

Mark = Literal["same", "removed", "added", "skipped"]

_WORD = re.compile(r"\w+|\s+|.")
_CONTEXT = 3
_MOST_TOKENS = 4000
"""Matching takes quadratic time, so a longer passage is compared line by line, or else shown as replaced whole."""
_LEAST_KEPT = 0.35
"""A passage that keeps less of its text than this was rewritten, and reads better whole than word by word."""
_MARKS: dict[str, Mark] = {"+": "added", "-": "removed", " ": "same", "@": "skipped"}


class Piece(NamedTuple):
    mark: Mark
    text: str


@dataclass(frozen=True)
class Diff:
    """Of one predictor, part or file. Code is compared by line, and prose by word."""

    name: str
    unit: Literal["word", "line"]
    pieces: tuple[Piece, ...]

    def count(self, mark: Mark) -> int:
        texts = [piece.text for piece in self.pieces if piece.mark == mark]
        return len(texts) if self.unit == "line" else sum(len(text.split()) for text in texts)

    @property
    def counts(self) -> str:
        return f"+{self.count('added'):,} −{self.count('removed'):,} {self.unit}s"


def changed(manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    """The name, old text and new text of each part that differs."""
    sides = manifest.baseline.predictors, manifest.candidate.predictors
    for name in sides[0] | sides[1]:
        before, after = (side[name].text if name in side else "" for side in sides)
        # A carriage return would be spelt out on every line, so it is shown only if nothing else has changed.
        old, new = before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
        if before != after:
            yield (name, old, new) if old != new else (name, before, after)


def diffs(manifest: Manifest) -> list[Diff]:
    compare = by_line if manifest.kind == "code" else by_word
    return [compare(*texts) for texts in changed(manifest)]


def by_line(name: str, before: str, after: str) -> Diff:
    rows = list(unified_diff(before.split("\n"), after.split("\n"), lineterm="", n=_CONTEXT))[2:]
    return Diff(name, "line", tuple(Piece(_MARKS[line[0]], line) for line in rows))


def by_word(name: str, before: str, after: str) -> Diff:
    pieces: list[Piece] = []
    for same, old, new in _matched(lines(before), lines(after)):
        pieces += _folded(old) if same else _reworded(old, new)
    return Diff(name, "word", tuple(piece for piece in pieces if piece.text))


def _matched(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[bool, str, str]]:
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        yield tag == "equal", "".join(before[start:end]), "".join(after[new_start:new_end])


def _folded(text: str) -> list[Piece]:
    rows = lines(text)
    if (hidden := len(rows) - 2 * _CONTEXT) <= _CONTEXT:
        return [Piece("same", text)]
    head, tail = "".join(rows[:_CONTEXT]), "".join(rows[-_CONTEXT:])
    return [Piece("same", head), Piece("skipped", f"{hidden:,} unchanged lines\n"), Piece("same", tail)]


def _reworded(before: str, after: str) -> list[Piece]:
    old, new = _WORD.findall(before), _WORD.findall(after)
    whole = [Piece("removed", before and before.removesuffix("\n") + "\n"), Piece("added", after)]
    if min(len(old), len(new)) > _MOST_TOKENS:
        rows = lines(before), lines(after)
        return list(chain.from_iterable(map(_reworded, *rows))) if len(rows[0]) == len(rows[1]) > 1 else whole
    runs: list[tuple[bool, str, str]] = []
    for same, was, now in _matched(old, new):
        # A space that two changes share would cut one phrase into many.
        if runs and not runs[-1][0] and (not same or was == " "):
            runs[-1] = False, runs[-1][1] + was, runs[-1][2] + now
        else:
            runs.append((same, was, now))
    if sum(len(was) for same, was, _ in runs if same) < _LEAST_KEPT * min(len(before), len(after)):
        return whole
    return [
        piece
        for same, was, now in runs
        for piece in ([Piece("same", was)] if same else [Piece("removed", was), Piece("added", now)])
    ]
