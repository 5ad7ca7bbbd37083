"""What a run reads from its snapshot."""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from evolution.memory.lessons import Domain, Lesson, Snapshot
from evolution.memory.reranker import CANDIDATES, Reranker, rerank
from evolution.memory.store import Memory
from evolution.models.engine import Engine
from evolution.prompts import PromptSet
from evolution.records import canonical

if TYPE_CHECKING:
    from evolution.memory.index import Index

SHOWN = 3

_LESSONS = TypeAdapter(list[Lesson])


def freeze(home: Path, reranker: PromptSet | None = None) -> Snapshot:
    with Memory.of(home) as memory:
        return memory.freeze(reranker)


class Recall:
    """Use it within `engine.active()`, from any number of threads. With no snapshot it recalls nothing.

    `sealed` holds the keys of all the problems that a benchmark scores. No lesson that they taught is recalled.
    """

    def __init__(self, engine: Engine, snapshot: Snapshot | None, home: Path, sealed: Iterable[str] = ()) -> None:
        self._engine, self._snapshot, self._home, self._sealed = engine, snapshot, home, frozenset(sealed)
        self._reranker = snapshot.reranker.apply(Reranker()) if snapshot and snapshot.reranker else None
        self._index: Index | None = None
        self._lock = threading.Lock()

    def about(self, situation: str, domain: Domain, *, problem: str) -> list[Lesson]:
        """The lessons that fit best, but for those that the problem with this key taught."""
        snapshot = self._snapshot
        if snapshot is None or not snapshot.lessons:
            return []
        most = CANDIDATES if self._reranker else SHOWN

        def search() -> str:
            return canonical(self._thawed(snapshot).search(situation, domain, problem=problem, most=most))

        question = canonical(["recall", snapshot.hash, situation, domain, problem, most])
        found = _LESSONS.validate_json(self._engine.remember(question, search))
        if self._reranker and len(found) > SHOWN:
            found = rerank(self._reranker, situation, found)
        return found[:SHOWN]

    def _thawed(self, snapshot: Snapshot) -> "Index":
        """Built at the first search, so that a replay, or a run that never needs a lesson, does not pay for it."""
        from evolution.memory.index import Index

        with self._lock:
            if self._index is None:
                with Memory.of(self._home) as memory:
                    lessons = memory.thaw(snapshot)
                self._index = Index([lesson for lesson in lessons if self._sealed.isdisjoint(lesson.problems)])
            return self._index
