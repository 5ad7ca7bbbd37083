"""95% intervals for a sample whose size was fixed in advance, and the checks on paired scores."""

import math
from collections.abc import Sequence
from numbers import Real
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from evolution.errors import InputError

Floats = NDArray[np.float64]

NO_SCORES = "There are no scores to compare. Give at least one pair."

_Z = NormalDist().inv_cdf(0.975)


def wilson(successes: float, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a rate. Partial credit is allowed; with no items, any rate is possible."""
    if not 0 <= successes <= total:
        raise InputError(f"Cannot have {successes} successes in {total} items. Give a number from 0 to the total.")
    if total == 0:
        return 0.0, 1.0
    rate = successes / total
    return _score_interval(rate, rate * (1 - rate), total, lowest=0.0)


def paired_interval(baseline: Sequence[float], candidate: Sequence[float]) -> tuple[float, float]:
    """A 95% interval for the mean of candidate minus baseline, over all pairs of scores in [0, 1]."""
    gains = paired_gains(baseline, candidate)
    return _score_interval(float(gains.mean()), float(gains.var()), len(gains), lowest=-1.0)


def paired_gains(baseline: Sequence[float], candidate: Sequence[float]) -> Floats:
    """Candidate minus baseline for each item, once every score has been checked."""
    if len(baseline) != len(candidate):
        raise InputError(
            f"The baseline has {len(baseline)} scores and the candidate {len(candidate)}, so position "
            f"{min(len(baseline), len(candidate))} has no pair. Score both on the same items."
        )
    if len(baseline) == 0:
        raise InputError(NO_SCORES)
    return np.array(
        [paired_gain(position, *pair) for position, pair in enumerate(zip(baseline, candidate, strict=True))]
    )


def paired_gain(position: int, baseline: float, candidate: float) -> float:
    """Candidate minus baseline for one item, once both scores have been checked."""
    for side, score in (("baseline", baseline), ("candidate", candidate)):
        if not (isinstance(score, (float, int, np.bool_, Real)) and 0 <= score <= 1):
            shown = repr(score) if isinstance(score, str) else score
            raise InputError(f"The {side} score at position {position} is {shown}. Give a number from 0 to 1.")
    return float(candidate) - float(baseline)


def _score_interval(mean: float, variance: float, size: int, *, lowest: float) -> tuple[float, float]:
    """Wilson's construction, for any values from `lowest` to 1.

    Each end is the mean of the sample after mixing in as large a share of the extreme value as leaves the observed
    mean within z standard errors. So a sample with no spread still allows for outcomes too rare to have been seen.
    """

    def reach(room: float) -> float:
        if room <= 0:
            return 0.0
        # The shift s solves size * s^2 = z^2 * (1 - s / room) * (variance + s * room).
        square, linear = size / _Z**2 + 1, room - variance / room
        return (linear + math.sqrt(linear**2 + 4 * square * variance)) / (2 * square)

    return max(lowest, mean - reach(mean - lowest)), min(1.0, mean + reach(1 - mean))
