"""What is known about one step, and what the exact checkers can say without a model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from evolution.checks import Checker, StepCheck
from evolution.prover.categories import ADVICE, Category
from evolution.prover.claims import is_claim, stance
from evolution.prover.results import Step


@dataclass(frozen=True)
class Verdict:
    """An `unchecked` step was let through with nothing to vouch for it."""

    status: Literal["anchor", "gap", "unchecked"]
    voucher: Literal["exact", "model"] | None = None
    confidence: float | None = None
    category: Category | None = None
    detail: str = ""

    @property
    def feedback(self) -> str:
        fault = f"{self.detail.rstrip('.')}. " if self.detail else ""
        return fault + ADVICE[self.category or "other"]

    def on(self, text: str, premises: tuple[int, ...]) -> Step:
        return Step(text=text, premises=premises, **asdict(self))


UNCHECKED = Verdict("unchecked")


def fault(detail: str, category: Category = "other") -> Verdict:
    """A gap that the search itself found, and that says nothing on whether the text is true."""
    return Verdict("gap", category=category, detail=detail)


def exact(check: StepCheck) -> Verdict:
    if check.status == "refuted":
        return Verdict("gap", "exact", 0.0, check.category or "algebra", check.detail)
    if check.status == "proved":
        return Verdict("anchor", "exact", 1.0, detail=check.detail)
    return Verdict("unchecked", detail=check.detail if check.status == "consistent" else "")


def exact_verdicts(checker: Checker, problem: str, steps: Sequence[str], *, whole: bool) -> list[Verdict]:
    """If the steps are a `whole` solution, the last is an anchor only when it settles the problem."""
    verdicts = [exact(check) for check in checker.steps(problem, steps)]
    if whole and verdicts[-1].status != "gap":
        settled = conclusion(checker, problem, steps)
        verdicts[-1] = settled if settled.voucher else Verdict("unchecked", detail=verdicts[-1].detail)
    return verdicts


def conclusion(checker: Checker, problem: str, steps: Sequence[str]) -> Verdict:
    """The verdict on what a solution arrives at, however it got there."""
    if is_claim(problem):
        # That a claim is true says nothing for a proof of it; that it is false condemns every one.
        truth = exact(checker.claim(problem))
        return truth if truth.status == "gap" and stance(steps) == "proof" else UNCHECKED
    return exact(checker.ending(problem, steps))
