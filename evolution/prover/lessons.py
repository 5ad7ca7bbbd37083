"""What a search, or a worked solution, has to teach."""

from collections.abc import Sequence

from evolution.data import problem_key
from evolution.data.rows import Domain
from evolution.memory.lessons import Lesson, Outcome
from evolution.prover.results import Result

OUTCOMES: dict[str, Outcome] = {
    "verified": "worked",
    "refuted": "worked",
    "unverified": "unconfirmed",
    "unsolved": "failed",
}


def worked_lesson(problem: str, steps: Sequence[str], domain: Domain) -> Lesson:
    return Lesson.of(domain, problem, " ".join(steps), "worked", problem=problem_key(problem))


def search_lesson(problem: str, result: Result, domain: Domain, outcome: Outcome) -> Lesson | None:
    """The techniques that filled gaps, then the steps. A search that drafted nothing teaches nothing."""
    if not result.steps:
        return None
    techniques = [f"{technique}." for technique in result.techniques]
    way = " ".join([*techniques, *(step.text for step in result.steps)])
    return Lesson.of(domain, problem, way, outcome, problem=problem_key(problem))
