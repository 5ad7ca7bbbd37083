"""A lesson, and the name of a frozen set of them."""

from collections.abc import Iterable
from typing import Literal, Self

from evolution.excerpts import shorten
from evolution.prompts import PromptSet
from evolution.records import Record, digest, storable

LONGEST_TEXT = 480

Domain = Literal["math", "physics", "code"]
Outcome = Literal["worked", "failed", "unconfirmed"]
Tier = Literal["working", "long-term", "archived"]

SUCCESS: dict[Outcome, bool | None] = {"worked": True, "failed": False, "unconfirmed": None}


class Lesson(Record):
    id: str
    domain: Domain
    situation: str
    technique: str
    outcome: Outcome
    problems: tuple[str, ...]
    """The keys of the problems that taught it. It is never recalled for one of them."""
    tier: Tier = "working"

    @classmethod
    def of(cls, domain: Domain, situation: str, technique: str, outcome: Outcome, *, problem: str) -> Self:
        """A new lesson, with each text on one line and cut to length."""
        situation, technique = (_one_line(shorten(_one_line(text), LONGEST_TEXT)) for text in (situation, technique))
        id = digest(domain, situation, technique, outcome)[:12]
        return cls(id=id, domain=domain, situation=situation, technique=technique, outcome=outcome, problems=(problem,))

    @property
    def text(self) -> str:
        """What a search matches."""
        return f"{self.situation} {self.technique}"


class Snapshot(Record):
    """The lessons that could be recalled at one moment. Later learning leaves it as it was."""

    revision: int
    hash: str
    lessons: int
    reranker: PromptSet | None = None
    """The prompts with which the run's model orders what a search finds, if it does."""


def as_text(lessons: Iterable[Lesson]) -> str:
    """Lessons as a model is shown them, one a line."""
    return "\n".join(f"- {lesson.situation} Tried: {lesson.technique} ({lesson.outcome})" for lesson in lessons)


def _one_line(text: str) -> str:
    return " ".join(storable(text).split())
