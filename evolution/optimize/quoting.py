"""Finds the tasks that a prompt quotes, which it may not do whatever it scores."""

import re
import unicodedata
from collections.abc import Iterable

from evolution.optimize.objective import Task

_RUN = 6
_QUOTED_SHARE = 0.9


def quoted(text: str, tasks: Iterable[Task]) -> list[str]:
    """The ids of the tasks whose problem stands in the text, word for word or nearly."""
    words = _words(text)
    joined, runs = f" {' '.join(words)} ", _runs(words)
    found = []
    for task in tasks:
        problem = _words(task.problem)
        own = _runs(problem)
        if len(problem) > 2 and (f" {' '.join(problem)} " in joined or len(own & runs) > _QUOTED_SHARE * len(own)):
            found.append(task.id)
    return found


def newly_quoted(before: str, after: str, tasks: Iterable[Task]) -> list[str]:
    """A text may keep what it has always quoted: a skill's own examples, or a program's own demos."""
    tasks = list(tasks)
    ids = quoted(after, tasks)
    old = quoted(before, (task for task in tasks if task.id in ids))
    return [id for id in ids if id not in old]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|[-+*/^]", unicodedata.normalize("NFKC", text).casefold())


def _runs(words: list[str]) -> set[tuple[str, ...]]:
    return {tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)}
