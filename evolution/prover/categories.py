"""The kinds of error that a step can have, and what the search does about each."""

from typing import Literal

Category = Literal[
    "false premise",
    "counterexample",
    "wrong method",
    "missing case",
    "logic",
    "algebra",
    "units",
    "interpretation",
    "citation",
    "other",
]

ADVICE: dict[Category, str] = {
    "false premise": "Use only what the problem gives and what has been shown.",
    "counterexample": "The statement is false as written, so do not argue for it again.",
    "wrong method": "Use another method.",
    "missing case": "List the cases and cover each.",
    "logic": "Say why the conclusion follows.",
    "algebra": "Redo the calculation.",
    "units": "Convert to the same units and carry them through.",
    "interpretation": "Read again what the problem gives and asks.",
    "citation": "State the result that you use, and check its conditions.",
    "other": "Write the step again, plainly.",
}

STUBBORN: frozenset[Category] = frozenset({"logic", "missing case", "interpretation"})
"""Rarely mended in one step, so such a gap waits for the others."""

DECEPTIVE: frozenset[Category] = frozenset({"logic", "wrong method", "false premise"})
"""Easily reworded without being mended, so the retry is verified adversarially."""

DAMNING: frozenset[Category] = frozenset({"false premise", "counterexample"})
"""Hints that the claim itself is false."""
