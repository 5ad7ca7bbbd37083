"""Learning after a run: credit what was used, merge duplicates, link what is related, and sort lessons into tiers."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evolution.memory.lessons import Lesson, Tier
from evolution.memory.similarity import documents, vectorizer
from evolution.memory.store import Memory
from evolution.records import Record

POINTS = {True: 2, False: -1, None: 0}
LONG_TERM_FROM, ARCHIVED_FROM = 4, -3
MOST_WORKING = 10_000
DUPLICATE, RELATED = 0.95, 0.3
"""Cosines."""
MOST_LINKS = 3
_BATCH = 256


class Learnt(Record):
    added: int = 0
    merged: int = 0
    skipped: int = 0
    """Problems that gave no lesson."""


def learn(home: Path, run: str, lessons: Sequence[Lesson], used: Iterable[tuple[str, bool | None]] = ()) -> Learnt:
    """`used` holds the id of each lesson that was shown for a problem, and whether that ended in success.

    None, where nobody knows, moves no score. All of it lands together, and once for each run.
    """
    with Memory.of(home, create=True) as memory, memory.transaction():
        if not memory.begin(run):
            return Learnt()
        for id, success in used:
            memory.credit(id, POINTS[success])
        added = _admit(memory, lessons) if lessons else 0
        _sort(memory)
    return Learnt(added=added, merged=len(lessons) - added)


def _admit(memory: Memory, new: Sequence[Lesson]) -> int:
    """A duplicate leaves only the keys of its problems, with the lesson that came before it."""
    lessons = [*memory.current(), *new]
    first = len(lessons) - len(new)
    kept, places = np.arange(len(lessons)) < first, {lessons[place].id: place for place in range(first)}
    for place, cosines in enumerate(_cosines(lessons, first), first):
        lesson = lessons[place]
        near = sorted(np.flatnonzero((cosines >= RELATED) & kept), key=lambda other: -cosines[other])
        twins = (other for other in near if cosines[other] >= DUPLICATE and _agree(lesson, lessons[other]))
        twin = places.get(lesson.id, next(twins, None))
        if twin is None:
            kept[place], places[lesson.id] = True, place
            for other in near[:MOST_LINKS]:
                memory.link(lesson.id, lessons[other].id)
        else:
            problems = tuple(dict.fromkeys(lessons[twin].problems + lesson.problems))
            lesson = lessons[twin] = lessons[twin].model_copy(update={"problems": problems})
        memory.put(lesson)
        memory.touch(lesson.id)
    return int(kept[first:].sum())


def _agree(lesson: Lesson, other: Lesson) -> bool:
    return (lesson.domain, lesson.outcome) == (other.domain, other.outcome)


def _cosines(lessons: Sequence[Lesson], first: int) -> Iterator[Any]:
    """Of each lesson from `first` on, with all of them."""
    vectors = vectorizer().fit_transform(documents([lesson.text for lesson in lessons]))
    postings = vectors.T.tocsr()
    for start in range(first, len(lessons), _BATCH):
        yield from (vectors[start : start + _BATCH] @ postings).toarray()


def _sort(memory: Memory) -> None:
    lessons, working = {lesson.id: lesson for lesson in memory.current()}, 0
    for id, score in memory.scores().items():
        tier = _tier(score, crowded=working >= MOST_WORKING)
        working += tier == "working"
        if tier != lessons[id].tier:
            memory.put(lessons[id].model_copy(update={"tier": tier}))


def _tier(score: int, *, crowded: bool) -> Tier:
    if score >= LONG_TERM_FROM:
        return "long-term"
    return "archived" if crowded or score <= ARCHIVED_FROM else "working"
