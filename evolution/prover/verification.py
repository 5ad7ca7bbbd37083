"""Find the first wrong step of a written solution. Without a judge, nothing here needs DSPy."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from evolution.checks import Checker
from evolution.errors import OutOfBudget, surfacing
from evolution.prover.results import Verification
from evolution.prover.verdicts import Verdict, conclusion, exact_verdicts

if TYPE_CHECKING:
    from evolution.prover.judge import Judge


def verify(
    problem: str, steps: Sequence[str], checker: Checker | None = None, judge: "Judge | None" = None
) -> Verification:
    """Exact checks first; then the judge, if there is one, on what they left open before the first wrong step."""
    if not steps:
        return Verification(outcome="unverified", reason="There are no steps.")
    steps = list(steps)
    checker = checker or Checker()
    verdicts, ending = exact_verdicts(checker, problem, steps, whole=False), conclusion(checker, problem, steps)
    if verdicts[-1].status != "gap":
        # A wrong answer shows that there is a fault, but not that it lies in the step that states the answer.
        verdicts[-1] = ending if ending.status == "anchor" else Verdict("unchecked", detail=verdicts[-1].detail)
    objection, out_of_budget = "", False
    if judge:
        try:
            with surfacing():
                objection = _consult(judge, problem, steps, verdicts)
        except OutOfBudget as error:
            objection, out_of_budget = str(error), True
    wrong = next((place for place, verdict in enumerate(verdicts) if verdict.status == "gap" and verdict.voucher), None)
    outcome, reason = _outcome(verdicts, wrong, objection)
    if ending.status == "gap" and outcome != "flawed":
        outcome, reason = "flawed", ending.detail
    shown = (verdict.on(steps[place], tuple(range(place))) for place, verdict in enumerate(verdicts))
    return Verification(
        outcome=outcome, first_error=wrong, reason=reason, out_of_budget=out_of_budget, steps=tuple(shown)
    )


def _consult(judge: "Judge", problem: str, steps: list[str], verdicts: list[Verdict]) -> str:
    """Add the judge's verdicts to the list, and return what speaks against trusting them."""
    refuted = next((place for place, verdict in enumerate(verdicts) if verdict.status == "gap"), len(steps))
    undecided = [place for place in range(refuted) if verdicts[place].status == "unchecked"]
    objection = judge.standing.objection if undecided else ""
    if objection and refuted < len(steps):
        return objection
    for place in undecided:
        verdict = judge.step(problem, steps[:place], steps[place], place == len(steps) - 1)
        if verdict.status == "anchor":
            verdicts[place] = verdict
        elif not (verdict.voucher and judge.suspects(verdict)) or (refuted < len(steps) and not _condemns(verdict)):
            verdicts[place] = Verdict("unchecked", detail=verdict.detail)
        else:
            verdicts[place] = verdict
            break
    return objection


def _condemns(verdict: Verdict) -> bool:
    """A step that is short of the bar but likelier right than wrong is only in doubt."""
    return (verdict.confidence or 0.0) < 0.5


def _outcome(
    verdicts: list[Verdict], wrong: int | None, objection: str
) -> tuple[Literal["verified", "flawed", "unverified"], str]:
    if wrong is not None:
        verdict = verdicts[wrong]
        if verdict.voucher == "exact" or (_condemns(verdict) and not objection):
            return "flawed", verdict.detail
        return "unverified", objection or "The verifier doubts a step."
    if objection:
        return "unverified", objection
    if open_steps := sum(verdict.status != "anchor" for verdict in verdicts):
        return "unverified", f"No error was found, but nothing vouches for {open_steps} of {len(verdicts)} steps."
    return "verified", ""
