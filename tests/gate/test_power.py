import time

import numpy as np
import pytest

from evolution.gate.power import TYPICAL_DISCORDANCE, detectable_gain
from evolution.gate.sequential import compare


@pytest.mark.parametrize("items", [0, 1, 5])
def test_a_tiny_holdout_detects_nothing(items):
    assert detectable_gain(items, 0.025) is None


def test_more_items_a_larger_alpha_or_less_noise_detect_smaller_gains():
    assert detectable_gain(20, 0.025) > detectable_gain(80, 0.025) > detectable_gain(300, 0.025)
    assert detectable_gain(80, 0.001) > detectable_gain(80, 0.025)
    assert detectable_gain(300, 0.025) > detectable_gain(300, 0.025, discordance=0.1)


def test_the_gate_promotes_that_gain_about_four_times_in_five():
    gain, discordance = detectable_gain(100, 0.025), TYPICAL_DISCORDANCE
    chances = [(discordance + gain) / 2, (discordance - gain) / 2, 1 - discordance]
    holdouts = np.random.default_rng(1).choice([1, -1, 0], (400, 100), p=chances)
    assert 0.75 <= np.mean([compare(gains < 0, gains > 0).verdict == "promote" for gains in holdouts]) <= 0.9


def test_a_huge_holdout_is_answered_quickly():
    start = time.process_time()
    assert detectable_gain(1_000_000, 0.025) < 0.1
    assert time.process_time() - start < 2
