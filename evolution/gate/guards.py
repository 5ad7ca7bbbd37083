"""The checks of a gate, each with its value, limit and interval, and the verdict that they add up to."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Literal

from evolution.gate.intervals import paired_interval, wilson
from evolution.gate.sequential import Decision, Verdict
from evolution.records import Record, optional

Status = Literal["pass", "fail", "unsettled"]

_ROUNDING = 1e-9


class Check(Record):
    name: str
    status: Status
    """`unsettled` if it did not run or needs more items. That is not a pass."""
    value: float | None = None
    limit: float | None = None
    interval: tuple[float, float] | None = None
    detail: str = ""


class Outcome(Record):
    """How one prompt did on one item."""

    score: float
    solved: bool
    false_accept: bool
    tokens: int
    unjudged: bool = optional(False)
    """The judge's reply could not be read."""


class Pair(Record):
    id: str
    baseline: Outcome
    candidate: Outcome
    replies: tuple[str, str] | None = optional(None)
    """The baseline's and the candidate's, kept where their scores differ."""


def verdict(checks: Iterable[Check]) -> Verdict:
    statuses = {check.status for check in checks}
    return "reject" if "fail" in statuses else "inconclusive" if "unsettled" in statuses else "promote"


def rule(name: str, faults: Sequence[str]) -> Check:
    """A check that allows no fault at all."""
    return Check(name=name, status="fail" if faults else "pass", value=len(faults), limit=0, detail=", ".join(faults))


def gain(decision: Decision | None) -> Check:
    if decision is None:
        return did_not_run("gain")
    statuses: dict[Verdict, Status] = {"promote": "pass", "reject": "fail", "inconclusive": "unsettled"}
    return Check(
        name="gain",
        status=statuses[decision.verdict],
        value=decision.difference,
        limit=0,
        interval=decision.interval,
        detail=f"{decision.items_used} items, at a {decision.alpha:.2%} risk of promoting noise",
    )


def solve_rate(name: str, pairs: Sequence[Pair], margin: float) -> Check:
    if not pairs:
        return did_not_run(name)
    before, after = [float(p.baseline.solved) for p in pairs], [float(p.candidate.solved) for p in pairs]
    change = fmean(after) - fmean(before)
    return _measured(name, "fail" if change < -margin - _ROUNDING else "pass", -margin, before, after)


def false_accepts(name: str, pairs: Sequence[Pair], margin: float, *, shown: bool) -> Check:
    """With `shown`, an estimate within the margin is not enough: its whole interval must be."""
    if not pairs:
        return did_not_run(name)
    before, after = [float(p.baseline.false_accept) for p in pairs], [float(p.candidate.false_accept) for p in pairs]
    if fmean(after) - fmean(before) > margin + _ROUNDING:
        return _measured(name, "fail", margin, before, after)
    doubtful = shown and paired_interval(before, after)[1] > margin
    return _measured(name, "unsettled" if doubtful else "pass", margin, before, after)


def judge_errors(pairs: Sequence[Pair], limit: float) -> Check:
    """The share of verdicts that could not be read."""
    if not pairs:
        return did_not_run("judge errors")
    errors, asked = sum(pair.baseline.unjudged + pair.candidate.unjudged for pair in pairs), 2 * len(pairs)
    return Check(
        name="judge errors",
        status="fail" if errors > limit * asked else "pass",
        value=errors / asked,
        limit=limit,
        interval=wilson(errors, asked),
        detail=f"{errors} of {asked} verdicts",
    )


def fails_clearly(check: Check) -> bool:
    """Whether a check's whole interval is past its limit, so that more items would hardly change it."""
    low, high = check.interval or (-math.inf, math.inf)
    return check.status == "fail" and not low <= (check.limit or 0) <= high


def tokens(name: str, pairs: Sequence[Pair], limit: float) -> Check:
    """The candidate's tokens per solved item, as a multiple of the baseline's."""
    if not pairs:
        return did_not_run(name)
    before, after = tokens_per_solved([p.baseline for p in pairs]), tokens_per_solved([p.candidate for p in pairs])
    status: Status = "fail" if after > limit * before else "pass"
    detail = f"{before:.0f} to {after:.0f}"
    if not 0 < before < math.inf or after == math.inf:
        return Check(name=name, status=status, limit=limit, detail=detail)
    ratio, spread = after / before, math.exp(1.96 * _log_ratio_error(pairs))
    interval = (ratio / spread, ratio * spread)
    return Check(name=name, status=status, value=ratio, limit=limit, interval=interval, detail=detail)


def tokens_per_solved(outcomes: Sequence[Outcome]) -> float:
    solved = sum(outcome.score for outcome in outcomes)
    return sum(outcome.tokens for outcome in outcomes) / solved if solved else math.inf


def _log_ratio_error(pairs: Sequence[Pair]) -> float:
    """The standard error of the ratio's logarithm, by the delta method."""

    def influence(outcomes: list[Outcome]) -> list[float]:
        spent, solved = sum(o.tokens for o in outcomes) or 1, sum(o.score for o in outcomes)
        return [o.tokens / spent - o.score / solved for o in outcomes]

    return math.dist(influence([p.baseline for p in pairs]), influence([p.candidate for p in pairs]))


def _measured(name: str, status: Status, limit: float, before: Sequence[float], after: Sequence[float]) -> Check:
    return Check(
        name=name,
        status=status,
        value=fmean(after) - fmean(before),
        limit=limit,
        interval=paired_interval(before, after),
        detail=f"{fmean(before):.0%} to {fmean(after):.0%} of {len(before)} items",
    )


def did_not_run(name: str, why: str = "did not run") -> Check:
    return Check(name=name, status="unsettled", detail=why)
