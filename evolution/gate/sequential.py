"""The gate's test: paired, and valid wherever it stops (Waudby-Smith and Ramdas, arXiv 2010.09686).

A gambler who starts with 1 and bets that the candidate gains can expect no profit if it does not, so reaches
1 / alpha with probability at most alpha (Ville's inequality). A second gambler bets that the gain is under
`min_gain`, and ends hopeless runs. Stopping without promoting can only lower the rate of false promotions.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from evolution.errors import InputError
from evolution.gate.intervals import NO_SCORES, Floats, paired_gain, paired_gains
from evolution.records import Record

Verdict = Literal["promote", "reject", "inconclusive"]

TOTAL_ALPHA = 0.05
MIN_GAIN = 0.07
# A true gain of `min_gain` is rejected at most this often, and a larger one far less. Lowering it costs items.
FUTILITY_RISK = 0.2
# A candidate this many standard errors ahead is never given up, so a small but steady gain is still promoted.
PROMISING_LEAD = 1.5

# Each gambler splits the money by _SHARES, and bets a fixed fraction of each part. Any stakes below 1 are valid; these
# are for power. The middle ones suit right-or-wrong scores, the boldest steady ones, and the smallest long runs.
_STAKES: Floats = np.array([0.02, 0.15, 0.4, 0.65, 0.98])
_SHARES = np.array([0.01, 0.02, 0.6, 0.22, 0.15])

_VERDICTS: dict[int, Verdict] = {1: "promote", -1: "reject", 0: "inconclusive"}
_BLOCK = 32


class Decision(Record):
    """A verdict, and what it rests on."""

    verdict: Verdict
    items_used: int
    difference: float
    """The mean of candidate minus baseline over the items used. Stopping early tends to exaggerate it."""
    interval: tuple[float, float]
    """Holds the true difference wherever the test stopped; each end errs with probability at most `alpha`."""
    items_needed: int | None
    """If inconclusive, how many further items like those seen would settle it, if any number would."""
    alpha: float
    min_gain: float
    evidence: float
    """The e-value against "the candidate is no better". Promotion takes 1 / alpha."""


def attempt_alpha(attempt: int) -> float:
    """The risk of a false promotion allowed to an attempt on one holdout, counted from 1. All sum to 5%."""
    if attempt < 1:
        raise InputError(f"There is no attempt {attempt}. Count attempts from 1.")
    return TOTAL_ALPHA / (attempt * (attempt + 1))


def compare(baseline: Sequence[float], candidate: Sequence[float], *, min_gain: float = MIN_GAIN) -> Decision:
    """The gate's test as on a first attempt: scores in [0, 1], paired by position and read in order."""
    gains, alpha = paired_gains(baseline, candidate), attempt_alpha(1)
    signs, used = settle(gains[np.newaxis], alpha=alpha, min_gain=min_gain)
    return _explain(_VERDICTS[signs[0]], gains[: used[0]], alpha, min_gain)


def decide(pairs: Iterable[tuple[float, float]], *, alpha: float, min_gain: float = MIN_GAIN) -> Decision:
    """Read (baseline, candidate) scores one pair at a time, and pull no more once there is a verdict."""
    _check_settings(alpha, min_gain)
    gains: list[float] = []
    tally, sign = np.zeros(1), 0
    for position, pair in enumerate(pairs):
        gains.append(paired_gain(position, *pair))
        tally = tally + _tally(np.array(gains[-1]), min_gain)
        if sign := int(_judge(tally, alpha)):
            break
    if not gains:
        raise InputError(NO_SCORES)
    return _explain(_VERDICTS[sign], np.array(gains), alpha, min_gain)


def settle(gains: Floats, *, alpha: float, min_gain: float = MIN_GAIN) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """Run the test on each row of gains: its verdict (1 promote, -1 reject, 0 inconclusive) and the items used."""
    _check_settings(alpha, min_gain)
    runs, items = gains.shape
    signs, used = np.zeros(runs, dtype=int), np.full(runs, items)
    rows, tally, start = np.arange(runs), np.zeros((runs, 1, 1)), 0
    # Growing blocks keep the work in proportion to the items used, not to those available.
    while rows.size and start < items:
        end = start + max(_BLOCK, start // 2)
        running = tally + _tally(gains[rows, start:end], min_gain).cumsum(axis=1)
        judged = _judge(running, alpha)
        done, first = judged.any(axis=1), (judged != 0).argmax(axis=1)
        signs[rows[done]], used[rows[done]] = judged[done, first[done]], start + first[done] + 1
        rows, tally, start = rows[~done], running[~done, -1:], end
    return signs, used


def evidence_after_each(gains: Floats) -> Floats:
    """`Decision.evidence` as it stood after each item."""
    return _wealth(_growth(gains, 0).cumsum(axis=0))


def _check_settings(alpha: float, min_gain: float) -> None:
    for name, value in (("alpha", alpha), ("min_gain", min_gain)):
        if not 0 < value < 1:
            raise InputError(f"{name} is {value}. Give a number above 0 and below 1.")


def _growth(gains: Floats, mean: float) -> Floats:
    """The log of what each gain pays, at each stake, on a bet that gains average more than `mean`."""
    returns: Floats = (gains[..., np.newaxis] - mean) / (1 + mean)
    return np.log1p(_STAKES * returns)


def _wealth(growth: Floats) -> Floats:
    """The gambler's wealth over all stakes, capped far above any threshold so that it cannot overflow."""
    return np.asarray(np.exp(np.minimum(growth, 700)) @ _SHARES)


def _tally(gains: Floats, min_gain: float) -> Floats:
    """What each gain adds to the sums that a verdict depends on, along a new last axis."""
    column = gains[..., np.newaxis]
    return np.concatenate([_growth(gains, 0), _growth(-gains, -min_gain), column, column**2], axis=-1)


def _judge(tally: Floats, alpha: float) -> NDArray[np.int_]:
    """The sign of the verdict that these sums give."""
    better = _wealth(tally[..., : len(_STAKES)]) >= 1 / alpha
    futile = _wealth(tally[..., len(_STAKES) : -2]) >= 1 / FUTILITY_RISK
    # The small constant keeps rounding error in the scores from counting as a steady gain.
    promising = tally[..., -2] > PROMISING_LEAD * np.sqrt(tally[..., -1] + 1e-4)
    return np.where(better, 1, np.where(futile & ~promising, -1, 0))


def _explain(verdict: Verdict, gains: Floats, alpha: float, min_gain: float) -> Decision:
    return Decision(
        verdict=verdict,
        items_used=len(gains),
        difference=float(gains.mean()),
        interval=(_lower_bound(gains, alpha), 0.0 - _lower_bound(-gains, alpha)),
        items_needed=_items_needed(gains, alpha, min_gain) if verdict == "inconclusive" else None,
        alpha=alpha,
        min_gain=min_gain,
        evidence=float(_wealth(_growth(gains, 0).sum(axis=0))),
    )


def _lower_bound(gains: Floats, alpha: float) -> float:
    """The least mean that betting has not ruled out. The first one tried is 0, so the bound agrees with the verdict."""
    values, counts = np.unique(gains, return_counts=True)
    low, high = -1.0, 1.0
    for _ in range(21):
        middle = (low + high) / 2
        low, high = (middle, high) if _wealth(counts @ _growth(values, middle)) >= 1 / alpha else (low, middle)
    return high if low > -1 else -1.0


def _items_needed(gains: Floats, alpha: float, min_gain: float) -> int | None:
    """How many more items give a verdict if the sums keep growing as they have; None if a billion would not."""
    further = np.ceil(np.geomspace(1, 1e9, 600))
    settled = _judge(np.outer(len(gains) + further, _tally(gains, min_gain).mean(axis=0)), alpha) != 0
    return int(further[settled.argmax()]) if settled.any() else None
