"""Search among lessons: BM25 and TF-IDF cosine, fused by rank and weighted by domain."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import bm25s
import numpy as np

from evolution.memory.lessons import Domain, Lesson
from evolution.memory.similarity import documents, terms, vectorizer

DEPTH = 50
"""The places of each ranking that count."""
RANK_OFFSET = 60
"""Reciprocal rank fusion gives a lesson `1 / (RANK_OFFSET + place)` for each ranking."""
LONG_TERM_WEIGHT = 1.05
NEIGHBOUR_WEIGHT = 0.8
"""For mathematics in physics, and the reverse. Code and the other two teach each other nothing."""


class Index:
    """It never changes, so any number of threads can search it."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.lessons = lessons
        self._domains = np.array([lesson.domain for lesson in lessons], dtype=str)
        self._taught_by = defaultdict(list)
        for place, lesson in enumerate(lessons):
            for problem in lesson.problems:
                self._taught_by[problem].append(place)
        if lessons:
            corpus = documents([lesson.text for lesson in lessons])
            self._bm25, self._tfidf = bm25s.BM25(), vectorizer()
            self._bm25.index(corpus, show_progress=False)
            self._postings = self._tfidf.fit_transform(corpus).T.tocsr()

    def search(self, query: str, domain: Domain | None = None, *, problem: str = "", most: int = DEPTH) -> list[Lesson]:
        """The best first. A lesson that shares no term with the query, or that `problem` taught, is never found."""
        fused: Counter[int] = Counter()
        for ranking in self.rankings(query, domain, problem).values():
            fused.update({place: 1 / (RANK_OFFSET + rank) for rank, place in enumerate(ranking, 1)})
        best = sorted(fused, key=lambda place: (-fused[place] * _weight(self.lessons[place], domain), place))
        return [self.lessons[place] for place in best[:most]]

    def rankings(self, query: str, domain: Domain | None = None, problem: str = "") -> dict[str, list[int]]:
        """Each method's best, as places in `lessons`."""
        words = terms(query)
        if not (words and self.lessons):
            return {"BM25": [], "TF-IDF": []}
        allowed = (self._domains == "code") == (domain == "code") if domain else np.ones(len(self.lessons), bool)
        allowed[self._taught_by.get(problem, [])] = False
        cosines = (self._tfidf.transform([words]) @ self._postings).toarray()[0]
        return {"BM25": _best(self._bm25.get_scores(words) * allowed), "TF-IDF": _best(cosines * allowed)}


def _best(scores: Any) -> list[int]:
    return [int(place) for place in np.argsort(-scores, kind="stable")[:DEPTH] if scores[place] > 0]


def _weight(lesson: Lesson, domain: Domain | None) -> float:
    weight = 1 if domain in (None, lesson.domain) else NEIGHBOUR_WEIGHT
    return weight * (LONG_TERM_WEIGHT if lesson.tier == "long-term" else 1)
