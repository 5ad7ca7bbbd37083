"""Lessons in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from evolution.memory.store import Entry
from evolution.report.text import plain


def lessons_view(entries: Sequence[Entry], total: int) -> Iterator[RenderableType]:
    for entry in entries:
        lesson = entry.lesson
        standing = f"{lesson.domain}, {lesson.tier}, score {entry.score} from {entry.uses} uses"
        yield plain(f"{lesson.id}  {standing}", "bold")
        yield plain(f"  Situation: {lesson.situation}")
        yield plain(f"  Technique: {lesson.technique}")
        yield f"  Outcome: {lesson.outcome}"
        if entry.related:
            yield plain(f"  Related: {', '.join(entry.related[:5])}")
        yield ""
    yield f"{len(entries):,} of {total:,} lessons." if total else "No lessons yet. See `evolve memory learn --help`."
