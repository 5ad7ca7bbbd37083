"""How small a gain a holdout of a given size can be expected to show."""

from bisect import bisect_left

import numpy as np

from evolution.gate.sequential import settle

POWER = 0.8
TYPICAL_DISCORDANCE = 0.3
"""The share of items on which exactly one of two prompts is right."""

_RUNS = 500
# Nearly every run has stopped by then, so a longer simulation would give the same answer.
_HORIZON = 2000


def detectable_gain(items: int, alpha: float, *, discordance: float = TYPICAL_DISCORDANCE) -> float | None:
    """The smallest gain, in whole points, that the gate promotes 80% of the time; None if there is no such gain.

    It comes from a seeded simulation of right-or-wrong scores. A gain above `discordance` is one with no losses.
    """
    draws = np.random.default_rng(0).random((_RUNS, min(max(items, 0), _HORIZON)))

    def detected(gain: float) -> bool:
        losses = max(discordance - gain, 0) / 2
        signs, _ = settle((draws < losses + gain).astype(float) - (draws >= 1 - losses), alpha=alpha)
        return bool(np.mean(signs == 1) >= POWER)

    gains = [points / 100 for points in range(1, 101)]
    first = bisect_left(gains, True, key=detected)
    return gains[first] if first < len(gains) else None
