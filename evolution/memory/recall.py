"""What a run reads from its snapshot."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from evolution.memory.lessons import Domain, Lesson, Snapshot
from evolution.memory.reranker import CANDIDATES, Reranker, rank_inputs, reordered
from evolution.memory.store import Memory
from evolution.models.adapter import Miss
from evolution.models.engine import Engine
from evolution.prompts import PromptSet
from evolution.records import canonical

if TYPE_CHECKING:
    from evolution.memory.index import Index

SHOWN = 3

_LESSONS = TypeAdapter(list[Lesson])


def freeze(home: Path, *, rerank: bool) -> Snapshot:
    with Memory.of(home) as memory:
        return memory.freeze(PromptSet.of(Reranker()) if rerank else None)


class Recall:
    """Use it within `engine.active()`, from any number of threads. With no snapshot it recalls nothing."""

    def __init__(self, engine: Engine, snapshot: Snapshot | None, home: Path) -> None:
        self._engine, self._snapshot, self._home = engine, snapshot, home
        self._reranker = snapshot.reranker.apply(Reranker()) if snapshot and snapshot.reranker else None
        self._index: Index | None = None
        self._lock = threading.Lock()

    def about(self, situation: str, domain: Domain, *, problem: str) -> list[Lesson]:
        """The lessons that fit best, but for those that the problem with this key taught."""
        snapshot = self._snapshot
        if snapshot is None or not snapshot.lessons:
            return []

        def search() -> str:
            most = CANDIDATES if self._reranker else SHOWN
            return canonical(self._thawed(snapshot).search(situation, domain, problem=problem, most=most))

        question = canonical(["recall", snapshot.hash, situation, domain, problem])
        found = _LESSONS.validate_json(self._engine.remember(question, search))
        if self._reranker and len(found) > SHOWN:
            try:
                found = reordered(found, self._reranker(**rank_inputs(situation, found)).ranking)
            except Miss as miss:
                found = reordered(found, miss.reply)
        return found[:SHOWN]

    def _thawed(self, snapshot: Snapshot) -> "Index":
        """Built at the first search, so that a replay, or a run that never needs a lesson, does not pay for it."""
        from evolution.memory.index import Index

        with self._lock:
            if self._index is None:
                with Memory.of(self._home) as memory:
                    self._index = Index(memory.thaw(snapshot))
            return self._index
