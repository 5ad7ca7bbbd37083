"""The explorer lists techniques that might close a gap."""

import re
from typing import NamedTuple

import dspy

MOST_TECHNIQUES = 5
UNKNOWN_COHERENCE = 0.5

_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)]|technique \d+:)\s+", re.IGNORECASE)
_COHERENCE = re.compile(
    r"(?:[:(|,–]|\s-)\s*(?:(?:coherence|score|fit)\W*)?(-?\d*\.\d+|-?\d+(?=\s*(?:[)%]|\.?$)))\s*(%?)", re.IGNORECASE
)
_SIGNATURE = dspy.Signature("lessons, problem, known, goal -> techniques")


class Explorer(dspy.Module):
    def __init__(self) -> None:
        super().__init__()
        self.explore = dspy.Predict(_SIGNATURE, max_tokens=160)

    def forward(self, problem: str, known: str, goal: str, lessons: str = "") -> dspy.Prediction:
        return self.explore(lessons=lessons, problem=problem, known=known, goal=goal)


class Technique(NamedTuple):
    name: str
    coherence: float


def ranked(techniques: str) -> list[Technique]:
    """The techniques of a reply, most coherent first, without duplicates."""
    found: dict[str, Technique] = {}
    lines = techniques.replace("**", "").replace('"', "").splitlines()
    for line in [line for line in lines if _BULLET.match(line)] or lines:
        technique = _technique(_BULLET.sub("", line).strip())
        key = "".join(filter(str.isalnum, technique.name.casefold()))
        if key not in ("", "none") and not line.rstrip().endswith(":"):
            found.setdefault(key, technique)
    return sorted(found.values(), key=lambda technique: -technique.coherence)[:MOST_TECHNIQUES]


def _technique(line: str) -> Technique:
    score = _COHERENCE.search(line)
    if score is None:
        return Technique(line.rstrip("."), UNKNOWN_COHERENCE)
    coherence = float(score[1]) / (100 if score[2] else 1)
    return Technique(line[: score.start()].strip(), coherence if 0 <= coherence <= 1 else UNKNOWN_COHERENCE)
