"""The reranker has a model order what a search found. It is a DSPy module, so its prompt can evolve."""

import json
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import dspy

from evolution.errors import InputError
from evolution.excerpts import shorten
from evolution.memory.lessons import LONGEST_TEXT, Lesson
from evolution.models.adapter import Miss
from evolution.prompts import PromptSet

CANDIDATES = 6

_PREVIEW = 200
_SIGNATURE = dspy.Signature("situation, lessons, question -> ranking")
# A small model answers whatever stands last, and would otherwise solve the last problem that it was shown.
_QUESTION = "Which three lessons are most like the situation? Reply with three numbers only."
_ITEM = re.compile(r"^(?:\d+[.)]|[-*]) +(?:lesson )?(\d+)\W*$", re.IGNORECASE | re.MULTILINE)
_LIST = re.compile(r"\A[\s\[(*]*\d+(?:\s+\d+)*[\s\])*.]*\Z|\d+(?:\s*(?:,\s*and|,|and|>)\s*\d+)+")


@cache
def _baseline() -> str:
    return str(tomllib.loads((files("evolution.memory") / "reranker.toml").read_text("utf-8"))["rank"]).strip()


class Reranker(dspy.Module):
    def __init__(self) -> None:
        super().__init__()
        self.rank = dspy.Predict(_SIGNATURE.with_instructions(_baseline()), max_tokens=32)

    def forward(self, lessons: str, situation: str) -> dspy.Prediction:
        return self.rank(lessons=lessons, situation=situation, question=_QUESTION)


def reranker_prompts(saved: Path | None) -> PromptSet:
    """The baseline, or those of a reranker that was saved as JSON."""
    reranker = Reranker()
    if saved:
        try:
            reranker.load_state(json.loads(saved.expanduser().read_text("utf-8-sig")))
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"Cannot read the reranker {saved}: {error!r}. Give a file that `save` wrote.") from None
    return PromptSet.of(reranker)


def rerank(reranker: Reranker, situation: str, lessons: Sequence[Lesson]) -> list[Lesson]:
    """A reply that was cut off still counts as far as it got."""
    try:
        return reordered(lessons, reranker(**rank_inputs(situation, lessons)).ranking)
    except Miss as miss:
        return reordered(lessons, miss.reply)


def rank_inputs(situation: str, lessons: Sequence[Lesson]) -> dict[str, str]:
    """How lessons are put to the reranker, in a run and in training alike."""
    numbered = (f"{number}. {lesson.situation[:_PREVIEW]}" for number, lesson in enumerate(lessons, 1))
    return {"lessons": "\n".join(numbered), "situation": shorten(situation, LONGEST_TEXT)}


def reordered(lessons: Sequence[Lesson], ranking: str) -> list[Lesson]:
    """Those that a reply lists, then the rest as they were. A number in its prose names no lesson."""
    listed = " ".join(_ITEM.findall(ranking)) or (found[0] if (found := _LIST.search(ranking)) else "")
    numbered = {str(number): lesson for number, lesson in enumerate(lessons, 1)}
    named = [numbered[number] for number in re.findall(r"\d+", listed) if number in numbered]
    return list(dict.fromkeys([*named, *lessons]))
