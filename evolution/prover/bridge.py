"""The bridge drafts a whole solution, which is then cut into atoms."""

import math
import re
from itertools import pairwise

import dspy

MOST_ATOMS = 40
"""Each atom may cost a verdict that rereads all before it, so the lines of a longer draft are judged in groups."""

_NUMBERED = re.compile(r"^[#*_ \t]*(?:step\s*\d+[*_]*\s*[.:)]|\d+[.)](?=[\s*]))(?:\*\*)?[ \t]*", re.I | re.M)
_DISPLAY = re.compile(r"\$\$.*?\$\$|\\\[.*?\\\]|\\begin\{([a-z*]+)\}.*?\\end\{\1\}", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[MD][rs]\.)(?<!\bMrs\.)\s+(?=[A-Z])")
_DECORATION = re.compile(r"[\W_]*(?:solution|proof|q\.?e\.?d)?[\W_]*", re.IGNORECASE)
_SIGNATURE = dspy.Signature("problem, failures -> solution")


class Bridge(dspy.Module):
    def __init__(self) -> None:
        super().__init__()
        self.draft = dspy.Predict(_SIGNATURE, max_tokens=448)

    def forward(self, problem: str, failures: str = "") -> dspy.Prediction:
        return self.draft(problem=problem, failures=failures)


def cut(draft: str) -> list[str]:
    """The draft's numbered steps, else its lines, else its sentences. Only numbering and decoration are dropped."""
    draft = _DISPLAY.sub(lambda display: " ".join(display[0].split()), draft)
    pieces = _NUMBERED.split(draft)
    if len(pieces) < 3:
        pieces = "".join(pieces).strip().splitlines()
    if len(pieces) == 1:
        pieces = _SENTENCE_END.split(pieces[0])
    pieces = [piece.strip() for piece in pieces if not _DECORATION.fullmatch(piece)]
    atoms = pieces[:1]
    for before, piece in pairwise(pieces):
        if _leads_into(before, piece):
            atoms[-1] += f"\n{piece}"
        else:
            atoms.append(piece)
    size = math.ceil(len(atoms) / MOST_ATOMS) or 1
    return ["\n".join(atoms[start : start + size]) for start in range(0, len(atoms), size)]


def _leads_into(before: str, piece: str) -> bool:
    """An introduction or a heading is judged with what follows it, and a formula with its sentence."""
    heading = before.startswith("#") and "\n" not in before
    formula = piece.startswith("=") or (_DISPLAY.match(piece) is not None and before[-1].isalpha())
    return heading or formula or before.rstrip("*_").endswith((":", ",", "="))
