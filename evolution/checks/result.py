"""What a checker says about a piece of text."""

from collections.abc import Iterable
from typing import Literal

from evolution.records import Record

Category = Literal["algebra", "units", "counterexample"]


class StepCheck(Record):
    """The verdict of the exact checkers, with one sentence of feedback.

    `proved`: nothing is asserted beyond what was checked exactly. `consistent`: all that was checked holds, but
    there is more that no checker can vouch for. `refuted`: something asserted is false. `undecided`: none of these.
    """

    status: Literal["proved", "consistent", "refuted", "undecided"]
    detail: str
    category: Category | None = None


def proved(detail: str) -> StepCheck:
    return StepCheck(status="proved", detail=detail)


def consistent(detail: str) -> StepCheck:
    return StepCheck(status="consistent", detail=detail)


def refuted(detail: str, category: Category = "algebra") -> StepCheck:
    return StepCheck(status="refuted", detail=detail, category=category)


def undecided(detail: str = "nothing here can be checked exactly") -> StepCheck:
    return StepCheck(status="undecided", detail=detail)


def combined(checks: Iterable[StepCheck], *, complete: bool) -> StepCheck:
    """One verdict on a text from those on its parts. `complete` says that the parts are all that it asserts."""
    held = []
    for check in checks:
        if check.status == "refuted":
            return check
        if check.status != "undecided":
            held.append(check)
        complete = complete and check.status == "proved"
    if not held:
        return undecided()
    return proved(held[-1].detail) if complete else consistent(held[-1].detail)
