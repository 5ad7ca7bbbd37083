"""Problems and written solutions, and what makes two problems the same."""

import unicodedata
from typing import Literal

from evolution.records import Record, digest

Domain = Literal["math", "physics"]


class Problem(Record):
    """A question to answer or a claim to prove."""

    id: str
    problem: str
    answer: str | None = None
    steps: tuple[str, ...] = ()
    """A worked solution."""
    domain: Domain | None = None
    template: str | None = None
    """Problems that differ only in their numbers share a template, and so a split."""
    expected_solvable: bool = True
    """False for a false claim."""


class Solution(Record):
    """Written steps to check, with the place of the first wrong one if that is known."""

    id: str
    problem: str
    steps: tuple[str, ...]
    template: str | None = None
    labelled: bool = False
    first_error: int | None = None
    """Counted from 0. None when the solution is sound or unlabelled."""


def problem_key(text: str) -> str:
    """A hash that ignores case, spacing and Unicode form."""
    return digest("".join(unicodedata.normalize("NFKC", text).casefold().split()))
